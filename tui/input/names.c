#include "tui/input/names.h"

#include <stdlib.h>
#include <string.h>

#include "bindings/torch.h"
#include "interp/syntax.h"
#include "runtime/budget.h"
#include "runtime/language.h"
#include "runtime/memory.h"
#include "tui/input/editor.h"

typedef struct {
    Interpreter *scope;
    const char *text;
    size_t cursor;
    Completions completions;
    Signature signature;
    Text *help;
    NearestName nearest;
} Query;

/* A learner's class can run code when an attribute is read, so look-ups have a budget, and may fail. */
static bool ask(void (*body)(void *query), Query *query)
{
    const Meter outer = tt_budget_begin((Budget){.work = 20000000, .memory = 16 << 20});
    const Failure *failure = py_try(body, query);
    tt_budget_end(outer);
    return !failure;
}

static size_t start_of_name(const char *text, size_t end)
{
    while (end > 0 && is_name_byte(text[end - 1]))
        end--;
    return end;
}

typedef struct {
    Value owner, found;
    const char *name;
} LookUp;

static void look_up(void *context)
{
    LookUp *wanted = context;
    wanted->found = py_find_attribute(wanted->owner, py_name(wanted->name));
}

/* py_nothing() also for what raises, such as a name that PyTorch has and we lack. */
static Value attribute_of(Value owner, const char *name)
{
    LookUp wanted = {owner, py_nothing(), name};
    return py_is_nothing(owner) || py_try(look_up, &wanted) ? py_nothing() : wanted.found;
}

static Value variable_named(Interpreter *scope, const char *name)
{
    const Value value = py_dict_get_name(scope->globals, py_name(name));
    return py_is_nothing(value) ? attribute_of(py_object(&py_builtins), name) : value;
}

static bool is_namespace(Value value)
{
    return py_is(value, &py_module_type) || py_is(value, &py_type_type);
}

/* What stands before the dot at `dot`. Whatever would have to be computed is taken for a tensor. */
static Value receiver_at(Interpreter *scope, const char *text, size_t dot)
{
    const size_t start = start_of_name(text, dot);
    const char *name = tt_substring(text + start, dot - start);
    if (*name >= '0' && *name <= '9')
        return py_nothing();
    Value value = py_nothing();
    tt_enter("");
    if (*name && start > 0 && text[start - 1] == '.')
        value = attribute_of(receiver_at(scope, text, start - 1), name);
    else if (*name)
        value = variable_named(scope, name);
    tt_leave();
    const bool is_property = value.tag == PY_OBJECT && strstr(py_type_name(value), "descriptor");
    return py_is_nothing(value) || is_property ? py_object(&py_tensor_type) : value;
}

/* What the name that ends at `end` means. A method is given unbound, and a property as itself. */
static Value meaning_at(Interpreter *scope, const char *text, size_t end)
{
    const size_t start = start_of_name(text, end);
    const char *name = tt_substring(text + start, end - start);
    if (start == 0 || text[start - 1] != '.')
        return variable_named(scope, name);
    const Value receiver = receiver_at(scope, text, start - 1);
    if (py_is_nothing(receiver) || is_namespace(receiver))
        return attribute_of(receiver, name);
    return attribute_of(py_object(py_type_of(receiver)), name);
}

/* The built-in function whose parentheses the cursor is within, or NULL. */
static const Native *function_around(const Query *query)
{
    enum { DEEPEST = 64 };
    const Token *open[DEEPEST];
    int depth = 0;
    const char *before = tt_substring(query->text, query->cursor);
    for (const Token *token = py_tokenize(before); token->kind != TOKEN_END; token++) {
        if (token->kind == TOKEN_LEFT_PARENTHESIS && depth < DEEPEST)
            open[depth++] = token;
        else if (token->kind == TOKEN_RIGHT_PARENTHESIS && depth > 0)
            depth--;
    }
    while (depth-- > 0) {
        const size_t end = open[depth]->span.start;
        if (end == 0 || !is_name_byte(before[end - 1]))
            continue;
        const Value callee = meaning_at(query->scope, before, end);
        return py_is_exactly(callee, &py_native_type) ? callee.object : NULL;
    }
    return NULL;
}

