/* The old constructors: torch.Tensor(...), torch.LongTensor(...), torch.cuda.FloatTensor(...) and t.new(...).
 * Integers give them a shape, and a sequence gives them data. */
#include <string.h>

#include "bindings/exotic/exotic.h"
#include "bindings/objects.h"
#include "bindings/registry.h"
#include "bindings/trace.h"
#include "engine/create/create.h"
#include "engine/shapes/shapes.h"

typedef struct {
    DType dtype;
    Device device;
    bool takes_any_tensor;
} Target;

static const char *options_text(DType dtype, Device device)
{
    return tt_format("TensorOptions(dtype=%s, device=%s, layout=Strided, requires_grad=false (default), "
                     "pinned_memory=false (default), memory_format=(nullopt))",
                     tt_meta_name(dtype), tt_device_name(device));
}

static Tensor *from_tensor(Target target, Tensor *t)
{
    if (!target.takes_any_tensor &&
        (t->dtype != target.dtype || (t->device == TT_CPU) != (target.device == TT_CPU)))
        tt_raise(TT_TYPE_ERROR, "expected %s (got %s)", options_text(target.dtype, target.device),
                 options_text(t->dtype, t->device));
    return tt_whole_view(t);
}

static Tensor *from_sequence(Target target, Value data)
{
    if (py_as_array(data))
        return shared_with_array(data, target.dtype, target.device);
    Tensor *on_storage = tensor_on_storage(data, target.dtype);
    if (on_storage && on_storage->device != target.device)
        tt_unsupported("a legacy constructor with another device's storage");
    if (on_storage)
        return on_storage;
    refuse_exotic(data, "a legacy constructor");
    if (!is_data_sequence(data))
        tt_raise(TT_TYPE_ERROR, "new(): data must be a sequence (got %s)", py_type_name(data));
    return tt_placed(py_tensor_from_data(data, target.dtype), target.device);
}

static Tensor *from_sizes(Target target, const Value *values, size_t count, const Call *call)
{
    tt_expect_few_dims((int64_t)count);
    Shape shape = {.count = (int)count};
    for (size_t i = 0; i < count; i++) {
        if (!is_torch_index(values[i]))
            reject_as("Tensor.new", call);
        shape.items[i] = torch_integer(values[i]);
    }
    return tt_empty(tt_ints(&shape), target.dtype, target.device);
}

static Device chosen_device(Device own, Value value, const Call *call)
{
    if (py_is_none(value))
        return own;
    if (!is_device_like(value))
        reject_as("Tensor.new", call);
    const Device device = py_as_device(value);
    if ((device == TT_CPU) != (own == TT_CPU))
        tt_raise(TT_RUNTIME_ERROR,
                 "legacy constructor expects device type: %s but device type: %s was passed",
                 own == TT_CPU ? "cpu" : "cuda", own == TT_CPU ? "cuda" : "cpu");
    return device;
}

static Tensor *make(Target target, const Call *call)
{
    int count = call->count - call->keyword_count;
    const Value *first = call->values;
    bool is_size = false;
    for (int k = 0; k < call->keyword_count; k++) {
        const Name keyword = call->keywords[k];
        const Value *value = &call->values[call->count - call->keyword_count + k];
        if (keyword == PY_NAME("device")) {
            target.device = chosen_device(target.device, *value, call);
            continue;
        }
        is_size = keyword == PY_NAME("size") && py_sequence(*value);
        if (count++ > 0 || (!is_size && keyword != PY_NAME("data")))
            reject_as("Tensor.new", call);
        first = value;
    }

    if (count == 0)
        return tt_allocate(TT_INTS(0), target.dtype, target.device);
    if (count == 1 && py_as_tensor(*first))
        return from_tensor(target, first->object);
    if (count == 1 && (is_size || py_is_exactly(*first, &py_size_type)))
        return from_sizes(target, py_sequence(*first)->items, py_sequence(*first)->count, call);
    return count == 1 && !is_torch_int(*first) ? from_sequence(target, *first)
                                               : from_sizes(target, first, (size_t)count, call);
}

