/* The type of complex tensors, with its operators, and the complex dtypes. */
#include <complex.h>

#include "bindings/exotic/exotic.h"
#include "bindings/objects.h"
#include "bindings/printing.h"
#include "engine/create/create.h"
#include "engine/elementwise/elementwise.h"
#include "engine/linalg/linalg.h"
#include "interp/types/common.h"
#include "interp/types/complex.h"
#include "runtime/language.h"

/* As in PyTorch's memory, each imaginary part lies right after its real part. */
typedef struct {
    Counted header;
    Tensor *real;
} ComplexTensor;

static bool is_complex_tensor(Value value)
{
    return py_is_exactly(value, &complex_tensor_type);
}

static Tensor *real_of(Value self)
{
    return ((const ComplexTensor *)self.object)->real;
}

static void finalize(void *object)
{
    tt_drop(((ComplexTensor *)object)->real);
}

static Value starting_at(Tensor *real)
{
    if (real->dtype < TT_FLOAT32)
        tt_unsupported("complex tensors of half precision");
    ComplexTensor *self = py_new(&complex_tensor_type, sizeof(ComplexTensor), finalize);
    self->real = keep_as_part(real, N_("complex tensors"));
    return py_object(self);
}

Value complex_of_pairs(Tensor *pairs)
{
    return starting_at(tt_select(pairs, -1, 0));
}

Tensor *pairs_of_complex(Value self)
{
    const Tensor *real = real_of(self);
    Shape sizes = tt_shape(tt_sizes(real)), strides = tt_shape(tt_strides(real));
    tt_append_size(&sizes, 2);
    tt_append_size(&strides, 1);
    return tt_alias_strided(real, tt_ints(&sizes), tt_ints(&strides), real->offset);
}

Value complex_of(Tensor *real, Tensor *imag)
{
    const Tensors parts = tt_broadcast_tensors((Tensor *[]){real, imag ?: tt_zeros_like(real)}, 2);
    return complex_of_pairs(tt_stack(parts.items, 2, -1));
}

Tensor *complex_part(Value value, bool is_imaginary)
{
    if (is_complex_tensor(value))
        return tt_alias(tt_select(pairs_of_complex(value), -1, is_imaginary));
    if (py_is_complex(value))
        return tt_constant(is_imaginary ? cimag(py_as_complex(value)) : creal(py_as_complex(value)));
    Tensor *real = py_as_operand(value);
    return !real || !is_imaginary ? real : real->is_number ? tt_whole(0) : tt_zeros_like(real);
}

/* The elements as C's complex numbers, in a new tensor of pairs. */
static Tensor *unpacked(Value value, Ints sizes)
{
    Tensor *parts[2];
    for (int i = 0; i < 2; i++)
        parts[i] = tt_expand(tt_to(complex_part(value, i), TT_FLOAT64, TT_NO_DEVICE), sizes);
    return tt_contiguous(pairs_of_complex(complex_of(parts[0], parts[1])));
}

enum { COST_OF_ELEMENT = 50 };

Value complex_mapped(Value self, Complex (*function)(Complex))
{
    Tensor *pairs = unpacked(self, tt_sizes(real_of(self)));
    Complex *z = (Complex *)tt_data(pairs);
    for (int64_t i = 0; i < pairs->numel / 2; i++, tt_charge(COST_OF_ELEMENT))
        z[i] = function(z[i]);
    return complex_of_pairs(tt_to(pairs, real_of(self)->dtype, TT_NO_DEVICE));
}

static Complex computed(BinaryOp op, Complex a, Complex b)
{
    switch (op) {
    case PY_ADD:
        return a + b;
    case PY_SUBTRACT:
        return a - b;
    case PY_MULTIPLY:
        return a * b;
    case PY_DIVIDE:
        return a / b;
    default:
        return b == 2 ? a * a : b == 3 ? a * a * a : b == 0.5 ? csqrt(a) : b == 0 ? 1 : cpow(a, b);
    }
}

static Value arithmetic(BinaryOp op, Value left, Value right)
{
    Tensor *reals[] = {complex_part(left, false), complex_part(right, false)};
    const Shape sizes = tt_broadcast_shapes(tt_sizes(reals[0]), tt_sizes(reals[1]));
    Tensor *pairs = unpacked(left, tt_ints(&sizes));
    Complex *a = (Complex *)tt_data(pairs);
    const Complex *b = (const Complex *)tt_data(unpacked(right, tt_ints(&sizes)));
    for (int64_t i = 0; i < pairs->numel / 2; i++, tt_charge(COST_OF_ELEMENT))
        a[i] = computed(op, a[i], b[i]);
    return complex_of_pairs(tt_to(pairs, tt_result_type(reals, 2), TT_NO_DEVICE));
}

Value complex_operator(BinaryOp op, Value left, Value right)
{
    Tensor *a = complex_part(left, false), *b = complex_part(right, false);
    if (a && b && op <= PY_POWER && op != PY_FLOOR_DIVIDE && op != PY_MODULO)
        return arithmetic(op, left, right);
    if (a && b && (op == PY_EQUAL || op == PY_NOT_EQUAL)) {
        Tensor *same =
            tt_logical_and(tt_eq(a, b), tt_eq(complex_part(left, true), complex_part(right, true)));
        return py_tensor(op == PY_EQUAL ? same : tt_logical_not(same));
    }
    if (op == PY_MATMUL && is_complex_tensor(left) && is_complex_tensor(right) && a->dtype == b->dtype) {
        Tensor *a_imag = complex_part(left, true), *b_imag = complex_part(right, true);
        return complex_of(tt_sub(tt_matmul(a, b), tt_matmul(a_imag, b_imag)),
                          tt_add(tt_matmul(a, b_imag), tt_matmul(a_imag, b)));
    }
    tt_unsupported("this use of %s with complex numbers", py_binary_symbol(op));
}

