#include "interp/vm/routes.h"

#include "interp/ready_call.h"
#include "interp/vm/exceptions.h"

Value *py_route_operation(const Instruction *instruction, Value *top, PoolMark mark)
{
    const int count = instruction->argument;
    const Value result = py_operations[instruction->opcode](instruction, top - count);
    return instruction->pushes ? replace_operands(top, count, result, mark) : pop_operands(top, count, mark);
}

Value *py_route_builtin(Instruction *instruction, Value *top, PoolMark mark)
{
    const Name name = instruction->name;
    if (name == PY_NAME("__name__"))
        return replace_operands(top, 0, py_object(PY_NAME("__main__")), mark);
    const Value builtin = py_module_member(&py_builtins, name);
    if (py_is_nothing(builtin))
        py_raise_unset_global(py_frame, name);
    if (py_learn_module(instruction, &py_builtins)) {
        instruction->version = py_frame->function->globals->stamp;
        py_fuse_call(instruction, NULL);
    }
    return replace_operands(top, 0, py_bind(builtin, py_object(&py_builtins), &py_module_type), mark);
}

Value *py_route_store_attribute(Instruction *instruction, Value *top, PoolMark mark)
{
    if (suits(instruction, face_of(top - 1)) && !py_is_nothing(top[-2])) {
        py_dict_set(py_ensure_attributes(top[-1].object), py_object(instruction->name), top[-2]);
    } else {
        py_learn_type(instruction, top[-1]);
        py_set_attribute(top[-1], instruction->name, top[-2]);
    }
    return pop_operands(top, 2, mark);
}

Value *py_route_load_method(Instruction *instruction, Value *top, PoolMark mark)
{
    if (top[-1].tag != PY_OBJECT && suits(instruction, py_type_of(top[-1]))) {
        move_value(top, top - 1);
        copy_value(top - 1, instruction->member);
        return top + 1;
    }
    const Value *inherited =
        face_of(top - 1) == &py_super_type ? py_super_method(top[-1], instruction->name) : NULL;
    bool wants_self = false;
    const Value method = inherited ? *inherited : py_get_method(top[-1], instruction->name, &wants_self);
    if (wants_self)
        py_learn_type(instruction, top[-1]);
    const Value self = py_keep(inherited    ? ((const Method *)top[-1].object)->self
                               : wants_self ? top[-1]
                                            : py_nothing());
    top = replace_operands(top, 1, method, mark);
    *top = self;
    return top + 1;
}

/* The variable that the instruction stores to, or NULL. */
static Value *target_of(Instruction *instruction)
{
    if (instruction->opcode == OP_STORE_GLOBAL)
        return named_entry(instruction, py_frame->function->globals);
    return instruction->opcode == OP_STORE_LOCAL ? slot_of(instruction, py_frame) : NULL;
}

/* Whether this is `s += text`, and only the variable and the stack hold that string. */
static bool extends_own_string(Instruction *instruction, const Value *top)
{
    if (face_of(top - 2) != &py_str_type || face_of(top - 1) != &py_str_type || instruction->detail != PY_ADD)
        return false;
    const Value *variable = target_of(instruction + 1);
    return variable && py_same(*variable, top[-2]) && ((const Counted *)top[-2].object)->references == 2;
}

Value *py_route_binary(Instruction *instruction, Value *top, PoolMark mark)
{
    if (extends_own_string(instruction, top))
        return replace_operands(top, 2, py_extend_string(top[-2].object, top[-1].object), mark);
    const Value result =
        (instruction->argument ? py_in_place : py_binary_of_objects)(instruction->detail, top[-2], top[-1]);
    return replace_operands(top, 2, result, mark);
}

Value *py_route_slice(Value *top, PoolMark mark)
{
    const Slice slice = {PY_STATIC_OBJECT(&py_slice_type), py_copy(top[-3]), py_copy(top[-2]),
                         py_copy(top[-1])};
    return replace_operands(top, 4, face_of(top - 4)->slots.get_item(top[-4], py_object(&slice)), mark);
}

Value *py_route_iterate(const Instruction *instruction, Value *top, PoolMark mark)
{
    const bool by_index = !instruction->detail && is_indexed(&top[-1]);
    if (!by_index)
        top = replace_operands(top, 1, py_iterate(top[-1]), mark);
    else if (py_is_str(top[-1]))
        py_share_characters();
    *top = by_index ? py_int(0) : py_none();
    return top + 1;
}

Value *py_route_unpack(const Instruction *instruction, Value *top, PoolMark mark)
{
    const Value iterable = py_copy(top[-1]);
    const Value *values = py_unpack(iterable, instruction->argument, (int)instruction->integer);
    top--;
    for (int i = instruction->argument; i-- > 0;)
        copy_value(top++, &values[i]);
    py_drop(iterable);
    return pop_operands(top, 0, mark);
}

Frame *py_route_delegate(Frame *frame, const Instruction *instruction, PoolMark mark)
{
    Frame *generator = waiting_frame(frame->top - 2);
    if (generator && !frame->is_thrown_into && py_is_none(frame->top[-1])) {
        tt_enter("");
        return enter_generator(generator, *--frame->top);
    }
    Value result;
    const bool has_yielded = py_delegate(frame, frame->top[-2], frame->top[-1], &result);
    frame->top = replace_operands(frame->top, has_yielded ? 1 : 2, result, mark);
    frame->next += has_yielded ? 0 : instruction->argument;
    return frame;
}

