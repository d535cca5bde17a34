/* Each feature of the answer's draws is compared with the solution's by three tests that assume nothing about
 * the distribution. Each refuses equal distributions with a chance under 2^-EVIDENCE, and an exercise with
 * six cases makes at most 76 * 3 * 3 * 6 of them (features, tests, stages, cases), counting both sides of
 * two-sided ones twice. */
#include "grader/judge/distribution.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "grader/judge/compare.h"
#include "grader/judge/features.h"
#include "grader/judge/reference.h"
#include "grader/sorting.h"

enum {
    EVIDENCE = 33, /* In bits. */
    KEPT_RUNS = 48,
    FEWEST_DRAWS = 80, /* A plainly wrong answer is refused after these. */
    MOST_DRAWS = 1000,
    MOST_HIDDEN_DRAWS = 250,
    DRAWS_FOR_BOUNDS = 12000, /* To settle a rare value that only one side has given so far. */
    WORK_FOR_DRAWS = 20000000,
    ANSWER_LUCK = 1 << 20, /* Far from the solution's, so that the two samples are independent. */
    STAGES = 3,
    SHARED_BUDGETS = 3,
};

/* By feature, then by draw. */
typedef struct {
    int draws, feature_count;
    double *values;
    double slacks[MOST_FEATURES];
    int checks[FEATURE_GROUPS];
} Sample;

struct Sampling {
    const Run *runs[KEPT_RUNS];
    const Sample *samples[STAGES];
};

static Sampling *sampling_of(Exercise *exercise, Case which)
{
    Expected *expected = expected_in(exercise, which);
    if (!expected->sampling)
        expected->sampling = tt_arena_alloc(exercise->reference->arena, 1, sizeof(Sampling));
    return expected->sampling;
}

static Run *draw_solution(Exercise *exercise, Case which, int luck)
{
    Run *run = run_solution(exercise, which, (RunOptions){.luck = luck, .remaps_seeds = true});
    expect_sound_run(exercise, which, run);
    return run;
}

const Run *solution_with_luck(Exercise *exercise, Case which, int luck)
{
    if (luck == 0)
        return reference_run(exercise, which);
    const Run **kept = &sampling_of(exercise, which)->runs[luck];
    if (!*kept)
        *kept = tt_arena_keep(exercise->reference->arena, draw_solution(exercise, which, luck));
    return *kept;
}

/* Two different distributions often agree on one cell, and seldom on a hundred. */
int draws_to_show_same_route(Exercise *exercise, Case which)
{
    const Run *run = reference_run(exercise, which);
    int64_t cells = 1;
    for (int check = 0; check < exercise->checks.count; check++)
        for (size_t i = 0; i < run->results[check].count; i++)
            cells += run->results[check].items[i].cells ? run->results[check].items[i].cells->numel : 0;
    return 2 + (int)(2 * (KEPT_RUNS - 2) / (cells < 2 ? 2 : cells));
}

bool is_random_check(Exercise *exercise, Case which, int check)
{
    const Run *run = reference_run(exercise, which);
    for (int luck = 1; run->drew_unseeded && luck < KEPT_RUNS; luck++)
        if (!results_agree(run->results[check], solution_with_luck(exercise, which, luck)->results[check]))
            return true;
    return false;
}

bool has_random_shape(Exercise *exercise, Case which)
{
    for (int luck = 1; luck < KEPT_RUNS; luck++)
        for (int check = 0; check < exercise->checks.count; check++)
            if (compare_form(&exercise->checks.items[check], reference_run(exercise, which),
                             solution_with_luck(exercise, which, luck), check)
                    .failed &
                ASPECT_SHAPE)
                return true;
    return false;
}

static void record_draw(Sample *sample, int draw, Exercise *exercise, Case which, const Run *run)
{
    Features features;
    features_of(exercise, which, run, &features);
    for (int i = 0; i < sample->feature_count; i++) {
        sample->values[(size_t)i * (size_t)sample->draws + (size_t)draw] = features.values[i];
        sample->slacks[i] = fmax(sample->slacks[i], features.slacks[i]);
    }
}

