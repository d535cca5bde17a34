/* The attributes of built-in types and modules. */
#include "interp/vm/objects.h"
#include "runtime/budget.h"
#include "runtime/memory.h"

enum { FIRST_CAPACITY = 16 };

Members *py_new_members(Type *owner)
{
    Members *members = tt_alloc_permanent(sizeof(Members) + FIRST_CAPACITY * sizeof(Member *));
    *members = (Members){.table = (Member **)(members + 1), .mask = FIRST_CAPACITY - 1, .owner = owner};
    return members;
}

static void insert(Members *members, Member *member)
{
    size_t i = member->name->hash & members->mask;
    while (members->table[i])
        i = (i + 1) & members->mask;
    members->table[i] = member;
}

static void grow(Members *members)
{
    Member **old = members->table;
    const size_t old_capacity = members->mask + 1;
    members->table = tt_alloc_permanent(4 * old_capacity * sizeof(Member *));
    members->mask = 4 * old_capacity - 1;
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i])
            insert(members, old[i]);
}

static Value *place_of(Members *members, Name name)
{
    Value *existing = (Value *)py_find_member(members, name);
    if (existing)
        return existing;
    if (members->count > members->mask / 2)
        grow(members);
    Member *member = tt_alloc_permanent(sizeof(Member));
    member->name = name;
    insert(members, member);
    members->count++;
    return &member->value;
}

Type *py_members_owner(const Members *members)
{
    return members->owner;
}

void py_define(Members *members, const char *name, Value value)
{
    *place_of(members, py_name(name)) = value;
}

void py_define_properties(Members *members, const Property *table)
{
    for (; table->name; table++) {
        NativeProperty *member = tt_alloc_permanent(sizeof(NativeProperty));
        *member = (NativeProperty){PY_STATIC_OBJECT(&py_native_property_type), table, members->owner};
        py_define(members, table->name, py_object(member));
    }
}

Native *py_define_function(Members *members, Name name, const Binding *binding, const Dialect *dialect)
{
    Value *place = place_of(members, name);
    Native *function = py_add_overload(py_is_exactly(*place, &py_native_type) ? place->object : NULL, name,
                                       binding, dialect);
    function->owner = members->owner;
    *place = py_object(function);
    return function;
}

void py_define_functions(Members *members, const Binding *table, const Dialect *dialect)
{
    for (; table->signature; table++)
        py_define_function(members, py_binding_name(table), table, dialect);
}

typedef struct {
    void (*define)(Members *members);
    Members *members;
} Definition;

static void run_definition(void *context)
{
    const Definition *definition = context;
    const PoolMark mark = tt_pool_mark();
    if (definition->define)
        definition->define(definition->members);
    tt_pool_release(mark);
}

/* Whichever program needs the members first must neither pay for them nor own them. */
static Members *define_once(Members **members, void (*define)(Members *members), Type *owner)
{
    *members = py_new_members(owner);
    Interpreter *const running = py_running_interpreter;
    const Meter meter = tt_budget_begin((Budget){TT_UNLIMITED, TT_UNLIMITED, TT_UNLIMITED});
    const int64_t allocations_until_failure = tt_fail_allocation(0);
    py_running_interpreter = NULL;

    const Error *error = tt_try(run_definition, &(Definition){define, *members});

    py_running_interpreter = running;
    tt_fail_allocation(allocations_until_failure);
    tt_budget_end(meter);
    if (error) {
        *members = NULL;
        tt_reraise(error);
    }
    return *members;
}

Members *py_type_members(Type *type)
{
    return type->members ? type->members : define_once(&type->members, type->define, type);
}

Members *py_define_module(Module *module)
{
    return define_once(&module->members, module->define, NULL);
}

Value py_module_member(Module *module, Name name)
{
    const Value *found = py_find_member(py_module_members(module), name);
    return found ? *found : py_nothing();
}
