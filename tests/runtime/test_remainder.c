#include <string.h>

#include "runtime/chance.h"
#include "runtime/remainder.h"
#include "tests/support/suite.h"

static double any_double(uint64_t number)
{
    static const double edges[] = {0, -0.0, 1, -3, 5e-324, 0x1p-1022, 1.7e308, INFINITY, NAN};
    const uint64_t bits = tt_mix(number, 0);
    double real;
    memcpy(&real, &bits, sizeof real);
    return bits % 4 == 0   ? edges[bits / 4 % TT_COUNT(edges)]
           : bits % 4 == 1 ? (double)(bits >> 54) / 8
                           : real;
}

START_TEST(it_agrees_with_the_c_library)
{
    for (uint64_t i = 0; i < 100000; i += 2) {
        const double a = any_double(i), b = any_double(i + 1), got = tt_fmod(a, b), expected = fmod(a, b);
        if (isnan(expected) ? !isnan(got) : got != expected || !signbit(got) != !signbit(expected))
            ck_abort_msg("%a %% %a gave %a", a, b, got);
    }
}
END_TEST

TEST_SUITE(remainder)
{
    tcase_add_test(tests, it_agrees_with_the_c_library);
}
