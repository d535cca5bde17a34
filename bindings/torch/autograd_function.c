/* torch.autograd.Function: operations whose forward and backward a program writes itself. */
#include "bindings/torch/autograd.h"
#include "engine/autograd/graph.h"
#include "engine/shapes/shapes.h"

/* The `ctx` of one call. */
typedef struct {
    Container header;
    Node *node; /* Not kept: it keeps the context. NULL if there is none. */
    Value function, attributes;
    Value needs_input_grad;
    Value inputs_are_tensors, outputs_are_tensors; /* Tuples of bools. */
    Value to_save, dirty, non_differentiable;      /* Tuples, or None; only until the node is made. */
    int saved_count;
    bool leaves_gradients_none;
} Context;

static void clear_context(void *self)
{
    Context *context = self;
    Value *held[] = {&context->function,
                     &context->attributes,
                     &context->needs_input_grad,
                     &context->inputs_are_tensors,
                     &context->outputs_are_tensors,
                     &context->to_save,
                     &context->dirty,
                     &context->non_differentiable};
    for (size_t i = 0; i < sizeof held / sizeof *held; i++)
        py_store(held[i], py_none());
}

/* The variant is the offset of the tuple that the arguments become. */
static Value remember_tensors(const Arg *arg)
{
    py_store((Value *)((char *)arg[0].value.object + py_variant(arg)), arg[1].value);
    return py_none();
}

static Value set_materialize_grads(const Arg *arg)
{
    ((Context *)arg[0].value.object)->leaves_gradients_none = !arg[1].flag;
    return py_none();
}

static Value get_saved_tensors(Value self)
{
    const Context *context = self.object;
    const int count = context->node ? context->saved_count : 0;
    Tensor **tensors = tt_scratch((size_t)count, sizeof(Tensor *));
    for (int slot = 0; slot < count; slot++)
        tensors[slot] = tt_saved(context->node, slot);
    return py_tensor_tuple(tensors, count);
}

static Value get_needs_input_grad(Value self)
{
    return py_pooled(((Context *)self.object)->needs_input_grad);
}

static Value apply_backward(const Arg *arg);

static void define_context(Members *members)
{
    static const Binding methods[] = {
        {"save_for_backward(object self, *tensors)", remember_tensors, 0, "Keeps tensors for backward.",
         offsetof(Context, to_save)},
        {"mark_dirty(object self, *args)", remember_tensors, 0,
         "Names the inputs that forward changed in place.", offsetof(Context, dirty)},
        {"mark_non_differentiable(object self, *args)", remember_tensors, 0,
         "Names outputs that need no gradient.", offsetof(Context, non_differentiable)},
        {"set_materialize_grads(object self, bool value)", set_materialize_grads, 0,
         "Whether backward gets zeros, or None, for an output that was not used."},
        {"apply(object self, *args)", apply_backward, 0, "Calls backward with these gradients."},
        {0},
    };
    static const Property properties[] = {
        {"saved_tensors", get_saved_tensors, NULL, "What save_for_backward was given."},
        {"saved_variables", get_saved_tensors, NULL, "The old name of saved_tensors."},
        {"needs_input_grad", get_needs_input_grad, NULL, "For each input, whether it needs a gradient."},
        {0},
    };
    py_define_functions(members, methods, NULL);
    py_define_properties(members, properties);
}

static Value get_attribute(Value self, Name name)
{
    const Value attributes = ((Context *)self.object)->attributes;
    return attributes.tag == PY_OBJECT ? py_pooled(py_dict_get_name(attributes.object, name)) : py_nothing();
}

static bool set_attribute(Value self, Name name, Value value)
{
    Context *context = self.object;
    if (context->attributes.tag != PY_OBJECT)
        py_store(&context->attributes, py_object(py_dict()));
    if (py_is_nothing(value))
        return py_dict_remove(context->attributes.object, py_object(name));
    py_dict_set(context->attributes.object, py_object(name), value);
    return true;
}

