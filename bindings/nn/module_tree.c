/* The methods of a module that reach everything under it. */
#include <string.h>

#include "bindings/nn/nn.h"
#include "bindings/objects.h"
#include "bindings/torch/formats.h"
#include "engine/autograd/autograd.h"
#include "engine/create/create.h"
#include "engine/shapes/shapes.h"
#include "runtime/budget.h"

enum { VISIT_WORK = 50, ENTRY_WORK = 5 };

/* Gathers names and objects, in turns. */
typedef struct {
    Value found;
    Dict *seen; /* By address. NULL lets repeats in. */
} Gathering;

static Gathering start_gathering(bool once_each)
{
    return (Gathering){py_list(NULL, 0), once_each ? py_dict() : NULL};
}

/* registry_of, for a walk that passes over each entry, even a None. */
static Dict *registry_to_walk(Value module, Registry registry)
{
    Dict *members = registry_of(module, registry);
    tt_charge(ENTRY_WORK * (int64_t)members->used);
    return members;
}

/* False for a repeat. */
static bool gather(const Gathering *gathering, Value name, Value object)
{
    tt_charge(VISIT_WORK);
    if (gathering->seen) {
        const size_t count = gathering->seen->count;
        py_dict_set(gathering->seen, py_int((int64_t)((uintptr_t)object.object / 16)), py_none());
        if (gathering->seen->count == count)
            return false;
    }
    py_list_append(gathering->found, name);
    py_list_append(gathering->found, object);
    return true;
}

static Value name_within(Value parent, Value name)
{
    if (py_is_none(parent))
        return parent;
    const char *start = py_chars(parent);
    return py_str(tt_format("%s%s%s", start, *start ? "." : "", py_str_of(py_pooled(name))));
}

static void gather_modules(const Gathering *gathering, Value name, Value module)
{
    if (!py_is(module, &nn_module_type) || !gather(gathering, name, module))
        return;
    tt_enter("");
    const Dict *children = registry_to_walk(module, CHILDREN);
    const PoolMark mark = tt_pool_mark();
    Value key, child;
    for (size_t position = 0; py_dict_next(children, &position, &key, &child); tt_pool_release(mark)) {
        py_pooled(child);
        gather_modules(gathering, name_within(name, key), child);
    }
    tt_leave();
}

static Value prefix_value(const char *prefix)
{
    return prefix ? py_str(prefix) : py_none();
}

Sequence *modules_under(Value root, const char *prefix, bool once_each)
{
    const Gathering gathering = start_gathering(once_each);
    gather_modules(&gathering, prefix_value(prefix), root);
    return gathering.found.object;
}

static void gather_members(const Gathering *gathering, Value name, Value module, Registry registry,
                           bool only_persistent)
{
    const Dict *members = registry_to_walk(module, registry);
    Value key, member;
    for (size_t position = 0; py_dict_next(members, &position, &key, &member);) {
        const bool fits =
            registry == CHILDREN ? py_is(member, &nn_module_type) : py_as_tensor(member) != NULL;
        py_pooled(member);
        if (fits && (!only_persistent || is_persistent(module, py_pooled(key))))
            gather(gathering, name_within(name, key), member);
    }
}

static Sequence *members_under(Value root, Registry registry, const char *prefix, bool recurses,
                               bool once_each)
{
    const Sequence *modules =
        recurses ? modules_under(root, prefix, once_each) : PY_TUPLE(prefix_value(prefix), root).object;
    const Gathering gathering = start_gathering(once_each);
    for (size_t i = 0; i < modules->count; i += 2)
        gather_members(&gathering, modules->items[i], modules->items[i + 1], registry, false);
    return gathering.found.object;
}

Sequence *tensors_of_state(Value root)
{
    const Sequence *modules = modules_under(root, "", false);
    const Gathering gathering = start_gathering(false);
    for (size_t i = 0; i < modules->count; i += 2) {
        gather_members(&gathering, modules->items[i], modules->items[i + 1], PARAMETERS, false);
        gather_members(&gathering, modules->items[i], modules->items[i + 1], BUFFERS, true);
    }
    return gathering.found.object;
}

