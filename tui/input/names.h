/* What names mean: completion, signatures and help. Names are only looked up; nothing typed is run. */
#pragma once

#include "interp/interpreter.h"
#include "interp/types.h"

typedef struct {
    size_t start;    /* Of the word that the candidates would replace. */
    Sequence *names; /* Sorted strings; empty if there are none. */
} Completions;

/* For the word that ends at the cursor: a command, an attribute, a keyword argument or a variable. */
Completions completions_at(Interpreter *scope, const char *text, size_t cursor);

typedef struct {
    const char *call; /* "transpose(dim0, dim1)"; NULL if the cursor is in no known call. */
    const char *doc;  /* Or NULL. */
} Signature;

Signature signature_at(Interpreter *scope, const char *text, size_t cursor);

/* Markdown on "view", "torch.cat" or "x.sum". Raises ValueError, with the nearest name, if there is none. */
const char *help_on(Interpreter *scope, const char *name);
