/* The backward pass: finds the nodes, puts them in PyTorch's order, and runs those that are needed. */
#include "engine/autograd/node.h"
#include "engine/create/create.h"
#include "engine/elementwise/elementwise.h"
#include "engine/shapes/shapes.h"
#include "runtime/budget.h"
#include "runtime/memory.h"

enum { WORK_PER_NODE = 60 };

typedef struct {
    Node *node;
    int outer_task;    /* The node's place in the pass whose hook started this one. */
    int waiting;       /* Edges into it whose nodes have no turn yet. */
    size_t first_grad; /* Where its outputs' gradients start. */
    bool is_input;     /* The request names one of its outputs. */
    bool runs;
} Task;

/* A pooled object, so that a raise clears it up. */
typedef struct {
    Counted header;
    const BackwardRequest *request;
    bool accumulates;
    Task *tasks;
    size_t task_count, task_capacity;
    Tensor **grads;
    size_t grad_count;
    Handouts handouts;
} Pass;

static void finalize_pass(void *object)
{
    Pass *pass = object;
    for (size_t i = 0; pass->grads && i < pass->grad_count; i++)
        tt_drop(pass->grads[i]);
    for (size_t i = 0; i < pass->task_count; i++) {
        pass->tasks[i].node->task = pass->tasks[i].outer_task;
        tt_drop(pass->tasks[i].node);
    }
    tt_free(pass->grads);
    tt_free(pass->tasks);
}

/* NULL if the pass does not reach the node. */
static Task *task_of(const Pass *pass, const Node *node)
{
    return node && (size_t)node->task < pass->task_count && pass->tasks[node->task].node == node
               ? &pass->tasks[node->task]
               : NULL;
}

static Tensor **grad_at(const Pass *pass, Edge edge)
{
    return &pass->grads[pass->tasks[edge.node->task].first_grad + (size_t)edge.output];
}

static Task *reach(Pass *pass, Node *node)
{
    Task *task = task_of(pass, node);
    if (task)
        return task;
    tt_charge(WORK_PER_NODE + node->input_count + node->output_count);
    if (pass->task_count == pass->task_capacity)
        pass->tasks = tt_grow(pass->tasks, &pass->task_capacity, pass->task_count + 16, sizeof(Task));
    task = &pass->tasks[pass->task_count];
    *task = (Task){.node = tt_keep(node), .outer_task = node->task, .first_grad = pass->grad_count};
    node->task = (int)pass->task_count++;
    pass->grad_count += (size_t)node->output_count;
    return task;
}

static void reach_all(Pass *pass)
{
    for (size_t i = 0; i < pass->task_count; i++) {
        const Node *node = pass->tasks[i].node;
        for (int input = 0; input < node->input_count; input++)
            if (node->inputs[input].node)
                reach(pass, node->inputs[input].node)->waiting++;
    }
    pass->grads = tt_alloc_zeroed(tt_array_size(pass->grad_count, sizeof(Tensor *)));
}

/* A binary heap with the latest node on top. */
typedef struct {
    Task **items;
    size_t count;
} ReadyTasks;

static bool goes_before(const Task *a, const Task *b)
{
    return a->node->sequence > b->node->sequence;
}

static void push(ReadyTasks *ready, Task *task)
{
    size_t place = ready->count++;
    for (; place > 0 && goes_before(task, ready->items[(place - 1) / 2]); place = (place - 1) / 2)
        ready->items[place] = ready->items[(place - 1) / 2];
    ready->items[place] = task;
}

static Task *pop(ReadyTasks *ready)
{
    Task **items = ready->items, *top = items[0], *last = items[--ready->count];
    size_t place = 0;
    for (size_t child = 1; child < ready->count; place = child, child = 2 * place + 1) {
        child += child + 1 < ready->count && goes_before(items[child + 1], items[child]);
        if (!goes_before(items[child], last))
            break;
        items[place] = items[child];
    }
    items[place] = last;
    return top;
}

/* Every task, each after all that send it a gradient. */
static Task **schedule(Pass *pass)
{
    Task **order = tt_scratch(2 * pass->task_count, sizeof(Task *));
    ReadyTasks ready = {order + pass->task_count};
    for (size_t i = 0; i < pass->task_count; i++)
        if (pass->tasks[i].waiting == 0)
            push(&ready, &pass->tasks[i]);
    for (size_t turn = 0; ready.count > 0; turn++) {
        const Node *node = (order[turn] = pop(&ready))->node;
        for (int input = 0; input < node->input_count; input++) {
            Task *next = task_of(pass, node->inputs[input].node);
            if (next && --next->waiting == 0)
                push(&ready, next);
        }
    }
    return order;
}

