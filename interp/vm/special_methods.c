/* Slots and their Python names, both ways: a class's `__len__` fills the slot `length`, and a built-in type's
 * slot `length` can be called as `__len__`. */
#include "interp/vm/exceptions.h"
#include "interp/vm/frame_stack.h"
#include "runtime/memory.h"

enum {
    OPERATOR_COUNT = PY_SHIFT_RIGHT + 1, /* Comparisons follow them, and have one form only. */
    FORWARD = 0,
    REFLECTED = PY_GREATER_EQUAL + 1,
    IN_PLACE = REFLECTED + OPERATOR_COUNT,
    UNARY = IN_PLACE + OPERATOR_COUNT,
    CALL = UNARY + PY_TO_INDEX + 1,
    REPR,
    STR,
    FORMAT,
    HASH,
    TRUTH,
    LENGTH,
    GET_ITEM,
    SET_ITEM,
    DELETE_ITEM,
    CONTAINS,
    ITERATE,
    NEXT,
    GET_MISSING,
    SET_ATTRIBUTE,
    DELETE_ATTRIBUTE,
    SPECIAL_COUNT,
};

static Name name_of(int special);

/* From slots to a class's methods */

/* py_nothing() if the type has no such method. */
static inline Value try_special(int special, Value self, const Call *call)
{
    const Value *found = py_lookup(py_prepared_type_of(self), name_of(special));
    if (py_is_plain_method(found, call))
        return py_call_plainly(found->object, &self, call);
    return found ? py_call_found(*found, self, call) : py_nothing();
}

static Value call_special(int special, Value self, const Call *call)
{
    const Value result = try_special(special, self, call);
    if (py_is_nothing(result))
        tt_raise(TT_ATTRIBUTE_ERROR, "%s", py_name_text(name_of(special)));
    return result;
}

static Value class_call(Value self, const Call *call)
{
    return call_special(CALL, self, call);
}

static void append_returned(Text *out, int special, Value text)
{
    if (!py_is(text, &py_str_type))
        tt_raise(TT_TYPE_ERROR,
                 special == FORMAT ? "%s must return a str, not %s" : "%s returned non-string (type %s)",
                 py_name_text(name_of(special)), py_type_name(text));
    tt_append_bytes(out, py_chars(text), ((const Str *)text.object)->size);
}

static void class_repr(Text *out, Value self)
{
    append_returned(out, REPR, call_special(REPR, self, PY_NO_ARGUMENTS));
}

static void class_str(Text *out, Value self)
{
    append_returned(out, STR, call_special(STR, self, PY_NO_ARGUMENTS));
}

static void class_format(Text *out, Value self, const char *spec)
{
    append_returned(out, FORMAT, call_special(FORMAT, self, PY_CALL(py_str(spec))));
}

static uint64_t class_hash(Value self)
{
    if (py_is_none(*py_lookup(py_prepared_type_of(self), name_of(HASH))))
        return py_unhashable(self);
    const Value hash = call_special(HASH, self, PY_NO_ARGUMENTS);
    if (!py_is(hash, &py_int_type))
        tt_raise(TT_TYPE_ERROR, "__hash__ method should return an integer");
    return hash.tag == PY_OBJECT ? py_hash(hash) : (uint64_t)hash.integer;
}

static bool class_truth(Value self)
{
    const Value truth = call_special(TRUTH, self, PY_NO_ARGUMENTS);
    if (truth.tag != PY_BOOL)
        tt_raise(TT_TYPE_ERROR, "__bool__ should return bool, returned %s", py_type_name(truth));
    return truth.integer;
}

static Value try_operator(int special, Value self, Value other)
{
    const Value result = try_special(special, self, PY_CALL(other));
    return py_is_exactly(result, &py_not_implemented_type) ? py_nothing() : result;
}

static int reflection_of(BinaryOp op)
{
    return op < PY_EQUAL ? REFLECTED + (int)op : FORWARD + (int)py_mirrored(op);
}

