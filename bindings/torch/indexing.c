/* Operations that pick or change elements through an index or a mask. */
#include "engine/shapes/indexing.h"

#include <string.h>

#include "bindings/torch.h"
#include "engine/autograd/autograd.h"
#include "engine/shapes/shapes.h"
#include "runtime/memory.h"

enum { COPYING, IN_PLACE }; /* Variants. */
enum { INPUT, DIM, INDEX, SOURCE, OPTION, SECOND_OPTION };

static Value bind_gather(const Arg *arg)
{
    if (arg[SOURCE].flag)
        tt_unsupported("gather with sparse_grad");
    return py_tensor(tt_gather(arg[INPUT].object, arg[DIM].integer, arg[INDEX].object));
}

static Value bind_scatter(const Arg *arg)
{
    if (!py_given(arg[OPTION]))
        return py_tensor((py_variant(arg) == IN_PLACE ? tt_scatter_into : tt_scatter)(
            arg[INPUT].object, arg[DIM].integer, arg[INDEX].object, arg[SOURCE].object));
    const bool adds = strcmp(arg[OPTION].string, "add") == 0;
    if (!adds && strcmp(arg[OPTION].string, "multiply") != 0)
        tt_raise(TT_RUNTIME_ERROR, "reduce argument must be either add or multiply.");
    Tensor *t = arg[INPUT].object, *source = arg[SOURCE].object;
    Tensor *result = tt_scatter_reduce(tt_alias(t), arg[DIM].integer, arg[INDEX].object, tt_alias(source),
                                       adds ? TT_SCATTER_SUM : TT_SCATTER_PROD, true);
    const bool in_place = py_variant(arg) == IN_PLACE;
    tt_record_underivable(in_place ? "scatter_" : "scatter", result, (Tensor *[]){t, source}, 2);
    return py_tensor(in_place ? tt_assign_result(t, result) : result);
}

static Value bind_scatter_add(const Arg *arg)
{
    return py_tensor((py_variant(arg) == IN_PLACE ? tt_scatter_add_into : tt_scatter_add)(
        arg[INPUT].object, arg[DIM].integer, arg[INDEX].object, arg[SOURCE].object));
}

static Value bind_scatter_reduce(const Arg *arg)
{
    static const struct {
        const char *name;
        ScatterReduction reduction;
    } reductions[] = {{"sum", TT_SCATTER_SUM},   {"prod", TT_SCATTER_PROD}, {"mean", TT_SCATTER_MEAN},
                      {"amax", TT_SCATTER_AMAX}, {"max", TT_SCATTER_AMAX},  {"amin", TT_SCATTER_AMIN},
                      {"min", TT_SCATTER_AMIN}};
    for (size_t i = 0; i < TT_COUNT(reductions); i++)
        if (strcmp(arg[OPTION].string, reductions[i].name) == 0)
            return py_tensor((py_variant(arg) == IN_PLACE ? tt_scatter_reduce_into : tt_scatter_reduce)(
                arg[INPUT].object, arg[DIM].integer, arg[INDEX].object, arg[SOURCE].object,
                reductions[i].reduction, arg[SECOND_OPTION].flag));
    tt_check_scatter(arg[INPUT].object, arg[DIM].integer, arg[INDEX].object, arg[SOURCE].object);
    tt_raise(TT_RUNTIME_ERROR, "reduce argument must be either sum, prod, mean, amax or amin, got %s",
             arg[OPTION].string);
}

static Value bind_index_select(const Arg *arg)
{
    return py_tensor(tt_index_select(arg[INPUT].object, arg[DIM].integer, arg[INDEX].object));
}

static Value bind_index_add(const Arg *arg)
{
    return py_tensor(tt_index_add(arg[INPUT].object, arg[DIM].integer, arg[INDEX].object, arg[SOURCE].object,
                                  scalar_arg(arg[OPTION]), py_variant(arg) == IN_PLACE));
}

