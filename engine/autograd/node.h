/* The graph's own structures, shared by the files of this folder alone. */
#pragma once

#include "engine/autograd/backward.h"
#include "engine/autograd/graph.h"

typedef struct Hook {
    Counted header;
    struct Hook *next;
    HookFunction function;
    void *context;
} Hook;

enum { INLINE_DIMS = 4 };

/* What a node remembers of one of its results. */
typedef struct {
    int ndim;
    DType dtype;
    Device device;
    union {
        int64_t few[INLINE_DIMS];
        int64_t *many;
    } sizes;
    Hook *hooks;
    Tensor *retainer; /* Not kept: the tensor, while it retains this output's gradient. */
} Output;

typedef struct {
    Tensor *tensor;
    int64_t version;
    int output; /* Which of the node's results `tensor` is a detached alias of, or -1. */
    uint32_t reshapes;
    bool freed;
} Saved;

struct Node {
    Counted header;
    const Derivative *derivative;
    const char *name;
    uint64_t sequence; /* The backward pass takes the highest first. */
    int input_count, output_count, saved_count;
    int task;          /* Its place in the innermost backward pass that has reached it. */
    int watched_count; /* The first slots, which a backward pass checks and frees: up to the last one filled.
                        */
    Tensor *variable;
    void *attachment;
    Text *origin;     /* Where it was recorded, if anomalies were being detected. */
    Tensor **arrived; /* The outputs' gradients, while it runs. */
    Saved *saved;     /* The state follows them. */
    Output *outputs;
    size_t output_capacity; /* 0 while `outputs` is `only_output`. */
    Output only_output;
    Edge inputs[];
};

/* How a view was made decides whether its history may be rewritten. */
typedef enum { PLAIN_VIEW, ONE_OF_MANY_VIEWS, NO_GRAD_VIEW, INFERENCE_VIEW, CUSTOM_VIEW } ViewKind;

struct Autograd {
    Counted header;
    Tensor *owner; /* Not kept. */
    Edge history;
    Tensor *grad;
    Node *accumulator; /* Not kept: it keeps the owner. */
    Hook *hooks;       /* A leaf's. */
    CycleGuard guard;
    bool is_in_graph; /* A node has kept it, or a view of it. */
    bool retains_grad;

    /* A view requires a gradient whenever its base does, so a base lists its views, without keeping them. */
    Autograd *first_view;
    int64_t rewrites; /* How often a write has replaced `history`. */

    Tensor *base;
    Autograd *next_view, **link;
    int64_t base_age; /* The base's age when `history` was made. */
    ViewKind kind;
    bool wants_grad; /* The program asked that of the view itself. */
};

/* node.c */
/* A pooled node with these inputs, which has no edges until they are set, and no outputs. */
Node *tt_new_node(const Derivative *derivative, int input_count, int saved_count, size_t state_size);
void tt_set_edge(Node *node, int input, Edge edge);
Edge tt_add_output(Node *node, const Tensor *like);
/* Raises as tt_saved does, for any slot. */
void tt_expect_saved_intact(Node *node);
bool tt_is_underivable(const Node *node);
void tt_free_saved(Node *node);
_Noreturn void tt_complain_of_second_backward(void);
const char *tt_forward_name(const Node *node); /* As errors spell it: "Mul" for MulBackward0. */

static inline Output *output_of(Edge edge)
{
    return &edge.node->outputs[edge.output];
}

/* history.c */
Autograd *tt_autograd(Tensor *t); /* Made if need be. */
void tt_set_history(Tensor *t, Edge history);
void tt_rewrite_history(Tensor *t, Edge history); /* After a write. */
void tt_store_grad(Tensor *t, Tensor *grad);

/* views.c */
void tt_leave_base(Autograd *view); /* Never raises. */
void tt_mark_view_current(Tensor *view);
void tt_refresh_view(Tensor *view); /* Remakes its history if its base was written to. */
/* Raises unless the view's history may be rewritten, because of a write to it or, if not `directly`, to its
 * base. */
void tt_expect_plain_view(const Tensor *view, bool directly);
/* Gives the base the history of a write to the view. `had` is where the view's gradient went before. */
void tt_write_through_view(Tensor *view, Edge had, Edge written);
bool tt_is_copy_slices(const Node *node);

/* grad_mode.c */
/* Sets the mode until tt_end_grad_mode, or until the pool is released past this point. */
void tt_begin_grad_mode(bool enabled);
void tt_end_grad_mode(void);
void tt_keep_views_tied(void); /* Until that mode ends, since the program may come to see them. */

/* gradient.c */
/* Gives a gradient the shape, dtype and device of the output that it is for. An error names the node that
 * sends it, unless that is NULL, and its index among those sent. */
Tensor *tt_fit_gradient(Edge edge, Tensor *grad, const Node *sender, int index);
/* The shared memory that a backward pass has made into a `grad`, so that it gives none to two tensors. */
typedef struct {
    int count;
    struct {
        const char *begin, *end;
    } spans[8];
} Handouts;

/* Adds a gradient, which the caller keeps once and will drop, to t's `grad`. */
void tt_accumulate_grad(Tensor *t, Tensor *grad, Handouts *handouts);
Tensor *tt_add_gradients(Tensor *sum, Tensor *grad); /* The caller keeps `sum` once, and will replace it. */
/* Runs an output's hooks on *grad, which owns its tensor, and retains the outcome if that was asked. */
void tt_run_hooks(Edge edge, Tensor **grad);
