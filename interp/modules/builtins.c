/* The builtins module, and those of its functions that take one value at a time. */
#include <string.h>

#include "interp/interpreter.h"
#include "interp/modules/modules.h"
#include "interp/types/complex.h"
#include "interp/types/number.h"
#include "interp/types/str.h"
#include "runtime/chance.h"

static void append_option(Text *out, Arg option, char fallback)
{
    if (py_given(option))
        py_append_bytes(out, py_bytes_of(option.value));
    else
        tt_append_char(out, fallback);
}

static void write_and_clear(Text *text)
{
    if (text->length)
        py_write(text->bytes, text->length);
    tt_truncate(text, 0);
}

/* Jupyter's, which a notebook uses without importing it. */
static Value builtin_display(const Arg *arg)
{
    for (Walk walk = py_walk(arg[0].value); py_step(&walk);) {
        const char *line = tt_format("%s\n", py_repr(walk.item));
        py_write(line, strlen(line));
    }
    return py_none();
}

bool (*py_read_input)(Text *line);
void (*py_flush_output)(void);

static Value builtin_input(const Arg *arg)
{
    if (!py_read_input)
        tt_unsupported("input");
    const char *prompt = py_str_of(arg[0].value);
    py_write(prompt, strlen(prompt));
    Text *line = tt_text();
    const bool has_line = py_read_input(line);
    tt_charge(1); /* The wait may have ended in Ctrl-C. */
    if (!has_line)
        py_raise(
            py_call(py_object(py_exception_type("EOFError")), PY_CALL(py_str("EOF when reading a line"))));
    return py_str(tt_printable(line->bytes));
}

static Value builtin_print(const Arg *arg)
{
    enum { VALUES, SEP, END, FILE_, FLUSH };
    for (int i = SEP; i <= END; i++)
        if (py_given(arg[i]) && !py_is_str(arg[i].value))
            tt_raise(TT_TYPE_ERROR, "%s must be None or a string, not %s", i == SEP ? "sep" : "end",
                     py_type_name(arg[i].value));
    if (py_given(arg[FILE_]) &&
        !py_same(arg[FILE_].value, py_module_member(&py_sys_module, PY_NAME("stdout"))))
        tt_unsupported("print(file=...)");

    Text *text = tt_text();
    bool first = true;
    for (Walk walk = py_walk(arg[VALUES].value); py_step(&walk); first = false) {
        if (!first)
            append_option(text, arg[SEP], ' ');
        if (walk.item.tag == PY_OBJECT) /* Showing it may print, or raise. */
            write_and_clear(text);
        py_append_str(text, walk.item);
    }
    append_option(text, arg[END], '\n');
    write_and_clear(text);
    if (arg[FLUSH].flag && py_flush_output)
        py_flush_output();
    return py_none();
}

static Value text_of(void (*append)(Text *out, Value value), Value value)
{
    Text *text = tt_text();
    append(text, value);
    return py_str_from_text(text);
}

static Value builtin_repr(const Arg *arg)
{
    return text_of(py_append_repr, arg[0].value);
}

static Value builtin_ascii(const Arg *arg)
{
    return text_of(py_append_ascii, arg[0].value);
}

static Value builtin_format(const Arg *arg)
{
    Text *text = tt_text();
    py_append_formatted(text, arg[0].value, arg[1].string);
    return py_str_from_text(text);
}

static Value builtin_help(const Arg *arg)
{
    if (py_is_nothing(arg[0].value))
        tt_unsupported("help() without an argument");
    Text *text = tt_text();
    py_append_help(text, arg[0].value);
    write_and_clear(text);
    return py_none();
}

static Value builtin_len(const Arg *arg)
{
    return py_int(py_length(arg[0].value));
}

static Value builtin_abs(const Arg *arg)
{
    return py_unary(PY_ABS, arg[0].value);
}

static Value builtin_round(const Arg *arg)
{
    const Call digits = {.values = &arg[1].value, .count = py_given(arg[1])};
    if (py_is_number(arg[0].value))
        return py_call_method(arg[0].value, PY_NAME("__round__"), &digits);
    const Value method = py_find_attribute(arg[0].value, PY_NAME("__round__"));
    if (py_is_nothing(method))
        tt_raise(TT_TYPE_ERROR, "type %s doesn't define __round__ method", py_type_name(arg[0].value));
    return py_call(method, &digits);
}

