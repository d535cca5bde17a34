/* Turns the families' tables into the torch module and the Tensor type's members. */
#include "bindings/registry.h"

#include <string.h>

#include "runtime/memory.h"

const Family *const torch_families[] = {
#define FAMILY(name) &name##_family,
#include "bindings/torch/families.def"
#undef FAMILY
};
const size_t torch_family_count = TT_COUNT(torch_families);

/* One overload under one name. */
typedef struct {
    Name name;
    const Binding *binding;
} Form;

/* The functions or the methods, on their way into `members`. */
typedef struct {
    Members *members;
    unsigned role; /* AS_FUNCTION or AS_METHOD. */
    Form *forms;
    size_t count;
} Forms;

static Name in_place_name(Name name)
{
    return py_name(tt_format("%s_", py_name_text(name)));
}

static Binding *derived_row(const Binding *row, unsigned flag)
{
    Binding *derived = tt_alloc_permanent(sizeof(Binding));
    *derived = *row;
    derived->flags |= flag;
    return derived;
}

static const Binding *with_out(const Binding *row)
{
    if (!(row->flags & WITH_OUT))
        return row;
    const char *ending = strstr(row->signature, "*,") ? ", Out? out=None)" : ", *, Out? out=None)";
    const size_t kept = strlen(row->signature) - strlen(")");
    char *signature = tt_alloc_permanent(kept + strlen(ending) + 1);
    strcpy(mempcpy(signature, row->signature, kept), ending);

    Binding *derived = derived_row(row, TAKES_OUT);
    derived->signature = signature;
    return derived;
}

void torch_define_functions(Members *module, const Binding *table)
{
    for (const Binding *row = table; row->signature; row++)
        py_define_function(module, py_binding_name(row), with_out(row), &torch_dialect);
}

void for_each_alias(const char *aliases, void (*visit)(Name alias, Name name, void *context), void *context)
{
    for (const char *cursor = aliases; cursor && *cursor; cursor += strspn(cursor, " ")) {
        const PoolMark mark = tt_pool_mark();
        const size_t length = strcspn(cursor, " ");
        char *name = tt_substring(cursor, length);
        const char *alias = strsep(&name, "=");
        visit(py_name(alias), py_name(name), context);
        cursor += length;
        tt_pool_release(mark);
    }
}

static size_t count_rows(void)
{
    size_t count = 0;
    for (size_t i = 0; i < torch_family_count; i++)
        for (const Binding *row = torch_families[i]->bindings; row && row->signature; row++)
            count++;
    return count;
}

static const Dialect *dialect_for(Name name, unsigned role)
{
    const bool is_python = name == PY_NAME("split") || name == PY_NAME("norm") || name == PY_NAME("unique") ||
                           name == PY_NAME("unique_consecutive") ||
                           (name == PY_NAME("unflatten") && role == AS_METHOD);
    return is_python ? &torch_python_dialect : &torch_dialect;
}

static void add_form(Forms *forms, Form form)
{
    forms->forms[forms->count++] = form;
    py_define_function(forms->members, form.name, form.binding, dialect_for(form.name, forms->role));
}

static void add_rows(Forms *forms)
{
    const unsigned role = forms->role;
    for (size_t i = 0; i < torch_family_count; i++)
        for (const Binding *row = torch_families[i]->bindings; row && row->signature; row++)
            if (row->flags & role)
                add_form(forms, (Form){py_binding_name(row), role == AS_FUNCTION ? with_out(row) : row});
}

static bool has_name(const Form *forms, size_t count, Name name)
{
    for (size_t i = 0; i < count; i++)
        if (forms[i].name == name)
            return true;
    return false;
}

static void add_in_place_forms(Forms *forms)
{
    const size_t written = forms->count;
    for (size_t i = 0; i < torch_family_count; i++) {
        for (const Binding *row = torch_families[i]->bindings; row && row->signature; row++) {
            if (!(row->flags & WITH_IN_PLACE))
                continue;
            const Name name = in_place_name(py_binding_name(row));
            if (!has_name(forms->forms, written, name))
                add_form(forms, (Form){name, derived_row(row, ASSIGNS_RESULT)});
        }
    }
}

static void add_alias(Name alias, Name name, void *context)
{
    const Forms *forms = context;
    const bool lacks_in_place = forms->role == AS_FUNCTION && alias == PY_NAME("absolute");
    const Name in_place = lacks_in_place ? NULL : in_place_name(name);
    for (const Form *form = forms->forms; form < forms->forms + forms->count; form++)
        if (form->name == name || form->name == in_place)
            py_define_function(forms->members, form->name == name ? alias : in_place_name(alias),
                               form->binding, &torch_dialect);
}

static void define_forms(Members *members, unsigned role)
{
    const PoolMark mark = tt_pool_mark();
    Forms forms = {members, role, tt_scratch(2 * count_rows(), sizeof(Form))};
    add_rows(&forms);
    if (role == AS_METHOD)
        add_in_place_forms(&forms);
    for (size_t i = 0; i < torch_family_count; i++)
        for_each_alias(torch_families[i]->aliases, add_alias, &forms);
    tt_pool_release(mark);
}

void define_tensor_members(Members *tensor)
{
    define_forms(tensor, AS_METHOD);
    for (size_t i = 0; i < torch_family_count; i++)
        if (torch_families[i]->properties)
            py_define_properties(tensor, torch_families[i]->properties);
}

static void define_torch(Members *torch)
{
    define_forms(torch, AS_FUNCTION);
    for (size_t i = 0; i < torch_family_count; i++)
        if (torch_families[i]->define)
            torch_families[i]->define(torch);
}

Module torch_module = {PY_STATIC_MODULE, .name = "torch", .define = define_torch};
