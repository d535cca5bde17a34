/* QR by Householder reflections, of the call's first matrix. A large one is shared among threads, whose
 * number changes no result. Nothing here raises. */
#pragma once

#include "engine/linalg/batch.h"

int tt_reflection_work_size(const Batch *batch, int q_columns);

/* Leaves R in the upper triangle, and the reflections that make Q below it and in the first spare vector. */
void tt_reflect_to_triangle(const MatrixCall *call);
/* Follows that, with the work space as it was left. */
void tt_write_q(const MatrixCall *call, void *q, int columns);
