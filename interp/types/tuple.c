/* tuple. Its items follow it in one block. It cannot close a cycle, so no interpreter empties it, unless it
 * is of a subclass and so takes attributes. */
#include "interp/types/dict.h"
#include "interp/types/sequence.h"
#include "runtime/blocks.h"

static void finalize_tuple(void *object)
{
    const Sequence *tuple = object;
    py_drop_items(tuple->items, tuple->count);
}

static void clear_tuple(void *object)
{
    finalize_tuple(object);
    ((Sequence *)object)->count = 0;
}

static inline Sequence *new_tuple(size_t size, size_t count)
{
    Sequence *tuple = tt_new_in_line(size, finalize_tuple);
    tuple->header.header.face = &py_tuple_type;
    tuple->items = (Value *)(tuple + 1);
    tuple->count = 0;
    tuple->capacity = count;
    return tuple;
}

__attribute__((noinline)) static Sequence *new_long_tuple(size_t count)
{
    const size_t size =
        count < SIZE_MAX / 2 / sizeof(Value) ? sizeof(Sequence) + count * sizeof(Value) : SIZE_MAX;
    Sequence *tuple = new_tuple(size, count);
    py_charge_bytes(size);
    return tuple;
}

Sequence *py_empty_tuple(size_t count)
{
    enum { FEW_ITEMS = 16 };
    if (TT_RARELY(count > FEW_ITEMS))
        return new_long_tuple(count);
    return new_tuple(sizeof(Sequence) + count * sizeof(Value), count);
}

Value py_tuple(const Value *items, size_t count)
{
    Sequence *tuple = py_empty_tuple(count);
    py_push_items(tuple, items, count);
    return py_object(tuple);
}

static void finalize_tuple_of_class(void *object)
{
    finalize_tuple(object);
    tt_drop((Type *)py_face(object));
}

Value py_tuple_of_class(Type *type, const Value *items, size_t count)
{
    Sequence *tuple = py_with_face(py_tuple(items, count), type).object;
    if (!type->attributes || type->is_bare) {
        tt_keep(type);
        tuple->header.header.finalize = finalize_tuple_of_class;
        return py_object(tuple);
    }
    tuple->header.header.finalize = py_finalize_container;
    tuple->header.link = NULL;
    tuple->attributes = NULL;
    return py_object(py_enlist_container(&tuple->header));
}

Value py_collect_tuple(Value iterable)
{
    if (py_is_exactly(iterable, &py_tuple_type))
        return py_pooled(iterable);
    const Sequence *items = py_is_plain_sequence(iterable) ? iterable.object : py_collect(iterable);
    return py_tuple(items->items, items->count);
}

/* The xxHash rounds that CPython uses, so that a set of tuples of numbers has the same order. */
static uint64_t tuple_hash(Value self)
{
    const uint64_t first = 11400714785074694791U, second = 14029467366897019727U,
                   fifth = 2870177450012600261U;
    const Sequence *tuple = self.object;
    tt_charge(PY_ITEM_WORK * (int64_t)tuple->count);
    tt_enter("");
    uint64_t hash = fifth;
    for (size_t i = 0; i < tuple->count; i++) {
        hash += py_hash_key(tuple->items[i]) * second;
        hash = (hash << 31 | hash >> 33) * first;
    }
    tt_leave();
    return hash + (tuple->count ^ fifth ^ 3527539U);
}

static Value convert_to_tuple(const Arg *arg)
{
    return py_collect_tuple(arg[0].value);
}

static Value construct_tuple(Type *type, const Call *call)
{
    static Constructor constructor = {{"tuple(object iterable=(), /)", convert_to_tuple}};
    if (type != &py_tuple_type && !type->attributes)
        tt_unsupported("calling %s", type->name);
    const Sequence *tuple = py_construct(&constructor, call).object;
    return type->attributes ? py_tuple_of_class(type, tuple->items, tuple->count) : py_object(tuple);
}

Type py_tuple_type = {
    .header = PY_STATIC_TYPE,
    .name = "tuple",
    .doc = "A sequence that cannot be changed. tuple(x) holds the items of an iterable.",
    .subclassable = true,
    .is_bare = true,
    .is_tuple = true,
    .define = py_define_sequence_methods,
    .slots = {.construct = construct_tuple,
              .repr = py_sequence_repr,
              .hash = tuple_hash,
              .binary = py_sequence_binary,
              .length = py_sequence_length,
              .get_item = py_sequence_get_item,
              .contains = py_sequence_contains,
              .iterate = py_sequence_iterate,
              .clear = clear_tuple},
};
