/* Files that meson.build puts inside the program. */
#pragma once

#include <stddef.h>

/* Declares NAME_bytes, which a NUL follows, and NAME_size. */
#define TT_EMBEDDED(name)             \
    extern const char name##_bytes[]; \
    extern const size_t name##_size
