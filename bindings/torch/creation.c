#include "bindings/torch.h"

const Family creation_family = {0};
