/* One type's element-wise kernels. Define Number, TT_NUMBER_IS_REAL and MAP_FUNCTION first.
 * A thread loads 16 bytes' worth of each input, chooses the formula once, and stores. There are four kernels:
 * for dense and for strided operands, and for cheap and for costly formulas, whose code is much longer. */
#include "engine/cuda/elements.cuh"
#include "engine/cuda/map.cuh"
#include "engine/cuda/walk.cuh"

#include "engine/jobs/formulas.h"

/* Each word of the `types` column either passes a row on, with its cost, or drops it. */
#define NO_TYPES(use, ...)
#define NUMBERS(use, ...) use(CHEAP, __VA_ARGS__)
#define TESTS NUMBERS
#if TT_NUMBER_IS_REAL
#define REALS NUMBERS
#define REAL_TESTS NUMBERS
#define LIBM(use, ...) use(COSTLY, __VA_ARGS__)
#define DIVISIONS LIBM
#define INTEGERS NO_TYPES
#else
#define REALS NO_TYPES
#define REAL_TESTS NO_TYPES
#define LIBM NO_TYPES
#define DIVISIONS(use, ...) use(COSTLY, __VA_ARGS__)
#define INTEGERS NUMBERS
#endif

namespace
{

constexpr int N = WIDEST_ACCESS / sizeof(Number); /* Elements for each thread. */

enum Cost { CHEAP, COSTLY }; /* The costly formulas of integers are their divisions. */

Cost cost_of(MapOp op)
{
    switch (op) {
#define COST(cost, name) \
    case MAP_##name:     \
        return cost;
#define OPERATION(name, arity, types, ...) types(COST, name)
#include "engine/elementwise/operations.def"
    default:
        return CHEAP;
    }
}

struct Arguments {
    char *data[TT_LOOP_OPERANDS]; /* NULL for an input that is a constant, or that the formula lacks. */
    DType dtypes[TT_LOOP_OPERANDS];
    Number constants[TT_MAP_INPUTS], parameters[TT_MAP_PARAMETERS];
    MapOp op;
    DType dtype;
    int64_t *divided_by_zero; /* NULL where that cannot happen. */
};

/* What an element of the job's dtype would make of a value. */
template <class From> INLINED Number in_dtype(From from, [[maybe_unused]] DType dtype)
{
    const Number x = cast<Number>(from);
    if constexpr (std::is_same_v<Number, int32_t>)
        return dtype == TT_BOOL    ? widened(from) != 0
               : dtype == TT_UINT8 ? (uint8_t)x
               : dtype == TT_INT8  ? (int8_t)x
               : dtype == TT_INT16 ? (int16_t)x
                                   : x;
    else
        return x;
}

Number scalar_in_dtype(Scalar value, DType dtype)
{
    return value.dtype == TT_FLOAT64 ? in_dtype(value.real, dtype) : in_dtype(value.integer, dtype);
}

/* Leaves the results in place of the first inputs, so a copy has nothing to do. */
template <Cost kernel_cost>
__device__ __forceinline__ void apply_formula(const Arguments &arguments, Number (&inputs)[TT_MAP_INPUTS][N])
{
    [[maybe_unused]] const Number p = arguments.parameters[0], q = arguments.parameters[1],
                                  r = arguments.parameters[2];
    [[maybe_unused]] const bool is_easy = false;
    switch (arguments.op) {
#define FORMULA(cost, name, formula)                                                                       \
    case MAP_##name:                                                                                       \
        if constexpr (cost == kernel_cost) {                                                               \
            _Pragma("unroll") for (int i = 0; i < N; i++)                                                  \
            {                                                                                              \
                [[maybe_unused]] const Number a = inputs[0][i], b = inputs[1][i], c = inputs[2][i], x = a; \
                inputs[0][i] = (Number)(formula);                                                          \
            }                                                                                              \
        }                                                                                                  \
        break;
#define OPERATION(name, arity, types, formula, ...) types(FORMULA, name, formula)
#include "engine/elementwise/operations.def"
    default:
        break;
    }
}

/* `place_of(operand)` gives where this thread's elements are. */
template <Cost cost, class PlaceOf>
__device__ __forceinline__ void map_elements(const Arguments &arguments, PlaceOf place_of)
{
    Number inputs[TT_MAP_INPUTS][N];
#pragma unroll
    for (int input = 0; input < TT_MAP_INPUTS; input++) {
#pragma unroll
        for (int i = 0; i < N; i++)
            inputs[input][i] = arguments.constants[input];
        if (arguments.data[input + 1])
            load(inputs[input], arguments.data[input + 1], arguments.dtypes[input + 1], place_of(input + 1),
                 [&](auto stored) { return in_dtype(stored, arguments.dtype); });
    }
    if constexpr (cost == COSTLY && !TT_NUMBER_IS_REAL) {
#pragma unroll
        for (int i = 0; i < N; i++)
            if (inputs[1][i] == 0)
                *arguments.divided_by_zero = 1;
    }
    apply_formula<cost>(arguments, inputs);
#pragma unroll
    for (int i = 0; i < N; i++)
        inputs[0][i] = in_dtype(inputs[0][i], arguments.dtype);
    store(inputs[0], arguments.data[0], arguments.dtypes[0], place_of(0));
}

template <Cost cost>
__global__ void __launch_bounds__(THREADS) map_dense(BY_VALUE Arguments arguments, int64_t numel)
{
    const int64_t first = thread_number() * N;
    if (first >= numel)
        return;
    const int count = (int)least<int64_t>(N, numel - first);
    map_elements<cost>(arguments, [&](int) { return Spaced{first, 1, count, count == N}; });
}

/* Neighbouring threads take neighbouring elements. */
template <Cost cost>
__global__ void __launch_bounds__(THREADS) map_strided(BY_VALUE Arguments arguments, BY_VALUE Walk walk)
{
    const uint32_t first = blockIdx.x * (THREADS * N) + threadIdx.x;
    if (first >= walk.numel)
        return;
    const int count = least<int>(N, (int)((walk.numel - first + THREADS - 1) / THREADS));
    uint32_t positions[N];
#pragma unroll
    for (int i = 0; i < N; i++)
        positions[i] = first + (i < count ? i * THREADS : 0);
    int32_t offsets[TT_LOOP_OPERANDS][N] = {};
    walk.locate(positions, offsets);
    map_elements<cost>(arguments, [&](int operand) {
        Scattered<N> place;
        place.count = count;
#pragma unroll
        for (int i = 0; i < N; i++)
            place.offsets[i] = offsets[operand][i];
        return place;
    });
}

bool is_dense(const Loop &loop)
{
    bool dense = loop.ndim == 1;
    for (int i = 0; i < loop.operand_count; i++) {
        const Operand &operand = loop.operands[i];
        dense &= !operand.data || ((operand.strides[0] == width_of(operand.dtype) || loop.numel == 1) &&
                                   is_aligned(operand.data, operand.dtype, N));
    }
    return dense;
}

void take_operands(Arguments &arguments, const Loop &loop)
{
    for (int i = 0; i < loop.operand_count; i++) {
        arguments.data[i] = loop.operands[i].data;
        arguments.dtypes[i] = loop.operands[i].dtype;
    }
}

Arguments arguments_of(const MapJob &job)
{
    Arguments arguments = {};
    arguments.op = job.op;
    arguments.dtype = job.dtype;
    take_operands(arguments, job.loop);
    for (int i = 1; i < job.loop.operand_count; i++)
        if (!job.loop.operands[i].data)
            arguments.constants[i - 1] = scalar_in_dtype(job.constants[i - 1], job.dtype);
    for (int i = 0; i < TT_MAP_PARAMETERS && job.op != MAP_copy; i++)
        arguments.parameters[i] = scalar_in_dtype(job.parameters[i], job.dtype);
    return arguments;
}

} // namespace

Status MAP_FUNCTION(int gpu, const MapJob &job)
{
    Call call(gpu);
    Arguments arguments = arguments_of(job);
    const bool is_costly = cost_of(job.op) == COSTLY;
    if (!TT_NUMBER_IS_REAL && is_costly && (arguments.data[2] || arguments.constants[1] == 0))
        arguments.divided_by_zero = call.open_mailbox();

    if (is_dense(job.loop)) {
        call.launch(is_costly ? map_dense<COSTLY> : map_dense<CHEAP>,
                    blocks_for(pieces_of(job.loop.numel, N)), arguments, job.loop.numel);
    } else {
        for_each_piece(job.loop, [&](const Loop &piece) {
            take_operands(arguments, piece);
            call.launch(is_costly ? map_strided<COSTLY> : map_strided<CHEAP>,
                        blocks_for(pieces_of(piece.numel, N)), arguments, Walk(piece));
        });
    }
    return arguments.divided_by_zero ? call.status_of_values() : call.status;
}
