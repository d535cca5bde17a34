#include "bindings/registry.h"

void reject_torch_call(const Native *function, const Call *call, Mismatch mismatch)
{
    py_reject_call(function, call, mismatch);
}
