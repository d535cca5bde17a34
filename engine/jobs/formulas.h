/* The longer element-wise formulas, for one type. C and CUDA both read this header.
 * Before including it, define Number and, for float and double, TT_NUMBER_IS_REAL as 1. Maths functions must
 * be generic, as <tgmath.h> and C++ make them. It has no guard, so that C++ can include it in a namespace for
 * each type. Formulas avoid branches, so that loops over them vectorise. */

TT_SHARED bool is_nan(Number x)
{
#if TT_NUMBER_IS_REAL
    return x != x;
#else
    return false;
#endif
}

/* Both give NaN if either is. */
TT_SHARED Number larger(Number a, Number b)
{
    const Number ordered = b > a ? b : a;
    return is_nan(b) ? b : ordered;
}

TT_SHARED Number smaller(Number a, Number b)
{
    const Number ordered = b < a ? b : a;
    return is_nan(b) ? b : ordered;
}

TT_SHARED Number signum(Number x)
{
    return (x == 0) | is_nan(x) ? 0 : x > 0 ? 1 : (Number)-1;
}

#if TT_NUMBER_IS_REAL
#include "engine/jobs/formulas_real.h"
#else
#include "engine/jobs/formulas_integer.h"
#endif
