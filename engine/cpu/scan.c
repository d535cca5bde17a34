/* The scan family on the CPU: running folds. Its softmaxes are in softmax.c. */
#include "engine/jobs/scan.h"
#include "engine/cpu/lanes.h"

enum { TILE = 256 }; /* Columns that run side by side. */

#define T float
#define CARRY double
#define TYPED(name) name##_f32
#include "engine/cpu/scan_typed.h"

#define T double
#define CARRY double
#define TYPED(name) name##_f64
#include "engine/cpu/scan_typed.h"

#define T int64_t
#define CARRY int64_t
#define TYPED(name) name##_i64
#include "engine/cpu/scan_typed.h"

Status tt_cpu_scan(int gpu, const ScanJob *job)
{
    if (job->kind != SCAN_RUNNING)
        return tt_cpu_softmax(job);
    const Lanes lanes = job->lanes;
    const RangeBody body = job->dtype == TT_FLOAT32   ? scan_f32
                           : job->dtype == TT_FLOAT64 ? scan_f64
                                                      : scan_i64;
    return share_out(lanes.outer * pieces_of(lanes.inner, TILE), 2 * lanes.outer * lanes.length * lanes.inner,
                     body, job);
}
