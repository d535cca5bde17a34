/* What Python's operators and basic builtins do with any value: ask its slots, fall back, or complain. */
#include "interp/vm/exceptions.h"
#include "interp/vm/shortcuts.h"
#include "runtime/budget.h"

enum { NEXT_WORK = 10 };

static inline const Slots *slots_of(Value value)
{
    return &py_prepared_type_of(value)->slots;
}

/* Operators */

const char *py_binary_symbol(BinaryOp op)
{
    static const char *const symbols[] = {"+", "-",  "*",  "/",  "//", "%", "**", "@", "&", "|",
                                          "^", "<<", ">>", "==", "!=", "<", "<=", ">", ">="};
    return symbols[op];
}

static bool is_sequence(Value value)
{
    return py_is(value, &py_str_type) || py_is(value, &py_list_type) || py_is(value, &py_tuple_type);
}

static _Noreturn void reject_operands(BinaryOp op, Value left, Value right, bool in_place)
{
    const char *left_name = py_type_name(left), *right_name = py_type_name(right);
    if (op >= PY_EQUAL)
        tt_raise(TT_TYPE_ERROR, "'%s' not supported between instances of '%s' and '%s'", py_binary_symbol(op),
                 left_name, right_name);
    if (op == PY_ADD && is_sequence(left)) {
        const char *kind = py_is(left, &py_tuple_type)  ? "tuple"
                           : py_is(left, &py_list_type) ? "list"
                                                        : "str";
        tt_raise(TT_TYPE_ERROR, "can only concatenate %s (not \"%s\") to %s", kind, right_name, kind);
    }
    if (op == PY_MULTIPLY && (is_sequence(left) || is_sequence(right)))
        tt_raise(TT_TYPE_ERROR, "can't multiply sequence by non-int of type '%s'",
                 is_sequence(left) ? right_name : left_name);
    tt_raise(TT_TYPE_ERROR, "unsupported operand type(s) for %s%s: '%s' and '%s'", py_binary_symbol(op),
             in_place         ? "="
             : op == PY_POWER ? " or pow()"
                              : "",
             left_name, right_name);
}

/* What remains to be tried once the first type has declined. */
__attribute__((noinline)) static Value apply_declined(BinaryOp op, Value left, Value right, const Type *first,
                                                      const Type *second, bool in_place)
{
    const bool asks_second = second->slots.binary && second->slots.binary != first->slots.binary;
    const Value result = asks_second ? second->slots.binary(op, left, right) : py_nothing();
    if (!py_is_nothing(result))
        return result;

    if (op == PY_MULTIPLY && is_sequence(left) != is_sequence(right)) {
        const Value count = py_try_unary(PY_TO_INDEX, is_sequence(left) ? right : left);
        const Value sequence = is_sequence(left) ? left : right;
        if (!py_is_nothing(count))
            return (in_place && is_sequence(left) ? py_in_place : py_binary)(op, sequence, count);
    }
    if (op == PY_NOT_EQUAL)
        return py_bool(!py_truth(py_binary(PY_EQUAL, left, right)));
    if (op != PY_EQUAL)
        reject_operands(op, left, right, in_place);
    return py_bool(py_same(left, right));
}

SHORTCUT Value apply_binary(BinaryOp op, Value left, Value right, bool in_place)
{
    const Type *first = py_prepared_type_of(left), *second = py_prepared_type_of(right);
    if (TT_RARELY(first != second && second->base && py_is_subtype(second, first))) {
        second = first;
        first = py_type_of(right);
    }
    const Value result = first->slots.binary ? first->slots.binary(op, left, right) : py_nothing();
    return TT_RARELY(py_is_nothing(result)) ? apply_declined(op, left, right, first, second, in_place)
                                            : result;
}

__attribute__((noinline)) Value py_binary_of_objects(BinaryOp op, Value left, Value right)
{
    return apply_binary(op, left, right, false);
}

Value py_binary(BinaryOp op, Value left, Value right)
{
    Value result;
    bool holds;
    if (op < PY_EQUAL && number_arithmetic(op, &left, &right, &result))
        return result;
    if (op >= PY_EQUAL && number_comparison(op, &left, &right, &holds))
        return py_bool(holds);
    return py_binary_of_objects(op, left, right);
}

