/* Masks, treated as if they were a single True or False. */
#include "grader/diagnosis/diagnosers.h"

static bool is_bare_join(const Syntax *node)
{
    return (is_operator(node, PY_AND) || is_operator(node, PY_OR)) && !node->in_parentheses;
}

/* Splits a comparison at each bare & or | in it. Returns one of those, or NULL. */
static const Syntax *split_at_joins(Patch *patch, const Inquiry *inquiry, const Syntax *node)
{
    const Syntax *join = NULL;
    if (is_bare_join(node)) {
        patch_replace(patch, operator_span(inquiry, node), node->op == PY_AND ? ") & (" : ") | (");
        join = node;
    }
    const bool goes_on = join || node->kind == SYNTAX_COMPARISON;
    for (int i = 0; goes_on && i < node->count; i++) {
        const Syntax *inner = split_at_joins(patch, inquiry, node->children[i]);
        join = join ? join : inner;
    }
    return join;
}

bool diagnose_precedence(Inquiry *inquiry)
{
    FOR_EACH_NODE (node, inquiry) {
        if (node->kind != SYNTAX_COMPARE)
            continue;
        Patch patch = {0};
        const Syntax *join = NULL;
        for (int i = node->count - 1; i >= 0; i--) {
            const Syntax *found = split_at_joins(&patch, inquiry, node->children[i]);
            join = found ? found : join;
        }
        if (!join)
            continue;
        patch_wrap(&patch, node, "((", "))");
        const bool raised_here = inquiry->failing && is_inside(inquiry->failing->span, node->span) &&
                                 (inquiry->failing == join || error_says(inquiry, "ambiguous"));
        if (raised_here || mends(inquiry, &patch))
            return conclude(inquiry, PICTURE_TRACE, N_("& or | without parentheses"),
                            _("`%s` is worked out before a comparison, so Python first computed `%s`. Put "
                              "each comparison in parentheses of its own."),
                            py_binary_symbol((BinaryOp)join->op), quoted(inquiry, join));
    }
    return false;
}

static bool explain_truth_test(Inquiry *inquiry, const Syntax *node)
{
    switch (node ? node->kind : SYNTAX_PASS) {
    case SYNTAX_AND:
    case SYNTAX_OR:
        return conclude(inquiry, PICTURE_NONE, N_("and, or or not on a mask"),
                        _("The word `%s` wants a single True or False, but a mask has one for each element. "
                          "Join masks with `%s`, with each comparison in parentheses."),
                        node->kind == SYNTAX_AND ? "and" : "or", node->kind == SYNTAX_AND ? "&" : "|");
    case SYNTAX_NOT:
        return conclude(inquiry, PICTURE_NONE, N_("and, or or not on a mask"),
                        _("The word `not` wants a single True or False, but a mask has one for each element. "
                          "Turn a mask over with `~`, with the comparison in parentheses."));
    case SYNTAX_COMPARE:
        return node->count > 2 &&
               conclude(inquiry, PICTURE_NONE, N_("chained comparison of a tensor"),
                        _("Python joins the two halves of `%s` with `and`, which wants a single True or "
                          "False. Write two comparisons, each in parentheses, and join them with `&`."),
                        quoted(inquiry, node));
    case SYNTAX_IF:
    case SYNTAX_WHILE:
    case SYNTAX_CONDITIONAL:
    case SYNTAX_ASSERT:
        return conclude(
            inquiry, PICTURE_NONE, N_("condition on many elements"),
            _("A condition must be a single True or False, but this one has a value for each element. "
              "`torch.where` chooses element by element, and `any` or `all` boils a mask down to one."));
    case SYNTAX_CALL:
        return is_kind(node->children[0], SYNTAX_NAME) && is_call_of(node, "max min sorted any all") &&
               conclude(inquiry, PICTURE_NONE, N_("Python's function on a tensor"),
                        _("This `%s` is Python's own, which needs each item to be a single value. Use "
                          "PyTorch's function for it, which works on whole tensors."),
                        name_of(node));
    default:
        return false;
    }
}

bool diagnose_truth_test(Inquiry *inquiry)
{
    if (!error_says(inquiry, "is ambiguous"))
        return false;
    return explain_truth_test(inquiry, inquiry->failing) ||
           explain_truth_test(inquiry, parent_in(inquiry->tree, inquiry->failing));
}
