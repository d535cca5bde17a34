#include "tui/display/terminal.h"

#include <curses.h>
#include <errno.h>
#include <langinfo.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "runtime/memory.h"
#include "tui/display/display.h"

enum { NO_HUE = -1, LONGEST_SEQUENCE = 256 };

/* Only the terminal's own eight colours, on its own background. `unhued` stands in for the colour. */
static const struct {
    short hue;
    attr_t always, unhued;
} looks[ROLE_COUNT] = {
    [ROLE_PLAIN] = {NO_HUE},
    [ROLE_FAINT] = {NO_HUE, A_DIM},
    [ROLE_STRONG] = {NO_HUE, A_BOLD},
    [ROLE_EMPHASIS] = {NO_HUE, A_ITALIC},
    [ROLE_FRAME] = {NO_HUE, A_DIM},
    [ROLE_GOOD] = {COLOR_GREEN, A_BOLD},
    [ROLE_BAD] = {COLOR_RED, A_BOLD},
    [ROLE_NOTICE] = {COLOR_YELLOW, A_BOLD},
    [ROLE_ACCENT] = {COLOR_CYAN, A_BOLD},
    [ROLE_SELECTED] = {COLOR_CYAN, A_BOLD, A_UNDERLINE},
    [ROLE_CODE] = {COLOR_CYAN, 0, A_BOLD},
    [ROLE_KEYWORD] = {COLOR_MAGENTA},
    [ROLE_NUMBER] = {COLOR_YELLOW},
    [ROLE_STRING] = {COLOR_GREEN},
    [ROLE_BRACKET] = {COLOR_CYAN, A_BOLD | A_UNDERLINE},
    [ROLE_GROUP_1] = {COLOR_CYAN},
    [ROLE_GROUP_2] = {COLOR_YELLOW},
    [ROLE_GROUP_3] = {COLOR_MAGENTA},
    [ROLE_GROUP_4] = {COLOR_GREEN},
};

static const int fatal_signals[] = {SIGHUP, SIGQUIT, SIGTERM, SIGABRT, SIGSEGV, SIGBUS,
                                    SIGFPE, SIGILL,  SIGXCPU, SIGUSR1, SIGUSR2, SIGALRM};

/* ncurses may not be called from a signal handler, so all that one needs is made ready beforehand. */
static struct {
    SCREEN *screen;
    bool has_colour;
    struct termios shell_modes;
    char entering[LONGEST_SEQUENCE], leaving[LONGEST_SEQUENCE];
    volatile sig_atomic_t is_taken, was_suspended;
} terminal;

bool terminal_is_usable(void)
{
    const char *name = getenv("TERM");
    return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) && name && *name && strcmp(name, "dumb") != 0;
}

void choose_characters(bool wants_ascii)
{
    const bool is_utf8 = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    lines_are_ascii = wants_ascii || !is_utf8;
    if (!is_utf8)
        setlocale(LC_CTYPE, "C.UTF-8");
}

static void send(const char *sequence)
{
    while (write(STDOUT_FILENO, sequence, strlen(sequence)) < 0 && errno == EINTR) {
    }
}

static void give_back(void)
{
    if (!terminal.is_taken)
        return;
    send(terminal.leaving);
    tcsetattr(STDIN_FILENO, TCSANOW, &terminal.shell_modes);
}

static void die_of(int number)
{
    give_back();
    signal(number, SIG_DFL);
    raise(number);
}

static void handle_signal(int number, void (*handler)(int))
{
    sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK | SA_NODEFER}, NULL);
}

static void suspend(int number)
{
    const int saved_errno = errno;
    struct termios own_modes;
    tcgetattr(STDIN_FILENO, &own_modes);
    give_back();
    signal(SIGTSTP, SIG_DFL);
    raise(SIGTSTP);
    handle_signal(SIGTSTP, suspend);
    tcsetattr(STDIN_FILENO, TCSANOW, &own_modes);
    send(terminal.entering);
    terminal.was_suspended = true;
    raise(SIGWINCH); /* The window may have changed meanwhile, and this also wakes the reader of keys. */
    errno = saved_errno;
}

