#include <string.h>

#include "tui/actions.h"
#include "tui/input/reading.h"

Text *text_of(const char *string)
{
    Text *text = tt_text();
    tt_append(text, string);
    return text;
}

void notify(Tutor *tutor, const char *format, ...)
{
    if (tutor->notice->length > 0)
        tt_append(tutor->notice, "  \n");
    va_list arguments;
    va_start(arguments, format);
    tt_vappendf(tutor->notice, format, arguments);
    va_end(arguments);
}

const Step *open_step(const Tutor *tutor)
{
    return step_at(tutor->course, tutor->visit.at);
}

Exercise *open_exercise(const Tutor *tutor)
{
    return tutor->view == VIEW_STEP ? open_step(tutor)->exercise : NULL;
}

void show_reply(Tutor *tutor)
{
    show_sheet(tutor, SHEET_NONE);
    tutor->visit.reply_is_closed = false;
}

void show_view(Tutor *tutor, View view)
{
    tutor->view = view;
    tutor->scene_number++;
    end_recall(&tutor->recall);
    show_reply(tutor);
}

static void go_back(Tutor *tutor)
{
    if (tutor->sheet.kind != SHEET_NONE) {
        show_reply(tutor);
    } else if (tutor->view == VIEW_PLAYGROUND) {
        toggle_playground(tutor);
    } else if (tutor->view == VIEW_MAP && (tutor->map.sought || tutor->map.is_among_steps)) {
        show_map(tutor);
    } else if (tutor->view == VIEW_MAP) {
        show_view(tutor, VIEW_STEP);
    } else {
        tutor->visit.reply_is_closed = !tutor->visit.reply_is_closed;
        tutor->scroll.offset = 0;
        tutor->scene_number++;
    }
}

const char *starting_input(const Tutor *tutor)
{
    const Exercise *exercise = open_exercise(tutor);
    return exercise && exercise->starter.text && !tutor->is_plain ? exercise->starter.text : "";
}

bool holds_starter(const Tutor *tutor)
{
    const Editor *editor = current_editor(tutor);
    return editor->cursor > 0 && editor->cursor == editor->text->length &&
           strcmp(editor->text->bytes, starting_input(tutor)) == 0;
}

static void reset_input(Tutor *tutor)
{
    editor_set(current_editor(tutor), starting_input(tutor));
    if (tutor->view == VIEW_PLAYGROUND) {
        const View came_from = tutor->playground.came_from;
        end_playground(&tutor->playground);
        tutor->view = came_from;
        toggle_playground(tutor);
    }
}

static void cancel_input(Tutor *tutor)
{
    if (current_editor(tutor)->text->length == 0)
        notify(tutor, "%s", _("To quit, press Ctrl-D or type `:quit`."));
    editor_set(current_editor(tutor), "");
    end_recall(&tutor->recall);
}

static void scroll_by(Tutor *tutor, int pages)
{
    Scroll *scroll = &tutor->scroll;
    scroll->offset = (scroll->offset < scroll->last ? scroll->offset : scroll->last) + pages * scroll->page;
}

static void handle_input_key(Tutor *tutor, Request request, const char *text)
{
    Editor *editor = current_editor(tutor);
    const int direction = request == REQUEST_UP ? -1 : 1;
    if ((request == REQUEST_TYPE || request == REQUEST_PASTE) && holds_starter(tutor) &&
        starts_afresh(editor->text->bytes, *text))
        editor_set(editor, "");
    if (request == REQUEST_TAB)
        press_tab(tutor);
    else if ((request == REQUEST_UP || request == REQUEST_DOWN) && !editor_move_line(editor, direction))
        recall_input(tutor, direction);
    else if (request == REQUEST_CANCEL)
        cancel_input(tutor);
    else if (request == REQUEST_DELETE_OR_QUIT && editor->text->length == 0)
        tutor->is_finished = true;
    else if (request == REQUEST_DELETE_OR_QUIT)
        editor_apply(editor, REQUEST_DELETE, "");
    else if (request <= REQUEST_UNDO)
        editor_apply(editor, request, text);
}

