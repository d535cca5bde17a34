/* The loops of reduce.c for one compute type. It defines T, TYPED, LOWEST and HIGHEST, and includes this. */

/* Elements start to start + count as T: in place if they are that already, else cast into the buffer. */
INLINED const T *TYPED(read)(const void *data, DType dtype, DType compute, int64_t start, int64_t count,
                             T *buffer)
{
    if (dtype == compute || (dtype == TT_BOOL && compute == TT_UINT8))
        return (const T *)data + start;
    const int64_t size = tt_dtypes[dtype].size;
    tt_cpu_convert((char *)buffer, compute, sizeof(T), (const char *)data + start * size, dtype, size, count);
    return buffer;
}

INLINED const T *TYPED(read_input)(const Round *round, int64_t start, int64_t count, T *buffer)
{
    const ReduceJob *job = &round->job;
    if (round->rows)
        return read_across_rows(round, start, count, buffer);
    return TYPED(read)(job->input, job->input_dtype, job->compute_dtype, start, count, buffer);
}

INLINED void TYPED(apply)(Term term, T *out, const T *x, int64_t count, const T *centres, int centre_step)
{
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        out[i] = TT_TERM(term, x[i], centres[i * centre_step]);
}

/* The terms of `count` elements, which have a centre each or, with a step of 0, share one. */
TT_VECTORISED static void TYPED(take_terms)(Term term, T *out, const T *x, int64_t count, const T *centres,
                                            int centre_step)
{
    if (term == TERM_NONZERO)
        TYPED(apply)(TERM_NONZERO, out, x, count, centres, 0);
    else if (term == TERM_MAGNITUDE)
        TYPED(apply)(TERM_MAGNITUDE, out, x, count, centres, 0);
    else if (term == TERM_SQUARE)
        TYPED(apply)(TERM_SQUARE, out, x, count, centres, 0);
    else if (term == TERM_NAN_AS_ZERO)
        TYPED(apply)(TERM_NAN_AS_ZERO, out, x, count, centres, 0);
    else if (centre_step == 0)
        TYPED(apply)(TERM_SQUARED_DEVIATION, out, x, count, centres, 0);
    else
        TYPED(apply)(TERM_SQUARED_DEVIATION, out, x, count, centres, 1);
}

INLINED void TYPED(write)(const ReduceJob *job, int64_t start, T *results, int64_t count)
{
    if (job->divisor != 1)
        for (int64_t i = 0; i < count; i++)
            results[i] /= (T)job->divisor;
    if (job->takes_root)
        for (int64_t i = 0; i < count; i++)
            results[i] = (T)sqrt((double)results[i]);
    const int64_t size = tt_dtypes[job->output_dtype].size;
    char *output = (char *)job->output + start * size;
    if (job->output_dtype != job->compute_dtype)
        tt_cpu_convert(output, job->output_dtype, size, (char *)results, job->compute_dtype, sizeof(T),
                       count);
    else if (count == 1)
        *(T *)output = results[0];
    else
        memcpy(output, results, count * sizeof(T));
}

INLINED T TYPED(identity)(Fold fold)
{
    return fold == FOLD_SUM ? 0 : fold == FOLD_PRODUCT ? 1 : fold == FOLD_MAX ? LOWEST : HIGHEST;
}

INLINED void TYPED(start)(Fold fold, T *totals, int64_t width)
{
    for (int64_t j = 0; j < width; j++)
        totals[j] = TYPED(identity)(fold);
}

INLINED void TYPED(join)(Fold fold, T *restrict totals, const T *restrict x, int64_t width)
{
#pragma omp simd
    for (int64_t j = 0; j < width; j++)
        totals[j] = TT_FOLD(fold, totals[j], x[j]);
}

