#include <signal.h>

#include "cli/commands.h"
#include "tui/display/display.h"

int command_learn(const Options *options)
{
    signal(SIGXFSZ, SIG_IGN); /* A quota is a full disk, which the tutor outlives. */
    const bool is_plain = options->plain || !terminal_is_usable();
    choose_characters(options->ascii || is_plain);
    const PoolMark mark = tt_pool_mark();
    Tutor *tutor =
        tutor_start(options->lessons, options->argument_count ? options->arguments[0] : NULL, is_plain);
    if (is_plain)
        converse_plainly(tutor);
    else
        converse_on_screen(tutor);
    tt_pool_release(mark); /* Closing the progress file folds its log into it. */
    return EXIT_PASSED;
}
