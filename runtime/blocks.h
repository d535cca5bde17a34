/* The allocator's usual path, which the pool inlines too. Outside the runtime, use only tt_new_in_line. */
#pragma once

#include <stdbool.h>

#include "runtime/budget.h"
#include "runtime/pool.h"

/* A sanitizer only sees a use after free if the block really goes back. */
#if defined(__SANITIZE_ADDRESS__) || defined(FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
static const bool recycles = false;
#else
static const bool recycles = true;
#endif

enum { SMALL_STEP = 16, SMALL_LIMIT = 1024, SPARE_STEPS_OF_A_SIZE = (1 << 20) / SMALL_STEP };

/* Stands just before each block. */
typedef struct Header {
    union {
        size_t size;         /* As asked for, while the block is in use. */
        struct Header *next; /* While it is a spare small block. */
    };
    union {
        size_t capacity;    /* Of a block that is not small. */
        size_t spare_steps; /* The room in a spare small block and those after it. */
    };
} Header;

typedef struct {
    int64_t bytes_in_use;
    int64_t allocations_until_failure;
    Header *spare_small[SMALL_LIMIT / SMALL_STEP + 1]; /* Freed blocks, by their size in steps. */
} Heap;

extern Heap tt_heap;

void *tt_alloc_unusual(size_t size) __attribute__((malloc, returns_nonnull));
void tt_free_unusual(Header *header);

static inline size_t steps_in(size_t size)
{
    return (size + SMALL_STEP - 1) / SMALL_STEP;
}

/* NULL if it takes tt_alloc_unusual. Never raises. */
static inline void *take_spare(size_t size)
{
    if (size >= SMALL_LIMIT)
        return NULL;
    Header **spares = &tt_heap.spare_small[steps_in(size)], *header = *spares;
    const int64_t in_use = tt_heap.bytes_in_use + (int64_t)size;
    if (__builtin_expect(!header || in_use > tt_meter.memory_ceiling || tt_heap.allocations_until_failure, 0))
        return NULL;
    *spares = header->next;
    header->size = size;
    tt_heap.bytes_in_use = in_use;
    return header + 1;
}

static inline void *pool_new(Counted *object, void (*finalize)(void *object))
{
    *object = (Counted){.references = 1, .finalize = finalize};
    tt_pool_adopt(object);
    return object;
}

void *tt_new_unusual(size_t size, void (*finalize)(void *object)) __attribute__((returns_nonnull));

/* tt_new_uninitialised without a call, for the few kinds of object that programs make most. */
static inline __attribute__((always_inline)) void *tt_new_in_line(size_t size, void (*finalize)(void *object))
{
    Counted *spare = tt_pool_top < tt_pool_capacity ? take_spare(size) : NULL;
    return TT_USUALLY(spare) ? pool_new(spare, finalize) : tt_new_unusual(size, finalize);
}

static inline void give_back(void *block)
{
    Header *header = (Header *)block - 1;
    tt_heap.bytes_in_use -= (int64_t)header->size;
    if (recycles && header->size < SMALL_LIMIT) {
        const size_t steps = steps_in(header->size);
        Header *next = tt_heap.spare_small[steps];
        const size_t spare_steps = 1 + steps + (next ? next->spare_steps : 0);
        if (spare_steps <= SPARE_STEPS_OF_A_SIZE) {
            *header = (Header){.next = next, .spare_steps = spare_steps};
            tt_heap.spare_small[steps] = header;
            return;
        }
    }
    tt_free_unusual(header);
}