static Value builtin_divmod(const Arg *arg)
{
    const Value a = arg[0].value, b = arg[1].value;
    if (py_is_number(a) && py_is_number(b)) {
        if (!py_truth(b) && (a.tag == PY_FLOAT || b.tag == PY_FLOAT))
            tt_raise(TT_ZERO_DIVISION_ERROR, "float divmod()");
        const Value quotient = py_binary(PY_FLOOR_DIVIDE, a, b);
        return PY_TUPLE(quotient, py_binary(PY_MODULO, a, b));
    }
    const bool reflected = py_is_number(a);
    const Value method = reflected ? py_find_attribute(b, PY_NAME("__rdivmod__"))
                                   : py_find_attribute(a, PY_NAME("__divmod__"));
    if (py_is_nothing(method))
        tt_raise(TT_TYPE_ERROR, "unsupported operand type(s) for divmod(): '%s' and '%s'", py_type_name(a),
                 py_type_name(b));
    return py_call(method, PY_CALL(reflected ? a : b));
}

static Value builtin_pow(const Arg *arg)
{
    const Value base = arg[0].value, exponent = arg[1].value, modulus = arg[2].value;
    if (py_is_none(modulus))
        return py_binary(PY_POWER, base, exponent);
    if (!py_is_number(base) || !py_is_number(exponent) || !py_is_number(modulus))
        tt_raise(TT_TYPE_ERROR, "unsupported operand type(s) for ** or pow(): '%s', '%s', '%s'",
                 py_type_name(base), py_type_name(exponent), py_type_name(modulus));
    if (!py_is_integer(base) || !py_is_integer(exponent) || !py_is_integer(modulus))
        tt_raise(TT_TYPE_ERROR, "pow() 3rd argument not allowed unless all arguments are integers");
    return py_power_modulo(base, exponent, modulus);
}

/* The variant is the base's letter in a format spec. */
static Value builtin_in_base(const Arg *arg)
{
    Text *text = tt_text();
    py_format_number(text, py_as_integer(arg[0].value), (const char[]){'#', (char)py_variant(arg), 0});
    return py_str_from_text(text);
}

static Value builtin_ord(const Arg *arg)
{
    if (!py_is_str(arg[0].value))
        tt_raise(TT_TYPE_ERROR, "ord() expected string of length 1, but %s found",
                 py_type_name(arg[0].value));
    if (py_str_length(arg[0].value) != 1)
        tt_raise(TT_TYPE_ERROR, "ord() expected a character, but string of length %lld found",
                 (long long)py_str_length(arg[0].value));
    const char *cursor = py_chars(arg[0].value);
    return py_int(py_read_character(&cursor));
}

static Value builtin_chr(const Arg *arg)
{
    if (arg[0].integer < 0 || arg[0].integer > PY_LAST_CHARACTER)
        tt_raise(TT_VALUE_ERROR, "chr() arg not in range(0x110000)");
    return py_str_of_character((int32_t)arg[0].integer);
}

static Value builtin_hash(const Arg *arg)
{
    return py_int((int64_t)py_hash(arg[0].value));
}

/* A number has no address, so it gets one that follows from its value and that no object can have. */
static Value builtin_id(const Arg *arg)
{
    const Value value = arg[0].value;
    if (value.tag == PY_OBJECT)
        return py_int((intptr_t)value.object);
    return py_int((int64_t)(tt_mix(value.tag, py_is_none(value) ? 0 : (uint64_t)value.integer) >> 8 | 1));
}

static Value builtin_callable(const Arg *arg)
{
    return py_bool(py_is_callable(arg[0].value));
}

static Name attribute_name(Value name)
{
    if (!py_is_str(name))
        tt_raise(TT_TYPE_ERROR, "attribute name must be string, not '%s'", py_type_name(name));
    return py_name_of(name);
}

