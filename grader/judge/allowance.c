/* Rounding error is measured in two ways, both in float64.
 * The plain rerun shows the error that the reference itself made. That can be zero by luck, so further reruns
 * nudge the given tensors: how far a cell moves for a nudge the size of a rounding is what any order of
 * operations may lose. Both are kept cell by cell, so that one huge value loosens nothing else. */
#include "grader/judge/allowance.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "bindings/convert.h"
#include "grader/judge/compare.h"
#include "grader/judge/reference.h"
#include "runtime/chance.h"

enum { NUDGE_PATTERNS = 4, NUDGE_GROWTH = 4 };

static const double smallest_nudge = 0x1p-40;
static const double error_margin = 8; /* Another route's error, as a multiple of the reference's. */
static const double tiny_fraction =
    1e-3; /* Of the largest expected value: the most that is allowed for nothing. */
static const double float64_noise = 1e-13;

/* A nudge that stands for the roundings of a long computation in that precision. */
static double rounding_of(DType dtype)
{
    return dtype == TT_FLOAT64 ? 1024 * DBL_EPSILON : 32 * FLT_EPSILON;
}

static bool is_real(const Datum *datum)
{
    return datum->cells && tt_is_floating(datum->cells->dtype);
}

static double largest_of(const double *values, int64_t count)
{
    double largest = 0;
    for (int64_t i = 0; i < count; i++)
        if (isfinite(values[i]))
            largest = fmax(largest, fabs(values[i]));
    return largest;
}

/* The numbers of a list belong together, as a tensor's cells do. */
static double scale_of_numbers(Result result)
{
    double scale = 0;
    for (size_t i = 0; i < result.count; i++)
        if (result.items[i].kind == DATUM_NUMBER)
            scale = fmax(scale, largest_of((double[]){tt_scalar_real(tt_item(result.items[i].cells))}, 1));
    return scale;
}

static double scale_of(const Datum *datum, double number_scale)
{
    return datum->kind == DATUM_NUMBER ? number_scale : largest_of(datum_reals(datum), datum->cells->numel);
}

/* Turns measured rounding errors into allowances. */
static void settle(double *const *allowances, const Check *check, Result expected)
{
    const double number_scale = scale_of_numbers(expected);
    for (size_t i = 0; i < expected.count; i++) {
        const Datum *datum = &expected.items[i];
        if (!datum->cells)
            continue;
        const PoolMark mark = tt_pool_mark();
        const double scale = scale_of(datum, number_scale);
        const bool is_only_noise = scale <= largest_of(allowances[i], datum->cells->numel);
        const double usual = default_tolerance(precision_of(datum)).atol;
        const double least = is_only_noise ? usual : fmin(usual, scale * tiny_fraction);
        for (int64_t cell = 0; cell < datum->cells->numel; cell++)
            allowances[i][cell] = isnan(check->atol) || isinf(allowances[i][cell])
                                      ? fmax(allowances[i][cell], least)
                                      : check->atol;
        tt_pool_release(mark);
    }
}

static double **zero_allowances(Arena *arena, Result expected)
{
    double **allowances = tt_arena_alloc(arena, expected.count, sizeof(double *));
    for (size_t i = 0; i < expected.count; i++)
        if (expected.items[i].cells)
            allowances[i] = tt_arena_alloc(arena, (size_t)expected.items[i].cells->numel, sizeof(double));
    return allowances;
}

const double *const *default_allowances(Arena *arena, const Check *check, Result expected)
{
    double **allowances = zero_allowances(arena, expected);
    settle(allowances, check, expected);
    return (const double *const *)allowances;
}

typedef struct {
    Exercise *exercise;
    Case which;
    const Run *run;
    double ***allowances;
} Survey;

/* Hands each datum of the reference to `visit`, with its cells in up to three reruns, where all have them. */
typedef void (*Visit)(const Datum *datum, const double *const *reruns, double *allowances);

