#include "grader/judge/predict.h"

#include <float.h>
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

/* A dtype or a special float. Any other name stands for itself, as an exception's does. */
static Value named_value(const char *name)
{
    const char *last = last_part(name);
    if (tt_is_among(last, "nan inf"))
        return py_float(last[0] == 'n' ? NAN : INFINITY);
    const bool is_torchs = tt_starts_with(name, "torch.");
    bool is_dtype = is_torchs && tt_is_among(last, "float double half long int short");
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

/* What a typed tensor spells out, and so makes part of the prediction; kept in its `marks`. */
enum { SPELLS_DTYPE = 1, SPELLS_CPU = 2, SPELLS_GPU = 4 };

/* As PyTorch prints one, a tensor may name its dtype, device and requires_grad. */
static Value literal_tensor(const Syntax *call, Value data)
{
    DType dtype = TT_NO_DTYPE;
    uint32_t spelt = 0;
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
        if (keyword->name == PY_NAME("device") && py_is(value, &py_str_type))
            spelt = tt_starts_with(py_chars(value), "cuda") ? SPELLS_GPU : SPELLS_CPU;
    }
    Tensor *t = py_tensor_from_data(data, dtype);
    t->marks = spelt | (dtype ? SPELLS_DTYPE : 0);
    return py_tensor(t);
}

/* py_nothing() unless each argument is a literal. Of `device(type='cpu')`, the keyword's value. */
static Value first_literal_argument(const Syntax *call)
{
    Value first = py_nothing();
    for (int i = call->count - 1; i >= 1; i--) {
        const Syntax *argument = call->children[i];
        first = literal_of(argument->kind == SYNTAX_KEYWORD ? argument->children[0] : argument);
        if (py_is_nothing(first))
            break;
    }
    return first;
}

