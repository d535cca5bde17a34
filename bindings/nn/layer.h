/* What the files that implement the rows of layers.def share. */
#pragma once

#include "bindings/nn/nn.h"
#include "interp/types/common.h"

enum { MAX_INPUTS = 3, MAX_PASSED = 7 };

typedef struct Layer Layer;

typedef void Builder(const Layer *layer, Value self, Dict *arguments);
typedef Value LayerMethod(const Arg *arg); /* Its py_variant is the Layer. */

struct Layer {
    Type type;
    const char *init;     /* The signature. */
    const char *function; /* Of torch.nn.functional or, failing that, a method of the input. */
    const char *inputs;   /* The parameters of forward, if they are not just the input. */
    const char *passes;   /* The attributes that the function gets. */
    /* The attributes that it prints, as name=value. A mark before the name changes that: `:` leaves out the
     * name, `?` leaves out a false value, `~` leaves out None, `=` leaves out a string's quotes, and `!`
     * shows whether the value is not None. */
    const char *shows;
    int variant;           /* Tells apart the rows that share their code: a rank, or a Recurrence. */
    Builder *build;        /* What __init__ does beyond keeping its arguments. */
    LayerMethod *reset;    /* reset_parameters */
    LayerMethod *forward;  /* In place of the call of the function. */
    LayerMethod *describe; /* In place of `shows`. */
    void (*define_more)(Members *members);

    /* Filled in at first use. */
    const Native *constructor, *callee;
    Name passed[MAX_PASSED];
    int input_count, passed_count;
};

static inline const Layer *layer_of(const Arg *arg)
{
    return (const Layer *)py_variant(arg);
}

/* layers.c */

Value argument(const Dict *arguments, Name name); /* None if there is no such. */
Tensor *tensor_attribute(Value self, Name name);  /* NULL if it is something else. */
/* Adds a parameter or a buffer, which is None unless it is wanted. */
void add_tensor(Value self, Registry registry, Name name, bool is_wanted, Value sizes, const Dict *arguments);
void add_weight_and_bias(Value self, Value weight_sizes, Value bias_size, const Dict *arguments);
Value described(Value self, const char *shows);
void start_layer(const Layer *layer, Value self, Dict *arguments); /* __init__ */
LayerMethod call_function;

/* spatial_layers.c */

Builder build_convolution, build_transposed_convolution, build_pool, build_average_pool_1d, build_padding,
    build_upsample;
LayerMethod convolve, convolve_back, describe_convolution, pad_with_constant, pad_by_reflection,
    pad_by_replication, describe_upsample;

/* norm_layers.c */

Builder build_layer_norm, build_group_norm, build_batch_norm;
LayerMethod reset_scale, reset_scale_and_shift, reset_batch_norm, normalize_batch, normalize_instances;

/* lazy_layers.c */

void define_lazy_layer(Members *nn, Layer *ordinary); /* If it has a lazy form. */
/* Gives each lazy layer under the root the size of its saved weight. */
void fit_lazy_layers(Value root, Dict *state);
/* Shows in a state dict which parameters have no values yet. */
void mark_uninitialized(Value root, Value state, const char *prefix);

/* recurrent.c */

typedef enum { ELMAN, GRU, LSTM } Recurrence;

Builder build_recurrent, build_cell;
LayerMethod reset_recurrent, run_recurrent, run_cell, describe_recurrent, describe_cell;
void define_recurrent_methods(Members *members);
