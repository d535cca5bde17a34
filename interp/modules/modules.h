/* The standard modules, and the parts of the builtins module. */
#pragma once

#include "interp/types/common.h"

void py_define_iteration_builtins(Members *members);
void py_define_reducing_builtins(Members *members);

/* A tuple of an iterator for each iterable. */
Value py_iterate_each(const Value *iterables, size_t count);
