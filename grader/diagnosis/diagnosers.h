/* A diagnoser looks for one kind of cause. It returns what `conclude` does, or false to let the next one try.
 * explain.c lists them in order; each is in the file named beside it. */
#pragma once

#include "grader/diagnosis/patch.h"

bool diagnose_syntax(Inquiry *inquiry);          /* syntax_slips.c */
bool diagnose_prompt(Inquiry *inquiry);          /* syntax_slips.c */
bool diagnose_prediction(Inquiry *inquiry);      /* predictions.c */
bool diagnose_endless_loop(Inquiry *inquiry);    /* endless_loops.c */
bool diagnose_hard_coding(Inquiry *inquiry);     /* hard_coding.c */
bool diagnose_stand_in(Inquiry *inquiry);        /* stand_ins.c */
bool diagnose_precedence(Inquiry *inquiry);      /* conditions.c */
bool diagnose_truth_test(Inquiry *inquiry);      /* conditions.c */
bool diagnose_caret(Inquiry *inquiry);           /* operators.c */
bool diagnose_missing_product(Inquiry *inquiry); /* operators.c */
bool diagnose_draws(Inquiry *inquiry);           /* draws.c */
bool diagnose_discarded(Inquiry *inquiry);       /* writes.c */
bool diagnose_writes(Inquiry *inquiry);          /* writes.c */
bool diagnose_name(Inquiry *inquiry);            /* names.c */
bool diagnose_call(Inquiry *inquiry);            /* calls.c */
bool diagnose_error(Inquiry *inquiry);           /* errors.c */
bool diagnose_shape_error(Inquiry *inquiry);     /* shape_errors.c */
bool diagnose_update(Inquiry *inquiry);          /* training.c */
bool diagnose_training(Inquiry *inquiry);        /* training.c */
bool diagnose_tracking(Inquiry *inquiry);        /* tracking.c */
bool diagnose_kind(Inquiry *inquiry);            /* kinds.c */
bool diagnose_overflow(Inquiry *inquiry);        /* overflow.c */
bool diagnose_unset_memory(Inquiry *inquiry);    /* origins.c */
bool diagnose_lone_aspect(Inquiry *inquiry);     /* origins.c */
bool diagnose_any_aspect(Inquiry *inquiry);      /* origins.c */
bool diagnose_by_repair(Inquiry *inquiry);       /* repairs.c */
bool diagnose_substitution(Inquiry *inquiry);    /* substitutions.c */
bool diagnose_statements(Inquiry *inquiry);      /* statements.c */
bool diagnose_by_graft(Inquiry *inquiry);        /* grafts.c */
bool diagnose_layers(Inquiry *inquiry);          /* layers.c */
bool diagnose_floats(Inquiry *inquiry);          /* floats.c */
bool diagnose_non_finite(Inquiry *inquiry);      /* floats.c */
bool diagnose_plain_python(Inquiry *inquiry);    /* plain_python.c */
bool diagnose_relation(Inquiry *inquiry);        /* relations.c */

/* Whether the result has the expected numbers, in any order. From relations.c. */
bool is_rearranged(const Inquiry *inquiry);

/* Explanations that several diagnosers end in, from names.c and tracking.c. */
bool explain_misspelt(Inquiry *inquiry, const char *name, const char *meant); /* False if `meant` is NULL. */
bool explain_missing_grad(Inquiry *inquiry, const char *name, Tensor *t);     /* Why `t.grad` is None. */
bool explain_cut(Inquiry *inquiry, const Event *cut); /* How that operation loses the history. */
bool explain_untracked(Inquiry *inquiry);             /* Why a result has no history. */
