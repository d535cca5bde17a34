/* The index and select kernels, on sizes that take several tiles and threads, against plain loops. */
#include "engine/create/create.h"
#include "engine/shapes/indexing.h"
#include "engine/shapes/shapes.h"
#include "runtime/chance.h"
#include "tests/support/suite.h"

static const struct {
    int64_t rows, columns;
    bool transposed;
    Device device;
} grids[] = {
    {3, 5, false, TT_CPU},    {401, 307, false, TT_CPU}, {401, 307, true, TT_CPU},
    {40003, 3, true, TT_CPU}, {2, 70001, false, TT_CPU}, {401, 307, true, TT_CUDA},
};

/* Integers from 0 up to `limit`. */
static Tensor *random_grid(int row, int64_t limit)
{
    tt_cuda_mode = TT_CUDA_SIMULATED;
    const int64_t rows = grids[row].rows, columns = grids[row].columns;
    Tensor *t =
        tt_allocate_strided(TT_INTS(rows, columns),
                            grids[row].transposed ? TT_INTS(1, rows) : TT_INTS(columns, 1), TT_INT64, TT_CPU);
    for (int64_t i = 0; i < t->numel; i++)
        ((int64_t *)tt_data(t))[i] = (int64_t)(tt_mix((uint64_t)limit, (uint64_t)i) % (uint64_t)limit);
    return tt_to(t, TT_NO_DTYPE, grids[row].device);
}

static const int64_t *values_of(Tensor *t)
{
    return (const int64_t *)tt_data(tt_on_host(t, TT_INT64));
}

static void expect_values(Tensor *t, const int64_t *expected, int64_t count)
{
    ck_assert_int_eq(t->numel, count);
    const int64_t *values = values_of(t);
    for (int64_t i = 0; i < count; i++)
        if (values[i] != expected[i])
            ck_abort_msg("element %lld differs", (long long)i);
}

START_TEST(gather_and_scatter_add_follow_the_index)
{
    Tensor *t = random_grid(_i, 1000);
    for (int dim = 0; dim < 2; dim++) {
        Tensor *index = random_grid(_i, t->sizes[dim]);
        const int64_t *values = values_of(t), *positions = values_of(index), columns = t->sizes[1];
        int64_t *gathered = tt_scratch((size_t)t->numel, sizeof(int64_t));
        int64_t *sums = tt_scratch_zeroed((size_t)t->numel, sizeof(int64_t));
        for (int64_t i = 0; i < t->numel; i++) {
            const int64_t other =
                dim == 0 ? positions[i] * columns + i % columns : i - i % columns + positions[i];
            gathered[i] = values[other];
            sums[other] += values[i];
        }
        expect_values(tt_gather(t, dim, index), gathered, t->numel);
        expect_values(tt_scatter_add(tt_zeros_like(t), dim, index, t), sums, t->numel);
    }
}
END_TEST

START_TEST(a_mask_keeps_elements_in_row_major_order)
{
    Tensor *t = random_grid(_i, 1000), *mask = tt_to(random_grid(_i, 3), TT_BOOL, TT_NO_DEVICE);
    const int64_t *values = values_of(t), *flags = values_of(mask);
    int64_t *kept = tt_scratch((size_t)t->numel, sizeof(int64_t)), count = 0;
    int64_t *coordinates = tt_scratch((size_t)t->numel, 2 * sizeof(int64_t));
    int64_t *spread = tt_scratch_zeroed((size_t)t->numel, sizeof(int64_t));
    for (int64_t i = 0; i < t->numel; i++) {
        if (flags[i]) {
            coordinates[2 * count] = i / t->sizes[1];
            coordinates[2 * count + 1] = i % t->sizes[1];
            spread[i] = kept[count++] = values[i];
        }
    }
    Tensor *selected = tt_masked_select(t, mask);
    expect_values(selected, kept, count);
    expect_values(tt_nonzero(mask), coordinates, 2 * count);
    expect_values(tt_masked_scatter(tt_zeros_like(t), mask, selected, true), spread, t->numel);
    const Tensors found = tt_nonzero_tuple(mask);
    expect_values(tt_index(t, &(Indices){{found.items[0], found.items[1]}, 2}), kept, count);
}
END_TEST

static void gather_beyond_the_end(void *t)
{
    Tensor *index = tt_zeros_like(t);
    tt_fill_with(tt_select(tt_select(index, 0, -1), 0, -1), tt_integer(((Tensor *)t)->sizes[0]));
    tt_gather(t, 0, index);
}

START_TEST(one_bad_index_among_many_is_found)
{
    const Error *error = tt_try(gather_beyond_the_end, random_grid(_i, 1000));
    ck_assert_ptr_nonnull(error);
    ck_assert_int_eq(error->kind, TT_RUNTIME_ERROR);
}
END_TEST

TEST_SUITE(indexing)
{
    ADD_TABLE_TEST(gather_and_scatter_add_follow_the_index, grids);
    ADD_TABLE_TEST(a_mask_keeps_elements_in_row_major_order, grids);
    ADD_TABLE_TEST(one_bad_index_among_many_is_found, grids);
}
