#include "interp/syntax/lexer.h"

#include <ctype.h>
#include <string.h>
#include <utf8proc.h>

#include "runtime/budget.h"
#include "runtime/memory.h"

enum { MAX_BRACKETS = 200, MAX_INDENTS = 100, TAB_SIZE = 8, TOKEN_WORK = 50, FIRST_CAPACITY = 48 };

/* Measured twice, since a comparison must not depend on the width of a tab. */
typedef struct {
    size_t columns, characters;
} Indent;

typedef struct {
    const Source *source;
    const char *cursor;
    Tokens *tokens;
    bool with_comments;
    const Opening *fstring; /* The innermost one whose field is being read. */
    int bracket_count, indent_count;
    const char *brackets[MAX_BRACKETS];
    Indent indents[MAX_INDENTS];
} Lexer;

typedef struct {
    char text[9];
    unsigned char size;
    unsigned char kind;
} Spelling;

static const Spelling keywords[] = {
#define KEYWORD(name, spelling) {spelling, sizeof spelling - 1, TOKEN_##name},
#define PUNCTUATION(name, spelling)
#include "interp/syntax/tokens.def"
#undef KEYWORD
#undef PUNCTUATION
};

static const Spelling punctuation[] = {
#define KEYWORD(name, spelling)
#define PUNCTUATION(name, spelling) {spelling, sizeof spelling - 1, TOKEN_##name},
#include "interp/syntax/tokens.def"
#undef KEYWORD
#undef PUNCTUATION
};

static void read_token(Lexer *lexer);

static Span span_from(const Lexer *lexer, const char *start)
{
    return (Span){(uint32_t)(start - lexer->source->text), (uint32_t)(lexer->cursor - lexer->source->text)};
}

static void add_token(Lexer *lexer, TokenKind kind, const char *start)
{
    Tokens *tokens = lexer->tokens;
    tt_charge(TOKEN_WORK + (lexer->cursor - start));
    if (tokens->count == tokens->capacity)
        tokens->items =
            tt_grow(tokens->items, &tokens->capacity, tokens->count + FIRST_CAPACITY, sizeof(Token));
    tokens->items[tokens->count++] = (Token){kind, lexer->bracket_count, span_from(lexer, start)};
}

/* Only the first flaw is ever reported, so only its line is worth counting. */
static int line_at(const Lexer *lexer, const char *position)
{
    const uint32_t offset = (uint32_t)(position - lexer->source->text);
    return lexer->tokens->flaw.kind ? 0 : py_line_of((Place){lexer->source, {offset, offset}});
}

/* Adds an error token. The flaw points at its first character unless it says otherwise. */
static void add_flaw(Lexer *lexer, const char *start, Flaw flaw)
{
    add_token(lexer, TOKEN_ERROR, start);
    if (lexer->tokens->flaw.kind)
        return;
    if (!flaw.span.end)
        flaw.span = (Span){span_from(lexer, start).start, span_from(lexer, start).start + 1};
    lexer->tokens->flaw = flaw;
}

static void add_error(Lexer *lexer, const char *start, const char *message)
{
    add_flaw(lexer, start,
             (Flaw){lexer->fstring ? FLAW_LAYOUT : FLAW_PLAIN, TT_SYNTAX_ERROR, .message = message});
}

static void add_layout_error(Lexer *lexer, const char *start, ErrorKind error, const char *message)
{
    add_flaw(lexer, start, (Flaw){FLAW_LAYOUT, error, .message = message});
}

/* Names */

static bool is_ascii_name_part(char c)
{
    return (unsigned)((c | 0x20) - 'a') < 26 || (unsigned)(c - '0') < 10 || c == '_';
}

static int decode(const char *text, utf8proc_int32_t *code)
{
    return (int)utf8proc_iterate((const utf8proc_uint8_t *)text, -1, code);
}

/* The size of the non-ASCII character here if a name may have it, or else 0. */
static int letter_size(const char *text, bool is_first)
{
    utf8proc_int32_t code;
    const int size = decode(text, &code);
    if (size < 2)
        return 0;
    const utf8proc_category_t category = utf8proc_category(code);
    if ((category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO) ||
        category == UTF8PROC_CATEGORY_NL)
        return size;
    const bool continues = category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_MC ||
                           category == UTF8PROC_CATEGORY_ND || category == UTF8PROC_CATEGORY_PC;
    return continues && !is_first ? size : 0;
}