static Value bind_index_copy(const Arg *arg)
{
    return py_tensor(tt_index_copy(arg[INPUT].object, arg[DIM].integer, arg[INDEX].object, arg[SOURCE].object,
                                   py_variant(arg) == IN_PLACE));
}

static Value bind_index_fill(const Arg *arg)
{
    return py_tensor(tt_index_fill(arg[INPUT].object, arg[DIM].integer, arg[INDEX].object, arg[SOURCE].object,
                                   py_variant(arg) == IN_PLACE));
}

static Value bind_index_put(const Arg *arg)
{
    Tensor *t = arg[0].object;
    const TensorList *list = arg[1].object;
    if (list->count > t->ndim)
        tt_raise(TT_INDEX_ERROR, "too many indices for tensor of dimension %d (got %d)", t->ndim,
                 list->count);
    Indices indices = {.count = list->count};
    for (int i = 0; i < list->count; i++) {
        indices.items[i] = tt_as_index(list->items[i]);
        if (indices.items[i]->dtype == TT_BOOL && indices.items[i]->ndim == 0)
            tt_unsupported("index_put with a 0-d mask");
    }
    return py_tensor(tt_index_put(t, &indices, arg[2].object, arg[3].flag, py_variant(arg) == IN_PLACE));
}

static Value bind_take(const Arg *arg)
{
    return py_tensor(tt_take(arg[0].object, arg[1].object));
}

static Value bind_take_along_dim(const Arg *arg)
{
    Tensor *t = arg[0].object, *index = arg[1].object;
    if (py_given(arg[2]))
        return py_tensor(tt_take_along_dim(t, index, arg[2].integer));
    return py_tensor(tt_gather(tt_view(t, TT_INTS(-1)), 0, tt_view(index, TT_INTS(-1))));
}

static Value bind_masked_select(const Arg *arg)
{
    return py_tensor(tt_masked_select(arg[0].object, arg[1].object));
}

static Value bind_masked_scatter(const Arg *arg)
{
    return py_tensor(
        tt_masked_scatter(arg[0].object, arg[1].object, arg[2].object, py_variant(arg) == IN_PLACE));
}

static Value bind_argwhere(const Arg *arg)
{
    return py_tensor(tt_nonzero(arg[0].object));
}

static Value bind_where(const Arg *arg)
{
    const Tensors coordinates = tt_nonzero_tuple(arg[0].object);
    return py_tensor_tuple(coordinates.items, coordinates.count);
}

static Value bind_nonzero(const Arg *arg)
{
    return arg[1].flag ? bind_where(arg) : bind_argwhere(arg);
}

static const char SCATTER[] = "Writes each value at the place along dim that index names: gather in reverse.";
static const char SCATTER_ADD[] = "Adds each value at the place along dim that index names.";
static const char SCATTER_REDUCE[] = "Combines the values that index sends to each place.";
static const char INDEX_ADD[] = "Adds slices at the given positions along dim, once for each mention.";
static const char INDEX_COPY[] = "Writes slices at the given positions along dim.";
static const char INDEX_FILL[] = "Fills the slices at the given positions along dim.";
static const char INDEX_PUT[] = "Writes or adds values where the index tensors point.";
static const char MASKED_SCATTER[] = "Writes the source's elements, in order, where the mask is True.";

