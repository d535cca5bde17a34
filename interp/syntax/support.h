/* What the parser and the compiler both need. */
#pragma once

#include "interp/syntax.h"

/* Makes room for one more item in an array that lives in an arena, and returns where the array now is. */
void *py_make_room(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_size);

/* Raises an error that points into source code which is not running. */
_Noreturn void py_raise_at(Place place, ErrorKind kind, const char *message);

/* Is told of each SyntaxWarning, unless it is NULL. */
extern void (*py_warn_of_syntax)(Place place, const char *message);
