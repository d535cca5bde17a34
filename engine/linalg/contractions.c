/* Products that are built from element-wise operations and mm. */
#include <inttypes.h>

#include "engine/cpu/geometry.h"
#include "engine/create/create.h"
#include "engine/elementwise/elementwise.h"
#include "engine/linalg/linalg.h"
#include "engine/mismatches.h"
#include "engine/reduce/lanes.h"
#include "engine/shapes/internal.h"

Tensor *tt_outer(Tensor *a, Tensor *b)
{
    if (a->ndim != 1 || b->ndim != 1)
        tt_raise(TT_RUNTIME_ERROR, "outer: Expected 1-D argument %s, but got %d-D",
                 a->ndim != 1 ? "self" : "vec2", a->ndim != 1 ? a->ndim : b->ndim);
    return tt_mul(tt_reshape(a, TT_INTS(a->numel, 1)), b);
}

typedef struct {
    Scalar beta, alpha;
} Factors;

static Tensor *addr_gradient(Node *node, int input, Tensor *grad)
{
    const Factors *factors = tt_state(node);
    if (input == 0)
        return tt_scaled(grad, factors->beta);
    Tensor *other = tt_to(tt_saved(node, 3 - input), grad->dtype, TT_NO_DEVICE);
    return tt_scaled(tt_mv(input == 1 ? grad : tt_t(grad), other), factors->alpha);
}

Tensor *tt_addr(Tensor *input, Tensor *a, Tensor *b, Scalar beta, Scalar alpha)
{
    static const Derivative derivative = {"AddrBackward0", addr_gradient, 3};
    if (a->ndim != 1 || b->ndim != 1)
        tt_raise(TT_RUNTIME_ERROR, "addr: Expected 1-D argument vec%d, but got %d-D", a->ndim != 1 ? 1 : 2,
                 a->ndim != 1 ? a->ndim : b->ndim);
    Tensor *start = tt_expand(tt_alias(input), TT_INTS(a->numel, b->numel));
    const DType dtype = tt_result_type((Tensor *[]){start, a, b}, 3);
    for (int i = 0; i < 2; i++) {
        const DType given = (i ? alpha : beta).dtype;
        if (given == TT_BOOL && dtype != TT_BOOL)
            tt_raise(TT_RUNTIME_ERROR, "Boolean %s only supported for Boolean results.",
                     i ? "alpha" : "beta");
        if (given == TT_FLOAT64 && !tt_is_floating(dtype))
            tt_raise(TT_RUNTIME_ERROR,
                     "For integral input tensors, argument %s must not be a floating point number.",
                     i ? "alpha" : "beta");
    }
    if (tt_scalar_real(beta) == 0) /* Then not even a NaN of the input counts. */
        start = tt_zeros_like(start);
    Tensor *column = tt_unsqueeze(tt_alias(a), 1);
    Tensor *result =
        tt_map(&(Map){MAP_addr, {start, column, tt_alias(b)}, {tt_cast(beta, dtype), tt_cast(alpha, dtype)}});
    if (dtype == TT_BOOL) /* Its bytes may have added up to 2. */
        result = tt_ne(tt_view_as_dtype(result, TT_UINT8), tt_whole(0));
    Node *node = TT_RECORD(&derivative, result, sizeof(Factors), input, a, b);
    if (node) {
        *(Factors *)tt_state(node) = (Factors){beta, alpha};
        tt_save(node, 1, tt_needs_gradient(node, 2) ? a : NULL);
        tt_save(node, 2, tt_needs_gradient(node, 1) ? b : NULL);
    }
    return result;
}

Tensor *tt_inner(Tensor *a, Tensor *b)
{
    if (a->ndim == 0 || b->ndim == 0)
        return tt_mul(a, b);
    if (tt_size(a, -1) != tt_size(b, -1))
        tt_raise(TT_RUNTIME_ERROR,
                 "inner() the last dimension must match on both input tensors but got shapes %s and %s",
                 tt_ints_text(tt_sizes(a)), tt_ints_text(tt_sizes(b)));
    return tt_tensordot(a, b, TT_INTS(-1), TT_INTS(-1));
}

