/* Operations that copy, fill or rearrange a tensor's elements. */
#include "bindings/torch.h"
#include "bindings/torch/formats.h"
#include "engine/autograd/autograd.h"
#include "engine/create/create.h"
#include "engine/shapes/shapes.h"

static Value bind_clone(const Arg *arg)
{
    return py_tensor(clone_in_format(arg[0].object, (MemoryFormat)arg[1].integer));
}

static Value bind_contiguous(const Arg *arg)
{
    const MemoryFormat format = py_given(arg[1]) ? (MemoryFormat)arg[1].integer : CONTIGUOUS_FORMAT;
    if (is_packed_in_format(arg[0].object, format))
        return py_tensor(arg[0].object);
    if (format == PRESERVE_FORMAT)
        tt_raise(TT_RUNTIME_ERROR, "preserve memory format is unsupported by the contiguous operator");
    return py_tensor(clone_in_format(arg[0].object, format));
}

static Value bind_copy(const Arg *arg)
{
    return py_tensor(tt_copy_into(arg[0].object, arg[1].object));
}

static Value bind_fill_in_place(const Arg *arg)
{
    Tensor *t = arg[0].object, *value = arg[1].object;
    return py_tensor(value->is_number ? tt_fill_with(t, tt_item(value)) : tt_fill_from(t, value));
}

static Value bind_fill(const Arg *arg)
{
    return py_tensor(tt_filled_like(arg[0].object, arg[1].object));
}

static Value bind_zero(const Arg *arg)
{
    return py_tensor(tt_zero_out(arg[0].object));
}

static Value bind_fill_diagonal(const Arg *arg)
{
    return py_tensor(tt_fill_diagonal(arg[0].object, scalar_arg(arg[1]), arg[2].flag));
}

static Value bind_resize(const Arg *arg)
{
    return py_tensor(tt_resize(arg[0].object, arg[1].ints));
}

static Value bind_resize_as(const Arg *arg)
{
    return py_tensor(tt_resize(arg[0].object, tt_sizes(arg[1].object)));
}

static Value refuse_other_set_(const Arg *arg)
{
    tt_unsupported("torch.Tensor.set_ with anything but one tensor");
}

static Value bind_set_(const Arg *arg)
{
    Tensor *self = arg[0].object, *source = arg[1].object;
    tt_expect_writable(self);
    if (self->requires_grad || source->requires_grad || self->device != source->device)
        tt_unsupported("torch.Tensor.set_ with gradients, or between devices");
    if (self->dtype != source->dtype)
        tt_raise(TT_RUNTIME_ERROR, "Could not set tensor of type %s to a tensor of type %s",
                 tt_meta_name(source->dtype), tt_meta_name(self->dtype));
    tt_set_data(self, source);
    return py_tensor(self);
}

static Value bind_flip(const Arg *arg)
{
    return py_tensor(tt_flip(arg[0].object, arg[1].ints));
}

static Value bind_flip_dim(const Arg *arg)
{
    Tensor *t = arg[0].object;
    const int dim = (int)py_variant(arg);
    if (t->ndim <= dim)
        tt_raise(TT_RUNTIME_ERROR, "Input must be >= %d-d.", dim + 1);
    return py_tensor(tt_flip(t, TT_INTS(dim)));
}

static Value bind_rot90(const Arg *arg)
{
    return py_tensor(tt_rot90(arg[0].object, arg[1].integer, py_given(arg[2]) ? arg[2].ints : TT_INTS(0, 1)));
}

static Value bind_roll(const Arg *arg)
{
    return py_tensor(tt_roll(arg[0].object, arg[1].ints, arg[2].ints));
}

static Value bind_repeat(const Arg *arg)
{
    return py_tensor(tt_repeat(arg[0].object, arg[1].ints));
}

static Value bind_tile(const Arg *arg)
{
    return py_tensor(tt_tile(arg[0].object, arg[1].ints));
}

static Value checked_for_size(Tensor *result, int64_t dim, Arg output_size, bool by_tensor)
{
    const int64_t size = tt_size(result, dim);
    if (!py_given(output_size) || output_size.integer == size)
        return py_tensor(result);
    if (by_tensor)
        tt_raise(TT_RUNTIME_ERROR, "allocated size does not match required size");
    tt_raise(TT_RUNTIME_ERROR, "repeat_interleave: Invalid output_size, expected %lld but got %lld",
             (long long)size, (long long)output_size.integer);
}

