/* Views, copies, indexing and joining. All of them record gradients. */
#pragma once

#include "engine/tensor.h"

Tensor *tt_view(Tensor *t, Ints sizes);
Tensor *tt_reshape(Tensor *t, Ints sizes);
Tensor *tt_flatten(Tensor *t, int64_t start_dim, int64_t end_dim);
Tensor *tt_expand(Tensor *t, Ints sizes);
Tensor *tt_squeeze(Tensor *t, int64_t dim);
Tensor *tt_unsqueeze(Tensor *t, int64_t dim);
Tensor *tt_transpose(Tensor *t, int64_t dim0, int64_t dim1);
Tensor *tt_t(Tensor *t);
Tensor *tt_permute(Tensor *t, Ints dims);
Tensor *tt_select(Tensor *t, int64_t dim, int64_t index);
Tensor *tt_slice(Tensor *t, int64_t dim, int64_t start, int64_t end, int64_t step);
Tensor *tt_narrow(Tensor *t, int64_t dim, int64_t start, int64_t length);
Tensor *tt_diagonal(Tensor *t, int64_t offset, int64_t dim1, int64_t dim2);

Tensor *tt_clone(Tensor *t);
Tensor *tt_contiguous(Tensor *t);
/* t itself if nothing changes. TT_NO_DTYPE and TT_NO_DEVICE leave that part as it is. */
Tensor *tt_to(Tensor *t, DType dtype, Device device);
Tensor *tt_copy_into(Tensor *self, Tensor *source); /* copy_ */
Tensor *tt_fill_with(Tensor *self, Scalar value);   /* fill_ */
Tensor *tt_flip(Tensor *t, Ints dims);

Tensor *tt_cat(Tensor *const *tensors, int count, int64_t dim);
Tensor *tt_stack(Tensor *const *tensors, int count, int64_t dim);

Tensor *tt_gather(Tensor *t, int64_t dim, Tensor *index);
Tensor *tt_scatter(Tensor *t, int64_t dim, Tensor *index, Tensor *source);
Tensor *tt_scatter_add(Tensor *t, int64_t dim, Tensor *index, Tensor *source);
Tensor *tt_index_select(Tensor *t, int64_t dim, Tensor *index);
Tensor *tt_masked_select(Tensor *t, Tensor *mask);
Tensor *tt_nonzero(Tensor *t);
