#include "grader/diagnosis/cells.h"

#include <math.h>

enum { MOST_CELLS = 1 << 14 };

static bool has_few_cells(const Datum *datum)
{
    return datum && datum->cells && datum->cells->numel <= MOST_CELLS;
}

bool read_cells(const Inquiry *inquiry, Cells *yours, Cells *expected)
{
    if (!has_few_cells(inquiry->yours) || !has_few_cells(inquiry->expected))
        return false;
    *yours = (Cells){inquiry->yours->cells, datum_reals(inquiry->yours), inquiry->yours->cells->numel};
    *expected =
        (Cells){inquiry->expected->cells, datum_reals(inquiry->expected), inquiry->expected->cells->numel};
    return true;
}

bool is_near(double a, double b)
{
    return a == b || (isnan(a) && isnan(b)) || (isfinite(b) && fabs(a - b) <= 1e-6 + 1e-4 * fabs(b));
}

bool are_near(const double *a, const double *b, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        if (!is_near(a[i], b[i]))
            return false;
    return true;
}

bool has_right_numbers(const Inquiry *inquiry)
{
    Cells yours, expected;
    return read_cells(inquiry, &yours, &expected) && yours.count == expected.count &&
           are_near(yours.values, expected.values, yours.count);
}
