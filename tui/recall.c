/* Bringing back earlier inputs: Up, Down and Ctrl-R. */
#include <string.h>

#include "tui/actions.h"

void end_recall(Recall *recall)
{
    tt_drop(recall->typed);
    tt_drop(recall->sought);
    *recall = (Recall){0};
}

static void show_entry(Tutor *tutor, int age)
{
    Recall *recall = &tutor->recall;
    Editor *editor = current_editor(tutor);
    if (recall->age == 0)
        TT_REPLACE(recall->typed, editor->text);
    recall->age = age;
    editor_set(editor, age > 0 ? progress_history(tutor->progress, age) : recall->typed->bytes);
}

void recall_input(Tutor *tutor, int direction)
{
    const int age = tutor->recall.age - direction;
    if (age == 0 || progress_history(tutor->progress, age))
        show_entry(tutor, age);
}

static void search_from(Tutor *tutor, int age)
{
    Recall *recall = &tutor->recall;
    const char *entry;
    while ((entry = progress_history(tutor->progress, age)) && !strstr(entry, recall->sought->bytes))
        age++;
    recall->has_failed = !entry;
    if (entry)
        show_entry(tutor, age);
}

bool steer_search(Tutor *tutor, Request request, const char *text)
{
    Recall *recall = &tutor->recall;
    if (!recall->sought) {
        if (request == REQUEST_SEARCH)
            recall->sought = tt_keep(tt_text());
        return recall->sought;
    }
    Text *sought = recall->sought;
    if (request == REQUEST_SEARCH) {
        search_from(tutor, recall->age + 1);
    } else if (request == REQUEST_TYPE || request == REQUEST_PASTE) {
        tt_append(sought, text);
        search_from(tutor, recall->age > 0 ? recall->age : 1);
    } else if (request == REQUEST_BACKSPACE) {
        size_t length = sought->length;
        while (length > 0 && tt_continues_character(sought->bytes[--length])) {
        }
        tt_truncate(sought, length);
        search_from(tutor, 1);
    } else if (request == REQUEST_CANCEL || request == REQUEST_BACK) {
        show_entry(tutor, 0);
        end_recall(recall);
    } else {
        TT_REPLACE(recall->sought, NULL);
        return request == REQUEST_ENTER; /* It takes the match, but does not yet run it. */
    }
    return true;
}
