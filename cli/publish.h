/* What `grade` and `merge` do with a report. */
#pragma once

#include "cli/options.h"
#include "grader/reports/report.h"

/* Before the work: checks --format and -o, and makes Ctrl-C stop the work but never a write. */
void prepare_to_publish(const Options *options);

/* Writes the report and the feedback, and returns the exit status. */
int publish_report(Report report, const Options *options);
