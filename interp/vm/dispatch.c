/* The dispatch loop. Operands stay on the stack, which owns them, until an instruction can no longer raise.
 */
#include <stdalign.h>

#include "interp/vm/exceptions.h"
#include "interp/vm/shortcuts.h"
#include "runtime/budget.h"
#include "runtime/memory.h"

/* The general routes. Each starts from a frame that is up to date, and returns the new top of its stack. */

/* Releases the pool at once, so that a large temporary is freed as soon as the stack lets go of it. */
SHORTCUT Value *pop_operands(Value *top, int count, PoolMark mark)
{
    tt_pool_release(mark);
    for (; count > 0; count--)
        drop_value(--top);
    return top;
}

SHORTCUT Value *replace_from(Value *first, Value *top, Value result, PoolMark mark)
{
    if (result.tag == PY_OBJECT)
        tt_pool_claim(mark, result.object);
    tt_pool_release(mark);
    while (top > first)
        drop_value(--top);
    *first = py_copy(result);
    return first + 1;
}

SHORTCUT Value *replace_operands(Value *top, int count, Value result, PoolMark mark)
{
    return replace_from(top - count, top, result, mark);
}

static Value *run_operation(const Instruction *instruction, Value *top, PoolMark mark)
{
    const int count = instruction->argument;
    const Value result = py_operations[instruction->opcode](instruction, top - count);
    return instruction->pushes ? replace_operands(top, count, result, mark) : pop_operands(top, count, mark);
}

static Value builtin_named(const Frame *frame, Name name)
{
    const Value builtin = py_module_member(&py_builtins, name);
    if (name == PY_NAME("__name__"))
        return py_object(PY_NAME("__main__"));
    if (py_is_nothing(builtin))
        py_raise_unset_global(frame, name);
    return py_bind(builtin, py_object(&py_builtins), &py_module_type);
}

static Value *store_attribute(Instruction *instruction, Value *top, PoolMark mark)
{
    if (suits(instruction, face_of(top - 1)) && !py_is_nothing(top[-2])) {
        py_dict_set(py_ensure_attributes(top[-1].object), py_object(instruction->name), top[-2]);
    } else {
        py_learn_type(instruction, top[-1]);
        py_set_attribute(top[-1], instruction->name, top[-2]);
    }
    return pop_operands(top, 2, mark);
}

static Value *load_method(Instruction *instruction, Value *top, PoolMark mark)
{
    const Name name = instruction->name;
    py_learn_type(instruction, top[-1]);
    bool wants_self;
    const Value method = py_get_method(top[-1], name, &wants_self);
    const Value self = py_keep(wants_self ? top[-1] : py_nothing());
    top = replace_operands(top, 1, method, mark);
    *top = self;
    return top + 1;
}

/* The variable that the instruction stores to, or NULL. */
static Value *target_of(Instruction *instruction)
{
    if (instruction->opcode == OP_STORE_GLOBAL)
        return named_entry(instruction, py_frame->function->globals);
    return instruction->opcode == OP_STORE_LOCAL ? &py_frame->slots[instruction->argument] : NULL;
}

/* Whether this is `s += text`, and only the variable and the stack hold that string. */
static bool extends_own_string(Instruction *instruction, const Value *top)
{
    if (face_of(top - 2) != &py_str_type || face_of(top - 1) != &py_str_type || instruction->detail != PY_ADD)
        return false;
    const Value *variable = target_of(instruction + 1);
    return variable && py_same(*variable, top[-2]) && ((const Counted *)top[-2].object)->references == 2;
}

static Value *binary(Instruction *instruction, Value *top, PoolMark mark)
{
    if (extends_own_string(instruction, top))
        return replace_operands(top, 2, py_extend_string(top[-2].object, top[-1].object), mark);
    const Value result =
        (instruction->argument ? py_in_place : py_binary)(instruction->detail, top[-2], top[-1]);
    return replace_operands(top, 2, result, mark);
}

