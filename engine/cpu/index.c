/* Gathers and scatters. */
#include "engine/jobs/index.h"

#include <string.h>

#include "engine/cpu/lanes.h"
#include "engine/cpu/map_tiles.h"
#include "engine/jobs/half.h"

enum { TILE_ELEMENTS = 8192, GRAIN = 16384, LONG_ROW = 64, SHORTEST_ROW = 8, SHORTEST_OWNED_ROW = 256 };
enum { STRIP_BYTES = 256, ROWS_AHEAD = 6, ELEMENTS_AHEAD = 48, NEAR_BYTES = 1 << 20 };
enum { DENSE_VISITS = 16 }; /* Bytes for each visit, at which few cache lines go without one. */

/* Elements that follow each other along the loop's innermost dimension. Steps are in bytes. */
typedef struct {
    char *dense, *indexed;
    const char *index;
    int64_t dense_step, indexed_step, index_step;
    int64_t count;
} Row;

/* False at an index that is out of range. */
typedef bool (*TileKernel)(const Tile *tile, const IndexRange *range);

/* Most indices need no wrapping, and one comparison tells that. */
static inline bool find_offset(IndexRange range, const char *index, int64_t *offset)
{
    const int64_t position = *(const int64_t *)index;
    if (__builtin_expect((uint64_t)position < (uint64_t)range.limit, 1)) {
        *offset = position * range.stride;
        return true;
    }
    *offset = tt_index_offset(range, position);
    return tt_index_fits(range, position);
}

typedef void (*Visit)(void *dense, void *indexed);

INLINED bool visit_each(Row row, IndexRange range, Visit visit)
{
    int64_t offset;
#pragma GCC unroll 4
    for (int64_t i = 0; i < row.count; i++) {
        if (!find_offset(range, row.index + i * row.index_step, &offset))
            return false;
        visit(row.dense + i * row.dense_step, row.indexed + i * row.indexed_step + offset);
    }
    return true;
}

/* A store that misses the cache holds up those after it, where loads would overlap. So its place is asked for
 * ahead. */
INLINED bool visit_far_and_wide(Row row, IndexRange range, Visit visit)
{
    const int64_t *indices = (const int64_t *)row.index;
    int64_t offset;
    for (int64_t i = 0; i < row.count; i++) {
        if (i + ELEMENTS_AHEAD < row.count)
            prefetch(row.indexed, indices[i + ELEMENTS_AHEAD] * range.stride, 1);
        if (!find_offset(range, (const char *)&indices[i], &offset))
            return false;
        visit(row.dense + i * row.dense_step, row.indexed + offset);
    }
    return true;
}

/* Runs `visit` on each pair of elements. The commonest layouts have loops of their own, with constant steps.
 */
INLINED bool visit_row(Row row, IndexRange range, int64_t width, Visit visit)
{
    if (row.index_step == 0 && row.indexed_step == width &&
        (row.dense_step == width || row.dense_step == 0)) {
        int64_t offset, constant;
        if (!find_offset(range, row.index, &offset))
            return false;
        memcpy(&constant, row.dense, width);
        for (int64_t i = 0; row.dense_step == 0 && i < row.count; i++)
            visit(&constant, row.indexed + offset + i * width);
        for (int64_t i = 0; row.dense_step != 0 && i < row.count; i++)
            visit(row.dense + i * width, row.indexed + offset + i * width);
        return true;
    }
    if (row.index_step == sizeof(int64_t) && row.indexed_step == 0 && range.limit * range.stride > NEAR_BYTES)
        return visit_far_and_wide(row, range, visit);
    if (row.index_step == sizeof(int64_t) && row.indexed_step == 0 && range.stride == width)
        return visit_each(
            (Row){row.dense, row.indexed, row.index, row.dense_step, 0, sizeof(int64_t), row.count},
            (IndexRange){range.lowest, range.limit, range.wrap, width}, visit);
    return visit_each(row, range, visit);
}

