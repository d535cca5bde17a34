/* libarchive, opened at first use: with the XML, Unicode and C++ libraries that it needs, linking it would
 * double the time of every start. `archive_read_new()` is written `libarchive()->read_new()`. */
#pragma once

#include <archive.h>
#include <archive_entry.h>

typedef struct {
#define FUNCTION(name) __typeof__(archive_##name) *name;
#include "grader/submissions/libarchive.def"
#undef FUNCTION
} Libarchive;

/* Raises OSError if it is not installed, and never once it has returned. */
const Libarchive *libarchive(void);
