/* The way of every element-wise operation: its dtype, device and layout, its kernel, and its gradient. */
#include "engine/cpu/map.h"
#include "engine/autograd/autograd.h"
#include "engine/elementwise/rules.h"
#include "engine/grids.h"
#include "engine/iterator.h"
#include "engine/mismatches.h"
#include "engine/overlap.h"
#include "runtime/budget.h"

/* The `types` column, as flags beyond the rules. */
enum {
    NO_TYPES = 0,
    REALS = 1 << 8,
    INTEGERS = 1 << 9,
    GIVES_BOOL = 1 << 10,
    COSTLY = 1 << 11,
    NUMBERS = REALS | INTEGERS,
    LIBM = REALS | COSTLY,
    DIVISIONS = NUMBERS | COSTLY,
    TESTS = NUMBERS | GIVES_BOOL,
    REAL_TESTS = REALS | GIVES_BOOL,
};

enum { CALL_COST = 40, COSTLY_ELEMENT_COST = 4, LOOPING_ELEMENT_COST = 48 };

static const struct {
    uint16_t arity, traits;
} operations[MAP_OP_COUNT] = {
#define OPERATION(name, arity, types, formula, rules, ...) [MAP_##name] = {arity, (types) | (rules)},
#include "engine/elementwise/operations.def"
};

/* A lower rank of operand only counts if it is of a higher kind. */
static inline DType combine_ranks(DType higher, DType lower)
{
    return tt_kind(lower) > tt_kind(higher) ? lower : higher;
}

static inline DType joined(DType so_far, DType dtype)
{
    return !so_far || so_far == dtype ? dtype : tt_promote(so_far, dtype);
}

static inline DType result_type(Tensor *const *tensors, int count)
{
    DType dimensioned = TT_NO_DTYPE, zero_dim = TT_NO_DTYPE, number = TT_NO_DTYPE;
    for (int i = 0; i < count; i++) {
        const Tensor *t = tensors[i];
        if (!t)
            continue;
        if (t->ndim > 0)
            dimensioned = joined(dimensioned, t->dtype);
        else if (!t->is_number)
            zero_dim = joined(zero_dim, t->dtype);
        else
            number = joined(number, tt_is_floating(t->dtype) ? tt_settings.default_dtype : t->dtype);
    }
    return combine_ranks(dimensioned, combine_ranks(zero_dim, number));
}

DType tt_result_type(Tensor *const *tensors, int count)
{
    return result_type(tensors, count);
}

/* A 0-d CPU tensor goes to a kernel by value, so it mixes with any device. */
static inline bool is_host_scalar(const Tensor *t)
{
    return t->ndim == 0 && t->device == TT_CPU;
}

static inline Device common_device(Tensor *const *inputs, int count, bool in_place)
{
    Device device = TT_CPU;
    for (int i = count - 1; i >= 0; i--)
        device = inputs[i]->device == TT_CPU ? device : inputs[i]->device;
    for (int i = 0; device != TT_CPU && i < count; i++)
        if (inputs[i]->device != device && (!is_host_scalar(inputs[i]) || (in_place && i == 0)))
            tt_refuse_devices(device, inputs[i]->device);
    return device;
}

/* Everything that is settled before a result is made. */
typedef struct {
    Recipe recipe;
    int count; /* Of the kernel's inputs. */
    unsigned traits;
    DType result_dtype;
    Device device;
    Ints sizes;
    Shape broadcast;    /* Holds the sizes, if no input does. */
    bool all_row_major; /* The inputs' strides. */
    bool broadcasts;    /* An input that is not 0-d has other sizes. */
} Plan;

static inline bool has_row_major_strides(const Tensor *t)
{
    int64_t expected = 1;
    for (int dim = t->ndim - 1; dim >= 0; expected *= t->sizes[dim--])
        if (t->strides[dim] != expected)
            return false;
    return expected > 0; /* An empty tensor's dimensions may be reordered all the same. */
}

static inline bool has_sizes(const Tensor *t, Ints sizes)
{
    return tt_same_ints(tt_sizes(t), sizes);
}