static const Binding bindings[] = {
    {"gather(Tensor input, int dim, Tensor index, *, bool sparse_grad=False)", bind_gather,
     AS_BOTH | WITH_OUT, "For each place in index, the element that it names along dim."},
    {"scatter(Tensor input, int dim, Tensor index, Tensor src, *, str reduce=...)", bind_scatter,
     AS_BOTH | WITH_OUT, SCATTER},
    {"scatter(Tensor input, int dim, Tensor index, Operand value, *, str reduce=...)", bind_scatter,
     AS_BOTH | WITH_OUT, SCATTER},
    {"scatter_(Tensor input, int dim, Tensor index, Tensor src, *, str reduce=...)", bind_scatter, AS_METHOD,
     SCATTER, IN_PLACE},
    {"scatter_(Tensor input, int dim, Tensor index, Operand value, *, str reduce=...)", bind_scatter,
     AS_METHOD, SCATTER, IN_PLACE},
    {"scatter_add(Tensor input, int dim, Tensor index, Tensor src)", bind_scatter_add, AS_BOTH | WITH_OUT,
     SCATTER_ADD},
    {"scatter_add_(Tensor input, int dim, Tensor index, Tensor src)", bind_scatter_add, AS_METHOD,
     SCATTER_ADD, IN_PLACE},
    {"scatter_reduce(Tensor input, int dim, Tensor index, Tensor src, str reduce, *, bool include_self=True)",
     bind_scatter_reduce, AS_BOTH | WITH_OUT, SCATTER_REDUCE},
    {"scatter_reduce_(Tensor input, int dim, Tensor index, Tensor src, str reduce, *, bool "
     "include_self=True)",
     bind_scatter_reduce, AS_METHOD, SCATTER_REDUCE, IN_PLACE},

    {"index_select(Tensor input, int dim, Tensor index)", bind_index_select, AS_BOTH | WITH_OUT,
     "The slices at the given positions along dim."},
    {"index_add(Tensor input, int dim, Tensor index, Tensor source, *, Scalar alpha=1)", bind_index_add,
     AS_BOTH | WITH_OUT, INDEX_ADD},
    {"index_add_(Tensor input, int dim, Tensor index, Tensor source, *, Scalar alpha=1)", bind_index_add,
     AS_METHOD, INDEX_ADD, IN_PLACE},
    {"index_copy(Tensor input, int dim, Tensor index, Tensor source)", bind_index_copy, AS_BOTH | WITH_OUT,
     INDEX_COPY},
    {"index_copy_(Tensor input, int dim, Tensor index, Tensor source)", bind_index_copy, AS_METHOD,
     INDEX_COPY, IN_PLACE},
    {"index_fill(Tensor input, int dim, Tensor index, Operand value)", bind_index_fill, AS_BOTH, INDEX_FILL},
    {"index_fill_(Tensor input, int dim, Tensor index, Operand value)", bind_index_fill, AS_METHOD,
     INDEX_FILL, IN_PLACE},
    {"index_put(Tensor input, Tensors indices, Tensor values, bool accumulate=False)", bind_index_put,
     AS_BOTH, INDEX_PUT},
    {"index_put_(Tensor input, Tensors indices, Tensor values, bool accumulate=False)", bind_index_put,
     AS_BOTH, INDEX_PUT, IN_PLACE},
    {"take(Tensor input, Tensor index)", bind_take, AS_BOTH | WITH_OUT,
     "The elements at the given positions, counted as if the tensor were flat."},
    {"take_along_dim(Tensor input, Tensor indices, int? dim=None)", bind_take_along_dim, AS_BOTH | WITH_OUT,
     "gather, with the other dimensions broadcast."},

    {"masked_select(Tensor input, Tensor mask)", bind_masked_select, AS_BOTH | WITH_OUT,
     "The elements where the mask is True, in one row."},
    {"masked_scatter(Tensor input, Tensor mask, Tensor source)", bind_masked_scatter, AS_BOTH,
     MASKED_SCATTER},
    {"masked_scatter_(Tensor input, Tensor mask, Tensor source)", bind_masked_scatter, AS_METHOD,
     MASKED_SCATTER, IN_PLACE},
    {"nonzero(Tensor input, *, bool as_tuple=False)", bind_nonzero, AS_BOTH | WITH_OUT,
     "The coordinates of the elements that are not zero."},
    {"argwhere(Tensor input)", bind_argwhere, AS_BOTH,
     "A row of coordinates for each element that is not zero."},
    {"where(Tensor condition)", bind_where, AS_FUNCTION,
     "The coordinates where the condition is True, as one tensor for each dimension."},
    {0},
};

const Family indexing_family = {bindings};
