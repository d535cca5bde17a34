#include "interp/syntax/parser.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#include "interp/syntax/support.h"

void *py_make_room(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_size)
{
    if (count < *capacity)
        return items;
    const size_t grown = count ? count * 2 : 8;
    void *moved = tt_arena_alloc(arena, grown, item_size);
    *capacity = grown;
    return count ? memcpy(moved, items, count * item_size) : moved;
}

static bool flaw_is_to_blame(const Parser *parser)
{
    if (parser_at(parser, TOKEN_ERROR) || parser->flaw->kind == FLAW_PLAIN)
        return true;
    return parser->flaw->kind == FLAW_UNCLOSED && py_line_of((Place){parser->source, parser->token->span}) >
                                                      py_line_of((Place){parser->source, parser->flaw->span});
}

void parser_fail_as(Parser *parser, ErrorKind kind, Span span, const char *message)
{
    const Flaw *flaw = parser->flaw;
    if (flaw_is_to_blame(parser))
        py_raise_at((Place){parser->source, flaw->span}, flaw->error, flaw->message);
    py_raise_at((Place){parser->source, span}, kind, message);
}

void parser_fail(Parser *parser, Span span, const char *format, ...)
{
    Text *message = tt_text();
    va_list arguments;
    va_start(arguments, format);
    tt_vappendf(message, format, arguments);
    va_end(arguments);
    parser_fail_as(parser, TT_SYNTAX_ERROR, span, message->bytes);
}

void parser_stumble(Parser *parser)
{
    if (parser_at(parser, TOKEN_INDENT) || parser_at(parser, TOKEN_DEDENT))
        py_raise_at((Place){parser->source, parser->token->span}, TT_INDENTATION_ERROR,
                    parser_at(parser, TOKEN_INDENT) ? "unexpected indent" : "unexpected unindent");
    parser_fail(parser, parser->token->span, "%s",
                parser->in_field ? "f-string: expecting '=', or '!', or ':', or '}'" : "invalid syntax");
}

void parser_expect(Parser *parser, TokenKind kind)
{
    if (!parser_accept(parser, kind))
        parser_stumble(parser);
}

void parser_push(Parser *parser, Syntax *child)
{
    parser->pending = py_make_room(parser->arena, parser->pending, parser->pending_count,
                                   &parser->pending_capacity, sizeof child);
    parser->pending[parser->pending_count++] = child;
}

Span parser_span_since(const Parser *parser, uint32_t offset)
{
    const Token *last = parser->token;
    if (last->span.start <= offset)
        return (Span){offset, offset};
    do
        last--;
    while (last->span.start == last->span.end && last->span.start > offset);
    return (Span){offset, last->span.end};
}

Syntax *parser_finish(Parser *parser, Start start, SyntaxKind kind)
{
    const size_t count = parser->pending_count - start.first_child;
    Syntax *node = tt_arena_alloc(parser->arena, 1, sizeof(Syntax) + count * sizeof(Syntax *));
    node->kind = kind;
    node->span = parser_span_since(parser, start.offset);
    node->count = (int)count;
    for (size_t i = 0; i < count; i++) {
        Syntax *child = node->children[i] = parser->pending[start.first_child + i];
        if (child && child->height >= node->height)
            node->height = (short)(child->height + 1);
    }
    if (node->height >= PY_MAX_SYNTAX_HEIGHT)
        py_raise_at((Place){parser->source, node->span}, TT_RECURSION_ERROR,
                    "maximum recursion depth exceeded during compilation");
    parser->pending_count = start.first_child;
    return node;
}

Syntax *parser_finish_unsupported(Parser *parser, Start start, const char *feature)
{
    parser->pending_count = start.first_child;
    Syntax *node = parser_finish(parser, start, SYNTAX_UNSUPPORTED);
    node->name = py_name(feature);
    return node;
}

bool parser_at_word(const Parser *parser, const char *word)
{
    const Span span = parser->token->span;
    return parser_at(parser, TOKEN_NAME) && parser->source->text[span.start] == *word &&
           span.end - span.start == strlen(word) && tt_starts_with(parser->source->text + span.start, word);
}

Name parse_identifier(Parser *parser)
{
    const Span span = parser->token->span;
    const char *start = parser->source->text + span.start;
    const size_t size = span.end - span.start;
    parser_expect(parser, TOKEN_NAME);

    char high_bits = 0;
    for (size_t i = 0; i < size; i++)
        high_bits |= start[i];
    if (!(high_bits & 0x80))
        return py_name_sized(start, size);

    /* Hangul typed as separate letters must name the same variable as whole syllables. */
    char *normal = (char *)utf8proc_NFKC((const utf8proc_uint8_t *)tt_substring(start, size));
    if (!normal)
        tt_raise(TT_MEMORY_ERROR, "%s", "");
    tt_defer(free, normal);
    return py_name(normal);
}

Syntax *parse_name(Parser *parser)
{
    const Start start = parser_start(parser);
    const Name name = parse_identifier(parser);
    Syntax *node = parser_finish(parser, start, SYNTAX_NAME);
    node->name = name;
    return node;
}

Syntax *parse_bound_name(Parser *parser)
{
    Syntax *node = parse_name(parser);
    node->is_bound = true;
    return node;
}

static void expect_utf8(const Source *source)
{
    const utf8proc_uint8_t *bytes = (const utf8proc_uint8_t *)source->text;
    for (uint32_t i = 0; i < source->size;) {
        utf8proc_int32_t code;
        const utf8proc_ssize_t size = bytes[i] < 0x80 ? 1 : utf8proc_iterate(bytes + i, -1, &code);
        const Place place = {source, {i, i + 1}};
        if (size < 0)
            py_raise_at(place, TT_SYNTAX_ERROR,
                        tt_format("Non-UTF-8 code starting with '\\x%02x' on line %d; save the file as UTF-8",
                                  bytes[i], py_line_of(place)));
        i += (uint32_t)size;
    }
}

Syntax *py_parse(Arena *arena, const Source *source)
{
    const PoolMark mark = tt_pool_mark();
    expect_utf8(source);
    const Tokens *tokens = py_lex(source, false);
    Parser parser = {.source = source, .arena = arena, .token = tokens->items, .flaw = &tokens->flaw};
    const Start start = parser_start(&parser);
    while (!parser_at(&parser, TOKEN_END))
        parse_statement(&parser);
    Syntax *block = parser_finish(&parser, start, SYNTAX_BLOCK);
    tt_pool_release(mark);
    return block;
}
