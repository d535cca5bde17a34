/* What every C test file uses. Each test is a leak test too: it must leave no byte allocated. */
#pragma once

#include <check.h>

#include "runtime/memory.h"

/* Defines and registers a file's suite. Its body adds tests to `tests`:
 *     TEST_SUITE(sums) { tcase_add_test(tests, ...); ADD_TABLE_TEST(sum_agrees, sums); }
 * CK_RUN_SUITE=sums runs that suite alone. */
#define TEST_SUITE(name)                                           \
    static void fill_suite(TCase *tests);                          \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        register_suite(#name, fill_suite);                         \
    }                                                              \
    static void fill_suite(TCase *tests)

/* Runs the test once for each row, with the row's number in _i. */
#define ADD_TABLE_TEST(test, table) tcase_add_loop_test(tests, test, 0, (int)TT_COUNT(table))

void register_suite(const char *name, void (*fill)(TCase *tests));
