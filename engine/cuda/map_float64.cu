using Number = double;
#define TT_NUMBER_IS_REAL 1
#define MAP_FUNCTION map_float64
#include "engine/cuda/map_typed.cuh"
