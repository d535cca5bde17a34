#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bindings/session.h"
#include "grader/judge/rules.h"
#include "grader/lesson/fields.h"
#include "interp/types.h"
#include "runtime/memory.h"

const char *const aspect_names[ASPECT_COUNT] = {"type",   "shape", "dtype",  "device",
                                                "values", "grad",  "memory", "rule"};
const char *const exercise_kind_names[3] = {"code", "predict", "choice"};

const char *const exercise_fields[] = {"id",       "title",  "kind",     "prompt", "cases",    "setup",
                                       "solution", "check",  "require",  "forbid", "allow",    "cuda",
                                       "starter",  "hints",  "explain",  "accept", "mistakes", "options",
                                       "points",   "limits", "expected", NULL};
const char *const check_fields[] = {"expr", "ignore", "rtol", "atol", "view_of", "copy_of", "say", NULL};

enum { DEFAULT_CASE_COUNT = 3, MOST_OF_ANYTHING = 1000000 };

/* In the units of the `limits` field: millions of steps, MiB and KiB. */
enum { DEFAULT_WORK = 300, DEFAULT_MEMORY = 256, DEFAULT_OUTPUT = 1024 };

static void snippet_item(const Reader *reader, const cJSON *node, void *item)
{
    *(Snippet *)item = read_snippet(reader, node);
}

static void prose_item(const Reader *reader, const cJSON *node, void *item)
{
    *(Prose *)item = read_prose(reader, node);
}

static void string_item(const Reader *reader, const cJSON *node, void *item)
{
    *(const char **)item = read_string(reader, node);
}

static void aspect_item(const Reader *reader, const cJSON *node, void *item)
{
    *(int *)item = read_one_of(reader, node, aspect_names, ASPECT_COUNT);
}

static void consider_attributes(NearestName *nearest, Value owner)
{
    const Sequence *names = py_sequence(py_attribute_names(owner));
    for (size_t i = 0; i < names->count; i++)
        tt_consider_name(nearest, py_chars(names->items[i]));
}

static const char *read_rule(const Reader *reader, const cJSON *node, bool is_forbidden)
{
    const char *name = read_string(reader, node), *rule = name ? rule_name(name, is_forbidden) : NULL;
    if (!name || rule)
        return rule;

    NearestName nearest = {.wanted = name};
    const Value torch = py_dict_get_name(torch_interpreter(true)->globals, PY_NAME("torch"));
    tt_consider_name(&nearest, "loop");
    consider_attributes(&nearest, torch);
    consider_attributes(&nearest, py_get_attribute(torch, PY_NAME("Tensor")));
    reader_error(reader, node, _("'%s' is neither an operation that tensortutor has nor 'loop'.%s"), name,
                 did_you_mean(&nearest));
    return NULL;
}

static void operation_item(const Reader *reader, const cJSON *node, void *item)
{
    *(const char **)item = read_rule(reader, node, false);
}

static void forbidden_item(const Reader *reader, const cJSON *node, void *item)
{
    *(const char **)item = read_rule(reader, node, true);
}

static void check_item(const Reader *reader, const cJSON *node, void *item)
{
    Check *check = item;
    *check = (Check){.rtol = NAN, .atol = NAN};
    if (!cJSON_IsObject(node)) {
        check->expression = read_snippet(reader, node);
        return;
    }
    expect_object(reader, node, _("a check"), check_fields);
    check->expression = read_snippet(reader, required_field(reader, node, "expr"));
    check->rtol = read_number(reader, json_member(node, "rtol"), MOST_OF_ANYTHING, NAN);
    check->atol = read_number(reader, json_member(node, "atol"), 1e15, NAN);
    check->view_of = read_string(reader, json_member(node, "view_of"));
    check->copy_of = read_string(reader, json_member(node, "copy_of"));
    check->say = read_prose(reader, json_member(node, "say"));

    LIST_OF(int) ignored;
    READ_LIST(ignored, reader, json_member(node, "ignore"), aspect_item);
    for (int i = 0; i < ignored.count; i++)
        check->ignored |= ignored.items[i] < 0 ? 0 : 1U << ignored.items[i];
}

static void mistake_item(const Reader *reader, const cJSON *node, void *item)
{
    if (expect_object(reader, node, _("a mistake"), (const char *const[]){"answer", "say", NULL}))
        *(Mistake *)item = (Mistake){read_snippet(reader, required_field(reader, node, "answer")),
                                     read_prose(reader, required_field(reader, node, "say"))};
}

