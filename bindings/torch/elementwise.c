#include "bindings/torch.h"

const Family elementwise_family = {0};
