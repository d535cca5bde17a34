/* Writes whose input shares elements with what is written, as in x -= x[:, :1]. PyTorch's checks let these
 * pass, and its CPU then reads elements that it has already written. Doing the same here shows a learner the
 * fault that the code has there. */
#pragma once

#include "engine/tensor.h"

/* Whether to write `out` one element at a time. Not if it is large: PyTorch's result then depends on the
 * width of the processor's vectors. */
bool tt_reads_own_writes(const Tensor *out, const Tensor *input);

/* The same, because `out` has more elements than places for them, as sliding windows do. */
bool tt_repeats_own_elements(const Tensor *out);

/* A 0-d alias of the element of t that broadcasts to out's nth, counted in the order of out's memory. */
Tensor *tt_nth_element(const Tensor *t, const Tensor *out, int64_t n);
