#include <errno.h>
#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "runtime/language.h"
#include "runtime/text.h"

/* The first is the one that runs when none is named. */
static const Command commands[] = {
    {"learn", command_learn, "[ID]", N_("Start the tutor, where you left off or at a lesson or exercise"),
     " lessons cuda ascii plain ", 0, 1},
    {"run", command_run, "[FILE | - | -c CODE]", N_("Run a Python script or notebook, or give a prompt"),
     " code cuda ", 0, INT_MAX},
    {"list", command_list, "", N_("List the lessons and exercises, with your progress"),
     " lessons cuda format output ascii ", 0, 0},
    {"export", command_export, "", N_("Write your answers as a submission"), " lessons cuda output ", 0, 0},
    {"new", command_new, "FILE", N_("Write a lesson file to start from"), " cuda ", 1, 1},
    {"check", command_check, "[PATH...]", N_("Validate lessons and prove each exercise"),
     " lessons cuda format output jobs strict ", 0, INT_MAX, true},
    {"release", command_release, "PATH -o DIR", N_("Write the students' copy of lessons, or an autograder"),
     " lessons cuda output jobs gradescope ", 0, 1, true},
    {"grade", command_grade, "SUBMISSION...", N_("Grade files, folders and archives"),
     " lessons cuda format output jobs fail-under staff feedback shard title student ", 1, INT_MAX, true,
     true},
    {"merge", command_merge, "REPORT...", N_("Join the JSON reports of several shards into one report"),
     " format output fail-under feedback title ", 1, INT_MAX},
    {"doctor", command_doctor, "", N_("Show the version, BLAS kernel, threads, GPU and data folder"),
     " cuda ", 0, 0},
    {0},
};

typedef struct {
    int count;
    char **words;
    int status;
} Invocation;

static void run_command(void *context)
{
    Invocation *invocation = context;
    Options options;
    const Command *command = parse_command_line(invocation->count, invocation->words, commands, &options);
    invocation->status = command ? command->run(&options) : EXIT_PASSED;
    if (fflush(stdout) != 0)
        tt_raise(TT_OS_ERROR, "standard output: %s", strerror(errno));
}

int main(int count, char **words)
{
    setlocale(LC_CTYPE, ""); /* No other category: numbers must read and print alike everywhere. */
    Invocation invocation = {.count = count, .words = words};
    const Error *error = tt_try(run_command, &invocation);
    if (!error)
        return invocation.status;
    fprintf(stderr, "tensortutor: %s\n",
            error->message[0] ? tt_printable(error->message) : tt_error_name(error->kind));
    return EXIT_TROUBLE;
}
