/* The sort family on the CPU. What is sorted is an item: 32 bits of an element's key above its position, so
 * that one comparison or one radix pass serves every dtype and keeps equal elements in order. */
#include "engine/jobs/sort.h"

#include <stdlib.h>
#include <string.h>

#include "engine/cpu/lanes.h"

enum {
    SHORT_ROW = 256,  /* Up to here, a row is worked on in the stack. */
    FEW = 64,         /* Up to here, comparing every pair beats counting digits. */
    FEW_WINNERS = 32, /* Up to here, a ranking is kept while the row goes by. */
    WIDEST_DIGIT = 11,
};

typedef uint64_t Item;

INLINED uint32_t position_of(Item item)
{
    return (uint32_t)item;
}

typedef struct {
    const SortJob *job;
    const char *elements;
    uint64_t flip; /* Inverts the keys for a descending sort. */
} Row;

static int bit_length(uint64_t number)
{
    return number ? 64 - __builtin_clzll(number) : 0;
}

INLINED void load_keys_of(DType dtype, uint64_t *restrict keys, Row row, int64_t start, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        keys[i] = tt_sort_key(row.elements, start + i, dtype) ^ row.flip;
}

TT_VECTORISED static void load_keys(uint64_t *keys, const Row *row, int64_t start, int64_t count)
{
    const DType dtype = row->job->dtype;
    if (dtype == TT_FLOAT32)
        load_keys_of(TT_FLOAT32, keys, *row, start, count);
    else if (dtype == TT_FLOAT64)
        load_keys_of(TT_FLOAT64, keys, *row, start, count);
    else if (dtype == TT_INT64)
        load_keys_of(TT_INT64, keys, *row, start, count);
    else
        load_keys_of(dtype, keys, *row, start, count);
}

/* Turns keys into items, in place, and returns how many bits tell the keys apart. An item gets the first 32.
 */
TT_VECTORISED static int make_items(uint64_t *keys, int64_t count)
{
    uint64_t lowest = UINT64_MAX, highest = 0;
    for (int64_t i = 0; i < count; i++) {
        lowest = keys[i] < lowest ? keys[i] : lowest;
        highest = keys[i] > highest ? keys[i] : highest;
    }
    const int bits = bit_length(highest - lowest), dropped = bits > 32 ? bits - 32 : 0;
    for (int64_t i = 0; i < count; i++)
        keys[i] = (keys[i] - lowest) >> dropped << 32 | i;
    return bits;
}

/* No two items are equal, so each one's rank is the number of smaller ones. That needs no branch. */
TT_VECTORISED static void rank_few(Item *restrict sorted, const Item *restrict items, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        int64_t rank = 0;
        for (int64_t j = 0; j < count; j++)
            rank += items[j] < items[i];
        sorted[rank] = items[i];
    }
}

static void distribute(Item *restrict to, const Item *restrict from, int64_t count, int shift, int width)
{
    uint32_t starts[1 << WIDEST_DIGIT];
    const uint32_t mask = (1u << width) - 1;
    memset(starts, 0, sizeof *starts << width);
    for (int64_t i = 0; i < count; i++)
        starts[from[i] >> shift & mask]++;
    for (uint32_t digit = 0, total = 0; digit <= mask; digit++) {
        const uint32_t size = starts[digit];
        starts[digit] = total;
        total += size;
    }
    for (int64_t i = 0; i < count; i++)
        to[starts[from[i] >> shift & mask]++] = from[i];
}

