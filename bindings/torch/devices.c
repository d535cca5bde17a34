/* torch.cuda, torch.accelerator and torch.backends: which devices there are, and which one is in use. */
#include "bindings/objects.h"
#include "bindings/torch.h"

Device py_chosen_gpu(Arg arg)
{
    tt_expect_device(tt_settings.current_gpu);
    if (!py_given(arg))
        return tt_settings.current_gpu;
    if (!is_device_like(arg.value))
        tt_raise(TT_VALUE_ERROR, "Expected a torch.device with a specified index or an integer, but got:%s",
                 py_str_of(arg.value));
    const Device device = py_as_device(arg.value);
    if (device == TT_CPU)
        tt_raise(TT_VALUE_ERROR, "Expected a cuda device, but got: cpu");
    return device;
}

static Value bind_is_available(const Arg *arg)
{
    return py_bool(tt_cuda_device_count() > 0);
}

static Value bind_device_count(const Arg *arg)
{
    return py_int(tt_cuda_device_count());
}

static Value bind_current_device(const Arg *arg)
{
    return py_int(py_chosen_gpu((Arg){0}) - TT_CUDA);
}

static Value bind_set_device(const Arg *arg)
{
    tt_settings.current_gpu = py_chosen_gpu(arg[0]);
    return py_none();
}

Device py_described_gpu(Arg arg)
{
    if (arg.value.tag == PY_INT && tt_cuda_device_count() > 0 &&
        (uint64_t)arg.value.integer >= (uint64_t)tt_cuda_device_count())
        tt_raise(TT_ASSERTION_ERROR, "Invalid device id");
    return py_chosen_gpu(arg);
}

static Value bind_get_device_name(const Arg *arg)
{
    return py_str(tt_cuda_device_name(py_described_gpu(arg[0])));
}

static Value bind_synchronize(const Arg *arg)
{
    tt_synchronize(py_chosen_gpu(arg[0]));
    return py_none();
}

static Value bind_empty_cache(const Arg *arg)
{
    tt_empty_gpu_caches();
    return py_none();
}

static Value bind_false(const Arg *arg)
{
    return py_bool(false);
}

static Value bind_current_accelerator(const Arg *arg)
{
    return tt_cuda_device_count() > 0 ? py_cuda_without_index() : py_none();
}

static const Binding gpu_functions[] = {
    {"is_available()", bind_is_available, 0, "Whether there is a GPU to use."},
    {"device_count()", bind_device_count, 0, "How many GPUs there are."},
    {"synchronize(object device=None)", bind_synchronize, 0, "Waits until the GPU has done all its work."},
    {"empty_cache()", bind_empty_cache, 0, "Lets go of GPU memory that no tensor uses."},
    {0},
};

static void define_cuda(Members *cuda)
{
    static const Binding functions[] = {
        {"current_device()", bind_current_device, 0, "The index of the GPU that 'cuda' means."},
        {"set_device(object device)", bind_set_device, 0, "Chooses the GPU that 'cuda' means."},
        {"get_device_name(object device=None)", bind_get_device_name, 0, "The GPU's model."},
        {0},
    };
    torch_define_functions(cuda, gpu_functions);
    torch_define_functions(cuda, functions);
    py_define(cuda, "OutOfMemoryError", py_object(py_exception_type("torch.OutOfMemoryError")));
    define_gpu_details(cuda);
    define_gpu_seeding(cuda);
    define_legacy_types(cuda, TT_CUDA);
}

static void define_accelerator(Members *accelerator)
{
    static const Binding functions[] = {
        {"current_accelerator(bool check_available=False)", bind_current_accelerator, 0,
         "The kind of GPU that there is, or None."},
        {"current_device_index()", bind_current_device, 0, "The index of the GPU in use."},
        {"set_device_index(object device, /)", bind_set_device, 0, "Chooses the GPU to use."},
        {0},
    };
    torch_define_functions(accelerator, gpu_functions);
    torch_define_functions(accelerator, functions);
}

/* For hardware and libraries that we never use. */
static void define_absent(Members *members)
{
    static const Binding functions[] = {{"is_available()", bind_false, 0, "Whether it can be used."}, {0}};
    torch_define_functions(members, functions);
}

static void define_mps_backend(Members *mps)
{
    static const Binding functions[] = {{"is_built()", bind_false, 0, "Whether it supports Apple's GPUs."},
                                        {0}};
    define_absent(mps);
    torch_define_functions(mps, functions);
}

static void define_cuda_backend(Members *cuda)
{
    static const Binding functions[] = {{"is_built()", bind_is_available, 0, "Whether it supports CUDA."},
                                        {0}};
    torch_define_functions(cuda, functions);
}

static Value get_deterministic(Value self)
{
    return py_bool(torch_settings.cudnn_deterministic);
}

static void set_deterministic(Value self, Value value)
{
    torch_settings.cudnn_deterministic = py_truth(value);
}

static Value get_benchmark(Value self)
{
    return py_bool(torch_settings.cudnn_benchmark);
}

static void set_benchmark(Value self, Value value)
{
    torch_settings.cudnn_benchmark = py_truth(value);
}

static Value get_enabled(Value self)
{
    return py_bool(!torch_settings.cudnn_disabled);
}

static void set_enabled(Value self, Value value)
{
    torch_settings.cudnn_disabled = !py_truth(value);
}

static Value bind_no_version(const Arg *arg)
{
    return py_none();
}

static void define_cudnn(Members *cudnn)
{
    static const Binding functions[] = {{"version()", bind_no_version, 0, "None, as cuDNN is not used."},
                                        {0}};
    static const Property properties[] = {
        {"deterministic", get_deterministic, set_deterministic, "Whether cuDNN must repeat its results."},
        {"benchmark", get_benchmark, set_benchmark, "Whether cuDNN times its algorithms to choose one."},
        {"enabled", get_enabled, set_enabled, "Whether cuDNN may be used."},
        {0},
    };
    define_absent(cudnn);
    torch_define_functions(cudnn, functions);
    py_define_properties(cudnn, properties);
}

static void define_backends(Members *backends)
{
    static Module mps = {PY_STATIC_MODULE, "torch.backends.mps", define_mps_backend},
                  cuda = {PY_STATIC_MODULE, "torch.backends.cuda", define_cuda_backend},
                  cudnn = {PY_STATIC_MODULE, "torch.backends.cudnn", define_cudnn};
    py_define(backends, "mps", py_object(&mps));
    py_define(backends, "cuda", py_object(&cuda));
    py_define(backends, "cudnn", py_object(&cudnn));
}

static void define_devices(Members *torch)
{
    static Module cuda = {PY_STATIC_MODULE, "torch.cuda", define_cuda},
                  accelerator = {PY_STATIC_MODULE, "torch.accelerator", define_accelerator},
                  backends = {PY_STATIC_MODULE, "torch.backends", define_backends},
                  mps = {PY_STATIC_MODULE, "torch.mps", define_absent},
                  xpu = {PY_STATIC_MODULE, "torch.xpu", define_absent};
    py_define(torch, "device", py_object(&py_device_type));
    py_define(torch, "AcceleratorError", py_object(py_exception_type("torch.AcceleratorError")));
    py_define(torch, "OutOfMemoryError", py_object(py_exception_type("torch.OutOfMemoryError")));
    py_define(torch, "cuda", py_object(&cuda));
    py_define(torch, "accelerator", py_object(&accelerator));
    py_define(torch, "backends", py_object(&backends));
    py_define(torch, "mps", py_object(&mps));
    py_define(torch, "xpu", py_object(&xpu));
}

const Family devices_family = {.define = define_devices};
