#include "bindings/torch.h"

const Family joining_family = {0};
