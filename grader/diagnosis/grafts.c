/* Finds the part of an answer that is wrong, by putting the matching part of the solution in its place. */
#include <string.h>

#include "grader/diagnosis/meanings.h"
#include "grader/diagnosis/repairs.h"

static bool are_alike(const Syntax *a, const Syntax *b)
{
    if (a->kind != b->kind || a->op != b->op || strcmp(name_of(a), name_of(b)) != 0)
        return false;
    return a->kind == SYNTAX_ASSIGN ? a->children[0]->name == b->children[0]->name
                                    : a->kind < SYNTAX_BLOCK || a->kind == SYNTAX_AUGMENT;
}

static bool explain_part(Inquiry *inquiry, const Syntax *part, const Syntax *graft)
{
    const Event *event = event_at(inquiry, part);
    if (event && is_call_of(part, "view reshape") && !failed_in(inquiry, ASPECT_SHAPE) &&
        !inquiry->verdict->failure && find_name(graft, "T mT t transpose permute movedim"))
        return explain_reshape(inquiry, event);
    const char *meaning = event ? meaning_of(name_of(part)) : "";
    if (part->kind == SYNTAX_SLICE)
        meaning = tt_format(" %s", _("A slice reads `start:stop:step`. A part that is left out means from "
                                     "the beginning, to the end, or every item."));
    const Tensor *t = tensor_of(inquiry, part);
    if (t && (inquiry->verdict->failure || failed_in(inquiry, ASPECT_SHAPE)))
        observe(inquiry, _("`%s` has shape %s."), quoted(inquiry, part), shape_of(t));
    return conclude(inquiry, PICTURE_TRACE, N_("one part is wrong"),
                    _("The mistake is in `%s`, which is not what the task needs at that point. The rest of "
                      "your answer works.%s"),
                    quoted(inquiry, part), meaning);
}

static bool graft_at(Inquiry *inquiry, const Syntax *parent, int index)
{
    const Syntax *part = parent->children[index];
    const Solution *solution = solution_of(inquiry);
    if (!part || part->is_bound || part == answer_expression(inquiry) ||
        (parent->kind == SYNTAX_CALL && !index))
        return false;
    FOR_EACH_NODE (twin, solution) {
        const Syntax *graft = index < twin->count && are_alike(parent, twin) ? twin->children[index] : NULL;
        const char *text = graft ? span_text(solution->source, graft->span) : NULL;
        if (text && strcmp(text, node_text(inquiry, part)) != 0 &&
            mends_replacing(inquiry, part->span,
                            parent->kind == SYNTAX_SUBSCRIPT && index ? text : tt_format("(%s)", text)))
            return explain_part(inquiry, part, graft);
    }
    return false;
}

/* Children come first, so the part that is found is the smallest. */
bool diagnose_by_graft(Inquiry *inquiry)
{
    begin_repair_round(inquiry);
    FOR_EACH_NODE (parent, inquiry)
        for (int i = 0; i < parent->count && inquiry->repairs_left > 0; i++)
            if (graft_at(inquiry, parent, i))
                return true;
    return false;
}