/* Listing */

/* Gives the objects, or pairs of a name and an object if they have names. */
static Value listing(const Sequence *found, const char *function)
{
    const Value items = py_list(NULL, 0);
    for (const Value *pair = found->items; pair < found->items + found->count; pair += 2)
        py_list_append(items, py_is_none(pair[0]) ? pair[1] : py_tuple(pair, 2));
    return generator_over(items, function);
}

static Value list_tensors(const Arg *arg)
{
    return listing(members_under(arg[0].value, py_variant(arg), NULL, arg[1].flag, true),
                   py_variant(arg) == BUFFERS ? "Module.buffers" : "Module.parameters");
}

static Value list_named_tensors(const Arg *arg)
{
    return listing(members_under(arg[0].value, py_variant(arg), arg[1].string, arg[2].flag, arg[3].flag),
                   py_variant(arg) == BUFFERS ? "Module.named_buffers" : "Module.named_parameters");
}

static Value list_children(const Arg *arg)
{
    const bool is_named = py_variant(arg);
    return listing(members_under(arg[0].value, CHILDREN, is_named ? "" : NULL, false, true),
                   is_named ? "Module.named_children" : "Module.children");
}

static Value list_modules(const Arg *arg)
{
    return listing(modules_under(arg[0].value, NULL, arg[1].flag), "Module.modules");
}

static Value list_named_modules(const Arg *arg)
{
    if (py_given(arg[1]))
        tt_unsupported("the memo of named_modules");
    return listing(modules_under(arg[0].value, arg[2].string, arg[3].flag), "Module.named_modules");
}

static Value attribute_of_module(Value module, const char *name)
{
    const Value found = py_find_attribute(module, py_name(name));
    if (py_is_nothing(found))
        tt_raise(TT_ATTRIBUTE_ERROR, "%s has no attribute `%s`", py_type_name(module), name);
    return found;
}

static Value get_by_path(const Arg *arg)
{
    const Registry registry = py_variant(arg);
    Value found = arg[0].value;
    char *rest = registry == CHILDREN && !*arg[1].string ? NULL : tt_format("%s", arg[1].string);
    for (const char *name; (name = strsep(&rest, "."));) {
        tt_charge(VISIT_WORK);
        const Value owner = found;
        found = attribute_of_module(owner, name);
        if ((rest || registry == CHILDREN) && !py_is(found, &nn_module_type))
            tt_raise(TT_ATTRIBUTE_ERROR, "`%s` is not an nn.Module", name);
        if (!rest && registry != CHILDREN &&
            py_is_nothing(py_dict_get_name(registry_of(owner, registry), py_name(name))))
            tt_raise(TT_ATTRIBUTE_ERROR, "`%s` is not %s", name,
                     registry == BUFFERS ? "a buffer" : "an nn.Parameter");
    }
    return found;
}

/* Changing */

/* Through each child's own method, which a subclass may have replaced. */
static void tell_children(Value self, Name method, Value argument)
{
    const Sequence *children = members_under(self, CHILDREN, NULL, false, true);
    const PoolMark mark = tt_pool_mark();
    for (size_t i = 1; i < children->count; i += 2, tt_pool_release(mark))
        py_call_method(children->items[i], method, PY_CALL(argument));
}

static Value apply(const Arg *arg)
{
    tell_children(arg[0].value, PY_NAME("apply"), arg[1].value);
    py_call(arg[1].value, PY_CALL(arg[0].value));
    return arg[0].value;
}

static Value train(const Arg *arg)
{
    if (arg[1].value.tag != PY_BOOL)
        tt_raise(TT_VALUE_ERROR, "training mode is expected to be boolean");
    py_set_attribute(arg[0].value, PY_NAME("training"), arg[1].value);
    tell_children(arg[0].value, PY_NAME("train"), arg[1].value);
    return arg[0].value;
}

