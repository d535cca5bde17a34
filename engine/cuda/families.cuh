/* The members of the CUDA back end; engine/backend.h and engine/jobs/ say what each does. */
#pragma once

#include "engine/backend.h"

Status allocate(int gpu, size_t size, void **data);
void release(int gpu, void *data, size_t size);
size_t cached_bytes(int gpu);
Status empty_cache(int gpu);

Status run_map(int gpu, const MapJob *job);
Status run_range(int gpu, const RangeJob *job);
Status run_reduce(int gpu, const ReduceJob *job);
Status run_scan(int gpu, const ScanJob *job);
Status run_softmax(int gpu, const ScanJob *job);
Status run_sort(int gpu, const SortJob *job);
Status run_index(int gpu, const IndexJob *job);
Status run_select(int gpu, const SelectJob *job);
Status run_product(int gpu, const ProductJob *job);
Status run_solve(int gpu, const SolveJob *job);
