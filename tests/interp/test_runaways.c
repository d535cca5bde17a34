/* Budgets, Ctrl-C, deep recursion, cycles and failed allocations. Each test is a leak test too. */
#include <string.h>

#include "runtime/budget.h"
#include "tests/interp/programs.h"
#include "tests/support/suite.h"

static const struct {
    const char *code;
    int line; /* Where it stops, or 0 if that could be several. */
} endless[] = {
    {"while True: pass", 1},
    {"while True:\n  try:\n    while True: pass\n  except BaseException: print('caught')\n  finally: "
     "print('finally')",
     3},
    {"class M:\n  def __enter__(s): pass\n  def __exit__(s, *a): print('exit')\nwith M():\n  while 1: pass",
     5},
    {"def f():\n  while 1: yield 1\nsum(f())", 0},
    {"def f():\n  try: f()\n  except RecursionError: f()\nf()", 0},
    {"x = [0]\nfor i in x: x.append(i)", 2},
    {"x = []\nwhile 1: x = [x, x]", 2},
    {"class A:\n  def __getitem__(s, i): return 0\n1 in A()", 0},
    {"for i in range(10 ** 9): hasattr(1, str(i))", 1},
};

static Outcome run_limited(const char *code)
{
    return run_in_trouble(NULL, code,
                          &(Trouble){.budget = {.work = 20000000, .memory = 4 << 20, .output = 1000}});
}

START_TEST(nothing_catches_a_limit_or_runs_after_it)
{
    const Outcome outcome = run_limited(endless[_i].code);
    ck_assert_int_eq(outcome.failure->kind, TT_LIMIT);
    ck_assert_str_eq(outcome.output->bytes, "");
    ck_assert_int_gt(outcome.failure->frame_count, 0);
    if (endless[_i].line)
        ck_assert_int_eq(py_line_of(outcome.failure->frames[outcome.failure->frame_count - 1]),
                         endless[_i].line);
    ck_assert_str_eq(run_program(outcome.interpreter, "1 + 1").shown, "2");
}
END_TEST

static const struct {
    const char *code, *output;
} interrupted[] = {
    {"try:\n  print('go')\n  while 1: pass\nexcept BaseException: print('caught')", "go\n"},
    {"for i in [1, 2]:\n  try:\n    print('go')\n    while 1: pass\n  finally: continue", "go\n"},
    {"class M:\n  def __enter__(s): pass\n  def __exit__(s, *a): return print('exit') or True\n"
     "def key(x):\n  print('go')\n  while 1: pass\nwith M(): sorted([1], key=key)",
     "go\nexit\n"},
};

static void interrupt_after_first_line(void *context, const char *bytes, size_t size)
{
    Text *output = context;
    tt_append_bytes(output, bytes, size);
    tt_interrupt_requested = strcmp(output->bytes, "go\n") == 0;
}

START_TEST(ctrl_c_tidies_up_but_cannot_be_swallowed)
{
    Interpreter *interpreter = py_interpreter();
    interpreter->write = interrupt_after_first_line;
    const Outcome outcome = run_program(interpreter, interrupted[_i].code);
    ck_assert_int_eq(outcome.failure->kind, TT_INTERRUPT);
    ck_assert_int_gt(outcome.failure->frame_count, 0);
    ck_assert_str_eq(outcome.output->bytes, interrupted[_i].output);
}
END_TEST

static const struct {
    const char *before, *repeated, *after, *error;
} nests[] = {
    {"", "(", "1", "SyntaxError"},
    {"", "-", "1", "RecursionError"},
    {"", "not ", "1", "RecursionError"},
    {"1", "+1", "", "RecursionError"},
    {"1", "**1", "", "RecursionError"},
    {"x", ".a", "", "RecursionError"},
    {"", "lambda: ", "1", "RecursionError"},
    {"", "lambda a=", "1", "RecursionError"},
    {"", "1 if 1 else ", "1", "RecursionError"},
    {"", "print ", "1", "RecursionError"},
    {"", "f'{", "1", "SyntaxError"},
    {"f'", "{1:", "'", "SyntaxError"},
    {"if 0: pass\n", "elif 0: pass\n", "", "RecursionError"},
    {"with ", "a, ", "a: pass", "RecursionError"},
    {"[1 ", "for a in b ", "]", "SyntaxError"},
};

