/* Types as objects: inheritance, making a class, and calling one. */
#include <string.h>

#include "interp/vm/objects.h"
#include "runtime/budget.h"
#include "runtime/language.h"
#include "runtime/memory.h"

enum { MAX_ANCESTORS = 100, CLASS_WORK = 500 };

uint64_t py_class_epoch = 1;
CachedLookup py_lookup_cache[PY_LOOKUP_CACHE_SIZE];

Type *const py_immediate_types[PY_OBJECT] = {[PY_NOTHING] = &py_none_type,
                                             [PY_NONE] = &py_none_type,
                                             [PY_BOOL] = &py_bool_type,
                                             [PY_INT] = &py_int_type,
                                             [PY_FLOAT] = &py_float_type};

const char *py_type_name(Value value)
{
    return py_type_of(value)->name;
}

const char *py_short_name(const Type *type)
{
    const char *dot = strrchr(type->name, '.');
    return dot && !type->attributes ? dot + 1 : type->name;
}

static const char *qualified_name(const Type *type)
{
    return type->qualified_name ? py_name_text(type->qualified_name) : py_short_name(type);
}

const char *py_full_name(const Type *type)
{
    return type->module ? tt_format("%s.%s", type->module, qualified_name(type)) : type->name;
}

static void inherit_slots(Slots *slots, const Slots *base)
{
    typedef void (*AnySlot)(void);
    AnySlot *own = (AnySlot *)slots;
    for (size_t i = 0; i < sizeof(Slots) / sizeof(AnySlot); i++)
        if (!own[i])
            own[i] = ((const AnySlot *)base)[i];
}

void py_prepare_type(Type *type)
{
    static uint64_t versions = 1;
    if (type->attributes) {
        type->slots = (Slots){0};
        py_fill_class_slots(type);
    }
    if (type->base) {
        inherit_slots(&type->slots, &py_prepared(type->base)->slots);
        type->has_instances |= type->base->has_instances;
    }
    type->has_instances |= type->subclassable && !type->is_bare;
    if (type->attributes)
        type->is_tuple = type->slots.get_item == py_tuple_type.slots.get_item &&
                         type->slots.iterate == py_tuple_type.slots.iterate &&
                         py_is_subtype(type, &py_tuple_type);
    type->version = versions += 38; /* Odd, and spread out so that types share few lines of the cache. */
    type->valid_until = type->attributes ? py_class_epoch : UINT64_MAX;
}

static const Value *own_attribute(Type *type, Name name)
{
    if (type->attributes) {
        const ptrdiff_t position = py_dict_find_name(type->attributes, name);
        return position < 0 ? NULL : &type->attributes->entries[position].value;
    }
    const Value *member = py_find_member(py_type_members(type), name);
    return member ? member : py_slot_method(type, name);
}

const Value *py_search_type(Type *type, Name name)
{
    const Value *found = NULL;
    for (; type && !found; type = py_base_of(type))
        found = own_attribute(type, name);
    return found;
}

bool py_type_defines(Type *type, Name name)
{
    return py_lookup(py_prepared(type), name) != NULL;
}

/* Classes */

static void refuse_special_name(Name name)
{
    static const char *const lacking[] = {"__get__",          "__set__", "__delete__",        "__set_name__",
                                          "__getattribute__", "__del__", "__class_getitem__", "__slots__"};
    for (size_t i = 0; name->bytes[0] == '_' && i < TT_COUNT(lacking); i++)
        if (strcmp(name->bytes, lacking[i]) == 0)
            tt_unsupported("%s in a class", lacking[i]);
}

static bool is_data(Value value)
{
    return !py_is_nothing(value) && !py_takes_self(value) && !py_is_property(value);
}

void py_set_class_attribute(Type *type, Name name, Value value)
{
    if (!type->attributes && type->module)
        tt_unsupported("changing the class %s", py_full_name(type));
    if (!type->attributes)
        tt_raise(TT_TYPE_ERROR, "cannot set '%s' attribute of immutable type '%s'", name->bytes, type->name);
    refuse_special_name(name);
    const Value old = py_dict_get_name(type->attributes, name);
    if (py_is_nothing(old) && py_is_nothing(value))
        py_raise_missing_attribute(py_object(type), name);

    /* The caches point at the entries, so they already follow a new value of plain data. */
    if (name->bytes[0] == '_' || !is_data(old) || !is_data(value))
        py_class_epoch++;
    if (py_is_nothing(value))
        py_dict_remove(type->attributes, py_object(name));
    else
        py_dict_set(type->attributes, py_object(name), value);
}

