/* Nodes: recording them, and what they save. */
#include "engine/autograd/node.h"

#include <string.h>

#include "engine/create/create.h"
#include "runtime/budget.h"
#include "runtime/memory.h"
#include "runtime/text.h"

enum { WORK_PER_NODE = 100 };

static uint64_t next_sequence;

Text *(*tt_describe_origin)(void);

static void finalize_node(void *object)
{
    Node *node = object;
    if (node->variable && node->variable->autograd->accumulator == node)
        node->variable->autograd->accumulator = NULL;
    tt_drop(node->variable);
    tt_drop(node->attachment);
    tt_drop(node->origin);
    for (int i = 0; i < node->saved_count; i++)
        tt_drop(node->saved[i].tensor);
    for (int i = 0; i < node->input_count; i++)
        tt_drop(node->inputs[i].node);
    for (int i = 0; i < node->output_count; i++) {
        tt_drop(node->outputs[i].hooks);
        if (node->outputs[i].ndim > INLINE_DIMS)
            tt_free(node->outputs[i].sizes.many);
    }
    if (node->output_capacity)
        tt_free(node->outputs);
}

Node *tt_new_node(const Derivative *derivative, int input_count, int saved_count, size_t state_size)
{
    const size_t tail = (size_t)input_count * sizeof(Edge) + (size_t)saved_count * sizeof(Saved) + state_size;
    tt_owe(WORK_PER_NODE);
    Node *node = tt_new(sizeof(Node) + tail, finalize_node);
    node->derivative = derivative;
    node->name = derivative->name;
    node->sequence = next_sequence++;
    node->input_count = input_count;
    node->saved_count = saved_count;
    node->saved = (Saved *)(node->inputs + input_count);
    node->outputs = &node->only_output;
    if (TT_RARELY(tt_settings.detects_anomalies))
        node->origin = tt_keep(tt_describe_origin());
    return node;
}

void tt_set_edge(Node *node, int input, Edge edge)
{
    tt_keep(edge.node);
    node->inputs[input] = edge;
}

static void reserve_output(Node *node)
{
    if (node->output_count == 0)
        return;
    const bool first_growth = node->output_capacity == 0;
    node->outputs = tt_grow(first_growth ? NULL : node->outputs, &node->output_capacity,
                            (size_t)node->output_count + 1, sizeof(Output));
    if (first_growth)
        node->outputs[0] = node->only_output;
}

Edge tt_add_output(Node *node, const Tensor *like)
{
    reserve_output(node);
    Output *output = &node->outputs[node->output_count];
    *output = (Output){.ndim = like->ndim, .dtype = like->dtype, .device = like->device};
    int64_t *sizes = output->sizes.few;
    if (like->ndim > INLINE_DIMS)
        sizes = output->sizes.many = tt_alloc((size_t)like->ndim * sizeof(int64_t));
    for (int i = 0; i < like->ndim; i++)
        sizes[i] = like->sizes[i];
    return (Edge){node, node->output_count++};
}

Node *tt_record_node(const Derivative *derivative, const char *name, size_t state_size, Tensor *const *inputs,
                     int count, int saved_count)
{
    bool tracked = false;
    for (int i = 0; i < count; i++)
        tracked |= tt_is_tracked(inputs[i]);
    if (!tracked || tt_settings.inference_mode)
        return NULL;

    Node *node = tt_new_node(derivative, count, saved_count, state_size);
    node->name = name;
    for (int i = 0; i < count; i++)
        if (inputs[i] && inputs[i]->requires_grad)
            tt_set_edge(node, i, tt_edge_of(inputs[i]));
    node->sequence = next_sequence++; /* After any node that was remade for an input. */
    return node;
}

Node *tt_record_saving(const Derivative *derivative, Tensor *result, size_t state_size, Tensor *const *inputs,
                       int count, int saved_count)
{
    if (!tt_is_floating(result->dtype))
        return NULL;
    Node *node = tt_record_node(derivative, derivative->name, state_size, inputs, count, saved_count);
    if (node)
        tt_record_output(node, result);
    return node;
}

Node *tt_record(const Derivative *derivative, Tensor *result, size_t state_size, Tensor *const *inputs,
                int count)
{
    return tt_record_saving(derivative, result, state_size, inputs, count, derivative->saved_count);
}

void tt_record_output(Node *node, Tensor *result)
{
    if (result->autograd)
        tt_leave_base(result->autograd); /* It was at most a view of the operation's own temporaries. */
    tt_set_history(result, tt_add_output(node, result));
}

Tensor *tt_rename_grad_fn(Tensor *result, const char *name)
{
    if (tt_is_tracked(result) && result->autograd && result->autograd->history.node)
        result->autograd->history.node->name = name;
    return result;
}

