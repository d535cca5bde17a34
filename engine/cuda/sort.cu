/* The sort family. In a short row each element counts those that come before it. Long rows go to CUB's stable
 * radix sort, all together: first by key, and then by row. */
#include <cub/device/device_radix_sort.cuh>

#include "engine/cuda/elements.cuh"
#include "engine/cuda/families.cuh"
#include "engine/jobs/sort.h"

namespace
{

constexpr int64_t SHORT_ROW = 64;
constexpr int64_t FEW_COMPARISONS = 1 << 20; /* They take less time than the radix sort's launches. */

__global__ void __launch_bounds__(THREADS) search_rows(BY_VALUE SortJob job)
{
    const int64_t query = thread_number();
    if (query < job.rows * job.count)
        job.positions[query] = tt_insertion_point(&job, query, job.dtype);
}

__device__ __forceinline__ uint64_t key_of(const SortJob &job, int64_t element)
{
    const uint64_t key = tt_sort_key(job.input, element, job.dtype);
    return job.descending ? ~key : key;
}

/* Writes out an element if its rank is among those wanted. */
__device__ __forceinline__ void deliver(const SortJob &job, int64_t row, int64_t position, int64_t rank)
{
    if (rank < job.first || rank >= job.first + job.count)
        return;
    const int64_t place = row * job.count + rank - job.first;
    const int width = width_of(job.dtype);
    job.positions[place] = position;
    move_element(static_cast<char *>(job.values) + place * width,
                 static_cast<const char *>(job.input) + (row * job.length + position) * width, width);
}

__global__ void __launch_bounds__(THREADS) rank_by_counting(BY_VALUE SortJob job)
{
    const int64_t element = thread_number(), row = element / job.length, start = row * job.length;
    if (row >= job.rows)
        return;
    const uint64_t key = key_of(job, element);
    int rank = 0;
    for (int64_t other = start; other < start + job.length; other++) {
        const uint64_t other_key = key_of(job, other);
        rank += other_key < key || (other_key == key && other < element);
    }
    deliver(job, row, element - start, rank);
}

/* From here on a job has fewer than 2^31 elements. */

template <class Key>
__global__ void __launch_bounds__(THREADS) key_by_value(BY_VALUE SortJob job, Key *keys, uint32_t *elements)
{
    const int64_t element = thread_number();
    if (element >= job.rows * job.length)
        return;
    keys[element] = (Key)key_of(job, element);
    elements[element] = (uint32_t)element;
}

template <class Key>
__global__ void __launch_bounds__(THREADS)
    key_by_row(BY_VALUE SortJob job, Key *keys, const uint32_t *elements)
{
    const int64_t place = thread_number();
    if (place < job.rows * job.length)
        keys[place] = elements[place] / (uint32_t)job.length;
}

__global__ void __launch_bounds__(THREADS) deliver_sorted(BY_VALUE SortJob job, const uint32_t *elements)
{
    const int64_t place = thread_number(), row = place / job.count,
                  rank = job.first + place - row * job.count;
    if (row < job.rows)
        deliver(job, row, elements[row * job.length + rank] - row * job.length, rank);
}

/* By the lowest `bits` of each key. */
template <class Key>
void sort_pairs(Call &call, cub::DoubleBuffer<Key> &keys, cub::DoubleBuffer<uint32_t> &elements, int count,
                int bits)
{
    size_t size = 0; /* Without memory, CUB only says how much it needs. */
    if (!call.is_well() ||
        !call.check(cub::DeviceRadixSort::SortPairs(nullptr, size, keys, elements, count, 0, bits)))
        return;
    void *memory = call.scratch<char>((int64_t)size + 1);
    if (call.is_well())
        call.check(cub::DeviceRadixSort::SortPairs(memory, size, keys, elements, count, 0, bits));
}

template <class Key> Status rank_by_radix(int gpu, const SortJob &job)
{
    Call call(gpu);
    const int count = (int)(job.rows * job.length);
    cub::DoubleBuffer<Key> keys(call.scratch<Key>(count), call.scratch<Key>(count));
    cub::DoubleBuffer<uint32_t> elements(call.scratch<uint32_t>(count), call.scratch<uint32_t>(count));
    call.launch(key_by_value<Key>, blocks_for(count), job, keys.Current(), elements.Current());
    sort_pairs(call, keys, elements, count, 8 * width_of(job.dtype));
    if (job.rows > 1) {
        call.launch(key_by_row<Key>, blocks_for(count), job, keys.Current(), elements.Current());
        sort_pairs(call, keys, elements, count, 64 - __builtin_clzll(job.rows - 1));
    }
    call.launch(deliver_sorted, blocks_for(job.rows * job.count), job, elements.Current());
    return call.status;
}

/* As many rows at a time as keep the scratch memory moderate. */
Status rank_long_rows(int gpu, const SortJob &job)
{
    constexpr int64_t MOST_ELEMENTS = 1 << 26;
    const int64_t step = pieces_of(MOST_ELEMENTS, job.length), width = width_of(job.dtype);
    Status status = TT_OK;
    for (int64_t row = 0; row < job.rows && status == TT_OK; row += step) {
        SortJob part = job;
        part.rows = least(step, job.rows - row);
        part.input = static_cast<const char *>(job.input) + row * job.length * width;
        part.values = static_cast<char *>(job.values) + row * job.count * width;
        part.positions = job.positions + row * job.count;
        status = width == 8 ? rank_by_radix<uint64_t>(gpu, part) : rank_by_radix<uint32_t>(gpu, part);
    }
    return status;
}

} // namespace

Status run_sort(int gpu, const SortJob *job)
{
    const int64_t numel = job->rows * job->length;
    if (!job->queries && job->length > SHORT_ROW && numel > FEW_COMPARISONS / job->length)
        return rank_long_rows(gpu, *job);
    Call call(gpu);
    if (job->queries)
        call.launch(search_rows, blocks_for(job->rows * job->count), *job);
    else
        call.launch(rank_by_counting, blocks_for(numel), *job);
    return call.status;
}
