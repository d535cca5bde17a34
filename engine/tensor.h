/* Strided views of shared storage.
 * Arguments are borrowed. A returned tensor belongs to the pool and lives until the pool is released;
 * tt_keep it to store it. A function may raise unless it says not. A negative dim counts from the end.
 * Nothing in this header records a gradient. */
#pragma once

#include "engine/device.h"
#include "runtime/error.h"
#include "runtime/ints.h"
#include "runtime/pool.h"

enum { TT_MAX_DIMS = 16 }; /* More is unsupported. */

typedef struct Storage {
    Counted header;
    char *data; /* In the device's memory: only its kernels may touch a GPU's. */
    size_t size;
    Device device;
    uint32_t marks;  /* The observer's; see Tensor. */
    int64_t version; /* See tt_version. */
    int64_t address; /* What data_ptr shows; the bindings set it at first use. */
} Storage;

typedef struct Autograd Autograd;

typedef struct Tensor {
    Counted header;
    Storage *storage;
    Storage *counter;         /* Kept: the storage that holds its version, or NULL if its own does. */
    int64_t offset;           /* In elements, as the strides are. */
    int64_t *sizes, *strides; /* Only a NumPy array has negative strides. */
    int64_t numel;
    int ndim;
    DType dtype;
    Device device;
    uint32_t marks; /* For whoever observes a program's operations. The engine only zeroes it. */
    bool requires_grad;
    bool is_number;    /* Wraps a Python number, so it ranks lowest in promotion. */
    bool is_inference; /* Made in inference mode. */
    bool is_zero; /* Within a backward pass: a gradient known to be zeros, which stay so whatever scales them.
                   */
    uint32_t reshapes;  /* How often tt_rebind gave it another shape or device. */
    Autograd *autograd; /* A counted object; NULL until something needs it. */
    void *attributes;   /* A counted object of the bindings', or NULL. */
} Tensor;

/* A shape or strides under construction. */
typedef struct {
    int count;
    int64_t items[TT_MAX_DIMS];
} Shape;

static inline Ints tt_ints(const Shape *shape)
{
    return (Ints){shape->items, shape->count};
}
static inline Ints tt_sizes(const Tensor *t)
{
    return (Ints){t->sizes, t->ndim};
}
static inline Ints tt_strides(const Tensor *t)
{
    return (Ints){t->strides, t->ndim};
}
static inline char *tt_data(const Tensor *t)
{
    return t->storage->data + t->offset * (int64_t)tt_dtypes[t->dtype].size;
}

/* The count of in-place writes, which a tensor shares with its aliases. */
static inline int64_t *tt_version(const Tensor *t)
{
    return &(t->counter ?: t->storage)->version;
}

static inline void tt_expect_few_dims(int64_t ndim)
{
    if (ndim > TT_MAX_DIMS)
        tt_unsupported("a tensor with more than %d dimensions", TT_MAX_DIMS);
}

static inline void tt_append_size(Shape *shape, int64_t size)
{
    tt_expect_few_dims(shape->count + 1);
    shape->items[shape->count++] = size;
}

void tt_expect_no_negative_size(Ints sizes);

/* Raises past TT_MAX_DIMS. It is also the fastest way to return a Shape that was just filled in. */
Shape tt_shape(Ints sizes);

static inline bool tt_same_ints(Ints a, Ints b)
{
    if (a.count != b.count)
        return false;
    for (int i = 0; i < a.count; i++)
        if (a.items[i] != b.items[i])
            return false;
    return true;
}

const char *tt_ints_text(Ints ints);       /* "[2, 3]" */
Shape tt_broadcast_shapes(Ints a, Ints b); /* Raises PyTorch's error. */

Shape tt_contiguous_strides(Ints sizes);
/* The bytes from a layout's first element to the end of its last. Raises if that overflows. */
size_t tt_span_in_bytes(Ints sizes, Ints strides, DType dtype);

/* Uninitialised and contiguous. Checks the sizes. TT_NO_DTYPE and TT_NO_DEVICE mean the defaults. */
Tensor *tt_allocate(Ints sizes, DType dtype, Device device);
Tensor *tt_allocate_strided(Ints sizes, Ints strides, DType dtype, Device device);
/* With t's sizes and order of strides, as PyTorch's preserve_format. TT_NO_DTYPE and TT_NO_DEVICE mean t's.
 */
Tensor *tt_allocate_like(const Tensor *t, DType dtype, Device device);

/* Makes the storage at least `size` bytes long. Its bytes are kept but may move; the new ones are unset. */
void tt_grow_storage(Storage *storage, size_t size);

/* A 0-d CPU tensor with `is_number` set. */
Tensor *tt_number(Scalar value);

/* Another tensor on t's storage, unknown to autograd. The caller vouches for the bounds. */
Tensor *tt_alias(const Tensor *t);
Tensor *tt_alias_strided(const Tensor *t, Ints sizes, Ints strides, int64_t offset);
Tensor *tt_whole_storage(const Tensor *t); /* Flat, from its first element to its last. */
/* An alias whose version starts afresh and is its own, as that of `.data` is. */
Tensor *tt_alias_counted_apart(const Tensor *t);
/* Makes t itself into what source is (storage, dtype, sizes, strides), leaving its autograd state and its
 * version alone. */
void tt_rebind(Tensor *t, const Tensor *source);

_Noreturn void tt_refuse_dim(int64_t dim, int count);

/* Raises PyTorch's IndexError. A 0-d tensor counts as having one. */
static inline int tt_wrap_dim(int64_t dim, int ndim)
{
    const int count = ndim > 0 ? ndim : 1;
    if (dim < -count || dim >= count)
        tt_refuse_dim(dim, count);
    return (int)(dim < 0 ? dim + count : dim);
}

int64_t tt_size(const Tensor *t, int64_t dim);

static inline bool tt_is_contiguous(const Tensor *t)
{
    int64_t expected = 1;
    for (int dim = t->ndim - 1; dim >= 0; dim--) {
        if (t->sizes[dim] != 1 && t->strides[dim] != expected)
            return t->numel == 0;
        expected *= t->sizes[dim];
    }
    return true;
}

bool tt_is_dense(const Tensor *t); /* Some order of its dimensions is contiguous. */

/* PyTorch's checks before a write. Like them, these let pass what would be hard to tell. */
void tt_expect_no_internal_overlap(const Tensor *out);
void tt_expect_no_partial_overlap(const Tensor *out, const Tensor *input);

void tt_charge_elements(int64_t count); /* tt_charge for any count, however large. */

/* out = source, broadcast and cast, between any devices. No checks, and no version is counted. */
void tt_raw_copy(Tensor *out, const Tensor *source);
void tt_raw_fill(Tensor *out, Scalar value);
/* t itself if it is a contiguous CPU tensor of that dtype (TT_NO_DTYPE: its own), else such a copy. */
Tensor *tt_on_host(Tensor *t, DType dtype);
Scalar tt_item(const Tensor *t); /* Raises unless there is exactly one element. */
