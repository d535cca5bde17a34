/* The decompositions of torch.linalg and what is built on them, with the older names that torch has. */
#include "bindings/torch/decompositions.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "bindings/exotic/exotic.h"
#include "bindings/objects.h"
#include "bindings/torch/results.h"
#include "engine/autograd/autograd.h"
#include "engine/create/create.h"
#include "engine/elementwise/elementwise.h"
#include "engine/linalg/decompositions.h"
#include "engine/linalg/lapack.h"
#include "runtime/memory.h"

static Value bind_svd(const Arg *arg)
{
    const Singular factors = tt_svd(arg[0].object, arg[1].flag ? TT_FULL_SVD : TT_REDUCED_SVD);
    return py_named_results("linalg_svd", "U S Vh", (Tensor *[]){factors.u, factors.s, factors.vh});
}

static Value bind_old_svd(const Arg *arg)
{
    enum { INPUT, SOME, COMPUTE_UV };
    Singular factors =
        tt_svd(arg[INPUT].object, arg[SOME].flag && arg[COMPUTE_UV].flag ? TT_REDUCED_SVD : TT_FULL_SVD);
    if (!arg[COMPUTE_UV].flag)
        factors = (Singular){tt_zeros_like(factors.u), factors.s, tt_zeros_like(factors.vh)};
    return py_named_results("svd", "U S V", (Tensor *[]){factors.u, factors.s, tt_transposed(factors.vh)});
}

static Value bind_svdvals(const Arg *arg)
{
    return py_tensor(tt_svd(arg[0].object, TT_ONLY_VALUES).s);
}

static Value bind_qr(const Arg *arg)
{
    static const char *const modes[] = {"reduced", "complete", "r"};
    for (size_t mode = 0; mode < TT_COUNT(modes); mode++)
        if (strcmp(arg[1].string, modes[mode]) == 0)
            return py_named_pair("linalg_qr", "Q R", tt_qr(arg[0].object, (QrMode)mode));
    tt_raise(TT_RUNTIME_ERROR,
             "qr received unrecognized mode '%s' but expected one of 'reduced' (default), 'r', or 'complete'",
             arg[1].string);
}

static void warn_of_old_name(OnceOnly which, const char *name, const char *advice)
{
    warn_once(
        which,
        tt_format(
            "torch.%s is deprecated in favor of torch.linalg.%s and will be removed in a future PyTorch "
            "release.\n%s",
            name, name, advice));
}

static Value bind_old_qr(const Arg *arg)
{
    warn_of_old_name(OF_OLD_QR, "qr",
                     "The boolean parameter 'some' has been replaced with a string parameter 'mode'.\n"
                     "Q, R = torch.qr(A, some)\nshould be replaced with\n"
                     "Q, R = torch.linalg.qr(A, 'reduced' if some else 'complete')");
    return py_named_pair("qr", "Q R", tt_qr(arg[0].object, arg[1].flag ? TT_REDUCED_QR : TT_COMPLETE_QR));
}

enum { ONLY_VALUES, WITH_VECTORS };

static Value bind_eigh(const Arg *arg)
{
    const bool reads_upper = strcasecmp(arg[1].string, "U") == 0;
    if (!reads_upper && strcasecmp(arg[1].string, "L") != 0)
        tt_raise(TT_RUNTIME_ERROR, "Expected UPLO argument to be 'L' or 'U', but got %s", arg[1].string);
    const TensorPair factors = tt_eigh(arg[0].object, reads_upper, py_variant(arg) == WITH_VECTORS);
    return py_variant(arg) == WITH_VECTORS ? py_named_pair("linalg_eigh", "eigenvalues eigenvectors", factors)
                                           : py_tensor(factors.first);
}

