/* A Python value. Numbers that fit in 64 bits are held directly; all else is a counted object whose
 * `face` is its Type. As everywhere, arguments are borrowed and a returned value belongs to the pool. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "runtime/pool.h"

/* A whole word, since the processor stalls on reading more bytes at once than it has just written. */
typedef enum __attribute__((mode(DI))) {
    PY_NOTHING, /* No value at all: an unset variable, an exhausted iterator, "not mine" from a slot. */
    PY_NONE,
    PY_BOOL, /* `integer` is 0 or 1. */
    PY_INT,
    PY_FLOAT,
    PY_OBJECT,
} Tag;

typedef struct {
    Tag tag;
    union {
        int64_t integer;
        double real;
        void *object;
    };
} Value;

typedef struct Type Type;
typedef struct Str Str;
typedef struct Dict Dict;

/* An interned string: two names are equal only if they are the same pointer. It is never freed. */
typedef const Str *Name;

Name py_name(const char *text);
Name py_name_of(Value string);
const char *py_name_text(Name name);
Name py_name_sized(const char *bytes, size_t size);
uint64_t py_hash_bytes(const char *bytes, size_t size); /* The hash of every string. Never 0. */

/* Interns a literal once for each place that uses it. */
#define PY_NAME(literal)                                        \
    ({                                                          \
        static Name interned_;                                  \
        interned_ ? interned_ : (interned_ = py_name(literal)); \
    })

static inline Value py_nothing(void)
{
    return (Value){.tag = PY_NOTHING};
}
static inline Value py_none(void)
{
    return (Value){.tag = PY_NONE};
}
static inline Value py_bool(bool flag)
{
    return (Value){.tag = PY_BOOL, .integer = flag};
}
static inline Value py_int(int64_t integer)
{
    return (Value){.tag = PY_INT, .integer = integer};
}
static inline Value py_float(double real)
{
    return (Value){.tag = PY_FLOAT, .real = real};
}
/* The object's face must be set. */
static inline Value py_object(const void *object)
{
    return (Value){.tag = PY_OBJECT, .object = (void *)object};
}

static inline bool py_is_nothing(Value value)
{
    return value.tag == PY_NOTHING;
}
static inline bool py_is_none(Value value)
{
    return value.tag == PY_NONE;
}

/* Python's `is`. */
static inline bool py_same(Value a, Value b)
{
    return a.tag == b.tag && (a.tag <= PY_NONE || a.integer == b.integer);
}

/* Use this, or py_keep, to copy a value that was just written: it reads a word at a time, and so does not
 * stall. */
static inline Value py_copy(Value value)
{
    return (Value){.tag = value.tag, .integer = value.integer};
}

static inline Value py_keep(Value value)
{
    if (value.tag == PY_OBJECT)
        ((Counted *)value.object)->references++;
    return py_copy(value);
}

static inline void py_drop(Value value)
{
    if (value.tag == PY_OBJECT && --((Counted *)value.object)->references == 0)
        tt_destroy(value.object);
}

/* Stores into a place that owns its value. Never raises. */
static inline void py_store(Value *place, Value value)
{
    const Value old = py_copy(*place);
    *place = py_keep(value);
    py_drop(old);
}

/* Makes a stored value safe to return: it then outlives its container. */
static inline Value py_pooled(Value value)
{
    if (value.tag == PY_OBJECT)
        tt_pool_share(value.object);
    return py_copy(value);
}
