/* Products, inverses and norms of matrices. They record gradients. */
#pragma once

#include "engine/reduce/reduce.h"
#include "engine/shapes/shapes.h"

Tensor *tt_matmul(Tensor *a, Tensor *b);
Tensor *tt_mm(Tensor *a, Tensor *b);
Tensor *tt_mv(Tensor *matrix, Tensor *vector);
Tensor *tt_bmm(Tensor *a, Tensor *b);
Tensor *tt_dot(Tensor *a, Tensor *b);

/* beta * input + alpha * (a @ b) */
Tensor *tt_addmm(Tensor *input, Tensor *a, Tensor *b, Scalar beta, Scalar alpha);
Tensor *tt_addmv(Tensor *input, Tensor *a, Tensor *b, Scalar beta, Scalar alpha);
Tensor *tt_baddbmm(Tensor *input, Tensor *a, Tensor *b, Scalar beta, Scalar alpha);
Tensor *tt_addr(Tensor *input, Tensor *a, Tensor *b, Scalar beta, Scalar alpha); /* With the outer product. */

Tensor *tt_multi_dot(Tensor *const *factors, int count);
Tensor *tt_inner(Tensor *a, Tensor *b);
Tensor *tt_outer(Tensor *a, Tensor *b);
Tensor *tt_kron(Tensor *a, Tensor *b);
Tensor *tt_cross(Tensor *a, Tensor *b, int64_t dim);
/* Rounds both products, as NumPy does. Checks and records nothing. */
Tensor *tt_cross_in_steps(Tensor *a, Tensor *b, int dim);
Tensor *tt_trace(Tensor *t);
Tensor *tt_tensordot(Tensor *a, Tensor *b, Ints a_dims, Ints b_dims);
Tensor *tt_einsum(const char *equation_text, Tensor *const *operands, int count);
/* With more rows than `most_direct_rows`, Euclidean distances come from a product: faster, but less exact. */
Tensor *tt_cdist(Tensor *a, Tensor *b, double order, int64_t most_direct_rows);
Tensor *tt_pdist(Tensor *t, double order);

/* What a lengthy algorithm on such matrices works in. Small ones, whose digits get read, go in float64. */
static inline DType tt_working_dtype(const Tensor *matrices)
{
    enum { LARGE = 32 * 32 };
    return matrices->dtype == TT_FLOAT32 &&
                   (double)tt_size(matrices, -2) * (double)tt_size(matrices, -1) >= LARGE
               ? TT_FLOAT32
               : TT_FLOAT64;
}

Tensor *tt_inverse(Tensor *t);
Tensor *tt_det(Tensor *t);
TensorPair tt_slogdet(Tensor *t); /* The sign, and the logarithm of the magnitude. */
Tensor *tt_logdet(Tensor *t);
Tensor *tt_solve(Tensor *a, Tensor *b, bool left);
Tensor *tt_matrix_power(Tensor *t, int64_t exponent);
Tensor *tt_matrix_exp(Tensor *t);

Tensor *tt_matrix_norm(Tensor *t, double order, Ints dims, bool keepdim, DType dtype);
Tensor *tt_frobenius_norm(Tensor *t, Ints dims, bool keepdim, DType dtype);
Tensor *tt_nuclear_norm(Tensor *t, Ints dims, bool keepdim, DType dtype);

static inline Tensor *tt_transposed(Tensor *t)
{
    return tt_transpose(t, -2, -1);
}

/* The sizes before the last two. */
static inline Ints tt_batch_sizes(const Tensor *t)
{
    return (Ints){t->sizes, t->ndim > 2 ? t->ndim - 2 : 0};
}

/* These raise PyTorch's errors in the name of `operation`: "linalg.inv". */
void tt_expect_matrices(const Tensor *t, const char *operation, const char *argument);
void tt_expect_square(const Tensor *t, const char *operation);
void tt_expect_full_precision(DType dtype, const char *operation);
