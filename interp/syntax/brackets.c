/* What stands between brackets: displays, comprehensions, indices, arguments and parameters. */
#include "interp/syntax/parser.h"
#include "runtime/budget.h"

static Syntax *parse_item(Parser *parser)
{
    return parse_starred(parser, parse_condition);
}

/* Moves on to the next item. False at the closing bracket, which it leaves unread. */
static bool has_another(Parser *parser, TokenKind closing)
{
    return parser_accept(parser, TOKEN_COMMA) && !parser_at(parser, closing);
}

static void parse_clauses(Parser *parser, Syntax *item, Syntax *value)
{
    if (item->kind == SYNTAX_STARRED)
        parser_fail(parser, item->span, "iterable unpacking cannot be used in comprehension");
    parser_push(parser, item);
    parser_push(parser, value);
    while (parser_at(parser, TOKEN_FOR)) {
        const Start start = parser_start(parser);
        parser->token++;
        parser_push(parser, parse_loop_target(parser));
        parser_push(parser, parse_disjunction(parser));
        while (parser_accept(parser, TOKEN_IF))
            parser_push(parser, parse_disjunction(parser));
        parser_push(parser, parser_finish(parser, start, SYNTAX_CLAUSE));
    }
}

static Syntax *finish_comprehension(Parser *parser, Start start, SyntaxKind result)
{
    Syntax *node = parser_finish(parser, start, SYNTAX_COMPREHENSION);
    node->op = (int)result;
    return node;
}

/* The rest of a tuple, list or set, or of its comprehension. */
static Syntax *parse_display(Parser *parser, Start start, Syntax *first, SyntaxKind kind, TokenKind closing)
{
    if (parser_at(parser, TOKEN_FOR)) {
        parse_clauses(parser, first, NULL);
        parser_expect(parser, closing);
        return finish_comprehension(parser, start, kind == SYNTAX_TUPLE ? SYNTAX_YIELD : kind);
    }
    parser_push(parser, first);
    while (has_another(parser, closing))
        parser_push(parser, parse_item(parser));
    if (parser_at(parser, TOKEN_FOR) && kind != SYNTAX_TUPLE)
        parser_fail(parser, parser_span_since(parser, first->span.start),
                    "did you forget parentheses around the comprehension target?");
    parser_expect(parser, closing);
    return parser_finish(parser, start, kind);
}

Syntax *parse_parenthesized(Parser *parser)
{
    const Start start = parser_start(parser);
    parser->token++;
    Syntax *node;
    if (parser_accept(parser, TOKEN_RIGHT_PARENTHESIS)) {
        node = parser_finish(parser, start, SYNTAX_TUPLE);
    } else {
        node = parser_at(parser, TOKEN_YIELD) ? parse_value(parser) : parse_item(parser);
        if (!parser_accept(parser, TOKEN_RIGHT_PARENTHESIS))
            node = parse_display(parser, start, node, SYNTAX_TUPLE, TOKEN_RIGHT_PARENTHESIS);
        else if (node->kind == SYNTAX_STARRED)
            parser_fail(parser, node->span, "cannot use starred expression here");
    }
    node->in_parentheses = true;
    return node;
}

Syntax *parse_list(Parser *parser)
{
    const Start start = parser_start(parser);
    parser->token++;
    if (parser_accept(parser, TOKEN_RIGHT_BRACKET))
        return parser_finish(parser, start, SYNTAX_LIST);
    return parse_display(parser, start, parse_item(parser), SYNTAX_LIST, TOKEN_RIGHT_BRACKET);
}

static Syntax *parse_dict_value(Parser *parser, const Syntax *key)
{
    if (!key)
        return parse_operand(parser);
    const Span colon = parser->token->span;
    if (!parser_accept(parser, TOKEN_COLON))
        parser_fail(parser, (Span){key->span.end - 1, key->span.end}, "':' expected after dictionary key");
    if (parser_at(parser, TOKEN_COMMA) || parser_at(parser, TOKEN_RIGHT_BRACE))
        parser_fail(parser, colon, "expression expected after dictionary key and ':'");
    return parse_expression(parser);
}

