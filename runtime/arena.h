/* Memory for many small things that die together: a syntax tree, a course, a verdict. */
#pragma once

#include <stddef.h>

typedef struct Arena Arena; /* A counted object. */

Arena *tt_arena(void);

/* Zeroed room for `count` items, aligned to 16 bytes. */
void *tt_arena_alloc(Arena *arena, size_t count, size_t item_size) __attribute__((returns_nonnull));
/* A copy of `size` bytes, with a NUL after them. */
void *tt_arena_copy(Arena *arena, const void *bytes, size_t size) __attribute__((returns_nonnull));
/* A copy of the string; NULL for NULL. */
char *tt_arena_string(Arena *arena, const char *string);
/* Keeps a counted object, which may be NULL, for as long as the arena lives. Returns it. */
void *tt_arena_keep(Arena *arena, void *object);
