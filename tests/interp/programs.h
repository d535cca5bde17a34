/* Runs plain Python for the interpreter's tests. */
#pragma once

#include "interp/interpreter.h"
#include "runtime/budget.h"

typedef struct {
    Interpreter *interpreter;
    Text *output;
    const char *shown; /* The answer's repr; "nothing"; or "Type: message" for an error. */
    Failure *failure;
} Outcome;

/* Runs the code as an answer, in a fresh interpreter unless one is given. All of it is pooled. */
Outcome run_program(Interpreter *interpreter, const char *code);

typedef struct {
    Budget budget;
    int64_t failing_allocation; /* From 1, or 0 for none. Afterwards, how many were still to go. */
} Trouble;

#define NO_TROUBLE ((Trouble){.budget = {TT_UNLIMITED, TT_UNLIMITED, TT_UNLIMITED}})

Outcome run_in_trouble(Interpreter *interpreter, const char *code, Trouble *trouble);

/* The text that a place covers. */
const char *text_at(Place place);
