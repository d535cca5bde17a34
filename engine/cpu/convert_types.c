/* Casts between adjacent elements of any two dtypes. */
#include <math.h>
#include <stdalign.h>

#include "engine/cpu/avx2.h"
#include "engine/cpu/convert.h"
#include "engine/jobs/half.h"

typedef void (*Cast)(void *out, const void *in, int64_t count);

#define CAST(name, To, From, expression)                                     \
    TT_VECTORISED static void name(void *out, const void *in, int64_t count) \
    {                                                                        \
        _Pragma("omp simd") for (int64_t i = 0; i < count; i++)              \
        {                                                                    \
            const From x = ((const From *)in)[i];                            \
            ((To *)out)[i] = (To)(expression);                               \
        }                                                                    \
    }

/* Narrow integers are reached through int32, so that a real that is too large for them wraps around. */
#define CASTS_FROM(name, From, to_uint8)                                    \
    CAST(name##_to_bool, uint8_t, From, x != 0)                             \
    CAST(name##_to_byte, uint8_t, From, (int32_t)x)                         \
    CAST(name##_to_int16, int16_t, From, (int32_t)x)                        \
    CAST(name##_to_int32, int32_t, From, x)                                 \
    CAST(name##_to_int64, int64_t, From, x)                                 \
    CAST(name##_to_float32, float, From, x)                                 \
    CAST(name##_to_float64, double, From, x)                                \
    static const Cast from_##name[TT_DTYPE_COUNT] = {                       \
        [TT_BOOL] = name##_to_bool,       [TT_UINT8] = to_uint8,            \
        [TT_INT8] = name##_to_byte,       [TT_INT16] = name##_to_int16,     \
        [TT_INT32] = name##_to_int32,     [TT_INT64] = name##_to_int64,     \
        [TT_FLOAT32] = name##_to_float32, [TT_FLOAT64] = name##_to_float64, \
    };

CASTS_FROM(uint8, uint8_t, uint8_to_byte)
CASTS_FROM(int8, int8_t, int8_to_byte)
CASTS_FROM(int16, int16_t, int16_to_byte)
CASTS_FROM(int32, int32_t, int32_to_byte)
CASTS_FROM(int64, int64_t, int64_to_byte)
CASTS_FROM(float32, float, float32_to_byte)
/* PyTorch reaches uint8 through int64. Only a double has low bits that int32 would lose. */
CAST(float64_to_uint8, uint8_t, double, (int64_t)x)
CASTS_FROM(float64, double, float64_to_uint8)
CAST(widen_float16, float, uint16_t, tt_from_float16(x))
CAST(widen_bfloat16, float, uint16_t, tt_from_bfloat16(x))
CAST(narrow_to_float16, uint16_t, float, tt_to_float16(x))
CAST(narrow_to_bfloat16, uint16_t, float, tt_to_bfloat16(x))

static const Cast *const casts_from[TT_DTYPE_COUNT] = {
    [TT_BOOL] = from_uint8,      [TT_UINT8] = from_uint8,     [TT_INT8] = from_int8,
    [TT_INT16] = from_int16,     [TT_INT32] = from_int32,     [TT_INT64] = from_int64,
    [TT_FLOAT32] = from_float32, [TT_FLOAT64] = from_float64,
};

#if TT_BUILDS_AVX2
/* The compiler does not find the processor's own float16 conversions in a loop. */
#define FLOAT16_CASTS(bits, Halves, instructions)                                                 \
    __attribute__((target(instructions))) static void widen_by_##bits(void *out, const void *in,  \
                                                                      int64_t count)              \
    {                                                                                             \
        const int64_t lanes = bits / 32, vectors = count / lanes, done = vectors * lanes;         \
        _Pragma("GCC unroll 4") for (int64_t i = 0; i < vectors; i++)((__m##bits##_u *)out)[i] =  \
            _mm##bits##_cvtph_ps(((const Halves *)in)[i]);                                        \
        for (int64_t i = done; i < count; i++)                                                    \
            ((float *)out)[i] = _cvtsh_ss(((const uint16_t *)in)[i]);                             \
    }                                                                                             \
    __attribute__((target(instructions))) static void narrow_by_##bits(void *out, const void *in, \
                                                                       int64_t count)             \
    {                                                                                             \
        const int64_t lanes = bits / 32, vectors = count / lanes, done = vectors * lanes;         \
        _Pragma("GCC unroll 4") for (int64_t i = 0; i < vectors; i++)((Halves *)out)[i] =         \
            _mm##bits##_cvtps_ph(((const __m##bits##_u *)in)[i], _MM_FROUND_TO_NEAREST_INT);      \
        for (int64_t i = done; i < count; i++)                                                    \
            ((uint16_t *)out)[i] = _cvtss_sh(((const float *)in)[i], _MM_FROUND_TO_NEAREST_INT);  \
    }

FLOAT16_CASTS(256, __m128i_u, "avx,f16c")
FLOAT16_CASTS(512, __m256i_u, "avx512f,f16c")
#endif

static Cast float16_cast(bool widens)
{
#if TT_BUILDS_AVX2
    if (__builtin_cpu_supports("avx512f"))
        return widens ? widen_by_512 : narrow_by_512;
    if (tt_has_avx2())
        return widens ? widen_by_256 : narrow_by_256;
#endif
    return widens ? widen_float16 : narrow_to_float16;
}

/* NULL where the way leads through float32. */
static Cast direct_cast(DType to, DType from)
{
    if (to == TT_FLOAT32 && !casts_from[from])
        return from == TT_FLOAT16 ? float16_cast(true) : widen_bfloat16;
    if (from == TT_FLOAT32 && !casts_from[to])
        return to == TT_FLOAT16 ? float16_cast(false) : narrow_to_bfloat16;
    return casts_from[from] ? casts_from[from][to] : NULL;
}

TT_VECTORISED static bool all_fit_int32(const void *in, DType dtype, int64_t count)
{
    uint64_t wide_misfits = 0;
    uint32_t misfits = 0;
    for (int64_t i = 0; dtype == TT_INT64 && i < count; i++)
        wide_misfits |= (((const uint64_t *)in)[i] + 0x80000000) >> 32;
    for (int64_t i = 0; dtype == TT_FLOAT64 && i < count; i++)
        wide_misfits |= fabs(((const double *)in)[i]) < 0x1p31 ? 0 : UINT64_MAX;
    for (int64_t i = 0; dtype == TT_FLOAT32 && i < count; i++)
        misfits |= fabsf(((const float *)in)[i]) < 0x1p31f ? 0 : UINT32_MAX;
    return !wide_misfits && !misfits;
}

/* Only AVX-512 has vector instructions between int64 and reals. */
static bool is_faster_through_int32(DType to, DType from)
{
    const DType other = to == TT_INT64 ? from : from == TT_INT64 ? to : TT_NO_DTYPE;
    return (other == TT_FLOAT32 || other == TT_FLOAT64) && !TT_USES_AVX512;
}

void tt_cast_run(void *out, DType out_dtype, const void *in, DType in_dtype, int64_t count)
{
    enum { PIECE = 256, FEW = 32 };
    const Cast cast = direct_cast(out_dtype, in_dtype);
    if (cast && (count < FEW || !is_faster_through_int32(out_dtype, in_dtype))) {
        cast(out, in, count);
        return;
    }
    const DType stopover = cast ? TT_INT32 : TT_FLOAT32;
    const Cast first = direct_cast(stopover, in_dtype), second = direct_cast(out_dtype, stopover);
    alignas(64) char between[PIECE * sizeof(float)];
    for (int64_t done = 0; done < count; done += PIECE) {
        const int64_t length = tt_least(PIECE, count - done);
        const char *from = (const char *)in + done * tt_width(in_dtype);
        char *to = (char *)out + done * tt_width(out_dtype);
        if (cast && !all_fit_int32(from, in_dtype, length)) {
            cast(to, from, length);
            continue;
        }
        first(between, from, length);
        second(to, between, length);
    }
}
