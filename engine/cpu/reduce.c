/* The reduce family on the CPU. A long lane is cut at fixed places, the pieces are folded (on any number of
 * threads), and their results are reduced in turn. So a sum is a cascade, and always the same one. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "engine/cpu/convert.h"
#include "engine/cpu/fold_halves.h"
#include "engine/cpu/lanes.h"

enum {
    GROUP = 16,           /* Rows that are folded together before they join the total. */
    TILE = 256,           /* Columns that are folded side by side. */
    PIECE = GROUP * TILE, /* Elements that are cast at a time. */
    PIECE_ROWS = GROUP * GROUP,
    MOST_ROWS = 960, /* In one task. Columns of that length do not collide in the cache. */
    SHORT_ROW = 31,
    LOOKAHEAD = 2048, /* Bytes. Asking for them early feeds a row faster than the processor's own guesses. */
    LONG_ROW = 64,    /* From here, a row fills the widest vectors. */
    LONG_HALVES = 512,
    NARROW = 64, /* Fewer columns than this do not keep the vector units busy. */
};

/* One round: lanes are cut into `pieces`, each of which leaves `ways` results. */
typedef struct {
    ReduceJob job;
    const Grid *rows; /* NULL if the input is contiguous. */
    int64_t row_length;
    int64_t pieces, piece_length, ways;
    int64_t rows_per_task, tiles;
    int64_t step; /* From one task's elements to the next's, if they are folded just as they lie. Else 0. */
    int64_t fused_columns; /* Those that fold_columns takes; the others are folded one by one. */
} Round;

/* Rows that are read side by side, which memory feeds faster than one. `count` is a constant. */
typedef struct {
    int count;
    int64_t distance, result_distance;
} Streams;

enum { MOST_STREAMS = 2 };
#define ONE_STREAM ((Streams){1})

typedef struct {
    RangeBody fold_rows, fold_columns, find_in_rows, find_in_columns;
} Kernels;

/* Reads from an input that lies in rows: in place if it can, and otherwise into the buffer. */
static const void *read_across_rows(const Round *round, int64_t start, int64_t count, void *buffer)
{
    const DType dtype = round->job.compute_dtype;
    const int64_t width = tt_width(dtype);
    int64_t row = start / round->row_length, column = start % round->row_length;
    if (round->rows_per_task > 1 && round->job.lanes.length == round->row_length) {
        const Grid packed = tt_packed_grid(buffer, dtype, round->row_length),
                   first = tt_shifted_grid(round->rows, 0, row);
        tt_cpu_convert_grid(&packed, &first, round->row_length, count / round->row_length);
        return buffer;
    }
    for (int64_t done = 0; done < count; row++, column = 0) {
        const Grid run = tt_shifted_grid(round->rows, column, row);
        const int64_t length = tt_least(count - done, round->row_length - column);
        if (length == count && run.dtype == dtype && run.column_step == width)
            return run.data;
        tt_cpu_convert((char *)buffer + done * width, dtype, width, run.data, run.dtype, run.column_step,
                       length);
        done += length;
    }
    return buffer;
}

INLINED double sum_as_doubles_with(bool squares, const float *x, int64_t length, double centre)
{
    enum { WAYS = 32 };
    double totals[WAYS] = {0}, total = 0;
    for (; length >= WAYS; length -= WAYS, x += WAYS) {
        prefetch(x, LOOKAHEAD, WAYS * sizeof *x);
#pragma omp simd
        for (int j = 0; j < WAYS; j++)
            totals[j] += squares ? TT_TERM(TERM_SQUARED_DEVIATION, x[j], centre) : x[j];
    }
    for (int j = 0; j < length; j++)
        totals[j] += squares ? TT_TERM(TERM_SQUARED_DEVIATION, x[j], centre) : x[j];
    for (int j = 0; j < WAYS / 4; j++)
        total += (totals[j] + totals[j + WAYS / 4]) + (totals[j + WAYS / 2] + totals[j + 3 * WAYS / 4]);
    return total;
}

/* The two passes of a variance of float32, each without a buffer between casting and adding. */
TT_VECTORISED static double sum_as_doubles(const float *x, int64_t length, const double *centre)
{
    return centre ? sum_as_doubles_with(true, x, length, *centre) : sum_as_doubles_with(false, x, length, 0);
}

INLINED void add_columns_as_doubles_with(bool squares, double *restrict totals, const float *x, int64_t rows,
                                         int64_t stride, int64_t width, const double *centres)
{
#pragma omp simd
    for (int64_t j = 0; j < width; j++) {
        double total = totals[j];
#pragma GCC unroll 4
        for (int64_t i = 0; i < rows; i++)
            total +=
                squares ? TT_TERM(TERM_SQUARED_DEVIATION, x[i * stride + j], centres[j]) : x[i * stride + j];
        totals[j] = total;
    }
}