Tensor *tt_rename_as_scalar_form(Tensor *result, const char *name)
{
    if (!tt_is_tracked(result))
        return result;
    Node *node = result->autograd->history.node;
    node->name = name;
    node->input_count = 1;
    node->watched_count = 0; /* PyTorch holds the number by value. */
    return result;
}

static Tensor **refuse_gradients(Node *node)
{
    tt_raise(TT_RUNTIME_ERROR, "derivative for aten::%s is not implemented", (const char *)tt_state(node));
}

bool tt_is_underivable(const Node *node)
{
    return node->derivative->all_gradients == refuse_gradients;
}

void tt_record_underivable(const char *operation, Tensor *result, Tensor *const *inputs, int count)
{
    static const Derivative derivative = {"torch::autograd::NotImplemented",
                                          .all_gradients = refuse_gradients};
    Tensor *tracked[count];
    int tracked_count = 0;
    for (int i = 0; i < count; i++)
        if (tt_is_tracked(inputs[i]))
            tracked[tracked_count++] = inputs[i];
    const size_t size = strlen(operation) + 1;
    Node *node = tt_record(&derivative, result, size, tracked, tracked_count);
    if (!node)
        return;
    memcpy(tt_state(node), operation, size);
    node->sequence = UINT64_MAX; /* It fails as early as it can. */
}

Tensor *tt_lacks_derivative(const char *operation)
{
    tt_raise(TT_NOT_IMPLEMENTED_ERROR, "the derivative for '%s' is not implemented.", operation);
}

Tensor *tt_output_gradient(const Node *node, int output)
{
    return node->arrived[output];
}

Tensor *tt_output_gradient_or_zeros(const Node *node, int output)
{
    const Output *like = &node->outputs[output];
    return node->arrived[output] ?: tt_zeros(tt_output_sizes(node, output), like->dtype, like->device);
}

void *tt_state(Node *node)
{
    return node->saved + node->saved_count;
}

void tt_attach(Node *node, void *object)
{
    TT_REPLACE(node->attachment, object);
}

void *tt_attachment(const Node *node)
{
    return node->attachment;
}

bool tt_needs_gradient(const Node *node, int input)
{
    return node->inputs[input].node != NULL;
}

Ints tt_output_sizes(const Node *node, int output)
{
    const Output *like = &node->outputs[output];
    return (Ints){like->ndim > INLINE_DIMS ? like->sizes.many : like->sizes.few, like->ndim};
}

Ints tt_input_sizes(const Node *node, int input)
{
    return tt_output_sizes(node->inputs[input].node, node->inputs[input].output);
}

DType tt_input_dtype(const Node *node, int input)
{
    return output_of(node->inputs[input])->dtype;
}

void tt_save(Node *node, int slot, Tensor *t)
{
    if (!t)
        return;
    if (t->is_inference && !t->is_number)
        tt_raise(
            TT_RUNTIME_ERROR,
            "Inference tensors cannot be saved for backward. Please do not use Tensors created in inference "
            "mode in computation tracked by autograd. To work around this, you can make a clone to get a "
            "normal tensor and use it in autograd, or use `torch.no_grad()` instead of "
            "`torch.inference_mode()`.");
    const bool is_result = t->autograd && t->autograd->history.node == node;
    if (!is_result && !t->is_number && tt_is_floating(t->dtype))
        tt_autograd(tt_base(t) ?: t)->is_in_graph = tt_autograd(t)->is_in_graph = true;
    if (slot >= node->watched_count)
        node->watched_count = slot + 1;
    Saved *saved = &node->saved[slot];
    TT_REPLACE(saved->tensor, is_result ? tt_alias(t) : t);
    saved->version = *tt_version(t);
    saved->reshapes = saved->tensor->reshapes;
    saved->output = is_result ? t->autograd->history.output : -1;
}

static _Noreturn void complain_of_write(Node *node, const Saved *saved)
{
    Tensor *t = saved->tensor;
    const Edge origin = saved->output >= 0 ? (Edge){node, saved->output}
                        : tt_grad_fn(t)    ? t->autograd->history
                                           : (Edge){0};
    const char *hint =
        tt_settings.detects_anomalies
            ? "the backtrace further above shows the operation that failed to compute its gradient. The "
              "variable in "
              "question was changed in there or anywhere later. Good luck!"
            : "enable anomaly detection to find the operation that failed to compute its gradient, with "
              "torch.autograd.set_detect_anomaly(True, check_nan=False).";
    tt_raise(
        TT_RUNTIME_ERROR,
        "one of the variables needed for gradient computation has been modified by an inplace operation: "
        "[%s %s]%s is at version %lld; expected version %lld instead. Hint: %s",
        tt_legacy_type_name(t), tt_ints_text(tt_sizes(t)),
        origin.node ? tt_format(", which is output %d of %s,", origin.output, tt_forward_name(origin.node))
                    : "",
        (long long)*tt_version(t), (long long)saved->version, hint);
}