static inline void plan_sizes(Plan *plan)
{
    plan->sizes = tt_sizes(plan->recipe.inputs[0]);
    plan->all_row_major = true;
    plan->broadcasts = false;
    for (int i = 0; i < plan->count; i++) {
        const Tensor *t = plan->recipe.inputs[i];
        if (plan->sizes.count == 0) {
            plan->sizes = tt_sizes(t);
        } else if (i > 0 && t->ndim > 0 && !has_sizes(t, plan->sizes)) {
            plan->broadcast = tt_broadcast_shapes(plan->sizes, tt_sizes(t));
            plan->sizes = tt_ints(&plan->broadcast);
            plan->broadcasts = true;
        }
        plan->all_row_major &= has_row_major_strides(t);
    }
}

static inline void choose_recipe(Map *map, Recipe *recipe)
{
    recipe->kernel = map->op;
    recipe->layout = operations[map->op].traits;
    for (int i = 0; i < TT_MAP_INPUTS; i++)
        recipe->inputs[i] = map->inputs[i];
    recipe->dtype = result_type(map->inputs, operations[map->op].arity);
    if (operations[map->op].traits & TO_FLOAT && !tt_is_floating(recipe->dtype))
        recipe->dtype = tt_settings.default_dtype;
    if (tt_special_cases[map->op])
        tt_special_cases[map->op](map, recipe);
}

static void expect_room_for_result(const Plan *plan, const Tensor *self)
{
    tt_expect_no_internal_overlap(self);
    /* masked_fill_ reads its value before it writes. */
    for (int i = 0; i < plan->count - (plan->recipe.kernel == MAP_masked_fill); i++)
        tt_expect_no_partial_overlap(self, plan->recipe.inputs[i]);
    if (!has_sizes(self, plan->sizes))
        tt_refuse_output_sizes(tt_sizes(self), plan->sizes);
    if (!tt_can_cast(plan->result_dtype, self->dtype))
        tt_refuse_cast(plan->result_dtype, self->dtype);
}

static inline void make_plan(Map *map, Plan *plan)
{
    Recipe *recipe = &plan->recipe;
    choose_recipe(map, recipe);

    plan->traits = operations[map->op].traits;
    plan->count = operations[recipe->kernel].arity;
    plan->result_dtype = plan->traits & GIVES_BOOL ? TT_BOOL : recipe->dtype;
    plan_sizes(plan);
    plan->device = common_device(recipe->inputs, plan->count, map->in_place);
    if (map->in_place)
        expect_room_for_result(plan, map->inputs[0]);

    const unsigned kernel_traits = operations[recipe->kernel].traits;
    const bool is_real = tt_is_floating(recipe->dtype);
    if (recipe->dtype == TT_BOOL && kernel_traits & NOT_BOOL)
        tt_refuse_dtype(map, recipe->dtype, plan->device);
    if (!is_real && kernel_traits & KEEPS_INTEGERS)
        recipe->kernel = MAP_copy;
    if (recipe->kernel != MAP_copy && !(kernel_traits & (is_real ? REALS : INTEGERS)))
        tt_refuse_dtype(map, recipe->dtype, plan->device);
}

static Tensor *allocate_after_inputs(const Plan *plan, DType dtype)
{
    const Recipe *recipe = &plan->recipe;
    const Tensor *inputs[TT_MAP_INPUTS];
    int count = 0;
    for (int i = 0; i < plan->count; i++) {
        const Tensor *t = recipe->inputs[i];
        /* PyTorch's CPU first copies an input of another dtype, and a copy has no gaps or repeats. */
        const bool is_copied = plan->device == TT_CPU && t->dtype != recipe->dtype && !tt_is_dense(t) &&
                               !(recipe->kernel == MAP_where && i == 0);
        if (!(t->is_number && recipe->layout & PLAIN_NUMBERS))
            inputs[count++] = is_copied ? tt_allocate_like(t, TT_BOOL, TT_CPU) : t;
    }
    return tt_allocate_following(plan->sizes, inputs, count, dtype, plan->device);
}

