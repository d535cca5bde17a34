/* Operations on several tensors, and those that give several. */
#include <string.h>

#include "bindings/torch.h"
#include "engine/shapes/shapes.h"

static Value tuple_of(Tensors tensors)
{
    return py_tensor_tuple(tensors.items, tensors.count);
}

static Value bind_cat(const Arg *arg)
{
    const TensorList *list = arg[0].object;
    return py_tensor(tt_cat(list->items, list->count, arg[1].integer));
}

static Value bind_stack(const Arg *arg)
{
    const TensorList *list = arg[0].object;
    return py_tensor(tt_stack(list->items, list->count, arg[1].integer));
}

typedef Tensor *(*Join)(Tensor *const *tensors, int count);

static Value bind_join(const Arg *arg)
{
    const TensorList *list = arg[0].object;
    return py_tensor(((Join)py_variant(arg))(list->items, list->count));
}

/* What `*tensors` gathered. With `unwraps`, one list or tuple may stand for them all. */
static Tensors gathered(Value given, bool unwraps)
{
    const Sequence *values = py_sequence(given);
    if (unwraps && values->count == 1 && py_sequence(values->items[0]))
        values = py_sequence(values->items[0]);
    const Tensors tensors = {tt_scratch(values->count, sizeof(Tensor *)), (int)values->count};
    for (int i = 0; i < tensors.count; i++) {
        tensors.items[i] = py_as_tensor(values->items[i]);
        if (!tensors.items[i])
            tt_raise(TT_TYPE_ERROR, "expected Tensor as element %d in argument 0, but got %s", i,
                     py_type_name(values->items[i]));
    }
    return tensors;
}

static Value bind_block_diag(const Arg *arg)
{
    const Tensors blocks = gathered(arg[0].value, false);
    return py_tensor(tt_block_diag(blocks.items, blocks.count));
}

static Value bind_broadcast_tensors(const Arg *arg)
{
    const Tensors tensors = gathered(arg[0].value, false);
    return tuple_of(tt_broadcast_tensors(tensors.items, tensors.count));
}

static Value bind_at_least(const Arg *arg)
{
    const Tensors tensors = gathered(arg[0].value, true);
    for (int i = 0; i < tensors.count; i++)
        tensors.items[i] = tt_at_least(tensors.items[i], (int)py_variant(arg));
    const bool was_alone = tensors.count == 1 && !py_sequence(py_sequence(arg[0].value)->items[0]);
    return was_alone ? py_tensor(tensors.items[0]) : tuple_of(tensors);
}

static Value bind_meshgrid(const Arg *arg)
{
    const Tensors lines = gathered(arg[0].value, true);
    const char *indexing = py_given(arg[1]) ? arg[1].string : "ij";
    if (!py_given(arg[1]))
        tt_warn("UserWarning",
                "torch.meshgrid: in an upcoming release, it will be required to pass the indexing argument.");
    if (strcmp(indexing, "ij") != 0 && strcmp(indexing, "xy") != 0)
        tt_raise(TT_RUNTIME_ERROR,
                 "torch.meshgrid: indexing must be one of \"xy\" or \"ij\", but received: %s", indexing);
    return tuple_of(tt_meshgrid(lines.items, lines.count, indexing[0] == 'x'));
}

static Value bind_cartesian_prod(const Arg *arg)
{
    const Tensors lines = gathered(arg[0].value, false);
    for (int i = 0; i < lines.count; i++)
        if (lines.items[i]->ndim != 1)
            tt_raise(TT_RUNTIME_ERROR, "Expect a 1D vector, but got shape %s",
                     tt_ints_text(tt_sizes(lines.items[i])));
    if (lines.count == 1)
        return py_tensor(lines.items[0]);
    const Tensors grids = tt_meshgrid(lines.items, lines.count, false);
    for (int i = 0; i < grids.count; i++)
        grids.items[i] = tt_flatten(grids.items[i], 0, -1);
    return py_tensor(tt_stack(grids.items, grids.count, 1));
}

