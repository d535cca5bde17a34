/* Changes Python source so that it stays Python, and calls every bound function with odd arguments. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Reads odd_values.txt and the binding tables. Call it once, first. */
void mutator_load(const char *grammar_path);

/* A pooled variant of the code. With `favours_calls` it mostly adds lines that call bound functions. */
const char *mutated_python(const char *code, uint64_t seed, bool favours_calls);
