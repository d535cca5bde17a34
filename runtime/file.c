#include "runtime/file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static _Noreturn void fail(const char *path, int reason)
{
    tt_raise(TT_OS_ERROR, "%s: %s", path, strerror(reason));
}

static void close_file(void *file)
{
    fclose(file);
}

Text *tt_read_file(const char *path)
{
    Text *text = tt_text();
    const PoolMark mark = tt_pool_mark();
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
    if (!file)
        fail(path, errno);
    if (file != stdin)
        tt_defer(close_file, file);

    char chunk[1 << 14];
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, file)) > 0;)
        tt_append_bytes(text, chunk, size);
    if (ferror(file))
        fail(path, errno);
    tt_pool_release(mark);
    return text;
}

/* Returns 0, or the reason for the failure. */
static int write_to(const char *path, const char *mode, const void *bytes, size_t size)
{
    FILE *file = fopen(path, mode);
    if (!file)
        return errno;
    const int reason = fwrite(bytes, 1, size, file) == size ? 0 : errno;
    return fclose(file) == 0 ? reason : errno;
}

static int replace(const char *path, const void *bytes, size_t size)
{
    const char *draft = tt_format("%s.%d.part", path, (int)getpid());
    int reason = write_to(draft, "wbxe", bytes, size);
    if (!reason && rename(draft, path) != 0)
        reason = errno;
    if (reason)
        unlink(draft);
    return reason;
}

void tt_write_file(const char *path, const void *bytes, size_t size)
{
    if (strcmp(path, "-") == 0) {
        if (fwrite(bytes, 1, size, stdout) != size || fflush(stdout) != 0)
            fail("standard output", errno);
        return;
    }
    /* Renaming would put a plain file in place of a link, a pipe or /dev/null. */
    struct stat status;
    const bool is_special = lstat(path, &status) == 0 && !S_ISREG(status.st_mode);
    const int reason = is_special ? write_to(path, "wbe", bytes, size) : replace(path, bytes, size);
    if (reason)
        fail(path, reason);
}

void tt_make_folder(const char *path)
{
    char *partial = tt_format("%s/", path);
    for (char *slash = strchr(partial + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(partial, 0777) != 0 && errno != EEXIST)
            fail(partial, errno);
        *slash = '/';
    }
}
