/* Matrix products: one launch and one gradient serve vectors, matrices and batches. */
#include <inttypes.h>
#include <limits.h>
#include <math.h>

#include "engine/cpu/product_bfloat16.h"
#include "engine/cpu/product_halves.h"
#include "engine/elementwise/elementwise.h"
#include "engine/jobs/product.h"
#include "engine/linalg/linalg.h"
#include "engine/mismatches.h"
#include "engine/reduce/lanes.h"
#include "engine/shapes/internal.h"
#include "runtime/budget.h"

static Matrices as_rows(Tensor *t, int64_t rows, int64_t columns, DType dtype)
{
    return (Matrices){tt_data(tt_packed(t, dtype)), rows * columns, columns, false};
}

/* A vector is a row on the left of a product, and a column on the right. */
static inline __attribute__((always_inline)) Matrices as_matrices(Tensor *t, int64_t rows, int64_t columns,
                                                                  DType dtype)
{
    const int64_t column_stride = t->strides[t->ndim - 1],
                  row_stride = t->strides[t->ndim > 1 ? t->ndim - 2 : 0];
    const int64_t batch_stride = t->ndim == 3 && t->sizes[0] > 1 ? t->strides[0] : 0;
    if (t->dtype == dtype && batch_stride >= 0 && row_stride <= INT_MAX && column_stride <= INT_MAX) {
        if ((columns == 1 || column_stride == 1) && (rows == 1 || row_stride >= columns))
            return (Matrices){tt_data(t), batch_stride, rows == 1 ? columns : row_stride, false};
        if ((rows == 1 || row_stride == 1) && (columns == 1 || column_stride >= rows))
            return (Matrices){tt_data(t), batch_stride, columns == 1 ? rows : column_stride, true};
    }
    return as_rows(t, rows, columns, dtype);
}

static bool is_real_gpu(Device device)
{
    return device != TT_CPU && !tt_cuda_is_simulated();
}

/* Launches a long product in pieces, between which the budget and Ctrl-C can stop it. */
static void launch(Device device, const ProductJob *job)
{
    const double per_nanosecond = job->dtype == TT_INT64 ? 2 : 32;
    const double longest = is_real_gpu(device) ? 1e11 : 2e8; /* In the CPU's nanoseconds. */
    const double row_time = job->depth * job->columns / per_nanosecond + job->depth + job->columns;
    int64_t batch_step = job->batch, row_step = job->rows;
    if (row_time * job->rows * job->batch > longest) {
        batch_step = fmax(1, longest / (row_time * job->rows));
        row_step = fmin(job->rows, fmax(1, longest / row_time));
    }
    const size_t size = tt_dtypes[job->dtype].size;
    const int64_t row_stride = job->left.transposed ? 1 : job->left.leading;
    for (int64_t batch = 0; batch < job->batch; batch += batch_step) {
        for (int64_t row = 0; row < job->rows; row += row_step) {
            ProductJob piece = *job;
            piece.batch = batch + batch_step < job->batch ? batch_step : job->batch - batch;
            piece.rows = row + row_step < job->rows ? row_step : job->rows - row;
            piece.left.data =
                (const char *)job->left.data + (batch * job->left.batch_stride + row * row_stride) * size;
            piece.right.data = (const char *)job->right.data + batch * job->right.batch_stride * size;
            piece.output = (char *)job->output + (batch * job->rows + row) * job->columns * size;
            tt_charge(row_time * piece.rows * piece.batch);
            TT_LAUNCH(device, product, &piece);
        }
    }
}

static Shape product_sizes(const Tensor *a, const Tensor *b)
{
    Shape sizes;
    for (sizes.count = 0; sizes.count < a->ndim - 1; sizes.count++)
        sizes.items[sizes.count] = a->sizes[sizes.count];
    if (b->ndim > 1)
        sizes.items[sizes.count++] = b->sizes[b->ndim - 1];
    return tt_shape(tt_ints(&sizes));
}

