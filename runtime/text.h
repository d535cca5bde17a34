/* Building strings. Every returned string and Text belongs to the pool. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#include "runtime/error.h"
#include "runtime/pool.h"

typedef struct {
    Counted header;
    char *bytes; /* Always ends in a NUL, which `length` leaves out. Moves as the text grows. */
    size_t length, capacity;
} Text;

Text *tt_text(void);
void tt_append(Text *text, const char *string);
void tt_append_bytes(Text *text, const char *bytes, size_t length);
void tt_append_char(Text *text, char byte);
void tt_append_repeated(Text *text, char byte, size_t times);
void tt_appendf(Text *text, const char *format, ...) TT_PRINTF(2);
void tt_vappendf(Text *text, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));
void tt_truncate(Text *text, size_t length); /* Never raises. */

char *tt_format(const char *format, ...) TT_PRINTF(1);
char *tt_substring(const char *start, size_t length);

bool tt_starts_with(const char *string, const char *prefix);
bool tt_ends_with(const char *string, const char *suffix);
bool tt_is_among(const char *word, const char *words); /* The words are separated by spaces. */

/* Whether a byte of UTF-8 is other than the first of its character. */
static inline bool tt_continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* The length of the string's longest start that has at most `most` bytes and splits no character. */
size_t tt_whole_length(const char *string, size_t most);

/* A copy that is safe to show: valid UTF-8 in which every control character other than newline and tab,
 * and every character that reorders text, is spelt out as an escape such as \x1b. */
char *tt_printable(const char *string);

/* Finds the name that a misspelt one most likely meant. Start from {.wanted = name}, offer each candidate,
 * and read `best`, which stays NULL unless one is close. Never raises. */
typedef struct {
    const char *wanted, *best;
    size_t distance;
} NearestName;

void tt_consider_name(NearestName *nearest, const char *candidate);
