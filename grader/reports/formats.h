/* Writing reports, and reading the JSON one back. */
#pragma once

#include "grader/reports/report.h"

typedef void (*ReportWriter)(Text *out, const Report *report);

#define FORMAT(name, suffix) void name##_report(Text *out, const Report *report);
#include "grader/reports/formats.def"
#undef FORMAT

/* By name, or without one by the output file's suffix. Both may be NULL. Raises ValueError. */
ReportWriter report_writer(const char *name, const char *output);

/* Writes a text file for each student, with nothing that only the staff may see. */
void write_feedback(const Report *report, const char *folder);

/* Joins JSON reports: all the shards of one class, or whole reports of several. Raises ValueError. */
Report merge_reports(char *const *paths, int count);

/* For the formats. */
void append_row_text(Text *out, const Report *report, const Row *row, bool for_student);
void append_markup_text(Text *out, const char *text); /* Escaped for XML and HTML, also in an attribute. */
void append_csv_text(Text *out, const char *text);    /* A quoted field that no spreadsheet runs. */
void append_json_member(Text *out, const char *key, const char *value); /* `, "key": "value"`, unless NULL. */
