/* One file of a submission, read into answers. All of it belongs to the pool. */
#pragma once

#include "grader/lesson/lesson.h"
#include "grader/submissions/entry.h"

typedef struct {
    const char *code;   /* NULL where the file has no marker for the exercise. */
    int line, cell;     /* Where the code starts; `cell` is 0 in a script. */
    bool is_attempt;    /* It holds more than the template did. */
    const char *remark; /* Where an answer that is not here may have gone; or NULL. */
} WrittenAnswer;

typedef struct {
    const Entry *file;
    const char *problem; /* Why nothing in it can be graded; or NULL. */
    bool is_foreign;     /* It can be read, but has no marker of these lessons, */
    bool is_helper;      /* nor any other marker. */
    const char *preamble;
    WrittenAnswer *answers; /* One for each exercise of the course. */
    int attempt_count;
    Text *notes; /* Lines. */
} Sheet;

Sheet *sheet_read(const Course *course, const Entry *file);

bool is_same_code(const char *a, const char *b); /* Apart from blank and comment lines and trailing space. */
