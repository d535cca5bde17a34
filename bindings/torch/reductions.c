#include "bindings/torch.h"

const Family reductions_family = {0};
