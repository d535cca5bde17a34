/* torch.Generator, and the functions that seed the default ones. */
#include <string.h>

#include "bindings/objects.h"
#include "bindings/registry.h"
#include "engine/create/draws.h"
#include "engine/create/random.h"

typedef struct {
    Counted header;
    Device device;
    bool is_default;
    Twister own[]; /* One, unless it stands for the device's. */
} Generator;

static Generator default_generators[] = {
    {PY_STATIC_OBJECT(&py_generator_type), TT_CPU, true},
    {PY_STATIC_OBJECT(&py_generator_type), TT_CUDA, true},
};

static Generator *default_generator(Device device)
{
    return &default_generators[device != TT_CPU];
}

static Twister *twister_of(Generator *generator)
{
    return generator->is_default ? tt_device_twister(generator->device) : generator->own;
}

Twister *py_as_twister(Value value)
{
    return py_is_exactly(value, &py_generator_type) ? twister_of(value.object) : NULL;
}

void expect_generator_on(Value generator, Device device)
{
    const bool on_cpu = device == TT_CPU;
    if ((((const Generator *)generator.object)->device == TT_CPU) != on_cpu)
        tt_raise(TT_RUNTIME_ERROR, "Expected a '%s' device type for generator but found '%s'",
                 on_cpu ? "cpu" : "cuda", on_cpu ? "cuda" : "cpu");
}

static Value seed_generator(Generator *generator, uint64_t seed)
{
    tt_seed_for_device(twister_of(generator), seed, generator->device);
    return py_pooled(py_object(generator));
}

static uint64_t read_seed(Value value)
{
    uint64_t seed;
    return py_is_exactly(value, &py_int_type) && py_int_to_unsigned(value, &seed)
               ? seed
               : (uint64_t)torch_integer(value);
}

/* A seed that the program did not choose. It follows from the run's own, so that a run can be repeated. */
static Value seed_by_chance(Generator *generator)
{
    static Twister source = {.stream = 0x53454544};
    tt_twister_begin(&source);
    const uint64_t seed = tt_draw_64_bits(&source);
    seed_generator(generator, seed);
    twister_of(generator)->program_seeded = false;
    return py_int_from_unsigned(seed);
}

static Value initial_seed(Generator *generator)
{
    Twister *twister = twister_of(generator);
    if (twister->round != tt_chance.round)
        tt_twister_begin(twister);
    return py_int_from_unsigned(twister->seed);
}

static Value bind_generator(const Arg *arg)
{
    const uint64_t pytorch_default_seed = 67280421310721;
    Generator *generator = py_new(&py_generator_type, sizeof(Generator) + sizeof(Twister), NULL);
    generator->device = arg[0].integer ? (Device)arg[0].integer : TT_CPU;
    twister_of(generator)->is_programs_own = true;
    return seed_generator(generator, pytorch_default_seed);
}

static Value construct_generator(Type *type, const Call *call)
{
    static const Binding overloads[] = {{"Generator(Device? device=None)", bind_generator}, {0}};
    static Native *constructor;
    return call_constructor(&constructor, overloads, call);
}

static Value bind_own_manual_seed(const Arg *arg)
{
    enum { SELF, SEED };
    if (!is_torch_int(arg[SEED].value) || py_as_tensor(arg[SEED].value))
        tt_raise(TT_RUNTIME_ERROR, "manual_seed expected a long, but got %s", py_type_name(arg[SEED].value));
    return seed_generator(arg[SELF].value.object, read_seed(arg[SEED].value));
}

static Value bind_own_seed(const Arg *arg)
{
    return seed_by_chance(arg[0].value.object);
}

static Value bind_own_initial_seed(const Arg *arg)
{
    return initial_seed(arg[0].value.object);
}

/* The bytes of get_rng_state, as PyTorch lays them out. */
typedef struct {
    uint64_t seed;
    int32_t left, is_seeded;
    uint64_t next, words[TT_TWISTER_WORDS];
    double unused, spare_normal, also_unused;
    int32_t has_spare_normal, padding[3];
} SavedState;

static Twister *twister_to_save(Generator *generator)
{
    if (generator->device != TT_CPU)
        tt_unsupported("the state of a GPU's random numbers");
    initial_seed(generator);
    return twister_of(generator);
}

static Value state_of(Generator *generator)
{
    const Twister *twister = twister_to_save(generator);
    SavedState state = {twister->seed,
                        TT_TWISTER_WORDS + 1 - twister->next,
                        true,
                        (uint64_t)twister->next % TT_TWISTER_WORDS,
                        .spare_normal = twister->has_spare_normal ? twister->spare_normal : 0,
                        .has_spare_normal = twister->has_spare_normal};
    for (int i = 0; i < TT_TWISTER_WORDS; i++)
        state.words[i] = twister->words[i];
    Tensor *bytes = tt_allocate(TT_INTS(sizeof state), TT_UINT8, TT_CPU);
    memcpy(tt_data(bytes), &state, sizeof state);
    return py_tensor(bytes);
}

