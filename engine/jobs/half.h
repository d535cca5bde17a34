/* The bits of float16 and bfloat16, without branches, so that loops over them vectorise.
 * Narrowing rounds to the nearest, and ties to even. C and CUDA both read this header. */
#pragma once

#include <string.h>

#include "engine/jobs/loop.h"

TT_SHARED uint32_t tt_bits_of_float(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

TT_SHARED float tt_float_of_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

TT_SHARED float tt_from_bfloat16(uint16_t bits)
{
    return tt_float_of_bits((uint32_t)bits << 16);
}

TT_SHARED uint16_t tt_to_bfloat16(float value)
{
    /* Masks, since a vector of choices would be narrowed apart from the numbers. */
    const uint32_t if_nan = -(uint32_t)(value != value);
    const uint32_t bits = (tt_bits_of_float(value) & ~if_nan) | (0x7fc00000 & if_nan);
    return (uint16_t)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

TT_SHARED float tt_from_float16(uint16_t bits)
{
    const uint32_t magnitude = bits & 0x7fffu;
    const uint32_t rebiased = (magnitude << 13) + ((magnitude >= 0x7c00 ? 255u - 31 : 127u - 15) << 23);
    const uint32_t subnormal = tt_bits_of_float((float)(int32_t)magnitude * 0x1p-24f);
    return tt_float_of_bits((bits & 0x8000u) << 16 | (magnitude < 0x400 ? subnormal : rebiased));
}

TT_SHARED uint16_t tt_to_float16(float value)
{
    const uint32_t bits = tt_bits_of_float(value), magnitude = bits & 0x7fffffff;
    const uint32_t normal = (magnitude - ((127u - 15) << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
    /* The last place of 0.5 is a subnormal float16's, so the addition does the rounding. */
    const uint32_t subnormal = tt_bits_of_float(tt_float_of_bits(magnitude) + 0.5f) - tt_bits_of_float(0.5f);
    const uint32_t finite = magnitude < (127u - 14) << 23 ? subnormal : normal;
    const uint32_t beyond = magnitude > 0x7f800000 ? 0x7e00 : 0x7c00;
    return (uint16_t)((bits >> 16 & 0x8000) | (magnitude >= (127u + 16) << 23 ? beyond : finite));
}
