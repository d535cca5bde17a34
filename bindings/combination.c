/* The text of PyTorch's "invalid combination of arguments". PyTorch writes it from its printed signatures, by
 * comparing words: a `*` counts as a parameter, and one with a default goes by the name of that default. Its
 * remarks are therefore often odd, and ours are odd in the same way. */
#include <string.h>

#include "bindings/overloads.h"
#include "interp/types.h"
#include "runtime/budget.h"

typedef struct {
    const char *type, *name;
} Word;

typedef struct {
    const char *signature;
    Word *words;
    int count;
} Option;

static Option read_option(const RealOverload *overload)
{
    Option option = {.words = tt_scratch((size_t)overload->count + 1, sizeof(Word))};
    Text *out = tt_text();
    for (int i = 0; i < overload->count; i++) {
        const RealParameter *parameter = &overload->parameters[i];
        tt_append(out, i ? ", " : "");
        if (i == overload->positional_count) {
            tt_append(out, "*, ");
            option.words[option.count++] = (Word){"*", "*"};
        }
        tt_appendf(out, "%s %s", parameter->type, parameter->name);
        if (parameter->fallback)
            tt_appendf(out, " = %s", parameter->fallback);
        option.words[option.count++] =
            parameter->fallback ? (Word){"", parameter->fallback} : (Word){parameter->type, parameter->name};
    }
    if (option.count == 0)
        option.words[option.count++] = (Word){"", ""};
    option.signature = out->bytes;
    return option;
}

/* PyTorch meets keywords in the reverse of their order, here and below. */
static void append_given(Text *out, const Call *call)
{
    const int positional = positional_count(call);
    tt_charge(20 * (int64_t)call->count);
    for (int i = 0; i < positional; i++)
        tt_appendf(out, "%s, ", py_type_name(call->values[i]));
    for (int k = call->keyword_count - 1; k >= 0; k--)
        tt_appendf(out, "%s=%s, ", py_name_text(call->keywords[k]),
                   py_type_name(call->values[positional + k]));
    if (positional > 0)
        tt_truncate(out, out->length - strlen(", "));
}

static bool has_word(Option option, int first, const char *name)
{
    for (int i = first > 0 ? first : 0; i < option.count; i++)
        if (strcmp(option.words[i].name, name) == 0)
            return true;
    return false;
}

/* Their names, or NULL if there are none. */
static const char *wrong_keywords(Option option, const Call *call)
{
    Text *names = tt_text();
    for (int k = call->keyword_count - 1; k >= 0; k--) {
        const char *keyword = py_name_text(call->keywords[k]);
        if (!has_word(option, option.count - call->keyword_count, keyword))
            tt_appendf(names, "%s%s", names->length ? ", " : "", keyword);
    }
    return names->length ? names->bytes : NULL;
}

static void append_type(Text *out, Value value)
{
    tt_append(out, py_type_name(value));
    const Sequence *sequence = py_sequence(value);
    if (!sequence)
        return;
    const bool is_tuple = py_is(value, &py_tuple_type);
    tt_append(out, is_tuple ? " of (" : " of [");
    for (size_t i = 0; i < sequence->count && out->length < TT_MESSAGE_CAPACITY; i++)
        tt_appendf(out, "%s%s", i ? ", " : "", py_type_name(sequence->items[i]));
    tt_append(out, !is_tuple ? "]" : sequence->count == 1 ? ",)" : ")");
}

static Value keyword_value(const Call *call, const char *name)
{
    int k = 0;
    while (k < call->keyword_count - 1 && strcmp(py_name_text(call->keywords[k]), name) != 0)
        k++;
    return call->values[positional_count(call) + k];
}

static void append_wrong_types(Text *out, Option option, const Call *call)
{
    for (int i = 0; i < call->count; i++) {
        const Word word = option.words[i];
        const bool is_keyword = i >= positional_count(call);
        const Value value = is_keyword ? keyword_value(call, word.name) : call->values[i];
        const char *type = py_type_name(value);
        const bool fits =
            strcmp(type, word.type) == 0 || (value.tag == PY_INT && strcmp(word.type, "float") == 0);
        tt_appendf(out, "%s%s%s%s", i ? ", " : "", fits ? "" : "!", is_keyword ? word.name : "",
                   is_keyword ? "=" : "");
        append_type(out, value);
        tt_append(out, fits ? "" : "!");
    }
}

static const char *explain_one(Option option, const Call *call)
{
    const char *keywords = wrong_keywords(option, call);
    if (keywords)
        return tt_format("got unrecognized keyword arguments: %s", keywords);
    Text *given = tt_text();
    if (option.count == call->count)
        append_wrong_types(given, option, call);
    else
        append_given(given, call);
    return tt_format("got (%s), but expected (%s)", given->bytes, option.signature);
}

static void append_remark(Text *out, Option option, const Call *call)
{
    const char *keywords = wrong_keywords(option, call);
    if (keywords) {
        tt_appendf(out, "      didn't match because some of the keywords were incorrect: %s\n", keywords);
        return;
    }
    tt_append(out, "      didn't match because some of the arguments have invalid types: (");
    append_wrong_types(out, option, call);
    tt_append(out, ")\n");
}

const char *explain_combination(const RealOverloads *overloads, const Call *call)
{
    if (overloads->count == 1 || overloads->items[1].kind == OVERLOAD_HIDDEN)
        return explain_one(read_option(&overloads->items[0]), call);
    Text *out = tt_text();
    tt_append(out, "got (");
    append_given(out, call);
    tt_append(out, "), but expected one of:\n");
    for (int i = 0; i < overloads->count && overloads->items[i].kind == OVERLOAD_SHOWN; i++) {
        const Option option = read_option(&overloads->items[i]);
        tt_appendf(out, " * (%s)\n", option.signature);
        if (option.count == call->count)
            append_remark(out, option, call);
    }
    return out->bytes;
}
