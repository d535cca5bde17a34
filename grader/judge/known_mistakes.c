/* Recognises the wrong answers that a lesson's author foresaw, by what they do and not by their text. */
#include <string.h>

#include "grader/judge/compare.h"
#include "grader/judge/predict.h"
#include "grader/judge/reference.h"

static const Verdict *verdict_of_mistake(Exercise *exercise, int index)
{
    Reference *reference = exercise_reference(exercise);
    if (!reference->mistakes)
        reference->mistakes =
            tt_arena_alloc(reference->arena, (size_t)exercise->mistakes.count, sizeof(Verdict *));
    if (!reference->mistakes[index])
        reference->mistakes[index] = tt_arena_keep(
            reference->arena, judge(exercise, &(Answer){exercise->mistakes.items[index].answer.text}));
    return reference->mistakes[index];
}

static bool is_same_failure(const Failure *a, const Failure *b)
{
    return a && b && strcmp(a->type_name, b->type_name) == 0 && strcmp(a->message, b->message) == 0;
}

static bool is_same_run(const Exercise *exercise, const Run *a, const Run *b)
{
    if (!a->results || !b->results)
        return is_same_failure(a->failure, b->failure);
    for (int i = 0; i < exercise->checks.count; i++)
        if (!results_agree(a->results[i], b->results[i]))
            return false;
    return true;
}

static Run *rerun(const Verdict *verdict, Case which)
{
    const RunOptions options = {verdict->code, verdict->answer.preamble, .remaps_seeds = verdict->is_random};
    return run_case(verdict->exercise, which, &options);
}

static bool is_same_mistake(const Verdict *yours, const Verdict *known)
{
    Exercise *exercise = yours->exercise;
    if (exercise->kind != EXERCISE_CODE)
        return is_same_prediction(yours, known);
    if (yours->status != known->status || yours->failed != known->failed ||
        yours->breach.kind != known->breach.kind || yours->deciding.number != known->deciding.number ||
        yours->deciding.without_gpu != known->deciding.without_gpu)
        return false;
    /* One syntax error reads like another, whatever the code. */
    if (!yours->run || !known->run)
        return strcmp(yours->answer.text, known->answer.text) == 0;
    if (yours->breach.name && strcmp(yours->breach.name, known->breach.name) != 0)
        return false;
    if (!is_same_run(exercise, yours->run, known->run))
        return false;

    /* Small results agree by chance, so the other cases must bear it out. */
    for (Case other = {0}; !yours->failure && other.number < exercise->cases.count; other.number++)
        if (other.number != yours->deciding.number &&
            !is_same_run(exercise, rerun(yours, other), rerun(known, other)))
            return false;
    return true;
}

int known_mistake(const Verdict *verdict)
{
    if (verdict->status != STATUS_FAIL && verdict->status != STATUS_ERROR)
        return -1;
    for (int i = 0; i < verdict->exercise->mistakes.count; i++) {
        const PoolMark mark = tt_pool_mark();
        const bool is_same = is_same_mistake(verdict, verdict_of_mistake(verdict->exercise, i));
        tt_pool_release(mark);
        if (is_same)
            return i;
    }
    return -1;
}
