#include "bindings/torch.h"

const Family inspection_family = {0};