static Type context_type = {
    PY_STATIC_TYPE, "FunctionCtx", "torch.autograd.function", .define = define_context,
    .slots = {.get_missing = get_attribute, .set_attribute = set_attribute, .clear = clear_context}};

/* A node's attachment, which tells the context when the node is gone. */
typedef struct {
    Counted header;
    Context *context;
} Attachment;

static void finalize_attachment(void *object)
{
    Context *context = ((Attachment *)object)->context;
    context->node = NULL;
    tt_drop(context);
}

Value custom_context_of(const Node *node)
{
    const Attachment *attachment = tt_attachment(node);
    return attachment && attachment->header.finalize == finalize_attachment ? py_object(attachment->context)
                                                                            : py_nothing();
}

static Sequence *as_tuple(Value value)
{
    return py_sequence(py_is(value, &py_tuple_type) ? value : PY_TUPLE(value));
}

static Value call_with(Value function, Context *context, const Value *values, size_t count)
{
    Value *arguments = tt_scratch(count + 1, sizeof(Value));
    arguments[0] = py_object(context);
    for (size_t i = 0; i < count; i++)
        arguments[i + 1] = values[i];
    return py_call(function, &(Call){arguments, NULL, (int)count + 1, 0});
}

/* py_nothing() unless the subclass defines it. */
static Value overridden(Value function, Name name)
{
    const Value method = py_get_attribute(function, name);
    return py_is_exactly(method, &py_native_type) &&
                   ((Native *)method.object)->owner == &py_autograd_function_type
               ? py_nothing()
               : method;
}

static Value backward_of(const Context *context)
{
    const Value vjp = overridden(context->function, PY_NAME("vjp"));
    return py_is_nothing(vjp) ? py_get_attribute(context->function, PY_NAME("backward")) : vjp;
}

static Value apply_backward(const Arg *arg)
{
    const Sequence *grads = py_sequence(arg[1].value);
    return call_with(backward_of(arg[0].value.object), arg[0].value.object, grads->items, grads->count);
}

static Sequence *call_backward(Node *node, Context *context)
{
    const Value backward = backward_of(context);
    const Sequence *are_tensors = py_sequence(context->outputs_are_tensors);
    Value *grads = tt_scratch(are_tensors->count, sizeof(Value));
    int output = 0;
    for (size_t i = 0; i < are_tensors->count; i++)
        grads[i] = !are_tensors->items[i].integer   ? py_none()
                   : context->leaves_gradients_none ? py_tensor(tt_output_gradient(node, output++))
                                                    : py_tensor(tt_output_gradient_or_zeros(node, output++));
    return as_tuple(call_with(backward, context, grads, are_tensors->count));
}

static Tensor **custom_gradients(Node *node)
{
    Context *context = custom_context_of(node).object;
    const Sequence *results = call_backward(node, context);
    const Sequence *are_tensors = py_sequence(context->inputs_are_tensors);
    size_t count = results->count;
    while (count > are_tensors->count && py_is_none(results->items[count - 1]))
        count--;
    if (count != are_tensors->count)
        tt_raise(TT_RUNTIME_ERROR,
                 "function %s returned an incorrect number of gradients (expected %zu, got %zu)",
                 tt_node_name(node), are_tensors->count, results->count);

    Tensor **grads = tt_scratch(count, sizeof(Tensor *));
    int input = 0;
    for (size_t i = 0; i < count; i++) {
        const Value result = results->items[i];
        if (!py_is_none(result) && !are_tensors->items[i].integer)
            tt_raise(
                TT_RUNTIME_ERROR,
                "function %s returned a gradient different than None at position %zu, but the corresponding "
                "forward input was not a Variable",
                tt_node_name(node), i + 1);
        if (!py_is_none(result) && !py_as_tensor(result))
            tt_raise(TT_TYPE_ERROR, "expected Variable or None (got %s)", py_type_name(result));
        if (are_tensors->items[i].integer)
            grads[input++] = py_as_tensor(result);
    }
    return grads;
}

