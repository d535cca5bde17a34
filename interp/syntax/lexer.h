/* Cuts source text into tokens. */
#pragma once

#include "interp/syntax.h"

typedef enum {
    FLAW_NONE,
    FLAW_PLAIN,    /* Reported even if the parser stumbles earlier, since it is the likelier cause. */
    FLAW_LAYOUT,   /* Reported only if the parser gets that far. */
    FLAW_UNCLOSED, /* A bracket, which is also blamed for a stumble on a later line. */
} FlawKind;

/* What is wrong with the first TOKEN_ERROR. */
typedef struct {
    FlawKind kind;
    ErrorKind error;
    Span span;
    const char *message;
    bool wants_more; /* More lines could mend it. */
} Flaw;

typedef struct {
    Counted header;
    Token *items;
    size_t count, capacity;
    Flaw flaw;
} Tokens;

Tokens *py_lex(const Source *source, bool with_comments);

/* How a string token opens. */
typedef struct {
    int prefix_size, quote_size;
    char quote;
    bool is_raw, is_bytes, is_formatted;
} Opening;

/* False if no string starts here. */
bool py_read_opening(const char *text, Opening *opening);
