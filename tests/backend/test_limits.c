/* Each GPU at its limits: bad values, no memory, offsets past 32 bits and long sums. */
#include <string.h>
#include <unistd.h>

#include "engine/create/create.h"
#include "engine/elementwise/elementwise.h"
#include "engine/reduce/reduce.h"
#include "engine/shapes/shapes.h"
#include "tests/backend/trial.h"
#include "tests/support/suite.h"

static Tensor *count_to(int64_t end)
{
    return tt_arange(tt_integer(0), tt_integer(end), tt_integer(1), TT_INT64, TT_CUDA);
}

static int64_t sum_of(Tensor *t)
{
    return tt_item(tt_sum(t, TT_NO_INTS, false, TT_INT64)).integer;
}

static void take_past_the_end(void *unused)
{
    tt_gather(count_to(3000), 0, tt_add(count_to(3000), tt_whole(1)));
}

static void put_far_before_the_start(void *unused)
{
    tt_scatter_add(count_to(5), 0, tt_mul(count_to(5), tt_whole(-1000000000000)), count_to(5));
}

static void divide_by_a_zero_element(void *unused)
{
    tt_floor_divide(count_to(3000), tt_sub(count_to(3000), tt_whole(2999)));
}

static void divide_by_the_number_zero(void *unused)
{
    tt_remainder(tt_to(count_to(3), TT_INT8, TT_NO_DEVICE), tt_whole(0));
}

static void ask_for_a_petabyte(void *unused)
{
    tt_allocate(TT_INTS((int64_t)1 << 50), TT_UINT8, TT_CUDA);
}

static const struct {
    void (*run)(void *unused);
    const char *message;
} mistakes[] = {
    {take_past_the_end, "index 3000 is out of bounds"}, {put_far_before_the_start, "is out of bounds"},
    {divide_by_a_zero_element, "ZeroDivisionError"},    {divide_by_the_number_zero, "ZeroDivisionError"},
    {ask_for_a_petabyte, "CUDA out of memory"},
};

START_TEST(a_mistake_raises_and_the_gpu_goes_on)
{
    for (int turn = 0; use_next_gpu(&turn);) {
        const Error *error = tt_try(mistakes[_i].run, NULL);
        ck_assert_msg(error && strstr(error->message, mistakes[_i].message), "%s",
                      error ? error->message : "no error");
        Tensor *divisors = tt_add(count_to(5), tt_whole(1));
        ck_assert_int_eq(sum_of(tt_floor_divide(tt_whole(60), tt_gather(divisors, 0, count_to(5)))), 137);
    }
}
END_TEST

/* Only a few of the pages are ever touched. */
START_TEST(offsets_may_pass_32_bits)
{
    const int64_t row_stride = ((int64_t)1 << 30) + 64;
    for (int turn = 0; use_next_gpu(&turn); tt_pool_release(0)) {
        if (tt_gpu_properties(TT_CUDA).total_memory < 6 * row_stride)
            continue;
        Tensor *wide = tt_allocate_strided(TT_INTS(5, 7), TT_INTS(row_stride, 1), TT_UINT8, TT_CUDA);
        Tensor *numbers = tt_view(count_to(35), TT_INTS(5, 7));
        tt_raw_copy(wide, numbers);
        ck_assert_int_eq(tt_item(tt_select(tt_select(wide, 0, 4), 0, 6)).integer, 34);
        ck_assert(tt_equal(tt_add(wide, numbers), tt_add(numbers, numbers)));
        ck_assert_int_eq(sum_of(tt_index_select(wide, 0, count_to(5))), 595);
        ck_assert_int_eq(sum_of(tt_index_select(wide, 1, count_to(2))), 145);
        ck_assert_int_eq(sum_of(tt_masked_select(wide, tt_gt(wide, tt_whole(32)))), 67);
    }
}
END_TEST

START_TEST(a_long_sum_is_accurate_and_repeats)
{
    enum { COUNT = 3000001 };
    for (int turn = 0; use_next_gpu(&turn);) {
        Tensor *x = tt_linspace(tt_real(0), tt_real(0.2), COUNT, TT_FLOAT32, TT_CUDA);
        const double sum = tt_item(tt_sum(x, TT_NO_INTS, false, TT_NO_DTYPE)).real;
        ck_assert_double_eq_tol(sum, 0.1 * COUNT, 0.1 * COUNT * 1e-6);
        for (int again = 0; again < 3; again++)
            ck_assert(tt_item(tt_sum(x, TT_NO_INTS, false, TT_NO_DTYPE)).real == sum);
    }
}
END_TEST

START_TEST(blocks_of_every_size_hold_their_own_bytes)
{
    enum { COUNT = 300 };
    for (int turn = 0; use_next_gpu(&turn);) {
        for (int pass = 0; pass < 2; pass++) {
            Tensor *blocks[COUNT];
            for (int i = 0; i < COUNT; i++) {
                blocks[i] =
                    tt_allocate(TT_INTS(((8 + below(8)) << below(12)) + below(3) - 1), TT_UINT8, TT_CUDA);
                tt_raw_fill(blocks[i], tt_integer(i % 256));
            }
            for (int i = 0; i < COUNT; i++)
                ck_assert_int_eq(sum_of(blocks[i]), i % 256 * blocks[i]->numel);
            tt_pool_release(0);
        }
        tt_empty_gpu_caches();
        ck_assert_int_eq(tt_gpu_usage[0].allocated + tt_gpu_cached_bytes(TT_CUDA), 0);
    }
}
END_TEST

/* The system reads the memory on our behalf, and so refuses where we would crash. */
START_TEST(the_host_cannot_read_a_module_s_memory)
{
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    for (int turn = 0; use_next_gpu(&turn);) {
        Tensor *t = count_to(4);
        ck_assert_int_eq(sum_of(t), 6);
        ck_assert_int_eq(write(ends[1], tt_data(t), 1), tt_cuda_mode == TT_CUDA_REAL ? -1 : 1);
    }
}
END_TEST

TEST_SUITE(backend_limits)
{
    tcase_set_tags(tests, "backend");
    ADD_TABLE_TEST(a_mistake_raises_and_the_gpu_goes_on, mistakes);
    tcase_add_test(tests, the_host_cannot_read_a_module_s_memory);
    tcase_add_test(tests, offsets_may_pass_32_bits);
    tcase_add_test(tests, a_long_sum_is_accurate_and_repeats);
    tcase_add_test(tests, blocks_of_every_size_hold_their_own_bytes);
}
