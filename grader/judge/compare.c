#include "grader/judge/compare.h"

#include <math.h>
#include <string.h>

#include "bindings/convert.h"
#include "grader/judge/allowance.h"

DType precision_of(const Datum *datum)
{
    return datum->kind == DATUM_NUMBER && datum->cells->dtype == TT_FLOAT64 ? TT_FLOAT32
                                                                            : datum->cells->dtype;
}

Tolerance default_tolerance(DType dtype)
{
    static const Tolerance tolerances[TT_DTYPE_COUNT] = {[TT_FLOAT16] = {1e-3, 1e-5},
                                                         [TT_BFLOAT16] = {1.6e-2, 1e-5},
                                                         [TT_FLOAT32] = {1.3e-6, 1e-5},
                                                         [TT_FLOAT64] = {1e-7, 1e-7}};
    return tolerances[dtype];
}

typedef struct {
    unsigned compared, failed;
} Findings;

static void find(Findings *findings, Aspect aspect, bool agrees)
{
    findings->compared |= aspect;
    findings->failed |= agrees ? 0 : aspect;
}

static bool is_same_type(const Datum *expected, const Datum *yours)
{
    if (expected->kind != yours->kind || py_is_nothing(expected->value) != py_is_nothing(yours->value))
        return false;
    if (expected->kind == DATUM_NUMBER)
        return (expected->cells->dtype == TT_BOOL) == (yours->cells->dtype == TT_BOOL);
    if (expected->kind != DATUM_OTHER || py_is_nothing(expected->value))
        return true;
    return strcmp(py_type_name(expected->value), py_type_name(yours->value)) == 0;
}

static Findings compare_cells_form(const Datum *expected, const Datum *yours)
{
    Findings findings = {0};
    const Tensor *a = expected->cells, *b = yours->cells;
    if (expected->kind != DATUM_NUMBER || yours->kind != DATUM_NUMBER)
        find(&findings, ASPECT_SHAPE, tt_same_ints(tt_sizes(a), tt_sizes(b)));
    if (expected->kind != DATUM_NUMBER && yours->kind != DATUM_NUMBER)
        find(&findings, ASPECT_DTYPE, a->dtype == b->dtype);
    if (expected->kind == DATUM_TENSOR && yours->kind == DATUM_TENSOR) {
        find(&findings, ASPECT_DEVICE, a->device == b->device);
        if (a->requires_grad || b->requires_grad)
            find(&findings, ASPECT_GRAD, a->requires_grad == b->requires_grad);
    }
    return findings;
}

/* Whether the data that follow the two still correspond. */
static bool is_built_alike(const Datum *expected, const Datum *yours)
{
    if (expected->cells && yours->cells)
        return true;
    return expected->kind == yours->kind && expected->children == yours->children;
}

static Findings compare_datum_form(const Datum *expected, const Datum *yours, unsigned ignored)
{
    Findings findings = {0};
    const bool both_have_cells = expected->cells && yours->cells;
    if (!is_same_type(expected, yours) && !(both_have_cells && (ignored & ASPECT_TYPE)))
        find(&findings, ASPECT_TYPE, false);
    else if (both_have_cells)
        findings = compare_cells_form(expected, yours);
    else if (expected->children != yours->children) /* A size of another length is another value. */
        find(&findings,
             expected->kind == DATUM_SEQUENCE && !py_is(expected->value, &py_size_type) ? ASPECT_SHAPE
                                                                                        : ASPECT_VALUES,
             false);

    /* With `shape` ignored the cells are still compared in order, so there must be as many. */
    const bool lines_up = is_built_alike(expected, yours) &&
                          (!both_have_cells || expected->cells->numel == yours->cells->numel);
    const unsigned hidden = findings.failed & ignored;
    findings.compared &= ~ignored;
    findings.failed &= ~ignored;
    if (hidden && !lines_up && !(ignored & ASPECT_VALUES))
        find(&findings, ASPECT_VALUES, false);
    return findings;
}

static const Storage *storage_named(const Run *run, const char *name)
{
    for (const Given *given = run->given.items; given < run->given.items + run->given.count; given++)
        if (given->name == py_name(name))
            return given->storage;
    const Tensor *t = py_as_cells(py_dict_get_name(run->interpreter->globals, py_name(name)));
    return t ? t->storage : NULL;
}

static bool shares_as_asked(const Check *check, const Run *run, const Datum *datum)
{
    const Storage *storage = datum->cells->storage;
    return (!check->view_of || storage == storage_named(run, check->view_of)) &&
           (!check->copy_of || storage != storage_named(run, check->copy_of));
}

static Comparison compare_results_form(const Check *check, Result expected, Result yours, const Run *your_run)
{
    Comparison comparison = {.expected = expected.items, .yours = yours.items, .lines_up = true};
    for (size_t i = 0; comparison.lines_up && i < expected.count; i++) {
        const Datum *a = &expected.items[i], *b = &yours.items[i];
        Findings findings = compare_datum_form(a, b, check->ignored);
        if ((check->view_of || check->copy_of) && !(check->ignored & ASPECT_MEMORY) && b->cells &&
            b->kind != DATUM_NUMBER)
            find(&findings, ASPECT_MEMORY, shares_as_asked(check, your_run, b));
        if (findings.failed && !comparison.failed) {
            comparison.expected = a;
            comparison.yours = b;
        }
        comparison.compared |= findings.compared;
        comparison.failed |= findings.failed;
        comparison.lines_up = is_built_alike(a, b);
    }
    return comparison;
}

