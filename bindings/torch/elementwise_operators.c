/* Python's operators on tensors. */
#include "bindings/exotic/exotic.h"
#include "bindings/torch/elementwise.h"
#include "engine/linalg/linalg.h"
#include "interp/types/complex.h"

static const MapOp operations[] = {
    [PY_ADD] = MAP_add,
    [PY_SUBTRACT] = MAP_sub,
    [PY_MULTIPLY] = MAP_mul,
    [PY_DIVIDE] = MAP_div,
    [PY_FLOOR_DIVIDE] = MAP_floor_divide,
    [PY_MODULO] = MAP_remainder,
    [PY_POWER] = MAP_pow,
    [PY_AND] = MAP_bitwise_and,
    [PY_OR] = MAP_bitwise_or,
    [PY_XOR] = MAP_bitwise_xor,
    [PY_SHIFT_LEFT] = MAP_bitwise_left_shift,
    [PY_SHIFT_RIGHT] = MAP_bitwise_right_shift,
    [PY_EQUAL] = MAP_eq,
    [PY_NOT_EQUAL] = MAP_ne,
    [PY_LESS] = MAP_lt,
    [PY_LESS_EQUAL] = MAP_le,
    [PY_GREATER] = MAP_gt,
    [PY_GREATER_EQUAL] = MAP_ge,
};

static inline Tensor *as_operand(Value value)
{
    Tensor *t = py_as_tensor(value);
    return t ? t : py_as_operand(value);
}

/* `number op t`, as Tensor's reflected methods compute it. That shows in the grad_fn. */
static Tensor *reflected(BinaryOp op, Tensor *number, Tensor *t)
{
    switch (op) {
    case PY_SUBTRACT:
        return tt_binary(MAP_rsub, t, number);
    case PY_DIVIDE:
        return tt_mul(tt_reciprocal(t), number);
    case PY_ADD:
    case PY_MULTIPLY:
        return tt_binary(operations[op], t, number);
    default:
        return tt_binary(operations[op], number, t);
    }
}

Value tensor_binary(BinaryOp op, Value left, Value right)
{
    Tensor *a = as_operand(left), *b = as_operand(right);
    if (!a || !b)
        return py_is_complex(a ? right : left) ? complex_operator(op, left, right) : py_nothing();
    if (op == PY_MATMUL)
        return a->is_number || b->is_number ? py_nothing() : py_tensor(tt_matmul(a, b));
    if (op >= PY_EQUAL && py_is_exactly(left, &py_tensor_type) && py_is_exactly(right, &py_parameter_type))
        return py_tensor(tt_binary(operations[py_mirrored(op)], b, a)); /* Python asks a subclass first. */
    return py_tensor(a->is_number ? reflected(op, a, b) : tt_binary(operations[op], a, b));
}

Value tensor_in_place(BinaryOp op, Value self, Value other)
{
    Tensor *operand = op == PY_MATMUL ? NULL : as_operand(other);
    if (!operand) {
        refuse_exotic(other, "an operation in place");
        return py_nothing();
    }
    return py_tensor(tt_map(&(Map){operations[op], {self.object, operand}, .in_place = true}));
}

Value tensor_negate_or_invert(UnaryOp op, Value self)
{
    Tensor *t = self.object;
    if (op == PY_PLUS && t->dtype == TT_BOOL)
        tt_raise(TT_RUNTIME_ERROR, "The `+` operator, on a bool tensor is not supported.");
    if (op == PY_INVERT && tt_is_floating(t->dtype))
        tt_raise(TT_TYPE_ERROR,
                 "~ (operator.invert) is only implemented on integer and Boolean-type tensors");
    return py_tensor(op == PY_PLUS ? t
                                   : tt_unary(op == PY_NEGATE ? MAP_neg
                                              : op == PY_ABS  ? MAP_abs
                                                              : MAP_bitwise_not,
                                              t));
}
