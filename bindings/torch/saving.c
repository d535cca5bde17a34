/* torch.save and torch.load. A "file" is a copy of the object, which the run keeps until it ends. */
#include "bindings/objects.h"
#include "bindings/torch.h"
#include "engine/autograd/autograd.h"
#include "engine/shapes/shapes.h"
#include "interp/modules/modules.h"
#include "runtime/language.h"

static Value id_of(Value object)
{
    return py_int((intptr_t)object.object);
}

/* A copy that takes each tensor to a device, or leaves it on its own. */
typedef struct {
    Device device;
    Dict *memo;          /* For py_deep_copy, which then copies everything else. */
    const Type *unusual; /* Something that is neither a tensor, a plain value nor a container. */
} Copying;

static bool is_plain(Value value)
{
    return value.tag != PY_OBJECT || py_is_str(value) || py_is(value, &py_int_type) ||
           py_is(value, &py_set_type) || py_is(value, &py_dtype_type) || py_is(value, &py_device_type) ||
           py_is(value, &py_range_type);
}

/* Unlike a deep copy, a saved tensor loses its history and its gradient. */
static void copy_tensors(Copying *copying, Value value)
{
    if (is_plain(value) || !py_is_nothing(py_dict_get(copying->memo, id_of(value))))
        return;
    Tensor *t = py_as_tensor(value);
    if (t) {
        Tensor *copy =
            tt_to(py_deep_copy(py_tensor(tt_detach(t)), py_dict()).object, TT_NO_DTYPE, copying->device);
        copy->header.face = t->header.face;
        py_dict_set(copying->memo, id_of(value), py_tensor(with_requires_grad(copy, t->requires_grad)));
        return;
    }
    const bool is_container = py_sequence(value) || py_is(value, &py_dict_type);
    const Dict *attributes = py_instance_attributes(value);
    if (!is_container && !copying->unusual)
        copying->unusual = py_type_of(value);
    if (!is_container && (!attributes || py_is(value, &py_function_type)))
        return;
    const Value holder = is_container ? value : py_object(attributes);
    tt_enter("");
    for (Walk walk = py_walk(
             py_sequence(holder) ? holder : py_call_method(holder, PY_NAME("values"), PY_NO_ARGUMENTS));
         py_step(&walk);)
        copy_tensors(copying, walk.item);
    tt_leave();
}

static Value copied(Copying *copying, Value value)
{
    copying->memo = py_dict();
    copy_tensors(copying, value);
    return py_deep_copy(value, copying->memo);
}

static Value key_of(Value file)
{
    if (!py_path_text(file))
        tt_unsupported("saving to or loading from a %s", py_type_name(file));
    return py_file_key(py_path_text(file));
}

static Value bind_save(const Arg *arg)
{
    const Value key = key_of(arg[1].value);
    py_dict_set(py_own_files(), key, PY_TUPLE(copied(&(Copying){0}, arg[0].value)));
    warn_once(OF_SAVING,
              "tensortutor writes no files. torch.load finds what was saved until the program ends.");
    return py_none();
}

static Value bind_load(const Arg *arg)
{
    enum { FILE_, PLACE, ONLY_WEIGHTS };
    const Sequence *file = py_sequence(py_dict_get(py_own_files(), key_of(arg[FILE_].value)));
    if (!file)
        tt_unsupported(N_("loading a file that this program has not saved"));
    if (py_given(arg[PLACE]) && !is_device_like(arg[PLACE].value))
        tt_unsupported("a map_location that is not a device");
    Copying copying = {py_given(arg[PLACE]) ? py_as_device(arg[PLACE].value) : TT_NO_DEVICE};
    const Value loaded = copied(&copying, py_pooled(file->items[0]));
    if (copying.unusual && (!py_given(arg[ONLY_WEIGHTS]) || arg[ONLY_WEIGHTS].flag))
        tt_unsupported("loading a %s without weights_only=False", copying.unusual->name);
    return loaded;
}

static const Binding bindings[] = {
    {"save(object obj, object f)", bind_save, AS_FUNCTION,
     "Keeps a copy under a file name, until the program ends. No file is written."},
    {"load(object f, object map_location=None, *, bool? weights_only=None)", bind_load, AS_FUNCTION,
     "A copy of what this program saved under a file name."},
    {0},
};

const Family saving_family = {bindings};
