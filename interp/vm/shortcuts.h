/* The common cases of instructions, which the dispatch loop handles without a call. None raises: each gives
 * up, leaving everything as it was, and the general route then finds the result or the error. */
#pragma once

#include "interp/ready_call.h"
#include "interp/types/dict.h"
#include "interp/vm/frame_stack.h"

/* Told that it is a toss-up, the compiler keeps what follows in line. */
SHORTCUT bool is_object(const Value *value)
{
    return __builtin_expect_with_probability(value->tag == PY_OBJECT, true, 0.6);
}

SHORTCUT void move_value(Value *to, const Value *from)
{
    *to = py_copy(*from);
}

SHORTCUT void copy_value(Value *to, const Value *from)
{
    const Value value = py_copy(*from);
    *to = value;
    if (is_object(&value))
        ((Counted *)value.object)->references++;
}

SHORTCUT void drop_value(const Value *value)
{
    if (is_object(value) && TT_RARELY(--((Counted *)value->object)->references == 0))
        tt_destroy(value->object);
}

/* Moves a value into a place that owns another. */
SHORTCUT void replace_value(Value *place, const Value *from)
{
    const Value old = py_copy(*place);
    move_value(place, from);
    drop_value(&old);
}

SHORTCUT const Type *face_of(const Value *value)
{
    if (TT_RARELY(value->tag != PY_OBJECT))
        return NULL;
    const Type *face = ((const Counted *)value->object)->face;
    if (!face)
        __builtin_unreachable();
    return face;
}

SHORTCUT Value *slot_of(const Instruction *instruction, Frame *frame)
{
    return (Value *)((char *)frame + instruction->offset);
}

/* What a PUSH or a LOAD_LOCAL would give, or py_nothing(). */
SHORTCUT const Value *operand_of(const Instruction *instruction, Frame *frame)
{
    return instruction->detail ? &instruction->constant : slot_of(instruction, frame);
}

/* Operators. They borrow their operands, and the caller owns the result, which may overwrite a number. */

SHORTCUT bool integer_arithmetic(BinaryOp op, int64_t a, int64_t b, int64_t *result)
{
    if (op == PY_MODULO || op == PY_FLOOR_DIVIDE) {
        if (TT_RARELY(b <= 0))
            return false;
        const int64_t rest = a % b, rounded_up = rest >> 63; /* -1 or 0. */
        *result = op == PY_MODULO ? rest + (b & rounded_up) : a / b + rounded_up;
        return true;
    }
    switch (op) {
    case PY_ADD:
        return !__builtin_add_overflow(a, b, result);
    case PY_SUBTRACT:
        return !__builtin_sub_overflow(a, b, result);
    case PY_MULTIPLY:
        return !__builtin_mul_overflow(a, b, result);
    case PY_POWER:
        return b == 2 && !__builtin_mul_overflow(a, a, result);
    case PY_AND:
    case PY_OR:
    case PY_XOR:
        *result = op == PY_AND ? a & b : op == PY_OR ? a | b : a ^ b;
        return true;
    case PY_SHIFT_LEFT:
        return b >= 0 && b < 63 && !__builtin_mul_overflow(a, INT64_C(1) << b, result);
    case PY_SHIFT_RIGHT:
        *result = a >> (b & 63);
        return b >= 0 && b < 64;
    default:
        return false;
    }
}

/* A float, or an int that a float holds exactly. */
SHORTCUT bool as_real(const Value *value, double *real)
{
    const int64_t exact = INT64_C(1) << 53;
    if (TT_USUALLY(value->tag == PY_FLOAT))
        *real = value->real;
    else if (value->tag == PY_INT && value->integer >= -exact && value->integer <= exact)
        *real = (double)value->integer;
    else
        return false;
    return true;
}

