/* The gradients of batch normalisation in float32, in two passes over the CPU's memory.
 * Other dtypes, layouts and devices put them together from the common families. */
#pragma once

#include "engine/cpu/cpu.h"

typedef struct {
    /* Of `x`, `gradient` and `output`, which are contiguous. */
    int64_t samples, channels, pixels;
    const float *x, *gradient;
    const float *centres; /* [channels] */

    /* [tt_cpu_channel_slices][2][channels]. The first pass adds gradient, and gradient * (x - centre). */
    double *sums;

    /* The second writes (gradient - level - (x - centre) * slope) * factor. */
    const float *levels, *slopes, *factors; /* [channels] */
    float *output;
} ChannelsJob;

/* A vector runs along a channel's pixels, or across the channels if each has only one. */
static inline int64_t tt_cpu_channel_run(const ChannelsJob *job)
{
    return job->pixels > 1 ? job->pixels : job->channels;
}

/* Into how many parts the work is cut. It depends on the sizes alone, so threads change no sum. */
int64_t tt_cpu_channel_slices(const ChannelsJob *job);

void tt_cpu_sum_channels(const ChannelsJob *job);
void tt_cpu_write_channel_gradients(const ChannelsJob *job);
