/* What lists and tuples share. */
#pragma once

#include "interp/types/common.h"

static inline Sequence *py_items_of(Value sequence)
{
    return sequence.object;
}

static inline bool py_is_list(Value value)
{
    return value.tag == PY_OBJECT && py_is_subtype(py_face(value.object), &py_list_type);
}

/* A list or a tuple, and not of a subclass, which may iterate in its own way. */
static inline bool py_is_plain_sequence(Value value)
{
    return py_is_exactly(value, &py_list_type) || py_is_exactly(value, &py_tuple_type);
}

/* A list or a tuple with room for `count` items and none in it yet. */
Sequence *py_empty_list(size_t count);
Sequence *py_empty_tuple(size_t count);

static inline void py_drop_items(const Value *items, size_t count)
{
    for (const Value *item = items; count > 0; item++, count--)
        py_drop(*item);
}

/* An empty tuple, which is also stored in `last`. If nobody else holds the one there, that is used again. */
static inline Sequence *py_recycled_tuple(Value *last, size_t count)
{
    Sequence *tuple = last->object;
    if (TT_RARELY(last->tag != PY_OBJECT || tuple->header.header.references != 1 ||
                  tuple->capacity != count)) {
        tuple = py_empty_tuple(count);
        py_store(last, py_object(tuple));
        return tuple;
    }
    tt_pool_share(tuple);
    py_drop_items(tuple->items, tuple->count);
    tuple->count = 0;
    return tuple;
}

/* Adds items for which there is room; with NULL, each is None. */
static inline void py_push_items(Sequence *sequence, const Value *items, size_t count)
{
    Value *end = sequence->items + sequence->count;
    for (size_t i = 0; i < count; i++)
        end[i] = items ? py_keep(items[i]) : py_none();
    sequence->count += count;
}

Value py_next_in_sequence(Value self); /* The slot of every SequenceIterator. */
Value py_list_backwards(Sequence *list);

/* Takes the next item of an iterator over a list or a tuple, where it is stored. NULL if it takes py_next. */
static inline const Value *py_next_stored(Value iterator)
{
    SequenceIterator *walker = iterator.object;
    if (iterator.tag != PY_OBJECT || py_face(walker)->slots.next != py_next_in_sequence ||
        !walker->sequence || walker->position >= walker->sequence->count)
        return NULL;
    tt_owe(PY_ITEM_WORK);
    const Value *item = &walker->sequence->items[walker->position];
    walker->position += (size_t)walker->step;
    return item;
}

/* py_next, with a reference for the caller. */
static inline Value py_take_next(Value iterator)
{
    const Value *stored = py_next_stored(iterator);
    return py_keep(stored ? *stored : py_next(iterator));
}

/* py_list_append for an item that was usually pooled last. It releases the pool to the mark. */
static inline void py_append_new(Value list, Value item, PoolMark mark)
{
    Sequence *items = list.object;
    if (TT_RARELY(items->count == items->capacity)) {
        py_list_append(list, item);
    } else {
        if (item.tag == PY_OBJECT)
            tt_pool_claim(mark, item.object);
        items->items[items->count++] = item;
    }
    tt_pool_release(mark);
}

/* A tuple of what an iterable gives. */
Value py_collect_tuple(Value iterable);

/* A tuple whose face is a subtype, which it keeps. It takes attributes if that type's objects do. */
Value py_tuple_of_class(Type *type, const Value *items, size_t count);

/* Whether they have the very same objects in the same order. */
bool py_holds_the_same(const Sequence *a, const Sequence *b);
void py_reverse_items(Sequence *list);
/* Stable. `key` may be None. A raise leaves the list as it was. */
void py_sort(Sequence *list, Value key, bool reverse);

/* Where an equal item first stands from `start` to before `stop`, or -1. */
int64_t py_find_item(const Sequence *sequence, Value item, int64_t start, int64_t stop);
/* The position that a subscript means. `complaint` is the IndexError's message. */
size_t py_item_position(Value self, Value key, const char *complaint);

/* The slots and methods of both types. */
void py_sequence_repr(Text *out, Value self);
Value py_sequence_binary(BinaryOp op, Value left, Value right);
int64_t py_sequence_length(Value self);
Value py_sequence_get_item(Value self, Value key);
bool py_sequence_contains(Value self, Value item);
Value py_sequence_iterate(Value self);
void py_define_sequence_methods(Members *members);

/* Two lists, or two tuples, of one type that compares them item by item. */
static inline bool py_are_like_sequences(Value a, Value b)
{
    return a.tag == PY_OBJECT && py_face(a.object)->slots.binary == py_sequence_binary &&
           py_is_exactly(b, py_face(a.object));
}
