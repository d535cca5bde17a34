/* Making tensors and aliases. */
#include "engine/tensor.h"

#include "engine/iterator.h"
#include "engine/storage.h"
#include "runtime/budget.h"
#include "runtime/memory.h"

enum { WORK_PER_TENSOR = 40 };

/* Sizes and strides follow the tensor in its allocation, unless it was rebound to more dimensions. */
static int64_t *inline_layout(Tensor *t)
{
    return (int64_t *)(t + 1);
}

static void finalize_tensor(void *object)
{
    Tensor *t = object;
    tt_drop(t->storage);
    tt_drop(t->counter);
    tt_drop(t->autograd);
    tt_drop(t->attributes);
    if (t->sizes != inline_layout(t))
        tt_free(t->sizes);
}

/* It has no storage yet, and its sizes and strides are unset. */
static inline Tensor *new_tensor(int ndim, DType dtype, Device device)
{
    tt_expect_few_dims(ndim);
    tt_owe(WORK_PER_TENSOR);
    Tensor *t = tt_new_uninitialised(sizeof(Tensor) + 2 * (size_t)ndim * sizeof(int64_t), finalize_tensor);
    t->storage = t->counter = NULL;
    t->offset = 0;
    t->sizes = inline_layout(t);
    t->strides = t->sizes + ndim;
    t->ndim = ndim;
    t->dtype = dtype ? dtype : tt_settings.default_dtype;
    t->device = device ? device : tt_settings.default_device;
    t->marks = t->reshapes = 0;
    t->requires_grad = t->is_number = t->is_zero = false;
    t->is_inference = tt_settings.inference_mode;
    t->autograd = NULL;
    t->attributes = NULL;
    return t;
}

static inline void set_layout(Tensor *t, const int64_t *sizes, const int64_t *strides)
{
    int64_t numel = 1;
    bool overflows = false, is_empty = false, has_wrapped = false;
    for (int dim = 0; dim < t->ndim; dim++) {
        t->sizes[dim] = sizes[dim];
        t->strides[dim] = strides[dim];
        overflows |= __builtin_mul_overflow(numel, sizes[dim], &numel);
        is_empty |= sizes[dim] == 0;
        has_wrapped |= sizes[dim] < 0; /* Nothing bounds an empty tensor's sizes, so their product may. */
    }
    if (has_wrapped || (overflows && !is_empty))
        tt_raise(TT_RUNTIME_ERROR, "numel: integer multiplication overflow");
    t->numel = numel;
}

static _Noreturn void refuse_sizes(Ints sizes, DType dtype)
{
    tt_expect_no_negative_size(sizes);
    int64_t bytes = (int64_t)tt_dtypes[dtype].size;
    for (int dim = 0; dim < sizes.count; dim++)
        if (__builtin_mul_overflow(bytes, sizes.items[dim], &bytes))
            tt_raise(TT_RUNTIME_ERROR, "Storage size calculation overflowed with sizes=%s",
                     tt_ints_text(sizes));
    tt_raise(TT_RUNTIME_ERROR, "Stride calculation overflowed");
}

Tensor *tt_allocate(Ints sizes, DType dtype, Device device)
{
    Tensor *t = new_tensor(sizes.count, dtype, device);
    int64_t stride = 1, bytes;
    bool is_bad = false, is_empty = false;
    for (int dim = sizes.count - 1; dim >= 0; dim--) {
        const int64_t size = sizes.items[dim];
        t->sizes[dim] = size;
        t->strides[dim] = stride;
        is_empty |= size == 0;
        is_bad |= size < 0 || (size > 1 && __builtin_mul_overflow(stride, size, &stride));
    }
    t->numel = is_empty ? 0 : stride;
    if (is_bad || __builtin_mul_overflow(t->numel, (int64_t)tt_dtypes[t->dtype].size, &bytes))
        refuse_sizes(sizes, t->dtype);
    tt_make_storage(&t->storage, (size_t)bytes, t->device);
    return t;
}

