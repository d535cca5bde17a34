#include "engine/linalg/lapack.h"

#include <math.h>
#include <string.h>

#include "engine/cpu/lanes.h"
#include "engine/elementwise/gradient_terms.h"
#include "engine/linalg/reflections.h"
#include "runtime/text.h"

enum { BLOCK = 64 }; /* LAPACK's work space is for this many columns at once. */

static Tensor *working_copy(const Batch *batch)
{
    return tt_batch_matrices(batch, batch->rows, batch->columns, batch->input);
}

/* For a small matrix, some of OpenBLAS's routines spend their time waiting for a lock. */
static bool suits_plain_loops(const Batch *batch)
{
    enum { LARGEST_ORDER = 16 };
    return batch->rows <= LARGEST_ORDER && batch->dtype == TT_FLOAT64;
}

/* Of column-major matrices, which stay so. */
static Tensor *triangle_of(Tensor *t, bool is_upper)
{
    return tt_transposed((is_upper ? tt_tril : tt_triu)(tt_transposed(t), 0));
}

static _Noreturn void fail(const Batch *batch, int64_t index, const char *operation, const char *message)
{
    tt_raise(TT_LINALG_ERROR, "%s: %s%s", operation,
             batch->input->ndim > 2 ? tt_format("(Batch element %ld): ", index) : "", message);
}

static void sweep_to_convergence(const Batch *batch, const Sweep *sweep, const char *operation)
{
    const FirstFailure failure = tt_sweep(batch, sweep);
    if (failure.info)
        fail(batch, failure.index, operation,
             "The algorithm failed to converge because the input matrix is ill-conditioned.");
}

/* Singular values, by one of three ways. */

enum { A, S, U, VH };

typedef struct {
    const char *job; /* All the vectors, some or none. */
    int vh_rows;
} SvdOptions;

static int divide_and_conquer(const MatrixCall *call)
{
    const SvdOptions *options = call->options;
    const int *rows = &call->batch.rows;
    void *const *parts = call->parts;
    int info;
    call->lapack->gesdd(options->job, rows, &call->batch.columns, parts[A], rows, parts[S], parts[U], rows,
                        parts[VH], &options->vh_rows, call->work, &call->work_size, call->integers, &info, 1);
    return info;
}

static int iterate_on_tall(const MatrixCall *call)
{
    const SvdOptions *options = call->options;
    const int *rows = &call->batch.rows;
    void *const *parts = call->parts;
    int info;
    call->lapack->gesvd(options->job, options->job, rows, &call->batch.columns, parts[A], rows, parts[S],
                        parts[U], rows, parts[VH], &options->vh_rows, call->work, &call->work_size, &info, 1,
                        1);
    return info;
}

/* Goes straight to a bidiagonal matrix, where gesvd would first make a square one. */
static int iterate_on_wide(const MatrixCall *call)
{
    const Lapack *lapack = call->lapack;
    const int *rows = &call->batch.rows, *columns = &call->batch.columns, *size = &call->work_size,
              *vh_rows = &((const SvdOptions *)call->options)->vh_rows, none = 0;
    char *a = call->parts[A], *s = call->parts[S], *u = call->parts[U], *vh = call->parts[VH];
    void *below = call->spare[0], *u_scales = call->spare[1], *vh_scales = call->spare[2], *work = call->work;
    int info;
    lapack->gebrd(rows, columns, a, rows, s, below, u_scales, vh_scales, work, size, &info);
    const size_t column_bytes = tt_call_bytes(call, *rows);
    memcpy(u, a, (size_t)*rows * column_bytes);
    for (size_t column = 0; column < (size_t)*columns; column++)
        memcpy(vh + column * tt_call_bytes(call, *vh_rows), a + column * column_bytes, column_bytes);
    lapack->orgbr("Q", rows, rows, columns, u, rows, u_scales, work, size, &info, 1);
    lapack->orgbr("P", vh_rows, columns, rows, vh, vh_rows, vh_scales, work, size, &info, 1);
    lapack->bdsqr("L", rows, columns, rows, &none, s, below, vh, vh_rows, u, rows, NULL, rows, work, &info,
                  1);
    return info;
}

/* A pair of singular vectors may have either sign, and the way to it decides. A small matrix goes PyTorch's
 * way. */
