/* What the formats share. */
#pragma once

#include "grader/reports/formats.h"

/* Writes each row as soon as it is worded, so that a large class's report is never in memory. */
typedef void (*RowWriter)(Text *out, const Report *report, const Row *row);
void write_rows(FileWriter *file, const Report *report, RowWriter append_row);

void append_markup_text(Text *out, const char *text); /* Escaped for XML and HTML, also in an attribute. */
void append_csv_text(Text *out, const char *text);    /* A quoted field that no spreadsheet runs. */
void append_json_member(Text *out, const char *key, const char *value); /* `, "key": "value"`, unless NULL. */
void append_json_integer(Text *out, const char *key, int value);

/* The parts of the text format. */
void append_row_text(Text *out, const Report *report, const Row *row, bool for_student);
void append_class_text(Text *out, const Report *report);
