/* Judging a random answer: it passes if it cannot be told from the solution over many draws. */
#pragma once

#include "grader/judge/verdict.h"

/* The solution's run under other luck, from 0, which is the reference's own run. The first few are kept. */
const Run *solution_with_luck(Exercise *exercise, Case which, int luck);

/* How many draws must give the same values as the solution's to show that an answer takes the same route. */
int draws_to_show_same_route(Exercise *exercise, Case which);

/* Whether a check's value changes with the solution's draws. */
bool is_random_check(Exercise *exercise, Case which, int check);

/* Whether the shape of what the solution gives is itself random. */
bool has_random_shape(Exercise *exercise, Case which);

typedef struct {
    const char *difference;  /* What tells the two apart, as a phrase; NULL if nothing does. */
    int check;               /* In whose value. */
    Run *failed_run;         /* A run in which the answer raised, if there was one. */
    bool has_doubtful_bound; /* More draws might tell them apart. */
} Sampled;

/* A right answer is refused less than once in a million exercises. */
Sampled compare_distributions(Exercise *exercise, Case which, const RunOptions *answer);
