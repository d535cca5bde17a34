/* Advanced indexing, t[a, :, b], by PyTorch's and NumPy's common rules. It works on any strides, also
 * negative ones. Integers, slices, None and `...` are views, which the caller has already taken. */
#pragma once

#include "engine/tensor.h"

/* A library's own words for what can go wrong. Each function raises. */
typedef struct {
    /* `dim` is the tensor's dimension, and `rank` the index's place among the indices. */
    void (*out_of_bounds)(int64_t index, int dim, int rank, int64_t size);
    void (*wrong_mask)(const Tensor *t, int dim, const Tensor *mask, int mask_dim);
    void (*unequal_indices)(Tensor *const *indices, int count);
    void (*wrong_values)(Ints values, Ints selected);
} IndexErrors;

/* From the first dimension on: an integer tensor for one dimension, a bool tensor for as many as it has (at
 * least one), or NULL to take a dimension whole. They may not cover more dimensions than the tensor has. */
typedef struct {
    Tensor *items[TT_MAX_DIMS];
    int count;
    const IndexErrors *errors; /* NULL for PyTorch's. */
} Indices;

Tensor *tt_index(Tensor *t, const Indices *indices);
/* t[indices] = values, or += with every repeat counted. `values` has t's dtype. */
Tensor *tt_index_put(Tensor *t, const Indices *indices, Tensor *values, bool accumulate, bool in_place);

/* Refuses what PyTorch does not take as an index, and makes its old uint8 masks bool. */
Tensor *tt_as_index(Tensor *index);