static void expect_intact(Node *node, const Saved *saved)
{
    if (saved->freed)
        tt_complain_of_second_backward();
    if (saved->tensor && *tt_version(saved->tensor) != saved->version)
        complain_of_write(node, saved);
}

void tt_expect_saved_intact(Node *node)
{
    for (int slot = 0; slot < node->watched_count; slot++)
        expect_intact(node, &node->saved[slot]);
}

void tt_expect_saved_shapes(Node *node)
{
    tt_expect_saved_intact(node);
    for (const Saved *saved = node->saved; saved < node->saved + node->watched_count; saved++)
        if (saved->tensor && saved->tensor->reshapes != saved->reshapes)
            tt_unsupported("going back through %s after an input got `data` of another shape or device",
                           node->name);
}

Tensor *tt_saved(Node *node, int slot)
{
    const Saved *saved = &node->saved[slot];
    expect_intact(node, saved);
    Tensor *t = saved->tensor;
    if (!t || saved->output < 0 || !tt_settings.grad_enabled)
        return tt_pool_share(t);
    Tensor *result = tt_alias(t);
    tt_set_history(result, (Edge){node, saved->output});
    return result;
}

Tensor *tt_saved_result(Node *node)
{
    for (int slot = 0; slot < node->saved_count; slot++)
        if ((node->saved[slot].tensor || node->saved[slot].freed) && node->saved[slot].output == 0) {
            /* The node's own alias stays out of the program's hands, which could give it another shape. */
            Tensor *result = tt_saved(node, slot);
            return result == node->saved[slot].tensor ? tt_alias(result) : result;
        }
    return NULL;
}

Tensor *tt_saved_input(Node *node, int input)
{
    if (input >= node->input_count || !tt_needs_gradient(node, input))
        return NULL;
    for (int slot = 0; slot < node->saved_count; slot++) {
        Tensor *t = tt_saved(node, slot);
        const Edge edge = t ? tt_edge_of(t) : (Edge){0};
        if (edge.node == node->inputs[input].node && edge.output == node->inputs[input].output)
            return t;
    }
    return NULL;
}

void tt_complain_of_second_backward(void)
{
    tt_raise(
        TT_RUNTIME_ERROR,
        "Trying to backward through the graph a second time (or directly access saved tensors after they "
        "have already been freed). Saved intermediate values of the graph are freed when you call "
        ".backward() or autograd.grad(). Specify retain_graph=True if you need to backward through the "
        "graph a second time or if you need to access saved tensors after calling backward.");
}

void tt_free_saved(Node *node)
{
    for (int i = 0; i < node->watched_count; i++) {
        node->saved[i].freed |= node->saved[i].tensor != NULL;
        TT_REPLACE(node->saved[i].tensor, NULL);
    }
    if (tt_is_copy_slices(node))
        tt_attach(node, NULL);
}

const char *tt_node_full_name(const Node *node)
{
    return node->name;
}

const char *tt_node_name(const Node *node)
{
    const char *colon = strrchr(node->name, ':');
    return colon ? colon + 1 : node->name;
}

const char *tt_forward_name(const Node *node)
{
    const char *suffix = NULL;
    for (const char *found = node->name; (found = strstr(found, "Backward")); found++)
        suffix = found;
    if (!suffix)
        return node->name;
    const char *number = suffix + strlen("Backward");
    if (number[strspn(number, "0123456789")] != '\0')
        return node->name;
    return tt_format("%.*s%s", (int)(suffix - node->name), node->name,
                     strcmp(number, "0") == 0 ? "" : number);
}

int tt_input_count(const Node *node)
{
    return node->input_count;
}

Edge tt_next_edge(const Node *node, int input)
{
    return node->inputs[input];
}

Tensor *tt_node_variable(const Node *node)
{
    return node->variable;
}

const char *tt_legacy_type_name(const Tensor *t)
{
    if (t->dtype == TT_BOOL || t->dtype == TT_BFLOAT16) /* These came after the legacy types. */
        return tt_format("%s%sType", t->device == TT_CPU ? "CPU" : "CUDA", tt_dtypes[t->dtype].scalar_name);
    return tt_tensor_type_name(t);
}

const char *tt_tensor_type_name(const Tensor *t)
{
    return tt_format("torch.%s%sTensor", t->device == TT_CPU ? "" : "cuda.", tt_dtypes[t->dtype].scalar_name);
}