Tensor *tt_allocate_strided(Ints sizes, Ints strides, DType dtype, Device device)
{
    Tensor *t = new_tensor(sizes.count, dtype, device);
    const size_t bytes = tt_span_in_bytes(sizes, strides, t->dtype);
    set_layout(t, sizes.items, strides.items);
    tt_make_storage(&t->storage, bytes, t->device);
    return t;
}

Tensor *tt_allocate_like(const Tensor *t, DType dtype, Device device)
{
    dtype = dtype ? dtype : t->dtype;
    device = device ? device : t->device;
    if (t->numel > 0 ? tt_is_dense(t) : t->ndim == 0 || t->strides[0] >= 0)
        return tt_allocate_strided(tt_sizes(t), tt_strides(t), dtype, device);
    const Shape strides = tt_strides_following(tt_sizes(t), &t, 1);
    return tt_allocate_strided(tt_sizes(t), tt_ints(&strides), dtype, device);
}

Tensor *tt_number(Scalar value)
{
    Tensor *t = new_tensor(0, value.dtype, TT_CPU);
    t->numel = 1;
    t->is_number = true;
    t->is_inference = false;
    tt_make_storage(&t->storage, sizeof(int64_t), TT_CPU);
    if (value.dtype == TT_BOOL)
        *t->storage->data = value.integer != 0;
    else
        *(int64_t *)t->storage->data = value.integer;
    return t;
}

Tensor *tt_alias_strided(const Tensor *t, Ints sizes, Ints strides, int64_t offset)
{
    Tensor *alias = new_tensor(sizes.count, t->dtype, t->device);
    set_layout(alias, sizes.items, strides.items);
    alias->storage = tt_keep(t->storage);
    alias->counter = tt_keep(t->counter);
    alias->offset = offset;
    alias->is_inference = t->is_inference;
    alias->is_zero = t->is_zero;
    return alias;
}

Tensor *tt_whole_storage(const Tensor *t)
{
    const int64_t length = (int64_t)(t->storage->size / tt_dtypes[t->dtype].size);
    return tt_alias_strided(t, TT_INTS(length), TT_INTS(1), 0);
}

Tensor *tt_alias(const Tensor *t)
{
    Tensor *alias = tt_alias_strided(t, tt_sizes(t), tt_strides(t), t->offset);
    alias->is_number = t->is_number;
    return alias;
}

/* A storage without bytes serves as a counter. */
static void count_apart(Tensor *t, int64_t version)
{
    TT_REPLACE(t->counter, NULL);
    tt_make_storage(&t->counter, 0, TT_CPU);
    t->counter->version = version;
}

Tensor *tt_alias_counted_apart(const Tensor *t)
{
    Tensor *alias = tt_alias(t);
    count_apart(alias, 0);
    return alias;
}

/* Before t leaves its storage, whose memory stays only if aliases go on sharing the count. */
static void keep_version(Tensor *t)
{
    if (t->storage->header.references > 1)
        t->counter = tt_keep(t->storage);
    else
        count_apart(t, t->storage->version);
}

void tt_rebind(Tensor *t, const Tensor *source)
{
    if (t == source)
        return;
    if (t->storage != source->storage && !t->counter)
        keep_version(t);
    t->reshapes += t->device != source->device || !tt_same_ints(tt_sizes(t), tt_sizes(source));
    if (source->ndim > t->ndim) {
        int64_t *layout = tt_alloc(2 * (size_t)source->ndim * sizeof(int64_t));
        if (t->sizes != inline_layout(t))
            tt_free(t->sizes);
        t->sizes = layout;
    }
    t->ndim = source->ndim;
    t->strides = t->sizes + t->ndim;
    set_layout(t, source->sizes, source->strides);
    TT_REPLACE(t->storage, source->storage);
    t->offset = source->offset;
    t->dtype = source->dtype;
    t->device = source->device;
}
