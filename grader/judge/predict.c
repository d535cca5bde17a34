#include "grader/judge/predict.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bindings/convert.h"
#include "bindings/session.h"
#include "grader/judge/compare.h"
#include "interp/syntax.h"
#include "runtime/memory.h"

/* Half a unit in the fourth decimal, which is the last that a tensor prints, with room for float32's own
 * error. */
static const double printed_precision = 0.5e-4 * 1.02;

/* "torch.float32" for that expression; NULL if it is not a dotted name. */
static const char *dotted_name(const Syntax *node)
{
    if (node->kind == SYNTAX_NAME)
        return py_name_text(node->name);
    const char *owner = node->kind == SYNTAX_ATTRIBUTE ? dotted_name(node->children[0]) : NULL;
    return owner ? tt_format("%s.%s", owner, py_name_text(node->name)) : NULL;
}

static const char *last_part(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

static bool is_one_of(const char *name, const char *const *names)
{
    for (; *names; names++)
        if (strcmp(name, *names) == 0)
            return true;
    return false;
}

/* A dtype or a special float. Any other name stands for itself, as an exception's does. */
static Value named_value(const char *name)
{
    const char *last = last_part(name);
    if (is_one_of(last, (const char *const[]){"nan", "inf", NULL}))
        return py_float(last[0] == 'n' ? NAN : INFINITY);
    static const char *const aliases[] = {"float", "double", "half", "long", "int", "short", NULL};
    const bool is_torchs = tt_starts_with(name, "torch.");
    bool is_dtype = is_torchs && is_one_of(last, aliases);
    for (DType dtype = TT_BOOL; dtype < TT_DTYPE_COUNT; dtype++)
        is_dtype |= is_torchs && strcmp(last, tt_dtypes[dtype].name) == 0;
    if (!is_dtype)
        return py_str(name);
    return py_get_attribute(py_dict_get_name(torch_interpreter(true)->globals, PY_NAME("torch")),
                            py_name(last));
}

static Value literal_of(const Syntax *node);

static Value literal_items(const Syntax *node)
{
    const Value items =
        node->kind == SYNTAX_TUPLE ? py_tuple(NULL, (size_t)node->count) : py_list(NULL, (size_t)node->count);
    for (int i = 0; i < node->count; i++) {
        const Value item = node->children[i] ? literal_of(node->children[i]) : py_nothing();
        if (py_is_nothing(item))
            return item;
        py_store(&py_sequence(items)->items[i], item);
    }
    if (node->kind == SYNTAX_SET)
        return py_call(py_object(&py_set_type), PY_CALL(items));
    if (node->kind != SYNTAX_DICT)
        return items;
    Dict *dict = py_dict();
    for (int i = 0; i < node->count; i += 2)
        py_dict_set(dict, py_sequence(items)->items[i], py_sequence(items)->items[i + 1]);
    return py_object(dict);
}

/* As PyTorch prints one, a tensor may name its dtype, device and requires_grad. */
static Value literal_tensor(const Syntax *call, Value data)
{
    DType dtype = TT_NO_DTYPE;
    for (int i = 2; i < call->count; i++) {
        const Syntax *keyword = call->children[i];
        const Value value = keyword->kind == SYNTAX_KEYWORD && keyword->name
                                ? literal_of(keyword->children[0])
                                : py_nothing();
        if (py_is_nothing(value))
            return value;
        for (DType each = TT_BOOL; each < TT_DTYPE_COUNT; each++)
            if (keyword->name == PY_NAME("dtype") && py_same(value, py_dtype(each)))
                dtype = each;
    }
    Tensor *t = py_tensor_from_data(data, dtype);
    t->marks = dtype != TT_NO_DTYPE; /* The dtype was spelt out, so it is part of the prediction. */
    return py_tensor(t);
}

static Value literal_call(const Syntax *call)
{
    const char *name = dotted_name(call->children[0]);
    const Value argument = name && call->count >= 2 ? literal_of(call->children[1]) : py_nothing();
    if (py_is_nothing(argument))
        return argument;
    if (is_one_of(name, (const char *const[]){"torch.tensor", "tensor", NULL}))
        return literal_tensor(call, argument);
    if (call->count > 2)
        return py_nothing();
    if (is_one_of(name, (const char *const[]){"torch.Size", "Size", NULL}))
        return py_call(py_object(&py_size_type), PY_CALL(argument));
    if (is_one_of(name, (const char *const[]){"np.array", "array", "torch.device", NULL}))
        return argument;
    const bool spells_float = strcmp(name, "float") == 0 && py_is(argument, &py_str_type);
    return spells_float ? py_call(py_object(&py_float_type), PY_CALL(argument)) : py_nothing();
}

/* py_nothing() if the expression would have to be computed. */
static Value literal_of(const Syntax *node)
{
    switch (node->kind) {
    case SYNTAX_CONSTANT:
        return py_pooled(node->value);
    case SYNTAX_UNARY: {
        const Value operand = node->op == PY_INVERT ? py_nothing() : literal_of(node->children[0]);
        return operand.tag == PY_INT || operand.tag == PY_FLOAT ? py_unary((UnaryOp)node->op, operand)
                                                                : py_nothing();
    }
    case SYNTAX_TUPLE:
    case SYNTAX_LIST:
    case SYNTAX_SET:
    case SYNTAX_DICT:
        return literal_items(node);
    case SYNTAX_CALL:
        return literal_call(node);
    default:
        return dotted_name(node) ? named_value(dotted_name(node)) : py_nothing();
    }
}

static bool is_same_number(Scalar expected, Scalar predicted)
{
    if (expected.dtype != TT_FLOAT64)
        return predicted.dtype == TT_FLOAT64 ? predicted.real == (double)expected.integer
                                             : predicted.integer == expected.integer;
    const double a = expected.real, b = tt_scalar_real(predicted);
    /* A tiny or huge value prints with an exponent, and so with five digits. */
    const double allowance =
        fabs(a) < 1e-4 || fabs(a) >= 1e8 ? fabs(a) * printed_precision * 2 : printed_precision;
    return a == b || (isnan(a) && isnan(b)) || (isfinite(a) && fabs(a - b) <= allowance + fabs(a) * 1.2e-7);
}

/* The ways to write an object that is no number and no container. */
static bool is_named_by(Value expected, Value predicted)
{
    if (!py_is(predicted, &py_str_type) || py_is(expected, &py_str_type))
        return py_type_of(expected) == py_type_of(predicted) && py_equal(expected, predicted);
    const char *name = py_chars(predicted);
    if (py_is_exactly(expected, &py_device_type))
        return strcmp(py_str_of(expected), name) == 0 ||
               strcmp(py_str_of(expected), tt_format("%s:0", name)) == 0;
    if (py_is_exactly(expected, &py_dtype_type))
        return strcmp(last_part(py_str_of(expected)), last_part(name)) == 0;
    if (py_is(expected, &py_type_type))
        return strcmp(last_part(((const Type *)expected.object)->name), last_part(name)) == 0;
    return expected.tag == PY_OBJECT && py_repr(expected)[0] == '<' &&
           strcmp(last_part(py_type_name(expected)), name) == 0;
}

static int kind_of(DType dtype)
{
    return dtype == TT_BOOL ? 0 : tt_is_floating(dtype) ? 2 : 1;
}

/* The aspects in which a prediction is wrong. */
static unsigned mismatch(Value expected, Value predicted, bool in_tensor)
{
    Tensor *actual =
        py_as_tensor(expected) || py_is_exactly(expected, &py_array_type) ? expected.object : NULL;
    Tensor *spelt = py_as_tensor(predicted);
    if (actual) {
        const bool dtype_differs = spelt && (spelt->marks ? spelt->dtype != actual->dtype
                                                          : kind_of(spelt->dtype) != kind_of(actual->dtype));
        return (dtype_differs ? ASPECT_DTYPE : 0) |
               mismatch(py_nested_list(actual), spelt ? py_nested_list(spelt) : predicted, true);
    }
    const Sequence *a = py_sequence(expected), *b = py_sequence(predicted);
    const Scalar x = py_as_scalar(expected), y = py_as_scalar(predicted);
    if (a && b && a->count == b->count) {
        unsigned failed = 0;
        for (size_t i = 0; i < a->count; i++)
            failed |= mismatch(a->items[i], b->items[i], in_tensor);
        return failed & ASPECT_SHAPE ? ASPECT_SHAPE : failed;
    }
    if ((a || x.dtype) && (b || y.dtype) && (a || b))
        return in_tensor ? ASPECT_SHAPE : a && b ? ASPECT_VALUES : ASPECT_TYPE;
    if (x.dtype && y.dtype)
        return !in_tensor && (x.dtype == TT_BOOL) != (y.dtype == TT_BOOL) ? ASPECT_TYPE
               : is_same_number(x, y)                                     ? 0
                                                                          : ASPECT_VALUES;
    if (a || b || x.dtype || y.dtype || spelt)
        return ASPECT_TYPE;
    return is_named_by(expected, predicted) ? 0 : ASPECT_VALUES;
}

static unsigned prediction_mismatch(const Run *reference, Value predicted)
{
    if (!reference->failure)
        return py_is_nothing(reference->answer) ? ASPECT_TYPE : mismatch(reference->answer, predicted, false);
    if (!py_is(predicted, &py_str_type))
        return ASPECT_TYPE;
    return strcmp(last_part(reference->failure->type_name), last_part(py_chars(predicted))) == 0
               ? 0
               : ASPECT_VALUES;
}

/* In a submission the answer may stand in print(), as any other may. */
static const Syntax *sole_expression(const Syntax *block)
{
    if (block->count != 1 || block->children[0]->kind != SYNTAX_EXPRESSION)
        return NULL;
    const Syntax *node = block->children[0]->children[0];
    const bool is_printed = node->kind == SYNTAX_CALL && node->count == 2 &&
                            node->children[0]->kind == SYNTAX_NAME &&
                            node->children[0]->name == PY_NAME("print");
    return is_printed ? node->children[1] : node;
}

static void judge_choice(Verdict *verdict, Value chosen)
{
    const Exercise *exercise = verdict->exercise;
    verdict->is_not_literal =
        chosen.tag != PY_INT || chosen.integer < 1 || chosen.integer > exercise->options.count;
    if (verdict->is_not_literal)
        verdict->failed = ASPECT_TYPE;
    else if (!exercise->solution.text)
        verdict->status = STATUS_RECORDED;
    else if (chosen.integer != strtol(exercise->solution.text, NULL, 10))
        verdict->failed = ASPECT_VALUES;
}

void judge_literal(Verdict *verdict)
{
    const Syntax *expression = sole_expression(py_parse(tt_arena(), verdict->source));
    const Value predicted = expression ? literal_of(expression) : py_nothing();
    verdict->comparison.yours = result_of(verdict->arena, predicted).items;
    verdict->status = STATUS_PASS;

    if (verdict->exercise->kind == EXERCISE_CHOICE) {
        judge_choice(verdict, predicted);
    } else {
        /* Naming a variable, as in `x.shape`, is computing; only an exception or a class is known by a dotted
         * name. */
        const bool reads_variable =
            expression && expression->kind == SYNTAX_ATTRIBUTE && py_is(predicted, &py_str_type) &&
            !tt_starts_with(py_chars(predicted), "torch.") && !tt_starts_with(py_chars(predicted), "n");
        verdict->is_not_literal = py_is_nothing(predicted) || reads_variable;
        verdict->failed =
            verdict->is_not_literal ? ASPECT_TYPE : prediction_mismatch(verdict->reference_run, predicted);
    }
    verdict->compared = verdict->comparison.compared = verdict->failed ? verdict->failed : ASPECT_VALUES;
    verdict->comparison.failed = verdict->failed;
    if (verdict->failed)
        verdict->status = STATUS_FAIL;
}

bool is_same_prediction(const Verdict *a, const Verdict *b)
{
    if (a->status != STATUS_FAIL || b->status != STATUS_FAIL || a->is_not_literal || b->is_not_literal)
        return false;
    const Value first = a->comparison.yours->value, second = b->comparison.yours->value;
    return !mismatch(first, second, false) || !mismatch(second, first, false);
}
