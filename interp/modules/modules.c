#include "interp/modules/modules.h"

void py_register_standard_modules(void)
{
}
