#include "runtime/pool.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/error.h"
#include "runtime/memory.h"

enum { MAX_DESTROY_DEPTH = 64, FIRST_POOL_CAPACITY = 256 };

PoolMark tt_pool_top;
static Counted **pool;
static size_t pool_capacity;

static int destroy_depth;
static Counted *waiting_for_destruction; /* Chained through `references`, which is free by then. */

static inline void reserve_slot(void)
{
    if (tt_pool_top < pool_capacity)
        return;
    const size_t capacity = pool_capacity ? pool_capacity * 2 : FIRST_POOL_CAPACITY;
    Counted **grown = realloc(pool, capacity * sizeof(Counted *));
    if (!grown)
        tt_raise(TT_MEMORY_ERROR, "%s", "");
    pool = grown;
    pool_capacity = capacity;
}

void *tt_new_uninitialised(size_t size, void (*finalize)(void *object))
{
    reserve_slot();
    Counted *object = tt_alloc(size);
    *object = (Counted){.references = 1, .finalize = finalize};
    pool[tt_pool_top++] = object;
    return object;
}

void *tt_new(size_t size, void (*finalize)(void *object))
{
    Counted *object = tt_new_uninitialised(size, finalize);
    memset(object + 1, 0, size - sizeof(Counted));
    return object;
}

void tt_destroy(Counted *object)
{
    if (!object->finalize) {
        tt_free(object);
        return;
    }
    if (destroy_depth == MAX_DESTROY_DEPTH) {
        object->references = (intptr_t)waiting_for_destruction;
        waiting_for_destruction = object;
        return;
    }
    destroy_depth++;
    object->finalize(object);
    tt_free(object);
    while (destroy_depth == 1 && waiting_for_destruction) {
        Counted *next = waiting_for_destruction;
        waiting_for_destruction = (Counted *)next->references;
        next->references = 0;
        next->finalize(next);
        tt_free(next);
    }
    destroy_depth--;
}

void *tt_pool_share(void *object)
{
    if (!object)
        return NULL;
    reserve_slot();
    pool[tt_pool_top++] = tt_keep(object);
    return object;
}

void tt_pool_drop_to(PoolMark mark)
{
    while (tt_pool_top > mark)
        tt_drop(pool[--tt_pool_top]);
}

void *tt_pool_release_except(PoolMark mark, void *survivor)
{
    if (tt_pool_top == mark)
        return survivor; /* Whatever kept it alive before the mark still does. */
    tt_keep(survivor);
    tt_pool_drop_to(mark);
    if (survivor)
        pool[tt_pool_top++] = survivor;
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
