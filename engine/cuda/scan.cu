/* Running folds. A long lane is cut into pieces: one launch totals each, and a second scans each from the
 * total of those before it. As on the CPU, a float is carried as a double. */
#include "engine/cuda/families.cuh"
#include "engine/cuda/teams.cuh"
#include "engine/jobs/scan.h"

namespace
{

constexpr int RUN = 8;

template <class Stored, bool has_position> struct Scan {
    using Number = std::conditional_t<std::is_integral_v<Stored>, int64_t, double>;
    using Carry = Total<Number, has_position>;

    ScanJob job;
    Teams teams;
    Carry *piece_totals;

    __device__ __forceinline__ Carry empty() const
    {
        return empty_total<Number, has_position>(job.fold);
    }

    /* The position is negated, since of equal extremes the last one counts here. */
    __device__ __forceinline__ Carry element(const Member &me, int64_t at) const
    {
        if (at >= me.end)
            return empty();
        const Number x = static_cast<const Stored *>(job.input)[me.start + at * job.lanes.inner];
        return total_of<has_position>(x, -at);
    }
};

template <class Stored, bool has_position>
__global__ void __launch_bounds__(THREADS) total_pieces(BY_VALUE Scan<Stored, has_position> scan)
{
    const Member me = scan.teams.member();
    auto total = scan.empty();
#pragma unroll 4
    for (int64_t at = me.begin + me.rank; at < me.end; at += me.team_size)
        total = join(scan.job.fold, total, scan.element(me, at));
    total = fold_team(me, scan.job.fold, total);
    if (me.rank == 0 && !me.is_spare)
        scan.piece_totals[scan.teams.slot(me, (int)blockIdx.y)] = total;
}

template <class Stored, bool has_position>
__global__ void __launch_bounds__(THREADS) scan_pieces(BY_VALUE Scan<Stored, has_position> scan)
{
    const ScanJob &job = scan.job;
    const Member me = scan.teams.member();
    auto carry = fold_pieces(scan.teams, me, job.fold, scan.empty(), scan.piece_totals, (int)blockIdx.y);
    for (int64_t done = 0; done < scan.teams.piece_length; done += me.team_size * RUN) {
        const int64_t first = me.begin + done + me.rank * RUN;
        decltype(carry) run[RUN];
        run[0] = scan.element(me, first);
#pragma unroll
        for (int i = 1; i < RUN; i++)
            run[i] = join(job.fold, run[i - 1], scan.element(me, first + i));
        const auto before = scan_team(me, job.fold, run[RUN - 1], carry);
#pragma unroll
        for (int i = 0; i < RUN; i++) {
            if (first + i >= me.end)
                continue;
            const auto total = join(job.fold, before, run[i]);
            const int64_t place = me.start + (first + i) * job.lanes.inner;
            static_cast<Stored *>(job.output)[place] = (Stored)total.value;
            if constexpr (has_position)
                job.positions[place] = -total.position;
        }
    }
}

template <class Stored, bool has_position> void scan_as(Call &call, const ScanJob &job)
{
    Scan<Stored, has_position> scan = {job, Teams::plan(job.lanes, RUN, true), nullptr};
    if (scan.teams.pieces > 1) {
        scan.piece_totals = call.scratch<typename decltype(scan)::Carry>(job.lanes.outer * scan.teams.pieces *
                                                                         job.lanes.inner);
        call.launch(total_pieces<Stored, has_position>, scan.teams.blocks(), scan);
    }
    call.launch(scan_pieces<Stored, has_position>, scan.teams.blocks(), scan);
}

template <bool has_position> void scan_any_dtype(Call &call, const ScanJob &job)
{
    if (job.dtype == TT_FLOAT32)
        scan_as<float, has_position>(call, job);
    else if (job.dtype == TT_FLOAT64)
        scan_as<double, has_position>(call, job);
    else
        scan_as<int64_t, has_position>(call, job);
}

} // namespace

Status run_scan(int gpu, const ScanJob *job)
{
    if (job->kind != SCAN_RUNNING)
        return run_softmax(gpu, job);
    Call call(gpu);
    (job->positions ? scan_any_dtype<true> : scan_any_dtype<false>)(call, *job);
    return call.status;
}