Singular tt_lapack_svd(const Tensor *t, SvdMode mode)
{
    enum { MOST_FOR_ITERATION = 25 };
    static const char *const jobs[] = {[TT_REDUCED_SVD] = "S", [TT_FULL_SVD] = "A", [TT_ONLY_VALUES] = "N"};
    const Batch batch = tt_batch_of(t);
    const bool is_full = mode == TT_FULL_SVD, has_vectors = mode != TT_ONLY_VALUES;
    const int k = batch.shorter;
    const SvdOptions options = {jobs[mode], is_full ? batch.columns : k};
    Tensor *a = working_copy(&batch), *s = tt_batch_vectors(&batch, k);
    Tensor *u = has_vectors ? tt_batch_matrices(&batch, batch.rows, is_full ? batch.rows : k, NULL) : NULL;
    Tensor *vh = has_vectors ? tt_batch_matrices(&batch, options.vh_rows, batch.columns, NULL) : NULL;
    const int64_t bad = tt_first_not_finite(&batch, a);
    if (bad >= 0)
        fail(&batch, bad, "linalg.svd",
             "The algorithm failed to converge because the input matrix contained non-finite values.");
    const Sweep sweep = {k > MOST_FOR_ITERATION || !has_vectors ? divide_and_conquer
                         : batch.rows < batch.columns           ? iterate_on_wide
                                                                : iterate_on_tall,
                         {a, s, u, vh},
                         &options,
                         4 * k * k + 8 * BLOCK * k + batch.rows + batch.columns,
                         .width = is_full ? batch.longer : k,
                         .passes = has_vectors ? 4 : 2};
    sweep_to_convergence(&batch, &sweep, "linalg.svd");
    return (Singular){tt_deliver_matrices(&batch, u), tt_deliver_vectors(&batch, s),
                      tt_deliver_matrices(&batch, vh)};
}

/* QR */

static int factor_qr(const MatrixCall *call)
{
    tt_reflect_to_triangle(call);
    if (call->parts[1])
        tt_write_q(call, call->parts[1], *(const int *)call->options);
    return 0;
}

TensorPair tt_lapack_qr(const Tensor *t, QrMode mode)
{
    const Batch batch = tt_batch_of(t);
    const int width = mode == TT_COMPLETE_QR ? batch.rows : batch.shorter;
    Tensor *a = working_copy(&batch);
    Tensor *q = mode == TT_ONLY_R ? NULL : tt_batch_matrices(&batch, batch.rows, width, NULL);
    tt_sweep(&batch,
             &(Sweep){factor_qr, {a, q}, &width, tt_reflection_work_size(&batch, width), width, .passes = 1});
    return (TensorPair){q ? tt_deliver_matrices(&batch, q) : tt_zeros(TT_INTS(0), t->dtype, t->device),
                        tt_deliver_matrices(&batch, triangle_of(tt_narrow(a, -2, 0, width), true))};
}

/* Eigenvalues */

typedef struct {
    const char *job, *triangle;
} EighOptions;

static int diagonalise_symmetric(const MatrixCall *call)
{
    const EighOptions *options = call->options;
    const int *order = &call->batch.rows, integer_count = 3 + 5 * *order;
    int info;
    call->lapack->syevd(options->job, options->triangle, order, call->parts[A], order, call->parts[1],
                        call->work, &call->work_size, call->integers, &integer_count, &info, 1, 1);
    return info;
}

TensorPair tt_lapack_eigh(const Tensor *t, bool reads_upper, bool wants_vectors)
{
    const Batch batch = tt_batch_of(t);
    const int order = batch.rows;
    Tensor *a = triangle_of(working_copy(&batch), reads_upper), *values = tt_batch_vectors(&batch, order);
    /* PyTorch gives NaNs, wrong numbers or an error, as its LAPACK happens to. */
    if (tt_first_not_finite(&batch, a) >= 0)
        tt_unsupported("the eigenvalues of a matrix that is not finite");
    const EighOptions options = {wants_vectors ? "V" : "N", reads_upper ? "U" : "L"};
    const Sweep sweep = {
        diagonalise_symmetric,      {a, values}, &options, 1 + (6 + BLOCK) * order + 2 * order * order, order,
        .passes = 1 + wants_vectors};
    sweep_to_convergence(&batch, &sweep, "linalg.eigh");
    return (TensorPair){tt_deliver_vectors(&batch, values),
                        tt_deliver_matrices(&batch, wants_vectors ? a : NULL)};
}

enum { REAL = 1, IMAG, VECTORS, VECTORS_IMAG };

/* LAPACK gives a conjugate pair of vectors as two columns: the first one's real and imaginary parts. */
static void unpack_conjugates(const MatrixCall *call)
{
    const DType dtype = call->batch.dtype;
    const size_t width = tt_call_bytes(call, 1), length = tt_call_bytes(call, call->batch.rows);
    char *real = call->parts[VECTORS], *imag = call->parts[VECTORS_IMAG];
    for (size_t value = 0; value < length; value += width, real += length, imag += length) {
        if (tt_load((char *)call->parts[IMAG] + value, dtype).real <= 0)
            continue;
        memcpy(imag, real + length, length);
        memcpy(real + length, real, length);
        for (size_t place = 0; place < length; place += width)
            tt_store(imag + length + place, dtype, tt_real(-tt_load(imag + place, dtype).real));
    }
}