/* Joins at most GROUP rows to the totals. It reads four at a time, which keeps more memory on its way. */
INLINED void TYPED(join_group)(Fold fold, T *totals, const T *x, int64_t rows, int64_t stride, int64_t width)
{
    _Alignas(64) T part[TILE];
    TYPED(start)(fold, part, width);
    for (; rows >= 4; rows -= 4, x += 4 * stride) {
#pragma omp simd
        for (int64_t j = 0; j < width; j++) {
            T held = part[j];
#pragma GCC unroll 4
            for (int i = 0; i < 4; i++) {
                const T next = x[i * stride + j];
                held = TT_FOLD(fold, held, next);
            }
            part[j] = held;
        }
    }
    for (; rows > 0; rows--, x += stride)
        TYPED(join)(fold, part, x, width);
    TYPED(join)(fold, totals, part, width);
}

/* Folds adjacent rows of a constant width in four independent chains, into the first of 4 * width totals. */
INLINED void TYPED(fold_four_ways)(Fold fold, T *totals, const T *x, int64_t rows, int width)
{
    T part[256 / sizeof(T)];
    TYPED(start)(fold, totals, 4 * width);
    for (int64_t first = 0; first < rows / 4; first += GROUP) {
        TYPED(start)(fold, part, 4 * width);
        for (int64_t i = first; i < least(first + GROUP, rows / 4); i++) {
            prefetch(x + i * 4 * width, LOOKAHEAD, width > 1 ? 4 * width * sizeof(T) : 0);
            TYPED(join)(fold, part, x + i * 4 * width, 4 * width);
        }
        TYPED(join)(fold, totals, part, 4 * width);
    }
    for (int64_t i = rows & -4; i < rows; i++)
        TYPED(join)(fold, totals, x + i * width, width);
    for (int way = 1; way < 4; way++)
        TYPED(join)(fold, totals, totals + way * width, width);
}

/* In the order of PyTorch's sum, so that a short one has the same bits. */
INLINED T TYPED(fold_row)(Fold fold, const T *x, int64_t length)
{
    enum { VECTOR = 32 / sizeof(T) };
    T totals[4 * VECTOR], total = TYPED(identity)(fold);
    if (length < VECTOR) {
        TYPED(fold_four_ways)(fold, totals, x, length, 1);
        return totals[0];
    }
    TYPED(fold_four_ways)(fold, totals, x, length / VECTOR, VECTOR);
    for (int64_t i = length & -VECTOR; i < length; i++)
        total = TT_FOLD(fold, total, x[i]);
    for (int i = 0; i < VECTOR; i++)
        total = TT_FOLD(fold, total, totals[i]);
    return total;
}

/* Folds a vector's worth of totals into one, by halves. */
INLINED T TYPED(fold_vector)(Fold fold, T *totals)
{
#pragma GCC unroll 6
    for (int half = 32 / sizeof(T); half > 0; half /= 2)
        TYPED(join)(fold, totals, totals + half, half);
    return totals[0];
}

/* NaNs are kept apart, so that each step is one short instruction. The last vector overlaps the one before.
 */
INLINED T TYPED(extreme_of_long_row)(Fold fold, const T *x, int64_t length)
{
    enum { VECTOR = 64 / sizeof(T) };
    T extremes[VECTOR], nans[VECTOR];
    memcpy(extremes, x + length - VECTOR, sizeof extremes);
    memcpy(nans, extremes, sizeof nans);
    for (; length > VECTOR; length -= VECTOR, x += VECTOR) {
#pragma omp simd
        for (int j = 0; j < VECTOR; j++) {
            const T next = x[j], held = extremes[j], nan = nans[j];
            extremes[j] = (fold == FOLD_MAX ? held > next : held < next) ? held : next;
            nans[j] = isnan(1.0F * next) ? next : nan; /* isnan takes no integer, and T may be one. */
        }
    }
    TYPED(join)(fold, extremes, nans, VECTOR);
    return TYPED(fold_vector)(fold, extremes);
}

