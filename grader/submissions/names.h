/* What the names of files and folders tell. Returned strings belong to the pool. */
#pragma once

#include "grader/lesson/lesson.h"

/* A file name as one printable line of composed UTF-8. */
const char *readable_name(const char *raw);

/* The words of a name that could tell who wrote it, in lower case: "ada" for "HW1_Ada (final)", and "" for
 * "answers-v2". Words that are in `besides`, or that name a lesson or an exercise, do not count. */
const char *personal_words(const Course *course, const char *stem, const char *besides);

bool names_a_group(const char *stem); /* "section-a", "submissions" */

/* A student, as a learning management system names one. */
typedef struct {
    const char *name; /* NULL if the file's name is not from such a system. */
    const char *system, *id;
    bool is_late;
} Sender;

Sender sender_of_file(const char *file_name); /* Canvas and Moodle. */

typedef struct {
    const char *folder;
    Sender sender;
} Submitter;

/* The entries of Gradescope's submission_metadata.yml, sorted by folder. */
Submitter *gradescope_submitters(const char *metadata, size_t *count);
Sender sender_of_folder(const Submitter *submitters, size_t count, const char *folder);
