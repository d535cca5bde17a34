/* Judging an answer. The tutor, `grade` and `check` all come here, and judge nothing themselves. */
#pragma once

#include "grader/judge/run.h"

typedef enum {
    STATUS_PASS,
    STATUS_FAIL,
    STATUS_ERROR,       /* The answer raised. */
    STATUS_LIMIT,       /* A budget ran out. */
    STATUS_MISSING,     /* There is no code in it. */
    STATUS_UNSUPPORTED, /* Valid code that we lack: for a person to review. */
    STATUS_RECORDED,    /* A choice in a handout, which does not hold the right one. */
    STATUS_COUNT,
} VerdictStatus;

extern const char *const status_names[STATUS_COUNT];

typedef struct {
    const char *text;
    const char *name; /* For tracebacks; NULL for "<answer>". */
    int first_line;   /* Its first line's number in that file; 0 for 1. */
    const Preamble *preamble;
} Answer;

/* How one check came out. */
typedef struct {
    unsigned compared, failed; /* Aspects. `compared` holds those worth a tick or a cross. */
    /* The first parts of the two values that differ, such as one tensor of a tuple; else the whole values. */
    const Datum *yours, *expected;
    bool lines_up;       /* The two are built alike, so their parts correspond. */
    const bool *differs; /* For each cell, in row-major order, where values differ cell by cell; else NULL. */
    int64_t differing_count;
    const char *random_finding; /* How the distribution differs, where the reference is random; else NULL. */
} Comparison;

typedef struct {
    Counted header;
    Arena *arena;
    Exercise *exercise;
    Answer answer;
    Source *source;
    Code *code; /* NULL if the answer does not compile, and for predict and choice. */

    VerdictStatus status;
    unsigned compared, failed; /* Aspects, over all the checks and rules of the deciding case. */

    /* The deciding case: the first that did not pass, else the shown one. */
    Case deciding;
    Run *run; /* NULL if nothing ran. */
    const Run *
        reference_run; /* NULL for a choice. In a predict exercise it may have a failure: the right answer. */
    const Failure *failure; /* Also a syntax error. NULL if nothing was raised. */
    const char *unsupported;
    int check;             /* The first that failed, else 0; */
    Comparison comparison; /* and how. Its `yours` is NULL if nothing was compared. */
    Breach breach;
    bool is_random;           /* The reference draws, so its values are only an example. */
    bool reads_uninitialised; /* The answer's values came from uninitialised memory. */
    bool is_not_literal;      /* A predict or choice answer was no plain value. */

    /* Set by explain_verdict. */
    const char *cause;        /* A short name of the mistake, equal for all who made it; or NULL. */
    const char *diagnosis;    /* Markdown: the author's word on a known mistake, or ours; or NULL. */
    bool diagnosis_is_public; /* It tells nothing of the case, so it can be given for a hidden one. */
    int panel;                /* The picture that explains it best; see grader/diagnosis/diagnosis.h. */
} Verdict;

/* The verdict alone; it must not outlive the course. Raises only for Ctrl-C, for lack of memory, and as
 * exercise_reference does. */
Verdict *judge(Exercise *exercise, const Answer *answer);

/* Whether the text passes, each run using at most `work_limit`. For trying repairs and mutations: it stops at
 * the first sign of failure, and judges random results only by the reference's own draws. */
bool passes(Exercise *exercise, const Answer *answer, int64_t work_limit);

/* Which of the exercise's `mistakes` the answer is, by its result; -1 for none. */
int known_mistake(const Verdict *verdict);

/* Adds the cause of a verdict other than a pass. Never changes the verdict. */
void explain_verdict(Verdict *verdict);

/* What tt_unsupported named, in the reader's language where that is known. */
const char *feature_text(const char *feature);

/* What differed or was raised, in a sentence or two of Markdown. Unless `staff`, a hidden case gives away no
 * input, value, output or exception text. It never gives away a solution or a prediction. "" for a pass. */
const char *verdict_summary(const Verdict *verdict, bool staff);
/* The summary and the diagnosis: a report's `message`. With `staff`, also a hidden case's input and values.
 */
const char *verdict_message(const Verdict *verdict, bool staff);

const char *failure_text(const Failure *failure); /* "TypeError: ..." */
const char *shape_text(Ints sizes);               /* "(2, 3)" */
const char *case_name(Case which);                /* "case 2" */
bool is_hidden_case(Case which);

/* Compiles the exercise and runs its reference on every case, once. Raises ValueError, with the file and
 * line, if the lesson's own code fails. */
Reference *exercise_reference(Exercise *exercise);
/* Also draws a random solution's samples, so that the first verdict comes sooner. It changes no verdict. */
void prepare_to_judge(Exercise *exercise);
const Run *reference_run(Exercise *exercise, Case which);
