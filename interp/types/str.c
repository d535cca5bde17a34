/* str: its storage, operators, indexing and repr. Its methods are in the other str_ files. */
#include "interp/types/str.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#include "interp/types/format.h"
#include "interp/types/number.h"
#include "runtime/blocks.h"

size_t py_count_characters(const char *bytes, size_t size)
{
    const uint64_t top_bits = 0x8080808080808080;
    size_t count = 0, i = 0;
    for (; i + sizeof top_bits <= size; i += sizeof top_bits) {
        const uint64_t word = py_word_at(bytes + i), starts = (~word | word << 1) & top_bits;
        count += (starts >> 7) * (top_bits >> 7) >> 56; /* The top byte gathers the sum of all eight. */
    }
    for (; i < size; i++)
        count += !tt_continues_character(bytes[i]);
    return count;
}

Str *py_blank_str(size_t size, size_t length)
{
    Str *str = tt_new_in_line(size > SIZE_MAX / 2 ? size : sizeof(Str) + size + 1, NULL);
    str->header.face = &py_str_type;
    str->size = size;
    str->length = length;
    str->hash = 0;
    str->bookmark.index = str->bookmark.offset = 0;
    str->interned = false;
    str->bytes[size] = '\0';
    py_charge_bytes(size);
    return str;
}

Value py_characters[0x80];

static inline Value shared_character(char code)
{
    Value *shared = &py_characters[(int)code];
    if (TT_RARELY(py_is_nothing(*shared)))
        *shared = py_object(py_name_sized((const char[]){code}, 1));
    return py_object(shared->object);
}

void py_share_characters(void)
{
    static size_t made;
    for (; made < TT_COUNT(py_characters); made++)
        shared_character((char)made);
}

/* The empty string and single ASCII characters are made once. */
static inline Value make_str(const char *bytes, size_t size, size_t length)
{
    if (size == 0)
        return py_object(PY_NAME(""));
    if (size == 1 && (unsigned char)*bytes < 0x80)
        return shared_character(*bytes);
    Str *str = py_blank_str(size, length);
    memcpy(str->bytes, bytes, size);
    return py_object(str);
}

Value py_str_sized(const char *bytes, size_t size)
{
    return make_str(bytes, size, py_count_characters(bytes, size));
}

Value py_str(const char *text)
{
    return py_str_sized(text, strlen(text));
}

Value py_substring(const Str *whole, Bytes part)
{
    const size_t size = py_size(part);
    if (size == whole->size)
        return py_pooled(py_object(whole));
    if (size <= 1)
        return make_str(part.start, size, size);
    Str *str = py_blank_str(size, py_is_ascii(whole) ? size : py_count_characters(part.start, size));
    *py_copy_bytes(str->bytes, part.start, size) = '\0';
    return py_object(str);
}

Value py_str_of_character(int32_t code)
{
    if (code < 0x80)
        return shared_character((char)code);
    utf8proc_uint8_t bytes[4];
    return make_str((const char *)bytes, (size_t)utf8proc_encode_char(code, bytes), 1);
}

void py_append_character(Text *out, int32_t code)
{
    utf8proc_uint8_t bytes[4];
    tt_append_bytes(out, (const char *)bytes, (size_t)utf8proc_encode_char(code, bytes));
}

void py_append_bytes(Text *out, Bytes bytes)
{
    py_charge_bytes(py_size(bytes));
    tt_append_bytes(out, bytes.start, py_size(bytes));
}

/* utf8proc's decoder refuses surrogates, which a Python string may hold. */
int32_t py_read_wide_character(const char **cursor)
{
    const unsigned char lead = (unsigned char)*(*cursor)++;
    uint32_t code = lead & (lead >= 0xf0 ? 0x07 : lead >= 0xe0 ? 0x0f : 0x1f);
    while (tt_continues_character(**cursor))
        code = code << 6 | (*(*cursor)++ & 0x3f);
    return code <= PY_LAST_CHARACTER ? (int32_t)code : 0xfffd;
}

