/* Turns the rows of layers.def into classes. A layer's forward calls a function of torch.nn.functional with
 * its attributes as keywords, so the observer sees that function. */
#include <string.h>

#include "bindings/nn/layer.h"
#include "bindings/objects.h"
#include "bindings/registry.h"
#include "engine/autograd/autograd.h"
#include "engine/create/create.h"
#include "engine/create/random.h"
#include "engine/elementwise/elementwise.h"
#include "engine/shapes/shapes.h"
#include "runtime/budget.h"
#include "runtime/memory.h"

Value argument(const Dict *arguments, Name name)
{
    const Value value = py_dict_get_name(arguments, name);
    return py_is_nothing(value) ? py_none() : value;
}

Tensor *tensor_attribute(Value self, Name name)
{
    return py_as_tensor(py_get_attribute(self, name));
}

/* Zeros, in case a subclass sets no values. Bad arguments fail as they do in torch.empty. */
static Tensor *allocate(Value sizes, const Dict *arguments)
{
    const Value device = argument(arguments, PY_NAME("device")),
                dtype = argument(arguments, PY_NAME("dtype"));
    const Sequence *items = py_sequence(sizes);
    bool is_valid =
        (py_is_none(device) || is_device_like(device)) && (py_is_none(dtype) || py_as_dtype(dtype));
    tt_expect_few_dims(items->count > INT32_MAX ? INT32_MAX : (int)items->count);
    Shape shape = {(int)items->count};
    for (int dim = 0; is_valid && dim < shape.count; dim++)
        if ((is_valid = is_torch_index(items->items[dim])))
            shape.items[dim] = torch_integer(items->items[dim]);
    if (!is_valid)
        reject_as("torch.empty", &(Call){(Value[]){sizes, device, dtype},
                                         (Name[]){PY_NAME("device"), PY_NAME("dtype")}, 3, 2});
    return tt_zeros(tt_ints(&shape), tt_dtype_or_default(tt_widen(py_as_dtype(dtype))),
                    py_is_none(device) ? TT_NO_DEVICE : py_as_device(device));
}

void add_tensor(Value self, Registry registry, Name name, bool is_wanted, Value sizes, const Dict *arguments)
{
    Tensor *t = is_wanted ? allocate(sizes, arguments) : NULL;
    if (t && registry == PARAMETERS)
        with_requires_grad(t, true)->header.face = &py_parameter_type;
    py_dict_set(registry_of(self, registry), py_object(name), py_tensor(t));
}

Value described(Value self, const char *shows)
{
    Text *out = tt_text();
    for (Name entry; (entry = next_listed_name(&shows));) {
        const char mark = *py_name_text(entry), *name = py_name_text(entry) + (strchr(":?~!=", mark) != NULL);
        const Value value = py_get_attribute(self, py_name(name));
        if ((mark == '?' && !py_truth(value)) || (mark == '~' && py_is_none(value)))
            continue;
        tt_appendf(out, "%s%s", out->length ? ", " : "", mark == ':' ? "" : tt_format("%s=", name));
        const Value shown = mark == '!' ? py_bool(!py_is_none(value)) : mark == '?' ? py_bool(true) : value;
        if (py_is(shown, &py_str_type) && mark != '=')
            py_append_repr(out, shown);
        else
            py_append_formatted(out, shown, "");
    }
    return py_str_from_text(out);
}

static Value pass_on(const Arg *arg)
{
    return arg[1].value;
}

void add_weight_and_bias(Value self, Value weight_sizes, Value bias_size, const Dict *arguments)
{
    add_tensor(self, PARAMETERS, PY_NAME("weight"), true, weight_sizes, arguments);
    add_tensor(self, PARAMETERS, PY_NAME("bias"), py_truth(argument(arguments, PY_NAME("bias"))),
               PY_TUPLE(bias_size), arguments);
}

static void build_linear(const Layer *layer, Value self, Dict *arguments)
{
    const Value outputs = argument(arguments, PY_NAME("out_features"));
    add_weight_and_bias(self, PY_TUPLE(outputs, argument(arguments, PY_NAME("in_features"))), outputs,
                        arguments);
}

static Value reset_linear(const Arg *arg)
{
    Tensor *weight = tensor_with_method(py_get_attribute(arg[0].value, PY_NAME("weight")), "dim");
    init_linear(weight, tensor_attribute(arg[0].value, PY_NAME("bias")));
    return py_none();
}

