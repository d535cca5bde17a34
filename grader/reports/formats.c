#include "grader/reports/formats.h"

#include <string.h>

#include "runtime/memory.h"

static const struct {
    const char *name, *suffix;
    ReportWriter write;
} formats[] = {
#define FORMAT(name, suffix) {#name, suffix, name##_report},
#include "grader/reports/formats.def"
#undef FORMAT
};

ReportWriter report_writer(const char *name, const char *output)
{
    Text *names = tt_text();
    for (size_t i = 0; i < TT_COUNT(formats); i++) {
        if (name ? strcmp(name, formats[i].name) == 0
                 : output && formats[i].suffix && tt_ends_with(output, formats[i].suffix))
            return formats[i].write;
        tt_appendf(names, "%s%s", i ? ", " : "", formats[i].name);
    }
    if (name)
        tt_raise(TT_VALUE_ERROR, _("unknown format '%s'; choose one of: %s"), name, names->bytes);
    return formats[0].write;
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

void append_json_member(Text *out, const char *key, const char *value)
{
    if (!value)
        return;
    tt_append(out, ", \"");
    tt_append(out, key);
    tt_append(out, "\": ");
    json_append_string(out, value);
}