static Value *compare(int op, Value *top, PoolMark mark)
{
    const Value left = top[-2], right = top[-1];
    if (op < PY_IS)
        return replace_operands(top, 2, py_binary((BinaryOp)op, left, right), mark);
    const bool holds = op == PY_IS || op == PY_IS_NOT ? py_same(left, right) : py_contains(right, left);
    return replace_operands(top, 2, py_bool(holds == (op == PY_IS || op == PY_IN)), mark);
}

static Value *iterate(const Instruction *instruction, Value *top, PoolMark mark)
{
    const bool by_index = !instruction->detail && is_indexed(&top[-1]);
    if (!by_index)
        top = replace_operands(top, 1, py_iterate(top[-1]), mark);
    *top = by_index ? py_int(0) : py_none();
    return top + 1;
}

static Value *unpack(const Instruction *instruction, Value *top, PoolMark mark)
{
    const Value iterable = py_copy(top[-1]);
    const Value *values = py_unpack(iterable, instruction->argument, (int)instruction->integer);
    top--;
    for (int i = instruction->argument; i-- > 0;)
        copy_value(top++, &values[i]);
    py_drop(iterable);
    return pop_operands(top, 0, mark);
}

static void delegate(Frame *frame, const Instruction *instruction, PoolMark mark)
{
    Value result;
    const bool has_yielded = py_delegate(frame, frame->top[-2], frame->top[-1], &result);
    frame->top = replace_operands(frame->top, has_yielded ? 1 : 2, result, mark);
    frame->next += has_yielded ? 0 : instruction->argument;
}

/* Calls. The frame of a plain call ends before its caller's, so it is cut from a stack while that has room.
 */

enum { FRAME_STACK_SIZE = 256 << 10 };
static alignas(Frame) char frame_stack[FRAME_STACK_SIZE];
static size_t frame_stack_used;

static inline Frame *push_frame(Frame *frame)
{
    frame->caller = py_frame;
    frame->depth = tt_meter.depth;
    return py_frame = frame;
}

/* The code of a Python function that makes no generator, or NULL. */
SHORTCUT const Code *direct_code(const Value *callable)
{
    const Code *code =
        face_of(callable) == &py_function_type ? ((const Function *)callable->object)->code : NULL;
    return code && code->kind != CODE_GENERATOR ? code : NULL;
}

SHORTCUT bool fits_frame_stack(const Code *code, const Call *call)
{
    return py_is_plain_call(code, call) && code->frame_size <= FRAME_STACK_SIZE - frame_stack_used;
}

/* The callee takes over the caller's references to the function and the arguments. */
SHORTCUT Frame *call_plainly(Function *function, const Value *arguments, int count)
{
    Frame *frame = (Frame *)(frame_stack + frame_stack_used);
    frame_stack_used += function->code->frame_size;
    frame->header.references = 0;
    py_start_frame(frame, function, count);
    for (int i = 0; i < count; i++)
        move_value(&frame->slots[i], &arguments[i]);
    py_fill_from_function(frame, count);
    return push_frame(frame);
}

/* Calls a class's getter or `__getitem__` on the operands that the stack ends with. NULL if it is not so
 * plain. */
static Frame *call_accessor(Frame *caller, const Value *accessor, int count)
{
    const Code *code = accessor ? direct_code(accessor) : NULL;
    if (!code || !fits_frame_stack(code, &(Call){.count = count}))
        return NULL;
    tt_charge(code->work);
    tt_enter("");
    caller->top -= count;
    return call_plainly(tt_keep(accessor->object), caller->top, count);
}

/* These and `call` return the frame to go on in: the callee's if that is a Python function, which so needs no
 * C stack. */

static inline Frame *load_attribute(Frame *frame, Instruction *instruction, PoolMark mark)
{
    const Value self = py_copy(frame->top[-1]), *member = instruction->member;
    const Type *type = face_of(&self);
    Value result;
    if (!suits(instruction, type)) {
        py_learn_type(instruction, self);
        result = py_get_attribute(self, instruction->name);
    } else if (member && face_of(member) == &py_native_property_type) {
        result = py_get_property(type, self, ((const NativeProperty *)member->object)->property);
    } else {
        Frame *getter =
            member ? call_accessor(frame, &((const PropertyObject *)member->object)->get, 1) : NULL;
        if (getter)
            return getter;
        result = py_get_attribute(self, instruction->name);
    }
    frame->top = replace_operands(frame->top, 1, result, mark);
    return frame;
}

