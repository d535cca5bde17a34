/* What the files of this folder share.
 *
 * The parameter types of NumPy signatures, beyond those of interp/arguments.h, and what each fills:
 *     View    object: anything that np.asarray takes
 *     Array   object: the same, for reading only, and so with no negative strides
 *     Reduced object: the same, but a tensor stays as it is, for a row with TRIPS_TENSOR
 *     Arrays  object: a TensorList of those
 *     Ints    ints: an int or a sequence of them
 *     Axes    ints: an int or a tuple of them
 *     DType   integer
 *     Order   integer: 'C', 'F', 'A' or 'K'
 *     Out     nothing: the dialect writes the result there */
#pragma once

#include "bindings/numpy/numpy.h"
#include "bindings/torch.h"
#include "bindings/trace.h"
#include "engine/create/create.h"
#include "engine/elementwise/elementwise.h"
#include "engine/shapes/shapes.h"
#include "interp/types/common.h"

/* Binding flags, beside AS_FUNCTION, AS_METHOD and AS_BOTH. Without one of the first three, a function
 * converts a tensor and answers with an array. */
enum {
    KEEPS_TENSOR = 1 << 14, /* Given a tensor, it answers with one. */
    CALLS_TENSOR = 1 << 15, /* It calls the tensor's method of its name. */
    TRIPS_TENSOR = 1 << 16, /* The same, with keywords that PyTorch refuses. */
    WRITES_FIRST = 1 << 17, /* It changes its first argument. */
    GIVES_READ_ONLY = 1 << 18,
    BROADCASTS_TO_OUT = 1 << 19, /* Any other needs an `out` of just the result's shape. */
    ENDS_IN_VIEW = 1 << 21,      /* NumPy's last step is a view, so the result has a base. */
    KEEPS_ORDER =
        1 << 20, /* The result's order in memory is its first argument's, less the axes in its second. */
};

/* dialect.c */

extern const Dialect numpy_dialect;

TensorList *np_as_arrays(Value sequence);

/* Calls a function of the numpy module as a step of another, so the observer does not see it. */
Value np_call_unseen(Name function, const Call *call);
#define NP_CALL(function, ...) np_call_unseen(PY_NAME(function), PY_CALL(__VA_ARGS__))

/* Defines the rows that have the flag `form`. */
void np_define_rows(Members *members, const Binding *table, unsigned form);
/* Starts the observer's report of syntax, such as an operator. Finish it with trace_after. */
void np_announce(Operation *operation, const char *written, const Value *inputs, int count, bool in_place);
/* An array or a scalar as NumPy hands it back to a tensor. */
Value np_back_to_tensor(Value result);
void np_expect_castable(const char *function, DType result, DType out);
/* Checks that the function's result may go to `out`, and copies it there. Returns out. */
Value np_write_to_out(const char *function, Value out, Tensor *result);

/* errors.c */

typedef enum { NP_AXIS_ERROR, NP_LINALG_ERROR, NP_CASTING_ERROR, NP_NO_LOOP_ERROR } NumpyError;

Type *np_error_class(NumpyError error);
_Noreturn void np_raise(NumpyError error, const char *message);
const char *np_shape_text(Ints sizes); /* "(2,3)", as errors spell it. */
int np_axis(int64_t axis, int ndim);
int np_named_axis(const char *parameter, int64_t axis, int ndim);
/* Counted from the front; all of them for TT_NO_INTS. `repeated` is the message for one given twice. */
Shape np_axes(Ints axes, int ndim, const char *repeated);
bool np_can_broadcast(Ints a, Ints b);
/* The shape that the operands broadcast to. `out`, which may be NULL, only joins the check. */
Shape np_broadcast(Tensor *const *operands, int count, const Tensor *out);

/* faults.c: what NumPy says of a division by zero, an overflow or an invalid value. */

typedef enum { NP_DIVIDE, NP_OVER, NP_UNDER, NP_INVALID, NP_FAULT_COUNT } Fault;

/* Warns, raises or does nothing, as seterr and errstate have it. */
void np_report(Fault fault, const char *operation);
/* Reports the infinities and NaNs of an element-wise result that its operands lack. `b` may be NULL. */
void np_check_result(const char *operation, MapOp op, Tensor *result, Tensor *a, Tensor *b);
void np_reset_fault_actions(void);
void np_define_fault_settings(Members *numpy);

/* arrays.c: faces and views */

/* An array or a scalar; NULL for anything else. */
static inline Tensor *np_as_own(Value value)
{
    return py_as_array(value) ?: py_as_numpy_scalar(value);
}