SHORTCUT bool number_arithmetic(BinaryOp op, const Value *left, const Value *right, Value *result)
{
    if (TT_USUALLY(left->tag == PY_INT && right->tag == PY_INT && op != PY_DIVIDE)) {
        int64_t integer;
        if (TT_RARELY(!integer_arithmetic(op, left->integer, right->integer, &integer)))
            return false;
        *result = py_int(integer);
        return true;
    }
    double a, b;
    if (op > PY_DIVIDE || !as_real(left, &a) || !as_real(right, &b) || (op == PY_DIVIDE && b == 0))
        return false;
    *result = py_float(op == PY_ADD ? a + b : op == PY_SUBTRACT ? a - b : op == PY_MULTIPLY ? a * b : a / b);
    return true;
}

SHORTCUT bool number_comparison(int op, const Value *left, const Value *right, bool *holds)
{
    enum { UNORDERED = 1, LESS = 2, GREATER = 4, EQUAL = 8 };
    static const uint8_t outcomes[] = {[PY_EQUAL] = EQUAL,     [PY_NOT_EQUAL] = UNORDERED | LESS | GREATER,
                                       [PY_LESS] = LESS,       [PY_LESS_EQUAL] = LESS | EQUAL,
                                       [PY_GREATER] = GREATER, [PY_GREATER_EQUAL] = GREATER | EQUAL};
    double a, b;
    int shift;
    if (TT_USUALLY(left->tag == PY_INT && right->tag == PY_INT))
        shift = (left->integer <= right->integer) + 2 * (left->integer >= right->integer);
    else if (as_real(left, &a) && as_real(right, &b))
        shift = (a <= b) + 2 * (a >= b);
    else
        return false;
    *holds = outcomes[op] >> shift & 1;
    return true;
}

/* Also `is`, and the equality of short strings. */
SHORTCUT bool plain_comparison(int op, const Value *left, const Value *right, bool *holds)
{
    if (op <= PY_GREATER_EQUAL && number_comparison(op, left, right, holds))
        return true;
    if (TT_RARELY(py_is_nothing(*left) || py_is_nothing(*right)))
        return false;
    if (op == PY_IS || op == PY_IS_NOT)
        *holds = py_same(*left, *right) == (op == PY_IS);
    else if (op <= PY_NOT_EQUAL && py_is_short_str(*left) && py_is_short_str(*right))
        *holds = py_are_plainly_equal(*left, *right) == (op == PY_EQUAL);
    else
        return false;
    return true;
}

/* False where that takes a call. */
SHORTCUT bool plain_truth(const Value *value, bool *truth)
{
    const Type *type;
    if (TT_USUALLY(value->tag == PY_BOOL || value->tag == PY_INT))
        *truth = value->integer;
    else if (value->tag == PY_NONE)
        *truth = false;
    else if ((type = face_of(value)) == &py_list_type)
        *truth = ((const Sequence *)value->object)->count;
    else if (type && type->valid_until >= py_class_epoch && !type->slots.truth && !type->slots.length)
        *truth = true;
    else
        return false;
    return true;
}

SHORTCUT bool negate_number(Value *number)
{
    if (number->tag == PY_FLOAT)
        number->real = -number->real;
    else if (number->tag == PY_INT && number->integer != INT64_MIN)
        number->integer = -number->integer;
    else
        return false;
    return true;
}

/* Places. Each gives where the value is, or NULL. */

SHORTCUT Value *named_entry(Instruction *instruction, Dict *dict)
{
    const size_t cached = (size_t)instruction->argument;
    if (TT_USUALLY(cached < dict->used && dict->entries[cached].key.object == instruction->name &&
                   dict->entries[cached].key.tag == PY_OBJECT))
        return &dict->entries[cached].value;
    const ptrdiff_t position = py_dict_find_name(dict, instruction->name);
    if (position < 0)
        return NULL;
    instruction->argument = (int32_t)position;
    return &dict->entries[position].value;
}

/* These remember a constant of a module. Its address is never a type's version, which is odd. */

const Value *py_learn_module(Instruction *instruction, Module *module);

SHORTCUT const Value *module_attribute(Instruction *instruction, Module *module)
{
    return TT_USUALLY(instruction->version == (uintptr_t)module) ? instruction->member
                                                                 : py_learn_module(instruction, module);
}