Tensor *tt_kron(Tensor *a, Tensor *b)
{
    Shape a_sizes = {0}, b_sizes = {0}, sizes = {0};
    for (int back = a->ndim > b->ndim ? a->ndim : b->ndim; back > 0; back--) {
        const int64_t coarse = back <= a->ndim ? tt_size(a, -back) : 1,
                      fine = back <= b->ndim ? tt_size(b, -back) : 1;
        tt_append_size(&a_sizes, coarse);
        tt_append_size(&a_sizes, 1);
        tt_append_size(&b_sizes, 1);
        tt_append_size(&b_sizes, fine);
        tt_append_size(&sizes, coarse * fine);
    }
    Tensor *blocks = tt_mul(tt_unsafe_view(a, tt_ints(&a_sizes)), tt_unsafe_view(b, tt_ints(&b_sizes)));
    return tt_unsafe_view(blocks, tt_ints(&sizes));
}

static Tensor *cross_gradient(Node *node, int input, Tensor *grad)
{
    const int dim = *(const int *)tt_state(node);
    return input == 0 ? tt_cross(tt_saved(node, 1), grad, dim) : tt_cross(grad, tt_saved(node, 0), dim);
}

/* t's three elements along dim, starting from the second and from the third. Records nothing. */
static TensorPair rotations(Tensor *t, int dim)
{
    Tensor *plain = t->requires_grad ? tt_alias(t) : t, *twice = tt_cat((Tensor *[]){plain, plain}, 2, dim);
    return (TensorPair){tt_part_of(twice, dim, 1, 3), tt_part_of(twice, dim, 2, 3)};
}

Tensor *tt_cross_in_steps(Tensor *a, Tensor *b, int dim)
{
    const TensorPair x = rotations(a, dim), y = rotations(b, dim);
    return tt_packed(tt_sub(tt_mul(x.first, y.second), tt_mul(x.second, y.first)), a->dtype);
}

static Tensor *crossed(Tensor *a, Tensor *b, int dim, Ints sizes)
{
    const DType dtype = tt_compute_dtype(a->dtype);
    /* 16-bit floats are rounded after each step. */
    if (a->device != TT_CPU || b->device != TT_CPU || (tt_is_floating(dtype) && a->dtype != dtype))
        return tt_cross_in_steps(a, b, dim);
    Tensor *result = tt_allocate(sizes, dtype, TT_CPU), *factors[] = {a, b};
    for (int i = 0; i < 2; i++)
        factors[i] = tt_packed(
            factors[i]->numel == result->numel ? factors[i] : tt_expand(tt_alias(factors[i]), sizes), dtype);
    const Lanes lanes = {tt_lane_length(sizes, (1u << dim) - 1), 3,
                         tt_lane_length(sizes, EVERY_DIM << dim << 1)};
    tt_charge_elements(result->numel);
    if (result->numel > 0)
        tt_cpu_cross(dtype, lanes, tt_data(factors[0]), tt_data(factors[1]), tt_data(result));
    return tt_packed(result, a->dtype);
}

Tensor *tt_cross(Tensor *a, Tensor *b, int64_t dim)
{
    static const Derivative derivative = {"LinalgCrossBackward0", cross_gradient, 2};
    if (a->ndim != b->ndim)
        tt_raise(TT_RUNTIME_ERROR, "linalg.cross: inputs must have the same number of dimensions.");
    if (tt_size(a, dim) != 3 || tt_size(b, dim) != 3)
        tt_raise(TT_RUNTIME_ERROR,
                 "linalg.cross: inputs dimension %" PRId64 " must have length 3. Got %" PRId64
                 " and %" PRId64,
                 dim, tt_size(a, dim), tt_size(b, dim));
    const Shape sizes = tt_broadcast_shapes(tt_sizes(a), tt_sizes(b));
    if (a->dtype == TT_BOOL)
        tt_lacks_kernel("cross", a->dtype);
    tt_expect_scalar_type(a->dtype, b->dtype);
    const int along = tt_wrap_dim(dim, a->ndim);
    Tensor *result = crossed(a, b, along, tt_ints(&sizes));
    Node *node = TT_RECORD(&derivative, result, sizeof along, a, b);
    if (node) {
        *(int *)tt_state(node) = along;
        tt_save(node, 0, tt_needs_gradient(node, 1) ? a : NULL);
        tt_save(node, 1, tt_needs_gradient(node, 0) ? b : NULL);
    }
    return result;
}

