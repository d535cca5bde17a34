/* The sort family on the CPU. What is sorted is an item: the leading bits of an element's key above its
 * position, so that one comparison or one radix pass serves every dtype and keeps equal elements in order. */
#include "engine/jobs/sort.h"

#include <stdlib.h>
#include <string.h>

#include "engine/cpu/avx512.h"
#include "engine/cpu/lanes.h"
#include "engine/cpu/sort_avx512.h"
#include "runtime/pages.h"

enum {
    SHORT_ROW = 256,  /* Up to here, a row is worked on in the stack. */
    FEW = 64,         /* Up to here, comparing every pair beats counting digits. */
    FEW_WINNERS = 32, /* Up to here, a ranking is kept while the row goes by. */
    WIDEST_DIGIT = 11,
    MOST_PASSES = 3,       /* Enough for the 32 bits that a key has in an item that is sorted by radix. */
    SAMPLED_ROW = 1 << 15, /* From here, a sample tells which elements can have a few wanted ranks. */
    SAMPLE = 1024,
    TOGETHER = 8, /* Searches whose places stay in registers. */
};

typedef uint64_t Item;

typedef struct {
    const SortJob *job;
    const char *elements;
    uint64_t flip;     /* Inverts the keys for a descending sort. */
    int position_bits; /* Of an item. */
} Row;

INLINED int64_t position_of(const Row *row, Item item)
{
    return (int64_t)(item & (((Item)1 << row->position_bits) - 1));
}

static bool has_quicksort(void)
{
#if TT_BUILDS_AVX512
    return tt_has_avx512();
#else
    return false;
#endif
}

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

/* How many of the lowest bits an item has no room for, if that many tell the keys apart. */
static int dropped_bits(const Row *row, int bits)
{
    return bits + row->position_bits > 64 ? bits + row->position_bits - 64 : 0;
}

