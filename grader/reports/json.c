/* The whole of a report: merge.c reads it back. */
#include <limits.h>

#include "grader/reports/writing.h"

static void append_scores(Text *out, double score, double max_score)
{
    /* Nearly all points are whole, and those print several times faster. */
    if (max_score < INT_MAX && score == (int)score && max_score == (int)max_score) {
        append_json_integer(out, "score", (int)score);
        append_json_integer(out, "max_score", (int)max_score);
    } else {
        tt_appendf(out, ", \"score\": " POINTS ", \"max_score\": " POINTS, score, max_score);
    }
}

static void append_mark(Text *out, const Report *report, const Row *row, int column)
{
    const Mark *mark = &row->marks[column];
    tt_append(out, column ? ",\n    {\"id\": " : "\n    {\"id\": ");
    json_append_string(out, report->columns[column].id);
    append_json_member(out, "status", status_names[mark->status]);
    append_scores(out, mark_score(report, row, column), mark_max_score(report, row, column));
    tt_append(out, ", \"failed\": [");
    for (int bit = 0, count = 0; bit < ASPECT_COUNT; bit++)
        if (mark->failed & 1U << bit)
            tt_appendf(out, "%s\"%s\"", count++ ? ", " : "", aspect_names[bit]);
    tt_append_char(out, ']');
    append_json_member(out, "message", mark->message);
    append_json_member(out, "feedback", mark->feedback);
    append_json_member(out, "cause", mark->cause);
    append_json_member(out, "answer", mark->answer);
    append_json_member(out, "file", mark->file);
    if (mark->cell)
        append_json_integer(out, "cell", mark->cell);
    if (mark->line)
        append_json_integer(out, "line", mark->line);
    tt_append(out, mark->needs_review ? ", \"review\": true}" : "}");
}

static void append_row(Text *out, const Report *report, const Row *row)
{
    const Total total = row_total(report, row);
    tt_append(out, row == report->rows ? "\n  {\"name\": " : ",\n  {\"name\": ");
    json_append_string(out, row->name);
    append_scores(out, total.score, total.max_score);
    append_json_member(out, "problem", row->problem);
    append_json_member(out, "path", row->path);
    append_json_member(out, "lms", row->system);
    append_json_member(out, "lms_id", row->id);
    tt_appendf(out, ", \"review\": %s, \"notes\": [", total.review_count || row->problem ? "true" : "false");
    for (const char *notes = row->notes, *note; (note = take_line(&notes));) {
        json_append_string(out, note);
        tt_append(out, *notes ? ", " : "");
    }
    tt_append(out, "], \"exercises\": [");
    for (int i = 0; i < report->column_count; i++)
        append_mark(out, report, row, i);
    tt_append(out, "]}");
}

void json_report(FileWriter *file, const Report *report)
{
    Text *out = file->text;
    tt_append(out, "{\"format\": 1");
    append_json_member(out, "title", report->title);
    if (report->shard_count > 1) {
        tt_appendf(out, ",\n \"shard\": {\"number\": %d, \"count\": %d", report->shard, report->shard_count);
        append_json_member(out, "class", report->class_digest);
        tt_append_char(out, '}');
    }
    tt_append(out, ",\n \"exercises\": [");
    for (int i = 0; i < report->column_count; i++) {
        tt_append(out, i ? ", {\"id\": " : "{\"id\": ");
        json_append_string(out, report->columns[i].id);
        tt_appendf(out, ", \"points\": " POINTS "}", report->columns[i].points);
    }
    tt_append(out, "],\n \"submissions\": [");
    write_rows(file, report, append_row);
    tt_append(out, "\n]}\n");
}
