#include "engine/jobs/map.h"
#include "engine/cpu/map_tiles.h"

static Status copy_tiles(const void *context, int64_t begin, int64_t end)
{
    Tile tile;
    tt_find_tile(context, begin, &tile);
    for (int64_t number = begin; number < end; number++, tt_next_tile(context, &tile))
        tt_cpu_convert_grid(&tile.grids[0], &tile.grids[1], tile.columns, tile.rows);
    return TT_OK;
}

Status tt_cpu_map(int gpu, const MapJob *job)
{
    Loop loop = job->loop;
    int64_t constant;
    if (!loop.operands[1].data) {
        tt_store(&constant, job->dtype, job->constants[0]);
        loop.operands[1].data = (char *)&constant;
        loop.operands[1].dtype = job->dtype;
    }
    tt_face_transposed_input(&loop);
    const Tiling tiling = tt_plan_tiles(&loop, 16384);
    return tt_parallel_for(tiling.count, 65536 / (tiling.columns * tiling.rows), copy_tiles, &tiling);
}
