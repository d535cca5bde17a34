/* Repairs to how dimensions line up: broadcasting, transposing and reshaping. */
#include <string.h>

#include "grader/diagnosis/repairs.h"

enum { MOST_PERMUTED = 4 };

static const char transposers[] = "T mT t transpose permute movedim swapaxes";
static const char new_dimensions[] = "None unsqueeze keepdim view reshape newaxis";

/* An operation that broadcasts two tensors that the code names; else NULL. */
static const Event *broadcast_at(const Inquiry *inquiry, const Syntax *node)
{
    const Event *event = event_at(inquiry, node);
    const bool is_pair = event && event->input_count > 1 && event->inputs[0].tensor &&
                         event->inputs[1].tensor && event_argument(event, 0) && event_argument(event, 1);
    return is_pair && is_one_of(event->operation,
                                "add sub mul div floor_divide remainder pow eq ne lt le gt ge bitwise_and "
                                "bitwise_or maximum minimum where masked_fill mse_loss l1_loss")
               ? event
               : NULL;
}

bool repair_outer_broadcast(Inquiry *inquiry, const Syntax *node)
{
    const Event *event = inquiry->is_guided ? broadcast_at(inquiry, node) : NULL;
    const Tensor *a = event ? event->inputs[0].tensor : NULL, *b = event ? event->inputs[1].tensor : NULL;
    if (!event || !event->result.tensor || a->numel != b->numel || a->numel < 2 ||
        tt_same_ints(tt_sizes(a), tt_sizes(b)))
        return false;
    const Shape table = tt_broadcast_shapes(tt_sizes(a), tt_sizes(b));
    if (tt_same_ints(tt_ints(&table), tt_sizes(a)) || tt_same_ints(tt_ints(&table), tt_sizes(b)))
        return false;
    const Syntax *left = event_argument(event, 0), *right = event_argument(event, 1);
    if (!mends_appending(inquiry, left, tt_format(".reshape(%s.shape)", operand_text(inquiry, right))) &&
        !mends_appending(inquiry, right, tt_format(".reshape(%s.shape)", operand_text(inquiry, left))))
        return false;
    observe(inquiry, _("`%s` is %s and `%s` is %s, which broadcast to a table of shape %s."),
            quoted(inquiry, left), shape_of(a), quoted(inquiry, right), shape_of(b),
            shape_text(tt_ints(&table)));
    return conclude(inquiry, PICTURE_SHAPES, N_("accidental broadcast"),
                    _("Broadcasting paired every element of `%s` with every element of `%s`, not each with "
                      "its own. Give the two the same shape first, with `squeeze` or `unsqueeze`."),
                    quoted(inquiry, left), quoted(inquiry, right));
}

/* Indexes each variable of that shape that is an operand, as both `mean` and `spread` may be. */
static bool mends_indexing_all(Inquiry *inquiry, const Tensor *model, const char *index)
{
    Patch patch = {0};
    FOR_EACH_NODE (node, inquiry) {
        const Tensor *t = node->kind == SYNTAX_NAME ? tensor_of(inquiry, node) : NULL;
        if (t && tt_same_ints(tt_sizes(t), tt_sizes(model)) &&
            is_kind(parent_in(inquiry->tree, node), SYNTAX_BINARY))
            patch_replace(&patch, (Span){node->span.end, node->span.end}, index);
    }
    return patch.count > 1 && mends(inquiry, &patch);
}

static bool mends_lining_up(Inquiry *inquiry, const Event *event, int side)
{
    const Syntax *operand = event_argument(event, side);
    const Tensor *own = event->inputs[side].tensor, *other = event->inputs[!side].tensor;
    const int room = other->ndim > own->ndim ? other->ndim - own->ndim : 1;
    if (!own->ndim || !other->ndim || own->ndim > other->ndim || room > MOST_PERMUTED)
        return false;
    Text *index = tt_text();
    for (int added = 0; added < room; added++) {
        tt_append(index, ", None");
        const char *brackets = tt_format("[...%s]", index->bytes);
        if (mends_appending(inquiry, operand, brackets) ||
            (own->ndim < other->ndim && mends_indexing_all(inquiry, own, brackets)))
            return true;
    }
    return own->ndim > 1 && mends_appending(inquiry, operand, "[:, None]");
}

