/* Softmax and its logarithm on the CPU. Each step runs over a block of lanes that stays in the cache. */
#include <stdlib.h>
#include <string.h>

#include "engine/cpu/convert.h"
#include "engine/cpu/lanes.h"
#include "engine/cpu/normalise_rows.h"
#include "engine/cpu/rounded_math.h"
#include "engine/jobs/scan.h"

enum { BLOCK = 4096, SHORT_ROW = 15, SHORT_COLUMN = 32, NARROWEST_STRIP = 64, NARROW = 16, TALL = 64 };

typedef enum {
    EXPONENTIATE, /* exp(x - first) */
    SCALE,        /* x * first */
    SUBTRACT,     /* x - first - second */
} Step;

typedef struct {
    Lanes lanes;
    ScanKind kind;
    const void *input;
    void *output, *maxima, *sums;
} Block;

/* A run is a whole lane if lanes are contiguous, and otherwise one element each of neighbouring lanes. Long
 * lanes with few neighbours have several such rows in one run. */
INLINED int64_t rows_per_run(Lanes lanes)
{
    return lanes.inner > 1 && lanes.inner < NARROW && lanes.length >= TALL ? NARROW : 1;
}

INLINED int64_t run_width(Lanes lanes)
{
    return lanes.inner == 1 ? lanes.length : lanes.inner * rows_per_run(lanes);
}

/* For one value of the outer index. */
INLINED int64_t run_count(Lanes lanes)
{
    return lanes.inner == 1 ? 1 : pieces_of(lanes.length, rows_per_run(lanes));
}

static int64_t lanes_per_block(Lanes lanes)
{
    return pieces_of(BLOCK, lanes.length * lanes.inner);
}

/* Short lanes are copied, a strip at a time, into the columns of a block: short rows, so that vectors run
 * across them, and the columns of a wide matrix, so that they stay in the cache. */
static bool goes_by_strips(Lanes lanes)
{
    if (lanes.inner == 1)
        return lanes.length <= SHORT_ROW && lanes.outer >= NARROWEST_STRIP;
    return lanes.length <= SHORT_COLUMN && lanes.length * lanes.inner >= 4 * BLOCK;
}

static int64_t strip_width(Lanes lanes)
{
    return BLOCK / lanes.length & -16;
}

/* How many lanes lie at equal distances. */
static int64_t even_lanes(Lanes lanes)
{
    return lanes.inner == 1 ? lanes.outer : lanes.inner;
}

/* The strip of that number in `data`, with a lane in each column. Sets how many it has. */
static Grid find_strip(const ScanJob *job, const void *data, int64_t number, int64_t *count)
{
    const Lanes lanes = job->lanes;
    const int64_t size = tt_width(job->dtype), width = strip_width(lanes),
                  across = pieces_of(even_lanes(lanes), width);
    const Grid all = {(char *)data, job->dtype, (lanes.inner == 1 ? lanes.length : 1) * size,
                      lanes.inner * size};
    *count = tt_least(width, even_lanes(lanes) - number % across * width);
    return tt_shifted_grid(&all, number % across * width, number / across * lanes.length);
}

static Status fold_block(Fold fold, DType dtype, Lanes lanes, const void *input, void *output)
{
    const ReduceJob job = {.lanes = lanes,
                           .fold = fold,
                           .input_dtype = dtype,
                           .compute_dtype = dtype,
                           .output_dtype = dtype,
                           .input = input,
                           .output = output,
                           .divisor = 1};
    return tt_cpu_reduce(0, &job);
}

#define T float
#define TYPED(name) name##_f32
#define LOG rounded_log
#include "engine/cpu/softmax_typed.h"

#define T double
#define TYPED(name) name##_f64
#define LOG tt_scalar_log
#include "engine/cpu/softmax_typed.h"

Status tt_cpu_softmax(const ScanJob *job)
{
    const Lanes lanes = job->lanes;
    const bool is_single = job->dtype == TT_FLOAT32;
    const int64_t work = 4 * lanes.outer * lanes.length * lanes.inner;
    if (lanes.inner == 1 && tt_cpu_suits_rows(lanes.length)) {
        tt_cpu_normalise_rows(&(RowsJob){job->kind == SCAN_SOFTMAX ? ROWS_SOFTMAX : ROWS_LOG_SOFTMAX,
                                         job->dtype, lanes.outer, lanes.length, job->input,
                                         .output = job->output});
        return TT_OK;
    }
    if (goes_by_strips(lanes))
        return share_out((lanes.inner == 1 ? 1 : lanes.outer) *
                             pieces_of(even_lanes(lanes), strip_width(lanes)),
                         work, is_single ? normalise_strips_f32 : normalise_strips_f64, job);
    return share_out(pieces_of(lanes.outer, lanes_per_block(lanes)), work,
                     is_single ? normalise_blocks_f32 : normalise_blocks_f64, job);
}
