/* Python objects that a tensor's graph holds. They are containers, so that the cycles that they close are
 * broken when the interpreter ends. */
#include "bindings/torch/autograd.h"
#include "engine/autograd/backward.h"
#include "interp/interpreter.h"

typedef struct {
    Container header;
    Value function; /* py_nothing() once it is removed. */
} Handle;

static void clear_handle(void *self)
{
    py_store(&((Handle *)self)->function, py_nothing());
}

static Value remove_hook(const Arg *arg)
{
    clear_handle(arg[0].value.object);
    return py_none();
}

static Value enter_handle(const Arg *arg)
{
    return arg[0].value;
}

static void define_handle(Members *members)
{
    static const Binding methods[] = {
        {"remove(object self)", remove_hook, 0, "Stops calling the hook."},
        {"__enter__(object self)", enter_handle},
        {"__exit__(object self, *exception)", remove_hook},
        {0},
    };
    py_define_functions(members, methods, NULL);
}

static Type handle_type = {PY_STATIC_TYPE, .name = "RemovableHandle", .module = "torch.utils.hooks",
                           .define = define_handle, .slots.clear = clear_handle};

Value py_hook_handle(Value function)
{
    Handle *handle = py_new_container(&handle_type, sizeof(Handle));
    py_store(&handle->function, function);
    return py_object(handle);
}

Value py_hooked_function(Value handle)
{
    return py_is_exactly(handle, &handle_type) ? py_pooled(((Handle *)handle.object)->function)
                                               : py_nothing();
}

static void expect_alike(Value function, const Tensor *grad, const Tensor *replacement)
{
    const bool same_type = grad->dtype == replacement->dtype && grad->device == replacement->device;
    if (same_type && tt_same_ints(tt_sizes(grad), tt_sizes(replacement)))
        return;
    const Value name =
        py_is(function, &py_str_type) ? function : py_find_attribute(function, PY_NAME("__name__"));
    tt_raise(TT_RUNTIME_ERROR, "hook '%s' has changed the %s",
             py_is_nothing(name) ? "<unknown>" : py_str_of(name),
             same_type ? "size of value"
                       : tt_format("type of value (was %s got %s)", tt_legacy_type_name(grad),
                                   tt_legacy_type_name(replacement)));
}

Tensor *replacing_gradient(Value function, const Tensor *grad, Value replacement)
{
    if (!grad)
        tt_raise(TT_RUNTIME_ERROR, "can't replace a None gradient with a non-None value");
    if (!py_as_tensor(replacement))
        tt_raise(TT_TYPE_ERROR, "expected Variable, but hook returned '%s'", py_type_name(replacement));
    expect_alike(function, grad, replacement.object);
    return replacement.object;
}

static bool call_hook(void *context, Tensor **grad)
{
    const Value function = py_hooked_function(py_object(context));
    if (py_is_nothing(function))
        return false;
    const Value result = py_call(function, PY_CALL(py_tensor(*grad)));
    if (!py_is_none(result))
        *grad = replacing_gradient(function, *grad, result);
    return true;
}

Value bind_register_hook(const Arg *arg)
{
    Tensor *t = arg[0].object;
    if (!t->requires_grad)
        tt_raise(TT_RUNTIME_ERROR, "cannot register a hook on a tensor that doesn't require gradient");
    const Value handle = py_hook_handle(arg[1].value);
    tt_add_hook(t, call_hook, handle.object);
    return handle;
}

typedef struct {
    Container header;
    Tensor *tensor;
} Guard;

static void clear_guard(void *self)
{
    Guard *guard = self;
    Tensor *t = guard->tensor;
    guard->tensor = NULL;
    if (t)
        tt_break_cycles(t);
}

CycleGuard make_cycle_guard(void)
{
    static Type guard_type = {PY_STATIC_TYPE, .name = "CycleGuard", .slots.clear = clear_guard};
    Guard *guard = py_running() ? py_new_container(&guard_type, sizeof(Guard)) : NULL;
    return (CycleGuard){guard, guard ? &guard->tensor : NULL};
}