START_TEST(deep_source_is_an_error)
{
    Text *code = tt_text();
    tt_append(code, nests[_i].before);
    for (int i = 0; i < 20000; i++)
        tt_append(code, nests[_i].repeated);
    tt_append(code, nests[_i].after);
    ck_assert_str_eq(run_program(NULL, code->bytes).failure->type_name, nests[_i].error);
}
END_TEST

static const struct {
    const char *code, *shown;
} depths[] = {
    {"def f(): sorted([1], key=lambda x: f())\nf()", "RecursionError"},
    {"class A:\n  def __init__(s): A()\nA()", "RecursionError"},
    {"class A:\n  def __getattr__(s, n): return hasattr(s, n)\nA().x", "RecursionError"},
    {"class A: pass\nA.__call__ = A()\nA()()", "RecursionError"},
    {"class A:\n  x = property(lambda s: f'{s.x}')\nA().x", "RecursionError"},
    {"g = iter([1])\nfor i in range(5000): g = (x for x in g)\nnext(g)", "RecursionError"},
    {"t = int\nfor i in range(5000): t = (t,)\nisinstance(1, t)", "RecursionError"},
    {"e = KeyError()\ne.args = (e,)\nrepr(e)", "RecursionError"},
    {"f = len\nfor i in range(100000): f = (lambda g: lambda: g)(f)\ndel f\n1", "1"},
    {"class N: pass\nn = None\nfor i in range(100000):\n  m = N(); m.next = n; n = m\n1", "1"},
};

START_TEST(deep_calls_and_data_never_crash)
{
    const char *shown = run_program(NULL, depths[_i].code).shown;
    ck_assert_msg(tt_starts_with(shown, depths[_i].shown), "%s\n gave %s", depths[_i].code, shown);
}
END_TEST

static const char *const tangles[] = {
    "a = []; a.append(a); d = {}; d[1] = d; len(a)",
    "def f(n, *r, k=1, **o):\n  def g(): return g, n\n  return g\nf.me = f\nlen(f(1, 2, z=3)())",
    "class A:\n  def __init__(s): s.me = s.f\n  def f(s): return super().__eq__(s)\n  @property\n  def p(s): "
    "return 1\n"
    "class B(A): pass\nB().me(), B().p",
    "def g():\n  me = yield\n  yield from [me]\nx = g(); next(x); x.send(x); [c for c in 'ab' if (lambda: "
    "c)]",
    "def f():\n  try: {}[f]\n  except KeyError as e:\n    e.me = e\n    raise ValueError(1) from e\n  "
    "finally: x = 1\n"
    "try: f()\nexcept ValueError as e: kept = e\nrepr(kept)",
    "a, *b = f'{1:>{2}} {[2]!r}', *{3}, {**{4: 5}}\nprint(*b, **{'sep': '값'})",
    "[1].apend(2)",
    "x = (1,\n2",
};

/* The first, second, ... allocation fails, until the program needs no more. */
START_TEST(a_failed_allocation_leaks_nothing)
{
    const char *expected = run_program(NULL, tangles[_i]).shown;
    const PoolMark mark = tt_pool_mark();
    Trouble trouble = NO_TROUBLE;
    const int64_t in_use = tt_bytes_in_use();
    for (int64_t nth = 1; trouble.failing_allocation == 0; nth++) {
        trouble.failing_allocation = nth;
        const Outcome outcome = run_in_trouble(NULL, tangles[_i], &trouble);
        ck_assert_msg(tt_starts_with(outcome.shown, "MemoryError") || strcmp(outcome.shown, expected) == 0,
                      "allocation %lld gave %s", (long long)nth, outcome.shown);
        tt_pool_release(mark);
        ck_assert_msg(tt_bytes_in_use() == in_use, "allocation %lld leaked", (long long)nth);
    }
}
END_TEST

START_TEST(a_temporary_dies_with_its_statement)
{
    const Outcome outcome =
        run_limited("for i in range(3):\n  len([0] * 150000)\n  [len(x) for x in [[0] * 150000]]\n1");
    ck_assert_str_eq(outcome.shown, "1");
}
END_TEST

TEST_SUITE(runaways)
{
    ADD_TABLE_TEST(nothing_catches_a_limit_or_runs_after_it, endless);
    ADD_TABLE_TEST(ctrl_c_tidies_up_but_cannot_be_swallowed, interrupted);
    ADD_TABLE_TEST(deep_source_is_an_error, nests);
    ADD_TABLE_TEST(deep_calls_and_data_never_crash, depths);
    ADD_TABLE_TEST(a_failed_allocation_leaks_nothing, tangles);
    tcase_add_test(tests, a_temporary_dies_with_its_statement);
}
