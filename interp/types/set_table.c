/* The hash table behind set. */
#include "interp/types/set.h"
#include "interp/vm/objects.h"

enum { NEIGHBOURS = 9, LARGE_COUNT = 50000, REMOVED = 1 };

/* Tries a place and its next neighbours, then jumps. */
typedef struct {
    size_t mask, start, offset;
    uint64_t rest;
} Probe;

static inline Probe first_probe(const Set *set, uint64_t hash)
{
    return (Probe){.mask = set->size - 1, .start = hash & (set->size - 1), .rest = hash};
}

static inline SetEntry *take_place(const Set *set, Probe *probe)
{
    SetEntry *place = &set->table[probe->start + probe->offset];
    if (probe->offset++ == NEIGHBOURS || probe->start + NEIGHBOURS > probe->mask) {
        probe->rest >>= 5;
        probe->start = (probe->start * 5 + 1 + probe->rest) & probe->mask;
        probe->offset = 0;
    }
    return place;
}

static inline bool is_free(const SetEntry *place)
{
    return py_is_nothing(place->key) && place->hash == 0;
}

static inline void start_empty(Set *set)
{
    set->table = set->first_table;
    set->size = PY_SMALLEST_SET;
    set->count = set->filled = set->finger = 0;
#pragma GCC unroll 8
    for (int i = 0; i < PY_SMALLEST_SET; i++)
        set->first_table[i] = (SetEntry){0};
}

static inline void free_table(Set *set, SetEntry *table)
{
    if (table != set->first_table)
        tt_free(table);
}

static inline void drop_table(Set *set)
{
    for (const SetEntry *place = set->table, *end = place + set->size; place < end; place++)
        py_drop(place->key);
    free_table(set, set->table);
}

static void finalize_set(void *object)
{
    py_unlink_container(object);
    drop_table(object);
}

Set *py_new_set(const Type *type)
{
    Set *set = tt_new_uninitialised(sizeof(Set), finalize_set);
    set->header.header.face = type;
    set->header.link = NULL;
    start_empty(set);
    /* A frozenset cannot close a cycle, and may be a constant that outlives an interpreter. */
    if (type == &py_set_type)
        py_link_container(&set->header);
    return set;
}

Value py_set(void)
{
    return py_object(py_new_set(&py_set_type));
}

void py_clear_set(void *object)
{
    drop_table(object);
    start_empty(object);
}

void py_move_set(Set *to, Set *from)
{
    drop_table(to);
    const Container header = to->header;
    *to = *from;
    to->header = header;
    if (from->table == from->first_table)
        to->table = to->first_table;
    start_empty(from);
}

/* The place that holds the key, or else the one where it would go. */
static inline SetEntry *find_place(Set *set, const SetEntry *wanted)
{
    SetEntry *vacated = NULL;
    for (Probe probe = first_probe(set, wanted->hash);;) {
        SetEntry *place = take_place(set, &probe);
        const Value stored = place->key;
        if (is_free(place))
            return vacated ? vacated : place;
        if (py_is_nothing(stored)) {
            vacated = place;
        } else if (place->hash == wanted->hash) {
            if (py_are_plainly_equal(stored, wanted->key))
                return place;
            const SetEntry *table = set->table;
            const bool equal = py_keys_equal(stored, wanted->key);
            if (set->table != table || set->size != probe.mask + 1 || !py_same(place->key, stored) ||
                (vacated && !py_is_nothing(vacated->key))) {
                probe = first_probe(set, wanted->hash); /* Comparing changed the set. */
                vacated = NULL;
            } else if (equal) {
                return place;
            }
        }
        tt_charge(2);
    }
}

static inline SetEntry *first_place(const Set *set, const SetEntry *entry)
{
    return &set->table[entry->hash & (set->size - 1)];
}

/* For a key that the set lacks, when no key has been removed. */
static void place_fresh(Set *set, SetEntry entry)
{
    Probe probe = first_probe(set, entry.hash);
    SetEntry *place = take_place(set, &probe);
    while (!is_free(place))
        place = take_place(set, &probe);
    *place = entry;
}

static void resize(Set *set, size_t more_than)
{
    size_t size = PY_SMALLEST_SET;
    while (size <= more_than)
        size *= 2;
    tt_charge((int64_t)(size + PY_ITEM_WORK * set->count));
    SetEntry *old = set->table;
    const size_t old_size = set->size;
    set->table = tt_alloc_zeroed(tt_array_size(size, sizeof(SetEntry)));
    set->size = size;
    set->filled = set->count;
    for (size_t i = 0; i < old_size; i++)
        if (!py_is_nothing(old[i].key))
            place_fresh(set, old[i]);
    free_table(set, old);
}

