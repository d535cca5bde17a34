/* Selection by a mask, which is one long lane. The counts of its pieces say where each one's elements go. */
#include "engine/cuda/families.cuh"
#include "engine/cuda/teams.cuh"
#include "engine/jobs/select.h"

namespace
{

constexpr int RUN = 8;

using Count = Total<int64_t>;

__device__ __forceinline__ char *element_of(const Loop &loop, int operand, int64_t position)
{
    if (loop.ndim == 1)
        return loop.operands[operand].data + position * loop.operands[operand].strides[0];
    char *elements[TT_LOOP_OPERANDS];
    tt_locate(&loop, position, elements);
    return elements[operand];
}

__device__ __forceinline__ bool is_kept(const Loop &loop, int64_t position)
{
    return *element_of(loop, TT_MASK_OPERAND, position) != 0;
}

__global__ void __launch_bounds__(THREADS)
    count_pieces(BY_VALUE Loop loop, BY_VALUE Teams teams, Count *counts)
{
    const Member me = teams.member();
    Count count = {0};
    for (int64_t at = me.begin + me.rank; at < me.end; at += me.team_size)
        count.value += is_kept(loop, at);
    count = fold_team(me, FOLD_SUM, count);
    if (me.rank == 0 && !me.is_spare)
        counts[blockIdx.y] = count;
}

__global__ void __launch_bounds__(THREADS) add_counts(BY_VALUE Teams teams, const Count *counts, Count *sum)
{
    const Count total = fold_pieces(teams, teams.member(), FOLD_SUM, Count{0}, counts, teams.pieces);
    if (threadIdx.x == 0)
        *sum = total;
}

__device__ __forceinline__ void select_element(const SelectJob &job, int64_t rank, int64_t position)
{
    if (job.action == TT_FIND_KEPT)
        return tt_write_coordinates(&job, rank, position);
    const int width = width_of(job.loop.operands[TT_MASKED_OPERAND].dtype);
    char *packed = job.packed + rank * width, *masked = element_of(job.loop, TT_MASKED_OPERAND, position);
    move_element(job.action == TT_PACK ? packed : masked, job.action == TT_PACK ? masked : packed, width);
}

__global__ void __launch_bounds__(THREADS)
    select_pieces(BY_VALUE SelectJob job, BY_VALUE Teams teams, const Count *counts)
{
    const Member me = teams.member();
    Count carry = fold_pieces(teams, me, FOLD_SUM, Count{0}, counts, (int)blockIdx.y);
    for (int64_t done = 0; done < teams.piece_length; done += me.team_size * RUN) {
        const int64_t first = me.begin + done + me.rank * RUN;
        unsigned kept = 0;
        for (int i = 0; i < RUN && first + i < me.end; i++)
            kept |= (unsigned)is_kept(job.loop, first + i) << i;
        int64_t rank = scan_team(me, FOLD_SUM, Count{__popc(kept)}, carry).value;
        for (; kept != 0 && rank < job.count; kept &= kept - 1)
            select_element(job, rank++, first + __ffs((int)kept) - 1);
    }
}

} // namespace

Status run_select(int gpu, const SelectJob *job)
{
    Call call(gpu);
    const Teams teams = Teams::plan({1, job->loop.numel, 1}, RUN, true);
    Count *counts = nullptr;
    if (teams.pieces > 1) {
        counts = call.scratch<Count>(teams.pieces);
        call.launch(count_pieces, teams.blocks(), job->loop, teams, counts);
    }
    if (job->action != TT_COUNT_KEPT) {
        call.launch(select_pieces, teams.blocks(), *job, teams, counts);
        return call.status;
    }
    Count *sum = reinterpret_cast<Count *>(call.open_mailbox());
    if (teams.pieces > 1)
        call.launch(add_counts, dim3(1), teams, counts, sum);
    else
        call.launch(count_pieces, dim3(1), job->loop, teams, sum);
    *job->kept = call.read_mailbox();
    return call.status;
}
