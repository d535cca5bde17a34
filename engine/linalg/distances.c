/* The distances between rows: cdist and pdist. */
#include <inttypes.h>
#include <string.h>

#include "engine/cpu/geometry.h"
#include "engine/elementwise/gradient_terms.h"
#include "engine/linalg/linalg.h"
#include "engine/mismatches.h"
#include "engine/reduce/lanes.h"
#include "engine/shapes/internal.h"
#include "runtime/budget.h"

static void check_cdist(const Tensor *a, const Tensor *b, double order)
{
    if (a->ndim < 2 || b->ndim < 2)
        tt_raise(TT_RUNTIME_ERROR, "cdist only supports at least 2D tensors, X%d got: %dD",
                 a->ndim < 2 ? 1 : 2, a->ndim < 2 ? a->ndim : b->ndim);
    if (tt_size(a, -1) != tt_size(b, -1))
        tt_raise(TT_RUNTIME_ERROR,
                 "X1 and X2 must have the same number of columns. X1: %" PRId64 " X2: %" PRId64,
                 tt_size(a, -1), tt_size(b, -1));
    const Tensor *suspect = tt_is_floating(a->dtype) ? b : a;
    if (!tt_is_floating(suspect->dtype))
        tt_raise(TT_RUNTIME_ERROR, "cdist only supports floating-point dtypes, X%d got: %s",
                 suspect == a ? 1 : 2, tt_dtypes[suspect->dtype].scalar_name);
    if (!(order >= 0))
        tt_raise(TT_RUNTIME_ERROR, "cdist only supports non-negative p values");
}

static Tensor *squared_lengths(Tensor *rows)
{
    return tt_sum(tt_mul(rows, rows), TT_INTS(-1), true, TT_NO_DTYPE);
}

/* |a|^2 - 2ab + |b|^2, which needs no tensor of all the differences. */
static Tensor *distances_by_product(Tensor *a, Tensor *b)
{
    Tensor *a_squared = squared_lengths(a), *b_squared = squared_lengths(b);
    Tensor *left = tt_cat((Tensor *[]){tt_mul(a, tt_whole(-2)), a_squared, tt_ones_like(a_squared)}, 3, -1);
    Tensor *right = tt_cat((Tensor *[]){b, tt_ones_like(b_squared), b_squared}, 3, -1);
    Tensor *squares = tt_matmul(left, tt_transpose(right, -2, -1));
    if (!tt_is_tracked(squares))
        return tt_map(
            &(Map){MAP_sqrt, {tt_map(&(Map){MAP_relu, {squares}, .in_place = true})}, .in_place = true});
    /* The root's slope at zero must not reach the gradient. */
    Tensor *coincide = tt_le(squares, tt_whole(0));
    Tensor *distances = tt_where(coincide, tt_whole(0), tt_sqrt(tt_where(coincide, tt_whole(1), squares)));
    return tt_view(distances, tt_sizes(distances));
}

static bool has_kernel(const Tensor *a, const Tensor *b, double order)
{
    return a->device == TT_CPU && b->device == TT_CPU && a->numel > 0 && b->numel > 0 &&
           (order == 1 || order == 2 || order == INFINITY);
}

static Shape matrix_sizes(Ints batch, int64_t rows, int64_t columns)
{
    Shape sizes = tt_shape(batch);
    tt_append_size(&sizes, rows);
    tt_append_size(&sizes, columns);
    return sizes;
}

/* A contiguous copy of t's matrices for the whole batch, with the slack that the kernels read. */
static const void *copy_with_slack(const Tensor *t, Ints batch)
{
    const Shape sizes = matrix_sizes(batch, tt_size(t, -2), tt_size(t, -1));
    const Shape strides = tt_contiguous_strides(tt_ints(&sizes));
    const size_t width = tt_dtypes[t->dtype].size,
                 bytes = tt_span_in_bytes(tt_ints(&sizes), tt_ints(&strides), t->dtype);
    Tensor *room = tt_allocate(TT_INTS((int64_t)(bytes / width) + TT_POINT_SLACK), t->dtype, TT_CPU);
    tt_raw_copy(tt_alias_strided(room, tt_ints(&sizes), tt_ints(&strides), 0), t);
    memset(tt_data(room) + bytes, 0, TT_POINT_SLACK * width);
    return tt_data(room);
}