/* Where both operands have this slot it is asked only once, so it tries both. */
static Value class_binary(BinaryOp op, Value left, Value right)
{
    Type *left_type = py_prepared_type_of(left), *right_type = py_prepared_type_of(right);
    if (left_type == right_type) {
        const Value result = try_operator(FORWARD + (int)op, left, right);
        return py_is_nothing(result) && op >= PY_EQUAL ? try_operator(reflection_of(op), right, left)
                                                       : result;
    }
    const int reflection = reflection_of(op);
    const bool asks_left = left_type->slots.binary == class_binary;
    const bool asks_right = right_type->slots.binary == class_binary;
    const bool right_overrides = asks_right && py_is_subtype(right_type, left_type) &&
                                 (op >= PY_EQUAL || py_lookup(right_type, name_of(reflection)) !=
                                                        py_lookup(left_type, name_of(reflection)));

    Value result = right_overrides ? try_operator(reflection, right, left) : py_nothing();
    if (py_is_nothing(result) && asks_left)
        result = try_operator(FORWARD + (int)op, left, right);
    if (py_is_nothing(result) && asks_right && !right_overrides)
        result = try_operator(reflection, right, left);
    return result;
}

static Value class_in_place(BinaryOp op, Value self, Value other)
{
    return try_operator(IN_PLACE + (int)op, self, other);
}

static Value class_unary(UnaryOp op, Value self)
{
    const Value result = try_special(UNARY + (int)op, self, PY_NO_ARGUMENTS);
    const Type *wanted = op == PY_TO_FLOAT ? &py_float_type : &py_int_type;
    if (op >= PY_TO_INT && !py_is_nothing(result) && !py_is(result, wanted))
        tt_raise(TT_TYPE_ERROR, "%s returned non-%s (type %s)", py_name_text(name_of(UNARY + (int)op)),
                 wanted->name, py_type_name(result));
    return result;
}

static int64_t class_length(Value self)
{
    const int64_t length = py_as_index(call_special(LENGTH, self, PY_NO_ARGUMENTS));
    if (length < 0)
        tt_raise(TT_VALUE_ERROR, "__len__() should return >= 0");
    return length;
}

static Value class_get_item(Value self, Value key)
{
    return call_special(GET_ITEM, self, PY_CALL(key));
}

static void class_set_item(Value self, Value key, Value item)
{
    if (py_is_nothing(item))
        call_special(DELETE_ITEM, self, PY_CALL(key));
    else
        call_special(SET_ITEM, self, PY_CALL(key, item));
}

static bool class_contains(Value self, Value item)
{
    return py_truth(call_special(CONTAINS, self, PY_CALL(item)));
}

static Value class_iterate(Value self)
{
    const Value iterator = call_special(ITERATE, self, PY_NO_ARGUMENTS);
    if (!py_prepared_type_of(iterator)->slots.next)
        tt_raise(TT_TYPE_ERROR, "iter() returned non-iterator of type '%s'", py_type_name(iterator));
    return iterator;
}

static void advance(void *context)
{
    Value *value = context;
    *value = call_special(NEXT, *value, PY_NO_ARGUMENTS);
}

static Value class_next(Value self)
{
    const Value *method = py_lookup(py_prepared_type_of(self), name_of(NEXT));
    if (py_is_plain_method(method, PY_NO_ARGUMENTS))
        return py_advance_plainly(method->object, self);
    return py_catch(advance, &self, py_class_of_kind(TT_STOP_ITERATION)) ? py_nothing() : self;
}

static Value class_get_missing(Value self, Name name)
{
    return call_special(GET_MISSING, self, PY_CALL(py_object(name)));
}

bool py_class_set_attribute(Value self, Name name, Value value)
{
    if (py_is_nothing(value))
        call_special(DELETE_ATTRIBUTE, self, PY_CALL(py_object(name)));
    else
        call_special(SET_ATTRIBUTE, self, PY_CALL(py_object(name), value));
    return true;
}

/* From methods to a built-in type's slots. They are those of the method's owner, not of self's own type, so
 * that super().__repr__() does not come back to the subclass. */

static Value invoke_on_owner(const Native *function, const Overload *overload, const Arg *arg)
{
    ((Arg *)arg)[-1].value = py_object(function->owner);
    return overload->binding->call(arg);
}

static const Type *owner_of(const Arg *arg)
{
    return arg[-1].value.object;
}

