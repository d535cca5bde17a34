/* set and frozenset. The table probes and grows as CPython's does, so that sets of numbers print alike. */
#pragma once

#include "interp/types/common.h"
#include "interp/types/dict.h"

/* A place with no key is free if its hash is 0; otherwise its key was removed. */
typedef struct {
    Value key;
    uint64_t hash;
} SetEntry;

enum { PY_SMALLEST_SET = 8 };

typedef struct {
    Container header;
    SetEntry *table;
    size_t size;   /* A power of two. */
    size_t count;  /* Keys. */
    size_t filled; /* Places that are not free. */
    size_t finger; /* Where pop goes on. */
    SetEntry first_table[PY_SMALLEST_SET];
} Set;

static inline bool py_is_any_set(Value value)
{
    return py_is_exactly(value, &py_set_type) || py_is_exactly(value, &py_frozenset_type);
}

static inline SetEntry py_set_entry(Value key)
{
    return (SetEntry){py_copy(key), py_hash_key(key)};
}

Set *py_new_set(const Type *type);
void py_clear_set(void *object);
/* Gives a set another's table in place of its own, and leaves the other empty. Never raises. */
void py_move_set(Set *to, Set *from);
/* These take an address, since copying an entry that was just made stalls the processor. */
bool py_set_has(Set *set, const SetEntry *entry);
void py_set_insert(Set *set, const SetEntry *entry);
bool py_set_discard(Set *set, const SetEntry *entry); /* False if it was not there. */
void py_set_update(Set *set, Value iterable);
/* Makes the table smaller after many removals. */
void py_set_compact(Set *set);

/* Walks from a position of 0. The entry's key is pooled. */
static inline bool py_set_next(const Set *set, size_t *position, SetEntry *entry)
{
    size_t found = *position;
    while (found < set->size && py_is_nothing(set->table[found].key))
        found++;
    tt_charge(PY_ITEM_WORK + (int64_t)(found - *position));
    *position = found + 1;
    if (found >= set->size)
        return false;
    *entry = (SetEntry){py_pooled(set->table[found].key), set->table[found].hash};
    return true;
}

/* A Walk that gives each item with its hash. A set has those at hand. */
typedef struct {
    Walk walk;
    const Set *set;
} KeyWalk;

static inline KeyWalk py_walk_keys(Value iterable)
{
    return py_is_any_set(iterable) ? (KeyWalk){.walk.mark = tt_pool_mark(), .set = iterable.object}
                                   : (KeyWalk){py_walk(iterable)};
}

static inline __attribute__((always_inline)) bool py_step_to_key(KeyWalk *keys, SetEntry *entry)
{
    if (keys->set) {
        tt_pool_release(keys->walk.mark);
        return py_set_next(keys->set, &keys->walk.position, entry);
    }
    if (!py_step(&keys->walk))
        return false;
    *entry = py_set_entry(keys->walk.item);
    return true;
}

/* For sets and for the views of a dict that act like them. */
Value py_compare_sets(BinaryOp op, Value left, Value right);
void py_define_disjoint(Members *members);