INLINED void fetch_row_ahead(const Tile *tile, Row row, IndexRange range)
{
    const int64_t index_ahead = ROWS_AHEAD * tile->grids[TT_INDEX_OPERAND].row_step;
    if (row.index_step == 0) {
        const int64_t offset = tt_index_offset(range, *(const int64_t *)(row.index + index_ahead));
        prefetch(row.indexed, ROWS_AHEAD * tile->grids[TT_INDEXED_OPERAND].row_step + offset,
                 row.count * row.indexed_step + 32);
    } else if (row.index_step == sizeof(int64_t) && row.dense_step == row.indexed_step) {
        prefetch(row.index, index_ahead, row.count * row.index_step + 32);
        prefetch(row.dense, ROWS_AHEAD * tile->grids[TT_DENSE_OPERAND].row_step,
                 row.count * row.dense_step + 32);
    }
}

INLINED bool visit_tile(const Tile *tile, IndexRange range, bool (*visit)(Row row, IndexRange range))
{
    const Grid dense = tile->grids[TT_DENSE_OPERAND], indexed = tile->grids[TT_INDEXED_OPERAND],
               index = tile->grids[TT_INDEX_OPERAND];
    Row row = {dense.data,          indexed.data,      index.data,   dense.column_step,
               indexed.column_step, index.column_step, tile->columns};
    /* The processor cannot guess jumps, so a row that will be visited all over is asked for in advance. */
    const int64_t reach = range.limit * range.stride;
    const bool fetches_rows = index.column_step != 0 && indexed.column_step == 0 && indexed.row_step != 0 &&
                              tile->columns >= LONG_ROW && reach <= tile->columns * DENSE_VISITS;
    /* So are short runs that lie apart. */
    const int64_t run_bytes = tile->columns * indexed.column_step;
    const bool has_short_runs = tile->rows > 4 * ROWS_AHEAD && run_bytes >= 16 && run_bytes <= STRIP_BYTES;
    for (int64_t left = tile->rows; left > 0; left--) {
        if (has_short_runs && left > ROWS_AHEAD)
            fetch_row_ahead(tile, row, range);
        if (fetches_rows)
            prefetch(row.indexed, indexed.row_step, reach);
        if (!visit(row, range))
            return false;
        row.dense += dense.row_step;
        row.indexed += indexed.row_step;
        row.index += index.row_step;
    }
    return true;
}