/* Turns keys into items, in place, and returns how many bits tell the keys apart. */
TT_VECTORISED static int make_items(const Row *row, uint64_t *keys, int64_t count)
{
    uint64_t lowest = UINT64_MAX, highest = 0;
    for (int64_t i = 0; i < count; i++) {
        lowest = keys[i] < lowest ? keys[i] : lowest;
        highest = keys[i] > highest ? keys[i] : highest;
    }
    const int bits = bit_length(highest - lowest), dropped = dropped_bits(row, bits),
              shift = row->position_bits;
    for (int64_t i = 0; i < count; i++)
        keys[i] = (keys[i] - lowest) >> dropped << shift | i;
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

/* Sorts by `passes` digits, of which the lowest starts at that shift. One walk counts them all. */
INLINED void distribute_with(Item *from, Item *to, int64_t count, int shift, int width, int passes)
{
    uint32_t starts[MOST_PASSES][1 << WIDEST_DIGIT], totals[MOST_PASSES] = {0};
    const uint32_t mask = (1u << width) - 1;
    for (int pass = 0; pass < passes; pass++)
        memset(starts[pass], 0, sizeof **starts << width);
    for (int64_t i = 0; i < count; i++)
        for (int pass = 0; pass < passes; pass++)
            starts[pass][from[i] >> (shift + pass * width) & mask]++;
    for (uint32_t digit = 0; digit <= mask; digit++) {
        for (int pass = 0; pass < passes; pass++) {
            const uint32_t size = starts[pass][digit];
            starts[pass][digit] = totals[pass];
            totals[pass] += size;
        }
    }
    for (int pass = 0; pass < passes; pass++, shift += width) {
        const Item *source = pass % 2 ? to : from;
        Item *target = pass % 2 ? from : to;
        for (int64_t i = 0; i < count; i++) {
            const Item item = source[i];
            target[starts[pass][item >> shift & mask]++] = item;
        }
    }
}

TT_VECTORISED static void distribute(Item *from, Item *to, int64_t count, int shift, int width, int passes)
{
#pragma GCC unroll 3
    for (int constant = 1; constant <= MOST_PASSES; constant++)
        if (passes == constant)
            distribute_with(from, to, count, shift, width, constant);
}

static Item *sort_by_radix(const Row *row, Item *items, Item *spare, int64_t count, int bits);

/* Finishes items that are in order but for the lowest `bits` of their keys. */
static void sort_near_neighbours(const Row *row, Item *items, Item *spare, int64_t count, int bits)
{
    enum { NEAR = 8 };
    const int shift = row->position_bits + bits;
    for (int64_t next = 1; next < count; next++) {
        const Item item = items[next];
        if (item > items[next - 1])
            continue;
        int64_t place = next;
        if (next <= NEAR || items[next - NEAR] < item) {
            for (; place > 0 && item < items[place - 1]; place--)
                items[place] = items[place - 1];
            items[place] = item;
            continue;
        }
        while (place > 0 && items[place - 1] >> shift == item >> shift)
            place--;
        while (next + 1 < count && items[next + 1] >> shift == item >> shift)
            next++;
        if (sort_by_radix(row, items + place, spare, next + 1 - place, bits) == spare)
            memcpy(items + place, spare, (next + 1 - place) * sizeof *items);
    }
}

/* Returns whichever of the two arrays has the sorted items. Digits are counted only as far down as it takes
 * to tell most items apart. */
static Item *sort_by_radix(const Row *row, Item *items, Item *spare, int64_t count, int bits)
{
    enum { EXTRA_BITS = 10 }; /* The sign and exponent of a float say little. */
    if (count <= FEW) {
        rank_few(spare, items, count);
        return spare;
    }
    const int widest = tt_least(bit_length(count) + 1, WIDEST_DIGIT);
    const int passes = pieces_of(tt_least(bits, bit_length(count) + EXTRA_BITS), widest);
    if (passes == 0)
        return items;
    const int width = tt_least(pieces_of(bits, passes), widest),
              skipped = bits - tt_least(bits, passes * width);
    distribute(items, spare, count, row->position_bits + skipped, width, passes);
    Item *const sorted = passes % 2 ? spare : items;
    if (skipped > 0)
        sort_near_neighbours(row, sorted, passes % 2 ? items : spare, count, skipped);
    return sorted;
}

/* Discards items that cannot have one of the wanted ranks, judging by one digit after another. Returns how
 * many remain, and counts *first among those. */
static int64_t discard_far_ranks(const Row *row, Item *items, int64_t count, int bits, int64_t *first,
                                 int64_t wanted)
{
    for (Item base = 0; bits > 0 && count > FEW && count > 2 * wanted;) {
        const int width = tt_least(bits, count < 4096 ? 8 : WIDEST_DIGIT),
                  shift = row->position_bits + bits - width;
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

/* Puts the wanted ranks in order, among items that are in order of position and whose keys have `bits` bits.
 * Returns where they start, in either array. */
static Item *rank_items(const Row *row, Item *items, Item *spare, int64_t count, int bits, int64_t first,
                        int64_t wanted)
{
#if TT_BUILDS_AVX512
    if (has_quicksort() && count > 16 && (bits > WIDEST_DIGIT || count < 4 * SHORT_ROW)) {
        tt_rank_by_avx512(items, spare, count, first, wanted);
        return items + first;
    }
#endif
    count = discard_far_ranks(row, items, count, bits, &first, wanted);
    return sort_by_radix(row, items, spare, count, bits) + first;
}

static void sort_in_place(const Row *row, Item *items, Item *spare, int64_t count, int bits)
{
    if (rank_items(row, items, spare, count, bits, 0, count) != items)
        memcpy(items, spare, count * sizeof *items);
}

static uint64_t key_at(const Row *row, int64_t position)
{
    return tt_sort_key(row->elements, position, row->job->dtype) ^ row->flip;
}

/* Orders each run of sorted items whose keys differ only in the bits that the items had no room for. */
static void sort_by_dropped_bits(const Row *row, Item *items, Item *spare, int64_t count)
{
    const int shift = row->position_bits;
    for (int64_t start = 0, end; start < count; start = end) {
        for (end = start + 1; end < count && items[end] >> shift == items[start] >> shift;)
            end++;
        if (end - start == 1)
            continue;
        uint64_t lowest = UINT64_MAX, differences = 0;
        for (int64_t i = start; i < end; i++) {
            spare[i] = key_at(row, position_of(row, items[i]));
            lowest = spare[i] < lowest ? spare[i] : lowest;
            differences |= spare[i] ^ spare[start];
        }
        for (int64_t i = start; differences && i < end; i++)
            items[i] = (spare[i] - lowest) << shift | position_of(row, items[i]);
        if (differences)
            sort_in_place(row, items + start, spare, end - start, shift);
    }
}

/* rank_items for the job's count, of items that may lack their keys' lowest bits. */
static Item *rank_exactly(const Row *row, Item *items, Item *spare, int64_t count, int bits, int64_t first)
{
    const int dropped = dropped_bits(row, bits);
    if (dropped == 0)
        return rank_items(row, items, spare, count, bits, first, row->job->count);
    const int64_t wanted = row->job->count;
    count = discard_far_ranks(row, items, count, bits - dropped, &first, wanted);
    sort_in_place(row, items, spare, count, bits - dropped);
    sort_by_dropped_bits(row, items, spare, count);
    return items + first;
}

/* Keys between these two, inclusive, almost surely include the wanted ranks. */
static void bracket_ranks(const Row *row, uint64_t *lowest, uint64_t *highest)
{
    enum { MARGIN = 56 }; /* 3.5 standard deviations of the median's rank in the sample. */
    const SortJob *job = row->job;
    const int64_t step = job->length / SAMPLE;
    Item items[SAMPLE], spare[SAMPLE];
    for (int64_t i = 0; i < SAMPLE; i++)
        items[i] = key_at(row, i * step);
    const int bits = make_items(row, items, SAMPLE);
    sort_in_place(row, items, spare, SAMPLE, bits - dropped_bits(row, bits));
    const int64_t low = job->first * SAMPLE / job->length - MARGIN;
    const int64_t high = (job->first + job->count) * SAMPLE / job->length + MARGIN;
    *lowest = low < 0 ? 0 : key_at(row, position_of(row, items[tt_least(low, SAMPLE - 1)]) * step);
    *highest = high >= SAMPLE ? UINT64_MAX : key_at(row, position_of(row, items[high]) * step);
    if (*highest < *lowest) /* They differ only in dropped bits. */
        *highest = *lowest;
}

/* Makes items of the elements that a sample leaves in question. NULL if they overflow `room`, or miss a
 * wanted rank; otherwise like rank_items. */
static Item *rank_by_sample(const Row *row, Item *items, Item *spare, int64_t room)
{
    const SortJob *job = row->job;
    uint64_t lowest, highest, keys[SHORT_ROW];
    bracket_ranks(row, &lowest, &highest);
    const int bits = bit_length(highest - lowest), dropped = dropped_bits(row, bits),
              shift = row->position_bits;
    int64_t count = 0, first = job->first;
    for (int64_t block = 0; block < job->length; block += SHORT_ROW) {
        const int64_t size = tt_least(SHORT_ROW, job->length - block), before = count;
        if (count + size > room)
            return NULL;
        load_keys(keys, row, block, size);
        for (int64_t i = 0; i < size; i++) {
            items[count] = (Item)i;
            count += keys[i] - lowest <= highest - lowest;
            first -= keys[i] < lowest;
        }
        for (Item *item = items + before; item < items + count; item++)
            *item = (keys[*item] - lowest) >> dropped << shift | (block + *item);
    }
    return first < 0 || first + job->count > count ? NULL
                                                   : rank_exactly(row, items, spare, count, bits, first);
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

TT_VECTORISED static void rank_winners(const Row *row, int64_t *ranked)
{
    enum { STRETCH = 32 };
    const int64_t length = row->job->length, count = row->job->first + row->job->count;
    uint64_t winners[FEW_WINNERS], keys[SHORT_ROW];
    int64_t positions[FEW_WINNERS];
    for (int64_t block = 0; block < length; block += SHORT_ROW) {
        const int64_t size = tt_least(SHORT_ROW, length - block);
        load_keys(keys, row, block, size);
        int64_t start = 0;
        for (; block == 0 && start < count; start++)
            insert(winners, positions, start, keys[start], start);
        for (; start < size; start += STRETCH) {
            const int64_t end = tt_least(start + STRETCH, size);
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

typedef struct {
    const Row *row;
    const Item *ranked; /* NULL if the positions are there already. */
    int64_t *positions;
    char *values;
} Results;

static Status write_results(const void *context, int64_t begin, int64_t end)
{
    const Results results = *(const Results *)context;
    const Row row = *results.row;
    const size_t size = tt_dtypes[row.job->dtype].size;
    for (int64_t i = begin; results.ranked && i < end; i++)
        results.positions[i] = position_of(&row, results.ranked[i]);
    pick_values(size, results.values + begin * size, row.elements, results.positions + begin, end - begin);
    return TT_OK;
}

/* Room for items, which is taken from the heap only when a row needs it. */
typedef struct {
    Item few[2 * SHORT_ROW], *many;
    int64_t count; /* Of `many`. */
} Room;

static Item *room_for(Room *room, int64_t count)
{
    if (count <= 2 * SHORT_ROW)
        return room->few;
    if (count > room->count) {
        free(room->many);
        room->many = tt_uncounted_alloc(count * sizeof(Item));
        room->count = count;
    }
    return room->many;
}

/* NULL if there is no memory. A whole row is sorted where its positions will be. */
static const Item *rank_by_sorting(const Row *row, Room *room, int64_t *positions)
{
    const SortJob *job = row->job;
    if (job->length >= SAMPLED_ROW && job->count <= job->length / 16) {
        const int64_t most = job->length / 4;
        Item *items = room_for(room, 2 * most);
        const Item *ranked = items ? rank_by_sample(row, items, items + most, most) : NULL;
        if (ranked || !items)
            return ranked;
    }
    const bool is_whole = job->count == job->length;
    Item *spare = room_for(room, (is_whole ? 1 : 2) * job->length);
    if (!spare)
        return NULL;
    Item *items = is_whole ? (Item *)positions : spare + job->length;
    load_keys(items, row, 0, job->length);
    return rank_exactly(row, items, spare, job->length, make_items(row, items, job->length), job->first);
}

static Status rank_rows(const void *context, int64_t begin, int64_t end)
{
    const SortJob *job = context;
    const size_t size = tt_dtypes[job->dtype].size;
    const int64_t winners = job->first + job->count;
    const bool wants_few = winners <= FEW_WINNERS && (job->first ? 16 : 4) * winners <= job->length;
    /* Quicksort takes all the bits of a key at once, and radix sort is better off with few. */
    const int position_bits = has_quicksort() ? bit_length(job->length) : 32;
    Room room;
    room.many = NULL;
    room.count = 0;
    for (int64_t index = begin; index < end; index++) {
        const Row row = {job, (const char *)job->input + index * job->length * size,
                         -(uint64_t)job->descending, position_bits};
        Results results = {&row, NULL, job->positions + index * job->count,
                           (char *)job->values + index * job->count * size};
        if (wants_few)
            rank_winners(&row, results.positions);
        else if (!(results.ranked = rank_by_sorting(&row, &room, results.positions)))
            return TT_NO_MEMORY;
        share_out(job->count, 4 * job->count, write_results, &results);
    }
    free(room.many);
    return TT_OK;
}

/* A row that is searched: its keys if they have been made, and otherwise its elements. */
typedef struct {
    const uint64_t *keys;
    const char *elements;
} Haystack;

/* Takes each of tt_insertion_point's steps for a few queries in turn, so that none waits for its last. */
INLINED void search_together(const SortJob *job, Haystack row, DType dtype, const uint64_t *queries,
                             int64_t *positions, bool after_equals)
{
    uint64_t low[TOGETHER] = {0};
    for (uint64_t left = job->length; left > 0; left /= 2) {
        const uint64_t middle = (left - 1) / 2, jump = (left + 1) / 2;
#pragma GCC unroll 8
        for (int i = 0; i < TOGETHER; i++) {
            const uint64_t key =
                dtype ? tt_sort_key(row.elements, middle + low[i], dtype) : (row.keys + middle)[low[i]];
            low[i] +=
                jump & (after_equals ? (uint64_t)(queries[i] < key) - 1 : -(uint64_t)(key < queries[i]));
        }
    }
#pragma GCC unroll 8
    for (int i = 0; i < TOGETHER; i++)
        positions[i] = low[i];
}

/* At most SHORT_ROW queries of one row, from `begin` on. */
static void search_block(const SortJob *job, Haystack row, int64_t begin, int64_t count)
{
    uint64_t queries[SHORT_ROW + TOGETHER];
    int64_t positions[SHORT_ROW];
    load_keys(queries, &(Row){job, job->queries}, begin, count);
    memset(queries + count, 0, TOGETHER * sizeof *queries);
    for (int64_t i = 0; i < count; i += TOGETHER) {
        if (!row.keys)
            search_together(job, row, job->dtype, queries + i, positions + i, job->after_equals);
        else if (job->after_equals)
            search_together(job, row, TT_NO_DTYPE, queries + i, positions + i, true);
        else
            search_together(job, row, TT_NO_DTYPE, queries + i, positions + i, false);
    }
    memcpy(job->positions + begin, positions, count * sizeof *positions);
}

/* With room for a row's keys, each is made once. */
static void search_rows(const SortJob *job, uint64_t *keys, int64_t begin, int64_t end)
{
    for (int64_t number = begin / job->count; begin < end; number++) {
        const Haystack row = {keys, (const char *)job->input + number * job->length * tt_width(job->dtype)};
        if (keys)
            load_keys(keys, &(Row){job, row.elements}, 0, job->length);
        const int64_t row_end = tt_least(end, (number + 1) * job->count);
        for (int64_t count; (count = tt_least(SHORT_ROW, row_end - begin)) > 0; begin += count)
            search_block(job, row, begin, count);
    }
}

static Status search(const void *context, int64_t begin, int64_t end)
{
    const SortJob *job = context;
    const int64_t queries = tt_least(job->count, end - begin); /* Of a row. */
    if (queries < TOGETHER) {
        for (int64_t query = begin; query < end; query++)
            job->positions[query] = tt_insertion_point(job, query, job->dtype);
        return TT_OK;
    }
    uint64_t few[SHORT_ROW];
    uint64_t *keys = job->length > queries      ? NULL
                     : job->length <= SHORT_ROW ? few
                                                : malloc(job->length * sizeof *keys);
    search_rows(job, keys, begin, end);
    if (keys != few)
        free(keys);
    return TT_OK;
}

Status tt_cpu_sort(int gpu, const SortJob *job)
{
    enum { COST = 16 }; /* Of an element, against reading it. */
    if (job->queries)
        return share_out(job->rows * job->count, COST * job->rows * job->count, search, job);
    return share_out(job->rows, COST * job->rows * job->length, rank_rows, job);
}
