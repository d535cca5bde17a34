#include "interp/arguments.h"

#include <string.h>

#include "interp/types.h"
#include "runtime/memory.h"

/* Each argument goes to its parameter, before any is converted. `origins` says where each came from. */
typedef struct {
    const Overload *overload;
    const Call *call;
    Arg *arg;
    signed char origins[PY_MAX_PARAMETERS];
    Mismatch mismatch;
} Match;

static bool refuse(Match *match, int kind, int parameter, int argument)
{
    match->mismatch = (Mismatch){.kind = kind, .parameter = parameter, .argument = argument};
    return false;
}

static bool place_positionals(Match *match)
{
    const Overload *overload = match->overload;
    const Value *values = match->call->values;
    const int given = match->call->count - match->call->keyword_count;
    const int placed = given < overload->positional_count ? given : overload->positional_count;

    for (int i = 0; i < placed; i++) {
        match->arg[i].value = values[i];
        match->origins[i] = (signed char)i;
    }
    for (int i = placed; i < overload->count; i++)
        match->arg[i].value.tag = PY_NOTHING;

    if (overload->rest >= 0) {
        match->arg[overload->rest].value =
            py_tuple(given > placed ? values + placed : NULL, (size_t)(given - placed));
        return true;
    }
    const int last = placed - 1;
    if (placed > 0 && placed == overload->positional_count && overload->parameters[last].spreads &&
        !py_sequence(values[last])) {
        match->arg[last].value = py_tuple(values + last, (size_t)(given - last));
        return true;
    }
    return given == placed || refuse(match, PY_TOO_MANY, 0, 0);
}

static int find_parameter(const Overload *overload, Name name)
{
    for (int i = 0; i < overload->count; i++)
        if (overload->parameters[i].name == name && !overload->parameters[i].positional_only)
            return i;
    return -1;
}

static bool place_keywords(Match *match, const Dialect *dialect)
{
    const Overload *overload = match->overload;
    const Call *call = match->call;
    for (int k = 0; k < call->keyword_count; k++) {
        const int argument = call->count - call->keyword_count + k;
        int parameter = find_parameter(overload, call->keywords[k]);
        if (parameter < 0 && dialect->alias_of)
            parameter = find_parameter(overload, dialect->alias_of(call->keywords[k]));

        if (parameter >= 0) {
            if (!py_is_nothing(match->arg[parameter].value))
                return refuse(match, PY_GIVEN_TWICE, parameter, argument);
            match->arg[parameter].value = call->values[argument];
            match->origins[parameter] = (signed char)argument;
        } else if (overload->keyword_rest >= 0) {
            Value *rest = &match->arg[overload->keyword_rest].value;
            if (py_is_nothing(*rest))
                *rest = py_object(py_dict());
            py_dict_set(rest->object, py_object(call->keywords[k]), call->values[argument]);
        } else {
            return refuse(match, PY_UNKNOWN_KEYWORD, 0, argument);
        }
    }
    return true;
}

static bool convert_all(Match *match)
{
    for (int i = 0; i < match->overload->count; i++) {
        const Parameter *parameter = &match->overload->parameters[i];
        Arg *arg = &match->arg[i];
        if (py_is_nothing(arg->value)) {
            if (parameter->required)
                return refuse(match, PY_MISSING, i, 0);
            *arg = (Arg){.value = parameter->fallback, .ints = {0}};
            if (py_given(*arg))
                parameter->type->convert(arg);
            continue;
        }
        arg->ints = TT_NO_INTS; /* The widest member, so this clears them all. */
        if (!(parameter->takes_none && py_is_none(arg->value)) && !parameter->type->convert(arg))
            return refuse(match, PY_WRONG_TYPE, i, match->origins[i]);
    }
    return true;
}

Value py_call_native(const Native *function, const Call *call)
{
    const Dialect *dialect = function->dialect;
    Arg slots[1 + PY_MAX_PARAMETERS]; /* The first holds the variant. */
    Match match;
    match.call = call;
    match.arg = slots + 1;

    for (int i = 0; i < function->overload_count; i++) {
        const Overload *overload = &function->overloads[i];
        match.overload = overload->parameters ? overload : py_overload(function, i);
        if (place_positionals(&match) && place_keywords(&match, dialect) && convert_all(&match)) {
            slots[0].integer = overload->binding->variant;
            return dialect->invoke ? dialect->invoke(function, overload, match.arg)
                                   : overload->binding->call(match.arg);
        }
    }
    if (dialect->reject)
        dialect->reject(function, call, match.mismatch);
    py_reject_call(function, call, match.mismatch);
}

Native *py_add_overload(Native *function, Name name, const Binding *binding, const Dialect *dialect)
{
    if (!function) {
        function = tt_alloc_permanent(sizeof(Native));
        *function = (Native){.header = PY_STATIC_OBJECT(&py_native_type),
                             .name = name,
                             .dialect = dialect ? dialect : &py_python_dialect,
                             .flags = binding->flags};
    }
    const size_t count = (size_t)function->overload_count;
    Overload *overloads = tt_alloc_permanent((count + 1) * sizeof(Overload));
    if (count)
        memcpy(overloads, function->overloads, count * sizeof(Overload));
    overloads[count].binding = binding;
    function->overloads = overloads;
    function->overload_count++;
    return function;
}
