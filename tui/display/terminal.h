/* Taking over the terminal with ncurses, and giving it back however the process ends or is suspended. */
#pragma once

#include "tui/display/layout.h"

/* It is given back when the pool is released. */
void terminal_open(void);

void terminal_size(int *width, int *height);
void terminal_paint(Screen screen);
void terminal_forget_screen(void); /* The next painting starts from a cleared one. */

/* Ctrl-C is an ordinary key, in its turn among the others, except while this lets it interrupt. */
void terminal_allow_interrupt(bool allows);

typedef struct {
    Request request;  /* REQUEST_NONE if no key came; REQUEST_QUIT if none ever will. */
    const char *text; /* Pooled, or NULL. */
} Key;

/* Waits for up to so many milliseconds, or with -1 for ever. */
Key terminal_read_key(int patience);
void terminal_define_keys(void); /* For terminal_open. */
