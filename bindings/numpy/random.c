/* numpy.random's streams, number for number: the module's own, RandomState's and default_rng's. */
#include <math.h>
#include <string.h>

#include "bindings/numpy/internal.h"
#include "bindings/numpy/pcg.h"
#include "engine/reduce/ordering.h"
#include "runtime/chance.h"

enum { COST_OF_DRAW = 20 };

/* The same samplers serve both kinds of stream. This tells that a twister is a Pcg's. */
static bool is_modern(const Twister *twister)
{
    return twister->stream & 1;
}

static uint32_t draw_word(Twister *twister)
{
    return is_modern(twister) ? pcg_word(twister) : tt_twister_next(twister);
}

static double draw_unit(Twister *twister)
{
    if (is_modern(twister))
        return pcg_unit(twister);
    const uint32_t high = tt_twister_next(twister) >> 5, low = tt_twister_next(twister) >> 6;
    return (high * 0x1p26 + low) * 0x1p-53;
}

/* The legacy streams use Marsaglia's polar method. */
static double draw_normal(Twister *twister)
{
    if (is_modern(twister))
        return pcg_normal(twister);
    twister->has_spare_normal = !twister->has_spare_normal;
    if (!twister->has_spare_normal)
        return twister->spare_normal;
    double x, y, square;
    do {
        x = 2 * draw_unit(twister) - 1;
        y = 2 * draw_unit(twister) - 1;
        square = x * x + y * y;
    } while (square >= 1 || square == 0);
    const double factor = sqrt(-2 * log(square) / square);
    twister->spare_normal = factor * x;
    return factor * y;
}

static double draw_exponential(Twister *twister)
{
    return -log(1 - draw_unit(twister));
}

/* Hands out a word a few bits at a time, as NumPy does for its narrow dtypes. */
typedef struct {
    Twister *twister;
    int width, left;
    uint32_t word;
} Bits;

static uint64_t next_bits(Bits *bits)
{
    if (bits->left == 0) {
        bits->word = draw_word(bits->twister);
        bits->left = 32;
    }
    bits->left -= bits->width;
    return bits->word >> (32 - bits->width - bits->left);
}

/* From 0 to `last`, both included: draws that are too large are thrown away. */
static uint64_t draw_up_to(Bits *bits, uint64_t last)
{
    if (last == 0)
        return 0;
    for (const uint64_t mask = UINT64_MAX >> __builtin_clzll(last);;) {
        uint64_t drawn = next_bits(bits);
        if (last > UINT32_MAX)
            drawn = drawn << 32 | next_bits(bits);
        if ((drawn & mask) <= last)
            return drawn & mask;
    }
}

static Tensor *start_draws(Twister *twister, Ints sizes, DType dtype)
{
    Tensor *t = np_allocate(sizes.items ? sizes : TT_EMPTY_INTS, dtype, 'C');
    tt_charge_elements(COST_OF_DRAW * t->numel);
    tt_twister_begin(twister);
    return t;
}

static Tensor *reals(Twister *twister, Ints sizes, double (*draw)(Twister *))
{
    Tensor *t = start_draws(twister, sizes, TT_FLOAT64);
    double *items = (double *)tt_data(t);
    for (int64_t i = 0; i < t->numel; i++)
        items[i] = draw(twister);
    return t;
}

static Tensor *integers(Twister *twister, Ints sizes, int64_t low, int64_t last, DType dtype)
{
    Tensor *t = start_draws(twister, sizes, TT_INT64);
    Bits bits = {twister, dtype == TT_BOOL ? 1 : dtype >= TT_INT32 ? 32 : 8 * (int)tt_dtypes[dtype].size};
    int64_t *items = (int64_t *)tt_data(t);
    const uint64_t range = (uint64_t)last - (uint64_t)low;
    if (is_modern(twister) && bits.width < 32)
        tt_unsupported("numpy.random.Generator.integers of %s", np_dtype_name(dtype));
    for (int64_t i = 0; i < t->numel; i++)
        items[i] = (int64_t)((uint64_t)low +
                             (is_modern(twister) ? pcg_up_to(twister, range) : draw_up_to(&bits, range)));
    return np_cast(t, dtype);
}

