/* Reductions. They record gradients. TT_NO_INTS for `dims` means all of them. */
#pragma once

#include "engine/tensor.h"

Tensor *tt_sum(Tensor *t, Ints dims, bool keepdim, DType dtype);
Tensor *tt_mean(Tensor *t, Ints dims, bool keepdim, DType dtype);
Tensor *tt_amax(Tensor *t, Ints dims, bool keepdim);
Tensor *tt_amin(Tensor *t, Ints dims, bool keepdim);
Tensor *tt_all(Tensor *t, Ints dims, bool keepdim);
Tensor *tt_any(Tensor *t, Ints dims, bool keepdim);
Tensor *tt_cumsum(Tensor *t, int64_t dim, DType dtype);

/* Undoes broadcasting: sums t down to `sizes`. t itself if it has them. */
Tensor *tt_sum_to(Tensor *t, Ints sizes);
