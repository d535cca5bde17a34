#include <stdio.h>

#include "cli/commands.h"
#include "engine/cpu/blas.h"
#include "engine/cpu/cpu.h"
#include "runtime/language.h"
#include "runtime/text.h"
#include "tui/progress/progress.h"

static void report_gpus(void)
{
    if (tt_cuda_mode == TT_CUDA_OFF) {
        puts(_("GPU: none, because of --cuda off"));
        return;
    }
    if (tt_cuda_is_simulated()) {
        if (tt_cuda_mode == TT_CUDA_AUTO && tt_cuda_why_unavailable())
            printf(_("GPU: simulated, because %s\n"), tt_printable(tt_cuda_why_unavailable()));
        else
            puts(_("GPU: simulated"));
        return;
    }
    for (int index = 0; index < tt_cuda_device_count(); index++) {
        const GpuProperties gpu = tt_gpu_properties((Device)(TT_CUDA + index));
        printf(_("GPU: cuda:%d is %s, with %.1f GiB and compute capability %d.%d\n"), index, gpu.name,
               (double)gpu.total_memory / (1 << 30), gpu.major, gpu.minor);
    }
}

int command_doctor(const Options *options)
{
    printf(_("Version: %s\n"), TT_VERSION);
    printf(tt_blas_load() ? _("BLAS: %s\n") : _("BLAS: none, so large matrix products are slow (%s)\n"),
           tt_blas_description());
    printf(_("Threads: %d\n"), tt_thread_count());
    report_gpus();
    printf(_("Data folder: %s\n"), tt_printable(progress_folder()));
    return EXIT_PASSED;
}
