/* Products of arrays, and numpy.linalg. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "bindings/numpy/internal.h"
#include "engine/linalg/lapack.h"
#include "interp/modules/modules.h"

/* Casts the operands to one dtype that the engine can multiply. Returns the result's. */
static DType unify(Tensor **operands, int count)
{
    DType dtype = TT_NO_DTYPE;
    for (int i = 0; i < count; i++)
        dtype = np_promote(dtype, operands[i]->dtype);
    for (int i = 0; i < count; i++)
        operands[i] = np_cast(operands[i], dtype == TT_BOOL ? TT_INT64 : dtype);
    return dtype;
}

static Tensor *multiply(Tensor *(*product)(Tensor *, Tensor *), Tensor *a, Tensor *b)
{
    Tensor *operands[] = {a, b};
    const DType dtype = unify(operands, 2);
    return np_cast(product(operands[0], operands[1]), dtype);
}

/* The dimension of a right operand that is summed over. */
static int summed_dim(const Tensor *b)
{
    return b->ndim > 1 ? b->ndim - 2 : 0;
}

static const char *remapped_text(const Tensor *t)
{
    Text *batch = tt_text();
    for (int dim = 0; dim < t->ndim - 2; dim++)
        tt_appendf(batch, "%ld,", t->sizes[dim]);
    return tt_format("%s->(%snewaxis,newaxis)", np_shape_text(tt_sizes(t)), batch->bytes);
}

Tensor *np_matmul(Tensor *a, Tensor *b)
{
    static const char signature[] = "(n?,k),(k,m?)->(n?,m?)";
    if (a->ndim == 0 || b->ndim == 0)
        tt_raise(
            TT_VALUE_ERROR,
            "matmul: Input operand %d does not have enough dimensions (has 0, gufunc core with signature %s "
            "requires 1)",
            a->ndim > 0, signature);
    if (tt_size(a, -1) != b->sizes[summed_dim(b)])
        tt_raise(
            TT_VALUE_ERROR,
            "matmul: Input operand 1 has a mismatch in its core dimension 0, with gufunc signature %s (size "
            "%ld is different from %ld)",
            signature, b->sizes[summed_dim(b)], tt_size(a, -1));
    if (!np_can_broadcast(tt_batch_sizes(a), tt_batch_sizes(b)))
        tt_raise(
            TT_VALUE_ERROR,
            "operands could not be broadcast together with remapped shapes [original->remapped]: %s %s  and "
            "requested shape (%ld,%ld)",
            remapped_text(a), remapped_text(b), tt_size(a, -2), tt_size(b, -1));
    return multiply(tt_matmul, a, b);
}

static Tensor *dot(Tensor *a, Tensor *b)
{
    const int b_dim = summed_dim(b);
    if (a->ndim == 0 || b->ndim == 0)
        return tt_mul(a, b);
    if (tt_size(a, -1) != b->sizes[b_dim])
        tt_raise(TT_VALUE_ERROR, "shapes %s and %s not aligned: %ld (dim %d) != %ld (dim %d)",
                 np_shape_text(tt_sizes(a)), np_shape_text(tt_sizes(b)), tt_size(a, -1), a->ndim - 1,
                 b->sizes[b_dim], b_dim);
    return tt_tensordot(a, b, TT_INTS(a->ndim - 1), TT_INTS(b_dim));
}

static Tensor *inner(Tensor *a, Tensor *b)
{
    return dot(a, a->ndim > 0 && b->ndim > 1 ? tt_movedim(b, TT_INTS(-1), TT_INTS(-2)) : b);
}

static Tensor *flat_dot(Tensor *a, Tensor *b)
{
    return dot(np_flat(a), np_reshape(b, TT_INTS(a->numel)));
}

static Tensor *outer(Tensor *a, Tensor *b)
{
    return tt_outer(np_flat(a), np_flat(b));
}