static Value bind_repeat_interleave(const Arg *arg)
{
    enum { INPUT, REPEATS, DIM, OUTPUT_SIZE };
    Tensor *t = py_given(arg[DIM]) ? arg[INPUT].object : tt_flatten(arg[INPUT].object, 0, -1);
    const bool by_tensor = py_variant(arg);
    Tensor *result = by_tensor ? tt_repeat_interleave(t, arg[REPEATS].object, arg[DIM].integer)
                               : tt_repeat_each(t, arg[REPEATS].integer, arg[DIM].integer);
    return checked_for_size(result, arg[DIM].integer, arg[OUTPUT_SIZE], by_tensor);
}

static Value bind_repeated_positions(const Arg *arg)
{
    return checked_for_size(tt_repeated_positions(arg[0].object), 0, arg[1], true);
}

static Value bind_tril(const Arg *arg)
{
    return py_tensor(tt_tril(arg[0].object, arg[1].integer));
}

static Value bind_triu(const Arg *arg)
{
    return py_tensor(tt_triu(arg[0].object, arg[1].integer));
}

static Value bind_triangle_indices(const Arg *arg)
{
    enum { ROWS, COLUMNS, OFFSET, DTYPE, DEVICE };
    for (int i = ROWS; i <= COLUMNS; i++)
        if (arg[i].integer < 0)
            tt_raise(TT_RUNTIME_ERROR, "%s must be non-negative, got%lld", i == ROWS ? "row" : "col",
                     (long long)arg[i].integer);
    const DType dtype = (DType)arg[DTYPE].integer;
    if (dtype && dtype != TT_INT32 && dtype != TT_INT64)
        tt_raise(TT_NOT_IMPLEMENTED_ERROR, "\"tri%c_indices\" not implemented for '%s'",
                 py_variant(arg) ? 'u' : 'l', tt_dtypes[dtype].scalar_name);
    Tensor *indices =
        tt_triangle_indices(arg[ROWS].integer, arg[COLUMNS].integer, arg[OFFSET].integer, py_variant(arg));
    return py_tensor(tt_placed(tt_to(indices, dtype, TT_NO_DEVICE), (Device)arg[DEVICE].integer));
}

static Value bind_diag(const Arg *arg)
{
    return py_tensor(tt_diag(arg[0].object, arg[1].integer));
}

static Value bind_diagflat(const Arg *arg)
{
    return py_tensor(tt_diag(tt_view(tt_contiguous(arg[0].object), TT_INTS(-1)), arg[1].integer));
}

static Value bind_diag_embed(const Arg *arg)
{
    return py_tensor(tt_diag_embed(arg[0].object, arg[1].integer, arg[2].integer, arg[3].integer));
}

static Value bind_constant_pad(const Arg *arg)
{
    return py_tensor(tt_constant_pad(arg[0].object, arg[1].ints, scalar_arg(arg[2])));
}

static const char FLIP[] = "A copy with the order reversed along the given dimensions.";
static const char TILE[] = "Repeats the whole tensor along its last dimensions.";
static const char REPEAT_INTERLEAVE[] = "Repeats each element where it stands.";

