#include "bindings/torch.h"

const Family autograd_family = {0};
