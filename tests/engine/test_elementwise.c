/* What the conformance programs are too small to reach: tiles, vectors and threads. */
#include <math.h>

#include "engine/cpu/cpu.h"
#include "engine/elementwise/elementwise.h"
#include "tests/support/layouts.h"
#include "tests/support/suite.h"

static double in_dtype(double value, DType dtype)
{
    return tt_scalar_real(tt_cast(tt_real(value), dtype));
}

START_TEST(operands_meet_in_any_layouts_and_dtypes)
{
    tt_cuda_mode = TT_CUDA_SIMULATED;
    srand48(_i);
    for (int round = 0; round < 10; round++) {
        const PoolMark mark = tt_pool_mark();
        const Shape shape = random_shape();
        const Device device = round % 4 ? TT_CPU : TT_CUDA;
        Tensor *a = random_tensor(tt_ints(&shape), random_dtype(), device, false);
        Tensor *b = random_tensor(tt_ints(&shape), round % 2 ? a->dtype : random_dtype(), device, true);
        Tensor *sum = tt_add(a, b), *least = tt_where(tt_lt(a, b), a, b);
        Tensor *product = tt_on_host(tt_mul(a, b), TT_FLOAT64);
        for (int64_t i = 0; i < sum->numel; i++) {
            const double x = element_at(a, i), y = element_at(b, i);
            if (element_at(sum, i) != in_dtype(x + y, sum->dtype) || element_at(least, i) != fmin(x, y) ||
                element_at(product, i) != in_dtype(x * y, sum->dtype))
                ck_abort_msg("round %d, shape %s, element %lld", round, tt_ints_text(tt_sizes(a)),
                             (long long)i);
        }
        if (a->dtype == sum->dtype)
            ck_assert(tt_equal(tt_map(&(Map){MAP_add, {a, b}, .in_place = true}), sum));
        tt_pool_release(mark);
    }
}
END_TEST

static const MapOp approximations[] = {MAP_exp,     MAP_log,    MAP_sin, MAP_tanh,
                                       MAP_sigmoid, MAP_erfinv, MAP_gelu};

START_TEST(a_result_depends_on_neither_position_nor_threads)
{
    enum { COUNT = 70001 };
    for (DType dtype = TT_FLOAT32; dtype <= TT_FLOAT64; dtype++) {
        Tensor *x = tt_allocate(TT_INTS(COUNT), dtype, TT_CPU);
        for (int64_t i = 0; i < COUNT; i++)
            tt_store(tt_data(x) + i * (int64_t)tt_dtypes[dtype].size, dtype, tt_real(drand48()));
        tt_set_thread_count(2);
        Tensor *all = tt_unary(approximations[_i], x);
        tt_set_thread_count(1);
        const int64_t parts[][3] = {
            {COUNT - 1, 1, 1}, {5, 1, 77}, {250, 1, 3}, {COUNT / 3, 3, 0}}; /* Size, stride, offset. */
        for (size_t i = 0; i < TT_COUNT(parts); i++) {
            const Ints sizes = {&parts[i][0], 1}, strides = {&parts[i][1], 1};
            ck_assert(tt_equal(tt_unary(approximations[_i], tt_alias_strided(x, sizes, strides, parts[i][2])),
                               tt_alias_strided(all, sizes, strides, parts[i][2])));
        }
    }
}
END_TEST

START_TEST(the_quick_remainder_is_exact)
{
    enum { COUNT = 20000 };
    const DType dtype = _i % 2 ? TT_FLOAT32 : TT_FLOAT64;
    const int spread = _i < 2 ? 20 : 70; /* Only the wide one has quotients that are too large for it. */
    Tensor *a = tt_allocate(TT_INTS(COUNT), TT_FLOAT64, TT_CPU), *b = tt_allocate_like(a, TT_FLOAT64, TT_CPU);
    for (int64_t i = 0; i < COUNT; i++) {
        const double divisor = ((double *)tt_data(b))[i] = copysign(drand48() + 0.5, drand48() - 0.5);
        ((double *)tt_data(a))[i] = divisor * round(ldexp(drand48() - 0.5, (int)(lrand48() % spread)));
    }
    a = tt_on_host(a, dtype);
    b = tt_on_host(b, dtype);
    const Tensor *rests = tt_fmod(a, b);
    for (int64_t i = 0; i < COUNT; i++)
        if (element_at(rests, i) != fmod(element_at(a, i), element_at(b, i)))
            ck_abort_msg("fmod(%a, %a)", element_at(a, i), element_at(b, i));
}
END_TEST

static void run_operations(void *context)
{
    Tensor *x = tt_allocate(TT_INTS(300, 2), TT_FLOAT16, TT_CUDA);
    tt_raw_fill(x, tt_real(2));
    tt_grow_storage(x->storage, 4000);
    tt_on_host(tt_clamp(tt_mul(x, tt_constant(3)), NULL, tt_whole(5)), TT_INT64);
}

START_TEST(no_failed_allocation_leaks)
{
    tt_cuda_mode = TT_CUDA_SIMULATED;
    for (int64_t nth = 1;; nth++) {
        tt_fail_allocation(nth);
        const Error *error = tt_try(run_operations, NULL);
        if (tt_fail_allocation(0) > 0)
            break;
        ck_assert(error && error->kind == TT_MEMORY_ERROR);
        ck_assert_int_eq(tt_bytes_in_use(), 0);
    }
}
END_TEST

TEST_SUITE(elementwise)
{
    tcase_add_loop_test(tests, operands_meet_in_any_layouts_and_dtypes, 0, 10);
    ADD_TABLE_TEST(a_result_depends_on_neither_position_nor_threads, approximations);
    tcase_add_loop_test(tests, the_quick_remainder_is_exact, 0, 4);
    tcase_add_test(tests, no_failed_allocation_leaks);
}