static Value eval(const Arg *arg)
{
    return py_call_method(arg[0].value, PY_NAME("train"), PY_CALL(py_bool(false)));
}

void clear_gradient(Tensor *t, bool to_none)
{
    Tensor *grad = tt_grad(t);
    if (to_none || !grad) {
        tt_set_grad(t, NULL);
        return;
    }
    if (tt_grad_fn(grad))
        tt_detach_in_place(grad);
    tt_set_requires_grad(grad, false);
    tt_zero_out(grad);
}

static Value change_parameters(const Arg *arg, void (*change)(Tensor *t, bool flag))
{
    const Sequence *found = members_under(arg[0].value, PARAMETERS, NULL, true, true);
    for (size_t i = 1; i < found->count; i += 2)
        change(found->items[i].object, arg[1].flag);
    return arg[0].value;
}

static Value zero_grad(const Arg *arg)
{
    change_parameters(arg, clear_gradient);
    return py_none();
}

static Value set_requires_grad(const Arg *arg)
{
    return change_parameters(arg, tt_set_requires_grad);
}

static Tensor *converted(Tensor *t, DType dtype, Device device)
{
    return tt_to(t, tt_is_floating(t->dtype) ? dtype : TT_NO_DTYPE, device);
}

/* A parameter stays the same object, so an optimiser that has it goes on working. A buffer is replaced. */
static void convert_own_tensors(Value module, DType dtype, Device device)
{
    Value name, member;
    const Dict *parameters = registry_to_walk(module, PARAMETERS);
    for (size_t position = 0; py_dict_next(parameters, &position, &name, &member);) {
        Tensor *t = py_as_tensor(member), *grad = t ? tt_grad(t) : NULL;
        if (t)
            tt_set_data(t, converted(t, dtype, device));
        if (grad)
            tt_set_data(grad, converted(grad, dtype, device));
    }
    Dict *buffers = registry_to_walk(module, BUFFERS);
    for (size_t position = 0; py_dict_next(buffers, &position, &name, &member);)
        if (py_as_tensor(member))
            py_store(&buffers->entries[position - 1].value,
                     py_tensor(converted(member.object, dtype, device)));
}

static Value convert(Value self, DType dtype, Device device)
{
    if (dtype && !tt_is_floating(dtype))
        tt_raise(TT_TYPE_ERROR,
                 "nn.Module.to only accepts floating point or complex dtypes, but got desired dtype=torch.%s",
                 tt_dtypes[dtype].name);
    const Sequence *modules = modules_under(self, NULL, true);
    const bool was_recording = tt_pause_recording();
    const PoolMark mark = tt_pool_mark();
    for (size_t i = 1; i < modules->count; i += 2, tt_pool_release(mark))
        convert_own_tensors(modules->items[i], dtype, device);
    tt_resume_recording(was_recording);
    return self;
}

static Value to_dtype(const Arg *arg)
{
    return convert(arg[0].value, arg[1].integer, TT_NO_DEVICE);
}

static Value to_match(const Arg *arg)
{
    const Tensor *model = arg[1].object;
    return convert(arg[0].value, model->dtype, model->device);
}

static Value to_device(const Arg *arg)
{
    enum { SELF, DEVICE, DTYPE, NON_BLOCKING, MEMORY_FORMAT };
    if (arg[MEMORY_FORMAT].integer == CHANNELS_LAST_FORMAT)
        tt_unsupported("a module in channels_last format");
    return convert(arg[SELF].value, arg[DTYPE].integer, arg[DEVICE].integer);
}

static Value to_named_dtype(const Arg *arg)
{
    return convert(arg[0].value, tt_widen(py_variant(arg)), TT_NO_DEVICE);
}

static Value to_cpu(const Arg *arg)
{
    return convert(arg[0].value, TT_NO_DTYPE, TT_CPU);
}

