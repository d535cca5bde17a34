/* PyTorch's words for a dtype that an operation does not take. */

#include "engine/elementwise/rules.h"
#include "runtime/text.h"

static const char *const names[MAP_OP_COUNT] = {
#define OPERATION(name, ...) [MAP_##name] = #name,
#include "engine/elementwise/operations.def"
};

/* Where the kernel is not called NAME_cpu or NAME_cuda. A final underscore is followed by the device. */
static const char *const kernel_names[MAP_OP_COUNT] = {
    [MAP_floor] = "floor_vml_",
    [MAP_ceil] = "ceil_vml_",
    [MAP_round] = "round_vml_",
    [MAP_trunc] = "trunc_vml_",
    [MAP_round_decimals] = "round_",
    [MAP_floor_divide] = "div_floor_",
    [MAP_pow] = "pow",
    [MAP_bitwise_left_shift] = "lshift_",
    [MAP_bitwise_right_shift] = "rshift_",
    [MAP_addcmul] = "addcmul_cpu_out",
    [MAP_binary_cross_entropy] = "binary_cross_entropy",
    [MAP_celu] = "elu_",
    [MAP_gelu] = "GeluKernelImpl",
    [MAP_gelu_tanh] = "GeluKernelImpl",
};

static const char *const bool_refusals[MAP_OP_COUNT] = {
    [MAP_neg] =
        ("Negation, the `-` operator, on a bool tensor is not supported. If you are trying to invert a mask, "
         "use the `~` or `logical_not()` operator instead."),
    [MAP_relu] = "Boolean inputs not supported for relu",
    [MAP_hardtanh] = "Bool inputs not supported for hardtanh",
};

static const char *kernel_name(const Map *map)
{
    const Tensor *b = map->inputs[1], *c = map->inputs[2];
    if (map->op == MAP_round_decimals && map->parameters[0].real == 1)
        return kernel_names[MAP_round];
    if (map->op == MAP_lerp)
        return c->is_number ? "lerp_kernel_scalar" : "lerp_kernel_tensor";
    if (map->op == MAP_clamp && b && c)
        return c->is_number ? "clamp_scalar_" : "clamp_";
    if (map->op == MAP_clamp || map->op == MAP_clamp_min || map->op == MAP_clamp_max)
        return b && map->op != MAP_clamp_max ? "clamp_min_scalar_" : "clamp_max_scalar_";
    return kernel_names[map->op] ? kernel_names[map->op] : tt_format("%s_", names[map->op]);
}

void tt_refuse_dtype(const Map *map, DType dtype, Device device)
{
    if (dtype == TT_BOOL && bool_refusals[map->op])
        tt_raise(TT_RUNTIME_ERROR, "%s", bool_refusals[map->op]);
    const char *kernel = kernel_name(map);
    const char *ending = !tt_ends_with(kernel, "_") ? "" : device == TT_CPU ? "cpu" : "cuda";
    tt_raise(TT_NOT_IMPLEMENTED_ERROR, "\"%s%s\" not implemented for '%s'", kernel, ending,
             tt_dtypes[dtype].scalar_name);
}
