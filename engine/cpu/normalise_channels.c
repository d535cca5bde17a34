#include "engine/cpu/normalise_channels.h"

#include "engine/cpu/lanes.h"

enum { MOST_SLICES = 16, SMALLEST_SLICE = 1 << 15, FEWEST_SAMPLES = 16 };

static int64_t element_count(const ChannelsJob *job)
{
    return job->samples * job->channels * job->pixels;
}

int64_t tt_cpu_channel_slices(const ChannelsJob *job)
{
    /* Each slice has sums for every channel, which must not outweigh its elements. */
    const int64_t most = tt_least(MOST_SLICES, pieces_of(job->samples * job->pixels, FEWEST_SAMPLES));
    return tt_least(most, pieces_of(element_count(job), SMALLEST_SLICE));
}

static int64_t first_run(const ChannelsJob *job, int64_t slice)
{
    return slice * (element_count(job) / tt_cpu_channel_run(job)) / tt_cpu_channel_slices(job);
}

INLINED void sum_across_channels(const ChannelsJob *job, int64_t sample, double *restrict sums)
{
    const int64_t count = job->channels;
    const float *x = job->x + sample * count, *gradient = job->gradient + sample * count;
#pragma omp simd
    for (int64_t i = 0; i < count; i++) {
        sums[i] += gradient[i];
        sums[count + i] += gradient[i] * (x[i] - job->centres[i]);
    }
}

INLINED void sum_along_pixels(const ChannelsJob *job, int64_t run, double *sums)
{
    const int64_t count = job->pixels, channel = run % job->channels;
    const float *x = job->x + run * count, *gradient = job->gradient + run * count;
    const float centre = job->centres[channel];
    double gradients = 0, products = 0;
#pragma omp simd reduction(+ : gradients, products)
    for (int64_t i = 0; i < count; i++) {
        gradients += gradient[i];
        products += gradient[i] * (x[i] - centre);
    }
    sums[channel] += gradients;
    sums[job->channels + channel] += products;
}

TT_VECTORISED static Status sum_slices(const void *context, int64_t begin, int64_t end)
{
    const ChannelsJob *job = context;
    for (int64_t slice = begin; slice < end; slice++) {
        double *sums = job->sums + slice * 2 * job->channels;
        for (int64_t run = first_run(job, slice), stop = first_run(job, slice + 1); run < stop; run++) {
            if (job->pixels > 1)
                sum_along_pixels(job, run, sums);
            else
                sum_across_channels(job, run, sums);
        }
    }
    return TT_OK;
}

/* `step` is 1 where each element is of the next channel, and otherwise 0. */
INLINED void write_run(ChannelsJob job, int64_t run, int step)
{
    const int64_t count = tt_cpu_channel_run(&job), start = run * count,
                  first = step ? 0 : run % job.channels;
#pragma omp simd
    for (int64_t i = 0; i < count; i++) {
        const int64_t channel = first + i * step;
        const float along = (job.x[start + i] - job.centres[channel]) * job.slopes[channel];
        job.output[start + i] =
            (job.gradient[start + i] - job.levels[channel] - along) * job.factors[channel];
    }
}

TT_VECTORISED static Status write_slices(const void *context, int64_t begin, int64_t end)
{
    const ChannelsJob *job = context;
    for (int64_t run = first_run(job, begin), stop = first_run(job, end); run < stop; run++) {
        if (job->pixels > 1)
            write_run(*job, run, 0);
        else
            write_run(*job, run, 1);
    }
    return TT_OK;
}

void tt_cpu_sum_channels(const ChannelsJob *job)
{
    share_out(tt_cpu_channel_slices(job), 2 * element_count(job), sum_slices, job);
}

void tt_cpu_write_channel_gradients(const ChannelsJob *job)
{
    share_out(tt_cpu_channel_slices(job), 2 * element_count(job), write_slices, job);
}