/* For each value, whether it is a tensor; with `tracked`, one whose gradient is needed. */
static Value tensor_flags(const Sequence *values, bool tracked)
{
    const Value flags = py_tuple(NULL, values->count);
    for (size_t i = 0; i < values->count; i++) {
        const Tensor *t = py_as_tensor(values->items[i]);
        py_store(&py_sequence(flags)->items[i], py_bool(t && (!tracked || t->requires_grad)));
    }
    return flags;
}

static bool is_among(Value tuple, Value value)
{
    const Sequence *items = py_sequence(tuple);
    for (size_t i = 0; items && i < items->count; i++)
        if (py_same(items->items[i], value))
            return true;
    return false;
}

static Value call_forward(Value function, Context *context, Value inputs_given)
{
    const Sequence *inputs = py_sequence(inputs_given);
    const Value forward = py_get_attribute(function, PY_NAME("forward"));
    const Value setup_context = overridden(function, PY_NAME("setup_context"));
    const bool was_recording = tt_pause_recording_for_program();
    Value result;
    if (py_is_nothing(setup_context)) {
        result = call_with(forward, context, inputs->items, inputs->count);
    } else {
        result = py_call(forward, &(Call){inputs->items, NULL, (int)inputs->count, 0});
        py_call(setup_context, PY_CALL(py_object(context), inputs_given, result));
    }
    tt_resume_recording(was_recording);
    return result;
}

static void record_call(Context *context, const Sequence *inputs)
{
    static const Derivative derivative = {"", .all_gradients = custom_gradients};
    Tensor **tensors = tt_scratch(inputs->count, sizeof(Tensor *));
    int count = 0;
    for (size_t i = 0; i < inputs->count; i++)
        if (py_as_tensor(inputs->items[i]))
            tensors[count++] = inputs->items[i].object;
    const Sequence *to_save = py_sequence(context->to_save);
    context->saved_count = to_save ? (int)to_save->count : 0;
    const Name name = py_name(tt_format("%sBackward", ((Type *)context->function.object)->name));
    Node *node = tt_record_node(&derivative, py_name_text(name), 0, tensors, count, context->saved_count);
    if (!node)
        return;
    Attachment *attachment = tt_new(sizeof(Attachment), finalize_attachment);
    attachment->context = tt_keep(context);
    tt_attach(node, attachment);
    context->node = node;
}

static bool views_an_input(const Tensor *t, Value inputs)
{
    const Sequence *items = py_sequence(inputs);
    for (size_t i = 0; tt_base(t) && i < items->count; i++) {
        const Tensor *input = py_as_tensor(items->items[i]);
        if (input && (tt_base(input) ?: input) == tt_base(t))
            return true;
    }
    return false;
}

static void record_write(Node *node, Tensor *t)
{
    Tensor *written = tt_alias(t);
    tt_record_output(node, written);
    tt_expect_writable_from(t, written);
    tt_take_history(t, written);
}

/* Returns the tensor that the caller gets for one that forward returned. */
static Tensor *record_output(const Context *context, Value inputs, Value output)
{
    Tensor *t = output.object;
    Node *node = context->node;
    if (is_among(context->dirty, output)) {
        if (node)
            record_write(node, t);
        return t;
    }
    const bool is_differentiable =
        node && tt_is_floating(t->dtype) && !is_among(context->non_differentiable, output);
    if (is_among(inputs, output))
        t = is_differentiable || !t->requires_grad ? tt_whole_view(t) : tt_detach(t);
    else if (t->requires_grad && !views_an_input(t, inputs))
        t = tt_detach(t);
    if (node && !is_differentiable)
        tt_record_output(node, tt_alias(t));
    if (views_an_input(t, inputs))
        tt_record_custom_view(is_differentiable ? node : NULL, t);
    else if (is_differentiable)
        tt_record_output(node, t);
    return t;
}

