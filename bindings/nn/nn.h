/* torch.nn and torch.optim. Their objects are Instances that keep everything in their attributes, under
 * PyTorch's names, so subclasses, vars() and deepcopy need nothing special. A program can replace any
 * attribute, so what is read from one is checked. */
#pragma once

#include "bindings/torch.h"

extern Module nn_package, optim_package, functional_module, init_module, utils_module, scheduler_module;

/* Calls visit with the name of each layer or method and that of the operation that it reports. */
void for_each_nn_operation(void (*visit)(Name name, Name operation, void *context), void *context);

/* python_like.c: what makes C look like the Python that PyTorch wrote here. */

/* A bad call gets the TypeError of a `def`. The second also reports each call to the observer. */
extern const Dialect def_dialect, traced_def_dialect;

/* Passes over each of the names that a string lists, with spaces between them. NULL at the end. */
Name next_listed_name(const char **cursor);
Dict *arguments_by_name(const Native *method, const Arg *arg); /* Without self. */
/* Gives the object an attribute for each argument that the list does not name. */
void store_arguments(Value self, const Dict *arguments, const char *except);
/* Adds a method to a class that is a row of a table. Its py_variant is the address of the class. */
const Native *define_class_method(Members *members, const Dialect *dialect, const char *signature,
                                  Value (*call)(const Arg *arg), const char *doc);
void set_own_attribute(Value self, Name name, Value value);
Dict *dict_attribute(Value self, Name name); /* Pooled. */
Dict *expect_dict(Value value);
/* The tensor that the value is; anything else fails as calling that method on it would. */
Tensor *tensor_with_method(Value value, const char *method);
const char *torch_type_name(Value value); /* As torch.typename gives it. */
const char *size_text(const Tensor *t);   /* "torch.Size([2, 3])" */
/* Walks a list once, and prints as a generator of the function. `function` is a literal. */
Value generator_over(Value list, const char *function);
/* Adds a built-in class to a module, under its own name. */
void define_class(Members *module, Type *type);

/* module.c */

extern Type nn_module_type;

typedef enum { PARAMETERS, BUFFERS, CHILDREN, REGISTRY_COUNT } Registry;

Value own_attribute(Value self, Name name); /* Borrowed, or py_nothing(). */
Value collection_of(Value self, Name name, Type *type);
void start_module(Value self);                      /* Module.__init__ */
Dict *registry_of(Value module, Registry registry); /* Pooled. */
void register_member(Value self, Registry registry, Value name, Value member);
bool is_persistent(Value module, Value buffer_name);
/* Adds a line, and those within it, two spaces further in. */
void append_indented(Text *out, const char *lines);

/* hooks.c */

Value call_forward(Value self, const Call *call); /* With the module's hooks around it. */
void define_hook_methods(Members *module_type);

/* module_tree.c */

/* Dotted names, which are None without a prefix, and modules take turns. The root is the first. */
Sequence *modules_under(Value root, const char *prefix, bool once_each);
/* What a state dict holds: a dotted name and its tensor take turns. */
Sequence *tensors_of_state(Value root);
void define_tree_methods(Members *module_type);
void clear_gradient(Tensor *t, bool to_none);

/* module_state.c, containers.c, layers.c, attention.c, losses.c, spatial.c, resizing.c */
void define_state_methods(Members *module_type);
void define_containers(Members *nn);
void define_layers(Members *nn);
void define_attention_functions(Members *functional);
void define_losses(Members *functional);
void define_spatial_functions(Members *functional);
void define_resizing_functions(Members *functional);
/* The reduction that the deprecated size_average and reduce stand for, or else `reduction`. */
Value settle_reduction(Value size_average, Value reduce, Value reduction);
void expect_dropout_probability(Value probability);
int64_t padding_row(int64_t padding_idx, int64_t row_count); /* Checked, and counted from the front. */

/* init.c. None of these records a gradient. */
void init_constant(Tensor *t, Scalar value);
void init_linear(Tensor *weight, Tensor *bias);

/* optimizer.c */

extern Type optimizer_type;

void start_optimizer(Value self, Value parameters, Value defaults); /* Optimizer.__init__ */
Sequence *groups_of(Value optimizer);
Sequence *parameters_of(Value group);