/* Lays the operands out as the CPU's kernels take them best. */
static void suit_to_cpu(ProductJob *job, Tensor *a, Tensor *b)
{
    enum { FEW_ROWS = 32, MANY_MATRICES = 64 };
    /* Many small matrices with one right operand are one tall matrix. */
    const bool merges = job->batch >= MANY_MATRICES && job->right.batch_stride == 0 && job->rows < FEW_ROWS &&
                        job->columns >= FEW_ROWS && job->batch * job->rows <= INT_MAX;
    if (job->dtype == TT_BFLOAT16 && job->left.transposed &&
        job->columns == 1) { /* Spares a transposition. */
        const Matrices matrix = job->left;
        job->left = as_rows(b, 1, job->depth, job->dtype);
        job->right = (Matrices){matrix.data, matrix.batch_stride, matrix.leading, false};
        job->columns = job->rows;
        job->rows = 1;
    }
    if (merges || (job->dtype == TT_BFLOAT16 && job->left.transposed))
        job->left = as_rows(a, job->rows, job->depth, job->dtype);
    if (job->dtype == TT_BFLOAT16 && job->right.transposed)
        job->right = as_rows(b, job->depth, job->columns, job->dtype);
    if (merges && job->right.batch_stride == 0) {
        job->rows *= job->batch;
        job->batch = 1;
    }
}

/* A large, transposed matrix of 16-bit floats stays transposed. */
static Tensor *widened_as_it_lies(Tensor *t, DType dtype)
{
    enum { FEWEST_ELEMENTS = 4096 };
    if (t->dtype == dtype || dtype != TT_FLOAT32 || t->numel < FEWEST_ELEMENTS || t->ndim < 2 ||
        t->strides[t->ndim - 2] != 1)
        return t;
    return tt_transposed(tt_packed(tt_transposed(tt_alias(t)), dtype));
}

static void multiply_matrices(ProductJob *job, Tensor *a, Tensor *b)
{
    a = widened_as_it_lies(a, job->dtype);
    b = widened_as_it_lies(b, job->dtype);
    job->left = as_matrices(a, job->rows, job->depth, job->dtype);
    job->right = as_matrices(b, job->depth, job->columns, job->dtype);
    if (!is_real_gpu(a->device))
        suit_to_cpu(job, a, b);
    launch(a->device, job);
}

/* Large matrices of 16-bit floats, whose lines along the depth are contiguous, and a few vectors on either
 * side. */
static bool goes_by_half_dots(const ProductJob *job, const Tensor *a, const Tensor *b)
{
    enum { FEWEST_ELEMENTS = 1 << 16, FEWEST_LINES = 16, MOST_VECTORS = 4, DEPTH_PER_VECTOR = 32 };
    const bool is_mirrored = job->rows < job->columns;
    const Tensor *matrix = is_mirrored ? b : a;
    if (matrix->numel < FEWEST_ELEMENTS || a->dtype == job->dtype || job->dtype != TT_FLOAT32 ||
        a->device != TT_CPU)
        return false;
    const int64_t vectors = is_mirrored ? job->rows : job->columns,
                  lines = is_mirrored ? job->columns : job->rows;
    return lines >= FEWEST_LINES && vectors > 0 && vectors <= MOST_VECTORS &&
           (vectors - 1) * DEPTH_PER_VECTOR < job->depth && tt_cpu_suits_half_dots(job->depth) &&
           matrix->strides[matrix->ndim - 1 - is_mirrored] == 1;
}

static void multiply_by_half_dots(ProductJob *job, Tensor *a, Tensor *b)
{
    const bool is_mirrored = job->rows < job->columns;
    Tensor *columns = b->ndim > 1 ? tt_transposed(tt_alias(b)) : b, *matrix = is_mirrored ? columns : a;
    const int64_t rows = is_mirrored ? job->columns : job->rows,
                  count = is_mirrored ? job->rows : job->columns;
    const HalfDots dots = {
        a->dtype,
        job->batch,
        rows,
        job->depth,
        count,
        .matrices = as_matrices(matrix, rows, job->depth, a->dtype),
        .vectors = as_rows(is_mirrored ? a : columns, count, job->depth, TT_FLOAT32),
        .output = job->output,
        .row_stride = is_mirrored ? 1 : count,
        .vector_stride = is_mirrored ? rows : 1,
        .accumulates = job->accumulates,
    };
    tt_charge_elements(matrix->numel * count);
    tt_check_status(TT_CPU, tt_cpu_half_dots(&dots));
}

