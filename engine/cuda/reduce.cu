/* The reduce family. Where lanes are too few to fill the GPU, they are cut into pieces, whose results a
 * second launch folds. No atomic is used, so a sum is always the same one. */
#include "engine/cuda/families.cuh"
#include "engine/cuda/teams.cuh"

namespace
{

template <class Number> constexpr int RUN = 2 * WIDEST_ACCESS / sizeof(Number);

struct Round {
    ReduceJob job;
    Teams teams;
    bool reads_packets;
    const int64_t *input_positions; /* In the second round, where each input came from. */
};

template <class Number, int N>
__device__ __forceinline__ void take_terms(Term term, Number (&x)[N], Number centre)
{
    if (term == TERM_VALUE)
        return;
#pragma unroll
    for (int i = 0; i < N; i++)
        x[i] = TT_TERM(term, x[i], centre);
}

/* Pairwise, which rounds less than one after another. */
template <Fold fold, int count, class T> __device__ __forceinline__ T fold_run(const T *totals)
{
    if constexpr (count == 1)
        return totals[0];
    else
        return join(fold, fold_run<fold, count / 2>(totals), fold_run<fold, count / 2>(totals + count / 2));
}

template <Fold fold, class Number, bool has_position>
__device__ __forceinline__ Total<Number, has_position> fold_share(const Round &round, const Member &me)
{
    constexpr int N = RUN<Number>;
    const ReduceJob &job = round.job;
    const bool has_centre = job.term == TERM_SQUARED_DEVIATION && !me.is_spare;
    const Number centre = has_centre ? static_cast<const Number *>(job.centres)[me.lane] : 0;
    const int step = round.reads_packets ? 1 : me.team_size;
    const auto empty = empty_total<Number, has_position>(fold);
    auto total = empty;
    for (int64_t at = me.begin + me.rank * (round.reads_packets ? N : 1); at < me.end;
         at += me.team_size * N) {
        const int count = count_before(at, step, me.end, N);
        const Spaced place = {me.start + at * job.lanes.inner, step * job.lanes.inner, count,
                              round.reads_packets && count == N};
        Number x[N];
        load(x, job.input, job.input_dtype, place, [](auto stored) { return cast<Number>(stored); });
        take_terms(job.term, x, centre);
        Total<Number, has_position> run[N];
#pragma unroll
        for (int i = 0; i < N; i++) {
            const bool was_found = has_position && round.input_positions && i < count;
            const int64_t position =
                was_found ? round.input_positions[place.first + i * place.step] : at + i * step;
            run[i] = i < count ? total_of<has_position>(x[i], position) : empty;
        }
        total = join(fold, total, fold_run<fold, N>(run));
    }
    return total;
}

template <Fold fold, class Number, bool has_position>
__global__ void __launch_bounds__(THREADS) fold_lanes(BY_VALUE Round round)
{
    const ReduceJob &job = round.job;
    const Member me = round.teams.member();
    auto total = fold_team(me, fold, fold_share<fold, Number, has_position>(round, me));
    if (me.rank != 0 || me.is_spare)
        return;
    if constexpr (std::is_floating_point_v<Number>) {
        total.value /= (Number)job.divisor;
        total.value = job.takes_root ? sqrt(total.value) : total.value;
    }
    const int64_t slot = round.teams.slot(me, (int)blockIdx.y);
    store_one(total.value, job.output, job.output_dtype, slot);
    if constexpr (has_position)
        job.positions[slot] = total.position;
}

template <class Number> auto kernel_for(const ReduceJob &job)
{
    switch (job.fold) {
    case FOLD_SUM:
        return fold_lanes<FOLD_SUM, Number, false>;
    case FOLD_PRODUCT:
        return fold_lanes<FOLD_PRODUCT, Number, false>;
    case FOLD_MAX:
        return job.positions ? fold_lanes<FOLD_MAX, Number, true> : fold_lanes<FOLD_MAX, Number, false>;
    default:
        return job.positions ? fold_lanes<FOLD_MIN, Number, true> : fold_lanes<FOLD_MIN, Number, false>;
    }
}

template <class Number>
void launch_round(Call &call, const ReduceJob &job, const Teams &teams, const int64_t *input_positions)
{
    const Lanes &lanes = job.lanes;
    const bool reads_packets = lanes.inner == 1 && (lanes.outer == 1 || lanes.length % RUN<Number> == 0) &&
                               is_aligned(job.input, job.input_dtype, RUN<Number>);
    call.launch(kernel_for<Number>(job), teams.blocks(), Round{job, teams, reads_packets, input_positions});
}

/* `dtype` is Number's. */
template <class Number> void reduce_as(Call &call, const ReduceJob &job, DType dtype)
{
    const Teams teams = Teams::plan(job.lanes, RUN<Number>, true);
    if (teams.pieces == 1)
        return launch_round<Number>(call, job, teams, nullptr);

    ReduceJob first = job, second = job;
    second.lanes.length = teams.pieces;
    const int64_t slots = job.lanes.outer * teams.pieces * job.lanes.inner;
    second.input = first.output = call.scratch<Number>(slots);
    second.input_dtype = first.output_dtype = dtype;
    second.term = TERM_VALUE;
    first.positions = job.positions ? call.scratch<int64_t>(slots) : nullptr;
    first.divisor = 1;
    first.takes_root = false;
    launch_round<Number>(call, first, teams, nullptr);
    launch_round<Number>(call, second, Teams::plan(second.lanes, RUN<Number>, false), first.positions);
}

} // namespace

Status run_reduce(int gpu, const ReduceJob *job)
{
    Call call(gpu);
    if (job->compute_dtype == TT_FLOAT32)
        reduce_as<float>(call, *job, TT_FLOAT32);
    else if (job->compute_dtype == TT_FLOAT64)
        reduce_as<double>(call, *job, TT_FLOAT64);
    else
        reduce_as<int64_t>(call, *job, TT_INT64);
    return call.status;
}
