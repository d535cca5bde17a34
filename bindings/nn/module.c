/* torch.nn.Module: registering what is assigned to it, calling it, and printing it. */
#include <string.h>

#include "bindings/nn/nn.h"
#include "engine/autograd/autograd.h"
#include "runtime/budget.h"

static const struct {
    const char *noun, *role; /* In errors. */
    const char *class_name, *assignable;
} words[REGISTRY_COUNT] = {
    [PARAMETERS] = {"parameter", "parameter", "torch.nn.Parameter", "torch.nn.Parameter"},
    [BUFFERS] = {"buffer", "buffer", "torch Tensor", "torch.nn.Buffer, torch.Tensor"},
    [CHILDREN] = {"module", "child module", "torch.nn.Module", "torch.nn.Module"},
};

static Name registry_name(Registry registry)
{
    return registry == PARAMETERS ? PY_NAME("_parameters")
           : registry == BUFFERS  ? PY_NAME("_buffers")
                                  : PY_NAME("_modules");
}

Value own_attribute(Value self, Name name)
{
    return py_dict_get_name(py_instance_attributes(self), name);
}

/* Borrowed; NULL until Module.__init__ has run. */
static Dict *find_registry(Value self, Registry registry)
{
    const Value found = own_attribute(self, registry_name(registry));
    return py_is(found, &py_dict_type) ? found.object : NULL;
}

Dict *registry_of(Value module, Registry registry)
{
    return dict_attribute(module, registry_name(registry));
}

void start_module(Value self)
{
    set_own_attribute(self, PY_NAME("training"), py_bool(true));
    for (Registry registry = 0; registry < REGISTRY_COUNT; registry++)
        set_own_attribute(self, registry_name(registry), py_object(py_dict()));
}

static Value init(const Arg *arg)
{
    const char *name = py_type_name(arg[0].value);
    const size_t extra = py_sequence(arg[1].value)->count;
    if (py_given(arg[2]))
        tt_raise(TT_TYPE_ERROR, "%s.__init__() got an unexpected keyword argument %s", name,
                 py_repr(py_next(py_iterate(arg[2].value))));
    if (extra > 0)
        tt_raise(TT_TYPE_ERROR, "%s.__init__() takes 1 positional argument but %zu were given", name,
                 extra + 1);
    start_module(arg[0].value);
    return py_none();
}

/* Registering */

static bool belongs_in(Registry registry, Value value)
{
    return registry == BUFFERS ? py_as_tensor(value) != NULL
                               : py_is(value, registry == PARAMETERS ? &py_parameter_type : &nn_module_type);
}

/* Which registry has the name, or REGISTRY_COUNT. */
static Registry find_member(Value self, Name name, Value *member)
{
    Registry registry = 0;
    for (; registry < REGISTRY_COUNT; registry++) {
        const Dict *members = find_registry(self, registry);
        *member = members ? py_dict_get_name(members, name) : py_nothing();
        if (!py_is_nothing(*member))
            break;
    }
    return registry;
}

static bool is_taken(Value self, Registry registry, Name name)
{
    Value member;
    const Registry holder = find_member(self, name, &member);
    return holder != registry && (holder != REGISTRY_COUNT || !py_is_nothing(own_attribute(self, name)) ||
                                  py_type_defines(py_type_of(self), name));
}

static void expect_free_name(Value self, Registry registry, Value name)
{
    const char *noun = words[registry].noun;
    if (!py_is(name, &py_str_type))
        tt_raise(TT_TYPE_ERROR, "%s name should be a string. Got %s", noun, torch_type_name(name));
    const char *text = py_chars(name), *fault = NULL;
    if (strchr(text, '.'))
        fault = tt_format("%s name can't contain \".\"%s", noun,
                          registry == CHILDREN ? tt_format(", got: %s", text) : "");
    else if (!*text)
        fault = tt_format("%s name can't be empty string \"\"", noun);
    else if (is_taken(self, registry, py_name_of(name)))
        fault = tt_format("attribute '%s' already exists", text);
    if (fault)
        py_raise_key_error(py_str(fault));
}

