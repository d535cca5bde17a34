/* A batch of matrices on its way through LAPACK: column-major copies on the host, and a call for each. */
#pragma once

#include "engine/linalg/routines.h"
#include "engine/tensor.h"

typedef struct {
    const Tensor *input;
    int rows, columns, shorter, longer;
    int64_t count; /* 0 if the matrices are empty. */
    DType dtype;   /* Of the work. */
} Batch;

Batch tt_batch_of(const Tensor *t);
int tt_lapack_size(int64_t size); /* Refuses one that is too large. */

Tensor *tt_batch_vectors(const Batch *batch, int length); /* Zeros. */
/* Without values, they are left for LAPACK to fill, or are identities if it has nothing to work on. */
Tensor *tt_batch_matrices(const Batch *batch, int rows, int columns, const Tensor *values);
/* The first of the matrices that holds an infinity or a NaN, or -1. */
int64_t tt_first_not_finite(const Batch *batch, Tensor *matrices);

/* In the input's dtype, on its device. */
Tensor *tt_deliver_vectors(const Batch *batch, Tensor *t);
Tensor *tt_deliver_matrices(const Batch *batch, Tensor *t); /* Passes NULL on. */

enum { TT_SWEEP_TENSORS = 5 };

/* The work on one matrix. */
typedef struct {
    const Lapack *lapack;
    Batch batch;
    const void *options;
    void *parts[TT_SWEEP_TENSORS]; /* Its share of each of the sweep's tensors. */
    int work_size;
    void *work, *spare[3]; /* Each spare one is as long as the matrix's shorter side. */
    int *integers;         /* At least 8 for each column. */
} MatrixCall;

static inline size_t tt_call_bytes(const MatrixCall *call, int64_t count)
{
    return (size_t)count * tt_dtypes[call->batch.dtype].size;
}

typedef struct {
    int (*step)(
        const MatrixCall *call); /* Returns LAPACK's `info`. It may run on any thread, and never raises. */
    Tensor *tensors[TT_SWEEP_TENSORS]; /* Any may be NULL. */
    const void *options;
    int work_size;
    int width, passes; /* For its cost: the greatest number of vectors that is made, and how often. */
} Sweep;

typedef struct {
    int info; /* 0 if none failed. */
    int64_t index;
} FirstFailure;

FirstFailure tt_sweep(const Batch *batch, const Sweep *sweep);
