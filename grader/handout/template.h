/* Submissions to fill in, or filled in: files that `grade` reads and that also run in real PyTorch. */
#pragma once

#include "grader/lesson/lesson.h"

/* The code for an exercise's cell, or NULL to leave the exercise out. */
typedef const char *(*AnswerSource)(Exercise *exercise, void *context);

/* A .py file in percent-cell form. */
const char *submission_script(const Course *course, AnswerSource answer_of, void *context);
const char *submission_notebook(const Course *course, AnswerSource answer_of, void *context);
