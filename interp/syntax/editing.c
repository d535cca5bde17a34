/* What an editor or a prompt asks about code that is still being typed. */
#include <string.h>

#include "interp/syntax/lexer.h"

const Token *py_tokenize(const char *text)
{
    return py_lex(py_source("", text), true)->items;
}

bool py_is_unfinished(const char *text)
{
    const Tokens *tokens = py_lex(py_source("", text), false);
    if (tokens->flaw.kind)
        return tokens->flaw.wants_more;

    const char *last_break = strrchr(text, '\n');
    if (last_break && !last_break[strspn(last_break, " \t\r\n")])
        return false;

    /* The last logical line decides: it is indented, opens a block or lacks its body. */
    int indents = 0;
    bool in_block = false;
    const Token *first = NULL;
    for (const Token *token = tokens->items; token->kind != TOKEN_END; token++) {
        if (token->kind == TOKEN_INDENT || token->kind == TOKEN_DEDENT) {
            indents += token->kind == TOKEN_INDENT ? 1 : -1;
        } else if (token->kind == TOKEN_NEWLINE && first) {
            const bool has_colon = token[-1].kind == TOKEN_COLON && py_is_keyword(first->kind);
            const bool is_continued = first->kind == TOKEN_AT || first->kind == TOKEN_TRY;
            in_block = (indents > 0 && in_block) || has_colon || is_continued;
            first = NULL;
        } else if (!first) {
            first = token;
        }
    }
    return in_block;
}
