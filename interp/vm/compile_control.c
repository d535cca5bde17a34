/* Branches, loops, `try` and `with`, and the jumps out of them. */
#include "interp/vm/compiler.h"

void emit_pops(Compiler *compiler, int count, Span span)
{
    for (int i = 0; i < count; i++)
        emit(compiler, OP_POP, 0, span);
}

static void compile_optional(Compiler *compiler, const Syntax *block)
{
    if (block)
        compile_statement(compiler, block);
}

static void compile_within(Compiler *compiler, Block block, const Syntax *body)
{
    block.outer = compiler->unit->block;
    compiler->unit->block = &block;
    compile_statement(compiler, body);
    compiler->unit->block = block.outer;
}

void compile_if(Compiler *compiler, const Syntax *node)
{
    Label otherwise = {0}, end = {0};
    compile_branch(compiler, node->children[0], false, &otherwise);
    compile_statement(compiler, node->children[1]);
    if (node->children[2])
        emit_jump(compiler, OP_JUMP, &end, node->span);
    place_label(compiler, &otherwise);
    compile_optional(compiler, node->children[2]);
    place_label(compiler, &end);
}

/* From the keyword to the end of the condition or the iterable. */
static Span header_of(const Syntax *loop)
{
    return (Span){loop->span.start, loop->children[loop->count - 3]->span.end};
}

/* The body and the else-block of a loop that holds that many values on the stack. */
static void finish_loop(Compiler *compiler, const Syntax *node, size_t start, const Label *exhausted,
                        int held)
{
    Label again = {0}, end = {0};
    const Block loop = {
        .kind = BLOCK_LOOP, .region = compiler->unit->region, .held = held, .exit = &end, .again = &again};
    compile_within(compiler, loop, node->children[node->count - 2]);
    place_label(compiler, &again);
    emit_jump_back(compiler, start, header_of(node));
    place_label(compiler, exhausted);
    emit_pops(compiler, held, node->span);
    compile_optional(compiler, node->children[node->count - 1]);
    place_label(compiler, &end);
}

void compile_while(Compiler *compiler, const Syntax *node)
{
    Label exhausted = {0};
    emit(compiler, OP_NOTE_LOOP, 0, header_of(node));
    const size_t start = compiler->unit->count;
    compile_branch(compiler, node->children[0], false, &exhausted);
    finish_loop(compiler, node, start, &exhausted, 0);
}

void compile_for(Compiler *compiler, const Syntax *node)
{
    Label exhausted = {0};
    compile_expression(compiler, node->children[1]);
    emit(compiler, OP_ITERATE, 0, node->children[1]->span);
    emit(compiler, OP_NOTE_LOOP, 0, header_of(node));
    const size_t start = compiler->unit->count;
    emit_jump(compiler, OP_NEXT, &exhausted, header_of(node));
    compile_store(compiler, node->children[0]);
    finish_loop(compiler, node, start, &exhausted, 2);
}

/* Leaving blocks */

/* What happens when control leaves the block other than by an exception. It runs in the region around. */
static void leave_block(Compiler *compiler, const Block *block, Span span)
{
    compiler->unit->region = block->region;
    switch (block->kind) {
    case BLOCK_LOOP:
        emit_pops(compiler, block->held, span);
        break;
    case BLOCK_PROTECTED:
        emit_jump(compiler, OP_CALL_FINALLY, block->exit, span);
        break;
    case BLOCK_FINALLY:
        emit(compiler, OP_LEAVE_FINALLY, 0, span);
        break;
    case BLOCK_HANDLER:
        emit(compiler, OP_POP, 0, span);
        if (block->node)
            emit_unbind(compiler, block->node->name, span);
        break;
    case BLOCK_WITH:
        emit_value(compiler, py_none(), span);
        emit(compiler, OP_EXIT, 0, block->node->span);
        emit(compiler, OP_POP, 0, span);
        break;
    }
}

void compile_loop_jump(Compiler *compiler, const Syntax *node)
{
    Unit *unit = compiler->unit;
    const bool breaks = node->kind == SYNTAX_BREAK;
    const Region *region = unit->region;
    const int depth = unit->depth;
    const Block *block = unit->block;
    for (; block && block->kind != BLOCK_LOOP; block = block->outer)
        leave_block(compiler, block, node->span);
    if (!block)
        compile_error(compiler, node->span,
                      breaks ? "'break' outside loop" : "'continue' not properly in loop");
    if (breaks)
        leave_block(compiler, block, node->span);
    emit_jump(compiler, OP_JUMP, breaks ? block->exit : block->again, node->span);
    unit->region = region;
    unit->depth = depth;
}

void compile_return(Compiler *compiler, const Syntax *node)
{
    Unit *unit = compiler->unit;
    if (compiler->scope->kind != SCOPE_FUNCTION)
        compile_error(compiler, node->span, "'return' outside function");
    const Region *region = unit->region;
    const int depth = unit->depth;
    compile_or_none(compiler, node->children[0], node->span);

    const Block *tidied = unit->block;
    while (tidied && tidied->kind == BLOCK_LOOP)
        tidied = tidied->outer;
    if (tidied) {
        const int slot = add_local(compiler, unit, NULL);
        emit(compiler, OP_STORE_LOCAL, slot, node->span);
        for (const Block *block = unit->block; block; block = block->outer)
            leave_block(compiler, block, node->span);
        emit(compiler, OP_LOAD_LOCAL, slot, node->span);
    }
    emit(compiler, OP_RETURN, 0, node->span);
    unit->region = region;
    unit->depth = depth;
}

