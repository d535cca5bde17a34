/* Boils a run's results down to a fixed list of numbers whose distributions can be compared. */
#pragma once

#include "grader/judge/run.h"

/* Each tensor is a group, and so are the loose numbers of each check; the last group takes any further ones.
 */
enum { FEATURE_GROUPS = 4, FEATURES_PER_GROUP = 19, MOST_FEATURES = FEATURE_GROUPS * FEATURES_PER_GROUP };

typedef struct {
    int count;
    double values[MOST_FEATURES];
    double slacks[MOST_FEATURES]; /* Two values this close may differ only by rounding. */
    int checks[FEATURE_GROUPS];   /* Which check each group came from. */
} Features;

/* Cells that the solution leaves uninitialised count as 0. */
void features_of(Exercise *exercise, Case which, const Run *run, Features *features);

/* What a difference in that feature means, as a phrase. The features of a group come in order of how much
 * they tell. */
const char *feature_meaning(int index);
/* -1 for a smallest value, 1 for a largest, else 0. */
int feature_bound(int index);
