/* Softmax and its logarithm on the CPU. Each step runs over a block of lanes that stays in the cache. */
#include <stdlib.h>
#include <string.h>

#include "engine/cpu/lanes.h"
#include "engine/cpu/vector_math.h"
#include "engine/jobs/scan.h"

#include <tgmath.h>

enum { BLOCK = 4096 };

typedef struct {
    Lanes lanes;
    ScanKind kind;
    const void *input;
    void *output, *maxima, *sums;
} Block;

/* A run is a whole lane if lanes are contiguous, and otherwise one element each of neighbouring lanes. */
INLINED int64_t run_width(Lanes lanes)
{
    return lanes.inner == 1 ? lanes.length : lanes.inner;
}

static int64_t lanes_per_block(Lanes lanes)
{
    return pieces_of(BLOCK, lanes.length * lanes.inner);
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
#include "engine/cpu/softmax_typed.h"

#define T double
#define TYPED(name) name##_f64
#include "engine/cpu/softmax_typed.h"

Status tt_cpu_softmax(const ScanJob *job)
{
    const Lanes lanes = job->lanes;
    return share_out(pieces_of(lanes.outer, lanes_per_block(lanes)),
                     4 * lanes.outer * lanes.length * lanes.inner,
                     job->dtype == TT_FLOAT32 ? normalise_blocks_f32 : normalise_blocks_f64, job);
}
