/* What the files of the object model share. */
#pragma once

#include "interp/interpreter.h"
#include "interp/types.h"

/* members.c */

typedef struct {
    Name name;
    Value value;
} Member;

struct Members {
    Member **table; /* Open addressing. A member never moves. */
    size_t mask, count;
    Type *owner;            /* NULL for a module's. */
    Members *slot_methods;  /* `__len__` and the like, each made when it is first asked for. */
    const char *real_names; /* Its line of the real names, once that has been found. */
};

static inline const Value *py_find_member(const Members *members, Name name)
{
    for (size_t i = name->hash & members->mask; members->table[i]; i = (i + 1) & members->mask)
        if (members->table[i]->name == name)
            return &members->table[i]->value;
    return NULL;
}

Members *py_new_members(Type *owner);
Members *py_type_members(Type *type);
Members *py_define_module(Module *module);

static inline Members *py_module_members(Module *module)
{
    return module->members ? module->members : py_define_module(module);
}

/* A Property as a member. */
typedef struct {
    Counted header;
    const Property *property;
    const Type *owner;
} NativeProperty;

extern Type py_native_property_type;

/* types.c */

/* Moves on whenever a class may have changed. */
extern uint64_t py_class_epoch;

void py_prepare_type(Type *type);

/* The type, with its inherited slots filled in. */
static inline Type *py_prepared(Type *type)
{
    if (__builtin_expect(type->valid_until < py_class_epoch, 0))
        py_prepare_type(type);
    return type;
}

static inline Type *py_prepared_type_of(Value value)
{
    return py_prepared(value.tag == PY_OBJECT ? (Type *)((Counted *)value.object)->face : py_type_of(value));
}

static inline Type *py_base_of(const Type *type)
{
    return type->base || type == &py_object_type ? type->base : &py_object_type;
}

/* The type itself, unless it is a class. */
static inline Type *py_built_in_base(Type *type)
{
    while (type->attributes)
        type = type->base;
    return type;
}

static inline Type *py_as_type(Value value)
{
    return py_is_exactly(value, &py_type_type) ? value.object : NULL;
}

typedef struct {
    uint64_t version;
    Name name;
    const Value *found;
} CachedLookup;

enum { PY_LOOKUP_CACHE_SIZE = 1024 };
extern CachedLookup py_lookup_cache[PY_LOOKUP_CACHE_SIZE];

const Value *py_search_type(Type *type, Name name);

static inline CachedLookup *py_lookup_line(const Type *type, Name name)
{
    return &py_lookup_cache[(name->hash + type->version) % PY_LOOKUP_CACHE_SIZE];
}

/* Where a prepared type or one of its bases has the attribute, or NULL. Good until a class changes. */
static inline const Value *py_lookup(Type *type, Name name)
{
    CachedLookup *line = py_lookup_line(type, name);
    if (__builtin_expect(line->version != type->version || line->name != name, 0))
        *line = (CachedLookup){type->version, name, py_search_type(type, name)};
    return line->found;
}

/* What py_lookup would find for an Instance, if the cache has it. NULL says nothing. Never raises. */
static inline __attribute__((always_inline)) const CachedLookup *py_glance_at_class(Value self, Name name)
{
    const Counted *object = self.object;
    if (self.tag != PY_OBJECT || object->finalize != py_finalize_container)
        return NULL;
    const Type *type = object->face;
    const CachedLookup *line = py_lookup_line(type, name);
    const bool is_known = line->version == type->version && line->name == name;
    return is_known && type->valid_until >= py_class_epoch && type->has_instances ? line : NULL;
}

const char *py_short_name(const Type *type); /* `__name__` */
const char *py_full_name(const Type *type);  /* With its module, unless that is builtins. */
Value py_new_class(Name name, Name qualified_name, Value bases, Dict *attributes);
void py_set_class_attribute(Type *type, Name name, Value value);
/* The class's `__init__`, if calling the class just passes a new Instance to that; otherwise NULL. */
const Value *py_plain_initialiser(Type *type);
_Noreturn void py_reject_initialiser(Value result); /* Which returned something. */
Value py_allocate(Type *type, const Call *call);    /* A new object, before its class's `__init__` runs. */

/* object_type.c */

extern Type py_not_implemented_type;
Value py_not_implemented(void);
void py_append_default_repr(Text *out, Value self);

/* type_hints.c: `list[int]` and `int | None`. */

Value py_subscript_type(Type *type, Value key);
Value py_unite_types(BinaryOp op, Value left, Value right);

/* protocols.c: py_binary for operands that the shortcuts for numbers do not take. */

Value py_binary_of_objects(BinaryOp op, Value left, Value right);

/* special_methods.c */

