/* The methods of str that join, trim, pad and translate. */
#include <string.h>

#include "interp/types/format.h"
#include "interp/types/sequence.h"
#include "interp/types/str.h"

static inline bool is_among(int32_t code, Value characters)
{
    if (py_is_none(characters))
        return py_is_space(code);
    const Bytes bytes = py_bytes_of(characters);
    tt_charge((int64_t)py_size(bytes));
    for (const char *cursor = bytes.start; cursor < bytes.end;)
        if (py_read_character(&cursor) == code)
            return true;
    return false;
}

Bytes py_trimmed(Bytes bytes, Value characters, int ends)
{
    const size_t size = py_size(bytes);
    if (ends & PY_LEFT_END)
        for (const char *next = bytes.start;
             next < bytes.end && is_among(py_read_character(&next), characters);)
            bytes.start = next;
    if (ends & PY_RIGHT_END)
        for (const char *next = bytes.end;
             next > bytes.start && is_among(py_read_character_back(&next, bytes.start), characters);)
            bytes.end = next;
    tt_charge(2 * (int64_t)(size - py_size(bytes)));
    return bytes;
}

static Value str_strip(const Arg *arg)
{
    static const char *const names[] = {
        [PY_LEFT_END] = "lstrip", [PY_RIGHT_END] = "rstrip", [PY_BOTH_ENDS] = "strip"};
    const int ends = (int)py_variant(arg);
    if (py_given(arg[1]) && !py_is_str(arg[1].value))
        tt_raise(TT_TYPE_ERROR, "%s arg must be None or str", names[ends]);
    const Bytes bytes = py_bytes_of(arg[0].value);
    if (!py_given(arg[1]) && py_is_plainly_visible(*bytes.start) && py_is_plainly_visible(bytes.end[-1]))
        return py_pooled(arg[0].value);
    return py_substring(arg[0].value.object, py_trimmed(bytes, arg[1].value, ends));
}

static Value str_join(const Arg *arg)
{
    const Str *separator = arg[0].value.object;
    if (!py_is_iterable(arg[1].value))
        tt_raise(TT_TYPE_ERROR, "can only join an iterable");
    const Sequence *pieces =
        py_is_plain_sequence(arg[1].value) ? arg[1].value.object : py_collect(arg[1].value);
    tt_charge(PY_ITEM_WORK * (int64_t)pieces->count);

    size_t size = 0, length = 0;
    for (size_t i = 0; i < pieces->count; i++) {
        if (!py_is_str(pieces->items[i]))
            tt_raise(TT_TYPE_ERROR, "sequence item %zu: expected str instance, %s found", i,
                     py_type_name(pieces->items[i]));
        const Str *piece = pieces->items[i].object;
        if (__builtin_add_overflow(size, piece->size + (i ? separator->size : 0), &size))
            size = SIZE_MAX;
        length += piece->length + (i ? separator->length : 0);
    }
    Str *joined = py_blank_str(size, length);
    char *end = joined->bytes;
    for (size_t i = 0; i < pieces->count; i++) {
        const Str *piece = pieces->items[i].object;
        if (i && separator->size)
            end = py_copy_bytes(end, separator->bytes, separator->size);
        end = py_copy_bytes(end, piece->bytes, piece->size);
    }
    *end = '\0';
    return py_object(joined);
}

static bool breaks_line(int32_t code)
{
    return (code >= '\n' && code <= '\r') || (code >= 0x1c && code <= 0x1e) || code == 0x85 ||
           code == 0x2028 || code == 0x2029;
}

static Value str_split_lines(const Arg *arg)
{
    const Value lines = py_list(NULL, 0);
    Bytes rest = py_bytes_of(arg[0].value);
    tt_charge(2 * (int64_t)py_size(rest));
    for (const PoolMark mark = tt_pool_mark(); rest.start < rest.end; tt_pool_release(mark)) {
        const char *end = rest.start;
        while ((signed char)*end >= ' ') /* A NUL follows the last byte. */
            end++;
        const char *next = end;
        while (next < rest.end && !breaks_line(py_read_character(&next)))
            end = next;
        if (end[0] == '\r' && end[1] == '\n')
            next++;
        py_list_append(lines,
                       py_substring(arg[0].value.object, (Bytes){rest.start, arg[1].flag ? next : end}));
        rest.start = next;
    }
    return lines;
}