/* The same two passes, down the columns. */
TT_VECTORISED static void add_columns_as_doubles(double *totals, const float *x, int64_t rows, int64_t stride,
                                                 int64_t width, const double *centres)
{
    for (; rows >= 4 && centres; rows -= 4, x += 4 * stride)
        add_columns_as_doubles_with(true, totals, x, 4, stride, width, centres);
    for (; rows >= 4; rows -= 4, x += 4 * stride)
        add_columns_as_doubles_with(false, totals, x, 4, stride, width, NULL);
    for (; rows > 0; rows--, x += stride)
        add_columns_as_doubles_with(centres, totals, x, 1, stride, width, centres);
}

static bool sums_floats_as_doubles(const Round *round)
{
    const ReduceJob *job = &round->job;
    return job->input_dtype == TT_FLOAT32 && job->compute_dtype == TT_FLOAT64 && job->fold == FOLD_SUM &&
           (job->term == TERM_VALUE || job->term == TERM_SQUARED_DEVIATION) &&
           job->lanes.length >= LONG_ROW && !round->rows;
}

/* Integers may be summed in any order, so a piece needs no more bits than its result has. */
TT_VECTORISED static int64_t sum_narrow_integers(const void *elements, DType dtype, int64_t length)
{
    uint32_t of_bytes = 0;
    int64_t total = 0;
    for (int64_t i = 0; dtype != TT_INT32 && i < length; i++)
        of_bytes += ((const uint8_t *)elements)[i];
    for (int64_t i = 0; dtype == TT_INT32 && i < length; i++)
        total += ((const int32_t *)elements)[i];
    return total + of_bytes;
}

static bool sums_narrow_integers(const Round *round)
{
    const ReduceJob *job = &round->job;
    const DType dtype = job->input_dtype;
    return (dtype == TT_BOOL || dtype == TT_UINT8 || dtype == TT_INT32) && job->fold == FOLD_SUM &&
           job->compute_dtype == TT_INT64 && job->term == TERM_VALUE && job->lanes.length >= LONG_ROW &&
           !round->rows;
}

static bool folds_long_halves(const Round *round)
{
    const ReduceJob *job = &round->job;
    return (job->input_dtype == TT_FLOAT16 || job->input_dtype == TT_BFLOAT16) &&
           job->compute_dtype == TT_FLOAT32 && job->term == TERM_VALUE && job->lanes.length >= LONG_HALVES &&
           !round->rows;
}

/* How many whole rows one task takes. Short ones then fill vectors. */
static int64_t rows_per_task(Lanes lanes)
{
    const int64_t rows = tt_least(PIECE / lanes.length, MOST_ROWS);
    return rows < GROUP ? rows : rows & -GROUP;
}

/* See Round. */
static int64_t step_in_place(const Round *round)
{
    const ReduceJob *job = &round->job;
    const int64_t length = tt_least(round->piece_length, job->lanes.length),
                  width = tt_width(job->compute_dtype);
    if (job->term != TERM_VALUE || job->input_dtype != job->compute_dtype ||
        length < (round->rows && job->fold == FOLD_SUM ? SHORT_ROW + 1 : LONG_ROW) ||
        (job->positions && round->pieces == 1))
        return 0;
    if (!round->rows)
        return length;
    return round->rows->column_step == width && length == round->row_length ? round->rows->row_step / width
                                                                            : 0;
}

/* How many tasks as long as the one that starts there follow at that step, at most. */
static int64_t alike_from(const Round *round, int64_t from)
{
    return round->pieces == 1 ? MOST_ROWS
                              : tt_least((round->job.lanes.length - from) / round->piece_length, MOST_ROWS);
}

#define T uint8_t
#define TYPED(name) name##_u8
#define LOWEST 0
#define HIGHEST UINT8_MAX
#include "engine/cpu/reduce_typed.h"

#define T int8_t
#define TYPED(name) name##_i8
#define LOWEST INT8_MIN
#define HIGHEST INT8_MAX
#include "engine/cpu/reduce_typed.h"

#define T int16_t
#define TYPED(name) name##_i16
#define LOWEST INT16_MIN
#define HIGHEST INT16_MAX
#include "engine/cpu/reduce_typed.h"

#define T int32_t
#define TYPED(name) name##_i32
#define LOWEST INT32_MIN
#define HIGHEST INT32_MAX
#include "engine/cpu/reduce_typed.h"

#define T int64_t
#define TYPED(name) name##_i64
#define LOWEST INT64_MIN
#define HIGHEST INT64_MAX
#include "engine/cpu/reduce_typed.h"

#define T float
#define TYPED(name) name##_f32
#define LOWEST -INFINITY
#define HIGHEST INFINITY
#include "engine/cpu/reduce_typed.h"

#define T double
#define TYPED(name) name##_f64
#define LOWEST -INFINITY
#define HIGHEST INFINITY
#include "engine/cpu/reduce_typed.h"

static const Kernels *const kernels_for[TT_DTYPE_COUNT] = {
    [TT_UINT8] = &kernels_u8,   [TT_INT8] = &kernels_i8,   [TT_INT16] = &kernels_i16,
    [TT_INT32] = &kernels_i32,  [TT_INT64] = &kernels_i64, [TT_FLOAT32] = &kernels_f32,
    [TT_FLOAT64] = &kernels_f64};

