#include "tests/diagnosis/lesson.h"

#include "tests/grader/exercise.h"

static const char *on_one_line(const char *code)
{
    Text *text = tt_text();
    for (; *code; code++)
        if (*code == '\n')
            tt_append(text, "\\n");
        else
            tt_append_char(text, *code);
    return text->bytes;
}

Exercise *exercise_of(const char *setup, const char *solution, const char *fields)
{
    return exercise_with(tt_format("`setup`: `%s`, `solution`: `%s`%s%s", on_one_line(setup),
                                   on_one_line(solution), fields ? ", " : "", fields ? fields : ""));
}

Verdict *explained(Exercise *exercise, const char *answer)
{
    Verdict *verdict = judge(exercise, &(Answer){answer});
    explain_verdict(verdict);
    return verdict;
}
