/* What programs cannot show of reductions and products; tests/conformance has their values. */
#include <string.h>

#include "engine/cpu/cpu.h"
#include "engine/create/create.h"
#include "engine/elementwise/elementwise.h"
#include "engine/linalg/lapack.h"
#include "engine/linalg/linalg.h"
#include "engine/shapes/shapes.h"
#include "runtime/budget.h"
#include "tests/support/suite.h"

static Tensor *wave(int64_t rows, int64_t columns)
{
    Tensor *steps = tt_arange(tt_integer(0), tt_integer(rows * columns), tt_integer(1), TT_FLOAT32, TT_CPU);
    return tt_view(tt_sin(steps), TT_INTS(rows, columns));
}

static const struct {
    int64_t rows, columns;
} shapes[] = {{1, 300001}, {300001, 1}, {50001, 3}, {3, 50001}, {517, 401}};

static Tensor *everything_from(Tensor *t)
{
    Tensor *gram = t->sizes[0] < t->sizes[1] ? tt_mm(t, tt_t(t)) : tt_mm(tt_t(t), t);
    const TensorPair qr = tt_lapack_qr(t, TT_REDUCED_QR);
    Tensor *results[] = {
        tt_sum(t, TT_NO_INTS, false, TT_NO_DTYPE),
        tt_sum(t, TT_INTS(0), false, TT_NO_DTYPE),
        tt_mean(t, TT_INTS(1), false, TT_NO_DTYPE),
        tt_std(t, TT_INTS(0), 0, false),
        tt_cumsum(t, 1, TT_NO_DTYPE),
        tt_softmax(t, 0, TT_NO_DTYPE),
        tt_log_softmax(t, 1, TT_NO_DTYPE),
        tt_mv(t, tt_select(t, 0, 0)),
        gram,
        qr.first,
        qr.second,
    };
    for (size_t i = 0; i < TT_COUNT(results); i++)
        results[i] = tt_flatten(results[i], 0, -1);
    return tt_cat(results, TT_COUNT(results), 0);
}

START_TEST(the_thread_count_changes_no_bit)
{
    Tensor *t = wave(shapes[_i].rows, shapes[_i].columns);
    const int threads = tt_thread_count();
    Tensor *shared = everything_from(t);
    tt_set_thread_count(1);
    Tensor *alone = everything_from(t);
    tt_set_thread_count(threads);
    ck_assert(memcmp(tt_data(shared), tt_data(alone), alone->numel * sizeof(float)) == 0);
}
END_TEST

START_TEST(softmax_follows_its_definition)
{
    Tensor *t = tt_add(tt_mul(wave(shapes[_i].rows, shapes[_i].columns), tt_whole(5)), tt_whole(1000));
    for (int dim = 0; dim < 2; dim++) {
        Tensor *wide = tt_to(t, TT_FLOAT64, TT_NO_DEVICE);
        Tensor *expected = tt_sub(wide, tt_logsumexp(wide, TT_INTS(dim), true));
        Tensor *logarithms = tt_to(tt_log_softmax(t, dim, TT_NO_DTYPE), TT_FLOAT64, TT_NO_DEVICE);
        ck_assert(tt_allclose(logarithms, expected, 1e-5, 1e-5, false));
        ck_assert(tt_allclose(tt_softmax(t, dim, TT_FLOAT64), tt_exp(expected), 1e-10, 0, false));
    }
}
END_TEST

START_TEST(a_long_sum_does_not_drift)
{
    Tensor *t = tt_full(TT_INTS(shapes[_i].rows, shapes[_i].columns), tt_real(0.1), TT_FLOAT32, TT_CPU);
    for (int dim = 0; dim < 2; dim++) {
        Tensor *means = tt_mean(t, TT_INTS(dim), false, TT_NO_DTYPE);
        ck_assert(
            tt_allclose(means, tt_full(TT_EMPTY_INTS, tt_real(0.1), TT_FLOAT32, TT_CPU), 5e-7, 0, false));
    }
}
END_TEST

static void square(void *matrix)
{
    tt_mm(matrix, matrix);
}

START_TEST(a_product_is_charged_for_its_multiplications)
{
    Tensor *t = wave(600, 600);
    const Meter outer = tt_budget_begin((Budget){10 * t->numel, TT_UNLIMITED, 0});
    const Error *error = tt_try(square, t);
    tt_budget_end(outer);
    ck_assert(error && error->kind == TT_LIMIT);
}
END_TEST

TEST_SUITE(reductions)
{
    ADD_TABLE_TEST(the_thread_count_changes_no_bit, shapes);
    ADD_TABLE_TEST(softmax_follows_its_definition, shapes);
    ADD_TABLE_TEST(a_long_sum_does_not_drift, shapes);
    tcase_add_test(tests, a_product_is_charged_for_its_multiplications);
}
