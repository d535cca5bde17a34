/* Comparing one check's value in two runs. */
#pragma once

#include "grader/judge/verdict.h"

/* Everything but the values. It stops where the two are built differently. */
Comparison compare_form(const Check *check, const Run *expected, const Run *yours, int index);

/* Whether the values of two results with the same form agree. `allowances` is by datum and cell
 * (allowance.h); NULL allows only the relative tolerance. `comparison` gets the findings, in the arena if one
 * is given. */
bool compare_values(const Check *check, Result expected, Result yours, const double *const *allowances,
                    Comparison *comparison, Arena *arena);

/* Whether values can be compared after what compare_form found. */
bool has_comparable_values(const Check *check, const Comparison *comparison);

/* Whether two results have the same form and, within the default tolerances, the same values. */
bool results_agree(Result a, Result b);

/* torch.testing.assert_close's defaults. A Python float most often comes out of a float32 tensor. */
typedef struct {
    double rtol, atol;
} Tolerance;

DType precision_of(const Datum *datum);
Tolerance default_tolerance(DType dtype);