static const char *skip_characters(const char *cursor, int64_t count, const Str *str)
{
    for (; count > 0 && cursor < str->bytes + str->size; count--)
        while (tt_continues_character(*++cursor)) {
        }
    for (; count < 0 && cursor > str->bytes; count++)
        py_read_character_back(&cursor, str->bytes);
    return cursor;
}

/* The charge takes no account of the bookmark, which an earlier run may have left in a constant. */
const char *py_character_at(const Str *str, int64_t index)
{
    const int64_t length = (int64_t)str->length;
    if (index >= length)
        return str->bytes + str->size;
    if (py_is_ascii(str))
        return str->bytes + index;
    const int64_t from_end = index <= length / 2 ? index : index - length,
                  from_mark = index - str->bookmark.index;
    tt_charge(llabs(from_end));
    const char *found = llabs(from_mark) < llabs(from_end)
                            ? skip_characters(str->bytes + str->bookmark.offset, from_mark, str)
                            : skip_characters(str->bytes + (from_end < 0 ? str->size : 0), from_end, str);
    if (str->size <= UINT32_MAX) {
        ((Str *)str)->bookmark.index = (uint32_t)index;
        ((Str *)str)->bookmark.offset = (uint32_t)(found - str->bytes);
    }
    return found;
}

__attribute__((noinline)) static const char *search_far(Bytes bytes, Bytes wanted)
{
    const char *found = memmem(bytes.start, py_size(bytes), wanted.start, py_size(wanted));
    tt_charge(PY_ITEM_WORK + 2 * ((found ? found : bytes.end) - bytes.start + (int64_t)py_size(wanted)));
    return found;
}

/* What is wanted is usually found, or missed, sooner than the library could set up its search for it. */
const char *py_find_bytes(Bytes bytes, Bytes wanted)
{
    enum { NEARBY = 4, FEW_TRIES = 8, FEW_BYTES = 8 };
    const size_t size = py_size(wanted);
    if (size == 0 || size > FEW_BYTES)
        return search_far(bytes, wanted);
    for (int tries = 0; tries < FEW_TRIES; tries++, bytes.start++) {
        const char *from = bytes.start;
        while (bytes.start < bytes.end && bytes.start < from + NEARBY && *bytes.start != *wanted.start)
            bytes.start++;
        if (bytes.start == from + NEARBY)
            bytes.start = memchr(bytes.start, *wanted.start, py_size(bytes)) ?: bytes.end;
        tt_charge(PY_ITEM_WORK + (bytes.start - from) / 4);
        if (py_size(bytes) < size)
            return NULL;
        size_t same = 1;
        while (same < size && bytes.start[same] == wanted.start[same])
            same++;
        if (same == size)
            return bytes.start;
    }
    return search_far(bytes, wanted);
}

int py_str_order(const Str *a, const Str *b)
{
    if (*a->bytes != *b->bytes)
        return (unsigned char)*a->bytes - (unsigned char)*b->bytes;
    const size_t shared = a->size < b->size ? a->size : b->size;
    py_charge_bytes(shared);
    const int order = memcmp(a->bytes, b->bytes, shared);
    return order ? order : (a->size > b->size) - (a->size < b->size);
}

static Value concatenate(const Str *a, const Str *b)
{
    Str *joined = py_blank_str(a->size + b->size, a->length + b->length);
    *py_copy_bytes(py_copy_bytes(joined->bytes, a->bytes, a->size), b->bytes, b->size) = '\0';
    return py_object(joined);
}

static Value repeat(const Str *str, Value factor)
{
    size_t times = 0;
    if (!py_repeat_count(factor, &times))
        return py_nothing();
    if (times <= 1)
        return times ? py_pooled(py_object(str)) : py_str("");
    Str *result = py_blank_str(tt_array_size(str->size, times), str->length * times);
    memcpy(result->bytes, str->bytes, str->size);
    py_repeat_bytes(result->bytes, str->size, result->size);
    return py_object(result);
}

