/* The parts of sys, string and timeit that introductory programs use. */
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

static void define_sys(Members *members)
{
    static const Binding functions[] = {{"exit(object status=None, /)", sys_exit, 0, "Ends the program."},
                                        {0}};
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

static void define_timeit(Members *members)
{
    py_define(members, "default_timer", py_module_member(&py_time_module, PY_NAME("perf_counter")));
}

Module py_sys_module = PY_MODULE("sys", define_sys);
Module py_string_module = PY_MODULE("string", define_string);
Module py_timeit_module = PY_MODULE("timeit", define_timeit);
