/* Sums of products along lanes, which the gradients of softmax and of the normalisations need. */
#include "engine/elementwise/elementwise.h"
#include "engine/linalg/linalg.h"
#include "engine/reduce/lanes.h"
#include "engine/shapes/shapes.h"

enum {
    LARGE = 1 << 16,
    SHORTEST_DOT = 32,
    LONGEST_DOT = 4096, /* A longer one would be less accurate than a sum, which is a cascade. */
};

static bool lies_in_rows(const Tensor *t, Ints reduced, int64_t length)
{
    int64_t trailing = 1;
    for (int dim = t->ndim - 1; dim >= 0 && reduced.items[dim] == 1; dim--)
        trailing *= t->sizes[dim];
    return trailing == length && tt_is_contiguous(t) && t->dtype == tt_compute_dtype(t->dtype);
}

/* Large rows go as a batch of dot products, which spares writing and reading every product. */
static Tensor *sums_by_dots(Tensor *a, Tensor *b, DimSet dims)
{
    const Shape reduced = tt_reduced_sizes(tt_sizes(a), dims, true);
    const int64_t length = tt_lane_length(tt_sizes(a), dims);
    if (length < SHORTEST_DOT || length > LONGEST_DOT || a->dtype != b->dtype ||
        !lies_in_rows(a, tt_ints(&reduced), length) || !lies_in_rows(b, tt_ints(&reduced), length))
        return NULL;
    return tt_view(tt_bmm(tt_view(a, TT_INTS(-1, 1, length)), tt_view(b, TT_INTS(-1, length, 1))),
                   tt_ints(&reduced));
}

Tensor *tt_sum_of_products(Tensor *a, Tensor *b, DimSet dims)
{
    const PoolMark mark = tt_pool_mark();
    Tensor *sums = a->numel >= LARGE && a->device == TT_CPU ? sums_by_dots(a, b, dims) : NULL;
    if (!sums) {
        const Shape listed = tt_list_dims(dims, a->ndim);
        sums = tt_sum(tt_mul(a, b), tt_ints(&listed), true, TT_NO_DTYPE);
    }
    return tt_pool_release_except(mark, sums);
}