static void skip_name(Lexer *lexer)
{
    for (int size = 1; size; lexer->cursor += size)
        size = *lexer->cursor & 0x80 ? letter_size(lexer->cursor, false) : is_ascii_name_part(*lexer->cursor);
}

static TokenKind kind_of_word(const char *start, size_t size)
{
    for (size_t i = 0; size > 1 && i < TT_COUNT(keywords); i++)
        if (keywords[i].text[0] == *start && keywords[i].size == size &&
            !memcmp(keywords[i].text, start, size))
            return keywords[i].kind;
    return TOKEN_NAME;
}

static void read_stray_character(Lexer *lexer)
{
    const char *start = lexer->cursor;
    utf8proc_int32_t code;
    const int size = decode(start, &code);
    lexer->cursor += size > 0 ? size : 1;
    const utf8proc_category_t category = utf8proc_category(code);
    if (category == UTF8PROC_CATEGORY_CN || category >= UTF8PROC_CATEGORY_ZS)
        add_error(lexer, start, tt_format("invalid non-printable character U+%04X", code));
    else if (size == 1)
        add_layout_error(lexer, start, TT_SYNTAX_ERROR, "invalid syntax");
    else
        add_error(lexer, start, tt_format("invalid character '%.*s' (U+%04X)", size, start, code));
}

/* Numbers */

/* False unless there are digits, with single underscores between them. */
static bool skip_digits(Lexer *lexer, const char *digits)
{
    for (;; lexer->cursor++) {
        const size_t run = strspn(lexer->cursor, digits);
        lexer->cursor += run;
        if (run == 0 || *lexer->cursor != '_')
            return run > 0;
    }
}

static bool skip_decimal(Lexer *lexer)
{
    static const char digits[] = "0123456789";
    if (*lexer->cursor != '.' && !skip_digits(lexer, digits))
        return false;
    if (*lexer->cursor == '.' && isdigit((unsigned char)*++lexer->cursor) && !skip_digits(lexer, digits))
        return false;
    if ((*lexer->cursor | 0x20) == 'e') {
        const char *exponent = lexer->cursor + 1 + (lexer->cursor[1] == '+' || lexer->cursor[1] == '-');
        if (isdigit((unsigned char)*exponent)) {
            lexer->cursor = exponent;
            if (!skip_digits(lexer, digits))
                return false;
        }
    }
    lexer->cursor += (*lexer->cursor | 0x20) == 'j';
    return true;
}

/* Python still takes `1if x else 2`. */
static bool number_may_end(Lexer *lexer)
{
    const char *end = lexer->cursor;
    if (!is_ascii_name_part(*end))
        return true;
    skip_name(lexer);
    const bool keyword_follows = kind_of_word(end, (size_t)(lexer->cursor - end)) >= TOKEN_AND;
    lexer->cursor = end;
    return keyword_follows;
}

static void read_number(Lexer *lexer)
{
    static const struct {
        char letter;
        const char *name, *digits;
    } bases[] = {
        {'x', "hexadecimal", "0123456789abcdefABCDEF"}, {'o', "octal", "01234567"}, {'b', "binary", "01"}};
    const char *start = lexer->cursor, *base_name = NULL;
    bool valid = false;
    for (size_t i = 0; *start == '0' && i < TT_COUNT(bases); i++) {
        if ((start[1] | 0x20) == bases[i].letter) {
            base_name = bases[i].name;
            lexer->cursor += start[2] == '_' ? 3 : 2;
            valid = skip_digits(lexer, bases[i].digits);
        }
    }
    if (!base_name)
        valid = skip_decimal(lexer);

    const size_t size = (size_t)(lexer->cursor - start);
    if (base_name && isdigit((unsigned char)*lexer->cursor)) {
        const char digit = *lexer->cursor++;
        add_error(lexer, start, tt_format("invalid digit '%c' in %s literal", digit, base_name));
    } else if (!valid || !number_may_end(lexer)) {
        add_error(lexer, start, tt_format("invalid %s literal", base_name ? base_name : "decimal"));
    } else if (*start == '0' && strspn(start, "0123456789_") == size && strspn(start, "0_") < size) {
        add_error(lexer, start,
                  "leading zeros in decimal integer literals are not permitted; use an 0o prefix for octal "
                  "integers");
    } else {
        add_token(lexer, TOKEN_NUMBER, start);
    }
}

