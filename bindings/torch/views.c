#include "bindings/torch.h"

const Family views_family = {0};