static inline Tensor *allocate_result(const Plan *plan, DType dtype)
{
    const Recipe *recipe = &plan->recipe;
    if (recipe->layout & RESULT_LIKE_INPUT && has_sizes(recipe->inputs[0], plan->sizes))
        return tt_allocate_like(recipe->inputs[0], dtype, plan->device);
    if (plan->all_row_major || plan->sizes.count < 2 || recipe->layout & CONTIGUOUS_RESULT)
        return tt_allocate(plan->sizes, dtype, plan->device);
    return allocate_after_inputs(plan, dtype);
}

static inline bool is_half(DType dtype)
{
    return dtype == TT_FLOAT16 || dtype == TT_BFLOAT16;
}

/* The way past the iterator. False if the operands are not simple enough for it. */
static inline bool run_small(const Plan *plan, const Scalar *parameters, Tensor *out, Status *status)
{
    const Recipe *recipe = &plan->recipe;
    const bool is_flat = plan->all_row_major && !plan->broadcasts;
    if (out->numel > TT_SMALL_MAP || plan->device != TT_CPU || is_half(recipe->dtype) ||
        out->dtype != plan->result_dtype || recipe->kernel == MAP_copy)
        return false;
    if (!is_flat && (out->ndim > 2 || !has_row_major_strides(out)))
        return false;
    Grid inputs[TT_MAP_INPUTS];
    for (int i = 0; i < plan->count; i++)
        inputs[i] = tt_grid_of(recipe->inputs[i], is_flat);
    const bool has_rows = !is_flat && out->ndim == 2;
    const SmallMap small = {.op = recipe->kernel,
                            .dtype = recipe->dtype,
                            .result = tt_data(out),
                            .inputs = inputs,
                            .input_count = plan->count,
                            .parameters = parameters,
                            .columns = has_rows ? out->sizes[1] : out->numel,
                            .rows = has_rows ? out->sizes[0] : 1};
    *status = tt_cpu_map_small(&small);
    return true;
}

static Tensor *cast(const Tensor *t, DType dtype)
{
    Tensor *copy = tt_allocate_like(t, dtype, TT_NO_DEVICE);
    tt_raw_copy(copy, t);
    return copy;
}

static Status run_job(const Plan *plan, const Scalar *parameters, Tensor *out)
{
    const Recipe *recipe = &plan->recipe;
    const bool widens = is_half(recipe->dtype);
    MapJob job;
    job.op = recipe->kernel;
    job.dtype = widens ? TT_FLOAT32 : recipe->dtype;
    for (int i = 0; i < TT_MAP_PARAMETERS; i++)
        job.parameters[i] = parameters[i];

    const Tensor *operands[TT_LOOP_OPERANDS] = {out};
    for (int i = 0; i < plan->count; i++) {
        const Tensor *t = recipe->inputs[i];
        const bool is_wide = plan->traits & WIDE_NUMBER && i == plan->count - 1;
        if (is_host_scalar(t))
            job.constants[i] = tt_cast(tt_load(tt_data(t), t->dtype), is_wide ? job.dtype : recipe->dtype);
        else /* Going straight to float32 would skip the rounding to the common dtype. */
            operands[i + 1] =
                widens && t->dtype != recipe->dtype && t->dtype > TT_INT8 ? cast(t, recipe->dtype) : t;
    }
    tt_plan_loop(&job.loop, plan->sizes, operands, plan->count + 1);
    return tt_backend(plan->device)->map(tt_gpu_index(plan->device), &job);
}

/* By the slowest values that an element can hold. */
static inline int element_cost(const Plan *plan)
{
    const MapOp op = plan->recipe.kernel;
    const DType dtype = plan->recipe.dtype;
    if (op == MAP_whole_power || op == MAP_gcd || op == MAP_lcm ||
        ((plan->traits & DIVISIONS) == DIVISIONS && tt_is_floating(dtype)))
        return LOOPING_ELEMENT_COST;
    return plan->traits & COSTLY ? COSTLY_ELEMENT_COST * (dtype == TT_FLOAT64 ? 3 : 1) : 1;
}

