/* Making a frame for a call, with Python's complaints about its arguments, and what a frame can tell. */
#include <stdalign.h>

#include "interp/vm/exceptions.h"
#include "interp/vm/frame_stack.h"
#include "runtime/blocks.h"

Frame *py_frame;
alignas(Frame) char py_frame_stack[PY_FRAME_STACK_SIZE];
char *py_frame_stack_top = py_frame_stack;

static void finalize_frame(void *object)
{
    Frame *frame = object;
    for (const Value *slot = frame->top; slot > frame->slots;)
        py_drop(*--slot);
    tt_drop(frame->function);
}

void py_note_loop(const Frame *frame)
{
    Interpreter *interpreter = py_running_interpreter;
    if (interpreter->has_looped)
        return;
    interpreter->has_looped = true;
    interpreter->first_loop = py_place_of(frame);
}

static void note_recursion(const Code *code)
{
    for (const Frame *frame = py_frame; frame && !py_running_interpreter->has_looped; frame = frame->caller)
        if (frame->code == code)
            py_note_loop(py_frame);
}

/* Unset variables */

void py_raise_unset_local(const Frame *frame, int slot)
{
    const Local *local = &frame->code->locals[slot];
    if (local->outer_slot >= 0)
        tt_raise(
            TT_NAME_ERROR,
            "cannot access free variable '%s' where it is not associated with a value in enclosing scope",
            py_name_text(local->name));
    tt_raise(TT_UNBOUND_LOCAL_ERROR,
             "cannot access local variable '%s' where it is not associated with a value",
             py_name_text(local->name));
}

void py_raise_unset_global(const Frame *frame, Name name)
{
    if (py_is_real_member(&py_builtins, name))
        py_refuse_real_attribute(py_object(&py_builtins), name);
    const bool has_self = frame->code->local_count > 0 && frame->code->locals[0].name == PY_NAME("self");
    const Dict *attributes = has_self ? py_instance_attributes(py_local_value(frame, 0)) : NULL;
    const bool self_has_it = attributes && py_dict_find_name(attributes, name) >= 0;
    py_raise_missing(TT_NAME_ERROR, tt_format("name '%s' is not defined", py_name_text(name)),
                     self_has_it ? py_local_value(frame, 0) : py_object(frame->function), name);
}

/* Arguments */

static const char *plural(int count)
{
    return count == 1 ? "" : "s";
}

static _Noreturn void reject_surplus(const Frame *frame, int given)
{
    const Code *code = frame->code;
    int required = 0, keyword_only = 0;
    for (int i = 0; i < code->parameter_count; i++) {
        required += i < code->positional_count && !code->locals[i].has_default;
        keyword_only += code->locals[i].kind == PY_KEYWORD_ONLY && !py_is_nothing(frame->slots[i]);
    }
    const int most = code->positional_count;
    const char *taken = required < most ? tt_format("from %d to %d positional arguments", required, most)
                                        : tt_format("%d positional argument%s", most, plural(most));
    const char *detail = keyword_only ? tt_format(" positional argument%s (and %d keyword-only argument%s)",
                                                  plural(given), keyword_only, plural(keyword_only))
                                      : "";
    tt_raise(TT_TYPE_ERROR, "%s() takes %s but %d%s %s given", py_name_text(code->qualified_name), taken,
             given, detail, given == 1 && !keyword_only ? "was" : "were");
}

static _Noreturn void reject_missing(const Frame *frame, int first)
{
    const Code *code = frame->code;
    const bool is_positional = first < code->positional_count;
    Name *names = tt_scratch((size_t)code->parameter_count, sizeof(Name));
    int count = 0;
    for (int i = first; i < (is_positional ? code->positional_count : code->parameter_count); i++)
        if (py_is_nothing(frame->slots[i]) && !code->locals[i].has_default)
            names[count++] = code->locals[i].name;

    Text *list = tt_text();
    for (int i = 0; i < count; i++)
        tt_appendf(list, "%s'%s'",
                   i == 0          ? ""
                   : i < count - 1 ? ", "
                   : count == 2    ? " and "
                                   : ", and ",
                   py_name_text(names[i]));
    tt_raise(TT_TYPE_ERROR, "%s() missing %d required %s argument%s: %s", py_name_text(code->qualified_name),
             count, is_positional ? "positional" : "keyword-only", plural(count), list->bytes);
}

