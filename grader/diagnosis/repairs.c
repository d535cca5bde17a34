#include "grader/diagnosis/repairs.h"

#include "runtime/memory.h"

enum {
    CALLS = 1 << SYNTAX_CALL,
    SUBSCRIPTS = 1 << SYNTAX_SUBSCRIPT,
    ATTRIBUTES = 1 << SYNTAX_ATTRIBUTE,
    BINARIES = 1 << SYNTAX_BINARY,
    COMPARISONS = 1 << SYNTAX_COMPARE,
    VARIABLES = 1 << SYNTAX_NAME,
    OPERATORS = BINARIES | COMPARISONS,
};

/* Where several edits pass, the one that says most about what the learner thought comes first. */
static const struct {
    bool (*repair)(Inquiry *inquiry, const Syntax *node);
    unsigned kinds; /* Of node. An augmented assignment counts as binary. */
} repairs[] = {
    {repair_keepdim, CALLS},
    {repair_outer_broadcast, OPERATORS | CALLS},
    {repair_rounding, CALLS},
    {repair_sibling, CALLS | ATTRIBUTES},
    {repair_repeat, CALLS},
    {repair_operator, OPERATORS},
    {repair_chained_brackets, SUBSCRIPTS},
    {repair_index_form, SUBSCRIPTS},
    {repair_dim, CALLS},
    {repair_joining, CALLS},
    {repair_option, CALLS},
    {repair_mask_use, CALLS},
    {repair_length, CALLS},
    {repair_range, CALLS},
    {repair_reshape, CALLS},
    {repair_permutation, CALLS | ATTRIBUTES},
    {repair_vector_transpose, CALLS | ATTRIBUTES},
    {repair_product, BINARIES | CALLS},
    {repair_alignment, OPERATORS | CALLS},
    {repair_piece, CALLS},
    {repair_order, BINARIES | CALLS | SUBSCRIPTS},
    {repair_position, SUBSCRIPTS},
    {repair_leak, VARIABLES | CALLS},
    {repair_grouping, BINARIES},
    {repair_step_order, BINARIES | CALLS},
    {repair_extra_step, CALLS | ATTRIBUTES},
    {repair_sign, VARIABLES | CALLS},
};

bool worth_trying(const Inquiry *inquiry, const char *words)
{
    return solution_uses_more(inquiry, words) == inquiry->is_guided;
}

/* A truth value or a small whole number is hit by chance too easily for an unguided edit to prove anything.
 */
static bool is_hard_to_hit(const Inquiry *inquiry)
{
    const Result *results = inquiry->verdict->reference_run->results;
    int64_t information = 0;
    for (int i = 0; results && i < inquiry->exercise->checks.count; i++)
        for (size_t k = 0; k < results[i].count; k++) {
            const Tensor *cells = results[i].items[k].cells;
            information += !cells ? 0 : tt_is_floating(cells->dtype) ? 2 : cells->numel;
        }
    return information >= 2;
}

static bool offer_repairs(Inquiry *inquiry, bool is_guided)
{
    inquiry->is_guided = is_guided;
    for (size_t i = 0; i < TT_COUNT(repairs) && inquiry->repairs_left > 0; i++)
        FOR_EACH_NODE (node, inquiry) {
            const SyntaxKind kind = node->kind == SYNTAX_AUGMENT ? SYNTAX_BINARY : node->kind;
            if (kind <= SYNTAX_COMPARE && (repairs[i].kinds & 1U << kind) && repairs[i].repair(inquiry, node))
                return true;
        }
    return false;
}

bool diagnose_by_repair(Inquiry *inquiry)
{
    return offer_repairs(inquiry, true) || (is_hard_to_hit(inquiry) && offer_repairs(inquiry, false));
}
