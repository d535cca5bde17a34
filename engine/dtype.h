/* Element types, single numbers, and PyTorch's promotion. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    TT_NO_DTYPE, /* None was given. */
    TT_BOOL,
    TT_UINT8,
    TT_INT8,
    TT_INT16,
    TT_INT32,
    TT_INT64,
    TT_FLOAT16,
    TT_BFLOAT16,
    TT_FLOAT32,
    TT_FLOAT64,
    TT_DTYPE_COUNT,
} DType;

typedef struct {
    const char *name;        /* "float32" */
    const char *scalar_name; /* "Float", as most errors spell it. */
    const char *c_name;      /* "float", as the others do. */
    size_t size;
} DTypeInfo;

extern const DTypeInfo tt_dtypes[TT_DTYPE_COUNT];

static inline bool tt_is_floating(DType dtype)
{
    return dtype >= TT_FLOAT16;
}

typedef enum { TT_NO_KIND, TT_TRUTH_KIND, TT_INTEGER_KIND, TT_REAL_KIND } DTypeKind;

static inline DTypeKind tt_kind(DType dtype)
{
    return (DTypeKind)((dtype >= TT_BOOL) + (dtype > TT_BOOL) + tt_is_floating(dtype));
}

/* The largest finite value. That of int64 is rounded up. */
double tt_highest(DType dtype);

/* A Python bool, int or float. */
typedef struct {
    DType dtype; /* TT_BOOL, TT_INT64, TT_FLOAT64, or TT_NO_DTYPE where none was given. */
    union {
        int64_t integer;
        double real;
    };
} Scalar;

static inline Scalar tt_truth(bool flag)
{
    return (Scalar){.dtype = TT_BOOL, .integer = flag};
}
static inline Scalar tt_integer(int64_t integer)
{
    return (Scalar){.dtype = TT_INT64, .integer = integer};
}
static inline Scalar tt_real(double real)
{
    return (Scalar){.dtype = TT_FLOAT64, .real = real};
}
static inline double tt_scalar_real(Scalar scalar)
{
    return scalar.dtype == TT_FLOAT64 ? scalar.real : (double)scalar.integer;
}

/* One element in host memory. Storing converts as a cast does. Neither raises. */
Scalar tt_load(const void *element, DType dtype);
void tt_store(void *element, DType dtype, Scalar value);
Scalar tt_cast(Scalar value, DType dtype); /* What an element of that dtype would make of it. */
bool tt_fits(Scalar value, DType dtype);
/* Raises PyTorch's "value cannot be converted to type ... without overflow". */
void tt_expect_fits(Scalar value, DType dtype);

DType tt_promote(DType a, DType b); /* TT_NO_DTYPE gives way to the other. */
bool tt_can_cast(DType from, DType to);
