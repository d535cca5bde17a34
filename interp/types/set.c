/* set and frozenset as a program sees them. */
#include "interp/types/set.h"

static Set *set_of(const Type *type, Value iterable)
{
    Set *set = py_new_set(type);
    py_set_update(set, iterable);
    return set;
}

static Set *copy_of(Set *set)
{
    return set_of(py_face(set), py_object(set));
}

Value py_fold_set(Value items)
{
    const Value folded = py_object(py_collect(py_object(set_of(&py_frozenset_type, items))));
    return py_object(set_of(&py_frozenset_type, folded));
}

static size_t count_of(Value set)
{
    return ((const Set *)set.object)->count;
}

/* A new set, like `model`, of the items that `other` has or lacks. */
static Set *filtered(const Set *model, Value items, Set *other, bool keeps_shared)
{
    Set *result = py_new_set(py_face(model));
    SetEntry entry;
    for (KeyWalk keys = py_walk_keys(items); py_step_to_key(&keys, &entry);)
        if (py_set_has(other, &entry) == keeps_shared)
            py_set_insert(result, &entry);
    return result;
}

static Set *intersection(Set *set, Value other)
{
    if (py_same(py_object(set), other))
        return copy_of(set);
    if (py_is_any_set(other) && count_of(other) > set->count)
        return filtered(set, py_object(set), other.object, true);
    return filtered(set, other, set, true);
}

static void remove_all(Set *set, Value other)
{
    if (py_same(py_object(set), other)) {
        py_clear_set(set);
        return;
    }
    SetEntry entry;
    for (KeyWalk keys = py_walk_keys(other); py_step_to_key(&keys, &entry);)
        py_set_discard(set, &entry);
    py_set_compact(set);
}

static void toggle_all(Set *set, Value other)
{
    if (py_same(py_object(set), other)) {
        py_clear_set(set);
        return;
    }
    const Value distinct = py_is_any_set(other) ? other : py_object(set_of(&py_set_type, other));
    SetEntry entry;
    for (KeyWalk keys = py_walk_keys(distinct); py_step_to_key(&keys, &entry);)
        if (!py_set_discard(set, &entry))
            py_set_insert(set, &entry);
}

static void change(BinaryOp op, Set *set, Value other)
{
    if (op == PY_OR)
        py_set_update(set, other);
    else if (op == PY_AND)
        py_move_set(set, intersection(set, other));
    else if (op == PY_SUBTRACT)
        remove_all(set, other);
    else
        toggle_all(set, other);
}

/* Each way of building the result is CPython's, since the order of its items follows from it. */
static Set *combined(BinaryOp op, Set *set, Value other)
{
    if (op == PY_AND)
        return intersection(set, other);
    if (op == PY_SUBTRACT && py_is_any_set(other) && set->count / 4 <= count_of(other))
        return filtered(set, py_object(set), other.object, false);
    Set *result = op == PY_XOR ? set_of(py_face(set), other) : copy_of(set);
    if (op != PY_OR || !py_same(py_object(set), other))
        change(op, result, op == PY_XOR ? py_object(set) : other);
    return result;
}

static bool is_set_operation(BinaryOp op)
{
    return op == PY_OR || op == PY_AND || op == PY_SUBTRACT || op == PY_XOR;
}

/* Whether each item is in the container, or whether none is. */
static bool membership_is(bool expected, Value items, Value container)
{
    tt_enter(" in comparison");
    bool holds = true;
    SetEntry entry;
    if (py_is_any_set(items) && py_is_any_set(container))
        for (KeyWalk keys = py_walk_keys(items); holds && py_step_to_key(&keys, &entry);)
            holds = py_set_has(container.object, &entry) == expected;
    else
        for (Walk walk = py_walk(items); holds && py_step(&walk);)
            holds = py_contains(container, walk.item) == expected;
    tt_leave();
    return holds;
}

Value py_compare_sets(BinaryOp op, Value left, Value right)
{
    const int64_t difference = py_length(left) - py_length(right);
    const bool sizes_fit =
        py_compared(op == PY_NOT_EQUAL ? PY_EQUAL : op, (difference > 0) - (difference < 0)).integer;
    const bool left_holds = op == PY_GREATER || op == PY_GREATER_EQUAL;
    const bool holds = sizes_fit && membership_is(true, left_holds ? right : left, left_holds ? left : right);
    return py_bool(holds != (op == PY_NOT_EQUAL));
}

