/* The scan family: each lane becomes another of the same length. C and CUDA both read this header. */
#pragma once

#include "engine/jobs/reduce.h"

typedef enum {
    SCAN_RUNNING,     /* Element i is the fold of elements 0 to i. */
    SCAN_SOFTMAX,     /* exp(x - max) / sum(exp(x - max)) */
    SCAN_LOG_SOFTMAX, /* x - max - log(sum(exp(x - max))) */
} ScanKind;

struct ScanJob {
    Lanes lanes;
    ScanKind kind;
    Fold fold;   /* For SCAN_RUNNING. The CPU carries a running float32 as a double. */
    DType dtype; /* Of input and output: float32, float64 or, for SCAN_RUNNING, int64. */
    const void *input;
    void *output;
    /* For FOLD_MAX and FOLD_MIN: the last place so far where TT_IS_EXTREME holds. Otherwise NULL. */
    int64_t *positions;
};
