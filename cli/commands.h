/* One file for each command. It returns the exit status; an error that it raises is printed and means
 * EXIT_TROUBLE. */
#pragma once

#include "cli/options.h"

enum {
    EXIT_PASSED = 0,
    EXIT_FAILED = 1,  /* The program raised, a lesson failed its check, or a score was too low. */
    EXIT_TROUBLE = 2, /* The command could not do its job. */
};

int command_learn(const Options *options);
int command_run(const Options *options);
int command_list(const Options *options);
int command_export(const Options *options);
int command_new(const Options *options);
int command_check(const Options *options);
int command_release(const Options *options);
int command_grade(const Options *options);
int command_merge(const Options *options);
int command_doctor(const Options *options);