static void build_embedding(const Layer *layer, Value self, Dict *arguments)
{
    const char *cursor = "max_norm scale_grad_by_freq sparse";
    for (Name name; (name = next_listed_name(&cursor));)
        if (py_as_tensor(argument(arguments, name)) || py_truth(argument(arguments, name)))
            tt_unsupported("torch.nn.Embedding with %s", py_name_text(name));
    const Value rows = argument(arguments, PY_NAME("num_embeddings")),
                padding = argument(arguments, PY_NAME("padding_idx"));
    const Value sizes = PY_TUPLE(rows, argument(arguments, PY_NAME("embedding_dim")));
    Value weight = argument(arguments, PY_NAME("_weight"));
    if (py_is_none(weight))
        weight = py_tensor(allocate(sizes, arguments));
    else if (!py_equal(py_size(tt_sizes(tensor_with_method(weight, "shape"))), sizes))
        tt_raise(TT_ASSERTION_ERROR, "Shape of weight does not match num_embeddings and embedding_dim");
    const Value is_learnt = py_bool(!py_truth(argument(arguments, PY_NAME("_freeze"))));
    py_set_attribute(self, PY_NAME("weight"),
                     py_call(py_object(&py_parameter_type), PY_CALL(weight, is_learnt)));
    if (!py_is_none(padding))
        py_set_attribute(self, PY_NAME("padding_idx"),
                         py_int(padding_row(py_as_index(padding), py_as_index(rows))));
}

static Value reset_embedding(const Arg *arg)
{
    Tensor *weight =
        tt_detach(tensor_with_method(py_get_attribute(arg[0].value, PY_NAME("weight")), "normal_"));
    const Value padding = py_get_attribute(arg[0].value, PY_NAME("padding_idx"));
    tt_fill_normal(weight, 0, 1, NULL);
    tt_count_write(weight);
    if (!py_is_none(padding))
        tt_zero_out(tt_select(weight, 0, py_as_index(padding)));
    return py_none();
}

static Value embedding_from(const Arg *arg)
{
    enum { CLASS, TABLE, FREEZE, PADDING };
    const Tensor *table = tensor_with_method(arg[TABLE].value, "dim");
    if (table->ndim != 2)
        tt_raise(TT_ASSERTION_ERROR, "Embeddings parameter is expected to be 2-dimensional");
    const Value values[] = {py_int(table->sizes[0]), py_int(table->sizes[1]), arg[PADDING].value,
                            arg[TABLE].value, arg[FREEZE].value};
    return py_call(arg[CLASS].value,
                   &(Call){values, (Name[]){PY_NAME("_weight"), PY_NAME("_freeze")}, TT_COUNT(values), 2});
}

static Value refuse_embedding_options(const Arg *arg)
{
    tt_unsupported("torch.nn.Embedding.from_pretrained with these arguments");
}

static void define_embedding_methods(Members *members)
{
    static const Binding methods[] = {
        {"from_pretrained(object cls, object embeddings, object freeze=True, object padding_idx=None)",
         embedding_from, PY_CLASS_METHOD, "An Embedding whose table is that matrix."},
        {"from_pretrained(object cls, object embeddings, *args, **kwargs)", refuse_embedding_options,
         PY_CLASS_METHOD, "Its other options are unsupported."},
        {0},
    };
    py_define_functions(members, methods, &def_dialect);
}

static void build_unflatten(const Layer *layer, Value self, Dict *arguments)
{
    const Value sizes = argument(arguments, PY_NAME("unflattened_size"));
    const Sequence *items = py_sequence(sizes);
    if (!items)
        tt_raise(TT_TYPE_ERROR, "unflattened_size must be a tuple of ints, but found type %s",
                 py_type_name(sizes));
    tt_charge((int64_t)items->count);
    for (size_t i = 0; i < items->count; i++)
        if (!py_is(items->items[i], &py_int_type))
            tt_raise(TT_TYPE_ERROR,
                     "unflattened_size must be tuple of ints, but found element of type %s at pos %zu",
                     py_type_name(items->items[i]), i);
}

static Value unflatten(const Arg *arg)
{
    const Value self = arg[0].value;
    return py_call_method(
        arg[1].value, PY_NAME("unflatten"),
        PY_CALL(py_get_attribute(self, PY_NAME("dim")), py_get_attribute(self, PY_NAME("unflattened_size"))));
}

static void build_dropout(const Layer *layer, Value self, Dict *arguments)
{
    expect_dropout_probability(argument(arguments, PY_NAME("p")));
}

static void build_loss(const Layer *layer, Value self, Dict *arguments)
{
    py_set_attribute(self, PY_NAME("reduction"),
                     settle_reduction(argument(arguments, PY_NAME("size_average")),
                                      argument(arguments, PY_NAME("reduce")),
                                      argument(arguments, PY_NAME("reduction"))));
    const Name buffers[] = {PY_NAME("weight"), PY_NAME("pos_weight")};
    for (size_t i = 0; i < TT_COUNT(buffers); i++)
        if (py_dict_find_name(arguments, buffers[i]) >= 0)
            register_member(self, BUFFERS, py_object(buffers[i]), argument(arguments, buffers[i]));
}

static void build_hardtanh(const Layer *layer, Value self, Dict *arguments)
{
    if (!py_is_none(argument(arguments, PY_NAME("min_value"))) ||
        !py_is_none(argument(arguments, PY_NAME("max_value"))))
        tt_unsupported("torch.nn.Hardtanh with min_value or max_value");
}

