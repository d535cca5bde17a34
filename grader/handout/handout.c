#include "grader/handout/handout.h"

#include <math.h>
#include <string.h>

#include "grader/handout/value_source.h"
#include "grader/judge/allowance.h"
#include "grader/judge/distribution.h"
#include "grader/judge/reference.h"
#include "interp/types.h"
#include "runtime/memory.h"

static void delete_json(void *node)
{
    cJSON_Delete(node);
}

/* cJSON writes infinity as null, which is how a handout spells a cell that is not compared. */
static cJSON *datum_allowances(const Datum *datum, const double *allowances)
{
    const int64_t count = datum->cells ? datum->cells->numel : 0;
    for (int64_t i = 1; i < count; i++)
        if (allowances[i] != allowances[0])
            return cJSON_CreateDoubleArray(allowances, (int)count);
    return cJSON_CreateNumber(count ? allowances[0] : 0);
}

/* An object that has no literal form, such as a layer, is checked by its class. */
static bool add_value(cJSON *entry, const char *field, Exercise *exercise, Case which, int check)
{
    const Result result = reference_run(exercise, which)->results[check];
    const char *source = value_source(result, is_random_check(exercise, which, check));
    if (source)
        cJSON_AddStringToObject(entry, field, source);
    else
        cJSON_AddStringToObject(
            entry, "class",
            py_chars(py_get_attribute(py_object(py_type_of(result.items->value)), PY_NAME("__name__"))));
    return source;
}

static void add_variables(cJSON *entry, Names names)
{
    cJSON *variables = cJSON_AddArrayToObject(entry, "variables");
    for (int i = 0; i < names.count; i++)
        cJSON_AddItemToArray(variables, cJSON_CreateString(py_name_text(names.items[i])));
}

static void add_expectation(cJSON *expected, Exercise *exercise, int check)
{
    const Case shown = {0};
    const Run *run = reference_run(exercise, shown);
    cJSON *entry = cJSON_CreateObject();
    cJSON_AddItemToArray(expected, entry);
    add_variables(entry, exercise->reference->probes[check].variables);
    if (!add_value(entry, "value", exercise, shown, check))
        return;
    if (case_count(exercise) > exercise->cases.count)
        add_value(entry, "value_without_gpu", exercise, (Case){.without_gpu = true}, check);

    if (is_random_check(exercise, shown, check)) {
        cJSON_AddStringToObject(entry, "random", has_random_shape(exercise, shown) ? "shape" : "values");
        return;
    }
    const double *const *allowances = allowances_for(exercise, shown, run, check);
    cJSON *stored = cJSON_AddArrayToObject(entry, "allowances");
    for (size_t i = 0; i < run->results[check].count; i++)
        cJSON_AddItemToArray(stored, datum_allowances(&run->results[check].items[i], allowances[i]));
}

static void strip_exercise(cJSON *node, Exercise *exercise)
{
    static const char *const secrets[] = {"accept", "mistakes", "explain"};
    for (size_t i = 0; i < TT_COUNT(secrets); i++)
        cJSON_DeleteItemFromObjectCaseSensitive(node, secrets[i]);
    cJSON *cases = cJSON_GetObjectItemCaseSensitive(node, "cases");
    while (cases && cases->child->next)
        cJSON_DeleteItemFromArray(cases, 1);
    if (exercise->kind == EXERCISE_PREDICT || !exercise->solution.text)
        return;

    cJSON_DeleteItemFromObjectCaseSensitive(node, "solution");
    cJSON *expected = cJSON_AddArrayToObject(node, "expected");
    for (int check = 0; exercise->kind == EXERCISE_CODE && check < exercise->checks.count; check++)
        add_expectation(expected, exercise, check);
}

const char *handout_text(const Lesson *lesson)
{
    cJSON *root = cJSON_Duplicate(lesson->file->root, true);
    if (!root)
        tt_raise(TT_MEMORY_ERROR, "%s", "");
    tt_defer(delete_json, root);
    cJSON_DeleteItemFromObjectCaseSensitive(root, "salt");

    cJSON *node = json_member(root, "steps")->child;
    for (int i = 0; i < lesson->steps.count; i++, node = node->next)
        if (lesson->steps.items[i].exercise)
            strip_exercise(node, lesson->steps.items[i].exercise);

    char *text = cJSON_Print(root);
    if (!text)
        tt_raise(TT_MEMORY_ERROR, "%s", "");
    tt_defer(cJSON_free, text);
    return tt_format("%s\n", text);
}
