/* Reruns work with its first, second, ... allocation failing, and then with Ctrl-C pressed at each of those.
 * Of the conformance programs it takes a sample, unless SWEEP_ALL is set. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bindings/session.h"
#include "runtime/chance.h"
#include "runtime/file.h"
#include "tests/fuzz/targets.h"
#include "tests/grader/exercise.h"
#include "tests/interp/programs.h"
#include "tests/support/suite.h"

enum {
    SAMPLE_ONE_IN = 8,
    MOST_POINTS = 250,
    MOST_POINTS_OF_ALL = 1500,
    MOST_WORK = 500000,
    MORE_THAN_ANY = 1 << 30
};

typedef struct {
    const char *name;
    /* Does the work with a fault at the nth allocation, and sets allocations_left. NULL if it ends as usual.
     */
    const Error *(*attempt)(const void *subject, int64_t nth);
    const void *subject;
    int64_t most_points; /* Beyond that many, it takes every second one, or third, and so on. */
} Sweep;

static int64_t allocations_left, faults_injected;

static void disarm(void)
{
    allocations_left = tt_fail_allocation(0);
}

static void sweep_with(Sweep sweep, ErrorKind fault)
{
    const PoolMark mark = tt_pool_mark();
    tt_interrupt_instead_of_failing(fault == TT_INTERRUPT);
    for (int i = 0; i < 2; i++, tt_pool_release(mark)) /* The first also builds what is lazy. */
    {
        sweep.attempt(sweep.subject, MORE_THAN_ANY);
        tt_interrupt_requested = 0;
    }
    const int64_t points = MORE_THAN_ANY - allocations_left, in_use = tt_bytes_in_use();

    for (int64_t nth = 1; nth <= points; nth += 1 + points / sweep.most_points, faults_injected++) {
        const Error *error = sweep.attempt(sweep.subject, nth);
        const bool is_reported = error && error->kind == fault;
        /* A Ctrl-C that comes after the last check waits for the next. Some work can do without its memory.
         */
        if (!is_reported && allocations_left == 0 &&
            (fault == TT_INTERRUPT ? !tt_interrupt_requested : !!error))
            ck_abort_msg("%s: %s at allocation %lld gave %s", sweep.name, tt_error_name(fault),
                         (long long)nth, error ? error->message : "nothing");
        tt_interrupt_requested = 0;
        tt_pool_release(mark);
        if (tt_bytes_in_use() != in_use)
            ck_abort_msg("%s: %s at allocation %lld leaked", sweep.name, tt_error_name(fault),
                         (long long)nth);
    }
}

static void run_sweep(Sweep sweep)
{
    sweep_with(sweep, TT_MEMORY_ERROR);
    sweep_with(sweep, TT_INTERRUPT);
}

static void report_count(void)
{
    ck_assert_int_gt(faults_injected, 0);
    if (getenv("SWEEP_ALL"))
        printf("%lld faults\n", (long long)faults_injected);
}

static const Error *error_of(ErrorKind kind, const char *message)
{
    static Error error;
    error.kind = kind;
    snprintf(error.message, sizeof error.message, "%s", message);
    return &error;
}

static const Error *attempt_program(const void *code, int64_t nth)
{
    static char usual[TT_MESSAGE_CAPACITY];
    tt_chance_restart(1, 0);
    Trouble trouble = NO_TROUBLE;
    trouble.budget.work = MOST_WORK; /* A long program is swept as far as that. */
    trouble.failing_allocation = nth;
    const Outcome outcome = run_in_trouble(torch_interpreter(true), code, &trouble);
    allocations_left = trouble.failing_allocation;

    const bool is_waiting = tt_interrupt_requested;
    tt_interrupt_requested = 0;
    const char *next = run_program(outcome.interpreter, "import torch\nint(torch.ones(2).sum())").shown;
    if (strcmp(next, "2") != 0)
        ck_abort_msg("%s\nafter allocation %lld, the next statement gave %s", (char *)code, (long long)nth,
                     next);
    /* As in Python, an error raised by `finally` takes the place of Ctrl-C. */
    tt_interrupt_requested = is_waiting || strstr(code, "finally: raise");

    const Failure *failure = outcome.failure;
    if (nth == MORE_THAN_ANY)
        snprintf(usual, sizeof usual, "%s", outcome.shown);
    if (failure && (failure->kind == TT_MEMORY_ERROR || failure->kind == TT_INTERRUPT))
        return error_of(failure->kind, "");
    const bool may_have_caught = strstr(code, "except");
    return !failure || may_have_caught || strcmp(usual, outcome.shown) == 0
               ? NULL
               : error_of(failure->kind, outcome.shown);
}