/* Brackets and other punctuation */

static void close_bracket(Lexer *lexer, TokenKind kind, const char *start)
{
    if (lexer->bracket_count == 0) {
        add_error(lexer, start, tt_format("unmatched '%c'", *start));
        return;
    }
    const char *opening = lexer->brackets[--lexer->bracket_count];
    if (*opening == (*start == ')' ? '(' : *start == ']' ? '[' : '{')) {
        add_token(lexer, kind, start);
        return;
    }
    const int line = line_at(lexer, opening);
    add_error(lexer, start,
              tt_format("closing parenthesis '%c' does not match opening parenthesis '%c'%s", *start,
                        *opening, line == line_at(lexer, start) ? "" : tt_format(" on line %d", line)));
}

static void read_punctuation(Lexer *lexer)
{
    const char *start = lexer->cursor;
    const Spelling *found = punctuation, *end = punctuation + TT_COUNT(punctuation);
    while (found < end &&
           (found->text[0] != *start || (found->size > 1 && strncmp(found->text, start, found->size) != 0)))
        found++;
    if (found == end) {
        read_stray_character(lexer);
        return;
    }
    lexer->cursor += found->size;
    const bool opens = *start == '(' || *start == '[' || *start == '{';
    if (*start == ')' || *start == ']' || *start == '}') {
        close_bracket(lexer, found->kind, start);
    } else if (opens && lexer->bracket_count == MAX_BRACKETS) {
        add_error(lexer, start, "too many nested parentheses");
    } else {
        add_token(lexer, found->kind, start);
        if (opens)
            lexer->brackets[lexer->bracket_count++] = start;
    }
}

/* White space */

static void read_comment(Lexer *lexer)
{
    const char *start = lexer->cursor;
    lexer->cursor += strcspn(start, "\n");
    if (lexer->with_comments)
        add_token(lexer, TOKEN_COMMENT, start);
}

static void read_continuation(Lexer *lexer)
{
    const char *start = lexer->cursor++;
    lexer->cursor += *lexer->cursor == '\r';
    const bool ends_line = *lexer->cursor == '\n';
    lexer->cursor += ends_line;
    if (!*lexer->cursor)
        add_flaw(lexer, start,
                 (Flaw){FLAW_LAYOUT, TT_SYNTAX_ERROR, .message = "unexpected EOF while parsing",
                        .wants_more = true});
    else if (!ends_line)
        add_layout_error(lexer, start, TT_SYNTAX_ERROR,
                         "unexpected character after line continuation character");
}

/* Stops at a token, or at the end of the logical line. */
static void skip_space(Lexer *lexer)
{
    for (;;) {
        const char c = *lexer->cursor;
        if (c == ' ' || c == '\t' || c == '\r' || c == '\f' || (c == '\n' && lexer->bracket_count > 0))
            lexer->cursor++;
        else if (c == '#')
            read_comment(lexer);
        else if (c == '\\')
            read_continuation(lexer);
        else
            return;
    }
}

static void change_indent(Lexer *lexer, Indent indent)
{
    const char *here = lexer->cursor;
    const Indent *outer = &lexer->indents[lexer->indent_count - 1];
    const bool deepens = indent.columns > outer->columns;
    while (indent.columns < outer->columns)
        outer--;

    if (!deepens && indent.columns != outer->columns) {
        add_layout_error(lexer, here, TT_INDENTATION_ERROR,
                         "unindent does not match any outer indentation level");
    } else if (deepens ? indent.characters <= outer->characters : indent.characters != outer->characters) {
        add_layout_error(lexer, here, TT_TAB_ERROR, "inconsistent use of tabs and spaces in indentation");
    } else if (deepens && lexer->indent_count == MAX_INDENTS) {
        add_layout_error(lexer, here, TT_INDENTATION_ERROR, "too many levels of indentation");
    } else if (deepens) {
        lexer->indents[lexer->indent_count++] = indent;
        add_token(lexer, TOKEN_INDENT, here);
    }
    for (; !deepens && &lexer->indents[lexer->indent_count - 1] > outer; lexer->indent_count--)
        add_token(lexer, TOKEN_DEDENT, here);
}