static Tensor *cross(Tensor *a, Tensor *b)
{
    if (a->ndim == 0 || b->ndim == 0)
        tt_raise(TT_VALUE_ERROR, "At least one array has zero dimension");
    if (tt_size(a, -1) != 3 || tt_size(b, -1) != 3)
        tt_raise(TT_VALUE_ERROR,
                 "Both input arrays must be (arrays of) 3-dimensional vectors, but they are %ld and %ld "
                 "dimensional instead.",
                 tt_size(a, -1), tt_size(b, -1));
    Tensor *operands[] = {a, b};
    np_broadcast(operands, 2, NULL);
    const Tensors spread = tt_broadcast_tensors(operands, 2);
    return tt_cross_in_steps(spread.items[0], spread.items[1], spread.items[0]->ndim - 1);
}

static Tensor *kron(Tensor *a, Tensor *b)
{
    return tt_kron(tt_contiguous(a), tt_contiguous(b));
}

static Value bind_product(const Arg *arg)
{
    return np_result(
        multiply((Tensor * (*)(Tensor *, Tensor *)) py_variant(arg), arg[0].object, arg[1].object));
}

static Ints listed_axes(Value axes)
{
    const Tensor *t = tt_on_host(np_flat(np_forward(np_as_integers(axes))), TT_INT64);
    tt_expect_few_dims(t->numel);
    return (Ints){(const int64_t *)tt_data(t), (int)t->numel};
}

static Value bind_tensordot(const Arg *arg)
{
    Tensor *operands[] = {arg[0].object, arg[1].object};
    const Value axes = arg[2].value;
    const bool is_count = !py_is_iterable(axes);
    if (!is_count && py_length(axes) != 2)
        tt_unsupported("numpy.tensordot with these axes");
    const Ints given[] = {listed_axes(is_count ? NP_CALL("arange", py_unary(PY_NEGATE, axes), py_int(0))
                                               : py_get_item(axes, py_int(0))),
                          listed_axes(is_count ? NP_CALL("arange", axes) : py_get_item(axes, py_int(1)))};
    bool agree = given[0].count == given[1].count;
    for (int i = 0; agree && i < given[0].count; i++) {
        for (int side = 0; side < 2; side++)
            if (given[side].items[i] < -operands[side]->ndim || given[side].items[i] >= operands[side]->ndim)
                tt_raise(TT_INDEX_ERROR, "tuple index out of range");
        agree = tt_size(operands[0], given[0].items[i]) == tt_size(operands[1], given[1].items[i]);
    }
    if (!agree)
        tt_raise(TT_VALUE_ERROR, "shape-mismatch for sum");
    const char *const repeated = "duplicate axes are not allowed in tensordot";
    const Shape a_dims = np_axes(given[0], operands[0]->ndim, repeated),
                b_dims = np_axes(given[1], operands[1]->ndim, repeated);
    const DType dtype = unify(operands, 2);
    return np_array(
        np_copy(tt_tensordot(operands[0], operands[1], tt_ints(&a_dims), tt_ints(&b_dims)), dtype, 'C'));
}

static Value bind_trace(const Arg *arg)
{
    Tensor *t = arg[0].object;
    if (t->ndim < 2)
        tt_raise(TT_VALUE_ERROR, "diag requires an array of at least two dimensions");
    Tensor *diagonal = tt_diagonal(t, arg[1].integer, np_named_axis("axis1", arg[2].integer, t->ndim),
                                   np_named_axis("axis2", arg[3].integer, t->ndim));
    return np_result(np_sum(diagonal, TT_INTS(-1), false, TT_NO_DTYPE));
}