Value py_in_place(BinaryOp op, Value left, Value right)
{
    const Slots *slots = slots_of(left);
    const Value result = slots->in_place ? slots->in_place(op, left, right) : py_nothing();
    return py_is_nothing(result) ? apply_binary(op, left, right, true) : result;
}

Value py_try_unary(UnaryOp op, Value value)
{
    const Slots *slots = slots_of(value);
    if (!slots->unary)
        return py_nothing();
    const Value result = slots->unary(op, value);
    if (!py_is_nothing(result) || (op != PY_TO_INT && op != PY_TO_FLOAT))
        return result;
    const Value index = slots->unary(PY_TO_INDEX, value);
    return py_is_nothing(index) ? index : py_try_unary(op, index);
}

Value py_unary(UnaryOp op, Value value)
{
    static const char *const complaints[] = {
        [PY_NEGATE] = "bad operand type for unary -: '%s'",
        [PY_PLUS] = "bad operand type for unary +: '%s'",
        [PY_INVERT] = "bad operand type for unary ~: '%s'",
        [PY_ABS] = "bad operand type for abs(): '%s'",
        [PY_TO_INT] = "int() argument must be a string, a bytes-like object or a real number, not '%s'",
        [PY_TO_FLOAT] = "float() argument must be a string or a real number, not '%s'",
        [PY_TO_INDEX] = "'%s' object cannot be interpreted as an integer",
    };
    const Value result = py_try_unary(op, value);
    if (py_is_nothing(result))
        tt_raise(TT_TYPE_ERROR, complaints[op], py_type_name(value));
    return result;
}

int64_t py_as_index(Value value)
{
    const Value index = value.tag == PY_INT || value.tag == PY_BOOL ? value : py_unary(PY_TO_INDEX, value);
    if (index.tag == PY_OBJECT)
        tt_raise(TT_OVERFLOW_ERROR, "Python int too large to convert to C long");
    return index.integer;
}

double py_as_double(Value value)
{
    if (value.tag == PY_INT || value.tag == PY_BOOL)
        return (double)value.integer;
    const Value real = value.tag == PY_FLOAT ? value : py_try_unary(PY_TO_FLOAT, value);
    if (py_is_nothing(real))
        tt_raise(TT_TYPE_ERROR, "must be real number, not %s", py_type_name(value));
    return real.tag == PY_FLOAT ? real.real : py_as_double(real);
}

bool py_truth(Value value)
{
    if (value.tag != PY_OBJECT)
        return value.tag == PY_FLOAT ? value.real != 0 : value.tag > PY_NONE && value.integer;
    const Slots *slots = slots_of(value);
    return slots->truth ? slots->truth(value) : !slots->length || slots->length(value) != 0;
}

bool py_equal(Value a, Value b)
{
    if (py_same(a, b))
        return true;
    bool equal;
    return plain_comparison(PY_EQUAL, &a, &b, &equal) ? equal : py_truth(py_binary(PY_EQUAL, a, b));
}

uint64_t py_hash(Value value)
{
    const Slots *slots = slots_of(value);
    return slots->hash ? slots->hash(value) : py_is_none(value) ? 0 : (uint64_t)value.integer >> 4;
}

uint64_t py_unhashable(Value value)
{
    tt_raise(TT_TYPE_ERROR, "unhashable type: '%s'", py_type_name(value));
}

/* Containers */

int64_t py_length(Value value)
{
    if (py_is_exactly(value, &py_list_type))
        return (int64_t)((const Sequence *)value.object)->count;
    const Slots *slots = slots_of(value);
    if (!slots->length)
        tt_raise(TT_TYPE_ERROR, "object of type '%s' has no len()", py_type_name(value));
    return slots->length(value);
}

Value py_get_item(Value container, Value key)
{
    const Slots *slots = slots_of(container);
    if (slots->get_item)
        return slots->get_item(container, key);
    if (py_as_type(container))
        return py_subscript_type(container.object, key);
    tt_raise(TT_TYPE_ERROR, "'%s' object is not subscriptable", py_type_name(container));
}

