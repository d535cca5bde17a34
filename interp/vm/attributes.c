/* Reading, assigning and listing attributes. */
#include "interp/types/dict.h"
#include "interp/vm/exceptions.h"
#include "runtime/budget.h"

Instance *py_as_instance(Value value)
{
    if (value.tag != PY_OBJECT || ((const Counted *)value.object)->finalize != py_finalize_container)
        return NULL;
    return py_prepared_type_of(value)->has_instances ? value.object : NULL;
}

Dict *py_instance_attributes(Value value)
{
    const Instance *instance = py_as_instance(value);
    return instance ? instance->attributes : NULL;
}

Dict *py_ensure_attributes(Instance *instance)
{
    if (!instance->attributes)
        instance->attributes = tt_keep(py_dict());
    return instance->attributes;
}

static Value find_in_module(Value self, Name name)
{
    const Value *member = py_find_member(py_module_members(self.object), name);
    if (!member)
        return py_nothing();
    return py_is_exactly(*member, &py_native_property_type) ? py_bind(*member, self, &py_module_type)
                                                            : *member;
}

static Value find_in_class(Value self, Name name)
{
    const Value *of_every_class = py_lookup(py_prepared(&py_type_type), name);
    if (of_every_class && py_is_property(*of_every_class))
        return py_bind(*of_every_class, self, &py_type_type);
    const Value *found = py_lookup(py_prepared(self.object), name);
    return found ? py_bind(*found, py_nothing(), self.object) : py_nothing();
}

/* What the object has itself, as opposed to through its type. */
static inline Value find_own(const Type *type, Value self, Name name)
{
    if (type == &py_module_type)
        return find_in_module(self, name);
    if (type == &py_type_type)
        return find_in_class(self, name);
    if (type == &py_super_type)
        return py_super_attribute(self, name);
    const Dict *attributes = type->has_instances ? py_instance_attributes(self) : NULL;
    return attributes ? py_pooled(py_dict_get_name(attributes, name)) : py_nothing();
}

typedef struct {
    Value self, result;
    Name name;
} Search;

static void read_property(void *context)
{
    Search *wanted = context;
    wanted->result = py_bind(wanted->result, wanted->self, py_type_of(wanted->self));
}

/* A getter's AttributeError passes the question on to `__getattr__`. */
__attribute__((noinline)) static Value read_property_or_missing(Value property, Value self, Name name)
{
    Search wanted = {self, property, name};
    if (!py_catch(read_property, &wanted, py_class_of_kind(TT_ATTRIBUTE_ERROR)))
        return wanted.result;
    const Type *type = py_prepared_type_of(self);
    return type->slots.get_missing ? type->slots.get_missing(self, name) : py_nothing();
}

/* py_nothing() if there is none; but a property or `__getattr__` may still raise AttributeError.
 * With wants_self, a method is left unbound. */
static inline Value find_attribute(Value self, Name name, bool *wants_self)
{
    Type *type = py_prepared_type_of(self);
    const Value *found = py_lookup(type, name);
    if (!found || !type->has_instances || !py_is_property(*found)) {
        const Value own = find_own(type, self, name);
        if (!py_is_nothing(own))
            return own;
    }
    if (!found)
        return type->slots.get_missing ? type->slots.get_missing(self, name) : py_nothing();
    if (type->slots.get_missing && py_is_exactly(*found, &py_property_type) && !py_as_exception(self))
        return read_property_or_missing(*found, self, name);
    if (!wants_self || !py_takes_self(*found))
        return py_bind(*found, self, type);
    *wants_self = true;
    return type->attributes ? py_pooled(*found) : *found;
}

void py_raise_missing_attribute(Value self, Name name)
{
    py_refuse_real_attribute(self, name);
    const char *owner = py_as_type(self) ? tt_format("type object '%s'", ((const Type *)self.object)->name)
                        : py_is_exactly(self, &py_module_type)
                            ? tt_format("module '%s'", ((const Module *)self.object)->name)
                            : tt_format("'%s' object", py_type_name(self));
    py_raise_missing(TT_ATTRIBUTE_ERROR, tt_format("%s has no attribute '%s'", owner, py_name_text(name)),
                     self, name);
}

__attribute__((noinline)) Value py_get_method(Value self, Name name, bool *wants_self)
{
    if (wants_self)
        *wants_self = false;
    const Value value = find_attribute(self, name, wants_self);
    if (py_is_nothing(value))
        py_raise_missing_attribute(self, name);
    return value;
}