static void expect_ranks(const char *subscripts, const TensorList *operands)
{
    for (int i = 0; i < operands->count && *subscripts && *subscripts != '-'; i++) {
        int letters = 0;
        bool has_ellipsis = false;
        for (; *subscripts && !strchr(",-", *subscripts); subscripts++) {
            letters += !strchr(". ", *subscripts);
            has_ellipsis |= *subscripts == '.';
        }
        subscripts += *subscripts == ',';
        if (letters > operands->items[i]->ndim)
            tt_raise(TT_VALUE_ERROR,
                     "einstein sum subscripts string contains too many subscripts for operand %d", i);
        if (letters < operands->items[i]->ndim && !has_ellipsis)
            tt_raise(TT_VALUE_ERROR, "operand has more dimensions than subscripts given in einstein sum, but "
                                     "no '...' ellipsis provided to broadcast the extra dimensions.");
    }
}

/* The letters in the order of NumPy's loops: the result's, and then the others as in the alphabet. */
static const char *loop_letters(const char *subscripts)
{
    const char *arrow = strstr(subscripts, "->");
    Text *letters = tt_text();
    tt_append(letters, arrow ? arrow + strlen("->") : "");
    for (int summed = !!arrow; summed < 2; summed++)
        for (int letter = 'A'; letter <= 'z'; letter++) {
            const char *first = strchr(subscripts, letter);
            if (first && !strchr(letters->bytes, letter) && (summed || !strchr(first + 1, letter)))
                tt_appendf(letters, "%c", letter);
        }
    return letters->bytes;
}

/* For subscripts without spaces or an ellipsis, whose ranks are right. */
static void expect_equal_sizes(const char *subscripts, const TensorList *operands)
{
    const char *letters = loop_letters(subscripts);
    int64_t *sizes = tt_scratch_zeroed(strlen(letters) + 1, sizeof(int64_t));
    Text *shapes = tt_text();
    bool agree = true;
    for (int i = 0; i < operands->count && *subscripts && *subscripts != '-'; i++) {
        const Tensor *t = operands->items[i];
        Text *remapped = tt_text();
        for (int loop = 0; letters[loop]; loop++) {
            const char *place = memchr(subscripts, letters[loop], (size_t)t->ndim);
            const int64_t size = place ? t->sizes[place - subscripts] : 1;
            agree &= size == 1 || !sizes[loop] || sizes[loop] == size;
            sizes[loop] = size == 1 ? sizes[loop] : size;
            if (place)
                tt_appendf(remapped, remapped->length ? ",%ld" : "%ld", size);
            else if (remapped->length)
                tt_append(remapped, ",newaxis");
        }
        tt_appendf(shapes, "%s->(%s%s) ", np_shape_text(tt_sizes(t)), remapped->bytes, letters[1] ? "" : ",");
        subscripts += t->ndim + (subscripts[t->ndim] == ',');
    }
    if (!agree)
        tt_raise(TT_VALUE_ERROR,
                 "operands could not be broadcast together with remapped shapes [original->remapped]: %s",
                 shapes->bytes);
}

static Value bind_einsum(const Arg *arg)
{
    TensorList *list = np_as_arrays(arg[1].value);
    expect_ranks(arg[0].string, list);
    if (!strpbrk(arg[0].string, ". "))
        expect_equal_sizes(arg[0].string, list);
    const DType dtype = unify(list->items, list->count);
    if (!tt_is_floating(dtype)) /* The engine's sums are int64, and its products need equal dtypes. */
        for (int i = 0; i < list->count; i++)
            list->items[i] = np_cast(list->items[i], TT_INT64);
    Tensor *result = np_cast(tt_einsum(arg[0].string, list->items, list->count), dtype);
    for (int i = 0; i < list->count; i++)
        if (list->items[i]->numel == 0) /* No term is formed, not even one with a NaN. */
            result = tt_zeros_like(result);
    return np_result(result);
}

