/* How threads share lanes. A team of threads in one block works on one piece of one lane, and folds or scans
 * what its members found through shared memory. The plan depends on the sizes alone, so results repeat. */
#pragma once

#include "engine/cuda/elements.cuh"
#include "engine/jobs/reduce.h"

/* A thread's part in the plan. */
struct Member {
    int rank, team_size;
    int spacing; /* From one member's thread to the next. */
    int64_t outer, inner, lane;
    int64_t start;      /* The element that the lane starts at. */
    int64_t begin, end; /* The piece, along the lane. Empty for the spare teams of the last block. */
    bool is_spare;
};

struct Teams {
    Lanes lanes;
    int size; /* A power of two. */
    int pieces;
    int64_t piece_length;

    /* Each member takes `run` elements at a time. Without `may_cut`, a lane is one piece. */
    static Teams plan(Lanes lanes, int run, bool may_cut)
    {
        constexpr int WARP = 32, BUSY_BLOCKS = 1024, LEAST_RUNS_IN_PIECE = 4;
        /* Where lanes are interleaved, neighbouring threads must be in neighbouring lanes to read together.
         */
        int side_by_side = 1, size = 1;
        while (side_by_side < least<int64_t>(lanes.inner, WARP))
            side_by_side *= 2;
        while (size * side_by_side < THREADS && size * 2 * run < lanes.length)
            size *= 2;
        Teams teams = {lanes, size, 1, 0};
        const int64_t stretch = size * run, stretches = pieces_of(lanes.length, stretch);
        const int64_t wanted = may_cut ? least(pieces_of(BUSY_BLOCKS, teams.blocks().x),
                                               pieces_of(stretches, LEAST_RUNS_IN_PIECE))
                                       : 1;
        teams.piece_length = pieces_of(stretches, wanted) * stretch;
        teams.pieces = (int)pieces_of(lanes.length, teams.piece_length);
        return teams;
    }

    dim3 blocks() const
    {
        return dim3((unsigned)pieces_of(lanes.outer * lanes.inner, THREADS / size), (unsigned)pieces);
    }

    __device__ __forceinline__ Member member() const
    {
        const int thread = (int)threadIdx.x, in_block = THREADS / size;
        const bool is_along_rows = lanes.inner == 1;
        Member me;
        me.team_size = size;
        me.spacing = is_along_rows ? 1 : in_block;
        me.rank = is_along_rows ? thread % size : thread / in_block;
        me.lane = (int64_t)blockIdx.x * in_block + (is_along_rows ? thread / size : thread % in_block);
        me.outer = is_along_rows ? me.lane : me.lane / lanes.inner;
        me.inner = me.lane - me.outer * lanes.inner;
        me.start = me.outer * lanes.length * lanes.inner + me.inner;
        me.is_spare = me.outer >= lanes.outer;
        me.begin = blockIdx.y * piece_length;
        me.end = me.is_spare ? me.begin : least(me.begin + piece_length, lanes.length);
        return me;
    }

    /* Where a piece's result goes, in [outer][pieces][inner]. */
    __device__ __forceinline__ int64_t slot(const Member &me, int piece) const
    {
        return (me.outer * pieces + piece) * lanes.inner + me.inner;
    }
};

/* What has been folded so far. */
template <class Number, bool has_position = false> struct Total {
    Number value;
};

template <class Number> struct Total<Number, true> {
    Number value;
    int64_t position; /* Of equal extremes, that with the lowest wins. */
};

template <class Number> __device__ __forceinline__ Number identity_of(Fold fold)
{
    if (fold == FOLD_SUM || fold == FOLD_PRODUCT)
        return fold == FOLD_PRODUCT;
    if constexpr (std::is_integral_v<Number>)
        return fold == FOLD_MAX ? INT64_MIN : INT64_MAX;
    else
        return fold == FOLD_MAX ? -INFINITY : INFINITY;
}

template <bool has_position, class Number>
__device__ __forceinline__ Total<Number, has_position> total_of(Number value,
                                                                [[maybe_unused]] int64_t position)
{
    if constexpr (has_position)
        return {value, position};
    else
        return {value};
}

template <class Number, bool has_position = false>
__device__ __forceinline__ Total<Number, has_position> empty_total(Fold fold)
{
    return total_of<has_position>(identity_of<Number>(fold), INT64_MAX);
}

template <class Number>
__device__ __forceinline__ Total<Number> join(Fold fold, Total<Number> a, Total<Number> b)
{
    return {TT_FOLD(fold, a.value, b.value)};
}

template <class Number>
__device__ __forceinline__ Total<Number, true> join(Fold fold, Total<Number, true> a, Total<Number, true> b)
{
    const Number extreme =
        fold == FOLD_MAX ? TT_FOLD(FOLD_MAX, a.value, b.value) : TT_FOLD(FOLD_MIN, a.value, b.value);
    const bool takes_b =
        TT_IS_EXTREME(b.value, extreme) && (!TT_IS_EXTREME(a.value, extreme) || b.position < a.position);
    return {takes_b ? b.value : a.value, takes_b ? b.position : a.position};
}

/* Every thread of the block must call these two together. */

/* Gives each member the fold of what all of its team gave. */
template <class T> __device__ __forceinline__ T fold_team(const Member &me, Fold fold, T mine)
{
    __shared__ T totals[THREADS];
    const int thread = (int)threadIdx.x;
    totals[thread] = mine;
    __syncthreads();
    for (int gap = me.team_size / 2; gap > 0; gap /= 2) {
        if (me.rank < gap)
            totals[thread] = join(fold, totals[thread], totals[thread + gap * me.spacing]);
        __syncthreads();
    }
    const T total = totals[thread - me.rank * me.spacing];
    __syncthreads();
    return total;
}

/* Gives each member the fold of `carry` and of what those before it gave, and folds them all into `carry`. */
template <class T> __device__ __forceinline__ T scan_team(const Member &me, Fold fold, T mine, T &carry)
{
    __shared__ T totals[THREADS];
    const int thread = (int)threadIdx.x;
    totals[thread] = mine;
    __syncthreads();
    for (int gap = 1; gap < me.team_size; gap *= 2) {
        if (me.rank >= gap)
            mine = join(fold, totals[thread - gap * me.spacing], mine);
        __syncthreads();
        totals[thread] = mine;
        __syncthreads();
    }
    const T before = me.rank == 0 ? carry : join(fold, carry, totals[thread - me.spacing]);
    carry = join(fold, carry, totals[thread + (me.team_size - 1 - me.rank) * me.spacing]);
    __syncthreads();
    return before;
}

/* The fold of what the first `count` pieces of the lane left in their slots. Also for every thread. */
template <class T>
__device__ __forceinline__ T fold_pieces(const Teams &teams, const Member &me, Fold fold, T empty,
                                         const T *slots, int count)
{
    T total = empty;
    for (int piece = me.rank; piece < count && !me.is_spare; piece += me.team_size)
        total = join(fold, total, slots[teams.slot(me, piece)]);
    return fold_team(me, fold, total);
}

/* How many of `most` elements, `step` apart from `first` on, come before `end`. */
__device__ __forceinline__ int count_before(int64_t first, int step, int64_t end, int most)
{
    return first + (most - 1) * step < end ? most : first < end ? (int)(end - first - 1) / step + 1 : 0;
}
