/* The operator module: Python's operators as functions. */
#include <string.h>

#include "interp/modules/modules.h"
#include "interp/types/sequence.h"
#include "interp/types/str.h"

static Value operator_binary(const Arg *arg)
{
    return py_binary((BinaryOp)py_variant(arg), arg[0].value, arg[1].value);
}

static Value operator_in_place(const Arg *arg)
{
    return py_in_place((BinaryOp)py_variant(arg), arg[0].value, arg[1].value);
}

static Value operator_unary(const Arg *arg)
{
    return py_unary((UnaryOp)py_variant(arg), arg[0].value);
}

static Value operator_truth(const Arg *arg)
{
    return py_bool(arg[0].flag == py_variant(arg));
}

static Value operator_identity(const Arg *arg)
{
    return py_bool(py_same(arg[0].value, arg[1].value) == py_variant(arg));
}

static Value operator_contains(const Arg *arg)
{
    return py_bool(py_contains(arg[0].value, arg[1].value));
}

static Value operator_get_item(const Arg *arg)
{
    return py_get_item(arg[0].value, arg[1].value);
}

static Value operator_set_item(const Arg *arg)
{
    py_set_item(arg[0].value, arg[1].value, arg[2].value);
    return py_none();
}

static Value follow_path(Value value, Value path)
{
    for (Bytes rest = py_bytes_of(path);;) {
        const char *dot = py_find_bytes(rest, PY_LITERAL_BYTES("."));
        value = py_get_attribute(
            value, py_name_of(py_substring(path.object, (Bytes){rest.start, dot ? dot : rest.end})));
        if (!dot)
            return value;
        rest.start = dot + 1;
    }
}

/* A getter is a Cursor whose `source` is a tuple of keys or of names, and whose `position` says which. */
enum { ITEMS, ATTRIBUTES };

static Value call_getter(Value self, const Call *call)
{
    const Cursor *getter = self.object;
    const Sequence *keys = getter->source.object;
    Value (*const get)(Value, Value) = getter->position == ITEMS ? py_get_item : follow_path;
    if (!py_has_one_argument(call))
        tt_raise(TT_TYPE_ERROR, "%s expected 1 argument, got %d", strchr(py_type_name(self), '.') + 1,
                 call->count - call->keyword_count);
    if (keys->count == 1)
        return get(call->values[0], keys->items[0]);
    Sequence *results = py_empty_tuple(keys->count);
    for (Walk walk = py_walk(getter->source); py_step(&walk);)
        py_push_items(results, (const Value[]){get(call->values[0], walk.item)}, 1);
    return py_object(results);
}

static void getter_repr(Text *out, Value self)
{
    tt_appendf(out, "%s(", py_type_name(self));
    py_append_items(out, ((const Cursor *)self.object)->source);
    tt_append_char(out, ')');
}

static Value new_getter(int kind, Value keys)
{
    static Type types[] = {
        [ITEMS] = {.header = PY_STATIC_TYPE,
                   .name = "operator.itemgetter",
                   .slots = {.call = call_getter, .repr = getter_repr}},
        [ATTRIBUTES] = {.header = PY_STATIC_TYPE,
                        .name = "operator.attrgetter",
                        .slots = {.call = call_getter, .repr = getter_repr}},
    };
    Cursor *getter = py_cursor(&types[kind], keys, py_nothing());
    getter->position = kind;
    return py_object(getter);
}

Value py_item_getter(Value key)
{
    return new_getter(ITEMS, PY_TUPLE(key));
}

static Value operator_getter(const Arg *arg)
{
    const Value keys = py_binary(PY_ADD, PY_TUPLE(arg[0].value), arg[1].value);
    for (Walk walk = py_walk(keys); py_step(&walk);)
        if (py_variant(arg) == ATTRIBUTES && !py_is_str(walk.item))
            tt_raise(TT_TYPE_ERROR, "attribute name must be a string");
    return new_getter((int)py_variant(arg), keys);
}

#define COMPARISON(name, symbol, op)                                             \
    {                                                                            \
        name "(object a, object b, /)", operator_binary, 0, "a " symbol " b", op \
    }
#define ARITHMETIC(name, in_place_name, symbol, op)                                          \
    COMPARISON(name, symbol, op),                                                            \
    {                                                                                        \
        in_place_name "(object a, object b, /)", operator_in_place, 0, "a " symbol "= b", op \
    }

static const Binding functions[] = {
    ARITHMETIC("add", "iadd", "+", PY_ADD),
    ARITHMETIC("sub", "isub", "-", PY_SUBTRACT),
    ARITHMETIC("mul", "imul", "*", PY_MULTIPLY),
    ARITHMETIC("truediv", "itruediv", "/", PY_DIVIDE),
    ARITHMETIC("floordiv", "ifloordiv", "//", PY_FLOOR_DIVIDE),
    ARITHMETIC("mod", "imod", "%", PY_MODULO),
    ARITHMETIC("pow", "ipow", "**", PY_POWER),
    ARITHMETIC("matmul", "imatmul", "@", PY_MATMUL),
    ARITHMETIC("and_", "iand", "&", PY_AND),
    ARITHMETIC("or_", "ior", "|", PY_OR),
    ARITHMETIC("xor", "ixor", "^", PY_XOR),
    ARITHMETIC("lshift", "ilshift", "<<", PY_SHIFT_LEFT),
    ARITHMETIC("rshift", "irshift", ">>", PY_SHIFT_RIGHT),
    COMPARISON("eq", "==", PY_EQUAL),
    COMPARISON("ne", "!=", PY_NOT_EQUAL),
    COMPARISON("lt", "<", PY_LESS),
    COMPARISON("le", "<=", PY_LESS_EQUAL),
    COMPARISON("gt", ">", PY_GREATER),
    COMPARISON("ge", ">=", PY_GREATER_EQUAL),
    {"neg(object a, /)", operator_unary, 0, "-a", PY_NEGATE},
    {"pos(object a, /)", operator_unary, 0, "+a", PY_PLUS},
    {"invert(object a, /)", operator_unary, 0, "~a", PY_INVERT},
    {"abs(object a, /)", operator_unary, 0, "abs(a)", PY_ABS},
    {"index(object a, /)", operator_unary, 0, "The int that a stands for as an index.", PY_TO_INDEX},
    {"truth(bool a, /)", operator_truth, 0, "bool(a)", true},
    {"not_(bool a, /)", operator_truth, 0, "not a", false},
    {"is_(object a, object b, /)", operator_identity, 0, "a is b", true},
    {"is_not(object a, object b, /)", operator_identity, 0, "a is not b", false},
    {"contains(object a, object b, /)", operator_contains, 0, "b in a"},
    {"getitem(object a, object b, /)", operator_get_item, 0, "a[b]"},
    {"setitem(object a, object b, object c, /)", operator_set_item, 0, "a[b] = c"},
    {"itemgetter(object item, /, *items)", operator_getter, 0,
     "A function that gives x[item], or a tuple for several.", ITEMS},
    {"attrgetter(object attr, /, *attrs)", operator_getter, 0,
     "A function that gives x.attr, or a tuple for several.", ATTRIBUTES},
    {0},
};

static void define_operator(Members *members)
{
    py_define_functions(members, functions, NULL);
}

Module py_operator_module = PY_MODULE("operator", define_operator);
