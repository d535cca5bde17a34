/* A tile of an image is first staged: padded, and with a stride dealt into one plane for each remainder. Then
 * what a tap reads for neighbouring results is adjacent, at a fixed offset, and so a row of a matrix. */
#include "engine/cpu/convolve.h"

#include <stdlib.h>
#include <string.h>

#include "engine/cpu/lanes.h"

enum {
    AXES = TT_CONVOLUTION_AXES,
    TILE_BYTES = 128 << 10,
    SMALLEST_TILE = 256, /* Results in a channel. */
    MOST_DILATION = 16,
    /* The blocks of sums: of a few filters for many results, and of a few taps for many filters. */
    FILTERS_AT_ONCE = 4,
    MOST_RESULT_VECTORS = 6,
    MOST_TAPS = 8,
    MOST_FILTER_VECTORS = 3,
};

/* Sizes, or a place, along the axes. */
typedef struct {
    int64_t along[AXES];
} Box;

typedef struct {
    const ConvolutionJob *job;
    Box tile, tiles, plane, planes; /* Staged memory is [planes][channel][plane]. */
    int64_t image_size, map_size, depth;
    const int64_t *tap_offsets; /* For each step of the depth. */
    const void *filters, *bias;
    void *sums;
    int64_t slices;
} Plan;

/* The part of a plane that is not padding, and where it starts in the image. */
typedef struct {
    Box sizes;
    int64_t staged, source;
} Overlap;

/* What one thread works in. */
typedef struct {
    void *staged, *results;
    int64_t *result_offsets; /* Where each result of the tile lies in a plane. */
    Overlap *overlaps;       /* For each plane. */
    int64_t number;          /* Of the tile whose padding is in place. */
    Box first, tile;
    const void *next_image;
    int64_t unfetched; /* Bytes of it. */
} Stage;

INLINED int64_t volume_of(Box box)
{
    return box.along[0] * box.along[1] * box.along[2];
}

INLINED Box place_in(Box box, int64_t index)
{
    const int64_t row = index / box.along[2];
    return (Box){{row / box.along[1], row % box.along[1], index % box.along[2]}};
}

INLINED int64_t index_in(Box box, int64_t layer, int64_t row, int64_t column)
{
    return (layer * box.along[1] + row) * box.along[2] + column;
}

/* A tile's rows lie as far apart as a plane's, so the results between them are made too, and dropped. */
INLINED int64_t results_with_gaps(const Plan *plan, Box tile)
{
    return index_in(plan->plane, tile.along[0] - 1, tile.along[1] - 1, tile.along[2]);
}

static int64_t span_of(const ConvolutionAxis *axis)
{
    return axis->dilation * (axis->taps - 1) + 1;
}

bool tt_cpu_suits_convolution(const ConvolutionAxis *axis)
{
    return axis->dilation <= (axis->stride == 1 ? MOST_DILATION : 1) &&
           span_of(axis) / axis->stride <= 4 * axis->count + 8;
}

/* Halves the outermost axis first, since that leaves the fewest gaps. */
static Box choose_tile(const ConvolutionJob *job)
{
    Box tile = {{job->axes[0].count, job->axes[1].count, job->axes[2].count}};
    const int64_t channels = job->inputs > job->outputs ? job->inputs : job->outputs;
    int64_t most = TILE_BYTES / tt_width(job->dtype) / (channels + 4);
    if (job->batch * job->groups == 1)
        most = tt_least(most, volume_of(tile) / 2);
    for (int i = 0; i < AXES; i++)
        while (tile.along[i] > 1 && volume_of(tile) > most && volume_of(tile) > SMALLEST_TILE)
            tile.along[i] = pieces_of(tile.along[i], 2);
    return tile;
}

static Plan make_plan(const ConvolutionJob *job)
{
    Plan plan = {job, choose_tile(job), .image_size = 1, .map_size = 1, .depth = job->inputs};
    for (int i = 0; i < AXES; i++) {
        const ConvolutionAxis *axis = &job->axes[i];
        plan.tiles.along[i] = pieces_of(axis->count, plan.tile.along[i]);
        plan.plane.along[i] = plan.tile.along[i] + (span_of(axis) - 1) / axis->stride;
        plan.planes.along[i] = tt_least(axis->stride, span_of(axis));
        plan.image_size *= axis->size;
        plan.map_size *= axis->count;
        plan.depth *= axis->taps;
    }
    return plan;
}

static void find_taps(const Plan *plan, int64_t *offsets)
{
    const ConvolutionAxis *axes = plan->job->axes;
    const Box taps = {{axes[0].taps, axes[1].taps, axes[2].taps}};
    const int64_t count = volume_of(taps);
    for (int64_t tap = 0; tap < count; tap++) {
        const Box place = place_in(taps, tap);
        int64_t plane = 0, within = 0;
        for (int i = 0; i < AXES; i++) {
            const int64_t reach = place.along[i] * axes[i].dilation;
            plane = plane * plan->planes.along[i] + reach % axes[i].stride;
            within = within * plan->plane.along[i] + reach / axes[i].stride;
        }
        offsets[tap] = plane * plan->job->inputs * volume_of(plan->plane) + within;
    }
    for (int64_t k = count; k < plan->depth; k++)
        offsets[k] = offsets[k - count] + volume_of(plan->plane);
}

/* A vector may reach past the last element. */
static size_t staged_bytes(const Plan *plan)
{
    return plan->job->inputs * volume_of(plan->planes) * volume_of(plan->plane) * tt_width(plan->job->dtype) +
           WIDEST_VECTOR;
}

