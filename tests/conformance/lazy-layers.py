# %% linear-becomes-ordinary
from torch import nn

torch.manual_seed(3)
model = nn.Sequential(nn.LazyLinear(3), nn.Linear(3, 2), nn.LazyLinear(1, bias=False))
print(model, model[0].weight, model[0].bias, model[2].bias, isinstance(model[0], nn.Linear))
print(model(torch.ones(2, 5)))
print(model, type(model[0]) is nn.Linear, model[0].weight, model[0].bias)

# %% optimiser-made-before-the-first-input
from torch import nn

torch.manual_seed(4)
layer = nn.LazyLinear(out_features=2).double()
optimizer = torch.optim.SGD(layer.parameters(), lr=0.5)
layer(torch.ones(3, dtype=torch.float64)).sum().backward()
optimizer.step()
print(layer.weight, layer.weight.grad)

# %% convolutions
from torch import nn

torch.manual_seed(5)
for layer, sizes in [
    (nn.LazyConv1d(2, 2), (3, 4)),
    (nn.LazyConv2d(4, kernel_size=2, groups=2, padding=1), (1, 6, 2, 2)),
    (nn.LazyConv3d(1, 1, bias=False), (1, 2, 1, 1, 2)),
]:
    print(layer)
    print(layer(torch.ones(sizes)).flatten()[:4], layer, layer.weight.shape)

# %% loading-before-the-first-input
from torch import nn

torch.manual_seed(6)
trained, fresh = nn.Sequential(nn.Linear(3, 2)), nn.Sequential(nn.LazyLinear(2))
print(fresh.state_dict(prefix="net."))
print(fresh.load_state_dict(trained.state_dict()), fresh, fresh[0].weight)
print(torch.equal(fresh(torch.ones(3)), trained(torch.ones(3))), fresh)

# %% second-input-of-another-size
layer = torch.nn.LazyLinear(2)
layer(torch.ones(1, 3))
layer(torch.ones(1, 4))

# %% image-without-channels
torch.nn.LazyConv2d(2, 3)(torch.ones(5, 5))

# %% channels-that-the-groups-do-not-divide
torch.nn.LazyConv2d(2, 1, groups=2)(torch.ones(3, 5, 5))

# %% missing-size
torch.nn.LazyLinear()
