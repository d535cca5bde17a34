/* The two halves of a conversion: changing the type of adjacent elements, and moving elements unchanged. */
#pragma once

#include "engine/cpu/cpu.h"

/* Both runs are contiguous, and the dtypes differ. */
void tt_cast_run(void *out, DType out_dtype, const void *in, DType in_dtype, int64_t count);

/* The grids' elements have the same size. */
void tt_move_grid(const Grid *out, const Grid *in, int64_t columns, int64_t rows);

static inline int64_t tt_width(DType dtype)
{
    return (int64_t)tt_dtypes[dtype].size;
}

static inline int64_t tt_least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* A grid whose rows follow each other without gaps. */
static inline Grid tt_packed_grid(void *data, DType dtype, int64_t columns)
{
    return (Grid){data, dtype, tt_width(dtype), columns * tt_width(dtype)};
}

static inline bool tt_is_packed(const Grid *grid, int64_t columns, int64_t rows)
{
    return grid->column_step == tt_width(grid->dtype) &&
           (rows == 1 || grid->row_step == columns * grid->column_step);
}

static inline Grid tt_shifted_grid(const Grid *grid, int64_t columns, int64_t rows)
{
    Grid result = *grid;
    result.data += columns * grid->column_step + rows * grid->row_step;
    return result;
}