const Binding np_products[] = {
    {"dot(Array a, Array b, Out? out=None)", bind_product, AS_BOTH, "The product of vectors or of matrices.",
     (intptr_t)dot},
    {"vdot(Array a, Array b, /)", bind_product, AS_FUNCTION, "The dot product of the flattened arrays.",
     (intptr_t)flat_dot},
    {"inner(Array a, Array b, /)", bind_product, AS_FUNCTION, "Sums products over the last dimensions.",
     (intptr_t)inner},
    {"outer(Array a, Array b, Out? out=None)", bind_product, AS_FUNCTION, "Every product of two elements.",
     (intptr_t)outer},
    {"kron(Array a, Array b)", bind_product, AS_FUNCTION | ENDS_IN_VIEW, "The Kronecker product.",
     (intptr_t)kron},
    {"cross(Array a, Array b)", bind_product, AS_FUNCTION | ENDS_IN_VIEW, "The cross product.",
     (intptr_t)cross},
    {"tensordot(Array a, Array b, object axes=2)", bind_tensordot, AS_FUNCTION | ENDS_IN_VIEW,
     "Sums products over pairs of axes."},
    {"trace(Array a, int offset=0, int axis1=0, int axis2=1)", bind_trace, AS_BOTH, "The sum of a diagonal."},
    {"einsum(str subscripts, *operands)", bind_einsum, AS_FUNCTION, "Sums products as the subscripts say."},
    {0},
};

static Tensor *matrices(Tensor *t)
{
    if (t->ndim < 2)
        np_raise(NP_LINALG_ERROR,
                 tt_format("%d-dimensional array given. Array must be at least two-dimensional", t->ndim));
    return t;
}

static Tensor *square_matrices(Tensor *t)
{
    if (tt_size(matrices(t), -1) != tt_size(t, -2))
        np_raise(NP_LINALG_ERROR, "Last 2 dimensions of the array must be square");
    return t;
}

/* NumPy factorises in float64, and rounds the result to this. */
static DType linalg_dtype(const Tensor *t)
{
    if (t->dtype == TT_FLOAT16)
        tt_raise(TT_TYPE_ERROR, "array type float16 is unsupported in linalg");
    return np_float64_unless_floating(t->dtype);
}

static Tensor *invertible(Tensor *t)
{
    t = np_cast(square_matrices(t), TT_FLOAT64);
    if (!np_all(tt_slogdet(t).first))
        np_raise(NP_LINALG_ERROR, "Singular matrix");
    return t;
}

static Value bind_inv(const Arg *arg)
{
    const DType dtype = linalg_dtype(square_matrices(arg[0].object));
    return np_array(np_copy(tt_inverse(invertible(arg[0].object)), dtype, 'C'));
}

static Value bind_det(const Arg *arg)
{
    Tensor *determinant = tt_det(np_cast(square_matrices(arg[0].object), TT_FLOAT64));
    return np_result(np_cast(determinant, linalg_dtype(arg[0].object)));
}

static Value bind_solve(const Arg *arg)
{
    Tensor *a = square_matrices(arg[0].object), *b = arg[1].object;
    const DType dtype = np_promote(linalg_dtype(a), linalg_dtype(b));
    const char *signature = b->ndim == 1 ? "(m,m),(m)->(m)" : "(m,m),(m,n)->(m,n)";
    if (b->ndim == 0)
        tt_raise(TT_VALUE_ERROR,
                 "solve: Input operand 1 does not have enough dimensions (has 0, gufunc core with signature "
                 "%s requires 2)",
                 signature);
    if (b->sizes[summed_dim(b)] != tt_size(a, -1))
        tt_raise(TT_VALUE_ERROR,
                 "solve%s: Input operand 1 has a mismatch in its core dimension 0, with gufunc signature %s "
                 "(size %ld is different from %ld)",
                 b->ndim == 1 ? "1" : "", signature, b->sizes[summed_dim(b)], tt_size(a, -1));
    while (b->ndim > 1 && b->ndim < a->ndim) /* Or it could be taken for a batch of vectors. */
        b = tt_unsqueeze(b, 0);
    return np_array(np_copy(tt_solve(invertible(a), np_cast(b, TT_FLOAT64), true), dtype, 'C'));
}

