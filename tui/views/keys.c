/* The keys: all of them for F1, and those of use now for the bottom of the screen. */
#include <sys/param.h>

#include "runtime/memory.h"
#include "tui/views/views.h"

static const struct {
    const char *keys, *commands, *meaning;
} guide[] = {
    {"Enter", "", N_("grade your answer, or go on")},
    {"F2", ":hint", N_("a hint; `:answer` shows a solution")},
    {"F3", ":why", N_("pictures of what your code did")},
    {"F4", ":play", N_("the playground, where nothing is graded")},
    {"F5", ":map", N_("the course map; `:go 3` opens lesson 3")},
    {"", ":skip :prev", N_("the next step, the one before")},
    {"", ":find WORD", N_("search the course")},
    {"", ":review", N_("another go at what you got wrong")},
    {"", ":reset", N_("the starting code again, or a fresh playground")},
    {"F1", ":help NAME", N_("help on an operation, as in `:help view`")},
    {"Esc", ":back", N_("close what is open")},
    {"Ctrl-D", ":quit", N_("quit; everything is already saved")},
    {"", "", NULL},
    {"", ":shapes :trace", N_("one picture; also `:memory`, `:graph`, `:joining`")},
    {"PgUp PgDn", "", N_("scroll; also `:up` and `:down`")},
    {"Tab", "", N_("complete a name, or indent")},
    {"Alt-Enter", "", N_("a new line; so does a final `;`")},
    {"Up Down", "", N_("move between lines, then through earlier inputs")},
    {"Ctrl-R", "", N_("search earlier inputs")},
    {"Ctrl-C", "", N_("stop running code, or clear the input")},
    {"Ctrl-A E", "", N_("start and end of the line; Alt-B and Alt-F go by words")},
    {"Ctrl-K U W", "", N_("cut to the end, to the start, a word; Ctrl-Y puts it back")},
    {"Ctrl-_", "", N_("undo")},
};

void draw_keys(Frame *frame, const Tutor *tutor, int width)
{
    const int command_column = tutor->is_plain ? 0 : 9, meaning_column = command_column + 16;
    frame->task = lines_new();
    frame->title = lines_of(ROLE_STRONG, _("Keys and commands"));
    Lines *out = frame->reply;
    for (size_t i = 0; i < TT_COUNT(guide); i++) {
        if (!guide[i].meaning)
            lines_gap(out);
        if (!guide[i].meaning || (tutor->is_plain && i > 0 && !*guide[i].commands))
            continue;
        lines_put(out, ROLE_ACCENT, tutor->is_plain && i > 0 ? "" : guide[i].keys);
        lines_pad(out, command_column);
        lines_put(out, ROLE_CODE, guide[i].commands);
        lines_pad(out, meaning_column);
        lines_add(out, markdown_lines(_(guide[i].meaning), width - meaning_column));
    }
    put_markdown(out,
                 _("Looking is free: `x` or `x.shape` alone shows its value, and is no failed try. Every try "
                   "starts from fresh variables."),
                 width);
}

/* NULL where it would do nothing. */
static const char *enter_label(Tutor *tutor)
{
    static const char *const labels[] = {
        [ENTER_COMMANDS] = N_("do it"),
        [ENTER_FINDS] = N_("find"),
        [ENTER_MENDS] = N_("mend"),
        [ENTER_OPENS_LINE] = N_("new line"),
        [ENTER_LEAVES_BLOCK] = N_("end block"),
        [ENTER_RUNS] = N_("run"),
        [ENTER_LOOKS] = N_("look"),
        [ENTER_GRADES] = N_("grade"),
    };
    const EnterMeaning meaning = enter_meaning(tutor);
    if (meaning != ENTER_GOES_ON)
        return _(labels[meaning]);
    if (has_more_to_read(tutor))
        return _("more");
    if (shows_text(tutor) && !tutor->is_plain)
        return _("close");
    if (tutor->view == VIEW_MAP)
        return _("open");
    return tutor->view == VIEW_STEP && can_go_on(tutor) ? _("go on") : NULL;
}

typedef struct {
    Request request;
    const char *label;
} Offer;

static const Offer *offers_for(const Tutor *tutor)
{
    static const Offer on_exercise[] = {{REQUEST_HELP, N_("help")},
                                        {REQUEST_HINT, N_("hint")},
                                        {REQUEST_WHY, N_("why")},
                                        {REQUEST_PLAY, N_("playground")},
                                        {REQUEST_MAP, N_("map")},
                                        {REQUEST_SKIP},
                                        {REQUEST_QUIT},
                                        {0}};
    static const Offer on_page[] = {{REQUEST_HELP, N_("help")},
                                    {REQUEST_WHY, N_("why")},
                                    {REQUEST_PLAY, N_("playground")},
                                    {REQUEST_MAP, N_("map")},
                                    {REQUEST_PREVIOUS},
                                    {REQUEST_QUIT},
                                    {0}};
    static const Offer on_map[] = {{REQUEST_HELP, N_("help")},
                                   {REQUEST_PLAY, N_("playground")},
                                   {REQUEST_BACK, N_("back")},
                                   {REQUEST_FIND},
                                   {REQUEST_QUIT},
                                   {0}};
    static const Offer in_playground[] = {
        {REQUEST_HELP, N_("help")}, {REQUEST_WHY, N_("why")}, {REQUEST_PLAY, N_("back")},
        {REQUEST_MAP, N_("map")},   {REQUEST_RESET},          {0}};
    static const Offer on_panel[] = {{REQUEST_WHY, N_("next picture")}, {REQUEST_BACK, N_("back")}, {0}};
    static const Offer on_text[] = {{REQUEST_BACK, N_("back")}, {0}};
    if (tutor->sheet.kind == SHEET_PANEL)
        return on_panel;
    if (shows_text(tutor))
        return on_text;
    if (tutor->view != VIEW_STEP)
        return tutor->view == VIEW_MAP ? on_map : in_playground;
    return open_exercise(tutor) ? on_exercise : on_page;
}

static void put_offer(Lines *bar, const char *key, const char *label, int width)
{
    const char *gap = bar->count ? "   " : "", *words = label ? tt_format(" %s", label) : "";
    if (lines_column(bar) + text_width(tt_format("%s%s%s", gap, key, words)) > width)
        return;
    lines_put(bar, ROLE_PLAIN, gap);
    lines_put(bar, ROLE_ACCENT, key);
    lines_put(bar, ROLE_PLAIN, words);
}

Lines *key_bar(Tutor *tutor, int width)
{
    Lines *bar = lines_new();
    const char *enter = tutor->recall.sought ? _("take it") : enter_label(tutor);
    if (enter)
        put_offer(bar, "Enter", enter, width);
    for (const Offer *offer = offers_for(tutor); offer->request; offer++)
        put_offer(bar, key_label(tutor, offer->request),
                  offer->label && !tutor->is_plain ? _(offer->label) : NULL, width);
    return bar;
}
