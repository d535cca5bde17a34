/* Whole files. A failure raises OSError with the path and the system's reason. */
#pragma once

#include <stddef.h>

#include "runtime/text.h"

/* The file's bytes, or standard input's for "-". */
Text *tt_read_file(const char *path);

/* Replaces the file in one step, so that a reader or a crash sees all of the old one or all of the new.
 * "-" is standard output. */
void tt_write_file(const char *path, const void *bytes, size_t size);

/* Makes the folder and any missing parent. */
void tt_make_folder(const char *path);
