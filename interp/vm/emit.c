/* Writes instructions, and keeps count of the stack. */
#include <string.h>

#include "interp/types/dict.h"
#include "interp/vm/compiler.h"
#include "interp/vm/frame.h"
#include "runtime/budget.h"

enum { VARIES = -1, JUMP_WORK = 20, CALL_WORK = 50, WORK_PER_INSTRUCTION = 2, EMIT_WORK = 20 };

static const struct {
    signed char pops, pushes;
} effects[OPCODE_COUNT] = {
#define OPCODE(name, pops, pushes) {pops, pushes},
#define OPERATION(name, pops, pushes, function) {pops, pushes},
#include "interp/vm/opcodes.def"
#undef OPCODE
#undef OPERATION
};

void compile_error(const Compiler *compiler, Span span, const char *message)
{
    py_raise_at((Place){compiler->outermost->source, span}, TT_SYNTAX_ERROR, message);
}

static void set_depth(Unit *unit, int depth)
{
    unit->depth = depth;
    if (depth > unit->deepest)
        unit->deepest = depth;
}

Instruction *emit(Compiler *compiler, Opcode opcode, int argument, Span span)
{
    Unit *unit = compiler->unit;
    tt_charge(EMIT_WORK);
    if (unit->count == unit->capacity) {
        unit->instructions = py_make_room(compiler->scratch, unit->instructions, unit->count, &unit->capacity,
                                          sizeof(Instruction));
        unit->origins = py_make_room(compiler->scratch, unit->origins, unit->count, &unit->origin_capacity,
                                     sizeof(Origin));
    }
    const int pops = effects[opcode].pops == VARIES ? argument : effects[opcode].pops;
    const int pushes = effects[opcode].pushes == VARIES ? argument : effects[opcode].pushes;
    set_depth(unit, unit->depth - pops + pushes);

    unit->origins[unit->count] = (Origin){span, unit->region};
    Instruction *instruction = &unit->instructions[unit->count++];
    instruction->opcode = (uint8_t)opcode;
    instruction->argument = opcode >= FIRST_OPERATION ? pops : argument;
    instruction->pushes = opcode >= FIRST_OPERATION && pushes;
    return instruction;
}

void emit_named(Compiler *compiler, Opcode opcode, Name name, Span span)
{
    emit(compiler, opcode, 0, span)->name = name;
}

void emit_value(Compiler *compiler, Value value, Span span)
{
    /* A short string is often a key or an attribute's name, which then compares by its address. */
    if (py_is_short_str(value))
        value = py_object(py_name_sized(py_chars(value), ((const Str *)value.object)->size));
    if (value.tag == PY_OBJECT)
        tt_arena_keep(compiler->outermost->arena, value.object);
    Instruction *instruction = emit(compiler, OP_PUSH, 0, span);
    instruction->detail = true;
    instruction->constant = value.tag > PY_NONE ? value : (Value){.tag = value.tag};
}

Instruction *emit_jump(Compiler *compiler, Opcode opcode, Label *label, Span span)
{
    Instruction *jump = emit(compiler, opcode, label->last_jump, span);
    const bool leaves_more = opcode == OP_JUMP_IF_SET || opcode == OP_CALL_FINALLY;
    const bool leaves_less = opcode == OP_NEXT || opcode == OP_DELEGATE;
    label->last_jump = (int)compiler->unit->count;
    label->depth = compiler->unit->depth + leaves_more - leaves_less;
    return jump;
}

void emit_jump_back(Compiler *compiler, size_t target, Span span)
{
    const int distance = (int)(compiler->unit->count + 1 - target);
    emit(compiler, OP_JUMP_BACK, -distance, span)->integer = JUMP_WORK + WORK_PER_INSTRUCTION * distance;
}

void place_label(Compiler *compiler, const Label *label)
{
    Unit *unit = compiler->unit;
    for (int after_jump = label->last_jump; after_jump;) {
        Instruction *jump = &unit->instructions[after_jump - 1];
        const int previous = jump->argument;
        jump->argument = (int)unit->count - after_jump;
        after_jump = previous;
    }
    if (label->last_jump)
        set_depth(unit, label->depth);
}

