/* torch.device. It can name a device that is not there; only using one fails. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "bindings/objects.h"
#include "bindings/registry.h"
#include "runtime/blocks.h"
#include "runtime/memory.h"

static const char *const kinds[] = {"cpu",    "cuda", "ipu",  "xpu",  "mkldnn", "opengl",       "opencl",
                                    "ideep",  "hip",  "ve",   "fpga", "maia",   "xla",          "lazy",
                                    "vulkan", "mps",  "meta", "hpu",  "mtia",   "privateuseone"};
enum { CPU_KIND, CUDA_KIND };
enum { NO_INDEX = -1, LAST_INDEX = 127 };

typedef struct {
    int kind, index;
} DeviceName;

typedef struct {
    Counted header;
    DeviceName name;
    Device outer_default; /* What to put back at the end of a `with`. */
} DeviceObject;

static Value new_device(DeviceName name)
{
    DeviceObject *device = tt_new_in_line(sizeof(DeviceObject), NULL);
    device->header.face = &py_device_type;
    device->name = name;
    device->outer_default = 0;
    return py_object(device);
}

static DeviceName name_of(Value device)
{
    return ((const DeviceObject *)device.object)->name;
}

Value py_device(Device device)
{
    return new_device(device == TT_CPU ? (DeviceName){CPU_KIND, NO_INDEX}
                                       : (DeviceName){CUDA_KIND, (int)device - TT_CUDA});
}

Value py_cuda_without_index(void)
{
    return new_device((DeviceName){CUDA_KIND, NO_INDEX});
}

static int checked_index(int64_t index)
{
    if (index < 0)
        tt_raise(TT_RUNTIME_ERROR, "Device index must not be negative");
    if (index > LAST_INDEX)
        tt_unsupported("a device index above %d", LAST_INDEX);
    return (int)index;
}

static int find_kind(const char *text, size_t length)
{
    for (size_t kind = 0; kind < TT_COUNT(kinds); kind++)
        if (strncmp(kinds[kind], text, length) == 0 && !kinds[kind][length])
            return (int)kind;

    Text *known = tt_text();
    for (size_t kind = 0; kind < TT_COUNT(kinds); kind++)
        tt_appendf(known, "%s%s", kind ? ", " : "", kinds[kind]);
    tt_raise(TT_RUNTIME_ERROR, "Expected one of %s device type at start of device string: %s", known->bytes,
             tt_substring(text, length));
}

static bool is_plain_number(const char *text)
{
    return *text && !text[strspn(text, "0123456789")] && (text[0] != '0' || !text[1]);
}

static DeviceName parse_name(const char *text)
{
    if (!*text)
        tt_raise(TT_RUNTIME_ERROR, "Device string must not be empty");
    const char *end = text;
    while (isalpha((unsigned char)*end) || *end == '_')
        end++;
    if (end == text || (*end && (*end != ':' || !is_plain_number(end + 1))))
        tt_raise(TT_RUNTIME_ERROR, "Invalid device string: '%s'", text);
    const int kind = find_kind(text, (size_t)(end - text));
    return (DeviceName){kind, *end ? checked_index(strtoll(end + 1, NULL, 10)) : NO_INDEX};
}

bool is_device_like(Value value)
{
    return py_is_exactly(value, &py_device_type) || py_is(value, &py_str_type) ||
           (is_torch_int(value) && !py_as_tensor(value));
}

static DeviceName read_name(Value value)
{
    if (py_is_exactly(value, &py_device_type))
        return name_of(value);
    if (py_is(value, &py_str_type))
        return parse_name(py_chars(value));
    const int index = checked_index(torch_integer(value));
    if (tt_cuda_device_count() == 0)
        tt_raise(TT_RUNTIME_ERROR, "Cannot access accelerator device when none is available.");
    return (DeviceName){CUDA_KIND, index};
}