static int diagonalise(const MatrixCall *call)
{
    const int *order = &call->batch.rows;
    void *const *parts = call->parts;
    int info;
    call->lapack->geev("N", parts[VECTORS] ? "V" : "N", order, parts[A], order, parts[REAL], parts[IMAG],
                       NULL, order, parts[VECTORS], order, call->work, &call->work_size, &info, 1, 1);
    if (info == 0 && parts[VECTORS])
        unpack_conjugates(call);
    return info;
}

Eigensystem tt_lapack_eig(const Tensor *t, bool wants_vectors)
{
    const Batch batch = tt_batch_of(t);
    const int order = batch.rows;
    Tensor *a = working_copy(&batch), *real = tt_batch_vectors(&batch, order),
           *imag = tt_batch_vectors(&batch, order);
    Tensor *vectors = wants_vectors ? tt_batch_matrices(&batch, order, order, NULL) : NULL;
    Tensor *vectors_imag = wants_vectors ? tt_zeros_like(vectors) : NULL;
    if (tt_first_not_finite(&batch, a) >= 0)
        tt_raise(TT_RUNTIME_ERROR, "torch.linalg.eig: input tensor should not contain infs or NaNs.");
    const Sweep sweep = {diagonalise, {a, real, imag, vectors, vectors_imag},
                         NULL,        (4 + 2 * BLOCK) * order,
                         order,       .passes = 12};
    sweep_to_convergence(&batch, &sweep, "linalg.eig");
    return (Eigensystem){{tt_deliver_vectors(&batch, real), tt_deliver_vectors(&batch, imag)},
                         {tt_deliver_matrices(&batch, vectors), tt_deliver_matrices(&batch, vectors_imag)}};
}

/* Cholesky */

static int factor_cholesky(const MatrixCall *call)
{
    const int order = call->batch.rows;
    char *a = call->parts[A];
    int info;
    call->lapack->potrf(call->options, &order, a, &order, &info, 1);
    for (int i = 0; info == 0 && i < order; i++) /* OpenBLAS lets a NaN pass. */
        if (isnan(tt_load(a + tt_call_bytes(call, (int64_t)i * (order + 1)), call->batch.dtype).real))
            info = i + 1;
    return info;
}

static int factor_cholesky_plainly(const MatrixCall *call)
{
    const int64_t order = call->batch.rows;
    const bool is_upper = *(const char *)call->options == 'U';
    const int64_t down = is_upper ? order : 1, across = is_upper ? 1 : order; /* Of the lower factor. */
    double *a = call->parts[A];
    for (int64_t j = 0; j < order; j++) {
        double *diagonal = &a[j * (order + 1)];
        for (int64_t i = j; i < order; i++) {
            double rest = a[i * down + j * across];
            for (int64_t k = 0; k < j; k++)
                rest -= a[i * down + k * across] * a[j * down + k * across];
            if (i == j && !(rest > 0))
                return (int)j + 1;
            a[i * down + j * across] = i == j ? sqrt(rest) : rest / *diagonal;
        }
    }
    return 0;
}

Tensor *tt_lapack_cholesky(const Tensor *t, bool is_upper, const char *operation)
{
    const Batch batch = tt_batch_of(t);
    Tensor *a = working_copy(&batch);
    const FirstFailure failure =
        tt_sweep(&batch, &(Sweep){suits_plain_loops(&batch) ? factor_cholesky_plainly : factor_cholesky,
                                  {a},
                                  is_upper ? "U" : "L",
                                  .width = batch.rows,
                                  .passes = 1});
    if (failure.info)
        fail(&batch, failure.index, operation,
             tt_format("The factorization could not be completed because the input is not positive-definite "
                       "(the leading minor of order %d is not positive-definite).",
                       failure.info));
    return tt_deliver_matrices(&batch, triangle_of(a, is_upper));
}

/* Systems */

enum { SIDES = 1, RANK };

typedef struct {
    int side_count;
    union {
        float single;
        double wide;
    } number; /* In the dtype of the work: a tolerance, or a factor of 1. */
    Triangular form;
} System;

static System system_of(const Batch *batch, const Tensor *sides, double number)
{
    System system = {tt_lapack_size(tt_size(sides, -1))};
    tt_store(&system.number, batch->dtype, tt_real(number));
    return system;
}

/* Turns a tall system into a square one with the same solution, in its first rows. That is much faster than
 * choosing pivots among long columns. */
