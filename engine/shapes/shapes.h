/* Views, copies, indexing and joining. All of them record gradients.
 * A function named `_into` writes to `self`, as PyTorch's trailing underscore does, and returns it. */
#pragma once

#include "engine/tensor.h"

/* A pooled array. */
typedef struct {
    Tensor **items;
    int count;
} Tensors;

bool tt_is_expandable(Ints from, Ints to); /* Never raises. */

Tensor *tt_view(Tensor *t, Ints sizes);
Tensor *tt_view_as_dtype(Tensor *t, DType dtype);
Tensor *tt_whole_view(Tensor *t); /* t[...] */
/* tt_view, but in autograd's eyes no view: neither its history nor its version follows t's. */
Tensor *tt_unsafe_view(Tensor *t, Ints sizes);
Tensor *tt_reshape(Tensor *t, Ints sizes);
Tensor *tt_flatten(Tensor *t, int64_t start_dim, int64_t end_dim);
Tensor *tt_unflatten(Tensor *t, int64_t dim, Ints sizes);
Tensor *tt_expand(Tensor *t, Ints sizes);
Tensors tt_broadcast_tensors(Tensor *const *tensors, int count);
Tensor *tt_squeeze(Tensor *t, int64_t dim);
Tensor *tt_squeeze_dims(Tensor *t, Ints dims); /* TT_NO_INTS means all. */
Tensor *tt_unsqueeze(Tensor *t, int64_t dim);
Tensor *tt_at_least(Tensor *t, int ndim); /* atleast_1d, atleast_2d, atleast_3d */
Tensor *tt_transpose(Tensor *t, int64_t dim0, int64_t dim1);
Tensor *tt_t(Tensor *t);
Tensor *tt_permute(Tensor *t, Ints dims);
Tensor *tt_movedim(Tensor *t, Ints source, Ints destination);
Tensor *tt_select(Tensor *t, int64_t dim, int64_t index);
Tensor *tt_slice(Tensor *t, int64_t dim, int64_t start, int64_t end, int64_t step);
Tensor *tt_narrow(Tensor *t, int64_t dim, int64_t start, int64_t length);
Tensor *tt_diagonal(Tensor *t, int64_t offset, int64_t dim1, int64_t dim2);
Tensor *tt_unfold(Tensor *t, int64_t dim, int64_t size, int64_t step);
Tensor *tt_as_strided(Tensor *t, Ints sizes, Ints strides, int64_t offset);

Tensors tt_unbind(Tensor *t, int64_t dim);
Tensors tt_split(Tensor *t, int64_t size, int64_t dim);
Tensors tt_split_with_sizes(Tensor *t, Ints sizes, int64_t dim);
Tensors tt_chunk(Tensor *t, int64_t chunks, int64_t dim);
Tensors tt_split_evenly(Tensor *t, int64_t sections, int64_t dim); /* tensor_split */
Tensors tt_split_at(Tensor *t, Ints indices, int64_t dim);         /* tensor_split */

Tensor *tt_clone(Tensor *t);
Tensor *tt_clone_contiguous(Tensor *t);
Tensor *tt_contiguous(Tensor *t);
/* t itself if nothing changes. TT_NO_DTYPE and TT_NO_DEVICE leave that part as it is. */
Tensor *tt_to(Tensor *t, DType dtype, Device device);
Tensor *tt_to_copy(Tensor *t, DType dtype, Device device); /* The same, but always a copy. */
Tensor *tt_copy_into(Tensor *self, Tensor *source);        /* copy_ */
Tensor *tt_fill_with(Tensor *self, Scalar value);          /* fill_ */
Tensor *tt_fill_from(Tensor *self, Tensor *value);         /* fill_, from a 0-d tensor */
Tensor *tt_filled_like(Tensor *t, Tensor *value);          /* fill, with a number or a 0-d tensor */
Tensor *tt_zero_out(Tensor *self);                         /* zero_ */
Tensor *tt_fill_diagonal(Tensor *self, Scalar value, bool wrap);
Tensor *tt_resize(Tensor *self, Ints sizes); /* resize_ */

