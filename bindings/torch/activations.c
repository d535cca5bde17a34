/* The parts of neural networks that torch itself offers, and the way to the rest. */
#include "bindings/nn/nn.h"
#include "engine/nn/nn.h"
#include "engine/reduce/reduce.h"

static Value bind_softmax(const Arg *arg)
{
    return py_tensor(
        (py_variant(arg) ? tt_log_softmax : tt_softmax)(arg[0].object, arg[1].integer, arg[2].integer));
}

static Value bind_dropout(const Arg *arg)
{
    return py_tensor(tt_dropout(arg[0].object, arg[1].real, arg[2].flag, py_variant(arg)));
}

static Value bind_cosine_similarity(const Arg *arg)
{
    return py_tensor(tt_cosine_similarity(arg[0].object, arg[1].object, arg[2].integer, arg[3].real));
}

static const Binding bindings[] = {
    {"softmax(Tensor input, int dim, DType? dtype=None)", bind_softmax, AS_BOTH | WITH_OUT,
     "Turns the scores along dim into probabilities that add up to 1."},
    {"log_softmax(Tensor input, int dim, DType? dtype=None)", bind_softmax, AS_BOTH | WITH_OUT,
     "The logarithm of softmax, computed without overflow.", true},
    {"dropout(Tensor input, float p, bool train)", bind_dropout, AS_FUNCTION,
     "In training, zeroes each element with probability p and scales up the rest."},
    {"dropout_(Tensor input, float p, bool train)", bind_dropout, AS_FUNCTION,
     "The same as dropout, in place.", true},
    {"cosine_similarity(Tensor x1, Tensor x2, int dim=1, float eps=1e-08)", bind_cosine_similarity,
     AS_FUNCTION, "The cosine of the angle between the vectors along dim."},
    {0},
};

static void define(Members *torch)
{
    py_define(torch, "nn", py_object(&nn_package));
    py_define(torch, "optim", py_object(&optim_package));
}

const Family activations_family = {.bindings = bindings, .define = define};
