/* Answers that fit only the shown case. */
#include <string.h>

#include "grader/diagnosis/diagnosers.h"

static bool uses_a_given(const Inquiry *inquiry, const Run *shown)
{
    for (int i = 0; i < shown->given.count; i++)
        if (answer_uses(inquiry, py_name_text(shown->given.items[i].name)))
            return true;
    return false;
}

/* Code that gives this number in the shown case, and another in the deciding one; or NULL. */
static const char *source_of_number(const Inquiry *inquiry, const Run *shown, Value number, bool *is_size)
{
    for (int i = 0; i < shown->given.count; i++) {
        const Given given = shown->given.items[i];
        const char *name = py_name_text(given.name);
        const Value other = run_given(inquiry->recording->run, given.name);
        if (!is_shown(given))
            continue;
        *is_size = false;
        if (py_same(given.value, number) && !py_same(other, number) &&
            (!inquiry->exercise->solution.text || solution_uses(inquiry, name)))
            return name;
        const Tensor *here = py_as_cells(given.value), *there = py_as_cells(other);
        *is_size = true;
        for (int dim = 0; here && there && number.tag == PY_INT && dim < here->ndim && dim < there->ndim;
             dim++)
            if (here->sizes[dim] == number.integer && there->sizes[dim] != number.integer)
                return tt_format("%s.shape[%d]", name, dim);
        if (here && there && number.tag == PY_INT && here->numel == number.integer &&
            there->numel != here->numel)
            return tt_format("%s.numel()", name);
    }
    return NULL;
}

static bool explain_number(Inquiry *inquiry, const char *source, bool is_size)
{
    const char *name = tt_substring(source, strcspn(source, "."));
    if (is_size)
        return conclude(inquiry, PICTURE_TRACE, N_("size of the example typed in"),
                        _("A size of `%s` is typed in as a number, so the answer fits only the example. Read "
                          "the size from its `shape`."),
                        name);
    return conclude(
        inquiry, PICTURE_NONE, N_("value of the example typed in"),
        _("The value that `%s` has in the example is typed in as a number. Use the variable itself."), name);
}

static bool typed_in_number(Inquiry *inquiry, const Run *shown)
{
    static const char size_takers[] = "view reshape expand zeros ones full rand randn arange range";
    Patch all = {0};
    const char *last = NULL, *suspect = NULL;
    bool is_last_a_size = false;
    FOR_EACH_NODE (node, inquiry) {
        bool is_size;
        const char *source = node->kind == SYNTAX_CONSTANT && is_number_literal(node)
                                 ? source_of_number(inquiry, shown, node->value, &is_size)
                                 : NULL;
        if (!source)
            continue;
        if (mends_replacing(inquiry, node->span, source) ||
            (is_size && mends_replacing(inquiry, node->span, "-1")))
            return explain_number(inquiry, source, is_size);
        patch_replace(&all, node->span, source);
        last = source;
        is_last_a_size = is_size;
        if (is_size && is_call_of(enclosing(inquiry->tree, node, SYNTAX_CALL), size_takers) &&
            !solution_uses(inquiry, node_text(inquiry, node)))
            suspect = source;
    }
    if (all.count > 1 && mends(inquiry, &all))
        return explain_number(inquiry, last, is_last_a_size);
    return suspect && explain_number(inquiry, suspect, true);
}

static bool typed_in_position(Inquiry *inquiry)
{
    FOR_EACH_NODE (node, inquiry) {
        const Syntax *subscript =
            node->kind == SYNTAX_CONSTANT && node->value.tag == PY_INT && node->value.integer > 0
                ? enclosing(inquiry->tree, node, SYNTAX_SUBSCRIPT)
                : NULL;
        if (subscript && is_inside(node->span, subscript->children[1]->span) &&
            (mends_replacing(inquiry, node->span, "-1") || mends_replacing(inquiry, node->span, "-2")))
            return conclude(inquiry, PICTURE_TRACE, N_("position of the example typed in"),
                            _("In `%s`, the `%s` is the right position only at the example's size. Negative "
                              "positions count from the end, whatever the size."),
                            quoted(inquiry, subscript), quoted(inquiry, node));
    }
    return false;
}

bool diagnose_hard_coding(Inquiry *inquiry)
{
    const Verdict *verdict = inquiry->verdict;
    if (verdict->deciding.without_gpu && answer_uses(inquiry, "cuda") &&
        !answer_uses(inquiry, "is_available"))
        return conclude(inquiry, PICTURE_NONE, N_("GPU taken for granted"),
                        _("The code asks for `cuda` whether there is a GPU or not. Take the device from a "
                          "tensor that you were given, or choose it with `torch.cuda.is_available()`."));
    if (!is_hidden_case(verdict->deciding))
        return false;
    const Run *shown = reference_run(verdict->exercise, (Case){0});
    if (typed_in_position(inquiry) || typed_in_number(inquiry, shown))
        return true;
    return shown->given.count && !uses_a_given(inquiry, shown) &&
           conclude(inquiry, PICTURE_NONE, N_("result of the example typed in"),
                    _("The answer uses none of the given variables, so it fits only the example. Compute the "
                      "result from them, since their values change from case to case."));
}
