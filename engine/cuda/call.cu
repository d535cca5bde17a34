#include "engine/cuda/call.cuh"

#include <assert.h>
#include <stdio.h>

#include "engine/cuda/families.cuh"

static char fault_text[512] = "no error";
static int current_gpu = -1;
static int64_t *mailbox; /* Pinned. With unified addressing, every GPU reaches it at the host's address. */

const char *last_fault()
{
    return fault_text;
}

Call::Call(int chosen) : gpu(chosen)
{
    if (gpu != current_gpu)
        current_gpu = check(cudaSetDevice(gpu)) ? gpu : -1;
}

Call::~Call()
{
    for (int i = 0; i < held_count; i++)
        release(gpu, held[i].data, held[i].size);
}

bool Call::fail(const char *fault)
{
    if (is_well()) {
        snprintf(fault_text, sizeof fault_text, "%s", fault);
        status = TT_DEVICE_FAULT;
    }
    return false;
}

bool Call::check(cudaError_t error)
{
    if (error == cudaSuccess)
        return is_well();
    cudaGetLastError(); /* Clears it, or CUB would take it for one of its own. */
    if (error == cudaErrorMemoryAllocation && is_well())
        status = TT_NO_MEMORY;
    return fail(cudaGetErrorString(error));
}

void *Call::scratch_bytes(size_t size)
{
    assert(held_count < MOST_SCRATCH);
    void *data = nullptr;
    if (is_well())
        status = allocate(gpu, size, &data);
    if (is_well())
        held[held_count++] = {data, size};
    return data;
}

int64_t *Call::open_mailbox()
{
    void *memory;
    if (!mailbox &&
        check(cudaHostAlloc(&memory, sizeof *mailbox, cudaHostAllocMapped | cudaHostAllocPortable)))
        mailbox = static_cast<int64_t *>(memory);
    if (mailbox)
        *mailbox = 0;
    return mailbox;
}

int64_t Call::read_mailbox()
{
    return check(cudaStreamSynchronize(nullptr)) ? *mailbox : 0;
}

Status Call::status_of_values()
{
    return read_mailbox() ? TT_BAD_VALUE : status;
}