INLINED T TYPED(fold_whole_piece)(Fold fold, const T *x)
{
    enum { VECTOR = 64 / sizeof(T) };
    T totals[4 * VECTOR];
    TYPED(fold_four_ways)(fold, totals, x, PIECE / VECTOR, VECTOR);
    return TYPED(fold_vector)(fold, totals);
}

INLINED void TYPED(fold_each_row_with)(Fold fold, T *results, const T *x, int64_t rows, int64_t length)
{
    if ((fold == FOLD_MAX || fold == FOLD_MIN) && length > SHORT_ROW && length * sizeof(T) >= 64) {
        for (int64_t i = 0; i < rows; i++)
            results[i] = TYPED(extreme_of_long_row)(fold, x + i * length, length);
        return;
    }
    if ((fold == FOLD_SUM || fold == FOLD_PRODUCT) && length == PIECE) {
        results[0] = TYPED(fold_whole_piece)(fold, x);
        return;
    }
    if (length > (fold == FOLD_SUM ? 32 / (int)sizeof(T) - 1 : SHORT_ROW) || rows < GROUP) {
        for (int64_t i = 0; i < rows; i++)
            results[i] = TYPED(fold_row)(fold, x + i * length, length);
        return;
    }
    TYPED(start)(fold, results, rows);
    for (int64_t step = 0, extra = length > 4 ? length - 4 : 0; step < length; step++) {
        const int64_t j = step == 0 ? 0 : step <= extra ? step + 3 : step - extra; /* fold_row's order. */
#pragma omp simd
        for (int64_t i = 0; i < rows; i++) {
            const T next = x[i * length + j];
            results[i] = TT_FOLD(fold, results[i], next);
        }
    }
}

TT_VECTORISED static void TYPED(fold_each_row)(Fold fold, T *results, const T *x, int64_t rows,
                                               int64_t length)
{
    WITH_CONSTANT_FOLD(TYPED(fold_each_row_with), fold, results, x, rows, length);
}

TT_VECTORISED static void TYPED(join_rows)(Fold fold, T *totals, const T *x, int64_t rows, int64_t stride,
                                           int64_t width)
{
    WITH_CONSTANT_FOLD(TYPED(join_group), fold, totals, x, rows, stride, width);
}

/* Folds `length` elements, from `from` on, of each of `rows` rows. Several rows are whole ones. */
static void TYPED(fold_stretch)(const Round *round, T *results, int64_t row, int64_t rows, int64_t from,
                                int64_t length)
{
    const ReduceJob *job = &round->job;
    const int64_t start = row * job->lanes.length + from;
    const T *centres = job->term == TERM_SQUARED_DEVIATION ? (const T *)job->centres + row : NULL;
    if (sums_floats_as_doubles(round)) {
        for (int64_t i = 0; i < rows; i++)
            results[i] = sum_as_doubles((const float *)job->input + start + i * length, length,
                                        centres ? (const double *)centres + i : NULL);
        return;
    }
    _Alignas(64) T buffer[PIECE];
    const T *x = TYPED(read_input)(round, start, rows * length, buffer);
    for (int64_t i = 0; centres && i < rows; i++)
        TYPED(take_terms)(job->term, buffer + i * length, x + i * length, length, centres + i, 0);
    if (!centres && job->term != TERM_VALUE)
        TYPED(take_terms)(job->term, buffer, x, rows * length, NULL, 0);
    TYPED(fold_each_row)(job->fold, results, job->term == TERM_VALUE ? x : buffer, rows, length);
}

/* A task is several whole rows, or one piece of a long one. */
static Status TYPED(fold_rows)(const void *context, int64_t begin, int64_t end)
{
    const Round *round = context;
    const Lanes lanes = round->job.lanes;
    T results[TILE];
    for (int64_t task = begin; task < end; task++) {
        const int64_t row = round->pieces == 1 ? task * round->rows_per_task : task / round->pieces;
        const int64_t from = round->pieces == 1 ? 0 : task % round->pieces * round->piece_length;
        const int64_t rows = least(round->rows_per_task, lanes.outer - row);
        TYPED(fold_stretch)(round, results, row, rows, from, least(round->piece_length, lanes.length - from));
        TYPED(write)(&round->job, task * round->rows_per_task, results, rows);
    }
    return TT_OK;
}