Value np_array(Tensor *t);
Value np_result(Tensor *t);      /* A scalar if it is 0-d. */
Value np_view_of_new(Tensor *t); /* An array whose base is t, which nothing else has. */
Value np_array_list(Tensors tensors);
Value np_array_tuple(Tensors tensors);
Value np_nonzero(Tensor *t);
Value np_base(const Tensor *t);
bool np_is_read_only(const Tensor *t);
void np_expect_writable(const Tensor *t, const char *role);
bool np_is_fortran_contiguous(Tensor *t);
Tensor *np_reversed_axes(Tensor *t);
Tensor *np_forward(Tensor *t); /* A copy if it has a negative stride. */
Tensor *np_flat(Tensor *t);
Tensor *np_cast(Tensor *t, DType dtype); /* t itself if it has the dtype, or none is given. */
Tensor *np_copy(Tensor *t, DType dtype, int order);
/* A new result in the order of memory that NumPy's iterator picks for those operands; a copy if need be. */
Tensor *np_in_order_of(Tensor *result, Tensor *const *operands, int count);
Tensor *np_in_joined_order(Tensor *result, Tensor *const *parts, int count); /* As concatenate picks it. */
Tensor *np_in_order_of_copy(Tensor *result, Tensor *model, int order);       /* As np_copy does. */
Tensor *np_number(Scalar value, DType dtype);
Tensor *np_allocate(Ints sizes, DType dtype, int order);
/* The array and axis to work along: the flattened array and 0, if no axis is given. */
Tensor *np_along(Tensor *t, Arg axis, int *dim);
Tensor *np_along_strictly(Tensor *t, Arg axis, int *dim); /* A 0-d array has no axis at all. */
/* out[...] = source */
void np_assign(Tensor *out, Tensor *source);

/* from_data.c */

Tensor *np_as_array(Value data, DType dtype); /* np.asarray. A scalar is copied. */
/* int64. An array must hold integers, where Python's numbers go through int(). */
Tensor *np_as_integers(Value data);
Scalar np_element(Value number, DType dtype); /* A Python number, with NumPy's errors if it does not fit. */
DType np_python_dtype(Value value);           /* That of a Python number, else TT_NO_DTYPE. */

/* dtypes.c */

Value np_dtype(DType dtype);
DType np_as_dtype(Value value);
const char *np_dtype_name(DType dtype);
DType np_promote(DType a, DType b); /* TT_NO_DTYPE gives way to the other. */
DType np_float_for(DType dtype);    /* The smallest float that holds its values. */
DType np_float64_unless_floating(DType dtype);
bool np_casts_within_kind(DType from, DType to);
void np_define_dtypes(Members *numpy);

/* scalars.c */

extern Type np_scalar_types[TT_DTYPE_COUNT];
DType np_dtype_of_type(Value type); /* TT_NO_DTYPE unless it is one of those. */
void np_define_scalar_types(Members *numpy);

/* array_type.c: what arrays and scalars share. */

void np_define_members(Members *type);
Value np_get_property(Value self, const Property *property);
Value np_unary_slot(UnaryOp op, Value self);
bool np_truth(Value self);
void np_format(Text *out, Value self, const char *spec);

/* printing.c */

void np_append_repr(Text *out, Value array);
void np_append_str(Text *out, Value array);
void np_append_scalar(Text *out, Value scalar);
void np_reset_print_options(void);

/* indexing.c. These report nothing to the observer. */

Value np_get_item(Value self, Value key);
void np_set_item(Value self, Value key, Value item);

/* ufuncs.c */

/* Converts the values to arrays of their common dtype, in which Python's numbers have little say. */
void np_common_operands(const Value *values, int count, Tensor **operands);
Tensor *np_apply(MapOp op, Value a, Value b); /* b is py_nothing() for a unary one. */
Value np_binary(BinaryOp op, Value left, Value right);
Value np_in_place(BinaryOp op, Value self, Value other);
void np_define_ufuncs(Members *numpy);

/* The other files. */

/* What linalg.lstsq gives. Singular values below `tolerance` times the largest count as zero. */
Value np_least_squares(Tensor *a, Tensor *b, double tolerance);
bool np_any(Tensor *t);
bool np_all(Tensor *t);
Tensor *np_counting(int64_t count); /* 0, 1, ... */
Tensor *np_round(Tensor *t, int64_t decimals);
Tensor *np_sum(Tensor *t, Ints axes, bool keepdims, DType dtype);
Tensor *np_matmul(Tensor *a, Tensor *b);
Tensor *np_reshape(Tensor *t, Ints sizes);
Tensor *np_take(Tensor *t, Tensor *positions, int dim);

extern const Binding np_creation[], np_members[], np_printing[], np_elementwise[], np_shapes[], np_joining[],
    np_reductions[], np_ordering[], np_products[], np_composites[], np_numerics[], np_curves[], np_picking[];
void np_define_subscripted(Members *numpy); /* r_, c_, mgrid and ogrid */
void np_define_looping_classes(Members *numpy);
extern Module np_linalg_module, np_random_module;
void np_define_tables(Members *members, unsigned form);
