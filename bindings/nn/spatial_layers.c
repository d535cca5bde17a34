/* The layers that convolve, pool, pad and resize. */
#include <string.h>

#include "bindings/nn/layer.h"

/* Turns each of the listed attributes into a tuple, with a single number repeated. */
static void spread_settings(Value self, const char *names, int rank)
{
    for (Name name; (name = next_listed_name(&names));) {
        const Value given = py_get_attribute(self, name);
        if (!py_is(given, &py_str_type))
            py_set_attribute(self, name,
                             py_is_iterable(given) ? py_call(py_object(&py_tuple_type), PY_CALL(given))
                                                   : py_binary(PY_MULTIPLY, PY_TUPLE(given), py_int(rank)));
    }
}

static bool has_only(Value self, Name name, int64_t number)
{
    const Value numbers = py_get_attribute(self, name);
    return py_equal(numbers, py_binary(PY_MULTIPLY, PY_TUPLE(py_int(number)), py_int(py_length(numbers))));
}

static void check_padding(Value self, Value padding, const char *mode)
{
    if (py_is(padding, &py_str_type) && !tt_is_among(py_chars(padding), "same valid"))
        tt_raise(TT_VALUE_ERROR, "Invalid padding string %s, should be one of {'valid', 'same'}",
                 py_repr(padding));
    if (py_equal(padding, py_str("same")) && !has_only(self, PY_NAME("stride"), 1))
        tt_raise(TT_VALUE_ERROR, "padding='same' is not supported for strided convolutions");
    if (!tt_is_among(mode, "zeros reflect replicate circular"))
        tt_raise(TT_VALUE_ERROR,
                 "padding_mode must be one of {'zeros', 'reflect', 'replicate', 'circular'}, but got "
                 "padding_mode='%s'",
                 mode);
}

static void build_filters(Value self, Dict *arguments, int rank, bool is_transposed)
{
    const Value in = argument(arguments, PY_NAME("in_channels")),
                out = argument(arguments, PY_NAME("out_channels")),
                groups = argument(arguments, PY_NAME("groups"));
    spread_settings(self, "kernel_size stride padding dilation output_padding", rank);
    if (py_as_double(groups) <= 0)
        tt_raise(TT_VALUE_ERROR, "groups must be a positive integer");
    const bool splits_inputs = !py_truth(py_binary(PY_MODULO, in, groups));
    if (!splits_inputs || py_truth(py_binary(PY_MODULO, out, groups)))
        tt_raise(TT_VALUE_ERROR, "%s_channels must be divisible by groups", splits_inputs ? "out" : "in");
    check_padding(self, argument(arguments, PY_NAME("padding")),
                  py_str_of(argument(arguments, PY_NAME("padding_mode"))));
    const Value whole = is_transposed ? in : out, grouped = is_transposed ? out : in;
    const Value sizes = py_list((Value[]){whole, py_binary(PY_FLOOR_DIVIDE, grouped, groups)}, 2);
    py_list_extend(sizes, py_get_attribute(self, PY_NAME("kernel_size")));
    add_weight_and_bias(self, py_call(py_object(&py_tuple_type), PY_CALL(sizes)), out, arguments);
    py_set_attribute(self, PY_NAME("transposed"), py_bool(is_transposed));
}

void build_convolution(const Layer *layer, Value self, Dict *arguments)
{
    py_set_attribute(self, PY_NAME("output_padding"), py_int(0));
    build_filters(self, arguments, layer->variant, false);
}

static bool pads_with_zeros(Value self)
{
    return py_equal(py_get_attribute(self, PY_NAME("padding_mode")), py_object(PY_NAME("zeros")));
}

void build_transposed_convolution(const Layer *layer, Value self, Dict *arguments)
{
    if (!pads_with_zeros(self))
        tt_raise(TT_VALUE_ERROR, "Only \"zeros\" padding mode is supported for %s", py_type_name(self));
    build_filters(self, arguments, layer->variant, true);
}

static Value padded(Value input, Value widths, Value mode, Value filler)
{
    return py_call(py_module_member(&functional_module, PY_NAME("pad")),
                   PY_CALL(input, widths, mode, filler));
}

