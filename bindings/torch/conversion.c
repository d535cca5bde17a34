/* A tensor in another dtype, on another device, or as Python's and NumPy's values. */
#include "bindings/exotic/exotic.h"
#include "bindings/numpy/numpy.h"
#include "bindings/objects.h"
#include "bindings/torch.h"
#include "bindings/torch/formats.h"
#include "engine/autograd/autograd.h"
#include "engine/create/create.h"
#include "engine/shapes/shapes.h"

static Value converted(Tensor *t, DType dtype, Device device, bool copy, Arg memory_format)
{
    const MemoryFormat format = (MemoryFormat)memory_format.integer;
    Tensor *result = (copy || !resembles_format(t, format) ? tt_to_copy : tt_to)(t, dtype, device);
    if (format != PRESERVE_FORMAT && result != t)
        result = tt_rename_grad_fn(clone_in_format(result, format), "ToCopyBackward0");
    return py_tensor(result);
}

/* Every transfer has ended when its result is read, which is all that non_blocking promises. */
#define TRANSFER "bool non_blocking=False, bool copy=False, *, MemoryFormat? memory_format=None"

static Value transferred(Tensor *t, DType dtype, Device device, const Arg *transfer)
{
    enum { NON_BLOCKING, COPY, MEMORY_FORMAT };
    return converted(t, dtype, device, transfer[COPY].flag, transfer[MEMORY_FORMAT]);
}

static Value bind_to_dtype(const Arg *arg)
{
    enum { SELF, DTYPE, REST };
    return transferred(arg[SELF].object, (DType)arg[DTYPE].integer, TT_NO_DEVICE, arg + REST);
}

static Value bind_to_device(const Arg *arg)
{
    enum { SELF, DEVICE, DTYPE, REST };
    return transferred(arg[SELF].object, (DType)arg[DTYPE].integer, (Device)arg[DEVICE].integer, arg + REST);
}

static Value bind_to_other(const Arg *arg)
{
    enum { SELF, OTHER, REST };
    const Tensor *other = arg[OTHER].object;
    return transferred(arg[SELF].object, other->dtype, other->device, arg + REST);
}

static Value bind_cast(const Arg *arg)
{
    enum { SELF, MEMORY_FORMAT };
    return converted(arg[SELF].object, tt_widen((DType)py_variant(arg)), TT_NO_DEVICE, false,
                     arg[MEMORY_FORMAT]);
}

static Value bind_cpu(const Arg *arg)
{
    enum { SELF, MEMORY_FORMAT };
    return converted(arg[SELF].object, TT_NO_DTYPE, TT_CPU, false, arg[MEMORY_FORMAT]);
}

static Value bind_cuda(const Arg *arg)
{
    enum { SELF, DEVICE, NON_BLOCKING, MEMORY_FORMAT };
    const Device device = py_given(arg[DEVICE]) ? (Device)arg[DEVICE].integer : tt_settings.current_gpu;
    if (device == TT_CPU)
        tt_raise(TT_RUNTIME_ERROR, "Invalid device, must be cuda device");
    tt_expect_device(device);
    return converted(arg[SELF].object, TT_NO_DTYPE, device, false, arg[MEMORY_FORMAT]);
}

static Value bind_type(const Arg *arg)
{
    enum { SELF, WANTED, NON_BLOCKING, MEMORY_FORMAT };
    Tensor *self = arg[SELF].object;
    const Value wanted = arg[WANTED].value;
    if (!py_given(arg[WANTED]))
        return py_str(legacy_type(tt_unwiden(self->dtype), self->device)->name);

    if (parts_dtype(wanted))
        return to_complex(arg[SELF].value, parts_dtype(wanted));

    DType dtype = py_as_dtype(wanted);
    Device device = self->device;
    if (!py_is_exactly(wanted, &py_dtype_type) && !find_legacy_type(wanted, &dtype, &device)) {
        if (!py_is(wanted, &py_str_type) && !py_is(wanted, &py_type_type))
            tt_raise(TT_TYPE_ERROR, "dtype must be a type, str, or dtype object");
        tt_raise(TT_VALUE_ERROR, "invalid type: '%s'",
                 py_is(wanted, &py_str_type) ? py_chars(wanted) : ((const Type *)wanted.object)->name);
    }
    tt_expect_device(device);
    const bool stays = (device == TT_CPU) == (self->device == TT_CPU);
    return converted(self, tt_widen(dtype), stays ? self->device : device, false, arg[MEMORY_FORMAT]);
}

static Value bind_type_as(const Arg *arg)
{
    const Tensor *other = arg[1].object;
    return py_tensor(tt_to(arg[0].object, other->dtype, other->device));
}

static Value bind_item(const Arg *arg)
{
    return py_scalar(tt_item(arg[0].object));
}

static Value bind_tolist(const Arg *arg)
{
    return py_nested_list(arg[0].object);
}

Value py_array_of_tensor(Tensor *t)
{
    if (t->device != TT_CPU)
        tt_raise(TT_TYPE_ERROR,
                 "can't convert %s device type tensor to numpy. Use Tensor.cpu() to copy the tensor to host "
                 "memory first.",
                 tt_device_name(t->device));
    if (tt_is_tracked(t))
        tt_raise(TT_RUNTIME_ERROR,
                 "Can't call numpy() on Tensor that requires grad. Use tensor.detach().numpy() instead.");
    if (t->dtype == TT_BFLOAT16)
        tt_raise(TT_TYPE_ERROR, "Got unsupported ScalarType BFloat16");
    Tensor *array = t->numel > 0 ? tt_alias_counted_apart(t) : tt_allocate(tt_sizes(t), t->dtype, TT_CPU);
    array->header.face = &py_array_type;
    array->is_inference = false;
    return py_object(array);
}