/* a @ b + addend, for operands that dot, mv, mm or bmm has checked. `addend` may be NULL. Records nothing. */
static Tensor *multiply(Tensor *a, Tensor *b, const Tensor *addend)
{
    ProductJob job = {
        .dtype = is_real_gpu(a->device) ? a->dtype : tt_compute_dtype(a->dtype),
        .batch = a->ndim == 3 ? a->sizes[0] : 1,
        .rows = a->ndim > 1 ? a->sizes[a->ndim - 2] : 1,
        .depth = a->sizes[a->ndim - 1],
        .columns = b->ndim > 1 ? b->sizes[b->ndim - 1] : 1,
        .accumulates = addend,
    };
    const bool by_dots = goes_by_half_dots(&job, a, b);
    if (a->dtype == TT_BFLOAT16 && !by_dots && !is_real_gpu(a->device) && tt_cpu_prefers_bfloat16(&job))
        job.dtype = TT_BFLOAT16;
    const Shape sizes = product_sizes(a, b);
    Tensor *result = tt_allocate(tt_ints(&sizes), job.dtype, a->device);
    if (addend)
        tt_raw_copy(result, addend);
    else if (job.depth == 0)
        tt_raw_fill(result, tt_integer(0));
    if (result->numel > 0 && job.depth > 0) {
        if ((job.batch | job.rows | job.depth | job.columns) > INT_MAX)
            tt_unsupported("a matrix product with a size of 2**31 or more");
        job.output = tt_data(result);
        (by_dots ? multiply_by_half_dots : multiply_matrices)(&job, a, b);
    }
    return job.dtype == a->dtype ? result : tt_packed(result, a->dtype);
}

typedef struct {
    int first_factor; /* Which input `a` is: 1 if an addend comes before it. */
    bool column_major[2];
    Scalar beta, alpha;
} ProductState;

enum { FACTORS = 1, SLOT_COUNT = FACTORS + 2 }; /* Slot 0 would be the addend's, which is never saved. */

static Tensor *gradient_of_left(Tensor *grad, Tensor *b, bool column_major)
{
    if (b->ndim == 1)
        return grad->ndim == 0 ? tt_mul(grad, b) : tt_outer(grad, b);
    if (b->ndim == 3)
        return tt_bmm(grad, tt_transpose(b, 1, 2));
    return column_major ? tt_t(tt_mm(b, tt_t(grad))) : tt_mm(grad, tt_t(b));
}

static Tensor *gradient_of_right(Tensor *grad, Tensor *a, bool column_major)
{
    if (grad->ndim < 2)
        return grad->ndim == 0 ? tt_mul(grad, a) : tt_mv(tt_t(a), grad);
    if (a->ndim == 3)
        return tt_bmm(tt_transpose(a, 1, 2), grad);
    return column_major ? tt_t(tt_mm(tt_t(grad), a)) : tt_mm(tt_t(a), grad);
}

static Tensor *product_gradient(Node *node, int input, Tensor *grad)
{
    const ProductState *state = tt_state(node);
    const int factor = input - state->first_factor;
    if (factor < 0)
        return tt_scaled(grad, state->beta);
    Tensor *other = tt_saved(node, FACTORS + !factor);
    return tt_scaled(
        (factor == 0 ? gradient_of_left : gradient_of_right)(grad, other, state->column_major[factor]),
        state->alpha);
}

/* `addend` may be NULL. Returns the result. */
static Tensor *record(const Derivative *derivative, Tensor *result, Tensor *addend, Tensor *a, Tensor *b,
                      Scalar beta, Scalar alpha)
{
    Tensor *const inputs[] = {addend, a, b};
    Node *node = tt_record(derivative, result, sizeof(ProductState), inputs + !addend, addend ? 3 : 2);
    if (!node)
        return result;
    ProductState *state = tt_state(node);
    *state = (ProductState){.first_factor = addend != NULL, .beta = beta, .alpha = alpha};
    for (int factor = 0; factor < 2; factor++) {
        Tensor *t = inputs[1 + factor];
        state->column_major[factor] = t->ndim == 2 && t->strides[0] == 1 && t->strides[1] == t->sizes[0];
        if (tt_needs_gradient(node, state->first_factor + !factor))
            tt_save(node, FACTORS + factor, t);
    }
    return result;
}

