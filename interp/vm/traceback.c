/* Prints a Failure as Python does. */
#include <string.h>
#include <utf8proc.h>

#include "interp/interpreter.h"

enum { REPEATS_SHOWN = 3 };

/* In terminal columns, so that carets line up under Korean text. */
static size_t width_of(const char *start, const char *end)
{
    size_t width = 0;
    while (start < end) {
        utf8proc_int32_t code;
        const utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)start, end - start, &code);
        width += size > 1 ? (size_t)utf8proc_charwidth(code) : 1;
        start += size > 0 ? size : 1;
    }
    return width;
}

static void append_source_line(Text *out, Place place, bool always_points)
{
    const char *text = place.source->text, *start = text + place.span.start, *end = text + place.span.end;
    if (!*start && start > text && start[-1] == '\n')
        end = --start;
    const char *line = start;
    while (line > text && line[-1] != '\n')
        line--;
    line += strspn(line, " \t\f");
    const char *line_end = line + strcspn(line, "\n");
    while (line_end > line && strchr(" \t\r", line_end[-1]))
        line_end--;
    if (line == line_end)
        return;
    tt_appendf(out, "    %s\n", tt_printable(tt_substring(line, (size_t)(line_end - line))));

    if (end > line_end)
        end = line_end;
    if (!always_points && start <= line && end == line_end)
        return;
    const size_t carets = width_of(start, end);
    tt_append_repeated(out, ' ', 4 + width_of(line, start));
    tt_append_repeated(out, '^', carets ? carets : 1);
    tt_append_char(out, '\n');
}

static bool is_syntax_error(const Failure *failure)
{
    return failure->frame_count == 1 && !failure->frames[0].function;
}

static void append_frame(Text *out, Place place)
{
    tt_appendf(out, "  File \"%s\", line %d", tt_printable(place.source->name), py_line_of(place));
    if (place.function)
        tt_appendf(out, ", in %s", py_name_text(place.function));
    tt_append_char(out, '\n');
    append_source_line(out, place, !place.function);
}

static bool is_same_place(Place a, Place b)
{
    return a.source == b.source && a.span.start == b.span.start && a.function == b.function;
}

static void append_frames(Text *out, const Place *frames, int count)
{
    for (int i = 0, run; i < count; i += run) {
        for (run = 0; i + run < count && is_same_place(frames[i], frames[i + run]); run++)
            if (run < REPEATS_SHOWN)
                append_frame(out, frames[i]);
        if (run > REPEATS_SHOWN)
            tt_appendf(out, "  [Previous line repeated %d more time%s]\n", run - REPEATS_SHOWN,
                       run - REPEATS_SHOWN == 1 ? "" : "s");
    }
}

void py_append_traceback(Text *out, const Failure *failure)
{
    if (failure->earlier) {
        py_append_traceback(out, failure->earlier);
        tt_append(out, failure->earlier_is_cause
                           ? "\nThe above exception was the direct cause of the following exception:\n\n"
                           : "\nDuring handling of the above exception, another exception occurred:\n\n");
    }
    if (failure->frame_count > 0 && !is_syntax_error(failure))
        tt_append(out, "Traceback (most recent call last):\n");
    append_frames(out, failure->frames, failure->frame_count);

    tt_appendf(out, "%s%s%s", tt_printable(failure->type_name), *failure->message ? ": " : "",
               tt_printable(failure->message));
    if (failure->suggestion)
        tt_appendf(out, ". Did you mean: '%s'?", tt_printable(failure->suggestion));
    if (failure->forgotten_import)
        tt_appendf(out, "%s you forget to import '%s'?", failure->suggestion ? " Or did" : ". Did",
                   failure->forgotten_import);
    tt_append_char(out, '\n');
}
