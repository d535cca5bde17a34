/* Reverse-mode differentiation. An operation computes its result, then records how to go back:
 *
 *     Node *node = TT_RECORD(&cumsum_derivative, result, sizeof(int), input);
 *     if (node) { tt_save(node, 0, input); *(int *)tt_state(node) = dim; }
 *
 * A gradient is written in tensor operations, so that it differentiates again. */
#pragma once

#include "engine/tensor.h"

typedef struct Node Node; /* A counted object. */

typedef struct {
    const char *name; /* PyTorch's: "MulBackward0". */
    /* The gradient for one input, or NULL for none; asked only for inputs that need it. The engine sums it
     * down to the input's shape and gives it the input's dtype and device. `grad` is that of the first
     * output. */
    Tensor *(*gradient)(Node *node, int input, Tensor *grad);
    int saved_count; /* How many slots tt_save may fill. */
} Derivative;

static inline bool tt_is_tracked(const Tensor *t)
{
    return t && t->requires_grad && tt_settings.grad_enabled;
}

/* Makes a node the result's grad_fn, with `state_size` zeroed bytes for the operation's own use.
 * Returns NULL, and does nothing, unless an input is tracked and the result is floating. An input may be
 * NULL. */
Node *tt_record(const Derivative *derivative, Tensor *result, size_t state_size, Tensor *const *inputs,
                int count);
#define TT_RECORD(derivative, result, state_size, ...)                        \
    tt_record(derivative, result, state_size, (Tensor *const[]){__VA_ARGS__}, \
              sizeof((Tensor *[]){__VA_ARGS__}) / sizeof(Tensor *))

/* Gives the node a further output. In `gradient`, tt_output_gradient gives any output's gradient, or NULL. */
void tt_record_output(Node *node, Tensor *result);
Tensor *tt_output_gradient(const Node *node, int output);

void *tt_state(Node *node);
bool tt_needs_gradient(const Node *node, int input);
Ints tt_input_sizes(const Node *node, int input); /* Of an input that needs a gradient. */

/* Keeps an input, the node's own result or any other tensor (or NULL) for the backward pass. */
void tt_save(Node *node, int slot, Tensor *t);
/* Raises PyTorch's errors if it was freed or written to since. */
Tensor *tt_saved(Node *node, int slot);

/* Stops recording until tt_resume_recording, or until the pool is released past this point (by a raise).
 * For an operation that is built from others but has a grad_fn of its own. Both are free when nothing is on.
 */
bool tt_pause_recording(void);
void tt_resume_recording(bool was_enabled);

/* Raises PyTorch's error if t may not be written to now: a tracked leaf or a view of one, an inference
 * tensor. */
void tt_expect_writable(const Tensor *t);
/* Counts a write to t. Never raises. */
void tt_count_write(Tensor *t);

/* The in-place form of any operation. `result` was just computed from `self`; this checks that it fits,
 * writes it into self, and moves its grad_fn there (through to the base, if self is a view). Returns self. */
Tensor *tt_assign_result(Tensor *self, Tensor *result);

Tensor *tt_detach(Tensor *t);
void tt_set_requires_grad(Tensor *t, bool requires_grad);
bool tt_is_leaf(Tensor *t);
Node *tt_grad_fn(Tensor *t);      /* Borrowed, or NULL. */
Tensor *tt_grad(const Tensor *t); /* Borrowed, or NULL. */
void tt_set_grad(Tensor *t, Tensor *grad);