/* With one term there is no sum that starts from +0, so the CPU's BLAS shows a -0 as it is. */
static bool is_outer_product(const Tensor *a, const Tensor *b)
{
    return b->ndim == 2 && b->sizes[0] == 1 && a->numel > 1 && b->numel > 1 && a->dtype >= TT_FLOAT32 &&
           a->device == TT_CPU;
}

static Tensor *product(const Derivative *derivative, Tensor *a, Tensor *b)
{
    Tensor *result =
        is_outer_product(a, b) ? tt_mul(tt_alias(a), tt_without_dim(b, 0, 0)) : multiply(a, b, NULL);
    if (!a->requires_grad && !b->requires_grad)
        return result;
    return record(derivative, result, NULL, a, b, tt_integer(0), tt_integer(1));
}

static Tensor *added_product(const Derivative *derivative, Tensor *input, Tensor *a, Tensor *b, Scalar beta,
                             Scalar alpha)
{
    const bool has_terms = a->numel > 0 && b->numel > 0;
    const bool widens = tt_is_floating(a->dtype) && b->ndim > 1;
    const DType factor_dtype = widens ? tt_compute_dtype(a->dtype) : a->dtype;
    if (has_terms) {
        tt_expect_fits(alpha, factor_dtype);
        tt_expect_fits(beta, factor_dtype);
    }
    if (!tt_is_floating(a->dtype)) {
        alpha = tt_cast(alpha, a->dtype);
        beta = tt_cast(beta, a->dtype);
    }
    Tensor *addend = tt_scalar_real(beta) == 0
                         ? NULL
                         : tt_scaled(tt_is_tracked(input) ? tt_alias(input) : input, beta),
           *result;
    if (tt_scalar_real(alpha) == 1 || !has_terms) {
        result = multiply(a, b, addend);
    } else {
        result = multiply(a, b, NULL);
        if (tt_scalar_real(alpha) == 0 && a->ndim == 2 && a->dtype >= TT_FLOAT32)
            tt_raw_fill(result, tt_integer(0)); /* BLAS then reads no factor, not even a NaN. */
        result = tt_scaled(result, alpha);
        result = addend ? tt_add(result, addend) : result;
    }
    return record(derivative, result, input, a, b, beta, alpha);
}

static void expect_addend(Tensor *input, Ints sizes)
{
    if (!tt_is_expandable(tt_sizes(input), sizes))
        tt_expand(input, sizes); /* Raises. */
}

/* The CPU multiplies all but bools; a GPU only floats. */
static void expect_kernel(const Tensor *t, const char *cpu_kernel, const char *gpu_kernel)
{
    if (t->device == TT_CPU ? t->dtype == TT_BOOL : !tt_is_floating(t->dtype))
        tt_lacks_kernel(t->device == TT_CPU ? cpu_kernel : gpu_kernel, t->dtype);
}

static const char *type_of(const Tensor *t)
{
    return tt_dtypes[t->dtype].scalar_name;
}

Tensor *tt_dot(Tensor *a, Tensor *b)
{
    static const Derivative derivative = {"DotBackward0", product_gradient, SLOT_COUNT};
    tt_expect_same_device(a, b, "tensor", "_dot");
    if (a->ndim != 1 || b->ndim != 1)
        tt_raise(TT_RUNTIME_ERROR, "1D tensors expected, but got %dD and %dD tensors", a->ndim, b->ndim);
    if (a->dtype != b->dtype)
        tt_raise(TT_RUNTIME_ERROR, "dot : expected both vectors to have same dtype, but found %s and %s",
                 type_of(a), type_of(b));
    if (a->numel != b->numel)
        tt_raise(TT_RUNTIME_ERROR,
                 "inconsistent tensor size, expected tensor [%1$" PRId64 "] and src [%2$" PRId64
                 "] to have the same number of elements, but got %1$" PRId64 " and %2$" PRId64
                 " elements respectively",
                 a->numel, b->numel);
    expect_kernel(a, "dot", "dot");
    return product(&derivative, a, b);
}

