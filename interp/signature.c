/* Reads the signatures of built-in functions. They are ours, so a malformed one is a bug. */
#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "interp/types.h"
#include "runtime/memory.h"

enum { LONGEST_WORD = 63 };

typedef struct {
    char text[LONGEST_WORD + 1];
} Word;

static bool skip(const char **cursor, const char *expected)
{
    if (!tt_starts_with(*cursor, expected))
        return false;
    *cursor += strlen(expected);
    return true;
}

static Word read_until(const char **cursor, const char *stops)
{
    Word word = {0};
    const size_t length = strcspn(*cursor, stops);
    assert(length <= LONGEST_WORD);
    memcpy(word.text, *cursor, length);
    *cursor += length;
    return word;
}

Name py_binding_name(const Binding *binding)
{
    const char *cursor = binding->signature;
    return py_name(read_until(&cursor, "(").text);
}

static const ParameterType *find_type(const ParameterType *types, const char *name)
{
    for (; types && types->name; types++)
        if (strcmp(types->name, name) == 0)
            return types;
    return NULL;
}

static Value read_default(const char **cursor)
{
    static Sequence empty_tuple = {.header.header = PY_STATIC_OBJECT(&py_tuple_type)};
    if (skip(cursor, "..."))
        return py_nothing();
    if (skip(cursor, "None"))
        return py_none();
    if (skip(cursor, "True"))
        return py_bool(true);
    if (skip(cursor, "False"))
        return py_bool(false);
    if (skip(cursor, "()"))
        return py_object(&empty_tuple);
    if (skip(cursor, "'")) {
        const Word text = read_until(cursor, "'");
        skip(cursor, "'");
        return py_object(py_name(text.text));
    }
    const Word number = read_until(cursor, ",)");
    assert(isdigit((unsigned char)number.text[0]) || number.text[0] == '-');
    return strpbrk(number.text, ".e") ? py_float(strtod(number.text, NULL))
                                      : py_int(strtoll(number.text, NULL, 10));
}

static Parameter read_parameter(const char **cursor, const Dialect *dialect)
{
    const Word type = read_until(cursor, "?. ");
    Parameter parameter = {.type = find_type(dialect->types, type.text)};
    if (!parameter.type)
        parameter.type = find_type(py_python_dialect.types, type.text);
    assert(parameter.type);

    parameter.takes_none = skip(cursor, "?");
    parameter.spreads = skip(cursor, "...");
    skip(cursor, " ");
    parameter.name = py_name(read_until(cursor, "=,)").text);
    parameter.required = !skip(cursor, "=");
    if (!parameter.required)
        parameter.fallback = read_default(cursor);
    return parameter;
}

static Parameter read_gatherer(const char **cursor)
{
    return (Parameter){.name = py_name(read_until(cursor, ",)").text),
                       .type = find_type(py_python_dialect.types, "object"),
                       .fallback = py_none(),
                       .positional_only = true};
}

static void parse(Overload *overload, const Dialect *dialect)
{
    Parameter parameters[PY_MAX_PARAMETERS];
    Overload parsed = {.binding = overload->binding, .rest = -1, .keyword_rest = -1};
    bool keyword_only = false;

    for (const char *cursor = strchr(overload->binding->signature, '(') + 1; *cursor != ')';
         skip(&cursor, ", ")) {
        assert(*cursor && parsed.count < PY_MAX_PARAMETERS);
        if (skip(&cursor, "/")) {
            for (int i = 0; i < parsed.count; i++)
                parameters[i].positional_only = true;
        } else if (skip(&cursor, "**")) {
            parsed.keyword_rest = parsed.count;
            parameters[parsed.count++] = read_gatherer(&cursor);
        } else if (skip(&cursor, "*")) {
            keyword_only = true;
            if (*cursor != ',') {
                parsed.rest = parsed.count;
                parameters[parsed.count++] = read_gatherer(&cursor);
            }
        } else {
            parameters[parsed.count] = read_parameter(&cursor, dialect);
            parameters[parsed.count++].keyword_only = keyword_only;
            parsed.positional_count += !keyword_only;
        }
    }
    parsed.gathers =
        parsed.rest >= 0 || (parsed.positional_count && parameters[parsed.positional_count - 1].spreads);
    const size_t size = (size_t)parsed.count * sizeof(Parameter);
    parsed.parameters = memcpy(tt_alloc_permanent(size), parameters, size);
    *overload = parsed;
}

const Overload *py_overload(const Native *function, int index)
{
    Overload *overload = &function->overloads[index];
    if (!overload->parameters)
        parse(overload, function->dialect);
    return overload;
}