Tensor *tt_flip(Tensor *t, Ints dims);
Tensor *tt_rot90(Tensor *t, int64_t turns, Ints dims);
Tensor *tt_roll(Tensor *t, Ints shifts, Ints dims);
Tensor *tt_repeat(Tensor *t, Ints repeats);
Tensor *tt_tile(Tensor *t, Ints repeats);
Tensor *tt_repeat_each(Tensor *t, int64_t repeats, int64_t dim); /* repeat_interleave */
Tensor *tt_repeat_interleave(Tensor *t, Tensor *repeats, int64_t dim);
Tensor *tt_repeated_positions(Tensor *repeats); /* [2, 1] gives [0, 0, 1]. */
Tensor *tt_tril(Tensor *t, int64_t diagonal);
Tensor *tt_triu(Tensor *t, int64_t diagonal);
/* The rows and the columns of what tril or triu keeps, as two rows of int64 on the CPU. */
Tensor *tt_triangle_indices(int64_t rows, int64_t columns, int64_t diagonal, bool is_upper);
Tensor *tt_diag(Tensor *t, int64_t offset);
Tensor *tt_diag_embed(Tensor *t, int64_t offset, int64_t dim1, int64_t dim2);
Tensor *tt_constant_pad(Tensor *t, Ints padding, Scalar value); /* Pairs, from the last dimension back. */
typedef enum { TT_REPEAT_EDGE, TT_WRAP_AROUND, TT_MIRROR, TT_MIRROR_WITH_EDGE } EdgeRule;
Tensor *tt_extend_edges(Tensor *t, Ints padding, EdgeRule rule); /* At least one such pair. */

Tensor *tt_cat(Tensor *const *tensors, int count, int64_t dim);
Tensor *tt_stack(Tensor *const *tensors, int count, int64_t dim);
Tensor *tt_hstack(Tensor *const *tensors, int count);
Tensor *tt_vstack(Tensor *const *tensors, int count);
Tensor *tt_dstack(Tensor *const *tensors, int count);
Tensor *tt_column_stack(Tensor *const *tensors, int count);
Tensor *tt_block_diag(Tensor *const *tensors, int count);
Tensors tt_meshgrid(Tensor *const *tensors, int count, bool cartesian); /* cartesian is indexing="xy". */

/* A `source` of scatter, and a `value`, may be a wrapped number. */
Tensor *tt_gather(Tensor *t, int64_t dim, Tensor *index);
Tensor *tt_scatter(Tensor *t, int64_t dim, Tensor *index, Tensor *source);
Tensor *tt_scatter_into(Tensor *self, int64_t dim, Tensor *index, Tensor *source);
Tensor *tt_scatter_add(Tensor *t, int64_t dim, Tensor *index, Tensor *source);
Tensor *tt_scatter_add_into(Tensor *self, int64_t dim, Tensor *index, Tensor *source);
typedef enum {
    TT_SCATTER_SUM,
    TT_SCATTER_PROD,
    TT_SCATTER_MEAN,
    TT_SCATTER_AMAX,
    TT_SCATTER_AMIN
} ScatterReduction;
Tensor *tt_scatter_reduce(Tensor *t, int64_t dim, Tensor *index, Tensor *source, ScatterReduction reduction,
                          bool include_self);
Tensor *tt_scatter_reduce_into(Tensor *self, int64_t dim, Tensor *index, Tensor *source,
                               ScatterReduction reduction, bool include_self);
/* What every scatter checks first. Returns the axis. */
int tt_check_scatter(const Tensor *t, int64_t dim, const Tensor *index, const Tensor *source);
Tensor *tt_take_along_dim(Tensor *t, Tensor *index, int64_t dim);

Tensor *tt_index_select(Tensor *t, int64_t dim, Tensor *index);
/* index_select along each of the last `count` dimensions. The places are int64, contiguous and in range.
 * Channels that lie last stay so. */
Tensor *tt_select_lattice(Tensor *t, Tensor *const *places, int count);
Tensor *tt_index_add(Tensor *t, int64_t dim, Tensor *index, Tensor *source, Scalar alpha, bool in_place);
Tensor *tt_index_copy(Tensor *t, int64_t dim, Tensor *index, Tensor *source, bool in_place);
Tensor *tt_index_fill(Tensor *t, int64_t dim, Tensor *index, Tensor *value, bool in_place);
Tensor *tt_take(Tensor *t, Tensor *index);
Tensor *tt_put(Tensor *t, Tensor *index, Tensor *source, bool accumulate); /* The opposite of take. */

Tensor *tt_masked_select(Tensor *t, Tensor *mask);
Tensor *tt_masked_scatter(Tensor *t, Tensor *mask, Tensor *source, bool in_place);
Tensor *tt_nonzero(Tensor *t);
Tensors tt_nonzero_tuple(Tensor *t);