/* Where the attribute is, for an object that suits the instruction, if reading it runs no code; else NULL. */
static const Value *stored_attribute(Instruction *instruction, const Value *self)
{
    const Value *member = instruction->member;
    if (!member)
        return own_attribute(instruction, self);
    if (face_of(member) == &py_property_type)
        return face_of(self)->is_tuple
                   ? item_of(self, &((const PropertyObject *)member->object)->position, true)
                   : NULL;
    return is_plain_data(member) && !hides(((const Instance *)self->object)->attributes, instruction->name)
               ? member
               : NULL;
}

Value *py_route_load_attribute(Instruction *instruction, Value *top, PoolMark mark)
{
    if (!suits(instruction, face_of(top - 1)))
        py_learn_type(instruction, top[-1]);
    const Value *stored =
        suits(instruction, face_of(top - 1)) ? stored_attribute(instruction, top - 1) : NULL;
    return replace_operands(top, 1, stored ? *stored : py_get_attribute(top[-1], instruction->name), mark);
}

Frame *py_route_load_item(Frame *frame, PoolMark mark)
{
    Value *top = frame->top;
    Type *type = py_prepared_type_of(top[-2]);
    Frame *method =
        type->attributes ? enter_accessor(frame, py_lookup(type, PY_NAME("__getitem__")), 2) : NULL;
    if (method)
        return method;
    frame->top = replace_operands(top, 2, (type->slots.get_item ?: py_get_item)(top[-2], top[-1]), mark);
    return frame;
}

/* Calls */

/* Enters a plain method, which takes the callable and the arguments off the stack. */
static inline Frame *call_method(Frame *caller, Value *callable, const Call *call, Value method, Value self)
{
    charge_call(py_direct_code(method));
    Frame *frame = enter_plainly(tt_keep(method.object), &self, call->values, call->count);
    caller->top = callable;
    drop_value(callable);
    return frame;
}

static const Value *initialiser_of(Instruction *instruction, Type *class)
{
    if (!suits(instruction, class)) {
        const Value *initialiser = py_plain_initialiser(py_prepared(class));
        instruction->member = initialiser;
        instruction->version = class->version;
    }
    return instruction->member;
}

static Frame *call_initialiser(Frame *caller, Value *callable, const Call *call, Value initialiser,
                               PoolMark mark)
{
    const Value object = py_allocate(callable->object, call);
    Frame *frame = call_method(caller, callable, call, initialiser, object);
    frame->is_initialiser = true;
    caller->top = replace_operands(callable, 0, object, mark);
    return frame;
}

static Frame *call_function(Frame *caller, Value *callable, const Call *call, PoolMark mark)
{
    charge_call(py_direct_code(*callable));
    Frame *frame = py_new_frame(callable->object, call);
    tt_pool_claim(mark, frame);
    caller->top = pop_operands(caller->top, (int)(caller->top - callable), mark);
    return py_push_frame(frame);
}

/* Makes a CALL_READY of the instruction, unless it has been that for this function, and failed. */
static inline void learn_native(Instruction *instruction, const Native *native, const Call *call)
{
    if (instruction->native == native)
        return;
    const Overload *overload = py_overload(native, 0);
    const bool is_unbound = py_is_method(native) && call->count < instruction->argument - 1;
    instruction->native = native;
    instruction->member = NULL;
    if (!call->keyword_count && !is_unbound && py_is_ready_count(overload, call->count)) {
        instruction->opcode = OP_CALL_READY;
        instruction->integer = call->count;
    }
}

Frame *py_route_call(Frame *frame, Instruction *instruction, PoolMark mark)
{
    Value *callable = frame->top - instruction->argument;
    const Call call = call_of(instruction, callable, frame->top);
    Type *type = py_type_of(*callable), *class = py_as_type(*callable);
    Value result;
    if (type == &py_native_type) {
        learn_native(instruction, callable->object, &call);
        result = py_call_checked(callable->object, &call);
    } else if (py_direct_code(*callable)) {
        return call_function(frame, callable, &call, mark);
    } else {
        const Method *bound = type == &py_method_type ? callable->object : NULL;
        const Value *method = bound              ? &bound->function
                              : class            ? initialiser_of(instruction, class)
                              : type->attributes ? py_lookup(py_prepared(type), PY_NAME("__call__"))
                                                 : NULL;
        if (py_is_plain_method(method, &call))
            return class ? call_initialiser(frame, callable, &call, *method, mark)
                         : call_method(frame, callable, &call, *method, bound ? bound->self : *callable);
        result = py_call(*callable, &call);
    }
    frame->top = replace_from(callable, frame->top, result, mark);
    return frame;
}

static Frame *return_from_generator(Frame *generator)
{
    const Value result = py_copy(*--generator->top);
    Frame *caller = py_finish_frame(generator);
    const Instruction *resumption = caller->next - 1;
    if (resumption->opcode == OP_DELEGATE)
        replace_value(caller->top - 1, &result);
    else
        drop_value(&result);
    caller->next += resumption->argument;
    return caller;
}

Frame *py_route_return(Frame *frame)
{
    tt_leave();
    if (!frame->is_initialiser)
        return return_from_generator(frame);
    if (py_is_none(frame->top[-1]))
        return py_pop_frame(frame, frame->top);
    const Value result = py_pooled(frame->top[-1]);
    py_pop_frame(frame, frame->top);
    py_reject_initialiser(result);
}