static void restore_state(Generator *generator, Tensor *bytes)
{
    Twister *twister = twister_to_save(generator);
    SavedState state;
    if (bytes->dtype != TT_UINT8 || bytes->device != TT_CPU)
        tt_raise(TT_TYPE_ERROR, "RNG state must be a torch.ByteTensor");
    if (bytes->numel != sizeof state)
        tt_raise(TT_RUNTIME_ERROR,
                 "Expected a CPUGeneratorImplState of size %zu but found the input RNG state size to be %ld",
                 sizeof state, bytes->numel);
    memcpy(&state, tt_data(tt_on_host(bytes, TT_UINT8)), sizeof state);
    if (!state.is_seeded || state.left < 1 || state.left > TT_TWISTER_WORDS)
        tt_raise(TT_RUNTIME_ERROR, "Invalid mt19937 state");
    for (int i = 0; i < TT_TWISTER_WORDS; i++)
        twister->words[i] = (uint32_t)state.words[i];
    twister->seed = state.seed;
    twister->next = TT_TWISTER_WORDS + 1 - state.left;
    twister->has_spare_normal = state.has_spare_normal;
    twister->spare_normal = state.spare_normal;
}

static Value bind_get_state(const Arg *arg)
{
    return state_of(arg[0].value.object);
}

static Value bind_set_state(const Arg *arg)
{
    restore_state(arg[0].value.object, arg[1].object);
    return py_pooled(arg[0].value);
}

static Value get_device(Value self)
{
    return py_device(((const Generator *)self.object)->device);
}

static void define_generator(Members *members)
{
    static const Binding methods[] = {
        {"manual_seed(Generator self, object seed, /)", bind_own_manual_seed, 0,
         "Restarts its numbers from a seed, and returns it."},
        {"get_state(Generator self)", bind_get_state, 0, "Where it stands, as a tensor of bytes."},
        {"set_state(Generator self, Tensor new_state)", bind_set_state, 0,
         "Goes back to what get_state gave."},
        {"seed(Generator self)", bind_own_seed, 0, "Restarts its numbers from a seed of its own choosing."},
        {"initial_seed(Generator self)", bind_own_initial_seed, 0, "The seed that it last started from."},
        {0},
    };
    static const Property properties[] = {{"device", get_device, NULL, "The device that it draws for."}, {0}};
    py_define_functions(members, methods, &torch_dialect);
    py_define_properties(members, properties);
}

Type py_generator_type = {PY_STATIC_TYPE,
                          .name = "torch._C.Generator",
                          .module = "torch._C",
                          .doc = "A stream of random numbers of its own.",
                          .define = define_generator,
                          .slots.construct = construct_generator};

/* torch's functions act on every device, and torch.cuda's on the GPU alone. A row's variant is its device. */

static Value bind_manual_seed(const Arg *arg)
{
    const uint64_t seed = read_seed(py_call(py_object(&py_int_type), PY_CALL(arg[0].value)));
    seed_generator(default_generator(TT_CUDA), seed);
    return py_variant(arg) == TT_CPU ? seed_generator(default_generator(TT_CPU), seed) : py_none();
}

static Value bind_seed(const Arg *arg)
{
    seed_by_chance(default_generator(TT_CUDA));
    return py_variant(arg) == TT_CPU ? seed_by_chance(default_generator(TT_CPU)) : py_none();
}

static Value bind_initial_seed(const Arg *arg)
{
    tt_expect_device((Device)py_variant(arg));
    return initial_seed(default_generator((Device)py_variant(arg)));
}

static Value bind_get_rng_state(const Arg *arg)
{
    return state_of(default_generator(TT_CPU));
}

static Value bind_set_rng_state(const Arg *arg)
{
    restore_state(default_generator(TT_CPU), arg[0].object);
    return py_none();
}

static void define_random_module(Members *members)
{
    static const Binding functions[] = {
        {"manual_seed(object seed)", bind_manual_seed, 0,
         "Restarts the random numbers from a seed, so that they repeat.", TT_CPU},
        {"get_rng_state()", bind_get_rng_state, 0, "Where the random numbers stand, as a tensor of bytes."},
        {"set_rng_state(Tensor new_state)", bind_set_rng_state, 0, "Goes back to what get_rng_state gave."},
        {"seed()", bind_seed, 0, "Restarts the random numbers from a seed of its own choosing.", TT_CPU},
        {"initial_seed()", bind_initial_seed, 0, "The seed that the random numbers last started from.",
         TT_CPU},
        {0},
    };
    torch_define_functions(members, functions);
    py_define(members, "default_generator", py_object(default_generator(TT_CPU)));
}

void define_seeding(Members *torch)
{
    static Module random_module = {PY_STATIC_MODULE, .name = "torch.random", .define = define_random_module};
    define_random_module(torch);
    py_define(torch, "random", py_object(&random_module));
    py_define(torch, "Generator", py_object(&py_generator_type));
}

void define_gpu_seeding(Members *cuda)
{
    static const Binding functions[] = {
        {"manual_seed(object seed)", bind_manual_seed, 0, "Seeds the GPU's random numbers.", TT_CUDA},
        {"manual_seed_all(object seed)", bind_manual_seed, 0, "Seeds every GPU's random numbers.", TT_CUDA},
        {"seed()", bind_seed, 0, "Seeds the GPU with a number of its own choosing.", TT_CUDA},
        {"seed_all()", bind_seed, 0, "Seeds every GPU with a number of its own choosing.", TT_CUDA},
        {"initial_seed()", bind_initial_seed, 0, "The seed that the GPU last started from.", TT_CUDA},
        {0},
    };
    torch_define_functions(cuda, functions);
}
