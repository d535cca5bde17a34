/* Modules and import. */
#include <assert.h>
#include <string.h>

#include "interp/vm/exceptions.h"
#include "runtime/budget.h"

enum { MAX_MODULES = 64, IMPORT_WORK = 60 };

static Module *modules[MAX_MODULES];
static int module_count;

void py_register_module(Module *module)
{
    for (int i = 0; i < module_count; i++)
        if (modules[i] == module)
            return;
    assert(module_count < MAX_MODULES);
    modules[module_count++] = module;
}

static Module *find_registered(const char *name, size_t size)
{
    static bool has_standard_modules;
    if (!has_standard_modules) {
        py_register_standard_modules();
        py_register_module(&py_builtins);
        has_standard_modules = true;
    }
    for (int i = 0; i < module_count; i++)
        if (modules[i]->name[0] == name[0] && strncmp(modules[i]->name, name, size) == 0 &&
            !modules[i]->name[size])
            return modules[i];
    return NULL;
}

static Value import_missing(const char *dotted, const char *end, bool is_real)
{
    if (is_real)
        return py_stand_in(tt_format("the module %s", dotted));
    const Name name = py_name_sized(dotted, (size_t)(end - dotted));
    py_raise_missing(TT_MODULE_NOT_FOUND_ERROR, tt_format("No module named '%s'", py_name_text(name)),
                     py_nothing(), name);
}

Value py_import(Name dotted_name)
{
    const char *const dotted = py_name_text(dotted_name), *end = dotted + strcspn(dotted, ".");
    if (end == dotted)
        tt_raise(TT_IMPORT_ERROR, "attempted relative import with no known parent package");
    Module *module = find_registered(dotted, (size_t)(end - dotted));
    if (!module)
        return import_missing(dotted, end, py_is_known_module(tt_substring(dotted, (size_t)(end - dotted))));
    while (*end) {
        const char *part = end + 1;
        end = part + strcspn(part, ".");
        const Name name = py_name_sized(part, (size_t)(end - part));
        const Value member = py_module_member(module, name);
        if (!py_is_exactly(member, &py_module_type))
            return import_missing(dotted, end, py_is_nothing(member) && py_is_real_member(module, name));
        module = member.object;
    }
    return py_object(module);
}

Value py_import_from(Value module, Name name)
{
    if (py_is_stand_in(module))
        return module;
    if (py_is_nothing(py_module_member(module.object, name)) && py_is_real_member(module.object, name))
        return py_stand_in(tt_format("%s.%s", ((const Module *)module.object)->name, py_name_text(name)));
    const Value member = py_find_attribute(module, name);
    if (py_is_nothing(member))
        py_raise_missing(TT_IMPORT_ERROR,
                         tt_format("cannot import name '%s' from '%s' (unknown location)", py_name_text(name),
                                   ((const Module *)module.object)->name),
                         module, name);
    return member;
}

void py_import_all(Value module, Dict *globals)
{
    if (py_is_stand_in(module))
        py_get_attribute(module,
                         PY_NAME("__all__")); /* Refuses: we cannot know which names it would bring. */
    const Sequence *names = py_list_attributes(module).object;
    tt_charge(IMPORT_WORK * (int64_t)names->count);
    for (size_t i = 0; i < names->count; i++)
        if (py_chars(names->items[i])[0] != '_')
            py_dict_set(globals, names->items[i], py_get_attribute(module, names->items[i].object));
}

static Value get_name(Value self)
{
    return py_str(((const Module *)self.object)->name);
}

static void append_module(Text *out, Value self)
{
    tt_appendf(out, "<module '%s' (built-in)>", ((const Module *)self.object)->name);
}

static void define_module(Members *members)
{
    static const Property properties[] = {{"__name__", get_name}, {0}};
    py_define_properties(members, properties);
}

Type py_module_type = {PY_STATIC_TYPE, .name = "module", .define = define_module,
                       .slots = {.repr = append_module}};
