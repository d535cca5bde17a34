#include <stdlib.h>
#include <string.h>

#include "grader/lesson/lesson.h"

void course_note(Course *course, const JsonFile *file, size_t offset, bool is_warning, const char *message)
{
    Problem *problem = tt_arena_alloc(course->arena, 1, sizeof(Problem));
    *problem = (Problem){.next = course->problems,
                         .file = file,
                         .offset = offset,
                         .is_warning = is_warning,
                         .message = tt_arena_string(course->arena, message),
                         .number = course->error_count + course->warning_count};
    course->problems = problem;
    course->warning_count += is_warning;
    course->error_count += !is_warning;
}

static int compare_problems(const void *left, const void *right)
{
    const Problem *a = left, *b = right;
    if (a->file != b->file && strcmp(a->file->path, b->file->path) != 0)
        return strverscmp(a->file->path, b->file->path);
    return a->offset != b->offset ? (a->offset < b->offset ? -1 : 1) : a->number - b->number;
}

const Problem *sorted_problems(const Course *course)
{
    const size_t count = (size_t)course->error_count + (size_t)course->warning_count;
    Problem *sorted = tt_scratch(count, sizeof(Problem));
    for (const Problem *problem = course->problems; problem; problem = problem->next)
        sorted[problem->number] = *problem;
    qsort(sorted, count, sizeof(Problem), compare_problems);
    for (size_t i = 0; i < count; i++)
        sorted[i].next = i + 1 < count ? &sorted[i + 1] : NULL;
    return count ? sorted : NULL;
}

const char *course_problems_text(const Course *course)
{
    Text *text = tt_text();
    for (const Problem *problem = sorted_problems(course); problem; problem = problem->next)
        tt_appendf(text, "%s: %s: %s\n", json_location(problem->file, problem->offset),
                   problem->is_warning ? _("warning") : _("error"), problem->message);
    return tt_printable(text->bytes);
}
