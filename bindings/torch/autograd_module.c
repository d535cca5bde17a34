/* torch.autograd: backward, grad and Variable. */
#include "bindings/torch/autograd.h"
#include "engine/autograd/backward.h"
#include "engine/create/create.h"
#include "engine/shapes/shapes.h"
#include "interp/types/common.h"

/* One tensor, or an iterable of them. `complaint`, then its type, is the error for anything else in it. */
static Tensors tensors_in(Value value, bool allows_none, ErrorKind kind, const char *complaint)
{
    const Sequence *items = py_as_tensor(value) ? NULL : py_collect(value);
    const Tensors tensors = {tt_scratch(items ? items->count : 1, sizeof(Tensor *)),
                             items ? (int)items->count : 1};
    for (int i = 0; i < tensors.count; i++) {
        const Value item = items ? items->items[i] : value;
        tensors.items[i] = py_as_tensor(item);
        if (!tensors.items[i] && !(allows_none && py_is_none(item)))
            tt_raise(kind, "%s%s", complaint, py_type_name(item));
    }
    return tensors;
}

static Tensors inputs_in(Value value, const char *function)
{
    if (py_is(value, &py_dict_type))
        tt_unsupported("a dict as the inputs of %s", function);
    const Tensors inputs = tensors_in(value, false, TT_RUNTIME_ERROR,
                                      "all inputs have to be Tensors or GradientEdges, but got ");
    if (inputs.count == 0)
        tt_raise(TT_RUNTIME_ERROR, "`inputs` argument to `%s()` cannot be empty.", function);
    return inputs;
}

static BackwardRequest request_for(Value outputs_given, Value gradients_given, Value retain_graph,
                                   Value create_graph)
{
    const Tensors outputs =
        tensors_in(outputs_given, false, TT_TYPE_ERROR, "outputs must be Tensors, but got ");
    BackwardRequest request = {outputs.items, NULL, outputs.count, .create_graph = py_truth(create_graph)};
    request.retain_graph = py_is_none(retain_graph) ? request.create_graph : py_truth(retain_graph);
    if (py_is_none(gradients_given))
        return request;
    const Tensors gradients =
        tensors_in(gradients_given, true, TT_TYPE_ERROR, "gradients can be either Tensors or None, but got ");
    if (gradients.count < outputs.count)
        tt_raise(TT_RUNTIME_ERROR, "got %d tensors and %d gradients", outputs.count, gradients.count);
    request.output_gradients = gradients.items;
    return request;
}

Value bind_backward(const Arg *arg)
{
    enum { TENSORS, GRADIENTS, RETAIN_GRAPH, CREATE_GRAPH, INPUTS };
    BackwardRequest request = request_for(arg[TENSORS].value, arg[GRADIENTS].value, arg[RETAIN_GRAPH].value,
                                          arg[CREATE_GRAPH].value);
    if (py_given(arg[INPUTS])) {
        const Tensors inputs = inputs_in(arg[INPUTS].value, "backward");
        request.inputs = inputs.items;
        request.input_count = inputs.count;
    }
    if (request.create_graph)
        tt_warn(
            "UserWarning",
            "Using backward() with create_graph=True will create a reference cycle between the parameter and "
            "its gradient which can cause a memory leak. We recommend using autograd.grad when creating the "
            "graph to avoid this. If you have to use this function, make sure to reset the .grad fields of "
            "your parameters to None after use to break the cycle and avoid the leak.");
    tt_backward(&request);
    return py_none();
}

static Value bind_autograd_backward(const Arg *arg)
{
    enum { TENSORS, GRADIENTS, RETAIN_GRAPH, CREATE_GRAPH, OLD_GRADIENTS, INPUTS };
    const Arg gradients = py_given(arg[GRADIENTS]) ? arg[GRADIENTS] : arg[OLD_GRADIENTS];
    if (py_given(arg[OLD_GRADIENTS]))
        tt_warn("FutureWarning", "`grad_variables` is deprecated. Use `grad_tensors` instead.");
    if (py_given(arg[GRADIENTS]) && py_given(arg[OLD_GRADIENTS]))
        tt_raise(TT_RUNTIME_ERROR, "`grad_tensors` and `grad_variables` (deprecated) arguments both passed "
                                   "to `backward()`. Please only use `grad_tensors`.");
    return bind_backward((Arg[]){arg[TENSORS], gradients, arg[RETAIN_GRAPH], arg[CREATE_GRAPH], arg[INPUTS]});
}