static void save_tensors(Context *context)
{
    for (int slot = 0; slot < context->saved_count; slot++) {
        const Value value = py_sequence(context->to_save)->items[slot];
        if (!py_is_none(value) && !py_as_tensor(value))
            tt_raise(TT_TYPE_ERROR,
                     "save_for_backward can only save variables, but argument %d is of type %s", slot,
                     py_type_name(value));
        tt_save(context->node, slot, py_as_tensor(value));
    }
    py_store(&context->to_save, py_none());
    py_store(&context->dirty, py_none());
    py_store(&context->non_differentiable, py_none());
}

static Value apply(const Arg *arg)
{
    const Value function = arg[0].value, inputs = arg[1].value;
    Context *context = py_new_container(&context_type, sizeof(Context));
    py_store(&context->function, function);
    py_store(&context->needs_input_grad, tensor_flags(py_sequence(inputs), true));
    py_store(&context->inputs_are_tensors, tensor_flags(py_sequence(inputs), false));

    const Value returned = call_forward(function, context, inputs);
    record_call(context, py_sequence(inputs));
    const Sequence *outputs = as_tuple(returned);
    py_store(&context->outputs_are_tensors, tensor_flags(outputs, false));
    const Value results = py_tuple(outputs->items, outputs->count);
    for (size_t i = 0; i < outputs->count; i++)
        if (py_as_tensor(outputs->items[i]))
            py_store(&py_sequence(results)->items[i],
                     py_tensor(record_output(context, inputs, outputs->items[i])));
    if (context->node)
        save_tensors(context);
    return py_is(returned, &py_tuple_type) ? results : py_pooled(py_sequence(results)->items[0]);
}

static Value call_instance(Value self, const Call *call)
{
    tt_raise(TT_RUNTIME_ERROR, "Legacy autograd function with non-static forward method is deprecated. "
                               "Please use new-style autograd "
                               "function with static forward method. (Example: "
                               "https://pytorch.org/docs/stable/autograd.html#torch.autograd.Function)");
}

static Value lacks_forward(const Arg *arg)
{
    tt_raise(TT_NOT_IMPLEMENTED_ERROR,
             "You must implement the forward function for custom autograd.Function.");
}

static Value lacks_backward(const Arg *arg)
{
    tt_raise(TT_NOT_IMPLEMENTED_ERROR, "You must implement either the backward or vjp method for your custom "
                                       "autograd.Function to use it with backward mode AD.");
}

static Value lacks_setup_context(const Arg *arg)
{
    tt_raise(TT_NOT_IMPLEMENTED_ERROR, "setup_context is not implemented.");
}

static void define_function(Members *members)
{
    static const Binding methods[] = {
        {"forward(*args)", lacks_forward, PY_STATIC_METHOD, "Computes the outputs from ctx and the inputs."},
        {"backward(*grad_outputs)", lacks_backward, PY_STATIC_METHOD,
         "Computes each input's gradient from ctx and those of the outputs."},
        {"vjp(*grad_outputs)", lacks_backward, PY_STATIC_METHOD, "Another name for backward."},
        {"setup_context(*args)", lacks_setup_context, PY_STATIC_METHOD,
         "Fills in ctx from the inputs and the output, for a forward that does not take it."},
        {"apply(object cls, *args)", apply, PY_CLASS_METHOD,
         "Runs forward, and records backward as its gradient."},
        {0},
    };
    py_define_functions(members, methods, NULL);
}

Type py_autograd_function_type = {PY_STATIC_TYPE,
                                  "Function",
                                  "torch.autograd.function",
                                  "The base of an operation with static methods forward and backward.",
                                  .subclassable = true,
                                  .define = define_function,
                                  .slots.call = call_instance};
