#include "bindings/torch.h"

const Family ordering_family = {0};