Device py_as_device(Value value)
{
    const DeviceName name = read_name(value);
    if (name.kind == CPU_KIND)
        return TT_CPU;
    if (strcmp(kinds[name.kind], "meta") == 0)
        tt_unsupported("the meta device");
    if (strcmp(kinds[name.kind], "xpu") == 0)
        tt_raise(TT_ASSERTION_ERROR, "Torch not compiled with XPU enabled");
    if (name.kind != CUDA_KIND)
        tt_raise(TT_RUNTIME_ERROR, "PyTorch is not linked with support for %s devices", kinds[name.kind]);
    const Device device = name.index == NO_INDEX ? tt_settings.current_gpu : (Device)(TT_CUDA + name.index);
    tt_expect_device(device);
    return device;
}

static Value bind_device(const Arg *arg)
{
    if (!is_device_like(arg[0].value))
        reject_as("torch.device", PY_CALL(arg[0].value));
    return new_device(read_name(arg[0].value));
}

static Value bind_kind_and_index(const Arg *arg)
{
    enum { TYPE, INDEX };
    DeviceName name = parse_name(arg[TYPE].string);
    if (name.index != NO_INDEX)
        tt_raise(TT_RUNTIME_ERROR,
                 "type (string) must not include an index because index was passed explicitly: %s",
                 arg[TYPE].string);
    if (py_given(arg[INDEX]))
        name.index = checked_index(arg[INDEX].integer);
    return new_device(name);
}

static Value construct_device(Type *type, const Call *call)
{
    static const Binding overloads[] = {
        {"device(object device)", bind_device},
        {"device(str type, int? index=None)", bind_kind_and_index},
        {0},
    };
    static Native *constructor;
    return call_constructor(&constructor, overloads, call);
}

static void append_name(Text *out, Value self)
{
    const DeviceName name = name_of(self);
    tt_append(out, kinds[name.kind]);
    if (name.index != NO_INDEX)
        tt_appendf(out, ":%d", name.index);
}

static void repr_device(Text *out, Value self)
{
    const DeviceName name = name_of(self);
    tt_appendf(out, "device(type='%s'", kinds[name.kind]);
    if (name.index != NO_INDEX)
        tt_appendf(out, ", index=%d", name.index);
    tt_append_char(out, ')');
}

static uint64_t hash_device(Value self)
{
    return (uint64_t)name_of(self).kind << 16 | (uint8_t)name_of(self).index;
}

static Value compare_devices(BinaryOp op, Value left, Value right)
{
    if ((op != PY_EQUAL && op != PY_NOT_EQUAL) || py_type_of(left) != py_type_of(right))
        return py_nothing();
    return py_bool((hash_device(left) == hash_device(right)) == (op == PY_EQUAL));
}

static Value get_type(Value self)
{
    return py_str(kinds[name_of(self).kind]);
}

static Value get_index(Value self)
{
    return name_of(self).index == NO_INDEX ? py_none() : py_int(name_of(self).index);
}

static Value bind_enter(const Arg *arg)
{
    const Device device = py_as_device(arg[0].value);
    ((DeviceObject *)arg[0].value.object)->outer_default = tt_settings.default_device;
    tt_settings.default_device = device;
    return py_pooled(arg[0].value);
}

static Value bind_exit(const Arg *arg)
{
    const Device outer = ((const DeviceObject *)arg[0].value.object)->outer_default;
    tt_settings.default_device = outer ? outer : TT_CPU;
    return py_none();
}

static void define_device(Members *members)
{
    static const Property properties[] = {
        {"type", get_type, NULL, "The kind of device: 'cpu' or 'cuda'."},
        {"index", get_index, NULL, "Which device of its kind, or None."},
        {0},
    };
    py_define_properties(members, properties);
    static const Binding methods[] = {
        {"__enter__(object self)", bind_enter, 0, "Makes it the default device."},
        {"__exit__(object self, *exception)", bind_exit, 0, "Puts the former default device back."},
        {0},
    };
    py_define_functions(members, methods, NULL);
}

Type py_device_type = {
    PY_STATIC_TYPE,
    .name = "torch.device",
    .module = "torch",
    .doc = "Where a tensor lives: the CPU or a GPU.",
    .define = define_device,
    .slots = {.construct = construct_device,
              .repr = repr_device,
              .str = append_name,
              .hash = hash_device,
              .binary = compare_devices},
};
