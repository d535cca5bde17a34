/* What happens to one gradient on its way: it is fitted, summed, shown to hooks and stored. */
#include "engine/autograd/node.h"
#include "engine/elementwise/elementwise.h"
#include "engine/mismatches.h"
#include "engine/reduce/reduce.h"
#include "engine/shapes/shapes.h"
#include "runtime/memory.h"

const GradientWatcher *tt_gradient_watcher;

Tensor *tt_fit_gradient(Edge edge, Tensor *grad, const Node *sender, int index)
{
    const Ints sizes = tt_output_sizes(edge.node, edge.output);
    if (!tt_same_ints(tt_sizes(grad), sizes)) {
        if (!tt_is_expandable(sizes, tt_sizes(grad)))
            tt_raise(TT_RUNTIME_ERROR,
                     "%sinvalid gradient at index %d - got %s but expected shape compatible with %s",
                     sender ? tt_format("Function %s returned an ", sender->name) : "", index,
                     tt_ints_text(tt_sizes(grad)), tt_ints_text(sizes));
        grad = tt_sum_to(grad, sizes);
    }
    const Output *like = output_of(edge);
    return grad->dtype == like->dtype && grad->device == like->device
               ? grad
               : tt_to(grad, like->dtype, like->device);
}

/* Nothing but the caller's one reference can reach t. */
static bool is_unshared(const Tensor *t)
{
    return t->header.references == 1 && !t->requires_grad && !t->is_number;
}

/* Nor its memory. */
static bool is_private(const Tensor *t)
{
    return is_unshared(t) && t->storage->header.references == 1;
}

Tensor *tt_add_gradients(Tensor *sum, Tensor *grad)
{
    if (sum->is_zero) /* PyTorch's have no layout to pass on. */
        return tt_add(grad, sum);
    const bool in_place =
        !tt_settings.grad_enabled && is_private(sum) && tt_is_dense(sum) && sum->offset == 0;
    return tt_map(&(Map){MAP_add, {sum, grad}, .in_place = in_place});
}

/* A gradient is laid out as its tensor is, or contiguously if that has gaps or overlaps. */
static bool has_layout_for(const Tensor *grad, const Tensor *t)
{
    if (!tt_is_dense(t))
        return tt_is_contiguous(grad);
    for (int i = 0; i < t->ndim; i++)
        if (t->sizes[i] == 1 ? grad->strides[i] == 0 : grad->strides[i] != t->strides[i])
            return false;
    return true;
}

/* As in PyTorch, a `grad` may be a view of another gradient. But a watcher counts on that one's values, and
 * two that overlapped would each add up the other's gradients too. */
static bool take_shared_memory(const Tensor *grad, Handouts *handouts)
{
    if (tt_gradient_watcher || handouts->count == TT_COUNT(handouts->spans))
        return false;
    const char *begin = tt_data(grad), *end = begin + (size_t)grad->numel * tt_dtypes[grad->dtype].size;
    for (int i = 0; i < handouts->count; i++)
        if (begin < handouts->spans[i].end && handouts->spans[i].begin < end)
            return false;
    handouts->spans[handouts->count].begin = begin;
    handouts->spans[handouts->count++].end = end;
    return true;
}

static Tensor *first_grad(const Tensor *t, Tensor *grad, Handouts *handouts)
{
    if (!tt_settings.grad_enabled && is_unshared(grad) && has_layout_for(grad, t) &&
        (is_private(grad) || take_shared_memory(grad, handouts)))
        return grad;
    Tensor *copy = tt_is_dense(t) ? tt_allocate_strided(tt_sizes(t), tt_strides(t), t->dtype, t->device)
                                  : tt_allocate(tt_sizes(t), t->dtype, t->device);
    if (tt_is_tracked(grad))
        return tt_copy_into(copy, grad);
    tt_raw_copy(copy, grad);
    return copy;
}

void tt_accumulate_grad(Tensor *t, Tensor *grad, Handouts *handouts)
{
    if (!tt_is_leaf(t)) /* It is a view, and its base has since been given a history. */
        tt_raise(TT_RUNTIME_ERROR, "leaf variable has been moved into the graph interior");
    if (!tt_same_ints(tt_sizes(t), tt_sizes(grad))) /* Its data was replaced after the forward pass. */
        tt_refuse_output_sizes(tt_sizes(t), tt_sizes(grad));
    Tensor *sum = t->autograd->grad;
    if (!sum)
        tt_store_grad(t, first_grad(t, grad, handouts));
    else if (tt_settings.grad_enabled)
        tt_store_grad(t, tt_add(sum, grad));
    else
        tt_map(&(Map){MAP_add, {sum, grad}, .in_place = true});
}

/* A hook may add hooks, or run a backward pass that takes some away, so each is kept while it is in use. */
static void call_hooks(Hook **link, Tensor **grad)
{
    while (*link) {
        Hook *hook = tt_pool_share(*link);
        Tensor *replacement = *grad;
        if (hook->function(hook->context, &replacement))
            link = &hook->next;
        else if (*link == hook)
            TT_REPLACE(*link, hook->next);
        TT_REPLACE(*grad, replacement);
    }
}

void tt_run_hooks(Edge edge, Tensor **grad)
{
    const PoolMark mark = tt_pool_mark();
    Tensor *leaf = edge.node->variable;
    call_hooks(leaf ? &leaf->autograd->hooks : &output_of(edge)->hooks, grad);

    Tensor *retainer = output_of(edge)->retainer;
    if (retainer && *grad)
        tt_store_grad(retainer,
                      tt_grad(retainer) ? tt_add(tt_grad(retainer), *grad) : tt_clone_contiguous(*grad));
    if (tt_gradient_watcher && *grad)
        tt_gradient_watcher->saw(tt_gradient_watcher->context, edge, *grad);
    tt_pool_release(mark);
}