static Value str_binary(BinaryOp op, Value left, Value right)
{
    if (op == PY_MULTIPLY)
        return py_is_str(left) ? repeat(left.object, right) : repeat(right.object, left);
    if (op == PY_MODULO && py_is_str(left))
        return py_format_percent(left, right);
    if (!py_is_str(left) || !py_is_str(right))
        return py_nothing();
    if (op == PY_ADD)
        return concatenate(left.object, right.object);
    return py_is_comparison(op) ? py_compared(op, py_str_order(left.object, right.object)) : py_nothing();
}

static Value slice_of(const Str *str, Selection picked)
{
    if (picked.count == 0)
        return py_str("");
    const char *cursor = py_character_at(str, picked.start);
    if (picked.step == 1)
        return py_substring(str, (Bytes){cursor, py_character_at(str, picked.stop)});
    tt_charge(picked.count);
    if (py_is_ascii(str)) {
        Str *result = py_blank_str((size_t)picked.count, (size_t)picked.count);
        for (int64_t i = 0; i < picked.count; i++)
            result->bytes[i] = cursor[i * picked.step];
        return py_object(result);
    }
    tt_charge(picked.count > 1 ? picked.count * llabs(picked.step) : 0);
    Text *text = tt_text();
    for (int64_t i = 0; i < picked.count; i++) {
        cursor = skip_characters(cursor, i ? picked.step : 0, str);
        py_append_bytes(text, (Bytes){cursor, skip_characters(cursor, 1, str)});
    }
    return py_str_from_text(text);
}

static Value str_get_item(Value self, Value key)
{
    const Str *str = self.object;
    const int64_t length = (int64_t)str->length;
    if (py_is_exactly(key, &py_slice_type))
        return slice_of(str, py_select(key.object, length));
    int64_t index = key.integer;
    if (key.tag != PY_INT && !py_subscript(key, &index))
        tt_raise(TT_TYPE_ERROR, "string indices must be integers, not '%s'", py_type_name(key));
    if (index < -length || index >= length)
        tt_raise(TT_INDEX_ERROR, "string index out of range");
    const char *start = py_character_at(str, py_from_end(index, length));
    return make_str(start, py_is_ascii(str) ? 1 : (size_t)(skip_characters(start, 1, str) - start), 1);
}

static bool str_contains(Value self, Value item)
{
    if (!py_is_str(item))
        tt_raise(TT_TYPE_ERROR, "'in <string>' requires string as left operand, not %s", py_type_name(item));
    const Str *text = self.object, *wanted = item.object;
    if (wanted->size == 1 && text->size <= PY_SHORT_STR_SIZE) /* It has no branch to guess wrongly. */
        return memchr(text->bytes, wanted->bytes[0], text->size);
    return py_find_bytes(py_bytes_of(self), py_bytes_of(item));
}

/* The cursor's position is a byte offset into its source. */
static Value next_character(Value self)
{
    Cursor *cursor = self.object;
    const Bytes bytes = py_bytes_of(cursor->source);
    const char *start = bytes.start + cursor->position, *end = start;
    if (start >= bytes.end)
        return py_nothing();
    const int32_t code = py_read_character(&end);
    cursor->position = end - bytes.start;
    return TT_USUALLY(code < 0x80) ? shared_character((char)code) : make_str(start, (size_t)(end - start), 1);
}

static Value str_iterate(Value self)
{
    static Type ascii_iterator = PY_ITERATOR_TYPE("str_ascii_iterator", .next = next_character);
    static Type iterator = PY_ITERATOR_TYPE("str_iterator", .next = next_character);
    return py_object(py_cursor(py_is_ascii(self.object) ? &ascii_iterator : &iterator, self, py_nothing()));
}

