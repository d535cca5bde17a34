/* Shapes one above another, with the sizes that must agree in one column. */
#pragma once

#include "engine/tensor.h"
#include "tui/lines.h"

enum { MOST_ALIGNED = 16, MOST_ALIGNED_DIMS = TT_MAX_DIMS + 1 };

/* In place of a size. */
enum {
    SIZE_MISSING = -1, /* The tensor lacks that dimension, and counts as having size 1 there. */
    SIZE_BLANK = -2,   /* The column is not about it. */
};

typedef struct {
    const char *name;
    Ints shape;
    int64_t sizes[MOST_ALIGNED_DIMS];
    Role role;
    const char *note; /* May be NULL. */
} AlignedRow;

typedef enum {
    MUST_BROADCAST,
    MUST_FIT_FIRST, /* Only the later rows may stretch. */
    MUST_MATCH,
    MUST_NOTHING,
} ColumnRule;

typedef struct {
    AlignedRow rows[MOST_ALIGNED];
    int count;
    struct {
        const char *title; /* NULL for "dim N". */
        ColumnRule rule;
    } columns[MOST_ALIGNED_DIMS];
    int column_count;
    AlignedRow result; /* Its name is NULL if there is none. */
} Alignment;

/* Adds a row whose last size stands in the column before `end`. The columns before its first get
 * SIZE_MISSING, and those from `end` on SIZE_BLANK. */
AlignedRow *align_row(Alignment *alignment, const char *name, Ints shape, int end);
void align_result(Alignment *alignment, Ints shape); /* One size in each column. */

int clashing_column(const Alignment *alignment); /* The last whose rule is broken; -1 for none. */
/* The size that the column's rows stretch to or must have. */
int64_t common_size(const Alignment *alignment, int column);

Lines *alignment_lines(const Alignment *alignment, int width);
