/* What one step did, in a few words. Each is NULL where there is nothing sure to say. */
#pragma once

#include "tui/panels/pictures.h"

const Snapshot *shared_input(const Event *event); /* The input whose memory the result is in. */
bool is_copy(const Event *event);                 /* The result has its first input's values in new memory. */

const char *step_kind(const Event *event); /* "view", "copy", "new", "in place" or "same". */
const char *step_note(const Event *event);
const char *failure_note(const Event *event);
