#include "bindings/numpy/numpy.h"

Type py_array_type = {PY_STATIC_TYPE, .name = "numpy.ndarray", .module = "numpy"};

static void define_numpy(Members *numpy)
{
    py_define(numpy, "ndarray", py_object(&py_array_type));
}

Module numpy_module = {PY_STATIC_MODULE, .name = "numpy", .define = define_numpy};

Tensor *py_as_numpy_scalar(Value value)
{
    return NULL;
}

void numpy_reset_settings(void)
{
}
