/* Lets the grader watch each torch and NumPy operation that a program asks for: functions, methods,
 * operators, indexing and properties, but nothing that an operation uses inside. py_current_place() says
 * where. */
#pragma once

#include "interp/arguments.h"

typedef struct {
    const char *written;     /* As the program spelt it: "multiply_", "*", "T". */
    const char *operation;   /* The one name of all its forms and aliases: "mul". Indexing is "index". */
    const Value *inputs;     /* Self first. Defaults are filled in. */
    const Name *input_names; /* The parameters' names, or NULL for an operator. */
    int input_count;
    bool in_place; /* It writes to its first input. */
} Operation;

/* Either callback may raise. `after` is not called for an operation that raises. */
typedef struct {
    void (*before)(void *context, const Operation *operation);
    void (*after)(void *context, const Operation *operation, Value result);
    void *context;
} Observer;

extern const Observer *torch_observer; /* NULL for none. */

/* Bindings that do not go through torch_dialect bracket their work with these, where there is an observer. */
void trace_before(const Operation *operation);
Value trace_after(const Operation *operation, Value result); /* Returns the result. */

/* Does both around `call`, for a binding whose arguments are matched. */
Value trace_call(const char *operation, bool in_place, const Native *function, const Overload *overload,
                 const Arg *arg,
                 Value (*call)(const Native *function, const Overload *overload, const Arg *arg));

/* The one name of an operation, given any form or alias ("concat", "add_", "@"); NULL if there is none. */
const char *torch_operation_name(const char *name);