static void *allocate_vectors(size_t size)
{
    return aligned_alloc(WIDEST_VECTOR, pieces_of(size, WIDEST_VECTOR) * WIDEST_VECTOR);
}

static bool open_stage(Stage *stage, const Plan *plan, size_t result_bytes)
{
    *stage = (Stage){allocate_vectors(staged_bytes(plan)), allocate_vectors(result_bytes),
                     malloc(volume_of(plan->tile) * sizeof(int64_t)),
                     malloc(volume_of(plan->planes) * sizeof(Overlap)), .number = -1};
    return stage->staged && stage->results && stage->result_offsets && stage->overlaps;
}

static Status close_stage(Stage *stage, bool was_open)
{
    free(stage->staged);
    free(stage->results);
    free(stage->result_offsets);
    free(stage->overlaps);
    return was_open ? TT_OK : TT_NO_MEMORY;
}

static Overlap find_overlap(const Plan *plan, const Stage *stage, int64_t plane)
{
    const Box remainders = place_in(plan->planes, plane);
    Overlap overlap = {0};
    for (int i = 0; i < AXES; i++) {
        const ConvolutionAxis *axis = &plan->job->axes[i];
        const int64_t start = stage->first.along[i] * axis->stride + remainders.along[i] - axis->before;
        const int64_t skipped = start < 0 ? pieces_of(-start, axis->stride) : 0;
        const int64_t end = tt_least(plan->plane.along[i], pieces_of(axis->size - start, axis->stride));
        overlap.sizes.along[i] = end > skipped ? end - skipped : 0;
        overlap.staged = overlap.staged * plan->plane.along[i] + skipped;
        overlap.source = overlap.source * axis->size + start + skipped * axis->stride;
    }
    return overlap;
}

static void turn_to_tile(Stage *stage, const Plan *plan, int64_t number)
{
    if (stage->number == number)
        return;
    stage->number = number;
    stage->first = place_in(plan->tiles, number);
    for (int i = 0; i < AXES; i++) {
        stage->first.along[i] *= plan->tile.along[i];
        stage->tile.along[i] =
            tt_least(plan->tile.along[i], plan->job->axes[i].count - stage->first.along[i]);
    }
    memset(stage->staged, 0, staged_bytes(plan));
    for (int64_t plane = 0; plane < volume_of(plan->planes); plane++)
        stage->overlaps[plane] = find_overlap(plan, stage, plane);
    int64_t *offset = stage->result_offsets;
    for (int64_t layer = 0; plan->sums && layer < stage->tile.along[0]; layer++)
        for (int64_t row = 0; row < stage->tile.along[1]; row++)
            for (int64_t column = 0; column < stage->tile.along[2]; column++)
                *offset++ = index_in(plan->plane, layer, row, column);
}

/* Memory is idle during a block of sums, so each fetches a little of what will be staged next. */
INLINED void fetch_ahead(Stage *stage)
{
    enum { BYTES = 2048 };
    if (stage->unfetched > 0)
        prefetch(stage->next_image, stage->unfetched -= BYTES, BYTES);
}

static const uint8_t ones_and_zeros[2 * WIDEST_VECTOR] = {[0 ... WIDEST_VECTOR - 1] = UINT8_MAX};

/* Where a layer of the tile starts in its map. */
static int64_t layer_in_map(const Plan *plan, const Stage *stage, int64_t layer)
{
    const ConvolutionAxis *axes = plan->job->axes;
    const int64_t *first = stage->first.along;
    return ((first[0] + layer) * axes[1].count + first[1]) * axes[2].count + first[2];
}

#define TEMPLATE "engine/cpu/convolve_typed.h"

#define T float
#define SUFFIX _f32
#define MULTIPLY_ADD __builtin_fmaf
#include "engine/cpu/each_width.h"

#define T double
#define SUFFIX _f64
#define MULTIPLY_ADD __builtin_fma
#include "engine/cpu/each_width.h"

static Status run_tasks(Plan *plan, int64_t tasks, RangeBody body)
{
    const ConvolutionJob *job = plan->job;
    int64_t *offsets = malloc(plan->depth * sizeof *offsets);
    if (!offsets)
        return TT_NO_MEMORY;
    find_taps(plan, offsets);
    plan->tap_offsets = offsets;
    const int64_t work = job->batch * job->groups * plan->map_size * plan->depth * pieces_of(job->outputs, 8);
    const Status status = share_out(tasks, work, body, plan);
    free(offsets);
    return status;
}

Status tt_cpu_convolve(const ConvolutionJob *job, const void *filters, const void *bias)
{
    Plan plan = make_plan(job);
    plan.filters = filters;
    plan.bias = bias;
    return run_tasks(&plan, job->batch * job->groups * volume_of(plan.tiles),
                     job->dtype == TT_FLOAT32 ? OF_BEST_WIDTH(convolve_tiles_f32)
                                              : OF_BEST_WIDTH(convolve_tiles_f64));
}

Status tt_cpu_correlate(const ConvolutionJob *job, void *sums, int64_t slices)
{
    Plan plan = make_plan(job);
    plan.sums = sums;
    plan.slices = slices;
    return run_tasks(&plan, slices * job->groups,
                     job->dtype == TT_FLOAT32 ? OF_BEST_WIDTH(correlate_slices_f32)
                                              : OF_BEST_WIDTH(correlate_slices_f64));
}
