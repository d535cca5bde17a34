/* Gradescope's results.json, which the student reads. It is meant for one submission; with several, each test
 * is named after its student and the score is their sum. */
#include "grader/reports/formats.h"

static void append_test(Text *out, const Report *report, const Row *row, int column)
{
    const Mark *mark = &row->marks[column];
    const char *id = report->columns[column].id, *message = mark->feedback ? mark->feedback : mark->message;
    const bool is_fine = mark->status == STATUS_PASS || mark->status == STATUS_RECORDED;
    tt_appendf(out, "\n  {\"score\": " POINTS ", \"max_score\": " POINTS ", \"number\": \"%d\"",
               mark_score(report, row, column), mark_max_score(report, row, column), column + 1);
    append_json_member(out, "name", report->row_count > 1 ? tt_format("%s: %s", row->name, id) : id);
    append_json_member(out, "status", is_fine ? "passed" : "failed");
    append_json_member(out, "output",
                       row->problem            ? tt_format("%s: %s", _("not graded"), row->problem)
                       : mark_is_settled(mark) ? ""
                                               : tt_format("%s: %s", mark_label(mark), message));
    tt_appendf(out, ", \"output_format\": \"text\"%s}", mark->needs_review ? ", \"tags\": [\"review\"]" : "");
}

void gradescope_report(Text *out, const Report *report)
{
    Text *overview = tt_text();
    double score = 0;
    tt_append(out, "{\"tests\": [");
    const PoolMark mark = tt_pool_mark();
    for (size_t i = 0; i < report->row_count; i++) {
        const Row *row = &report->rows[i];
        score += row_total(report, row).score;
        tt_appendf(overview, "%s: %s\n", row->name, row_score_text(report, row));
        if (row->problem)
            tt_appendf(overview, "%s\n", row->problem);
        for (const char *notes = row->notes, *note; (note = next_note(&notes));)
            tt_appendf(overview, "%s\n", note);
        for (int k = 0; k < report->column_count; k++) {
            tt_append(out, i || k ? "," : "");
            append_test(out, report, row, k);
        }
        tt_pool_release(mark);
    }
    tt_appendf(out, "],\n \"score\": " POINTS, score);
    append_json_member(out, "output", overview->bytes);
    tt_append(
        out,
        ",\n \"output_format\": \"text\", \"test_output_format\": \"text\", \"test_name_format\": \"text\","
        " \"visibility\": \"visible\"}\n");
}