static bool is_crowded(const Set *set, size_t extra)
{
    return (set->filled + extra) * 5 >= (set->size - 1) * 3;
}

static size_t roomy_size(const Set *set)
{
    return set->count * (set->count > LARGE_COUNT ? 2 : 4);
}

bool py_set_has(Set *set, const SetEntry *entry)
{
    const SetEntry *first = first_place(set, entry);
    if (is_free(first) || py_same(first->key, entry->key))
        return !is_free(first);
    return !py_is_nothing(find_place(set, entry)->key);
}

__attribute__((noinline)) static void insert_anywhere(Set *set, const SetEntry *entry)
{
    if (is_crowded(set, 0)) /* It stays crowded only if growing raised. */
        resize(set, roomy_size(set));
    SetEntry *place = find_place(set, entry);
    if (!py_is_nothing(place->key))
        return;
    set->filled += is_free(place);
    set->count++;
    *place = (SetEntry){py_keep(entry->key), entry->hash};
    if (is_crowded(set, 0))
        resize(set, roomy_size(set));
}

static inline void insert(Set *set, const SetEntry *entry)
{
    SetEntry *place = is_crowded(set, 1) ? NULL : first_place(set, entry);
    if (place && is_free(place)) {
        set->filled++;
        set->count++;
        place->key = py_keep(entry->key);
        place->hash = entry->hash;
    } else if (!place || place->hash != entry->hash || !py_are_plainly_equal(place->key, entry->key)) {
        insert_anywhere(set, entry);
    }
}

void py_set_insert(Set *set, const SetEntry *entry)
{
    insert(set, entry);
}

void py_set_add(Value set, Value item)
{
    const SetEntry entry = py_set_entry(item);
    insert(set.object, &entry);
}

bool py_set_discard(Set *set, const SetEntry *entry)
{
    SetEntry *place = find_place(set, entry);
    if (py_is_nothing(place->key))
        return false;
    py_store(&place->key, py_nothing());
    place->hash = REMOVED;
    set->count--;
    return true;
}

void py_set_compact(Set *set)
{
    if (set->filled - set->count > (set->size - 1) / 4)
        resize(set, roomy_size(set));
}

static void reserve(Set *set, size_t extra)
{
    if (is_crowded(set, extra))
        resize(set, (set->count + extra) * 2);
}

/* False if the two tables are not so alike that each key would take the same place. */
static bool copy_table(Set *set, const Set *other)
{
    if (set->filled > 0 || set->size != other->size || other->filled != other->count)
        return false;
    tt_charge((int64_t)set->size);
    for (size_t i = 0; i < set->size; i++)
        set->table[i] = (SetEntry){py_keep(other->table[i].key), other->table[i].hash};
    set->filled = set->count = other->count;
    return true;
}

static void add_characters(Set *set, const Str *ascii)
{
    tt_charge(PY_ITEM_WORK * (int64_t)ascii->size);
    py_share_characters();
    for (size_t i = 0; i < ascii->size; i++) {
        const SetEntry entry = py_set_entry(py_characters[(int)ascii->bytes[i]]);
        insert(set, &entry);
    }
}

static void add_set(Set *set, const Set *other)
{
    if (other == set || other->count == 0)
        return;
    reserve(set, other->count);
    if (copy_table(set, other))
        return;
    const PoolMark mark = tt_pool_mark();
    SetEntry entry;
    for (size_t position = 0; py_set_next(other, &position, &entry); tt_pool_release(mark))
        insert(set, &entry);
}

static void add_items(Set *set, Value iterable)
{
    if (py_is_exactly(iterable, &py_dict_type))
        reserve(set, py_dict_count(iterable.object));
    for (Walk walk = py_walk(iterable); py_step(&walk);) {
        const SetEntry entry = py_set_entry(walk.item);
        insert(set, &entry);
    }
}

void py_set_update(Set *set, Value iterable)
{
    if (py_is_any_set(iterable))
        add_set(set, iterable.object);
    else if (py_is_str(iterable) && py_is_ascii(iterable.object))
        add_characters(set, iterable.object);
    else
        add_items(set, iterable);
}
