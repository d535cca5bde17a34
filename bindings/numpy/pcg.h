/* The stream behind numpy.random.default_rng, number for number. Nothing here raises. */
#pragma once

#include "runtime/chance.h"

/* The Twister draws nothing but a missing seed: it is how the grader learns of the stream. It comes first, so
 * that the functions below can stand where the legacy ones do. */
typedef struct {
    Twister twister;
    unsigned __int128 state, increment;
    bool has_half; /* 32 bits are half of a draw, and the other half is kept. */
    uint32_t half;
} Pcg;

void pcg_seed(Pcg *pcg, uint64_t seed);

/* Each of these takes the `twister` of a Pcg. */
uint32_t pcg_word(Twister *of_pcg);
double pcg_unit(Twister *of_pcg);
double pcg_normal(Twister *of_pcg);
uint64_t pcg_up_to(Twister *of_pcg, uint64_t last); /* From 0 to `last`, both included. */