/* An Instance's dict, if it is quick to see that no property has that name. NULL says nothing. */
static inline __attribute__((always_inline)) Dict *dict_in_charge_of(Value self, Name name)
{
    const CachedLookup *known = py_glance_at_class(self, name);
    return known && !(known->found && py_is_property(*known->found))
               ? ((const Instance *)self.object)->attributes
               : NULL;
}

Value py_get_attribute(Value self, Name name)
{
    const Dict *attributes = dict_in_charge_of(self, name);
    const DictEntry *own = attributes ? py_dict_glance(attributes, py_object(name)) : NULL;
    return own ? py_pooled(own->value) : py_get_method(self, name, NULL);
}

static void search(void *context)
{
    Search *wanted = context;
    tt_enter("");
    wanted->result = find_attribute(wanted->self, wanted->name, NULL);
    tt_leave();
}

Value py_find_attribute(Value self, Name name)
{
    Search wanted = {self, py_nothing(), name};
    Type *type = py_prepared_type_of(self);
    const Value *found = py_lookup(type, name);
    if (!type->attributes || type->slots.get_missing || (found && py_is_property(*found)))
        py_catch(search, &wanted, py_class_of_kind(TT_ATTRIBUTE_ERROR));
    else if (found)
        search(&wanted);
    else
        wanted.result = find_own(type, self, name);
    if (py_is_nothing(wanted.result))
        py_refuse_real_attribute(self, name);
    return wanted.result;
}

static void set_in_module(Value self, Name name, Value value)
{
    const Value member = py_module_member(self.object, name);
    if (!py_is_exactly(member, &py_native_property_type) ||
        !((const NativeProperty *)member.object)->property->set)
        tt_unsupported("changing %s.%s", ((const Module *)self.object)->name, py_name_text(name));
    py_set_through_property(member, self, name, value);
}

static void set_own(Value self, Name name, Value value, bool type_has_it)
{
    Instance *instance = py_as_instance(self);
    if (!instance && type_has_it)
        tt_raise(TT_ATTRIBUTE_ERROR, "'%s' object attribute '%s' is read-only", py_type_name(self),
                 py_name_text(name));
    if (!instance) {
        py_refuse_real_attribute(self, PY_NAME("__dict__"));
        py_raise_missing_attribute(self, name);
    }
    if (!py_is_nothing(value))
        py_dict_set(py_ensure_attributes(instance), py_object(name), value);
    else if (!py_dict_remove(py_ensure_attributes(instance), py_object(name)))
        py_raise_missing_attribute(self, name);
}

void py_assign_attribute(const Type *type, Value self, Name name, Value value)
{
    const Value *found = py_lookup(py_prepared_type_of(self), name);
    if (py_as_type(self))
        py_set_class_attribute(self.object, name, value);
    else if (py_is_exactly(self, &py_module_type))
        set_in_module(self, name, value);
    else if (found && py_is_property(*found))
        py_set_through_property(*found, self, name, value);
    else if (!type->slots.set_attribute || !type->slots.set_attribute(self, name, value))
        set_own(self, name, value, found != NULL);
}

void py_set_attribute(Value self, Name name, Value value)
{
    const Type *type = py_prepared_type_of(self);
    Dict *attributes =
        type->slots.set_attribute || py_is_nothing(value) ? NULL : dict_in_charge_of(self, name);
    if (attributes)
        py_dict_set(attributes, py_object(name), value);
    else if (type->slots.set_attribute == py_class_set_attribute)
        py_class_set_attribute(self, name, value);
    else
        py_assign_attribute(type, self, name, value);
}

static void add_keys(Value names, const Dict *dict)
{
    Value key, value;
    for (size_t position = 0; dict && py_dict_next(dict, &position, &key, &value);)
        if (py_is_exactly(key, &py_str_type))
            py_list_append(names, key);
}

static void add_members(Value names, const Members *members)
{
    for (size_t i = 0; i <= members->mask; i++)
        if (members->table[i])
            py_list_append(names, py_object(members->table[i]->name));
}

Value py_list_attributes(Value self)
{
    const Value names = py_list(NULL, 0);
    if (py_is_exactly(self, &py_module_type)) {
        add_members(names, py_module_members(self.object));
        return names;
    }
    add_keys(names, py_instance_attributes(self));
    for (Type *type = py_as_type(self) ? self.object : py_type_of(self); type; type = py_base_of(type)) {
        if (type->attributes)
            add_keys(names, type->attributes);
        else
            add_members(names, py_type_members(type));
    }
    return names;
}

Value py_attribute_names(Value self)
{
    const Value distinct = py_call(py_object(&py_set_type), PY_CALL(py_list_attributes(self)));
    const Value names = py_object(py_collect(distinct));
    py_call_method(names, PY_NAME("sort"), PY_NO_ARGUMENTS);
    return names;
}
