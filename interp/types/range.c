/* range. */
#include <inttypes.h>

#include "interp/types/number.h"

static int64_t within_64_bits(Value integer)
{
    if (py_is_big(integer))
        tt_unsupported("a range beyond 64 bits");
    return integer.integer;
}

static Value new_range(int64_t start, int64_t stop, int64_t step)
{
    const int64_t length = within_64_bits(py_int_from_unsigned(py_count_steps(start, stop, step)));
    Range *range = tt_new_uninitialised(sizeof(Range), NULL);
    range->header.face = &py_range_type;
    range->start = start;
    range->stop = stop;
    range->step = step;
    range->length = length;
    return py_object(range);
}

static Value construct_range(Type *type, const Call *call)
{
    if (call->keyword_count)
        tt_raise(TT_TYPE_ERROR, "range() takes no keyword arguments");
    if (call->count == 0 || call->count > 3)
        tt_raise(TT_TYPE_ERROR, "range expected %s, got %d",
                 call->count ? "at most 3 arguments" : "at least 1 argument", call->count);
    int64_t bounds[] = {0, 0, 1};
    for (int i = 0; i < call->count; i++)
        bounds[call->count == 1 ? 1 : i] = within_64_bits(py_as_integer(call->values[i]));
    if (bounds[2] == 0)
        tt_raise(TT_VALUE_ERROR, "range() arg 3 must not be zero");
    return new_range(bounds[0], bounds[1], bounds[2]);
}

static void range_repr(Text *out, Value self)
{
    const Range *range = self.object;
    tt_appendf(out, "range(%" PRId64 ", %" PRId64, range->start, range->stop);
    if (range->step != 1)
        tt_appendf(out, ", %" PRId64, range->step);
    tt_append_char(out, ')');
}

/* Equal for ranges that give the same numbers. */
static Value identity_of(Value self)
{
    const Range *range = self.object;
    return PY_TUPLE(py_int(range->length), range->length > 0 ? py_int(range->start) : py_none(),
                    range->length > 1 ? py_int(range->step) : py_none());
}

static uint64_t range_hash(Value self)
{
    return py_hash(identity_of(self));
}

static Value range_binary(BinaryOp op, Value left, Value right)
{
    if ((op != PY_EQUAL && op != PY_NOT_EQUAL) || !py_is_exactly(left, &py_range_type) ||
        !py_is_exactly(right, &py_range_type))
        return py_nothing();
    return py_binary(op, identity_of(left), identity_of(right));
}

static int64_t range_length(Value self)
{
    return ((const Range *)self.object)->length;
}

static int64_t stepped(int64_t start, int64_t step, int64_t times)
{
    return within_64_bits(
        py_binary(PY_ADD, py_int(start), py_binary(PY_MULTIPLY, py_int(step), py_int(times))));
}

static Value range_get_item(Value self, Value key)
{
    const Range *range = self.object;
    if (py_is_exactly(key, &py_slice_type)) {
        const Selection picked = py_select(key.object, range->length);
        return new_range(stepped(range->start, range->step, picked.start),
                         stepped(range->start, range->step, picked.stop),
                         stepped(0, range->step, picked.step));
    }
    int64_t index = 0;
    if (!py_subscript(key, &index))
        tt_raise(TT_TYPE_ERROR, "range indices must be integers or slices, not %s", py_type_name(key));
    if (index < -range->length || index >= range->length)
        tt_raise(TT_INDEX_ERROR, "range object index out of range");
    return py_int(range->start + range->step * py_from_end(index, range->length));
}

/* -1 if the item is not there. */
static int64_t position_of(Value self, Value item)
{
    const Range *range = self.object;
    if (py_is_small(item)) {
        const uint64_t steps = py_count_steps(range->start, item.integer, range->step);
        const bool found =
            steps < (uint64_t)range->length && range->start + range->step * (int64_t)steps == item.integer;
        return found ? (int64_t)steps : -1;
    }
    if (py_is_big(item))
        return -1;
    int64_t position = 0;
    for (Walk walk = py_walk(self); py_step(&walk); position++)
        if (py_equal(walk.item, item))
            return position;
    return -1;
}

static bool range_contains(Value self, Value item)
{
    return position_of(self, item) >= 0;
}

static Value next_number(Value self)
{
    RangeIterator *iterator = self.object;
    if (iterator->remaining == 0)
        return py_nothing();
    const int64_t number = iterator->next;
    iterator->remaining--;
    iterator->next += iterator->step;
    return py_int(number);
}

Type py_range_iterator_type = PY_ITERATOR_TYPE("range_iterator", .next = next_number);

static Value new_iterator(int64_t first, int64_t step, int64_t count)
{
    RangeIterator *iterator = tt_new_uninitialised(sizeof(RangeIterator), NULL);
    iterator->header.face = &py_range_iterator_type;
    iterator->next = first;
    iterator->step = step;
    iterator->remaining = (uint64_t)count;
    return py_object(iterator);
}

static Value range_iterate(Value self)
{
    const Range *range = self.object;
    return new_iterator(range->start, range->step, range->length);
}

static Value range_reversed(const Arg *arg)
{
    const Range *range = arg[0].value.object;
    return new_iterator(range->start + range->step * (range->length - 1), -range->step, range->length);
}

static Value range_index(const Arg *arg)
{
    const int64_t position = position_of(arg[0].value, arg[1].value);
    if (position < 0 && py_is_integer(arg[1].value))
        tt_raise(TT_VALUE_ERROR, "%s is not in range", py_repr(arg[1].value));
    if (position < 0)
        tt_raise(TT_VALUE_ERROR, "sequence.index(x): x not in sequence");
    return py_int(position);
}

static Value range_count(const Arg *arg)
{
    return py_int(range_contains(arg[0].value, arg[1].value));
}

static Value range_start(Value self)
{
    return py_int(((const Range *)self.object)->start);
}

static Value range_stop(Value self)
{
    return py_int(((const Range *)self.object)->stop);
}

static Value range_step(Value self)
{
    return py_int(((const Range *)self.object)->step);
}

static void define_range(Members *members)
{
    static const Binding methods[] = {
        {"index(object self, object value, /)", range_index, 0, "Where the value occurs; it must."},
        {"count(object self, object value, /)", range_count, 0, "1 if the value occurs, and otherwise 0."},
        {"__reversed__(object self, /)", range_reversed, 0, "An iterator from the last number to the first."},
        {0},
    };
    static const Property properties[] = {
        {"start", range_start, NULL, "The first number."},
        {"stop", range_stop, NULL, "The number before which it stops."},
        {"step", range_step, NULL, "The distance between its numbers."},
        {0},
    };
    py_define_functions(members, methods, NULL);
    py_define_properties(members, properties);
}

Type py_range_type = {
    .header = PY_STATIC_TYPE,
    .name = "range",
    .doc =
        "range(stop) or range(start, stop, step): the ints from start, or 0, up to but not including stop.",
    .define = define_range,
    .slots = {.construct = construct_range,
              .repr = range_repr,
              .hash = range_hash,
              .binary = range_binary,
              .length = range_length,
              .get_item = range_get_item,
              .contains = range_contains,
              .iterate = range_iterate},
};
