/* The conversation on a full screen. */
#include "tui/display/display.h"
#include "tui/display/terminal.h"

enum { RELOAD_CHECK_MS = 200 };

static void draw(void *tutor)
{
    int width, height;
    terminal_size(&width, &height);
    terminal_paint(lay_out(tutor, width, height));
}

static void redraw(Tutor *tutor)
{
    const Error *error = tt_try(draw, tutor);
    if (error && error->kind == TT_INTERRUPT)
        draw(tutor);
    else if (error)
        terminal_paint(
            (Screen){lines_of(ROLE_BAD, tt_format("%s: %s", tt_error_name(error->kind), error->message))});
}

static void pass_on(Tutor *tutor, Key key)
{
    const bool may_run_code = key.request >= REQUEST_ENTER;
    if (key.request == REQUEST_REDRAW)
        terminal_forget_screen();
    if (may_run_code)
        terminal_allow_interrupt(true);
    tutor_handle(tutor, key.request, key.text);
    if (may_run_code)
        terminal_allow_interrupt(false);
}

void converse_on_screen(Tutor *tutor)
{
    const PoolMark outside = tt_pool_mark();
    terminal_open();
    const PoolMark mark = tt_pool_mark();
    for (bool is_stale = true; !tutor->is_finished; tt_pool_release(mark)) {
        /* Keys that are already waiting come first, so that fast typing is drawn and saved once. */
        const Key key = terminal_read_key(is_stale ? 0 : tutor->lessons_path ? RELOAD_CHECK_MS : -1);
        tt_interrupt_requested = 0;
        if (key.request != REQUEST_NONE) {
            pass_on(tutor, key);
            is_stale = true;
        } else if (tutor_settle(tutor) || is_stale) {
            redraw(tutor);
            tutor_work_ahead(tutor);
            is_stale = false;
        }
    }
    tt_pool_release(outside);
    say_goodbye(tutor);
}