/* mv is addmv with an input of one number for each row, in the vector's dtype. */
static void check_mv(Ints input_sizes, DType input_dtype, const Tensor *matrix, const Tensor *vector)
{
    if (matrix->ndim != 2 || vector->ndim != 1 || input_sizes.count > 1)
        tt_raise(TT_RUNTIME_ERROR, "vector + matrix @ vector expected, got %d, %d, %d", input_sizes.count,
                 matrix->ndim, vector->ndim);
    const int64_t rows = input_sizes.count ? input_sizes.items[0] : 1;
    if (matrix->sizes[1] != vector->numel || (rows != matrix->sizes[0] && rows != 1))
        tt_raise(TT_RUNTIME_ERROR,
                 "size mismatch, got input (%" PRId64 "), mat (%" PRId64 "x%" PRId64 "), vec (%" PRId64 ")",
                 rows, matrix->sizes[0], matrix->sizes[1], vector->numel);
    if (input_dtype != matrix->dtype || matrix->dtype != vector->dtype)
        tt_raise(TT_RUNTIME_ERROR, "addmv input tensors must have the same dtype, but got %s, %s, and %s",
                 tt_dtypes[input_dtype].scalar_name, type_of(matrix), type_of(vector));
    if (matrix->numel > 0)
        expect_kernel(matrix, "addmv_impl_cpu", "addmv_impl_cuda");
}

Tensor *tt_mv(Tensor *matrix, Tensor *vector)
{
    static const Derivative derivative = {"MvBackward0", product_gradient, SLOT_COUNT};
    tt_expect_same_device(matrix, vector, "vec", "addmv_");
    check_mv(TT_INTS(tt_size(matrix, 0)), vector->dtype, matrix, vector);
    return product(&derivative, matrix, vector);
}

Tensor *tt_addmv(Tensor *input, Tensor *a, Tensor *b, Scalar beta, Scalar alpha)
{
    static const Derivative derivative = {"AddmvBackward0", product_gradient, SLOT_COUNT};
    tt_expect_same_device(input, a, "mat", "addmv");
    tt_expect_same_device(input, b, "vec", "addmv");
    check_mv(tt_sizes(input), input->dtype, a, b);
    expect_addend(input, TT_INTS(a->sizes[0]));
    return added_product(&derivative, input, a, b, beta, alpha);
}

static void expect_dtype_of_mat2(const char *name, const Tensor *t, const Tensor *mat2)
{
    if (t->dtype != mat2->dtype)
        tt_raise(TT_RUNTIME_ERROR, "%s and mat2 must have the same dtype, but got %s and %s", name,
                 type_of(t), type_of(mat2));
}

static void expect_factors_alike(const Tensor *a, const Tensor *b)
{
    if (a->dtype != b->dtype)
        tt_raise(TT_RUNTIME_ERROR, "expected %s to have the same dtype, but got: %s != %s",
                 a->device == TT_CPU ? "m1 and m2" : "mat1 and mat2", tt_dtypes[a->dtype].c_name,
                 tt_dtypes[b->dtype].c_name);
}

static void check_mm(const Tensor *a, const Tensor *b)
{
    if (a->sizes[1] != b->sizes[0])
        tt_raise(TT_RUNTIME_ERROR,
                 "mat1 and mat2 shapes cannot be multiplied (%" PRId64 "x%" PRId64 " and %" PRId64 "x%" PRId64
                 ")",
                 a->sizes[0], a->sizes[1], b->sizes[0], b->sizes[1]);
    expect_factors_alike(a, b);
    if (a->numel > 0 && b->numel > 0)
        expect_kernel(a, "addmm_impl_cpu_", "addmm_cuda");
}

Tensor *tt_mm(Tensor *a, Tensor *b)
{
    static const Derivative derivative = {"MmBackward0", product_gradient, SLOT_COUNT};
    tt_expect_same_device(a, b, "mat2", "mm");
    if (a->ndim != 2 || b->ndim != 2)
        tt_raise(TT_RUNTIME_ERROR, "%s must be a matrix", a->ndim != 2 ? "self" : "mat2");
    check_mm(a, b);
    return product(&derivative, a, b);
}

