#include <string.h>

#include "runtime/arena.h"
#include "runtime/budget.h"
#include "runtime/chance.h"
#include "runtime/language.h"
#include "runtime/text.h"
#include "tests/support/suite.h"

static void count_call(void *calls)
{
    ++*(int *)calls;
}

static void allocate_then_raise(void *cleanups)
{
    tt_defer(count_call, cleanups);
    tt_arena_keep(tt_arena(), tt_text());
    tt_enter("");
    tt_raise(TT_VALUE_ERROR, "bad %s", tt_format("%d", 7));
}

START_TEST(a_raise_unwinds_pool_and_depth)
{
    int cleanups = 0;
    const Error *error = tt_try(allocate_then_raise, &cleanups);
    ck_assert_int_eq(error->kind, TT_VALUE_ERROR);
    ck_assert_str_eq(error->message, "bad 7");
    ck_assert_int_eq(cleanups, 1);
    ck_assert_int_eq(tt_meter.depth, 0);
    ck_assert_int_eq(tt_bytes_in_use(), 0);
}
END_TEST

typedef struct Link {
    Counted header;
    struct Link *next;
} Link;

static void finalize_link(void *link)
{
    tt_drop(((Link *)link)->next);
}

START_TEST(a_long_chain_is_freed_without_deep_recursion)
{
    Link *head = NULL;
    for (int i = 0; i < 1000000; i++) {
        Link *link = tt_new(sizeof(Link), finalize_link);
        link->next = tt_keep(head);
        head = tt_pool_release_except(0, link);
    }
    tt_pool_release(0);
    ck_assert_int_eq(tt_bytes_in_use(), 0);
}
END_TEST

static void overspend(void *which)
{
    if (*(int *)which == 0)
        tt_charge(101);
    else if (*(int *)which == 1)
        tt_scratch(1001, 1);
    else
        tt_charge_output(11);
}

START_TEST(each_budget_runs_out)
{
    const Meter outer = tt_budget_begin((Budget){.work = 100, .memory = 1000, .output = 10});
    ck_assert_int_eq(tt_try(overspend, &_i)->kind, TT_LIMIT);
    tt_budget_end(outer);
    ck_assert_ptr_null(tt_try(overspend, &_i));
}
END_TEST

START_TEST(the_twister_gives_the_standard_stream)
{
    Twister twister = {0};
    uint32_t words[9999];
    tt_twister_seed(&twister, 5489);
    tt_twister_fill(&twister, words, TT_COUNT(words));
    ck_assert_uint_eq(tt_twister_next(&twister), 4123659995U);
    tt_twister_seed_key(&twister, (uint32_t[]){0x123, 0x234, 0x345, 0x456}, 4);
    ck_assert_uint_eq(tt_twister_next(&twister), 1067595299U);
}
END_TEST

START_TEST(unsafe_characters_are_spelt_out)
{
    ck_assert_str_eq(tt_printable("a\x1b[2J\t텐\xff\xc2\x9b\n"), "a\\x1b[2J\t텐\\xff\\x9b\n");
}
END_TEST

START_TEST(only_a_close_name_is_suggested)
{
    NearestName typo = {.wanted = "rehsape"}, stranger = {.wanted = "banana"};
    const char *names[] = {"repeat", "reshape", "shape"};
    for (size_t i = 0; i < TT_COUNT(names); i++) {
        tt_consider_name(&typo, names[i]);
        tt_consider_name(&stranger, names[i]);
    }
    ck_assert_str_eq(typo.best, "reshape");
    ck_assert_ptr_null(stranger.best);
}
END_TEST

START_TEST(korean_needs_no_installed_locale)
{
    tt_language = TT_KOREAN;
    ck_assert_str_eq(tt_translate("the code printed too much"), "코드가 너무 많이 출력했습니다");
    ck_assert_str_eq(tt_translate("not in the catalogue"), "not in the catalogue");
    tt_language = TT_ENGLISH;
}
END_TEST

TEST_SUITE(runtime)
{
    tcase_add_test(tests, a_raise_unwinds_pool_and_depth);
    tcase_add_test(tests, a_long_chain_is_freed_without_deep_recursion);
    tcase_add_loop_test(tests, each_budget_runs_out, 0, 3);
    tcase_add_test(tests, the_twister_gives_the_standard_stream);
    tcase_add_test(tests, unsafe_characters_are_spelt_out);
    tcase_add_test(tests, only_a_close_name_is_suggested);
    tcase_add_test(tests, korean_needs_no_installed_locale);
}
