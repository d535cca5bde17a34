/* "%5.2f" % x */
#include <string.h>

#include "interp/types/format.h"
#include "interp/types/number.h"

typedef struct {
    Value template;
    const char *cursor, *end;
    const Value *next, *last; /* The arguments that are still to be used. */
    Value mapping;            /* For %(name)s, or py_nothing(). */
    Value looked_up;
} Percent;

static Value take_argument(Percent *percent)
{
    if (percent->next == percent->last)
        tt_raise(TT_TYPE_ERROR, "not enough arguments for format string");
    return *percent->next++;
}

static void read_key(Percent *percent)
{
    if (py_is_nothing(percent->mapping))
        tt_raise(TT_TYPE_ERROR, "format requires a mapping");
    const char *start = ++percent->cursor;
    for (int depth = 1; depth > 0; percent->cursor++) {
        if (percent->cursor == percent->end)
            tt_raise(TT_VALUE_ERROR, "incomplete format key");
        depth += (*percent->cursor == '(') - (*percent->cursor == ')');
    }
    percent->looked_up =
        py_get_item(percent->mapping, py_str_sized(start, (size_t)(percent->cursor - 1 - start)));
    percent->next = &percent->looked_up;
    percent->last = percent->next + 1;
}

static int64_t read_count(Percent *percent)
{
    if (*percent->cursor != '*') {
        const int64_t count = py_read_format_count(&percent->cursor);
        return count < 0 ? 0 : count;
    }
    percent->cursor++;
    const Value count = take_argument(percent);
    if (!py_is_integer(count))
        tt_raise(TT_TYPE_ERROR, "* wants int");
    return py_as_index(count);
}

/* All that comes before the type's letter. */
static void read_options(Percent *percent, FormatSpec *spec)
{
    bool zeros = false;
    for (; py_is_one_of(*percent->cursor, "-+ #0"); percent->cursor++) {
        const char flag = *percent->cursor;
        zeros |= flag == '0';
        spec->alternate |= flag == '#';
        if (flag == '-')
            spec->align = '<';
        if (flag == '+' || (flag == ' ' && !spec->sign))
            spec->sign = flag;
    }
    spec->width = read_count(percent);
    if (spec->width < 0) {
        spec->width = -spec->width;
        spec->align = '<';
    }
    if (*percent->cursor == '.') {
        percent->cursor++;
        const int64_t precision = read_count(percent);
        spec->precision = precision < 0 ? 0 : precision;
    }
    percent->cursor += py_is_one_of(*percent->cursor, "hlL");
    if (percent->cursor == percent->end)
        tt_raise(TT_VALUE_ERROR, "incomplete format");
    if (zeros && !py_is_one_of(*percent->cursor, "srac") && spec->align != '<') {
        spec->fill = PY_LITERAL_BYTES("0");
        spec->align = '=';
    }
}

static void append_as_text(Text *out, Value value, const FormatSpec *spec)
{
    Text *text = spec->width > 0 || spec->precision >= 0 ? tt_text() : out;
    py_append_converted(text, value, spec->type);
    if (text != out)
        py_lay_out_text(out, py_bytes_at(text->bytes, text->length), spec);
}

static void append_as_int(Text *out, Value value, FormatSpec *spec)
{
    const bool decimal = !py_is_one_of(spec->type, "oxX");
    const Value integer =
        value.tag == PY_INT ? value : py_try_unary(decimal ? PY_TO_INT : PY_TO_INDEX, value);
    if (!py_is_integer(integer))
        tt_raise(TT_TYPE_ERROR, "%%%c format: %s is required, not %s", spec->type,
                 decimal ? "a real number" : "an integer", py_type_name(value));
    if (decimal)
        spec->type = 'd';
    py_lay_out_int(out, integer, spec);
}

static Bytes character_for(Value value)
{
    if (py_is_str(value) && py_str_length(value) == 1)
        return py_bytes_of(value);
    const Value integer = py_try_unary(PY_TO_INDEX, value);
    if (py_is_nothing(integer))
        tt_raise(TT_TYPE_ERROR, "%%c requires int or char");
    return py_character_for_format(integer);
}

static void append_field(Text *out, Percent *percent)
{
    if (*percent->cursor == '(')
        read_key(percent);
    FormatSpec spec = {.fill = PY_LITERAL_BYTES(" "), .align = '>', .precision = -1};
    if (!py_is_one_of(*percent->cursor, "sdfr")) /* Most fields have no options. */
        read_options(percent, &spec);
    spec.type = py_read_character(&percent->cursor);
    const Value value = take_argument(percent);
    const char type = spec.type >= ' ' && spec.type < 0x7f ? (char)spec.type : '?';
    if (py_is_one_of(type, "sra")) {
        append_as_text(out, value, &spec);
    } else if (py_is_one_of(type, "diuoxX")) {
        append_as_int(out, value, &spec);
    } else if (py_is_one_of(type, "eEfFgG")) {
        py_lay_out_float(out, py_as_double(value), &spec);
    } else if (type == 'c') {
        spec.precision = -1;
        py_lay_out_text(out, character_for(value), &spec);
    } else {
        const char *start = py_chars(percent->template);
        tt_raise(TT_VALUE_ERROR, "unsupported format character '%c' (0x%x) at index %zu", type,
                 (unsigned)spec.type, py_count_characters(start, (size_t)(percent->cursor - start)) - 1);
    }
}

Value py_format_percent(Value template, Value arguments)
{
    Bytes rest = py_bytes_of(template);
    Percent percent = {.template = template, .end = rest.end, .next = &arguments, .last = &arguments + 1};
    if (py_is(arguments, &py_tuple_type)) {
        const Sequence *tuple = arguments.object;
        percent.next = percent.last = tuple->items;
        if (tuple->count)
            percent.last += tuple->count;
    } else if (arguments.tag == PY_OBJECT && !py_is_str(arguments) && py_is_subscriptable(arguments)) {
        percent.mapping = arguments;
    }

    Text *out = tt_text();
    const PoolMark mark = tt_pool_mark();
    for (const char *sign; (sign = memchr(rest.start, '%', py_size(rest))); tt_pool_release(mark)) {
        py_append_bytes(out, (Bytes){rest.start, sign});
        tt_charge(8 * PY_ITEM_WORK);
        percent.cursor = sign + 1;
        if (*percent.cursor == '%')
            tt_append_char(out, *percent.cursor++);
        else
            append_field(out, &percent);
        tt_charge(percent.cursor - sign);
        rest.start = percent.cursor;
    }
    py_append_bytes(out, rest);
    if (percent.next != percent.last && py_is_nothing(percent.mapping))
        tt_raise(TT_TYPE_ERROR, "not all arguments converted during string formatting");
    return py_str_from_text(out);
}
