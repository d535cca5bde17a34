#pragma once

#include <stdlib.h>

static inline int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Into rising order. None may be NaN. */
static inline void sort_doubles(double *values, size_t count)
{
    qsort(values, count, sizeof(double), compare_doubles);
}