static Value bind_grad(const Arg *arg)
{
    enum {
        OUTPUTS,
        INPUTS,
        GRADIENTS,
        RETAIN_GRAPH,
        CREATE_GRAPH,
        ONLY_INPUTS,
        ALLOW_UNUSED,
        BATCHED,
        MATERIALIZE
    };
    const bool materializes = py_truth(arg[MATERIALIZE].value);
    const bool allows_unused = py_given(arg[ALLOW_UNUSED]) ? py_truth(arg[ALLOW_UNUSED].value) : materializes;
    if (materializes && !allows_unused)
        tt_raise(TT_VALUE_ERROR,
                 "Expected allow_unused to be True or not passed when materialize_grads=True, but "
                 "got: allow_unused=False.");
    if (py_truth(arg[BATCHED].value))
        tt_unsupported("torch.autograd.grad with is_grads_batched");
    BackwardRequest request = request_for(arg[OUTPUTS].value, arg[GRADIENTS].value, arg[RETAIN_GRAPH].value,
                                          arg[CREATE_GRAPH].value);
    const Tensors inputs = inputs_in(arg[INPUTS].value, "grad");
    request.inputs = inputs.items;
    request.input_count = inputs.count;

    Tensor *const *found = tt_gradients(&request);
    Tensor **grads = tt_scratch((size_t)inputs.count, sizeof(Tensor *));
    for (int i = 0; i < inputs.count; i++) {
        grads[i] = found[i];
        if (!grads[i] && !allows_unused)
            tt_raise(TT_RUNTIME_ERROR,
                     "The differentiated Tensor at index %d appears to not have been used in the graph. Set "
                     "allow_unused=True if this is the desired behavior.",
                     i);
        if (!grads[i] && materializes) {
            grads[i] = tt_zeros_like(inputs.items[i]);
            tt_set_requires_grad(grads[i], request.create_graph);
        }
    }
    return py_tensor_tuple(grads, inputs.count);
}

static Value bind_variable(const Arg *arg)
{
    if (!py_as_tensor(arg[0].value))
        tt_raise(TT_TYPE_ERROR, "Variable data has to be a tensor, but got %s", py_type_name(arg[0].value));
    if (arg[2].flag)
        tt_warn("UserWarning",
                "volatile was removed and now has no effect. Use `with torch.no_grad():` instead.");
    Tensor *variable = tt_detach(arg[0].value.object);
    tt_set_requires_grad(variable, arg[1].flag);
    return py_tensor(variable);
}

static Value construct_variable(Type *type, const Call *call)
{
    static Constructor constructor = {
        {"Variable(object data, bool requires_grad=False, bool volatile=False)", bind_variable}};
    return py_construct(&constructor, call);
}

static bool is_tensor(const Type *type, Value value)
{
    return py_as_tensor(value) != NULL;
}

static Type variable_type = {PY_STATIC_TYPE,
                             "Variable",
                             "torch.autograd.variable",
                             "The old way to ask for gradients: gives a detached tensor.",
                             .has_instance = is_tensor,
                             .slots.construct = construct_variable};

static void define_function_class(Members *module)
{
    py_define(module, "Function", py_object(&py_autograd_function_type));
}

static void define_autograd(Members *module)
{
    static Module function_module = {PY_STATIC_MODULE, .name = "torch.autograd.function",
                                     .define = define_function_class};
    static const Binding functions[] = {
        {"backward(object tensors, object grad_tensors=None, object retain_graph=None, object "
         "create_graph=False, object grad_variables=None, object inputs=None)",
         bind_autograd_backward, AS_FUNCTION, "Adds the tensors' gradients to the `grad` of each leaf."},
        {"grad(object outputs, object inputs, object grad_outputs=None, object retain_graph=None, "
         "object create_graph=False, object only_inputs=True, object allow_unused=None, "
         "object is_grads_batched=False, object materialize_grads=False)",
         bind_grad, AS_FUNCTION,
         "Returns the gradients with respect to the inputs, leaving every `grad` alone."},
        {"gradcheck(object func, object inputs, *, float eps=1e-06, float atol=1e-05, float rtol=0.001, bool "
         "raise_exception=True, **options)",
         bind_gradcheck, AS_FUNCTION, "Whether backward agrees with small finite differences."},
        {0},
    };
    torch_define_functions(module, functions);
    define_grad_modes(module);
    define_anomaly_modes(module);
    py_define(module, "functional", py_object(&autograd_functional_module));
    py_define(module, "Variable", py_object(&variable_type));
    define_function_class(module);
    py_define(module, "function", py_object(&function_module));
}

Module autograd_module = {PY_STATIC_MODULE, .name = "torch.autograd", .define = define_autograd};