SHORTCUT const Value *global_or_builtin(Instruction *instruction, Dict *globals)
{
    return instruction->member && instruction->version == globals->stamp ? instruction->member
                                                                         : named_entry(instruction, globals);
}

/* Lets the instruction take its shortcut from now on, for objects of this one's type. May raise. */
void py_learn_type(Instruction *instruction, Value self);

SHORTCUT bool suits(const Instruction *instruction, const Type *type)
{
    return TT_USUALLY(type && type->version == instruction->version && type->valid_until >= py_class_epoch);
}

/* py_learn_type without a call, for an instruction that meets objects of several classes. It learns only that
 * the class has a Python method of that name or, for other instructions, that it has no say. */
SHORTCUT bool recall_class(Instruction *instruction, const Value *self, Opcode opcode)
{
    const CachedLookup *known = py_glance_at_class(*self, instruction->name);
    if (!known || (opcode == OP_STORE_ATTRIBUTE && py_face(self->object)->slots.set_attribute))
        return false;
    const Value *found = known->found;
    if (opcode == OP_LOAD_METHOD ? !found || face_of(found) != &py_function_type : found != NULL)
        return false;
    instruction->version = known->version;
    instruction->member = found;
    instruction->detail = true;
    return true;
}

SHORTCUT bool knows_type(Instruction *instruction, const Value *self, Opcode opcode)
{
    return suits(instruction, face_of(self)) || recall_class(instruction, self, opcode);
}

/* An object's own attribute, where its type is known to have no say in it. */
SHORTCUT Value *own_attribute(Instruction *instruction, const Value *self)
{
    const Instance *instance = self->object;
    if (!knows_type(instruction, self, OP_LOAD_ATTRIBUTE) || instruction->member || !instance->attributes)
        return NULL;
    return named_entry(instruction, instance->attributes);
}

/* The same for a STORE_ATTRIBUTE, which adds the attribute if there is room. */
SHORTCUT Value *attribute_to_set(Instruction *instruction, const Value *self, const Value *value)
{
    Dict *attributes = knows_type(instruction, self, OP_STORE_ATTRIBUTE) && !py_is_nothing(*value)
                           ? ((const Instance *)self->object)->attributes
                           : NULL;
    if (TT_RARELY(!attributes))
        return NULL;
    Value *place = attributes->hash_bits & py_hash_bit(instruction->name->hash)
                       ? named_entry(instruction, attributes)
                       : NULL;
    return place ?: py_dict_add_name(attributes, instruction->name);
}

/* What a class holds that is read just as it is, as most numbers, text and containers are. */
SHORTCUT bool is_plain_data(const Value *member)
{
    const Type *type = face_of(member);
    return !type || type == &py_str_type || type == &py_list_type || type == &py_tuple_type ||
           type == &py_dict_type;
}

SHORTCUT bool hides(const Dict *attributes, Name name)
{
    return attributes && TT_RARELY(attributes->hash_bits & py_hash_bit(name->hash)) &&
           py_dict_find_name(attributes, name) >= 0;
}

/* The method that an object's type is known to have, unless the object hides it. */
SHORTCUT const Value *method_of(Instruction *instruction, const Value *self)
{
    if (!knows_type(instruction, self, OP_LOAD_METHOD))
        return NULL;
    const Dict *attributes = instruction->detail ? ((const Instance *)self->object)->attributes : NULL;
    return hides(attributes, instruction->name) ? NULL : instruction->member;
}

/* These differ only in what they do about a missing key. */
SHORTCUT bool is_built_in_dict(const Type *type)
{
    return type == &py_dict_type || (type && type->base == &py_dict_type && !type->attributes);
}

SHORTCUT Value *character_of(const Str *text, int64_t position)
{
    const uint64_t index = (uint64_t)position + (position < 0 ? text->size : 0);
    Value *character =
        index < text->size && py_is_ascii(text) ? &py_characters[(int)text->bytes[index]] : NULL;
    return character && !py_is_nothing(*character) ? character : NULL;
}

