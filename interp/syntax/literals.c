/* Numbers, strings and f-strings. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#include "interp/syntax/parser.h"
#include "interp/types/complex.h"

enum { SAFE_DIGITS = 18, LONGEST_SHARED_STRING = 20, LAST_CODE_POINT = 0x10FFFF };

void (*py_warn_of_syntax)(Place place, const char *message);

static Syntax *finish_constant(Parser *parser, Start start, Value value)
{
    Syntax *node = parser_finish(parser, start, SYNTAX_CONSTANT);
    node->value = value;
    if (value.tag == PY_OBJECT)
        tt_arena_keep(parser->arena, value.object);
    return node;
}

static Value number_value(const char *text, size_t size)
{
    int64_t integer = 0;
    size_t used = 0;
    for (; used < size && used < SAFE_DIGITS && isdigit((unsigned char)text[used]); used++)
        integer = integer * 10 + (text[used] - '0');
    if (used == size)
        return py_int(integer);

    char *digits = tt_scratch_zeroed(size + 1, 1), *end = digits;
    for (size_t i = 0; i < size; i++)
        if (text[i] != '_')
            *end++ = (char)tolower((unsigned char)text[i]);
    const int base = digits[1] == 'x' ? 16 : digits[1] == 'o' ? 8 : digits[1] == 'b' ? 2 : 10;
    if (base != 10)
        return py_int_from_digits(digits + 2, base);
    return strpbrk(digits, ".e") ? py_float(strtod(digits, NULL)) : py_int_from_digits(digits, base);
}

Syntax *parse_number(Parser *parser)
{
    const Start start = parser_start(parser);
    const Span span = parser->token++->span;
    const char *text = parser->source->text;
    const bool is_imaginary = (text[span.end - 1] | 0x20) == 'j';
    const Value value = number_value(text + span.start, span.end - span.start - is_imaginary);
    return finish_constant(parser, start, is_imaginary ? py_complex(0, py_as_double(value)) : value);
}

/* Adjacent string literals, as they are joined. */
typedef struct {
    Parser *parser;
    Text *text; /* What has been read since the last field. */
    const char *unsupported;
    const Token *warned_of; /* Python names only the first unknown escape of each literal. */
} Joined;

static void append_code_point(Joined *joined, long code)
{
    utf8proc_uint8_t bytes[4];
    if (!utf8proc_codepoint_valid((utf8proc_int32_t)code))
        joined->unsupported = "surrogate characters";
    else
        tt_append_bytes(joined->text, (char *)bytes,
                        (size_t)utf8proc_encode_char((utf8proc_int32_t)code, bytes));
}

/* `escape` is at the backslash of \x, \u or \U. Returns where the text goes on. */
static const char *read_hexadecimal_escape(Joined *joined, const char *escape, const char *body)
{
    const int wanted = escape[1] == 'x' ? 2 : escape[1] == 'u' ? 4 : 8;
    char digits[9] = "";
    int count = 0;
    for (; count < wanted && isxdigit((unsigned char)escape[2 + count]); count++)
        digits[count] = escape[2 + count];
    const long code = strtol(digits, NULL, 16);
    if (count < wanted || code > LAST_CODE_POINT)
        parser_fail(joined->parser, joined->parser->token->span,
                    "(unicode error) 'unicodeescape' codec can't decode bytes in position %td-%td: %s",
                    escape - body, escape - body + 1 + count,
                    count < wanted ? tt_format("truncated \\%c%.*s escape", escape[1], wanted, "XXXXXXXX")
                                   : "illegal Unicode character");
    append_code_point(joined, code);
    return escape + 2 + count;
}

static void warn_of_escape(Joined *joined, const char *escape)
{
    const Parser *parser = joined->parser;
    if (!py_warn_of_syntax || joined->warned_of == parser->token || !isascii(escape[1]))
        return;
    joined->warned_of = parser->token;
    const uint32_t offset = (uint32_t)(escape - parser->source->text);
    py_warn_of_syntax((Place){parser->source, {offset, offset}},
                      tt_format("invalid escape sequence '%.2s'", escape));
}

static const char *read_escape(Joined *joined, const char *escape, const char *body)
{
    static const char letters[] = "\\'\"abfnrtv", meanings[] = "\\'\"\a\b\f\n\r\t\v";
    const char *cursor = escape + 1, *letter = strchr(letters, *cursor);
    if (letter) {
        tt_append_char(joined->text, meanings[letter - letters]);
        return cursor + 1;
    }
    if (*cursor == '\n' || *cursor == '\r')
        return cursor + 1 + (cursor[0] == '\r' && cursor[1] == '\n');
    if (strchr("xuU", *cursor))
        return read_hexadecimal_escape(joined, escape, body);
    if (*cursor == 'N')
        joined->unsupported = "\\N{...} escapes";
    else if (*cursor < '0' || *cursor > '7')
        warn_of_escape(joined, escape);

    long code = 0;
    while (cursor < escape + 4 && *cursor >= '0' && *cursor <= '7')
        code = code * 8 + (*cursor++ - '0');
    append_code_point(joined, cursor > escape + 1 ? code : '\\');
    return cursor;
}

