/* The job of element-wise formulas, casts, copies and fills. C and CUDA both read this header. */
#pragma once

#include "engine/jobs/loop.h"

/* A formula is compiled once for each type, with that type called Number and with formulas.h in scope. The
 * `types` column of a row says for which:
 *     REALS, INTEGERS, NUMBERS   float and double; the integer types; all of them
 *     LIBM                       REALS, where vector and scalar code would round differently
 *     DIVISIONS                  NUMBERS, where an integer b of 0 makes the job's status TT_BAD_VALUE;
 *                                the formula may use `is_easy`, true only if is_easy_division(a, b)
 *     TESTS, REAL_TESTS          NUMBERS and REALS, where the formula's value is a bool
 *     NO_TYPES                   none */
typedef enum {
    MAP_NO_OP,
#define OPERATION(name, ...) MAP_##name,
#include "engine/elementwise/operations.def"
    MAP_OP_COUNT,
} MapOp;

#define TT_GELU_CUBIC 0.044715 /* The weight of the cube in GELU's approximation by tanh. */

enum { TT_SMALL_POWERS = 16 };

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
