#include "tui/progress/progress.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "runtime/file.h"
#include "runtime/memory.h"
#include "tui/progress/database.h"

enum { HISTORY_LENGTH = 1000, UNSAVED_REVIEW = 1 << ANSWER_KIND_COUNT };

static const char *const answer_columns[ANSWER_KIND_COUNT] = {"passing_answer", "last_try", "draft"};

struct Progress {
    Counted header;
    Course *course;
    Arena *arena;
    Database database;
    OpenMode mode;
    Record *records;    /* By the exercise's index. */
    const char **paths; /* Of each lesson. */

    Bookmark bookmark;
    int64_t visited_at; /* 0 if there is no bookmark. */
    bool bookmark_is_unsaved;

    char *history[HISTORY_LENGTH]; /* Newest first. */
    int unsaved_history;

    bool has_changed, is_failing;
    const char *news;
};

const char *progress_folder(void)
{
    const char *data = getenv("XDG_DATA_HOME"), *home = getenv("HOME");
    if (data && *data)
        return tt_format("%s/tensortutor", data);
    return tt_format("%s/.local/share/tensortutor", home && *home ? home : ".");
}

static void store(char **place, const char *text)
{
    char *copy = text ? strcpy(tt_alloc(strlen(text) + 1), text) : NULL;
    tt_free(*place);
    *place = copy;
}

static void free_progress(void *object)
{
    Progress *progress = object;
    database_close(&progress->database);
    for (int i = 0; progress->records && i < progress->course->exercises.count; i++)
        for (int kind = 0; kind < ANSWER_KIND_COUNT; kind++)
            tt_free(progress->records[i].answers[kind]);
    for (int i = 0; i < HISTORY_LENGTH; i++)
        tt_free(progress->history[i]);
    tt_drop(progress->arena);
    tt_drop(progress->course);
}

static const char *path_of(Arena *arena, const Lesson *lesson)
{
    if (lesson->is_built_in)
        return "";
    char *full = realpath(lesson->file->path, NULL);
    tt_defer(free, full);
    return tt_arena_string(arena, full ? full : lesson->file->path);
}

static Progress *new_progress(Course *course, OpenMode mode)
{
    Progress *progress = tt_new(sizeof(Progress), free_progress);
    progress->course = tt_keep(course);
    progress->mode = mode;
    Arena *arena = progress->arena = tt_keep(tt_arena());
    progress->database.path = tt_arena_string(arena, tt_format("%s/progress.sqlite", progress_folder()));
    progress->records = tt_arena_alloc(arena, course->exercises.count, sizeof(Record));
    progress->paths = tt_arena_alloc(arena, course->lessons.count, sizeof(const char *));
    for (int i = 0; i < course->lessons.count; i++)
        progress->paths[i] = path_of(arena, course->lessons.items[i]);
    return progress;
}

static const char *title_of(const Lesson *lesson)
{
    return lesson->title.in[TT_ENGLISH] ? lesson->title.in[TT_ENGLISH] : prose_text(lesson->title);
}

/* A lesson is known by its id together with its file or its title. So it can be moved or retitled, and yet
 * two courses that both have a "lesson-1" stay apart. Gives its key, step and time of visit, or NULL. */
static sqlite3_stmt *find_lesson(Progress *progress, int index)
{
    const Lesson *lesson = progress->course->lessons.items[index];
    sqlite3_stmt *row = database_query(&progress->database,
                                       "SELECT key, step, visited_at FROM lesson WHERE id = ?1"
                                       " AND (path = ?2 OR (path != '' AND ?2 != '' AND title = ?3))"
                                       " ORDER BY path = ?2 DESC LIMIT 1",
                                       "sss", lesson->id, progress->paths[index], title_of(lesson));
    return database_next(&progress->database, row) ? row : NULL;
}

static void load_record(Record *record, sqlite3_stmt *row)
{
    for (int kind = 0; kind < ANSWER_KIND_COUNT; kind++)
        if (!(record->unsaved & 1 << kind))
            store(&record->answers[kind], (const char *)sqlite3_column_text(row, 3 + kind));
    if (!(record->unsaved & UNSAVED_REVIEW)) {
        record->review_round = sqlite3_column_int(row, 1);
        record->review_due = sqlite3_column_int64(row, 2);
    }
}