static void square_system(const MatrixCall *call, int side_count)
{
    const int *rows = &call->batch.rows, *columns = &call->batch.columns;
    /* Without room for blocks it applies one reflection at a time, which is faster for few sides. */
    const int work_size = side_count < BLOCK / 4 ? side_count + 1 : call->work_size;
    char *a = call->parts[A];
    tt_reflect_to_triangle(call);
    int info;
    call->lapack->ormqr("L", "T", rows, &side_count, columns, a, rows, call->spare[0], call->parts[SIDES],
                        rows, call->work, &work_size, &info, 1, 1);
    for (int64_t column = 0; column < *columns; column++)
        memset(a + tt_call_bytes(call, column * (*rows + 1) + 1), 0,
               tt_call_bytes(call, *columns - column - 1));
}

static int fit(const MatrixCall *call)
{
    const System *system = call->options;
    const Batch *batch = &call->batch;
    if (batch->rows > batch->columns)
        square_system(call, system->side_count);
    int *pivots = memset(call->integers, 0, (size_t)batch->columns * sizeof(int)), info;
    call->lapack->gelsy(&batch->shorter, &batch->columns, &system->side_count, call->parts[A], &batch->rows,
                        call->parts[SIDES], &batch->longer, pivots, &system->number, call->parts[RANK],
                        call->work, &call->work_size, &info);
    return info;
}

TensorPair tt_lapack_least_squares(const Tensor *t, const Tensor *sides, double tolerance)
{
    const Batch batch = tt_batch_of(t);
    const System system = system_of(&batch, sides, tolerance);
    Tensor *a = working_copy(&batch),
           *x = tt_batch_matrices(&batch, batch.longer, system.side_count, tt_whole(0));
    tt_raw_copy(tt_narrow(x, -2, 0, batch.rows), sides);
    if (tt_first_not_finite(&batch, a) >= 0)
        tt_unsupported("least squares with a matrix that is not finite");
    Tensor *ranks = tt_zeros(tt_batch_sizes(t), TT_INT32, TT_CPU);
    tt_sweep(&batch, &(Sweep){fit,
                              {a, x, ranks},
                              &system,
                              BLOCK * (2 * BLOCK + 2 * batch.columns + system.side_count),
                              batch.shorter + system.side_count,
                              .passes = 2});
    return (TensorPair){tt_alias(tt_narrow(tt_deliver_matrices(&batch, x), -2, 0, batch.columns)),
                        tt_to(ranks, TT_INT64, t->device)};
}

enum { SIDES_PER_TASK = 96 };

static Status substitute_some(const void *context, int64_t begin, int64_t end)
{
    const MatrixCall *call = context;
    const System *system = call->options;
    const int *order = &call->batch.rows;
    for (int64_t first = begin * SIDES_PER_TASK; first < end * SIDES_PER_TASK; first += SIDES_PER_TASK) {
        const int count = (int)tt_least(SIDES_PER_TASK, system->side_count - first);
        call->lapack->trsm("L", system->form.is_upper ? "U" : "L", "N", system->form.has_ones ? "U" : "N",
                           order, &count, &system->number, call->parts[A], order,
                           (char *)call->parts[SIDES] + tt_call_bytes(call, first * *order), order, 1, 1, 1,
                           1);
    }
    return TT_OK;
}

static int substitute(const MatrixCall *call)
{
    const int64_t sides = ((const System *)call->options)->side_count, order = call->batch.rows;
    share_out(pieces_of(sides, SIDES_PER_TASK), sides * order * order / 8, substitute_some, call);
    return 0;
}

/* It divides where OpenBLAS multiplies by reciprocals, so that whole solutions come out whole. */
static int substitute_plainly(const MatrixCall *call)
{
    const System system = *(const System *)call->options;
    const int64_t order = call->batch.rows;
    double *const sides = call->parts[SIDES], *const end = sides + order * system.side_count;
    for (int64_t step = 0; step < order; step++) {
        const int64_t k = system.form.is_upper ? order - 1 - step : step,
                      first = system.form.is_upper ? 0 : k + 1;
        const double *column = (const double *)call->parts[A] + k * order;
        for (double *side = sides; side < end; side += order) {
            const double unknown = side[k] /= system.form.has_ones ? 1 : column[k];
            for (int64_t i = first; i < first + order - 1 - step; i++)
                side[i] -= unknown * column[i];
        }
    }
    return 0;
}

Tensor *tt_lapack_solve_triangular(const Tensor *t, const Tensor *sides, Triangular form)
{
    const Batch batch = tt_batch_of(t);
    System system = system_of(&batch, sides, 1);
    system.form = form;
    Tensor *x = tt_batch_matrices(&batch, batch.rows, system.side_count, sides);
    if (x->numel > 0)
        tt_sweep(&batch, &(Sweep){suits_plain_loops(&batch) ? substitute_plainly : substitute,
                                  {working_copy(&batch), x},
                                  &system,
                                  .width = system.side_count,
                                  .passes = 1});
    return tt_deliver_matrices(&batch, x);
}