static Tensor *shuffled_positions(Twister *twister, int64_t count)
{
    Tensor *t = start_draws(twister, TT_INTS(count > 0 ? count : 0), TT_INT64);
    int64_t *items = (int64_t *)tt_data(t);
    for (int64_t i = 0; i < count; i++)
        items[i] = i;
    for (int64_t i = count - 1; i > 0; i--) {
        const uint64_t other = draw_up_to(&(Bits){twister, 32}, (uint64_t)i);
        const int64_t moved = items[other];
        items[other] = items[i];
        items[i] = moved;
    }
    return t;
}

/* A Python number where no size was asked for. */
static Value drawn(Tensor *t, bool has_size)
{
    return has_size || t->ndim > 0 ? np_array(t) : py_scalar(tt_item(t));
}

static Value seed(Twister *twister, const Arg *arg)
{
    if (!py_given(arg[0])) /* The stream goes on, which is as unforeseeable as a fresh one. */
        return py_none();
    Tensor *key = np_as_array(arg[0].value, TT_NO_DTYPE);
    if (tt_is_floating(key->dtype))
        tt_raise(TT_TYPE_ERROR,
                 "Cannot cast scalar from dtype('float64') to dtype('int64') according to the rule "
                 "'safe'");
    if (key->ndim > 0)
        tt_unsupported("an array as NumPy's seed");
    if (tt_item(key).integer < 0 || tt_item(key).integer > UINT32_MAX)
        tt_raise(TT_VALUE_ERROR, "Seed must be between 0 and 2**32 - 1");
    tt_twister_seed(twister, (uint64_t)tt_item(key).integer);
    return py_none();
}

static Value draw_by_dimensions(Twister *twister, const Sequence *dimensions, double (*draw)(Twister *))
{
    Shape shape = {0};
    for (size_t i = 0; i < dimensions->count; i++) {
        tt_expect_few_dims(shape.count + 1);
        shape.items[shape.count++] = py_as_index(dimensions->items[i]);
    }
    return drawn(reals(twister, tt_ints(&shape), draw), false);
}

static Value unit_by_dimensions(Twister *twister, const Arg *arg)
{
    return draw_by_dimensions(twister, arg[0].value.object, draw_unit);
}

static Value normal_by_dimensions(Twister *twister, const Arg *arg)
{
    return draw_by_dimensions(twister, arg[0].value.object, draw_normal);
}

static Value unit(Twister *twister, const Arg *arg)
{
    return drawn(reals(twister, arg[0].ints, draw_unit), py_given(arg[0]));
}

static Value standard_normal(Twister *twister, const Arg *arg)
{
    return drawn(reals(twister, arg[0].ints, draw_normal), py_given(arg[0]));
}

/* offset + scale * draw */
static Value scaled(Twister *twister, Tensor *offset, Tensor *scale, Arg size, double (*draw)(Twister *))
{
    Tensor *parameters[] = {np_cast(offset, TT_FLOAT64), np_cast(scale, TT_FLOAT64)};
    const Shape shape = np_broadcast(parameters, 2, NULL);
    if (draw != draw_unit && np_any(tt_lt(parameters[1], tt_whole(0))))
        tt_raise(TT_VALUE_ERROR, "scale < 0");
    if (py_given(size) && !tt_is_expandable(tt_ints(&shape), size.ints))
        tt_raise(TT_VALUE_ERROR, "shape mismatch: objects cannot be broadcast to a single shape.");
    Tensor *t = reals(twister, py_given(size) ? size.ints : tt_ints(&shape), draw);
    return drawn(tt_add(parameters[0], tt_mul(parameters[1], t)), py_given(size));
}

static Value uniform(Twister *twister, const Arg *arg)
{
    Tensor *low = np_cast(arg[0].object, TT_FLOAT64);
    return scaled(twister, low, np_apply(MAP_sub, np_array(arg[1].object), np_array(low)), arg[2], draw_unit);
}

static Value normal(Twister *twister, const Arg *arg)
{
    return scaled(twister, arg[0].object, arg[1].object, arg[2], draw_normal);
}

static Value exponential(Twister *twister, const Arg *arg)
{
    return scaled(twister, np_number(tt_real(0), TT_FLOAT64), arg[0].object, arg[1], draw_exponential);
}

