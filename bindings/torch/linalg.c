#include "bindings/torch.h"

const Family linalg_family = {0};
