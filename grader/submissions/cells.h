/* Cuts a percent script, or a notebook's cell, at its markers. */
#pragma once

#include "grader/lesson/lesson.h"

typedef struct {
    const char *title; /* What follows `# %%`; "" where there is nothing, or no marker. */
    const char *code;
    int line; /* That of the code's first line. */
} Cell;

/* Pooled. The first is what stands above the first marker. Lines end in "\n" only. */
Cell *split_cells(const Course *course, const char *text, size_t *count);

/* Colab's download turns text cells into strings, which would count as the answer above them. */
const char *without_colab_text(const char *script);