Tensor *tt_addmm(Tensor *input, Tensor *a, Tensor *b, Scalar beta, Scalar alpha)
{
    static const Derivative derivative = {"AddmmBackward0", product_gradient, SLOT_COUNT};
    tt_expect_same_device(input, a, "mat1", "addmm");
    tt_expect_same_device(input, b, "mat2", "addmm");
    expect_dtype_of_mat2("self", input, b);
    expect_dtype_of_mat2("mat1", a, b);
    if (a->ndim != 2 || b->ndim != 2)
        tt_raise(TT_RUNTIME_ERROR, "mat%d must be a matrix, got %d-D tensor", a->ndim != 2 ? 1 : 2,
                 a->ndim != 2 ? a->ndim : b->ndim);
    check_mm(a, b);
    expect_addend(input, TT_INTS(a->sizes[0], b->sizes[1]));
    return added_product(&derivative, input, a, b, beta, alpha);
}

static bool has_packed_matrices(const Tensor *t)
{
    return (t->strides[2] == 1 && (t->sizes[1] == 1 || t->strides[1] >= t->sizes[2])) ||
           (t->strides[1] == 1 && (t->sizes[2] == 1 || t->strides[2] >= t->sizes[1]));
}

/* PyTorch's CPU gives large matrices to BLAS all at once if it can, and else to mm or addmm one by one. */
static void expect_large_factors_alike(const Tensor *a, const Tensor *b, bool adds)
{
    if (b->dtype >= TT_FLOAT32 && has_packed_matrices(a) && has_packed_matrices(b))
        tt_expect_scalar_type(b->dtype, a->dtype);
    else if (adds)
        expect_dtype_of_mat2("mat1", a, b);
    else
        expect_factors_alike(a, b);
}

static void check_bmm(const Tensor *a, const Tensor *b, bool adds)
{
    if (a->ndim != 3 || b->ndim != 3)
        tt_raise(TT_RUNTIME_ERROR, "batch%d must be a 3D tensor", a->ndim != 3 ? 1 : 2);
    if (b->sizes[0] != a->sizes[0] || b->sizes[1] != a->sizes[2])
        tt_raise(TT_RUNTIME_ERROR,
                 "Expected size for first two dimensions of batch2 tensor to be: %s but got: %s.",
                 tt_ints_text(TT_INTS(a->sizes[0], a->sizes[2])), tt_ints_text((Ints){b->sizes, 2}));
    if (a->numel == 0 || b->numel == 0)
        return;
    enum { LARGE_PRODUCT = 400 };
    const bool is_large = (double)a->sizes[1] * a->sizes[2] * b->sizes[2] >= LARGE_PRODUCT;
    if (is_large && a->device == TT_CPU)
        expect_large_factors_alike(a, b, adds);
    expect_kernel(a, is_large ? "addmm_impl_cpu_" : adds ? "baddbmm" : "bmm", "baddbmm_cuda");
    tt_expect_scalar_type(a->dtype, b->dtype);
}

Tensor *tt_bmm(Tensor *a, Tensor *b)
{
    static const Derivative derivative = {"BmmBackward0", product_gradient, SLOT_COUNT};
    tt_expect_same_device(a, b, "mat2", "bmm");
    check_bmm(a, b, false);
    return product(&derivative, a->dtype == b->dtype ? a : tt_to(a, b->dtype, TT_NO_DEVICE), b);
}

Tensor *tt_baddbmm(Tensor *input, Tensor *a, Tensor *b, Scalar beta, Scalar alpha)
{
    static const Derivative derivative = {"BaddbmmBackward0", product_gradient, SLOT_COUNT};
    tt_expect_same_device(input, a, "batch1", "baddbmm");
    tt_expect_same_device(input, b, "batch2", "baddbmm");
    const int64_t batch = tt_size(a, 0), rows = tt_size(a, 1);
    expect_addend(input, TT_INTS(batch, rows, tt_size(b, 2)));
    if (input->dtype != a->dtype)
        tt_raise(TT_RUNTIME_ERROR, "Input dtypes must be the same, got: input %s, batch1: %s, batch2: %s",
                 tt_dtypes[input->dtype].c_name, tt_dtypes[a->dtype].c_name, tt_dtypes[b->dtype].c_name);
    check_bmm(a, b, true);
    if (a->dtype != b->dtype) /* Only empty factors get here, and then the second decides. */
        return tt_baddbmm(tt_to(input, b->dtype, TT_NO_DEVICE), tt_to(a, b->dtype, TT_NO_DEVICE), b, beta,
                          alpha);
    return added_product(&derivative, input, a, b, beta, alpha);
}
