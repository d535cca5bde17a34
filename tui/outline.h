/* Finding one's way around a course. */
#pragma once

#include "tui/progress/progress.h"

typedef LIST_OF(Bookmark) Bookmarks;

const Step *step_at(const Course *course, Bookmark at);
Bookmark bookmark_of(const Course *course, const Exercise *exercise);
/* Moves to the next step (1) or the one before (-1), across lessons. False at an end of the course. */
bool move_bookmark(const Course *course, Bookmark *at, int direction);

/* The first unsolved exercise of a lesson, or the pages that lead up to it; its start once all are solved. */
Bookmark entrance_of(const Course *course, const Progress *progress, int lesson);
/* Where an exercise's id, or a lesson's id or number, leads. Raises ValueError, with the nearest id. */
Bookmark bookmark_named(const Course *course, const Progress *progress, const char *name);
/* The steps that mention the words, in any language. Pooled. */
Bookmarks steps_mentioning(const Course *course, const char *words);

/* The name of the part that this lesson opens, or NULL if it opens none. */
const char *part_starting_at(const Course *course, int lesson);
const char *step_title(const Step *step); /* Markdown. A page has the start of its text. */
bool is_handout(const Lesson *lesson);