static Sample *new_sample(Arena *arena, Exercise *exercise, Case which, int draws)
{
    Features features;
    features_of(exercise, which, reference_run(exercise, which), &features);
    Sample *sample = tt_arena_alloc(arena, 1, sizeof(Sample));
    sample->draws = draws;
    memcpy(sample->checks, features.checks, sizeof features.checks);
    sample->feature_count = features.count ? features.count : FEATURES_PER_GROUP;
    sample->values = tt_arena_alloc(arena, (size_t)sample->feature_count * (size_t)draws, sizeof(double));
    return sample;
}

static void sort_sample(Sample *sample)
{
    for (int i = 0; i < sample->feature_count; i++)
        sort_doubles(sample->values + (size_t)i * (size_t)sample->draws, (size_t)sample->draws);
}

static const Sample *solution_sample(Exercise *exercise, Case which, int stage, int draws)
{
    const Sample **kept = &sampling_of(exercise, which)->samples[stage];
    if (*kept)
        return *kept;
    Sample *sample = new_sample(exercise->reference->arena, exercise, which, draws);
    for (int draw = 0; draw < draws; draw++) {
        const PoolMark mark = tt_pool_mark();
        record_draw(sample, draw, exercise, which, draw_solution(exercise, which, draw));
        tt_pool_release(mark);
    }
    sort_sample(sample);
    return *kept = sample;
}

/* Two sorted samples, walked together in clusters of values that differ only by rounding. */
typedef struct {
    const double *values[2];
    int passed[2], draws;
    double slack;
} Walk;

static bool next_cluster(Walk *walk, int sizes[2])
{
    sizes[0] = sizes[1] = 0;
    for (double reach = INFINITY; walk->passed[0] < walk->draws || walk->passed[1] < walk->draws;) {
        const int side = walk->passed[0] == walk->draws ||
                         (walk->passed[1] < walk->draws &&
                          walk->values[1][walk->passed[1]] < walk->values[0][walk->passed[0]]);
        const double value = walk->values[side][walk->passed[side]];
        if (value > reach)
            break;
        reach = value + walk->slack;
        walk->passed[side]++;
        sizes[side]++;
    }
    return sizes[0] + sizes[1] > 0;
}

static bool can_tell_apart(Walk walk)
{
    const double widest_gap = sqrt((EVIDENCE + 1) * M_LN2 * walk.draws); /* Kolmogorov and Smirnov's test. */
    double exclusive_bits[2] = {0, 0};
    for (int sizes[2]; next_cluster(&walk, sizes);) {
        if (abs(walk.passed[0] - walk.passed[1]) > widest_gap)
            return true;
        for (int side = 0; side < 2; side++) {
            /* Bounds: many of one side's values lie beyond all of the other's. */
            const int own = walk.passed[side], other = walk.passed[!side];
            if ((other == 0 && own > EVIDENCE + 1) ||
                (other == walk.draws && walk.draws - own > EVIDENCE + 1))
                return true;
            /* Support: a bet at fair odds, of half the stake, that only this side gives this value. */
            exclusive_bits[side] +=
                sizes[!side] ? -1 : fmax(sizes[side] - 1, log2(1 + exp2(fmin(sizes[side], 30))) - 1);
        }
    }
    return fmax(exclusive_bits[0], exclusive_bits[1]) > EVIDENCE;
}

/* The first feature that tells the two apart, or -1. */
static int first_difference(const Sample *solution, const Sample *answer)
{
    for (int i = 0; i < solution->feature_count; i++) {
        const size_t start = (size_t)i * (size_t)solution->draws;
        if (can_tell_apart((Walk){{solution->values + start, answer->values + start},
                                  {0, 0},
                                  solution->draws,
                                  solution->slacks[i]}))
            return i;
    }
    return -1;
}

/* Whether one side's smallest or largest value came up several times, and never on the other side. */
static bool has_doubtful_bound(const Sample *solution, const Sample *answer)
{
    for (int i = 0; i < solution->feature_count; i++) {
        const int direction = feature_bound(i);
        const ptrdiff_t end = (ptrdiff_t)i * solution->draws + (direction > 0 ? solution->draws - 1 : 0);
        const double *a = solution->values + end, *b = answer->values + end;
        const double *further = (*a - *b) * direction > 0 ? a : b;
        if (direction && fabs(*a - *b) > solution->slacks[i] && further[-direction] == *further)
            return true;
    }
    return false;
}

