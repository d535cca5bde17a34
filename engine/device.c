#include "engine/backend.h"
#include "engine/cpu/cpu.h"
#include "runtime/error.h"
#include "runtime/language.h"
#include "runtime/text.h"

#define DEFAULT_SETTINGS                                                                                    \
    {                                                                                                       \
        .default_dtype = TT_FLOAT32, .default_device = TT_CPU, .current_gpu = TT_CUDA, .grad_enabled = true \
    }

Settings tt_settings = DEFAULT_SETTINGS;
CudaMode tt_cuda_mode;

void tt_reset_settings(void)
{
    const Settings old = tt_settings;
    tt_settings = (Settings)DEFAULT_SETTINGS;
    tt_settings.widens_floats = old.widens_floats;
    tt_settings.fills_uninitialised = old.fills_uninitialised;
    tt_settings.uninitialised_value = old.uninitialised_value;
}

/* The GPUs of one kind. */
typedef struct {
    const Backend *backend;
    int count;
    const char *(*name)(int gpu);
    const char *why_none; /* When count is 0. */
} Gpus;

static const char *simulated_name(int gpu)
{
    return "Simulated GPU (tensortutor, computes on the CPU)";
}

static const Gpus simulated_gpus = {.backend = &tt_cpu_backend, .count = 1, .name = simulated_name};
static const Gpus no_gpus;

/* The one place that looks for real GPUs. */
static const Gpus *real_gpus(void)
{
    static Gpus found;
    found.why_none = _("this build has no CUDA module");
    return &found;
}

static const Gpus *visible_gpus(void)
{
    if (tt_cuda_mode == TT_CUDA_OFF)
        return &no_gpus;
    if (tt_cuda_mode == TT_CUDA_SIMULATED)
        return &simulated_gpus;
    const Gpus *real = real_gpus();
    return real->count > 0 || tt_cuda_mode == TT_CUDA_REAL ? real : &simulated_gpus;
}

const Backend *tt_backend(Device device)
{
    if (device == TT_CPU)
        return &tt_cpu_backend;
    tt_expect_device(device);
    return visible_gpus()->backend;
}

const char *tt_device_name(Device device)
{
    if (device <= TT_CUDA)
        return device == TT_CUDA ? "cuda:0" : "cpu";
    return tt_format("cuda:%d", tt_gpu_index(device));
}

int tt_cuda_device_count(void)
{
    return visible_gpus()->count;
}

bool tt_cuda_is_simulated(void)
{
    return visible_gpus() == &simulated_gpus;
}

const char *tt_cuda_device_name(Device device)
{
    tt_expect_device(device);
    return visible_gpus()->name(tt_gpu_index(device));
}

const char *tt_cuda_why_unavailable(void)
{
    const Gpus *real = real_gpus();
    return real->count > 0 ? NULL : real->why_none;
}

void tt_synchronize(Device device)
{
    tt_check_status(device, tt_backend(device)->synchronize(tt_gpu_index(device)));
}

void tt_expect_device(Device device)
{
    if (device < TT_CUDA)
        return;
    const int count = tt_cuda_device_count();
    if (count == 0)
        tt_raise(TT_ASSERTION_ERROR, "Torch not compiled with CUDA enabled");
    if (tt_gpu_index(device) >= count)
        tt_raise(TT_ACCELERATOR_ERROR, "CUDA error: invalid device ordinal\n"
                                       "GPU device may be out of range, do you have enough GPUs?");
}

bool tt_check_status(Device device, Status status)
{
    if (status == TT_DEVICE_FAULT)
        tt_raise(TT_ACCELERATOR_ERROR, "CUDA error: %s", tt_backend(device)->last_fault());
    if (status == TT_NO_MEMORY && device == TT_CPU)
        tt_raise(TT_MEMORY_ERROR, "%s", "");
    if (status == TT_NO_MEMORY)
        tt_raise(TT_OUT_OF_MEMORY_ERROR, "CUDA out of memory.");
    return status == TT_OK;
}
