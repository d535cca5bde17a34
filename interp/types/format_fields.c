/* "{} and {name!r:>{width}}".format(...) */
#include <string.h>

#include "interp/types/format.h"

typedef struct {
    const Sequence *positional; /* NULL for format_map. */
    Value named;                /* None if there are none. */
    enum { UNDECIDED, AUTOMATIC, MANUAL } numbering;
    int64_t next_number;
} Fields;

/* The bytes up to one of the stops, which are moved past. */
static inline __attribute__((always_inline)) Bytes take_until(Bytes *rest, const char *stops)
{
    Bytes taken = {rest->start, rest->start};
    while (taken.end < rest->end && !py_is_one_of(*taken.end, stops))
        taken.end++;
    rest->start = taken.end;
    return taken;
}

/* An int if it is all digits, and otherwise a str. */
static Value key_from(Bytes word)
{
    const char *cursor = word.start;
    const int64_t number = py_read_format_count(&cursor);
    return number >= 0 && cursor == word.end ? py_int(number) : py_str_sized(word.start, py_size(word));
}

static Value numbered_argument(Fields *fields, bool automatic, int64_t number)
{
    if (fields->numbering == MANUAL && automatic)
        tt_raise(TT_VALUE_ERROR,
                 "cannot switch from manual field specification to automatic field numbering");
    if (fields->numbering == AUTOMATIC && !automatic)
        tt_raise(TT_VALUE_ERROR,
                 "cannot switch from automatic field numbering to manual field specification");
    fields->numbering = automatic ? AUTOMATIC : MANUAL;
    if (!fields->positional)
        tt_raise(TT_VALUE_ERROR, "Format string contains positional fields");
    if ((size_t)number >= fields->positional->count)
        tt_raise(TT_INDEX_ERROR, "Replacement index %lld out of range for positional args tuple",
                 (long long)number);
    return fields->positional->items[number];
}

static Value argument_for(Fields *fields, Bytes word)
{
    if (py_size(word) == 0)
        return numbered_argument(fields, true, fields->next_number++);
    const Value key = key_from(word);
    if (key.tag == PY_INT)
        return numbered_argument(fields, false, key.integer);
    if (py_is_none(fields->named))
        py_raise_key_error(key);
    return py_get_item(fields->named, key);
}

/* An argument, then any number of .attribute and [key]. */
static Value value_of(Fields *fields, Bytes path)
{
    Value value = argument_for(fields, take_until(&path, ".["));
    while (path.start < path.end) {
        const char opener = *path.start++;
        if (opener != '.' && opener != '[')
            tt_raise(TT_VALUE_ERROR, "Only '.' or '[' may follow ']' in format field specifier");
        const Bytes word = opener == '.' ? take_until(&path, ".[") : take_until(&path, "]");
        if (py_size(word) == 0)
            tt_raise(TT_VALUE_ERROR, "Empty attribute in format string");
        path.start += opener == '[';
        value = opener == '.' ? py_get_attribute(value, py_name_sized(word.start, py_size(word)))
                              : py_get_item(value, key_from(word));
    }
    return value;
}

static Value converted(Value value, int32_t conversion)
{
    if (conversion != 's' && conversion != 'r' && conversion != 'a')
        tt_raise(TT_VALUE_ERROR,
                 conversion > ' ' && conversion < 0x7f ? "Unknown conversion specifier %c"
                                                       : "Unknown conversion specifier \\x%x",
                 conversion);
    Text *text = tt_text();
    py_append_converted(text, value, conversion);
    return py_str_from_text(text);
}

static Bytes take_path(Bytes *rest)
{
    const char *start = rest->start;
    for (take_until(rest, "[{}:!"); rest->start < rest->end && *rest->start == '['; take_until(rest, "[{}:!"))
        take_until(rest, "]");
    if (rest->start == rest->end)
        tt_raise(TT_VALUE_ERROR, "expected '}' before end of string");
    if (*rest->start == '{')
        tt_raise(TT_VALUE_ERROR, "unexpected '{' in field name");
    return (Bytes){start, rest->start};
}

/* 0 if there is none. */
static int32_t take_conversion(Bytes *rest)
{
    if (*rest->start != '!')
        return 0;
    if (++rest->start == rest->end)
        tt_raise(TT_VALUE_ERROR, "end of string while looking for conversion specifier");
    const int32_t conversion = py_read_character(&rest->start);
    if (rest->start < rest->end && *rest->start != ':' && *rest->start != '}')
        tt_raise(TT_VALUE_ERROR, "expected ':' after conversion specifier");
    return conversion;
}

/* Also moves past the field's closing brace. */
static Bytes take_spec(Bytes *rest)
{
    rest->start += rest->start < rest->end && *rest->start == ':';
    const char *start = rest->start;
    for (int depth = 1; depth > 0; depth += *rest->start++ == '{' ? 1 : -1) {
        take_until(rest, "{}");
        if (rest->start == rest->end)
            tt_raise(TT_VALUE_ERROR, "unmatched '{' in format spec");
    }
    return (Bytes){start, rest->start - 1};
}

static Text *fill_in(Fields *fields, Bytes rest, int depth);

static const char *spec_text(Fields *fields, Bytes spec, int depth)
{
    const bool nests = memchr(spec.start, '{', py_size(spec));
    return nests ? fill_in(fields, spec, depth + 1)->bytes : tt_substring(spec.start, py_size(spec));
}

static void append_field(Text *out, Fields *fields, Bytes *rest, int depth)
{
    if (*rest->start == '}') { /* Most fields are empty. */
        rest->start++;
        py_append_formatted(out, numbered_argument(fields, true, fields->next_number++), "");
        return;
    }
    const Bytes path = take_path(rest);
    const int32_t conversion = take_conversion(rest);
    const Bytes spec = take_spec(rest);
    Value value = value_of(fields, path);
    if (conversion)
        value = converted(value, conversion);
    py_append_formatted(out, value, py_size(spec) ? spec_text(fields, spec, depth) : "");
}

static Text *fill_in(Fields *fields, Bytes rest, int depth)
{
    if (depth > 1)
        tt_raise(TT_VALUE_ERROR, "Max string recursion exceeded");
    tt_charge(PY_ITEM_WORK * (int64_t)py_size(rest));
    Text *out = tt_text();
    for (const PoolMark mark = tt_pool_mark();; tt_pool_release(mark)) {
        py_append_bytes(out, take_until(&rest, "{}"));
        if (rest.start == rest.end)
            return out;
        const char brace = *rest.start++;
        if (rest.start < rest.end && *rest.start == brace)
            tt_append_char(out, *rest.start++);
        else if (brace == '}' || rest.start == rest.end)
            tt_raise(TT_VALUE_ERROR, "Single '%c' encountered in format string", brace);
        else
            append_field(out, fields, &rest, depth);
    }
}

static Value str_format(const Arg *arg)
{
    Fields fields = {.positional = arg[1].value.object, .named = arg[2].value};
    return py_str_from_text(fill_in(&fields, py_bytes_of(arg[0].value), 0));
}

static Value str_format_map(const Arg *arg)
{
    return py_str_from_text(fill_in(&(Fields){.named = arg[1].value}, py_bytes_of(arg[0].value), 0));
}

void py_define_str_format(Members *members)
{
    static const Binding methods[] = {
        {"format(object self, /, *args, **kwargs)", str_format, 0, "A copy with each {} filled in."},
        {"format_map(object self, object mapping, /)", str_format_map, 0,
         "A copy with each {name} filled in from the mapping."},
        {0},
    };
    py_define_functions(members, methods, NULL);
}