static Value bind_matrix_power(const Arg *arg)
{
    Tensor *t = square_matrices(arg[0].object);
    if (arg[1].integer < 0)
        return np_array(tt_matrix_power(invertible(t), arg[1].integer));
    return np_array(np_cast(
        tt_matrix_power(np_cast(t, t->dtype == TT_BOOL ? TT_FLOAT64 : t->dtype), arg[1].integer), t->dtype));
}

static Tensor *decomposable(Tensor *t)
{
    if (!np_all(tt_isfinite(t)))
        tt_unsupported("decomposing an array that is not finite");
    return np_cast(matrices(t), linalg_dtype(t));
}

/* NumPy decomposes in float64, and rounds what comes out. */
static Tensor *widened(Tensor *t)
{
    return np_cast(decomposable(t), TT_FLOAT64);
}

static Value named_arrays(const char *name, const char *fields, Tensors parts, Tensor *input)
{
    const Value items = py_list(NULL, 0);
    for (int i = 0; i < parts.count; i++)
        py_list_append(items, np_result(np_copy(parts.items[i], linalg_dtype(input), 'C')));
    const Value class = py_call_method(py_object(&py_collections_module), PY_NAME("namedtuple"),
                                       PY_CALL(py_str(name), py_str(fields)));
    return py_call_method(class, PY_NAME("_make"), PY_CALL(items));
}

static Value bind_svd(const Arg *arg)
{
    const Singular factors = tt_lapack_svd(widened(arg[0].object), !arg[2].flag  ? TT_ONLY_VALUES
                                                                   : arg[1].flag ? TT_FULL_SVD
                                                                                 : TT_REDUCED_SVD);
    if (!arg[2].flag)
        return np_array(np_cast(factors.s, linalg_dtype(arg[0].object)));
    return named_arrays("SVDResult", "U S Vh", (Tensors){(Tensor *[]){factors.u, factors.s, factors.vh}, 3},
                        arg[0].object);
}

static Value bind_qr(const Arg *arg)
{
    const TensorPair factors = tt_lapack_qr(widened(arg[0].object), TT_REDUCED_QR);
    return named_arrays("QRResult", "Q R", (Tensors){(Tensor *[]){factors.first, factors.second}, 2},
                        arg[0].object);
}

static Value bind_eigh(const Arg *arg)
{
    const TensorPair factors =
        tt_lapack_eigh(widened(square_matrices(arg[0].object)), false, py_variant(arg));
    if (!py_variant(arg))
        return np_array(np_cast(factors.first, linalg_dtype(arg[0].object)));
    return named_arrays("EighResult", "eigenvalues eigenvectors",
                        (Tensors){(Tensor *[]){factors.first, factors.second}, 2}, arg[0].object);
}

static Value bind_pinv(const Arg *arg)
{
    return np_array(np_cast(tt_pseudo_inverse(widened(arg[0].object), (RankTolerance){0, 1e-15}),
                            linalg_dtype(arg[0].object)));
}

static Value bind_matrix_rank(const Arg *arg)
{
    Tensor *t = decomposable(tt_at_least(arg[0].object, 2));
    return np_result(tt_matrix_rank(t, (RankTolerance){arg[1].real, py_given(arg[1]) ? 0 : -1}));
}

static Value bind_slogdet(const Arg *arg)
{
    const TensorPair parts = tt_slogdet(widened(square_matrices(arg[0].object)));
    return named_arrays("SlogdetResult", "sign logabsdet",
                        (Tensors){(Tensor *[]){parts.first, parts.second}, 2}, arg[0].object);
}

static Value bind_svdvals(const Arg *arg)
{
    return np_array(
        np_cast(tt_lapack_svd(widened(arg[0].object), TT_ONLY_VALUES).s, linalg_dtype(arg[0].object)));
}

static void try_cholesky(void *matrices)
{
    tt_lapack_cholesky(matrices, false, "linalg.cholesky");
}