static Indent measure_indent(Lexer *lexer)
{
    Indent indent = {0};
    for (; *lexer->cursor == ' ' || *lexer->cursor == '\t'; lexer->cursor++, indent.characters++)
        indent.columns += *lexer->cursor == ' ' ? 1 : TAB_SIZE - indent.columns % TAB_SIZE;
    return indent;
}

/* Strings */

bool py_read_opening(const char *text, Opening *opening)
{
    *opening = (Opening){0};
    const char *cursor = text;
    for (; *cursor != '\'' && *cursor != '"'; cursor++) {
        const char letter = *cursor | 0x20;
        const bool has_sort = opening->is_bytes || opening->is_formatted;
        if (letter == 'r' && !opening->is_raw)
            opening->is_raw = true;
        else if (letter == 'b' && !has_sort)
            opening->is_bytes = true;
        else if (letter == 'f' && !has_sort)
            opening->is_formatted = true;
        else if (letter != 'u' || cursor > text || (cursor[1] != '\'' && cursor[1] != '"'))
            return false;
    }
    opening->prefix_size = (int)(cursor - text);
    opening->quote = *cursor;
    opening->quote_size = cursor[1] == *cursor && cursor[2] == *cursor ? 3 : 1;
    return true;
}

static bool at_closing_quote(const char *cursor, const Opening *opening)
{
    return *cursor == opening->quote &&
           (opening->quote_size == 1 || (cursor[1] == *cursor && cursor[2] == *cursor));
}

/* Stops at the closing quote, where that is overdue, or at a brace of an f-string that is not doubled. */
static void skip_string_text(Lexer *lexer, const Opening *opening, bool braces_double)
{
    const char *cursor = lexer->cursor;
    while (*cursor && !at_closing_quote(cursor, opening) && (*cursor != '\n' || opening->quote_size == 3)) {
        if (opening->is_formatted && (*cursor == '{' || *cursor == '}')) {
            if (!braces_double || cursor[1] != *cursor)
                break;
            cursor++;
        } else if (*cursor == '\\' && cursor[1] && cursor[1] != '{' && cursor[1] != '}') {
            cursor += cursor[1] == '\r' && cursor[2] == '\n' ? 2 : 1;
        }
        cursor++;
    }
    lexer->cursor = cursor;
}

static void add_unterminated(Lexer *lexer, const Opening *opening, const char *string_start,
                             const char *start)
{
    const Opening *outer = lexer->fstring;
    if (outer && outer->quote == opening->quote && outer->quote_size == opening->quote_size) {
        add_error(lexer, start, "f-string: expecting '}'");
        return;
    }
    const bool is_triple = opening->quote_size == 3;
    const char *message =
        tt_format("unterminated %s%sstring literal (detected at line %d)", is_triple ? "triple-quoted " : "",
                  opening->is_formatted ? "f-" : "", line_at(lexer, lexer->cursor - 1));
    const uint32_t offset = span_from(lexer, string_start).start;
    add_flaw(lexer, start,
             (Flaw){FLAW_PLAIN,
                    TT_SYNTAX_ERROR,
                    {offset, offset + 1},
                    message,
                    is_triple || lexer->cursor[-1] == '\\'});
}

static bool read_fstring_text(Lexer *lexer, const Opening *opening, bool is_specification);

/* Reads from a field's opening brace up to its colon or closing brace. */
static void read_field_expression(Lexer *lexer)
{
    const int depth = lexer->bracket_count + 1;
    read_punctuation(lexer);
    while (lexer->bracket_count >= depth) {
        skip_space(lexer);
        const char c = *lexer->cursor;
        if (!c || (lexer->bracket_count == depth && (c == ':' || c == '}')))
            return;
        read_token(lexer);
        if (lexer->tokens->items[lexer->tokens->count - 1].kind == TOKEN_ERROR)
            return;
    }
}

