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

typedef float Floats __attribute__((vector_size(16)));
typedef double Doubles __attribute__((vector_size(32)));

/* Running sums of float32 rows, four elements at a step. The order of adding doubles does not show in floats.
 */
TT_VECTORISED static Status sum_float_rows(const void *context, int64_t begin, int64_t end)
{
    const ScanJob *job = context;
    const int64_t length = job->lanes.length;
    for (int64_t row = begin; row < end; row++) {
        const float *x = (const float *)job->input + row * length;
        float *out = (float *)job->output + row * length;
        Doubles carry = {0};
        int64_t i = 0;
        for (; i + 4 <= length; i += 4) {
            Doubles sums = {x[i], x[i + 1], x[i + 2], x[i + 3]};
            sums += (Doubles){0, sums[0], 0, sums[2]};
            sums += (Doubles){0, 0, sums[1], sums[1]};
            const Floats rounded = __builtin_convertvector(carry + sums, Floats);
            __builtin_memcpy(out + i, &rounded, sizeof rounded);
            carry += sums[3];
        }
        for (double total = carry[0]; i < length; i++)
            out[i] = total += x[i];
    }
    return TT_OK;
}

static RangeBody body_for(const ScanJob *job)
{
    if (job->dtype == TT_FLOAT32)
        return job->fold == FOLD_SUM && job->lanes.inner == 1 ? sum_float_rows : scan_f32;
    return job->dtype == TT_FLOAT64 ? scan_f64 : scan_i64;
}

Status tt_cpu_scan(int gpu, const ScanJob *job)
{
    if (job->kind != SCAN_RUNNING)
        return tt_cpu_softmax(job);
    const Lanes lanes = job->lanes;
    return share_out(lanes.outer * pieces_of(lanes.inner, TILE), 2 * lanes.outer * lanes.length * lanes.inner,
                     body_for(job), job);
}