/* Joins the terms of `rows` runs of `width` elements, which are `stride` apart, to the totals. */
static void TYPED(join_tile)(const Round *round, T *totals, const T *centres, int64_t start, int64_t rows,
                             int64_t stride, int64_t width)
{
    const ReduceJob *job = &round->job;
    const bool is_ready = job->term == TERM_VALUE && job->input_dtype == job->compute_dtype &&
                          (!round->rows || round->rows->column_step == sizeof(T));
    const int64_t step = round->rows ? round->rows->row_step / (int64_t)sizeof(T) : stride;
    _Alignas(64) T buffer[PIECE];
    for (; rows > 0; rows -= GROUP, start += GROUP * stride) {
        const int64_t count = least(GROUP, rows);
        if (is_ready) {
            const T *x = TYPED(read_input)(round, start, width, buffer);
            TYPED(join_rows)(job->fold, totals, x, count, step, width);
            continue;
        }
        for (int64_t i = 0; i < count; i++) {
            T *row = buffer + i * width;
            const T *x = TYPED(read_input)(round, start + i * stride, width, row);
            if (job->term != TERM_VALUE)
                TYPED(take_terms)(job->term, row, x, width, centres, 1);
            else if (x != row)
                memcpy(row, x, width * sizeof(T));
        }
        TYPED(join_rows)(job->fold, totals, buffer, count, width, width);
    }
}

/* Sums the first `width` columns of a small matrix, from `first` on, one at a time. */
static void TYPED(sum_single_columns)(const Round *round, T *totals, int64_t start, int64_t first,
                                      int64_t width)
{
    const Lanes lanes = round->job.lanes;
    T buffer[PIECE], column[PIECE_ROWS], sums[4];
    const T *x = TYPED(read_input)(round, start, (lanes.length - 1) * lanes.inner + width, buffer);
    for (int64_t j = first; j < width; j++) {
        for (int64_t i = 0; i < lanes.length; i++)
            column[i] = x[i * lanes.inner + j];
        TYPED(fold_four_ways)(FOLD_SUM, sums, column, lanes.length, 1);
        totals[j] = sums[0];
    }
}

/* A task is one tile of one piece. `ways` neighbouring rows count as one wide row. */
static Status TYPED(fold_columns)(const void *context, int64_t begin, int64_t end)
{
    const Round *round = context;
    const ReduceJob *job = &round->job;
    const int64_t length = job->lanes.length, inner = job->lanes.inner, ways = round->ways;
    T totals[TILE], centres[TILE];
    for (int64_t task = begin; task < end; task++) {
        const int64_t piece = task / round->tiles, column = task % round->tiles * TILE;
        const int64_t outer = piece / round->pieces, row = piece % round->pieces * PIECE_ROWS * ways;
        const int64_t rows = least(PIECE_ROWS * ways, length - row), columns = least(TILE, inner - column);
        const int64_t start = (outer * length + row) * inner + column, width = columns * ways;
        for (int64_t way = 0; way < ways && job->term == TERM_SQUARED_DEVIATION; way++)
            memcpy(centres + way * columns, (const T *)job->centres + outer * inner + column,
                   columns * sizeof(T));

        TYPED(start)(job->fold, totals, width);
        const int64_t fused = least(columns, round->fused_columns - column);
        if (fused > 0)
            TYPED(join_tile)(round, totals, centres, start, rows / ways, inner * ways, fused * ways);
        if (fused < columns)
            TYPED(sum_single_columns)(round, totals, start, fused, columns);
        const int64_t odd = rows % ways;
        if (odd > 0)
            TYPED(join_tile)(round, totals, centres, start + (rows - odd) * inner, 1, 0, odd * inner);
        TYPED(write)(job, piece * ways * inner + column, totals, width);
    }
    return TT_OK;
}

