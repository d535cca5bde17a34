/* The solve family: LU with partial pivoting on batches of square matrices.
 * C and CUDA both read this header. */
#pragma once

#include "engine/backend.h"

/* Matrices are contiguous and column-major, as LAPACK and cuBLAS have them. A singular one is no error: it
 * leaves a zero on U's diagonal, and anything in its `sides`. */
struct SolveJob {
    DType dtype;          /* float32 or float64 */
    int64_t batch, order; /* At least 1. */
    void *matrices;       /* [batch] of order x order; each is replaced by its L and U. */
    int32_t *pivots;      /* [batch][order]; gets the row, counted from 1, that each row was swapped with. */
    int64_t side_count;   /* May be 0. */
    void *sides;          /* [batch] of order x side_count; each B is replaced by the X of A X = B. */
};
