/* How tensors get their storage. */
#pragma once

#include "engine/tensor.h"

/* Puts a new, uninitialised storage in a field that owns it. The field is set before anything that must be
 * freed is acquired, so a raise loses nothing. */
void tt_make_storage(Storage **owner, size_t size, Device device);
