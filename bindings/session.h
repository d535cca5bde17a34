/* An interpreter that has torch and NumPy. */
#pragma once

#include "interp/interpreter.h"

/* Fresh variables, with `torch` and `np` already imported if asked. Also puts every setting of torch and
 * NumPy back to its default (grad mode, default dtype, print options), which all interpreters share. */
Interpreter *torch_interpreter(bool with_imports);
