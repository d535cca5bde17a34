/* The product family on the CPU. The output is cut into tiles that depend on its sizes alone. A large
 * floating tile goes to OpenBLAS; our own loops take the rest. */
#include "engine/jobs/product.h"

#include <math.h>

#include "engine/cpu/blas.h"
#include "engine/cpu/lanes.h"

enum {
    PANEL_DEPTH = 256,
    DOT_PIECES = 16,
    /* In multiply-adds: */
    TINY = 128,
    BLAS_VECTOR_WORK = 1 << 11,
    BLAS_MATRIX_WORK = 1 << 18,
    SPLIT_WORK = 1 << 16, /* As tile_cost counts. */
};

typedef struct {
    const ProductJob *job;
    const Blas *blas; /* NULL for our own loops. */
    int64_t tile_rows, tile_columns, tiles_across, tiles;
} Plan;

/* One matrix. Strides are in elements. */
typedef struct {
    const void *data;
    int64_t row_stride, column_stride;
} Matrix;

typedef struct {
    Matrix left, right;
    void *output;
    int64_t rows, columns;
} Tile;

INLINED Matrix matrix_at(const Matrices *matrices, size_t size, int64_t batch, int64_t row, int64_t column)
{
    const int64_t row_stride = matrices->transposed ? 1 : matrices->leading;
    const int64_t column_stride = matrices->transposed ? matrices->leading : 1;
    const int64_t offset = batch * matrices->batch_stride + row * row_stride + column * column_stride;
    return (Matrix){(const char *)matrices->data + offset * size, row_stride, column_stride};
}

INLINED Tile tile_at(const Plan *plan, int64_t task, size_t size)
{
    const ProductJob *job = plan->job;
    int64_t batch = task, row = 0, column = 0;
    if (plan->tiles > 1) {
        batch = task / plan->tiles;
        row = least(task % plan->tiles / plan->tiles_across * plan->tile_rows, job->rows);
        column = least(task % plan->tiles_across * plan->tile_columns, job->columns);
    }
    return (Tile){
        .left = matrix_at(&job->left, size, batch, row, 0),
        .right = matrix_at(&job->right, size, batch, 0, column),
        .output = (char *)job->output + ((batch * job->rows + row) * job->columns + column) * size,
        .rows = least(plan->tile_rows, job->rows - row),
        .columns = least(plan->tile_columns, job->columns - column),
    };
}

#define T int64_t
#define TYPED(name) name##_i64
#define MULTIPLY_ADD(a, b, sum) ((a) * (b) + (sum))
#include "engine/cpu/product_typed.h"

#define HAS_BLAS

#define T float
#define TYPED(name) name##_f32
#define MULTIPLY_ADD __builtin_fmaf
#include "engine/cpu/product_typed.h"

#define T double
#define TYPED(name) name##_f64
#define MULTIPLY_ADD __builtin_fma
#include "engine/cpu/product_typed.h"

/* As many elements as could be read in the same time. */
static int64_t tile_cost(int64_t rows, int64_t depth, int64_t columns)
{
    return depth * (rows * columns / 16 + rows + columns) + rows * columns;
}

/* Halves the longer side while that pays. Every cut has the other operand packed once more, so only the first
 * may leave a narrow tile. */
static void cut_into_tiles(Plan *plan)
{
    const ProductJob *job = plan->job;
    while (tile_cost(plan->tile_rows, job->depth, plan->tile_columns) > SPLIT_WORK) {
        const bool across = plan->tile_columns > plan->tile_rows;
        int64_t *side = across ? &plan->tile_columns : &plan->tile_rows;
        if (*side < (job->batch * plan->tiles == 1 ? 32 : 768))
            return;
        *side = pieces_of(*side, 16) * 8;
        plan->tiles *= 2;
        plan->tiles_across *= across ? 2 : 1;
    }
}

Status tt_cpu_product(int gpu, const ProductJob *job)
{
    Plan plan = {
        .job = job, .tile_rows = job->rows, .tile_columns = job->columns, .tiles_across = 1, .tiles = 1};
    const bool has_vector = job->rows == 1 || job->columns == 1;
    if (job->dtype != TT_INT64 &&
        job->rows * job->depth * job->columns > (has_vector ? BLAS_VECTOR_WORK : BLAS_MATRIX_WORK))
        plan.blas = tt_blas_load();
    if (plan.blas && job->batch * job->rows * job->columns == 1)
        return job->dtype == TT_FLOAT32 ? long_dot_f32(&plan) : long_dot_f64(&plan);

    cut_into_tiles(&plan);
    const RangeBody body = job->dtype == TT_INT64     ? multiply_i64
                           : job->dtype == TT_FLOAT32 ? (plan.blas ? call_blas_f32 : multiply_f32)
                                                      : (plan.blas ? call_blas_f64 : multiply_f64);
    return share_out(job->batch * plan.tiles, job->batch * tile_cost(job->rows, job->depth, job->columns),
                     body, &plan);
}