static Type *choose_base(Value bases)
{
    const Sequence *given = py_sequence(bases);
    if (given->count > 1)
        tt_unsupported(N_("multiple inheritance"));
    Type *base = given->count ? py_as_type(given->items[0]) : &py_object_type;
    if (!base && py_sequence(given->items[0]))
        tt_unsupported("subclassing %s", py_repr(given->items[0]));
    if (!base && py_is_exactly(given->items[0], &py_module_type))
        tt_raise(TT_TYPE_ERROR, "module() takes at most 2 arguments (3 given)");
    if (!base && py_is_callable(given->items[0]))
        tt_unsupported("subclassing %s", py_repr(given->items[0]));
    if (!base)
        tt_raise(TT_TYPE_ERROR, "bases must be types");
    if (!base->subclassable)
        tt_unsupported("subclassing %s", py_full_name(base));

    int ancestors = 0;
    for (const Type *ancestor = base; ancestor; ancestor = ancestor->base)
        if (++ancestors == MAX_ANCESTORS)
            tt_unsupported("more than %d levels of inheritance", MAX_ANCESTORS);
    return base;
}

static void set_default(Dict *attributes, Name name, Value value)
{
    if (py_dict_find_name(attributes, name) < 0)
        py_dict_set(attributes, py_object(name), value);
}

/* A copy, so that nothing changes it behind the cache's back. */
static Dict *class_body(Dict *given)
{
    Dict *body = py_dict();
    py_dict_set(body, py_object(PY_NAME("__module__")), py_object(PY_NAME("__main__")));
    Value key, value;
    for (size_t position = 0; py_dict_next(given, &position, &key, &value);) {
        if (!py_is_exactly(key, &py_str_type))
            tt_unsupported("a class attribute whose name is not a string");
        const Name name = py_name_of(key);
        refuse_special_name(name);
        py_dict_set(body, py_object(name), value);
    }
    set_default(body, PY_NAME("__doc__"), py_none());
    if (py_dict_find_name(body, PY_NAME("__eq__")) >= 0)
        set_default(body, PY_NAME("__hash__"), py_none());
    return body;
}

static void finalize_class(void *object)
{
    Type *type = object;
    tt_drop(type->attributes);
    tt_drop(type->base);
}

/* Calls the base's `__init_subclass__`, which is a class method whether it says so or not. */
static void announce_subclass(Type *type)
{
    const Value hook = *py_lookup(py_prepared(type->base), PY_NAME("__init_subclass__"));
    if (py_is_exactly(hook, &py_function_type))
        py_call(py_pooled(hook), PY_CALL(py_object(type)));
    else
        py_call(py_bind(hook, py_nothing(), type), PY_NO_ARGUMENTS);
}

Value py_new_class(Name name, Name qualified, Value bases, Dict *attributes)
{
    tt_charge(CLASS_WORK);
    Type *base = choose_base(bases);
    Dict *body = class_body(attributes);
    Type *type = py_new(&py_type_type, sizeof(Type), finalize_class);
    type->name = py_name_text(name);
    type->qualified_name = qualified;
    type->module = "__main__";
    type->base = tt_keep(base);
    type->subclassable = true;
    type->attributes = tt_keep(body);
    announce_subclass(type);
    return py_object(type);
}

/* The type `type` */

__attribute__((noinline)) static Value make_class(const Call *call)
{
    if (call->keyword_count && call->count - call->keyword_count == 1)
        tt_raise(TT_TYPE_ERROR, "type() takes no keyword arguments");
    if (call->keyword_count || call->count != 3)
        tt_raise(TT_TYPE_ERROR, "type() takes 1 or 3 arguments");
    const Type *const wanted[] = {&py_str_type, &py_tuple_type, &py_dict_type};
    for (int i = 0; i < 3; i++)
        if (!py_is(call->values[i], wanted[i]))
            tt_raise(TT_TYPE_ERROR, "type.__new__() argument %d must be %s, not %s", i + 1, wanted[i]->name,
                     py_type_name(call->values[i]));
    const Name name = py_name_of(call->values[0]);
    return py_new_class(name, name, call->values[1], call->values[2].object);
}

static Value construct_type(Type *type, const Call *call)
{
    return call->count == 1 && !call->keyword_count ? py_pooled(py_object(py_type_of(call->values[0])))
                                                    : make_class(call);
}

Value py_allocate(Type *type, const Call *call)
{
    if (py_prepared(type)->slots.construct)
        return type->slots.construct(type, call);
    if (type == &py_object_type)
        return py_object(py_new(type, sizeof(Counted), NULL));
    if (!type->has_instances || type == &py_function_type)
        tt_raise(TT_TYPE_ERROR, "cannot create '%s' instances", py_full_name(type));
    Instance *instance = py_new_container(type, sizeof(Instance));
    py_ensure_attributes(instance);
    return py_object(instance);
}

