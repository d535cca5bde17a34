/* Reading, casting and writing elements whose dtype is only known at run time.
 * A thread moves several at once, so that it chooses the dtype once for them all, as does its whole warp. */
#pragma once

#include <cuda_fp16.h>
#include <math.h>

#include <type_traits>

#include "engine/cuda/call.cuh"
#include "engine/jobs/half.h"

struct Truth {
    uint8_t byte;
};

struct BFloat16 {
    uint16_t bits;
};

/* Calls visit with a value of the type that the dtype is stored as. */
#pragma nv_exec_check_disable
template <class Visit> INLINED void with_stored_type(DType dtype, Visit visit)
{
    switch (dtype) {
    case TT_BOOL:
        return visit(Truth{});
    case TT_UINT8:
        return visit(uint8_t{});
    case TT_INT8:
        return visit(int8_t{});
    case TT_INT16:
        return visit(int16_t{});
    case TT_INT32:
        return visit(int32_t{});
    case TT_INT64:
        return visit(int64_t{});
    case TT_FLOAT16:
        return visit(__half{});
    case TT_BFLOAT16:
        return visit(BFloat16{});
    case TT_FLOAT32:
        return visit(float{});
    default:
        return visit(double{});
    }
}

INLINED int width_of(DType dtype)
{
    int width = 0;
    with_stored_type(dtype, [&](auto stored) { width = sizeof stored; });
    return width;
}

/* The element as a type that has arithmetic. */
template <class Stored> INLINED auto widened(Stored x)
{
    if constexpr (std::is_same_v<Stored, Truth>)
        return (int32_t)(x.byte != 0);
    else if constexpr (std::is_same_v<Stored, __half>)
        return __half2float(x);
    else if constexpr (std::is_same_v<Stored, BFloat16>)
        return tt_from_bfloat16(x.bits);
    else
        return x;
}

/* As tt_store casts: a real that is out of range becomes the lowest integer, and narrow integers wrap. */
template <class To, class From> INLINED To cast(From from)
{
    const auto x = widened(from);
    using Wide = std::remove_const_t<decltype(x)>;
    if constexpr (std::is_same_v<To, Truth>)
        return {(uint8_t)(x != 0)};
    else if constexpr (std::is_same_v<To, __half>)
        return __float2half_rn((float)x);
    else if constexpr (std::is_same_v<To, BFloat16>)
        return {tt_to_bfloat16((float)x)};
    else if constexpr (std::is_floating_point_v<To> || std::is_integral_v<Wide>)
        return (To)x;
    else if constexpr (sizeof(To) == 8)
        return fabs(x) < (Wide)0x1p63 ? (int64_t)x : INT64_MIN;
    else
        return (To)(fabs(x) < (Wide)0x1p31 ? (int32_t)x : INT32_MIN);
}

template <class To> INLINED To cast_scalar(Scalar value)
{
    return value.dtype == TT_FLOAT64 ? cast<To>(value.real) : cast<To>(value.integer);
}

constexpr size_t WIDEST_ACCESS = 16;

template <class Stored, int N> struct alignas(least(WIDEST_ACCESS, N * sizeof(Stored))) Packet {
    Stored items[N];
};

/* Whether packets of `count` elements may start at `data`. */
inline bool is_aligned(const void *data, DType dtype, int count)
{
    return (uintptr_t)data % least(WIDEST_ACCESS, (size_t)count * width_of(dtype)) == 0;
}

/* The two kinds of place for N elements. Only the first `count` exist: a read repeats the first of them in
 * place of the others, and a write leaves those out. */

struct Spaced {
    int64_t first, step; /* In elements. */
    int count;
    bool is_packet; /* All N exist, adjacent and aligned. */

    template <class Stored, int N> INLINED void read(const void *data, Packet<Stored, N> &packet) const
    {
        const Stored *start = static_cast<const Stored *>(data) + first;
        if (is_packet) {
            packet = *reinterpret_cast<const Packet<Stored, N> *>(start);
            return;
        }
#pragma unroll
        for (int i = 0; i < N; i++)
            packet.items[i] = start[i < count ? i * step : 0];
    }

    template <class Stored, int N> INLINED void write(void *data, const Packet<Stored, N> &packet) const
    {
        Stored *start = static_cast<Stored *>(data) + first;
        if (is_packet) {
            *reinterpret_cast<Packet<Stored, N> *>(start) = packet;
            return;
        }
#pragma unroll
        for (int i = 0; i < N; i++)
            if (i < count)
                start[i * step] = packet.items[i];
    }
};

template <int N> struct Scattered {
    int32_t offsets[N]; /* In bytes. Those past `count` repeat the first. */
    int count;

    template <class Stored> INLINED void read(const void *data, Packet<Stored, N> &packet) const
    {
#pragma unroll
        for (int i = 0; i < N; i++)
            packet.items[i] = *reinterpret_cast<const Stored *>(static_cast<const char *>(data) + offsets[i]);
    }

    template <class Stored> INLINED void write(void *data, const Packet<Stored, N> &packet) const
    {
#pragma unroll
        for (int i = 0; i < N; i++)
            if (i < count)
                *reinterpret_cast<Stored *>(static_cast<char *>(data) + offsets[i]) = packet.items[i];
    }
};

template <class Number, int N, class Place, class Convert>
__device__ __forceinline__ void load(Number (&numbers)[N], const void *data, DType dtype, const Place &place,
                                     Convert convert)
{
    with_stored_type(dtype, [&](auto stored) {
        Packet<decltype(stored), N> packet;
        place.read(data, packet);
#pragma unroll
        for (int i = 0; i < N; i++)
            numbers[i] = convert(packet.items[i]);
    });
}

template <class Number, int N, class Place>
__device__ __forceinline__ void store(const Number (&numbers)[N], void *data, DType dtype, const Place &place)
{
    with_stored_type(dtype, [&](auto stored) {
        Packet<decltype(stored), N> packet;
#pragma unroll
        for (int i = 0; i < N; i++)
            packet.items[i] = cast<decltype(stored)>(numbers[i]);
        place.write(data, packet);
    });
}

template <class Number>
__device__ __forceinline__ void store_one(Number number, void *data, DType dtype, int64_t position)
{
    with_stored_type(dtype, [&](auto stored) {
        static_cast<decltype(stored) *>(data)[position] = cast<decltype(stored)>(number);
    });
}

/* Copies an element's bits. */
__device__ __forceinline__ void move_element(void *to, const void *from, int width)
{
    if (width == 4)
        *static_cast<uint32_t *>(to) = *static_cast<const uint32_t *>(from);
    else if (width == 8)
        *static_cast<uint64_t *>(to) = *static_cast<const uint64_t *>(from);
    else if (width == 2)
        *static_cast<uint16_t *>(to) = *static_cast<const uint16_t *>(from);
    else
        *static_cast<uint8_t *>(to) = *static_cast<const uint8_t *>(from);
}