static bool wants_gradient(const Task *task)
{
    return task && (task->runs || task->is_input);
}

/* With inputs named, only the nodes that lead to one run. */
static void choose_tasks(Pass *pass, Task **order, const Edge *inputs)
{
    const int input_count = pass->request->input_count;
    for (int i = 0; i < input_count; i++)
        if (task_of(pass, inputs[i].node))
            task_of(pass, inputs[i].node)->is_input = true;
    for (size_t turn = pass->task_count; turn-- > 0;) {
        Task *task = order[turn];
        task->runs = input_count == 0 || (task->is_input && pass->accumulates);
        for (int input = 0; input < task->node->input_count && !task->runs; input++)
            task->runs = wants_gradient(task_of(pass, task->node->inputs[input].node));
    }
}

static void send(Pass *pass, Edge edge, Tensor *grad)
{
    Tensor **sum = grad_at(pass, edge);
    TT_REPLACE(*sum, *sum ? tt_add_gradients(*sum, grad) : grad);
}

static void expect_no_nan(const Node *node, int input, Tensor *grad)
{
    if (!tt_equal(grad, grad))
        tt_raise(TT_RUNTIME_ERROR, "Function '%s' returned nan values in its %dth output.", node->name,
                 input);
}

/* Each was fitted when it was sent, but a hook may since have changed it in place. */
static void expect_still_fitting(const Node *node, Tensor *const *arrived)
{
    for (int output = 0; output < node->output_count; output++) {
        const Tensor *grad = arrived[output];
        if (grad && (grad->device != node->outputs[output].device ||
                     !tt_same_ints(tt_sizes(grad), tt_output_sizes(node, output))))
            tt_unsupported("changing the shape or device of a gradient on its way to %s", node->name);
    }
}

static void send_to_inputs(Pass *pass, Node *node, Tensor **arrived)
{
    expect_still_fitting(node, arrived);
    node->arrived = arrived;
    Tensor **all = node->derivative->all_gradients ? node->derivative->all_gradients(node) : NULL;
    for (int input = 0; input < node->input_count; input++) {
        if (!wants_gradient(task_of(pass, node->inputs[input].node)))
            continue;
        const PoolMark mark = tt_pool_mark();
        Tensor *grad = all ? all[input] : node->derivative->gradient(node, input, arrived[0]);
        if (grad && tt_settings.detects_anomalies && !tt_settings.allows_nan_gradients)
            expect_no_nan(node, input, grad);
        if (grad)
            send(pass, node->inputs[input], tt_fit_gradient(node->inputs[input], grad, node, input));
        tt_pool_release(mark);
    }
}

/* Whether the program may get hold of what arrives, and so write to it. */
static bool shows_gradient(const Task *task, int output)
{
    const Node *node = task->node;
    return task->is_input || node->variable || node->outputs[output].hooks || node->derivative->all_gradients;
}

static void run(Pass *pass, const Task *task)
{
    Node *node = task->node;
    Tensor **arrived = &pass->grads[task->first_grad];
    bool any_arrived = false;
    for (int output = 0; output < node->output_count; output++) {
        if (arrived[output] && arrived[output]->is_zero && shows_gradient(task, output))
            arrived[output]->is_zero = false;
        tt_run_hooks((Edge){node, output}, &arrived[output]);
        any_arrived |= arrived[output] != NULL;
    }
    if (!task->runs)
        return;

    const PoolMark mark = tt_pool_mark();
    if (any_arrived && node->variable && node->variable->requires_grad)
        tt_accumulate_grad(node->variable, arrived[0], &pass->handouts);
    else if (any_arrived || node->derivative->all_gradients)
        send_to_inputs(pass, node, arrived);
    if (node->watched_count > 0 && !node->derivative->all_gradients)
        tt_expect_saved_intact(node);
    tt_pool_release(mark);

    if (!pass->request->retain_graph)
        tt_free_saved(node);
    for (int output = 0; output < node->output_count && !task->is_input; output++)
        TT_REPLACE(arrived[output], NULL);
}

typedef struct {
    Pass *pass;
    const Task *task;
} Turn;

static void take_turn(void *context)
{
    run(((Turn *)context)->pass, ((Turn *)context)->task);
}

static void run_watching_for_anomalies(Pass *pass, const Task *task)
{
    const Error *raised = tt_try(take_turn, &(Turn){pass, task});
    if (!raised)
        return;
    const Error error = *raised;
    const Node *node = task->node;
    if (node->origin)
        tt_warn("UserWarning", "Error detected in %s. Traceback of forward call that caused the error:\n%s",
                node->name, node->origin->bytes);
    else
        tt_warn("UserWarning",
                "Error detected in %s. No forward pass information available. Enable detect anomaly during "
                "forward "
                "pass for more information.",
                node->name);
    tt_reraise(&error);
}

