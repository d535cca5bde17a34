#include "tests/support/layouts.h"

#include "runtime/memory.h"

enum { MOST_ELEMENTS = 80000 };

static int64_t below(int64_t limit)
{
    return lrand48() % limit;
}

DType random_dtype(void)
{
    return (DType)(TT_BOOL + below(TT_DTYPE_COUNT - TT_BOOL));
}

Shape random_shape(void)
{
    static const int64_t sizes[] = {1, 2, 3, 7, 16, 33, 64, 70, 256, 2500};
    Shape shape = {.count = (int)below(5)};
    int64_t numel = 1;
    for (int dim = 0; dim < shape.count; dim++) {
        do
            shape.items[dim] = sizes[below(TT_COUNT(sizes))];
        while (numel * shape.items[dim] > MOST_ELEMENTS);
        numel *= shape.items[dim];
    }
    return shape;
}

static Tensor *random_storage(int64_t count, DType dtype, Device device)
{
    Tensor *host = tt_allocate(TT_INTS(count), dtype, TT_CPU),
           *placed = tt_allocate_like(host, dtype, device);
    for (int64_t i = 0; i < count; i++)
        tt_store(tt_data(host) + i * (int64_t)tt_dtypes[dtype].size, dtype,
                 tt_integer(dtype == TT_BOOL ? below(2) : 1 + below(100)));
    tt_raw_copy(placed, host);
    return placed;
}

Tensor *random_tensor(Ints sizes, DType dtype, Device device, bool may_repeat)
{
    int order[TT_MAX_DIMS];
    for (int i = 0; i < sizes.count; i++) {
        const int place = below(2) ? i : (int)below(i + 1);
        order[i] = place == i ? 0 : order[place];
        order[place] = sizes.count - 1 - i;
    }
    Shape strides = {.count = sizes.count};
    int64_t span = 1, offset = 0;
    for (int i = 0; i < sizes.count; i++) {
        const int dim = order[i];
        if (may_repeat && below(6) == 0)
            continue;
        const int64_t step = below(6) == 0 ? 2 * span : span;
        const bool is_backwards = below(8) == 0;
        strides.items[dim] = is_backwards ? -step : step;
        offset += is_backwards ? step * (sizes.items[dim] - 1) : 0;
        span = step * sizes.items[dim];
    }
    return tt_alias_strided(random_storage(span, dtype, device), sizes, tt_ints(&strides), offset);
}

double element_at(const Tensor *t, int64_t position)
{
    int64_t offset = t->offset;
    for (int dim = t->ndim - 1; dim >= 0; position /= t->sizes[dim--])
        offset += position % t->sizes[dim] * t->strides[dim];
    const PoolMark mark = tt_pool_mark();
    const Scalar element = tt_item(tt_alias_strided(t, TT_EMPTY_INTS, TT_EMPTY_INTS, offset));
    tt_pool_release(mark);
    return tt_scalar_real(element);
}
