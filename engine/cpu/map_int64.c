#include <stdint.h>

typedef int64_t Number;
#define TT_NUMBER_IS_REAL 0
#define LOOP_TABLE tt_int64_loops
#include "engine/cpu/map_loops.h"
