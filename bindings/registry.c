#include "bindings/torch.h"

static void define_torch(Members *torch)
{
}

Module torch_module = {PY_STATIC_MODULE, .name = "torch", .define = define_torch};
