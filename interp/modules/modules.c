#include "interp/modules/modules.h"

void py_register_standard_modules(void)
{
    static Module *const modules[] = {
        &py_collections_module, &py_copy_module,   &py_functools_module, &py_future_module,
        &py_itertools_module,   &py_math_module,   &py_operator_module,  &py_random_module,
        &py_time_module,        &py_typing_module, &py_warnings_module,  &py_pprint_module,
        &py_string_module,      &py_sys_module,    &py_timeit_module,    &py_dataclasses_module,
        &py_os_module,          &py_heapq_module,  &py_bisect_module,    &py_statistics_module,
        &py_pathlib_module,
    };
    for (size_t i = 0; i < TT_COUNT(modules); i++)
        py_register_module(modules[i]);
}
