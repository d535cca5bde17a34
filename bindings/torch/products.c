#include "bindings/torch.h"

const Family products_family = {0};
