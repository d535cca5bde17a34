/* Stand-ins for the imports that we lack, so that a notebook stops only where it uses one. */
#include "interp/types/common.h"
#include "interp/vm/objects.h"

/* A stand-in is a Cursor whose `source` is the dotted name. */
static _Noreturn void refuse(Value self)
{
    tt_unsupported("%s", py_chars(((const Cursor *)self.object)->source));
}

static Value refuse_attribute(Value self, Name name)
{
    refuse(self);
}

static bool refuse_assignment(Value self, Name name, Value value)
{
    refuse(self);
}

static Value refuse_call(Value self, const Call *call)
{
    refuse(self);
}

static void refuse_repr(Text *out, Value self)
{
    refuse(self);
}

static Value refuse_operator(BinaryOp op, Value left, Value right)
{
    refuse(py_is_stand_in(left) ? left : right);
}

static Value refuse_item(Value self, Value key)
{
    refuse(self);
}

static void refuse_item_assignment(Value self, Value key, Value item)
{
    refuse(self);
}

static bool refuse_truth(Value self)
{
    refuse(self);
}

static Value refuse_iteration(Value self)
{
    refuse(self);
}

static Type stand_in_type = {PY_STATIC_TYPE, .name = "unsupported import",
                             .slots = {.get_missing = refuse_attribute,
                                       .set_attribute = refuse_assignment,
                                       .call = refuse_call,
                                       .repr = refuse_repr,
                                       .binary = refuse_operator,
                                       .get_item = refuse_item,
                                       .set_item = refuse_item_assignment,
                                       .truth = refuse_truth,
                                       .iterate = refuse_iteration}};

bool py_is_stand_in(Value value)
{
    return py_is_exactly(value, &stand_in_type);
}

Value py_stand_in(const char *feature)
{
    if (!py_running()->defers_unsupported_imports)
        tt_unsupported("%s", feature);
    return py_object(py_cursor(&stand_in_type, py_str(feature), py_none()));
}
