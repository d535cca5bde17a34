/* Finds the GPUs: the simulated one, and the real ones by way of the CUDA module. */
#include "engine/gpus.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "engine/cpu/cpu.h"
#include "runtime/language.h"
#include "runtime/memory.h"
#include "runtime/text.h"

/* The same on every machine, so that a verdict cannot depend on them. */
static Status describe_simulated(int gpu, GpuProperties *properties)
{
    *properties = (GpuProperties){.name = "Simulated GPU (tensortutor, computes on the CPU)",
                                  .major = 8,
                                  .multiprocessor_count = 1,
                                  .total_memory = (int64_t)8 << 30};
    return TT_OK;
}

const Gpus tt_simulated_gpus = {
    .backend = &tt_cpu_backend, .count = 1, .is_simulated = true, .describe = describe_simulated};

static struct {
    const char *reason; /* Not yet translated. */
    char detail[512];
} absence;

static void note_absence(const char *reason, const char *detail)
{
    absence.reason = reason;
    snprintf(absence.detail, sizeof absence.detail, "%s", detail);
}

/* Beside the program, in its build folder or where it is installed. NULL if it is in none of them. */
static const char *find_module(void)
{
    static const char *const places[] = {".", "engine/cuda", "../lib/tensortutor"};
    static char path[PATH_MAX];
    const char *chosen = getenv("TENSORTUTOR_CUDA_MODULE");
    if (chosen && chosen[0])
        return chosen;
    char program[PATH_MAX];
    if (!realpath("/proc/self/exe", program))
        return NULL;
    const char *folder = dirname(program);
    for (size_t i = 0; i < TT_COUNT(places); i++) {
        snprintf(path, sizeof path, "%s/%s/tensortutor-cuda.so", folder, places[i]);
        if (access(path, F_OK) == 0)
            return path;
    }
    return NULL;
}

static void open_module(Gpus *gpus)
{
    const char *path = find_module();
    if (!path) {
        note_absence(N_("this build has no CUDA module"), "");
        return;
    }
    if (!dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL)) {
        note_absence(N_("the NVIDIA driver is not installed"), dlerror());
        return;
    }
    void *module = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    __typeof__(tt_open_gpus) *open_gpus = module ? dlsym(module, "tt_open_gpus") : NULL;
    if (!open_gpus) {
        note_absence(N_("the CUDA module does not load"), dlerror());
        return;
    }
    const char *refusal = open_gpus(&tt_cpu_backend, gpus);
    if (refusal)
        note_absence(N_("CUDA found no GPU that it can use"), refusal);
}

const Gpus *tt_real_gpus(void)
{
    static Gpus gpus;
    if (gpus.count == 0 && !absence.reason)
        open_module(&gpus);
    return &gpus;
}

const char *tt_cuda_why_unavailable(void)
{
    if (tt_real_gpus()->count > 0)
        return NULL;
    return absence.detail[0] ? tt_format("%s (%s)", _(absence.reason), absence.detail) : _(absence.reason);
}
