/* The loops of reduce.c for one compute type. It defines T, TYPED, LOWEST and HIGHEST, and includes this. */

#define LANES (64 / (int)sizeof(T)) /* Of the widest vector. */
#define IS_REAL ((T)0.5 != 0)
/* Narrow integers are only ever compared. */
#define WITH_OWN_FOLD(function, fold, ...)                                       \
    (IS_REAL || sizeof(T) == 8 ? WITH_CONSTANT_FOLD(function, fold, __VA_ARGS__) \
     : (fold) == FOLD_MAX      ? function(FOLD_MAX, __VA_ARGS__)                 \
                               : function(FOLD_MIN, __VA_ARGS__))
#define TORCH_LANES (32 / (int)sizeof(T)) /* Of the vector in which PyTorch sums. */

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

INLINED void TYPED(join_terms)(Fold fold, Term term, T *restrict totals, const T *restrict x, int64_t width)
{
#pragma omp simd
    for (int64_t j = 0; j < width; j++) {
        const T next = TT_TERM(term, x[j], 0);
        totals[j] = TT_FOLD(fold, totals[j], next);
    }
}

INLINED void TYPED(join)(Fold fold, T *restrict totals, const T *restrict x, int64_t width)
{
    TYPED(join_terms)(fold, TERM_VALUE, totals, x, width);
}