static int64_t read_bound(Tensor *bound)
{
    if (bound->ndim > 0)
        tt_unsupported("arrays as the bounds of numpy.random.randint");
    return tt_item(np_cast(bound, TT_INT64)).integer;
}

static Value randint(Twister *twister, const Arg *arg)
{
    enum { LOW, HIGH, SIZE, DTYPE };
    const DType dtype = (DType)arg[DTYPE].integer ?: TT_INT64;
    const int64_t low = py_given(arg[HIGH]) ? read_bound(arg[LOW].object) : 0;
    const int64_t high = read_bound(arg[py_given(arg[HIGH]) ? HIGH : LOW].object);
    if (tt_is_floating(dtype))
        tt_raise(TT_TYPE_ERROR, "Unsupported dtype dtype('%s') for randint", np_dtype_name(dtype));
    if (low >= high)
        tt_raise(TT_VALUE_ERROR, low == 0 ? "high <= 0" : "low >= high");
    const bool low_fits = tt_cast(tt_integer(low), dtype).integer == low;
    if (!low_fits || tt_cast(tt_integer(high - 1), dtype).integer != high - 1)
        tt_raise(TT_VALUE_ERROR, "%s is out of bounds for %s", low_fits ? "high" : "low",
                 np_dtype_name(dtype));
    Tensor *t = integers(twister, arg[SIZE].ints, low, high - 1, dtype);
    return !py_given(arg[SIZE]) && (is_modern(twister) || np_dtype_of_type(arg[DTYPE].value))
               ? np_result(t)
               : drawn(t, py_given(arg[SIZE]));
}

static Value permutation(Twister *twister, const Arg *arg)
{
    Tensor *t = arg[0].object;
    if (t->ndim == 0 && tt_is_floating(t->dtype))
        tt_raise(TT_INDEX_ERROR, "x must be an integer or at least 1-dimensional");
    return np_array(t->ndim ? np_take(t, shuffled_positions(twister, t->sizes[0]), 0)
                            : shuffled_positions(twister, tt_item(t).integer));
}

static Value shuffle(Twister *twister, const Arg *arg)
{
    const Value items = arg[0].value;
    if (py_as_tensor(items))
        tt_unsupported("numpy.random.shuffle of a tensor, which repeats rows");
    const int64_t length = py_length(items);
    if (py_as_array(items))
        np_expect_writable(items.object, "array");
    Tensor *order = shuffled_positions(twister, length);
    if (py_as_array(items)) {
        np_set_item(items, py_ellipsis(), np_array(np_take(items.object, order, 0)));
        return py_none();
    }
    const Value before = py_object(py_collect(items));
    for (int64_t i = 0; i < order->numel; i++)
        py_set_item(items, py_int(i), py_get_item(before, py_int(((const int64_t *)tt_data(order))[i])));
    return py_none();
}

static Tensor *read_probabilities(Tensor *given, int64_t count)
{
    Tensor *p = np_copy(given, TT_FLOAT64, 'C');
    if (p->ndim != 1)
        tt_raise(TT_VALUE_ERROR, "'p' must be 1-dimensional");
    if (p->numel != count)
        tt_raise(TT_VALUE_ERROR, "'a' and 'p' must have same size");
    const double total = tt_item(np_sum(p, TT_NO_INTS, false, TT_NO_DTYPE)).real;
    if (isnan(total))
        tt_raise(TT_VALUE_ERROR, "probabilities contain NaN");
    if (count > 0 && tt_item(tt_min(p)).real < 0)
        tt_raise(TT_VALUE_ERROR, "probabilities are not non-negative");
    if (fabs(total - 1) > sqrt(given->dtype == TT_FLOAT32 ? 0x1p-23 : 0x1p-52))
        tt_raise(TT_VALUE_ERROR, "probabilities do not sum to 1");
    return p;
}

static Tensor *weighted_positions(Twister *twister, Tensor *p, int64_t count)
{
    Tensor *running = tt_cumsum(p, 0, TT_NO_DTYPE);
    return tt_searchsorted(tt_div(running, tt_select(running, 0, -1)),
                           reals(twister, TT_INTS(count), draw_unit), true, NULL);
}

