#include "tui/input/reading.h"

#include <string.h>

#include "runtime/language.h"
#include "runtime/memory.h"
#include "tui/input/editor.h"

typedef struct {
    const char *text;
    const Syntax *block;
} Parsing;

static void parse(void *context)
{
    Parsing *parsing = context;
    parsing->block = py_parse(tt_arena(), py_source("<input>", parsing->text));
}

const Syntax *statements_of(const char *text)
{
    Parsing parsing = {text};
    return py_try(parse, &parsing) || parsing.block->count == 0 ? NULL : parsing.block;
}

static const Syntax *last_statement(const char *text)
{
    const Syntax *block = statements_of(text + strspn(text, " "));
    return block ? block->children[block->count - 1] : NULL;
}

/* The name of the function or method that a statement calls, or "". */
static const char *called_name(const Syntax *statement)
{
    if (!statement || statement->kind != SYNTAX_EXPRESSION || statement->children[0]->kind != SYNTAX_CALL)
        return "";
    const Syntax *callee = statement->children[0]->children[0];
    return callee->kind == SYNTAX_NAME || callee->kind == SYNTAX_ATTRIBUTE ? py_name_text(callee->name) : "";
}

static bool makes_a_view(const Syntax *node)
{
    return node->kind == SYNTAX_CALL && node->children[0]->kind == SYNTAX_ATTRIBUTE &&
           tt_is_among(
               py_name_text(node->children[0]->name),
               "detach view view_as reshape flatten t transpose permute squeeze unsqueeze narrow select "
               "diagonal");
}

/* `x.grad.zero_()` and `w.detach().sub_(g)` change a variable. In `torch.ones(2).fill_(3)` and
 * `w.detach().requires_grad_()` only the result is of any use. */
static bool changes_a_variable(const Syntax *statement)
{
    const char *name = called_name(statement);
    if (strcmp(name, "backward") == 0)
        return true;
    if (!tt_ends_with(name, "_") || tt_ends_with(name, "__"))
        return false;
    const bool writes_cells = strcmp(name, "requires_grad_") != 0;
    const Syntax *node = statement->children[0]->children[0];
    while (node->kind == SYNTAX_ATTRIBUTE || node->kind == SYNTAX_SUBSCRIPT ||
           (writes_cells && makes_a_view(node)))
        node = node->children[0];
    return node->kind == SYNTAX_NAME;
}

bool is_within_brackets(const char *text, size_t at)
{
    int depth = 0;
    for (const Token *token = py_tokenize(text); token->kind != TOKEN_END && token->span.end <= at; token++) {
        const TokenKind kind = token->kind;
        if (token->span.end > token->span.start)
            depth = token->depth + (kind == TOKEN_LEFT_PARENTHESIS || kind == TOKEN_LEFT_BRACKET ||
                                    kind == TOKEN_LEFT_BRACE);
    }
    return depth > 0;
}

Ending ending_of(const char *text)
{
    const size_t length = strlen(text);
    const char *last_line = text + start_of_line(text, length);
    if (is_blank(last_line))
        return *last_line && !is_within_brackets(text, length) ? ENDS_IN_INDENT : ENDS_IN_EMPTY_LINE;
    if (py_is_unfinished(text + strspn(text, " ")))
        return ENDS_UNFINISHED;
    const Syntax *last = last_statement(text);
    if (last && (last->kind != SYNTAX_EXPRESSION || last->op || changes_a_variable(last)))
        return ENDS_IN_CHANGE;
    return ENDS_IN_EXPRESSION;
}

bool starts_afresh(const char *code, char typed)
{
    const bool ends_in_word = *code && is_name_byte(code[strlen(code) - 1]);
    if (typed == '(' || (typed >= '0' && typed <= '9'))
        return !ends_in_word;
    return typed == '~' || is_name_byte(typed);
}

bool ends_in_print(const char *text)
{
    const char *name = called_name(last_statement(text));
    return strcmp(name, "print") == 0 || strcmp(name, "help") == 0;
}

static bool looks(const Syntax *node, bool takes_constants);

static bool all_look(const Syntax *node, int first, bool takes_constants)
{
    for (int i = first; i < node->count; i++)
        if (!looks(node->children[i], takes_constants))
            return false;
    return true;
}

