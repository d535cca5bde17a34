/* The simulated GPU as a module whose memory is unreadable outside its kernels, and whose kernels accept no
 * other memory. So the host cannot touch a GPU tensor, nor hand a CPU tensor to a GPU, without a crash. */
#include <string.h>

#include <initializer_list>

#include "engine/gpus.h"
#include "engine/jobs/index.h"
#include "engine/jobs/map.h"
#include "engine/jobs/product.h"
#include "engine/jobs/range.h"
#include "engine/jobs/scan.h"
#include "engine/jobs/select.h"
#include "engine/jobs/solve.h"
#include "engine/jobs/sort.h"
#include "tests/backend/guarded_memory.h"

static const Backend *cpu;

static void expect_on_device(std::initializer_list<const void *> pointers)
{
    for (const void *pointer : pointers)
        guarded::require(!pointer || guarded::holds(pointer, 0), "a kernel is given only device memory");
}

static void expect_on_device(const Loop &loop)
{
    for (int i = 0; i < loop.operand_count; i++)
        expect_on_device({loop.operands[i].data});
}

// clang-format off
static void check(const MapJob &job) { expect_on_device(job.loop); }
static void check(const IndexJob &job) { expect_on_device(job.loop); }
static void check(const SelectJob &job) { expect_on_device(job.loop); expect_on_device({job.packed}); }
static void check(const RangeJob &job) { expect_on_device({job.output}); }
static void check(const ReduceJob &job) { expect_on_device({job.input, job.centres, job.output, job.positions}); }
static void check(const ScanJob &job) { expect_on_device({job.input, job.output, job.positions}); }
static void check(const SortJob &job) { expect_on_device({job.input, job.positions, job.values, job.queries}); }
static void check(const ProductJob &job) { expect_on_device({job.left.data, job.right.data, job.output}); }
static void check(const SolveJob &job) { expect_on_device({job.matrices, job.pivots, job.sides}); }
// clang-format on

template <auto family, class Job> static Status run_unlocked(int gpu, const Job *job)
{
    check(*job);
    const guarded::Unlocked unlocked;
    return (cpu->*family)(gpu, job);
}

template <bool uploads> static Status transfer(int gpu, void *to, const void *from, size_t size)
{
    guarded::require(guarded::holds(uploads ? to : from, size) && !guarded::holds(uploads ? from : to, 1),
                     "a transfer is between a device block and the host");
    const guarded::Unlocked unlocked;
    memcpy(to, from, size);
    return TT_OK;
}

static Status describe(int gpu, GpuProperties *properties)
{
    *properties = {"Guarded simulated GPU", 8, 0, 1, (int64_t)8 << 30};
    return TT_OK;
}

const char *tt_open_gpus(const Backend *own, Gpus *gpus)
{
    cpu = own;
    static const Backend backend = {
        .version = TT_BACKEND_VERSION,
        .allocate = [](int, size_t size,
                       void **data) { return (*data = guarded::allocate(size)) ? TT_OK : TT_NO_MEMORY; },
        .release = [](int, void *data,
                      size_t) { guarded::require(guarded::release(data), "a block is freed once"); },
        .upload = transfer<true>,
        .download = transfer<false>,
        .synchronize = cpu->synchronize,
        .last_fault = cpu->last_fault,
        .map = run_unlocked<&Backend::map>,
        .range = run_unlocked<&Backend::range>,
        .reduce = run_unlocked<&Backend::reduce>,
        .scan = run_unlocked<&Backend::scan>,
        .sort = run_unlocked<&Backend::sort>,
        .gather = run_unlocked<&Backend::gather>,
        .scatter = run_unlocked<&Backend::scatter>,
        .select = run_unlocked<&Backend::select>,
        .product = run_unlocked<&Backend::product>,
        .solve = run_unlocked<&Backend::solve>,
    };
    *gpus = {&backend, 1, true, describe, nullptr, nullptr};
    return nullptr;
}
