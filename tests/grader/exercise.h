/* One-exercise lessons for the grader's tests. */
#pragma once

#include "grader/judge/verdict.h"

/* `fields` is the inside of the exercise's JSON object, apart from its id and prompt, with ` for each ". */
Course *course_with(const char *fields);
Exercise *exercise_with(const char *fields);

/* The status, and after a colon what failed: "fail:shape,dtype". */
const char *verdict_label(const Verdict *verdict);
