/* Runs a grid. Each thread of a block is a fibre, which runs until it ends or reaches a barrier. Blocks and
 * threads go forwards or backwards by chance, so that a result that depends on their order comes out wrong.
 */
#undef _FORTIFY_SOURCE /* It forbids jumping between stacks. swapcontext would cost a system call. */

#include <cuda_runtime.h>
#include <setjmp.h>
#include <stdlib.h>
#include <ucontext.h>

#include "tests/backend/guarded_memory.h"

dim3 blockIdx, threadIdx;

namespace
{

constexpr size_t STACK_BYTES = 64 << 10;

struct Fibre {
    jmp_buf place;
    void *stack;
    bool is_waiting; /* At a barrier. Otherwise its thread has ended. */
} fibres[1024];

jmp_buf scheduler;
const std::function<void()> *current_kernel;

void step_aside(bool is_waiting)
{
    Fibre &fibre = fibres[threadIdx.x];
    fibre.is_waiting = is_waiting;
    if (!_setjmp(fibre.place))
        _longjmp(scheduler, 1);
}

void serve_threads()
{
    for (;;) {
        (*current_kernel)();
        step_aside(false);
    }
}

void resume(Fibre &fibre)
{
    if (_setjmp(scheduler))
        return;
    if (fibre.stack)
        _longjmp(fibre.place, 1);
    ucontext_t start;
    getcontext(&start);
    start.uc_stack = {fibre.stack = malloc(STACK_BYTES), 0, STACK_BYTES};
    makecontext(&start, serve_threads, 0);
    setcontext(&start);
}

void run_block(unsigned threads, bool backwards)
{
    do {
        for (unsigned i = 0; i < threads; i++) {
            threadIdx.x = backwards ? threads - 1 - i : i;
            resume(fibres[threadIdx.x]);
        }
        for (unsigned i = 1; i < threads; i++)
            guarded::require(fibres[i].is_waiting == fibres[0].is_waiting,
                             "all of a block's threads reach a barrier");
    } while (fibres[0].is_waiting);
}

} // namespace

void __syncthreads()
{
    step_aside(true);
}

void emulation::run_grid(dim3 blocks, unsigned threads, const std::function<void()> &kernel)
{
    static unsigned short chance[3];
    current_kernel = &kernel;
    const uint64_t count = (uint64_t)blocks.x * blocks.y;
    const bool backwards = nrand48(chance) >> 30;
    for (uint64_t i = 0; i < count; i++) {
        const uint64_t block = backwards ? count - 1 - i : i;
        blockIdx = dim3((unsigned)(block % blocks.x), (unsigned)(block / blocks.x), 0);
        run_block(threads, nrand48(chance) >> 30);
    }
}
