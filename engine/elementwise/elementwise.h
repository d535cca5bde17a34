/* Element-wise operations. They broadcast, promote and record gradients. */
#pragma once

#include "engine/tensor.h"

/* Shorthand for a Python float or int as an operand: tt_mul(g, tt_constant(2)). */
Tensor *tt_constant(double value);
Tensor *tt_whole(int64_t value);

DType tt_result_type(Tensor *const *tensors, int count);

/* Each row of unary.def and binary.def declares a function of PyTorch's name, such as these. */
Tensor *tt_neg(Tensor *x);
Tensor *tt_abs(Tensor *x);
Tensor *tt_sign(Tensor *x);
Tensor *tt_sqrt(Tensor *x);
Tensor *tt_exp(Tensor *x);
Tensor *tt_log(Tensor *x);
Tensor *tt_isnan(Tensor *x);
Tensor *tt_logical_not(Tensor *x);
Tensor *tt_add(Tensor *a, Tensor *b);
Tensor *tt_sub(Tensor *a, Tensor *b);
Tensor *tt_mul(Tensor *a, Tensor *b);
Tensor *tt_div(Tensor *a, Tensor *b);
Tensor *tt_pow(Tensor *a, Tensor *b);
Tensor *tt_eq(Tensor *a, Tensor *b);
Tensor *tt_ne(Tensor *a, Tensor *b);
Tensor *tt_lt(Tensor *a, Tensor *b);
Tensor *tt_le(Tensor *a, Tensor *b);
Tensor *tt_gt(Tensor *a, Tensor *b);
Tensor *tt_ge(Tensor *a, Tensor *b);
Tensor *tt_logical_and(Tensor *a, Tensor *b);
Tensor *tt_logical_or(Tensor *a, Tensor *b);

Tensor *tt_where(Tensor *condition, Tensor *a, Tensor *b);
Tensor *tt_masked_fill(Tensor *t, Tensor *mask, Tensor *value);
Tensor *tt_clamp(Tensor *t, Tensor *min, Tensor *max); /* Either bound may be NULL. */
