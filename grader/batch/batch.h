/* From a pile of hand-ins to a report. */
#pragma once

#include "grader/reports/report.h"

typedef struct {
    char *const *paths;
    int path_count;
    const char *only_student; /* See roster_read. */
    int jobs, shard, shard_count;
    bool staff;
    void (*show_progress)(size_t done, size_t total);
    void (*warn)(const char *message);
} Batch;

/* The report's arena is pooled. Raises for Ctrl-C, for a fault in the lessons, and as roster_read does. */
Report grade_batch(const Course *course, const Batch *batch);
