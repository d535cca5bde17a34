import numpy as np
import torch

# %% [markdown]
# **stack-as-columns**
# 
# `x` and `y` hold the coordinates of some points. Build a table with one row per point.

# %% given stack-as-columns
torch.manual_seed(2996877336); np.random.seed(2996877336)
n = 3
x, y = torch.rand(n), torch.rand(n)

# %% stack-as-columns
torch.stack([x, y], 1)

# %% [markdown]
# **predict-cat-shape**
# 
# Which shape comes out?
# 
# ```python
# torch.cat([torch.ones(2, 4), torch.ones(2, 3)], dim=1).shape
# ```

# %% predict-cat-shape
(2, 7)

# %% [markdown]
# **flatten-without-copy**
# 
# Flatten `m` into one dimension without copying its data.

# %% given flatten-without-copy
torch.manual_seed(872862784); np.random.seed(872862784)
rows, cols = 2, 3
m = torch.randn(rows, cols)

# %% flatten-without-copy
m.reshape(-1)

# %% [markdown]
# **best-device**
# 
# Put `t` on the GPU if there is one, and leave it on the CPU if not.

# %% given best-device
torch.manual_seed(343038166); np.random.seed(343038166)
t = torch.rand(2, 2)

# %% best-device
t.cuda() if torch.cuda.is_available() else t

# %% [markdown]
# **fresh-gradient**
# 
# `w.grad` still holds an old gradient. Fix the code so that it ends up holding only the new one.

# %% given fresh-gradient
torch.manual_seed(1354023009); np.random.seed(1354023009)
w = torch.randn(3, requires_grad=True)
w.sum().backward()

# %% fresh-gradient
w.grad = None; (w ** 2).sum().backward()

# %% [markdown]
# **who-shares**
# 
# Which call shares its memory with the NumPy array `a`?
# 
# 1. `torch.tensor(a)`
# 2. `torch.from_numpy(a)`
# 3. `torch.from_numpy(a).clone()`

# %% who-shares
2
