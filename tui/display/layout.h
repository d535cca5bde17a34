/* The whole screen as lines: the frame's panes, the input and the borders. It makes no curses call. */
#pragma once

#include "tui/views/views.h"

typedef struct {
    Lines *lines; /* As many as the screen is high, and none wider than it. */
    int cursor_row, cursor_column;
} Screen;

/* Also brings the tutor's Scroll up to date. */
Screen lay_out(Tutor *tutor, int width, int height);

/* A few words on what the learner must know of these lines, such as that their GPU is simulated; or "". */
const char *gpu_label(const Lines *lines);