static const char *capability(const char *name)
{
    const char *sequence = tigetstr(name);
    /* A delay, "$<2>", is for ncurses and not for the terminal. */
    return sequence && sequence != (char *)-1 ? tt_substring(sequence, strcspn(sequence, "$")) : "";
}

static void close_terminal(void *unused)
{
    signal(SIGTSTP, SIG_DFL);
    send("\033[?2004l");
    endwin();
    delscreen(terminal.screen);
    tcsetattr(STDIN_FILENO, TCSANOW, &terminal.shell_modes);
    terminal.is_taken = false;
}

static void choose_colours(void)
{
    const char *no_colour = getenv("NO_COLOR");
    terminal.has_colour =
        !(no_colour && *no_colour) && has_colors() && start_color() == OK && use_default_colors() == OK;
    for (short role = 1; terminal.has_colour && role < ROLE_COUNT; role++)
        init_pair(role, looks[role].hue, NO_HUE);
}

void terminal_open(void)
{
    static char signal_stack[1 << 16]; /* The ordinary one may be what overflowed. */
    tcgetattr(STDIN_FILENO, &terminal.shell_modes);
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
    for (size_t i = 0; i < TT_COUNT(fatal_signals); i++)
        handle_signal(fatal_signals[i], die_of);
    handle_signal(SIGTSTP, suspend);
    tt_catch_interrupts(true);

    terminal.screen = newterm(NULL, stdout, stdin);
    if (!terminal.screen)
        tt_raise(TT_OS_ERROR, _("The terminal type '%s' is unknown here. Try TERM=xterm, or --plain."),
                 getenv("TERM"));
    tt_defer(close_terminal, NULL);
    snprintf(terminal.entering, LONGEST_SEQUENCE, "%s%s\033[?2004h", capability("smcup"), capability("smkx"));
    snprintf(terminal.leaving, LONGEST_SEQUENCE, "\033[?2004l%s%s%s%s", capability("sgr0"),
             capability("rmkx"), capability("cnorm"), capability("rmcup"));
    terminal.is_taken = true;

    cbreak();
    noecho();
    nonl();
    noqiflush();
    typeahead(-1);
    choose_colours();
    terminal_define_keys();
    terminal_allow_interrupt(false);
    send("\033[?2004h"); /* Pastes come bracketed. */
}

void terminal_allow_interrupt(bool allows)
{
    struct termios modes;
    if (tcgetattr(STDIN_FILENO, &modes) != 0)
        return;
    modes.c_cc[VINTR] = allows ? terminal.shell_modes.c_cc[VINTR] : _POSIX_VDISABLE;
    tcsetattr(STDIN_FILENO, TCSANOW, &modes);
}

void terminal_size(int *width, int *height)
{
    getmaxyx(stdscr, *height, *width);
}

void terminal_forget_screen(void)
{
    clearok(curscr, TRUE);
}

static void paint_line(const Line *line)
{
    for (size_t start = 0, end; start < line->length; start = end) {
        const Role role = line->roles[start];
        for (end = start; end < line->length && line->roles[end] == role;)
            end++;
        attr_set(looks[role].always | (terminal.has_colour ? 0 : looks[role].unhued),
                 terminal.has_colour && looks[role].hue != NO_HUE ? role : 0, NULL);
        addnstr(line->bytes + start, end - start);
    }
}

void terminal_paint(Screen screen)
{
    if (terminal.was_suspended)
        terminal_forget_screen();
    terminal.was_suspended = false;
    erase();
    for (int row = 0; row < screen.lines->count && move(row, 0) == OK; row++)
        paint_line(&screen.lines->items[row]);
    move(screen.cursor_row, screen.cursor_column);
    refresh();
}