static Value bind_unbind(const Arg *arg)
{
    return tuple_of(tt_unbind(arg[0].object, arg[1].integer));
}

static Value bind_split(const Arg *arg)
{
    return tuple_of(tt_split(arg[0].object, arg[1].integer, arg[2].integer));
}

static Value bind_split_with_sizes(const Arg *arg)
{
    return tuple_of(tt_split_with_sizes(arg[0].object, arg[1].ints, arg[2].integer));
}

static Value bind_chunk(const Arg *arg)
{
    return tuple_of(tt_chunk(arg[0].object, arg[1].integer, arg[2].integer));
}

static Value bind_split_evenly(const Arg *arg)
{
    return tuple_of(tt_split_evenly(arg[0].object, arg[1].integer, arg[2].integer));
}

static Value bind_split_at(const Arg *arg)
{
    return tuple_of(tt_split_at(arg[0].object, arg[1].ints, arg[2].integer));
}

static Value bind_split_by_tensor(const Arg *arg)
{
    Tensor *cuts = arg[1].object;
    if (cuts->device != TT_CPU)
        tt_raise(TT_RUNTIME_ERROR,
                 "tensor_split expected tensor_indices_or_sections to be on cpu, but it's on %s",
                 tt_device_name(cuts->device));
    if (cuts->dtype != TT_INT64)
        tt_raise(TT_RUNTIME_ERROR,
                 "tensor_split expected tensor_indices_or_sections to have dtype of long, but got %s",
                 tt_dtypes[cuts->dtype].scalar_name);
    if (cuts->ndim > 1)
        tt_raise(
            TT_RUNTIME_ERROR,
            "tensor_split expected tensor_indices_or_sections to be a zero-dimensional or one-dimensional "
            "tensor, but got a tensor with %d dims",
            cuts->ndim);
    const Ints values = {(const int64_t *)tt_data(tt_on_host(cuts, TT_INT64)), (int)cuts->numel};
    return tuple_of(cuts->ndim == 0 ? tt_split_evenly(arg[0].object, values.items[0], arg[2].integer)
                                    : tt_split_at(arg[0].object, values, arg[2].integer));
}

/* The variant of hsplit, vsplit and dsplit is the first letter. Returns the dimension that they split. */
static int lettered_dim(const Arg *arg)
{
    const Tensor *t = arg[0].object;
    const char letter = (char)py_variant(arg);
    const int least = letter == 'h' ? 1 : letter == 'v' ? 2 : 3;
    if (t->ndim < least)
        tt_raise(TT_RUNTIME_ERROR,
                 "torch.%csplit requires a tensor with at least %d dimension, but got a tensor with %d "
                 "dimensions!",
                 letter, least, t->ndim);
    return letter == 'h' ? t->ndim > 1 : letter == 'v' ? 0 : 2;
}

static Value bind_lettered_sections(const Arg *arg)
{
    Tensor *t = arg[0].object;
    const int dim = lettered_dim(arg);
    const int64_t sections = arg[1].integer;
    if (sections == 0 || t->sizes[dim] % sections != 0)
        tt_raise(
            TT_RUNTIME_ERROR,
            "torch.%csplit attempted to split along dimension %d, but the size of the dimension %lld is not "
            "divisible by the split_size %lld!",
            (char)py_variant(arg), dim, (long long)t->sizes[dim], (long long)sections);
    return tuple_of(tt_split_evenly(t, sections, dim));
}

static Value bind_lettered_indices(const Arg *arg)
{
    return tuple_of(tt_split_at(arg[0].object, arg[1].ints, lettered_dim(arg)));
}

enum { JOINS = AS_FUNCTION | WITH_OUT };

static const char SPLIT[] = "Cuts into views of a given size, or of the sizes in a list.";
static const char TENSOR_SPLIT[] = "Cuts into a number of views, or at the positions in a list.";
static const char HSPLIT[] = "Cuts between columns.";
static const char VSPLIT[] = "Cuts between rows.";
static const char DSPLIT[] = "Cuts along the third dimension.";

