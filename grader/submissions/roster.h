/* Who sent which files. docs/grading.md gives the rules. */
#pragma once

#include "grader/submissions/entry.h"
#include "grader/submissions/names.h"

typedef struct {
    Sender sender; /* Its name is always set, and is unique in the roster. */
    const Entry **entries;
    size_t entry_count;
} Student;

typedef struct {
    Student *students; /* In an order that depends only on the paths and the files' names. */
    size_t count;
    const char *skipped; /* Lines: the paths that are no one's hand-in. */
} Roster;

/* With `only_student`, everything is that student's. The roster lives in the arena. Raises OSError for a path
 * that does not exist, and ValueError if there is no submission at all. */
Roster roster_read(Arena *arena, const Course *course, char *const *paths, int path_count,
                   const char *only_student);