/* Sets the slots for which the class's body has a method. */
void py_fill_class_slots(Type *type);
/* The method under which a built-in type's own slot is called, or NULL. */
const Value *py_slot_method(Type *type, Name name);
bool py_class_set_attribute(Value self, Name name, Value value); /* The slot that calls `__setattr__`. */

/* attributes.c */

/* The object as an Instance, or NULL if it can have no attributes of its own. */
Instance *py_as_instance(Value value);
Dict *py_ensure_attributes(Instance *instance); /* Makes the dict if there is none yet. */
/* For a call: returns the attribute, or a function that still wants `self` as its first argument. */
Value py_get_method(Value self, Name name, bool *wants_self);
/* Assignment as `type` does it, whatever a subclass says in `__setattr__`. */
void py_assign_attribute(const Type *type, Value self, Name name, Value value);
Value py_list_attributes(Value self); /* Unsorted, and with repeats. */
_Noreturn void py_raise_missing_attribute(Value self, Name name);

/* descriptors.c */

typedef struct {
    Counted header;
    Value get, set, delete; /* None where it has none. */
    Value position;         /* Of the item that `get` gives, for a named tuple's field; else py_nothing(). */
} PropertyObject;

extern Type py_property_type, py_static_method_type, py_class_method_type, py_super_type;

static inline bool py_is_property(Value found)
{
    return py_is_exactly(found, &py_native_property_type) || py_is_exactly(found, &py_property_type);
}

static inline Value py_get_property(const Type *type, Value self, const Property *property)
{
    return type->slots.get_property ? type->slots.get_property(self, property) : property->get(self);
}

static inline bool py_is_method(const Native *function)
{
    return function->owner && !(function->flags & (PY_STATIC_METHOD | PY_CLASS_METHOD));
}

/* Whether reading it from an object gives a method of that object. */
static inline bool py_takes_self(Value found)
{
    if (!py_is_exactly(found, &py_native_type))
        return found.tag == PY_OBJECT && ((const Type *)((const Counted *)found.object)->face)->binds_self;
    return py_is_method(found.object);
}

/* What reading a type's attribute gives. Self is py_nothing() where it is read from the type itself. */
Value py_bind(Value found, Value self, Type *type);
void py_set_through_property(Value found, Value self, Name name, Value value);
Value py_call_with_self(Value function, Value self, const Call *call);
/* Calls what py_lookup found, as a method of self. */
Value py_call_found(Value found, Value self, const Call *call);
Value py_super_attribute(Value super, Name name); /* py_nothing() if there is none. */
/* The same if it is a method of super's object, unbound; otherwise NULL. */
const Value *py_super_method(Value super, Name name);

/* core_builtins.c */

bool py_is_instance(Value value, Value classes); /* isinstance */

/* interpreter.c */

extern Interpreter *py_running_interpreter;

/* py_enlist_container for a built-in type that has a `clear` of its own. */
static inline void py_link_container(Container *container)
{
    Container **link = container->link = py_running_interpreter ? &py_running_interpreter->containers : NULL;
    if (TT_RARELY(!link))
        return;
    Container *next = container->next = *link;
    if (next)
        next->link = &container->next;
    *link = container;
}

/* Takes it off its interpreter's list, if it is on one. */
static inline void py_unlink_container(Container *container)
{
    Container **link = container->link;
    if (!link)
        return;
    Container *next = *link = container->next;
    if (next)
        next->link = link;
    container->link = NULL;
}

/* modules.c */

/* What stands for an import that we lack; any use of it is unsupported. Raises at once unless that is
 * deferred. */
Value py_stand_in(const char *feature);
bool py_is_stand_in(Value value);
Value py_import(Name dotted_name);
Value py_import_from(Value module, Name name);
void py_import_all(Value module, Dict *globals);

/* real_names.c */

/* Raises `unsupported` if the real counterpart of this object, type or module has the attribute. */
void py_refuse_real_attribute(Value self, Name name);
bool py_is_real_member(Module *module, Name name);
bool py_is_standard_module(const char *name);
bool py_is_known_module(const char *name); /* Standard, or a well-known package. */
void py_consider_real_names(NearestName *nearest, Value self);

/* calls.c */

/* The call `f(*positionals, **keywords)`, pooled. The positionals must not change meanwhile. Keywords may be
 * NULL. */
Call py_spread_call(const Sequence *positionals, const Dict *keywords);
_Noreturn void py_reject_self(const Native *method, const Call *call);

/* py_call_native for a call that a program wrote, in which a method's self could be anything. */
static inline Value py_call_checked(const Native *function, const Call *call)
{
    if (py_is_method(function) &&
        (call->count == call->keyword_count || !py_is(call->values[0], function->owner)))
        py_reject_self(function, call);
    return py_call_native(function, call);
}