static glob_t topics;

START_TEST(programs_survive_every_fault)
{
    const bool takes_all = getenv("SWEEP_ALL");
    tt_cuda_mode = TT_CUDA_SIMULATED;
    char *next = strstr(tt_read_file(topics.gl_pathv[_i])->bytes, "# %% ");
    for (int number = 0; next; number++) {
        const char *code = next;
        if ((next = strstr(next, "\n# %% ")))
            *next++ = '\0';
        if (takes_all || number % SAMPLE_ONE_IN == 0)
            run_sweep((Sweep){tt_substring(code, strcspn(code, "\n")), attempt_program, code,
                              takes_all ? MOST_POINTS_OF_ALL : MOST_POINTS / 4});
    }
    report_count();
}
END_TEST

static const struct {
    const char *target, *path;
} files[] = {
    {"lesson", "tests/data/example-lesson.json"},
    {"submission", FUZZ_CORPUS "submission/script"},
    {"submission", FUZZ_CORPUS "submission/class-in-zip"},
    {"report", FUZZ_CORPUS "report/two-students"},
};

typedef struct {
    const FuzzTarget *target;
    const Text *input;
} Reading;

static void read_input(void *context)
{
    const Reading *reading = context;
    reading->target->run(reading->input->bytes, reading->input->length);
}

static const Error *attempt_file(const void *reading, int64_t nth)
{
    tt_fail_allocation(nth);
    const Error *error = tt_try(read_input, (void *)reading);
    disarm();
    return error;
}

START_TEST(reading_survives_every_fault)
{
    const Reading reading = {fuzz_target(files[_i].target), tt_read_file(files[_i].path)};
    run_sweep(
        (Sweep){files[_i].path, attempt_file, &reading, getenv("SWEEP_ALL") ? MORE_THAN_ANY : MOST_POINTS});
    report_count();
}
END_TEST

static const struct Judging {
    const char *solution, *answer;
    VerdictStatus status;
} judgings[] = {
    {"x.sum(1)", "(x * 3).sum(-1) / 3", STATUS_PASS},
    {"x.sum(1)", "x.sum(0)", STATUS_FAIL},
    {"x @ x.T", "x @ x", STATUS_ERROR},
    {"x.mean(1)", "x.meen(1)", STATUS_ERROR},
    {"x.T", "(x.T", STATUS_ERROR},
    {"x + 1", "torch.empty(2, 3)", STATUS_FAIL},
    {"x.numpy() * 2", "x.add(1)\nx.numpy()", STATUS_FAIL},
    {"x.requires_grad_().sum().backward(); x.grad", "x.requires_grad_().mean().backward(); x.grad",
     STATUS_FAIL},
};

static void judge_and_explain(void *context)
{
    const struct Judging *judging = context;
    const Course *course =
        course_with(tt_format("`setup`: `x = torch.rand(2, 3)`, `solution`: `%s`", judging->solution));
    if (course->error_count)
        tt_raise(TT_VALUE_ERROR, "%s", course_problems_text(course));
    Verdict *verdict = judge(course->exercises.items[0], &(Answer){judging->answer});
    if (verdict->status != judging->status)
        tt_raise(TT_VALUE_ERROR, "%s: %s", status_names[verdict->status], verdict_message(verdict, true));
    explain_verdict(verdict);
    verdict_message(verdict, true);
}

static const Error *attempt_judging(const void *judging, int64_t nth)
{
    tt_fail_allocation(nth);
    const Error *error = tt_try(judge_and_explain, (void *)judging);
    disarm();
    return error;
}

START_TEST(no_fault_changes_a_verdict)
{
    run_sweep((Sweep){judgings[_i].answer, attempt_judging, &judgings[_i],
                      getenv("SWEEP_ALL") ? MORE_THAN_ANY : MOST_POINTS});
    report_count();
}
END_TEST

TEST_SUITE(faults)
{
    if (glob("tests/conformance/*.py", 0, NULL, &topics) == 0)
        tcase_add_loop_test(tests, programs_survive_every_fault, 0, (int)topics.gl_pathc);
    ADD_TABLE_TEST(reading_survives_every_fault, files);
    ADD_TABLE_TEST(no_fault_changes_a_verdict, judgings);
}
