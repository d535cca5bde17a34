#include "bindings/torch.h"

const Family copies_family = {0};