static Value make_traced(const char *written, Target target, const Call *call)
{
    const Operation operation = {written, "tensor", call->values, NULL, call->count};
    trace_before(&operation);
    return trace_after(&operation, py_tensor(make(target, call)));
}

static Target default_target(void)
{
    return (Target){tt_dtype_or_default(TT_NO_DTYPE),
                    torch_settings.has_cuda_tensor_type ? tt_settings.current_gpu : TT_CPU, true};
}

Value construct_tensor(Type *type, const Call *call)
{
    return make_traced(type->name, default_target(), call);
}

Value new_tensor_like(const Tensor *model, const Call *call)
{
    return py_tensor(make((Target){model->dtype, model->device}, call));
}

typedef struct {
    Type type;
    DType dtype;
    bool is_cuda;
    char name[sizeof "torch.cuda.BFloat16Tensor"];
} LegacyType;

static Target target_of(const LegacyType *legacy)
{
    if (legacy->is_cuda && tt_cuda_device_count() == 0)
        tt_raise(TT_TYPE_ERROR, "type %s not available. Torch not compiled with CUDA enabled.", legacy->name);
    return (Target){tt_widen(legacy->dtype), legacy->is_cuda ? tt_settings.current_gpu : TT_CPU};
}

static Value construct_typed(Type *type, const Call *call)
{
    return make_traced(strrchr(type->name, '.') + 1, target_of((const LegacyType *)type), call);
}

static bool has_instance(const Type *type, Value value)
{
    const Tensor *t = py_as_tensor(value);
    return t && legacy_type(tt_unwiden(t->dtype), t->device) == type;
}

static LegacyType types[2][TT_DTYPE_COUNT];

static void define_legacy_type(Members *members)
{
    for (int is_cuda = 0; is_cuda < 2; is_cuda++) {
        for (DType dtype = TT_BOOL; dtype < TT_DTYPE_COUNT; dtype++) {
            if (types[is_cuda][dtype].type.members != members)
                continue;
            py_define(members, "dtype", py_exact_dtype(dtype));
            py_define(members, "layout", py_strided());
            py_define(members, "is_cuda", py_bool(is_cuda));
        }
    }
}

Type *legacy_type(DType dtype, Device device)
{
    const bool is_cuda = device != TT_CPU;
    LegacyType *legacy = &types[is_cuda][dtype];
    if (!legacy->dtype) {
        *legacy = (LegacyType){
            {PY_STATIC_TYPE, .name = legacy->name, .module = is_cuda ? "torch.cuda" : "torch",
             .doc = "Makes a tensor of this dtype from a list, or an unset one from sizes.",
             .define = define_legacy_type, .has_instance = has_instance, .slots.construct = construct_typed},
            dtype,
            is_cuda};
        char *end = stpcpy(stpcpy(legacy->name, legacy->type.module), ".");
        strcpy(stpcpy(end, tt_dtypes[dtype].scalar_name), "Tensor");
    }
    return &legacy->type;
}

bool find_legacy_type(Value value, DType *dtype, Device *device)
{
    const char *name = py_is(value, &py_str_type) ? py_chars(value) : "";
    if (py_same(value, py_object(&py_tensor_type)) || strcmp(name, "torch.Tensor") == 0) {
        *dtype = tt_asked_default_dtype();
        *device = default_target().device;
        return true;
    }
    for (Device place = TT_CPU; place <= TT_CUDA; place++) {
        for (*dtype = TT_BOOL; *dtype < TT_DTYPE_COUNT; ++*dtype) {
            const Type *type = legacy_type(*dtype, place);
            *device = place == TT_CPU ? TT_CPU : tt_settings.current_gpu;
            if (py_same(value, py_object(type)) || strcmp(name, type->name) == 0)
                return true;
        }
    }
    return false;
}

void define_legacy_types(Members *module, Device device)
{
    for (DType dtype = TT_BOOL; dtype < TT_DTYPE_COUNT; dtype++) {
        const Type *type = legacy_type(dtype, device);
        py_define(module, strrchr(type->name, '.') + 1, py_object(type));
    }
}
