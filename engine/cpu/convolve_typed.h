/* The loops of convolve.c for one dtype and width: a template for each_width.h. */

#include "engine/cpu/product_block.h"

/* Where each 32-bit word of a vector lies in two, of which it takes every other element. */
#define WORD(i) (sizeof(T) == 4 ? 2 * (i) : 2 * (i) - (i) % 2)
#define FOUR_WORDS(i) WORD(i), WORD(i + 1), WORD(i + 2), WORD(i + 3)
#if VECTOR_BYTES == 32
#define EVEN_ELEMENTS FOUR_WORDS(0), FOUR_WORDS(4)
#else
#define EVEN_ELEMENTS FOUR_WORDS(0), FOUR_WORDS(4), FOUR_WORDS(8), FOUR_WORDS(12)
#endif
#define EVERY(step, read) \
    ((step) == 1 ? *(read) : __builtin_shufflevector((read)[0], (read)[1], EVEN_ELEMENTS))

/* For a constant step of 1 or 2. It reads whole vectors, and writes zeros after each row, up to a vector's
 * end. */
INLINED void TYPED(gather_by_vectors)(T *to, int64_t to_step, const T *from, int64_t from_step, int64_t rows,
                                      int64_t columns, int step)
{
    typedef uint32_t Vector __attribute__((vector_size(VECTOR_BYTES), aligned(1)));
    const int64_t last = (columns - 1) & -LANES;
    const Vector kept = *(const Vector *)(ones_and_zeros + WIDEST_VECTOR - (columns - last) * sizeof(T));
    for (; rows > 0; rows--, to += to_step, from += from_step) {
        for (int64_t j = 0; j < last; j += LANES)
            *(Vector *)(to + j) = EVERY(step, (const Vector *)(from + j * step));
        *(Vector *)(to + last) = EVERY(step, (const Vector *)(from + last * step)) & kept;
    }
}

/* `group` counts through the whole batch. Memory is written in order, so the zeros after a row do no harm. */
FOR_THIS_WIDTH static void TYPED(stage_tile)(const Plan *plan, Stage *stage, int64_t group)
{
    const ConvolutionJob *job = plan->job;
    const ConvolutionAxis *axes = job->axes;
    const int64_t step = axes[2].stride, row_step = axes[1].stride * axes[2].size,
                  layer_step = axes[0].stride * axes[1].size * axes[2].size;
    const int64_t group_size = job->inputs * plan->image_size, width = plan->plane.along[2];
    const T *const image = (const T *)job->images + group * group_size;
    const bool may_read_on = (job->batch * job->groups - group - 1) * group_size >= 2 * LANES;
    stage->next_image = image + group_size;
    stage->unfetched = volume_of(plan->tiles) == 1 ? group_size * sizeof(T) : 0;
    for (int64_t number = 0; number < volume_of(plan->planes); number++) {
        const Overlap overlap = stage->overlaps[number];
        const int64_t rows = overlap.sizes.along[1], columns = overlap.sizes.along[2];
        for (int64_t channel = 0; channel < job->inputs && rows * columns > 0; channel++) {
            T *to = (T *)stage->staged + (number * job->inputs + channel) * volume_of(plan->plane) +
                    overlap.staged;
            const T *from = image + channel * plan->image_size + overlap.source;
            for (int64_t left = overlap.sizes.along[0]; left > 0;
                 left--, from += layer_step, to += plan->plane.along[1] * width) {
                if (may_read_on && step == 1)
                    TYPED(gather_by_vectors)(to, width, from, row_step, rows, columns, 1);
                else if (may_read_on && step == 2 && columns * sizeof(T) <= 32) /* Half a wide vector. */
                    SUFFIXED(gather_by_vectors, SUFFIX, _narrow)(to, width, from, row_step, rows, columns, 2);
                else if (may_read_on && step == 2)
                    TYPED(gather_by_vectors)(to, width, from, row_step, rows, columns, 2);
                else
                    tt_move_grid(&(Grid){(char *)to, job->dtype, sizeof(T), width * sizeof(T)},
                                 &(Grid){(char *)from, job->dtype, step * sizeof(T), row_step * sizeof(T)},
                                 columns, rows);
            }
        }
    }
}

INLINED int TYPED(most_result_vectors)(int filters)
{
    return tt_least(MOST_RESULT_VECTORS, BLOCK_VECTORS / filters);
}

