#include <stdlib.h>
#include <string.h>

#include "grader/handout/value_source.h"
#include "grader/judge/verdict.h"
#include "grader/proof/proof.h"
#include "interp/syntax.h"
#include "runtime/memory.h"

enum { MOST_MUTATIONS = 24, WORK_MARGIN = 4, LEAST_WORK = 100000 };

static bool passes_briefly(Exercise *exercise, const char *text)
{
    return passes(exercise, &(Answer){text},
                  LEAST_WORK + WORK_MARGIN * reference_run(exercise, (Case){0})->work);
}

static bool has_shown_input(const Run *run)
{
    for (int i = 0; i < run->given.count; i++)
        if (is_shown(run->given.items[i]))
            return true;
    return false;
}

/* Without inputs, the literal result is simply a right answer. */
static bool shown_result_passes(Exercise *exercise)
{
    const Run *run = reference_run(exercise, (Case){0});
    if (!has_shown_input(run) || py_is_nothing(run->answer) || run->made_uninitialised)
        return false;
    const char *literal = value_source(result_of(tt_arena(), run->answer), false);
    return literal && passes_briefly(exercise, literal);
}

/* What a learner might write in this token's place with another meaning, or NULL. */
static const char *mutation_of(const char *token, TokenKind kind)
{
    static const char *const swaps[][2] = {
        {"+", "-"},           {"-", "+"},       {"*", "/"},       {"/", "*"},        {"@", "*"},
        {"//", "/"},          {"<", ">"},       {">", "<"},       {"<=", ">="},      {">=", "<="},
        {"==", "!="},         {"&", "|"},       {"|", "&"},       {"+=", "-="},      {"-=", "+="},
        {"sum", "mean"},      {"mean", "sum"},  {"max", "min"},   {"min", "max"},    {"argmax", "argmin"},
        {"argmin", "argmax"}, {"cat", "stack"}, {"stack", "cat"}, {"zeros", "ones"}, {"ones", "zeros"},
        {"0", "1"},           {"1", "0"},
    };
    for (size_t i = 0; i < TT_COUNT(swaps); i++)
        if (strcmp(token, swaps[i][0]) == 0)
            return swaps[i][1];
    const bool is_digit = kind == TOKEN_NUMBER && !token[1];
    return is_digit ? tt_format("%ld", strtol(token, NULL, 10) + 1) : NULL;
}

static bool is_accepted(const Exercise *exercise, const char *text)
{
    for (int i = 0; i < exercise->accepted.count; i++)
        if (strcmp(exercise->accepted.items[i].text, text) == 0)
            return true;
    return false;
}

static void warn_of_mutation(Course *course, Exercise *exercise)
{
    const char *solution = exercise->solution.text;
    int tried = 0;
    for (const Token *token = py_tokenize(solution); token->kind != TOKEN_END && tried < MOST_MUTATIONS;
         token++) {
        const char *original =
            tt_substring(solution + token->span.start, token->span.end - token->span.start);
        const char *mutation = token->kind == TOKEN_FSTRING_TEXT ? NULL : mutation_of(original, token->kind);
        if (!mutation)
            continue;
        tried++;
        const char *mutant =
            tt_format("%.*s%s%s", (int)token->span.start, solution, mutation, solution + token->span.end);
        if (!is_accepted(exercise, mutant) && passes_briefly(exercise, mutant)) {
            const JsonFile *file = exercise->lesson->file;
            course_note(
                course, file, snippet_offset(file, exercise->solution, token->span.start), true,
                tt_format(_("%s is weak: the solution still passes with `%s` in place of `%s`; add a case "
                            "that tells them apart, or if that is right too, add it to 'accept'"),
                          exercise->id, mutation, original));
            return;
        }
    }
}

void warn_if_weak(Course *course, Exercise *exercise)
{
    if (shown_result_passes(exercise))
        course_note(
            course, exercise->lesson->file, json_offset(exercise->node), true,
            tt_format(_("%s is weak: typing out the shown case's result passes; add cases with other values"),
                      exercise->id));
    warn_of_mutation(course, exercise);
}