static const char *call_text(const Native *function, const Overload *overload)
{
    Text *parameters = tt_text();
    for (int i = function->owner ? 1 : 0; i < overload->count; i++) {
        const Parameter *parameter = &overload->parameters[i];
        const char *stars = i == overload->keyword_rest                 ? "**"
                            : i == overload->rest || parameter->spreads ? "*"
                                                                        : "";
        tt_appendf(parameters, "%s%s%s", parameters->length ? ", " : "", stars,
                   py_name_text(parameter->name));
        if (!parameter->required && !*stars)
            tt_appendf(parameters, "=%s",
                       py_is_nothing(parameter->fallback) ? "..." : py_repr(parameter->fallback));
    }
    return tt_format("%s(%s)", py_name_text(function->name), parameters->bytes);
}

static void find_signature(void *context)
{
    Query *query = context;
    const Native *function = function_around(query);
    if (!function)
        return;
    const Overload *fullest = py_overload(function, 0);
    const char *doc = fullest->binding->doc;
    for (int i = 1; i < function->overload_count; i++)
        if (py_overload(function, i)->count > fullest->count)
            fullest = py_overload(function, i);
    query->signature =
        (Signature){call_text(function, fullest), fullest->binding->doc ? fullest->binding->doc : doc};
}

Signature signature_at(Interpreter *scope, const char *text, size_t cursor)
{
    Query query = {scope, text, cursor};
    return ask(find_signature, &query) ? query.signature : (Signature){0};
}

static void offer(Query *query, const char *name)
{
    const size_t typed = query->cursor - query->completions.start;
    if (strncmp(name, query->text + query->completions.start, typed) != 0 || (*name == '_' && typed == 0))
        return;
    const Value names = py_object(query->completions.names), candidate = py_str(name);
    if (!py_contains(names, candidate))
        py_list_append(names, candidate);
}

static void offer_attributes(Query *query, Value owner)
{
    const Sequence *names = py_is_nothing(owner) ? NULL : py_sequence(py_attribute_names(owner));
    for (size_t i = 0; names && i < names->count; i++)
        offer(query, py_chars(names->items[i]));
}

static void offer_keyword_arguments(Query *query)
{
    const Native *function = function_around(query);
    for (int i = 0; function && i < function->overload_count; i++) {
        const Overload *overload = py_overload(function, i);
        for (int k = 1; k < overload->count; k++)
            if (!overload->parameters[k].positional_only && k != overload->rest &&
                k != overload->keyword_rest)
                offer(query, tt_format("%s=", py_name_text(overload->parameters[k].name)));
    }
}

static void offer_variables(Query *query)
{
    size_t position = 0;
    for (Value name, value; py_dict_next(query->scope->globals, &position, &name, &value);)
        if (py_is(name, &py_str_type))
            offer(query, py_chars(name));
    for (const Token *token = py_tokenize(query->text); token->kind != TOKEN_END; token++)
        if (token->kind == TOKEN_NAME && token[1].kind == TOKEN_ASSIGN && token->depth == 0 &&
            token->span.start != query->completions.start)
            offer(query, tt_substring(query->text + token->span.start, token->span.end - token->span.start));
    offer_keyword_arguments(query);
    if (query->completions.names->count == 0)
        offer_attributes(query, py_object(&py_builtins));
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(py_chars(*(const Value *)left), py_chars(*(const Value *)right));
}