Region *open_region(Compiler *compiler, RegionKind kind, int above)
{
    Region *region = tt_arena_alloc(compiler->outermost->arena, 1, sizeof(Region));
    *region = (Region){compiler->unit->region, kind, compiler->unit->depth - above};
    compiler->unit->region = region;
    return region;
}

void close_region(Compiler *compiler)
{
    compiler->unit->region = compiler->unit->region->outer;
}

void place_handler(Compiler *compiler, Region *region)
{
    region->target = (int)compiler->unit->count;
    set_depth(compiler->unit, region->depth + 1);
}

static Name qualify(const Unit *outer, Name name)
{
    if (!outer || outer->code->kind == CODE_MODULE)
        return name;
    const bool is_function = outer->code->kind != CODE_CLASS && outer->code->name != PY_NAME("<genexpr>");
    return py_name(tt_format("%s%s.%s", py_name_text(outer->code->qualified_name),
                             is_function ? ".<locals>" : "", py_name_text(name)));
}

void begin_unit(Compiler *compiler, Unit *unit, Scope *scope, CodeKind kind, Name name)
{
    Code *outermost = compiler->outermost;
    Code *code = compiler->unit ? tt_arena_alloc(outermost->arena, 1, sizeof(Code)) : outermost;
    code->outermost = outermost;
    code->source = outermost->source;
    code->kind = kind;
    code->name = name;
    code->qualified_name = qualify(compiler->unit, name);
    code->doc = py_none();

    *unit = (Unit){.outer = compiler->unit, .code = code};
    scope->outer = compiler->scope;
    scope->unit = unit;
    scope->class_name = kind == CODE_CLASS ? name : scope->outer ? scope->outer->class_name : NULL;
    compiler->unit = unit;
    compiler->scope = scope;
}

static void redirect_to_cells(Unit *unit)
{
    for (size_t i = 0; i < unit->count; i++) {
        Instruction *instruction = &unit->instructions[i];
        if (instruction->opcode >= OP_LOAD_LOCAL && instruction->opcode <= OP_RESET_LOCAL &&
            unit->locals[instruction->argument].in_cell)
            instruction->opcode += OP_LOAD_CELL - OP_LOAD_LOCAL;
    }
}

static int count_plain_arguments(const Code *code)
{
    int required = 0;
    bool is_plain = code->parameter_count == code->positional_count;
    for (int i = 0; i < code->local_count; i++) {
        required += i < code->parameter_count && !code->locals[i].has_default;
        is_plain &= !code->locals[i].in_cell || code->locals[i].outer_slot >= 0;
    }
    return is_plain ? required : INT32_MAX;
}

const Code *end_unit(Compiler *compiler)
{
    Unit *unit = compiler->unit;
    Code *code = unit->code;
    Arena *arena = compiler->outermost->arena;
    for (size_t i = 0; i < unit->local_count; i++) {
        code->has_cells |= unit->locals[i].in_cell;
        code->captured_count += unit->locals[i].outer_slot >= 0;
    }
    if (code->has_cells)
        redirect_to_cells(unit);

    py_link_instructions(unit->instructions, unit->count);
    code->instructions = tt_arena_copy(arena, unit->instructions, unit->count * sizeof(Instruction));
    code->origins = tt_arena_copy(arena, unit->origins, unit->count * sizeof(Origin));
    code->locals = tt_arena_copy(arena, unit->locals, unit->local_count * sizeof(Local));
    code->local_count = (int)unit->local_count;
    code->frame_size = sizeof(Frame) + (unit->local_count + (size_t)unit->deepest) * sizeof(Value);
    code->work = CALL_WORK + WORK_PER_INSTRUCTION * (int64_t)unit->count;
    code->plain_count = count_plain_arguments(code);

    compiler->unit = unit->outer;
    compiler->scope = compiler->scope->outer;
    return code;
}
