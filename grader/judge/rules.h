/* require, forbid and allow. They count only what the learner's own code ran. */
#pragma once

#include "bindings/trace.h"
#include "grader/judge/datum.h"
#include "grader/lesson/lesson.h"
#include "interp/interpreter.h"

/* Each required operation has a bit, which its results carry in their `marks` and pass on. */
enum { MOST_REQUIRED = 32 };

typedef struct {
    uint32_t ran;
    uint32_t escaped; /* Fed something that cannot be followed, such as a Python number. */
    uint32_t
        measured; /* Fed a look at a shape, a dtype or the like, which says nothing of a tensor's values. */
    uint32_t differentiated;   /* Fed a backward pass. */
    const Tensor *set_by_hand; /* What was last assigned to a `grad`, never read; */
    int64_t version_by_hand;   /* and its version then. */
    const char *banned;        /* The first operation that was forbidden or not allowed. */
    Place banned_at;
} RuleRecord;

typedef enum { RULE_KEPT, RULE_FORBIDDEN, RULE_NOT_USED, RULE_NOT_FEEDING } BreachKind;

typedef struct {
    BreachKind kind;
    const char *name; /* An operation, or "loop". */
    Place place;      /* Of a forbidden one. */
} Breach;

bool has_rules(const Exercise *exercise);
void rules_note_operation(RuleRecord *record, const Exercise *exercise, const Operation *operation,
                          Value result);
Breach rules_forbidden_use(const RuleRecord *record, const Exercise *exercise,
                           const Interpreter *interpreter);

/* The required operations that ran, and those that fed a checked value. */
typedef struct {
    uint32_t ran, fed;
} Usage;

Usage rules_usage(const RuleRecord *record, const Exercise *exercise, const Interpreter *interpreter,
                  const Result *results);
Breach rules_unmet_requirement(const Exercise *exercise, Usage usage);
