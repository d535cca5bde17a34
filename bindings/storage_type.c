/* The memory behind a tensor, as t.storage() and t.untyped_storage() show it. */
#include "bindings/objects.h"
#include "bindings/registry.h"
#include "engine/create/create.h"
#include "runtime/budget.h"

typedef struct StorageObject {
    Counted header;
    Tensor *anchor;                     /* Any tensor on the storage, of the dtype that it is read in. */
    struct StorageObject *next, **link; /* In `untyped_objects`, if it is one. */
} StorageObject;

/* Those that are alive. PyTorch has one for each storage, so that `is` tells whether memory is shared. */
static StorageObject *untyped_objects;

static void finalize_storage(void *object)
{
    const StorageObject *storage = object;
    if (storage->link)
        *storage->link = storage->next;
    if (storage->next)
        storage->next->link = storage->link;
    tt_drop(storage->anchor);
}

static StorageObject *new_storage(const Type *type, const Tensor *t, DType dtype)
{
    Tensor *anchor = tt_alias_strided(t, TT_INTS(0), TT_INTS(1), 0);
    anchor->dtype = dtype;
    /* `id(a.storage()) == id(b.storage())` is False in PyTorch. A block of the same size would get the
     * address that the first object has just given up. */
    torch_settings.pads_next_storage ^= true;
    const size_t size =
        sizeof(StorageObject) * (type == &py_typed_storage_type && torch_settings.pads_next_storage ? 2 : 1);
    StorageObject *storage = py_new(type, size, finalize_storage);
    storage->anchor = tt_keep(anchor);
    return storage;
}

Value py_storage(const Tensor *t, bool is_typed)
{
    if (is_typed)
        return py_object(new_storage(&py_typed_storage_type, t, t->dtype));
    for (StorageObject *known = untyped_objects; known; known = known->next) {
        tt_charge(2);
        if (known->anchor->storage == t->storage)
            return py_pooled(py_object(known));
    }
    StorageObject *storage = new_storage(&py_untyped_storage_type, t, TT_UINT8);
    storage->next = untyped_objects;
    storage->link = &untyped_objects;
    if (untyped_objects)
        untyped_objects->link = &storage->next;
    return py_object(untyped_objects = storage);
}

int64_t storage_address(Storage *storage)
{
    enum { ALIGNMENT = 64 };
    static int64_t next_on_host = 0x55d3a7c41e80, next_on_gpu = 0x7f2a4be00000;
    if (!storage->address && storage->size > 0) {
        int64_t *next = storage->device == TT_CPU ? &next_on_host : &next_on_gpu;
        storage->address = *next;
        *next += ((int64_t)storage->size / ALIGNMENT + 2) * ALIGNMENT;
    }
    return storage->address;
}

static const Tensor *anchor_of(Value self)
{
    return ((const StorageObject *)self.object)->anchor;
}

static Tensor *elements_of(Value self)
{
    return tt_whole_storage(anchor_of(self));
}

Tensor *tensor_on_storage(Value value, DType dtype)
{
    const bool is_typed = py_is_exactly(value, &py_typed_storage_type);
    if (!is_typed && !py_is_exactly(value, &py_untyped_storage_type))
        return NULL;
    if (is_typed && anchor_of(value)->dtype != dtype)
        tt_raise(
            TT_RUNTIME_ERROR,
            "Expected a Storage of type %s or an UntypedStorage, but got type %s for argument 1 'storage'",
            tt_dtypes[dtype].scalar_name, tt_dtypes[anchor_of(value)->dtype].scalar_name);
    if (!is_typed && dtype == TT_BOOL)
        tt_unsupported("reading a storage's bytes as bools");
    return tt_whole_storage(new_storage(&py_untyped_storage_type, anchor_of(value), dtype)->anchor);
}

static int64_t length(Value self)
{
    return elements_of(self)->numel;
}

static Tensor *element_at(Value self, Value key)
{
    const bool is_typed = py_is_exactly(self, &py_typed_storage_type);
    if (py_is_exactly(key, &py_slice_type)) {
        if (is_typed)
            tt_raise(TT_RUNTIME_ERROR, "slices are only supported in UntypedStorage.__getitem__");
        tt_unsupported("a slice of a storage");
    }
    const int64_t index = py_as_index(key), size = length(self);
    if (index < -size || index >= size)
        tt_raise(TT_INDEX_ERROR, "index %ld out of range for storage of size %ld", index, size);
    return tt_alias_strided(anchor_of(self), TT_EMPTY_INTS, TT_EMPTY_INTS, index < 0 ? index + size : index);
}

static Value get_item(Value self, Value key)
{
    return py_scalar(tt_item(element_at(self, key)));
}

