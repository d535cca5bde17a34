/* PCG64, seeded as NumPy's SeedSequence does it. */
#include "bindings/numpy/pcg.h"

#include <math.h>

typedef unsigned __int128 Wide;

static uint64_t next_bits(Pcg *pcg)
{
    pcg->state = pcg->state * ((Wide)0x2360ED051FC65DA4 << 64 | 0x4385DF649FCCF645) + pcg->increment;
    const uint64_t folded = (uint64_t)(pcg->state >> 64) ^ (uint64_t)pcg->state;
    const unsigned turn = (unsigned)(pcg->state >> 122);
    return folded >> turn | folded << (-turn & 63);
}

static uint32_t hashed(uint32_t word, uint32_t *key, uint32_t multiplier)
{
    word ^= *key;
    word *= *key *= multiplier;
    return word ^ word >> 16;
}

void pcg_seed(Pcg *pcg, uint64_t seed)
{
    enum { POOL = 4 };
    const uint32_t mixing = 0x931e8875, spreading = 0x58f38ded;
    uint32_t pool[POOL] = {(uint32_t)seed, (uint32_t)(seed >> 32)}, key = 0x43b0d7e5;
    for (int i = 0; i < POOL; i++)
        pool[i] = hashed(pool[i], &key, mixing);
    for (int from = 0; from < POOL; from++) {
        for (int to = 0; to < POOL; to++) {
            if (to == from)
                continue;
            const uint32_t mixed = 0xca01f9dd * pool[to] - 0x4973f715 * hashed(pool[from], &key, mixing);
            pool[to] = mixed ^ mixed >> 16;
        }
    }
    Wide numbers[2] = {0};
    key = 0x8b51f9dd;
    for (int i = 0; i < 2 * POOL; i++) /* The high half of each comes first. */
        numbers[i / POOL] |= (Wide)hashed(pool[i % POOL], &key, spreading) << 32 * ((i + 2) % POOL);
    pcg->increment = numbers[1] << 1 | 1;
    pcg->state = pcg->increment + numbers[0];
    next_bits(pcg);
}

uint32_t pcg_word(Twister *of_pcg)
{
    Pcg *pcg = (Pcg *)of_pcg;
    pcg->has_half = !pcg->has_half;
    if (!pcg->has_half)
        return pcg->half;
    const uint64_t bits = next_bits(pcg);
    pcg->half = (uint32_t)(bits >> 32);
    return (uint32_t)bits;
}

double pcg_unit(Twister *of_pcg)
{
    return (double)(next_bits((Pcg *)of_pcg) >> 11) * 0x1p-53;
}

/* Lemire's method. */
uint64_t pcg_up_to(Twister *of_pcg, uint64_t last)
{
    const int width = last > UINT32_MAX ? 64 : 32;
    const Wide count = (Wide)last + 1, span = (Wide)1 << width;
    while (last > 0) {
        const Wide product = count * (width == 64 ? next_bits((Pcg *)of_pcg) : pcg_word(of_pcg));
        if (product % span >= span % count)
            return (uint64_t)(product >> width);
    }
    return 0;
}

/* Marsaglia and Tsang's ziggurat: layers of equal area under the bell, the first of which holds the tail. */
enum { LAYERS = 256 };
static const long double tail_start = 3.6541528853610087963519472518L;

typedef struct {
    double width, height, safe_width;
} Layer;

static const Layer *ziggurat(void)
{
    static Layer layers[LAYERS];
    if (layers[0].height)
        return layers;
    long double x = tail_start, height = expl(-x * x / 2);
    const long double area = x * height + sqrtl(M_PIl / 2) * erfcl(x / sqrtl(2));
    layers[0] = (Layer){(double)(area / height), 1, (double)x};
    for (int i = LAYERS - 1; i > 0; i--) {
        layers[i] = (Layer){(double)x, (double)height};
        height += area / x;
        x = i > 1 ? sqrtl(-2 * logl(height)) : 0;
        layers[i].safe_width = (double)x;
    }
    return layers;
}

static double draw_from_tail(Twister *of_pcg)
{
    for (;;) {
        const double beyond = -log1p(-pcg_unit(of_pcg)) / (double)tail_start;
        if (-2 * log1p(-pcg_unit(of_pcg)) > beyond * beyond)
            return (double)tail_start + beyond;
    }
}

double pcg_normal(Twister *of_pcg)
{
    for (const Layer *layers = ziggurat();;) {
        const uint64_t bits = next_bits((Pcg *)of_pcg), share = bits >> 9 & ((1ULL << 52) - 1);
        const Layer *layer = &layers[bits % LAYERS];
        const double x = (double)share * 0x1p-52 * layer->width;
        if (x >= layer->safe_width && layer == layers)
            return (share >> 8 & 1 ? -1 : 1) * draw_from_tail(of_pcg);
        if (x < layer->safe_width ||
            (layer[-1].height - layer->height) * pcg_unit(of_pcg) + layer->height < exp(-x * x / 2))
            return bits >> 8 & 1 ? -x : x;
    }
}
