/* Random numbers in host memory, drawn as PyTorch's CPU kernels draw them. Nothing here raises. */
#pragma once

#include "engine/dtype.h"
#include "runtime/chance.h"

enum { TT_NORMAL_GROUP = 16 };

/* A run of adjacent elements to fill. */
typedef struct {
    char *data;
    int64_t count;
    DType dtype;
    DType drawn_as; /* The dtype that decides how many bits a draw takes. */
    Twister *twister;
} Draws;

uint64_t tt_draw_64_bits(Twister *twister);
/* In [0, 1): 53 bits for float64, and 24 for any other dtype. */
double tt_draw_unit(Twister *twister, DType drawn_as);

void tt_draw_uniform(const Draws *draws, double from, double to);
/* PyTorch's two ways: a pair at a time, and in groups, for which there must be at least one group's worth. */
void tt_draw_normal_pairs(const Draws *draws, double mean, double deviation);
void tt_draw_normal_groups(const Draws *draws, double mean, double deviation);
void tt_draw_exponential(const Draws *draws, double rate);
/* Each element's probability is `step` doubles after the last one's. */
void tt_draw_bernoulli(const Draws *draws, const double *probabilities, int64_t step);
/* from + bits % range, where a range of 0 stands for 2^64. It takes 64 bits if drawn as int64, else 32. */
void tt_draw_integers(const Draws *draws, int64_t from, uint64_t range);
void tt_shuffle(int64_t *items, int64_t count, Twister *twister);
