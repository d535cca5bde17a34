/* The `run` command, which behaves as `python` does. */
#include "cli/run.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/random.h>
#include <unistd.h>

#include "bindings/session.h"
#include "cli/commands.h"
#include "grader/notebook.h"
#include "interp/modules/modules.h"
#include "interp/syntax/support.h"
#include "interp/types.h"
#include "runtime/budget.h"
#include "runtime/chance.h"
#include "runtime/file.h"

enum { EXIT_INTERRUPTED = 128 + SIGINT };

static Value warnings_shown; /* A set, so that a warning in a loop appears once. */

static void write_output(void *context, const char *bytes, size_t size)
{
    fwrite(bytes, 1, size, stdout);
}

static void flush_output(void)
{
    fflush(stdout);
}

bool read_whole_line(Text *line)
{
    tt_catch_interrupts(true);
    int byte;
    while ((byte = getchar()) != '\n' && byte != EOF)
        tt_append_char(line, (char)byte);
    clearerr(stdin);
    return byte != EOF;
}

static bool read_input(Text *line)
{
    fflush(stdout);
    const bool is_whole = read_whole_line(line);
    tt_catch_interrupts(false);
    return is_whole || line->length > 0;
}

static void print_error(const char *text)
{
    fflush(stdout);
    fputs(text, stderr);
}

static void show_warning_at(Place place, const char *category, const char *message)
{
    const Value line = py_str(tt_format("%s:%d: %s: %s\n", place.source ? place.source->name : "<unknown>",
                                        py_line_of(place), category, message));
    if (py_contains(warnings_shown, line))
        return;
    py_set_add(warnings_shown, line);
    print_error(tt_printable(py_chars(line)));
}

static void show_warning(const char *category, const char *message)
{
    show_warning_at(py_current_place(), category, message);
}

static void show_syntax_warning(Place place, const char *message)
{
    show_warning_at(place, "SyntaxWarning", message);
}

typedef struct {
    Interpreter *interpreter;
    const char *name, *code;
    CodeMode mode;
} Piece;

static void run_piece(void *context)
{
    const Piece *piece = context;
    const Value result =
        py_run(piece->interpreter, py_compile(py_source(piece->name, piece->code), piece->mode));
    if (result.tag <= PY_NONE)
        return;
    py_dict_set(piece->interpreter->globals, py_object(PY_NAME("_")), result);
    puts(py_repr(result));
}

static int exit_status_of(const Failure *failure)
{
    const Value code = py_get_attribute(failure->exception, PY_NAME("code"));
    if (code.tag <= PY_INT)
        return py_is_none(code) ? EXIT_PASSED : (int)code.integer;
    print_error(tt_format("%s\n", tt_printable(failure->message)));
    return EXIT_FAILED;
}

void run_code(Runner *runner, const char *name, const char *code, CodeMode mode)
{
    const PoolMark mark = tt_pool_mark();
    tt_catch_interrupts(false);
    const Failure *failure = py_try(run_piece, &(Piece){runner->interpreter, name, code, mode});
    tt_interrupt_requested = 0;
    runner->status = EXIT_PASSED;
    if (failure && py_is(failure->exception, py_exception_type("SystemExit"))) {
        runner->status = exit_status_of(failure);
        runner->has_ended = true;
    } else if (failure) {
        Text *traceback = tt_text();
        py_append_traceback(traceback, failure);
        print_error(traceback->bytes);
        runner->status = failure->kind == TT_INTERRUPT ? EXIT_INTERRUPTED : EXIT_FAILED;
    }
    tt_pool_release(mark);
}

static void run_notebook(Runner *runner, const char *path, const Text *text)
{
    const Notebook notebook = notebook_read(path, text->bytes, text->length);
    runner->interpreter->defers_unsupported_imports = true;
    for (size_t i = 0; i < notebook.count && runner->status == EXIT_PASSED && !runner->has_ended; i++)
        run_code(runner, tt_format("%s, cell %d", path, notebook.cells[i].number),
                 without_magics(without_margin(notebook.cells[i].code)), PY_CELL);
}

static void run_file(Runner *runner, const char *path)
{
    const Text *text = tt_read_file(path);
    if (strrchr(path, '.') && strcasecmp(strrchr(path, '.'), ".ipynb") == 0) {
        run_notebook(runner, path, text);
    } else if (strlen(text->bytes) < text->length) {
        print_error("SyntaxError: source code cannot contain null bytes\n");
        runner->status = EXIT_FAILED;
    } else {
        run_code(runner, strcmp(path, "-") == 0 ? "<stdin>" : path, text->bytes, PY_SCRIPT);
    }
}

int command_run(const Options *options)
{
    const bool prompts = !options->code && options->argument_count == 0 && isatty(STDIN_FILENO);
    const PoolMark mark = tt_pool_mark();
    uint64_t seed;
    if (getrandom(&seed, sizeof seed, 0) != sizeof seed)
        seed = (uint64_t)getpid();
    tt_chance_restart(seed, 0);

    Runner runner = {torch_interpreter(prompts)};
    runner.interpreter->write = write_output;
    py_read_input = read_input;
    py_flush_output = flush_output;
    py_warn_of_syntax = show_syntax_warning;
    warnings_shown = py_set();
    const WarningHandler outer_handler = tt_set_warning_handler(show_warning);
    if (prompts)
        run_prompt(&runner);
    else if (options->code)
        run_code(&runner, "<string>", options->code, PY_SCRIPT);
    else
        run_file(&runner, options->argument_count ? options->arguments[0] : "-");
    tt_set_warning_handler(outer_handler);
    py_warn_of_syntax = NULL;
    tt_pool_release(mark);
    return runner.status;
}
