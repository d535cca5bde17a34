/* What the files of autograd's bindings share. */
#pragma once

#include "bindings/torch.h"
#include "engine/autograd/backward.h"

/* autograd_modes.c: no_grad and its kin. */
void define_grad_modes(Members *module);

/* autograd_anomalies.c */
void define_anomaly_modes(Members *module);

/* autograd_nodes.c: a grad_fn is its own Python object. None for NULL. */
Value py_node(Node *node);

/* autograd_function.c */
extern Type py_autograd_function_type;
Value custom_context_of(const Node *node); /* Borrowed; py_nothing() unless a Function recorded the node. */

/* autograd_module.c and autograd_functional.c */
extern Module autograd_module, autograd_functional_module;
/* Tensor.backward, whose parameters are input, gradient, retain_graph, create_graph and inputs. */
Value bind_backward(const Arg *arg);

/* autograd_gradcheck.c */
Value bind_gradcheck(const Arg *arg);

/* autograd_hooks.c */
Value py_hook_handle(Value function);   /* A RemovableHandle. */
Value py_hooked_function(Value handle); /* py_nothing() once it is removed, and for any other value. */
/* What a hook returned for a gradient, checked. Errors name the function, for which a str may stand. */
Tensor *replacing_gradient(Value function, const Tensor *grad, Value replacement);
Value bind_register_hook(const Arg *arg);
CycleGuard make_cycle_guard(void);