static PointSets point_sets(Tensor *a, Tensor *b, Ints batch, double order)
{
    PointSets sets = {a->dtype,       order,          tt_lane_length(batch, EVERY_DIM),
                      tt_size(a, -2), tt_size(b, -2), tt_size(a, -1)};
    const double steps = (double)sets.batch * (double)sets.rows * (double)(sets.columns + TT_POINT_SLACK);
    tt_charge((int64_t)fmin(steps * (1 + (double)sets.depth / 8), (double)TT_UNLIMITED));
    const bool is_ready = tt_is_contiguous(a) && tt_same_ints(tt_batch_sizes(a), batch);
    sets.row_points = is_ready ? tt_data(a) : copy_with_slack(a, batch);
    sets.column_points = copy_with_slack(tt_transposed(tt_alias(b)), batch);
    return sets;
}

static Tensor *differences_of_rows(Tensor *a, Tensor *b)
{
    return tt_sub(tt_unsqueeze(tt_alias(b), -3), tt_unsqueeze(tt_alias(a), -2));
}

/* Records nothing. */
static Tensor *direct_distances(Tensor *a, Tensor *b, double order)
{
    const Shape batch = tt_broadcast_shapes(tt_batch_sizes(a), tt_batch_sizes(b));
    if (!has_kernel(a, b, order)) {
        Tensor *differences = differences_of_rows(a, b);
        return tt_vector_norm(differences, differences->numel ? order : 1, TT_INTS(-1), false, TT_NO_DTYPE);
    }
    const Shape sizes = matrix_sizes(tt_ints(&batch), tt_size(a, -2), tt_size(b, -2));
    Tensor *distances = tt_allocate(tt_ints(&sizes), a->dtype, TT_CPU);
    const PointSets sets = point_sets(a, b, tt_ints(&batch), order);
    tt_cpu_distances(&sets, tt_data(distances), false);
    return distances;
}

/* The gradient for b of the distances from a to b. Recording must be off. */
static Tensor *through_distances(Tensor *grad, Tensor *a, Tensor *b, Tensor *distances, double order)
{
    if (order == 0)
        return contiguous_zeros(b);
    if (!has_kernel(a, b, order)) {
        Tensor *each = tt_through_norm(tt_unsqueeze(grad, -1), differences_of_rows(a, b),
                                       tt_unsqueeze(distances, -1), order, 0);
        return tt_contiguous(tt_sum(each, TT_INTS(-3), false, TT_NO_DTYPE));
    }
    const Ints batch = tt_batch_sizes(distances);
    const PointSets sets = point_sets(a, b, batch, order);
    const Shape sizes = matrix_sizes(batch, sets.depth, sets.columns);
    Tensor *gradient = tt_allocate(tt_ints(&sizes), b->dtype, TT_CPU);
    Tensor *weights = order == 2 ? cleared(tt_div(grad, distances), is_zero(distances)) : grad;
    tt_cpu_distance_gradient(&sets, copy_with_slack(weights, batch),
                             isinf(order) ? copy_with_slack(distances, batch) : NULL, tt_data(gradient));
    return tt_clone_contiguous(tt_transposed(gradient));
}

enum { SAVED_DISTANCES = 2, CDIST_SLOTS }; /* After the inputs. */

static Tensor *cdist_second_gradient(Node *node, int input, Tensor *grad)
{
    return tt_lacks_derivative("_cdist_backward");
}

static Tensor *cdist_gradient(Node *node, int input, Tensor *grad)
{
    static const Derivative dead_end = {"CdistBackwardBackward0", cdist_second_gradient};
    tt_expect_saved_shapes(node);
    Tensor *own = tt_saved(node, input), *other = tt_saved(node, !input),
           *distances = tt_saved(node, SAVED_DISTANCES);
    tt_expect_scalar_type(own->dtype, other->dtype);
    tt_expect_scalar_type(own->dtype, distances->dtype);
    const bool was_recording = tt_pause_recording();
    Tensor *result =
        through_distances(input ? grad : tt_transposed(grad), other, own,
                          input ? distances : tt_transposed(distances), *(double *)tt_state(node));
    tt_resume_recording(was_recording);
    TT_RECORD(&dead_end, result, 0, grad, own, other, distances);
    return result;
}