static int64_t room_in(int64_t width, Value string)
{
    return width > py_str_length(string) ? width - py_str_length(string) : 0;
}

static char *write_fill(char *to, const Str *fill, size_t times)
{
    const size_t size = times * fill->size;
    if (fill->size == 1)
        memset(to, *fill->bytes, size);
    else if (times > 0)
        py_repeat_bytes(memcpy(to, fill->bytes, fill->size), fill->size, size);
    return to + size;
}

/* The fill is one character. What comes before the text leaves its first `kept` bytes in front. */
static Value padded(const Str *text, size_t kept, const Str *fill, size_t before, size_t after)
{
    size_t size;
    if (__builtin_add_overflow(text->size, tt_array_size(before + after, fill->size), &size))
        size = SIZE_MAX;
    Str *result = py_blank_str(size, text->length + before + after);
    char *end = write_fill(py_copy_bytes(result->bytes, text->bytes, kept), fill, before);
    *write_fill(py_copy_bytes(end, text->bytes + kept, text->size - kept), fill, after) = '\0';
    return py_object(result);
}

static Value str_justify(const Arg *arg)
{
    const Value self = arg[0].value, fill = arg[2].value;
    if (!py_is_str(fill))
        tt_raise(TT_TYPE_ERROR, "The fill character must be a unicode character, not %s", py_type_name(fill));
    if (py_str_length(fill) != 1)
        tt_raise(TT_TYPE_ERROR, "The fill character must be exactly one character long");
    const int64_t width = arg[1].integer, room = room_in(width, self);
    const int64_t left = py_variant(arg) == '<'   ? 0
                         : py_variant(arg) == '>' ? room
                                                  : room / 2 + (room & width & 1);
    return padded(self.object, 0, fill.object, (size_t)left, (size_t)(room - left));
}

static Value str_zero_fill(const Arg *arg)
{
    const Value self = arg[0].value;
    return padded(self.object, py_is_one_of(*py_chars(self), "+-"), PY_NAME("0"),
                  (size_t)room_in(arg[1].integer, self), 0);
}

static Value str_expand_tabs(const Arg *arg)
{
    const Bytes bytes = py_bytes_of(arg[0].value);
    const int64_t tab = arg[1].integer;
    tt_charge(PY_ITEM_WORK * (int64_t)py_size(bytes));
    Text *text = tt_text();
    int64_t column = 0;
    for (const char *cursor = bytes.start; cursor < bytes.end;) {
        const int32_t code = py_read_character(&cursor);
        if (code != '\t')
            py_append_character(text, code);
        else if (tab > 0)
            py_append_fill(text, PY_LITERAL_BYTES(" "), tab - column % tab);
        column = code == '\t' || code == '\n' || code == '\r' ? 0 : column + 1;
    }
    return py_str_from_text(text);
}

typedef struct {
    Value table, key, found;
} Lookup;

static void look_up(void *context)
{
    Lookup *lookup = context;
    lookup->found = py_get_item(lookup->table, lookup->key);
}

/* py_nothing() if the table leaves the character as it is. */
static Value translation(Value table, int32_t code)
{
    if (py_is_exactly(table, &py_dict_type))
        return py_dict_get(table.object, py_int(code));
    Lookup lookup = {table, py_int(code)};
    return py_catch(look_up, &lookup, py_exception_type("LookupError")) ? py_nothing() : lookup.found;
}

static void append_translated(Text *out, Value table, int32_t code)
{
    const PoolMark mark = tt_pool_mark();
    tt_charge(2 * PY_ITEM_WORK);
    const Value to = translation(table, code);
    if (to.tag == PY_INT && (to.integer < 0 || to.integer > PY_LAST_CHARACTER))
        tt_raise(TT_VALUE_ERROR, "character mapping must be in range(0x110000)");
    if (py_is_nothing(to) || to.tag == PY_INT)
        py_append_character(out, py_is_nothing(to) ? code : (int32_t)to.integer);
    else if (py_is_str(to))
        py_append_bytes(out, py_bytes_of(to));
    else if (!py_is_none(to))
        tt_raise(TT_TYPE_ERROR, "character mapping must return integer, None or str");
    tt_pool_release(mark);
}

