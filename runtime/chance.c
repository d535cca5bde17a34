#include "runtime/chance.h"

#include <string.h>

#include "runtime/budget.h"
#include "runtime/vectorised.h"

enum { WORDS = TT_TWISTER_WORDS, SHIFT = 397, KNOWN_STARTS = 509, SEEDING_WORK = 3000 };

Chance tt_chance = {.round = 1};

void tt_chance_restart(uint64_t seed, uint64_t remap)
{
    tt_chance = (Chance){.seed = seed, .remap = remap, .round = tt_chance.round + 1};
}

uint64_t tt_mix(uint64_t a, uint64_t b)
{
    uint64_t x = a * 0x9e3779b97f4a7c15U + b + 1;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31);
}

static uint32_t folded(uint32_t word)
{
    return word ^ (word >> 30);
}

static void spread_seed(uint32_t *words, uint32_t seed)
{
    uint32_t word = words[0] = seed;
    for (uint32_t i = 1; i < WORDS; i++)
        word = words[i] = 1812433253U * folded(word) + i;
}

static void note_start(Twister *twister, uint64_t seed, bool program_seeded)
{
    tt_owe(SEEDING_WORK);
    twister->next = WORDS;
    twister->seed = seed;
    twister->round = tt_chance.round;
    twister->program_seeded = program_seeded;
    twister->has_spare_normal = false;
}

static uint64_t remapped(uint64_t seed)
{
    return tt_chance.remap ? tt_mix(seed, tt_chance.remap) : seed;
}

void tt_twister_seed(Twister *twister, uint64_t seed)
{
    spread_seed(twister->words, (uint32_t)remapped(seed));
    note_start(twister, seed, true);
}

static size_t next_key_position(uint32_t *words, size_t i)
{
    if (i + 1 < WORDS)
        return i + 1;
    words[0] = words[WORDS - 1];
    return 1;
}

void tt_twister_seed_key(Twister *twister, const uint32_t *key, size_t length)
{
    tt_twister_seed(twister, 19650218);
    uint32_t *words = twister->words;
    size_t i = 1;
    for (size_t k = 0; k < (length > WORDS ? length : WORDS); k++, i = next_key_position(words, i))
        words[i] = (words[i] ^ (folded(words[i - 1]) * 1664525U)) + key[k % length] + (uint32_t)(k % length);
    for (size_t k = 1; k < WORDS; k++, i = next_key_position(words, i))
        words[i] = (words[i] ^ (folded(words[i - 1]) * 1566083941U)) - (uint32_t)i;
    words[0] = 0x80000000U;
}

static inline uint32_t twisted(uint32_t word, uint32_t following, uint32_t distant)
{
    const uint32_t joined = (word & 0x80000000U) | (following & 0x7fffffffU);
    return distant ^ (joined >> 1) ^ (-(joined & 1U) & 0x9908b0dfU);
}

static inline void twist(uint32_t *words)
{
    for (int i = 0; i < WORDS - SHIFT; i++)
        words[i] = twisted(words[i], words[i + 1], words[i + SHIFT]);
    for (int i = WORDS - SHIFT; i < WORDS - 1; i++)
        words[i] = twisted(words[i], words[i + 1], words[i + SHIFT - WORDS]);
    words[WORDS - 1] = twisted(words[WORDS - 1], words[0], words[SHIFT - 1]);
}

static inline void refill_if_spent(Twister *twister)
{
    if (twister->next < WORDS)
        return;
    twist(twister->words);
    twister->next = 0;
}

/* Seeding costs more than the rest of a graded case, and a grader comes back to the same few seeds for every
 * student. */
static void start_unseeded(Twister *twister, uint64_t seed)
{
    static struct {
        bool is_known;
        uint32_t seed, words[WORDS];
    } starts[KNOWN_STARTS];
    __typeof__(*starts) *known = &starts[(uint32_t)seed % KNOWN_STARTS];
    if (known->is_known && known->seed != (uint32_t)seed) /* Or two seeds would keep evicting each other. */
        known = &starts[(uint32_t)seed / KNOWN_STARTS % KNOWN_STARTS];
    if (!known->is_known || known->seed != (uint32_t)seed) {
        spread_seed(known->words, known->seed = (uint32_t)seed);
        twist(known->words);
        known->is_known = true;
    }
    memcpy(twister->words, known->words, sizeof known->words);
    note_start(twister, seed, false);
    twister->next = 0;
}

void tt_twister_begin(Twister *twister)
{
    if (twister->round != tt_chance.round && !(twister->is_programs_own && twister->program_seeded))
        start_unseeded(twister, tt_chance.seed + twister->stream);
    if (twister->program_seeded)
        tt_chance.drew_seeded = true;
    else
        tt_chance.drew_unseeded = true;
}

static inline uint32_t tempered(uint32_t word)
{
    word ^= word >> 11;
    word ^= (word << 7) & 0x9d2c5680U;
    word ^= (word << 15) & 0xefc60000U;
    return word ^ (word >> 18);
}

uint32_t tt_twister_next(Twister *twister)
{
    refill_if_spent(twister);
    return tempered(twister->words[twister->next++]);
}

TT_VECTORISED __attribute__((flatten)) void tt_twister_fill(Twister *twister, uint32_t *restrict out,
                                                            size_t count)
{
    while (count > 0) {
        refill_if_spent(twister);
        const size_t ready = (size_t)(WORDS - twister->next), taken = count < ready ? count : ready;
        const uint32_t *words = twister->words + twister->next;
        for (size_t i = 0; i < taken; i++)
            out[i] = tempered(words[i]);
        twister->next += (int)taken;
        out += taken;
        count -= taken;
    }
}