void register_member(Value self, Registry registry, Value name, Value member)
{
    const bool fits = py_is_none(member) || belongs_in(registry, member);
    if (registry == CHILDREN && !fits)
        tt_raise(TT_TYPE_ERROR, "%s is not a Module subclass", torch_type_name(member));
    if (registry != CHILDREN && !find_registry(self, registry))
        tt_raise(TT_ATTRIBUTE_ERROR, "cannot assign %s before Module.__init__() call", words[registry].noun);
    expect_free_name(self, registry, name);
    if (!fits)
        tt_raise(TT_TYPE_ERROR, "cannot assign '%s' object to %s '%s' (%s or None required)",
                 torch_type_name(member), words[registry].noun, py_chars(name), words[registry].class_name);
    if (registry == PARAMETERS && !py_is_none(member) && tt_grad_fn(member.object))
        tt_raise(
            TT_VALUE_ERROR,
            "Cannot assign non-leaf Tensor to parameter '%1$s'. Model parameters must be created explicitly. "
            "To express '%1$s' as a function of another Tensor, compute the value in the forward() method.",
            py_chars(name));
    py_dict_set(registry_of(self, registry), py_object(py_name_of(name)), member);
}

/* Few modules need these collections, so each is made at its first use. */
Value collection_of(Value self, Name name, Type *type)
{
    if (!py_is(own_attribute(self, name), type))
        set_own_attribute(self, name, py_call(py_object(type), PY_NO_ARGUMENTS));
    return py_pooled(own_attribute(self, name));
}

bool is_persistent(Value module, Value buffer_name)
{
    const Value passing = py_pooled(own_attribute(module, PY_NAME("_non_persistent_buffers_set")));
    return py_is_nothing(passing) || !py_contains(passing, buffer_name);
}

static Value bind_register(const Arg *arg)
{
    const Value self = arg[0].value, name = arg[1].value;
    register_member(self, py_variant(arg), name, arg[2].value);
    if (py_variant(arg) == BUFFERS && arg[3].flag != is_persistent(self, name))
        py_call_method(collection_of(self, PY_NAME("_non_persistent_buffers_set"), &py_set_type),
                       arg[3].flag ? PY_NAME("discard") : PY_NAME("add"), PY_CALL(name));
    return py_none();
}

static Value get_member(Value self, Name name)
{
    Value member;
    /* What Module.__init__ would have made is missing here as it is in PyTorch, and not unsupported. */
    if (find_member(self, name, &member) == REGISTRY_COUNT && !find_registry(self, PARAMETERS))
        tt_raise(TT_ATTRIBUTE_ERROR, "'%s' object has no attribute '%s'", py_type_name(self),
                 py_name_text(name));
    return py_pooled(member);
}

/* A Parameter or a Module takes the name over from whatever had it. */
static void adopt(Value self, Registry registry, Registry holder, Name name, Value value)
{
    if (!find_registry(self, registry))
        tt_raise(TT_ATTRIBUTE_ERROR, "cannot assign %s before Module.__init__() call",
                 registry == PARAMETERS ? "parameters" : "module");
    if (holder != registry && holder != REGISTRY_COUNT)
        py_dict_remove(registry_of(self, holder), py_object(name));
    py_dict_remove(py_instance_attributes(self), py_object(name));
    if (registry == PARAMETERS)
        register_member(self, registry, py_object(name), value);
    else
        py_dict_set(registry_of(self, registry), py_object(name), value);
}

static bool set_member(Value self, Name name, Value value)
{
    Value old;
    const Registry holder = find_member(self, name, &old);
    if (belongs_in(PARAMETERS, value))
        adopt(self, PARAMETERS, holder, name, value);
    else if (holder != PARAMETERS && belongs_in(CHILDREN, value))
        adopt(self, CHILDREN, holder, name, value);
    else if (holder == REGISTRY_COUNT)
        return false;
    else if (py_is_nothing(value))
        py_dict_remove(registry_of(self, holder), py_object(name));
    else if (py_is_none(value) || belongs_in(holder, value))
        py_dict_set(registry_of(self, holder), py_object(name), value);
    else
        tt_raise(TT_TYPE_ERROR, "cannot assign '%s' as %s '%s' (%s or None expected)", torch_type_name(value),
                 words[holder].role, py_name_text(name), words[holder].assignable);
    return true;
}

/* Calling */

