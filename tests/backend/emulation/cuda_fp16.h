#pragma once

#include "engine/jobs/half.h"

struct __half {
    uint16_t bits;
};

inline float __half2float(__half x)
{
    return tt_from_float16(x.bits);
}

inline __half __float2half_rn(float x)
{
    return {tt_to_float16(x)};
}