static const Binding bindings[] = {
    {"cat(Tensors tensors, int dim=0)", bind_cat, JOINS,
     "Joins tensors end to end along a dimension that they have."},
    {"stack(Tensors tensors, int dim=0)", bind_stack, JOINS,
     "Joins tensors of one shape along a new dimension."},
    {"hstack(Tensors tensors)", bind_join, JOINS, "Joins tensors side by side.", (intptr_t)tt_hstack},
    {"vstack(Tensors tensors)", bind_join, JOINS, "Joins tensors one below another.", (intptr_t)tt_vstack},
    {"dstack(Tensors tensors)", bind_join, JOINS, "Joins tensors along the third dimension.",
     (intptr_t)tt_dstack},
    {"column_stack(Tensors tensors)", bind_join, JOINS, "Makes vectors the columns of a matrix.",
     (intptr_t)tt_column_stack},
    {"block_diag(*tensors)", bind_block_diag, AS_FUNCTION,
     "A matrix with these as blocks along its diagonal."},
    {"broadcast_tensors(*tensors)", bind_broadcast_tensors, AS_FUNCTION,
     "Expands tensors to their common shape."},
    {"atleast_1d(*tensors)", bind_at_least, AS_FUNCTION, "Views with one dimension or more.", 1},
    {"atleast_2d(*tensors)", bind_at_least, AS_FUNCTION, "Views with two dimensions or more.", 2},
    {"atleast_3d(*tensors)", bind_at_least, AS_FUNCTION, "Views with three dimensions or more.", 3},
    {"meshgrid(*tensors, str? indexing=None)", bind_meshgrid, AS_FUNCTION,
     "Grids of coordinates, one for each vector."},
    {"cartesian_prod(*tensors)", bind_cartesian_prod, AS_FUNCTION,
     "Every way to take one element from each vector."},

    {"unbind(Tensor input, int dim=0)", bind_unbind, AS_BOTH, "Every slice along a dimension, which goes."},
    {"split(Tensor tensor, int split_size_or_sections, int dim=0)", bind_split, AS_FUNCTION, SPLIT},
    {"split(Tensor tensor, Ints split_size_or_sections, int dim=0)", bind_split_with_sizes, AS_FUNCTION,
     SPLIT},
    {"split(Tensor input, int split_size, int dim=0)", bind_split, AS_METHOD, SPLIT},
    {"split(Tensor input, Ints split_size, int dim=0)", bind_split_with_sizes, AS_METHOD, SPLIT},
    {"split_with_sizes(Tensor input, Ints split_sizes, int dim=0)", bind_split_with_sizes, AS_BOTH,
     "Cuts into views of the given sizes."},
    {"chunk(Tensor input, int chunks, int dim=0)", bind_chunk, AS_BOTH, "Cuts into at most this many views."},
    {"tensor_split(Tensor input, Tensor tensor_indices_or_sections, int dim=0)", bind_split_by_tensor,
     AS_BOTH, TENSOR_SPLIT},
    {"tensor_split(Tensor input, int sections, int dim=0)", bind_split_evenly, AS_BOTH, TENSOR_SPLIT},
    {"tensor_split(Tensor input, Ints indices, int dim=0)", bind_split_at, AS_BOTH, TENSOR_SPLIT},
    {"hsplit(Tensor input, int sections)", bind_lettered_sections, AS_BOTH, HSPLIT, 'h'},
    {"hsplit(Tensor input, Ints indices)", bind_lettered_indices, AS_BOTH, HSPLIT, 'h'},
    {"vsplit(Tensor input, int sections)", bind_lettered_sections, AS_BOTH, VSPLIT, 'v'},
    {"vsplit(Tensor input, Ints indices)", bind_lettered_indices, AS_BOTH, VSPLIT, 'v'},
    {"dsplit(Tensor input, int sections)", bind_lettered_sections, AS_BOTH, DSPLIT, 'd'},
    {"dsplit(Tensor input, Ints indices)", bind_lettered_indices, AS_BOTH, DSPLIT, 'd'},
    {0},
};

const Family joining_family = {bindings, NULL, "concat=cat concatenate=cat row_stack=vstack"};
