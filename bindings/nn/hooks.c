/* A module's hooks, around its forward pass and on the way back. */
#include "bindings/nn/nn.h"
#include "bindings/torch/autograd.h"
#include "engine/autograd/graph.h"
#include "engine/shapes/shapes.h"
#include "interp/types/sequence.h"
#include "runtime/memory.h"

typedef enum { BEFORE_FORWARD, AFTER_FORWARD, AFTER_BACKWARD } Moment;

static Name hooks_name(Moment moment)
{
    return moment == BEFORE_FORWARD  ? PY_NAME("_forward_pre_hooks")
           : moment == AFTER_FORWARD ? PY_NAME("_forward_hooks")
                                     : PY_NAME("_backward_hooks");
}

static Value register_hook(const Arg *arg)
{
    enum { SELF, HOOK, PREPEND, WITH_KEYWORDS, ALWAYS };
    const Moment moment = (Moment)py_variant(arg);
    if (moment != AFTER_BACKWARD &&
        (arg[WITH_KEYWORDS].flag || (moment == AFTER_FORWARD && arg[ALWAYS].flag)))
        tt_unsupported("a forward hook with with_kwargs or always_call");
    const Value hooks = collection_of(arg[SELF].value, hooks_name(moment), &py_list_type),
                handle = py_hook_handle(arg[HOOK].value);
    py_call_method(hooks, PY_NAME("insert"),
                   PY_CALL(py_int(arg[PREPEND].flag ? 0 : py_length(hooks)), handle));
    return handle;
}

/* The functions that have not been removed. */
static Sequence *hooks_for(Value module, Moment moment)
{
    Sequence *functions = py_empty_list(0);
    const Value handles = py_pooled(own_attribute(module, hooks_name(moment)));
    if (py_is_nothing(handles))
        return functions;
    for (Walk walk = py_walk(handles); py_step(&walk);) {
        const Value function = py_hooked_function(walk.item);
        if (!py_is_nothing(function))
            py_list_append(py_object(functions), function);
    }
    return functions;
}

/* Backward hooks. A call's inputs pass through one node of the graph and its outputs through another. The
 * second notes the gradients that come back, and the first shows the hooks those and its own. */

typedef enum { INPUTS, OUTPUTS } Side;

typedef struct {
    Container header;
    Value module, hooks;
    Value are_tensors[2];   /* For each side, a list of bools. */
    Value output_gradients; /* None unless they wait for those of the inputs. */
    bool tracks_inputs;
} HookedCall;

static void clear_hooked_call(void *self)
{
    HookedCall *call = self;
    Value *held[] = {&call->module, &call->hooks, &call->are_tensors[INPUTS], &call->are_tensors[OUTPUTS],
                     &call->output_gradients};
    for (size_t i = 0; i < TT_COUNT(held); i++)
        py_store(held[i], py_none());
}

/* A tuple with an item for each of the side's values. `grads` has one for each of its tensors, or is NULL. */
static Value spread(const HookedCall *call, Side side, Tensor *const *grads)
{
    const Sequence *are_tensors = py_sequence(call->are_tensors[side]);
    const Value tuple = py_tuple(NULL, are_tensors->count);
    for (size_t i = 0; grads && i < are_tensors->count; i++)
        if (are_tensors->items[i].integer)
            py_store(&py_sequence(tuple)->items[i], py_tensor(*grads++));
    return tuple;
}

/* Returns the gradients of the inputs, which each hook may replace. */
static Value run_backward_hooks(HookedCall *call, Tensor *const *grads)
{
    Value input_gradients = spread(call, INPUTS, grads);
    const Value output_gradients = py_pooled(call->output_gradients);
    const int64_t count = py_length(input_gradients);
    const Sequence *hooks = py_sequence(call->hooks);
    for (size_t i = 0; i < hooks->count; i++) {
        const Value result =
            py_call(hooks->items[i], PY_CALL(call->module, input_gradients, output_gradients));
        if (py_is_none(result))
            continue;
        if (!grads)
            tt_unsupported("a backward hook that returns gradients for inputs that need none");
        if (py_length(result) != count)
            tt_raise(TT_RUNTIME_ERROR,
                     "Backward hook returned an invalid number of grad_input, got %lld, but expected %lld",
                     (long long)py_length(result), (long long)count);
        input_gradients = result;
    }
    py_store(&call->output_gradients, py_none());
    return input_gradients;
}

static Tensor **pass_back_outputs(Node *node)
{
    HookedCall *call = tt_attachment(node);
    Tensor **grads = tt_scratch((size_t)tt_input_count(node), sizeof(Tensor *));
    for (int i = 0; i < tt_input_count(node); i++)
        grads[i] = tt_output_gradient(node, i);
    py_store(&call->output_gradients, spread(call, OUTPUTS, grads));
    if (!call->tracks_inputs) {
        tt_warn("UserWarning",
                "Full backward hook is firing when gradients are computed with respect to module outputs "
                "since no inputs require gradients. See https://docs.pytorch.org/docs/main/generated/"
                "torch.nn.Module.html#torch.nn.Module.register_full_backward_hook for more details.");
        run_backward_hooks(call, NULL);
    }
    return grads;
}

static Tensor **pass_back_inputs(Node *node)
{
    HookedCall *call = tt_attachment(node);
    Tensor **grads = tt_scratch((size_t)tt_input_count(node), sizeof(Tensor *));
    for (int i = 0; i < tt_input_count(node); i++)
        grads[i] = tt_output_gradient_or_zeros(node, i);
    if (py_is_none(call->output_gradients)) /* They came another way, as in a second derivative. */
        return grads;
    const Value results = run_backward_hooks(call, grads);
    const Sequence *are_tensors = py_sequence(call->are_tensors[INPUTS]);
    for (size_t i = 0, input = 0; i < are_tensors->count; i++) {
        if (!are_tensors->items[i].integer)
            continue;
        const Value result = py_get_item(results, py_int((int64_t)i));
        grads[input] = py_is_none(result) ? NULL : replacing_gradient(py_str("hook"), grads[input], result);
        input++;
    }
    return grads;
}

