/* What the files of element-wise bindings share. */
#pragma once

#include "bindings/torch.h"
#include "engine/elementwise/elementwise.h"

/* A row's variant is its MapOp, how many of its first arguments are inputs, how many after those are
 * parameters, and whether it works in place. */
#define MAP_VARIANT(name, inputs, parameters) (MAP_##name | (inputs) << 8 | (parameters) << 12)
enum { IN_PLACE_VARIANT = 1 << 16 };

/* Inputs are of the type Tensor or Operand, and parameters of the type Scalar; any may be None. */
void read_map(Map *map, const Arg *arg);
Value bind_map(const Arg *arg); /* Applies that. */

/* The rows of NAME and NAME_. */
#define MAP_ROWS(name, signature, call, flags, in_place_flags, variant, doc)        \
    {name signature, call, flags, doc, variant},                                    \
    {                                                                               \
        name "_" signature, call, in_place_flags, doc, (variant) | IN_PLACE_VARIANT \
    }