static Tensor *trace_gradient(Node *node, int input, Tensor *grad)
{
    Tensor *result = tt_zeros_for_input(node, 0, grad);
    tt_fill_from(tt_diagonal(result, 0, 0, 1), grad);
    return tt_view(result, tt_sizes(result));
}

Tensor *tt_trace(Tensor *t)
{
    static const Derivative derivative = {"TraceBackward0", trace_gradient};
    if (t->dtype == TT_BOOL && t->device == TT_CPU)
        tt_lacks_kernel("trace", t->dtype);
    if (t->ndim != 2)
        tt_raise(TT_RUNTIME_ERROR, "trace: expected a matrix, but got tensor with dim %d", t->ndim);
    Tensor *diagonal = tt_alias_strided(t, TT_INTS(t->sizes[t->sizes[1] < t->sizes[0]]),
                                        TT_INTS(t->strides[0] + t->strides[1]), t->offset);
    Tensor *result = tt_sum(diagonal, TT_NO_INTS, false, TT_NO_DTYPE);
    return tt_finish_copy(&derivative, result, t, NULL, 0);
}

/* t with the contracted dimensions at one end. Appends the other sizes to `kept_sizes`. */
static Tensor *lined_up(Tensor *t, Ints contracted, bool contracted_first, Shape *kept_sizes)
{
    const DimSet set = tt_dim_bits(contracted, t->ndim);
    Shape order = {0};
    for (int i = 0; i < contracted.count && contracted_first; i++)
        tt_append_size(&order, contracted.items[i]);
    for (int dim = 0; dim < t->ndim; dim++) {
        if (!tt_has_dim(set, dim)) {
            tt_append_size(&order, dim);
            tt_append_size(kept_sizes, t->sizes[dim]);
        }
    }
    for (int i = 0; i < contracted.count && !contracted_first; i++)
        tt_append_size(&order, contracted.items[i]);
    return tt_permute(t, tt_ints(&order));
}

static Tensor *contract_wholly(Tensor *a, Tensor *b)
{
    if (tt_is_contiguous(a) && tt_is_contiguous(b)) {
        a = tt_flatten(a, 0, -1);
        return tt_dot(a, tt_flatten(b, 0, -1));
    }
    a = tt_squeeze_dims(a, TT_NO_INTS);
    return tt_sum(tt_mul(a, tt_squeeze_dims(b, TT_NO_INTS)), TT_NO_INTS, false, a->dtype);
}

Tensor *tt_tensordot(Tensor *a, Tensor *b, Ints a_dims, Ints b_dims)
{
    if (a_dims.count != b_dims.count)
        tt_raise(TT_RUNTIME_ERROR, "both dimension lists should have same length");
    if (a->dtype != b->dtype)
        tt_raise(TT_RUNTIME_ERROR, "both inputs should have same dtype");
    for (int i = 0; i < a_dims.count; i++) {
        const int64_t a_size = tt_size(a, a_dims.items[i]), b_size = tt_size(b, b_dims.items[i]);
        if (b_size == 1)
            a = tt_sum(a, TT_INTS(a_dims.items[i]), true, a->dtype);
        else if (a_size == 1)
            b = tt_sum(b, TT_INTS(b_dims.items[i]), true, b->dtype);
        else if (a_size != b_size)
            tt_raise(TT_RUNTIME_ERROR,
                     "contracted dimensions need to match, but first has size %" PRId64 " in dim %" PRId64
                     " and second has size %" PRId64 " in dim %" PRId64,
                     a_size, a_dims.items[i], b_size, b_dims.items[i]);
    }
    Shape sizes = {0};
    Tensor *left = lined_up(a, a_dims, false, &sizes), *right = lined_up(b, b_dims, true, &sizes);
    const DimSet of_a = tt_dim_bits(a_dims, a->ndim);
    const int64_t rows = tt_lane_length(tt_sizes(a), ~of_a), depth = tt_lane_length(tt_sizes(a), of_a);
    const int64_t columns = tt_lane_length(tt_sizes(b), ~tt_dim_bits(b_dims, b->ndim));
    if (rows == 1 && columns == 1)
        return tt_reshape(contract_wholly(left, right), tt_ints(&sizes));
    left = tt_reshape(left, TT_INTS(rows, depth));
    return tt_reshape(tt_mm(left, tt_reshape(right, TT_INTS(depth, columns))), tt_ints(&sizes));
}
