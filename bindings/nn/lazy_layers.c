/* Layers that learn the size of their input from the first one. Until then each is a subclass of its ordinary
 * layer, with a weight for no inputs. The weight grows in place, so that an optimiser may already have it. */
#include <string.h>

#include "bindings/nn/layer.h"
#include "engine/autograd/autograd.h"
#include "engine/create/create.h"
#include "runtime/language.h"

enum { INPUT_DIM = 1 }; /* Of a weight. */

typedef struct {
    Type type;
    const char *size_name; /* The ordinary layer's first argument. */
    const Native *constructor;
} LazyLayer;

static Tensor *weight_of(Value self)
{
    Tensor *weight = py_as_tensor(argument(registry_of(self, PARAMETERS), PY_NAME("weight")));
    if (!weight || weight->ndim <= INPUT_DIM)
        tt_unsupported("replacing the weight of a lazy layer");
    return weight;
}

static bool is_waiting(Value self)
{
    return weight_of(self)->sizes[INPUT_DIM] == 0;
}

static void grow_weight(Value self, int64_t input_count)
{
    Tensor *weight = weight_of(self);
    Shape shape = tt_shape(tt_sizes(weight));
    shape.items[INPUT_DIM] = input_count;
    tt_set_data(weight, tt_zeros(tt_ints(&shape), weight->dtype, weight->device));
}

/* `rank` is 0 for a linear layer. */
static int64_t size_of_input(Value self, const Call *call, int rank)
{
    const Tensor *input = call->count == 1 ? py_as_tensor(call->values[0]) : NULL;
    if (!input || input->numel == 0 || (rank == 0 && input->ndim == 0))
        tt_unsupported("this first input for a lazy layer");
    if (rank > 0 && input->ndim != rank + 1 && input->ndim != rank + 2)
        tt_raise(TT_RUNTIME_ERROR,
                 "Expected %dD (unbatched) or %dD (batched) input to %s, but got input of size: %s", rank + 1,
                 rank + 2, py_type_name(self), size_text(input));
    return input->sizes[input->ndim - rank - 1];
}

static Value call_lazy(Value self, const Call *call)
{
    const LazyLayer *lazy = (const LazyLayer *)py_type_of(self);
    const int rank = ((const Layer *)lazy->type.base)->variant;
    const int64_t size = size_of_input(self, call, rank);
    const int64_t groups = rank > 0 ? py_as_index(py_get_attribute(self, PY_NAME("groups"))) : 1;
    if (groups <= 0 || size % groups != 0)
        tt_raise(TT_VALUE_ERROR, "in_channels must be divisible by groups");
    const bool needs_values = is_waiting(self);
    if (needs_values)
        grow_weight(self, size / groups);
    py_set_attribute(self, py_name(lazy->size_name), py_int(size));
    ((Counted *)self.object)->face = lazy->type.base;
    if (needs_values)
        py_call_method(self, PY_NAME("reset_parameters"), PY_NO_ARGUMENTS);
    return py_call(self, call);
}

/* The layers under the root that have had no input, by how their keys in a state dict start. */
static Dict *waiting_layers(Value root, const char *prefix)
{
    Dict *found = py_dict();
    const Sequence *modules = modules_under(root, "", false);
    for (const Value *pair = modules->items; pair < modules->items + modules->count; pair += 2) {
        const char *name = py_chars(pair[0]);
        if (py_type_of(pair[1])->slots.call == call_lazy && is_waiting(pair[1]))
            py_dict_set(found, py_str(tt_format("%s%s%s", prefix, name, *name ? "." : "")), pair[1]);
    }
    return found;
}

void fit_lazy_layers(Value root, Dict *state)
{
    const Dict *layers = waiting_layers(root, "");
    Value start, layer;
    for (size_t position = 0; py_dict_next(layers, &position, &start, &layer);) {
        const Tensor *saved =
            py_as_tensor(py_dict_get(state, py_str(tt_format("%sweight", py_chars(start)))));
        if (saved && saved->ndim > INPUT_DIM)
            grow_weight(layer, saved->sizes[INPUT_DIM]);
    }
}

void mark_uninitialized(Value root, Value state, const char *prefix)
{
    const Dict *layers = waiting_layers(root, prefix);
    Value start, layer;
    for (size_t position = 0; py_dict_next(layers, &position, &start, &layer);) {
        const char *cursor = "weight bias";
        for (Name name; (name = next_listed_name(&cursor));) {
            const Value key = py_str(tt_format("%s%s", py_chars(start), py_name_text(name)));
            if (py_contains(state, key))
                py_set_item(state, key, py_get_attribute(layer, name));
        }
    }
}

static void append_placeholder(Text *out, Value self)
{
    tt_append(out, "<UninitializedParameter>");
}

static Value refuse_placeholder(Value self, Name name)
{
    tt_unsupported("using a lazy layer's parameter before its first input");
}

static Value get_member_or_placeholder(Value self, Name name)
{
    static Type type = {PY_STATIC_TYPE, .name = "UninitializedParameter", .module = "torch.nn.parameter",
                        .slots = {.repr = append_placeholder, .get_missing = refuse_placeholder}};
    static Counted placeholder = PY_STATIC_OBJECT(&type);
    const Value member = nn_module_type.slots.get_missing(self, name);
    return py_as_tensor(member) && is_waiting(self) ? py_object(&placeholder) : member;
}

static Value init_lazy(const Arg *arg)
{
    const LazyLayer *lazy = (const LazyLayer *)py_variant(arg);
    tt_note_unsupported(N_("lazy layers") " in an answer");
    Dict *arguments = arguments_by_name(lazy->constructor, arg);
    py_dict_set(arguments, py_object(py_name(lazy->size_name)), py_int(0));
    start_layer((const Layer *)lazy->type.base, arg[0].value, arguments);
    return py_none();
}

static Value wait_for_input(const Arg *arg)
{
    return py_none();
}

static void define_lazy(Members *members)
{
    LazyLayer *lazy = (LazyLayer *)py_members_owner(members);
    const char *other_parameters =
        strstr(((const Layer *)lazy->type.base)->init, lazy->size_name) + strlen(lazy->size_name);
    lazy->constructor =
        define_class_method(members, &def_dialect, tt_format("__init__(object self%s", other_parameters),
                            init_lazy, lazy->type.doc);
    define_class_method(members, &def_dialect, "reset_parameters(object self)", wait_for_input,
                        "Does nothing: the parameters get their values at the first input.");
}

void define_lazy_layer(Members *nn, Layer *ordinary)
{
#define LAZY(ordinary_name, file, size)                                            \
    {                                                                              \
        {PY_STATIC_TYPE,                                                           \
         .name = "Lazy" #ordinary_name,                                            \
         .module = "torch.nn.modules." #file,                                      \
         .doc = "A " #ordinary_name " that takes " #size " from its first input.", \
         .define = define_lazy,                                                    \
         .slots = {.call = call_lazy, .get_missing = get_member_or_placeholder}},  \
            #size                                                                  \
    }
    static LazyLayer layers[] = {LAZY(Linear, linear, in_features), LAZY(Conv1d, conv, in_channels),
                                 LAZY(Conv2d, conv, in_channels), LAZY(Conv3d, conv, in_channels)};
    for (LazyLayer *lazy = layers; lazy < layers + TT_COUNT(layers); lazy++) {
        if (strcmp(lazy->type.name + strlen("Lazy"), ordinary->type.name) != 0)
            continue;
        lazy->type.base = &ordinary->type;
        define_class(nn, &lazy->type);
    }
}