static Value builtin_getattr(const Arg *arg)
{
    if (py_is_nothing(arg[2].value))
        return py_get_attribute(arg[0].value, attribute_name(arg[1].value));
    const Value value = py_find_attribute(arg[0].value, attribute_name(arg[1].value));
    return py_is_nothing(value) ? py_pooled(arg[2].value) : value;
}

static Value builtin_hasattr(const Arg *arg)
{
    return py_bool(!py_is_nothing(py_find_attribute(arg[0].value, attribute_name(arg[1].value))));
}

static Value builtin_setattr(const Arg *arg)
{
    py_set_attribute(arg[0].value, attribute_name(arg[1].value), arg[2].value);
    return py_none();
}

static Value builtin_delattr(const Arg *arg)
{
    py_set_attribute(arg[0].value, attribute_name(arg[1].value), py_nothing());
    return py_none();
}

static const Binding functions[] = {
    {"display(*objs)", builtin_display, 0, "Shows each value as a notebook does."},
    {"input(object prompt='', /)", builtin_input, 0,
     "Shows the prompt, and gives the next line that is typed."},
    {"print(*args, object sep=None, object end=None, object file=None, bool flush=False)", builtin_print, 0,
     "Shows the values, with sep (a space) between them and end (a newline) after them."},
    {"repr(object obj, /)", builtin_repr, 0, "The value as a program would spell it."},
    {"ascii(object obj, /)", builtin_ascii, 0, "Like repr, with escapes for what is not ASCII."},
    {"format(object value, str format_spec='', /)", builtin_format, 0,
     "The value as text, shaped by the spec."},
    {"help(object request=...)", builtin_help, 0, "Shows how to call something, and what it does."},
    {"len(object obj, /)", builtin_len, 0, "How many items it has; for a tensor, the size of dimension 0."},
    {"abs(object x, /)", builtin_abs, 0, "The absolute value."},
    {"round(object number, object ndigits=None)", builtin_round, 0,
     "Rounds to an int, or to so many decimal places. A tie goes to the even neighbour."},
    {"divmod(object x, object y, /)", builtin_divmod, 0, "The pair (x // y, x % y)."},
    {"pow(object base, object exp, object mod=None)", builtin_pow, 0,
     "base ** exp, modulo mod if that is given."},
    {"bin(object number, /)", builtin_in_base, 0, "The int in binary, after 0b.", 'b'},
    {"oct(object number, /)", builtin_in_base, 0, "The int in octal, after 0o.", 'o'},
    {"hex(object number, /)", builtin_in_base, 0, "The int in hexadecimal, after 0x.", 'x'},
    {"ord(object c, /)", builtin_ord, 0, "The character's number in Unicode."},
    {"chr(int i, /)", builtin_chr, 0, "The character with that number in Unicode."},
    {"hash(object obj, /)", builtin_hash, 0, "An int that equal values share."},
    {"id(object obj, /)", builtin_id, 0, "An int that no other object has while this one lives."},
    {"callable(object obj, /)", builtin_callable, 0, "Whether it can be called."},
    {"getattr(object obj, object name, object default=..., /)", builtin_getattr, 0,
     "The attribute with that name, or the default if there is none."},
    {"hasattr(object obj, object name, /)", builtin_hasattr, 0,
     "Whether it has an attribute with that name."},
    {"setattr(object obj, object name, object value, /)", builtin_setattr, 0,
     "Sets the attribute with that name."},
    {"delattr(object obj, object name, /)", builtin_delattr, 0, "Deletes the attribute with that name."},
    {0},
};

static void define_builtins(Members *members)
{
    static const Type *const types[] = {
        &py_bool_type, &py_int_type, &py_float_type,     &py_str_type,   &py_tuple_type, &py_list_type,
        &py_dict_type, &py_set_type, &py_frozenset_type, &py_range_type, &py_slice_type, &py_complex_type,
    };
    for (size_t i = 0; i < TT_COUNT(types); i++)
        py_define(members, types[i]->name, py_object(types[i]));
    py_define(members, "Ellipsis", py_ellipsis());
    py_define_functions(members, functions, NULL);
    py_define_iteration_builtins(members);
    py_define_reducing_builtins(members);
    py_define_core_builtins(members);
}

Module py_builtins = {.header = PY_STATIC_MODULE, .name = "builtins", .define = define_builtins};
