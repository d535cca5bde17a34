#include "tui/outline.h"

#include <stdlib.h>
#include <string.h>

const Step *step_at(const Course *course, Bookmark at)
{
    return &course->lessons.items[at.lesson]->steps.items[at.step];
}

Bookmark bookmark_of(const Course *course, const Exercise *exercise)
{
    Bookmark at = {0};
    while (course->lessons.items[at.lesson] != exercise->lesson)
        at.lesson++;
    while (step_at(course, at)->exercise != exercise)
        at.step++;
    return at;
}

bool move_bookmark(const Course *course, Bookmark *at, int direction)
{
    Bookmark to = {at->lesson, at->step + direction};
    if (to.step < 0 || to.step >= course->lessons.items[to.lesson]->steps.count) {
        to.lesson += direction;
        if (to.lesson < 0 || to.lesson >= course->lessons.count)
            return false;
        to.step = direction > 0 ? 0 : course->lessons.items[to.lesson]->steps.count - 1;
    }
    *at = to;
    return true;
}

Bookmark entrance_of(const Course *course, const Progress *progress, int lesson)
{
    Bookmark entrance = {lesson, 0};
    for (int i = 0; i < course->lessons.items[lesson]->steps.count; i++) {
        const Exercise *exercise = step_at(course, (Bookmark){lesson, i})->exercise;
        if (exercise && !progress_is_solved(progress, exercise))
            return entrance;
        if (exercise)
            entrance.step = i + 1;
    }
    return (Bookmark){lesson, 0};
}

Bookmark bookmark_named(const Course *course, const Progress *progress, const char *name)
{
    const Exercise *exercise = course_find(course, name);
    if (exercise)
        return bookmark_of(course, exercise);
    NearestName nearest = {.wanted = name};
    for (int i = 0; i < course->lessons.count; i++) {
        const char *id = course->lessons.items[i]->id;
        if (strcasecmp(id, name) == 0 || strcmp(tt_format("%d", i + 1), name) == 0)
            return entrance_of(course, progress, i);
        tt_consider_name(&nearest, id);
    }
    for (int i = 0; i < course->exercises.count; i++)
        tt_consider_name(&nearest, course->exercises.items[i]->id);
    if (nearest.best)
        tt_raise(TT_VALUE_ERROR, _("There is no lesson or exercise `%s`. Did you mean `%s`?"), name,
                 nearest.best);
    tt_raise(TT_VALUE_ERROR, _("There is no lesson or exercise `%s`."), name);
}

static bool text_mentions(const char *text, const char *words)
{
    return text && strcasestr(text, words);
}

static bool prose_mentions(Prose prose, const char *words)
{
    for (int language = 0; language < TT_LANGUAGE_COUNT; language++)
        if (text_mentions(prose.in[language], words))
            return true;
    return false;
}

static bool step_mentions(const Step *step, const char *words)
{
    const Exercise *exercise = step->exercise;
    if (!exercise)
        return prose_mentions(step->text, words) || text_mentions(step->demo.text, words);
    return text_mentions(exercise->id, words) || prose_mentions(exercise->title, words) ||
           prose_mentions(exercise->prompt, words) || prose_mentions(exercise->explain, words);
}

Bookmarks steps_mentioning(const Course *course, const char *words)
{
    size_t step_count = 0;
    for (int i = 0; i < course->lessons.count; i++)
        step_count += course->lessons.items[i]->steps.count;
    Bookmarks found = {tt_scratch(step_count, sizeof(Bookmark))};
    Bookmark at = {0};
    do {
        const bool opens_lesson =
            at.step == 0 && prose_mentions(course->lessons.items[at.lesson]->title, words);
        if (opens_lesson || step_mentions(step_at(course, at), words))
            found.items[found.count++] = at;
    } while (move_bookmark(course, &at, 1));
    return found;
}

const char *part_starting_at(const Course *course, int lesson)
{
    const char *part = prose_text(course->lessons.items[lesson]->part);
    const char *before = lesson > 0 ? prose_text(course->lessons.items[lesson - 1]->part) : NULL;
    return part && before && strcmp(part, before) == 0 ? NULL : part;
}

const char *step_title(const Step *step)
{
    if (!step->exercise)
        return prose_text(step->text);
    return prose_text(step->exercise->title) ? prose_text(step->exercise->title) : step->exercise->id;
}

bool is_handout(const Lesson *lesson)
{
    for (int i = 0; i < lesson->steps.count; i++) {
        const Exercise *exercise = lesson->steps.items[i].exercise;
        if (exercise && !exercise->solution.text)
            return true;
    }
    return false;
}
