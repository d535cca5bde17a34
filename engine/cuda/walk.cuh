/* Strided loops in 32-bit arithmetic. A loop that is too large for it is cut into pieces on the host. */
#pragma once

#include <stdlib.h>

#include "engine/cuda/call.cuh"
#include "engine/jobs/loop.h"

/* Divides numbers below 2^31 by multiplying, after Granlund and Montgomery. */
struct Divider {
    uint32_t divisor, multiplier, shift;

    static Divider by(uint32_t divisor)
    {
        const uint32_t shift = divisor == 1 ? 0 : 32 - __builtin_clz(divisor - 1);
        return {divisor, (uint32_t)(((((uint64_t)1 << shift) - divisor) << 32) / divisor + 1), shift};
    }

    __device__ __forceinline__ uint32_t quotient(uint32_t dividend) const
    {
        return (__umulhi(dividend, multiplier) + dividend) >> shift;
    }
};

struct Walk {
    uint32_t numel;
    int ndim;
    struct {
        Divider size;
        int32_t strides[TT_LOOP_OPERANDS];
    } dims[TT_LOOP_DIMS];

    explicit Walk(const Loop &loop) : numel((uint32_t)loop.numel), ndim(loop.ndim), dims()
    {
        for (int dim = 0; dim < ndim; dim++) {
            dims[dim].size = Divider::by((uint32_t)loop.sizes[dim]);
            for (int i = 0; i < loop.operand_count && loop.sizes[dim] > 1; i++)
                dims[dim].strides[i] = (int32_t)loop.operands[i].strides[dim];
        }
    }

    /* How many bytes from its start each operand's element is, for N positions. */
    template <int N>
    __device__ __forceinline__ void locate(uint32_t (&positions)[N],
                                           int32_t (&offsets)[TT_LOOP_OPERANDS][N]) const
    {
#pragma unroll 1
        for (int dim = 0; dim < ndim; dim++) {
#pragma unroll
            for (int n = 0; n < N; n++) {
                const uint32_t rest = dims[dim].size.quotient(positions[n]);
                const int32_t index = (int32_t)(positions[n] - rest * dims[dim].size.divisor);
                positions[n] = rest;
#pragma unroll
                for (int i = 0; i < TT_LOOP_OPERANDS; i++)
                    offsets[i][n] += index * dims[dim].strides[i];
            }
        }
    }
};

/* The dimension to halve, or -1 if the loop suits a Walk as it is. */
inline int dim_to_halve(const Loop &loop)
{
    int widest = 0;
    int64_t widest_reach = 0;
    bool fits = loop.numel <= INT32_MAX;
    for (int i = 0; i < loop.operand_count; i++) {
        int64_t span = 0;
        for (int dim = 0; dim < loop.ndim; dim++) {
            const int64_t reach = (loop.sizes[dim] - 1) * (llabs(loop.operands[i].strides[dim]) + 1);
            span += reach;
            if (reach > widest_reach) {
                widest = dim;
                widest_reach = reach;
            }
        }
        fits &= span <= INT32_MAX;
    }
    return fits ? -1 : widest;
}

/* Calls visit with loops that each suit a Walk, and that together make up this one. */
template <class Visit> void for_each_piece(const Loop &loop, Visit &&visit)
{
    const int dim = dim_to_halve(loop);
    if (dim < 0)
        return visit(loop);
    const int64_t size = loop.sizes[dim], cuts[] = {0, size / 2, size};
    for (int half = 0; half < 2; half++) {
        Loop piece = loop;
        piece.sizes[dim] = cuts[half + 1] - cuts[half];
        piece.numel = loop.numel / size * piece.sizes[dim];
        for (int i = 0; i < loop.operand_count; i++)
            if (piece.operands[i].data)
                piece.operands[i].data += cuts[half] * loop.operands[i].strides[dim];
        for_each_piece(piece, visit);
    }
}
