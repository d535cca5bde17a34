#include "grader/reports/writing.h"

#include <string.h>

void write_rows(FileWriter *file, const Report *report, RowWriter append_row)
{
    const PoolMark mark = tt_pool_mark();
    for (size_t i = 0; i < report->row_count; i++) {
        append_row(file->text, report, &report->rows[i]);
        tt_drain(file);
        tt_pool_release(mark);
    }
}

void append_markup_text(Text *out, const char *text)
{
    for (;; text++) {
        const size_t length = strcspn(text, "&<>\"'\n");
        tt_append_bytes(out, text, length);
        text += length;
        if (!*text)
            return;
        tt_appendf(out, "&#%d;", *text);
    }
}

void append_csv_text(Text *out, const char *text)
{
    static const char *const formula_starts[] = {"=", "+", "-", "@", "\t", "\n", "＝", "＋", "－", "＠"};
    tt_append_char(out, '"');
    for (size_t i = 0; i < TT_COUNT(formula_starts); i++)
        if (tt_starts_with(text + strspn(text, " "), formula_starts[i]))
            tt_append_char(out, '\'');
    for (; *text; text++)
        tt_append_repeated(out, *text, *text == '"' ? 2 : 1);
    tt_append_char(out, '"');
}

static void append_json_key(Text *out, const char *key)
{
    tt_append(out, ", \"");
    tt_append(out, key);
    tt_append(out, "\": ");
}

void append_json_member(Text *out, const char *key, const char *value)
{
    if (!value)
        return;
    append_json_key(out, key);
    json_append_string(out, value);
}

/* A report has several for each mark, and printf would take most of its time. */
void append_json_integer(Text *out, const char *key, int value)
{
    append_json_key(out, key);
    py_append_repr(out, py_int(value));
}
