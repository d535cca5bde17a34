/* Decides where each variable lives. A function's own are found before its body is compiled; one that an
 * inner function turns out to use moves into a cell when the unit ends. */
#include <string.h>

#include "interp/vm/compiler.h"
#include "runtime/budget.h"

enum { NOT_LOCAL = -1 };

Name private_name(const Compiler *compiler, Name name)
{
    const char *text = py_name_text(name);
    if (!compiler->scope->class_name || !tt_starts_with(text, "__") || tt_ends_with(text, "__"))
        return name;
    const char *class_name = py_name_text(compiler->scope->class_name);
    return py_name(tt_format("_%s%s", class_name + strspn(class_name, "_"), text));
}

int add_local(Compiler *compiler, Unit *unit, Name name)
{
    unit->locals = py_make_room(compiler->scratch, unit->locals, unit->local_count, &unit->local_capacity,
                                sizeof(Local));
    unit->locals[unit->local_count] = (Local){.name = name, .outer_slot = -1};
    return (int)unit->local_count++;
}

static Variable *find_variable(const Scope *scope, Name name)
{
    Variable *variable = scope->variables;
    for (; variable && variable->name != name; variable = variable->next)
        tt_charge(2);
    return variable;
}

static Variable *add_variable(Compiler *compiler, Name name, int kind)
{
    Variable *variable = tt_arena_alloc(compiler->scratch, 1, sizeof(Variable));
    *variable = (Variable){compiler->scope->variables, name, kind};
    return compiler->scope->variables = variable;
}

int declare_local(Compiler *compiler, Name name)
{
    return add_variable(compiler, name, VARIABLE_LOCAL)->slot = add_local(compiler, compiler->unit, name);
}

void declare_parameter(Compiler *compiler, Name name, ParameterKind kind, bool has_default, Span span)
{
    if (name && find_variable(compiler->scope, name = private_name(compiler, name)))
        compile_error(compiler, span,
                      tt_format("duplicate argument '%s' in function definition", py_name_text(name)));
    const int slot = declare_local(compiler, name);
    Unit *unit = compiler->unit;
    unit->locals[slot].kind = kind;
    unit->locals[slot].has_default = has_default;
    unit->code->parameter_count++;
    unit->code->positional_count += kind <= PY_POSITIONAL;
}

static void declare_outer(Compiler *compiler, const Syntax *statement, Name name)
{
    const bool is_global = statement->kind == SYNTAX_GLOBAL;
    const char *word = is_global ? "global" : "nonlocal", *text = py_name_text(name);
    const Variable *known = find_variable(compiler->scope, name);
    if (!known)
        add_variable(compiler, name, is_global ? VARIABLE_GLOBAL : VARIABLE_NONLOCAL);
    else if (known->kind == VARIABLE_LOCAL && known->slot < compiler->unit->code->parameter_count)
        compile_error(compiler, statement->span, tt_format("name '%s' is parameter and %s", text, word));
    else if (known->kind == VARIABLE_LOCAL)
        compile_error(compiler, statement->span,
                      tt_format("name '%s' is assigned to before %s declaration", text, word));
    else if ((known->kind == VARIABLE_GLOBAL) != is_global)
        compile_error(compiler, statement->span, tt_format("name '%s' is nonlocal and global", text));
}

void declare_variables(Compiler *compiler, const Syntax *node)
{
    if (!node)
        return;
    int first = 0, end = node->count;
    switch (node->kind) {
    case SYNTAX_NAME:
        if (node->is_bound && compiler->scope->kind != SCOPE_CLASS &&
            !find_variable(compiler->scope, private_name(compiler, node->name)))
            declare_local(compiler, private_name(compiler, node->name));
        return;
    case SYNTAX_GLOBAL:
    case SYNTAX_NONLOCAL:
        for (int i = 0; i < node->count; i++)
            declare_outer(compiler, node, private_name(compiler, node->children[i]->name));
        return;
    case SYNTAX_YIELD:
    case SYNTAX_YIELD_FROM:
        if (compiler->scope->kind == SCOPE_FUNCTION)
            compiler->unit->code->kind = CODE_GENERATOR;
        break;
    case SYNTAX_CLAUSE:
        first = 1; /* The target is the comprehension's own. */
        break;
    case SYNTAX_LAMBDA:
    case SYNTAX_FUNCTION:
    case SYNTAX_CLASS:
        end--; /* So is the body. */
        break;
    default:
        break;
    }
    for (int i = first; i < end; i++)
        declare_variables(compiler, node->children[i]);
}

