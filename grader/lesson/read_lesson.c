#include "grader/lesson/fields.h"

enum { LESSON_FORMAT = 1 };

const char *const lesson_fields[] = {"$schema", "format", "id",    "title", "part",
                                     "summary", "salt",   "steps", NULL};
const char *const page_fields[] = {"text", "demo", NULL};

/* A step that lacks only its id should hear of that, not that its fields are no page's. */
static bool is_exercise(const cJSON *step)
{
    return json_member(step, "id") || json_member(step, "prompt") || json_member(step, "solution");
}

static void read_steps(const Reader *reader, Lesson *lesson, const cJSON *steps)
{
    if (!cJSON_IsArray(steps) || !steps->child) {
        reader_error(reader, steps, "%s", _("'steps' must be an array of at least one page or exercise"));
        return;
    }
    lesson->steps.items =
        tt_arena_alloc(reader->course->arena, (size_t)cJSON_GetArraySize(steps), sizeof(Step));
    for (const cJSON *node = steps->child; node; node = node->next) {
        const PoolMark mark = tt_pool_mark();
        Step step = {0};
        if (is_exercise(node)) {
            step.exercise = read_exercise(reader, node, lesson);
        } else if (expect_object(reader, node, _("a step"), page_fields)) {
            step.text = read_prose(reader, required_field(reader, node, "text"));
            step.demo = read_snippet(reader, json_member(node, "demo"));
        }
        if (step.exercise || prose_text(step.text))
            lesson->steps.items[lesson->steps.count++] = step;
        tt_pool_release(mark);
    }
}

/* False for a newer format, whose fields we cannot judge. */
static bool read_format(const Reader *reader, const cJSON *format)
{
    if (cJSON_IsNumber(format) && format->valuedouble > LESSON_FORMAT) {
        reader_error(reader, format,
                     _("this lesson has format %g, and this tensortutor reads format %d; upgrade it"),
                     format->valuedouble, LESSON_FORMAT);
        return false;
    }
    if (format && !(cJSON_IsNumber(format) && format->valuedouble == LESSON_FORMAT))
        reader_error(reader, format, _("'format' must be the number %d"), LESSON_FORMAT);
    return true;
}

Lesson *read_lesson(const Reader *reader)
{
    const cJSON *root = reader->file->root;
    if (!root) {
        course_note(reader->course, reader->file, reader->file->fault_offset, false, reader->file->fault);
        return NULL;
    }
    if (!read_format(reader, json_member(root, "format")) ||
        !expect_object(reader, root, _("a lesson"), lesson_fields))
        return NULL;
    required_field(reader, root, "format");

    Lesson *lesson = tt_arena_alloc(reader->course->arena, 1, sizeof(Lesson));
    lesson->file = reader->file;
    lesson->id = read_id(reader, required_field(reader, root, "id"));
    lesson->title = read_prose(reader, required_field(reader, root, "title"));
    lesson->part = read_prose(reader, json_member(root, "part"));
    lesson->summary = read_prose(reader, json_member(root, "summary"));
    lesson->salt = read_string(reader, json_member(root, "salt"));
    const cJSON *steps = required_field(reader, root, "steps");
    if (steps)
        read_steps(reader, lesson, steps);
    return lesson;
}
