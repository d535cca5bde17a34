/* Proving lessons: what `check` does once they are read. */
#pragma once

#include "grader/lesson/lesson.h"

/* Runs every demo and judges every answer that the lessons hold, noting each problem in the course. */
void prove_course(Course *course);

/* Warns if the exercise lets through an answer that it plainly should not. Its solution must pass. */
void warn_if_weak(Course *course, Exercise *exercise);
