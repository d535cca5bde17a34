/* Keeps workers fed with jobs, and replaces those that die or stall. */
#pragma once

#include "grader/batch/job.h"

typedef struct Crew Crew; /* A counted object; its end stops the workers. */

/* Call it before reading a class into memory, which the workers would inherit. Marks go into `arena`. */
Crew *crew_start(const Course *course, bool staff, int size, Arena *arena);

/* There must be a free worker. */
void crew_give(Crew *crew, Job *job);
/* Waits a moment for marks. False once all are in. */
bool crew_wait(Crew *crew);

bool crew_has_free_worker(const Crew *crew);
size_t crew_rows_done(const Crew *crew);
bool crew_lacks_seccomp(const Crew *crew);
