#include "runtime/arena.h"

#include <stdalign.h>
#include <string.h>

#include "runtime/memory.h"
#include "runtime/pool.h"

enum { ALIGNMENT = 16, FIRST_CHUNK = 960, LARGEST_CHUNK = 32 << 10 };

typedef struct Chunk {
    struct Chunk *previous;
    alignas(ALIGNMENT) char bytes[];
} Chunk;

typedef struct Kept {
    struct Kept *previous;
    void *object;
} Kept;

struct Arena {
    Counted header;
    Chunk *chunk;
    size_t used, capacity;
    Kept *kept;
};

static void finalize_arena(void *object)
{
    Arena *arena = object;
    for (const Kept *kept = arena->kept; kept; kept = kept->previous)
        tt_drop(kept->object);
    while (arena->chunk) {
        Chunk *previous = arena->chunk->previous;
        tt_free(arena->chunk);
        arena->chunk = previous;
    }
}

Arena *tt_arena(void)
{
    return tt_new(sizeof(Arena), finalize_arena);
}

static void add_chunk(Arena *arena, size_t needed)
{
    size_t capacity = arena->chunk ? arena->capacity * 2 : FIRST_CHUNK;
    if (capacity > LARGEST_CHUNK)
        capacity = LARGEST_CHUNK;
    if (capacity < needed)
        capacity = needed;
    Chunk *chunk = tt_alloc(capacity > SIZE_MAX / 2 ? capacity : sizeof(Chunk) + capacity + ALIGNMENT);
    chunk->previous = arena->chunk;
    arena->chunk = chunk;
    arena->used = 0;
    arena->capacity = (capacity + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

void *tt_arena_alloc(Arena *arena, size_t count, size_t item_size)
{
    const size_t size = tt_array_size(count, item_size);
    if (!arena->chunk || size > arena->capacity - arena->used)
        add_chunk(arena, size);
    char *start = arena->chunk->bytes + arena->used;
    arena->used += (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return memset(start, 0, size);
}

void *tt_arena_copy(Arena *arena, const void *bytes, size_t size)
{
    void *copy = tt_arena_alloc(arena, size + 1, 1);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *tt_arena_string(Arena *arena, const char *string)
{
    return string ? tt_arena_copy(arena, string, strlen(string)) : NULL;
}

void *tt_arena_keep(Arena *arena, void *object)
{
    Kept *kept = tt_arena_alloc(arena, 1, sizeof(Kept));
    *kept = (Kept){.previous = arena->kept, .object = tt_keep(object)};
    arena->kept = kept;
    return object;
}
