/* Factories. TT_NO_DTYPE and TT_NO_DEVICE mean what PyTorch chooses. */
#pragma once

#include "engine/tensor.h"

Tensor *tt_empty(Ints sizes, DType dtype, Device device);
Tensor *tt_full(Ints sizes, Scalar value, DType dtype, Device device);
Tensor *tt_zeros(Ints sizes, DType dtype, Device device);
Tensor *tt_zeros_like(const Tensor *t);
Tensor *tt_ones_like(const Tensor *t);
Tensor *tt_arange(Scalar start, Scalar end, Scalar step, DType dtype, Device device);
Tensor *tt_eye(int64_t rows, int64_t columns, DType dtype, Device device);
