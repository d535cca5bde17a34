/* The GPUs of one kind, real or simulated, and the door of the module that provides the real ones.
 * C and CUDA both read this header. */
#pragma once

#include "engine/backend.h"

typedef struct {
    const Backend *backend;
    int count; /* At most TT_MAX_GPUS. */
    bool is_simulated;
    Status (*describe)(int gpu, GpuProperties *properties);
    /* Memory that no tensor uses, kept for the next one. Both are NULL where none is kept. */
    size_t (*cached_bytes)(int gpu);
    Status (*empty_cache)(int gpu);
} Gpus;

extern const Gpus tt_simulated_gpus;

/* Opens the CUDA module if that has not been tried. The count is 0 if that failed. Never raises. */
const Gpus *tt_real_gpus(void);

/* The module's only export. Fills in `gpus` and returns NULL, or returns why it cannot, in English.
 * `cpu` is the program's own back end, whose version must be the module's. */
#ifdef __cplusplus
extern "C"
#endif
    __attribute__((visibility("default"))) const char *
    tt_open_gpus(const Backend *cpu, Gpus *gpus);
