#include <stdint.h>

typedef int8_t Number;
#define TT_NUMBER_IS_REAL 0
#define LOOP_TABLE tt_int8_loops
#include "engine/cpu/map_loops.h"
