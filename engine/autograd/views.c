/* Views that follow their base, and the gradients of memory that is seen through two windows. */
#include "engine/autograd/node.h"
#include "engine/create/create.h"
#include "engine/elementwise/elementwise.h"
#include "engine/shapes/shapes.h"
#include "runtime/text.h"

typedef struct {
    Shape sizes, strides;
    int64_t offset;
} Window;

/* Where a view and its base lie in the `extent` elements that cover them both. */
typedef struct {
    Window base, view;
    int64_t extent;
} Windows;

static int64_t end_of(const Tensor *t)
{
    int64_t end = t->offset + 1;
    for (int i = 0; i < t->ndim; i++)
        end += (t->sizes[i] - 1) * t->strides[i];
    return t->numel ? end : t->offset;
}

static void measure(Windows *windows, const Tensor *base, const Tensor *view)
{
    const int64_t start = base->offset < view->offset ? base->offset : view->offset;
    windows->base = (Window){tt_shape(tt_sizes(base)), tt_shape(tt_strides(base)), base->offset - start};
    windows->view = (Window){tt_shape(tt_sizes(view)), tt_shape(tt_strides(view)), view->offset - start};
    windows->extent = (end_of(base) > end_of(view) ? end_of(base) : end_of(view)) - start;
}

static Tensor *through(Tensor *memory, const Window *window)
{
    return tt_as_strided(memory, tt_ints(&window->sizes), tt_ints(&window->strides),
                         memory->offset + window->offset);
}

/* False is certain: each dimension then steps over all that the finer ones span. */
static bool may_overlap(const Window *window)
{
    const int64_t *sizes = window->sizes.items, *strides = window->strides.items;
    for (int i = 0; i < window->sizes.count; i++) {
        int64_t span = 0;
        for (int j = 0; j < window->sizes.count; j++)
            if (j != i && strides[j] <= strides[i] && sizes[j] > 1)
                span += (sizes[j] - 1) * strides[j];
        if (sizes[i] > 1 && strides[i] <= span)
            return true;
    }
    return false;
}

/* Memory in which each element is the sum of the values that the window lays on it. */
static Tensor *pile_up(Tensor *values, const Window *window, int64_t extent)
{
    Tensor *memory = tt_zeros(TT_INTS(extent), values->dtype, values->device);
    if (!may_overlap(window)) {
        tt_copy_into(through(memory, window), values);
        return memory;
    }
    Tensor *positions = tt_arange(tt_integer(0), tt_integer(extent), tt_integer(1), TT_INT64, values->device);
    return tt_scatter_add(memory, 0, tt_flatten(through(positions, window), 0, -1),
                          tt_flatten(values, 0, -1));
}

static Tensor *as_strided_gradient(Node *node, int input, Tensor *grad)
{
    const Windows *windows = tt_state(node);
    if (grad->numel == 0)
        return tt_zeros(tt_input_sizes(node, 0), grad->dtype, grad->device);
    Tensor *result = through(pile_up(grad, &windows->view, windows->extent), &windows->base);
    if (!may_overlap(&windows->base))
        return result;
    Tensor *sharers = pile_up(tt_ones_like(result), &windows->base, windows->extent);
    return tt_div(result, through(sharers, &windows->base));
}

static const Derivative as_strided_derivative = {"AsStridedBackward0", as_strided_gradient};

void tt_record_strided_view(Tensor *view, Tensor *source)
{
    Node *node = tt_record_view(&as_strided_derivative, view, sizeof(Windows), source);
    if (node)
        measure(tt_state(node), source, view);
}

/* A write through a view. Its attachment is the write's own node, whose inputs are its own but for the first,
 * which is the base. */
typedef struct {
    Windows windows;
    int shift; /* 0 if the write's first input is the view, and so gives way to the base; otherwise 1. */
} CopySlices;

static Tensor *gradient_of_write(Node *write, int input, Tensor *grad)
{
    if (!tt_needs_gradient(write, input))
        return NULL;
    Tensor **arrived = tt_scratch_zeroed((size_t)write->output_count, sizeof(Tensor *));
    arrived[0] = grad;
    write->arrived = arrived;
    const Derivative *derivative = write->derivative;
    Tensor *result = derivative->all_gradients ? derivative->all_gradients(write)[input]
                                               : derivative->gradient(write, input, grad);
    return result ? tt_fit_gradient(write->inputs[input], result, write, input) : NULL;
}

