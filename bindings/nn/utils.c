/* torch.nn.utils: keeping gradients from exploding. */
#include <math.h>

#include "bindings/nn/nn.h"
#include "engine/autograd/autograd.h"
#include "engine/create/create.h"
#include "engine/elementwise/elementwise.h"
#include "engine/reduce/reduce.h"
#include "engine/shapes/shapes.h"

/* Detached, so that writing to one records nothing. */
static Tensors gradients_of(Value parameters)
{
    const Sequence *given = py_as_tensor(parameters) ? PY_TUPLE(parameters).object : py_collect(parameters);
    Tensors gradients = {tt_scratch(given->count + 1, sizeof(Tensor *))};
    for (size_t i = 0; i < given->count; i++) {
        Tensor *grad = tt_grad(tensor_with_method(given->items[i], "grad"));
        if (grad)
            gradients.items[gradients.count++] = tt_detach(grad);
    }
    return gradients;
}

static Tensor *total_norm(Tensors gradients, double order)
{
    if (gradients.count == 0)
        return tt_zeros(TT_EMPTY_INTS, TT_NO_DTYPE, TT_NO_DEVICE);
    Tensor **norms = tt_scratch((size_t)gradients.count, sizeof(Tensor *));
    for (int i = 0; i < gradients.count; i++)
        norms[i] = tt_to(tt_vector_norm(gradients.items[i], order, TT_NO_INTS, false, TT_NO_DTYPE),
                         TT_NO_DTYPE, gradients.items[0]->device);
    return tt_vector_norm(tt_stack(norms, gradients.count, 0), order, TT_NO_INTS, false, TT_NO_DTYPE);
}

static double as_float(Arg arg)
{
    return py_as_double(py_call(py_object(&py_float_type), PY_CALL(arg.value)));
}

static Value clip_norm(const Arg *arg)
{
    enum { PARAMETER_LIST, MAX_NORM, ORDER, MUST_BE_FINITE };
    const double limit = as_float(arg[MAX_NORM]), order = as_float(arg[ORDER]);
    const Tensors gradients = gradients_of(arg[PARAMETER_LIST].value);
    Tensor *norm = total_norm(gradients, order);
    if (arg[MUST_BE_FINITE].flag && !isfinite(tt_scalar_real(tt_item(norm))))
        tt_raise(TT_RUNTIME_ERROR,
                 "The total norm of order %s for gradients from `parameters` is non-finite, so it cannot be "
                 "clipped. To disable this error "
                 "and scale the gradients by the non-finite norm anyway, set `error_if_nonfinite=False`",
                 py_repr(py_float(order)));
    Tensor *factor = tt_clamp(tt_mul(tt_reciprocal(tt_add(norm, tt_constant(1e-6))), tt_constant(limit)),
                              NULL, tt_constant(1));
    for (int i = 0; i < gradients.count; i++)
        tt_map(&(Map){MAP_mul,
                      {gradients.items[i], tt_to(factor, TT_NO_DTYPE, gradients.items[i]->device)},
                      .in_place = true});
    return py_tensor(norm);
}

static Value clip_values(const Arg *arg)
{
    const double limit = as_float(arg[1]);
    const Tensors gradients = gradients_of(arg[0].value);
    for (int i = 0; i < gradients.count; i++)
        tt_map(&(Map){
            MAP_clamp, {gradients.items[i], tt_constant(-limit), tt_constant(limit)}, .in_place = true});
    return py_none();
}

static void define_utils(Members *members)
{
    static const Binding functions[] = {
        {"clip_grad_norm_(object parameters, object max_norm, object norm_type=2.0, bool "
         "error_if_nonfinite=False, object foreach=None)",
         clip_norm, 0,
         "Scales the gradients down until their joint norm is at most max_norm. Returns the norm that they "
         "had."},
        {"clip_grad_value_(object parameters, object clip_value, object foreach=None)", clip_values, 0,
         "Clamps each element of the gradients."},
        {0},
    };
    py_define_functions(members, functions, &traced_def_dialect);
}

Module utils_module = {PY_STATIC_MODULE, .name = "torch.nn.utils", .define = define_utils};
