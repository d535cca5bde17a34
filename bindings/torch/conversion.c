#include "bindings/torch.h"

const Family conversion_family = {0};
