/* What libFuzzer calls. The variable FUZZ_TARGET names the target; scripts/fuzz sets it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "engine/cpu/cpu.h"
#include "runtime/pool.h"
#include "runtime/text.h"
#include "tests/fuzz/mutator.h"
#include "tests/fuzz/targets.h"

enum { MOST_SECONDS = 4 }; /* Far more than any input's budgets pay for, even under the sanitizers. */

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

static const FuzzTarget *target;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    target = fuzz_target(getenv("FUZZ_TARGET") ?: "");
    if (!target) {
        fputs("FUZZ_TARGET must name a target of tests/fuzz/targets.c\n", stderr);
        exit(2);
    }
    tt_set_thread_count(1);
    mutator_load("tests/fuzz/odd_values.txt");
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const clock_t start = clock();
    fuzz_one(target, data, size);
    /* The demos of a lesson have a full budget. */
    if (clock() - start > MOST_SECONDS * CLOCKS_PER_SEC && target != fuzz_target("lesson")) {
        fputs("fuzz: some work is not charged for\n", stderr);
        abort();
    }
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    const bool is_calls = target == fuzz_target("calls"), is_answer = target == fuzz_target("answer");
    if (!is_calls && !is_answer && target != fuzz_target("program"))
        return LLVMFuzzerMutate(data, size, capacity);

    const uint8_t *exercise_end = is_answer ? memchr(data, '\n', size) : NULL;
    const size_t kept = exercise_end ? (size_t)(exercise_end - data) + 1 : 0;
    if (!is_calls && seed % 4 == 0 && kept < capacity)
        return kept + LLVMFuzzerMutate(data + kept, size - kept, capacity - kept);

    const PoolMark mark = tt_pool_mark();
    const char *code = mutated_python(tt_substring((char *)data + kept, size - kept), seed, is_calls);
    const size_t length = strnlen(code, capacity - kept);
    memcpy(data + kept, code, length);
    tt_pool_release(mark);
    return kept + length;
}