static Value slot_operator(const Arg *arg)
{
    const Slots *slots = &owner_of(arg)->slots;
    const int special = (int)py_variant(arg);
    const Value self = arg[0].value, other = arg[1].value;
    const Value result = special >= IN_PLACE    ? slots->in_place(special - IN_PLACE, self, other)
                         : special >= REFLECTED ? slots->binary(special - REFLECTED, other, self)
                                                : slots->binary(special - FORWARD, self, other);
    return py_is_nothing(result) ? py_not_implemented() : result;
}

static Value slot_unary(const Arg *arg)
{
    const Value result = owner_of(arg)->slots.unary((UnaryOp)(py_variant(arg) - UNARY), arg[0].value);
    if (py_is_nothing(result))
        py_raise_missing_attribute(arg[0].value, name_of((int)py_variant(arg)));
    return result;
}

static Value slot_call(const Arg *arg)
{
    const Call call =
        py_spread_call(py_sequence(arg[1].value), py_given(arg[2]) ? arg[2].value.object : NULL);
    return owner_of(arg)->slots.call(arg[0].value, &call);
}

static Value slot_text(const Arg *arg)
{
    const Slots *slots = &owner_of(arg)->slots;
    Text *out = tt_text();
    if (py_variant(arg) == FORMAT)
        slots->format(out, arg[0].value, arg[1].string);
    else
        (py_variant(arg) == REPR ? slots->repr : slots->str)(out, arg[0].value);
    return py_str_from_text(out);
}

static Value slot_other(const Arg *arg)
{
    const Slots *slots = &owner_of(arg)->slots;
    const Value self = arg[0].value;
    switch (py_variant(arg)) {
    case HASH:
        return py_int((int64_t)slots->hash(self));
    case TRUTH:
        return py_bool(slots->truth(self));
    case LENGTH:
        return py_int(slots->length(self));
    case GET_ITEM:
        return slots->get_item(self, arg[1].value);
    case CONTAINS:
        return py_bool(slots->contains(self, arg[1].value));
    case ITERATE:
        return slots->iterate(self);
    case SET_ITEM:
    case DELETE_ITEM:
        slots->set_item(self, arg[1].value, py_variant(arg) == SET_ITEM ? arg[2].value : py_nothing());
        return py_none();
    default:
        py_assign_attribute(owner_of(arg), self, py_name_of(arg[1].value),
                            py_variant(arg) == SET_ATTRIBUTE ? arg[2].value : py_nothing());
        return py_none();
    }
}

static Value slot_next(const Arg *arg)
{
    const Value item = owner_of(arg)->slots.next(arg[0].value);
    if (py_is_nothing(item))
        tt_raise(TT_STOP_ITERATION, "%s", "");
    return item;
}

static Value slot_get_missing(const Arg *arg)
{
    const Name name = py_name_of(arg[1].value);
    const Value found = owner_of(arg)->slots.get_missing(arg[0].value, name);
    if (py_is_nothing(found))
        py_raise_missing_attribute(arg[0].value, name);
    return found;
}

/* The table */

typedef void (*AnySlot)(void);

typedef struct {
    Binding binding;
    size_t slot_offset;
    AnySlot class_slot;
} Special;

#define SPECIAL(index, name, parameters, method, slot, class_slot)                                 \
    [index] = {{"__" name "__(object self" parameters ")", method, 0, "A special method.", index}, \
               offsetof(Slots, slot),                                                              \
               (AnySlot)class_slot}
#define OTHER ", object value, /"
#define COMPARISON(op, name) SPECIAL(FORWARD + op, name, OTHER, slot_operator, binary, class_binary)
#define OPERATOR(op, name)                                                                               \
    COMPARISON(op, name), SPECIAL(REFLECTED + op, "r" name, OTHER, slot_operator, binary, class_binary), \
        SPECIAL(IN_PLACE + op, "i" name, OTHER, slot_operator, in_place, class_in_place)
#define CONVERSION(op, name) SPECIAL(UNARY + op, name, ", /", slot_unary, unary, class_unary)