static Value bind_numpy(const Arg *arg)
{
    enum { SELF, FORCE };
    Tensor *self = arg[SELF].object;
    const Value array = py_array_of_tensor(arg[FORCE].flag ? tt_placed(tt_detach(self), TT_CPU) : self);
    return np_note_view(array, py_tensor(tt_alias(array.object)), false);
}

static Value bind_reversed(const Arg *arg)
{
    Tensor *self = arg[0].object;
    return py_tensor(self->ndim == 0 ? self : tt_flip(self, TT_INTS(0)));
}

/* With a copy of the whole storage, so that strides and offset stay as they are. */
static Tensor *deep_copy(const Tensor *t)
{
    const Tensor *elements = tt_whole_storage(t);
    Tensor *memory = tt_allocate(tt_sizes(elements), t->dtype, t->device);
    tt_raw_copy(memory, elements);
    return tt_alias_strided(memory, tt_sizes(t), tt_strides(t), t->offset);
}

static Value bind_deepcopy(const Arg *arg)
{
    Tensor *self = arg[0].object;
    if (!tt_is_leaf(self))
        tt_raise(
            TT_RUNTIME_ERROR,
            "Only Tensors created explicitly by the user (graph leaves) support the deepcopy protocol at "
            "the moment.  If you were attempting to deepcopy a module, this may be because of a "
            "torch.nn.utils.weight_norm usage, see https://github.com/pytorch/pytorch/pull/103001");
    const bool is_parameter = self->header.face == &py_parameter_type;
    Tensor *copy = is_parameter ? tt_clone(tt_detach(self)) : deep_copy(self);
    copy->header.face = self->header.face;
    if (tt_grad(self) && !is_parameter)
        tt_set_grad(copy, deep_copy(tt_grad(self)));
    return py_tensor(with_requires_grad(copy, self->requires_grad));
}

static Value bind_shallow_copy(const Arg *arg)
{
    Tensor *self = arg[0].object, *copy = tt_alias_counted_apart(self);
    copy->header.face = self->header.face;
    return py_tensor(with_requires_grad(copy, self->requires_grad));
}

#define CAST(name, dtype, meaning)                                                       \
    {                                                                                    \
        name "(Tensor self, *, MemoryFormat? memory_format=None)", bind_cast, AS_METHOD, \
            "The tensor as " meaning ".", dtype                                          \
    }

static const Binding bindings[] = {
    {"to(Tensor self, DType dtype, " TRANSFER ")", bind_to_dtype, AS_METHOD,
     "The tensor in another dtype; itself if it has that one."},
    {"to(Tensor self, Device? device=None, DType? dtype=None, " TRANSFER ")", bind_to_device, AS_METHOD,
     "The tensor on another device; itself if it is there."},
    {"to(Tensor self, Operand tensor, " TRANSFER ")", bind_to_other, AS_METHOD,
     "The tensor with another one's dtype and device."},
    {"cpu(Tensor self, *, MemoryFormat? memory_format=None)", bind_cpu, AS_METHOD,
     "A copy on the CPU; the tensor itself if it is there."},
    {"cuda(Tensor self, Device? device=None, bool non_blocking=False, *, MemoryFormat? memory_format=None)",
     bind_cuda, AS_METHOD, "A copy on the GPU; the tensor itself if it is there."},
    {"type(Tensor self, object dtype=None, bool non_blocking=False, *, MemoryFormat? memory_format=None)",
     bind_type, AS_METHOD, "The tensor in another type, or with no argument the name of its own."},
    {"type_as(Tensor self, Tensor other)", bind_type_as, AS_METHOD,
     "The tensor with another one's dtype and device."},
    CAST("float", TT_FLOAT32, "float32"),
    CAST("double", TT_FLOAT64, "float64"),
    CAST("half", TT_FLOAT16, "float16"),
    CAST("bfloat16", TT_BFLOAT16, "bfloat16"),
    CAST("long", TT_INT64, "int64, with fractions cut off"),
    CAST("int", TT_INT32, "int32, with fractions cut off"),
    CAST("short", TT_INT16, "int16, with fractions cut off"),
    CAST("char", TT_INT8, "int8, with fractions cut off"),
    CAST("byte", TT_UINT8, "uint8, with fractions cut off"),
    CAST("bool", TT_BOOL, "bool: True wherever it is not zero"),

    {"item(Tensor self)", bind_item, AS_METHOD, "The only element, as a Python number."},
    {"tolist(Tensor self)", bind_tolist, AS_METHOD, "The elements, as nested Python lists."},
    {"numpy(Tensor self, *, bool force=False)", bind_numpy, AS_METHOD,
     "A NumPy array that shares the tensor's memory."},
    {"__reversed__(Tensor self)", bind_reversed, AS_METHOD, "A copy with the first dimension flipped."},
    {"__deepcopy__(Tensor self, object memo)", bind_deepcopy, AS_METHOD, "What copy.deepcopy makes of it."},
    {"__copy__(Tensor self)", bind_shallow_copy, AS_METHOD, "What copy.copy makes of it."},
    {0},
};

const Family conversion_family = {.bindings = bindings};