static Value set_binary(BinaryOp op, Value left, Value right)
{
    if (!py_is_any_set(left) || !py_is_any_set(right))
        return py_nothing();
    if (py_is_comparison(op))
        return py_compare_sets(op, left, right);
    return is_set_operation(op) ? py_object(combined(op, left.object, right)) : py_nothing();
}

static Value set_in_place(BinaryOp op, Value self, Value other)
{
    if (!is_set_operation(op) || !py_is_any_set(other))
        return py_nothing();
    change(op, self.object, other);
    return py_pooled(self);
}

static int64_t set_length(Value self)
{
    return (int64_t)count_of(self);
}

/* A set has no hash, but may be looked for as the frozenset that equals it. */
static SetEntry entry_to_find(Value key)
{
    return py_set_entry(py_is_exactly(key, &py_set_type) ? py_object(set_of(&py_frozenset_type, key)) : key);
}

static bool set_contains(Value self, Value key)
{
    const SetEntry entry = entry_to_find(key);
    return py_set_has(self.object, &entry);
}

/* The cursor's `limit` is how many items the set had at the start. */
static Value next_key(Value self)
{
    Cursor *cursor = self.object;
    if (py_is_nothing(cursor->source))
        return py_nothing();
    if (set_length(cursor->source) != cursor->limit)
        tt_raise(TT_RUNTIME_ERROR, "Set changed size during iteration");
    size_t position = (size_t)cursor->position;
    SetEntry entry = {0};
    if (!py_set_next(cursor->source.object, &position, &entry))
        py_store(&cursor->source, py_nothing());
    cursor->position = (int64_t)position;
    return entry.key;
}

static Value set_iterate(Value self)
{
    static Type type = PY_ITERATOR_TYPE("set_iterator", .next = next_key);
    Cursor *cursor = py_cursor(&type, self, py_nothing());
    cursor->limit = set_length(self);
    return py_object(cursor);
}

static void append_keys(Text *out, Value self)
{
    const bool frozen = py_is_exactly(self, &py_frozenset_type);
    tt_append(out, frozen ? "frozenset({" : "{");
    py_append_items(out, self);
    tt_append(out, frozen ? "})" : "}");
}

static void set_repr(Text *out, Value self)
{
    if (count_of(self) == 0)
        tt_appendf(out, "%s()", py_type_name(self));
    else
        py_append_once(out, self, append_keys,
                       py_is_exactly(self, &py_set_type) ? "set(...)" : "frozenset(...)");
}

/* CPython's, and independent of the order of the keys. */
static uint64_t frozenset_hash(Value self)
{
    const Set *set = self.object;
    tt_charge((int64_t)set->size);
    uint64_t hash = (set->count + 1) * 1927868237U;
    for (size_t i = 0; i < set->size; i++)
        if (!py_is_nothing(set->table[i].key))
            hash ^= (set->table[i].hash ^ 89869747U ^ (set->table[i].hash << 16)) * 3644798167U;
    return (hash ^ (hash >> 11) ^ (hash >> 25)) * 69069U + 907133923U;
}

static Value set_copy(const Arg *arg)
{
    return py_object(copy_of(arg[0].value.object));
}

static Value set_combine_one(const Arg *arg)
{
    return py_object(combined((BinaryOp)py_variant(arg), arg[0].value.object, arg[1].value));
}

static Value set_combine(const Arg *arg)
{
    const BinaryOp op = (BinaryOp)py_variant(arg);
    const Sequence *others = arg[1].value.object;
    Set *result =
        others->count ? combined(op, arg[0].value.object, others->items[0]) : copy_of(arg[0].value.object);
    for (size_t i = 1; i < others->count; i++)
        change(op, result, others->items[i]);
    return py_object(result);
}

static Value set_change_one(const Arg *arg)
{
    change((BinaryOp)py_variant(arg), arg[0].value.object, arg[1].value);
    return py_none();
}

static Value set_change(const Arg *arg)
{
    for (Walk walk = py_walk(arg[1].value); py_step(&walk);)
        change((BinaryOp)py_variant(arg), arg[0].value.object, walk.item);
    return py_none();
}

static Value set_compare(const Arg *arg)
{
    const Value other =
        py_is_any_set(arg[1].value) ? arg[1].value : py_object(set_of(&py_set_type, arg[1].value));
    return py_compare_sets((BinaryOp)py_variant(arg), arg[0].value, other);
}

static Value set_is_disjoint(const Arg *arg)
{
    return py_bool(membership_is(false, arg[1].value, arg[0].value));
}

static Value set_add(const Arg *arg)
{
    py_set_add(arg[0].value, arg[1].value);
    return py_none();
}