/* A convolution's padding as F.pad takes it: in pairs, from the last dimension back. */
static Value padding_widths(Value self, int rank)
{
    const Value padding = py_get_attribute(self, PY_NAME("padding")), widths = py_list(NULL, 0);
    for (int axis = rank - 1; axis >= 0; axis--) {
        Value total = py_is_str(padding)
                          ? py_int(0)
                          : py_binary(PY_MULTIPLY, py_get_item(padding, py_int(axis)), py_int(2));
        if (py_equal(padding, py_str("same"))) {
            const Value size = py_get_item(py_get_attribute(self, PY_NAME("kernel_size")), py_int(axis));
            const Value dilation = py_get_item(py_get_attribute(self, PY_NAME("dilation")), py_int(axis));
            total = py_binary(PY_MULTIPLY, dilation, py_binary(PY_SUBTRACT, size, py_int(1)));
        }
        const Value before = py_binary(PY_FLOOR_DIVIDE, total, py_int(2));
        py_list_extend(widths, PY_TUPLE(before, py_binary(PY_SUBTRACT, total, before)));
    }
    return widths;
}

Value convolve(const Arg *arg)
{
    const Layer *layer = layer_of(arg);
    const Value self = arg[0].value;
    if (pads_with_zeros(self))
        return call_function(arg);
    Value values[1 + MAX_PASSED] = {padded(arg[1].value, padding_widths(self, layer->variant),
                                           py_get_attribute(self, PY_NAME("padding_mode")), py_none())};
    for (int i = 0; i < layer->passed_count; i++)
        values[1 + i] =
            layer->passed[i] == PY_NAME("padding") ? py_int(0) : py_get_attribute(self, layer->passed[i]);
    return py_call_native(layer->callee, &(Call){values, NULL, 1 + layer->passed_count});
}

Value convolve_back(const Arg *arg)
{
    if (py_given(arg[2]))
        tt_unsupported("a transposed convolution with output_size");
    return call_function(arg);
}

Value describe_convolution(const Arg *arg)
{
    const Value self = arg[0].value;
    return described(
        self, tt_format(":in_channels :out_channels kernel_size stride%s%s%s%s%s%s",
                        has_only(self, PY_NAME("padding"), 0) ? "" : " =padding",
                        has_only(self, PY_NAME("dilation"), 1) ? "" : " dilation",
                        has_only(self, PY_NAME("output_padding"), 0) ? "" : " output_padding",
                        py_equal(py_get_attribute(self, PY_NAME("groups")), py_int(1)) ? "" : " groups",
                        py_is_none(py_get_attribute(self, PY_NAME("bias"))) ? " !bias" : "",
                        pads_with_zeros(self) ? "" : " =padding_mode"));
}

void build_pool(const Layer *layer, Value self, Dict *arguments)
{
    if (py_is_none(argument(arguments, PY_NAME("stride"))))
        py_set_attribute(self, PY_NAME("stride"), argument(arguments, PY_NAME("kernel_size")));
}

void build_average_pool_1d(const Layer *layer, Value self, Dict *arguments)
{
    build_pool(layer, self, arguments);
    spread_settings(self, "kernel_size stride padding", 1);
}

void build_padding(const Layer *layer, Value self, Dict *arguments)
{
    spread_settings(self, "padding", 2 * layer->variant);
    if (layer->forward == pad_with_constant && py_dict_find_name(arguments, PY_NAME("value")) < 0)
        py_set_attribute(self, PY_NAME("value"), py_float(0));
}

static Value padded_input(const Arg *arg, const char *mode, Value filler)
{
    return padded(arg[1].value, py_get_attribute(arg[0].value, PY_NAME("padding")), py_str(mode), filler);
}

Value pad_with_constant(const Arg *arg)
{
    return padded_input(arg, "constant", py_get_attribute(arg[0].value, PY_NAME("value")));
}

Value pad_by_reflection(const Arg *arg)
{
    return padded_input(arg, "reflect", py_none());
}

Value pad_by_replication(const Arg *arg)
{
    return padded_input(arg, "replicate", py_none());
}

void build_upsample(const Layer *layer, Value self, Dict *arguments)
{
    const Value given = argument(arguments, PY_NAME("scale_factor")), floats = py_list(NULL, 0);
    const bool are_several = py_is(given, &py_tuple_type);
    if (!are_several && !py_truth(given)) {
        py_set_attribute(self, PY_NAME("scale_factor"), py_none());
        return;
    }
    for (Walk walk = py_walk(are_several ? given : PY_TUPLE(given)); py_step(&walk);)
        py_list_append(floats, py_float(py_as_double(walk.item)));
    py_set_attribute(self, PY_NAME("scale_factor"),
                     are_several ? py_call(py_object(&py_tuple_type), PY_CALL(floats))
                                 : py_get_item(floats, py_int(0)));
}

Value describe_upsample(const Arg *arg)
{
    const bool has_scale = !py_is_none(py_get_attribute(arg[0].value, PY_NAME("scale_factor")));
    return described(arg[0].value, has_scale ? "scale_factor mode" : "size mode");
}
