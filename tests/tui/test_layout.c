#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bindings/convert.h"
#include "bindings/session.h"
#include "tests/support/suite.h"
#include "tui/display/layout.h"
#include "tui/grid.h"

static const struct {
    const char *markdown;
    int width;
    const char *shown;
} texts[] = {
    {"one **two** three\nfour", 9, "one two\nthree\nfour\n"},
    {"use `a + b` here", 8, "use\na + b\nhere\n"},
    {"텐서는 숫자의 격자입니다", 14, "텐서는 숫자의\n격자입니다\n"},
    {"가나다라마", 5, "가나\n다라\n마\n"},
    {"a\n\n- b c d\n- e\n\n3. f\n4. g", 6, "a\n\n• b c\n  d\n• e\n\n3. f\n4. g\n"},
    {"a\n```python\nif x:\n  y\n```", 20, "a\n\n    if x:\n      y\n"},
    {"a|b\n---|---\nlong|c", 20, "a      b\nlong   c\n"},
    {"<b>\033[2J", 20, "<b>\\x1b[2J\n"},
};

START_TEST(markdown_wraps_by_columns)
{
    ck_assert_str_eq(lines_text(markdown_lines(texts[_i].markdown, texts[_i].width)), texts[_i].shown);
}
END_TEST

static Tensor *tensor_of(const char *code)
{
    return py_as_tensor(py_run(torch_interpreter(true), py_compile(py_source("", code), PY_CELL)));
}

static const struct {
    const char *code;
    GridOptions options;
    const char *shown;
} grids[] = {
    {"torch.tensor(2.5)", {40, 5}, "2.5\n"},
    {"torch.zeros(2, 0)", {40, 5}, "[]\n"},
    {"torch.tensor([1., -0.25, torch.nan])", {40, 5}, "[ 1.00, -0.25,   nan]\n"},
    {"torch.tensor([1e-7, 0])", {40, 5}, "[1.0000e-07, 0.0000e+00]\n"},
    {"torch.arange(4).view(2, 2).T > 1", {40, 5}, "[[False,  True],\n [False,  True]]\n"},
    {"torch.arange(6)", {12, 2}, "[0, 1, 2,\n 3, 4, 5]\n"},
    {"torch.arange(100)", {24, 1, 50}, "[..., 49, 50, 51, ...]\nonly [49:52]\n"},
    {"torch.arange(20).view(10, 2)", {40, 4, 11}, "[...,\n [ 8,  9],\n [10, 11],\n ...]\nonly [4:6, :]\n"},
    {"torch.arange(24).view(3, 2, 2, 2)", {40, 3, 23}, "[[20, 21],\n [22, 23]]\nonly [2, 1, :, :]\n"},
};

START_TEST(a_grid_folds_around_its_focus)
{
    ck_assert_str_eq(lines_text(grid_lines(tensor_of(grids[_i].code), grids[_i].options)), grids[_i].shown);
}
END_TEST

START_TEST(cells_that_differ_look_different)
{
    const GridOptions options = {40, 5, 1, (bool[]){false, true},
                                 .twin = tensor_of("torch.tensor([1., 2.])")};
    ck_assert_str_eq(lines_text(grid_lines(tensor_of("torch.tensor([1., 2.00002])"), options)),
                     "[1.00000 , 2.00002*]\n");
}
END_TEST

static const struct {
    int width, height;
    Language language;
    bool is_ascii;
} screens[] = {{80, 24}, {80, 24, TT_KOREAN}, {40, 10, TT_KOREAN, true}, {57, 13}, {200, 60, TT_KOREAN}};

static void expect_full_screen(Tutor *tutor, int width, int height)
{
    const PoolMark mark = tt_pool_mark();
    const Screen screen = lay_out(tutor, width, height);
    bool is_right =
        screen.lines->count == height && screen.cursor_row < height - 2 && screen.cursor_column < width - 1;
    for (int i = 0; i < screen.lines->count; i++)
        is_right &= screen.lines->items[i].width == width;
    ck_assert_msg(is_right, "%.3000s", lines_text(screen.lines));
    tt_pool_release(mark);
}

static void remove_data_folder(void *folder)
{
    char path[100];
    snprintf(path, sizeof path, "%s/tensortutor/progress.sqlite", (char *)folder);
    unlink(path);
    rmdir(dirname(path));
    rmdir(folder);
}

static Tutor *new_learner(const char *id)
{
    char *folder = mkdtemp(tt_format("/tmp/tensortutor-test-XXXXXX"));
    setenv("XDG_DATA_HOME", folder, 1);
    tt_defer(remove_data_folder, folder);
    return tutor_start("tests/tui/lesson.json", id, false);
}

static void enter(Tutor *tutor, const char *input)
{
    tutor_handle(tutor, REQUEST_CANCEL, NULL);
    tutor_handle(tutor, REQUEST_PASTE, input);
    tutor_handle(tutor, REQUEST_ENTER, NULL);
}

static const char *const risky_inputs[] = {"x.view(3, 2)", "x",       ":play",      ":skip",
                                           ":prev",        ":find x", ":help view", ":answer"};

START_TEST(the_tutor_goes_on_wherever_memory_runs_out)
{
    Tutor *tutor = new_learner("swap");
    for (int64_t nth = 1, unused = 0; unused == 0; nth++) {
        enter(tutor, ":go swap");
        tt_fail_allocation(nth);
        enter(tutor, risky_inputs[_i]);
        unused = tt_fail_allocation(0);
        expect_full_screen(tutor, 80, 24);
    }
    enter(tutor, ":go swap");
    enter(tutor, "x.T");
    ck_assert(tutor->visit.has_passed);
}
END_TEST

START_TEST(every_screen_fills_the_terminal_exactly)
{
    static const char *const inputs[] = {
        "",           ":skip", "x.view(3, 2)", ":why",      ":why",     ":why",
        "x.nothing",  "x",     ":hint",        ":answer",   "x.T",      ":help",
        ":help view", ":map",  ":find t",      ":go guess", "1",        ":answer",
        ":go pick",   "2",     ":go big",      "cube",      "cube + 1", "print('가' * 9999)",
        ":play",      "cube",  "1 / 0",        ":reset",    ":review",  "[가나다, ",
    };

    tt_language = screens[_i].language;
    lines_are_ascii = screens[_i].is_ascii;
    Tutor *tutor = new_learner(NULL);
    for (size_t i = 0; i < TT_COUNT(inputs); i++) {
        tutor_handle(tutor, REQUEST_PASTE, inputs[i]);
        expect_full_screen(tutor, screens[_i].width, screens[_i].height);
        tutor_handle(tutor, REQUEST_ENTER, NULL);
        expect_full_screen(tutor, screens[_i].width, screens[_i].height);
    }
    tt_language = TT_ENGLISH;
    lines_are_ascii = false;
}
END_TEST

TEST_SUITE(layout)
{
    ADD_TABLE_TEST(markdown_wraps_by_columns, texts);
    ADD_TABLE_TEST(a_grid_folds_around_its_focus, grids);
    tcase_add_test(tests, cells_that_differ_look_different);
    ADD_TABLE_TEST(the_tutor_goes_on_wherever_memory_runs_out, risky_inputs);
    ADD_TABLE_TEST(every_screen_fills_the_terminal_exactly, screens);
}