static void load_lesson(Progress *progress, int index)
{
    sqlite3_stmt *found = find_lesson(progress, index);
    if (!found)
        return;
    const Lesson *lesson = progress->course->lessons.items[index];
    const int step = sqlite3_column_int(found, 1);
    if (sqlite3_column_int64(found, 2) > progress->visited_at) {
        progress->visited_at = sqlite3_column_int64(found, 2);
        progress->bookmark = (Bookmark){index, step >= 0 && step < lesson->steps.count ? step : 0};
    }
    sqlite3_stmt *row = database_query(
        &progress->database,
        "SELECT id, review_round, review_due, passing_answer, last_try, draft FROM exercise WHERE lesson = ?",
        "i", (int64_t)sqlite3_column_int64(found, 0));
    while (database_next(&progress->database, row)) {
        const char *id = (const char *)sqlite3_column_text(row, 0);
        const Exercise *exercise = id ? course_find(progress->course, id) : NULL;
        if (exercise && exercise->lesson == lesson)
            load_record(&progress->records[exercise->index], row);
    }
}

static void load_history(Progress *progress)
{
    sqlite3_stmt *row =
        database_query(&progress->database, "SELECT input FROM history ORDER BY number DESC", "");
    for (int i = 0; i < HISTORY_LENGTH && database_next(&progress->database, row); i++)
        store(&progress->history[i], (const char *)sqlite3_column_text(row, 0));
}

static bool reach_database(Progress *progress)
{
    if (progress->database.connection)
        return true;
    progress->database.status = SQLITE_OK;
    if (progress->mode == OPEN_TO_WRITE)
        tt_make_folder(progress_folder());
    return database_open(&progress->database, progress->mode);
}

static void load(void *context)
{
    Progress *progress = context;
    if (!reach_database(progress))
        return;
    const PoolMark mark = tt_pool_mark();
    for (int i = 0; i < progress->course->lessons.count; i++) {
        load_lesson(progress, i);
        tt_pool_release(mark);
    }
    if (!progress->history[0])
        load_history(progress);
    tt_pool_release(mark);
}

static const Error *load_unlocked(Progress *progress)
{
    const OpenMode mode = progress->mode;
    database_close(&progress->database);
    progress->mode = OPEN_UNLOCKED;
    const Error *error = tt_try(load, progress);
    database_close(&progress->database);
    progress->mode = mode;
    return error;
}

/* Runs a statement that gives no rows. */
#define CHANGE(progress, ...) \
    database_next(&(progress)->database, database_query(&(progress)->database, __VA_ARGS__))

static int64_t saved_lesson_key(Progress *progress, int index)
{
    const Lesson *lesson = progress->course->lessons.items[index];
    sqlite3_stmt *found = find_lesson(progress, index);
    if (!found) {
        CHANGE(progress, "INSERT INTO lesson (id, path, title) VALUES (?, ?, ?)", "sss", lesson->id,
               progress->paths[index], title_of(lesson));
        return sqlite3_last_insert_rowid(progress->database.connection);
    }
    const int64_t key = sqlite3_column_int64(found, 0);
    CHANGE(progress, "UPDATE lesson SET path = ?1, title = ?2 WHERE key = ?3 AND (path != ?1 OR title != ?2)",
           "ssi", progress->paths[index], title_of(lesson), key);
    return key;
}

static void save_record(Progress *progress, int64_t key, const char *id, const Record *record)
{
    CHANGE(progress, "INSERT OR IGNORE INTO exercise (lesson, id) VALUES (?, ?)", "is", key, id);
    for (int kind = 0; kind < ANSWER_KIND_COUNT; kind++)
        if (record->unsaved & 1 << kind)
            CHANGE(progress,
                   tt_format("UPDATE exercise SET %s = ? WHERE lesson = ? AND id = ?", answer_columns[kind]),
                   "sis", record->answers[kind], key, id);
    if (record->unsaved & UNSAVED_REVIEW)
        CHANGE(progress, "UPDATE exercise SET review_round = ?, review_due = ? WHERE lesson = ? AND id = ?",
               "iiis", (int64_t)record->review_round, record->review_due, key, id);
}

