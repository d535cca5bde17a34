#include "bindings/torch.h"

const Family devices_family = {0};
