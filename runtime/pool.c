#include "runtime/pool.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/blocks.h"
#include "runtime/error.h"
#include "runtime/memory.h"

enum { MAX_DESTROY_DEPTH = 64, FIRST_POOL_CAPACITY = 256 };

Counted **tt_pool;
PoolMark tt_pool_top, tt_pool_capacity;

static int destroy_depth;
static Counted *waiting_for_destruction; /* Chained through `references`, which is free by then. */

void tt_pool_grow(void)
{
    const size_t capacity = tt_pool_capacity ? tt_pool_capacity * 2 : FIRST_POOL_CAPACITY;
    Counted **grown = realloc(tt_pool, capacity * sizeof(Counted *));
    if (!grown)
        tt_raise(TT_MEMORY_ERROR, "%s", "");
    tt_pool = grown;
    tt_pool_capacity = capacity;
}

/* Apart, so that the usual path makes no call and saves no register. */
__attribute__((noinline)) void *tt_new_unusual(size_t size, void (*finalize)(void *object))
{
    tt_pool_reserve();
    return pool_new(tt_alloc(size), finalize);
}

void *tt_new_uninitialised(size_t size, void (*finalize)(void *object))
{
    return tt_new_in_line(size, finalize);
}

__attribute__((noinline)) static void destroy_waiting(void)
{
    while (waiting_for_destruction) {
        Counted *next = waiting_for_destruction;
        waiting_for_destruction = (Counted *)next->references;
        next->references = 0;
        next->finalize(next);
        give_back(next);
    }
}

void tt_destroy(Counted *object)
{
    if (object->finalize) {
        if (destroy_depth == MAX_DESTROY_DEPTH) {
            object->references = (intptr_t)waiting_for_destruction;
            waiting_for_destruction = object;
            return;
        }
        destroy_depth++;
        object->finalize(object);
        if (waiting_for_destruction && destroy_depth == 1)
            destroy_waiting();
        destroy_depth--;
    }
    give_back(object);
}

void tt_pool_drop_to(PoolMark mark)
{
    while (tt_pool_top > mark)
        tt_drop(tt_pool[--tt_pool_top]);
}

void *tt_pool_release_except(PoolMark mark, void *survivor)
{
    if (tt_pool_top == mark)
        return survivor; /* Whatever kept it alive before the mark still does. */
    tt_pool_claim(mark, survivor);
    tt_pool_release(mark);
    if (survivor)
        tt_pool_adopt(survivor);
    return survivor;
}

typedef struct {
    Counted header;
    alignas(16) char bytes[];
} Scratch;

void *tt_scratch(size_t count, size_t item_size)
{
    const size_t size = tt_array_size(count, item_size);
    Scratch *scratch = tt_new_uninitialised(size > SIZE_MAX / 2 ? size : sizeof(Scratch) + size, NULL);
    return scratch->bytes;
}

void *tt_scratch_zeroed(size_t count, size_t item_size)
{
    return memset(tt_scratch(count, item_size), 0, count * item_size);
}

typedef struct {
    Counted header;
    void (*cleanup)(void *resource);
    void *resource;
} Deferred;

static void run_deferred(void *object)
{
    const Deferred *deferred = object;
    deferred->cleanup(deferred->resource);
}

static void pool_deferred(void *context)
{
    const Deferred *wanted = context;
    Deferred *deferred = tt_new_uninitialised(sizeof(Deferred), run_deferred);
    deferred->cleanup = wanted->cleanup;
    deferred->resource = wanted->resource;
}

void tt_defer(void (*cleanup)(void *resource), void *resource)
{
    const Error *error = tt_try(pool_deferred, &(Deferred){.cleanup = cleanup, .resource = resource});
    if (error) {
        cleanup(resource);
        tt_reraise(error);
    }
}
