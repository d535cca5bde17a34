/* list. */
#include <string.h>

#include "interp/types/sequence.h"
#include "interp/types/str.h"
#include "interp/vm/objects.h"
#include "runtime/blocks.h"

enum { LEAST_CAPACITY = 4, MOST_IN_OWN_BLOCK = 16 };

/* A list that starts short has its first items in its own block. */
static inline Value *first_items(Sequence *list)
{
    return (Value *)(list + 1);
}

static inline void free_items(Sequence *list, Value *items)
{
    if (items != first_items(list))
        tt_free(items);
}

__attribute__((noinline)) static void grow(Sequence *list, size_t count)
{
    const size_t roomy = list->capacity * (list->capacity < MOST_IN_OWN_BLOCK ? 4 : 2);
    const size_t capacity = count > roomy ? count : roomy;
    Value *items = tt_alloc(tt_array_size(capacity, sizeof(Value)));
    if (list->count > 0)
        memcpy(items, list->items, list->count * sizeof(Value));
    free_items(list, list->items);
    list->items = items;
    list->capacity = capacity;
    py_charge_bytes(capacity * sizeof(Value));
}

static inline void reserve(Sequence *list, size_t count)
{
    if (TT_RARELY(count > list->capacity))
        grow(list, count);
}

static void finalize_list(void *object)
{
    Sequence *list = object;
    py_unlink_container(&list->header);
    py_drop_items(list->items, list->count);
    free_items(list, list->items);
}

static inline __attribute__((always_inline)) Sequence *new_list(size_t own_capacity)
{
    Sequence *list = tt_new_in_line(sizeof(Sequence) + own_capacity * sizeof(Value), finalize_list);
    list->header.header.face = &py_list_type;
    list->items = first_items(list);
    list->count = 0;
    list->capacity = own_capacity;
    py_link_container(&list->header);
    return list;
}

__attribute__((noinline)) static Sequence *new_long_list(size_t count)
{
    Sequence *list = new_list(0);
    grow(list, count);
    return list;
}

Sequence *py_empty_list(size_t count)
{
    if (TT_RARELY(count > MOST_IN_OWN_BLOCK))
        return new_long_list(count);
    return new_list(count > LEAST_CAPACITY ? count : LEAST_CAPACITY);
}

Value py_list(const Value *items, size_t count)
{
    Sequence *list = py_empty_list(count);
    py_push_items(list, items, count);
    return py_object(list);
}

void py_list_append(Value self, Value item)
{
    Sequence *list = self.object;
    reserve(list, list->count + 1);
    list->items[list->count++] = py_keep(item);
}

static void extend_by_range(Sequence *list, const Range *range)
{
    reserve(list, list->count + (size_t)range->length);
    tt_charge(range->length);
    for (int64_t i = 0; i < range->length; i++)
        list->items[list->count++] = py_int(range->start + i * range->step);
}

static void extend_by_characters(Sequence *list, const Str *ascii)
{
    reserve(list, list->count + ascii->size);
    py_share_characters();
    for (size_t i = 0; i < ascii->size; i++)
        py_push_items(list, &py_characters[(int)ascii->bytes[i]], 1);
}

static inline bool append_if_room(void *context, Value item)
{
    Sequence *list = context;
    if (list->count == list->capacity)
        return false;
    list->items[list->count++] = py_keep(item);
    return true;
}

/* Growing the list settles the work, so this loop need not. */
static void extend_by_steps(Value list, Walk walk)
{
    for (const Value *stored; (stored = py_next_stored(walk.iterator));)
        py_list_append(list, *stored);
    tt_enter("");
    for (Value item; !py_is_nothing(item = walk.next(walk.iterator)); tt_owe(PY_ITEM_WORK))
        py_append_new(list, item, walk.mark);
    tt_leave();
}

void py_list_extend(Value self, Value iterable)
{
    Sequence *list = self.object;
    if (py_is_plain_sequence(iterable) || py_same(iterable, self)) {
        const Sequence *source = iterable.object;
        reserve(list, list->count + source->count);
        tt_charge((int64_t)source->count);
        py_push_items(list, source->items, source->count);
    } else if (py_is_exactly(iterable, &py_range_type)) {
        extend_by_range(list, iterable.object);
    } else if (py_is_str(iterable) && py_is_ascii(iterable.object)) {
        extend_by_characters(list, iterable.object);
    } else if (py_is_exactly(iterable, &py_python_generator_type)) {
        for (Walk walk = py_walk(iterable); py_step_past(&walk, (Taker){append_if_room, list});)
            py_list_append(self, walk.item);
    } else {
        if (py_is_str(iterable) || py_is_exactly(iterable, &py_dict_type) ||
            py_is_exactly(iterable, &py_set_type))
            reserve(list, list->count + (size_t)py_length(iterable));
        extend_by_steps(self, py_walk(iterable));
    }
}

