/* The one strided iterator: lays several tensors of one shape over as few dimensions as it can. */
#pragma once

#include "engine/jobs/loop.h"
#include "engine/tensor.h"

/* Walks `sizes`, to which each tensor broadcasts. Dimensions are put in the order of the first tensor's
 * memory and merged where every tensor allows it. A NULL tensor gets no data and strides of 0.
 * Never raises. */
void tt_plan_loop(Loop *loop, Ints sizes, const Tensor *const *tensors, int count);

/* The same, but elements come in row-major order whatever the memory's. */
void tt_plan_ordered_loop(Loop *loop, Ints sizes, const Tensor *const *tensors, int count);

/* Dense strides for `sizes` that follow the tensors' order of dimensions, the first tensor's above all.
 * These are the strides of PyTorch's element-wise results. Never raises. */
Shape tt_strides_following(Ints sizes, const Tensor *const *tensors, int count);