static Value call_module(Value self, const Call *call)
{
    if (py_is_nothing(own_attribute(self, registry_name(PARAMETERS))))
        get_member(self, PY_NAME("_backward_hooks")); /* Raises. */
    return call_forward(self, call);
}

static Value missing_forward(const Arg *arg)
{
    tt_raise(TT_NOT_IMPLEMENTED_ERROR, "Module [%s] is missing the required \"forward\" function",
             py_type_name(arg[0].value));
}

/* Printing */

void append_indented(Text *out, const char *lines)
{
    tt_charge((int64_t)strlen(lines));
    tt_append(out, "\n  ");
    for (; *lines; lines++) {
        tt_append_char(out, *lines);
        if (*lines == '\n')
            tt_append(out, "  ");
    }
}

static void append_module(Text *out, Value self)
{
    const Value described = py_call_method(self, PY_NAME("extra_repr"), PY_NO_ARGUMENTS);
    const char *extra = py_truth(described) ? py_str_of(described) : "";
    const Dict *children = registry_of(self, CHILDREN);
    tt_appendf(out, "%s(", py_type_name(self));
    if (children->count == 0 && !strchr(extra, '\n')) {
        tt_appendf(out, "%s)", extra);
        return;
    }
    if (*extra)
        append_indented(out, extra);
    const PoolMark mark = tt_pool_mark();
    Value name, child;
    for (size_t position = 0; py_dict_next(children, &position, &name, &child); tt_pool_release(mark)) {
        py_pooled(child);
        const char *label = py_str_of(py_pooled(name));
        append_indented(out, tt_format("(%s): %s", label, py_repr(child)));
    }
    tt_append(out, "\n)");
}

static Value no_extra_repr(const Arg *arg)
{
    return py_str("");
}

static Value get_name(const Arg *arg)
{
    return py_str(py_type_name(arg[0].value));
}

static void define_module(Members *members)
{
    static const Binding methods[] = {
        {"__init__(object self, *args, **kwargs)", init, 0,
         "Prepares a module to register what is assigned to it."},
        {"forward(object self, *input, **kwargs)", missing_forward, 0,
         "What calling the module computes. Each subclass writes its own."},
        {"extra_repr(object self)", no_extra_repr, 0,
         "The text between the brackets when the module is printed."},
        {"_get_name(object self)", get_name, 0, "The name of the module's class."},
        {"register_parameter(object self, object name, object param)", bind_register, 0,
         "Adds a parameter under a name.", PARAMETERS},
        {"register_buffer(object self, object name, object tensor, bool persistent=True)", bind_register, 0,
         "Adds a tensor that is saved and moved with the module, but not learnt.", BUFFERS},
        {"add_module(object self, object name, object module)", bind_register, 0,
         "Adds a child under a name.", CHILDREN},
        {"register_module(object self, object name, object module)", bind_register, 0,
         "Adds a child under a name.", CHILDREN},
        {0},
    };
    py_define_functions(members, methods, &def_dialect);
    define_hook_methods(members);
    define_tree_methods(members);
    define_state_methods(members);
}

Type nn_module_type = {
    PY_STATIC_TYPE,
    .name = "Module",
    .module = "torch.nn.modules.module",
    .doc = "The base of every layer and model. It finds the parameters and modules that are assigned to it.",
    .subclassable = true,
    .define = define_module,
    .slots = {.call = call_module,
              .repr = append_module,
              .get_missing = get_member,
              .set_attribute = set_member},
};

static void define_parameter_module(Members *members)
{
    define_class(members, &py_parameter_type);
}

static void define_nn(Members *nn)
{
    static Module parameter_module = {PY_STATIC_MODULE, .name = "torch.nn.parameter",
                                      .define = define_parameter_module};
    define_class(nn, &nn_module_type);
    define_class(nn, &py_parameter_type);
    define_containers(nn);
    define_layers(nn);
    py_define(nn, "functional", py_object(&functional_module));
    py_define(nn, "init", py_object(&init_module));
    py_define(nn, "utils", py_object(&utils_module));
    py_define(nn, "parameter", py_object(&parameter_module));
}

Module nn_package = {PY_STATIC_MODULE, .name = "torch.nn", .define = define_nn};