/* Reads the next token, a string or an f-string's text, leaving out what stands at its edges. */
static void read_text(Joined *joined, const Opening *opening, int before, int after)
{
    Parser *parser = joined->parser;
    const char *body = parser->source->text + parser->token->span.start + before;
    const char *end = parser->source->text + parser->token->span.end - after;
    for (const char *cursor = body; cursor < end;) {
        if (*cursor == '\\' && !opening->is_raw && !opening->is_bytes) {
            cursor = read_escape(joined, cursor, body);
            continue;
        }
        const bool is_doubled = opening->is_formatted && (*cursor == '{' || *cursor == '}');
        cursor += is_doubled || (cursor[0] == '\r' && cursor[1] == '\n');
        tt_append_char(joined->text, *cursor++);
    }
    parser->token++;
}

/* Short words are interned, as Python does: they are mostly keys and attribute names. */
static Value string_value(const Text *text)
{
    bool is_word = text->length <= LONGEST_SHARED_STRING;
    for (size_t i = 0; is_word && i < text->length; i++)
        is_word = isalnum((unsigned char)text->bytes[i]) || text->bytes[i] == '_';
    return is_word ? py_object(py_name_sized(text->bytes, text->length))
                   : py_str_sized(text->bytes, text->length);
}

static void push_text(Joined *joined)
{
    Parser *parser = joined->parser;
    if (joined->text->length > 0)
        parser_push(parser, finish_constant(parser, parser_start(parser), string_value(joined->text)));
    tt_truncate(joined->text, 0);
}

static int parse_conversion(Parser *parser)
{
    const Span span = parser->token->span;
    if (!parser_at(parser, TOKEN_NAME))
        parser_fail(parser, span, "f-string: conversion type must come right after the exclamanation mark");
    const char *name = py_name_text(parse_identifier(parser));
    if (name[1] || !strchr("sra", *name))
        parser_fail(parser, span, "f-string: invalid conversion character '%s': expected 's', 'r', or 'a'",
                    name);
    return *name;
}

static Syntax *parse_field_value(Parser *parser)
{
    const char next = parser->source->text[parser->token->span.start];
    if (parser_at_expression(parser) || parser_at(parser, TOKEN_STAR) || parser_at(parser, TOKEN_YIELD))
        return parse_value(parser);
    if (strchr("}!:=", next))
        parser_fail(parser, parser->token->span, "f-string: valid expression required before '%c'", next);
    parser_fail(parser, parser->token->span, "f-string: expecting a valid expression after '{'");
}

static void read_parts(Joined *joined, const Opening *opening);

static void read_field(Joined *joined, const Opening *opening)
{
    Parser *parser = joined->parser;
    const uint32_t offset = parser->token++->span.start;
    const bool was_in_field = parser->in_field;
    parser->in_field = true;
    Syntax *value = parse_field_value(parser);
    parser->in_field = was_in_field;
    const bool shows_itself = parser_accept(parser, TOKEN_ASSIGN);
    if (shows_itself)
        tt_append_bytes(joined->text, parser->source->text + offset + 1,
                        parser->token->span.start - offset - 1);
    push_text(joined);

    const Start start = {offset, parser->pending_count};
    int conversion = parser_accept(parser, TOKEN_BANG) ? parse_conversion(parser) : 0;
    Syntax *specification = NULL;
    if (parser_accept(parser, TOKEN_COLON)) {
        const Start specification_start = parser_start(parser);
        read_parts(joined, opening);
        push_text(joined);
        specification = parser_finish(parser, specification_start, SYNTAX_FSTRING);
    } else if (shows_itself && !conversion) {
        conversion = 'r';
    }
    if (!parser_accept(parser, TOKEN_RIGHT_BRACE))
        parser_fail(parser, parser->token->span, "f-string: expecting %s",
                    shows_itself || conversion ? "'}'" : "'=', or '!', or ':', or '}'");
    parser_push(parser, value);
    parser_push(parser, specification);
    Syntax *field = parser_finish(parser, start, SYNTAX_FIELD);
    field->op = conversion;
    parser_push(parser, field);
}

static void read_parts(Joined *joined, const Opening *opening)
{
    for (;;) {
        if (parser_at(joined->parser, TOKEN_FSTRING_TEXT))
            read_text(joined, opening, 0, 0);
        else if (parser_at(joined->parser, TOKEN_LEFT_BRACE))
            read_field(joined, opening);
        else
            return;
    }
}

Syntax *parse_strings(Parser *parser)
{
    const Start start = parser_start(parser);
    const PoolMark mark = tt_pool_mark();
    Joined joined = {.parser = parser, .text = tt_text()};
    bool is_formatted = false;
    while (parser_at(parser, TOKEN_STRING) || parser_at(parser, TOKEN_FSTRING_START)) {
        Opening opening;
        py_read_opening(parser->source->text + parser->token->span.start, &opening);
        if (opening.is_bytes)
            joined.unsupported = "bytes";
        if (parser_accept(parser, TOKEN_FSTRING_START)) {
            is_formatted = true;
            read_parts(&joined, &opening);
            parser_expect(parser, TOKEN_FSTRING_END);
        } else {
            read_text(&joined, &opening, opening.prefix_size + opening.quote_size, opening.quote_size);
        }
    }
    if (is_formatted)
        push_text(&joined);
    Syntax *node = joined.unsupported ? parser_finish_unsupported(parser, start, joined.unsupported)
                   : is_formatted     ? parser_finish(parser, start, SYNTAX_FSTRING)
                                      : finish_constant(parser, start, string_value(joined.text));
    tt_pool_release(mark);
    return node;
}
