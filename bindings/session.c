#include "bindings/session.h"

#include "bindings/numpy/numpy.h"
#include "bindings/objects.h"
#include "bindings/torch.h"
#include "runtime/embed.h"

TT_EMBEDDED(library_names_txt);

static void register_libraries(void)
{
    py_register_standard_modules();
    py_register_real_names(library_names_txt_bytes);
    py_register_module(&torch_module);
    py_register_module(&numpy_module);
}

Interpreter *torch_interpreter(bool with_imports)
{
    static bool registered;
    if (!registered)
        register_libraries();
    registered = true;

    reset_torch_settings();
    numpy_reset_settings();

    Interpreter *interpreter = py_interpreter();
    if (with_imports) {
        py_dict_set(interpreter->globals, py_object(PY_NAME("torch")), py_object(&torch_module));
        py_dict_set(interpreter->globals, py_object(PY_NAME("np")), py_object(&numpy_module));
    }
    return interpreter;
}