INLINED void TYPED(apply_filters)(const Plan *plan, T *results, int64_t stride, const T *const *filters,
                                  const T *staged, int height, int vectors)
{
    const Offsets along_filter = {.step = 1}, taps = {true, plan->tap_offsets};
    const int most = TYPED(most_result_vectors)(height);
#pragma GCC unroll 6
    for (int constant = 1; constant <= most; constant++)
        if (vectors == constant)
            (TYPED(multiply_block))(results, stride, filters, along_filter, staged, taps, plan->depth, height,
                                    constant);
}

/* Inlined into the loop over blocks, it would lose registers to that loop. */
FOR_THIS_WIDTH static void TYPED(filter_block)(const Plan *plan, T *results, int64_t stride,
                                               const T *const *filters, const T *staged, int count,
                                               int vectors)
{
    if (count == 1)
        TYPED(apply_filters)(plan, results, stride, filters, staged, 1, vectors);
    else
        TYPED(apply_filters)(plan, results, stride, filters, staged, FILTERS_AT_ONCE, vectors);
}

/* The results of up to FILTERS_AT_ONCE filters, in blocks of nearly equal width. */
static void TYPED(filter_tile)(const Plan *plan, Stage *stage, const T *first_filter, int count,
                               int64_t vectors)
{
    const T *filters[FILTERS_AT_ONCE]; /* Past the last, that one is repeated. */
    for (int i = 0; i < FILTERS_AT_ONCE; i++)
        filters[i] = first_filter + tt_least(i, count - 1) * plan->depth;
    const int64_t stride = vectors * LANES;
    int64_t blocks = pieces_of(vectors, TYPED(most_result_vectors)(count == 1 ? 1 : FILTERS_AT_ONCE));
    for (int64_t done = 0, width; done < vectors; done += width, blocks--) {
        width = pieces_of(vectors - done, blocks);
        fetch_ahead(stage);
        T *results = (T *)stage->results + done * LANES;
        const T *staged = (const T *)stage->staged + done * LANES;
        TYPED(filter_block)(plan, results, stride, filters, staged, count, width);
    }
}

/* The last part overlaps the one before. */
INLINED void TYPED(write_parts)(T *restrict to, const T *restrict from, T bias, int64_t count, int part)
{
    for (int64_t next = 0; next < count; next += part) {
        const int64_t first = tt_least(next, count - part);
#pragma omp simd
        for (int j = 0; j < part; j++)
            to[first + j] = from[first + j] + bias;
    }
}

INLINED void TYPED(write_row)(T *to, const T *from, T bias, int64_t count)
{
    if (count >= LANES)
        TYPED(write_parts)(to, from, bias, count, LANES);
    else if (count >= LANES / 2)
        TYPED(write_parts)(to, from, bias, count, LANES / 2);
    else if (count >= LANES / 4)
        TYPED(write_parts)(to, from, bias, count, LANES / 4);
    else
        TYPED(write_parts)(to, from, bias, count, 1);
}

FOR_THIS_WIDTH static void TYPED(write_map)(const Plan *plan, const Stage *stage, T *map, const T *results,
                                            T bias)
{
    const Box tile = stage->tile, plane = plan->plane;
    const int64_t map_width = plan->job->axes[2].count, ahead = FILTERS_AT_ONCE * plan->map_size * sizeof(T);
    for (int64_t layer = 0; layer < tile.along[0]; layer++) {
        T *const to = map + layer_in_map(plan, stage, layer);
        const T *const from = results + index_in(plane, layer, 0, 0);
        for (int64_t row = 0; row < tile.along[1]; row++) {
            prefetch(to + row * map_width, ahead, tile.along[2] * sizeof(T));
            TYPED(write_row)(to + row * map_width, from + row * plane.along[2], bias, tile.along[2]);
        }
    }
}

/* A task is a tile of one group of one image. */
static Status TYPED(convolve_tiles)(const void *context, int64_t begin, int64_t end)
{
    const Plan *plan = context;
    const ConvolutionJob *job = plan->job;
    Stage stage;
    const bool is_open =
        open_stage(&stage, plan, FILTERS_AT_ONCE * (results_with_gaps(plan, plan->tile) + LANES) * sizeof(T));
    for (int64_t task = begin; is_open && task < end; task++) {
        const int64_t group = task / volume_of(plan->tiles), first = group % job->groups * job->outputs;
        turn_to_tile(&stage, plan, task % volume_of(plan->tiles));
        TYPED(stage_tile)(plan, &stage, group);
        const int64_t vectors = pieces_of(results_with_gaps(plan, stage.tile), LANES);
        for (int64_t output = 0; output < job->outputs; output += FILTERS_AT_ONCE) {
            const int count = tt_least(FILTERS_AT_ONCE, job->outputs - output);
            (TYPED(filter_tile))(plan, &stage, (const T *)plan->filters + (first + output) * plan->depth,
                                 count, vectors);
            for (int i = 0; i < count; i++)
                (TYPED(write_map))(plan, &stage,
                                   (T *)job->maps + (group * job->outputs + output + i) * plan->map_size,
                                   (const T *)stage.results + i * vectors * LANES,
                                   plan->bias ? ((const T *)plan->bias)[first + output + i] : 0);
        }
    }
    return close_stage(&stage, is_open);
}