/* A copy of grad that lies in memory as the base does. */
static Tensor *laid_out_as_base(Tensor *grad, const Windows *windows)
{
    const Window *base = &windows->base;
    Tensor *memory = tt_allocate(TT_INTS(windows->extent), grad->dtype, grad->device);
    if (windows->extent != grad->numel)
        tt_raw_fill(memory, tt_integer(0));
    return tt_copy_into(
        tt_alias_strided(memory, tt_ints(&base->sizes), tt_ints(&base->strides), base->offset), grad);
}

static bool lies_as_base(const Tensor *t, const Windows *windows)
{
    return t->numel == windows->extent && tt_is_dense(t) &&
           tt_same_ints(tt_strides(t), tt_ints(&windows->base.strides));
}

static Tensor *copy_slices_gradient(Node *node, int input, Tensor *grad)
{
    const CopySlices *state = tt_state(node);
    const Windows *windows = &state->windows;
    Node *write = tt_attachment(node);
    if (!write)
        tt_complain_of_second_backward();

    Tensor *whole = input > 0 && lies_as_base(grad, windows) ? grad : laid_out_as_base(grad, windows);
    Window view = windows->view;
    view.offset -= windows->base.offset;
    Tensor *part = through(whole, &view), *written = tt_clone_contiguous(part);
    Tensor *result = input >= state->shift ? gradient_of_write(write, input - state->shift, written) : NULL;
    if (!write->derivative->all_gradients)
        tt_expect_saved_intact(write);
    if (input > 0)
        return result;
    tt_copy_into(part, result ?: tt_zeros_like(written));
    return whole;
}

static const Derivative copy_slices_derivative = {"torch::autograd::CopySlices", copy_slices_gradient};

static Tensor **refuse_as_write_does(Node *node)
{
    Node *write = tt_attachment(node);
    return write->derivative->all_gradients(write);
}

static const Derivative underivable_slices = {"torch::autograd::CopySlices",
                                              .all_gradients = refuse_as_write_does};

bool tt_is_copy_slices(const Node *node)
{
    return node->derivative == &copy_slices_derivative;
}

void tt_write_through_view(Tensor *view, Edge had, Edge written)
{
    Tensor *base = view->autograd->base;
    Node *write = written.node;
    /* An underivable write lists only its tracked inputs, and PyTorch drops the first whichever that is. */
    const bool is_underivable = tt_is_underivable(write);
    const int shift = is_underivable || write->inputs[0].node == had.node ? 0 : 1;
    Node *node = tt_new_node(is_underivable ? &underivable_slices : &copy_slices_derivative,
                             write->input_count + shift, 0, sizeof(CopySlices));
    tt_set_edge(node, 0, tt_edge_of(base));
    for (int i = 1; i < node->input_count; i++)
        tt_set_edge(node, i, write->inputs[i - shift]);
    tt_attach(node, write);
    CopySlices *state = tt_state(node);
    state->shift = shift;
    measure(&state->windows, base, view);

    tt_rewrite_history(base, tt_add_output(node, base));
    tt_refresh_view(view);
}

Tensor *tt_base(const Tensor *t)
{
    return t->autograd ? t->autograd->base : NULL;
}

/* Grows with each write, also one that the version does not count. */
static int64_t age_of(const Tensor *base)
{
    return *tt_version(base) + base->autograd->rewrites;
}

void tt_mark_view_current(Tensor *view)
{
    view->autograd->base_age = age_of(view->autograd->base);
}

static bool is_stale(const Autograd *view)
{
    return (view->history.node || view->base->requires_grad) && view->base_age != age_of(view->base);
}

bool tt_has_valid_history(const Tensor *t)
{
    return !tt_base(t) || t->autograd->kind == PLAIN_VIEW || !is_stale(t->autograd);
}

void tt_refresh_view(Tensor *view)
{
    if (!is_stale(view->autograd))
        return;
    tt_expect_plain_view(view, false);
    Tensor *base = view->autograd->base;
    Node *node = tt_new_node(&as_strided_derivative, 1, 0, sizeof(Windows));
    tt_set_edge(node, 0, tt_edge_of(base));
    measure(tt_state(node), base, view);
    tt_rewrite_history(view, tt_add_output(node, view));
    tt_mark_view_current(view);
}

