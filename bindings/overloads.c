#include "bindings/overloads.h"

#include <string.h>

#include "bindings/numpy/numpy.h"
#include "bindings/objects.h"
#include "bindings/registry.h"
#include "runtime/budget.h"
#include "runtime/embed.h"
#include "runtime/memory.h"

TT_EMBEDDED(torch_overloads_txt);

/* The text is long, and a class makes the same few bad calls again and again. The charge is the same each
 * time, so that no verdict depends on those before it. */
static const char *search(const char *from, const char *wanted)
{
    enum { COST_OF_SEARCH = 10000, REMEMBERED = 509 };
    static struct {
        Name wanted;
        const char *from, *found;
    } searches[REMEMBERED];
    tt_charge(COST_OF_SEARCH);
    const Name name = py_name(wanted);
    __typeof__(*searches) *known = &searches[(name->hash + (uintptr_t)from) % REMEMBERED];
    if (known->wanted != name || known->from != from)
        *known = (__typeof__(*known)){name, from, strstr(from, wanted)};
    return known->found;
}

static bool strip_mark(char *type, char mark)
{
    char *last = type + strlen(type) - 1;
    if (*last != mark)
        return false;
    *last = '\0';
    return true;
}

static RealParameter read_parameter(char *text)
{
    RealParameter parameter = {.type = text};
    char *equals = strstr(text, " = ");
    if (equals) {
        *equals = '\0';
        parameter.fallback = equals + strlen(" = ");
    }
    char *space = strrchr(text, ' ');
    *space = '\0';
    parameter.name = space + 1;
    parameter.takes_none = strip_mark(text, '?');
    parameter.takes_number = strip_mark(text, '+');
    return parameter;
}

/* Cuts up a line from its kind on. */
static RealOverload read_overload(char *line)
{
    static const char *const kinds[] = {"shown", "hidden", "python", "open"};
    RealOverload overload = {.parameters = tt_scratch(strlen(line) / strlen("int n"), sizeof(RealParameter))};
    for (const char *kind = strsep(&line, " "); strcmp(kind, kinds[overload.kind]) != 0;)
        overload.kind++;
    overload.name = strsep(&line, "(");
    strip_mark(line, ')');

    for (bool keyword_only = false; line && *line;) {
        char *text = line, *comma = strstr(line, ", ");
        line = comma ? comma + strlen(", ") : NULL;
        if (comma)
            *comma = '\0';
        keyword_only |= *text == '*';
        if (*text == '*')
            continue;
        RealParameter *parameter = &overload.parameters[overload.count++];
        *parameter = read_parameter(text);
        parameter->keyword_only = keyword_only;
        overload.positional_count += !keyword_only;
        overload.required_count += !parameter->fallback;
    }
    return overload;
}

RealOverloads find_real_overloads(const char *path)
{
    enum { MOST_OVERLOADS = 32 };
    RealOverloads overloads = {path, tt_scratch(MOST_OVERLOADS, sizeof(RealOverload))};
    const char *start = tt_format("\n%s ", path);
    for (const char *line = search(torch_overloads_txt_bytes, start);
         line && tt_starts_with(line, start) && overloads.count < MOST_OVERLOADS;
         line = strchr(line + 1, '\n')) {
        const char *rest = line + strlen(start);
        overloads.items[overloads.count++] = read_overload(tt_substring(rest, strcspn(rest, "\n")));
    }
    return overloads;
}

/* What we have under a path that starts with "torch.", or py_nothing(). */
static Value our_member(const char *path)
{
    Value member = py_object(&torch_module);
    char *rest = tt_substring(path, strlen(path));
    for (strsep(&rest, "."); rest;) {
        if (!py_is_exactly(member, &py_module_type))
            return py_nothing();
        member = py_module_member(member.object, py_name(strsep(&rest, ".")));
    }
    return member;
}

const char *real_path_of(const Native *function)
{
    const char *name = py_name_text(function->name), *ending = tt_format(".%s ", name);
    if (function->owner)
        return function->owner == &py_tensor_type ? tt_format("Tensor.%s", name) : NULL;

    for (const char *found = torch_overloads_txt_bytes; (found = search(found + 1, ending));) {
        const char *line = found;
        while (line[-1] != '\n')
            line--;
        const char *path = tt_substring(line, strcspn(line, " "));
        const Value ours = tt_starts_with(path, "torch.") ? our_member(path) : py_nothing();
        if (py_same(ours, py_object(function)) || py_is_exactly(ours, &py_type_type))
            return path;
    }
    return NULL;
}

bool is_real_operation(const char *name)
{
    const char *found = search(torch_overloads_txt_bytes, tt_format(".%s ", name));
    return found && found < search(torch_overloads_txt_bytes, "\nnumpy.");
}

static bool takes_ints(const RealParameter *parameter, Value value)
{
    const Sequence *sequence = py_sequence(value);
    if (sequence)
        return sequence->count == 0 || is_torch_index(sequence->items[0]);
    return parameter->takes_number && is_torch_int(value);
}

static bool is_number(Value value)
{
    return value.tag == PY_OBJECT ? py_is_exactly(value, &py_int_type) || py_as_numpy_scalar(value)
                                  : value.tag > PY_NONE;
}

bool real_parameter_takes(const RealParameter *parameter, Value value)
{
    static const struct {
        const char *name;
        const Type *type;
    } plain_types[] = {
        {"bool", &py_bool_type},
        {"str", &py_str_type},
        {"object", &py_object_type},
        {"torch.Generator", &py_generator_type},
        {"torch.layout", &py_layout_type},
        {"torch.memory_format", &py_memory_format_type},
        {"torch.Storage", &py_typed_storage_type},
        {"torch.Storage", &py_untyped_storage_type},
    };
    const char *type = parameter->type;
    const Tensor *t = py_as_tensor(value);
    if (py_is_none(value) && parameter->takes_none)
        return true;
    if (strcmp(type, "Tensor") == 0)
        return t || (parameter->takes_number && is_number(value));
    if (strcmp(type, "Number") == 0 || strcmp(type, "float") == 0)
        return t ? t->ndim == 0 && !t->requires_grad : is_number(value);
    if (strcmp(type, "int") == 0)
        return is_torch_int(value);
    if (strcmp(type, "tuple of ints") == 0)
        return takes_ints(parameter, value);
    if (tt_starts_with(type, "tuple of"))
        return py_sequence(value);
    if (strcmp(type, "torch.dtype") == 0)
        return py_as_dtype(value);
    if (strcmp(type, "torch.device") == 0)
        return is_device_like(value);
    for (size_t i = 0; i < TT_COUNT(plain_types); i++)
        if (strcmp(type, plain_types[i].name) == 0 && py_is(value, plain_types[i].type))
            return true;
    return false;
}
