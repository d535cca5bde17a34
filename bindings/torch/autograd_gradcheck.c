/* torch.autograd.gradcheck: holds backward's Jacobians against central differences. */
#include "bindings/torch/autograd.h"
#include "engine/create/create.h"
#include "engine/elementwise/elementwise.h"
#include "engine/shapes/shapes.h"
#include "runtime/budget.h"

enum { WORK_PER_COLUMN = 1000 };

typedef struct {
    Value function;
    const Sequence *inputs;
    double eps, atol, rtol;
} Check;

static Sequence *one_or_several(Value value)
{
    return py_sequence(value) ? py_collect(value) : py_sequence(PY_TUPLE(value));
}

static Sequence *outputs_of(const Check *check)
{
    return one_or_several(
        py_call(check->function, &(Call){check->inputs->items, NULL, (int)check->inputs->count, 0}));
}

/* A Jacobian has a row for each element of the input, and a column for each of the output's. */
static Tensor *zero_jacobian(const Tensor *input, const Tensor *output)
{
    return tt_zeros(TT_INTS(input->numel, output->numel), input->dtype, input->device);
}

static Tensor *flat_copy(Tensor *t)
{
    return tt_flatten(tt_clone_contiguous(tt_detach(t)), 0, -1);
}

static Tensor *element_of(Tensor *t, int64_t position)
{
    int64_t offset = t->offset;
    for (int dim = t->ndim - 1; dim >= 0; position /= t->sizes[dim--])
        offset += position % t->sizes[dim] * t->strides[dim];
    return tt_alias_strided(t, TT_EMPTY_INTS, TT_EMPTY_INTS, offset);
}

static Tensor *output_with(const Check *check, size_t number, Tensor *element, double value)
{
    tt_raw_fill(element, tt_real(value));
    const Sequence *outputs = outputs_of(check);
    Tensor *output = number < outputs->count ? py_as_tensor(outputs->items[number]) : NULL;
    if (!output)
        tt_raise(TT_RUNTIME_ERROR, "gradcheck expects the function to return the same outputs each time");
    return flat_copy(output);
}

static Tensor *numerical_jacobian(const Check *check, Tensor *input, Tensor *output, size_t number)
{
    Tensor *jacobian = zero_jacobian(input, output);
    const PoolMark mark = tt_pool_mark();
    for (int64_t row = 0; row < input->numel; row++) {
        tt_charge(WORK_PER_COLUMN);
        Tensor *element = element_of(input, row);
        const Scalar value = tt_item(element);
        Tensor *below = output_with(check, number, element, value.real - check->eps);
        Tensor *above = output_with(check, number, element, value.real + check->eps);
        tt_raw_fill(element, value);
        tt_copy_into(tt_select(jacobian, 0, row), tt_div(tt_sub(above, below), tt_constant(2 * check->eps)));
        tt_pool_release(mark);
    }
    return jacobian;
}

static Tensor *analytical_jacobian(Tensor *input, Tensor *output)
{
    Tensor *jacobian = zero_jacobian(input, output);
    const PoolMark mark = tt_pool_mark();
    for (int64_t column = 0; output->requires_grad && column < output->numel; column++) {
        tt_charge(WORK_PER_COLUMN);
        Tensor *seed = tt_zeros(tt_sizes(output), output->dtype, output->device);
        tt_raw_fill(element_of(seed, column), tt_integer(1));
        Tensor *grad =
            tt_gradients(&(BackwardRequest){&output, &seed, 1, &input, 1, .retain_graph = true})[0];
        if (grad)
            tt_copy_into(tt_select(jacobian, 1, column), flat_copy(grad));
        tt_pool_release(mark);
    }
    return jacobian;
}

/* What is wrong with the first pair of Jacobians that differ, or NULL. */
static const char *first_mismatch(const Check *check)
{
    const Sequence *outputs = outputs_of(check);
    bool any_differentiable = false;
    for (size_t i = 0; i < outputs->count; i++)
        any_differentiable |=
            py_as_tensor(outputs->items[i]) && py_as_tensor(outputs->items[i])->requires_grad;

    int input_number = 0;
    for (size_t i = 0; i < check->inputs->count; i++) {
        Tensor *input = py_as_tensor(check->inputs->items[i]);
        if (!input || !input->requires_grad)
            continue;
        int output_number = 0;
        for (size_t j = 0; j < outputs->count; j++) {
            Tensor *output = py_as_tensor(outputs->items[j]);
            if (!output || (any_differentiable && !output->requires_grad))
                continue;
            Tensor *numerical = numerical_jacobian(check, input, output, j);
            Tensor *analytical = analytical_jacobian(input, output);
            if (!any_differentiable && !tt_equal(numerical, analytical))
                return "Numerical gradient for function expected to be zero";
            if (!tt_allclose(analytical, numerical, check->rtol, check->atol, false))
                return tt_format("Jacobian mismatch for output %d with respect to input "
                                 "%d,\nnumerical:%s\nanalytical:%s\n",
                                 output_number, input_number, py_repr(py_tensor(numerical)),
                                 py_repr(py_tensor(analytical)));
            output_number++;
        }
        input_number++;
    }
    return NULL;
}

static void check_inputs(const Sequence *inputs)
{
    bool any_required = false;
    for (size_t i = 0; i < inputs->count; i++) {
        const Tensor *input = py_as_tensor(inputs->items[i]);
        if (!input || !input->requires_grad)
            continue;
        any_required = true;
        if (input->dtype != TT_FLOAT64)
            tt_warn(
                "UserWarning",
                "Input #%zu requires gradient and is not a double precision floating point or complex. This "
                "check "
                "will likely fail if all the inputs are not of double precision floating point or complex. ",
                i);
    }
    if (!any_required)
        tt_raise(TT_VALUE_ERROR,
                 "gradcheck expects at least one input tensor to require gradient, but none of them "
                 "have requires_grad=True.");
}

static _Noreturn void raise_gradcheck_error(const char *message)
{
    static Type error = {PY_STATIC_TYPE, "GradcheckError", "torch.autograd.gradcheck"};
    error.base = py_exception_type("RuntimeError");
    py_raise(py_call(py_object(&error), PY_CALL(py_str(message))));
}

Value bind_gradcheck(const Arg *arg)
{
    enum { FUNC, INPUTS, EPS, ATOL, RTOL, RAISE_EXCEPTION, OTHERS };
    if (py_given(arg[OTHERS]))
        tt_unsupported("gradcheck with the options %s", py_repr(arg[OTHERS].value));
    const Check check = {arg[FUNC].value, one_or_several(arg[INPUTS].value), arg[EPS].real, arg[ATOL].real,
                         arg[RTOL].real};
    check_inputs(check.inputs);
    const char *mismatch = first_mismatch(&check);
    if (mismatch && arg[RAISE_EXCEPTION].flag)
        raise_gradcheck_error(mismatch);
    return py_bool(!mismatch);
}