bool repair_alignment(Inquiry *inquiry, const Syntax *node)
{
    const Event *event = broadcast_at(inquiry, node);
    if (!event || !worth_trying(inquiry, new_dimensions))
        return false;
    for (int side = 1; side >= 0; side--) {
        if (!mends_lining_up(inquiry, event, side))
            continue;
        const char *own = quoted_input(inquiry, event, side), *other = quoted_input(inquiry, event, !side);
        if (event->inputs[0].tensor->ndim == event->inputs[1].tensor->ndim)
            return conclude(
                inquiry, PICTURE_SHAPES, N_("no broadcast where one is needed"),
                _("`%s` and `%s` are paired element by element. To pair each with every other, one needs an "
                  "extra dimension of size 1, from `unsqueeze` or `None`, so that they broadcast."),
                quoted_input(inquiry, event, 0), quoted_input(inquiry, event, 1));
        if (event->inputs[side].tensor->ndim > 1)
            return conclude(
                inquiry, PICTURE_SHAPES, N_("broadcast along the wrong dimension"),
                _("Broadcasting lines shapes up from the right, so the dimensions of `%s` meet the wrong "
                  "ones of `%s`. A dimension of size 1, from `unsqueeze` or `None`, shifts them."),
                own, other);
        return conclude(inquiry, PICTURE_SHAPES, N_("broadcast along the wrong dimension"),
                        _("Broadcasting lines shapes up from the right, so `%s` is matched with the last "
                          "dimension of `%s`, not with an earlier one such as its rows. To shift it there, "
                          "add dimensions of size 1 behind it with `unsqueeze` or `None`."),
                        own, other);
    }
    return false;
}

/* The order with that number, from 1; false past the last. */
static bool nth_order(int number, int rank, Shape *order)
{
    bool is_used[MOST_PERMUTED] = {0};
    int orders = 1;
    for (int i = 2; i <= rank; i++)
        orders *= i;
    if (number >= orders)
        return false;
    order->count = rank;
    for (int place = 0; place < rank; place++) {
        orders /= rank - place;
        int dim = -1;
        for (int skips = number / orders; skips >= 0; skips -= !is_used[dim])
            dim++;
        number %= orders;
        is_used[order->items[place] = dim] = true;
    }
    return true;
}

static bool gives_shape(const Tensor *input, const Shape *order, const Tensor *model)
{
    for (int i = 0; model && i < order->count; i++)
        if (model->ndim != input->ndim || model->sizes[i] != input->sizes[order->items[i]])
            return false;
    return model;
}

static int moved_count(const Shape *order)
{
    int count = 0;
    for (int i = 0; i < order->count; i++)
        count += order->items[i] != i;
    return count;
}

static bool is_permutable(const Event *event)
{
    const Tensor *input = event && event->input_count ? event->inputs[0].tensor : NULL;
    return input && input->ndim >= 2 && input->ndim <= MOST_PERMUTED && event_argument(event, 0);
}

static const char *permutation_text(const Event *event, const Shape *order)
{
    return tt_format(".%s(%s)", event->inputs[0].is_array ? "transpose" : "permute",
                     tt_ints_text(tt_ints(order)));
}

static bool mends_permuting_first(Inquiry *inquiry, const Event *event)
{
    const Tensor *input = event->inputs[0].tensor;
    Shape order;
    for (int number = 1; is_permutable(event) && nth_order(number, input->ndim, &order); number++) {
        if (input->ndim == MOST_PERMUTED && moved_count(&order) > 2 &&
            !gives_shape(input, &order, event->result.tensor))
            continue;
        Patch patch = {0};
        patch_wrap(&patch, event_argument(event, 0), "(", tt_format(")%s", permutation_text(event, &order)));
        if (is_one_of(event->written, "view view_as"))
            patch_replace(&patch, name_span(event->syntax),
                          tt_format("reshape%s", event->written + strlen("view")));
        if (mends(inquiry, &patch))
            return true;
    }
    return false;
}

static bool mends_transposing_after(Inquiry *inquiry, const Syntax *call)
{
    const int first = first_option(call);
    if (positional_count(call) != first + 1)
        return false;
    Patch patch = {0};
    patch_replace(&patch, call->children[first]->span, node_text(inquiry, call->children[first + 1]));
    patch_replace(&patch, call->children[first + 1]->span, node_text(inquiry, call->children[first]));
    patch_wrap(&patch, call, "", ".T");
    return mends(inquiry, &patch);
}

bool explain_reshape(Inquiry *inquiry, const Event *reshape)
{
    return conclude(inquiry, PICTURE_MEMORY, N_("reshape in place of a transpose"),
                    _("`%s` reads the numbers of `%s` in the same order and only cuts them into new rows, so "
                      "the shape is right but the cells are not. Dimensions must change places, which takes "
                      "a transpose or `permute`."),
                    reshape->written, quoted_input(inquiry, reshape, 0));
}

/* Where the sizes are split or merged as well, no single edit mends it; but the numbers tell. */
static bool only_order_differs(const Inquiry *inquiry, const Event *reshape)
{
    return inquiry->is_guided && py_same(reshape->result.value, inquiry->result) &&
           !answer_uses(inquiry, transposers) && is_rearranged(inquiry);
}

bool repair_reshape(Inquiry *inquiry, const Syntax *call)
{
    const Event *event =
        is_call_of(call, "view reshape flatten ravel view_as reshape_as") ? event_at(inquiry, call) : NULL;
    if (!event || !event->result.tensor || failed_in(inquiry, ASPECT_SHAPE) ||
        !worth_trying(inquiry, transposers) ||
        (!only_order_differs(inquiry, event) && !mends_permuting_first(inquiry, event) &&
         !mends_transposing_after(inquiry, call)))
        return false;
    return explain_reshape(inquiry, event);
}