Tensor *tt_cdist(Tensor *a, Tensor *b, double order, int64_t most_direct_rows)
{
    static const Derivative derivative = {"CdistBackward0", cdist_gradient, CDIST_SLOTS};
    check_cdist(a, b, order);
    if (order == 2 && a->numel > 0 && b->numel > 0 &&
        (tt_size(a, -2) > most_direct_rows || tt_size(b, -2) > most_direct_rows))
        return distances_by_product(a, b);
    tt_broadcast_shapes(tt_batch_sizes(a), tt_batch_sizes(b));
    if (a->numel == 0 || b->numel == 0)
        b = tt_to(b, a->dtype, TT_NO_DEVICE);
    else if (a->dtype < TT_FLOAT32)
        tt_lacks_kernel(a->device == TT_CPU ? "cdist" : "cdist_cuda", a->dtype);
    else
        tt_expect_scalar_type(a->dtype, b->dtype);
    Tensor *distances = direct_distances(a, b, order);
    Node *node = TT_RECORD(&derivative, distances, sizeof order, a, b);
    if (node) {
        *(double *)tt_state(node) = order;
        tt_save(node, 0, a);
        tt_save(node, 1, b);
        tt_save(node, SAVED_DISTANCES, distances);
    }
    return distances;
}

/* Which of the distances between t's rows pdist gives. */
static Tensor *pair_mask(const Tensor *t)
{
    return tt_triu(tt_full(TT_INTS(t->sizes[0], t->sizes[0]), tt_truth(true), TT_BOOL, t->device), 1);
}

static Tensor *pdist_second_gradient(Node *node, int input, Tensor *grad)
{
    return tt_lacks_derivative("_pdist_backward");
}

static Tensor *pdist_gradient(Node *node, int input, Tensor *grad)
{
    static const Derivative dead_end = {"PdistBackwardBackward0", pdist_second_gradient};
    tt_expect_saved_shapes(node);
    Tensor *t = tt_saved(node, SAVED_INPUT), *distances = tt_saved(node, SAVED_RESULT);
    const double order = ((const Reduced *)tt_state(node))->parameter;
    const bool was_recording = tt_pause_recording();
    Tensor *mask = pair_mask(t), *upper = tt_zeros(tt_sizes(mask), t->dtype, t->device);
    tt_masked_scatter(upper, mask, grad, true);
    Tensor *result =
        through_distances(tt_add(upper, tt_t(upper)), t, t, direct_distances(t, t, order), order);
    tt_resume_recording(was_recording);
    TT_RECORD(&dead_end, result, 0, grad, t, distances);
    return result;
}

/* Records nothing. */
static Tensor *distances_of_pairs(Tensor *t, double order)
{
    if (!has_kernel(t, t, order))
        return tt_masked_select(direct_distances(t, t, order), pair_mask(t));
    const int64_t rows = t->sizes[0];
    Tensor *distances =
        tt_allocate(TT_INTS(rows > INT32_MAX ? INT64_MAX : rows * (rows - 1) / 2), t->dtype, TT_CPU);
    const PointSets sets = point_sets(t, t, tt_batch_sizes(t), order);
    tt_cpu_distances(&sets, tt_data(distances), true);
    return distances;
}

Tensor *tt_pdist(Tensor *t, double order)
{
    static const Derivative derivative = {"PdistBackward0", pdist_gradient, 2};
    if (t->ndim != 2)
        tt_raise(TT_RUNTIME_ERROR, "pdist only supports 2D tensors, got: %dD", t->ndim);
    if (!tt_is_floating(t->dtype))
        tt_raise(TT_RUNTIME_ERROR, "pdist only supports floating-point dtypes");
    if (!(order >= 0))
        tt_raise(TT_RUNTIME_ERROR, "pdist only supports non-negative p values");
    if (t->dtype < TT_FLOAT32 && t->sizes[0] > 1 && t->numel > 0)
        tt_lacks_kernel(t->device == TT_CPU ? "pdist" : "pdist_cuda", t->dtype);
    Tensor *distances = distances_of_pairs(t, order);
    tt_record_reduction(&derivative, distances, t, 0, order);
    return distances;
}
