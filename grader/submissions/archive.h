/* Archives, read into memory and never extracted. */
#pragma once

#include "grader/submissions/entry.h"

/* Gives an archive on disk its children. Damage, or a bomb, becomes the entry's problem. One that `is_named`
 * on the command line may be a whole class, and may unpack to more. */
void archive_list(Arena *arena, Entry *archive, size_t size, bool is_named);
