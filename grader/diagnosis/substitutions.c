/* The last repairs to be tried, which know no mistake in particular: they borrow one word from the solution
 * that the answer lacks, and say where it helped. */
#include <string.h>

#include "grader/diagnosis/repairs.h"

static bool is_callee(const Inquiry *inquiry, const Syntax *node)
{
    const Syntax *parent = parent_in(inquiry->tree, node);
    return is_kind(parent, SYNTAX_CALL) && parent->children[0] == node;
}

static bool other_function(Inquiry *inquiry, const char *name)
{
    FOR_EACH_NODE (node, inquiry)
        if (node->kind == SYNTAX_ATTRIBUTE && !solution_uses(inquiry, name_of(node)) &&
            mends_replacing(inquiry, name_span(node), name))
            return conclude(inquiry, PICTURE_TRACE, N_("wrong operation"),
                            _("`%s` is not what the task needs there. Compare it with `%s`."), name_of(node),
                            name);
    return false;
}

static bool missing_step(Inquiry *inquiry, const char *name, bool is_call)
{
    const char *suffix = tt_format(".%s%s", name, is_call ? "()" : "");
    for (int i = inquiry->nodes.count - 1; i >= 0; i--) {
        const Syntax *node = inquiry->nodes.items[i];
        if (!node->is_bound && tensor_of(inquiry, node) && mends_appending(inquiry, node, suffix))
            return conclude(inquiry, PICTURE_TRACE, N_("one step missing"),
                            _("You are one step short, at `%s`. Look at what `%s` does."),
                            quoted(inquiry, node), name);
    }
    return false;
}

static bool missing_keyword(Inquiry *inquiry, const Source *solution, const Syntax *call,
                            const Syntax *keyword)
{
    FOR_EACH_NODE (node, inquiry)
        if (is_call_of(node, name_of(call)) &&
            mends_adding_argument(inquiry, node, span_text(solution, keyword->span)))
            return conclude(
                inquiry, PICTURE_NONE, N_("option missing"),
                _("What `%s` does by default is not what the task needs. Look at its `%s` argument."),
                name_of(node), name_of(keyword));
    return false;
}

static bool other_variable(Inquiry *inquiry, const char *name)
{
    FOR_EACH_NODE (node, inquiry)
        if (node->kind == SYNTAX_NAME && !node->is_bound && !is_callee(inquiry, node) &&
            !py_is_nothing(run_given(inquiry->recording->run, node->name)) &&
            strcmp(name_of(node), name) != 0 && mends_replacing(inquiry, node->span, name))
            return conclude(inquiry, PICTURE_NONE, N_("wrong variable"),
                            _("In `%s`, `%s` is not the variable that belongs there."),
                            quoted(inquiry, parent_in(inquiry->tree, node)), name_of(node));
    return false;
}

static bool other_number(Inquiry *inquiry, const char *number)
{
    FOR_EACH_NODE (node, inquiry) {
        const Syntax *parent = is_number_literal(node) ? parent_in(inquiry->tree, node) : NULL;
        if (parent && !is_number_literal(parent) && mends_replacing(inquiry, node->span, number))
            return conclude(inquiry, PICTURE_NONE, N_("wrong number"),
                            _("In `%s`, the `%s` is not the number that the task calls for."),
                            quoted(inquiry, parent), quoted(inquiry, node));
    }
    return false;
}

static bool borrow_word(Inquiry *inquiry, const Source *solution, const Syntax *node)
{
    const char *name = name_of(node);
    if (is_number_literal(node)) {
        const char *number = span_text(solution, node->span);
        return solution_uses_more(inquiry, number) && other_number(inquiry, number);
    }
    for (int i = 1; node->kind == SYNTAX_CALL && i < node->count; i++)
        if (node->children[i]->kind == SYNTAX_KEYWORD &&
            solution_uses_more(inquiry, name_of(node->children[i])) &&
            missing_keyword(inquiry, solution, node, node->children[i]))
            return true;
    if (!*name || !solution_uses_more(inquiry, name))
        return false;
    if (node->kind == SYNTAX_NAME)
        return !py_is_nothing(run_given(inquiry->recording->run, node->name)) &&
               other_variable(inquiry, name);
    if (node->kind == SYNTAX_ATTRIBUTE)
        return other_function(inquiry, name) ||
               (is_one_of(name, "T mT grad") && missing_step(inquiry, name, false));
    return node->kind == SYNTAX_CALL && node->count == first_option(node) &&
           missing_step(inquiry, name, true);
}

static bool borrow_from(Inquiry *inquiry, const Source *solution, const Syntax *node)
{
    for (int i = 0; i < node->count && !is_number_literal(node); i++)
        if (node->children[i] && borrow_from(inquiry, solution, node->children[i]))
            return true;
    return inquiry->repairs_left > 0 && borrow_word(inquiry, solution, node);
}

bool diagnose_substitution(Inquiry *inquiry)
{
    if (!inquiry->exercise->solution.text || inquiry->repairs_left <= 0)
        return false;
    const Source *solution = py_source("<solution>", inquiry->exercise->solution.text);
    return borrow_from(inquiry, solution, py_parse(tt_arena(), solution));
}