static bool never_varies(const Sample *sample)
{
    for (int i = 0; i < sample->feature_count; i++) {
        const double *values = sample->values + (size_t)i * (size_t)sample->draws;
        if (values[0] != values[sample->draws - 1])
            return false;
    }
    return true;
}

static Sampled compare_at_stage(Exercise *exercise, Case which, RunOptions answer, int stage, int draws,
                                int64_t *work_left)
{
    Sample *sample = new_sample(tt_arena(), exercise, which, draws);
    for (int draw = 0; draw < draws; draw++) {
        const PoolMark mark = tt_pool_mark();
        answer.luck = (stage + 1) * ANSWER_LUCK + draw;
        answer.work_limit = *work_left > 0 ? *work_left : 1;
        Run *run = run_case(exercise, which, &answer);
        if (run->failure || run->unsupported)
            return (Sampled){.failed_run = run};
        *work_left -= run->work;
        record_draw(sample, draw, exercise, which, run);
        tt_pool_release(mark);
    }
    sort_sample(sample);
    const Sample *solution = solution_sample(exercise, which, stage, draws);
    const int feature = first_difference(solution, sample);
    if (feature < 0)
        return (Sampled){.has_doubtful_bound = has_doubtful_bound(solution, sample)};
    const bool is_constant = never_varies(sample) && !never_varies(solution);
    return (Sampled){is_constant ? _("it always gives the same result, but the task asks for a random one")
                                 : feature_meaning(feature),
                     solution->checks[feature / FEATURES_PER_GROUP]};
}

/* At a stage after the first; 0 if the solution is too slow for that to tell more than the stage before. */
static int later_draws(Exercise *exercise, Case which, int stage)
{
    const int64_t wanted[STAGES] = {FEWEST_DRAWS, which.number ? MOST_HIDDEN_DRAWS : MOST_DRAWS,
                                    which.number ? 0 : DRAWS_FOR_BOUNDS};
    const int64_t affordable = WORK_FOR_DRAWS / (reference_run(exercise, which)->work + 1);
    const int64_t draws = wanted[stage] < affordable ? wanted[stage] : affordable;
    return draws > wanted[stage - 1] ? (int)draws : 0;
}

void prepare_to_judge(Exercise *exercise)
{
    for (int i = 0; exercise->kind == EXERCISE_CODE && i < case_count(exercise); i++) {
        const Case which = case_at(exercise, i);
        if (!reference_run(exercise, which)->drew_unseeded || !later_draws(exercise, which, 1))
            continue;
        solution_sample(exercise, which, 0, FEWEST_DRAWS);
        solution_sample(exercise, which, 1, later_draws(exercise, which, 1));
    }
}

Sampled compare_distributions(Exercise *exercise, Case which, const RunOptions *answer)
{
    const int64_t work = reference_run(exercise, which)->work + 1;
    /* The draws share a budget, or a slow answer would cost a thousand budgets. */
    const int64_t shared_work = SHARED_BUDGETS * (exercise->budget.work + FEWEST_DRAWS * work);
    int64_t work_left = shared_work;

    Sampled sampled = compare_at_stage(exercise, which, *answer, 0, FEWEST_DRAWS, &work_left);
    const int64_t work_per_draw = (shared_work - work_left) / FEWEST_DRAWS;
    for (int stage = 1; stage < STAGES && !sampled.difference && !sampled.failed_run; stage++) {
        const int draws = later_draws(exercise, which, stage);
        const bool is_too_slow = work_per_draw * draws > work_left / 2; /* Which is not to be wrong. */
        if (!draws || is_too_slow || (stage == STAGES - 1 && !sampled.has_doubtful_bound))
            break;
        sampled = compare_at_stage(exercise, which, *answer, stage, draws, &work_left);
    }
    return sampled;
}