static Value bind_eig(const Arg *arg)
{
    Tensor *t = arg[0].object;
    if (!tt_is_floating(t->dtype))
        tt_raise(TT_RUNTIME_ERROR, "Unknown Complex ScalarType for %s", tt_dtypes[t->dtype].scalar_name);
    tt_expect_square(t, py_variant(arg) == WITH_VECTORS ? "linalg.eig" : "linalg.eigvals");
    if (tt_is_tracked(t))
        tt_unsupported("complex tensors with gradients");
    const Eigensystem found = tt_lapack_eig(t, py_variant(arg) == WITH_VECTORS);
    const Value values = complex_of(found.values.first, found.values.second);
    if (py_variant(arg) == ONLY_VALUES)
        return values;
    return as_named_results("linalg_eig", "eigenvalues eigenvectors",
                            PY_TUPLE(values, complex_of(found.vectors.first, found.vectors.second)));
}

static Value bind_cholesky(const Arg *arg)
{
    return py_tensor(tt_cholesky(arg[0].object, arg[1].flag, "linalg.cholesky"));
}

static Value bind_old_cholesky(const Arg *arg)
{
    warn_of_old_name(
        OF_OLD_CHOLESKY, "cholesky",
        "L = torch.cholesky(A)\nshould be replaced with\nL = torch.linalg.cholesky(A)\nand\n"
        "U = torch.cholesky(A, upper=True)\nshould be replaced with\nU = torch.linalg.cholesky(A).mH\n"
        "This transform will produce equivalent results for all valid (symmetric positive definite) "
        "inputs.");
    return py_tensor(
        tt_rename_grad_fn(tt_cholesky(arg[0].object, arg[1].flag, "cholesky"), "CholeskyBackward0"));
}

/* Of a row whose parameters after the matrix are atol and rtol. */
static RankTolerance tolerance_of(const Arg *arg)
{
    return (RankTolerance){arg[1].real, py_given(arg[2]) ? fmax(arg[2].real, 0) : -1};
}

/* Under `hermitian` only the lower triangle is read. */
static Tensor *matrix_of(Tensor *t, Arg hermitian)
{
    if (!hermitian.flag)
        return t;
    tt_expect_square(t, "linalg.eigh");
    if (!tt_is_tracked(t))
        return tt_add(tt_tril(t, 0), tt_transposed(tt_tril(t, -1)));
    if (!tt_allclose(t, tt_transposed(t), 1e-5, 1e-8, false))
        tt_unsupported("the gradient under hermitian=True of a matrix that is not symmetric");
    return t;
}

static Value bind_matrix_rank(const Arg *arg)
{
    return py_tensor(tt_matrix_rank(matrix_of(arg[0].object, arg[3]), tolerance_of(arg)));
}

static Value bind_rank_above(const Arg *arg)
{
    return py_tensor(tt_matrix_rank(matrix_of(arg[0].object, arg[2]), (RankTolerance){arg[1].real, 0}));
}

static Value bind_pinv(const Arg *arg)
{
    return py_tensor(tt_pseudo_inverse(matrix_of(arg[0].object, arg[3]), tolerance_of(arg)));
}

/* The variant says that the row has `hermitian`. */
static Value bind_pinverse(const Arg *arg)
{
    Tensor *t = py_variant(arg) ? matrix_of(arg[0].object, arg[2]) : arg[0].object;
    return py_tensor(tt_pseudo_inverse(t, (RankTolerance){0, fmax(arg[1].real, 0)}));
}

/* A copy that lies where LAPACK leaves a solution: at the top of columns of that height. */
static Tensor *in_columns_of(Tensor *x, int64_t height)
{
    Shape sizes = tt_shape(tt_sizes(tt_transposed(x)));
    sizes.items[sizes.count - 1] = height;
    Tensor *room = tt_transposed(tt_zeros(tt_ints(&sizes), x->dtype, x->device));
    return tt_copy_into(tt_alias(tt_narrow(room, -2, 0, tt_size(x, -2))), x);
}

