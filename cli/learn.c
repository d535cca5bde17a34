#include "cli/commands.h"
#include "tui/display/display.h"

int command_learn(const Options *options)
{
    const bool is_plain = options->plain || !terminal_is_usable();
    choose_characters(options->ascii || is_plain);
    Tutor *tutor =
        tutor_start(options->lessons, options->argument_count ? options->arguments[0] : NULL, is_plain);
    if (is_plain)
        converse_plainly(tutor);
    else
        converse_on_screen(tutor);
    return EXIT_PASSED;
}
