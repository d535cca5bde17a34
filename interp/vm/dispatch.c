/* The dispatch loop. Operands stay on the stack, which owns them, until an instruction can no longer raise.
 */
#include "interp/vm/exceptions.h"
#include "interp/vm/routes.h"

enum { MOST_FAILURES = 16 };

/* Brings the frame up to date, as it must be before anything that can raise. */
#define SAVE() (frame->next = instruction + 1, frame->top = top)

#define OPERAND(ahead) operand_of(instruction + (ahead), frame)

/* These move to an instruction, which GO_ON then carries out. */
#define STEP() (instruction++)
#define JUMP() (instruction = (Instruction *)((char *)instruction + instruction->offset))
#define RESUME_FRAME() (top = frame->top, instruction = frame->next)

/* A jump through the table takes longer than a test, so some instructions first try their usual successor. */
#define TRY(name)                                     \
    if (TT_USUALLY(instruction->opcode == OP_##name)) \
    goto DO_##name
#define GO_ON() goto *labels[instruction->opcode]
#define GO_ON_TO_STATEMENT() \
    TRY(JUMP_BACK);          \
    GO_ON()
#define GO_ON_WITH_RESULT() \
    TRY(STORE_LOCAL);       \
    GO_ON()

/* Takes a comparison's result straight to the jump that usually follows it. */
#define GO_ON_WITH_TRUTH()                              \
    if (TT_RARELY(instruction->opcode != OP_JUMP_IF)) { \
        *top++ = py_bool(truth);                        \
        GO_ON();                                        \
    }                                                   \
    BRANCH()
#define BRANCH()                        \
    if (truth == instruction->detail) { \
        JUMP();                         \
        GO_ON();                        \
    }                                   \
    STEP();                             \
    GO_ON()

/* Follows the move from an instruction that may have dropped a generator. */
#define MIND_DROPPED_FRAMES()         \
    if (TT_RARELY(py_dropped_frames)) \
    goto CLOSE_DROPPED_FRAMES
#define GO_ON_AFTER_CALL() \
    STEP();                \
    MIND_DROPPED_FRAMES(); \
    TRY(POP);              \
    TRY(ADD_ITEM);         \
    GO_ON()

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
    Frame *frame = py_frame, *callee;
    Instruction *instruction;
    Value *top, *place, held;
    const Value *found;
    const Native *native;
    Arguments arguments;
    bool truth;
GO_ON_IN_FRAME:
    RESUME_FRAME();
    MIND_DROPPED_FRAMES();
    GO_ON();
CLOSE_DROPPED_FRAMES:
    if (!frame->is_thrown_into)
        SAVE(), py_close_dropped_frames();
    GO_ON();

DO_OPERATION:
    SAVE();
    top = py_route_operation(instruction, top, mark);
    STEP();
    MIND_DROPPED_FRAMES();
    GO_ON();

    /* The stack */

DO_PUSH:
    copy_value(top++, &instruction->constant);
    STEP();
    GO_ON();
DO_POP:
    drop_value(--top);
    STEP();
    MIND_DROPPED_FRAMES();
    GO_ON_TO_STATEMENT();
DO_COPY:
    copy_value(top, top - instruction->argument);
    top++;
    STEP();
    GO_ON();
DO_SWAP:
    move_value(&held, top - 1);
    move_value(top - 1, top - instruction->argument);
    move_value(top - instruction->argument, &held);
    STEP();
    GO_ON_WITH_RESULT();
DO_MAKE_TUPLE:
    SAVE();
    top = pack_operands(py_empty_tuple((size_t)instruction->argument), top, instruction->argument, mark);
    STEP();
    GO_ON_WITH_RESULT();
DO_MAKE_LIST:
    SAVE();
    top = pack_operands(py_empty_list((size_t)instruction->argument), top, instruction->argument, mark);
    STEP();
    GO_ON_WITH_RESULT();

    /* Variables */

DO_OPERAND: /* A fused shortcut has failed. One that keeps failing is not tried again. */
    if (++instruction->failures == MOST_FAILURES)
        instruction->opcode = instruction->detail ? OP_PUSH : OP_LOAD_LOCAL;
    if (instruction->detail)
        goto DO_PUSH;
DO_LOAD_LOCAL:
    found = slot_of(instruction, frame);
    if (TT_RARELY(found->tag == PY_NOTHING))
        SAVE(), py_raise_unset_local(frame, instruction->argument);
    copy_value(top++, found);
    STEP();
    GO_ON();
DO_LOAD_2:
    if (TT_RARELY(OPERAND(0)->tag == PY_NOTHING || OPERAND(1)->tag == PY_NOTHING))
        goto DO_OPERAND;
    copy_value(top++, OPERAND(0));
    copy_value(top++, OPERAND(1));
    instruction += 2;
    GO_ON();
DO_STORE_LOCAL_1:
    if (TT_RARELY(OPERAND(0)->tag == PY_NOTHING))
        goto DO_OPERAND;
    copy_value(top++, OPERAND(0));
    STEP();
DO_STORE_LOCAL:
    replace_value(slot_of(instruction, frame), --top);
    STEP();
    MIND_DROPPED_FRAMES();
    GO_ON_TO_STATEMENT();
DO_RESET_LOCAL:
    py_store(slot_of(instruction, frame), py_nothing());
    STEP();
    GO_ON();
DO_LOAD_CELL:
    found = &((const Cell *)slot_of(instruction, frame)->object)->value;
    if (TT_RARELY(found->tag == PY_NOTHING))
        SAVE(), py_raise_unset_local(frame, instruction->argument);
    copy_value(top++, found);
    STEP();
    GO_ON();
DO_STORE_CELL:
    replace_value(&((Cell *)slot_of(instruction, frame)->object)->value, --top);
    STEP();
    GO_ON_TO_STATEMENT();
DO_RESET_CELL:
    SAVE();
    py_store(slot_of(instruction, frame), py_new_cell(py_nothing()));
    tt_pool_release(mark);
    STEP();
    GO_ON();
DO_LOAD_GLOBAL:
    if (TT_USUALLY(found = global_or_builtin(instruction, frame->function->globals)))
        copy_value(top++, found);
    else
        SAVE(), top = py_route_builtin(instruction, top, mark);
    STEP();
    GO_ON();
DO_STORE_GLOBAL:
    if (TT_USUALLY(place = named_entry(instruction, frame->function->globals))) {
        replace_value(place, --top);
    } else {
        SAVE();
        py_dict_set(frame->function->globals, py_object(instruction->name), top[-1]);
        top = pop_operands(top, 1, mark);
    }
    STEP();
    MIND_DROPPED_FRAMES();
    GO_ON_TO_STATEMENT();

    /* Attributes and items */

DO_LOAD_ATTRIBUTE_1:
    if (TT_RARELY(!(found = own_attribute(instruction + 1, OPERAND(0)))))
        goto DO_OPERAND;
    copy_value(top++, found);
    instruction += 2;
    GO_ON();
DO_LOAD_ATTRIBUTE:
    SAVE();
    if (instruction->member && suits(instruction, face_of(top - 1))) {
        found = instruction->member;
        if (face_of(found) == &py_native_property_type) {
            const Property *property = ((const NativeProperty *)found->object)->property;
            top = replace_operands(top, 1, py_get_property(py_face(top[-1].object), top[-1], property), mark);
            GO_ON_AFTER_CALL();
        }
        if (face_of(found) == &py_property_type &&
            (callee = enter_accessor(frame, &((const PropertyObject *)found->object)->get, 1))) {
            frame = callee;
            RESUME_FRAME();
            GO_ON();
        }
    }
    found = face_of(top - 1) == &py_module_type ? module_attribute(instruction, top[-1].object)
                                                : own_attribute(instruction, top - 1);
    if (TT_USUALLY(found)) {
        copy_value(&held, found);
        replace_value(top - 1, &held);
    } else {
        top = py_route_load_attribute(instruction, top, mark);
    }
    STEP();
    GO_ON_WITH_RESULT();
DO_STORE_ATTRIBUTE_1:
    if (TT_RARELY(!(place = attribute_to_set(instruction + 1, OPERAND(0), top - 1))))
        goto DO_OPERAND;
    replace_value(place, --top);
    instruction += 2;
    GO_ON_TO_STATEMENT();
DO_STORE_ATTRIBUTE:
    if ((place = attribute_to_set(instruction, top - 1, top - 2))) {
        replace_value(place, top - 2);
        drop_value(top - 1);
        top -= 2;
    } else {
        SAVE();
        top = py_route_store_attribute(instruction, top, mark);
    }
    STEP();
    GO_ON_TO_STATEMENT();
DO_LOAD_METHOD:
    if (TT_USUALLY(found = method_of(instruction, top - 1))) {
        move_value(top, top - 1);
        copy_value(top++ - 1, found);
    } else if (face_of(top - 1) == &py_module_type &&
               (found = module_attribute(instruction, top[-1].object))) {
        copy_value(&held, found);
        replace_value(top - 1, &held);
        top++->tag = PY_NOTHING;
    } else {
        SAVE();
        top = py_route_load_method(instruction, top, mark);
    }
    STEP();
    GO_ON();
DO_LOAD_ITEM_2:
    if (TT_RARELY(!(found = item_of(OPERAND(0), OPERAND(1), true))))
        goto DO_OPERAND;
    copy_value(top++, found);
    instruction += 3;
    GO_ON();
DO_LOAD_ITEM_1:
    if (TT_RARELY(!(found = item_of(top - 1, OPERAND(0), true))))
        goto DO_OPERAND;
    copy_value(&held, found);
    replace_value(top - 1, &held);
    instruction += 2;
    GO_ON();
DO_LOAD_ITEM:
    if (TT_USUALLY(found = item_of(top - 2, top - 1, true))) {
        copy_value(&held, found);
        drop_value(--top);
        replace_value(top - 1, &held);
        STEP();
        GO_ON_WITH_RESULT();
    }
    SAVE();
    frame = py_route_load_item(frame, mark);
    goto GO_ON_IN_FRAME;
DO_LOAD_SLICE:
    if (!is_indexed(top - 4)) {
        instruction->opcode = OP_MAKE_SLICE;
        goto DO_OPERATION;
    }
    STEP();
    SAVE();
    top = py_route_slice(top, mark);
    STEP();
    GO_ON_WITH_RESULT();
DO_PEEK_ITEM:
    if (TT_RARELY(!(found = item_of(top - 2, top - 1, true))))
        goto DO_COPY;
    copy_value(top++, found);
    instruction += 3;
    GO_ON();
DO_PUT_ITEM_BACK:
    if (TT_RARELY(!(place = item_of(top - 3, top - 2, false))))
        goto DO_SWAP;
    replace_value(place, --top);
    drop_value(--top);
    drop_value(--top);
    instruction += 3;
    GO_ON_TO_STATEMENT();
DO_STORE_ITEM_2:
    if (TT_RARELY(top[-1].tag == PY_NOTHING || !(place = item_of(OPERAND(0), OPERAND(1), false))))
        goto DO_OPERAND;
    replace_value(place, --top);
    instruction += 3;
    GO_ON_TO_STATEMENT();
DO_STORE_ITEM:
    if (TT_USUALLY(top[-3].tag != PY_NOTHING && (place = item_of(top - 2, top - 1, false)))) {
        replace_value(place, top - 3);
        drop_value(top - 1);
        drop_value(top - 2);
        top -= 3;
    } else {
        SAVE();
        py_set_item(top[-2], top[-1], top[-3]);
        top = pop_operands(top, 3, mark);
    }
    STEP();
    GO_ON_TO_STATEMENT();
DO_ADD_ITEM:
    place = (Value *)((char *)top + instruction->offset);
    if (TT_USUALLY(append_in_place(place, top - 1))) {
        top--;
    } else {
        SAVE();
        (face_of(place) == &py_list_type ? py_list_append : py_set_add)(*place, top[-1]);
        top = pop_operands(top, 1, mark);
    }
    STEP();
    TRY(JUMP_BACK);
    GO_ON();
DO_ADD_PAIR:
    SAVE();
    py_dict_set(top[-2 - instruction->integer].object, top[-2], top[-1]);
    top = pop_operands(top, 2, mark);
    STEP();
    GO_ON_TO_STATEMENT();

    /* Operators */

#define ARITHMETIC_2(op)                                                \
    if (TT_RARELY(!number_arithmetic(op, OPERAND(0), OPERAND(1), top))) \
        goto DO_OPERAND;                                                \
    top++;                                                              \
    instruction += 3;                                                   \
    GO_ON_WITH_RESULT()
#define ARITHMETIC_1(op)                                                 \
    if (TT_RARELY(!number_arithmetic(op, top - 1, OPERAND(0), top - 1))) \
        goto DO_OPERAND;                                                 \
    instruction += 2;                                                    \
    GO_ON_WITH_RESULT()
#define ARITHMETIC(op)                                                \
    if (TT_USUALLY(number_arithmetic(op, top - 2, top - 1, top - 2))) \
        top--;                                                        \
    else                                                              \
        SAVE(), top = py_route_binary(instruction, top, mark);        \
    STEP();                                                           \
    GO_ON_WITH_RESULT()
DO_ADD_2:
    ARITHMETIC_2(PY_ADD);
DO_ADD_1:
    ARITHMETIC_1(PY_ADD);
DO_ADD:
    ARITHMETIC(PY_ADD);
DO_SUBTRACT_2:
    ARITHMETIC_2(PY_SUBTRACT);
DO_SUBTRACT_1:
    ARITHMETIC_1(PY_SUBTRACT);
DO_SUBTRACT:
    ARITHMETIC(PY_SUBTRACT);
DO_MULTIPLY_2:
    ARITHMETIC_2(PY_MULTIPLY);
DO_MULTIPLY_1:
    ARITHMETIC_1(PY_MULTIPLY);
DO_MULTIPLY:
    ARITHMETIC(PY_MULTIPLY);
DO_BINARY_2:
    ARITHMETIC_2(instruction[2].detail);
DO_BINARY_1:
    ARITHMETIC_1(instruction[1].detail);
DO_BINARY:
    ARITHMETIC(instruction[0].detail);
DO_COMPARE_2:
    if (TT_RARELY(!plain_comparison(instruction[2].detail, OPERAND(0), OPERAND(1), &truth)))
        goto DO_OPERAND;
    instruction += 3;
    GO_ON_WITH_TRUTH();
DO_COMPARE_1:
    if (TT_RARELY(!plain_comparison(instruction[1].detail, top - 1, OPERAND(0), &truth)))
        goto DO_OPERAND;
    drop_value(--top);
    instruction += 2;
    GO_ON_WITH_TRUTH();
DO_COMPARE:
    if (TT_USUALLY(plain_comparison(instruction->detail, top - 2, top - 1, &truth))) {
        drop_value(--top);
        drop_value(--top);
        STEP();
        GO_ON_WITH_TRUTH();
    }
    SAVE();
    top = replace_operands(top, 2, py_binary_of_objects(instruction->detail, top[-2], top[-1]), mark);
    STEP();
    GO_ON();
DO_CONTAINS:
    SAVE();
    truth = contains(top - 1, top - 2) == (instruction->detail == PY_IN);
    top = pop_operands(top, 2, mark);
    STEP();
    GO_ON_WITH_TRUTH();
DO_UNARY:
    if (instruction->detail != PY_NEGATE || !negate_number(top - 1))
        SAVE(), top = replace_operands(top, 1, py_unary(instruction->detail, top[-1]), mark);
    STEP();
    GO_ON();

    /* Jumps and loops */

DO_JUMP:
    JUMP();
    GO_ON();
DO_JUMP_BACK:
    tt_owe(instruction->integer);
    if (TT_RARELY(tt_meter.work < 0 || tt_interrupt_requested))
        SAVE(), tt_stop_work();
    JUMP();
    if (TT_RARELY(instruction->opcode != OP_NEXT))
        GO_ON();
DO_NEXT:
    if (TT_USUALLY(top[-1].tag == PY_INT)) {
        if (TT_RARELY(!next_indexed(top - 2, top[-1].integer++, &held)))
            goto DO_JUMP;
    } else if ((callee = waiting_frame(top - 2))) {
        SAVE();
        tt_enter("");
        frame = enter_generator(callee, py_none());
        goto GO_ON_IN_FRAME;
    } else {
        SAVE();
        held = claim_result(next_of(top - 2), mark);
        if (held.tag == PY_NOTHING)
            goto DO_JUMP;
    }
    STEP();
    if (TT_USUALLY(instruction->opcode == OP_STORE_LOCAL))
        replace_value(slot_of(STEP(), frame), &held);
    else
        move_value(top++, &held);
    GO_ON();
DO_JUMP_IF_1:
    if (TT_RARELY(!plain_truth(OPERAND(0), &truth)))
        goto DO_OPERAND;
    STEP();
    BRANCH();
DO_JUMP_IF:
    if (TT_USUALLY(plain_truth(top - 1, &truth))) {
        drop_value(--top);
    } else {
        SAVE();
        truth = py_truth(top[-1]);
        top = pop_operands(top, 1, mark);
    }
    BRANCH();
DO_JUMP_IF_SET:
    if (top[-1].tag != PY_NOTHING)
        goto DO_JUMP;
    top--;
    STEP();
    GO_ON();
DO_ITERATE:
    SAVE();
    top = py_route_iterate(instruction, top, mark);
    STEP();
    TRY(NOTE_LOOP);
    GO_ON();
DO_NOTE_LOOP:
    if (frame->code->source->watched)
        SAVE(), py_note_loop(frame);
    STEP();
    TRY(NEXT);
    GO_ON();
DO_UNPACK:
    if (TT_USUALLY(instruction->integer < 0 && unpack_in_place(top - 1, instruction->argument)))
        top += instruction->argument - 1;
    else
        SAVE(), top = py_route_unpack(instruction, top, mark);
    while (STEP(), instruction->opcode == OP_STORE_LOCAL)
        replace_value(slot_of(instruction, frame), --top);
    GO_ON_TO_STATEMENT();

    /* Exceptions */

DO_RAISE:
    SAVE();
    py_raise_in(frame, top[-1]);
    tt_pool_release(mark);
    goto GO_ON_IN_FRAME;
DO_CALL_FINALLY:
    *top++ = py_int(instruction - frame->code->instructions);
    goto DO_JUMP;
DO_END_FINALLY:
    if (top[-1].tag == PY_OBJECT)
        SAVE(), py_reraise(top[-1]);
    instruction = frame->code->instructions + (--top)->integer;
    STEP();
    GO_ON();

    /* Calls and generators */

DO_CALL_BUILTIN:
    if (TT_RARELY(instruction->version != frame->function->globals->stamp ||
                  !take_operands(instruction, frame, 0, &arguments))) {
        instruction->opcode = OP_LOAD_GLOBAL;
        goto DO_LOAD_GLOBAL;
    }
    native = instruction->member->object;
    instruction += 1 + instruction->ready_count;
    SAVE();
    top = replace_operands(top, 0, py_invoke(native, native->overloads, &arguments), mark);
    GO_ON_AFTER_CALL();
DO_CALL_METHOD:
    if (TT_RARELY(!suits(instruction, face_of(top - 1)) ||
                  !take_operands(instruction, frame, 1, &arguments))) {
        instruction->opcode = OP_LOAD_METHOD;
        goto DO_LOAD_METHOD;
    }
    py_put_argument(&arguments.arg[0], py_object(top[-1].object));
    native = instruction->member->object;
    instruction += 1 + instruction->ready_count;
    SAVE();
    held = claim_result(py_invoke(native, native->overloads, &arguments), mark);
    replace_value(top - 1, &held);
    GO_ON_AFTER_CALL();
DO_CALL_READY:
    native = instruction->native;
    place = top - instruction->argument;
    if (TT_RARELY(!py_same(*place, py_object(native)) ||
                  !py_take_all_as_is(native->overloads, top - instruction->integer, (int)instruction->integer,
                                     &arguments))) {
        instruction->opcode = OP_CALL;
        goto DO_CALL;
    }
    SAVE();
    held = claim_result(py_invoke(native, native->overloads, &arguments), mark);
    while (top > place + 1)
        drop_value(--top);
    move_value(place, &held); /* The function is immortal. */
    GO_ON_AFTER_CALL();
DO_CALL:
    SAVE();
    place = top - instruction->argument;
    found = arguments_of(instruction, place);
    if (TT_USUALLY(!instruction->keyword_count &&
                   py_fits_frame_stack(py_direct_code(*place), (int)(top - found)))) {
        charge_call(((const Function *)place->object)->code);
        frame->top = place;
        frame = enter_plainly(place->object, NULL, found, (int)(top - found));
        RESUME_FRAME();
        GO_ON();
    }
    if (is_built_in_constructor(place)) {
        top = construct(instruction, place, top, mark);
        GO_ON_AFTER_CALL();
    }
    frame = py_route_call(frame, instruction, mark);
    goto GO_ON_IN_FRAME;
DO_RETURN:
    if (frame == entry) {
        frame->is_finished = true;
        SAVE();
        return;
    }
    if (TT_RARELY(frame->is_running || frame->is_initialiser)) {
        SAVE();
        frame = py_route_return(frame);
        goto GO_ON_IN_FRAME;
    }
    move_value(frame->caller->top++, --top);
    tt_leave();
    frame = py_pop_frame(frame, top);
    RESUME_FRAME();
    MIND_DROPPED_FRAMES();
    GO_ON_WITH_RESULT();
DO_YIELD:
    if (frame != entry) {
        move_value(frame->caller->top++, --top);
        SAVE();
        tt_leave();
        frame = py_suspend_frame(frame);
        RESUME_FRAME();
        GO_ON_WITH_RESULT();
    }
    if (TT_RARELY(!frame->taker || !frame->taker->take(frame->taker->context, top[-1]))) {
        SAVE();
        return;
    }
    py_store(top - 1, py_none());
    STEP();
    if (TT_RARELY(instruction->opcode != OP_RESUME))
        GO_ON();
DO_RESUME:
    if (TT_RARELY(frame->is_thrown_into)) {
        frame->is_thrown_into = false;
        SAVE(), py_raise(top[-1]);
    }
    STEP();
    TRY(POP);
    GO_ON();
DO_DELEGATE:
    SAVE();
    frame = py_route_delegate(frame, instruction, mark);
    goto GO_ON_IN_FRAME;
}