/* In a list or a dict; or, if it is only to be read, a tuple or ASCII text. */
SHORTCUT Value *item_of(const Value *container, const Value *key, bool only_reads)
{
    const Type *type = face_of(container);
    if (TT_USUALLY(key->tag == PY_INT && (type == &py_list_type || (only_reads && type && type->is_tuple)))) {
        const Sequence *sequence = container->object;
        const uint64_t index = (uint64_t)key->integer + (key->integer < 0 ? sequence->count : 0);
        return TT_USUALLY(index < sequence->count) ? &sequence->items[index] : NULL;
    }
    if (only_reads && type == &py_str_type && key->tag == PY_INT)
        return character_of(container->object, key->integer);
    DictEntry *entry = is_built_in_dict(type) ? py_dict_glance(container->object, *key) : NULL;
    return entry ? &entry->value : NULL;
}

/* Replaces a list or a tuple of `count` items with those, the first on top. */
SHORTCUT bool unpack_in_place(Value *place, int count)
{
    const Value whole = py_copy(*place);
    const Type *type = face_of(place);
    const Sequence *sequence = whole.object;
    if (TT_RARELY(!type || !(type->is_tuple || type == &py_list_type) || sequence->count != (size_t)count))
        return false;
    for (const Value *item = sequence->items + count; count > 0; count--)
        copy_value(place++, --item);
    drop_value(&whole);
    return true;
}

/* Moves the item into a list that has room for it. */
SHORTCUT bool append_in_place(const Value *collection, const Value *item)
{
    Sequence *list = collection->object;
    if (TT_RARELY(py_face(list) != &py_list_type || list->count == list->capacity))
        return false;
    move_value(&list->items[list->count++], item);
    return true;
}

/* Loops over a list, a tuple, a range or ASCII text need no iterator. */

SHORTCUT bool is_indexed(const Value *iterable)
{
    const Type *type = face_of(iterable);
    return type == &py_range_type || type == &py_list_type || type == &py_tuple_type ||
           (type == &py_str_type && py_is_ascii(iterable->object));
}

/* False at the end. */
SHORTCUT bool next_indexed(const Value *iterable, int64_t position, Value *item)
{
    const Type *type = ((const Counted *)iterable->object)->face;
    if (type == &py_range_type) {
        const Range *range = iterable->object;
        *item = py_int(range->start + position * range->step);
        return position != range->length;
    }
    if (TT_RARELY(type == &py_str_type)) {
        const Str *text = iterable->object;
        *item = py_keep(py_characters[(int)text->bytes[position]]);
        return (size_t)position != text->size;
    }
    const Sequence *sequence = iterable->object;
    if (TT_RARELY((size_t)position >= sequence->count))
        return false;
    copy_value(item, &sequence->items[position]);
    return true;
}

/* The frame of a generator that waits to go on. */
SHORTCUT Frame *waiting_frame(const Value *iterator)
{
    Frame *frame =
        face_of(iterator) == &py_python_generator_type ? ((const Generator *)iterator->object)->frame : NULL;
    return frame && !frame->is_running && !frame->is_finished && frame->function->code ? frame : NULL;
}

/* Calls of built-in functions and types */

/* The arguments of a fused call: `first` are in place, and the others are the operands after the instruction.
 */
SHORTCUT bool take_operands(const Instruction *instruction, Frame *frame, int first, Arguments *arguments)
{
    const Overload *overload = ((const Native *)instruction->member->object)->overloads;
    const int count = instruction->ready_count;
    for (int i = 0; i < count; i++) {
        const Value *operand = operand_of(instruction + 1 + i, frame);
        if (TT_RARELY(py_is_nothing(*operand)) ||
            !py_take_as_is(&overload->parameters[first + i], *operand, &arguments->arg[first + i]))
            return false;
    }
    py_take_defaults(overload, first + count, arguments);
    return true;
}

SHORTCUT bool is_built_in_constructor(const Value *callable)
{
    const Type *type = callable->object; /* Only a built-in type is prepared for good. */
    return face_of(callable) == &py_type_type && type->valid_until == UINT64_MAX && type->slots.construct;
}