static inline Frame *load_item(Frame *frame, PoolMark mark)
{
    Value *top = frame->top;
    Type *type = py_prepared_type_of(top[-2]);
    Frame *method =
        type->attributes ? call_accessor(frame, py_lookup(type, PY_NAME("__getitem__")), 2) : NULL;
    if (method)
        return method;
    frame->top = replace_operands(top, 2, py_get_item(top[-2], top[-1]), mark);
    return frame;
}

static inline Call call_of(const Instruction *instruction, const Value *top)
{
    const Value *callable = top - instruction->argument;
    const int skipped = 1 + (instruction->detail && callable[1].tag == PY_NOTHING);
    return (Call){callable + skipped, instruction->keywords, instruction->argument - skipped,
                  instruction->keyword_count};
}

static inline Frame *call(Frame *caller, const Instruction *instruction, PoolMark mark)
{
    Value *top = caller->top, *callable = top - instruction->argument;
    const Call given = call_of(instruction, top);
    const Code *code = direct_code(callable);
    if (!code) {
        caller->top = replace_operands(top, instruction->argument, py_call(*callable, &given), mark);
        return caller;
    }
    tt_charge(code->work);
    tt_enter("");
    if (fits_frame_stack(code, &given)) {
        caller->top = callable;
        return call_plainly(callable->object, given.values, given.count);
    }
    Frame *frame = tt_keep(py_new_frame(callable->object, &given));
    caller->top = pop_operands(top, instruction->argument, mark);
    return push_frame(frame);
}

/* Apart from the dispatch loop, which has no registers to spare. */
__attribute__((noinline)) static Value *call_built_in(const Instruction *instruction, Value *top,
                                                      PoolMark mark)
{
    Value *callable = top - instruction->argument;
    const Call given = call_of(instruction, top);
    return replace_from(callable, top, py_call_checked(callable->object, &given), mark);
}

static inline Frame *pop_frame(Frame *frame, Value *top)
{
    py_frame = frame->caller;
    while (top > frame->slots)
        drop_value(--top);
    tt_drop(frame->function);
    if (frame->header.references)
        tt_free(frame);
    else
        frame_stack_used = (size_t)((char *)frame - frame_stack);
    return py_frame;
}

void py_abandon_frame(void)
{
    pop_frame(py_frame, py_frame->top);
}

static inline Frame *return_to_caller(Frame *frame, Value *top)
{
    move_value(frame->caller->top++, --top);
    tt_leave();
    return pop_frame(frame, top);
}

/* Brings the frame up to date, as it must be before anything that can raise. */
#define SAVE() (frame->next = instruction + 1, frame->top = top)
#define GO_ON() goto *labels[(++instruction)->opcode]
#define JUMP() goto *labels[(instruction += 1 + instruction->argument)->opcode]
#define RESUME_FRAME() goto *labels[(top = frame->top, instruction = frame->next)->opcode]

