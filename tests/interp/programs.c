#include "tests/interp/programs.h"

#include "runtime/memory.h"

typedef struct {
    const char *code;
    Outcome outcome;
} Program;

static void collect_output(void *context, const char *bytes, size_t size)
{
    tt_append_bytes(context, bytes, size);
}

static void run(void *context)
{
    Program *program = context;
    Source *source = py_source("test.py", program->code);
    source->watched = true;
    const Value answer = py_run(program->outcome.interpreter, py_compile(source, PY_ANSWER));
    program->outcome.shown = py_is_nothing(answer) ? "nothing" : py_repr(answer);
}

Outcome run_in_trouble(Interpreter *interpreter, const char *code, Trouble *trouble)
{
    Program program = {code, {interpreter ? interpreter : py_interpreter(), tt_text()}};
    Outcome *outcome = &program.outcome;
    if (!outcome->interpreter->write)
        outcome->interpreter->write = collect_output;
    outcome->interpreter->write_context = outcome->output;
    const Meter outer = tt_budget_begin(trouble->budget);
    tt_fail_allocation(trouble->failing_allocation);
    outcome->failure = py_try(run, &program);
    trouble->failing_allocation = tt_fail_allocation(0);
    tt_budget_end(outer);
    if (outcome->failure)
        outcome->shown = tt_format("%s: %s", outcome->failure->type_name, outcome->failure->message);
    return *outcome;
}

Outcome run_program(Interpreter *interpreter, const char *code)
{
    return run_in_trouble(interpreter, code, &NO_TROUBLE);
}

const char *text_at(Place place)
{
    return tt_substring(place.source->text + place.span.start, place.span.end - place.span.start);
}
