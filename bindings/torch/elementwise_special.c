#include "bindings/torch.h"

const Family elementwise_special_family = {0};