static const Special specials[SPECIAL_COUNT] = {
    OPERATOR(PY_ADD, "add"),
    OPERATOR(PY_SUBTRACT, "sub"),
    OPERATOR(PY_MULTIPLY, "mul"),
    OPERATOR(PY_DIVIDE, "truediv"),
    OPERATOR(PY_FLOOR_DIVIDE, "floordiv"),
    OPERATOR(PY_MODULO, "mod"),
    OPERATOR(PY_POWER, "pow"),
    OPERATOR(PY_MATMUL, "matmul"),
    OPERATOR(PY_AND, "and"),
    OPERATOR(PY_OR, "or"),
    OPERATOR(PY_XOR, "xor"),
    OPERATOR(PY_SHIFT_LEFT, "lshift"),
    OPERATOR(PY_SHIFT_RIGHT, "rshift"),
    COMPARISON(PY_EQUAL, "eq"),
    COMPARISON(PY_NOT_EQUAL, "ne"),
    COMPARISON(PY_LESS, "lt"),
    COMPARISON(PY_LESS_EQUAL, "le"),
    COMPARISON(PY_GREATER, "gt"),
    COMPARISON(PY_GREATER_EQUAL, "ge"),
    CONVERSION(PY_NEGATE, "neg"),
    CONVERSION(PY_PLUS, "pos"),
    CONVERSION(PY_INVERT, "invert"),
    CONVERSION(PY_ABS, "abs"),
    CONVERSION(PY_TO_INT, "int"),
    CONVERSION(PY_TO_FLOAT, "float"),
    CONVERSION(PY_TO_INDEX, "index"),
    SPECIAL(CALL, "call", ", /, *args, **kwargs", slot_call, call, class_call),
    SPECIAL(REPR, "repr", ", /", slot_text, repr, class_repr),
    SPECIAL(STR, "str", ", /", slot_text, str, class_str),
    SPECIAL(FORMAT, "format", ", str format_spec, /", slot_text, format, class_format),
    SPECIAL(HASH, "hash", ", /", slot_other, hash, class_hash),
    SPECIAL(TRUTH, "bool", ", /", slot_other, truth, class_truth),
    SPECIAL(LENGTH, "len", ", /", slot_other, length, class_length),
    SPECIAL(GET_ITEM, "getitem", OTHER, slot_other, get_item, class_get_item),
    SPECIAL(SET_ITEM, "setitem", ", object key" OTHER, slot_other, set_item, class_set_item),
    SPECIAL(DELETE_ITEM, "delitem", OTHER, slot_other, set_item, class_set_item),
    SPECIAL(CONTAINS, "contains", OTHER, slot_other, contains, class_contains),
    SPECIAL(ITERATE, "iter", ", /", slot_other, iterate, class_iterate),
    SPECIAL(NEXT, "next", ", /", slot_next, next, class_next),
    SPECIAL(GET_MISSING, "getattr", ", str name, /", slot_get_missing, get_missing, class_get_missing),
    SPECIAL(SET_ATTRIBUTE, "setattr", ", str name" OTHER, slot_other, set_attribute, py_class_set_attribute),
    SPECIAL(DELETE_ATTRIBUTE, "delattr", ", str name, /", slot_other, set_attribute, py_class_set_attribute),
};

static Name name_of(int special)
{
    static Name names[SPECIAL_COUNT];
    return names[special] ? names[special] : (names[special] = py_binding_name(&specials[special].binding));
}

static const Special *find_special(Name name)
{
    for (int i = 0; name->bytes[0] == '_' && name->bytes[1] == '_' && i < SPECIAL_COUNT; i++)
        if (name_of(i) == name)
            return &specials[i];
    return NULL;
}

static AnySlot *slot_of(Type *type, const Special *special)
{
    return (AnySlot *)((char *)&type->slots + special->slot_offset);
}

void py_fill_class_slots(Type *type)
{
    Value key, value;
    for (size_t position = 0; py_dict_next(type->attributes, &position, &key, &value);) {
        tt_owe(SPECIAL_COUNT);
        const Special *special = find_special(key.object);
        if (special)
            *slot_of(type, special) = special->class_slot;
    }
}

const Value *py_slot_method(Type *type, Name name)
{
    static const ParameterType no_types[] = {{0}};
    static const Dialect dialect = {.types = no_types, .invoke = invoke_on_owner};
    const Special *special = find_special(name);
    if (!special || !*slot_of(py_prepared(type), special))
        return NULL;
    Members *members = py_type_members(type);
    if (!members->slot_methods)
        members->slot_methods = py_new_members(type);
    if (!py_find_member(members->slot_methods, name))
        py_define_function(members->slot_methods, name, &special->binding, &dialect);
    return py_find_member(members->slot_methods, name);
}
