using Number = float;
#define TT_NUMBER_IS_REAL 1
#define MAP_FUNCTION map_float32
#include "engine/cuda/map_typed.cuh"