/* Draws as many as are missing, keeps the new ones, and goes on without those. Changes p. */
static Tensor *distinct_positions(Twister *twister, Tensor *p, int64_t count)
{
    if (tt_item(tt_count_nonzero(p, TT_NO_INTS)).integer < count)
        tt_raise(TT_VALUE_ERROR, "Fewer non-zero entries in p than size");
    Tensor *t = np_allocate(TT_INTS(count), TT_INT64, 'C');
    double *weights = (double *)tt_data(p);
    const PoolMark mark = tt_pool_mark();
    for (int64_t found = 0; found < count; tt_pool_release(mark)) {
        const Tensor *batch = weighted_positions(twister, p, count - found);
        for (int64_t i = 0; i < batch->numel; i++) {
            const int64_t position = ((const int64_t *)tt_data(batch))[i];
            if (weights[position] > 0)
                ((int64_t *)tt_data(t))[found++] = position;
            weights[position] = 0;
        }
    }
    return t;
}

static Tensor *chosen_positions(Twister *twister, int64_t population, int64_t count, bool replace, Tensor *p)
{
    if (population <= 0 && count > 0)
        tt_raise(TT_VALUE_ERROR, "a must be greater than 0 unless no samples are taken");
    p = p ? read_probabilities(p, population) : NULL;
    if (replace)
        return p ? weighted_positions(twister, p, count)
                 : integers(twister, TT_INTS(count), 0, population > 0 ? population - 1 : 0, TT_INT64);
    if (count > population)
        tt_raise(TT_VALUE_ERROR, "Cannot take a larger sample than population when 'replace=False'");
    if (is_modern(twister) && !p)
        tt_unsupported("numpy.random.Generator.choice with replace=False");
    return p ? distinct_positions(twister, p, count)
             : tt_narrow(shuffled_positions(twister, population), 0, 0, count);
}

static Value choice(Twister *twister, const Arg *arg)
{
    enum { FROM, SIZE, REPLACE, P };
    Tensor *from = arg[FROM].object;
    if (from->ndim > 1 || (from->ndim == 0 && tt_is_floating(from->dtype)))
        tt_raise(TT_VALUE_ERROR, "a must be 1-dimensional%s", from->ndim ? "" : " or an integer");
    Tensor *positions = np_allocate(py_given(arg[SIZE]) ? arg[SIZE].ints : TT_EMPTY_INTS, TT_INT64, 'C');
    np_assign(np_flat(positions), chosen_positions(twister, from->ndim ? from->numel : tt_item(from).integer,
                                                   positions->numel, arg[REPLACE].flag, arg[P].object));
    return from->ndim ? np_result(np_take(from, positions, 0)) : drawn(positions, py_given(arg[SIZE]));
}

/* A row's variant is its Sampler. */
typedef Value (*Sampler)(Twister *twister, const Arg *arg);

static Value sample_shared(const Arg *arg)
{
    static Twister shared;
    return ((Sampler)py_variant(arg))(&shared, arg);
}

#define SAMPLER(signature, sampler, doc)                    \
    {                                                       \
        signature, sample_shared, 0, doc, (intptr_t)sampler \
    }

static const Binding samplers[] = {
    SAMPLER("seed(object seed=None)", seed, "Restarts NumPy's random numbers, but not PyTorch's."),
    SAMPLER("rand(*args)", unit_by_dimensions, "Uniform numbers from 0 up to 1. The sizes come one by one."),
    SAMPLER("randn(*args)", normal_by_dimensions, "Standard normal numbers. The sizes come one by one."),
    SAMPLER("random(Ints? size=None)", unit, "Uniform numbers from 0 up to 1."),
    SAMPLER("random_sample(Ints? size=None)", unit, "The same as random."),
    SAMPLER("standard_normal(Ints? size=None)", standard_normal,
            "Normal numbers with mean 0 and deviation 1."),
    SAMPLER("uniform(Array low=0.0, Array high=1.0, Ints? size=None)", uniform,
            "Uniform numbers in a range."),
    SAMPLER("normal(Array loc=0.0, Array scale=1.0, Ints? size=None)", normal, "Normal numbers."),
    SAMPLER("exponential(Array scale=1.0, Ints? size=None)", exponential, "Exponential numbers."),
    SAMPLER("randint(Array low, Array? high=None, Ints? size=None, DType? dtype=None)", randint,
            "Integers from low up to, but without, high."),
    SAMPLER("permutation(Array x)", permutation, "A shuffled copy, or the numbers below x shuffled."),
    SAMPLER("shuffle(object x)", shuffle, "Shuffles an array's rows, or a list, in place."),
    SAMPLER("choice(Array a, Ints? size=None, bool replace=True, Array? p=None)", choice,
            "Picks elements at random."),
    {0},
};