/* Defines a TileKernel that runs `statement` on `dense` and `indexed`, pointers to `type`. */
#define TILE_KERNEL(name, type, statement, attributes)                     \
    static inline void name##_element(void *dense_at, void *indexed_at)    \
    {                                                                      \
        type *dense = dense_at, *indexed = indexed_at;                     \
        statement;                                                         \
    }                                                                      \
    INLINED bool name##_row(Row row, IndexRange range)                     \
    {                                                                      \
        return visit_row(row, range, sizeof(type), name##_element);        \
    }                                                                      \
    attributes static bool name(const Tile *tile, const IndexRange *range) \
    {                                                                      \
        return visit_tile(tile, *range, name##_row);                       \
    }

#define MOVING_KERNELS(type)                                         \
    TILE_KERNEL(take_##type, type, *dense = *indexed, TT_VECTORISED) \
    TILE_KERNEL(put_##type, type, *indexed = *dense, TT_VECTORISED)

MOVING_KERNELS(uint8_t)
MOVING_KERNELS(uint16_t)
MOVING_KERNELS(uint32_t)
MOVING_KERNELS(uint64_t)

#define COMBINING_KERNEL(name, action, type, load, store, attributes) \
    TILE_KERNEL(name, type, *indexed = store(TT_COMBINE(action, load(*indexed), load(*dense))), attributes)
#define COMBINING_KERNELS(suffix, type, load, store)                                                   \
    COMBINING_KERNEL(sum_##suffix, TT_PUT_SUM, type, load, store, TT_VECTORISED)                       \
    COMBINING_KERNEL(product_##suffix, TT_PUT_PRODUCT, type, load, store, )                            \
    COMBINING_KERNEL(greatest_##suffix, TT_PUT_GREATEST, type, load, store, )                          \
    COMBINING_KERNEL(least_##suffix, TT_PUT_LEAST, type, load, store, )                                \
    static const TileKernel combining_##suffix[] = {sum_##suffix, product_##suffix, greatest_##suffix, \
                                                    least_##suffix};

COMBINING_KERNELS(truth, uint8_t, +, 0 !=)
COMBINING_KERNELS(u8, uint8_t, +, (uint8_t))
COMBINING_KERNELS(i8, int8_t, +, (int8_t))
COMBINING_KERNELS(i16, int16_t, +, (int16_t))
COMBINING_KERNELS(i32, int32_t, +, +)
COMBINING_KERNELS(i64, int64_t, +, +)
COMBINING_KERNELS(f16, uint16_t, tt_from_float16, tt_to_float16)
COMBINING_KERNELS(bf16, uint16_t, tt_from_bfloat16, tt_to_bfloat16)
COMBINING_KERNELS(f32, float, +, +)
COMBINING_KERNELS(f64, double, +, +)

INLINED bool take_whole_row(Row row, IndexRange range)
{
    int64_t offset;
    if (!find_offset(range, row.index, &offset))
        return false;
    tt_move_row(row.dense, row.indexed + offset, row.count * row.dense_step);
    return true;
}

static bool take_whole_rows(const Tile *tile, const IndexRange *range)
{
    return visit_tile(tile, *range, take_whole_row);
}

static bool has_whole_rows(const Loop *loop, int64_t width)
{
    return loop->operands[TT_INDEX_OPERAND].strides[0] == 0 &&
           loop->operands[TT_DENSE_OPERAND].strides[0] == width &&
           loop->operands[TT_INDEXED_OPERAND].strides[0] == width;
}

INLINED bool add_row_of_offsets(Row row, IndexRange range)
{
    int64_t offset;
#pragma GCC unroll 4
    for (int64_t i = 0; i < row.count; i++) {
        if (!find_offset(range, row.index + i * row.index_step, &offset))
            return false;
        *(int64_t *)(row.dense + i * row.dense_step) += offset;
    }
    return true;
}

static bool add_offsets(const Tile *tile, const IndexRange *range)
{
    return visit_tile(tile, *range, add_row_of_offsets);
}

static TileKernel kernel_for(const IndexJob *job)
{
    static const TileKernel taking[] = {
        [1] = take_uint8_t, [2] = take_uint16_t, [4] = take_uint32_t, [8] = take_uint64_t};
    static const TileKernel putting[] = {
        [1] = put_uint8_t, [2] = put_uint16_t, [4] = put_uint32_t, [8] = put_uint64_t};
    static const TileKernel *const combining[TT_DTYPE_COUNT] = {
        [TT_BOOL] = combining_truth,  [TT_UINT8] = combining_u8,      [TT_INT8] = combining_i8,
        [TT_INT16] = combining_i16,   [TT_INT32] = combining_i32,     [TT_INT64] = combining_i64,
        [TT_FLOAT16] = combining_f16, [TT_BFLOAT16] = combining_bf16, [TT_FLOAT32] = combining_f32,
        [TT_FLOAT64] = combining_f64};
    const DType dtype = job->loop.operands[TT_DENSE_OPERAND].dtype;
    switch (job->action) {
    case TT_TAKE:
        return has_whole_rows(&job->loop, tt_width(dtype)) ? take_whole_rows : taking[tt_width(dtype)];
    case TT_ADD_OFFSET:
        return add_offsets;
    case TT_PUT:
        return putting[tt_width(dtype)];
    default:
        return combining[dtype][job->action - TT_PUT_SUM];
    }
}

typedef struct {
    const IndexJob *job;
    Tiling tiling;
} Walk;

/* Short rows go faster as columns. Each column has elements of its own, so the order of writes holds. */
static bool walk_tile(TileKernel kernel, IndexRange range, const Tile *tile)
{
    if (kernel == take_whole_rows || tile->columns >= SHORTEST_ROW || tile->rows <= tile->columns ||
        tile->grids[TT_INDEXED_OPERAND].column_step == 0)
        return kernel(tile, &range);
    Tile turned;
    turned.columns = tile->rows;
    turned.rows = tile->columns;
    for (int i = 0; i <= TT_INDEX_OPERAND; i++)
        turned.grids[i] = tt_turned_grid(&tile->grids[i]);
    return kernel(&turned, &range);
}

static Status walk_tiles(const void *context, int64_t begin, int64_t end)
{
    const Walk *walk = context;
    const TileKernel kernel = kernel_for(walk->job);
    Tile tile;
    for (int64_t number = begin; number < end; number++) {
        if (number == begin)
            tt_find_tile(&walk->tiling, number, &tile);
        else
            tt_next_tile(&walk->tiling, &tile);
        if (!walk_tile(kernel, walk->job->range, &tile))
            return TT_BAD_VALUE;
    }
    return TT_OK;
}

static Status walk_in_order(const IndexJob *job)
{
    const Walk walk = {job, tt_plan_tiles(&job->loop, TILE_ELEMENTS)};
    return walk_tiles(&walk, 0, walk.tiling.count);
}

typedef struct {
    const IndexJob *job;
    int dim;
} Sharing;

static Status walk_share(const void *context, int64_t begin, int64_t end)
{
    const Sharing *sharing = context;
    IndexJob share = *sharing->job;
    Loop *loop = &share.loop;
    loop->numel = loop->numel / loop->sizes[sharing->dim] * (end - begin);
    loop->sizes[sharing->dim] = end - begin;
    for (int i = 0; i < loop->operand_count; i++)
        loop->operands[i].data += begin * loop->operands[i].strides[sharing->dim];
    return walk_in_order(&share);
}

static int64_t strip_columns(const Loop *loop)
{
    return STRIP_BYTES / tt_width(loop->operands[TT_DENSE_OPERAND].dtype);
}

static Status walk_strips(const void *context, int64_t begin, int64_t end)
{
    const IndexJob *job = context;
    const int64_t width = strip_columns(&job->loop);
    Status status = TT_OK;
    for (int64_t strip = begin; strip < end && status == TT_OK; strip++)
        status =
            walk_share(&(Sharing){job, 0}, strip * width, tt_least((strip + 1) * width, job->loop.sizes[0]));
    return status;
}

/* Each element jumps to a row of its own, within its column. A strip of a few columns then stays in the
 * cache. */
static bool goes_by_strips(const IndexJob *job)
{
    const Loop *loop = &job->loop;
    const Operand *indexed = &loop->operands[TT_INDEXED_OPERAND];
    return loop->ndim == 2 && job->action != TT_ADD_OFFSET &&
           loop->operands[TT_INDEX_OPERAND].strides[0] != 0 &&
           indexed->strides[0] == tt_width(indexed->dtype) && indexed->strides[1] == 0 &&
           loop->sizes[0] >= 2 * strip_columns(loop) &&
           job->range.stride >= loop->sizes[0] * indexed->strides[0] &&
           job->range.limit > NEAR_BYTES / job->range.stride && loop->sizes[1] >= job->range.limit / 4;
}

static Status share_strips(const IndexJob *job)
{
    return tt_parallel_for(pieces_of(job->loop.sizes[0], strip_columns(&job->loop)), 1, walk_strips, job);
}

Status tt_cpu_gather(int gpu, const IndexJob *job)
{
    if (goes_by_strips(job))
        return share_strips(job);
    const Walk walk = {job, tt_plan_tiles(&job->loop, TILE_ELEMENTS)};
    return tt_parallel_for(walk.tiling.count, 1 + GRAIN / (walk.tiling.columns * walk.tiling.rows),
                           walk_tiles, &walk);
}

/* Visits, in their order, the rows whose index leads into [begin, end). */
static Status scatter_owned_rows(const void *context, int64_t begin, int64_t end)
{
    const IndexJob *job = context;
    const Operand *operands = job->loop.operands, *indices = &operands[TT_INDEX_OPERAND];
    const TileKernel kernel = kernel_for(job);
    Tile one = {.columns = job->loop.sizes[0], .rows = 1};
    for (int64_t row = 0; row < job->loop.sizes[1]; row++) {
        const int64_t index = *(const int64_t *)(indices->data + row * indices->strides[1]);
        if (!tt_index_fits(job->range, index))
            return TT_BAD_VALUE;
        const int64_t place = index + (index < 0 ? job->range.wrap : 0);
        if (place < begin || place >= end)
            continue;
        for (int i = 0; i <= TT_INDEX_OPERAND; i++)
            one.grids[i] = (Grid){operands[i].data + row * operands[i].strides[1], operands[i].dtype,
                                  operands[i].strides[0]};
        kernel(&one, &job->range);
    }
    return TT_OK;
}

/* Whole rows go to many places. Then each thread takes a stretch of those places, which is likely to be in
 * its own cache. */
static bool spreads_whole_rows(const IndexJob *job)
{
    const Loop *loop = &job->loop;
    const Operand *indexed = &loop->operands[TT_INDEXED_OPERAND];
    const int64_t row_bytes = loop->sizes[0] * tt_width(indexed->dtype);
    return loop->ndim == 2 && loop->numel >= 2 * GRAIN && loop->sizes[0] >= SHORTEST_OWNED_ROW &&
           job->range.limit >= LONG_ROW && loop->operands[TT_INDEX_OPERAND].strides[0] == 0 &&
           indexed->strides[1] == 0 && indexed->strides[0] == tt_width(indexed->dtype) &&
           job->range.stride >= row_bytes;
}

/* The same for single elements. A branch would be guessed wrong half of the time, so an element that is
 * another thread's goes into a bin. */
TT_VECTORISED static Status scatter_owned_elements(const void *context, int64_t begin, int64_t end)
{
    enum { BIN = 64 };
    const IndexJob *job = context;
    const IndexRange range = job->range;
    const Operand *dense = &job->loop.operands[TT_DENSE_OPERAND];
    const int64_t *indices = (const int64_t *)job->loop.operands[TT_INDEX_OPERAND].data;
    int64_t offsets[TILE_ELEMENTS], bin[BIN] = {0};
    char *const target = job->loop.operands[TT_INDEXED_OPERAND].data;
    const int64_t to_bin = (intptr_t)bin - (intptr_t)target, origin = tt_least(to_bin, 0);
    Tile chunk = {.rows = 1};
    chunk.grids[TT_INDEXED_OPERAND] = (Grid){target + origin, dense->dtype};
    chunk.grids[TT_INDEX_OPERAND] = (Grid){(char *)offsets, TT_INT64, sizeof(int64_t)};
    for (int64_t first = 0; first < job->loop.numel; first += TILE_ELEMENTS) {
        chunk.columns = tt_least(TILE_ELEMENTS, job->loop.numel - first);
        for (int64_t i = 0; i < chunk.columns; i++) {
            const int64_t index = indices[first + i], place = index + (index < 0 ? range.wrap : 0);
            const int64_t offset =
                place >= begin && place < end ? place * range.stride : to_bin + (i & (BIN - 1)) * 8;
            offsets[i] = tt_index_fits(range, index) ? offset - origin : -1;
        }
        chunk.grids[TT_DENSE_OPERAND] =
            (Grid){dense->data + first * dense->strides[0], dense->dtype, dense->strides[0]};
        if (!kernel_for(job)(&chunk, &(IndexRange){.limit = INT64_MAX, .stride = 1}))
            return TT_BAD_VALUE;
    }
    return TT_OK;
}

/* Single elements go to places that are mostly not in the cache. */
static bool spreads_elements(const IndexJob *job)
{
    const Loop *loop = &job->loop;
    return loop->ndim == 1 && loop->numel >= 8 * GRAIN && tt_thread_count() > 1 &&
           loop->operands[TT_INDEX_OPERAND].strides[0] == sizeof(int64_t) &&
           loop->operands[TT_INDEXED_OPERAND].strides[0] == 0 &&
           job->range.limit * job->range.stride > 4 * NEAR_BYTES;
}

/* Otherwise threads share out a dimension that is not indexed, so that no two of them write to one element.
 */
Status tt_cpu_scatter(int gpu, const IndexJob *job)
{
    const Loop *loop = &job->loop;
    if (goes_by_strips(job))
        return share_strips(job);
    if (spreads_whole_rows(job))
        return tt_parallel_for(job->range.limit, job->range.limit / tt_thread_count(), scatter_owned_rows,
                               job);
    if (spreads_elements(job)) /* Each thread reads every index, so more than a few gain nothing. */
        return tt_parallel_for(job->range.limit, job->range.limit / tt_least(tt_thread_count(), 4),
                               scatter_owned_elements, job);
    for (int dim = loop->ndim - 1; dim >= 0 && loop->numel >= 2 * GRAIN; dim--) {
        if (loop->operands[TT_INDEXED_OPERAND].strides[dim] == 0)
            continue;
        /* Parts of the same few rows would meet in cache lines, which the threads would pass to and fro. */
        if (dim == 0 && job->range.limit < LONG_ROW && loop->sizes[0] < GRAIN / 4)
            break;
        int64_t grain = GRAIN / (loop->numel / loop->sizes[dim]) + (dim == 0 ? LONG_ROW : 1);
        if (dim == 0 && grain < loop->sizes[0] / tt_thread_count()) /* Each further cut shortens every row. */
            grain = loop->sizes[0] / tt_thread_count();
        return tt_parallel_for(loop->sizes[dim], grain, walk_share, &(Sharing){job, dim});
    }
    return walk_in_order(job);
}