bool repair_permutation(Inquiry *inquiry, const Syntax *node)
{
    const Event *event =
        inquiry->is_guided && is_one_of(name_of(node), transposers) ? event_at(inquiry, node) : NULL;
    if (!is_permutable(event) || event->inputs[0].tensor->ndim < 3)
        return false;
    const Tensor *input = event->inputs[0].tensor,
                 *expected = inquiry->expected ? inquiry->expected->cells : NULL;
    const char *subject = operand_text(inquiry, event_argument(event, 0));
    Shape order;
    for (int number = 1; nth_order(number, input->ndim, &order); number++) {
        if ((input->ndim == MOST_PERMUTED && moved_count(&order) > 2 &&
             !gives_shape(input, &order, expected)) ||
            !mends_replacing(inquiry, node->span,
                             tt_format("%s%s", subject, permutation_text(event, &order))))
            continue;
        if (event->result.tensor && !inquiry->observation)
            observe(inquiry, _("`%s` turns %s into %s."), quoted(inquiry, node), shape_of(input),
                    shape_of(event->result.tensor));
        if (strcmp(event->written, "permute") == 0)
            return conclude(inquiry, PICTURE_TRACE, N_("dimensions in the wrong order"),
                            _("`permute` has the dimensions in the wrong order. Each number says which old "
                              "dimension comes to that place, not where a dimension goes."));
        if (moved_count(&order) > 2)
            return conclude(inquiry, PICTURE_TRACE, N_("transpose in place of permute"),
                            _("`%s` only makes dimensions trade places, and no single swap gives the order "
                              "that is needed. `permute` takes a whole new order."),
                            event->written);
        return conclude(inquiry, PICTURE_TRACE, N_("dimensions in the wrong order"),
                        _("`%s` does not swap the two dimensions that should trade places. `transpose` swaps "
                          "just the two that you name, counting from 0."),
                        quoted(inquiry, node));
    }
    return false;
}

bool repair_vector_transpose(Inquiry *inquiry, const Syntax *node)
{
    const Event *event =
        inquiry->is_guided && is_one_of(name_of(node), "T t") ? event_at(inquiry, node) : NULL;
    if (!event || !event->inputs[0].tensor || event->inputs[0].tensor->ndim != 1)
        return false;
    const Tensor *yours = inquiry->yours ? inquiry->yours->cells : NULL,
                 *expected = inquiry->expected ? inquiry->expected->cells : NULL;
    const bool lacks_dimension = yours && expected && yours->ndim < expected->ndim;
    return (lacks_dimension || mends_appending(inquiry, node, "[:, None]")) &&
           conclude(inquiry, PICTURE_SHAPES, N_("transpose of a vector"),
                    _("`%s` has only one dimension, so it is neither a row nor a column, and transposing it "
                      "changes nothing. A column needs a second dimension, from `unsqueeze` or `None`."),
                    quoted_input(inquiry, event, 0));
}

bool repair_product(Inquiry *inquiry, const Syntax *node)
{
    const Event *event = event_at(inquiry, node);
    if (!event || !is_one_of(event->operation, "matmul mm bmm mv") || !worth_trying(inquiry, transposers))
        return false;
    for (int side = 1; side >= 0; side--) {
        const Tensor *operand = event->inputs[side].tensor;
        if (operand && operand->ndim > 1 &&
            mends_appending(inquiry, event_argument(event, side), ".swapaxes(-1, -2)"))
            return conclude(inquiry, PICTURE_SHAPES, N_("factor not transposed"),
                            side ? _("The right side of the product, `%s`, has its rows where its columns "
                                     "should be, so it needs transposing.")
                                 : _("The left side of the product, `%s`, has its rows where its columns "
                                     "should be, so it needs transposing."),
                            quoted_input(inquiry, event, side));
    }
    return false;
}

bool repair_piece(Inquiry *inquiry, const Syntax *call)
{
    const Event *event =
        inquiry->is_guided && is_call_of(call, "cat concat concatenate") ? event_at(inquiry, call) : NULL;
    const Syntax *list = event ? event_argument(event, 0) : NULL;
    if (!is_kind(list, SYNTAX_LIST) && !is_kind(list, SYNTAX_TUPLE))
        return false;
    const Snapshot *pieces = &event->inputs[0], *dim = event_input(event, "dim");
    for (int i = 0; dim && dim->value.tag == PY_INT && pieces->count == list->count && i < list->count; i++) {
        const Tensor *piece = pieces->items[i].tensor,
                     *neighbour = pieces->items[(i + 1) % list->count].tensor;
        if (piece && neighbour && piece->ndim + 1 == neighbour->ndim &&
            mends_appending(inquiry, list->children[i],
                            tt_format(".unsqueeze(%lld)", (long long)dim->value.integer)))
            return conclude(
                inquiry, PICTURE_JOINING, N_("pieces with different numbers of dimensions"),
                _("`%s` has one dimension fewer than the other pieces, and `cat` never adds one. Give it a "
                  "dimension of size 1 where they are joined, with `unsqueeze` or `None`."),
                quoted(inquiry, list->children[i]));
    }
    return false;
}