static void save_lesson(Progress *progress, int index)
{
    const Lesson *lesson = progress->course->lessons.items[index];
    for (int i = 0; i < lesson->steps.count; i++) {
        const Exercise *exercise = lesson->steps.items[i].exercise;
        if (exercise && progress->records[exercise->index].unsaved)
            save_record(progress, saved_lesson_key(progress, index), exercise->id,
                        &progress->records[exercise->index]);
    }
    if (progress->bookmark_is_unsaved && progress->bookmark.lesson == index)
        CHANGE(progress, "UPDATE lesson SET step = ?, visited_at = ? WHERE key = ?", "iii",
               (int64_t)progress->bookmark.step, progress->visited_at, saved_lesson_key(progress, index));
}

static void save(void *context)
{
    Progress *progress = context;
    reach_database(progress);
    database_run(&progress->database, "BEGIN IMMEDIATE");
    const PoolMark mark = tt_pool_mark();
    for (int i = 0; i < progress->course->lessons.count; i++) {
        save_lesson(progress, i);
        tt_pool_release(mark);
    }
    for (int age = progress->unsaved_history; age > 0; age--)
        CHANGE(progress, "INSERT INTO history (input) VALUES (?)", "s", progress->history[age - 1]);
    if (progress->unsaved_history > 0)
        CHANGE(progress, "DELETE FROM history WHERE number <= last_insert_rowid() - ?", "i",
               (int64_t)HISTORY_LENGTH);
    tt_pool_release(mark);
    database_run(&progress->database, "COMMIT");

    for (int i = 0; i < progress->course->exercises.count; i++)
        progress->records[i].unsaved = 0;
    progress->unsaved_history = 0;
    progress->bookmark_is_unsaved = progress->has_changed = progress->is_failing = false;
}

static void tell(Progress *progress, const char *news)
{
    progress->news = tt_arena_string(progress->arena, news);
}

/* All that could still be read goes into a new file. */
static void start_afresh(void *context)
{
    Progress *progress = context;
    tell(progress,
         tt_format(_("The progress file was damaged, so a new one was started. The old one is kept as %s"),
                   database_set_aside(&progress->database)));
    for (int i = 0; i < progress->course->exercises.count; i++) {
        Record *record = &progress->records[i];
        for (int kind = 0; kind < ANSWER_KIND_COUNT; kind++)
            record->unsaved |= record->answers[kind] ? 1 << kind : 0;
        record->unsaved |= record->review_due ? UNSAVED_REVIEW : 0;
    }
    progress->bookmark_is_unsaved = progress->visited_at != 0;
    progress->has_changed = true;
    save(progress);
}

/* Returns whether it worked. If not, the learner is told once, and the tutor goes on. */
static bool attempt(Progress *progress, void (*body)(void *progress))
{
    const Error *error = tt_try(body, progress);
    if (error && database_is_damaged(&progress->database))
        error = tt_try(start_afresh, progress);
    if (!error)
        return true;
    database_close(&progress->database);
    if (error->kind != TT_OS_ERROR)
        tt_reraise(error);
    if (!progress->is_failing)
        tell(progress,
             tt_format(_("Your progress cannot be saved (%s). You can go on, and it will be saved as soon "
                         "as that is possible."),
                       error->message));
    progress->is_failing = true;
    return false;
}

Progress *progress_open(Course *course)
{
    Progress *progress = new_progress(course, OPEN_TO_WRITE);
    if (attempt(progress, load))
        return progress;
    const Error *error = load_unlocked(progress);
    if (error && error->kind != TT_OS_ERROR)
        tt_reraise(error);
    return progress;
}

Progress *progress_read(Course *course)
{
    Progress *progress = new_progress(course, OPEN_TO_READ);
    const Error *error = tt_try(load, progress);
    if (error && error->kind == TT_OS_ERROR && !database_is_damaged(&progress->database))
        error = load_unlocked(progress);
    database_close(&progress->database);
    if (error)
        tt_reraise(error);
    return progress;
}

