/* The exception classes. */
#include "interp/vm/exceptions.h"

#include <string.h>

#include "runtime/memory.h"

enum {
    CLASS_BaseException,
#define EXCEPTION(name, base) CLASS_##name,
#include "interp/vm/exceptions.def"
#undef EXCEPTION
    BUILTIN_CLASS_COUNT,
    CLASS_COUNT = BUILTIN_CLASS_COUNT + 3,
};

static Type classes[CLASS_COUNT];

bool py_is_exception_class(Value value)
{
    return py_as_type(value) && py_is_subtype(value.object, &classes[CLASS_BaseException]);
}

Exception *py_as_exception(Value value)
{
    return py_is(value, &classes[CLASS_BaseException]) ? value.object : NULL;
}

static void clear_exception(void *self)
{
    Exception *exception = self;
    py_store(&exception->arguments, py_nothing());
    py_store(&exception->cause, py_nothing());
    py_store(&exception->context, py_nothing());
    py_store(&exception->subject, py_nothing());
    while (exception->place_count > 0)
        tt_drop((void *)exception->places[--exception->place_count].source);
    tt_free(exception->places);
    exception->places = NULL;
}

static _Noreturn void reject_keywords(const Type *type)
{
    tt_raise(TT_TYPE_ERROR, "%s() takes no keyword arguments", type->name);
}

static Value construct_exception(Type *type, const Call *call)
{
    if (call->keyword_count && !type->attributes)
        reject_keywords(type);
    Exception *exception = py_new_container(type, sizeof(Exception));
    py_store(&exception->arguments, py_tuple(call->values, (size_t)(call->count - call->keyword_count)));
    return py_object(exception);
}

Exception *py_new_exception(ErrorKind kind, const char *message)
{
    return construct_exception(py_class_of_kind(kind), *message ? PY_CALL(py_str(message)) : PY_NO_ARGUMENTS)
        .object;
}

static Value get_arguments(Value self)
{
    const Value arguments = ((const Exception *)self.object)->arguments;
    return py_is_nothing(arguments) ? py_tuple(NULL, 0) : py_pooled(arguments);
}

static void set_arguments(Value self, Value value)
{
    if (py_is_nothing(value))
        tt_raise(TT_TYPE_ERROR, "args may not be deleted");
    const Sequence *items = py_collect(value);
    py_store(&((Exception *)self.object)->arguments, py_tuple(items->items, items->count));
}

static Value initialise(const Arg *arg)
{
    if (py_given(arg[2]))
        reject_keywords(py_type_of(arg[0].value));
    set_arguments(arg[0].value, arg[1].value);
    return py_none();
}

static void append_exception_str(Text *out, Value self)
{
    const Sequence *arguments = get_arguments(self).object;
    if (arguments->count == 2 && py_is(self, &classes[CLASS_OSError]))
        tt_appendf(out, "[Errno %s] %s", py_str_of(arguments->items[0]), py_str_of(arguments->items[1]));
    else if (arguments->count > 1)
        py_append_repr(out, py_object(arguments));
    else if (arguments->count == 1)
        (py_is(self, &classes[CLASS_KeyError]) ? py_append_repr : py_append_str)(out, arguments->items[0]);
}

static void append_exception_repr(Text *out, Value self)
{
    const Sequence *arguments = get_arguments(self).object;
    tt_append(out, py_short_name(py_type_of(self)));
    if (arguments->count == 1)
        tt_appendf(out, "(%s)", py_repr(arguments->items[0]));
    else
        py_append_repr(out, py_object(arguments));
}

static Value or_none(Value value)
{
    return py_is_nothing(value) ? py_none() : py_pooled(value);
}

static Value get_cause(Value self)
{
    return or_none(((const Exception *)self.object)->cause);
}

static Value get_context(Value self)
{
    return or_none(((const Exception *)self.object)->context);
}

static void set_link(Value *link, Value value, const char *what)
{
    if (!py_is_none(value) && !py_as_exception(value))
        tt_raise(TT_TYPE_ERROR, "exception %s must be None or derive from BaseException", what);
    py_store(link, py_is_none(value) ? py_nothing() : value);
}

