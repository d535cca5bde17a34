#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/publish.h"
#include "grader/batch/batch.h"

enum { BAR_WIDTH = 30, QUIET_MILLISECONDS = 300, REDRAW_MILLISECONDS = 100 };

static bool is_bar_shown;

static void show_progress(size_t done, size_t total)
{
    static int64_t next_draw;
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    const int64_t now = time.tv_sec * 1000 + time.tv_nsec / 1000000;
    if (!next_draw)
        next_draw = isatty(STDERR_FILENO) ? now + QUIET_MILLISECONDS : INT64_MAX;
    if (now < next_draw)
        return;
    next_draw = now + REDRAW_MILLISECONDS;
    char bar[BAR_WIDTH + 1] = {0};
    for (size_t i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < done * BAR_WIDTH / total ? '#' : '.';
    fprintf(stderr, "\r%s [%s] %zu/%zu", _("Grading"), bar, done, total);
    is_bar_shown = true;
}

static void erase_progress(void *unused)
{
    if (is_bar_shown)
        fputs("\r\033[K", stderr);
    is_bar_shown = false;
}

static void warn(const char *message)
{
    erase_progress(NULL);
    fprintf(stderr, "tensortutor: %s\n", message);
}

int command_grade(const Options *options)
{
    prepare_to_publish(options);
    tt_defer(erase_progress, NULL);
    const Batch batch = {.paths = options->arguments,
                         .path_count = options->argument_count,
                         .only_student = options->student,
                         .jobs = options->jobs,
                         .shard = options->shard,
                         .shard_count = options->shard_count,
                         .staff = options->staff,
                         .show_progress = show_progress,
                         .warn = warn};
    const Report report = grade_batch(course_load(options->lessons), &batch);
    erase_progress(NULL);
    return publish_report(report, options);
}