/* Translates as far as the bytes are known, which a NUL never is. Returns where that ends. */
static const char *append_known(Text *out, const char *bytes, const char known[0x100])
{
    char piece[256];
    for (size_t size = sizeof piece; size == sizeof piece; bytes += size) {
        for (size = 0; size < sizeof piece && (piece[size] = known[(unsigned char)bytes[size]]);)
            size++;
        tt_append_bytes(out, piece, size);
    }
    return bytes;
}

/* As in CPython, the table is asked only once about an ASCII character that it maps to another. */
static Value str_translate(const Arg *arg)
{
    const Bytes bytes = py_bytes_of(arg[0].value);
    tt_charge((int64_t)py_size(bytes));
    Text *text = tt_text();
    char known[0x100] = {0};
    for (const char *cursor = bytes.start; cursor < bytes.end; cursor = append_known(text, cursor, known)) {
        const int32_t code = py_read_character(&cursor);
        const size_t length = text->length;
        append_translated(text, arg[1].value, code);
        if (code > 0 && code < 0x80 && text->length == length + 1)
            known[code] = text->bytes[length];
    }
    return py_str_from_text(text);
}

static Value code_of(Value character)
{
    const char *cursor = py_chars(character);
    return py_int(py_read_character(&cursor));
}

static Value table_from_dict(const Arg *arg)
{
    if (!py_is(arg[0].value, &py_dict_type))
        tt_raise(TT_TYPE_ERROR, "if you give only one argument to maketrans it must be a dict");
    Dict *table = py_dict();
    for (Walk walk = py_walk(arg[0].value); py_step(&walk);) {
        if (py_is_str(walk.item) && py_str_length(walk.item) != 1)
            tt_raise(TT_VALUE_ERROR, "string keys in translate table must be of length 1");
        if (!py_is_str(walk.item) && walk.item.tag != PY_INT)
            tt_raise(TT_TYPE_ERROR, "keys in translate table must be strings or integers");
        py_dict_set(table, py_is_str(walk.item) ? code_of(walk.item) : walk.item,
                    py_get_item(arg[0].value, walk.item));
    }
    return py_object(table);
}

static Value table_from_strings(const Arg *arg)
{
    if (py_str_length(arg[0].value) != py_str_length(arg[1].value))
        tt_raise(TT_VALUE_ERROR, "the first two maketrans arguments must have equal length");
    Dict *table = py_dict();
    const Value replacements = py_iterate(arg[1].value);
    for (Walk walk = py_walk(arg[0].value); py_step(&walk);)
        py_dict_set(table, code_of(walk.item), code_of(py_next(replacements)));
    for (Walk walk = py_walk(arg[2].value); py_step(&walk);)
        py_dict_set(table, code_of(walk.item), py_none());
    return py_object(table);
}

void py_define_str_pieces(Members *members)
{
    static const Binding methods[] = {
        {"join(object self, object iterable, /)", str_join, 0, "The strings in one, with this between them."},
        {"strip(object self, object chars=None, /)", str_strip, 0,
         "A copy without white space, or those characters, at its ends.", PY_BOTH_ENDS},
        {"lstrip(object self, object chars=None, /)", str_strip, 0, "Like strip, at the start only.",
         PY_LEFT_END},
        {"rstrip(object self, object chars=None, /)", str_strip, 0, "Like strip, at the end only.",
         PY_RIGHT_END},
        {"splitlines(object self, /, bool keepends=False)", str_split_lines, 0, "A list of its lines."},
        {"ljust(object self, int width, object fillchar=' ', /)", str_justify, 0, "Padded on the right.",
         '<'},
        {"rjust(object self, int width, object fillchar=' ', /)", str_justify, 0, "Padded on the left.", '>'},
        {"center(object self, int width, object fillchar=' ', /)", str_justify, 0, "Padded on both sides.",
         '^'},
        {"zfill(object self, int width, /)", str_zero_fill, 0, "Padded with zeros, after any sign."},
        {"expandtabs(object self, /, int tabsize=8)", str_expand_tabs, 0, "A copy with spaces for tabs."},
        {"translate(object self, object table, /)", str_translate, 0,
         "A copy with characters mapped by a table."},
        {"maketrans(object x, /)", table_from_dict, PY_STATIC_METHOD, "Makes a table for translate."},
        {"maketrans(str x, str y, str z='', /)", table_from_strings, PY_STATIC_METHOD,
         "Makes a table that maps x's characters to y's and drops z's."},
        {0},
    };
    py_define_functions(members, methods, NULL);
}
