/* torch's small objects: dtypes, devices, storages, generators and their like. */
#pragma once

#include "bindings/convert.h"
#include "runtime/chance.h"

/* A member of one of torch's enumerations, such as torch.float32 or torch.strided. */
typedef struct {
    Counted header;
    const char *name; /* Without "torch.". */
    int value;
} Constant;

extern Type py_layout_type, py_memory_format_type, py_typed_storage_type, py_untyped_storage_type,
    py_generator_type;
extern Module return_types_module, storage_module;

/* Adds the dtypes, layouts and memory formats, with their types, finfo and iinfo. */
void define_constants(Members *torch);
Value py_strided(void);
/* py_dtype shows a widened float as the program asked for it; this does not. */
Value py_exact_dtype(DType dtype);

/* A torch.dtype, or Python's float, int or bool. TT_NO_DTYPE for anything else. It is not widened. */
DType py_as_dtype(Value value);

/* A torch.device, a string or an index. */
bool is_device_like(Value value);
/* Raises PyTorch's error if it is misspelt or not there. */
Device py_as_device(Value value);
Value py_cuda_without_index(void); /* torch.device("cuda") */

/* The state of a torch.Generator, or NULL for anything else. */
Twister *py_as_twister(Value value);
void expect_generator_on(Value generator, Device device);
/* Add manual_seed and its relatives to torch and to torch.cuda. */
void define_seeding(Members *torch);
void define_gpu_seeding(Members *cuda);
void define_gpu_details(Members *cuda);
/* The GPU that an optional argument of torch.cuda names. They differ in how they refuse a missing one. */
Device py_chosen_gpu(Arg arg);
Device py_described_gpu(Arg arg);

/* t.storage() and t.untyped_storage(). */
Value py_storage(const Tensor *t, bool is_typed);
/* All of a storage object as a flat tensor of that dtype; NULL for any other value. */
Tensor *tensor_on_storage(Value value, DType dtype);
void define_storage_types(Members *members);
/* What data_ptr shows: it looks like an address, but is the same in every run. */
int64_t storage_address(Storage *storage);

/* torch.FloatTensor, torch.cuda.LongTensor and the like. */
Type *legacy_type(DType dtype, Device device);
/* False unless the value is such a type, its full name or torch.Tensor. */
bool find_legacy_type(Value value, DType *dtype, Device *device);
void define_legacy_types(Members *module, Device device);
/* torch.Tensor(...) and t.new(...). */
Value construct_tensor(Type *type, const Call *call);
Value new_tensor_like(const Tensor *model, const Call *call);

/* Makes a new tuple into what py_named_results gives. */
Value as_named_results(const char *name, const char *fields, Value tuple);

/* An integer argument, with PyTorch's error for one beyond 64 bits. */
int64_t torch_integer(Value value);
/* The only element, as float(t) takes it, and as an index takes it. */
Scalar sole_element(const Tensor *t);
int64_t sole_index(const Tensor *t);

/* Whether torch.tensor reads the value as a sequence of items. Arrays and tensors are not. */
bool is_data_sequence(Value value);
/* As py_tensor_from_data, but NULL if the dtype is to be inferred and would be complex. */
Tensor *real_tensor_from_data(Value data, DType dtype);
/* A tensor on the array's memory, or a copy if it must have another dtype or device. */
Tensor *shared_with_array(Value array, DType dtype, Device device);
/* Sets the flag of a new tensor, with the error that PyTorch's factories give. Returns the tensor. */
Tensor *with_requires_grad(Tensor *t, bool requires_grad);

/* The warnings that PyTorch gives only once. */
typedef enum {
    OF_TRACKED_SCALAR,
    OF_TYPED_STORAGE,
    OF_LISTED_ARRAYS,
    OF_OLD_OVERLOAD,
    OF_SPARSE_INVARIANTS,
    OF_SPARSE_CSR,
    OF_SAVING,
    OF_DEFAULT_TENSOR_TYPE,
    OF_OLD_QR,
    OF_OLD_CHOLESKY,
    ONCE_ONLY_COUNT
} OnceOnly;

void warn_once(OnceOnly which, const char *message);

/* What a program can set that the engine need not know. All zero is the default. */
typedef struct {
    bool has_cuda_tensor_type; /* From set_default_tensor_type. */
    bool is_deterministic, cudnn_deterministic, cudnn_benchmark, cudnn_disabled;
    bool pads_next_storage;
    bool has_warned[ONCE_ONLY_COUNT];
    int64_t thread_count; /* As asked for. */
    int granted_threads;  /* How many there were before that. */
} TorchSettings;

extern TorchSettings torch_settings;

/* Puts these, the engine's settings and the print options back to their defaults. */
void reset_torch_settings(void);
