/* Lessons given with --lessons are read again whenever they are saved. */
#include <fts.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "runtime/chance.h"
#include "tui/actions.h"

/* Changes whenever a lesson file under the path does. */
static uint64_t stamp_of(const char *path)
{
    FTS *tree = path ? fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL) : NULL;
    if (!tree)
        return 0;
    uint64_t stamp = 0;
    for (FTSENT *entry; (entry = fts_read(tree));) {
        const bool is_root = entry->fts_level == FTS_ROOTLEVEL;
        const struct stat *status = entry->fts_statp;
        if (!is_root && entry->fts_name[0] == '.')
            fts_set(tree, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_F && (is_root || tt_ends_with(entry->fts_name, ".json")))
            stamp += tt_mix(tt_mix(py_hash_bytes(entry->fts_path, entry->fts_pathlen), status->st_size),
                            tt_mix(status->st_ctim.tv_sec, status->st_ctim.tv_nsec));
    }
    fts_close(tree);
    return stamp;
}

Course *load_lessons(Tutor *tutor)
{
    tutor->lessons_stamp = stamp_of(tutor->lessons_path);
    Course *course = course_load(tutor->lessons_path);
    for (int i = 0; i < course->lessons.count; i++)
        if (course->lessons.items[i]->steps.count == 0)
            tt_raise(TT_VALUE_ERROR, _("The lesson `%s` has no steps."), course->lessons.items[i]->id);
    return course;
}

static Bookmark same_place_in(const Course *course, const Course *old, Bookmark at)
{
    const Exercise *was = step_at(old, at)->exercise, *exercise = was ? course_find(course, was->id) : NULL;
    if (exercise)
        return bookmark_of(course, exercise);
    int lesson = MIN(at.lesson, course->lessons.count - 1);
    for (int i = 0; i < course->lessons.count; i++)
        if (strcmp(course->lessons.items[i]->id, old->lessons.items[at.lesson]->id) == 0)
            lesson = i;
    return (Bookmark){lesson, MIN(at.step, course->lessons.items[lesson]->steps.count - 1)};
}

static void take_new_course(void *context)
{
    Tutor *tutor = context;
    Course *course = load_lessons(tutor);
    const Bookmark at = same_place_in(course, tutor->course, tutor->visit.at);
    const View view = tutor->view;
    const Text *input = tt_pool_share(tutor->editors[VIEW_STEP]->text);
    const Exercise *was = open_step(tutor)->exercise;
    const bool is_own_input = !was || !was->starter.text || strcmp(was->starter.text, input->bytes) != 0;

    TT_REPLACE(tutor->progress, progress_carry_over(tutor->progress, course));
    end_sheet(&tutor->sheet);
    end_visit(&tutor->visit);
    TT_REPLACE(tutor->course, course);
    tutor->review.count = 0;
    visit_step(tutor, at);
    if (is_own_input && input->length > 0)
        editor_set(current_editor(tutor), input->bytes);
    TT_REPLACE(tutor->map.sought, NULL);
    tutor->map = (MapCursor){.chosen = at};
    show_view(tutor, view);
}

bool reload_lessons(Tutor *tutor)
{
    if (stamp_of(tutor->lessons_path) == tutor->lessons_stamp)
        return false;
    tt_truncate(tutor->notice, 0);
    const Error *error = tt_try(take_new_course, tutor);
    if (error)
        show_text(tutor, _("The lesson has problems"),
                  tt_format("~~~~~~\n%s\n~~~~~~\n%s", error->message,
                            _("The last sound version stays open until they are mended.")));
    else
        notify(tutor, "%s", _("The lesson was reloaded."));
    return true;
}
