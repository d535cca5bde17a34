/* torch.optim.Optimizer: groups of parameters, their state, and what every optimiser does with them. */
#include "bindings/nn/nn.h"
#include "engine/autograd/backward.h"
#include "engine/shapes/shapes.h"
#include "interp/modules/modules.h"
#include "runtime/budget.h"

enum { ITEM_WORK = 20 };

#define KEY(literal) py_object(PY_NAME(literal))

Sequence *groups_of(Value optimizer)
{
    return py_collect(py_get_attribute(optimizer, PY_NAME("param_groups")));
}

Sequence *parameters_of(Value group)
{
    Sequence *parameters = py_collect(py_get_item(group, KEY("params")));
    tt_charge(ITEM_WORK * (int64_t)parameters->count);
    for (size_t i = 0; i < parameters->count; i++)
        tensor_with_method(parameters->items[i], "grad");
    return parameters;
}

/* The parameters of all groups, in order. */
static Sequence *all_parameters(const Sequence *groups)
{
    const Value all = py_list(NULL, 0);
    for (size_t i = 0; i < groups->count; i++)
        py_list_extend(all, py_object(parameters_of(groups->items[i])));
    return all.object;
}

static int64_t count_distinct(const Sequence *items)
{
    return py_length(py_call(py_object(&py_set_type), PY_CALL(py_object(items))));
}

/* Makes the group's "params" a list of tensors, and sets aside the names that named_parameters gave them. */
static Sequence *settle_parameters(Value group)
{
    const Value given = py_get_item(group, KEY("params")), names = py_list(NULL, 0);
    if (py_is(given, &py_set_type))
        tt_raise(TT_TYPE_ERROR,
                 "optimizer parameters need to be organized in ordered collections, but the ordering of "
                 "tensors in sets will change between runs. Please use a list instead.");
    Sequence *parameters = py_as_tensor(given) ? py_list(&given, 1).object : py_collect(given);
    for (Value *item = parameters->items; item < parameters->items + parameters->count; item++) {
        if (py_is(*item, &py_tuple_type)) {
            py_list_append(names, py_get_item(*item, py_int(0)));
            py_store(item, py_get_item(*item, py_int(1)));
        }
        if (!py_as_tensor(*item))
            tt_raise(TT_TYPE_ERROR, "optimizer can only optimize Tensors, but one of the params is %s",
                     torch_type_name(*item));
        if (!tt_is_leaf(item->object) && !tt_retains_grad(item->object))
            tt_raise(TT_VALUE_ERROR, "can't optimize a non-leaf Tensor");
    }
    if (py_truth(names) && py_length(names) != (int64_t)parameters->count)
        tt_raise(TT_VALUE_ERROR,
                 "all optimizer params should be with/without names. Some param names are missing");
    py_set_item(group, KEY("params"), py_object(parameters));
    if (py_truth(names))
        py_set_item(group, KEY("param_names"), names);
    return parameters;
}

static Value add_group(const Arg *arg)
{
    const Value self = arg[0].value, group = arg[1].value;
    if (!py_is(group, &py_dict_type))
        tt_raise(TT_TYPE_ERROR, "param_group must be a dict, but got %s",
                 py_repr(py_object(py_type_of(group))));
    const Sequence *parameters = settle_parameters(group);
    const Dict *defaults = dict_attribute(self, PY_NAME("defaults"));
    Value name, fallback;
    for (size_t position = 0; py_dict_next(defaults, &position, &name, &fallback);)
        py_call_method(group, PY_NAME("setdefault"), PY_CALL(py_pooled(name), py_pooled(fallback)));

    const int64_t distinct = count_distinct(parameters);
    if (distinct != (int64_t)parameters->count)
        tt_warn(
            "UserWarning",
            "optimizer contains a parameter group with duplicate parameters; in future, this will cause an "
            "error; see github.com/pytorch/pytorch/issues/40967 for more information");
    Sequence *all = all_parameters(groups_of(self));
    const int64_t known = count_distinct(all);
    py_list_extend(py_object(all), py_object(parameters));
    if (count_distinct(all) != known + distinct)
        tt_raise(TT_VALUE_ERROR, "some parameters appear in more than one parameter group");
    return py_call_method(py_get_attribute(self, PY_NAME("param_groups")), PY_NAME("append"), PY_CALL(group));
}

static Value no_state(void)
{
    return py_call(py_module_member(&py_collections_module, PY_NAME("defaultdict")),
                   PY_CALL(py_object(&py_dict_type)));
}

void start_optimizer(Value self, Value parameters, Value defaults)
{
    if (py_as_tensor(parameters))
        tt_raise(
            TT_TYPE_ERROR,
            "params argument given to the optimizer should be an iterable of Tensors or dicts, but got %s",
            torch_type_name(parameters));
    py_set_attribute(self, PY_NAME("defaults"), defaults);
    py_set_attribute(self, PY_NAME("state"), no_state());
    py_set_attribute(self, PY_NAME("param_groups"), py_list(NULL, 0));
    const Sequence *groups = py_collect(parameters);
    if (groups->count == 0)
        tt_raise(TT_VALUE_ERROR, "optimizer got an empty parameter list");
    if (!py_is(groups->items[0], &py_dict_type)) {
        Dict *only = py_dict();
        py_dict_set(only, KEY("params"), py_object(groups));
        groups = PY_TUPLE(py_object(only)).object;
    }
    for (size_t i = 0; i < groups->count; i++)
        py_call_method(self, PY_NAME("add_param_group"), PY_CALL(groups->items[i]));
}

static Value init(const Arg *arg)
{
    start_optimizer(arg[0].value, arg[1].value, arg[2].value);
    return py_none();
}

