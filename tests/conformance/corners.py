# %% out-keeps-its-dtype-for-some-functions
x = torch.tensor([1.5, -2.5])
print(torch.sin(x, out=torch.empty(0, dtype=torch.float64)).dtype)
for call in (lambda out: torch.abs(x, out=out), lambda out: torch.mm(x[None], x[:, None], out=out),
             lambda out: torch.amax(x, out=out), lambda out: torch.dot(x, x, out=out),
             lambda out: torch.where(x > 0, x, x, out=out), lambda out: torch.sum(x, 0, dtype=torch.float32, out=out)):
    try:
        call(torch.empty(0, dtype=torch.float64))
    except RuntimeError as error:
        print(error)
# %% a-pair-from-out-has-its-own-type
x = torch.tensor([[1, 5], [7, 2]])
print(torch.max(x, 0, out=(x.new_empty(0), x.new_empty(0))), torch.max(x, 0))
# %% in-place-forms-keep-shape-and-dtype
print(torch.tensor([100, 100], dtype=torch.int8).cumsum_(0))
for call in (lambda: torch.ones(2).cumsum_(0, dtype=torch.float64), lambda: torch.ones(2).addmm_(torch.ones(3, 3), torch.ones(3, 2))):
    try:
        call()
    except RuntimeError as error:
        print(error)
# %% a-tensor-repeats-a-sequence
items = alias = [0]
items *= torch.tensor(2)
print('-' * torch.tensor(3), np.int64(2) * 'ab', torch.tensor(2) * (1,), alias)
[1] * torch.tensor(1.5)
# %% higher-derivatives-of-a-square
x = torch.tensor(3.0, requires_grad=True)
for y in (x ** 2, x.square(), x ** 3):
    for order in range(3):
        (y,) = torch.autograd.grad(y, x, create_graph=True)
        print(y)
# %% grad-fn-names
x, b = torch.ones(2, 3, requires_grad=True), torch.ones(3, requires_grad=True)
print(x.div(2, rounding_mode=None).grad_fn.name(), torch.vdot(b, b).grad_fn.name())
print(torch.autograd.grad((x * b).square().sum(), b, create_graph=True))
print(torch.nn.functional.linear(x[None], torch.ones(2, 3), torch.ones(4)[::2]).grad_fn.name())
# %% logical-operations-in-place-pass-autograd-by
x = torch.tensor([0.0, 2.0], requires_grad=True)
print((x * 2).logical_not_(), x.logical_and_(torch.ones(2)))
# %% results-without-a-gradient
x = torch.eye(2, requires_grad=True)
torch.linalg.slogdet(x).sign.backward()
print(x.grad)
torch.bincount(torch.tensor([0, 1]), x[0]).sum().backward()
# %% a-function-that-returns-its-input
class Same(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return x
x = torch.ones(2)
print(Same.apply(x) is x, Same.apply(x).data_ptr() == x.data_ptr())
# %% layouts
x = torch.arange(6).view(2, 3).T
print(torch.isin(x, 2).stride())
torch.manual_seed(0)
print(torch.rand(5, 2).T.multinomial(3), torch.rand(2, 5).bfloat16().multinomial(3))
# %% numbers-beyond-half-precision
print(torch.where(torch.tensor([True, False]), torch.ones(2).half(), 1e10))
# %% names-that-only-tensors-have
print([hasattr(torch, name) for name in ('sin_', 'sign_', 'absolute_', 'logical_not_', 'abs_')])
# %% messages
for call in (lambda: torch.broadcast_shapes((4,), (2, 2)), lambda: np.where(np.array(1))):
    try:
        call()
    except Exception as error:
        print(error)
# %% a-display-of-constants-orders-its-set
print({1, 20, 3, 40, 5}, {-1, 8, 16}, {(1, 2), 3, 9}, {8, 1})
# %% the-module-of-function
from torch.autograd.function import Function
print(Function is torch.autograd.Function)
# %% a-refused-draw-leaves-the-generator-alone
torch.manual_seed(0)
try:
    torch.zeros(4).multinomial(2)
except RuntimeError as error:
    print(error, torch.rand(2))