static void append_code_escape(Text *out, int32_t code)
{
    tt_charge(8 * PY_ITEM_WORK);
    tt_appendf(out, code < 0x100 ? "\\x%02x" : code < 0x10000 ? "\\u%04x" : "\\U%08x", (unsigned)code);
}

static void append_escape(Text *out, int32_t code)
{
    static const char escaped[] = "\t\n\r\\'", letters[] = "tnr\\'";
    const char *known = code > 0 && code < 0x80 ? strchr(escaped, code) : NULL;
    if (known)
        tt_append_bytes(out, (const char[]){'\\', letters[known - escaped]}, 2);
    else
        append_code_escape(out, code);
}

static void str_repr(Text *out, Value self)
{
    const Bytes bytes = py_bytes_of(self);
    const size_t size = py_size(bytes);
    tt_charge(2 * (int64_t)size);
    const char quote = memchr(bytes.start, '\'', size) && !memchr(bytes.start, '"', size) ? '"' : '\'';
    tt_append_char(out, quote);
    const char *copied = bytes.start;
    for (const char *cursor = bytes.start; cursor < bytes.end;) {
        const char *start = cursor;
        const int32_t code = py_read_character(&cursor);
        if (code != quote && code != '\\' && py_is_printable(code))
            continue;
        py_append_bytes(out, (Bytes){copied, start});
        append_escape(out, code);
        copied = cursor;
    }
    py_append_bytes(out, (Bytes){copied, bytes.end});
    tt_append_char(out, quote);
}

void py_append_ascii(Text *out, Value value)
{
    for (const char *cursor = py_repr(value); *cursor;) {
        const int32_t code = py_read_character(&cursor);
        if (code < 0x80)
            tt_append_char(out, (char)code);
        else
            append_code_escape(out, code);
    }
}

static void str_str(Text *out, Value self)
{
    py_append_bytes(out, py_bytes_of(self));
}

static uint64_t str_hash(Value self)
{
    return py_str_hash(self.object);
}

/* The digits go straight to their place: reading back bytes that were just written one by one stalls. */
static Value decimal_str(uint64_t magnitude)
{
    size_t size = 0;
    for (uint64_t rest = magnitude; rest; rest /= 10)
        size++;
    Str *str = py_blank_str(size, size);
    py_write_digits(str->bytes + size, magnitude, 10);
    return py_object(str);
}

Value py_to_str(Value value)
{
    if (py_is_str(value))
        return py_pooled(value);
    if (value.tag == PY_INT && value.integer >= 0)
        return value.integer < 10 ? shared_character((char)('0' + value.integer))
                                  : decimal_str((uint64_t)value.integer);
    Text *text = tt_text();
    py_append_str(text, value);
    return py_str_from_text(text);
}

static Value convert_to_str(const Arg *arg)
{
    if (!py_is_nothing(arg[1].value) || !py_is_nothing(arg[2].value))
        tt_unsupported("decoding bytes with str()");
    return py_to_str(arg[0].value);
}

static Value construct_str(Type *type, const Call *call)
{
    static Constructor constructor = {
        {"str(object object='', str encoding=..., str errors=...)", convert_to_str}};
    return py_construct(&constructor, call);
}

static void define_str(Members *members)
{
    py_define_str_searches(members);
    py_define_str_pieces(members);
    py_define_str_letters(members);
    py_define_str_format(members);
}

Type py_str_type = {
    .header = PY_STATIC_TYPE,
    .name = "str",
    .doc = "Text. str(x) gives what print(x) would show.",
    .define = define_str,
    .slots = {.construct = construct_str,
              .repr = str_repr,
              .str = str_str,
              .format = py_format_str,
              .hash = str_hash,
              .binary = str_binary,
              .length = py_str_length,
              .get_item = str_get_item,
              .contains = str_contains,
              .iterate = str_iterate},
};