/* Replaces each tensor by a view that has passed through the side's node. False if none is tracked. */
static bool pass_through(HookedCall *call, Side side, Sequence *values)
{
    static const Derivative derivatives[] = {
        [INPUTS] = {"BackwardHookFunctionBackward", .all_gradients = pass_back_inputs},
        [OUTPUTS] = {"BackwardHookFunctionBackward", .all_gradients = pass_back_outputs}};
    py_store(&call->are_tensors[side], py_list(NULL, 0));
    Tensor **tensors = tt_scratch(values->count, sizeof(Tensor *));
    int count = 0;
    for (size_t i = 0; i < values->count; i++) {
        Tensor *t = py_as_tensor(py_pooled(values->items[i]));
        py_list_append(call->are_tensors[side], py_bool(t));
        if (t)
            tensors[count++] = t;
    }
    Node *node = tt_record_node(&derivatives[side], derivatives[side].name, 0, tensors, count, 0);
    if (!node)
        return false;
    tt_attach(node, call);
    for (Value *value = values->items; value < values->items + values->count; value++) {
        Tensor *t = py_as_tensor(*value);
        if (!t)
            continue;
        const bool was_recording = tt_pause_recording_for_program();
        Tensor *view = tt_whole_view(t);
        tt_resume_recording(was_recording);
        if (!t->requires_grad)
            tt_record_output(node, tt_alias(t));
        tt_record_custom_view(t->requires_grad ? node : NULL, view);
        py_store(value, py_tensor(view));
    }
    return true;
}

/* NULL if the module has no backward hook. */
static HookedCall *hook_inputs(Value module, Sequence *inputs)
{
    static Type type = {PY_STATIC_TYPE, .name = "BackwardHook", .slots.clear = clear_hooked_call};
    Sequence *hooks = hooks_for(module, AFTER_BACKWARD);
    if (hooks->count == 0)
        return NULL;
    HookedCall *call = py_new_container(&type, sizeof(HookedCall));
    py_store(&call->module, module);
    py_store(&call->hooks, py_object(hooks));
    py_store(&call->output_gradients, py_none());
    call->tracks_inputs = pass_through(call, INPUTS, inputs);
    return call;
}

static Value hook_output(HookedCall *call, Value output)
{
    const bool is_tuple = py_is_exactly(output, &py_tuple_type);
    if (!is_tuple && !py_as_tensor(output))
        tt_unsupported("a backward hook on a module that returns a %s", py_type_name(output));
    Sequence *outputs = py_collect(is_tuple ? output : PY_TUPLE(output));
    pass_through(call, OUTPUTS, outputs);
    return is_tuple ? py_tuple(outputs->items, outputs->count) : py_pooled(outputs->items[0]);
}

/* Forward hooks */

/* Each hook may replace the last of the `count` values, which is returned. The first is the module. */
static Value run_forward_hooks(Moment moment, Value *values, int count)
{
    const Sequence *hooks = hooks_for(values[0], moment);
    for (size_t i = 0; i < hooks->count; i++) {
        const Value result = py_call(hooks->items[i], &(Call){values, NULL, count, 0});
        if (!py_is_none(result))
            values[count - 1] =
                moment == BEFORE_FORWARD && !py_is(result, &py_tuple_type) ? PY_TUPLE(result) : result;
    }
    return values[count - 1];
}

static Value call_with_hooks(Value self, const Call *call)
{
    const int positional = call->count - call->keyword_count;
    Sequence *values = py_collect(
        run_forward_hooks(BEFORE_FORWARD, (Value[]){self, py_tuple(call->values, (size_t)positional)}, 2));
    HookedCall *hooked = hook_inputs(self, values);
    const Value inputs = py_tuple(values->items, values->count);
    for (int i = positional; i < call->count; i++)
        py_list_append(py_object(values), call->values[i]);
    const Value computed =
        py_call_method(self, PY_NAME("forward"),
                       &(Call){values->items, call->keywords, (int)values->count, call->keyword_count});
    const Value output = run_forward_hooks(AFTER_FORWARD, (Value[]){self, inputs, computed}, 3);
    return hooked ? hook_output(hooked, output) : output;
}

Value call_forward(Value self, const Call *call)
{
    for (Moment moment = BEFORE_FORWARD; moment <= AFTER_BACKWARD; moment++)
        if (!py_is_nothing(own_attribute(self, hooks_name(moment))))
            return call_with_hooks(self, call);
    return py_call_method(self, PY_NAME("forward"), call);
}

void define_hook_methods(Members *module_type)
{
    static const Binding methods[] = {
        {"register_forward_pre_hook(object self, object hook, *, bool prepend=False, bool with_kwargs=False)",
         register_hook, 0, "Calls hook(module, inputs) before each forward pass.", BEFORE_FORWARD},
        {"register_forward_hook(object self, object hook, *, bool prepend=False, bool with_kwargs=False, "
         "bool always_call=False)",
         register_hook, 0, "Calls hook(module, inputs, output) after each forward pass.", AFTER_FORWARD},
        {"register_full_backward_hook(object self, object hook, bool prepend=False)", register_hook, 0,
         "Calls hook(module, grad_input, grad_output) when a backward pass has gone through the module.",
         AFTER_BACKWARD},
        {0},
    };
    py_define_functions(module_type, methods, &def_dialect);
}
