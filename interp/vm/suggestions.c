/* "Did you mean". */
#include "interp/vm/exceptions.h"
#include "interp/vm/frame.h"

static void consider_attributes(NearestName *nearest, Value subject)
{
    const Sequence *names = py_list_attributes(subject).object;
    for (size_t i = 0; i < names->count; i++)
        tt_consider_name(nearest, py_chars(names->items[i]));
    py_consider_real_names(nearest, subject);
}

static void consider_variables(NearestName *nearest, const Function *function)
{
    for (int i = 0; i < function->code->local_count; i++)
        if (function->code->locals[i].name)
            tt_consider_name(nearest, py_name_text(function->code->locals[i].name));
    if (nearest->best)
        return;
    Value key, value;
    for (size_t position = 0; py_dict_next(function->globals, &position, &key, &value);)
        if (py_is_exactly(key, &py_str_type))
            tt_consider_name(nearest, py_chars(key));
    if (!nearest->best)
        consider_attributes(nearest, py_object(&py_builtins));
}

const char *py_suggest_name(const Exception *exception)
{
    NearestName nearest = {.wanted = py_name_text(exception->missing)};
    const Value subject = exception->subject;
    if (py_is_nothing(subject))
        return NULL;
    if (!py_is(py_object(exception), py_class_of_kind(TT_NAME_ERROR)))
        consider_attributes(&nearest, subject);
    else if (!py_is_exactly(subject, &py_function_type))
        return tt_format("self.%s", nearest.wanted);
    else if (((const Function *)subject.object)->code)
        consider_variables(&nearest, subject.object);
    return nearest.best;
}