/* Makes the stage's results a matrix of the tile's gradients, with a column for each of `count` maps. */
static void TYPED(turn_gradients)(const Plan *plan, const Stage *stage, const T *maps, int64_t count)
{
    const DType dtype = plan->job->dtype;
    const int64_t width = pieces_of(count, LANES) * LANES, places = volume_of(stage->tile);
    if (count < width)
        memset(stage->results, 0, places * width * sizeof(T));
    /* Only its outermost axis of several elements is cut short, so a tile is one run of its map. */
    const Grid to = tt_packed_grid(stage->results, dtype, width),
               from = {(char *)(maps + layer_in_map(plan, stage, 0)), dtype, plan->map_size * sizeof(T),
                       sizeof(T)};
    tt_move_grid(&to, &from, count, places);
}

INLINED void TYPED(correlate_taps)(const Plan *plan, Stage *stage, T *sums, int count, int vectors)
{
    const int most = tt_least(MOST_TAPS, BLOCK_VECTORS / vectors);
    const Offsets places = {true, stage->result_offsets}, down_gradients = {.step = vectors * LANES};
    for (int64_t first = 0; first < plan->depth; first += most) {
        const int height = tt_least(most, plan->depth - first);
        fetch_ahead(stage);
        const T *taps[MOST_TAPS]; /* Past the last, that one is repeated. */
        for (int i = 0; i < most; i++)
            taps[i] = (const T *)stage->staged + plan->tap_offsets[first + tt_least(i, height - 1)];
        _Alignas(VECTOR_BYTES) T block[BLOCK_VECTORS * LANES];
        (TYPED(multiply_block))(block, vectors * LANES, taps, places, stage->results, down_gradients,
                                volume_of(stage->tile), most, vectors);
        for (int i = 0; i < height; i++)
            (TYPED(move_vectors))(sums + (first + i) * plan->job->outputs, block + i * vectors * LANES, count,
                                  true);
    }
}

FOR_THIS_WIDTH static void TYPED(correlate_tile)(const Plan *plan, Stage *stage, T *sums, int count)
{
#pragma GCC unroll 3
    for (int vectors = 1; vectors <= MOST_FILTER_VECTORS; vectors++)
        if (pieces_of(count, LANES) == vectors)
            TYPED(correlate_taps)(plan, stage, sums, count, vectors);
}

/* A task is one group's part of a slice. */
static Status TYPED(correlate_slices)(const void *context, int64_t begin, int64_t end)
{
    const Plan *plan = context;
    const ConvolutionJob *job = plan->job;
    const int64_t widest = MOST_FILTER_VECTORS * LANES, tiles = job->batch * volume_of(plan->tiles),
                  share = pieces_of(tiles, plan->slices);
    Stage stage;
    const bool is_open = open_stage(&stage, plan, volume_of(plan->tile) * widest * sizeof(T));
    for (int64_t task = begin; is_open && task < end; task++) {
        T *sums = (T *)plan->sums + task * plan->depth * job->outputs;
        const int64_t first = task / job->groups * share;
        for (int64_t tile = first; tile < tt_least(first + share, tiles); tile++) {
            const int64_t group = tile / volume_of(plan->tiles) * job->groups + task % job->groups;
            turn_to_tile(&stage, plan, tile % volume_of(plan->tiles));
            TYPED(stage_tile)(plan, &stage, group);
            for (int64_t output = 0; output < job->outputs; output += widest) {
                const int count = tt_least(widest, job->outputs - output);
                (TYPED(turn_gradients))(
                    plan, &stage, (const T *)job->maps + (group * job->outputs + output) * plan->map_size,
                    count);
                TYPED(correlate_tile)(plan, &stage, sums + output, count);
            }
        }
    }
    return close_stage(&stage, is_open);
}

#undef EVEN_ELEMENTS
#undef EVERY
