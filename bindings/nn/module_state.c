/* Saving a module's tensors in a dict, and loading them back. */
#include "bindings/nn/layer.h"
#include "engine/autograd/autograd.h"
#include "engine/shapes/shapes.h"

static Value state_dict(const Arg *arg)
{
    enum { SELF, DESTINATION, PREFIX, KEEP_VARS };
    const Value state = py_given(arg[DESTINATION])
                            ? arg[DESTINATION].value
                            : py_call(py_object(&py_ordered_dict_type), PY_NO_ARGUMENTS);
    const Sequence *found = tensors_of_state(arg[SELF].value);
    for (const Value *pair = found->items; pair < found->items + found->count; pair += 2)
        py_set_item(state, py_str(tt_format("%s%s", arg[PREFIX].string, py_chars(pair[0]))),
                    arg[KEEP_VARS].flag ? pair[1] : py_tensor(tt_detach(pair[1].object)));
    mark_uninitialized(arg[SELF].value, state, arg[PREFIX].string);
    return state;
}

/* What load_state_dict returns: a tuple of two lists of keys. */

static Value missing_keys(Value self)
{
    return py_get_item(self, py_int(0));
}

static Value unexpected_keys(Value self)
{
    return py_get_item(self, py_int(1));
}

static void append_outcome(Text *out, Value self)
{
    if (!py_truth(missing_keys(self)) && !py_truth(unexpected_keys(self)))
        tt_append(out, "<All keys matched successfully>");
    else
        tt_appendf(out, "_IncompatibleKeys(missing_keys=%s, unexpected_keys=%s)", py_repr(missing_keys(self)),
                   py_repr(unexpected_keys(self)));
}

static void define_outcome(Members *members)
{
    static const Property properties[] = {
        {"missing_keys", missing_keys, NULL, "The module's names that the dict lacked."},
        {"unexpected_keys", unexpected_keys, NULL, "The dict's names that the module lacks."},
        {0},
    };
    py_define_properties(members, properties);
}

static Value outcome_of(Value missing, Value unexpected)
{
    static Type type = {
        PY_STATIC_TYPE,         .name = "_IncompatibleKeys", .module = "torch.nn.modules.module",
        .base = &py_tuple_type, .define = define_outcome,    .slots.repr = append_outcome};
    const Value outcome = PY_TUPLE(missing, unexpected);
    ((Counted *)outcome.object)->face = &type;
    return outcome;
}

static void load_tensor(Text *faults, const char *key, Tensor *t, Value saved)
{
    Tensor *source = py_as_tensor(saved);
    if (!source) {
        tt_appendf(faults,
                   "\n\tWhile copying the parameter named \"%s\", expected torch.Tensor or Tensor-like "
                   "object from checkpoint but received %s",
                   key, py_repr(py_object(py_type_of(saved))));
        return;
    }
    const bool was_recording = tt_pause_recording();
    if (t->ndim == 0 && source->ndim == 1 && source->numel == 1)
        source = tt_select(source, 0, 0);
    if (tt_same_ints(tt_sizes(source), tt_sizes(t)))
        tt_copy_into(t, source);
    else
        tt_appendf(faults,
                   "\n\tsize mismatch for %s: copying a param with shape %s from checkpoint, the shape in "
                   "current model is %s.",
                   key, size_text(source), size_text(t));
    tt_resume_recording(was_recording);
}

static const char *key_fault(const char *kind, const Sequence *keys)
{
    Text *out = tt_text();
    for (size_t i = 0; i < keys->count; i++)
        tt_appendf(out, "%s\"%s\"", i ? ", " : "", py_str_of(keys->items[i]));
    return keys->count ? tt_format("\n\t%s key(s) in state_dict: %s. ", kind, out->bytes) : "";
}

static Value load_state_dict(const Arg *arg)
{
    enum { SELF, STATE, STRICT, ASSIGN };
    if (!py_is(arg[STATE].value, &py_dict_type))
        tt_raise(TT_TYPE_ERROR, "Expected state_dict to be dict-like, got %s.",
                 py_repr(py_object(py_type_of(arg[STATE].value))));
    if (arg[ASSIGN].flag)
        tt_unsupported("load_state_dict with assign=True");
    Dict *unused = py_dict();
    py_dict_update(unused, arg[STATE].value);
    fit_lazy_layers(arg[SELF].value, unused);
    const Value missing = py_list(NULL, 0);
    Text *faults = tt_text();

    const Sequence *wanted = tensors_of_state(arg[SELF].value);
    const PoolMark mark = tt_pool_mark();
    for (const Value *pair = wanted->items; pair < wanted->items + wanted->count;
         pair += 2, tt_pool_release(mark)) {
        const Value saved = py_pooled(py_dict_get(unused, pair[0]));
        if (py_dict_remove(unused, pair[0]) && !py_is_nothing(saved))
            load_tensor(faults, py_chars(pair[0]), pair[1].object, saved);
        else
            py_list_append(missing, pair[0]);
    }

    const Sequence *unexpected = py_collect(py_object(unused));
    const char *mismatches = arg[STRICT].flag ? tt_format("%s%s", key_fault("Missing", missing.object),
                                                          key_fault("Unexpected", unexpected))
                                              : "";
    if (*mismatches || faults->length > 0)
        tt_raise(TT_RUNTIME_ERROR, "Error(s) in loading state_dict for %s:%s%s",
                 py_type_name(arg[SELF].value), mismatches, faults->bytes);
    return outcome_of(missing, py_object(unexpected));
}

void define_state_methods(Members *module_type)
{
    static const Binding methods[] = {
        {"state_dict(object self, object destination=None, str prefix='', bool keep_vars=False)", state_dict,
         0, "The parameters and buffers by name. They share memory with the module's own."},
        {"load_state_dict(object self, object state_dict, bool strict=True, bool assign=False)",
         load_state_dict, 0, "Copies saved values into the parameters and buffers."},
        {0},
    };
    py_define_functions(module_type, methods, &def_dialect);
}