static const Binding bindings[] = {
    {"clone(Tensor input, *, MemoryFormat? memory_format=None)", bind_clone, AS_BOTH,
     "A copy in new memory, through which gradients still flow."},
    {"contiguous(Tensor input, *, MemoryFormat? memory_format=None)", bind_contiguous, AS_METHOD,
     "The tensor itself if its memory is in row-major order, otherwise such a copy."},
    {"copy_(Tensor input, Operand other, bool non_blocking=False)", bind_copy, AS_METHOD,
     "Overwrites the elements with another tensor's, broadcast and cast to fit."},
    {"fill_(Tensor input, Operand value)", bind_fill_in_place, AS_BOTH, "Sets every element to one value."},
    {"fill(Tensor input, Operand value)", bind_fill, AS_FUNCTION,
     "A tensor like this one, full of one value."},
    {"zero_(Tensor input)", bind_zero, AS_BOTH, "Sets every element to zero."},
    {"fill_diagonal_(Tensor input, Scalar fill_value, bool wrap=False)", bind_fill_diagonal, AS_METHOD,
     "Sets the main diagonal to one value."},
    {"resize_(Tensor input, Ints... size)", bind_resize, AS_METHOD,
     "Changes the shape in place, dropping elements or adding unset ones."},
    {"resize_as_(Tensor input, Tensor the_template)", bind_resize_as, AS_BOTH,
     "Resizes to another tensor's shape."},
    {"set_(Tensor self, Tensor source)", bind_set_, AS_METHOD,
     "Makes the tensor a view of all that source is."},
    {"set_(Tensor self, *args, **kwargs)", refuse_other_set_, AS_METHOD, "Its other forms are unsupported."},

    {"flip(Tensor input, Ints dims)", bind_flip, AS_FUNCTION, FLIP},
    {"flip(Tensor input, Ints... dims)", bind_flip, AS_METHOD, FLIP},
    {"flipud(Tensor input)", bind_flip_dim, AS_BOTH, "A copy with the rows in reverse order.", 0},
    {"fliplr(Tensor input)", bind_flip_dim, AS_BOTH, "A copy with the columns in reverse order.", 1},
    {"rot90(Tensor input, int k=1, Ints dims=...)", bind_rot90, AS_BOTH,
     "A copy turned by k quarters, anticlockwise."},
    {"roll(Tensor input, Dims shifts, Dims? dims=None)", bind_roll, AS_BOTH,
     "Shifts the elements along; those that fall off one end come back at the other."},
    {"repeat(Tensor input, Ints... repeats)", bind_repeat, AS_METHOD,
     "Copies the whole tensor a number of times along each dimension."},
    {"tile(Tensor input, Ints dims)", bind_tile, AS_FUNCTION, TILE},
    {"tile(Tensor input, Ints... dims)", bind_tile, AS_METHOD, TILE},
    {"repeat_interleave(Tensor input, Tensor repeats, int? dim=None, *, int? output_size=None)",
     bind_repeat_interleave, AS_BOTH, REPEAT_INTERLEAVE, true},
    {"repeat_interleave(Tensor input, int repeats, int? dim=None, *, int? output_size=None)",
     bind_repeat_interleave, AS_BOTH, REPEAT_INTERLEAVE, false},
    {"repeat_interleave(Tensor repeats, *, int? output_size=None)", bind_repeated_positions, AS_FUNCTION,
     "Each position, repeated as often as its element says."},

    {"tril(Tensor input, int diagonal=0)", bind_tril, AS_BOTH | WITH_IN_PLACE | WITH_OUT,
     "Keeps the lower triangle and zeroes the rest."},
    {"triu(Tensor input, int diagonal=0)", bind_triu, AS_BOTH | WITH_IN_PLACE | WITH_OUT,
     "Keeps the upper triangle and zeroes the rest."},
    {"tril_indices(int row, int col, int offset=0, *, DType? dtype=None, Device? device=None)",
     bind_triangle_indices, AS_FUNCTION, "The rows and the columns of a lower triangle's elements.", false},
    {"triu_indices(int row, int col, int offset=0, *, DType? dtype=None, Device? device=None)",
     bind_triangle_indices, AS_FUNCTION, "The rows and the columns of an upper triangle's elements.", true},
    {"diag(Tensor input, int diagonal=0)", bind_diag, AS_BOTH | WITH_OUT,
     "A matrix's diagonal, or the matrix that has this vector as its diagonal."},
    {"diagflat(Tensor input, int offset=0)", bind_diagflat, AS_BOTH,
     "A matrix with all the elements on its diagonal."},
    {"diag_embed(Tensor input, int offset=0, int dim1=-2, int dim2=-1)", bind_diag_embed, AS_BOTH,
     "Makes each row the diagonal of a matrix."},
    {"constant_pad_nd(Tensor input, Ints pad, Scalar value=0)", bind_constant_pad, AS_FUNCTION,
     "Surrounds the tensor with one value."},
    {0},
};

const Family copies_family = {bindings};