static Value in_place(BinaryOp op, Value self, Value other)
{
    const Value result = complex_operator(op, self, other);
    if (op == PY_MATMUL)
        return result;
    tt_copy_into(pairs_of_complex(self), pairs_of_complex(result));
    return py_pooled(self);
}

static Value unary(UnaryOp op, Value self)
{
    if (op == PY_ABS)
        return py_tensor(tt_hypot(real_of(self), complex_part(self, true)));
    if (op != PY_NEGATE)
        refuse_exotic(self, "this conversion");
    return complex_of_pairs(tt_contiguous(tt_neg(pairs_of_complex(self))));
}

Value complex_of_results(Tensor *real, Tensor *imag)
{
    const bool are_neighbours = real->storage == imag->storage && imag->offset == real->offset + 1;
    return are_neighbours ? starting_at(real) : complex_of(real, imag);
}

static Value get_item(Value self, Value key)
{
    Tensor *real = py_get_item(py_tensor(complex_part(self, false)), key).object;
    return complex_of_results(real, py_get_item(py_tensor(complex_part(self, true)), key).object);
}

static void set_item(Value self, Value key, Value item)
{
    if (py_is_nothing(item) || !complex_part(item, false) || complex_part(item, false)->requires_grad)
        refuse_exotic(self, "this assignment");
    for (int i = 0; i < 2; i++) {
        Tensor *part = complex_part(item, i);
        py_set_item(py_tensor(complex_part(self, i)), key,
                    part->is_number ? py_scalar(tt_item(part)) : py_tensor(part));
    }
}

static int64_t length(Value self)
{
    return py_length(py_tensor(complex_part(self, false)));
}

static Value iterate(Value self)
{
    const Value rows = py_list(NULL, 0);
    for (Walk walk = py_walk(py_tensor(complex_part(self, false))); py_step(&walk);)
        py_list_append(rows, starting_at(walk.item.object));
    return py_iterate(rows);
}

static bool truth(Value self)
{
    return py_truth(unary(PY_ABS, self));
}

static void repr(Text *out, Value self)
{
    append_complex_tensor(out, pairs_of_complex(self));
}

static void format(Text *out, Value self, const char *spec)
{
    if (real_of(self)->ndim == 0)
        py_append_formatted(out, py_call_method(self, PY_NAME("item"), PY_NO_ARGUMENTS), spec);
    else if (*spec)
        tt_raise(TT_TYPE_ERROR, "unsupported format string passed to Tensor.__format__");
    else
        repr(out, self);
}

static Constant dtypes[] = {{PY_STATIC_OBJECT(&complex_dtype_type), "complex64", TT_FLOAT32},
                            {PY_STATIC_OBJECT(&complex_dtype_type), "complex128", TT_FLOAT64}};

static Value get_dtype(Value self)
{
    return py_object(&dtypes[real_of(self)->dtype == TT_FLOAT64]);
}

static Value get_real(Value self)
{
    return py_tensor(complex_part(self, false));
}

static Value get_imag(Value self)
{
    return py_tensor(complex_part(self, true));
}

static Value get_transposed(Value self)
{
    return starting_at(py_get_attribute(get_real(self), PY_NAME("T")).object);
}

static Value get_layout(Value self)
{
    return py_strided();
}

static void define_complex_tensor(Members *members)
{
    static const Property properties[] = {
        {"dtype", get_dtype, NULL, "The type of its elements."},
        {"layout", get_layout, NULL, "torch.strided."},
        {"real", get_real, NULL, "The real parts, as a view."},
        {"imag", get_imag, NULL, "The imaginary parts, as a view."},
        {"T", get_transposed, NULL, "A view with the dimensions in reverse order."},
        {0},
    };
    define_exotic_members(members);
    py_define_properties(members, properties);
}

Type complex_tensor_type = {PY_STATIC_TYPE,
                            .name = "Tensor",
                            .module = "torch",
                            .doc = "A tensor of complex numbers.",
                            .define = define_complex_tensor,
                            .slots = {.repr = repr,
                                      .format = format,
                                      .truth = truth,
                                      .binary = complex_operator,
                                      .in_place = in_place,
                                      .unary = unary,
                                      .length = length,
                                      .get_item = get_item,
                                      .set_item = set_item,
                                      .iterate = iterate,
                                      .get_missing = get_tensor_method}};

DType parts_dtype(Value dtype)
{
    if (py_same(dtype, py_object(&py_complex_type)))
        return TT_FLOAT64;
    return py_is_exactly(dtype, &complex_dtype_type) ? ((const Constant *)dtype.object)->value : TT_NO_DTYPE;
}

static Value get_itemsize(Value self)
{
    return py_int(2 * (int64_t)tt_dtypes[parts_dtype(self)].size);
}

static void define_dtype(Members *members)
{
    static const Property properties[] = {
        {"itemsize", get_itemsize, NULL, "The bytes that one element takes."}, {0}};
    py_define_properties(members, properties);
    py_define(members, "is_complex", py_bool(true));
    py_define(members, "is_floating_point", py_bool(false));
}

Type complex_dtype_type = {PY_STATIC_TYPE, .name = "torch.dtype", .module = "torch", .base = &py_dtype_type,
                           .define = define_dtype};

void define_complex_dtypes(Members *torch)
{
    static const char *const c_style_names[] = {"cfloat", "cdouble"};
    for (size_t i = 0; i < TT_COUNT(dtypes); i++) {
        py_define(torch, dtypes[i].name, py_object(&dtypes[i]));
        py_define(torch, c_style_names[i], py_object(&dtypes[i]));
    }
}
