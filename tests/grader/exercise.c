#include "tests/grader/exercise.h"

#include <string.h>

#include "tests/support/suite.h"

Course *course_with(const char *fields)
{
    char *text = tt_format(
        "{`format`: 1, `id`: `l`, `title`: `L`, `steps`: [{`id`: `e`, `prompt`: `P`, %s}]}", fields);
    for (char *quote = text; (quote = strchr(quote, '`'));)
        *quote = '"';
    tt_cuda_mode = TT_CUDA_SIMULATED;
    return course_parse("lesson.json", text, strlen(text));
}

Exercise *exercise_with(const char *fields)
{
    const Course *course = course_with(fields);
    ck_assert_msg(course->error_count == 0, "%s", course_problems_text(course));
    return course->exercises.items[0];
}

const char *verdict_label(const Verdict *verdict)
{
    Text *label = tt_text();
    tt_append(label, status_names[verdict->status]);
    for (int bit = 0; bit < ASPECT_COUNT; bit++)
        if (verdict->failed & 1U << bit)
            tt_appendf(label, "%c%s", strchr(label->bytes, ':') ? ',' : ':', aspect_names[bit]);
    return label->bytes;
}
