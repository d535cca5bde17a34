/* NumPy, as a face on the engine. An array is a CPU Tensor of py_array_type; a scalar is a 0-d one with a
 * face of its own. */
#pragma once

#include "bindings/convert.h"

extern Module numpy_module;

/* The 0-d tensor that a NumPy scalar is, or NULL. */
Tensor *py_as_numpy_scalar(Value value);

/* If `view` is another array on source's memory, notes its base and whether it can be written. Returns it. */
Value np_note_view(Value view, Value source, bool read_only);

/* Puts NumPy's options back to their defaults. It runs for each graded case. */
void numpy_reset_settings(void);
