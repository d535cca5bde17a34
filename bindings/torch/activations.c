#include "bindings/torch.h"

const Family activations_family = {0};