static Value to_gpu(const Arg *arg)
{
    const Device device = py_given(arg[1]) ? arg[1].integer : py_as_device(py_str("cuda"));
    if (device == TT_CPU)
        tt_raise(TT_RUNTIME_ERROR, "Invalid device, must be cuda device");
    return convert(arg[0].value, TT_NO_DTYPE, device);
}

static const Binding methods[] = {
    {"parameters(object self, bool recurse=True)", list_tensors, 0,
     "Gives each tensor that the module learns.", PARAMETERS},
    {"buffers(object self, bool recurse=True)", list_tensors, 0,
     "Gives each tensor that the module keeps but does not learn.", BUFFERS},
    {"named_parameters(object self, str prefix='', bool recurse=True, bool remove_duplicate=True)",
     list_named_tensors, 0, "Gives each parameter with its name.", PARAMETERS},
    {"named_buffers(object self, str prefix='', bool recurse=True, bool remove_duplicate=True)",
     list_named_tensors, 0, "Gives each buffer with its name.", BUFFERS},
    {"children(object self)", list_children, 0, "Gives the modules directly under this one."},
    {"named_children(object self)", list_children, 0, "Gives each child with its name.", true},
    {"modules(object self, bool remove_duplicate=True)", list_modules, 0,
     "Gives this module and every one under it."},
    {"named_modules(object self, object memo=None, str prefix='', bool remove_duplicate=True)",
     list_named_modules, 0, "Gives each module with its name."},
    {"get_submodule(object self, str target)", get_by_path, 0, "The module with that dotted name.", CHILDREN},
    {"get_parameter(object self, str target)", get_by_path, 0, "The parameter with that dotted name.",
     PARAMETERS},
    {"get_buffer(object self, str target)", get_by_path, 0, "The buffer with that dotted name.", BUFFERS},
    {"apply(object self, object fn)", apply, 0,
     "Calls fn on every module under this one, and then on this one."},
    {"train(object self, object mode=True)", train, 0, "Puts layers such as Dropout into training mode."},
    {"eval(object self)", eval, 0,
     "Puts layers such as Dropout into evaluation mode. Gradients are still recorded."},
    {0},
};

static const Binding traced_methods[] = {
    {"zero_grad(object self, bool set_to_none=True)", zero_grad, 0,
     "Clears the gradient of every parameter."},
    {"requires_grad_(object self, bool requires_grad=True)", set_requires_grad, 0,
     "Freezes or thaws every parameter."},
    {"cpu(object self)", to_cpu, 0, "Moves the module to the CPU, in place."},
    {"float(object self)", to_named_dtype, 0, "Makes its floating tensors float32, in place.", TT_FLOAT32},
    {"double(object self)", to_named_dtype, 0, "Makes its floating tensors float64, in place.", TT_FLOAT64},
    {"half(object self)", to_named_dtype, 0, "Makes its floating tensors float16, in place.", TT_FLOAT16},
    {"bfloat16(object self)", to_named_dtype, 0, "Makes its floating tensors bfloat16, in place.",
     TT_BFLOAT16},
    {0},
};

static const Binding typed_methods[] = {
    {"to(object self, DType dtype, bool non_blocking=False)", to_dtype, 0,
     "Gives its floating tensors another dtype, in place."},
    {"to(object self, Tensor tensor, bool non_blocking=False)", to_match, 0,
     "Gives it a tensor's dtype and device, in place."},
    {"to(object self, Device? device=None, DType? dtype=None, bool non_blocking=False, *, MemoryFormat? "
     "memory_format=None)",
     to_device, 0, "Moves the module to a device, in place."},
    {"cuda(object self, Device? device=None)", to_gpu, 0, "Moves the module to the GPU, in place."},
    {0},
};

void define_tree_methods(Members *module_type)
{
    py_define_functions(module_type, methods, &def_dialect);
    py_define_functions(module_type, traced_methods, &traced_def_dialect);
    py_define_functions(module_type, typed_methods, &torch_python_dialect);
}
