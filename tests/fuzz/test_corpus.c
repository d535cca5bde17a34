/* Replays tests/fuzz/corpus/TARGET/: inputs that once showed a fault, and samples for the sweeps. */
#include <glob.h>
#include <stdio.h>
#include <string.h>

#include "runtime/file.h"
#include "tests/fuzz/targets.h"
#include "tests/support/suite.h"

static glob_t inputs;

START_TEST(an_input_neither_crashes_nor_leaks)
{
    const char *path = inputs.gl_pathv[_i], *folder = path + strlen(FUZZ_CORPUS);
    const FuzzTarget *target = fuzz_target(tt_substring(folder, strcspn(folder, "/")));
    ck_assert_msg(target, "%s belongs to no target", path);
    const Text *input = tt_read_file(path);
    ck_assert_msg(input->length > 0, "%s is empty", path); /* Check names the last assertion after a crash. */
    fuzz_one(target, input->bytes, input->length);
}
END_TEST

TEST_SUITE(corpus)
{
    if (glob(FUZZ_CORPUS "*/*", 0, NULL, &inputs) == 0)
        tcase_add_loop_test(tests, an_input_neither_crashes_nor_leaks, 0, (int)inputs.gl_pathc);
}