static void bind_keyword(Frame *frame, Name keyword, Value value, Dict *extra)
{
    const Code *code = frame->code;
    int slot = 0;
    while (slot < code->parameter_count && code->locals[slot].name != keyword)
        slot++;
    tt_charge(slot);
    const ParameterKind kind = slot < code->parameter_count ? code->locals[slot].kind : PY_EXTRA_KEYWORDS;
    const bool is_named = kind == PY_POSITIONAL || kind == PY_KEYWORD_ONLY;
    if (is_named && py_is_nothing(frame->slots[slot]))
        frame->slots[slot] = py_keep(value);
    else if (!is_named && extra)
        py_dict_set(extra, py_object(keyword), value);
    else
        tt_raise(TT_TYPE_ERROR, "%s() got %s '%s'", py_name_text(code->qualified_name),
                 is_named                     ? "multiple values for argument"
                 : kind == PY_POSITIONAL_ONLY ? "some positional-only arguments passed as keyword arguments:"
                                              : "an unexpected keyword argument",
                 py_name_text(keyword));
}

/* Moves the object that was just made out of the pool. */
static Value take_new(void *object)
{
    tt_pool_claim(tt_pool_mark() - 1, object);
    return py_object(object);
}

static void bind_arguments(Frame *frame, const Call *call)
{
    const Code *code = frame->code;
    const int given = call->count - call->keyword_count, last = code->parameter_count - 1;
    const int placed = given < code->positional_count ? given : code->positional_count;
    for (int i = 0; i < placed; i++)
        frame->slots[i] = py_keep(call->values[i]);
    if (placed == call->count && placed == code->parameter_count)
        return;

    const bool has_rest =
        code->positional_count <= last && code->locals[code->positional_count].kind == PY_EXTRA_POSITIONALS;
    if (has_rest)
        frame->slots[code->positional_count] = take_new(
            py_tuple(given > placed ? call->values + placed : NULL, (size_t)(given - placed)).object);
    Dict *extra = last >= 0 && code->locals[last].kind == PY_EXTRA_KEYWORDS ? py_dict() : NULL;
    if (extra)
        frame->slots[last] = take_new(extra);
    for (int k = 0; k < call->keyword_count; k++)
        bind_keyword(frame, call->keywords[k], call->values[given + k], extra);
    if (given > placed && !has_rest)
        reject_surplus(frame, given);

    for (int i = placed; i <= last; i++) {
        if (py_is_nothing(frame->slots[i]))
            frame->slots[i] = py_keep(frame->function->values[i]);
        if (py_is_nothing(frame->slots[i]))
            reject_missing(frame, i);
    }
}

static void make_cells(Frame *frame)
{
    const Code *code = frame->code;
    py_fill_from_function(frame, code->parameter_count);
    for (int i = 0; i < code->local_count; i++)
        if (code->locals[i].in_cell && code->locals[i].outer_slot < 0)
            py_store(&frame->slots[i], py_new_cell(frame->slots[i]));
}

Frame *py_new_frame(Function *function, const Call *call)
{
    const Code *code = function->code;
    Frame *frame = tt_new_in_line(code->frame_size, finalize_frame);
    py_start_frame(frame, tt_keep(function), 0);
    if (!call->keyword_count && py_is_plain_call(code, call->count)) {
        for (int i = 0; i < call->count; i++)
            frame->slots[i] = py_keep(call->values[i]);
        py_fill_from_function(frame, call->count);
        return frame;
    }
    bind_arguments(frame, call);
    if (code->has_cells)
        make_cells(frame);
    if (code->source->watched)
        note_recursion(code);
    return frame;
}
