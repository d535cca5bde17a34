/* Loops that were stopped at a limit. */
#include "grader/diagnosis/diagnosers.h"

static bool contains_kind(const Syntax *tree, SyntaxKind kind)
{
    for (int i = 0; tree && i < tree->count; i++)
        if (contains_kind(tree->children[i], kind))
            return true;
    return is_kind(tree, kind);
}

/* Whether the code might change a variable: it assigns to it, or hands it to a call. */
static bool might_change(const Syntax *code, const char *name)
{
    if (!code)
        return false;
    if (code->kind == SYNTAX_NAME)
        return code->is_bound && is_one_of(name, name_of(code));
    if ((code->kind == SYNTAX_ASSIGN || code->kind == SYNTAX_AUGMENT) && find_name(code->children[0], name))
        return true;
    if (code->kind == SYNTAX_CALL && !is_call_of(code, "print"))
        return !is_method_call(code) || tt_ends_with(name_of(code), "_") || find_name(code, name) ||
               is_call_of(code, "step");
    for (int i = 0; i < code->count; i++)
        if (might_change(code->children[i], name))
            return true;
    return false;
}

static bool condition_might_change(const Inquiry *inquiry, const Syntax *loop)
{
    FOR_EACH_NODE (node, inquiry)
        if (node->kind == SYNTAX_NAME && is_inside(node->span, loop->children[0]->span) &&
            might_change(loop->children[1], name_of(node)))
            return true;
    return false;
}

bool diagnose_endless_loop(Inquiry *inquiry)
{
    const Failure *failure = inquiry->verdict->failure;
    const Syntax *loop = NULL;
    for (int i = 0; i < failure->frame_count && !error_says(inquiry, "memory"); i++)
        FOR_EACH_NODE (node, inquiry)
            if (node->kind == SYNTAX_WHILE && failure->frames[i].source == inquiry->verdict->source &&
                is_inside(failure->frames[i].span, node->span))
                loop = node;
    if (!loop)
        return false;
    const Syntax *body = loop->children[1];
    const bool can_leave = contains_kind(body, SYNTAX_BREAK) || contains_kind(body, SYNTAX_RETURN);
    if (!can_leave && !condition_might_change(inquiry, loop))
        return conclude(inquiry, PICTURE_NONE, N_("endless loop"),
                        _("Nothing inside the loop changes its condition `%s`, and there is no `break`, so "
                          "it never ends."),
                        quoted(inquiry, loop->children[0]));
    return conclude(inquiry, PICTURE_NONE, N_("endless loop"),
                    _("The loop was still running, with `%s` still true. Check that each turn brings it "
                      "closer to its end."),
                    quoted(inquiry, loop->children[0]));
}
