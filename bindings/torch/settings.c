#include "bindings/torch.h"

const Family settings_family = {0};
