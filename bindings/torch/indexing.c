#include "bindings/torch.h"

const Family indexing_family = {0};
