/* Chooses the type in which a map computes. */
#include "engine/cuda/map.cuh"

#include "engine/cuda/elements.cuh"
#include "engine/cuda/families.cuh"

static Status compute(int gpu, const MapJob &job)
{
    if (job.dtype == TT_FLOAT64)
        return map_float64(gpu, job);
    if (tt_is_floating(job.dtype))
        return map_float32(gpu, job);
    return job.dtype == TT_INT64 ? map_int64(gpu, job) : map_int32(gpu, job);
}

/* The element's bits, as an integer. GPUs and their hosts are little-endian. */
static Scalar bits_of(Scalar value, DType dtype)
{
    int64_t bits = 0;
    with_stored_type(dtype, [&](auto stored) {
        stored = cast_scalar<decltype(stored)>(value);
        memcpy(&bits, &stored, sizeof stored);
    });
    return tt_integer(bits);
}

/* A fill, or a copy within one dtype, moves integers of the same width, so that every bit arrives. Adjacent
 * bytes move four at a time. */
static Status move_bits(int gpu, MapJob job)
{
    Loop &loop = job.loop;
    Operand &result = loop.operands[0], &source = loop.operands[1];
    int width = width_of(result.dtype);
    if (!source.data)
        job.constants[0] = bits_of(job.constants[0], result.dtype);
    const bool are_adjacent =
        loop.ndim == 1 && result.strides[0] == width && (!source.data || source.strides[0] == width);
    if (width < 4 && are_adjacent &&
        ((uintptr_t)result.data | (uintptr_t)source.data | loop.numel * width) % 4 == 0) {
        loop.sizes[0] = loop.numel = loop.numel * width / 4;
        result.strides[0] = 4;
        if (source.data)
            source.strides[0] = 4;
        else
            job.constants[0].integer *= width == 1 ? 0x01010101 : 0x00010001;
        width = 4;
    }
    job.dtype = result.dtype = source.dtype = width == 8   ? TT_INT64
                                              : width == 4 ? TT_INT32
                                              : width == 2 ? TT_INT16
                                                           : TT_UINT8;
    return compute(gpu, job);
}

Status run_map(int gpu, const MapJob *job)
{
    if (job->op != MAP_copy)
        return compute(gpu, *job);
    const Operand &result = job->loop.operands[0], &source = job->loop.operands[1];
    if (!source.data || source.dtype == result.dtype)
        return move_bits(gpu, *job);
    MapJob conversion = *job;
    conversion.dtype = source.dtype; /* Which loses nothing, so the only cast is that of the result. */
    return compute(gpu, conversion);
}
