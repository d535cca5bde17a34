#include "engine/cpu/geometry.h"

#include <string.h>
#include <tgmath.h>

#include "engine/cpu/lanes.h"

enum {
    TOGETHER = 4,      /* The strips of totals that stay in registers. */
    LONGEST_SUM = 256, /* Longer ones go in parts, for accuracy. */
    CROSS_COST = 6,
};

typedef enum { MANHATTAN, EUCLIDEAN, LARGEST } Metric;

#define WITH_CONSTANT_METRIC(function, order, ...)     \
    ((order) == 1   ? function(MANHATTAN, __VA_ARGS__) \
     : (order) == 2 ? function(EUCLIDEAN, __VA_ARGS__) \
                    : function(LARGEST, __VA_ARGS__))

typedef struct {
    PointSets sets;
    void *output;
    bool is_triangle;
    const void *weights, *distances;
} Distances;

typedef struct {
    int64_t inner;
    const void *a, *b;
    void *products;
} Cross;

#define T float
#define TYPED(name) name##_f32
#include "engine/cpu/geometry_typed.h"

#define T double
#define TYPED(name) name##_f64
#include "engine/cpu/geometry_typed.h"

static int64_t work_of(const PointSets *sets)
{
    return sets->batch * sets->rows * (sets->columns + TT_POINT_SLACK) * (sets->depth / 4 + 1);
}

void tt_cpu_distances(const PointSets *sets, void *distances, bool is_triangle)
{
    share_out(sets->batch * pieces_of(sets->rows, TOGETHER), work_of(sets),
              sets->dtype == TT_FLOAT32 ? measure_f32 : measure_f64,
              &(Distances){*sets, distances, is_triangle});
}

void tt_cpu_distance_gradient(const PointSets *sets, const void *weights, const void *distances,
                              void *gradient)
{
    share_out(sets->batch * pieces_of(sets->columns, TT_POINT_SLACK) * pieces_of(sets->depth, TOGETHER),
              work_of(sets), sets->dtype == TT_FLOAT32 ? pull_f32 : pull_f64,
              &(Distances){*sets, gradient, .weights = weights, .distances = distances});
}

/* `begin` and `end` count vectors. Only one product is rounded, as in PyTorch, so a x a is not quite 0. */
#define CROSS_LOOP(name, T, MULTIPLY_ADD)                                                               \
    INLINED void name##_one(const Cross *job, int64_t at, int64_t step)                                 \
    {                                                                                                   \
        const T *a = (const T *)job->a + at, *b = (const T *)job->b + at;                               \
        _Pragma("GCC unroll 3") for (int i = 0; i < 3; i++)                                             \
        {                                                                                               \
            const int64_t next = (i + 1) % 3 * step, last = (i + 2) % 3 * step;                         \
            ((T *)job->products)[at + i * step] = MULTIPLY_ADD(a[next], b[last], -(a[last] * b[next])); \
        }                                                                                               \
    }                                                                                                   \
    TT_VECTORISED static Status name(const void *context, int64_t begin, int64_t end)                   \
    {                                                                                                   \
        const Cross job = *(const Cross *)context;                                                      \
        if (job.inner == 1) {                                                                           \
            _Pragma("omp simd") for (int64_t i = begin; i < end; i++) name##_one(&job, 3 * i, 1);       \
            return TT_OK;                                                                               \
        }                                                                                               \
        for (int64_t outer = begin / job.inner; begin < end; begin = ++outer * job.inner) {             \
            const int64_t stop = tt_least(end, (outer + 1) * job.inner);                                \
            _Pragma("omp simd") for (int64_t i = begin; i < stop; i++)                                  \
                name##_one(&job, 2 * outer * job.inner + i, job.inner);                                 \
        }                                                                                               \
        return TT_OK;                                                                                   \
    }
#define WHOLE_MULTIPLY_ADD(a, b, addend) ((a) * (b) + (addend))
CROSS_LOOP(cross_f32, float, fma)
CROSS_LOOP(cross_f64, double, fma)
CROSS_LOOP(cross_i64, int64_t, WHOLE_MULTIPLY_ADD)

void tt_cpu_cross(DType dtype, Lanes lanes, const void *a, const void *b, void *products)
{
    const RangeBody body = dtype == TT_FLOAT32 ? cross_f32 : dtype == TT_FLOAT64 ? cross_f64 : cross_i64;
    const int64_t count = lanes.outer * lanes.inner;
    share_out(count, CROSS_COST * count, body, &(Cross){lanes.inner, a, b, products});
}
