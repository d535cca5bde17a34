/* torch.utils.data. As in torch.nn, its objects keep everything in their attributes, under PyTorch's names.
 */
#pragma once

#include "bindings/nn/nn.h"
#include "runtime/chance.h"

extern Module data_module;

void define_loader(Members *data);
/* A generator argument's state, or that of the default one for None. */
Twister *twister_for(Value generator);
Value shuffled_indices(int64_t count, Twister *twister); /* A list. */
