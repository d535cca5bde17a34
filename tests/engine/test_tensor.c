/* The tensor core: dtypes, storage, and copies between layouts and devices. */
#include <math.h>

#include "engine/cpu/cpu.h"
#include "engine/jobs/half.h"
#include "tests/support/layouts.h"
#include "tests/support/suite.h"

START_TEST(every_float16_survives_a_round_trip)
{
    for (uint32_t bits = 0; bits <= UINT16_MAX; bits++) {
        const float value = tt_from_float16((uint16_t)bits);
        ck_assert(isnan(value) ? (bits & 0x7fff) > 0x7c00 : tt_to_float16(value) == bits);
    }
}
END_TEST

static const struct {
    DType dtype;
    double given, stored;
} roundings[] = {
    {TT_FLOAT16, 2049, 2048},   {TT_FLOAT16, 2051, 2052},
    {TT_FLOAT16, 65519, 65504}, {TT_FLOAT16, 65520, INFINITY},
    {TT_FLOAT16, 0x1p-25, 0},   {TT_FLOAT16, 0x1.8p-24, 0x1p-23},
    {TT_BFLOAT16, 257, 256},    {TT_BFLOAT16, 259, 260},
    {TT_UINT8, -1.5, 255},      {TT_INT8, 300, 44},
    {TT_INT16, 70000, 4464},    {TT_INT32, 3e9, INT32_MIN},
    {TT_INT64, NAN, -0x1p63},   {TT_BOOL, 0.25, 1},
};

START_TEST(one_element_and_many_round_as_pytorch_does)
{
    const DType dtype = roundings[_i].dtype;
    ck_assert(tt_scalar_real(tt_cast(tt_real(roundings[_i].given), dtype)) == roundings[_i].stored);
    Tensor *many = tt_allocate(TT_INTS(100), TT_FLOAT64, TT_CPU);
    tt_raw_fill(many, tt_real(roundings[_i].given));
    const Tensor *cast = tt_on_host(many, dtype);
    for (int64_t i = 0; i < cast->numel; i++)
        ck_assert(element_at(cast, i) == roundings[_i].stored);
}
END_TEST

START_TEST(copies_keep_every_element_whatever_the_layouts)
{
    tt_cuda_mode = TT_CUDA_SIMULATED;
    srand48(_i);
    for (int round = 0; round < 20; round++) {
        const PoolMark mark = tt_pool_mark();
        const Shape shape = random_shape();
        const DType from = random_dtype(), to = round % 2 ? from : random_dtype();
        Tensor *source = random_tensor(tt_ints(&shape), from, round % 5 ? TT_CPU : TT_CUDA, true);
        Tensor *out = random_tensor(tt_ints(&shape), to, round % 3 ? TT_CPU : TT_CUDA, false);
        tt_raw_copy(out, source);
        for (int64_t i = 0; i < out->numel; i++)
            if (element_at(out, i) != tt_scalar_real(tt_cast(tt_real(element_at(source, i)), to)))
                ck_abort_msg("round %d, shape %s, element %lld", round, tt_ints_text(tt_sizes(out)),
                             (long long)i);
        tt_pool_release(mark);
    }
}
END_TEST

static const int64_t grown_sizes[] = {3, 40, 5000};

START_TEST(storage_keeps_its_bytes_as_it_grows)
{
    tt_cuda_mode = TT_CUDA_SIMULATED;
    Tensor *t = tt_allocate(TT_INTS(2), TT_INT32, _i ? TT_CUDA : TT_CPU);
    tt_raw_fill(t, tt_integer(7));
    for (size_t i = 0; i < TT_COUNT(grown_sizes); i++) {
        tt_grow_storage(t->storage, (size_t)grown_sizes[i] * sizeof(int32_t));
        ck_assert_uint_eq(t->storage->size, (size_t)grown_sizes[i] * sizeof(int32_t));
        tt_raw_fill(tt_alias_strided(t, TT_INTS(grown_sizes[i] - 2), TT_INTS(1), 2), tt_integer(9));
        ck_assert(element_at(t, 0) == 7 && element_at(t, 1) == 7);
    }
}
END_TEST

START_TEST(a_tensor_can_be_rebound_to_any_rank)
{
    Tensor *t = tt_allocate(TT_INTS(2), TT_FLOAT32, TT_CPU);
    const Ints shapes[] = {TT_INTS(2, 3, 4), TT_EMPTY_INTS, TT_INTS(1, 2, 3, 4, 5), TT_INTS(6, 7)};
    for (size_t i = 0; i < TT_COUNT(shapes); i++) {
        tt_rebind(t, tt_allocate(shapes[i], TT_INT8, TT_CPU));
        ck_assert(tt_same_ints(tt_sizes(t), shapes[i]) && tt_is_contiguous(t) && t->dtype == TT_INT8);
    }
}
END_TEST

static const struct {
    int64_t sizes[3];
    Device device;
    const char *message;
} refusals[] = {
    {{2, -1, 1}, TT_CPU, "Trying to create tensor with negative dimension -1: [2, -1, 1]"},
    {{1LL << 62, 4, 1}, TT_CPU, "Storage size calculation overflowed with sizes=[4611686018427387904, 4, 1]"},
    {{0, 1LL << 62, 4}, TT_CPU, "Stride calculation overflowed"},
    {{1, 1, 1}, TT_CUDA, "Torch not compiled with CUDA enabled"},
};

static void allocate_refused(void *row)
{
    tt_allocate((Ints){refusals[*(int *)row].sizes, 3}, TT_FLOAT32, refusals[*(int *)row].device);
}

START_TEST(impossible_tensors_are_refused_in_pytorchs_words)
{
    tt_cuda_mode = TT_CUDA_OFF;
    const Error *error = tt_try(allocate_refused, &_i);
    ck_assert_ptr_nonnull(error);
    ck_assert_str_eq(error->message, refusals[_i].message);
}
END_TEST

static Status mark_range(const void *marks, int64_t begin, int64_t end)
{
    for (int64_t i = begin; i < end; i++)
        ((char *)marks)[i]++;
    return end == 1001 ? TT_BAD_VALUE : TT_OK;
}

START_TEST(threads_cover_a_range_once_and_report_failure)
{
    char marks[1001] = {0};
    tt_set_thread_count(4);
    ck_assert_int_eq(tt_parallel_for(1001, 10, mark_range, marks), TT_BAD_VALUE);
    for (size_t i = 0; i < sizeof marks; i++)
        ck_assert_int_eq(marks[i], 1);
}
END_TEST

TEST_SUITE(tensor)
{
    tcase_add_test(tests, every_float16_survives_a_round_trip);
    ADD_TABLE_TEST(one_element_and_many_round_as_pytorch_does, roundings);
    tcase_add_loop_test(tests, copies_keep_every_element_whatever_the_layouts, 0, 10);
    tcase_add_loop_test(tests, storage_keeps_its_bytes_as_it_grows, 0, 2);
    tcase_add_test(tests, a_tensor_can_be_rebound_to_any_rank);
    ADD_TABLE_TEST(impossible_tensors_are_refused_in_pytorchs_words, refusals);
    tcase_add_test(tests, threads_cover_a_range_once_and_report_failure);
}