Syntax *parse_braces(Parser *parser)
{
    const Start start = parser_start(parser);
    parser->token++;
    if (parser_accept(parser, TOKEN_RIGHT_BRACE))
        return parser_finish(parser, start, SYNTAX_DICT);
    Syntax *key = parser_accept(parser, TOKEN_DOUBLE_STAR) ? NULL : parse_item(parser);
    if (key && !parser_at(parser, TOKEN_COLON))
        return parse_display(parser, start, key, SYNTAX_SET, TOKEN_RIGHT_BRACE);

    Syntax *value = parse_dict_value(parser, key);
    if (key && parser_at(parser, TOKEN_FOR)) {
        parse_clauses(parser, key, value);
        parser_expect(parser, TOKEN_RIGHT_BRACE);
        return finish_comprehension(parser, start, SYNTAX_DICT);
    }
    parser_push(parser, key);
    parser_push(parser, value);
    while (has_another(parser, TOKEN_RIGHT_BRACE)) {
        key = parser_accept(parser, TOKEN_DOUBLE_STAR) ? NULL : parse_expression(parser);
        parser_push(parser, key);
        parser_push(parser, parse_dict_value(parser, key));
    }
    parser_expect(parser, TOKEN_RIGHT_BRACE);
    return parser_finish(parser, start, SYNTAX_DICT);
}

static Syntax *parse_bound(Parser *parser)
{
    return parser_at_expression(parser) ? parse_expression(parser) : NULL;
}

static Syntax *parse_slice(Parser *parser)
{
    const Start start = parser_start(parser);
    Syntax *first = parser_at(parser, TOKEN_COLON) ? NULL : parse_item(parser);
    if (!parser_accept(parser, TOKEN_COLON))
        return first;
    parser_push(parser, first);
    parser_push(parser, parse_bound(parser));
    parser_push(parser, parser_accept(parser, TOKEN_COLON) ? parse_bound(parser) : NULL);
    return parser_finish(parser, start, SYNTAX_SLICE);
}

Syntax *parse_index(Parser *parser)
{
    parser->token++;
    const Start start = parser_start(parser);
    Syntax *index = parse_slice(parser);
    if (parser_at(parser, TOKEN_COMMA) || index->kind == SYNTAX_STARRED) {
        parser_push(parser, index);
        while (has_another(parser, TOKEN_RIGHT_BRACKET))
            parser_push(parser, parse_slice(parser));
        index = parser_finish(parser, start, SYNTAX_TUPLE);
    }
    parser_expect(parser, TOKEN_RIGHT_BRACKET);
    return index;
}

/* Arguments */

static Syntax *parse_keyword_argument(Parser *parser)
{
    const Start start = parser_start(parser);
    const Name name = parser_at(parser, TOKEN_NAME) ? parse_identifier(parser) : NULL;
    parser->token++;
    if (name && (parser_at(parser, TOKEN_COMMA) || parser_at(parser, TOKEN_RIGHT_PARENTHESIS)))
        parser_fail(parser, parser_span_since(parser, start.offset), "expected argument value expression");
    parser_push(parser, parse_expression(parser));
    Syntax *node = parser_finish(parser, start, SYNTAX_KEYWORD);
    node->name = name;
    return node;
}

static Syntax *parse_argument(Parser *parser, bool is_first)
{
    const Start start = parser_start(parser);
    if (parser_at(parser, TOKEN_DOUBLE_STAR) ||
        (parser_at(parser, TOKEN_NAME) && parser->token[1].kind == TOKEN_ASSIGN))
        return parse_keyword_argument(parser);
    if (parser_accept(parser, TOKEN_STAR)) {
        parser_push(parser, parse_expression(parser));
        return parser_finish(parser, start, SYNTAX_STARRED);
    }
    Syntax *node = parse_assignable(parser);
    if (parser_accept(parser, TOKEN_ASSIGN)) {
        const Span span = parser_span_since(parser, start.offset);
        if (node->kind == SYNTAX_CONSTANT && node->value.tag <= PY_BOOL)
            parser_fail(parser, span, "cannot assign to %s", syntax_description(node));
        parser_fail(parser, span, "expression cannot contain assignment, perhaps you meant \"==\"?");
    }
    if (!parser_at(parser, TOKEN_FOR))
        return node;
    parse_clauses(parser, node, NULL);
    node = finish_comprehension(parser, start, SYNTAX_YIELD);
    if (!is_first || parser_at(parser, TOKEN_COMMA))
        parser_fail(parser, node->span, "Generator expression must be parenthesized");
    return node;
}

static void check_argument_order(Parser *parser, size_t first)
{
    Syntax **arguments = parser->pending;
    bool has_keyword = false, has_mapping = false;
    for (size_t i = first; i < parser->pending_count; i++) {
        const Syntax *argument = arguments[i];
        if (argument->kind == SYNTAX_KEYWORD) {
            tt_charge((int64_t)(i - first));
            for (size_t j = first; argument->name && j < i; j++)
                if (arguments[j]->kind == SYNTAX_KEYWORD && arguments[j]->name == argument->name)
                    parser_fail(parser, argument->span, "keyword argument repeated: %s",
                                py_name_text(argument->name));
            has_keyword = true;
            has_mapping |= !argument->name;
        } else if (argument->kind != SYNTAX_STARRED && has_keyword) {
            parser_fail(parser, parser->token->span, "positional argument follows keyword argument%s",
                        has_mapping ? " unpacking" : "");
        } else if (has_mapping) {
            parser_fail(parser, argument->span,
                        "iterable argument unpacking follows keyword argument unpacking");
        }
    }
}

