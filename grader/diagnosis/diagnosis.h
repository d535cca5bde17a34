/* What explain_verdict (grader/judge/verdict.h) adds to a verdict; docs/diagnosis.md says how it is found. */
#pragma once

#include "grader/judge/verdict.h"

/* `verdict->panel`: the picture that shows the cause best. */
typedef enum {
    PICTURE_NONE, /* No suggestion. */
    PICTURE_SHAPES,
    PICTURE_JOINING,
    PICTURE_MEMORY,
    PICTURE_GRAPH,
    PICTURE_TRACE,
} Picture;

/* explain_verdict, without asking whether the lesson's author foresaw the mistake. */
void diagnose_unaided(Verdict *verdict);