void py_set_item(Value container, Value key, Value item)
{
    const Slots *slots = slots_of(container);
    if (!slots->set_item)
        tt_raise(TT_TYPE_ERROR, "'%s' object %s", py_type_name(container),
                 !py_is_nothing(item)     ? "does not support item assignment"
                 : is_sequence(container) ? "doesn't support item deletion"
                                          : "does not support item deletion");
    slots->set_item(container, key, item);
}

bool py_contains(Value container, Value item)
{
    const Slots *slots = slots_of(container);
    if (slots->contains)
        return slots->contains(container, item);
    if (!py_is_iterable(container))
        tt_raise(TT_TYPE_ERROR, "argument of type '%s' is not iterable", py_type_name(container));
    const Value iterator = py_iterate(container);
    const PoolMark mark = tt_pool_mark();
    for (Value candidate; !py_is_nothing(candidate = py_next(iterator)); tt_pool_release(mark))
        if (py_equal(candidate, item))
            return true;
    return false;
}

/* Iteration. What has only `get_item` is indexed from 0 until it raises IndexError. */

typedef struct {
    Counted header;
    Value sequence; /* py_nothing() at the end. */
    int64_t index;
} IndexIterator;

typedef struct {
    IndexIterator *iterator;
    Value item;
} Step;

static void take_step(void *context)
{
    Step *step = context;
    step->item = py_get_item(py_pooled(step->iterator->sequence), py_int(step->iterator->index));
    step->iterator->index++;
}

static Value next_by_index(Value self)
{
    Step step = {self.object, py_nothing()};
    if (!py_is_nothing(step.iterator->sequence) &&
        py_catch(take_step, &step, py_class_of_kind(TT_INDEX_ERROR)))
        py_store(&step.iterator->sequence, py_nothing());
    return step.item;
}

static void finalize_index_iterator(void *object)
{
    py_drop(((IndexIterator *)object)->sequence);
}

static Type index_iterator_type = {PY_STATIC_TYPE, .name = "iterator",
                                   .slots = {.iterate = py_pooled, .next = next_by_index}};

bool py_is_iterable(Value value)
{
    const Type *type = py_prepared_type_of(value);
    return type->slots.iterate || type->slots.get_item || (type->slots.next && !type->attributes);
}

Value py_iterate(Value iterable)
{
    const Slots *slots = slots_of(iterable);
    if (slots->iterate)
        return slots->iterate(iterable);
    if (!py_is_iterable(iterable))
        tt_raise(TT_TYPE_ERROR, "'%s' object is not iterable", py_type_name(iterable));
    if (!slots->get_item)
        return py_pooled(iterable);
    IndexIterator *iterator = py_new(&index_iterator_type, sizeof(IndexIterator), finalize_index_iterator);
    iterator->sequence = py_keep(iterable);
    return py_object(iterator);
}

Value py_next(Value iterator)
{
    const Slots *slots = slots_of(iterator);
    if (!slots->next)
        tt_raise(TT_TYPE_ERROR, "'%s' object is not an iterator", py_type_name(iterator));
    tt_charge(NEXT_WORK);
    tt_enter("");
    const Value item = slots->next(iterator);
    tt_leave();
    return item;
}

/* Text */

void py_append_repr(Text *out, Value value)
{
    const Slots *slots = slots_of(value);
    tt_enter(" while getting the repr of an object");
    (slots->repr ? slots->repr : py_append_default_repr)(out, value);
    tt_leave();
}

void py_append_str(Text *out, Value value)
{
    const Slots *slots = slots_of(value);
    tt_enter(" while getting the str of an object");
    (slots->str ? slots->str : py_append_repr)(out, value);
    tt_leave();
}

void py_append_formatted(Text *out, Value value, const char *spec)
{
    const Slots *slots = slots_of(value);
    if (slots->format)
        slots->format(out, value, spec);
    else if (*spec)
        tt_raise(TT_TYPE_ERROR, "unsupported format string passed to %s.__format__", py_type_name(value));
    else
        py_append_str(out, value);
}

const char *py_repr(Value value)
{
    Text *out = tt_text();
    py_append_repr(out, value);
    return out->bytes;
}

const char *py_str_of(Value value)
{
    Text *out = tt_text();
    py_append_str(out, value);
    return out->bytes;
}
