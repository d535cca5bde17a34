/* The reduce family on the CPU. A long lane is cut at fixed places, the pieces are folded (on any number of
 * threads), and their results are reduced in turn. So a sum is a cascade, and always the same one. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "engine/cpu/lanes.h"

enum {
    GROUP = 16,           /* Rows that are folded together before they join the total. */
    TILE = 256,           /* Columns that are folded side by side. */
    PIECE = GROUP * TILE, /* Elements that are cast at a time. */
    PIECE_ROWS = GROUP * GROUP,
    SHORT_ROW = 24, /* Up to here, a vector runs across rows rather than along one. */
    NARROW = 64,    /* Fewer columns than this do not keep the vector units busy. */
};

/* One round: lanes are cut into `pieces`, each of which leaves `ways` results. */
typedef struct {
    ReduceJob job;
    int64_t pieces, ways;
    int64_t rows_per_task, tiles;
    int64_t fused_columns; /* Those that fold_columns takes; the others are folded one by one. */
} Round;

typedef struct {
    RangeBody fold_rows, fold_columns, find_in_rows, find_in_short_rows, find_in_columns;
} Kernels;

#define T uint8_t
#define TYPED(name) name##_u8
#define LOWEST 0
#define HIGHEST UINT8_MAX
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

static const Kernels *const kernels_for[TT_DTYPE_COUNT] = {[TT_UINT8] = &kernels_u8,
                                                           [TT_INT64] = &kernels_i64,
                                                           [TT_FLOAT32] = &kernels_f32,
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

static Round plan_round(const ReduceJob *job)
{
    const Lanes lanes = job->lanes;
    Round round = {.job = *job, .pieces = 1, .ways = 1, .rows_per_task = 1};
    if (lanes.inner == 1) {
        round.pieces = pieces_of(lanes.length, PIECE);
        if (lanes.outer > 1 && lanes.length < PIECE)
            round.rows_per_task = least(PIECE / lanes.length, TILE);
        return round;
    }
    if (lanes.length > PIECE_ROWS) {
        round.ways = lanes.inner < NARROW ? NARROW / lanes.inner : 1;
        round.pieces = pieces_of(lanes.length, PIECE_ROWS * round.ways);
    }
    round.tiles = pieces_of(lanes.inner, TILE);
    round.fused_columns = count_fused_columns(job);
    return round;
}

static Status run_round(const Round *round)
{
    const Lanes lanes = round->job.lanes;
    const Kernels *kernels = kernels_for[round->job.compute_dtype];
    const int64_t elements = lanes.outer * lanes.length * lanes.inner;
    if (lanes.inner > 1)
        return share_out(lanes.outer * round->pieces * round->tiles, elements, kernels->fold_columns, round);
    const int64_t groups =
        round->rows_per_task == 1 ? lanes.outer : pieces_of(lanes.outer, round->rows_per_task);
    return share_out(groups * round->pieces, elements, kernels->fold_rows, round);
}

static Status fold_lanes(const ReduceJob *job)
{
    Round round = plan_round(job);
    if (round.pieces * round.ways == 1)
        return run_round(&round);

    ReduceJob rest = *job;
    rest.lanes.length = round.pieces * round.ways;
    void *partial =
        malloc(rest.lanes.outer * rest.lanes.length * rest.lanes.inner * tt_dtypes[job->compute_dtype].size);
    if (!partial)
        return TT_NO_MEMORY;
    rest.term = TERM_VALUE;
    rest.input = round.job.output = partial;
    rest.input_dtype = round.job.output_dtype = job->compute_dtype;
    round.job.divisor = 1;
    round.job.takes_root = false;
    run_round(&round);
    const Status status = fold_lanes(&rest);
    free(partial);
    return status;
}

Status tt_cpu_reduce(int gpu, const ReduceJob *job)
{
    const Status status = fold_lanes(job);
    if (status != TT_OK || !job->positions)
        return status;
    const Lanes lanes = job->lanes;
    const Kernels *kernels = kernels_for[job->compute_dtype];
    const int64_t elements = lanes.outer * lanes.length * lanes.inner;
    if (lanes.inner == 1)
        return share_out(lanes.outer, elements,
                         lanes.length <= SHORT_ROW ? kernels->find_in_short_rows : kernels->find_in_rows,
                         job);
    return share_out(lanes.outer * pieces_of(lanes.inner, TILE), elements, kernels->find_in_columns, job);
}
