/* Which of the learner's tensors share a storage, and where in it their elements lie. All of it is pooled. */
#pragma once

#include "tui/panels/pictures.h"

enum { MOST_SHARERS = 6, MOST_STORAGES = 3 };

typedef struct {
    const char *name;
    const Tensor *tensor;
    bool is_code; /* The name can be indexed, and is no description. */
} Sharer;

typedef struct {
    Sharer sharers[MOST_SHARERS]; /* At least one, oldest first. */
    int count;
    const Sharer *focus; /* The one that the code was about. */
    const Event *copier; /* The step that copied it from the storage before it in the list, or NULL. */
} Sharing;

typedef struct {
    Sharing items[MOST_STORAGES];
    int count;
    const Event *subject; /* May be NULL. */
} Sharings;

/* The storage of what the code gave or failed on, the one that it was copied from, and those written to. */
const Sharings *sharings_of(const Pictures *pictures);

/* The index of an element at that position of the storage; false if t has none there. */
bool index_at(const Tensor *t, int64_t position, Shape *index);
