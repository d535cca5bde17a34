/* CUB's stable radix sort of pairs, from its documented contract. */
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "tests/backend/guarded_memory.h"

namespace cub
{

template <class T> struct DoubleBuffer {
    T *d_buffers[2];
    int selector = 0;

    DoubleBuffer(T *current, T *alternate) : d_buffers{current, alternate}
    {
    }
    T *Current()
    {
        return d_buffers[selector];
    }
};

struct DeviceRadixSort {
    /* Either buffer may end up current, and the other is left undefined. */
    template <class Key, class Value>
    static cudaError_t SortPairs(void *memory, size_t &size, DoubleBuffer<Key> &keys,
                                 DoubleBuffer<Value> &values, int count, int begin_bit, int end_bit)
    {
        const size_t needed = 1000 + (size_t)count;
        if (!memory) {
            size = needed;
            return cudaGetLastError();
        }
        guarded::require(size >= needed && guarded::holds(memory, size),
                         "CUB gets the memory that it asked for");
        guarded::require(0 <= begin_bit && begin_bit < end_bit && end_bit <= 8 * (int)sizeof(Key),
                         "the bits exist");
        for (int i = 0; i < 2; i++)
            guarded::require(guarded::holds(keys.d_buffers[i], count * sizeof(Key)) &&
                                 guarded::holds(values.d_buffers[i], count * sizeof(Value)),
                             "CUB's buffers are long enough");
        Key *old_keys = keys.Current();
        Value *old_values = values.Current();
        keys.selector ^= 1;
        values.selector ^= 1;
        return emulation::enqueue([=, new_keys = keys.Current(), new_values = values.Current()] {
            const auto digits = [&](int i) {
                return (uint64_t)old_keys[i] << (64 - end_bit) >> (64 - end_bit + begin_bit);
            };
            std::vector<int> order(count);
            std::iota(order.begin(), order.end(), 0);
            std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return digits(a) < digits(b); });
            for (int i = 0; i < count; i++) {
                new_keys[i] = std::exchange(old_keys[order[i]], 0);
                new_values[i] = std::exchange(old_values[order[i]], 0);
            }
        });
    }
};

} // namespace cub
