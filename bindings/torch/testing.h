#pragma once

#include "bindings/torch.h"

extern Module testing_module; /* torch.testing */
