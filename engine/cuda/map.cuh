/* The map family for each type that it computes in. Bools and the narrow integers compute as int32. */
#pragma once

#include "engine/backend.h"
#include "engine/jobs/map.h"

Status map_int32(int gpu, const MapJob &job);
Status map_int64(int gpu, const MapJob &job);
Status map_float32(int gpu, const MapJob &job);
Status map_float64(int gpu, const MapJob &job);
