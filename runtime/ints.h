/* A borrowed run of integers: a shape, strides, a list of dimensions. */
#pragma once

#include <stdint.h>

typedef struct {
    const int64_t *items; /* NULL only where none was given, which is not the same as an empty list. */
    int count;
} Ints;

#define TT_INTS(...) \
    ((Ints){(const int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)})
#define TT_EMPTY_INTS ((Ints){(const int64_t[]){0}, 0})
#define TT_NO_INTS ((Ints){0})