Progress *progress_carry_over(Progress *progress, Course *course)
{
    progress_save(progress);
    Progress *carried = progress_open(course);
    for (int i = 0; progress->has_changed && i < course->exercises.count; i++) {
        const Exercise *exercise = course->exercises.items[i],
                       *old = course_find(progress->course, exercise->id);
        const Record *record = old ? progress_record(progress, old) : &(Record){0};
        for (int kind = 0; kind < ANSWER_KIND_COUNT; kind++)
            if (record->unsaved & 1 << kind)
                progress_set_answer(carried, exercise, kind, record->answers[kind]);
        if (record->unsaved & UNSAVED_REVIEW)
            progress_set_review(carried, exercise, record->review_round, record->review_due);
    }
    if (progress->is_failing)
        carried->news = NULL;
    return carried;
}

void progress_refresh(Progress *progress)
{
    if (!progress->is_failing)
        attempt(progress, load);
}

void progress_save(Progress *progress)
{
    if (progress->has_changed)
        attempt(progress, save);
}

bool progress_is_saved(const Progress *progress)
{
    return !progress->is_failing;
}

const char *progress_news(Progress *progress)
{
    const char *news = progress->news ? tt_format("%s", progress->news) : NULL;
    progress->news = NULL;
    return news;
}

const Record *progress_record(const Progress *progress, const Exercise *exercise)
{
    return &progress->records[exercise->index];
}

bool progress_is_solved(const Progress *progress, const Exercise *exercise)
{
    return progress->records[exercise->index].answers[PASSING_ANSWER];
}

void progress_set_answer(Progress *progress, const Exercise *exercise, AnswerKind kind, const char *text)
{
    Record *record = &progress->records[exercise->index];
    const char *old = record->answers[kind];
    if (kind == DRAFT && (old && text ? strcmp(old, text) == 0 : old == text))
        return;
    store(&record->answers[kind], text);
    record->unsaved |= 1 << kind;
    progress->has_changed = true;
}

void progress_set_review(Progress *progress, const Exercise *exercise, int round, int64_t due)
{
    Record *record = &progress->records[exercise->index];
    record->review_round = round;
    record->review_due = due;
    record->unsaved |= UNSAVED_REVIEW;
    progress->has_changed = true;
}

Tally progress_tally(const Progress *progress, const Lesson *lesson)
{
    Tally tally = {0};
    const int count = lesson ? lesson->steps.count : progress->course->exercises.count;
    for (int i = 0; i < count; i++) {
        const Exercise *exercise =
            lesson ? lesson->steps.items[i].exercise : progress->course->exercises.items[i];
        tally.total += exercise != NULL;
        tally.solved += exercise && progress_is_solved(progress, exercise);
    }
    return tally;
}

bool progress_bookmark(const Progress *progress, Bookmark *bookmark)
{
    *bookmark = progress->bookmark;
    return progress->visited_at != 0;
}

void progress_set_bookmark(Progress *progress, Bookmark bookmark)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const int64_t milliseconds = now.tv_sec * 1000 + now.tv_nsec / 1000000;
    progress->visited_at = milliseconds > progress->visited_at ? milliseconds : progress->visited_at + 1;
    progress->bookmark = bookmark;
    progress->bookmark_is_unsaved = progress->has_changed = true;
}

void progress_add_history(Progress *progress, const char *input)
{
    if (progress->history[0] && strcmp(progress->history[0], input) == 0)
        return;
    char *copy = NULL;
    store(&copy, input);
    tt_free(progress->history[HISTORY_LENGTH - 1]);
    memmove(progress->history + 1, progress->history, (HISTORY_LENGTH - 1) * sizeof(char *));
    progress->history[0] = copy;
    progress->unsaved_history += progress->unsaved_history < HISTORY_LENGTH;
    progress->has_changed = true;
}

const char *progress_history(const Progress *progress, int age)
{
    return age >= 1 && age <= HISTORY_LENGTH ? progress->history[age - 1] : NULL;
}
