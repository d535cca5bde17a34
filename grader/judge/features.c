#include "grader/judge/features.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "grader/judge/allowance.h"
#include "grader/judge/compare.h"
#include "grader/sorting.h"
#include "runtime/chance.h"

enum { SINGLE_CELLS = 5, MOST_CELLS = 1 << 22, MOST_SORTED = 128 };

enum {
    COUNT,
    WHOLE_SHARE,
    LOWEST,
    HIGHEST,
    MEAN,
    SPREAD,
    DISTINCT,
    FIRST_CELL,
    NEIGHBOURS = FIRST_CELL + SINGLE_CELLS,
    ROW_MEANS,
    COLUMN_MEANS,
    BLEND,
    FIRST_ROWS,
    PAIRED_ROWS,
    TOTAL_SO_FAR, /* Of all the groups up to this one: fixed, where they split something. */
};
_Static_assert(TOTAL_SO_FAR + 1 == FEATURES_PER_GROUP, "every feature has a place");

const char *feature_meaning(int index)
{
    switch (index % FEATURES_PER_GROUP) {
    case COUNT:
        return _("the number of values is not as asked");
    case WHOLE_SHARE:
        return _("one gives whole numbers where the other does not");
    case LOWEST:
        return _("the smallest values are not as asked");
    case HIGHEST:
        return _("the largest values are not as asked");
    case MEAN:
        return _("the average is not as asked");
    case SPREAD:
        return _("the spread is not as asked");
    case DISTINCT:
        return _("values repeat more or less often than they should");
    case FIRST_ROWS:
    case PAIRED_ROWS:
        return _("values that belong together do not stay together");
    case TOTAL_SO_FAR:
        return _("the parts overlap, or leave something out");
    default:
        return _("the values are not spread over the positions as asked");
    }
}

int feature_bound(int index)
{
    return (index % FEATURES_PER_GROUP == HIGHEST) - (index % FEATURES_PER_GROUP == LOWEST);
}

typedef struct {
    Text *cells; /* Doubles. */
    int64_t rows;
    double precision; /* Relative; 0 for whole numbers. */
    double noise;     /* Absolute: the largest rounding error that was measured. */
    int check;
} Group;

typedef struct {
    const double *cells;
    int64_t count, rows, columns;
} Table;

static Table table_of(const Group *group)
{
    const int64_t count = (int64_t)(group->cells->length / sizeof(double));
    const int64_t rows = group->rows > 0 && count % group->rows == 0 ? group->rows : count;
    return (Table){(const double *)group->cells->bytes, count, count ? rows : 0, count ? count / rows : 0};
}

static void add_cell(Group *group, double cell)
{
    const double bounded = isnan(cell) ? 3e30 : fmax(-1e30, fmin(1e30, cell));
    tt_append_bytes(group->cells, (const char *)&bounded, sizeof bounded);
}

static void add_datum(Group *group, const Datum *datum, const double *errors)
{
    if (datum->cells && datum->cells->numel <= MOST_CELLS) {
        const double *cells = datum_reals(datum);
        for (int64_t i = 0; i < datum->cells->numel; i++) {
            const bool is_compared = !errors || isfinite(errors[i]);
            add_cell(group, is_compared ? cells[i] : 0);
            if (errors && is_compared && errors[i] > group->noise)
                group->noise = errors[i];
        }
        group->rows = datum->cells->ndim ? datum->cells->sizes[0] : 0;
        if (tt_is_floating(datum->cells->dtype))
            group->precision = fmax(group->precision, 4 * default_tolerance(precision_of(datum)).rtol);
    } else if (datum->text) {
        uint64_t hash = 0;
        for (const char *c = datum->text; *c; c++)
            hash = tt_mix(hash, (unsigned char)*c);
        add_cell(group, (double)(hash % 1000));
    }
}

static Group *next_group(Group *groups, int *count, int check)
{
    if (*count < FEATURE_GROUPS)
        groups[(*count)++] = (Group){.cells = tt_text(), .check = check};
    return &groups[*count - 1];
}

/* NULL where a random shape keeps the datum from lining up with the reference's. */
static const double *errors_of(Exercise *exercise, Case which, int check, Result result, size_t index)
{
    const Result reference = reference_run(exercise, which)->results[check];
    const Tensor *own = result.items[index].cells;
    const Tensor *other = result.count == reference.count ? reference.items[index].cells : NULL;
    return own && other && own->numel == other->numel ? rounding_errors(exercise, which, check)[index] : NULL;
}

static int gather_groups(Exercise *exercise, Case which, const Run *run, Group *groups)
{
    int count = 0;
    for (int check = 0; check < exercise->checks.count; check++) {
        const Result result = run->results[check];
        Group *loose = NULL;
        for (size_t i = 0; i < result.count && !(exercise->checks.items[check].ignored & ASPECT_VALUES);
             i++) {
            const Datum *datum = &result.items[i];
            const double *errors = errors_of(exercise, which, check, result, i);
            if (datum->cells && datum->cells->ndim > 0)
                add_datum(next_group(groups, &count, check), datum, errors);
            else if (datum->cells || datum->text)
                add_datum(loose = loose ? loose : next_group(groups, &count, check), datum, errors);
        }
    }
    return count;
}

