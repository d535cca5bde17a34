/* A stable merge sort. It works on a copy, which a key function or a comparison cannot reach.
 * Short lists meet the same comparisons in the same order as in CPython, so errors and NaNs agree. */
#include <string.h>

#include "interp/types/sequence.h"
#include "interp/types/str.h"

enum { SHORT_LIST = 64, RUN = 8 };

typedef struct {
    Value key;
    size_t position;
} Entry;

static bool objects_in_order(Value a, Value b)
{
    tt_charge(2 * PY_ITEM_WORK);
    if (py_is_str(a) && py_is_str(b))
        return py_str_order(a.object, b.object) < 0;
    const PoolMark mark = tt_pool_mark();
    const bool less = py_less(a, b);
    tt_pool_release(mark);
    return less;
}

static inline bool precedes(const Entry *a, const Entry *b)
{
    if (a->key.tag == PY_OBJECT || b->key.tag == PY_OBJECT)
        return objects_in_order(a->key, b->key);
    return py_less(a->key, b->key);
}

/* Puts the run at the start in rising order, and returns its length. */
static size_t straighten_first_run(Entry *entries, size_t count)
{
    const bool falls = precedes(&entries[1], &entries[0]);
    size_t length = 2;
    while (length < count && precedes(&entries[length], &entries[length - 1]) == falls)
        length++;
    for (size_t i = 0; falls && i < length / 2; i++) {
        const Entry entry = entries[i];
        entries[i] = entries[length - 1 - i];
        entries[length - 1 - i] = entry;
    }
    return length;
}

static void insertion_sort(Entry *entries, size_t sorted, size_t count)
{
    for (size_t i = sorted; i < count; i++) {
        const Entry entry = entries[i];
        size_t low = 0, high = i;
        while (low < high) {
            const size_t middle = (low + high) / 2;
            const bool before = precedes(&entry, &entries[middle]);
            high = before ? middle : high;
            low = before ? low : middle + 1;
        }
        for (size_t j = i; j > low; j--)
            entries[j] = entries[j - 1];
        entries[low] = entry;
    }
}

/* The first `sorted` entries are in order already. `spare` has room for half of them all. */
static void merge_sort(Entry *entries, size_t sorted, size_t count, Entry *spare)
{
    if (sorted >= count)
        return;
    tt_charge(4 * (int64_t)count);
    if (count <= RUN) {
        insertion_sort(entries, sorted, count);
        return;
    }
    const size_t half = count / 2;
    merge_sort(entries, sorted, half, spare);
    merge_sort(entries + half, sorted > half ? sorted - half : 0, count - half, spare);
    if (!precedes(&entries[half], &entries[half - 1]))
        return;

    const Entry *left = memcpy(spare, entries, half * sizeof(Entry)), *right = entries + half;
    Entry *out = entries;
    while (left < spare + half && right < entries + count) {
        const bool takes_right = precedes(right, left);
        *out++ = *(takes_right ? right : left);
        right += takes_right;
        left += !takes_right;
    }
    memcpy(out, left, (size_t)(spare + half - left) * sizeof(Entry));
}

static const Sequence *keys_for(Value items, Value key)
{
    if (py_is_none(key))
        return items.object;
    Sequence *keys = py_empty_tuple(py_items_of(items)->count);
    for (Walk walk = py_walk(items); py_step(&walk);)
        py_push_items(keys, (const Value[]){py_call(key, PY_CALL(walk.item))}, 1);
    return keys;
}

void py_sort(Sequence *list, Value key, bool reverse)
{
    const size_t count = list->count;
    const Value copy = py_tuple(list->items, count);
    const Sequence *items = copy.object, *keys = keys_for(copy, key);

    /* Reading and writing backwards keeps equal items in their order when the sort is reversed. */
    Entry *entries = tt_scratch(count + count / 2, sizeof(Entry));
    for (size_t i = 0; i < count; i++)
        entries[reverse ? count - 1 - i : i] = (Entry){keys->items[i], i};
    const size_t sorted = count > 1 ? straighten_first_run(entries, count) : count;
    if (count < SHORT_LIST)
        insertion_sort(entries, sorted, count);
    else
        merge_sort(entries, sorted, count, entries + count);

    tt_charge(PY_ITEM_WORK * (int64_t)count);
    if (!py_holds_the_same(list, items))
        tt_raise(TT_VALUE_ERROR, "list modified during sort");
    for (size_t i = 0; i < count; i++)
        list->items[i] = items->items[entries[reverse ? count - 1 - i : i].position];
}