static inline void run(const Plan *plan, const Scalar *parameters, Tensor *out)
{
    if (out->numel == 0)
        return;
    const int64_t most = TT_UNLIMITED / (2 * LOOPING_ELEMENT_COST);
    tt_charge(CALL_COST + (out->numel < most ? out->numel : most) * element_cost(plan));
    Status status;
    if (!run_small(plan, parameters, out, &status))
        status = run_job(plan, parameters, out);
    if (status != TT_OK && !tt_check_status(plan->device, status))
        tt_raise(TT_RUNTIME_ERROR, "ZeroDivisionError");
}

static inline bool is_tracked(const Map *map)
{
    return tt_is_tracked(map->inputs[0]) || tt_is_tracked(map->inputs[1]) || tt_is_tracked(map->inputs[2]);
}

/* Whether writing self could change an element of the input before it is read. */
static bool overtakes(const Tensor *self, const Tensor *input)
{
    if (input == self || input->storage != self->storage || is_host_scalar(input))
        return false;
    return input->offset != self->offset || !has_sizes(input, tt_sizes(self)) ||
           !tt_same_ints(tt_strides(input), tt_strides(self));
}

static bool is_arithmetic_on_own_writes(const Map *map)
{
    const Tensor *self = map->inputs[0], *other = map->inputs[1];
    return (map->op == MAP_add || map->op == MAP_sub || map->op == MAP_mul || map->op == MAP_div) &&
           ((other->storage == self->storage && tt_reads_own_writes(self, other)) ||
            tt_repeats_own_elements(self)) &&
           !is_half(self->dtype) && !is_tracked(map);
}

static Tensor *map_element_by_element(const Map *map)
{
    Tensor *self = map->inputs[0];
    Map step = *map; /* Planning may change it. */
    Plan plan;
    make_plan(&step, &plan); /* For its checks of the whole. */
    for (int64_t n = 0; n < self->numel; n++) {
        step = *map;
        for (int i = 0; i < 2; i++)
            if (map->inputs[i]->ndim > 0)
                step.inputs[i] = tt_nth_element(map->inputs[i], self, n);
        make_plan(&step, &plan);
        run(&plan, step.parameters, step.inputs[0]);
    }
    tt_count_write(self);
    return self;
}

static Tensor *map_in_place(Map *map)
{
    Tensor *self = map->inputs[0];
    tt_expect_writable_from(self, tt_is_tracked(map->inputs[1]) ? map->inputs[1] : map->inputs[2]);
    if (is_arithmetic_on_own_writes(map))
        return map_element_by_element(map);
    Plan plan;
    make_plan(map, &plan);

    if (is_tracked(map)) {
        Tensor *result = allocate_result(&plan, self->dtype);
        run(&plan, map->parameters, result);
        tt_record_map(map, result);
        return tt_assign_result(self, result);
    }
    for (int i = 1; i < plan.count; i++) {
        if (overtakes(self, plan.recipe.inputs[i])) {
            plan.recipe.inputs[i] = cast(plan.recipe.inputs[i], TT_NO_DTYPE);
            plan.all_row_major = false;
        }
    }
    run(&plan, map->parameters, self);
    tt_count_write(self);
    return self;
}

/* logical_and_ and its like leave the grad_fn as it was, and may write to a leaf. */
static Tensor *map_unseen_by_autograd(Map *map)
{
    const bool was_recording = tt_pause_recording();
    Tensor *self = map_in_place(map);
    tt_resume_recording(was_recording);
    return self;
}

/* Whatever scales a known zero, even a NaN, leaves it one. */
static inline bool scales_known_zero(const Map *map)
{
    return (map->op == MAP_mul || map->op == MAP_div) &&
           (map->inputs[0]->is_zero || (map->op == MAP_mul && map->inputs[1]->is_zero));
}

Tensor *tt_map(Map *map)
{
    if (map->in_place && is_tracked(map) && !tt_map_has_grad_fn(map->op))
        return map_unseen_by_autograd(map);
    if (map->in_place)
        return map_in_place(map);
    Plan plan;
    make_plan(map, &plan);
    Tensor *result = allocate_result(&plan, plan.result_dtype);
    result->is_zero = scales_known_zero(map);
    if (result->is_zero)
        tt_raw_fill(result, tt_integer(0));
    else
        run(&plan, map->parameters, result);
    if (is_tracked(map))
        tt_record_map(map, result);
    return result;
}