/* try and with */

/* The exception is on top. Falls through, with it still there, if the handler does not match. */
static void compile_handler(Compiler *compiler, const Syntax *handler, const Region *outside, Label *end)
{
    const Syntax *caught = handler->children[0], *name = handler->children[1];
    const Region *handling = compiler->unit->region;
    const Block block = {.kind = BLOCK_HANDLER, .region = outside, .node = name};
    const int depth = compiler->unit->depth;
    Label next = {0};
    if (caught) {
        compile_expression(compiler, caught);
        emit(compiler, OP_MATCH_EXCEPTION, 0, caught->span);
        emit_jump(compiler, OP_JUMP_IF, &next, caught->span);
    }
    if (name) {
        emit(compiler, OP_COPY, 1, name->span);
        compile_store(compiler, name);
    }
    Region *named = name ? open_region(compiler, REGION_CLEANUP, 0) : NULL;
    compile_within(compiler, block, handler->children[2]);
    leave_block(compiler, &block, handler->span);
    emit_jump(compiler, OP_JUMP, end, handler->span);

    compiler->unit->region = handling;
    if (named) {
        place_handler(compiler, named);
        emit_unbind(compiler, name->name, name->span);
        emit(compiler, OP_RERAISE, 0, name->span);
    }
    compiler->unit->depth = depth;
    place_label(compiler, &next);
}

enum { TRY_BODY, TRY_ELSE, TRY_FINALLY, FIRST_HANDLER };

static void compile_try_except(Compiler *compiler, const Syntax *node)
{
    if (node->count == FIRST_HANDLER) {
        compile_statement(compiler, node->children[TRY_BODY]);
        return;
    }
    Label end = {0};
    Region *guarded = open_region(compiler, REGION_EXCEPT, 0);
    compile_statement(compiler, node->children[TRY_BODY]);
    close_region(compiler);
    compile_optional(compiler, node->children[TRY_ELSE]);
    emit_jump(compiler, OP_JUMP, &end, node->span);

    place_handler(compiler, guarded);
    open_region(compiler, REGION_HANDLING, 1);
    for (int i = FIRST_HANDLER; i < node->count; i++)
        compile_handler(compiler, node->children[i], guarded->outer, &end);
    close_region(compiler);
    emit(compiler, OP_RERAISE, 0, node->span);
    place_label(compiler, &end);
}

/* The `finally` block is written once, as a subroutine. Under it lies the exception, or where to go back to.
 */
void compile_try(Compiler *compiler, const Syntax *node)
{
    Unit *unit = compiler->unit;
    if (!node->children[TRY_FINALLY]) {
        compile_try_except(compiler, node);
        return;
    }
    Label finally = {0}, end = {0};
    Block protected = {unit->block, BLOCK_PROTECTED, unit->region, .exit = &finally};
    Region *guarded = open_region(compiler, REGION_CLEANUP, 0);
    unit->block = &protected;
    compile_try_except(compiler, node);
    unit->block = protected.outer;
    leave_block(compiler, &protected, node->span);
    emit_jump(compiler, OP_JUMP, &end, node->span);

    place_handler(compiler, guarded);
    place_label(compiler, &finally);
    open_region(compiler, REGION_HANDLING, 1);
    compile_within(compiler, (Block){.kind = BLOCK_FINALLY, .region = guarded->outer},
                   node->children[TRY_FINALLY]);
    close_region(compiler);
    emit(compiler, OP_END_FINALLY, 0, node->span);
    place_label(compiler, &end);
}

void compile_with(Compiler *compiler, const Syntax *node)
{
    const Syntax *manager = node->children[0], *target = node->children[1];
    const Span span = manager->span;
    const Block block = {.kind = BLOCK_WITH, .region = compiler->unit->region, .node = manager};
    Label swallowed = {0}, end = {0};
    compile_expression(compiler, manager);
    emit(compiler, OP_ENTER, 0, span);
    Region *guarded = open_region(compiler, REGION_CLEANUP, 1);
    if (target)
        compile_store(compiler, target);
    else
        emit(compiler, OP_POP, 0, span);
    compile_within(compiler, block, node->children[2]);
    leave_block(compiler, &block, span);
    emit_jump(compiler, OP_JUMP, &end, span);

    place_handler(compiler, guarded);
    open_region(compiler, REGION_HANDLING, 1);
    emit(compiler, OP_COPY, 2, span);
    emit(compiler, OP_COPY, 2, span);
    emit(compiler, OP_EXIT, 0, span);
    close_region(compiler);
    emit_jump(compiler, OP_JUMP_IF, &swallowed, span)->detail = true;
    emit(compiler, OP_RERAISE, 0, span);
    place_label(compiler, &swallowed);
    emit_pops(compiler, 2, span);
    place_label(compiler, &end);
}