Sequence *py_collect(Value iterable)
{
    Sequence *list = py_empty_list(0);
    py_list_extend(py_object(list), iterable);
    return list;
}

static void clear_list(void *object)
{
    Sequence *list = object;
    Value *items = list->items;
    const size_t count = list->count;
    list->items = NULL;
    list->count = list->capacity = 0;
    py_drop_items(items, count);
    free_items(list, items);
}

/* Puts `added` items, which are not the list's own array, in place of `removed` ones. */
static void splice(Sequence *list, size_t start, size_t removed, const Value *items, size_t added)
{
    const size_t after = list->count - start - removed;
    reserve(list, start + added + after);
    tt_charge((int64_t)(removed + added + (added == removed ? 0 : after / 2)));
    for (size_t i = 0; i < added; i++)
        py_keep(items[i]);
    for (size_t i = 0; i < removed; i++)
        py_drop(list->items[start + i]);
    if (after && added != removed)
        memmove(list->items + start + added, list->items + start + removed, after * sizeof(Value));
    for (size_t i = 0; i < added; i++)
        list->items[start + i] = items[i];
    list->count = start + added + after;
}

static void delete_spaced(Sequence *list, Selection picked)
{
    tt_charge((int64_t)list->count);
    for (int64_t i = 0; i < picked.count; i++)
        py_store(&list->items[picked.start + i * picked.step], py_nothing());
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (!py_is_nothing(list->items[i]))
            list->items[kept++] = list->items[i];
    list->count = kept;
}

static void assign_slice(Sequence *list, const Slice *slice, Value source)
{
    const Selection bounds = py_read_slice(slice);
    const bool deletes = py_is_nothing(source), spaced = bounds.step != 1;
    if (!deletes && !py_is_iterable(source))
        tt_raise(TT_TYPE_ERROR, "must assign iterable to extended slice");
    const bool is_ready = py_is_plain_sequence(source) && source.object != list;
    const Sequence *new = is_ready ? source.object : deletes ? py_empty_tuple(0) : py_collect(source);
    const Selection picked = py_select_within(bounds, (int64_t)list->count);
    if (!spaced) {
        splice(list, (size_t)picked.start, (size_t)picked.count, new->items, new->count);
    } else if (deletes) {
        delete_spaced(list, picked);
    } else if (new->count != (size_t)picked.count) {
        tt_raise(TT_VALUE_ERROR, "attempt to assign sequence of size %zu to extended slice of size %zu",
                 new->count, (size_t)picked.count);
    } else {
        for (int64_t i = 0; i < picked.count; i++)
            py_store(&list->items[picked.start + i * picked.step], new->items[i]);
    }
}

static void list_set_item(Value self, Value key, Value item)
{
    Sequence *list = self.object;
    if (py_is_exactly(key, &py_slice_type)) {
        assign_slice(list, key.object, item);
        return;
    }
    const size_t position = py_item_position(self, key, "list assignment index out of range");
    if (py_is_nothing(item))
        splice(list, position, 1, NULL, 0);
    else
        py_store(&list->items[position], item);
}

static Value list_in_place(BinaryOp op, Value self, Value other)
{
    if (op == PY_ADD) {
        py_list_extend(self, other);
        return py_pooled(self);
    }
    const Value repeated = op == PY_MULTIPLY ? py_sequence_binary(op, self, other) : py_nothing();
    if (py_is_nothing(repeated))
        return repeated;
    splice(self.object, 0, py_items_of(self)->count, py_items_of(repeated)->items,
           py_items_of(repeated)->count);
    return py_pooled(self);
}

static Value list_append(const Arg *arg)
{
    py_list_append(arg[0].value, arg[1].value);
    return py_none();
}

static Value list_extend(const Arg *arg)
{
    py_list_extend(arg[0].value, arg[1].value);
    return py_none();
}