static Value bind_cholesky(const Arg *arg)
{
    Tensor *t = widened(square_matrices(arg[0].object));
    if (py_catch(try_cholesky, t, py_exception_type("RuntimeError")))
        np_raise(NP_LINALG_ERROR, "Matrix is not positive definite");
    return np_array(
        np_copy(tt_lapack_cholesky(t, false, "linalg.cholesky"), linalg_dtype(arg[0].object), 'C'));
}

Value np_least_squares(Tensor *a, Tensor *b, double tolerance)
{
    Tensor *sides = b->ndim == 1 ? tt_unsqueeze(b, 1) : b;
    if (a->ndim != 2 || sides->ndim != 2)
        np_raise(NP_LINALG_ERROR, tt_format("%d-dimensional array given. Array must be two-dimensional",
                                            a->ndim != 2 ? a->ndim : b->ndim));
    if (a->sizes[0] != b->sizes[0])
        np_raise(NP_LINALG_ERROR, "Incompatible dimensions");
    const DType dtype = np_promote(linalg_dtype(a), linalg_dtype(b));
    if (a->numel == 0 || b->numel == 0)
        tt_unsupported("numpy.linalg.lstsq of an empty array");
    a = widened(a);
    sides = widened(sides);
    const Singular factors = tt_lapack_svd(a, TT_REDUCED_SVD);
    const int64_t rank =
        tt_item(
            tt_count_nonzero(tt_gt(factors.s, tt_mul(tt_max(factors.s), tt_constant(tolerance))), TT_NO_INTS))
            .integer;
    Tensor *shares = tt_div(tt_mm(tt_t(tt_narrow(factors.u, 1, 0, rank)), sides),
                            tt_unsqueeze(tt_narrow(factors.s, 0, 0, rank), 1));
    Tensor *x = tt_mm(tt_t(tt_narrow(factors.vh, 0, 0, rank)), shares);
    Tensor *residuals = rank == a->sizes[1] && rank < a->sizes[0]
                            ? np_sum(tt_square(tt_sub(tt_mm(a, x), sides)), TT_INTS(0), false, TT_NO_DTYPE)
                            : np_counting(0);
    return PY_TUPLE(np_array(np_copy(b->ndim == 1 ? tt_squeeze(x, 1) : x, dtype, 'C')),
                    np_array(np_cast(residuals, dtype)), np_result(np_number(tt_integer(rank), TT_INT32)),
                    np_array(np_cast(factors.s, dtype)));
}

static Value bind_lstsq(const Arg *arg)
{
    Tensor *a = arg[0].object;
    const double longest = a->ndim == 2 ? fmax((double)a->sizes[0], (double)a->sizes[1]) : 0;
    const double asked = py_given(arg[2]) ? arg[2].real : DBL_EPSILON * longest;
    /* LAPACK takes its own precision for any other. */
    const Value results =
        np_least_squares(a, arg[1].object, asked > 0 && asked < 1 ? asked : DBL_EPSILON / 2);
    Value *items = py_sequence(results)->items;
    for (int i = 0; i < 2 && py_as_tensor(arg[1].value); i++)
        py_store(&items[i], np_back_to_tensor(items[i]));
    return results;
}

static Value bind_multi_dot(const Arg *arg)
{
    TensorList *factors = arg[0].object;
    if (factors->count < 2)
        tt_raise(TT_VALUE_ERROR, "Expecting at least two arrays.");
    for (int i = 0; i < factors->count; i++) {
        const Tensor *t = factors->items[i];
        if (t->dtype != factors->items[0]->dtype ||
            (t->ndim != 2 && (t->ndim != 1 || (i > 0 && i < factors->count - 1))))
            tt_unsupported("numpy.linalg.multi_dot of anything but matrices of one dtype");
    }
    Tensor *product = factors->items[0];
    for (int i = 1; i < factors->count; i++)
        product = multiply(dot, product, factors->items[i]);
    return np_result(product);
}