void carry_out(Tutor *tutor, Request request, const char *text)
{
    switch (request) {
    case REQUEST_ENTER:
        press_enter(tutor);
        break;
    case REQUEST_HELP:
        show_help(tutor, text);
        break;
    case REQUEST_HINT:
        give_hint(tutor);
        break;
    case REQUEST_ANSWER:
        reveal_answer(tutor);
        break;
    case REQUEST_WHY:
    case REQUEST_SHAPES ... REQUEST_TRACE:
        show_panel(tutor, request == REQUEST_WHY ? PANEL_COUNT : (Panel)(request - REQUEST_SHAPES));
        break;
    case REQUEST_PLAY:
        toggle_playground(tutor);
        break;
    case REQUEST_MAP:
        if (tutor->view == VIEW_MAP && !tutor->map.sought && !tutor->is_plain)
            show_view(tutor, VIEW_STEP);
        else
            show_map(tutor);
        break;
    case REQUEST_SKIP:
    case REQUEST_PREVIOUS:
        go_along(tutor, request == REQUEST_SKIP ? 1 : -1);
        break;
    case REQUEST_FIND:
        find_on_map(tutor, text);
        break;
    case REQUEST_GO:
        if (!*text)
            tt_raise(TT_VALUE_ERROR, "%s", _("Say where: `:go 3` opens lesson 3, and an id works too."));
        go_to(tutor, bookmark_named(tutor->course, tutor->progress, text));
        break;
    case REQUEST_REVIEW:
        start_review(tutor);
        break;
    case REQUEST_RESET:
        reset_input(tutor);
        break;
    case REQUEST_PAGE_UP:
    case REQUEST_PAGE_DOWN:
        scroll_by(tutor, request == REQUEST_PAGE_UP ? -1 : 1);
        break;
    case REQUEST_BACK:
        go_back(tutor);
        break;
    case REQUEST_QUIT:
        tutor->is_finished = true;
        break;
    default:
        handle_input_key(tutor, request, text);
    }
}

typedef struct {
    Tutor *tutor;
    Request request;
    const char *text;
    bool has_changed;
} Handling;

static bool save_progress(Tutor *tutor)
{
    keep_draft(tutor);
    progress_save(tutor->progress);
    const char *news = progress_news(tutor->progress);
    if (news)
        notify(tutor, "%s", news);
    return news;
}

static void handle(void *context)
{
    const Handling *handling = context;
    Tutor *tutor = handling->tutor;
    if (steer_search(tutor, handling->request, handling->text) || steer_map(tutor, handling->request))
        return;
    if (handling->request >= REQUEST_ENTER)
        keep_draft(tutor);
    carry_out(tutor, handling->request, handling->text);
    if (handling->request >= REQUEST_ENTER || tutor->is_finished)
        save_progress(tutor);
}

static void settle(void *context)
{
    Handling *handling = context;
    handling->has_changed = save_progress(handling->tutor);
    handling->has_changed |= reload_lessons(handling->tutor);
}

static bool guard(void (*body)(void *handling), Handling handling)
{
    const PoolMark mark = tt_pool_mark();
    const Error *error = tt_try(body, &handling);
    if (error && error->kind == TT_INTERRUPT)
        notify(handling.tutor, "%s", _("Stopped."));
    else if (error)
        notify(handling.tutor, "%s", error->message[0] ? error->message : tt_error_name(error->kind));
    tt_pool_release(mark);
    return error || handling.has_changed;
}

void tutor_handle(Tutor *tutor, Request request, const char *text)
{
    if (request == REQUEST_NONE || request == REQUEST_REDRAW)
        return;
    tt_truncate(tutor->notice, 0);
    tutor->lists_completions = false;
    guard(handle, (Handling){tutor, request, text ? text : ""});
}

bool tutor_settle(Tutor *tutor)
{
    return guard(settle, (Handling){tutor});
}

static void work_ahead(void *context)
{
    prepare_to_judge(context);
}

void tutor_work_ahead(Tutor *tutor)
{
    Visit *visit = &tutor->visit;
    if (!open_exercise(tutor) || visit->is_prepared || visit->trouble)
        return;
    visit->is_prepared = true;
    /* What fails now fails again, and is reported, with the first answer. */
    tt_try(work_ahead, visit->exercise);
}

static void free_tutor(void *object)
{
    Tutor *tutor = object;
    end_sheet(&tutor->sheet);
    end_visit(&tutor->visit);
    end_playground(&tutor->playground);
    end_recall(&tutor->recall);
    for (int view = 0; view < VIEW_COUNT; view++)
        tt_drop(tutor->editors[view]);
    tt_drop(tutor->map.sought);
    tt_drop(tutor->notice);
    tt_drop(tutor->progress);
    tt_drop(tutor->course);
}

Tutor *tutor_start(const char *lessons_path, const char *id, bool is_plain)
{
    Tutor *tutor = tt_new(sizeof(Tutor), free_tutor);
    const PoolMark mark = tt_pool_mark();
    tutor->lessons_path = lessons_path;
    tutor->is_plain = is_plain;
    tutor->notice = tt_keep(tt_text());
    for (int view = 0; view < VIEW_COUNT; view++)
        tutor->editors[view] = tt_keep(editor_new());
    tutor->course = tt_keep(load_lessons(tutor));
    tutor->progress = tt_keep(progress_open(tutor->course));

    Bookmark at;
    const bool is_back = progress_bookmark(tutor->progress, &at);
    visit_step(tutor, id ? bookmark_named(tutor->course, tutor->progress, id) : at);
    if (is_back && !id)
        show_map(tutor);
    save_progress(tutor);
    tt_pool_release(mark);
    return tutor;
}
