/* Python that rebuilds a checked value. */
#pragma once

#include "grader/judge/datum.h"

/* With `blank`, every cell is zero. NULL for a value that has no literal form, such as a function. */
const char *value_source(Result result, bool blank);
