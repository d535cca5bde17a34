/* The parameter types that every built-in function can use, and CPython's wording for a bad call. */
#include "interp/types.h"
#include "runtime/budget.h"

static bool convert_int(Arg *arg)
{
    arg->integer = py_as_index(arg->value);
    return true;
}

static bool convert_float(Arg *arg)
{
    arg->real = py_as_double(arg->value);
    return true;
}

static bool convert_bool(Arg *arg)
{
    arg->flag = py_truth(arg->value);
    return true;
}

static bool convert_str(Arg *arg)
{
    if (!py_is(arg->value, &py_str_type))
        return false;
    tt_charge((int64_t)((const Str *)arg->value.object)->size);
    arg->string = py_chars(arg->value);
    return true;
}

static const ParameterType common_types[] = {
    {"object", NULL, "object"},
    {"int", convert_int, "int", &py_int_type},
    {"float", convert_float, "float", &py_float_type},
    {"bool", convert_bool, "bool"},
    {"str", convert_str, "str"},
    {0},
};

const Dialect py_python_dialect = {.types = common_types};

static const char *plural(int count)
{
    return count == 1 ? "" : "s";
}

static bool takes_keywords(const Overload *overload)
{
    return overload->count > 0 && !overload->parameters[overload->count - 1].positional_only;
}

static _Noreturn void reject_count(const Native *function, const Overload *overload, const Call *call)
{
    const int self = function->owner && overload->count > 0 ? 1 : 0;
    const int given = call->count - call->keyword_count - self, most = overload->positional_count - self;
    int least = -self;
    for (int i = 0; i < overload->positional_count; i++)
        least += overload->parameters[i].required;

    const char *name = py_name_text(function->name);
    const char *full_name = self ? tt_format("%s.%s", function->owner->name, name) : name;
    if (most == 0 && overload->rest < 0)
        tt_raise(TT_TYPE_ERROR, "%s() takes no arguments (%d given)", full_name, given);
    if (least == 1 && most == 1 && overload->rest < 0)
        tt_raise(TT_TYPE_ERROR, "%s() takes exactly one argument (%d given)", full_name, given);

    const int wanted = given < least ? least : most;
    const char *bound = given < least ? "at least " : "at most ";
    if (takes_keywords(overload))
        tt_raise(TT_TYPE_ERROR, "%s() takes %s%d %sargument%s (%d given)", name, bound, wanted,
                 given < least ? "positional " : "", plural(wanted), given);
    tt_raise(TT_TYPE_ERROR, "%s expected %s%d argument%s, got %d", name,
             least == most && overload->rest < 0 ? "" : bound, wanted, plural(wanted), given);
}

void py_reject_call(const Native *function, const Call *call, Mismatch mismatch)
{
    const Overload *overload = py_overload(function, function->overload_count - 1);
    const Parameter *parameter = &overload->parameters[mismatch.parameter];
    const char *name = py_name_text(function->name);
    const int position = mismatch.parameter + (function->owner ? 0 : 1);

    switch (mismatch.kind) {
    case PY_MISSING:
        if (!parameter->positional_only)
            tt_raise(TT_TYPE_ERROR, "%s() missing required argument '%s' (pos %d)", name,
                     py_name_text(parameter->name), position);
        break;
    case PY_WRONG_TYPE:
        tt_raise(TT_TYPE_ERROR, "%s() argument %d must be %s, not %s", name, position,
                 parameter->type->described, py_type_name(call->values[mismatch.argument]));
    case PY_UNKNOWN_KEYWORD:
        if (!takes_keywords(overload))
            tt_raise(TT_TYPE_ERROR, "%s%s%s() takes no keyword arguments",
                     function->owner ? function->owner->name : "", function->owner ? "." : "", name);
        tt_raise(TT_TYPE_ERROR, "'%s' is an invalid keyword argument for %s()",
                 py_name_text(call->keywords[mismatch.argument - (call->count - call->keyword_count)]), name);
    case PY_GIVEN_TWICE:
        tt_raise(TT_TYPE_ERROR, "argument for %s() given by name ('%s') and position (%d)", name,
                 py_name_text(parameter->name), position);
    case PY_TOO_MANY:
        break;
    }
    reject_count(function, overload, call);
}
