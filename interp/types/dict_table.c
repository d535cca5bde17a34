/* The hash table behind dict: entries in order of insertion, and slots that hold their positions. */
#include <string.h>

#include "interp/types/dict.h"
#include "interp/types/sequence.h"
#include "interp/vm/objects.h"
#include "runtime/blocks.h"

enum { FIRST_CAPACITY = 4, SMALL_CAPACITY = 8, LARGE_COUNT = 4096, ABSENT = -1, CHANGED = -2 };
#define FREE_SLOT UINT32_MAX

/* Visits every slot in the end, and lets each bit of the hash have its say on the way. */
typedef struct {
    size_t slot;
    uint64_t rest;
} Probe;

static inline Probe first_probe(const Dict *dict, uint64_t hash)
{
    return (Probe){hash & dict->slot_mask, hash};
}

static inline void advance(const Dict *dict, Probe *probe)
{
    probe->rest >>= 5;
    probe->slot = (probe->slot * 5 + probe->rest + 1) & dict->slot_mask;
}

static uint64_t last_stamp;

/* A plain dict's first entries follow it in one block. */
static inline DictEntry *first_entries(Dict *dict)
{
    return (DictEntry *)(dict + 1);
}

static inline void free_entries(Dict *dict, DictEntry *entries)
{
    if (entries != first_entries(dict))
        tt_free(entries);
}

static inline void drop_entries(Dict *dict, DictEntry *entries, size_t used)
{
    for (size_t i = 0; i < used; i++) {
        py_drop(entries[i].key);
        py_drop(entries[i].value);
    }
    free_entries(dict, entries);
}

static void finalize_dict(void *object)
{
    Dict *dict = object;
    py_unlink_container(&dict->header);
    drop_entries(dict, dict->entries, dict->used);
}

Dict *py_dict(void)
{
    Dict *dict = tt_new_in_line(sizeof(Dict) + FIRST_CAPACITY * sizeof(DictEntry), finalize_dict);
    dict->header.header.face = &py_dict_type;
    dict->entries = first_entries(dict);
    dict->capacity = FIRST_CAPACITY;
    dict->slots = NULL;
    dict->used = dict->first = dict->count = dict->insertions = dict->stamp = dict->hash_bits = 0;
    py_link_container(&dict->header);
    return dict;
}

size_t py_dict_count(const Dict *dict)
{
    return dict->count;
}

static inline void start_block(Dict *dict, DictEntry *entries, size_t capacity, size_t slot_count)
{
    dict->entries = entries;
    dict->used = dict->first = dict->insertions = dict->hash_bits = 0;
    dict->capacity = capacity;
    dict->slots = slot_count ? memset(entries + capacity, 0xff, slot_count * sizeof(uint32_t)) : NULL;
    dict->slot_mask = slot_count - 1;
    dict->stamp = ++last_stamp;
}

void py_clear_dict(void *object)
{
    Dict *dict = object;
    DictEntry *old = dict->entries;
    const size_t used = dict->used;
    start_block(dict, NULL, 0, 0);
    dict->count = 0;
    drop_entries(dict, old, used);
}

static inline bool has_name(const DictEntry *entry, Name name)
{
    return entry->hash == name->hash && py_is_str(entry->key) &&
           (entry->key.object == name || py_str_equal(entry->key.object, name));
}

ptrdiff_t py_dict_find_name(const Dict *dict, Name key)
{
    if (!(dict->hash_bits & py_hash_bit(key->hash)))
        return ABSENT;
    if (!dict->slots) {
        for (size_t i = 0; i < dict->used; i++)
            if (has_name(&dict->entries[i], key))
                return (ptrdiff_t)i;
        return ABSENT;
    }
    for (Probe probe = first_probe(dict, key->hash); dict->slots[probe.slot] != FREE_SLOT;
         advance(dict, &probe))
        if (has_name(&dict->entries[dict->slots[probe.slot]], key))
            return dict->slots[probe.slot];
    return ABSENT;
}