void parse_arguments(Parser *parser)
{
    const size_t first = parser->pending_count;
    parser->token++;
    for (bool more = !parser_at(parser, TOKEN_RIGHT_PARENTHESIS); more;
         more = has_another(parser, TOKEN_RIGHT_PARENTHESIS))
        parser_push(parser, parse_argument(parser, parser->pending_count == first));
    check_argument_order(parser, first);
    parser_expect(parser, TOKEN_RIGHT_PARENTHESIS);
}

/* Parameters */

static Syntax *parse_parameter(Parser *parser, ParameterKind kind, TokenKind end)
{
    const Start start = parser_start(parser);
    const Name name = parse_identifier(parser);
    parser_push(parser,
                end != TOKEN_COLON && parser_accept(parser, TOKEN_COLON) ? parse_expression(parser) : NULL);
    const Span equals = parser->token->span;
    const bool has_default = parser_accept(parser, TOKEN_ASSIGN);
    if (has_default && (kind == PY_EXTRA_POSITIONALS || kind == PY_EXTRA_KEYWORDS))
        parser_fail(parser, equals, "var-%s argument cannot have default value",
                    kind == PY_EXTRA_KEYWORDS ? "keyword" : "positional");
    if (has_default && (parser_at(parser, TOKEN_COMMA) || parser_at(parser, TOKEN_RIGHT_PARENTHESIS)))
        parser_fail(parser, equals, "expected default value expression");
    parser_push(parser, has_default ? parse_expression(parser) : NULL);
    Syntax *node = parser_finish(parser, start, SYNTAX_PARAMETER);
    node->name = name;
    node->op = (int)kind;
    return node;
}

static void mark_positional_only(Parser *parser, Start start, ParameterKind next)
{
    const Span slash = parser->token++->span;
    if (parser->pending_count == start.first_child)
        parser_fail(parser, slash, "at least one argument must precede /");
    if (next != PY_POSITIONAL)
        parser_fail(parser, slash, "/ must be ahead of *");
    if (parser->pending[start.first_child]->op == PY_POSITIONAL_ONLY)
        parser_fail(parser, slash, "/ may appear only once");
    for (size_t i = start.first_child; i < parser->pending_count; i++)
        parser->pending[i]->op = PY_POSITIONAL_ONLY;
}

static void parse_star_parameter(Parser *parser, ParameterKind next, TokenKind end)
{
    const Span star = parser->token++->span;
    if (next != PY_POSITIONAL)
        parser_fail(parser, star, "* argument may appear only once");
    if (parser_at(parser, TOKEN_NAME))
        parser_push(parser, parse_parameter(parser, PY_EXTRA_POSITIONALS, end));
    else if (!parser_at(parser, TOKEN_COMMA) || parser->token[1].kind != TOKEN_NAME)
        parser_fail(parser, star, "named arguments must follow bare *");
}

Syntax *parse_parameters(Parser *parser, TokenKind end)
{
    const Start start = parser_start(parser);
    ParameterKind next = PY_POSITIONAL;
    bool needs_default = false;
    for (bool more = !parser_at(parser, end); more; more = has_another(parser, end)) {
        if (next == PY_EXTRA_KEYWORDS) {
            parser_fail(parser, parser->token->span, "arguments cannot follow var-keyword argument");
        } else if (parser_at(parser, TOKEN_SLASH)) {
            mark_positional_only(parser, start, next);
        } else if (parser_at(parser, TOKEN_STAR)) {
            parse_star_parameter(parser, next, end);
            next = PY_KEYWORD_ONLY;
        } else {
            if (parser_accept(parser, TOKEN_DOUBLE_STAR))
                next = PY_EXTRA_KEYWORDS;
            Syntax *parameter = parse_parameter(parser, next, end);
            if (next == PY_POSITIONAL && needs_default && !parameter->children[1])
                parser_fail(parser, parameter->span,
                            "parameter without a default follows parameter with a default");
            needs_default = parameter->children[1] != NULL;
            parser_push(parser, parameter);
        }
    }
    return parser_finish(parser, start, SYNTAX_PARAMETERS);
}
