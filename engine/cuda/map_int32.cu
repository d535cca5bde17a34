#include <stdint.h>

using Number = int32_t;
#define TT_NUMBER_IS_REAL 0
#define MAP_FUNCTION map_int32
#include "engine/cuda/map_typed.cuh"