static const double *cells_in(const Run *rerun, int check, size_t index, const Datum *like)
{
    if (!rerun->results || index >= rerun->results[check].count)
        return NULL;
    const Datum *datum = &rerun->results[check].items[index];
    return datum->cells && datum->cells->numel == like->cells->numel ? datum_reals(datum) : NULL;
}

static void survey_reruns(const Survey *survey, const Run *const *reruns, int rerun_count, Visit visit)
{
    for (int check = 0; check < survey->exercise->checks.count; check++) {
        for (size_t i = 0; i < survey->run->results[check].count; i++) {
            const PoolMark mark = tt_pool_mark();
            const Datum *datum = &survey->run->results[check].items[i];
            const double *cells[3];
            int found = 0;
            while (datum->cells && found < rerun_count &&
                   (cells[found] = cells_in(reruns[found], check, i, datum)))
                found++;
            if (datum->cells && found == rerun_count)
                visit(datum, cells, survey->allowances[check][i]);
            tt_pool_release(mark);
        }
    }
}

static void skip_uninitialised(const Datum *datum, const double *const *reruns, double *allowances)
{
    const double *cells = datum_reals(datum);
    for (int64_t i = 0; i < datum->cells->numel; i++)
        if (cells[i] != reruns[0][i] && !(isnan(cells[i]) && isnan(reruns[0][i])))
            allowances[i] = INFINITY;
}

static void allow_for_sensitivity(const Datum *datum, const double *const *reruns, double *allowances)
{
    const double scaling = rounding_of(precision_of(datum)) / (NUDGE_GROWTH * smallest_nudge);
    for (int64_t i = 0; is_real(datum) && i < datum->cells->numel; i++) {
        const double small = reruns[1][i] - reruns[0][i], large = reruns[2][i] - reruns[0][i];
        /* A step, as in floor or a comparison, does not grow with the nudge, and is no rounding error. */
        if (fabs(large / small - NUDGE_GROWTH) < 1)
            allowances[i] = fmax(allowances[i], fabs(large) * scaling);
    }
}

static void allow_for_own_error(const Datum *datum, const double *const *reruns, double *allowances)
{
    if (!is_real(datum))
        return;
    const double *cells = datum_reals(datum), rtol = default_tolerance(precision_of(datum)).rtol;
    const double plausible = tiny_fraction * fmax(1, largest_of(cells, datum->cells->numel));
    double lost_to_cancelling = 0;
    for (int64_t i = 0; i < datum->cells->numel; i++) {
        const double error = fabs(cells[i] - reruns[0][i]);
        if (!(error <= fmax(plausible, error_margin * allowances[i])))
            continue; /* The rerun fell on the other side of a step. */
        allowances[i] = fmax(allowances[i], error_margin * error);
        lost_to_cancelling = fmax(lost_to_cancelling, error - rtol * fabs(cells[i]));
    }
    for (int64_t i = 0; i < datum->cells->numel; i++)
        allowances[i] = fmax(allowances[i], error_margin * lost_to_cancelling);
}

/* With no input to nudge, nothing measures a float64 result's error. */
static void allow_for_float64(const Datum *datum, const double *const *reruns, double *allowances)
{
    for (int64_t i = 0;
         datum->kind != DATUM_NUMBER && datum->cells->dtype == TT_FLOAT64 && i < datum->cells->numel; i++)
        allowances[i] = fmax(allowances[i], float64_noise);
}

typedef struct {
    int pattern; /* 0 scales every cell alike; the others, each at random. */
    double size;
    uint64_t nudged; /* How many cells so far. */
} Nudge;

