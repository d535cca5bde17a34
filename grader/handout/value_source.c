#include "grader/handout/value_source.h"

#include <math.h>

#include "bindings/convert.h"
#include "grader/judge/verdict.h"

static void append_cells(Text *out, Value cells)
{
    const Sequence *list = py_sequence(cells);
    if (!list) {
        const bool is_special = cells.tag == PY_FLOAT && !isfinite(cells.real);
        tt_appendf(out, is_special ? "float('%s')" : "%s", py_repr(cells));
        return;
    }
    tt_append_char(out, '[');
    for (size_t i = 0; i < list->count; i++) {
        const PoolMark mark = tt_pool_mark();
        tt_append(out, i ? ", " : "");
        append_cells(out, list->items[i]);
        tt_pool_release(mark);
    }
    tt_append_char(out, ']');
}

static void append_number(Text *out, const Tensor *number, bool blank)
{
    append_cells(out, py_scalar(blank ? (Scalar){.dtype = number->dtype} : tt_item(number)));
}

static void append_tensor(Text *out, const Datum *datum, bool blank)
{
    Tensor *t = datum->cells;
    const bool is_array = datum->kind == DATUM_ARRAY;
    const char *module = is_array ? "np" : "torch";
    if (blank || t->numel == 0) {
        tt_appendf(out, "%s.zeros(%s", module, shape_text(tt_sizes(t)));
    } else {
        tt_append(out, is_array ? "np.array(" : "torch.tensor(");
        append_cells(out, py_nested_list(t));
    }
    tt_appendf(out, ", dtype=%s.%s", module, tt_dtypes[t->dtype].name);
    if (t->device != TT_CPU)
        tt_appendf(out, ", device='%s'", tt_device_name(t->device));
    tt_append(out, t->requires_grad ? ", requires_grad=True)" : ")");
}

static bool append_other(Text *out, const Datum *datum)
{
    const Value value = datum->value;
    if (py_is_exactly(value, &py_device_type))
        tt_append(out, "torch.");
    else if (py_is_nothing(value) || datum->text[0] == '<')
        return false;
    tt_append(out, datum->text);
    return true;
}

/* Returns the datum after this one's last part, or NULL if some part has no literal form. */
static const Datum *append_datum(Text *out, const Datum *datum, bool blank);

static const Datum *append_parts(Text *out, const Datum *datum, bool blank)
{
    const Datum *next = datum + 1;
    for (size_t i = 0; next && i < datum->children; i++) {
        tt_append(out, i ? ", " : "");
        next = append_datum(out, next, blank);
    }
    return next;
}

static const Datum *append_datum(Text *out, const Datum *datum, bool blank)
{
    const Datum *next = datum + 1;
    switch (datum->kind) {
    case DATUM_TENSOR:
    case DATUM_ARRAY:
        append_tensor(out, datum, blank);
        return next;
    case DATUM_NUMBER:
        append_number(out, datum->cells, blank);
        return next;
    case DATUM_SEQUENCE: {
        const bool is_size = py_is(datum->value, &py_size_type), is_list = py_is(datum->value, &py_list_type);
        tt_append(out, is_size ? "torch.Size([" : is_list ? "[" : "(");
        next = append_parts(out, datum, blank);
        tt_append(out, is_size ? "])" : is_list ? "]" : datum->children == 1 ? ",)" : ")");
        return next;
    }
    case DATUM_MAPPING:
        tt_appendf(out, "dict(zip([%s], [", datum->text);
        next = py_is(datum->value, &py_dict_type) ? append_parts(out, datum, blank) : NULL;
        tt_append(out, "]))");
        return next;
    case DATUM_OTHER:
        break;
    }
    return append_other(out, datum) ? next : NULL;
}

const char *value_source(Result result, bool blank)
{
    Text *out = tt_text();
    return append_datum(out, result.items, blank) ? out->bytes : NULL;
}
