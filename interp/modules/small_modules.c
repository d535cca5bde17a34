/* The parts of sys, string and timeit that introductory programs use. */
#include "interp/interpreter.h"
#include "interp/modules/modules.h"

static Value sys_exit(const Arg *arg)
{
    const Value class = py_object(py_exception_type("SystemExit"));
    py_raise(py_call(class, py_given(arg[0]) ? PY_CALL(arg[0].value) : PY_NO_ARGUMENTS));
}

static void define_text(Members *members, const char *name, const char *text)
{
    py_define(members, name, py_object(py_name(text)));
}

static Value get_path(Value module)
{
    return py_call_method(py_object(py_module_state(PY_NAME("sys"))), PY_NAME("setdefault"),
                          PY_CALL(py_str("path"), py_list(NULL, 0)));
}

static Value stream_write(const Arg *arg)
{
    const Str *text = arg[1].value.object;
    py_write(text->bytes, text->size);
    return py_int((int64_t)text->length);
}

static Value stream_flush(const Arg *arg)
{
    if (py_flush_output)
        py_flush_output();
    return py_none();
}

static void define_stream(Members *members)
{
    static const Binding methods[] = {
        {"write(object self, str text, /)", stream_write, 0, "Shows the text, and gives its length."},
        {"flush(object self, /)", stream_flush, 0, "Shows at once what has been written."},
        {0},
    };
    py_define_functions(members, methods, NULL);
}

static Value refuse_stream_attribute(Value self, Name name)
{
    tt_unsupported("sys.stdout.%s", py_name_text(name));
}

static void define_sys(Members *members)
{
    static const Binding functions[] = {{"exit(object status=None, /)", sys_exit, 0, "Ends the program."},
                                        {0}};
    static const Property properties[] = {{"path", get_path, NULL, "A list that has no effect on imports."},
                                          {0}};
    static Type stream_type = {PY_STATIC_TYPE, .name = "TextIOWrapper", .module = "_io",
                               .define = define_stream, .slots.get_missing = refuse_stream_attribute};
    static Counted output = PY_STATIC_OBJECT(&stream_type);
    py_define_properties(members, properties);
    py_define(members, "stdout", py_object(&output));
    define_text(members, "platform", "linux");
    define_text(members, "version", "3.12.0 (tensortutor)");
    py_define(members, "maxsize", py_int(INT64_MAX));
    py_define_functions(members, functions, NULL);
}

#define LOWERCASE "abcdefghijklmnopqrstuvwxyz"
#define UPPERCASE "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

static void define_string(Members *members)
{
    define_text(members, "ascii_lowercase", LOWERCASE);
    define_text(members, "ascii_uppercase", UPPERCASE);
    define_text(members, "ascii_letters", LOWERCASE UPPERCASE);
    define_text(members, "digits", "0123456789");
    define_text(members, "punctuation", "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~");
}

static Value time_calls(const Arg *arg)
{
    enum { STATEMENT, SETUP, NUMBER };
    if (!py_is_callable(arg[STATEMENT].value) || (py_given(arg[SETUP]) && !py_is_callable(arg[SETUP].value)))
        tt_unsupported("timeit of code in a string");
    if (py_given(arg[SETUP]))
        py_call(arg[SETUP].value, PY_NO_ARGUMENTS);
    const Value clock = py_module_member(&py_time_module, PY_NAME("perf_counter"));
    const double start = py_call(clock, PY_NO_ARGUMENTS).real;
    const PoolMark mark = tt_pool_mark();
    for (int64_t i = 0; i < arg[NUMBER].integer; i++, tt_pool_release(mark)) {
        tt_charge(PY_ITEM_WORK);
        py_call(arg[STATEMENT].value, PY_NO_ARGUMENTS);
    }
    return py_float(py_call(clock, PY_NO_ARGUMENTS).real - start);
}

static void define_timeit(Members *members)
{
    static const Binding functions[] = {
        {"timeit(object stmt='pass', object setup=None, *, int number=1000000, object globals=None)",
         time_calls, 0, "The seconds that it takes to call a function so many times."},
        {0},
    };
    py_define_functions(members, functions, NULL);
    py_define(members, "default_timer", py_module_member(&py_time_module, PY_NAME("perf_counter")));
}

Module py_sys_module = PY_MODULE("sys", define_sys);
Module py_string_module = PY_MODULE("string", define_string);
Module py_timeit_module = PY_MODULE("timeit", define_timeit);
