#include "bindings/registry.h"

void reject_torch_call(const Native *function, const Call *call, Mismatch mismatch)
{
    py_reject_call(function, call, mismatch);
}

void reject_as(const char *path, const Call *call)
{
    tt_raise(TT_TYPE_ERROR, "%s() received an invalid combination of arguments", path);
}

bool is_real_operation(const char *name)
{
    return !py_is_nothing(py_module_member(&torch_module, py_name(name))) ||
           !py_is_nothing(py_find_attribute(py_object(&py_tensor_type), py_name(name)));
}
