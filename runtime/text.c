#include "runtime/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

#include "runtime/memory.h"

enum { FIRST_CAPACITY = 112 };

/* A text starts in its object's own block, and moves to one that it must free when it outgrows that. */

static void finalize_moved_text(void *object)
{
    tt_free(((Text *)object)->bytes);
}

Text *tt_text(void)
{
    Text *text = tt_new_uninitialised(sizeof(Text) + FIRST_CAPACITY, NULL);
    text->bytes = (char *)(text + 1);
    text->capacity = FIRST_CAPACITY;
    tt_truncate(text, 0);
    return text;
}

__attribute__((noinline)) static void move_text(Text *text, size_t extra)
{
    const size_t needed = extra > SIZE_MAX / 2 ? extra : text->length + extra + 1;
    char *moved = tt_grow(NULL, &text->capacity, needed, 1);
    memcpy(moved, text->bytes, text->length);
    if (text->header.finalize)
        finalize_moved_text(text);
    text->header.finalize = finalize_moved_text;
    text->bytes = moved;
}

/* Lengthens the text, and returns where the new bytes go. */
static inline char *extend(Text *text, size_t extra)
{
    if (TT_RARELY(extra >= text->capacity - text->length))
        move_text(text, extra);
    char *end = text->bytes + text->length;
    tt_truncate(text, text->length + extra);
    return end;
}

void tt_truncate(Text *text, size_t length)
{
    text->length = length;
    text->bytes[length] = '\0';
}

void tt_append_bytes(Text *text, const char *bytes, size_t length)
{
    char *end = extend(text, length);
    if (length > 3) {
        memcpy(end, bytes, length);
    } else if (length > 0) { /* Most pieces are this short, and not worth a call. */
        end[0] = bytes[0];
        end[length / 2] = bytes[length / 2];
        end[length - 1] = bytes[length - 1];
    }
}

void tt_append(Text *text, const char *string)
{
    tt_append_bytes(text, string, strlen(string));
}

void tt_append_char(Text *text, char byte)
{
    *extend(text, 1) = byte;
}

void tt_append_repeated(Text *text, char byte, size_t times)
{
    memset(extend(text, times), byte, times);
}

void tt_vappendf(Text *text, const char *format, va_list arguments)
{
    char short_result[256];
    va_list again;
    va_copy(again, arguments);
    const int length = vsnprintf(short_result, sizeof short_result, format, again);
    va_end(again);

    if (length < 0)
        tt_raise(TT_MEMORY_ERROR, "%s", "");
    if ((size_t)length < sizeof short_result)
        tt_append_bytes(text, short_result, (size_t)length);
    else
        vsnprintf(extend(text, (size_t)length), (size_t)length + 1, format, arguments);
}

void tt_appendf(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tt_vappendf(text, format, arguments);
    va_end(arguments);
}

char *tt_format(const char *format, ...)
{
    Text *text = tt_text();
    va_list arguments;
    va_start(arguments, format);
    tt_vappendf(text, format, arguments);
    va_end(arguments);
    return text->bytes;
}

char *tt_substring(const char *start, size_t length)
{
    char *copy = tt_scratch(length + 1, 1);
    memcpy(copy, start, length);
    copy[length] = '\0';
    return copy;
}

bool tt_starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool tt_ends_with(const char *string, const char *suffix)
{
    const size_t length = strlen(string), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(string + length - suffix_length, suffix) == 0;
}

bool tt_is_among(const char *word, const char *words)
{
    const size_t length = strlen(word);
    for (const char *found = words; length && (found = strchr(found, *word)); found++)
        if ((found == words || found[-1] == ' ') && strncmp(found, word, length) == 0 &&
            (!found[length] || found[length] == ' '))
            return true;
    return false;
}

size_t tt_whole_length(const char *string, size_t most)
{
    size_t length = strnlen(string, most);
    while (length > 0 && tt_continues_character(string[length]))
        length--;
    return length;
}

static bool is_unsafe_to_show(utf8proc_int32_t code)
{
    const bool reorders = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    const bool is_control = code < ' ' || (code >= 0x7f && code < 0xa0);
    return reorders || code == 0xfffe || code == 0xffff || (is_control && code != '\n' && code != '\t');
}

char *tt_printable(const char *string)
{
    Text *text = tt_text();
    for (;;) {
        const char *plain = string;
        while (*string >= ' ' && *string <= '~')
            string++;
        tt_append_bytes(text, plain, (size_t)(string - plain));
        if (!*string)
            return text->bytes;
        utf8proc_int32_t code = 0;
        const utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)string, -1, &code);
        if (size < 0)
            tt_appendf(text, "\\x%02x", (unsigned char)*string);
        else if (is_unsafe_to_show(code))
            tt_appendf(text, code < 0x100 ? "\\x%02x" : "\\u%04x", (unsigned)code);
        else
            tt_append_bytes(text, string, (size_t)size);
        string += size < 0 ? 1 : size;
    }
}

enum { LONGEST_NAME = 63, EDIT_COST = 2, CASE_COST = 1 };

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t replacement_cost(char a, char b)
{
    if (a == b)
        return 0;
    return tolower((unsigned char)a) == tolower((unsigned char)b) ? CASE_COST : EDIT_COST;
}

/* Swapping two neighbours is one edit, since that is the commonest slip. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t rows[3][LONGEST_NAME + 1];
    for (size_t i = 0; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                row[j] = (i + j) * EDIT_COST;
                continue;
            }
            row[j] = smaller(smaller(above[j], row[j - 1]) + EDIT_COST,
                             above[j - 1] + replacement_cost(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = smaller(row[j], two_above[j - 2] + EDIT_COST);
        }
    }
    return rows[a_length % 3][b_length];
}

void tt_consider_name(NearestName *nearest, const char *candidate)
{
    const size_t wanted_length = strlen(nearest->wanted), length = strlen(candidate);
    if (wanted_length > LONGEST_NAME || length > LONGEST_NAME)
        return;
    const size_t close = (wanted_length + length + 3) * EDIT_COST / 6; /* A third of the letters. */
    const size_t most = nearest->best ? smaller(close, nearest->distance - 1) : close;
    const size_t length_gap = length > wanted_length ? length - wanted_length : wanted_length - length;
    if (length_gap * EDIT_COST > most)
        return;
    const size_t distance = edit_distance(nearest->wanted, wanted_length, candidate, length);
    if (distance > 0 && distance <= most) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}
