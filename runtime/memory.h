/* The counted allocator.
 * Past the memory budget a function raises TT_LIMIT, and MemoryError when the system has no more. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TT_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Aligned to 16 bytes, and to 64 from 1 KiB up. */
void *tt_alloc(size_t size) __attribute__((malloc, returns_nonnull));
void *tt_alloc_zeroed(size_t size) __attribute__((malloc, returns_nonnull));
/* Accepts NULL. Leaves the block as it was if it raises. */
void *tt_realloc(void *block, size_t size) __attribute__((returns_nonnull));
void tt_free(void *block); /* Accepts NULL. Never raises. */

/* count * size, or SIZE_MAX, which every allocation refuses, if that overflows. */
size_t tt_array_size(size_t count, size_t size);

/* Makes room for `needed` items in a block that has room for *capacity, and returns where it now is. */
void *tt_grow(void *items, size_t *capacity, size_t needed, size_t item_size);

/* Zeroed memory for a table that is built once and lasts as long as the process. It is outside every
 * budget, so that a verdict does not depend on which program needed the table first. */
void *tt_alloc_permanent(size_t size) __attribute__((malloc, returns_nonnull));
int64_t tt_permanent_bytes(void);

/* Counts memory that was obtained elsewhere, such as on a device. Only tt_count_bytes raises. */
void tt_count_bytes(size_t size);
void tt_uncount_bytes(size_t size);

int64_t tt_bytes_in_use(void);
int64_t tt_shortages(void); /* How often the system has had no more. */

/* For fault injection: the nth allocation from now raises MemoryError. 0 turns that off.
 * Returns how many were still to go of the previous count. */
int64_t tt_fail_allocation(int64_t nth);
/* While this is on, that allocation succeeds, and asks for Ctrl-C. */
void tt_interrupt_instead_of_failing(bool interrupts);
