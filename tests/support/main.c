#include <stdbool.h>
#include <stdlib.h>

#include "runtime/pool.h"
#include "tests/support/suite.h"

enum { SECONDS_PER_TEST = 120 }; /* Only there to end a hang. */

static SRunner *runner;

static void expect_no_leak(void)
{
    tt_pool_release(0);
    ck_assert_msg(tt_bytes_in_use() == 0, "%lld bytes leaked", (long long)tt_bytes_in_use());
}

void register_suite(const char *name, void (*fill)(TCase *tests))
{
    TCase *tests = tcase_create(name);
    tcase_add_checked_fixture(tests, NULL, expect_no_leak);
    tcase_set_timeout(tests, SECONDS_PER_TEST);
    fill(tests);

    Suite *suite = suite_create(name);
    suite_add_tcase(suite, tests);
    if (!runner)
        runner = srunner_create(NULL);
    srunner_add_suite(runner, suite);
}

int main(void)
{
    srunner_run_all(runner, CK_ENV);
    const bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