Comparison compare_form(const Check *check, const Run *expected, const Run *yours, int index)
{
    return compare_results_form(check, expected->results[index], yours->results[index], yours);
}

bool has_comparable_values(const Check *check, const Comparison *comparison)
{
    return comparison->lines_up && !(check->ignored & ASPECT_VALUES) &&
           !(comparison->failed & (ASPECT_TYPE | ASPECT_SHAPE | ASPECT_VALUES));
}

/* Counts the cells that differ. Without `differs` it stops at the first. */
static int64_t count_differing_integers(const Datum *expected, const Datum *yours, const double *allowances,
                                        bool *differs)
{
    const int64_t *a = datum_integers(expected), *b = datum_integers(yours);
    int64_t count = 0;
    for (int64_t i = 0; i < expected->cells->numel && (differs || !count); i++) {
        const bool is_off = a[i] != b[i] && !(allowances && isinf(allowances[i]));
        count += is_off;
        if (differs)
            differs[i] = is_off;
    }
    return count;
}

static int64_t count_differing_reals(const Check *check, const Datum *expected, const Datum *yours,
                                     const double *allowances, bool *differs)
{
    /* Where dtypes differ, that is reported once, under `dtype`: the values get the coarser one's tolerance.
     */
    const Tolerance own = default_tolerance(precision_of(expected));
    const Tolerance other = own.rtol ? default_tolerance(precision_of(yours)) : own;
    const double rtol = isnan(check->rtol) ? fmax(own.rtol, other.rtol) : check->rtol;
    const double widening = isnan(check->atol) && other.atol > own.atol ? other.atol / own.atol : 1;

    const double *a = datum_reals(expected), *b = datum_reals(yours);
    int64_t count = 0;
    for (int64_t i = 0; i < expected->cells->numel && (differs || !count); i++) {
        const double allowance = allowances ? allowances[i] * widening : 0;
        const bool agrees = a[i] == b[i] || (isnan(a[i]) && isnan(b[i])) || isinf(allowance) ||
                            (isfinite(a[i]) && fabs(a[i] - b[i]) <= allowance + rtol * fabs(a[i]));
        count += !agrees;
        if (differs)
            differs[i] = !agrees;
    }
    return count;
}

/* As most right answers do. It spares converting both. */
static bool have_same_bytes(const Tensor *a, const Tensor *b)
{
    return a->dtype == b->dtype && a->numel == b->numel && a->numel > 0 && a->device == TT_CPU &&
           b->device == TT_CPU && tt_is_contiguous(a) && tt_is_contiguous(b) &&
           memcmp(tt_data(a), tt_data(b), (size_t)a->numel * tt_dtypes[a->dtype].size) == 0;
}

static int64_t count_differing(const Check *check, const Datum *expected, const Datum *yours,
                               const double *allowances, bool *differs)
{
    if (!expected->cells)
        return expected->text && strcmp(expected->text, yours->text) != 0;
    if (!differs && have_same_bytes(expected->cells, yours->cells))
        return 0;
    const PoolMark mark = tt_pool_mark();
    const bool are_whole = !tt_is_floating(expected->cells->dtype) && !tt_is_floating(yours->cells->dtype);
    const int64_t count = are_whole ? count_differing_integers(expected, yours, allowances, differs)
                                    : count_differing_reals(check, expected, yours, allowances, differs);
    tt_pool_release(mark);
    return count;
}

bool compare_values(const Check *check, Result expected, Result yours, const double *const *allowances,
                    Comparison *comparison, Arena *arena)
{
    comparison->compared |= ASPECT_VALUES;
    for (size_t i = 0; i < expected.count; i++) {
        const Datum *a = &expected.items[i], *b = &yours.items[i];
        const double *allowed = allowances ? allowances[i] : NULL;
        if (!count_differing(check, a, b, allowed, NULL))
            continue;
        /* One number of a list is best shown in its list, which is what `comparison` already holds. */
        const bool is_tensor = a->cells && a->kind != DATUM_NUMBER;
        if (arena && is_tensor && (!comparison->failed || comparison->expected == a)) {
            bool *differs = tt_arena_alloc(arena, (size_t)a->cells->numel, sizeof(bool));
            comparison->differing_count = count_differing(check, a, b, allowed, differs);
            comparison->differs = differs;
            comparison->expected = a;
            comparison->yours = b;
        }
        comparison->failed |= ASPECT_VALUES;
        return false;
    }
    return true;
}

bool results_agree(Result a, Result b)
{
    static const Check plain = {.rtol = NAN, .atol = NAN};
    Comparison comparison = compare_results_form(&plain, a, b, NULL);
    if (comparison.failed)
        return false;
    const PoolMark mark = tt_pool_mark();
    const bool agrees =
        compare_values(&plain, a, b, default_allowances(tt_arena(), &plain, a), &comparison, NULL);
    tt_pool_release(mark);
    return agrees;
}
