#include <stdint.h>

using Number = int64_t;
#define TT_NUMBER_IS_REAL 0
#define MAP_FUNCTION map_int64
#include "engine/cuda/map_typed.cuh"
