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
    /* In place of `gradient`, where they can only be had together: a pooled array with each input's. It is
     * called even if no output has a gradient, and only what it reads with tt_saved is checked for writes. */
    Tensor **(*all_gradients)(Node *node);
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
/* The same, for an operation whose number of saved tensors varies. */
Node *tt_record_saving(const Derivative *derivative, Tensor *result, size_t state_size, Tensor *const *inputs,
                       int count, int saved_count);
#define TT_RECORD(derivative, result, state_size, ...)                        \
    tt_record(derivative, result, state_size, (Tensor *const[]){__VA_ARGS__}, \
              sizeof((Tensor *[]){__VA_ARGS__}) / sizeof(Tensor *))

/* The same with no output yet, and so whatever the results' dtypes. */
Node *tt_record_node(const Derivative *derivative, const char *name, size_t state_size, Tensor *const *inputs,
                     int count, int saved_count);

/* Gives the node a further output. In `gradient`, tt_output_gradient gives any output's gradient, or NULL. */
void tt_record_output(Node *node, Tensor *result);
Tensor *tt_output_gradient(const Node *node, int output);

/* Gives the grad_fn that was just recorded for `result`, if any was, another lasting name. Returns result. */
Tensor *tt_rename_grad_fn(Tensor *result, const char *name);
/* The same for PyTorch's overload whose last operand is a C++ number, and so no input of the node. */
Tensor *tt_rename_as_scalar_form(Tensor *result, const char *name);

/* As tt_record, for an operation that PyTorch cannot differentiate: its grad_fn raises when it is reached. */
void tt_record_underivable(const char *operation, Tensor *result, Tensor *const *inputs, int count);
/* What a grad_fn with a name of its own raises for a gradient that PyTorch lacks. */
_Noreturn Tensor *tt_lacks_derivative(const char *operation);

/* A formula in other operations that is one operation to PyTorch, as many of its gradients are. */
typedef struct {
    const char *name;
    Tensor *(*compute)(Tensor *const *operands, const void *parameters);
    int input_count;   /* The first operands, which are its inputs in the graph. */
    int operand_count; /* All are saved. Any may be NULL. */
} Composite;

Tensor *tt_compose(const Composite *composite, Tensor *const *operands, const void *parameters,
                   size_t parameter_size);

void *tt_state(Node *node);
/* State that is a counted object, which the node keeps. */
void tt_attach(Node *node, void *object);
void *tt_attachment(const Node *node);
bool tt_needs_gradient(const Node *node, int input);
Ints tt_input_sizes(const Node *node, int input);  /* Of an input that needs a gradient. */
DType tt_input_dtype(const Node *node, int input); /* Likewise. */

Ints tt_output_sizes(const Node *node, int output);
/* tt_output_gradient, with zeros in place of NULL. */
Tensor *tt_output_gradient_or_zeros(const Node *node, int output);

/* Keeps an input, the node's own result or any other tensor (or NULL) for the backward pass, which refuses a
 * write to it whether the gradient reads it or not. */
void tt_save(Node *node, int slot, Tensor *t);
/* Raises PyTorch's errors if it was freed or written to since. */
Tensor *tt_saved(Node *node, int slot);
/* Assigning to `data` is no write, yet may change a saved tensor's shape or device. A gradient calls this
 * before it hands their memory to a kernel that takes them to fit together. */
void tt_expect_saved_shapes(Node *node);

/* Stops recording until tt_resume_recording, or until the pool is released past this point (by a raise).
 * For an operation that is built from others but has a grad_fn of its own. Both are free when nothing is on.
 */
bool tt_pause_recording(void);
void tt_resume_recording(bool was_enabled);
bool tt_is_paused(void); /* The engine turned recording off, and no view that it makes will be seen. */
/* tt_pause_recording for a program's own code, whose views stay tied to their bases as they do under no_grad.
 */
bool tt_pause_recording_for_program(void);

/* Records `view`, an alias of source's storage, and ties it to source's base so that a write through either
 * reaches the other's history. Returns the node, as tt_record does. */
Node *tt_record_view(const Derivative *derivative, Tensor *view, size_t state_size, Tensor *source);
/* The same for the outputs of one operation, such as split. */
Node *tt_record_views(const Derivative *derivative, Tensor *const *views, int count, size_t state_size,
                      Tensor *source);
void tt_record_strided_view(Tensor *view, Tensor *source); /* Of any sizes and strides. */
/* A view that a custom Function returns, whose node is NULL if it has none. It can have no other history. */
void tt_record_custom_view(Node *node, Tensor *view);
/* The in-place form of a view operation: self becomes `view`, just made of it, with a grad_fn of that name.
 */
Tensor *tt_assign_view(Tensor *self, Tensor *view, const char *name);

/* Raises PyTorch's error if t may not be written to now: a tracked leaf, or a view of one. */
void tt_expect_writable(const Tensor *t);
/* The same, where what is written comes from `source`, which may be NULL. */
void tt_expect_writable_from(const Tensor *t, const Tensor *source);
/* Counts a write to t. Like PyTorch, it refuses an inference tensor only now that the write is done. */
void tt_count_write(Tensor *t);

/* For an operation that has just written to `self` directly: counts the write and records it, with self as
 * the first input. Returns the node, as tt_record does. */
Node *tt_record_write(const Derivative *derivative, Tensor *self, size_t state_size, Tensor *const *others,
                      int count, int saved_count);
/* The same for a write that owes nothing to the old values, such as zero_ or normal_. */
void tt_record_overwrite(Tensor *self, const char *name);
/* Counts a write to self, and gives it the grad_fn, if any, of `result`, which stands for its new values. */
void tt_take_history(Tensor *self, Tensor *result);

/* The in-place form of any operation. `result` was just computed from `self`; this checks that it fits,
 * writes it into self, and moves its grad_fn there (through to the base, if self is a view). Returns self.
 * An operation that needs self's old values must have saved it in slot 0, and nothing else there. */
Tensor *tt_assign_result(Tensor *self, Tensor *result);

Tensor *tt_detach(Tensor *t);
void tt_detach_in_place(Tensor *t);
void tt_set_data(Tensor *t, const Tensor *source); /* t.data = source */
void tt_set_requires_grad(Tensor *t, bool requires_grad);
bool tt_is_leaf(Tensor *t);
/* The same as PyTorch's checks see it, for which a view's history is not brought up to date. Never raises. */
bool tt_was_leaf(const Tensor *t);
Node *tt_grad_fn(Tensor *t);      /* Borrowed, or NULL. */
Tensor *tt_grad(const Tensor *t); /* Borrowed, or NULL. */
void tt_set_grad(Tensor *t, Tensor *grad);
Tensor *tt_base(const Tensor *t); /* What t is a view of: borrowed, or NULL. */
/* False where tt_grad_fn raises, and PyTorch prints `grad_fn=<Invalid>`. Never raises. */
bool tt_has_valid_history(const Tensor *t);
const char *tt_node_name(const Node *node); /* Its class: "MulBackward0", "CopySlices". */
const char *
tt_legacy_type_name(const Tensor *t); /* As C++ errors spell it: "torch.FloatTensor", "CPUBoolType". */
const char *tt_tensor_type_name(const Tensor *t); /* As Python does: "torch.BoolTensor". */