static Value zero_grad(const Arg *arg)
{
    const Sequence *groups = groups_of(arg[0].value);
    for (size_t i = 0; i < groups->count; i++) {
        const Sequence *parameters = parameters_of(groups->items[i]);
        for (size_t k = 0; k < parameters->count; k++)
            clear_gradient(parameters->items[k].object, arg[1].flag);
    }
    return py_none();
}

static Value missing_step(const Arg *arg)
{
    py_raise(py_object(py_exception_type("NotImplementedError")));
}

/* A saved state has numbers in place of the parameters. */

static Value group_with(Value group, Value parameters)
{
    Dict *copy = py_dict();
    py_dict_update(copy, group);
    py_dict_remove(copy, KEY("params"));
    py_dict_set(copy, KEY("params"), parameters);
    return py_object(copy);
}

static Value state_dict(const Arg *arg)
{
    const Sequence *groups = groups_of(arg[0].value);
    Dict *states = dict_attribute(arg[0].value, PY_NAME("state")), *numbered = py_dict(), *saved = py_dict();
    const Value saved_groups = py_list(NULL, 0);
    int64_t next = 0;
    for (size_t i = 0; i < groups->count; i++) {
        Sequence *parameters = parameters_of(groups->items[i]);
        for (size_t k = 0; k < parameters->count; k++, next++) {
            const Value state = py_dict_get(states, parameters->items[k]);
            if (!py_is_nothing(state))
                py_dict_set(numbered, py_int(next), state);
            py_store(&parameters->items[k], py_int(next));
        }
        py_list_append(saved_groups, group_with(groups->items[i], py_object(parameters)));
    }
    py_dict_set(saved, KEY("state"), py_object(numbered));
    py_dict_set(saved, KEY("param_groups"), saved_groups);
    return py_object(saved);
}

/* Its tensors, but for the count of steps, get the parameter's dtype and device. */
static Value state_for(const Tensor *parameter, Value saved)
{
    Dict *state = py_dict();
    py_dict_update(state, saved);
    for (DictEntry *entry = state->entries; entry < state->entries + state->used; entry++)
        if (py_as_tensor(entry->value) && !py_equal(entry->key, KEY("step")))
            py_store(&entry->value,
                     py_tensor(tt_to(entry->value.object, parameter->dtype, parameter->device)));
    return py_object(state);
}

static Value load_state_dict(const Arg *arg)
{
    const Value self = arg[0].value, states = no_state(), loaded_groups = py_list(NULL, 0);
    const Sequence *groups = groups_of(self);
    const Sequence *saved_groups =
        py_collect(py_deep_copy(py_get_item(arg[1].value, KEY("param_groups")), py_dict()));
    Dict *saved_states = expect_dict(py_get_item(arg[1].value, KEY("state")));
    if (groups->count != saved_groups->count)
        tt_raise(TT_VALUE_ERROR, "loaded state dict has a different number of parameter groups");
    for (size_t i = 0; i < groups->count; i++) {
        const Sequence *parameters = parameters_of(groups->items[i]),
                       *numbers = py_collect(py_get_item(saved_groups->items[i], KEY("params")));
        if (parameters->count != numbers->count)
            tt_raise(TT_VALUE_ERROR, "loaded state dict contains a parameter group that doesn't match the "
                                     "size of optimizer's group");
        for (size_t k = 0; k < numbers->count; k++) {
            const Value saved = py_pooled(py_dict_get(saved_states, numbers->items[k]));
            if (!py_is_nothing(saved))
                py_set_item(states, parameters->items[k], state_for(parameters->items[k].object, saved));
        }
        py_list_append(loaded_groups, group_with(saved_groups->items[i], py_object(parameters)));
    }
    py_set_attribute(self, PY_NAME("state"), states);
    py_set_attribute(self, PY_NAME("param_groups"), loaded_groups);
    return py_none();
}

static void append_optimizer(Text *out, Value self)
{
    const Sequence *groups = groups_of(self);
    tt_appendf(out, "%s (", py_type_name(self));
    for (size_t i = 0; i < groups->count; i++) {
        tt_appendf(out, "\nParameter Group %zu\n", i);
        const Sequence *keys = py_collect(groups->items[i]);
        py_call_method(py_object(keys), PY_NAME("sort"), PY_NO_ARGUMENTS);
        for (const Value *key = keys->items; key < keys->items + keys->count; key++)
            if (!py_equal(*key, KEY("params")))
                tt_appendf(out, "    %s: %s\n", py_str_of(*key),
                           py_str_of(py_get_item(groups->items[i], *key)));
    }
    tt_append_char(out, ')');
}

static void define_optimizer(Members *members)
{
    static const Binding methods[] = {
        {"__init__(object self, object params, object defaults)", init, 0,
         "Takes tensors, or dicts of them with settings of their own."},
        {"add_param_group(object self, object param_group)", add_group, 0,
         "Adds parameters, with settings of their own."},
        {"step(object self, object closure=None)", missing_step, 0,
         "Updates the parameters. Each subclass writes its own."},
        {"state_dict(object self)", state_dict, 0, "The settings, and what is remembered of each parameter."},
        {"load_state_dict(object self, object state_dict)", load_state_dict, 0,
         "Goes on from a saved state."},
        {0},
    };
    py_define_functions(members, methods, &def_dialect);
    define_class_method(members, &traced_def_dialect, "zero_grad(object self, bool set_to_none=True)",
                        zero_grad, "Clears the gradient of every parameter.");
}

Type optimizer_type = {
    PY_STATIC_TYPE,
    .name = "Optimizer",
    .module = "torch.optim.optimizer",
    .doc = "The base of every optimiser.",
    .subclassable = true,
    .define = define_optimizer,
    .slots.repr = append_optimizer,
};
