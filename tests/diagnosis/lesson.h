/* One-exercise lessons whose author foresaw no mistake. */
#pragma once

#include "grader/judge/verdict.h"

/* `fields` are further ones, as exercise_with takes them, or NULL. */
Exercise *exercise_of(const char *setup, const char *solution, const char *fields);
Verdict *explained(Exercise *exercise, const char *answer);
