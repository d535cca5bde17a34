#include <stdint.h>

typedef int16_t Number;
#define TT_NUMBER_IS_REAL 0
#define LOOP_TABLE tt_int16_loops
#include "engine/cpu/map_loops.h"
