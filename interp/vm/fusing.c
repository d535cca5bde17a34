/* Readies finished code for the dispatch loop; see the fused instructions in opcodes.def. */
#include "interp/ready_call.h"
#include "interp/vm/frame.h"

static bool is_operand(const Instruction *instruction)
{
    return instruction->opcode == OP_LOAD_LOCAL || instruction->opcode == OP_PUSH ||
           instruction->opcode == OP_LOAD_2;
}

/* What an instruction becomes together with the one operand, or the two, before it. OP_PUSH for nothing. */
static const uint8_t with_operands[OPCODE_COUNT][2] = {
    [OP_ADD] = {OP_ADD_1, OP_ADD_2},
    [OP_SUBTRACT] = {OP_SUBTRACT_1, OP_SUBTRACT_2},
    [OP_MULTIPLY] = {OP_MULTIPLY_1, OP_MULTIPLY_2},
    [OP_BINARY] = {OP_BINARY_1, OP_BINARY_2},
    [OP_COMPARE] = {OP_COMPARE_1, OP_COMPARE_2},
    [OP_LOAD_ITEM] = {OP_LOAD_ITEM_1, OP_LOAD_ITEM_2},
    [OP_STORE_ITEM] = {OP_PUSH, OP_STORE_ITEM_2},
    [OP_LOAD_ATTRIBUTE] = {OP_LOAD_ATTRIBUTE_1},
    [OP_STORE_ATTRIBUTE] = {OP_STORE_ATTRIBUTE_1},
    [OP_STORE_LOCAL] = {OP_STORE_LOCAL_1},
    [OP_JUMP_IF] = {OP_JUMP_IF_1},
};

/* What an operand becomes together with the instruction that takes it. OP_PUSH for nothing. */
static Opcode fused_taker(const Instruction *operand)
{
    return is_operand(operand + 1) ? with_operands[operand[2].opcode][1]
                                   : with_operands[operand[1].opcode][0];
}

/* Whether two instructions of one kind, with those arguments, come before a third. */
static bool starts_triple(const Instruction *first, int argument, int next_argument, Opcode third)
{
    return first->argument == argument && first[1].opcode == first->opcode &&
           first[1].argument == next_argument && first[2].opcode == third;
}

/* Code ends with none of the instructions that start a fusion, so there is another after each. */
static Opcode fused_opcode(const Instruction *first)
{
    switch (first->opcode) {
    case OP_LOAD_LOCAL:
    case OP_PUSH:
        if (fused_taker(first))
            return fused_taker(first);
        return is_operand(first + 1) && !fused_taker(first + 1) ? OP_LOAD_2 : first->opcode;
    case OP_MAKE_SLICE:
        return first[1].opcode == OP_LOAD_ITEM ? OP_LOAD_SLICE : OP_MAKE_SLICE;
    case OP_COPY:
        return starts_triple(first, 2, 2, OP_LOAD_ITEM) ? OP_PEEK_ITEM : OP_COPY;
    case OP_SWAP:
        return starts_triple(first, 3, 2, OP_STORE_ITEM) ? OP_PUT_ITEM_BACK : OP_SWAP;
    default:
        return first->opcode;
    }
}

void py_link_instructions(Instruction *instructions, size_t count)
{
    for (Instruction *instruction = instructions; instruction < instructions + count; instruction++) {
        if (instruction->opcode >= OP_LOAD_LOCAL && instruction->opcode <= OP_RESET_CELL)
            instruction->offset =
                (ptrdiff_t)(offsetof(Frame, slots) + (size_t)instruction->argument * sizeof(Value));
        else if (instruction->opcode >= OP_JUMP && instruction->opcode <= OP_DELEGATE)
            instruction->offset = (1 + instruction->argument) * (ptrdiff_t)sizeof(Instruction);
        else if (instruction->opcode == OP_ADD_ITEM)
            instruction->offset = -(1 + instruction->integer) * (ptrdiff_t)sizeof(Value);
        instruction->opcode = (uint8_t)fused_opcode(instruction);
    }
}

void py_fuse_call(Instruction *load, const Value *self)
{
    const int own = self != NULL;
    int count = 0;
    while (count < PY_MAX_PARAMETERS && is_operand(load + 1 + count))
        count++;
    const Instruction *call = load + 1 + count;
    if ((call->opcode != OP_CALL && call->opcode != OP_CALL_READY) || call->keyword_count ||
        call->detail != own || call->argument != 1 + own + count ||
        !py_is_exactly(*load->member, &py_native_type))
        return;
    const Overload *overload = py_overload(load->member->object, 0);
    if (py_is_ready_count(overload, own + count) &&
        (!self || overload->parameters[0].as_is == py_kind_of(*self))) {
        load->opcode = self ? OP_CALL_METHOD : OP_CALL_BUILTIN;
        load->ready_count = (uint16_t)count;
    }
}
