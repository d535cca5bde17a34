/* The CPU's element-wise kernel: a loop over adjacent elements for each formula and type, and what feeds
 * them. */
#pragma once

#include "engine/cpu/map_tiles.h"
#include "engine/jobs/map.h"

typedef struct {
    /* `runs` are the result's and the inputs' elements. False for an integer division by zero. */
    bool (*run)(char *const *runs, const Scalar *parameters, int64_t count);
    bool gives_bool;
    bool needs_whole_vectors; /* `count` must be a multiple of TT_VECTOR_LANES. */
} MapLoop;

/* By MapOp. Bools use uint8's. */
extern const MapLoop tt_uint8_loops[], tt_int8_loops[], tt_int16_loops[], tt_int32_loops[], tt_int64_loops[],
    tt_float32_loops[], tt_float64_loops[];

enum { TT_SMALL_MAP = 256 };

/* The kernel without its planning, for at most TT_SMALL_MAP elements that are already adjacent and of
 * `dtype`, which is neither float16 nor bfloat16. The result is of that dtype too, or bool for a test. An
 * input whose run is NULL is its constant, and has its run set. */
Status tt_cpu_map_small(MapOp op, DType dtype, char **runs, int operand_count, const Scalar *constants,
                        const Scalar *parameters, int64_t count);
