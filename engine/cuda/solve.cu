/* LU with partial pivoting: a block factorises each matrix, and a team substitutes each side. */
#include "engine/cuda/families.cuh"
#include "engine/cuda/teams.cuh"
#include "engine/jobs/solve.h"

namespace
{

constexpr int WARP = 32;

template <class Number> __device__ __forceinline__ void exchange(Number &a, Number &b)
{
    const Number first = a;
    a = b;
    b = first;
}

/* The first of the largest elements from row k down. For every thread of the block. */
template <class Number>
__device__ __forceinline__ int64_t find_pivot(const Number *column, int64_t k, int64_t order)
{
    Member me = {};
    me.rank = (int)threadIdx.x;
    me.team_size = THREADS;
    me.spacing = 1;
    auto best = empty_total<Number, true>(FOLD_MAX);
    for (int64_t row = k + me.rank; row < order; row += THREADS)
        best = join(FOLD_MAX, best, total_of<true>(fabs(column[row]), row));
    return fold_team(me, FOLD_MAX, best).position;
}

/* Clears column k below the diagonal, once the pivot is in place. */
template <class Number> __device__ __forceinline__ void eliminate(Number *matrix, int64_t k, int64_t order)
{
    Number *column = matrix + k * order;
    const Number pivot = column[k], reciprocal = 1 / pivot;
    for (int64_t row = k + 1 + threadIdx.x; row < order && pivot != 0; row += THREADS)
        column[row] = fabs(reciprocal) == INFINITY ? column[row] / pivot : column[row] * reciprocal;
    __syncthreads();
    for (int64_t j = k + 1 + threadIdx.x / WARP; j < order && pivot != 0; j += THREADS / WARP) {
        Number *other = matrix + j * order;
        const Number factor = other[k];
        for (int64_t row = k + 1 + threadIdx.x % WARP; row < order; row += WARP)
            other[row] = fma(-factor, column[row], other[row]);
    }
    __syncthreads();
}

template <class Number> __global__ void __launch_bounds__(THREADS) factorise(BY_VALUE SolveJob job)
{
    const int64_t order = job.order;
    Number *matrix = static_cast<Number *>(job.matrices) + blockIdx.x * order * order;
    for (int64_t k = 0; k < order; k++) {
        const int64_t pivot = find_pivot(matrix + k * order, k, order);
        if (threadIdx.x == 0)
            job.pivots[blockIdx.x * order + k] = (int32_t)pivot + 1;
        for (int64_t j = threadIdx.x; j < order; j += THREADS)
            exchange(matrix[j * order + k], matrix[j * order + pivot]);
        __syncthreads();
        eliminate(matrix, k, order);
    }
}

/* Each side is a lane. */
template <class Number>
__global__ void __launch_bounds__(THREADS) substitute(BY_VALUE SolveJob job, BY_VALUE Teams teams)
{
    const Member me = teams.member();
    const int64_t order = job.order, batch = me.is_spare ? 0 : me.lane / job.side_count;
    const Number *factors = static_cast<const Number *>(job.matrices) + batch * order * order;
    Number *side = static_cast<Number *>(job.sides) + (me.is_spare ? 0 : me.start);
    const bool leads = me.rank == 0 && !me.is_spare;
    for (int64_t k = 0; k < order && leads; k++)
        exchange(side[k], side[job.pivots[batch * order + k] - 1]);
    for (int64_t k = 0; k < order; k++) {
        __syncthreads();
        for (int64_t row = k + 1 + me.rank; row < me.end; row += me.team_size)
            side[row] = fma(-side[k], factors[k * order + row], side[row]);
    }
    for (int64_t k = order - 1; k >= 0; k--) {
        __syncthreads();
        if (leads)
            side[k] /= factors[k * order + k];
        __syncthreads();
        for (int64_t row = me.rank; row < least(k, me.end); row += me.team_size)
            side[row] = fma(-side[k], factors[k * order + row], side[row]);
    }
}

} // namespace

Status run_solve(int gpu, const SolveJob *job)
{
    Call call(gpu);
    const bool is_double = job->dtype == TT_FLOAT64;
    call.launch(is_double ? factorise<double> : factorise<float>, dim3((unsigned)job->batch), *job);
    if (job->side_count > 0) {
        const Teams teams = Teams::plan({job->batch * job->side_count, job->order, 1}, 1, false);
        call.launch(is_double ? substitute<double> : substitute<float>, teams.blocks(), *job, teams);
    }
    return call.status;
}