static void expectation_item(const Reader *reader, const cJSON *node, void *item)
{
    static const char *const fields[] = {
        "value", "value_without_gpu", "allowances", "variables", "random", "class", NULL};
    if (!expect_object(reader, node, _("an expected result"), fields))
        return;
    Expectation *expectation = item;
    expectation->class_name = read_string(reader, json_member(node, "class"));
    if (!expectation->class_name)
        expectation->value = read_snippet(reader, required_field(reader, node, "value"));
    expectation->value_without_gpu = read_snippet(reader, json_member(node, "value_without_gpu"));
    expectation->allowances = json_member(node, "allowances");
    const int random =
        read_one_of(reader, json_member(node, "random"), (const char *const[]){"values", "shape"}, 2);
    expectation->random_aspects = random < 0 ? 0 : ASPECT_VALUES | (random ? ASPECT_SHAPE : 0);
    READ_LIST(expectation->variables, reader, json_member(node, "variables"), string_item);
}

static Budget read_limits(const Reader *reader, const cJSON *node)
{
    if (node)
        expect_object(reader, node, "'limits'", (const char *const[]){"work", "memory", "output", NULL});
    const double work = read_number(reader, json_member(node, "work"), MOST_OF_ANYTHING, DEFAULT_WORK);
    const double memory = read_number(reader, json_member(node, "memory"), MOST_OF_ANYTHING, DEFAULT_MEMORY);
    const double output = read_number(reader, json_member(node, "output"), MOST_OF_ANYTHING, DEFAULT_OUTPUT);
    return (Budget){(int64_t)(work * 1e6), (int64_t)(memory * (1 << 20)), (int64_t)(output * (1 << 10))};
}

static void read_cases(const Reader *reader, Exercise *exercise)
{
    static Snippet empty_cases[DEFAULT_CASE_COUNT];
    const cJSON *node = json_member(exercise->node, "cases");
    READ_LIST(exercise->cases, reader, node, snippet_item);
    if (cJSON_IsArray(node) && !node->child)
        reader_error(reader, node, "%s", _("'cases' needs at least one case; \"\" is an empty one"));
    if (!exercise->cases.count)
        exercise->cases = (Snippets){empty_cases, DEFAULT_CASE_COUNT};
    /* What is predicted or chosen is one value, and a handout knows the results of one case. */
    if (exercise->kind != EXERCISE_CODE || json_member(exercise->node, "expected"))
        exercise->cases.count = 1;
}

static void read_checks(const Reader *reader, Exercise *exercise)
{
    const cJSON *node = exercise->kind == EXERCISE_CODE ? json_member(exercise->node, "check") : NULL;
    READ_LIST(exercise->checks, reader, node, check_item);
    if (cJSON_IsArray(node) && !node->child)
        reader_error(reader, node, "%s", _("'check' needs at least one expression; \"_\" is the answer"));
    if (!exercise->checks.count) {
        exercise->checks.items = tt_arena_alloc(reader->course->arena, 1, sizeof(Check));
        exercise->checks.items[0] = (Check){.expression.text = "_", .rtol = NAN, .atol = NAN};
        exercise->checks.count = 1;
    }
}

static void read_rules(const Reader *reader, Exercise *exercise)
{
    const cJSON *node = exercise->node;
    READ_LIST(exercise->required, reader, json_member(node, "require"), operation_item);
    READ_LIST(exercise->forbidden, reader, json_member(node, "forbid"), forbidden_item);
    READ_LIST(exercise->allowed, reader, json_member(node, "allow"), operation_item);
    exercise->has_allow_list = json_member(node, "allow");
    if (exercise->required.count > MOST_REQUIRED)
        reader_error(reader, json_member(node, "require"), _("at most %d operations can be required"),
                     MOST_REQUIRED);
}

/* Narrows a check to what a handout knows of its value. */
static void fit_check(const Reader *reader, Check *check, Expectation *expectation)
{
    check->ignored |= expectation->random_aspects;
    if (!expectation->class_name || !check->expression.text)
        return;
    Arena *arena = reader->course->arena;
    check->expression.text = tt_arena_string(arena, tt_format("type((%s)).__name__", check->expression.text));
    expectation->value.text = tt_arena_string(arena, py_repr(py_str(expectation->class_name)));
}