static const char *origin_of(const Autograd *view)
{
    const char *mode = view->kind == INFERENCE_VIEW ? "inference" : "no_grad";
    if (!view->history.node)
        return tt_format("A view was created in %s mode", mode);
    const bool is_for_mode = view->kind == INFERENCE_VIEW || view->kind == NO_GRAD_VIEW;
    return tt_format("Output %d of %s is a view%s", view->history.output, tt_forward_name(view->history.node),
                     is_for_mode ? tt_format(" of a view which was created in %s mode", mode) : "");
}

static const char *advice_for(ViewKind kind)
{
    if (kind == ONE_OF_MANY_VIEWS)
        return "This view is the output of a function that returns multiple views. Such functions do not "
               "allow "
               "the output views to be modified inplace. You should replace the inplace operation by an "
               "out-of-place one.";
    if (kind == CUSTOM_VIEW)
        return "This view was created inside a custom Function (or because an input was returned as-is) and "
               "the "
               "autograd logic to handle view+inplace would override the custom backward associated with the "
               "custom Function, leading to incorrect gradients. This behavior is forbidden. You can fix "
               "this "
               "by cloning the output of the custom Function.";
    return tt_format(
        "Given that this use case is ambiguous and error-prone, it is forbidden. You can clarify "
        "your code by moving both the view and the inplace either both inside the %s block (if you "
        "don't want the inplace to be tracked) or both outside (if you want the inplace to be "
        "tracked).",
        kind == NO_GRAD_VIEW ? "no_grad" : "inference_mode");
}

void tt_expect_plain_view(const Tensor *view, bool directly)
{
    const Autograd *state = view->autograd;
    if (state->kind == PLAIN_VIEW)
        return;
    const char *when = state->kind == INFERENCE_VIEW                         ? " in normal mode"
                       : state->kind == NO_GRAD_VIEW || !state->history.node ? " with grad mode enabled"
                                                                             : "";
    tt_raise(TT_RUNTIME_ERROR, "%s and %s modified inplace%s. %s", origin_of(state),
             directly ? "is being" : "its base or another view of its base has been", when,
             advice_for(state->kind));
}

void tt_leave_base(Autograd *view)
{
    if (!view->base)
        return;
    *view->link = view->next_view;
    if (view->next_view)
        view->next_view->link = view->link;
    TT_REPLACE(view->base, NULL);
}

/* Views that the engine makes for itself are plain aliases, as are those of inference tensors. */
static void join_base(Tensor *view, Tensor *source, ViewKind kind)
{
    if (source->is_inference)
        TT_REPLACE(view->counter, NULL);
    if (source->is_inference || tt_is_paused())
        return;
    Tensor *base = tt_base(source) ?: source;
    Autograd *shared = tt_autograd(base), *state = tt_autograd(view);
    const ViewKind inherited = base == source ? PLAIN_VIEW : source->autograd->kind;
    state->kind = tt_settings.inference_mode || inherited == INFERENCE_VIEW ? INFERENCE_VIEW
                  : !tt_settings.grad_enabled                               ? NO_GRAD_VIEW
                  : kind == PLAIN_VIEW                                      ? inherited
                                                                            : kind;
    state->base = tt_keep(base);
    state->link = &shared->first_view;
    state->next_view = shared->first_view;
    if (state->next_view)
        state->next_view->link = &state->next_view;
    shared->first_view = state;
    tt_mark_view_current(view);
    view->requires_grad |= base->requires_grad;
}

Node *tt_record_view(const Derivative *derivative, Tensor *view, size_t state_size, Tensor *source)
{
    Node *node = source->requires_grad ? TT_RECORD(derivative, view, state_size, source) : NULL;
    join_base(view, source, PLAIN_VIEW);
    return node;
}

Node *tt_record_views(const Derivative *derivative, Tensor *const *views, int count, size_t state_size,
                      Tensor *source)
{
    Node *node = count ? TT_RECORD(derivative, views[0], state_size, source) : NULL;
    for (int i = 0; i < count; i++) {
        if (node && i > 0)
            tt_record_output(node, views[i]);
        join_base(views[i], source, ONE_OF_MANY_VIEWS);
    }
    return node;
}

void tt_record_custom_view(Node *node, Tensor *view)
{
    if (node)
        tt_set_history(view, tt_add_output(node, view));
    view->autograd->kind = CUSTOM_VIEW;
    tt_mark_view_current(view);
}
