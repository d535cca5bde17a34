/* What the fuzzer feeds, and what the test suite replays and injects faults into. */
#pragma once

#include <stddef.h>

#include "runtime/error.h"

#define FUZZ_CORPUS "tests/fuzz/corpus/"

typedef struct {
    const char *name; /* NULL ends the table. */
    /* A NUL follows the input. It raises only for Ctrl-C, for lack of memory, or for a file that is refused.
     */
    void (*run)(const char *input, size_t size);
} FuzzTarget;

extern const FuzzTarget fuzz_targets[];

const FuzzTarget *fuzz_target(const char *name); /* NULL if there is none. */

/* Runs one input. Aborts if a byte stays allocated, or if the target raises what it should not. */
void fuzz_one(const FuzzTarget *target, const void *input, size_t size);

/* Runs before the lines of the `calls` target, and defines what odd_values.txt refers to. */
extern const char calls_prelude[];