/* The slot in `unit` of a variable that `owner`, which is that unit or one around it, has in `slot`. */
static int capture(Compiler *compiler, Unit *unit, const Unit *owner, int slot)
{
    if (unit == owner)
        return slot;
    const int outer_slot = capture(compiler, unit->outer, owner, slot);
    tt_charge((int64_t)unit->local_count);
    for (size_t i = 0; i < unit->local_count; i++)
        if (unit->locals[i].outer_slot == outer_slot)
            return (int)i;
    const int inner_slot = add_local(compiler, unit, owner->locals[slot].name);
    unit->locals[inner_slot].outer_slot = outer_slot;
    unit->locals[inner_slot].in_cell = unit->outer->locals[outer_slot].in_cell = true;
    return inner_slot;
}

static int resolve(Compiler *compiler, Name name)
{
    for (const Scope *scope = compiler->scope; scope; scope = scope->outer) {
        const Variable *variable = find_variable(scope, name);
        if (variable && variable->kind == VARIABLE_LOCAL)
            return capture(compiler, compiler->unit, scope->unit, variable->slot);
        if (variable && variable->kind == VARIABLE_GLOBAL &&
            (scope == compiler->scope || scope->kind != SCOPE_CLASS))
            break;
    }
    return NOT_LOCAL;
}

void check_nonlocal(Compiler *compiler, const Syntax *name)
{
    if (compiler->scope->kind == SCOPE_MODULE)
        compile_error(compiler, name->span, "nonlocal declaration not allowed at module level");
    if (resolve(compiler, private_name(compiler, name->name)) == NOT_LOCAL)
        compile_error(compiler, name->span,
                      tt_format("no binding for nonlocal '%s' found", py_name_text(name->name)));
}

bool is_in_method(const Compiler *compiler)
{
    const Code *code = compiler->unit->code;
    return compiler->scope->class_name && code->kind != CODE_CLASS && code->positional_count > 0 &&
           compiler->unit->locals[0].name;
}

static bool is_class_attribute(const Compiler *compiler, Name name)
{
    return compiler->scope->kind == SCOPE_CLASS && !find_variable(compiler->scope, name);
}

static void emit_access(Compiler *compiler, Name name, Opcode local, Opcode global, Span span)
{
    const int slot = resolve(compiler, name);
    if (slot == NOT_LOCAL)
        emit_named(compiler, global, name, span);
    else
        emit(compiler, local, slot, span);
}

void emit_load(Compiler *compiler, Name name, Span span)
{
    Label found = {0};
    name = private_name(compiler, name);
    if (is_class_attribute(compiler, name)) {
        emit_named(compiler, OP_LOAD_CLASS_NAME, name, span);
        emit_jump(compiler, OP_JUMP_IF_SET, &found, span);
    }
    emit_access(compiler, name, OP_LOAD_LOCAL, OP_LOAD_GLOBAL, span);
    place_label(compiler, &found);
}

void emit_store(Compiler *compiler, Name name, Span span)
{
    name = private_name(compiler, name);
    if (is_class_attribute(compiler, name))
        emit_named(compiler, OP_STORE_CLASS_NAME, name, span);
    else
        emit_access(compiler, name, OP_STORE_LOCAL, OP_STORE_GLOBAL, span);
}

void emit_unbind(Compiler *compiler, Name name, Span span)
{
    name = private_name(compiler, name);
    if (!is_class_attribute(compiler, name) && resolve(compiler, name) == NOT_LOCAL) {
        emit_named(compiler, OP_DELETE_GLOBAL, name, span);
    } else {
        emit_value(compiler, py_nothing(), span);
        emit_store(compiler, name, span);
    }
}
