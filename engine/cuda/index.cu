/* Gathers and scatters, with a thread for each element. One that meets a bad index says so in the mailbox
 * rather than by an assertion, which would end every later use of the GPU. */
#include "engine/cuda/elements.cuh"
#include "engine/cuda/families.cuh"
#include "engine/cuda/walk.cuh"
#include "engine/jobs/index.h"

namespace
{

struct Lookup {
    char *dense, *indexed;
    const char *index;
    DType dtype;
    int width;
    IndexAction action;
    IndexRange range;
    int64_t *met_bad_index;
};

/* An element narrower than a word is swapped along with its neighbours. Blocks hold whole words. */
template <class Stored>
__device__ __forceinline__ void combine_by_swapping(IndexAction action, Stored *target, Stored given)
{
    using Word = std::conditional_t<sizeof(Stored) == 8, unsigned long long, unsigned>;
    const unsigned bytes_in = (unsigned)((uintptr_t)target % sizeof(Word));
    Word *word = reinterpret_cast<Word *>(reinterpret_cast<char *>(target) - bytes_in);
    const Word mask = ~(Word)0 >> 8 * (sizeof(Word) - sizeof(Stored)) << 8 * bytes_in;
    const auto value = widened(given);
    Word seen = *word, expected;
    do {
        expected = seen;
        Word bits = expected >> 8 * bytes_in;
        Stored element;
        memcpy(static_cast<void *>(&element), &bits, sizeof element);
        const auto held = widened(element);
        element = cast<Stored>(TT_COMBINE(action, held, value));
        memcpy(&bits, &element, sizeof element);
        seen = atomicCAS(word, expected, (expected & ~mask) | (bits << 8 * bytes_in & mask));
    } while (seen != expected);
}

template <class Stored>
__device__ __forceinline__ void combine(IndexAction action, Stored *target, Stored value)
{
    if constexpr (sizeof(Stored) >= 4) {
        using Addend = std::conditional_t<std::is_same_v<Stored, int64_t>, unsigned long long, Stored>;
        if (action == TT_PUT_SUM)
            return (void)atomicAdd(reinterpret_cast<Addend *>(target), (Addend)value);
    }
    combine_by_swapping(action, target, value);
}

template <bool combines>
__global__ void __launch_bounds__(THREADS) look_up(BY_VALUE Lookup lookup, BY_VALUE Walk walk)
{
    uint32_t position[] = {blockIdx.x * THREADS + threadIdx.x};
    if (position[0] >= walk.numel)
        return;
    int32_t offsets[TT_LOOP_OPERANDS][1] = {};
    walk.locate(position, offsets);
    const int64_t index = *reinterpret_cast<const int64_t *>(lookup.index + offsets[TT_INDEX_OPERAND][0]);
    if (!tt_index_fits(lookup.range, index)) {
        *lookup.met_bad_index = 1;
        return;
    }
    const int64_t offset = tt_index_offset(lookup.range, index);
    char *dense = lookup.dense + offsets[TT_DENSE_OPERAND][0];
    if (lookup.action == TT_ADD_OFFSET) {
        *reinterpret_cast<int64_t *>(dense) += offset;
        return;
    }
    char *indexed = lookup.indexed + offsets[TT_INDEXED_OPERAND][0] + offset;
    if constexpr (combines) {
        with_stored_type(lookup.dtype, [&](auto stored) {
            using Stored = decltype(stored);
            combine(lookup.action, reinterpret_cast<Stored *>(indexed), *reinterpret_cast<Stored *>(dense));
        });
    } else {
        const bool takes = lookup.action == TT_TAKE;
        move_element(takes ? dense : indexed, takes ? indexed : dense, lookup.width);
    }
}

} // namespace

Status run_index(int gpu, const IndexJob *job)
{
    Call call(gpu);
    int64_t *met_bad_index = call.open_mailbox();
    for_each_piece(job->loop, [&](const Loop &piece) {
        const Operand &dense = piece.operands[TT_DENSE_OPERAND];
        const Lookup lookup = {dense.data,
                               piece.operands[TT_INDEXED_OPERAND].data,
                               piece.operands[TT_INDEX_OPERAND].data,
                               dense.dtype,
                               width_of(dense.dtype),
                               job->action,
                               job->range,
                               met_bad_index};
        call.launch(job->action >= TT_PUT_SUM ? look_up<true> : look_up<false>, blocks_for(piece.numel),
                    lookup, Walk(piece));
    });
    return call.status_of_values();
}
