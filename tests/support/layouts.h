/* Tensors of awkward shapes and strides, drawn with lrand48, and the slow, sure way to read them. */
#pragma once

#include <stdlib.h>

#include "engine/tensor.h"

DType random_dtype(void);
Shape random_shape(void);

/* Holds whole numbers from 1 to 100. Its dimensions lie in any order, with gaps, or backwards; with
 * `may_repeat`, some have a stride of 0. */
Tensor *random_tensor(Ints sizes, DType dtype, Device device, bool may_repeat);

double element_at(const Tensor *t, int64_t position); /* In row-major order. */
