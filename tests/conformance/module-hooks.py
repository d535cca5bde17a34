# %% full-backward-hook-sees-both-sides
import torch
from torch import nn
torch.manual_seed(0)
net = nn.Sequential(nn.Linear(3, 2), nn.ReLU(), nn.Linear(2, 1))
def show(module, grad_input, grad_output):
    print(module, grad_input, grad_output)
handles = [layer.register_full_backward_hook(show) for layer in net]
x = torch.randn(2, 3, requires_grad=True)
y = net(x)
print(y, y.grad_fn.next_functions[0][0].name())
y.sum().backward()
print(x.grad, net[0].weight.grad)
handles[2].remove()
with torch.no_grad():
    print(net(x))
print(net(x))
net(x.detach()).sum().backward()
# %% full-backward-hook-replaces-gradients
import torch
from torch import nn
layer = nn.Tanh()
layer.register_full_backward_hook(lambda module, grad_input, grad_output: (grad_input[0].clamp(min=0),))
layer.register_full_backward_hook(lambda module, grad_input, grad_output: [-grad_input[0]], prepend=True)
x = torch.tensor([0.5, -1.0], requires_grad=True)
layer(x).backward(torch.tensor([1.0, -2.0]))
print(x.grad)
for result in (), (None,), (torch.ones(3),), (torch.ones(2).double(),), (1,):
    layer = nn.Tanh()
    layer.register_full_backward_hook(lambda *seen: result)
    x.grad = None
    try:
        layer(x).sum().backward()
        print(x.grad)
    except (RuntimeError, TypeError) as error:
        print(type(error).__name__, error)
# %% full-backward-hook-with-several-values
import torch
from torch import nn
class Several(nn.Module):
    def forward(self, a, factor, b, unused, *, extra):
        print(a, b, b._base is not None)
        return a * b * factor + extra, "text", a.argmax(), a + 1
layer = Several()
layer.register_full_backward_hook(lambda module, grad_input, grad_output: print(grad_input, grad_output))
layer.register_forward_hook(lambda module, inputs, output: print(inputs[0], output[0]))
a, unused, extra = (torch.tensor([1.0, 2.0], requires_grad=True) for _ in range(3))
results = layer(a, 3, torch.tensor([4.0, 5.0]), unused, extra=extra)
print(results)
results[0].sum().backward()
print(a.grad, unused.grad, extra.grad)
# %% full-backward-hook-in-a-second-derivative
import torch
from torch import nn
layer = nn.Sigmoid()
layer.register_full_backward_hook(lambda module, grad_input, grad_output: print(grad_input, grad_output))
x = torch.tensor([0.5, -1.0], requires_grad=True)
slope, = torch.autograd.grad(layer(x).sum(), x, create_graph=True)
slope.sum().backward()
print(x.grad)
# %% full-backward-hook-forbids-writes
import torch
from torch import nn
x = torch.tensor([0.5, -1.0], requires_grad=True)
layer = nn.ReLU(inplace=True)
layer.register_full_backward_hook(print)
layer(x * 2)