static void build_prelu(const Layer *layer, Value self, Dict *arguments)
{
    add_tensor(self, PARAMETERS, PY_NAME("weight"), true,
               PY_TUPLE(argument(arguments, PY_NAME("num_parameters"))), arguments);
}

static Value reset_prelu(const Arg *arg)
{
    init_constant(tensor_with_method(py_get_attribute(arg[0].value, PY_NAME("weight")), "fill_"),
                  tt_real(py_as_double(py_get_attribute(arg[0].value, PY_NAME("init")))));
    return py_none();
}

static void build_triplet_loss(const Layer *layer, Value self, Dict *arguments)
{
    const Value margin = argument(arguments, PY_NAME("margin"));
    build_loss(layer, self, arguments);
    if (py_truth(py_binary(PY_LESS_EQUAL, margin, py_int(0))))
        tt_raise(TT_VALUE_ERROR, "TripletMarginLoss: expected margin to be greater than 0, got %s instead",
                 py_str_of(margin));
}

/* What every layer has */

void start_layer(const Layer *layer, Value self, Dict *arguments)
{
    start_module(self);
    store_arguments(self, arguments,
                    "args kwargs bias weight pos_weight size_average reduce device dtype min_value max_value "
                    "_weight _freeze");
    if (layer->build)
        layer->build(layer, self, arguments);
    if (layer->reset && py_is_none(argument(arguments, PY_NAME("_weight")))) /* Given values stay. */
        py_call_method(self, PY_NAME("reset_parameters"), PY_NO_ARGUMENTS);
}

static Value init_layer(const Arg *arg)
{
    start_layer(layer_of(arg), arg[0].value, arguments_by_name(layer_of(arg)->constructor, arg));
    return py_none();
}

Value call_function(const Arg *arg)
{
    const Layer *layer = layer_of(arg);
    Value values[MAX_INPUTS + MAX_PASSED];
    int count = 0;
    for (; count < layer->input_count; count++)
        values[count] = arg[1 + count].value;
    for (int i = 0; i < layer->passed_count; i++)
        values[count++] = py_get_attribute(arg[0].value, layer->passed[i]);
    if (layer->callee)
        return py_call_native(layer->callee, &(Call){values, layer->passed, count, layer->passed_count});
    return py_call_method(values[0], py_name(layer->function),
                          &(Call){values + 1, layer->passed, count - 1, layer->passed_count});
}

static Value describe(const Arg *arg)
{
    return described(arg[0].value, layer_of(arg)->shows);
}

static void define_layer(Members *members)
{
    Layer *layer = (Layer *)py_members_owner(members);
    const char *doc = layer->type.doc, *cursor = layer->passes;
    for (Name name; (name = next_listed_name(&cursor));)
        layer->passed[layer->passed_count++] = name;
    layer->input_count = 1;
    for (cursor = layer->inputs; cursor && *cursor && !layer->forward; cursor++)
        layer->input_count += *cursor == ',';
    const Value callee =
        layer->function ? py_module_member(&functional_module, py_name(layer->function)) : py_nothing();
    layer->callee = py_is_nothing(callee) ? NULL : callee.object;

    const char *forward =
        tt_format("forward(object self, %s)", layer->inputs ? layer->inputs : "object input");
    layer->constructor = define_class_method(members, &def_dialect, layer->init, init_layer, doc);
    define_class_method(members, &def_dialect, forward, layer->forward ? layer->forward : call_function, doc);
    define_class_method(members, &def_dialect, "extra_repr(object self)",
                        layer->describe ? layer->describe : describe, "The settings, as they are printed.");
    if (layer->reset)
        define_class_method(members, &def_dialect, "reset_parameters(object self)", layer->reset,
                            "Gives the parameters fresh starting values.");
    if (layer->define_more)
        layer->define_more(members);
}

static Layer layers[] = {
#define LAYER(class_name, file, parameters, description, ...)                                       \
    {{PY_STATIC_TYPE, .name = #class_name, .module = "torch.nn.modules." #file, .doc = description, \
      .base = &nn_module_type, .subclassable = true, .define = define_layer},                       \
     "__init__(object self" parameters ")",                                                         \
     __VA_ARGS__},
#include "bindings/nn/layers.def"
};

void define_layers(Members *nn)
{
    for (size_t i = 0; i < TT_COUNT(layers); i++) {
        define_class(nn, &layers[i].type);
        define_lazy_layer(nn, &layers[i]);
    }
}

void for_each_nn_operation(void (*visit)(Name name, Name operation, void *context), void *context)
{
    for (size_t i = 0; i < TT_COUNT(layers); i++)
        if (layers[i].function)
            visit(py_name(layers[i].type.name), py_name(layers[i].function), context);
    for_each_alias(
        "step=step zero_grad=zero_grad clip_grad_norm=clip_grad_norm clip_grad_value=clip_grad_value", visit,
        context);
}
