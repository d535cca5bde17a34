/* Products of large matrices of 16-bit floats and a few vectors. */
#pragma once

#include "engine/jobs/product.h"

/* The dot product of each row of a matrix with each of its vectors. Strides are in elements. */
typedef struct {
    DType dtype; /* The matrices'. */
    int64_t batch, rows, depth, count;
    Matrices matrices; /* [batch][rows][depth], not transposed. */
    Matrices vectors;  /* [batch][count][depth] of float32, likewise. */
    float *output;     /* Contiguous, with rows * count elements for each matrix. */
    int64_t row_stride, vector_stride;
    bool accumulates;
} HalfDots;

/* Whether this processor has the instructions, and rows of that length fill its vectors. */
bool tt_cpu_suits_half_dots(int64_t depth);
Status tt_cpu_half_dots(const HalfDots *job);
