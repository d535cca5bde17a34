/* The tokens and the tree, as the tutor and the grader use them. */
#include <string.h>

#include "interp/syntax.h"
#include "tests/interp/programs.h"
#include "tests/support/suite.h"

static const struct {
    const char *text;
    bool is_unfinished;
} inputs[] = {
    {"", false},
    {"x = 1", false},
    {"x = (1,", true},
    {"x = (1,\n", true},
    {"x = (1,\n2)", false},
    {"x = (1]", false},
    {"s = '''a\n", true},
    {"s = 'a", false},
    {"x = 1 + \\", true},
    {"for i in x:", true},
    {"for i in x:  # each", true},
    {"for i in x:\n  y = i", true},
    {"for i in x:\n  y = i\n", false},
    {"for i in x:\n  y = i\n  ", false},
    {"for i in x:\n  y = i\ny", false},
    {"for i in x: print(i)", false},
    {"if a:\n  b\nelse:", true},
    {"@decorator", true},
    {"x:", false},
};

START_TEST(a_prompt_knows_when_to_wait)
{
    ck_assert_msg(py_is_unfinished(inputs[_i].text) == inputs[_i].is_unfinished, "%s", inputs[_i].text);
}
END_TEST

static const struct {
    const char *text, *pieces;
} lines[] = {
    {"x.sum(0)  # 합", "x|.|sum|(|0|)|# 합|"},
    {"f'a{x!r:>{w}}b'", "f'|a|{|x|!|r|:|>|{|w|}|}|b|'|"},
    {"a “b” 1.5e3 'open", "a|ERROR“|b|ERROR”|1.5e3|ERROR'open|"},
    {") \xff if", "ERROR)|ERROR\xff|if|"},
};

START_TEST(tokens_go_on_after_a_fault)
{
    Text *pieces = tt_text();
    for (const Token *token = py_tokenize(lines[_i].text); token->kind != TOKEN_END; token++)
        if (token->span.end > token->span.start)
            tt_appendf(pieces, "%s%.*s|", token->kind == TOKEN_ERROR ? "ERROR" : "",
                       (int)(token->span.end - token->span.start), lines[_i].text + token->span.start);
    ck_assert_str_eq(pieces->bytes, lines[_i].pieces);
}
END_TEST

static const char sample[] = "@d\nclass A(B):\n\tdef f(s, /, a=-1e3, *r, k: int = 0x1F, **o) -> 값:\n"
                             "\t\twith (m as t, n): x[1:, ...] += f'''{a!r:>{k}}{{\\n''' r'\\'' \\\n 'b'\n"
                             "\t\ttry: yield from {i: j for i in r if not i}\n\t\tfinally: del x.y # end\n";

static void compile_text(void *text)
{
    py_compile(py_source("cut.py", text), PY_SCRIPT);
}

START_TEST(text_that_is_cut_anywhere_is_read_safely)
{
    for (size_t size = 0; size < sizeof sample; size++) {
        char *text = tt_substring(sample, size);
        uint32_t reached = 0;
        for (const Token *token = py_tokenize(text); token->kind != TOKEN_END; reached = token++->span.end)
            ck_assert(reached <= token->span.start && token->span.start <= token->span.end &&
                      token->span.end <= size);
        const Failure *failure = py_try(compile_text, text);
        if (failure) {
            ck_assert(failure->kind == TT_SYNTAX_ERROR || failure->kind == TT_INDENTATION_ERROR);
            py_append_traceback(tt_text(), failure);
        }
    }
}
END_TEST

START_TEST(every_node_knows_its_text)
{
    const Source *source = py_source("tree.py", "if a:\n    b = 1\n\n# note\n(x + 1).view(-1, dim=2); c\n");
    const Syntax *block = py_parse(tt_arena(), source);
    ck_assert_int_eq(block->count, 3);
    ck_assert_str_eq(text_at((Place){source, block->children[0]->span}), "if a:\n    b = 1");

    const Syntax *call = block->children[1]->children[0];
    ck_assert_int_eq(call->kind, SYNTAX_CALL);
    ck_assert_str_eq(text_at((Place){source, call->span}), "(x + 1).view(-1, dim=2)");
    ck_assert_str_eq(text_at((Place){source, call->children[0]->children[0]->span}), "x + 1");
    ck_assert_ptr_eq(call->children[2]->name, py_name("dim"));
}
END_TEST

TEST_SUITE(syntax)
{
    ADD_TABLE_TEST(a_prompt_knows_when_to_wait, inputs);
    ADD_TABLE_TEST(tokens_go_on_after_a_fault, lines);
    tcase_add_test(tests, text_that_is_cut_anywhere_is_read_safely);
    tcase_add_test(tests, every_node_knows_its_text);
}