static Value bind_norm(const Arg *arg)
{
    enum { INPUT, ORDER, AXIS, KEEPDIMS };
    Tensor *t = arg[INPUT].object;
    t = np_cast(t, np_float64_unless_floating(t->dtype));
    const Shape dims = np_axes(arg[AXIS].ints, t->ndim, "Duplicate axes given.");
    if (dims.count != 1 && dims.count != 2 && (py_given(arg[ORDER]) || py_given(arg[AXIS])))
        tt_raise(TT_VALUE_ERROR, "Improper number of dimensions to norm.");
    const bool is_named = py_is_str(arg[ORDER].value);
    if (is_named && dims.count == 1)
        tt_raise(TT_VALUE_ERROR, "Invalid norm order '%s' for vectors", py_chars(arg[ORDER].value));
    if (is_named && py_name_of(arg[ORDER].value) == PY_NAME("nuc"))
        return np_result(tt_nuclear_norm(t, tt_ints(&dims), arg[KEEPDIMS].flag, TT_NO_DTYPE));
    if (is_named && !tt_is_among(py_chars(arg[ORDER].value), "fro f"))
        tt_raise(TT_VALUE_ERROR, "Invalid norm order for matrices.");
    if (is_named || !py_given(arg[ORDER]))
        return np_result(tt_sqrt(np_sum(tt_square(t), tt_ints(&dims), arg[KEEPDIMS].flag, TT_NO_DTYPE)));
    return np_result((dims.count == 1 ? tt_vector_norm : tt_matrix_norm)(
        t, py_as_double(arg[ORDER].value), tt_ints(&dims), arg[KEEPDIMS].flag, TT_NO_DTYPE));
}

static void define_linalg(Members *linalg)
{
    static const Binding functions[] = {
        {"norm(Array x, object ord=None, Axes? axis=None, bool keepdims=False)", bind_norm, 0,
         "The length of a vector, or the size of a matrix."},
        {"inv(Array a)", bind_inv, KEEPS_TENSOR, "The inverse of a matrix."},
        {"det(Array a)", bind_det, 0, "The determinant."},
        {"solve(Array a, Array b)", bind_solve, 0, "The x for which a @ x is b."},
        {"matrix_power(Array a, int n)", bind_matrix_power, 0, "A matrix multiplied by itself n times."},
        {"svd(Array a, bool full_matrices=True, bool compute_uv=True)", bind_svd, 0,
         "Writes a matrix as U @ diag(S) @ Vh."},
        {"qr(Array a)", bind_qr, 0, "Writes a matrix as Q @ R, where R is upper triangular."},
        {"eigh(Array a)", bind_eigh, 0, "The eigenvalues and eigenvectors of a symmetric matrix.", true},
        {"eigvalsh(Array a)", bind_eigh, 0, "The eigenvalues of a symmetric matrix."},
        {"slogdet(Array a)", bind_slogdet, 0, "The determinant's sign, and the logarithm of its magnitude."},
        {"svdvals(Array x, /)", bind_svdvals, 0, "The singular values."},
        {"cholesky(Array a, /)", bind_cholesky, KEEPS_TENSOR,
         "The lower triangular L for which L @ L.T is the matrix."},
        {"lstsq(Array a, Array b, float? rcond=None)", bind_lstsq, 0,
         "The x that brings a @ x closest to b, the residuals, a's rank and its singular values."},
        {"multi_dot(Arrays arrays)", bind_multi_dot, 0, "The product of several matrices."},
        {"pinv(Array a)", bind_pinv, 0, "The pseudo-inverse, which a matrix of any shape has."},
        {"matrix_rank(Array A, float? tol=None)", bind_matrix_rank, 0,
         "How many of a matrix's rows are independent."},
        {0},
    };
    py_define_functions(linalg, functions, &numpy_dialect);
    py_define(linalg, "LinAlgError", py_object(np_error_class(NP_LINALG_ERROR)));
}

Module np_linalg_module = {PY_STATIC_MODULE, .name = "numpy.linalg", .define = define_linalg};