static Value list_insert(const Arg *arg)
{
    Sequence *list = arg[0].value.object;
    const size_t position = (size_t)py_from_end(arg[1].integer, (int64_t)list->count);
    splice(list, position < list->count ? position : list->count, 0, &arg[2].value, 1);
    return py_none();
}

static Value list_pop(const Arg *arg)
{
    Sequence *list = arg[0].value.object;
    const int64_t length = (int64_t)list->count, index = arg[1].integer;
    if (index < -length || index >= length)
        tt_raise(TT_INDEX_ERROR, length ? "pop index out of range" : "pop from empty list");
    const size_t position = (size_t)py_from_end(index, length);
    const Value item = py_pooled(list->items[position]);
    if (position + 1 == list->count)
        py_drop(list->items[--list->count]);
    else
        splice(list, position, 1, NULL, 0);
    return item;
}

static Value list_remove(const Arg *arg)
{
    Sequence *list = arg[0].value.object;
    const int64_t position = py_find_item(list, arg[1].value, 0, INT64_MAX);
    if (position < 0)
        tt_raise(TT_VALUE_ERROR, "list.remove(x): x not in list");
    if ((size_t)position < list->count) /* Comparing may have shortened it. */
        splice(list, (size_t)position, 1, NULL, 0);
    return py_none();
}

static Value list_clear(const Arg *arg)
{
    clear_list(arg[0].value.object);
    return py_none();
}

static Value list_copy(const Arg *arg)
{
    const Sequence *list = arg[0].value.object;
    return py_list(list->items, list->count);
}

void py_reverse_items(Sequence *list)
{
    tt_charge((int64_t)list->count);
    for (size_t i = 0; i < list->count / 2; i++) {
        const Value item = list->items[i];
        list->items[i] = list->items[list->count - 1 - i];
        list->items[list->count - 1 - i] = item;
    }
}

static Value list_reverse(const Arg *arg)
{
    py_reverse_items(arg[0].value.object);
    return py_none();
}

static Value list_sort(const Arg *arg)
{
    py_sort(arg[0].value.object, arg[1].value, arg[2].flag);
    return py_none();
}

static Value list_initialise(const Arg *arg)
{
    list_clear(arg);
    return list_extend(arg);
}

static Value make_list(const Arg *arg)
{
    return py_object(py_collect(arg[0].value));
}

/* A subclass's object is filled by its `__init__`. */
static Value construct_list(Type *type, const Call *call)
{
    static Constructor constructor = {{"list(object iterable=(), /)", make_list}};
    return type->attributes ? py_object(py_new_container(type, sizeof(Sequence)))
                            : py_construct(&constructor, call);
}

static void define_list(Members *members)
{
    static const Binding methods[] = {
        {"__init__(object self, object iterable=(), /)", list_initialise, 0, "Replaces its items."},
        {"append(object self, object object, /)", list_append, 0, "Adds one item at the end."},
        {"extend(object self, object iterable, /)", list_extend, 0, "Adds each of the items at the end."},
        {"insert(object self, int index, object object, /)", list_insert, 0,
         "Adds an item before the index."},
        {"pop(object self, int index=-1, /)", list_pop, 0,
         "Removes and returns an item, by default the last."},
        {"remove(object self, object value, /)", list_remove, 0,
         "Removes the first item that equals the value."},
        {"clear(object self, /)", list_clear, 0, "Removes every item."},
        {"copy(object self, /)", list_copy, 0, "A new list of the same items."},
        {"reverse(object self, /)", list_reverse, 0, "Reverses it in place, and returns None."},
        {"sort(object self, /, *, object key=None, bool reverse=False)", list_sort, 0,
         "Sorts it in place, and returns None."},
        {0},
    };
    py_define_functions(members, methods, NULL);
    py_define_sequence_methods(members);
}

Type py_list_type = {
    .header = PY_STATIC_TYPE,
    .name = "list",
    .doc = "A sequence that can be changed. list(x) holds the items of an iterable.",
    .subclassable = true,
    .is_bare = true,
    .define = define_list,
    .slots = {.construct = construct_list,
              .repr = py_sequence_repr,
              .hash = py_unhashable,
              .binary = py_sequence_binary,
              .in_place = list_in_place,
              .length = py_sequence_length,
              .get_item = py_sequence_get_item,
              .set_item = list_set_item,
              .contains = py_sequence_contains,
              .iterate = py_sequence_iterate,
              .clear = clear_list},
};