static void find_completions(void *context)
{
    Query *query = context;
    const size_t start = query->completions.start;
    if (start == 1 && query->text[0] == ':')
        for (const TypedCommand *command = typed_commands; command->name; command++)
            offer(query, command_for_request(command->request));
    else if (start > 0 && query->text[start - 1] == '.')
        offer_attributes(query, receiver_at(query->scope, query->text, start - 1));
    else if (tt_starts_with(query->text, ":help "))
        offer_attributes(query, py_object(&py_tensor_type));
    else if (start < query->cursor)
        offer_variables(query);
    Sequence *names = query->completions.names;
    if (names->count > 1)
        qsort(names->items, names->count, sizeof(Value), compare_names);
}

Completions completions_at(Interpreter *scope, const char *text, size_t cursor)
{
    Query query = {scope, text, cursor, {start_of_name(text, cursor), py_sequence(py_list(NULL, 0))}};
    ask(find_completions, &query);
    return query.completions;
}

static void add_help(Query *query, const char *prefix, const char *name, Value value)
{
    if (py_is_nothing(value))
        return;
    tt_appendf(query->help, "**%s%s**\n\n", prefix, name);
    if (!py_is_exactly(value, &py_native_type)) {
        Text *help = tt_text();
        py_append_help(help, value);
        const char *end = strchrnul(help->bytes, '\n');
        const bool repeats_name = *end && tt_ends_with(name, tt_substring(help->bytes, end - help->bytes));
        tt_appendf(query->help, "~~~~\n%s\n~~~~\n\n", repeats_name ? end + strspn(end, "\n ") : help->bytes);
        return;
    }
    const Native *function = value.object;
    for (int i = 0; i < function->overload_count; i++) {
        const Overload *overload = py_overload(function, i);
        const char *doc = overload->binding->doc;
        tt_appendf(query->help, "- `%s`%s%s\n", call_text(function, overload), doc ? "  \n  " : "",
                   doc ? doc : "");
    }
    tt_append(query->help, "\n");
}

static void find_help(void *context)
{
    Query *query = context;
    const char *last_dot = strrchr(query->text, '.'), *name = last_dot ? last_dot + 1 : query->text;
    /* `F.relu` or `Tensor.view` is looked for by its last name, unless the first is a variable. */
    const char *first_name = tt_substring(query->text, strcspn(query->text, "."));
    if (last_dot && !py_is_nothing(variable_named(query->scope, first_name))) {
        add_help(query, "", query->text, meaning_at(query->scope, query->text, strlen(query->text)));
        return;
    }

    const Value nn = attribute_of(py_object(&torch_module), "nn");
    const struct {
        const char *prefix;
        Value owner;
    } places[] = {{"Tensor.", py_object(&py_tensor_type)},
                  {"torch.", py_object(&torch_module)},
                  {"torch.nn.", nn},
                  {"torch.nn.functional.", attribute_of(nn, "functional")},
                  {"", py_object(&py_builtins)}};
    query->nearest.wanted = name;
    for (size_t i = 0; i < TT_COUNT(places); i++) {
        /* Most operations are both a method and a function, and then both are shown. */
        if (py_is_nothing(places[i].owner) || (query->help->length > 0 && i > 1))
            continue;
        const Sequence *names = py_sequence(py_attribute_names(places[i].owner));
        for (size_t k = 0; k < names->count; k++) {
            if (strcmp(py_chars(names->items[k]), name) == 0)
                add_help(query, places[i].prefix, name, attribute_of(places[i].owner, name));
            tt_consider_name(&query->nearest, py_chars(names->items[k]));
        }
    }
}

const char *help_on(Interpreter *scope, const char *name)
{
    Query query = {scope, tt_substring(name, strcspn(name, "( ")), .help = tt_text()};
    const bool was_answered = ask(find_help, &query);
    if (query.help->length > 0)
        return query.help->bytes;
    if (was_answered && query.nearest.best)
        tt_raise(TT_VALUE_ERROR, _("There is no help on `%s`. Did you mean `%s`?"), query.text,
                 query.nearest.best);
    tt_raise(TT_VALUE_ERROR, _("There is no help on `%s`."), query.text);
}