/* LAPACK's drivers differ in how they find the rank, and in which of the results they leave empty. */
static Value fitted(Tensor *a, Tensor *sides, bool are_vectors, RankTolerance tolerance, const char *driver)
{
    if (!tt_is_among(driver, "gels gelsy gelsd gelss"))
        tt_raise(TT_RUNTIME_ERROR,
                 "torch.linalg.lstsq: parameter `driver` should be one of (gels, gelsy, gelsd, gelss)");
    const bool assumes_full_rank = !strcmp(driver, "gels"), uses_svd = tt_is_among(driver, "gelsd gelss");
    const TensorPair found = uses_svd ? (TensorPair){tt_matmul(tt_pseudo_inverse(a, tolerance), sides),
                                                     tt_matrix_rank(a, tolerance)}
                                      : tt_least_squares(a, sides, tolerance);
    Tensor *x = found.first, *rank = found.second;
    const int64_t rows = tt_size(a, -2), columns = tt_size(a, -1);
    const bool has_full_rank =
        tt_item(tt_all(tt_eq(rank, tt_whole(rows < columns ? rows : columns)), TT_NO_INTS, false)).integer;
    if (assumes_full_rank && !has_full_rank)
        tt_unsupported("torch.linalg.lstsq by gels, of a matrix that lacks full rank");
    Tensor *residuals =
        (assumes_full_rank || uses_svd) && has_full_rank && rows > columns
            ? tt_sum(tt_square(tt_sub(tt_matmul(a, x), sides)), TT_INTS(-2), false, TT_NO_DTYPE)
            : tt_clone(tt_narrow(tt_flatten(x, 0, -1), 0, 0, 0));
    x = are_vectors ? tt_clone(tt_squeeze(x, -1)) : in_columns_of(x, rows > columns ? rows : columns);
    return py_named_results("linalg_lstsq", "solution residuals rank singular_values",
                            (Tensor *[]){tt_rename_grad_fn(x, "LinalgLstsqBackward0"),
                                         tt_rename_grad_fn(residuals, "LinalgLstsqBackward0"),
                                         assumes_full_rank ? tt_zeros(TT_INTS(0), TT_INT64, a->device) : rank,
                                         uses_svd ? tt_svd(tt_detach(a), TT_ONLY_VALUES).s
                                                  : tt_zeros(TT_INTS(0), a->dtype, a->device)});
}

static Value bind_lstsq(const Arg *arg)
{
    Tensor *a = arg[0].object, *b = arg[1].object;
    if (a->ndim < 2)
        tt_raise(TT_RUNTIME_ERROR, "torch.linalg.lstsq: input must have at least 2 dimensions.");
    if (b->ndim == 0)
        tt_raise(TT_RUNTIME_ERROR, "torch.linalg.lstsq: other must have at least 1 dimension.");
    if (a->dtype != b->dtype)
        tt_raise(TT_RUNTIME_ERROR,
                 "torch.linalg.lstsq: Expected input and other to have the same dtype, but got input's dtype "
                 "%s and other's dtype %s",
                 tt_dtypes[a->dtype].scalar_name, tt_dtypes[b->dtype].scalar_name);
    const bool has_vectors = b->ndim == a->ndim - 1;
    Tensor *sides = has_vectors ? tt_unsqueeze(b, -1) : b;
    if (sides->ndim != a->ndim || tt_size(a, -2) != tt_size(sides, -2))
        tt_raise(TT_RUNTIME_ERROR, "torch.linalg.lstsq: input.size(-2) should match other.size(-2)");
    const RankTolerance tolerance = {0, py_given(arg[2]) ? arg[2].real : -1};
    return fitted(a, sides, has_vectors, tolerance, py_given(arg[3]) ? arg[3].string : "gelsy");
}