static bool looks(const Syntax *node, bool takes_constants)
{
    static const char facts[] = "shape dtype device ndim requires_grad grad grad_fn is_leaf is_cuda strides";
    static const char questions[] = "size dim numel stride storage_offset is_contiguous data_ptr";
    if (node->kind == SYNTAX_ATTRIBUTE)
        return tt_is_among(py_name_text(node->name), facts) && looks(node->children[0], false);
    if (node->kind == SYNTAX_TUPLE)
        return node->count > 0 && all_look(node, 0, false);
    if (node->kind != SYNTAX_CALL)
        return node->kind == SYNTAX_NAME || (takes_constants && node->kind == SYNTAX_CONSTANT);

    const Syntax *callee = node->children[0];
    if (callee->kind == SYNTAX_ATTRIBUTE)
        return node->count == 1 && tt_is_among(py_name_text(callee->name), questions) &&
               looks(callee->children[0], false);
    if (callee->kind != SYNTAX_NAME)
        return false;
    return tt_is_among(py_name_text(callee->name), "help dir") ||
           (tt_is_among(py_name_text(callee->name), "print len type") && all_look(node, 1, node->count > 2));
}

bool is_only_looking(const char *text)
{
    const Syntax *block = statements_of(text + strspn(text, " "));
    return block && block->count == 1 && block->children[0]->kind == SYNTAX_EXPRESSION &&
           looks(block->children[0]->children[0], false);
}

const char *find_command(const char *text)
{
    const char *first = text + strspn(text, " \n");
    if (*first == ':')
        return first;
    const char *colon = strrchr(text + start_of_line(text, strlen(text)), ':');
    if (!colon || !request_for_command(tt_substring(colon + 1, strcspn(colon + 1, " "))))
        return NULL;
    /* Only where the colon cannot be Python's: after whole statements, or alone on a line. */
    const char *code = tt_substring(text, colon - text);
    if (is_within_brackets(text, colon - text))
        return NULL;
    if (is_blank(code + start_of_line(code, colon - text)))
        return colon;
    return statements_of(code) && !strchr(code + start_of_line(code, colon - text), '#') ? colon : NULL;
}

/* What Python printed becomes a comment. */
static const char *without_prompts(const char *text)
{
    Text *code = tt_text();
    for (const char *line = text; *line;) {
        const char *end = strchrnul(line, '\n'), *start = line + strspn(line, " ");
        if (tt_starts_with(start, ">>>") || tt_starts_with(start, "..."))
            line = start + 3 + (start[3] == ' ');
        else if (start < end)
            tt_append(code, "# ");
        end += *end == '\n';
        tt_append_bytes(code, line, end - line);
        line = end;
    }
    return code->bytes;
}

static void append_straightened(Text *out, const char *text, size_t length)
{
    static const struct {
        const char *typeset, *typed;
    } twins[] = {{"‘", "'"}, {"’", "'"}, {"“", "\""}, {"”", "\""}, {"−", "-"}, {"–", "-"}, {"\u00a0", " "}};
    for (const char *end = text + length; text < end;) {
        size_t i = 0;
        while (i < TT_COUNT(twins) && !tt_starts_with(text, twins[i].typeset))
            i++;
        tt_append_char(out, i < TT_COUNT(twins) ? twins[i].typed[0] : *text);
        text += i < TT_COUNT(twins) ? strlen(twins[i].typeset) : 1;
    }
}

/* Strings and comments may hold any character. */
static const char *straightened(const char *text)
{
    Text *code = tt_text();
    size_t done = 0;
    for (const Token *token = py_tokenize(text); token->kind != TOKEN_END; token++) {
        if (token->kind != TOKEN_STRING && token->kind != TOKEN_FSTRING_TEXT && token->kind != TOKEN_COMMENT)
            continue;
        append_straightened(code, text + done, token->span.start - done);
        tt_append_bytes(code, text + token->span.start, token->span.end - token->span.start);
        done = token->span.end;
    }
    append_straightened(code, text + done, strlen(text + done));
    return code->bytes;
}

Repair repair_of(const char *text)
{
    if (tt_starts_with(text + strspn(text, " \n"), ">>>"))
        return (Repair){straightened(without_prompts(text)),
                        _("`>>>` is Python's prompt, not code. Enter takes it out.")};
    const char *straight = straightened(text);
    if (strcmp(straight, text) != 0)
        return (Repair){straight, _("Python cannot read curly quotes or typeset dashes. Enter mends them.")};
    return (Repair){0};
}