/* False if it is broken. */
static bool read_field(Lexer *lexer, const Opening *opening)
{
    const Opening *outer = lexer->fstring;
    const int depth = lexer->bracket_count;
    lexer->fstring = opening;
    read_field_expression(lexer);
    bool whole = lexer->bracket_count == depth + 1;
    if (whole && *lexer->cursor == ':') {
        add_token(lexer, TOKEN_COLON, lexer->cursor++);
        whole = read_fstring_text(lexer, opening, true);
    }
    whole = whole && *lexer->cursor == '}';
    if (whole)
        read_punctuation(lexer);
    else
        add_error(lexer, lexer->cursor, "f-string: expecting '}'");
    lexer->bracket_count = depth;
    lexer->fstring = outer;
    return whole;
}

static bool read_fstring_text(Lexer *lexer, const Opening *opening, bool is_specification)
{
    for (;;) {
        const char *start = lexer->cursor;
        skip_string_text(lexer, opening, !is_specification);
        if (lexer->cursor > start)
            add_token(lexer, TOKEN_FSTRING_TEXT, start);
        if (*lexer->cursor == '}' && !is_specification)
            add_error(lexer, lexer->cursor++, "f-string: single '}' is not allowed");
        else if (*lexer->cursor != '{')
            return true;
        else if (!read_field(lexer, opening))
            return false;
    }
}

static void read_string(Lexer *lexer, const Opening *opening)
{
    const char *const string_start = lexer->cursor;
    lexer->cursor += opening->prefix_size + opening->quote_size;
    if (opening->is_formatted) {
        add_token(lexer, TOKEN_FSTRING_START, string_start);
        if (!read_fstring_text(lexer, opening, false))
            return;
    } else {
        skip_string_text(lexer, opening, false);
    }
    const char *start = opening->is_formatted ? lexer->cursor : string_start;
    if (!at_closing_quote(lexer->cursor, opening)) {
        add_unterminated(lexer, opening, string_start, start);
        return;
    }
    lexer->cursor += opening->quote_size;
    add_token(lexer, opening->is_formatted ? TOKEN_FSTRING_END : TOKEN_STRING, start);
}

/* Lines */

static void read_token(Lexer *lexer)
{
    const char *start = lexer->cursor;
    Opening opening;
    if (isdigit((unsigned char)start[*start == '.'])) {
        read_number(lexer);
    } else if (py_read_opening(start, &opening)) {
        read_string(lexer, &opening);
    } else if (is_ascii_name_part(*start) || (*start & 0x80 && letter_size(start, true))) {
        skip_name(lexer);
        add_token(lexer, kind_of_word(start, (size_t)(lexer->cursor - start)), start);
    } else {
        read_punctuation(lexer);
    }
}

static void read_logical_line(Lexer *lexer)
{
    const Indent indent = measure_indent(lexer);
    skip_space(lexer);
    if (!*lexer->cursor || *lexer->cursor == '\n')
        return;
    change_indent(lexer, indent);
    while (*lexer->cursor && *lexer->cursor != '\n') {
        read_token(lexer);
        skip_space(lexer);
    }
    if (lexer->bracket_count > 0) {
        const char *bracket = lexer->brackets[lexer->bracket_count - 1];
        const uint32_t offset = span_from(lexer, bracket).start;
        const char *message = tt_format("'%c' was never closed", *bracket);
        add_flaw(lexer, lexer->cursor,
                 (Flaw){FLAW_UNCLOSED, TT_SYNTAX_ERROR, {offset, offset + 1}, message, true});
    }
    add_token(lexer, TOKEN_NEWLINE, lexer->cursor);
}

static void finalize_tokens(void *object)
{
    tt_free(((Tokens *)object)->items);
}

Tokens *py_lex(const Source *source, bool with_comments)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    Lexer lexer; /* Its stacks are too large to zero for every one-liner. */
    memset(&lexer, 0, offsetof(Lexer, brackets));
    lexer.source = source;
    lexer.cursor =
        source->text + (tt_starts_with(source->text, byte_order_mark) ? strlen(byte_order_mark) : 0);
    lexer.tokens = tt_new(sizeof(Tokens), finalize_tokens);
    lexer.with_comments = with_comments;
    lexer.indents[lexer.indent_count++] = (Indent){0};

    for (; *lexer.cursor; lexer.cursor += *lexer.cursor == '\n')
        read_logical_line(&lexer);
    change_indent(&lexer, (Indent){0});
    add_token(&lexer, TOKEN_END, lexer.cursor);
    return lexer.tokens;
}