bool py_keys_equal(Value stored, Value key)
{
    if (py_is_str(stored) && py_is_str(key))
        return py_str_order(stored.object, key.object) == 0;
    tt_charge(2 * PY_ITEM_WORK);
    if (py_is_exactly(stored, &py_tuple_type) && py_is_exactly(key, &py_tuple_type) &&
        py_holds_the_same(stored.object, key.object))
        return true;
    const PoolMark mark = tt_pool_mark();
    const bool equal = py_equal(py_pooled(stored), key);
    tt_pool_release(mark);
    return equal;
}

/* The position if its entry has the key; CHANGED if comparing ran code that changed the entry. */
static inline ptrdiff_t try_position(const Dict *dict, size_t position, Value key, uint64_t hash)
{
    const Value stored = dict->entries[position].key;
    if (dict->entries[position].hash != hash || py_is_nothing(stored))
        return ABSENT;
    if (py_are_plainly_equal(stored, key))
        return (ptrdiff_t)position;
    const uint64_t stamp = dict->stamp;
    const bool equal = py_keys_equal(stored, key);
    if (dict->stamp != stamp || !py_same(dict->entries[position].key, stored))
        return CHANGED;
    return equal ? (ptrdiff_t)position : ABSENT;
}

static inline ptrdiff_t search(const Dict *dict, Value key, uint64_t hash)
{
    ptrdiff_t found = ABSENT;
    if (!dict->slots) {
        for (size_t i = 0; found == ABSENT && i < dict->used; i++)
            found = try_position(dict, i, key, hash);
        return found;
    }
    for (Probe probe = first_probe(dict, hash); dict->slots[probe.slot] != FREE_SLOT; advance(dict, &probe)) {
        if ((found = try_position(dict, dict->slots[probe.slot], key, hash)) != ABSENT)
            break;
        tt_charge(2);
    }
    return found;
}

static inline ptrdiff_t find(const Dict *dict, Value key, uint64_t hash)
{
    ptrdiff_t found = dict->hash_bits & py_hash_bit(hash) ? CHANGED : ABSENT;
    while (found == CHANGED)
        found = search(dict, key, hash);
    return found;
}

__attribute__((noinline)) static ptrdiff_t find_key(Dict *dict, Value key)
{
    return find(dict, key, py_hash_key(key));
}

ptrdiff_t py_dict_find(Dict *dict, Value key)
{
    const DictEntry *entry = py_dict_glance(dict, key);
    return entry ? entry - dict->entries : find_key(dict, key);
}

Value py_dict_get(Dict *dict, Value key)
{
    const ptrdiff_t position = py_dict_find(dict, key);
    return position < 0 ? py_nothing() : dict->entries[position].value;
}

Value py_dict_get_name(const Dict *dict, Name key)
{
    const ptrdiff_t position = py_dict_find_name(dict, key);
    return position < 0 ? py_nothing() : dict->entries[position].value;
}

static inline void push_entry(Dict *dict, Value key, Value value, uint64_t hash)
{
    if (dict->slots) {
        Probe probe = first_probe(dict, hash);
        while (dict->slots[probe.slot] < dict->used) /* Any other is free, or was left by a last entry. */
            advance(dict, &probe);
        dict->slots[probe.slot] = (uint32_t)dict->used;
    }
    dict->entries[dict->used++] = (DictEntry){py_copy(key), py_copy(value), hash};
    dict->insertions++;
    dict->hash_bits |= py_hash_bit(hash);
}

/* Moves to a block with room for at least that many entries, leaving the removed ones behind. */
static void rebuild(Dict *dict, size_t wanted)
{
    size_t slot_count = 0, capacity = wanted <= FIRST_CAPACITY ? FIRST_CAPACITY : SMALL_CAPACITY;
    while (capacity < wanted) {
        slot_count = slot_count ? 2 * slot_count : 4 * SMALL_CAPACITY;
        capacity = slot_count * 2 / 3;
    }
    tt_charge(PY_ITEM_WORK * (int64_t)dict->used);
    DictEntry *entries = tt_alloc(
        capacity < FREE_SLOT ? capacity * sizeof(DictEntry) + slot_count * sizeof(uint32_t) : SIZE_MAX);

    DictEntry *old = dict->entries;
    const size_t used = dict->used;
    start_block(dict, entries, capacity, slot_count);
    for (size_t i = 0; i < used; i++)
        if (!py_is_nothing(old[i].key))
            push_entry(dict, old[i].key, old[i].value, old[i].hash);
    free_entries(dict, old);
}