/* One function, since each instruction must jump straight to the next. */
void py_dispatch(void *entry)
{
    static const void *const labels[OPCODE_COUNT] = {
#define OPCODE(name, pops, pushes) &&DO_##name,
#define OPERATION(name, pops, pushes, function) &&DO_OPERATION,
#include "interp/vm/opcodes.def"
#undef OPCODE
#undef OPERATION
    };
    const PoolMark mark = tt_pool_mark();
    Frame *frame = py_frame;
    Instruction *instruction;
    Value *top, *place, held;
    const Value *found;
    bool truth;
    RESUME_FRAME();

DO_OPERATION:
    SAVE();
    top = run_operation(instruction, top, mark);
    GO_ON();

    /* The stack */

DO_PUSH:
    top->tag = instruction->detail;
    top->integer = instruction->integer;
    if (instruction->detail == PY_OBJECT)
        tt_keep(top->object);
    top++;
    GO_ON();
DO_POP:
    drop_value(--top);
    GO_ON();
DO_COPY:
    copy_value(top, top - instruction->argument);
    top++;
    GO_ON();
DO_SWAP:
    move_value(&held, top - 1);
    move_value(top - 1, top - instruction->argument);
    move_value(top - instruction->argument, &held);
    GO_ON();

    /* Variables */

DO_LOAD_LOCAL:
    found = &frame->slots[instruction->argument];
    if (__builtin_expect(found->tag == PY_NOTHING, 0))
        SAVE(), py_raise_unset_local(frame, instruction->argument);
    copy_value(top++, found);
    GO_ON();
DO_STORE_LOCAL:
    replace_value(&frame->slots[instruction->argument], --top);
    GO_ON();
DO_RESET_LOCAL:
    py_store(&frame->slots[instruction->argument], py_nothing());
    GO_ON();
DO_LOAD_CELL:
    found = &((const Cell *)frame->slots[instruction->argument].object)->value;
    if (__builtin_expect(found->tag == PY_NOTHING, 0))
        SAVE(), py_raise_unset_local(frame, instruction->argument);
    copy_value(top++, found);
    GO_ON();
DO_STORE_CELL:
    replace_value(&((Cell *)frame->slots[instruction->argument].object)->value, --top);
    GO_ON();
DO_RESET_CELL:
    SAVE();
    py_store(&frame->slots[instruction->argument], py_new_cell(py_nothing()));
    tt_pool_release(mark);
    GO_ON();
DO_LOAD_GLOBAL:
    if ((found = global_or_builtin(instruction, frame->function->globals))) {
        copy_value(top++, found);
        GO_ON();
    }
    SAVE();
    top = replace_operands(top, 0, builtin_named(frame, instruction->name), mark);
    GO_ON();
DO_STORE_GLOBAL:
    if ((place = named_entry(instruction, frame->function->globals))) {
        replace_value(place, --top);
        GO_ON();
    }
    SAVE();
    py_dict_set(frame->function->globals, py_object(instruction->name), top[-1]);
    top = pop_operands(top, 1, mark);
    GO_ON();

    /* Attributes and items */

DO_LOAD_ATTRIBUTE:
    found = face_of(top - 1) == &py_module_type ? module_attribute(instruction, top[-1].object)
                                                : own_attribute(instruction, top - 1);
    if (found) {
        copy_value(&held, found);
        replace_value(top - 1, &held);
        GO_ON();
    }
    SAVE();
    frame = load_attribute(frame, instruction, mark);
    RESUME_FRAME();
DO_STORE_ATTRIBUTE:
    place = own_attribute(instruction, top - 1);
    if (place && top[-2].tag != PY_NOTHING) {
        replace_value(place, top - 2);
        drop_value(top - 1);
        top -= 2;
        GO_ON();
    }
    SAVE();
    top = store_attribute(instruction, top, mark);
    GO_ON();
DO_LOAD_METHOD:
    if (face_of(top - 1) == &py_module_type) {
        if ((found = module_attribute(instruction, top[-1].object))) {
            copy_value(&held, found);
            replace_value(top - 1, &held);
            top++->tag = PY_NOTHING;
            GO_ON();
        }
    } else if ((found = method_of(instruction, top - 1))) {
        move_value(top, top - 1);
        copy_value(top++ - 1, found);
        GO_ON();
    }
    SAVE();
    top = load_method(instruction, top, mark);
    GO_ON();
DO_LOAD_ITEM:
    if ((found = sequence_item(top - 2, top - 1, true))) {
        copy_value(&held, found);
        replace_value(--top - 1, &held);
        GO_ON();
    }
    SAVE();
    frame = load_item(frame, mark);
    RESUME_FRAME();
DO_STORE_ITEM:
    if (top[-3].tag != PY_NOTHING && (place = sequence_item(top - 2, top - 1, false))) {
        replace_value(place, top - 3);
        drop_value(top - 2);
        top -= 3;
        GO_ON();
    }
    SAVE();
    py_set_item(top[-2], top[-1], top[-3]);
    top = pop_operands(top, 3, mark);
    GO_ON();
DO_ADD_ITEM:
    if (append_in_place(top - 1 - instruction->integer, top - 1)) {
        top--;
        GO_ON();
    }
    SAVE();
    (face_of(top - 1 - instruction->integer) == &py_list_type ? py_list_append : py_set_add)(
        top[-1 - instruction->integer], top[-1]);
    top = pop_operands(top, 1, mark);
    GO_ON();

    /* Operators */

#define ARITHMETIC(op)                                                                                  \
    top = number_arithmetic(op, top - 2, top - 1) ? top - 1 : (SAVE(), binary(instruction, top, mark)); \
    GO_ON()
DO_ADD:
    ARITHMETIC(PY_ADD);
DO_SUBTRACT:
    ARITHMETIC(PY_SUBTRACT);
DO_MULTIPLY:
    ARITHMETIC(PY_MULTIPLY);
DO_BINARY:
    ARITHMETIC(instruction->detail);
DO_COMPARE:
    if (!plain_comparison(instruction->detail, top - 2, top - 1, &truth)) {
        SAVE();
        top = compare(instruction->detail, top, mark);
        GO_ON();
    }
    top -= 2;
    if (instruction[1].opcode != OP_JUMP_IF) {
        top->tag = PY_BOOL;
        top++->integer = truth;
    } else if (truth == (++instruction)->detail) {
        JUMP();
    }
    GO_ON();
DO_UNARY:
    if (instruction->detail == PY_NEGATE && negate_number(top - 1))
        GO_ON();
    SAVE();
    top = replace_operands(top, 1, py_unary(instruction->detail, top[-1]), mark);
    GO_ON();

    /* Jumps and loops */

DO_JUMP:
    JUMP();
DO_JUMP_BACK:
    SAVE();
    tt_charge(instruction->integer);
    JUMP();
DO_JUMP_IF:
    if (top[-1].tag == PY_BOOL || top[-1].tag == PY_INT) {
        truth = (--top)->integer;
    } else {
        SAVE();
        truth = py_truth(top[-1]);
        top = pop_operands(top, 1, mark);
    }
    if (truth == instruction->detail)
        JUMP();
    GO_ON();
DO_JUMP_IF_SET:
    if (top[-1].tag != PY_NOTHING)
        JUMP();
    top--;
    GO_ON();
DO_ITERATE:
    SAVE();
    top = iterate(instruction, top, mark);
    GO_ON();
DO_NOTE_LOOP:
    if (frame->code->source->watched)
        SAVE(), py_note_loop(frame);
    GO_ON();
DO_NEXT:
    if (top[-1].tag == PY_INT) {
        if (!next_indexed(top - 2, top[-1].integer++, top))
            JUMP();
    } else {
        SAVE();
        replace_operands(top, 0, py_next(top[-2]), mark);
        if (top->tag == PY_NOTHING)
            JUMP();
    }
    if (instruction[1].opcode == OP_STORE_LOCAL)
        replace_value(&frame->slots[(++instruction)->argument], top);
    else
        top++;
    GO_ON();
DO_UNPACK:
    SAVE();
    top = unpack(instruction, top, mark);
    GO_ON();
DO_CALL_FINALLY:
    top->tag = PY_INT;
    top++->integer = instruction - frame->code->instructions;
    JUMP();
DO_END_FINALLY:
    if (top[-1].tag == PY_OBJECT)
        SAVE(), py_reraise(top[-1]);
    instruction = frame->code->instructions + (--top)->integer;
    GO_ON();

    /* Calls and generators */

DO_CALL:
    SAVE();
    if (face_of(top - instruction->argument) == &py_native_type) {
        top = call_built_in(instruction, top, mark);
        GO_ON();
    }
    frame = call(frame, instruction, mark);
    RESUME_FRAME();
DO_RETURN:
    if (frame != entry) {
        frame = return_to_caller(frame, top);
        RESUME_FRAME();
    }
    frame->is_finished = true;
DO_YIELD:
    SAVE();
    return;
DO_RESUME:
    if (frame->is_thrown_into) {
        frame->is_thrown_into = false;
        SAVE(), py_raise(top[-1]);
    }
    if (instruction[1].opcode == OP_POP) {
        drop_value(--top);
        instruction++;
    }
    GO_ON();
DO_DELEGATE:
    SAVE();
    delegate(frame, instruction, mark);
    RESUME_FRAME();
}