static Tensor *starting_gradient(const BackwardRequest *request, int index)
{
    const Tensor *output = request->outputs[index];
    Tensor *grad = request->output_gradients ? request->output_gradients[index] : NULL;
    if (!grad) {
        if (output->numel != 1 && output->requires_grad)
            tt_raise(TT_RUNTIME_ERROR, "grad can be implicitly created only for scalar outputs");
        return output->requires_grad ? tt_ones_like(output) : NULL;
    }
    if (!tt_same_ints(tt_sizes(grad), tt_sizes(output)))
        tt_raise(
            TT_RUNTIME_ERROR,
            "Mismatch in shape: grad_output[%d] has a shape of torch.Size(%s) and output[%d] has a shape of "
            "torch.Size(%s).",
            index, tt_ints_text(tt_sizes(grad)), index, tt_ints_text(tt_sizes(output)));
    if (grad->device != output->device && grad->ndim > 0)
        tt_raise(TT_RUNTIME_ERROR, "invalid gradient at index %d - expected device %s but got %s", index,
                 tt_device_name(output->device), tt_device_name(grad->device));
    return grad;
}

/* Finds the graph, and sends it the gradients of the outputs. */
static void start(Pass *pass)
{
    const BackwardRequest *request = pass->request;
    const PoolMark mark = tt_pool_mark();
    struct {
        Tensor *grad;
        Edge edge;
    } *roots = tt_scratch((size_t)request->output_count, sizeof *roots);
    for (int i = 0; i < request->output_count; i++)
        roots[i].grad = starting_gradient(request, i);
    for (int i = 0; i < request->output_count; i++) {
        roots[i].edge = tt_edge_of(request->outputs[i]);
        if (!roots[i].edge.node)
            tt_raise(TT_RUNTIME_ERROR,
                     "element %d of tensors does not require grad and does not have a grad_fn", i);
        reach(pass, roots[i].edge.node);
    }
    reach_all(pass);
    for (int i = 0; i < request->output_count; i++)
        send(pass, roots[i].edge, tt_fit_gradient(roots[i].edge, roots[i].grad, NULL, i));
    tt_pool_release(mark);
}

static Edge *input_edges(const Pass *pass)
{
    const BackwardRequest *request = pass->request;
    Edge *edges = request->input_count ? tt_scratch((size_t)request->input_count, sizeof(Edge)) : NULL;
    for (int i = 0; i < request->input_count; i++) {
        if (pass->accumulates)
            tt_retain_grad(request->inputs[i]);
        else if (!request->inputs[i]->requires_grad)
            tt_raise(TT_RUNTIME_ERROR, "One of the differentiated Tensors does not require grad");
        edges[i] = tt_edge_of(request->inputs[i]);
        tt_pool_share(edges[i].node);
    }
    return edges;
}

/* Fills `results`, unless it is NULL, with a reference to each input's gradient. */
static void differentiate(const BackwardRequest *request, Tensor **results)
{
    const PoolMark mark = tt_pool_mark();
    tt_enter("");
    tt_begin_grad_mode(request->create_graph);
    if (results)
        tt_keep_views_tied();
    Pass *pass = tt_new(sizeof(Pass), finalize_pass);
    pass->request = request;
    pass->accumulates = !results;
    start(pass);
    const Edge *inputs = input_edges(pass);
    Task **order = schedule(pass);
    choose_tasks(pass, order, inputs);

    for (size_t turn = 0; turn < pass->task_count; turn++)
        if (wants_gradient(order[turn]))
            (tt_settings.detects_anomalies ? run_watching_for_anomalies : run)(pass, order[turn]);

    for (int i = 0; results && i < request->input_count; i++)
        results[i] = task_of(pass, inputs[i].node) ? tt_keep(*grad_at(pass, inputs[i])) : NULL;
    tt_leave();
    tt_pool_release(mark);
}

void tt_backward(const BackwardRequest *request)
{
    differentiate(request, NULL);
}

typedef struct {
    Counted header;
    int count;
    Tensor *items[];
} Gradients;

static void finalize_gradients(void *object)
{
    const Gradients *gradients = object;
    for (int i = 0; i < gradients->count; i++)
        tt_drop(gradients->items[i]);
}

Tensor *const *tt_gradients(const BackwardRequest *request)
{
    Gradients *gradients =
        tt_new(sizeof(Gradients) + (size_t)request->input_count * sizeof(Tensor *), finalize_gradients);
    gradients->count = request->input_count;
    differentiate(request, gradients->items);
    return gradients->items;
}
