/* The two ways to hold the tutor's conversation. Each returns when the learner quits. */
#pragma once

#include "tui/tutor.h"

bool terminal_is_usable(void);
/* Draws in ASCII if asked to, or if the locale is not UTF-8. Text is read and written as UTF-8 either way. */
void choose_characters(bool wants_ascii);

void converse_on_screen(Tutor *tutor);
/* Line by line on standard input and output, with no cursor movement and no colour. */
void converse_plainly(Tutor *tutor);
void say_goodbye(const Tutor *tutor); /* The line that either leaves behind. */