static void read_solution(const Reader *reader, Exercise *exercise)
{
    const cJSON *node = exercise->node, *expected = json_member(node, "expected");
    const cJSON *solution =
        expected ? json_member(node, "solution") : required_field(reader, node, "solution");
    if (exercise->kind == EXERCISE_CHOICE && cJSON_IsNumber(solution))
        exercise->solution = (Snippet){
            tt_arena_string(reader->course->arena, tt_format("%g", solution->valuedouble)), solution};
    else
        exercise->solution = read_snippet(reader, solution);

    READ_LIST(exercise->expected, reader, expected, expectation_item);
    if (expected && (solution || exercise->kind == EXERCISE_PREDICT))
        reader_error(reader, expected, "%s",
                     _("'expected' is written by `tensortutor release`, in place of 'solution'"));
    else if (expected && exercise->kind == EXERCISE_CODE &&
             exercise->expected.count != exercise->checks.count)
        reader_error(reader, expected, "%s", _("'expected' needs one entry for each check"));
    for (int i = 0; i < exercise->expected.count && i < exercise->checks.count; i++)
        fit_check(reader, &exercise->checks.items[i], &exercise->expected.items[i]);
}

static void expect_valid_choice(const Reader *reader, const Exercise *exercise)
{
    const cJSON *options = required_field(reader, exercise->node, "options");
    if (cJSON_IsArray(options) && exercise->options.count < 2)
        reader_error(reader, options, "%s", _("a choice needs at least two options"));
    if (!exercise->solution.text || exercise->options.count < 2)
        return;
    char *end = NULL;
    const long right = strtol(exercise->solution.text, &end, 10);
    if (*end || right < 1 || right > exercise->options.count)
        reader_error(reader, exercise->solution.node,
                     _("'solution' must be the right option's number, from 1 to %d"),
                     exercise->options.count);
}

static void note_unused(const Reader *reader, const Exercise *exercise, const char *name, bool is_warning)
{
    const cJSON *field = json_member(exercise->node, name);
    if (field)
        course_note(reader->course, reader->file, json_offset(field), is_warning,
                    tt_format(_("'%s' has no meaning in an exercise of kind '%s'"), name,
                              exercise_kind_names[exercise->kind]));
}

/* A field that the kind has no use for would otherwise be ignored in silence. */
static void expect_fields_of_kind(const Reader *reader, const Exercise *exercise)
{
    static const char *const only_for_code[] = {"check", "require", "forbid", "allow", "cuda"};
    for (size_t i = 0; exercise->kind != EXERCISE_CODE && i < TT_COUNT(only_for_code); i++)
        note_unused(reader, exercise, only_for_code[i], true);
    if (exercise->kind == EXERCISE_CHOICE)
        expect_valid_choice(reader, exercise);
    else /* Most likely its kind was forgotten. */
        note_unused(reader, exercise, "options", false);
}

Exercise *read_exercise(const Reader *reader, const cJSON *node, const Lesson *lesson)
{
    const int errors_before = reader->course->error_count;
    expect_object(reader, node, _("an exercise"), exercise_fields);
    const int kind =
        read_one_of(reader, json_member(node, "kind"), exercise_kind_names, TT_COUNT(exercise_kind_names));

    Exercise *exercise = tt_arena_alloc(reader->course->arena, 1, sizeof(Exercise));
    exercise->lesson = lesson;
    exercise->node = node;
    exercise->kind = kind < 0 ? EXERCISE_CODE : (ExerciseKind)kind;
    exercise->id = read_id(reader, required_field(reader, node, "id"));
    exercise->title = read_prose(reader, json_member(node, "title"));
    exercise->prompt = read_prose(reader, required_field(reader, node, "prompt"));
    exercise->explain = read_prose(reader, json_member(node, "explain"));
    exercise->setup = read_snippet(reader, json_member(node, "setup"));
    exercise->starter = read_snippet(reader, json_member(node, "starter"));
    exercise->points = read_number(reader, json_member(node, "points"), MOST_OF_ANYTHING, 1);
    exercise->budget = read_limits(reader, json_member(node, "limits"));
    exercise->with_and_without_gpu =
        exercise->kind == EXERCISE_CODE &&
        read_one_of(reader, json_member(node, "cuda"), (const char *const[]){"both"}, 1) == 0;
    READ_LIST(exercise->hints, reader, json_member(node, "hints"), prose_item);
    READ_LIST(exercise->options, reader, json_member(node, "options"), prose_item);
    READ_LIST(exercise->accepted, reader, json_member(node, "accept"), snippet_item);
    READ_LIST(exercise->mistakes, reader, json_member(node, "mistakes"), mistake_item);
    read_cases(reader, exercise);
    read_checks(reader, exercise);
    if (exercise->kind == EXERCISE_CODE)
        read_rules(reader, exercise);
    read_solution(reader, exercise);
    if (kind >= 0 || !json_member(node, "kind"))
        expect_fields_of_kind(reader, exercise);
    return reader->course->error_count == errors_before ? exercise : NULL;
}
