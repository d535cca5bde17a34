#include "engine/dtype.h"

#include <math.h>

#include "engine/jobs/half.h"
#include "runtime/error.h"

const DTypeInfo tt_dtypes[TT_DTYPE_COUNT] = {
    [TT_NO_DTYPE] = {"undefined", "Undefined", "undefined", 0},
    [TT_BOOL] = {"bool", "Bool", "bool", 1},
    [TT_UINT8] = {"uint8", "Byte", "unsigned char", 1},
    [TT_INT8] = {"int8", "Char", "signed char", 1},
    [TT_INT16] = {"int16", "Short", "short int", 2},
    [TT_INT32] = {"int32", "Int", "int", 4},
    [TT_INT64] = {"int64", "Long", "long int", 8},
    [TT_FLOAT16] = {"float16", "Half", "c10::Half", 2},
    [TT_BFLOAT16] = {"bfloat16", "BFloat16", "c10::BFloat16", 2},
    [TT_FLOAT32] = {"float32", "Float", "float", 4},
    [TT_FLOAT64] = {"float64", "Double", "double", 8},
};

static const struct {
    const char *name; /* As the overflow error spells it. */
    double lowest, highest;
} ranges[TT_DTYPE_COUNT] = {
    [TT_BOOL] = {"bool", 0, 1},
    [TT_UINT8] = {"uint8_t", 0, UINT8_MAX},
    [TT_INT8] = {"int8_t", INT8_MIN, INT8_MAX},
    [TT_INT16] = {"int16_t", INT16_MIN, INT16_MAX},
    [TT_INT32] = {"int", INT32_MIN, INT32_MAX},
    [TT_INT64] = {"int64_t", -0x1p63, 0x1p63},
    [TT_FLOAT16] = {"c10::Half", -0x1.ffcp15, 0x1.ffcp15},
    [TT_BFLOAT16] = {"c10::BFloat16", -0x1.fep127, 0x1.fep127},
    [TT_FLOAT32] = {"float", -0x1.fffffep127, 0x1.fffffep127},
    [TT_FLOAT64] = {"double", -0x1.fffffffffffffp1023, 0x1.fffffffffffffp1023},
};

double tt_highest(DType dtype)
{
    return ranges[dtype].highest;
}

Scalar tt_load(const void *element, DType dtype)
{
    switch (dtype) {
    case TT_BOOL:
        return tt_truth(*(const uint8_t *)element != 0);
    case TT_UINT8:
        return tt_integer(*(const uint8_t *)element);
    case TT_INT8:
        return tt_integer(*(const int8_t *)element);
    case TT_INT16:
        return tt_integer(*(const int16_t *)element);
    case TT_INT32:
        return tt_integer(*(const int32_t *)element);
    case TT_INT64:
        return tt_integer(*(const int64_t *)element);
    case TT_FLOAT16:
        return tt_real(tt_from_float16(*(const uint16_t *)element));
    case TT_BFLOAT16:
        return tt_real(tt_from_bfloat16(*(const uint16_t *)element));
    case TT_FLOAT32:
        return tt_real(*(const float *)element);
    default:
        return tt_real(*(const double *)element);
    }
}

/* A real that is out of range becomes the lowest integer, as it does in x86's conversions. */
static int64_t as_int64(Scalar value)
{
    if (value.dtype != TT_FLOAT64)
        return value.integer;
    return fabs(value.real) < 0x1p63 ? (int64_t)value.real : INT64_MIN;
}

static int32_t as_int32(Scalar value)
{
    if (value.dtype != TT_FLOAT64)
        return (int32_t)value.integer;
    return fabs(value.real) < 0x1p31 ? (int32_t)value.real : INT32_MIN;
}

static float as_float(Scalar value)
{
    return value.dtype == TT_FLOAT64 ? (float)value.real : (float)value.integer;
}

void tt_store(void *element, DType dtype, Scalar value)
{
    switch (dtype) {
    case TT_BOOL:
        *(uint8_t *)element = tt_scalar_real(value) != 0;
        break;
    case TT_UINT8:
        *(uint8_t *)element = (uint8_t)as_int64(value);
        break;
    case TT_INT8:
        *(uint8_t *)element = (uint8_t)as_int32(value);
        break;
    case TT_INT16:
        *(int16_t *)element = (int16_t)as_int32(value);
        break;
    case TT_INT32:
        *(int32_t *)element = as_int32(value);
        break;
    case TT_INT64:
        *(int64_t *)element = as_int64(value);
        break;
    case TT_FLOAT16:
        *(uint16_t *)element = tt_to_float16(as_float(value));
        break;
    case TT_BFLOAT16:
        *(uint16_t *)element = tt_to_bfloat16(as_float(value));
        break;
    case TT_FLOAT32:
        *(float *)element = as_float(value);
        break;
    default:
        *(double *)element = tt_scalar_real(value);
    }
}

Scalar tt_cast(Scalar value, DType dtype)
{
    int64_t element;
    tt_store(&element, dtype, value);
    return tt_load(&element, dtype);
}

bool tt_fits(Scalar value, DType dtype)
{
    const double real = tt_scalar_real(value);
    if (dtype == TT_BOOL || (tt_is_floating(dtype) && !isfinite(real)))
        return true;
    /* A negative integer may wrap around into uint8, so that `a - 1` can mean `a + -1`. */
    if (dtype == TT_UINT8 && value.dtype != TT_FLOAT64)
        return fabs(real) <= UINT8_MAX;
    return real >= ranges[dtype].lowest && real <= ranges[dtype].highest;
}

void tt_expect_fits(Scalar value, DType dtype)
{
    if (!tt_fits(value, dtype))
        tt_raise(TT_RUNTIME_ERROR, "value cannot be converted to type %s without overflow",
                 ranges[dtype].name);
}

DType tt_promote(DType a, DType b)
{
    const DType lower = a < b ? a : b, higher = a < b ? b : a;
    if (lower == TT_UINT8 && higher == TT_INT8)
        return TT_INT16;
    if (lower == TT_FLOAT16 && higher == TT_BFLOAT16)
        return TT_FLOAT32;
    return higher;
}

bool tt_can_cast(DType from, DType to)
{
    return tt_kind(from) <= tt_kind(to);
}
