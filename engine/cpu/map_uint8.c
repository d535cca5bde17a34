#include <stdint.h>

typedef uint8_t Number;
#define TT_NUMBER_IS_REAL 0
#define LOOP_TABLE tt_uint8_loops
#include "engine/cpu/map_loops.h"