INLINED const T *TYPED(read_extremes)(const ReduceJob *job, int64_t start, int64_t count, T *buffer)
{
    return TYPED(read)(job->output, job->output_dtype, job->compute_dtype, start, count, buffer);
}

TT_VECTORISED static Status TYPED(find_in_rows)(const void *context, int64_t begin, int64_t end)
{
    const Round *round = context;
    const ReduceJob *job = &round->job;
    const int64_t length = job->lanes.length;
    T buffer[TILE];
    for (int64_t row = begin; row < end; row++) {
        const T extreme = *TYPED(read_extremes)(job, row, 1, buffer);
        int found = TILE;
        for (int64_t from = 0; from < length && found == TILE; from += TILE) {
            const int count = least(TILE, length - from);
            const T *x = TYPED(read_input)(round, row * length + from, count, buffer);
            for (int i = 0; i < count; i++) {
                const int place = TT_IS_EXTREME(x[i], extreme) ? i : TILE;
                found = place < found ? place : found;
            }
            job->positions[row] = from + found;
        }
    }
    return TT_OK;
}

TT_VECTORISED static Status TYPED(find_in_short_rows)(const void *context, int64_t begin, int64_t end)
{
    enum { ROWS = PIECE / SHORT_ROW };
    const Round *round = context;
    const ReduceJob *job = &round->job;
    const int64_t length = job->lanes.length;
    T buffer[PIECE], extremes_buffer[ROWS];
    for (int64_t row = begin; row < end; row += ROWS) {
        const int64_t rows = least(ROWS, end - row);
        const T *extremes = TYPED(read_extremes)(job, row, rows, extremes_buffer);
        const T *x = TYPED(read_input)(round, row * length, rows * length, buffer);
        int32_t found[ROWS];
        memset(found, 0, rows * sizeof *found);
        for (int32_t j = length - 1; j >= 0; j--) {
#pragma omp simd
            for (int64_t i = 0; i < rows; i++)
                found[i] = TT_IS_EXTREME(x[i * length + j], extremes[i]) ? j : found[i];
        }
        for (int64_t i = 0; i < rows; i++)
            job->positions[row + i] = found[i];
    }
    return TT_OK;
}

TT_VECTORISED static Status TYPED(find_in_columns)(const void *context, int64_t begin, int64_t end)
{
    const Round *round = context;
    const ReduceJob *job = &round->job;
    const int64_t length = job->lanes.length, inner = job->lanes.inner, tiles = pieces_of(inner, TILE);
    T buffer[TILE], extremes_buffer[TILE];
    for (int64_t task = begin; task < end; task++) {
        const int64_t outer = task / tiles, column = task % tiles * TILE, width = least(TILE, inner - column);
        const T *extremes = TYPED(read_extremes)(job, outer * inner + column, width, extremes_buffer);
        int64_t found[TILE];
        memset(found, 0, width * sizeof *found);
        for (int64_t row = length - 1; row >= 0; row--) {
            const T *x = TYPED(read_input)(round, (outer * length + row) * inner + column, width, buffer);
#pragma omp simd
            for (int64_t j = 0; j < width; j++)
                found[j] = TT_IS_EXTREME(x[j], extremes[j]) ? row : found[j];
        }
        memcpy(job->positions + outer * inner + column, found, width * sizeof *found);
    }
    return TT_OK;
}

static const Kernels TYPED(kernels) = {TYPED(fold_rows), TYPED(fold_columns), TYPED(find_in_rows),
                                       TYPED(find_in_short_rows), TYPED(find_in_columns)};

#undef T
#undef TYPED
#undef LOWEST
#undef HIGHEST
