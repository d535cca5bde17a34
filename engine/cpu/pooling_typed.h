/* The loops of pooling.c for one dtype. It defines T, BITS and TYPED, and includes this. */

/* All bits set make a NaN, which nothing then exceeds. That is shorter than choosing it. */
INLINED T TYPED(nan_if)(bool condition, T otherwise)
{
    union {
        T number;
        BITS bits;
    } result = {otherwise};
    result.bits |= -(BITS)condition;
    return result.number;
}

/* Joins the next `taps` elements of each window to the `earlier` totals. Of several NaNs, the last is the
 * maximum. */
INLINED void TYPED(visit)(PoolingAction action, T *totals, const T *earlier, int *pixels, T *elements,
                          Windows windows, int pixel, int taps)
{
#pragma omp simd
    for (int i = 0; i < windows.count; i++) {
        T total = earlier[i];
        bool has_nan = false;
#pragma GCC unroll 2
        for (int tap = 0; tap < taps; tap++) {
            T *element = &elements[i * windows.image_step + tap * windows.tap_step];
            const bool is_nan = *element != *element, wins = ((*element > total) & !has_nan) | is_nan;
            has_nan |= is_nan;
            if (action == POOL_SHARES)
                *element += total;
            else
                total = action == POOL_MEANS ? total + *element : *element > total ? *element : total;
            if (action == POOL_MAXIMA_AND_PLACES)
                pixels[i] += (pixel + tap * windows.dilation - pixels[i]) * wins;
        }
        totals[i] = action == POOL_SHARES || action == POOL_MEANS ? total : TYPED(nan_if)(has_nan, total);
    }
}

/* The reaches are those of the first window. */
INLINED void TYPED(pool_at_steps)(PoolingAction action, const PoolingJob *job, Windows windows,
                                  const Reach *layers, const Reach *rows, const Reach *columns)
{
    const PoolingAxis *axes = job->axes;
    static const T lowest[MOST_LANES] = {[0 ... MOST_LANES - 1] = -INFINITY}, zeros[MOST_LANES];
    T room[MOST_LANES], *const results = (T *)job->results + windows.result;
    const bool works_in_place = action == POOL_MAXIMA && windows.result_step == 1;
    T *const totals = works_in_place ? results : room;
    const T *earlier = action == POOL_SHARES ? room : action == POOL_MEANS ? zeros : lowest;
    int pixels[MOST_LANES];
    const T divisor = (T)(layers->divisor * rows->divisor * columns->divisor);
    const int64_t corner = (layers->first * axes[1].size + rows->first) * axes[2].size + columns->first;
    if (windows.result_step == 1 && !works_in_place) /* Their memory arrives while they are worked out. */
        prefetch(results, 0, windows.count * sizeof(T));
#pragma omp simd
    for (int i = 0; i < windows.count; i++) {
        if (action == POOL_SHARES)
            room[i] = results[i * windows.result_step] / divisor;
        if (action == POOL_MAXIMA_AND_PLACES)
            pixels[i] = (int)corner;
    }
    for (int64_t layer = 0; layer < layers->count; layer++) {
        for (int64_t row = 0; row < rows->count; row++) {
            int64_t pixel =
                corner + (layer * axes[0].dilation * axes[1].size + row * axes[1].dilation) * axes[2].size;
            T *elements = (T *)job->images + windows.image + pixel * job->inner;
            for (int64_t left = columns->count, taps; left > 0; left -= taps, earlier = totals) {
                /* Two at a time, unless it writes: then those of neighbouring windows might coincide. */
                taps = action != POOL_SHARES && left >= 2 ? 2 : 1;
                if (taps == 2)
                    TYPED(visit)(action, totals, earlier, pixels, elements, windows, (int)pixel, 2);
                else
                    TYPED(visit)(action, totals, earlier, pixels, elements, windows, (int)pixel, 1);
                elements += taps * windows.tap_step;
                pixel += taps * windows.dilation;
            }
        }
    }
    if (action == POOL_SHARES || earlier == results)
        return;
#pragma omp simd
    for (int i = 0; i < windows.count; i++) {
        results[i * windows.result_step] = action == POOL_MEANS ? earlier[i] / divisor : earlier[i];
        if (action == POOL_MAXIMA_AND_PLACES)
            job->places[windows.result + i * windows.result_step] = pixels[i] + i * windows.pixel_step;
    }
}

/* The commonest steps have loops of their own. */
INLINED void TYPED(pool_windows)(PoolingAction action, const PoolingJob *job, Windows windows,
                                 const Reach *layers, const Reach *rows, const Reach *columns)
{
    Windows constant = windows;
    constant.result_step = 1;
    if (windows.result_step == 1 && windows.image_step == 1) {
        constant.image_step = 1;
        TYPED(pool_at_steps)(action, job, constant, layers, rows, columns);
    } else if (windows.result_step == 1 && windows.image_step == 2 && windows.tap_step == 1) {
        constant.image_step = 2;
        constant.tap_step = 1;
        TYPED(pool_at_steps)(action, job, constant, layers, rows, columns);
    } else {
        TYPED(pool_at_steps)(action, job, windows, layers, rows, columns);
    }
}

/* A row of results, for the images of one task. */
INLINED void TYPED(pool_row)(PoolingAction action, const Plan *plan, int64_t outer, int64_t row)
{
    const PoolingJob *job = plan->job;
    const PoolingAxis *axes = job->axes;
    const Reach *layers = &axes[0].reaches[row / axes[1].count],
                *rows = &axes[1].reaches[row % axes[1].count];
    const Direction direction = plan->direction;
    for (int64_t channel = 0; channel < job->inner;
         channel += direction == ACROSS_CHANNELS ? MOST_LANES : 1) {
        for (int64_t column = 0; column < axes[2].count;) {
            const int64_t image = outer * plan->image_size + channel,
                          result = outer * plan->result_size + (row * axes[2].count + column) * job->inner +
                                   channel;
            Windows windows = {1, image, 1, result, 1};
            if (direction == ACROSS_CHANNELS)
                windows.count = (int)tt_least(MOST_LANES, job->inner - channel);
            else if (direction == ACROSS_IMAGES)
                windows = (Windows){(int)tt_least(MOST_IMAGES, job->outer - outer), image, plan->image_size,
                                    result, plan->result_size};
            else if (column >= job->begin && column < job->end)
                windows = (Windows){(int)tt_least(MOST_LANES, job->end - column),
                                    image,
                                    job->stride * job->inner,
                                    result,
                                    job->inner,
                                    (int)job->stride};
            windows.dilation = (int)axes[2].dilation;
            windows.tap_step = axes[2].dilation * job->inner;
            TYPED(pool_windows)(action, job, windows, layers, rows, &axes[2].reaches[column]);
            column += direction == ACROSS_COLUMNS ? windows.count : 1;
        }
    }
}

TT_VECTORISED static Status TYPED(pool)(const void *context, int64_t begin, int64_t end)
{
    const Plan *plan = context;
    const int64_t bands = pieces_of(plan->rows, plan->rows_each);
    for (int64_t task = begin; task < end; task++) {
        const int64_t outer = task / bands * plan->images_each, first = task % bands * plan->rows_each;
        for (int64_t row = first; row < tt_least(first + plan->rows_each, plan->rows); row++)
#pragma GCC unroll 4
            for (PoolingAction action = POOL_MAXIMA; action <= POOL_SHARES; action++)
                if (action == plan->job->action)
                    TYPED(pool_row)(action, plan, outer, row);
    }
    return TT_OK;
}

#undef T
#undef BITS
#undef TYPED