/* A RandomState, or a Generator. */
typedef struct {
    Counted header;
    Pcg pcg; /* A RandomState uses only its twister. */
} RandomState;

static Type state_type, generator_type;

static Value sample_state(const Arg *arg)
{
    if (!py_is_exactly(arg[0].value, &state_type) && !py_is_exactly(arg[0].value, &generator_type))
        tt_raise(TT_TYPE_ERROR, "expected a RandomState, not %s", py_type_name(arg[0].value));
    return ((Sampler)py_variant(arg))(&((RandomState *)arg[0].value.object)->pcg.twister, arg + 1);
}

/* The samplers again, with a self in front. A Generator has fewer, and calls one by another name. */
static void define_state(Members *members)
{
    const bool is_generator = py_members_owner(members) == &generator_type;
    for (const Binding *row = samplers; row->signature; row++) {
        const char *name = py_name_text(py_binding_name(row));
        if (is_generator && tt_is_among(name, "seed rand randn random_sample exponential"))
            continue;
        const char *signature =
            tt_format("%s(object self, %s", is_generator && strcmp(name, "randint") == 0 ? "integers" : name,
                      strchr(row->signature, '(') + 1);
        Binding *method = tt_alloc_permanent(sizeof(Binding) + strlen(signature) + 1);
        *method = (Binding){strcpy((char *)(method + 1), signature), sample_state, 0, row->doc, row->variant};
        py_define_function(members, py_binding_name(method), method, &numpy_dialect);
    }
}

static RandomState *new_state(const Type *type)
{
    /* Unseeded states must differ from each other, and be the same in every run. */
    static uint64_t round;
    static uint32_t made;
    made = round == tt_chance.round ? made + 1 : 1;
    round = tt_chance.round;
    RandomState *state = py_new(type, sizeof(RandomState), NULL);
    state->pcg.twister.stream = (uint32_t)tt_mix(made, 0) << 1 | (type == &generator_type);
    state->pcg.twister.is_programs_own = true;
    return state;
}

static Value construct_state(Type *type, const Call *call)
{
    const Value state = py_object(new_state(&state_type));
    py_call_method(state, PY_NAME("seed"), call);
    return state;
}

static Value bind_default_rng(const Arg *arg)
{
    RandomState *state = new_state(&generator_type);
    Twister *twister = &state->pcg.twister;
    if (!py_given(arg[0])) {
        tt_twister_begin(twister);
        pcg_seed(&state->pcg, tt_twister_next(twister));
        return py_object(state);
    }
    const Scalar seed = py_as_scalar(arg[0].value);
    if (seed.dtype != TT_INT64)
        tt_unsupported("a seed for default_rng that is not a small int");
    if (seed.integer < 0)
        tt_raise(TT_VALUE_ERROR, "expected non-negative integer");
    tt_twister_seed(twister, (uint64_t)seed.integer);
    pcg_seed(&state->pcg, tt_chance.remap ? tt_twister_next(twister) : (uint64_t)seed.integer);
    return py_object(state);
}

static Type generator_type = {
    PY_STATIC_TYPE,
    .name = "numpy.random._generator.Generator",
    .module = "numpy.random._generator",
    .doc = "A stream of random numbers, from default_rng.",
    .define = define_state,
};

static Type state_type = {
    PY_STATIC_TYPE,
    .name = "numpy.random.mtrand.RandomState",
    .module = "numpy.random.mtrand",
    .doc = "A stream of random numbers apart from numpy.random's own.",
    .define = define_state,
    .slots = {.construct = construct_state},
};

static void define_random(Members *random)
{
    static const Binding functions[] = {
        {"default_rng(object seed=None)", bind_default_rng, 0, "A new stream of random numbers."}, {0}};
    py_define_functions(random, functions, &numpy_dialect);
    py_define_functions(random, samplers, &numpy_dialect);
    py_define(random, "RandomState", py_object(&state_type));
}

Module np_random_module = {PY_STATIC_MODULE, .name = "numpy.random", .define = define_random};