static void nudge_given(Value given, void *context)
{
    Nudge *nudge = context;
    const Result result = result_of(tt_arena(), given);
    for (const Datum *datum = result.items; datum < result.items + result.count; datum++) {
        if (!is_real(datum) || datum->kind == DATUM_NUMBER)
            continue;
        Tensor *copy = tt_allocate(tt_sizes(datum->cells), TT_FLOAT64, TT_CPU);
        tt_raw_copy(copy, datum->cells);
        double *cells = (double *)tt_data(copy);
        for (int64_t i = 0; i < copy->numel; i++) {
            const double random =
                (double)(int64_t)tt_mix(nudge->nudged++, (uint64_t)nudge->pattern) * 0x1p-63;
            cells[i] *= 1 + nudge->size * (nudge->pattern ? random : 1);
        }
        tt_raw_copy(datum->cells, copy);
    }
}

static const Run *run_nudged(const Survey *survey, Nudge *nudge)
{
    return run_solution(
        survey->exercise, survey->which,
        (RunOptions){.widens_floats = true, .adjust_given = nudge_given, .adjust_context = nudge});
}

static bool has_reals(const Survey *survey)
{
    for (int check = 0; check < survey->exercise->checks.count; check++)
        for (size_t i = 0; i < survey->run->results[check].count; i++)
            if (is_real(&survey->run->results[check].items[i]))
                return true;
    return false;
}

static void measure_rounding(const Survey *survey)
{
    Nudge none = {0};
    const Run *wide = run_nudged(survey, &none);
    for (int pattern = 0; none.nudged && pattern < NUDGE_PATTERNS; pattern++) {
        const PoolMark mark = tt_pool_mark();
        const Run *small = run_nudged(survey, &(Nudge){pattern, smallest_nudge});
        const Run *large = run_nudged(survey, &(Nudge){pattern, NUDGE_GROWTH * smallest_nudge});
        survey_reruns(survey, (const Run *[]){wide, small, large}, 3, allow_for_sensitivity);
        tt_pool_release(mark);
    }
    survey_reruns(survey, &wide, 1, allow_for_own_error);
    if (!none.nudged)
        survey_reruns(survey, NULL, 0, allow_for_float64);
}

/* A handout lists, for each datum, one allowance for all its cells or one for each. null is infinity. */
static void read_stored(double *const *allowances, const cJSON *stored, Result expected)
{
    const cJSON *entry = cJSON_IsArray(stored) ? stored->child : NULL;
    for (size_t i = 0; entry && i < expected.count; i++, entry = entry->next) {
        const cJSON *number = cJSON_IsArray(entry) ? entry->child : entry;
        for (int64_t cell = 0; number && allowances[i] && cell < expected.items[i].cells->numel; cell++) {
            allowances[i][cell] = cJSON_IsNull(number) ? INFINITY : number->valuedouble;
            number = number == entry ? entry : number->next;
        }
    }
}

static void measure(const Survey *survey)
{
    Exercise *exercise = survey->exercise;
    if (exercise->expected.count) {
        for (int check = 0; check < exercise->checks.count; check++)
            read_stored(survey->allowances[check], exercise->expected.items[check].allowances,
                        survey->run->results[check]);
        return;
    }
    if (survey->run->made_uninitialised) {
        const Run *refilled = run_solution(exercise, survey->which, (RunOptions){.refills = true});
        survey_reruns(survey, &refilled, 1, skip_uninitialised);
    }
    if (has_reals(survey))
        measure_rounding(survey);
    for (int check = 0; check < exercise->checks.count; check++)
        settle(survey->allowances[check], &exercise->checks.items[check], survey->run->results[check]);
}

const double *const *measured_allowances(Exercise *exercise, Case which, int check)
{
    Expected *expected = expected_in(exercise, which);
    if (!expected->allowances) {
        const PoolMark mark = tt_pool_mark();
        Arena *arena = exercise->reference->arena;
        const Survey survey = {exercise, which, expected->run,
                               tt_arena_alloc(arena, (size_t)exercise->checks.count, sizeof(double **))};
        for (int i = 0; i < exercise->checks.count; i++)
            survey.allowances[i] = zero_allowances(arena, expected->run->results[i]);
        measure(&survey);
        expected->allowances = (const double ***)survey.allowances;
        tt_pool_release(mark);
    }
    return expected->allowances[check];
}
