/* Products of a large matrix of 16-bit floats and a vector. */
#pragma once

#include "engine/jobs/product.h"

/* Whether this processor has the instructions, and rows of that length fill its vectors. */
bool tt_cpu_suits_rows_of_halves(int64_t depth);

/* For a float32 job with one contiguous column, but whose left matrix has the dtype `narrow` and is not
 * transposed. */
Status tt_cpu_multiply_rows_of_halves(const ProductJob *job, DType narrow);