static void set_cause(Value self, Value value)
{
    Exception *exception = self.object;
    set_link(&exception->cause, value, "cause");
    exception->hides_context = true;
}

static void set_context(Value self, Value value)
{
    set_link(&((Exception *)self.object)->context, value, "context");
}

static Value get_hides_context(Value self)
{
    return py_bool(((const Exception *)self.object)->hides_context);
}

/* What the generator returned. Borrowed. */
static Value returned_value(Value stop_iteration)
{
    const Sequence *arguments = get_arguments(stop_iteration).object;
    return arguments->count ? arguments->items[0] : py_none();
}

/* The attributes that a few classes add. An object's own attribute of that name comes first. */
static Value get_detail(Value self, Name name)
{
    const Exception *exception = self.object;
    if ((name == PY_NAME("value") && py_is(self, &classes[CLASS_StopIteration])) ||
        (name == PY_NAME("code") && py_is(self, &classes[CLASS_SystemExit])))
        return returned_value(self);
    return name == PY_NAME("name") && exception->missing ? py_object(exception->missing) : py_nothing();
}

static void define_exception(Members *members)
{
    static const Binding methods[] = {
        {"__init__(object self, /, *args, **kwargs)", initialise, 0, "Sets the exception's arguments."},
        {0},
    };
    static const Property properties[] = {
        {"args", get_arguments, set_arguments, "What the exception was made with."},
        {"__cause__", get_cause, set_cause},
        {"__context__", get_context, set_context},
        {"__suppress_context__", get_hides_context},
        {0},
    };
    py_define_functions(members, methods, NULL);
    py_define_properties(members, properties);
}

#define EXCEPTION_CLASS(class_name, module_name, base_name)                                             \
    {                                                                                                   \
        PY_STATIC_TYPE, .name = class_name, .module = module_name, .base = &classes[CLASS_##base_name], \
                        .subclassable = true                                                            \
    }

static Type classes[CLASS_COUNT] = {
    {PY_STATIC_TYPE, .name = "BaseException", .subclassable = true, .define = define_exception,
     .slots = {.construct = construct_exception,
               .str = append_exception_str,
               .repr = append_exception_repr,
               .get_missing = get_detail,
               .clear = clear_exception}},
#define EXCEPTION(name, base) EXCEPTION_CLASS(#name, NULL, base),
#include "interp/vm/exceptions.def"
#undef EXCEPTION
    EXCEPTION_CLASS("torch.AcceleratorError", "torch", RuntimeError),
    EXCEPTION_CLASS("torch._C._LinAlgError", "torch._C", RuntimeError),
    EXCEPTION_CLASS("torch.OutOfMemoryError", "torch", RuntimeError),
};

Type *py_exception_type(const char *name)
{
    for (size_t i = 0; i < CLASS_COUNT; i++)
        if (strcmp(classes[i].name, name) == 0 || strcmp(py_short_name(&classes[i]), name) == 0)
            return &classes[i];
    return NULL;
}

Type *py_class_of_kind(ErrorKind kind)
{
    static Type *known[TT_LIMIT + 1];
    return known[kind] ? known[kind] : (known[kind] = py_exception_type(tt_error_name(kind)));
}

ErrorKind py_kind_of_class(const Type *type)
{
    for (; type; type = type->base)
        for (ErrorKind kind = 0; !type->attributes && kind < TT_EXCEPTION_OBJECT; kind++)
            if (type->name[0] == tt_error_name(kind)[0] && type == py_class_of_kind(kind))
                return kind;
    return TT_EXCEPTION_OBJECT;
}

void py_define_exceptions(Members *builtins)
{
    for (size_t i = 0; i < BUILTIN_CLASS_COUNT; i++)
        py_define(builtins, classes[i].name, py_object(&classes[i]));
    py_define(builtins, "IOError", py_object(&classes[CLASS_OSError]));
}
