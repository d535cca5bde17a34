#include <stdio.h>

#include "cli/commands.h"
#include "grader/proof/proof.h"

int command_check(const Options *options)
{
    const char **paths = tt_scratch((size_t)options->argument_count + 1, sizeof(char *));
    int count = 0;
    if (options->lessons)
        paths[count++] = options->lessons;
    for (int i = 0; i < options->argument_count; i++)
        paths[count++] = options->arguments[i];

    Course *course = course_read(paths, count);
    prove_course(course);
    fputs(course_problems_text(course), stdout);
    printf(_("lessons: %d, exercises: %d, errors: %d, warnings: %d\n"), course->lessons.count,
           course->exercises.count, course->error_count, course->warning_count);
    return course->error_count || (options->strict && course->warning_count) ? EXIT_FAILED : EXIT_PASSED;
}
