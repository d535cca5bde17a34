/* Device memory that faults on any access, except while an Unlocked exists. */
#pragma once

#include <stddef.h>

namespace __attribute__((visibility("default"))) guarded
{

    void *allocate(size_t size); /* Aligned as cudaMalloc's, and full of rubbish. NULL if there is no room. */
    bool release(void *data);    /* False if it is not an allocated block. */
    bool holds(const void *data, size_t size); /* Whether one allocated block has all those bytes. */
    size_t bytes_in_use();

    struct Unlocked {
        Unlocked();
        ~Unlocked();
    };

    /* Ends the process over a use of the device that a real one would not forgive. */
    void require(bool condition, const char *rule);

} // namespace guarded
