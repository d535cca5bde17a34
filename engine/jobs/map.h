/* The job of element-wise formulas, casts, copies and fills. C and CUDA both read this header. */
#pragma once

#include "engine/jobs/loop.h"

typedef enum {
    MAP_copy,
    MAP_OP_COUNT,
} MapOp;

enum { TT_MAP_INPUTS = TT_LOOP_OPERANDS - 1, TT_MAP_PARAMETERS = 3 };

/* Operand 0 of the loop is the result, and the others are the inputs, of any dtypes. There is at least one
 * element. The result may be exactly where an input is. */
typedef struct MapJob {
    Loop loop;
    MapOp op;
    /* The inputs are cast to this, never float16 or bfloat16 except in a copy, and the formula's value is
     * cast to the result's dtype. A formula gives the same result in a wider integer type. */
    DType dtype;
    Scalar constants[TT_MAP_INPUTS];      /* Stands for each input whose data is NULL. */
    Scalar parameters[TT_MAP_PARAMETERS]; /* The formula's p, q and r, as far as it has them. */
} MapJob;
