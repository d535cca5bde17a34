#include "grader/batch/confine.h"

#include <errno.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "runtime/memory.h"

#ifdef __SANITIZE_ADDRESS__
static const bool can_limit_memory = false; /* The sanitizer maps terabytes. */
#else
static const bool can_limit_memory = true;
#endif

enum { MEMORY_FOR_LIBRARIES = 512 << 20 };

static void limit(int resource, int64_t most)
{
    setrlimit(resource, &(struct rlimit){(rlim_t)most, (rlim_t)most});
}

static int allow_computing(scmp_filter_ctx filter, int socket)
{
    const int harmless[] = {SCMP_SYS(brk),           SCMP_SYS(munmap),         SCMP_SYS(mremap),
                            SCMP_SYS(madvise),       SCMP_SYS(futex),          SCMP_SYS(sched_yield),
                            SCMP_SYS(clock_gettime), SCMP_SYS(getrandom),      SCMP_SYS(sched_getaffinity),
                            SCMP_SYS(rt_sigreturn),  SCMP_SYS(rt_sigprocmask), SCMP_SYS(restart_syscall),
                            SCMP_SYS(sigaltstack),   SCMP_SYS(exit),           SCMP_SYS(exit_group)};
    const struct {
        int call;
        struct scmp_arg_cmp condition;
    } restricted[] = {
        {SCMP_SYS(mmap), SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, 0)},
        {SCMP_SYS(mprotect), SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, 0)},
        {SCMP_SYS(recvfrom), SCMP_A0(SCMP_CMP_EQ, (scmp_datum_t)socket)},
        {SCMP_SYS(sendto), SCMP_A0(SCMP_CMP_EQ, (scmp_datum_t)socket)},
        {SCMP_SYS(write), SCMP_A0(SCMP_CMP_EQ, STDERR_FILENO)},
    };
    int status = 0;
    for (size_t i = 0; i < TT_COUNT(harmless) && !status; i++)
        status = seccomp_rule_add(filter, SCMP_ACT_ALLOW, harmless[i], 0);
    for (size_t i = 0; i < TT_COUNT(restricted) && !status; i++)
        status = seccomp_rule_add(filter, SCMP_ACT_ALLOW, restricted[i].call, 1, restricted[i].condition);
    return status;
}

static int forbid_reaching_out(scmp_filter_ctx filter)
{
    const int forbidden[] = {SCMP_SYS(execve), SCMP_SYS(execveat),         SCMP_SYS(ptrace),
                             SCMP_SYS(kill),   SCMP_SYS(process_vm_readv), SCMP_SYS(process_vm_writev)};
    int status =
        seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(socket), 1, SCMP_A0(SCMP_CMP_NE, AF_UNIX));
    for (size_t i = 0; i < TT_COUNT(forbidden) && !status; i++)
        status = seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), forbidden[i], 0);
    return status;
}

bool confine(int socket, int64_t memory, bool uses_gpu)
{
    limit(RLIMIT_CORE, 0);
    if (!uses_gpu) {
        limit(RLIMIT_NOFILE, 0);
        limit(RLIMIT_NPROC, 0);
    }
    if (!uses_gpu && can_limit_memory)
        limit(RLIMIT_DATA, 2 * (tt_bytes_in_use() + memory) + MEMORY_FOR_LIBRARIES);

    /* A refusal, not a kill: malloc and OpenBLAS try calls that they can do without. */
    const scmp_filter_ctx filter = seccomp_init(uses_gpu ? SCMP_ACT_ALLOW : SCMP_ACT_ERRNO(EPERM));
    if (!filter)
        return false;
    int status = uses_gpu ? forbid_reaching_out(filter) : allow_computing(filter, socket);
    status = status ? status : seccomp_load(filter);
    seccomp_release(filter);
    return status == 0;
}
