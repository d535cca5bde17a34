/* The Mersenne Twister behind torch's, NumPy's and Python's random numbers, and the grader's hold on it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TT_TWISTER_WORDS = 624 };

/* Starts zeroed, apart from `stream`. */
typedef struct {
    uint32_t stream; /* Added to tt_chance.seed, so that unseeded generators differ. torch's CPU one has 0. */
    uint32_t words[TT_TWISTER_WORDS];
    int next;
    uint64_t seed;         /* The latest one. */
    uint64_t round;        /* The tt_chance.round in which it was seeded. */
    bool program_seeded;   /* The program chose that seed. */
    bool is_programs_own;  /* The program made it, so a seed that it chose lasts into later rounds. */
    bool has_spare_normal; /* Normal numbers come in pairs; seeding forgets the second. */
    double spare_normal;
} Twister;

typedef struct {
    uint64_t seed;  /* Where a generator starts that the program has not seeded. */
    uint64_t remap; /* Mixed into the seeds that the program chooses; 0 leaves them alone. */
    uint64_t round;
    bool drew_unseeded, drew_seeded; /* What the program has done in this round. */
} Chance;

extern Chance tt_chance; /* Only the runtime writes to it. */

/* Begins a new round, in which every generator counts as unseeded. Costs nothing until one draws. */
void tt_chance_restart(uint64_t seed, uint64_t remap);

/* The program's own seeding: from the seed's low 32 bits, or from a key as Python's random module does. */
void tt_twister_seed(Twister *twister, uint64_t seed);
void tt_twister_seed_key(Twister *twister, const uint32_t *key, size_t length);

/* Call once before each operation that draws. */
void tt_twister_begin(Twister *twister);
uint32_t tt_twister_next(Twister *twister);
void tt_twister_fill(Twister *twister, uint32_t *out, size_t count);

/* Scrambles two numbers into one. */
uint64_t tt_mix(uint64_t a, uint64_t b);