static double distinct_count(Table table, double slack)
{
    double sorted[MOST_SORTED];
    const size_t count = table.count < MOST_SORTED ? (size_t)table.count : MOST_SORTED;
    sort_doubles(memcpy(sorted, table.cells, count * sizeof(double)), count);
    int distinct = 1;
    for (size_t i = 1; i < count; i++)
        distinct += sorted[i] - sorted[i - 1] > slack;
    return distinct;
}

/* A weighted mean with fixed, irregular weights: a fingerprint that rounding cannot upset. */
static double blend(const double *cells, int64_t count, int pattern)
{
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += cells[i] * (double)(int64_t)tt_mix((uint64_t)i, (uint64_t)pattern) * 0x1p-63;
    return count ? sum / (double)count : 0;
}

static double line_mean(const double *start, int64_t count, int64_t stride)
{
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += start[i * stride];
    return sum / (double)count;
}

static double root_mean_square_of_lines(Table table, int64_t lines, int64_t step, int64_t stride,
                                        double centre)
{
    double sum = 0;
    for (int64_t i = 0; i < lines; i++) {
        const double offset = line_mean(table.cells + i * step, table.count / lines, stride) - centre;
        sum += offset * offset;
    }
    return sqrt(sum / (double)lines);
}

static void describe_group(Table table, double *values)
{
    const double mean = values[MEAN] = line_mean(table.cells, table.count, 1);
    values[LOWEST] = values[HIGHEST] = table.cells[0];
    for (int64_t i = 0; i < table.count; i++) {
        values[LOWEST] = fmin(values[LOWEST], table.cells[i]);
        values[HIGHEST] = fmax(values[HIGHEST], table.cells[i]);
        values[WHOLE_SHARE] +=
            fabs(table.cells[i] - round(table.cells[i])) < 1e-5 ? 1.0 / (double)table.count : 0;
        values[NEIGHBOURS] += i ? fabs(table.cells[i] - table.cells[i - 1]) / (double)table.count : 0;
    }
    values[COUNT] = (double)table.count;
    values[SPREAD] = root_mean_square_of_lines(table, table.count, 1, 1, mean);
    values[ROW_MEANS] = root_mean_square_of_lines(table, table.rows, table.columns, 1, mean);
    values[COLUMN_MEANS] = root_mean_square_of_lines(table, table.columns, 1, table.columns, mean);
    values[BLEND] = blend(table.cells, table.count, 0);
    for (int i = 0; i < SINGLE_CELLS; i++)
        values[FIRST_CELL + i] = table.cells[(table.count - 1) * i / (SINGLE_CELLS - 1)];
}

/* The same however the rows are shuffled, so long as both tables are shuffled alike. */
static double distance_between_rows(Table a, Table b)
{
    double sum = 0;
    for (int64_t row = 0; a.rows == b.rows && row < a.rows; row++)
        sum += pow(blend(a.cells + row * a.columns, a.columns, 1) -
                       blend(b.cells + row * b.columns, b.columns, 2),
                   2);
    return sqrt(sum / (double)a.rows);
}

void features_of(Exercise *exercise, Case which, const Run *run, Features *features)
{
    const PoolMark mark = tt_pool_mark();
    Group groups[FEATURE_GROUPS];
    const int group_count = gather_groups(exercise, which, run, groups);
    *features = (Features){.count = group_count * FEATURES_PER_GROUP};

    double first_rows = 0, total = 0, largest_slack = 0, total_slack = 0;
    for (int g = 0; g < group_count; g++) {
        const Table table = table_of(&groups[g]);
        double *values = features->values + (size_t)g * FEATURES_PER_GROUP;
        double *slacks = features->slacks + (size_t)g * FEATURES_PER_GROUP;
        features->checks[g] = groups[g].check;
        if (!table.count)
            continue;
        describe_group(table, values);
        values[FIRST_ROWS] = first_rows += blend(table.cells, table.columns, g + 1);
        values[PAIRED_ROWS] = g ? distance_between_rows(table, table_of(&groups[g - 1])) : 0;

        const double slack = fmax(groups[g].noise, fmax(groups[g].precision, 1e-12) *
                                                       fmax(fabs(values[LOWEST]), fabs(values[HIGHEST])));
        values[DISTINCT] = distinct_count(table, slack);
        largest_slack = fmax(largest_slack, slack);
        for (int i = LOWEST; i < FEATURES_PER_GROUP; i++)
            slacks[i] = i == DISTINCT ? 0 : i >= FIRST_ROWS ? largest_slack : slack;
        values[TOTAL_SO_FAR] = total += values[MEAN] * values[COUNT];
        slacks[TOTAL_SO_FAR] = total_slack += slack * values[COUNT];
    }
    tt_pool_release(mark);
}
