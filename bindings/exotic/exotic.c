#include "bindings/exotic/exotic.h"

#include "engine/create/create.h"
#include "engine/shapes/shapes.h"
#include "interp/types/complex.h"
#include "runtime/budget.h"
#include "runtime/language.h"

bool is_exotic_tensor(Value value)
{
    return py_is_exactly(value, &complex_tensor_type) || py_is_exactly(value, &sparse_tensor_type);
}

typedef enum { ORDINARY, COMPLEX, SPARSE } Kind;

static const char *const kind_names[] = {[COMPLEX] = N_("complex numbers"), [SPARSE] = N_("sparse tensors")};

static Kind kind_of(Value value)
{
    if (py_is_exactly(value, &sparse_tensor_type) || py_is_exactly(value, &sparse_layout_type))
        return SPARSE;
    const bool is_complex =
        py_is_exactly(value, &complex_tensor_type) || py_is_complex(value) || parts_dtype(value);
    return is_complex ? COMPLEX : ORDINARY;
}

/* The greatest kind among the values, and among the items of those that are lists. */
static Kind kind_among(const Value *values, size_t count, bool looks_inside)
{
    Kind found = ORDINARY;
    tt_charge((int64_t)count);
    for (size_t i = 0; i < count; i++) {
        const Sequence *list = looks_inside ? py_sequence(values[i]) : NULL;
        const Kind kind = list ? kind_among(list->items, list->count, false) : kind_of(values[i]);
        found = kind > found ? kind : found;
    }
    return found;
}

bool any_exotic(const Value *values, int count)
{
    return kind_among(values, (size_t)count, true) != ORDINARY;
}

void refuse_exotic(Value value, const char *function)
{
    if (kind_of(value))
        tt_unsupported("%s with %s", function, kind_names[kind_of(value)]);
}

Tensor *shape_of_exotic(Value self)
{
    if (py_is_exactly(self, &complex_tensor_type))
        return complex_part(self, false);
    return tt_expand(tt_zeros(TT_EMPTY_INTS, TT_BOOL, TT_CPU), sparse_sizes(self));
}

static Value ask_of_shape(const Native *function, const Call *call)
{
    Value *values = tt_scratch((size_t)call->count, sizeof(Value));
    for (int i = 0; i < call->count; i++)
        values[i] = i == 0 ? py_tensor(shape_of_exotic(call->values[0])) : call->values[i];
    return py_call_native(function, &(Call){values, call->keywords, call->count, call->keyword_count});
}

Value divert_exotic_call(const Native *function, const Call *call)
{
    const Kind kind = kind_among(call->values, (size_t)call->count, true);
    if (kind == ORDINARY)
        return py_nothing();
    const char *name = py_name_text(function->name);
    if (is_exotic_tensor(call->values[0]) && tt_is_among(name, "size dim ndimension numel nelement"))
        return ask_of_shape(function, call);
    const Value result = (kind == COMPLEX ? call_with_complex : call_with_sparse)(function, call);
    if (py_is_nothing(result))
        tt_unsupported("this use of %s with %s", name, kind_names[kind]);
    return result;
}

Tensor *keep_as_part(Tensor *t, const char *kind)
{
    if (t->requires_grad || t->device != TT_CPU)
        tt_unsupported("%s %s", kind, t->requires_grad ? "with gradients" : "on a GPU");
    tt_note_unsupported(tt_format("%s in an answer", kind));
    return tt_keep(tt_alias(t));
}

/* A method of torch.Tensor with its self, which Python's own binding would refuse. */
typedef struct {
    Counted header;
    Value self;
    const Native *function;
} BorrowedMethod;

static void finalize_method(void *object)
{
    py_drop(((BorrowedMethod *)object)->self);
}

static Value call_method(Value callee, const Call *call)
{
    const BorrowedMethod *method = callee.object;
    Value *values = tt_scratch((size_t)call->count + 1, sizeof(Value));
    for (int i = 0; i <= call->count; i++)
        values[i] = i == 0 ? py_pooled(method->self) : call->values[i - 1];
    return divert_exotic_call(method->function,
                              &(Call){values, call->keywords, call->count + 1, call->keyword_count});
}

Value get_tensor_method(Value self, Name name)
{
    static Type type = {PY_STATIC_TYPE, .name = "builtin_function_or_method", .slots.call = call_method};
    const Value member = py_name_text(name)[0] == '_' || !py_type_defines(&py_tensor_type, name)
                             ? py_nothing()
                             : py_get_attribute(py_object(&py_tensor_type), name);
    if (!py_is_exactly(member, &py_native_type))
        return py_nothing();
    BorrowedMethod *method = py_new(&type, sizeof(BorrowedMethod), finalize_method);
    method->self = py_keep(self);
    method->function = member.object;
    return py_object(method);
}

static Value get_shape(Value self)
{
    return py_size(tt_sizes(shape_of_exotic(self)));
}

static Value get_ndim(Value self)
{
    return py_int(shape_of_exotic(self)->ndim);
}

static Value get_device(Value self)
{
    return py_device(TT_CPU);
}

static Value get_false(Value self)
{
    return py_bool(false);
}

static Value get_none(Value self)
{
    return py_none();
}

static void refuse_gradients(Value self, Value value)
{
    refuse_exotic(self, "gradients");
}

void define_exotic_members(Members *members)
{
    static const Property properties[] = {
        {"shape", get_shape, NULL, "The size of each dimension."},
        {"ndim", get_ndim, NULL, "The number of dimensions."},
        {"device", get_device, NULL, "The CPU."},
        {"is_cuda", get_false, NULL, "False."},
        {"requires_grad", get_false, refuse_gradients, "False."},
        {"grad", get_none, refuse_gradients, "None."},
        {"grad_fn", get_none, NULL, "None."},
        {0},
    };
    py_define_properties(members, properties);
}
