/* Predict and choice answers, which are read and never run. */
#pragma once

#include "grader/judge/verdict.h"

/* Sets the status of a verdict whose answer has some text. Raises SyntaxError for one that does not parse. */
void judge_literal(Verdict *verdict);

/* Whether two predictions, both judged, say the same. */
bool is_same_prediction(const Verdict *a, const Verdict *b);