/* PyTorch adds up the columns that do not fill its vectors in another order than the rest. Following it on
 * small tensors makes rounding residues, such as the mean of standardised data, print as they do there. */
static int64_t count_fused_columns(const ReduceJob *job)
{
    const Lanes lanes = job->lanes;
    if (job->fold != FOLD_SUM || job->term != TERM_VALUE || lanes.length <= 4 || lanes.length > PIECE_ROWS ||
        lanes.outer * lanes.length * lanes.inner > PIECE)
        return lanes.inner;
    const int64_t vector = job->compute_dtype == TT_FLOAT32 ? 8 : 4;
    return lanes.inner & -(lanes.inner >= vector ? 4 * vector : 4);
}

static Round plan_round(ReduceJob job, const Grid *rows, int64_t row_length)
{
    const Lanes lanes = job.lanes;
    Round round = {job, rows, row_length, .pieces = 1, .ways = 1, .rows_per_task = 1};
    if (lanes.inner == 1) {
        round.piece_length =
            rows && row_length < PIECE ? row_length : PIECE; /* So that it is read in place. */
        round.pieces = pieces_of(lanes.length, round.piece_length);
        round.step = step_in_place(&round);
        if (!round.step && lanes.outer > 1 && lanes.length < PIECE &&
            (!rows || lanes.length < row_length || (lanes.length == row_length && row_length < 2 * LONG_ROW)))
            round.rows_per_task = rows_per_task(lanes);
        return round;
    }
    if (lanes.length > PIECE_ROWS) {
        round.ways = lanes.inner < NARROW ? NARROW / lanes.inner : 1;
        round.pieces = pieces_of(lanes.length, PIECE_ROWS * round.ways);
    }
    /* Nearly equal pieces, so that threads get nearly equal shares. */
    round.piece_length = pieces_of(lanes.length, round.pieces * GROUP * round.ways) * GROUP * round.ways;
    round.tiles = pieces_of(lanes.inner, TILE);
    round.fused_columns = rows ? lanes.inner : count_fused_columns(&job);
    return round;
}

/* In elements of float32, so that threads start at the size at which they do for the job's neighbours. */
static int64_t work_of(const ReduceJob *job)
{
    const int64_t elements = job->lanes.outer * job->lanes.length * job->lanes.inner;
    return tt_width(job->input_dtype) == 8 ? 2 * elements : elements;
}

static Status run_round(const Round *round)
{
    const Lanes lanes = round->job.lanes;
    const Kernels *kernels = kernels_for[round->job.compute_dtype];
    const int64_t work = work_of(&round->job);
    if (lanes.inner > 1)
        return share_out(lanes.outer * round->pieces * round->tiles, work, kernels->fold_columns, round);
    const int64_t groups =
        round->rows_per_task == 1 ? lanes.outer : pieces_of(lanes.outer, round->rows_per_task);
    return share_out(groups * round->pieces, work, kernels->fold_rows, round);
}

static Status fold_lanes(const Round *first)
{
    if (first->pieces * first->ways == 1)
        return run_round(first);

    const ReduceJob *job = &first->job;
    Round round = *first;
    ReduceJob rest = *job;
    rest.lanes.length = round.pieces * round.ways;
    void *partial =
        malloc(rest.lanes.outer * rest.lanes.length * rest.lanes.inner * tt_dtypes[job->compute_dtype].size);
    if (!partial)
        return TT_NO_MEMORY;
    rest.term = TERM_VALUE;
    rest.positions = NULL;
    rest.input = round.job.output = partial;
    rest.input_dtype = round.job.output_dtype = job->compute_dtype;
    round.job.divisor = 1;
    round.job.takes_root = false;
    run_round(&round);
    const Status status = tt_cpu_reduce(0, &rest);
    free(partial);
    return status;
}

/* Integers need no more bits to be compared than they have. */
static ReduceJob narrowed(ReduceJob job)
{
    if ((job.fold == FOLD_MAX || job.fold == FOLD_MIN) && job.term == TERM_VALUE &&
        job.compute_dtype == TT_INT64 && kernels_for[job.input_dtype] && job.output_dtype == job.input_dtype)
        job.compute_dtype = job.input_dtype;
    return job;
}

Status tt_cpu_reduce_rows(const ReduceJob *job, const Grid *input, int64_t columns)
{
    const Round round = plan_round(narrowed(*job), input, columns);
    const Status status = fold_lanes(&round);
    const Lanes lanes = job->lanes;
    if (status != TT_OK || !job->positions || (lanes.inner == 1 && round.pieces == 1))
        return status;
    const Kernels *kernels = kernels_for[round.job.compute_dtype];
    if (lanes.inner == 1)
        return share_out(lanes.outer, work_of(job), kernels->find_in_rows, &round);
    return share_out(lanes.outer * pieces_of(lanes.inner, TILE), work_of(job), kernels->find_in_columns,
                     &round);
}

Status tt_cpu_reduce(int gpu, const ReduceJob *job)
{
    return tt_cpu_reduce_rows(job, NULL, 0);
}