enum { MUST_HAVE = 1 };

static Value set_discard(const Arg *arg)
{
    const SetEntry entry = entry_to_find(arg[1].value);
    if (!py_set_discard(arg[0].value.object, &entry) && py_variant(arg) == MUST_HAVE)
        py_raise_key_error(arg[1].value);
    return py_none();
}

static Value set_pop(const Arg *arg)
{
    Set *set = arg[0].value.object;
    if (set->count == 0)
        py_raise_key_error(py_str("pop from an empty set"));
    SetEntry entry;
    set->finger &= set->size - 1;
    while (!py_set_next(set, &set->finger, &entry))
        set->finger = 0;
    py_set_discard(set, &entry);
    return entry.key;
}

static Value set_clear(const Arg *arg)
{
    py_clear_set(arg[0].value.object);
    return py_none();
}

static Value make_set(const Arg *arg)
{
    return py_object(set_of(py_variant(arg) ? &py_frozenset_type : &py_set_type, arg[0].value));
}

static Value construct_set(Type *type, const Call *call)
{
    static Constructor plain = {{"set(object iterable=(), /)", make_set}};
    static Constructor frozen = {{"frozenset(object iterable=(), /)", make_set, .variant = true}};
    return py_construct(type == &py_set_type ? &plain : &frozen, call);
}

void py_define_disjoint(Members *members)
{
    static const Binding methods[] = {
        {"isdisjoint(object self, object other, /)", set_is_disjoint, 0, "Whether the two share no item."},
        {0},
    };
    py_define_functions(members, methods, NULL);
}

static void define_frozenset(Members *members)
{
    static const Binding methods[] = {
        {"copy(object self, /)", set_copy, 0, "A new set of the same items."},
        {"union(object self, /, *others)", set_combine, 0, "The items that are in any of them.", PY_OR},
        {"intersection(object self, /, *others)", set_combine, 0, "The items that are in all of them.",
         PY_AND},
        {"difference(object self, /, *others)", set_combine, 0, "Its items that no other has.", PY_SUBTRACT},
        {"symmetric_difference(object self, object other, /)", set_combine_one, 0,
         "The items that are in just one of the two.", PY_XOR},
        {"issubset(object self, object other, /)", set_compare, 0, "Whether the other has all its items.",
         PY_LESS_EQUAL},
        {"issuperset(object self, object other, /)", set_compare, 0, "Whether it has all the other's items.",
         PY_GREATER_EQUAL},
        {0},
    };
    py_define_functions(members, methods, NULL);
    py_define_disjoint(members);
}

static void define_set(Members *members)
{
    static const Binding methods[] = {
        {"add(object self, object item, /)", set_add, 0, "Adds the item, unless it is there."},
        {"discard(object self, object item, /)", set_discard, 0, "Removes the item, if it is there."},
        {"remove(object self, object item, /)", set_discard, 0, "Removes the item, which must be there.",
         MUST_HAVE},
        {"pop(object self, /)", set_pop, 0, "Removes and returns some item."},
        {"clear(object self, /)", set_clear, 0, "Removes every item."},
        {"update(object self, /, *others)", set_change, 0, "Adds the others' items.", PY_OR},
        {"intersection_update(object self, /, *others)", set_change, 0,
         "Keeps only what all the others have.", PY_AND},
        {"difference_update(object self, /, *others)", set_change, 0, "Removes the others' items.",
         PY_SUBTRACT},
        {"symmetric_difference_update(object self, object other, /)", set_change_one, 0,
         "Removes the shared items, and adds the other's remaining ones.", PY_XOR},
        {0},
    };
    py_define_functions(members, methods, NULL);
    define_frozenset(members);
}

#define SET_SLOTS                                                                             \
    .construct = construct_set, .repr = set_repr, .binary = set_binary, .length = set_length, \
    .contains = set_contains, .iterate = set_iterate

Type py_set_type = {
    .header = PY_STATIC_TYPE,
    .name = "set",
    .doc = "Distinct items in no particular order. set(x) holds the items of an iterable.",
    .define = define_set,
    .slots = {SET_SLOTS, .hash = py_unhashable, .in_place = set_in_place, .clear = py_clear_set},
};

Type py_frozenset_type = {
    .header = PY_STATIC_TYPE,
    .name = "frozenset",
    .doc = "A set that cannot be changed, and so can be a key.",
    .define = define_frozenset,
    .slots = {SET_SLOTS, .hash = frozenset_hash},
};