static Value literal_call(const Syntax *call)
{
    const char *name = dotted_name(call->children[0]);
    const Value argument = name ? first_literal_argument(call) : py_nothing();
    if (!name || (py_is_nothing(argument) && call->count > 1))
        return py_nothing();
    if (tt_ends_with(name, "Error"))
        return py_str(name);
    if (tt_is_among(name, "torch.Size Size") && call->count <= 2)
        return py_call(py_object(&py_size_type), PY_CALL(call->count > 1 ? argument : py_tuple(NULL, 0)));
    if (call->count == 1)
        return py_nothing();
    if (tt_is_among(name, "torch.tensor tensor"))
        return literal_tensor(call, argument);
    if (tt_is_among(name, "np.array array torch.device device np.dtype dtype"))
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

/* How the number is printed, which is how closely it can be predicted. */
typedef struct {
    bool in_tensor;
    bool has_decimals; /* False where all is so tiny that four decimals would show only zeros. */
    bool has_exponents;
} Printing;

static bool prints_as(double actual, double predicted, Printing printing)
{
    const double error = fabs(actual - predicted), size = fabs(actual);
    const double last_digit = printing.has_exponents ? pow(10, floor(log10(size))) : 0;
    return error <= printed_precision * fmax(printing.has_decimals, last_digit) + size * FLT_EPSILON;
}

static Printing printing_of_number(double number)
{
    return (Printing){.has_decimals = fabs(number) >= 1e-4, .has_exponents = fabs(number) < 1e-4};
}

static Printing printing_of_tensor(Value tensor)
{
    const Datum datum = {.cells = tensor.object};
    const double *cells = datum_reals(&datum);
    const char *text = py_repr(tensor);
    Printing printing = {.in_tensor = true, .has_exponents = strstr(text, "e+") || strstr(text, "e-")};
    for (int64_t i = 0; i < datum.cells->numel; i++)
        printing.has_decimals |= printing_of_number(cells[i]).has_decimals;
    return printing;
}

static bool is_same_number(Scalar expected, Scalar predicted, Printing printing)
{
    if (expected.dtype != TT_FLOAT64)
        return predicted.dtype == TT_FLOAT64 ? predicted.real == (double)expected.integer
                                             : predicted.integer == expected.integer;
    const double a = expected.real, b = tt_scalar_real(predicted);
    return a == b || (isnan(a) && isnan(b)) ||
           (isfinite(a) && prints_as(a, b, printing.in_tensor ? printing : printing_of_number(a)));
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
    if (strstr(py_type_name(expected), "dtype")) /* torch's or NumPy's. */
        return strcmp(last_part(py_str_of(expected)), last_part(name)) == 0;
    if (py_is(expected, &py_type_type))
        return strcmp(last_part(((const Type *)expected.object)->name), last_part(name)) == 0;
    return expected.tag == PY_OBJECT && py_repr(expected)[0] == '<' &&
           strcmp(last_part(py_type_name(expected)), name) == 0;
}

static unsigned mismatch(Value expected, Value predicted, Printing printing);

static unsigned tensor_mismatch(Value expected, Value predicted)
{
    Tensor *actual = expected.object, *spelt = py_as_tensor(predicted);
    unsigned failed = mismatch(py_nested_list(actual), spelt ? py_nested_list(spelt) : predicted,
                               printing_of_tensor(expected));
    if (!spelt)
        return failed;
    if (spelt->marks & SPELLS_DTYPE ? spelt->dtype != actual->dtype
                                    : tt_kind(spelt->dtype) != tt_kind(actual->dtype))
        failed |= ASPECT_DTYPE;
    if (spelt->marks & (actual->device == TT_CPU ? SPELLS_GPU : SPELLS_CPU))
        failed |= ASPECT_DEVICE;
    return failed;
}

static unsigned dict_mismatch(Dict *expected, Dict *predicted)
{
    unsigned failed = py_dict_count(expected) == py_dict_count(predicted) ? 0 : ASPECT_VALUES;
    size_t position = 0;
    for (Value key, item; !failed && py_dict_next(expected, &position, &key, &item);) {
        const Value other = py_dict_get(predicted, key);
        failed = py_is_nothing(other) ? ASPECT_VALUES : mismatch(item, other, (Printing){0});
    }
    return failed;
}

/* The aspects in which a prediction is wrong. */
static unsigned mismatch(Value expected, Value predicted, Printing printing)
{
    if (py_as_cells(expected))
        return tensor_mismatch(expected, predicted);
    if (py_is(expected, &py_dict_type) && py_is(predicted, &py_dict_type))
        return dict_mismatch(expected.object, predicted.object);

    const Sequence *a = py_sequence(expected), *b = py_sequence(predicted);
    const Scalar x = py_as_scalar(expected), y = py_as_scalar(predicted);
    if (a && b && a->count == b->count) {
        unsigned failed = 0;
        for (size_t i = 0; i < a->count; i++)
            failed |= mismatch(a->items[i], b->items[i], printing);
        return failed & ASPECT_SHAPE ? ASPECT_SHAPE : failed;
    }
    if (x.dtype && y.dtype && (printing.in_tensor || (x.dtype == TT_BOOL) == (y.dtype == TT_BOOL)))
        return is_same_number(x, y, printing) ? 0 : ASPECT_VALUES;
    if (printing.in_tensor && (b || y.dtype))
        return ASPECT_SHAPE;
    if (a && b)
        return ASPECT_VALUES;
    if (a || b || x.dtype || y.dtype || py_as_tensor(predicted))
        return ASPECT_TYPE;
    return is_named_by(expected, predicted) ? 0 : ASPECT_VALUES;
}

static unsigned prediction_mismatch(const Run *reference, Value predicted)
{
    if (!reference->failure)
        return py_is_nothing(reference->answer) ? ASPECT_TYPE
                                                : mismatch(reference->answer, predicted, (Printing){0});
    if (!py_is(predicted, &py_str_type))
        return ASPECT_TYPE;
    return strcmp(last_part(reference->failure->type_name), last_part(py_chars(predicted))) == 0
               ? 0
               : ASPECT_VALUES;
}

/* A printed tensor's `grad_fn=<MulBackward0>` is no Python, so it is blanked out. */
static const Syntax *parse_prediction(const Source *source)
{
    char *text = tt_format("%s", source->text);
    for (char *start = text; (start = strstr(start, "grad_fn=<")) && strchr(start, '>');)
        memset(start, ' ', strcspn(start, ">") + 1);
    return py_parse(tt_arena(), strcmp(text, source->text) == 0 ? source : py_source(source->name, text));
}

/* The answer may be printed or assigned, as any other may. */
static const Syntax *sole_expression(const Syntax *block)
{
    const Syntax *statement = block->count == 1 ? block->children[0] : NULL;
    if (!statement || (statement->kind != SYNTAX_EXPRESSION && statement->kind != SYNTAX_ASSIGN))
        return NULL;
    const Syntax *node = statement->children[statement->count - 1];
    const bool is_printed = node->kind == SYNTAX_CALL && node->count == 2 &&
                            node->children[0]->kind == SYNTAX_NAME &&
                            node->children[0]->name == PY_NAME("print");
    return is_printed ? node->children[1] : node;
}

static void judge_choice(Verdict *verdict, Value chosen)
{
    const Exercise *exercise = verdict->exercise;
    char *end = NULL;
    const long option = py_is_nothing(chosen) ? 0 : strtol(py_str_of(chosen), &end, 10);
    verdict->is_not_literal = option < 1 || option > exercise->options.count || *end;
    if (verdict->is_not_literal)
        verdict->failed = ASPECT_TYPE;
    else if (!exercise->solution.text)
        verdict->status = STATUS_RECORDED;
    else if (option != strtol(exercise->solution.text, NULL, 10))
        verdict->failed = ASPECT_VALUES;
}

/* Naming a variable, as in `x.shape`, is computing. */
static bool reads_variable(const Verdict *verdict, const Syntax *node)
{
    if (node->kind != SYNTAX_ATTRIBUTE)
        return false;
    while (node->kind == SYNTAX_ATTRIBUTE)
        node = node->children[0];
    const Dict *globals = verdict->reference_run->interpreter->globals;
    return node->kind == SYNTAX_NAME && py_as_cells(py_dict_get_name(globals, node->name));
}

void judge_literal(Verdict *verdict)
{
    const Syntax *expression = sole_expression(parse_prediction(verdict->source));
    const Value predicted = expression ? literal_of(expression) : py_nothing();
    verdict->comparison.yours = result_of(verdict->arena, predicted).items;
    verdict->status = STATUS_PASS;

    if (verdict->exercise->kind == EXERCISE_CHOICE) {
        judge_choice(verdict, predicted);
    } else {
        verdict->is_not_literal = py_is_nothing(predicted) || reads_variable(verdict, expression);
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
    return !mismatch(first, second, (Printing){0}) || !mismatch(second, first, (Printing){0});
}