static void set_item(Value self, Value key, Value item)
{
    if (py_is_nothing(item) || py_is_exactly(key, &py_slice_type))
        tt_unsupported("changing a storage other than by one element");
    const Scalar value = py_as_scalar(item);
    if (!value.dtype)
        tt_raise(TT_RUNTIME_ERROR, "can't set storage to %s", py_repr(py_object(py_type_of(item))));
    tt_raw_fill(element_at(self, key), value);
}

static Value iterate(Value self)
{
    return py_iterate(py_nested_list(elements_of(self)));
}

static void repr_storage(Text *out, Value self)
{
    const Tensor *anchor = anchor_of(self);
    const Sequence *values = py_nested_list(elements_of(self)).object;
    tt_charge(100 * (int64_t)values->count);
    tt_append_char(out, ' ');
    for (size_t i = 0; i < values->count; i++) {
        tt_append(out, i ? "\n " : "");
        py_append_str(out, values->items[i]);
    }
    tt_appendf(out, "\n[torch.storage.%s(", py_type_name(self));
    if (py_is_exactly(self, &py_typed_storage_type))
        tt_appendf(out, "dtype=torch.%s, ", tt_dtypes[anchor->dtype].name);
    tt_appendf(out, "device=%s) of size %zu]", tt_device_name(anchor->device), values->count);
}

typedef enum { ADDRESS, LENGTH, BYTES, ELEMENT_SIZE, VALUES, UNTYPED } Question;

static Value bind_question(const Arg *arg)
{
    const Value self = arg[0].value;
    if (!py_is_exactly(self, &py_typed_storage_type) && !py_is_exactly(self, &py_untyped_storage_type))
        tt_raise(TT_TYPE_ERROR, "expected a storage, not %s", py_type_name(self));
    const Tensor *anchor = anchor_of(self);
    switch ((Question)py_variant(arg)) {
    case ADDRESS:
        return py_int(storage_address(anchor->storage));
    case LENGTH:
        return py_int(length(self));
    case BYTES:
        return py_int((int64_t)anchor->storage->size);
    case ELEMENT_SIZE:
        return py_int((int64_t)tt_dtypes[anchor->dtype].size);
    case VALUES:
        return py_nested_list(elements_of(self));
    default:
        return py_storage(anchor, false);
    }
}

static Value get_device(Value self)
{
    return py_device(anchor_of(self)->device);
}

static Value get_is_cuda(Value self)
{
    return py_bool(anchor_of(self)->device != TT_CPU);
}

static Value get_dtype(Value self)
{
    return py_dtype(anchor_of(self)->dtype);
}

static void define_untyped(Members *members)
{
    static const Binding methods[] = {
        {"data_ptr(object self)", bind_question, 0, "The address of its first byte.", ADDRESS},
        {"size(object self)", bind_question, 0, "How many elements it holds.", LENGTH},
        {"nbytes(object self)", bind_question, 0, "How many bytes it holds.", BYTES},
        {"element_size(object self)", bind_question, 0, "The bytes that one element takes.", ELEMENT_SIZE},
        {"tolist(object self)", bind_question, 0, "Its elements, in the order of memory.", VALUES},
        {"untyped(object self)", bind_question, 0, "The same memory, as bytes.", UNTYPED},
        {0},
    };
    static const Property properties[] = {
        {"device", get_device, NULL, "Where the memory is."},
        {"is_cuda", get_is_cuda, NULL, "Whether the memory is on a GPU."},
        {0},
    };
    py_define_functions(members, methods, NULL);
    py_define_properties(members, properties);
}

static void define_typed(Members *members)
{
    static const Property properties[] = {{"dtype", get_dtype, NULL, "The type of its elements."}, {0}};
    define_untyped(members);
    py_define_properties(members, properties);
}

#define SEQUENCE_SLOTS \
    .repr = repr_storage, .length = length, .get_item = get_item, .set_item = set_item, .iterate = iterate

Type py_typed_storage_type = {PY_STATIC_TYPE,
                              .name = "TypedStorage",
                              .module = "torch.storage",
                              .doc = "The elements behind a tensor, in the order of memory.",
                              .define = define_typed,
                              .slots = {SEQUENCE_SLOTS}};
Type py_untyped_storage_type = {PY_STATIC_TYPE,
                                .name = "UntypedStorage",
                                .module = "torch.storage",
                                .doc = "The bytes behind a tensor.",
                                .define = define_untyped,
                                .slots = {SEQUENCE_SLOTS}};

void define_storage_types(Members *members)
{
    py_define(members, "TypedStorage", py_object(&py_typed_storage_type));
    py_define(members, "UntypedStorage", py_object(&py_untyped_storage_type));
}

Module storage_module = {PY_STATIC_MODULE, .name = "torch.storage", .define = define_storage_types};
