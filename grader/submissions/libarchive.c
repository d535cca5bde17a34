#include "grader/submissions/libarchive.h"

#include <dlfcn.h>

#include "runtime/error.h"

static void *expect_found(void *address)
{
    if (!address)
        tt_raise(TT_OS_ERROR, "%s", dlerror());
    return address;
}

const Libarchive *libarchive(void)
{
    static Libarchive functions;
    static bool is_open;
    if (!is_open) {
        void *library = expect_found(dlopen("libarchive.so.13", RTLD_LAZY | RTLD_LOCAL));
#define FUNCTION(name) functions.name = expect_found(dlsym(library, "archive_" #name));
#include "grader/submissions/libarchive.def"
#undef FUNCTION
        is_open = true;
    }
    return &functions;
}
