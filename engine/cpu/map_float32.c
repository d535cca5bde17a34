typedef float Number;
#define TT_NUMBER_IS_REAL 1
#define LOOP_TABLE tt_float32_loops
#include "engine/cpu/map_loops.h"