static Value bind_cond(const Arg *arg)
{
    Tensor *t = arg[0].object;
    const double order = py_given(arg[1]) ? arg[1].real : 2;
    if (t->ndim >= 2 && t->numel == 0)
        return py_tensor(tt_zeros(tt_batch_sizes(t), t->dtype, t->device));
    if (fabs(order) == 2) {
        Tensor *values = tt_svd(t, TT_ONLY_VALUES).s;
        Tensor *largest = tt_narrow(values, -1, 0, 1), *smallest = tt_narrow(values, -1, -1, 1);
        return py_tensor(tt_squeeze(order > 0 ? tt_div(largest, smallest) : tt_div(smallest, largest), -1));
    }
    if (!tt_item(tt_all(tt_slogdet(tt_detach(t)).first, TT_NO_INTS, false)).integer)
        tt_unsupported("torch.linalg.cond of a singular matrix, in this norm");
    Tensor *product = tt_mul(tt_matrix_norm(t, order, TT_INTS(-2, -1), false, TT_NO_DTYPE),
                             tt_matrix_norm(tt_inverse(t), order, TT_INTS(-2, -1), false, TT_NO_DTYPE));
    return py_tensor(tt_rename_grad_fn(product, "NanToNumBackward0"));
}

static Value bind_solve_triangular(const Arg *arg)
{
    enum { INPUT, SIDES, UPPER, LEFT, UNITRIANGULAR };
    const Triangular form = {arg[UPPER].flag, arg[UNITRIANGULAR].flag, arg[LEFT].flag};
    return py_tensor(tt_solve_triangular(arg[INPUT].object, arg[SIDES].object, form));
}

/* The variant is the advice. */
static Value refuse_removed(const Arg *arg)
{
    tt_raise(TT_RUNTIME_ERROR, "This function was deprecated since version 1.9 and is now removed.%s",
             (const char *)py_variant(arg));
}

const Binding linalg_decompositions[] = {
    {"svd(Tensor A, bool full_matrices=True)", bind_svd, WITH_OUT,
     "Writes a matrix as U @ diag(S) @ Vh, where U and Vh only rotate or mirror."},
    {"svdvals(Tensor A)", bind_svdvals, WITH_OUT, "The singular values, from the largest down."},
    {"qr(Tensor A, str mode='reduced')", bind_qr, WITH_OUT,
     "Writes a matrix as Q @ R, where Q has orthonormal columns and R is upper triangular."},
    {"eigh(Tensor input, str UPLO='L')", bind_eigh, WITH_OUT,
     "The eigenvalues of a symmetric matrix, from the smallest up, and its eigenvectors.", WITH_VECTORS},
    {"eigvalsh(Tensor input, str UPLO='L')", bind_eigh, WITH_OUT,
     "The eigenvalues of a symmetric matrix, from the smallest up.", ONLY_VALUES},
    {"eig(Tensor input)", bind_eig, 0,
     "The eigenvalues and eigenvectors of any square matrix, as complex tensors.", WITH_VECTORS},
    {"eigvals(Tensor input)", bind_eig, 0, "The eigenvalues of any square matrix, as a complex tensor.",
     ONLY_VALUES},
    {"cholesky(Tensor input, *, bool upper=False)", bind_cholesky, WITH_OUT,
     "The lower triangular L for which L @ L.T is the matrix."},
    {"matrix_rank(Tensor input, *, float? atol=None, float? rtol=None, bool hermitian=False)",
     bind_matrix_rank, WITH_OUT, "How many of a matrix's rows are independent."},
    {"matrix_rank(Tensor input, float tol, bool hermitian=False)", bind_rank_above, WITH_OUT,
     "How many singular values are above tol."},
    {"pinv(Tensor input, *, float? atol=None, float? rtol=None, bool hermitian=False)", bind_pinv, WITH_OUT,
     "The pseudo-inverse, which a matrix of any shape has."},
    {"pinv(Tensor input, float rcond, bool hermitian=False)", bind_pinverse, WITH_OUT,
     "The pseudo-inverse, which a matrix of any shape has.", true},
    {"lstsq(Tensor input, Tensor b, float? rcond=None, *, str? driver=None)", bind_lstsq, 0,
     "Finds the X that brings input @ X closest to b."},
    {"solve_triangular(Tensor input, Tensor B, *, bool upper, bool left=True, bool unitriangular=False)",
     bind_solve_triangular, WITH_OUT, "As solve, with only one triangle of the matrix."},
    {"cond(Tensor input, float? p=None)", bind_cond, WITH_OUT,
     "By how much solving with a matrix can amplify an error."},
    {0},
};