/* Joins at most GROUP rows to the totals. It reads four at a time, which keeps more memory on its way. */
INLINED void TYPED(join_group)(Fold fold, T *totals, const T *x, int64_t rows, int64_t stride, int64_t width)
{
    if (rows == 1) {
        TYPED(join)(fold, totals, x, width);
        return;
    }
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

/* Folds adjacent rows of a constant width, from each stream into that many totals. */
INLINED void TYPED(fold_adjacent)(Fold fold, Term term, T *totals, const T *x, Streams streams, int64_t rows,
                                  int width)
{
    TYPED(start)(fold, totals, streams.count * width);
    for (; rows > 0; rows--, x += width) {
#pragma GCC unroll 2
        for (int s = 0; s < streams.count; s++) {
            prefetch(x, LOOKAHEAD, width > 4 && streams.count == 1 ? width * sizeof(T) : 0);
            TYPED(join_terms)(fold, term, totals + s * width, x + s * streams.distance, width);
        }
    }
}

/* The same in four independent chains, into the first of each stream's 4 * width totals. */
INLINED void TYPED(fold_four_ways)(Fold fold, Term term, T *totals, const T *x, Streams streams, int64_t rows,
                                   int width)
{
    T part[MOST_STREAMS * 4 * LANES];
    TYPED(fold_adjacent)(fold, term, totals, x, streams, tt_least(GROUP, rows / 4), 4 * width);
    for (int64_t first = GROUP; first < rows / 4; first += GROUP) {
        (TYPED(fold_adjacent))(fold, term, part, x + first * 4 * width, streams,
                               tt_least(GROUP, rows / 4 - first), 4 * width);
        TYPED(join)(fold, totals, part, streams.count * 4 * width);
    }
#pragma GCC unroll 2
    for (int s = 0; s < streams.count; s++, totals += 4 * width, x += streams.distance) {
        for (int64_t i = rows & -4; i < rows; i++)
            TYPED(join_terms)(fold, term, totals, x + i * width, width);
        for (int way = 1; way < 4; way++)
            TYPED(join)(fold, totals, totals + way * width, width);
    }
}

/* A row from each stream, in the order of PyTorch's sum, so that a short one has the same bits. */
INLINED void TYPED(fold_row)(Fold fold, Term term, T *results, const T *x, Streams streams, int64_t length)
{
    T totals[MOST_STREAMS * 4 * TORCH_LANES];
    if (streams.count == 1 && length < TORCH_LANES) {
        TYPED(fold_four_ways)(fold, term, totals, x, streams, length, 1);
        results[0] = totals[0];
        return;
    }
    TYPED(fold_four_ways)(fold, term, totals, x, streams, length / TORCH_LANES, TORCH_LANES);
#pragma GCC unroll 2
    for (int s = 0; s < streams.count; s++, x += streams.distance) {
        T total = TYPED(identity)(fold);
        for (int64_t i = length & -TORCH_LANES; i < length; i++)
            TYPED(join_terms)(fold, term, &total, x + i, 1);
        for (int i = 0; i < TORCH_LANES; i++)
            total = TT_FOLD(fold, total, totals[s * 4 * TORCH_LANES + i]);
        results[s * streams.result_distance] = total;
    }
}

/* Joins `count` runs, which lie `stride` apart. Fewer than 8 go in the order of fold_four_ways. */
INLINED void TYPED(join_in_order)(Fold fold, T *totals, const T *x, int64_t count, int64_t stride,
                                  int64_t width)
{
    for (int64_t step = 0, extra = count > 4 ? count - 4 : 0; step < count; step++) {
        const int64_t run = step == 0 ? 0 : step <= extra ? step + 3 : step - extra;
        TYPED(join)(fold, totals, x + run * stride, width);
    }
}

/* fold_row of each of some short rows, whose columns are given. */
INLINED void TYPED(fold_turned_rows)(Fold fold, T *totals, const T *columns, int64_t rows, int64_t length)
{
    const bool has_order = IS_REAL && (fold == FOLD_SUM || fold == FOLD_PRODUCT);
    const int64_t vectors = has_order ? length / TORCH_LANES : 0, rest = length - vectors * TORCH_LANES;
    TYPED(start)(fold, totals, rows);
    if (vectors == 0) {
        TYPED(join_in_order)(fold, totals, columns, length, rows, rows);
        return;
    }
    for (int64_t j = length - rest; j < length; j++)
        TYPED(join)(fold, totals, columns + j * rows, rows);
    for (int j = 0; j < TORCH_LANES; j++, columns += rows) {
        _Alignas(64) T part[MOST_ROWS];
        if (vectors > 1) {
            TYPED(start)(fold, part, rows);
            TYPED(join_in_order)(fold, part, columns, vectors, TORCH_LANES * rows, rows);
        }
        TYPED(join)(fold, totals, vectors > 1 ? part : columns, rows);
    }
}

/* Folds a vector's worth of totals into one, by halves. It must not call `join`: gcc 12 takes the `restrict`
 * of an unrolled call to hold from one turn to the next, and then loses what a turn wrote. */
INLINED T TYPED(fold_vector)(Fold fold, T *totals)
{
#pragma GCC unroll 6
    for (int half = 32 / sizeof(T); half > 0; half /= 2) {
#pragma omp simd
        for (int j = 0; j < half; j++) {
            const T held = totals[j], next = totals[half + j];
            totals[j] = TT_FOLD(fold, held, next);
        }
    }
    return totals[0];
}

/* NaNs are kept apart, so that each step is one short instruction. The last vector overlaps the one before.
 */
INLINED void TYPED(extreme_of_row)(Fold fold, T *results, const T *x, Streams streams, int64_t length)
{
    if (streams.count == 1 && length < LANES) {
        T extreme = x[0];
        for (int64_t i = 1; i < length; i++)
            extreme = TT_FOLD(fold, extreme, x[i]);
        results[0] = extreme;
        return;
    }
    T extremes[MOST_STREAMS][LANES], nans[MOST_STREAMS][LANES];
#pragma GCC unroll 2
    for (int s = 0; s < streams.count; s++) {
        memcpy(extremes[s], x + s * streams.distance + length - LANES, sizeof *extremes);
        memcpy(nans[s], extremes[s], sizeof *nans);
    }
    for (; length > LANES; length -= LANES, x += LANES) {
#pragma GCC unroll 2
        for (int s = 0; s < streams.count; s++) {
#pragma omp simd
            for (int j = 0; j < LANES; j++) {
                const T next = x[s * streams.distance + j], held = extremes[s][j], nan = nans[s][j];
                extremes[s][j] = (fold == FOLD_MAX ? held > next : held < next) ? held : next;
                nans[s][j] = isnan(1.0F * next) ? next : nan; /* isnan takes no integer, and T may be one. */
            }
        }
    }
#pragma GCC unroll 2
    for (int s = 0; s < streams.count; s++) {
        TYPED(join)(fold, extremes[s], nans[s], LANES);
        results[s * streams.result_distance] = TYPED(fold_vector)(fold, extremes[s]);
    }
}

INLINED void TYPED(fold_streams)(Fold fold, Term term, T *results, const T *x, Streams streams,
                                 int64_t length)
{
    if (fold == FOLD_MAX || fold == FOLD_MIN) {
        TYPED(extreme_of_row)(fold, results, x, streams, length);
    } else if (length == PIECE) {
        T totals[MOST_STREAMS * 4 * LANES];
        TYPED(fold_four_ways)(fold, term, totals, x, streams, PIECE / LANES, LANES);
        for (int s = 0; s < streams.count; s++)
            results[s * streams.result_distance] = TYPED(fold_vector)(fold, totals + s * 4 * LANES);
    } else {
        TYPED(fold_row)(fold, term, results, x, streams, length);
    }
}

INLINED void TYPED(fold_each_row_with)(Fold fold, Term term, T *results, const T *x, int64_t rows,
                                       int64_t length)
{
    for (int64_t i = 0; i < rows; i++)
        TYPED(fold_streams)(fold, term, results + i, x + i * length, ONE_STREAM, length);
}

INLINED void TYPED(fold_two_halves_with)(Fold fold, T *results, const T *x, int64_t pairs, int64_t step,
                                         int64_t length)
{
    for (int64_t i = 0; i < pairs; i++)
        (TYPED(fold_streams))(fold, TERM_VALUE, results + i, x + i * step, (Streams){2, pairs * step, pairs},
                              length);
}

/* Folds 2 * pairs long rows, which start `step` apart. */
TT_VECTORISED static void TYPED(fold_two_halves)(Fold fold, T *results, const T *x, int64_t pairs,
                                                 int64_t step, int64_t length)
{
    WITH_OWN_FOLD(TYPED(fold_two_halves_with), fold, results, x, pairs, step, length);
}

TT_VECTORISED static void TYPED(fold_each_row)(Fold fold, T *results, const T *x, int64_t rows,
                                               int64_t length)
{
    WITH_OWN_FOLD(TYPED(fold_each_row_with), fold, TERM_VALUE, results, x, rows, length);
}

/* The commonest terms of reals are summed as they are made. False for the others. */
TT_VECTORISED static bool TYPED(sum_each_row_of_terms)(Term term, T *results, const T *x, int64_t rows,
                                                       int64_t length)
{
    if (!IS_REAL || (term != TERM_SQUARE && term != TERM_NAN_AS_ZERO))
        return false;
    if (term == TERM_SQUARE)
        TYPED(fold_each_row_with)(FOLD_SUM, TERM_SQUARE, results, x, rows, length);
    else
        TYPED(fold_each_row_with)(FOLD_SUM, TERM_NAN_AS_ZERO, results, x, rows, length);
    return true;
}

/* Whether a vector runs across the rows, rather than along one. */
INLINED bool TYPED(goes_across)(Fold fold, int64_t rows, int64_t length)
{
    const int longest = fold == FOLD_SUM || sizeof(T) == 8 ? SHORT_ROW : 2 * SHORT_ROW;
    return length <= longest && rows >= LANES;
}

TT_VECTORISED static void TYPED(fold_short_rows)(Fold fold, T *results, const T *columns, int64_t rows,
                                                 int64_t length)
{
    WITH_OWN_FOLD(TYPED(fold_turned_rows), fold, results, columns, rows, length);
}

TT_VECTORISED static void TYPED(join_rows)(Fold fold, T *totals, const T *x, int64_t rows, int64_t stride,
                                           int64_t width)
{
    WITH_OWN_FOLD(TYPED(join_group), fold, totals, x, rows, stride, width);
}

INLINED const T *TYPED(read_extremes)(const ReduceJob *job, int64_t start, int64_t count, T *buffer)
{
    return TYPED(read)(job->output, job->output_dtype, job->compute_dtype, start, count, buffer);
}

/* Where the extreme first stands, or `length`. */
TT_VECTORISED static int64_t TYPED(find_in_run)(T extreme, const T *x, int64_t length)
{
    for (int64_t from = 0; from < length; from += TILE) {
        const int count = tt_least(TILE, length - from);
        int found = TILE;
        for (int i = 0; i < count; i++) {
            const int place = TT_IS_EXTREME(x[from + i], extreme) ? i : TILE;
            found = place < found ? place : found;
        }
        if (found < TILE)
            return from + found;
    }
    return length;
}

TT_VECTORISED static void TYPED(find_in_short_rows)(int64_t *positions, const T *extremes, const T *columns,
                                                    int64_t rows, int64_t length)
{
    for (int64_t next = 0; next < rows; next += LANES) {
        const int64_t row = tt_least(next, rows - LANES);
        T found[LANES] = {0};
        for (int j = length - 1; j >= 0; j--) {
#pragma omp simd
            for (int i = 0; i < LANES; i++)
                found[i] = TT_IS_EXTREME(columns[j * rows + row + i], extremes[row + i]) ? (T)j : found[i];
        }
        for (int i = 0; i < LANES; i++)
            positions[row + i] = (int32_t)found[i];
    }
}

/* For rows that are longer than a piece. */
static Status TYPED(find_in_rows)(const void *context, int64_t begin, int64_t end)
{
    const Round *round = context;
    const ReduceJob *job = &round->job;
    const int64_t length = job->lanes.length;
    T buffer[PIECE];
    for (int64_t row = begin; row < end; row++) {
        const T extreme = *TYPED(read_extremes)(job, row, 1, buffer);
        int64_t found = 0;
        for (int64_t from = 0; from < length && found == from; from += PIECE) {
            const int64_t count = tt_least(PIECE, length - from);
            found += TYPED(find_in_run)(extreme, TYPED(read_input)(round, row * length + from, count, buffer),
                                        count);
        }
        job->positions[row] = found;
    }
    return TT_OK;
}

/* Folds adjacent rows, and finds their extremes unless `positions` is NULL. */
static void TYPED(fold_ready_rows)(const ReduceJob *job, T *results, int64_t *positions, const T *x,
                                   int64_t rows, int64_t length)
{
    if (!TYPED(goes_across)(job->fold, rows, length)) {
        TYPED(fold_each_row)(job->fold, results, x, rows, length);
        for (int64_t i = 0; positions && i < rows; i++)
            positions[i] = TYPED(find_in_run)(results[i], x + i * length, length);
        return;
    }
    _Alignas(64) T columns[PIECE];
    tt_transpose_packed(columns, x, job->compute_dtype, rows, length);
    TYPED(fold_short_rows)(job->fold, results, columns, rows, length);
    if (positions)
        TYPED(find_in_short_rows)(positions, results, columns, rows, length);
}

/* Folds `length` elements, from `from` on, of each of `rows` rows. Several rows are whole ones. */
static void TYPED(fold_stretch)(const Round *round, T *results, int64_t row, int64_t rows, int64_t from,
                                int64_t length)
{
    const ReduceJob *job = &round->job;
    const int64_t start = row * job->lanes.length + from;
    const T *centres = job->term == TERM_SQUARED_DEVIATION ? (const T *)job->centres + row : NULL;
    int64_t *positions = job->positions && round->pieces == 1 ? job->positions + row : NULL;
    if (IS_REAL ? sums_floats_as_doubles(round) : sums_narrow_integers(round)) {
        const int64_t width = tt_width(job->input_dtype);
        for (int64_t i = 0; i < rows; i++) {
            const void *x = (const char *)job->input + (start + i * length) * width;
            if (IS_REAL)
                results[i] = sum_as_doubles(x, length, centres ? (const double *)centres + i : NULL);
            else
                results[i] = sum_narrow_integers(x, job->input_dtype, length);
        }
        return;
    }
    _Alignas(64) T buffer[PIECE];
    if (!positions && folds_long_halves(round)) {
        const uint16_t *halves = (const uint16_t *)job->input + start;
        for (int64_t i = 0; i < rows; i++, halves += length) {
            const int64_t left =
                tt_widen_and_fold(job->fold, (float *)buffer, halves, length, job->input_dtype);
            TYPED(fold_each_row)(job->fold, results + i, buffer, 1, left);
        }
        return;
    }
    const T *x = TYPED(read_input)(round, start, rows * length, buffer);
    if (job->term != TERM_VALUE && job->fold == FOLD_SUM && !TYPED(goes_across)(job->fold, rows, length) &&
        TYPED(sum_each_row_of_terms)(job->term, results, x, rows, length))
        return;
    for (int64_t i = 0; centres && i < rows; i++)
        TYPED(take_terms)(job->term, buffer + i * length, x + i * length, length, centres + i, 0);
    if (!centres && job->term != TERM_VALUE)
        TYPED(take_terms)(job->term, buffer, x, rows * length, NULL, 0);
    TYPED(fold_ready_rows)(job, results, positions, job->term == TERM_VALUE ? x : buffer, rows, length);
}

/* A task is several whole rows, or one piece of a long one. */
static Status TYPED(fold_rows)(const void *context, int64_t begin, int64_t end)
{
    const Round *round = context;
    const Lanes lanes = round->job.lanes;
    _Alignas(64) T results[MOST_ROWS];
    for (int64_t task = begin; task < end;) {
        const int64_t row = round->pieces == 1 ? task * round->rows_per_task : task / round->pieces;
        const int64_t from = round->pieces == 1 ? 0 : task % round->pieces * round->piece_length;
        const int64_t length = tt_least(round->piece_length, lanes.length - from);
        const int64_t pairs = round->step ? tt_least(alike_from(round, from), end - task) / 2 : 0;
        const int64_t rows = pairs ? 2 * pairs : tt_least(round->rows_per_task, lanes.outer - row);
        if (pairs)
            (TYPED(fold_two_halves))(round->job.fold, results,
                                     TYPED(read_input)(round, row * lanes.length + from, length, NULL), pairs,
                                     round->step, length);
        else
            TYPED(fold_stretch)(round, results, row, rows, from, length);
        TYPED(write)(&round->job, task * round->rows_per_task, results, rows);
        task += pairs ? 2 * pairs : 1;
    }
    return TT_OK;
}

/* Joins the terms of `rows` runs of `width` elements, which are `stride` apart, to the totals. */
static void TYPED(join_tile)(const Round *round, T *totals, const T *centres, int64_t start, int64_t rows,
                             int64_t stride, int64_t width)
{
    const ReduceJob *job = &round->job;
    if (sums_floats_as_doubles(round)) {
        add_columns_as_doubles((double *)totals, (const float *)job->input + start, rows, stride, width,
                               job->term == TERM_VALUE ? NULL : (const double *)centres);
        return;
    }
    const bool is_ready = job->term == TERM_VALUE && job->input_dtype == job->compute_dtype &&
                          (!round->rows || round->rows->column_step == sizeof(T));
    const int64_t step = round->rows ? round->rows->row_step / (int64_t)sizeof(T) : stride;
    _Alignas(64) T buffer[PIECE];
    for (; rows > 0; rows -= GROUP, start += GROUP * stride) {
        const int64_t count = tt_least(GROUP, rows);
        if (is_ready) {
            const T *x = TYPED(read_input)(round, start, width, buffer);
            TYPED(join_rows)(job->fold, totals, x, count, step, width);
            continue;
        }
        if (count == TT_FOLDED_HALVES && folds_long_halves(round) &&
            tt_fold_rows_of_halves(job->fold, (float *)buffer, (const uint16_t *)job->input + start, stride,
                                   width, job->input_dtype)) {
            TYPED(join_rows)(job->fold, totals, buffer, 1, width, width);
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
        TYPED(fold_four_ways)(FOLD_SUM, TERM_VALUE, sums, column, ONE_STREAM, lanes.length, 1);
        totals[j] = sums[0];
    }
}

/* A task is one tile of one piece. `ways` neighbouring rows count as one wide row. */
TT_VECTORISED static Status TYPED(fold_columns)(const void *context, int64_t begin, int64_t end)
{
    const Round *round = context;
    const ReduceJob *job = &round->job;
    const int64_t length = job->lanes.length, inner = job->lanes.inner, ways = round->ways;
    T totals[TILE], centres[TILE];
    for (int64_t task = begin; task < end; task++) {
        const int64_t piece = task / round->tiles, column = task % round->tiles * TILE;
        const int64_t outer = piece / round->pieces, row = piece % round->pieces * round->piece_length;
        const int64_t rows = tt_least(round->piece_length, length - row),
                      columns = tt_least(TILE, inner - column);
        const int64_t start = (outer * length + row) * inner + column, width = columns * ways;
        for (int64_t way = 0; way < ways && job->term == TERM_SQUARED_DEVIATION; way++)
            memcpy(centres + way * columns, (const T *)job->centres + outer * inner + column,
                   columns * sizeof(T));

        TYPED(start)(job->fold, totals, width);
        const int64_t fused = tt_least(columns, round->fused_columns - column);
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

/* Goes from the last row to the first. As in fold_columns, `ways` narrow rows count as one wide row. */
TT_VECTORISED static Status TYPED(find_in_columns)(const void *context, int64_t begin, int64_t end)
{
    const Round *round = context;
    const ReduceJob *job = &round->job;
    const int64_t length = job->lanes.length, inner = job->lanes.inner, ways = round->ways;
    T buffer[TILE], extremes[TILE];
    for (int64_t task = begin; task < end; task++) {
        const int64_t outer = task / round->tiles, column = task % round->tiles * TILE,
                      columns = tt_least(TILE, inner - column);
        const T *own = TYPED(read_extremes)(job, outer * inner + column, columns, buffer);
        int64_t found[TILE];
        for (int64_t way = 0; way < ways; way++)
            memcpy(extremes + way * columns, own, columns * sizeof(T));
        for (int64_t j = 0; j < ways * columns; j++)
            found[j] = length;
        for (int64_t row = (length - 1) / ways * ways; row >= 0; row -= ways) {
            const int64_t width = tt_least(ways, length - row) * columns;
            const T *x = TYPED(read_input)(round, (outer * length + row) * inner + column, width, buffer);
#pragma omp simd
            for (int64_t j = 0; j < width; j++)
                found[j] = TT_IS_EXTREME(x[j], extremes[j]) ? row : found[j];
        }
        for (int64_t way = 1; way < ways; way++)
            for (int64_t j = 0; j < columns; j++)
                found[j] = tt_least(found[j], found[way * columns + j] + way);
        memcpy(job->positions + outer * inner + column, found, columns * sizeof *found);
    }
    return TT_OK;
}

static const Kernels TYPED(kernels) = {TYPED(fold_rows), TYPED(fold_columns), TYPED(find_in_rows),
                                       TYPED(find_in_columns)};

#undef IS_REAL
#undef WITH_OWN_FOLD
#undef LANES
#undef TORCH_LANES
#undef T
#undef TYPED
#undef LOWEST
#undef HIGHEST
