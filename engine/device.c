#include "engine/cpu/cpu.h"
#include "engine/gpus.h"
#include "runtime/error.h"
#include "runtime/text.h"

#define DEFAULT_SETTINGS                                                                                    \
    {                                                                                                       \
        .default_dtype = TT_FLOAT32, .default_device = TT_CPU, .current_gpu = TT_CUDA, .grad_enabled = true \
    }

Settings tt_settings = DEFAULT_SETTINGS;
CudaMode tt_cuda_mode;
GpuUsage tt_gpu_usage[TT_MAX_GPUS];

void tt_reset_settings(void)
{
    const Settings old = tt_settings;
    tt_settings = (Settings)DEFAULT_SETTINGS;
    tt_settings.widens_floats = old.widens_floats;
    tt_settings.fills_uninitialised = old.fills_uninitialised;
    tt_settings.uninitialised_value = old.uninitialised_value;
    for (int gpu = 0; gpu < TT_MAX_GPUS; gpu++)
        tt_gpu_usage[gpu].peak = tt_gpu_usage[gpu].allocated;
}

static const Gpus *visible_gpus(void)
{
    static const Gpus none;
    if (tt_cuda_mode == TT_CUDA_OFF)
        return &none;
    if (tt_cuda_mode == TT_CUDA_SIMULATED)
        return &tt_simulated_gpus;
    const Gpus *real = tt_real_gpus();
    return real->count > 0 || tt_cuda_mode == TT_CUDA_REAL ? real : &tt_simulated_gpus;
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
    return visible_gpus()->is_simulated;
}

GpuProperties tt_gpu_properties(Device device)
{
    tt_expect_device(device);
    GpuProperties properties;
    tt_check_status(device, visible_gpus()->describe(tt_gpu_index(device), &properties));
    return properties;
}

const char *tt_cuda_device_name(Device device)
{
    return tt_format("%s", tt_gpu_properties(device).name);
}

int64_t tt_gpu_cached_bytes(Device device)
{
    tt_expect_device(device);
    const Gpus *gpus = visible_gpus();
    return gpus->cached_bytes ? (int64_t)gpus->cached_bytes(tt_gpu_index(device)) : 0;
}

void tt_empty_gpu_caches(void)
{
    const Gpus *gpus = visible_gpus();
    for (int gpu = 0; gpus->empty_cache && gpu < gpus->count; gpu++)
        tt_check_status((Device)(TT_CUDA + gpu), gpus->empty_cache(gpu));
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