/* What the type has under that name, unless it is just `object`'s. */
static const Value *overriding(Type *type, Name name)
{
    const Value *found = py_lookup(type, name);
    return found == py_lookup(py_prepared(&py_object_type), name) ? NULL : found;
}

const Value *py_plain_initialiser(Type *type)
{
    const bool is_plain = type->attributes && !type->slots.construct && !overriding(type, PY_NAME("__new__"));
    return is_plain ? overriding(type, PY_NAME("__init__")) : NULL;
}

void py_reject_initialiser(Value result)
{
    tt_raise(TT_TYPE_ERROR, "__init__() should return None, not '%s'", py_type_name(result));
}

__attribute__((noinline)) static Value instantiate(Type *type, const Call *call)
{
    const Value *new = overriding(type, PY_NAME("__new__"));
    const Value object = new ? py_call_with_self(py_bind(*new, py_nothing(), type), py_object(type), call)
                             : py_allocate(type, call);
    if (!py_is(object, type))
        return object;

    const Value *init = overriding(py_prepared_type_of(object), PY_NAME("__init__"));
    if (!init && call->count > 0 && !new && !type->slots.construct)
        tt_raise(TT_TYPE_ERROR, "%s() takes no arguments", type->name);
    const Value result = init ? py_call_found(*init, object, call) : py_none();
    if (!py_is_none(result))
        py_reject_initialiser(result);
    return object;
}

static Value call_type(Value self, const Call *call)
{
    Type *type = py_prepared(self.object);
    return type->slots.construct && !type->attributes ? type->slots.construct(type, call)
                                                      : instantiate(type, call);
}

static void append_type(Text *out, Value self)
{
    tt_appendf(out, "<class '%s'>", py_full_name(self.object));
}

static Value get_name(Value self)
{
    return py_str(py_short_name(self.object));
}

static Value get_qualified_name(Value self)
{
    return py_str(qualified_name(self.object));
}

static Value get_module(Value self)
{
    const Type *type = self.object;
    const char *dot = strrchr(type->name, '.');
    if (!type->module && dot)
        return py_str_sized(type->name, (size_t)(dot - type->name));
    return py_str(type->module ? type->module : "builtins");
}

static Value get_doc(Value self)
{
    const Type *type = self.object;
    if (!type->attributes)
        return type->doc ? py_str(type->doc) : py_none();
    const Value doc = py_dict_get_name(type->attributes, PY_NAME("__doc__"));
    return py_is_nothing(doc) ? py_none() : py_pooled(doc);
}

static Value get_annotations(Value self)
{
    const Type *type = self.object;
    const Name name = PY_NAME("__annotations__");
    if (!type->attributes)
        py_raise_missing_attribute(self, name);
    if (py_dict_find_name(type->attributes, name) < 0)
        py_set_class_attribute(self.object, name, py_object(py_dict()));
    return py_pooled(py_dict_get_name(type->attributes, name));
}

static Value get_base(Value self)
{
    const Type *base = py_base_of(self.object);
    return base ? py_pooled(py_object(base)) : py_none();
}

static Value get_bases(Value self)
{
    const Value base = get_base(self);
    return py_tuple(&base, !py_is_none(base));
}

static Value ancestry(const Arg *arg)
{
    const Value list = py_list(NULL, 0);
    for (const Type *type = arg[0].value.object; type; type = py_base_of(type))
        py_list_append(list, py_object(type));
    return list;
}

static Value get_ancestry(Value self)
{
    const Sequence *list = py_sequence(ancestry(&(Arg){.value = self}));
    return py_tuple(list->items, list->count);
}

static Value get_body(Value self)
{
    const Type *type = self.object;
    if (!type->attributes)
        tt_unsupported("%s.__dict__", py_full_name(type));
    Dict *copy = py_dict();
    py_dict_update(copy, py_object(type->attributes));
    return py_object(copy);
}

static void define_type(Members *members)
{
    static const Property properties[] = {
        {"__name__", get_name},
        {"__qualname__", get_qualified_name},
        {"__module__", get_module},
        {"__doc__", get_doc},
        {"__annotations__", get_annotations},
        {"__base__", get_base},
        {"__bases__", get_bases},
        {"__mro__", get_ancestry},
        {"__dict__", get_body},
        {0},
    };
    static const Binding methods[] = {
        {"mro(object self, /)", ancestry, 0, "Lists the class and its ancestors."},
        {0},
    };
    py_define_properties(members, properties);
    py_define_functions(members, methods, NULL);
}

Type py_type_type = {
    PY_STATIC_TYPE,
    .name = "type",
    .doc = "type(x) gives the class of x.",
    .define = define_type,
    .slots = {.construct = construct_type, .call = call_type, .repr = append_type, .binary = py_unite_types},
};
