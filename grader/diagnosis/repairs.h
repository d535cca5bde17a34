/* A repair tries small edits at one node, and concludes if one makes the answer pass. repairs.c ranks them.
 */
#pragma once

#include "grader/diagnosis/diagnosers.h"

/* Repairs are offered twice: first for edits that bring the answer nearer to the solution's own words, which
 * are the likeliest, and then for the others. This says whether it is the turn of an edit that adds these
 * words. */
bool worth_trying(const Inquiry *inquiry, const char *words);

/* repair_dims.c */
bool repair_keepdim(Inquiry *inquiry, const Syntax *call);
bool repair_dim(Inquiry *inquiry, const Syntax *call);
bool repair_joining(Inquiry *inquiry, const Syntax *call);

/* repair_layouts.c */
bool repair_outer_broadcast(Inquiry *inquiry, const Syntax *node);
bool repair_alignment(Inquiry *inquiry, const Syntax *node);
bool repair_reshape(Inquiry *inquiry, const Syntax *call);
bool repair_permutation(Inquiry *inquiry, const Syntax *node);
bool repair_product(Inquiry *inquiry, const Syntax *node);
bool repair_piece(Inquiry *inquiry, const Syntax *call);
bool repair_vector_transpose(Inquiry *inquiry, const Syntax *node);
bool explain_reshape(Inquiry *inquiry, const Event *reshape); /* As standing in for a transpose. */

/* repair_indices.c */
bool repair_chained_brackets(Inquiry *inquiry, const Syntax *outer);
bool repair_length(Inquiry *inquiry, const Syntax *call);
bool repair_index_form(Inquiry *inquiry, const Syntax *subscript);
bool repair_position(Inquiry *inquiry, const Syntax *subscript);
bool repair_range(Inquiry *inquiry, const Syntax *call);

/* repair_swaps.c */
/* Replaces the node's operator or function; and at the first of several that are alike, all of them. */
bool mends_rewording(Inquiry *inquiry, const Syntax *node, const char *replacement);
bool repair_operator(Inquiry *inquiry, const Syntax *node);
bool repair_sibling(Inquiry *inquiry, const Syntax *node);
bool repair_repeat(Inquiry *inquiry, const Syntax *call);
bool repair_order(Inquiry *inquiry, const Syntax *node);

/* repair_steps.c */
bool repair_rounding(Inquiry *inquiry, const Syntax *call);
bool repair_mask_use(Inquiry *inquiry, const Syntax *call);
bool repair_step_order(Inquiry *inquiry, const Syntax *node);
bool repair_sign(Inquiry *inquiry, const Syntax *node);
bool repair_leak(Inquiry *inquiry, const Syntax *node);
bool repair_extra_step(Inquiry *inquiry, const Syntax *node);
bool repair_grouping(Inquiry *inquiry, const Syntax *binary);

/* repair_options.c */
bool repair_option(Inquiry *inquiry, const Syntax *call);
/* `written` is the argument that sets the option, or NULL where it is left at its default. */
bool explain_option(Inquiry *inquiry, const Syntax *call, const char *option, const Syntax *written);