static const Binding bindings[] = {
    {"svd(Tensor input, bool some=True, bool compute_uv=True)", bind_old_svd, EVERY_FORM,
     "Writes a matrix as U @ diag(S) @ V.T."},
    {"qr(Tensor input, bool some=True)", bind_old_qr, EVERY_FORM, "An old spelling of linalg.qr."},
    {"cholesky(Tensor input, bool upper=False)", bind_old_cholesky, EVERY_FORM,
     "An old spelling of linalg.cholesky."},
    {"pinverse(Tensor input, float rcond=1e-15)", bind_pinverse, AS_BOTH,
     "The pseudo-inverse, which a matrix of any shape has."},
    {"eig(*args, **kwargs)", refuse_removed, AS_BOTH, "Removed: torch.linalg has its successor.",
     (intptr_t) " `torch.linalg.eig` returns complex tensors of dtype `cfloat` or `cdouble` rather than real "
                "tensors mimicking complex tensors.\n\nL, _ = torch.eig(A) should be replaced "
                "with:\nL_complex = torch.linalg.eigvals(A)\n\nand\n\nL, V = torch.eig(A, eigenvectors=True) "
                "should be replaced with:\nL_complex, V_complex = torch.linalg.eig(A)"},
    {"solve(*args, **kwargs)", refuse_removed, AS_BOTH, "Removed: torch.linalg has its successor.",
     (intptr_t) " `torch.solve` is deprecated in favor of `torch.linalg.solve`. `torch.linalg.solve` has its "
                "arguments reversed and does not return the LU factorization.\n\nTo get the LU factorization "
                "see `torch.lu`, which can be used with `torch.lu_solve` or `torch.lu_unpack`.\nX = "
                "torch.solve(B, A).solution should be replaced with:\nX = torch.linalg.solve(A, B)"},
    {"symeig(*args, **kwargs)", refuse_removed, AS_BOTH, "Removed: torch.linalg has its successor.",
     (intptr_t) " The default behavior has changed from using the upper triangular portion of the matrix by "
                "default to using the lower triangular portion.\n\nL, _ = torch.symeig(A, upper=upper) "
                "should be replaced with:\nL = torch.linalg.eigvalsh(A, UPLO='U' if upper else "
                "'L')\n\nand\n\nL, V = torch.symeig(A, eigenvectors=True) should be replaced with:\nL, V = "
                "torch.linalg.eigh(A, UPLO='U' if upper else 'L')"},
    {"lstsq(*args, **kwargs)", refuse_removed, AS_BOTH, "Removed: torch.linalg has its successor.",
     (intptr_t) " `torch.lstsq` is deprecated in favor of `torch.linalg.lstsq`.\n`torch.linalg.lstsq` has "
                "reversed arguments and does not return the QR decomposition in the returned tuple (although "
                "it returns other information about the problem).\n\nTo get the QR decomposition consider "
                "using `torch.linalg.qr`.\n\nThe returned solution in `torch.lstsq` stored the residuals of "
                "the solution in the last m - n columns of the returned value whenever m > n. In "
                "torch.linalg.lstsq, the residuals are in the field 'residuals' of the returned named "
                "tuple.\n\nThe unpacking of the solution, as in\nX, _ = torch.lstsq(B, "
                "A).solution[:A.size(1)]\nshould be replaced with:\nX = torch.linalg.lstsq(A, B).solution"},
    {"matrix_rank(*args, **kwargs)", refuse_removed, AS_FUNCTION, "Removed: torch.linalg has its successor.",
     (intptr_t) "\nPlease use the `torch.linalg.matrix_rank` function instead. The parameter 'symmetric' was "
                "renamed in `torch.linalg.matrix_rank()` to 'hermitian'."},
    {0},
};

const Family decompositions_family = {bindings};