/* A middling dict grows fastest, since rebuilding then takes most of the time, and the room is little. */
static size_t roomy_count(size_t count)
{
    return count > SMALL_CAPACITY && count < LARGE_COUNT ? 3 * count : count + count / 2 + 1;
}

static inline void add_entry(Dict *dict, Value key, Value value, uint64_t hash)
{
    push_entry(dict, py_keep(key), py_keep(value), hash);
    dict->count++;
    dict->stamp = ++last_stamp;
}

__attribute__((noinline)) static void set_hashed(Dict *dict, Value key, Value value, uint64_t hash)
{
    const ptrdiff_t position = find(dict, key, hash);
    if (position >= 0) {
        py_store(&dict->entries[position].value, value);
        return;
    }
    if (dict->insertions == dict->capacity)
        rebuild(dict, roomy_count(dict->count));
    add_entry(dict, key, value, hash);
}

Value *py_dict_add_name(Dict *dict, Name key)
{
    if (dict->insertions == dict->capacity)
        return NULL;
    add_entry(dict, py_object(key), py_none(), key->hash);
    return &dict->entries[dict->used - 1].value;
}

void py_dict_set(Dict *dict, Value key, Value value)
{
    const uint64_t hash = py_hash_key(key);
    DictEntry *entry;
    if (!(dict->hash_bits & py_hash_bit(hash)) && dict->insertions < dict->capacity)
        add_entry(dict, key, value, hash);
    else if ((entry = py_dict_glance(dict, key)))
        py_store(&entry->value, value);
    else
        set_hashed(dict, key, value, hash);
}

/* Into an empty dict. The keys differ, so none needs comparing. */
static void copy_entries(Dict *dict, const Dict *source)
{
    tt_charge(PY_ITEM_WORK * (int64_t)source->used);
    if (source->count > dict->capacity - dict->insertions)
        rebuild(dict, source->count);
    for (const DictEntry *entry = source->entries; entry != source->entries + source->used; entry++)
        if (!py_is_nothing(entry->key))
            add_entry(dict, entry->key, entry->value, entry->hash);
}

void py_dict_merge(Dict *dict, const Dict *source)
{
    if (dict->count == 0 && source->count > 0) {
        copy_entries(dict, source);
        return;
    }
    const PoolMark mark = tt_pool_mark();
    for (size_t i = 0; i < source->used; i++, tt_pool_release(mark)) {
        tt_charge(2 * PY_ITEM_WORK);
        const DictEntry entry = source->entries[i];
        if (!py_is_nothing(entry.key))
            set_hashed(dict, py_pooled(entry.key), py_pooled(entry.value), entry.hash);
    }
}

/* Its slot stays, so that searches go on past it. The last entry in use is never a removed one. */
void py_dict_remove_at(Dict *dict, size_t position)
{
    const DictEntry entry = dict->entries[position];
    dict->entries[position] = (DictEntry){0};
    dict->count--;
    while (dict->used > 0 && py_is_nothing(dict->entries[dict->used - 1].key))
        dict->used--;
    if (dict->count == 0)
        dict->first = 0;
    while (dict->count > 0 && py_is_nothing(dict->entries[dict->first].key))
        dict->first++;
    py_drop(entry.key);
    py_drop(entry.value);
}

bool py_dict_remove(Dict *dict, Value key)
{
    const ptrdiff_t position = py_dict_find(dict, key);
    if (position >= 0)
        py_dict_remove_at(dict, (size_t)position);
    return position >= 0;
}

Value py_dict_pop_end(Dict *dict, bool last)
{
    size_t after = last ? dict->used - 1 : dict->first;
    Value key, value;
    py_dict_next(dict, &after, &key, &value);
    const Value pair = PY_TUPLE(key, value);
    py_dict_remove_at(dict, after - 1);
    return pair;
}

bool py_dict_next(const Dict *dict, size_t *position, Value *key, Value *value)
{
    while (*position < dict->used) {
        const DictEntry *entry = &dict->entries[(*position)++];
        tt_owe(1);
        if (py_is_nothing(entry->key))
            continue;
        *key = entry->key;
        *value = entry->value;
        return true;
    }
    return false;
}
