/* Reading a recorded graph. Everything returned is borrowed, and nothing here raises unless it says so. */
#pragma once

#include "engine/autograd/autograd.h"

/* Where a gradient goes: to one output of a node. */
typedef struct {
    Node *node; /* NULL for nowhere. */
    int output;
} Edge;

/* Where t's gradient goes: to its grad_fn, or to a leaf's AccumulateGrad, which may be new and pooled.
 * Raises as tt_grad_fn does. */
Edge tt_edge_of(Tensor *t);

const char *tt_node_full_name(const Node *node); /* "torch::autograd::CopySlices" */
int tt_input_count(const Node *node);
Edge tt_next_edge(const Node *node, int input);
Tensor *tt_node_variable(const Node *node); /* An AccumulateGrad's leaf; NULL for any other node. */

/* What the node saved of its result, or of an input that needs a gradient; pooled, or NULL if it did not save
 * that. Both raise as tt_saved does. */
Tensor *tt_saved_result(Node *node);
Tensor *tt_saved_input(Node *node, int input);

/* Sees each gradient as the backward pass hands it to an output of a node, in order. `saw` may raise. It may
 * keep the node and the gradient, which nothing then changes. */
typedef struct {
    void (*saw)(void *context, Edge edge, Tensor *grad);
    void *context;
} GradientWatcher;

extern const GradientWatcher *tt_gradient_watcher; /* NULL for none. */
