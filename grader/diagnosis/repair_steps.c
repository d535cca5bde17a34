/* Repairs that add a step, drop one, or change which comes first. */
#include <string.h>

#include "grader/diagnosis/repairs.h"

/* Whether it makes integers of floats, in a tensor or in a list. */
static bool truncates(const Event *event)
{
    if (!event || !event->input_count || !event->result.tensor ||
        !is_one_of(event->operation, "to astype tensor as_tensor") ||
        tt_kind(event->result.tensor->dtype) != TT_INTEGER_KIND)
        return false;
    const Tensor *input = event->inputs[0].tensor;
    return input ? tt_is_floating(input->dtype) : keyword_in(event->syntax, "dtype") != NULL;
}

bool repair_rounding(Inquiry *inquiry, const Syntax *call)
{
    static const char *const roundings[] = {"round", "floor", "ceil"};
    const bool is_pythons = is_kind(call->children[0], SYNTAX_NAME) && is_call_of(call, "int");
    for (int i = 0; i < 3 && (is_pythons || truncates(event_at(inquiry, call))); i++)
        if (worth_trying(inquiry, roundings[i]) &&
            mends_wrapping(inquiry, subject_of(call), "torch.as_tensor(", tt_format(").%s()", roundings[i])))
            return conclude(inquiry, PICTURE_TRACE, N_("fraction cut off, not rounded"),
                            _("Converting to integers with `%s` just cuts off the fraction, towards zero, so "
                              "0.9 becomes 0. Use `%s` before converting."),
                            name_of(call), roundings[i]);
    return false;
}

bool repair_leak(Inquiry *inquiry, const Syntax *node)
{
    if (!inquiry->is_guided || node->is_bound || !solution_uses_more(inquiry, "detach no_grad"))
        return false;
    const Tensor *t = tensor_of(inquiry, node);
    return t && t->requires_grad && mends_appending(inquiry, node, ".detach()") &&
           conclude(inquiry, PICTURE_GRAPH, N_("detach missing"),
                    _("Gradients flow back through `%s` too, though it should count as a constant. `detach` "
                      "stops them; "
                      "`clone` does not."),
                    quoted(inquiry, node));
}

bool repair_extra_step(Inquiry *inquiry, const Syntax *node)
{
    const Event *event = event_at(inquiry, node);
    const Syntax *subject = event && event->input_count && event->inputs[0].tensor ? subject_of(node) : NULL;
    if (!subject || event->in_place || solution_uses(inquiry, name_of(node)) == inquiry->is_guided ||
        is_one_of(name_of(node), "backward grad shape") ||
        !mends_replacing(inquiry, node->span, operand_text(inquiry, subject)))
        return false;
    if (event->inputs[0].requires_grad && is_one_of(event->operation, "item detach data tolist"))
        return explain_cut(inquiry, event);
    return conclude(inquiry, PICTURE_TRACE, N_("one step too many"),
                    _("`%s` is one step too many: `%s` is already what is needed there."), name_of(node),
                    quoted(inquiry, subject));
}

/* The operand at the far end of a tighter expression, such as `b` in `b ** 2` or in `b.sum()`. */
static const Syntax *first_operand(const Syntax *node)
{
    if (node->in_parentheses)
        return NULL;
    if (node->kind == SYNTAX_BINARY)
        return node->children[0];
    return is_method_call(node) ? subject_of(node) : NULL;
}

static bool explain_grouping(Inquiry *inquiry, const Syntax *first, const Syntax *binary)
{
    return conclude(
        inquiry, PICTURE_TRACE, N_("parentheses missing"),
        _("Python works out `%s` before the `%s`. Parentheses around what should come first change that."),
        quoted(inquiry, first), py_binary_symbol((BinaryOp)binary->op));
}

bool repair_grouping(Inquiry *inquiry, const Syntax *binary)
{
    if (!inquiry->is_guided || binary->kind != SYNTAX_BINARY)
        return false;
    const Syntax *left = binary->children[0], *right = binary->children[1];
    for (const Syntax *part = first_operand(right); part; part = first_operand(part)) {
        Patch patch = {0};
        patch_replace(&patch, (Span){binary->span.start, binary->span.start}, "(");
        patch_replace(&patch, (Span){part->span.end, part->span.end}, ")");
        if (mends(inquiry, &patch))
            return explain_grouping(inquiry, right, binary);
    }
    if (left->kind != SYNTAX_BINARY || left->in_parentheses)
        return false;
    Patch patch = {0};
    patch_replace(&patch, (Span){left->children[1]->span.start, left->children[1]->span.start}, "(");
    patch_replace(&patch, (Span){binary->span.end, binary->span.end}, ")");
    return mends(inquiry, &patch) && explain_grouping(inquiry, left, binary);
}
