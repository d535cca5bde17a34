/* A Gradescope autograder. */
#pragma once

#include "grader/lesson/lesson.h"

/* Writes DIR/autograder.zip, which holds the whole lessons and this program, and returns its path. */
const char *autograder_write(const Course *course, const char *folder);