/* Sorts items that are in order of position and whose keys have `bits` bits. */
static void sort_items(Item *items, Item *spare, int64_t count, int bits)
{
    Item *from = items, *to = spare;
    const int passes = count <= FEW ? 1 : pieces_of(bits, count < 4096 ? 8 : WIDEST_DIGIT);
    for (int pass = 0; pass < passes; pass++) {
        const int width = pieces_of(bits, passes);
        if (count <= FEW)
            rank_few(to, from, count);
        else
            distribute(to, from, count, 32 + pass * width, width);
        Item *const filled = to;
        to = from;
        from = filled;
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
}

/* Orders each run of sorted items whose keys differ only in the bits that the items had no room for. */
static void sort_by_dropped_bits(const Row *row, Item *items, Item *spare, int64_t count)
{
    for (int64_t start = 0, end; start < count; start = end) {
        for (end = start + 1; end < count && items[end] >> 32 == items[start] >> 32;)
            end++;
        if (end - start == 1)
            continue;
        uint64_t lowest = UINT64_MAX;
        for (int64_t i = start; i < end; i++) {
            spare[i] = tt_sort_key(row->elements, position_of(items[i]), row->job->dtype) ^ row->flip;
            lowest = spare[i] < lowest ? spare[i] : lowest;
        }
        for (int64_t i = start; i < end; i++)
            items[i] = (spare[i] - lowest) << 32 | position_of(items[i]);
        sort_items(items + start, spare, end - start, 32);
    }
}

/* Discards items that cannot have one of the wanted ranks, judging by one digit after another. Returns how
 * many remain, and counts *first among those. */
static int64_t discard_far_ranks(Item *items, int64_t count, int bits, int64_t *first, int64_t wanted)
{
    for (Item base = 0; bits > 0 && count > FEW && count > 2 * wanted;) {
        const int width = least(bits, count < 4096 ? 8 : WIDEST_DIGIT), shift = 32 + bits - width;
        uint32_t sizes[1 << WIDEST_DIGIT];
        memset(sizes, 0, sizeof *sizes << width);
        for (int64_t i = 0; i < count; i++)
            sizes[(items[i] - base) >> shift]++;
        uint64_t low = 0, span = 0;
        while (*first >= sizes[low])
            *first -= sizes[low++];
        for (int64_t covered = sizes[low]; covered < *first + wanted;)
            covered += sizes[low + ++span];

        base += low << shift;
        int64_t kept = 0;
        for (int64_t i = 0; i < count; i++) {
            const Item item = items[i];
            items[kept] = item;
            kept += (item >= base) & ((item - base) >> shift <= span);
        }
        count = kept;
        if (span > 0)
            break;
        bits -= width;
    }
    return count;
}

static void rank_by_sorting(const Row *row, uint64_t *keys, Item *spare, int64_t *positions)
{
    const SortJob *job = row->job;
    const int bits = make_items(keys, job->length), item_bits = least(bits, 32);
    int64_t first = job->first;
    const int64_t count = discard_far_ranks(keys, job->length, item_bits, &first, job->count);
    sort_items(keys, spare, count, item_bits);
    if (bits > 32)
        sort_by_dropped_bits(row, keys, spare, count);
    for (int64_t i = 0; i < job->count; i++)
        positions[i] = position_of(keys[first + i]);
}

/* Puts a key among `count` sorted ones, after its equals. Each position moves with its key. */
INLINED void insert(uint64_t *keys, int64_t *positions, int64_t count, uint64_t key, int64_t position)
{
    for (; count > 0 && key < keys[count - 1]; count--) {
        keys[count] = keys[count - 1];
        positions[count] = positions[count - 1];
    }
    keys[count] = key;
    positions[count] = position;
}

static void insertion_sort(uint64_t *keys, int64_t *positions, int64_t count)
{
    for (int64_t i = 1; i < count; i++)
        insert(keys, positions, i, keys[i], positions[i]);
}

TT_VECTORISED static void rank_winners(const Row *row, int64_t *ranked)
{
    enum { STRETCH = 32 };
    const int64_t length = row->job->length, count = row->job->first + row->job->count;
    uint64_t winners[FEW_WINNERS], keys[SHORT_ROW];
    int64_t positions[FEW_WINNERS];
    for (int64_t block = 0; block < length; block += SHORT_ROW) {
        const int64_t size = least(SHORT_ROW, length - block);
        load_keys(keys, row, block, size);
        int64_t start = 0;
        for (; block == 0 && start < count; start++)
            insert(winners, positions, start, keys[start], start);
        for (; start < size; start += STRETCH) {
            const int64_t end = least(start + STRETCH, size);
            int64_t contenders = end - start < STRETCH;
            if (!contenders)
                for (int i = 0; i < STRETCH; i++)
                    contenders += keys[start + i] < winners[count - 1];
            for (int64_t i = start; contenders && i < end; i++)
                if (keys[i] < winners[count - 1])
                    insert(winners, positions, count - 1, keys[i], block + i);
        }
    }
    memcpy(ranked, positions + row->job->first, row->job->count * sizeof *ranked);
}

INLINED void exchange(uint64_t *keys, int64_t *positions, int64_t i, int64_t j)
{
    const uint64_t key = keys[i];
    const int64_t position = positions[i];
    keys[i] = keys[j], positions[i] = positions[j];
    keys[j] = key, positions[j] = position;
}

static int64_t median_of_three(const uint64_t *keys, int64_t a, int64_t b, int64_t c)
{
    if (keys[a] < keys[b])
        return keys[b] < keys[c] ? b : keys[a] < keys[c] ? c : a;
    return keys[a] < keys[c] ? a : keys[b] < keys[c] ? c : b;
}

/* Quickselect, with the pivots that make ties in a short row fall as they do in PyTorch. */
static void rank_by_partitions(const SortJob *job, uint64_t *keys, int64_t *ranked)
{
    int64_t positions[SHORT_ROW];
    for (int64_t i = 0; i < job->length; i++)
        positions[i] = i;
    const int64_t last = job->first + job->count - 1;
    int64_t begin = 0, end = job->length;
    while (end - begin > 3) {
        exchange(keys, positions, begin, median_of_three(keys, begin + 1, (begin + end) / 2, end - 1));
        int64_t low = begin + 1, high = end - 1;
        for (;; exchange(keys, positions, low++, high--)) {
            while (keys[low] < keys[begin])
                low++;
            while (keys[begin] < keys[high])
                high--;
            if (low >= high)
                break;
        }
        *(low <= last ? &begin : &end) = low;
    }
    insertion_sort(keys + begin, positions + begin, end - begin);
    insertion_sort(keys + job->first, positions + job->first, job->count - 1);
    memcpy(ranked, positions + job->first, job->count * sizeof *ranked);
}

INLINED void pick_sized(size_t size, char *values, const char *elements, const int64_t *positions,
                        int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        memcpy(values + i * size, elements + positions[i] * size, size);
}

static void pick_values(size_t size, char *values, const char *elements, const int64_t *positions,
                        int64_t count)
{
    if (size == 4)
        pick_sized(4, values, elements, positions, count);
    else if (size == 8)
        pick_sized(8, values, elements, positions, count);
    else if (size == 2)
        pick_sized(2, values, elements, positions, count);
    else
        pick_sized(1, values, elements, positions, count);
}

static Status rank_rows(const void *context, int64_t begin, int64_t end)
{
    const SortJob *job = context;
    const size_t size = tt_dtypes[job->dtype].size;
    const bool is_whole = job->count == job->length, is_small = job->rows * job->length <= SHORT_ROW;
    const bool partitions = job->any_tie_order && is_small && job->length < 64 * job->count;
    const int64_t winners = job->first + job->count;
    const bool wants_few =
        !partitions && winners <= FEW_WINNERS && (job->first ? 16 : 4) * winners <= job->length;
    uint64_t room[2 * SHORT_ROW];
    uint64_t *memory = job->length <= SHORT_ROW || wants_few
                           ? room
                           : malloc((is_whole ? 1 : 2) * job->length * sizeof *memory);
    if (!memory)
        return TT_NO_MEMORY;
    for (int64_t index = begin; index < end; index++) {
        const Row row = {job, (const char *)job->input + index * job->length * size,
                         -(uint64_t)job->descending};
        int64_t *positions = job->positions + index * job->count;
        if (wants_few) {
            rank_winners(&row, positions);
        } else {
            uint64_t *keys = is_whole ? (uint64_t *)positions : memory + job->length;
            load_keys(keys, &row, 0, job->length);
            if (partitions)
                rank_by_partitions(job, keys, positions);
            else
                rank_by_sorting(&row, keys, memory, positions);
        }
        pick_values(size, (char *)job->values + index * job->count * size, row.elements, positions,
                    job->count);
    }
    if (memory != room)
        free(memory);
    return TT_OK;
}

INLINED void search_with(DType dtype, const SortJob *shared, int64_t begin, int64_t end)
{
    const SortJob job = *shared;
    for (int64_t query = begin; query < end; query++)
        job.positions[query] = tt_insertion_point(&job, query, dtype);
}

/* Takes each of tt_insertion_point's steps for all the queries in turn, so that none waits for its last. */
static void search_together(const SortJob *job, const int64_t *keys, const int64_t *queries, int64_t count,
                            int64_t *restrict positions)
{
    const bool after_equals = job->after_equals;
    memset(positions, 0, count * sizeof *positions);
    for (int64_t left = job->length; left > 0; left /= 2) {
        const int64_t *middles = keys + (left - 1) / 2, jump = (left + 1) / 2;
        for (int64_t i = 0; i < count; i++) {
            const int64_t found = middles[positions[i]];
            positions[i] += jump & -(int64_t)(after_equals ? found <= queries[i] : found < queries[i]);
        }
    }
}

/* Where queries outnumber the sorted elements, each key is made once, and searched for as an int64. */
static Status search_among_keys(const SortJob *job, int64_t begin, int64_t end)
{
    const uint64_t to_signed = (uint64_t)1 << 63;
    uint64_t queries[SHORT_ROW], room[SHORT_ROW];
    uint64_t *keys = job->length <= SHORT_ROW ? room : malloc(job->length * sizeof *keys);
    if (!keys)
        return TT_NO_MEMORY;
    load_keys(keys, &(Row){job, job->input, to_signed}, 0, job->length);
    for (; begin < end; begin += SHORT_ROW) {
        const int64_t count = least(SHORT_ROW, end - begin);
        load_keys(queries, &(Row){job, job->queries, to_signed}, begin, count);
        search_together(job, (const int64_t *)keys, (const int64_t *)queries, count, job->positions + begin);
    }
    if (keys != room)
        free(keys);
    return TT_OK;
}

static Status search(const void *context, int64_t begin, int64_t end)
{
    const SortJob *job = context;
    if (job->rows == 1 && job->length <= end - begin)
        return search_among_keys(job, begin, end);
    if (job->dtype == TT_FLOAT32)
        search_with(TT_FLOAT32, job, begin, end);
    else if (job->dtype == TT_INT64)
        search_with(TT_INT64, job, begin, end);
    else
        search_with(job->dtype, job, begin, end);
    return TT_OK;
}

Status tt_cpu_sort(int gpu, const SortJob *job)
{
    enum { COST = 16 }; /* Of an element, against reading it. */
    if (job->queries)
        return share_out(job->rows * job->count, COST * job->rows * job->count, search, job);
    return share_out(job->rows, COST * job->rows * job->length, rank_rows, job);
}
