#include "bindings/torch.h"

const Family random_family = {0};
