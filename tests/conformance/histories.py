# %% writes-through-nested-views
x = torch.arange(6.0).view(2, 3).requires_grad_()
w = torch.tensor([2.0, 3.0], requires_grad=True)
y = x.clone(); row = y[0]
y.t()[1:][0].mul_(w)
print(y, row, y._version, row._base is y, sep="\n")
(y * y).sum().backward()
print(x.grad, w.grad)
# %% a-write-makes-older-views-require-grad
buffer = torch.zeros(4); head = buffer[:2]
w = torch.tensor(2.0, requires_grad=True)
buffer[1] = w * w
print(head, buffer, buffer.grad_fn.next_functions[0])
head.sum().backward()
print(w.grad)
# %% second-derivative-through-a-write
x = torch.tensor([1.0, 2.0, 3.0], requires_grad=True)
y = x * 1
y[1:] *= x[:2]
(g,) = torch.autograd.grad((y ** 2).sum(), x, create_graph=True)
print(g.detach(), torch.autograd.grad(g.sum(), x))
# %% in-place-keeps-what-backward-needs
x = torch.tensor([0.5, 2.0], requires_grad=True)
for change in (lambda t: t.sin_(), lambda t: t.exp_(), lambda t: t.mul_(x), lambda t: t.zero_(), lambda t: t.unsqueeze_(0)):
    y = change(x.clone())
    print(y, torch.autograd.grad(y.sum(), x))
# %% overlapping-windows-add-up
x = torch.arange(5.0, requires_grad=True)
for windows in (x.unfold(0, 3, 1), x.as_strided((2, 3), (1, 1)), x.expand(2, 5).as_strided((2,), (1,))):
    print(windows, torch.autograd.grad(windows.sum(), x))
# %% forbidden-writes
def attempt(action):
    try: action()
    except RuntimeError as e: print(e)
y = torch.ones(2, requires_grad=True).clone()
with torch.no_grad(): hidden = y[:1]
with torch.inference_mode(): frozen = torch.ones(2)
piece = y.unbind()[1]
attempt(lambda: piece.add_(1))
attempt(lambda: hidden.add_(1))
attempt(lambda: frozen.add_(1))
attempt(lambda: frozen * y)
attempt(lambda: y[1:].detach_())
y += 1
attempt(lambda: piece * 2)
print(hidden)
# %% error-squared-in-place
y = torch.ones(2, requires_grad=True).clone()
y *= y
y.sum().backward()
# %% hooks-run-in-order
x = torch.tensor([1.0, 2.0], requires_grad=True)
y = x * 3
y.register_hook(lambda g: g * 2)
y.register_hook(print)
handle = x.register_hook(lambda g: g + 100)
y.retain_grad()
y.sum().backward(retain_graph=True)
handle.remove()
y.sum().backward()
print(x.grad, y.grad)
# %% only-the-named-inputs
a, b = torch.ones(2, requires_grad=True), torch.ones(2, requires_grad=True)
h = a * 2
(h * b).sum().backward(inputs=[h, b])
print(a.grad, h.grad, b.grad)
print(torch.autograd.grad([a * 2, a * 3], [a, b], [torch.ones(2)] * 2, materialize_grads=True))
# %% gradient-has-the-leafs-layout
x = torch.ones(2, 3).t().requires_grad_()
(x * torch.ones(3, 2)).sum().backward()
print(x.grad.stride(), x.grad.requires_grad)
# %% walking-the-graph
x = torch.ones(2, requires_grad=True)
node = (x.split(1)[1] * 2).grad_fn
while node.next_functions:
    print(node.name(), type(node), [(type(n).__name__, i) for n, i in node.next_functions])
    node = node.next_functions[0][0]
print(node.name(), node.variable is x)
# %% modes-nest-and-survive-errors
class Model:
    @torch.no_grad()
    def predict(self, x): return x[5]
try: Model().predict(torch.ones(2))
except IndexError: print(torch.is_grad_enabled())
@torch.inference_mode
def double(x): return x * 2
print(double(torch.ones(1, requires_grad=True)).is_inference())
with torch.set_grad_enabled(False): print(torch.is_grad_enabled())
print(torch.is_grad_enabled())
# %% custom-function
class Power(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, n):
        ctx.save_for_backward(x)
        ctx.n = n
        return x ** n, x.argmax()
    @staticmethod
    def backward(ctx, grad, unused):
        print(ctx.needs_input_grad, unused)
        return grad * ctx.n * ctx.saved_tensors[0] ** (ctx.n - 1), None
x = torch.tensor([1.0, 2.0], requires_grad=True)
y, place = Power.apply(x, 3)
(g,) = torch.autograd.grad(y.sum(), x, create_graph=True)
print(y, place, g, torch.autograd.grad(g.sum(), x), y.grad_fn.n)
# %% custom-function-in-place
class Double(torch.autograd.Function):
    @staticmethod
    def forward(x): return x.mul_(2)
    @staticmethod
    def setup_context(ctx, inputs, output): ctx.mark_dirty(output)
    @staticmethod
    def backward(ctx, grad): return grad * 2
x = torch.ones(2, requires_grad=True)
y = x.clone()
print(Double.apply(y) is y, y, torch.autograd.grad(y.sum(), x))
# %% error-custom-function-returns-too-few
class Add(torch.autograd.Function):
    @staticmethod
    def forward(ctx, a, b): return a + b
    @staticmethod
    def backward(ctx, grad): return grad
Add.apply(torch.ones(1, requires_grad=True), torch.ones(1)).backward()
# %% gradients-of-rearranging
x = torch.arange(6.0).view(2, 3).requires_grad_()
i = torch.tensor([[1, 1, 0]])
for y in (x.flip(1), x.roll(2), x.rot90(), x.repeat(2, 1, 2), x.repeat_interleave(torch.tensor([0, 3]), 0), x.triu(1), x.diag(1),
          torch.constant_pad_nd(x, (1, -1)), torch.block_diag(x, x[0]), x.gather(0, i), x.take(i), x[i, i], x.index_fill(1, i[0], x[1, 1]),
          x.scatter(0, i, x[1:]), x.index_add(1, i[0], x, alpha=2), x.masked_scatter(x > 2, x), x.scatter_reduce(0, i, x[:1], "prod")):
    weights = torch.arange(y.numel()).view(y.shape)
    print(y.grad_fn.name(), y.stride(), torch.autograd.grad((y * weights).sum(), x)[0].tolist())
# %% error-gradcheck-finds-a-wrong-backward
class Double(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x): return x * 2
    @staticmethod
    def backward(ctx, grad): return grad * 3
x = torch.tensor([[1.0, 2.0], [3.0, 4.0]], dtype=torch.double).t().requires_grad_()
print(torch.autograd.gradcheck(lambda a, n: (a ** n, a[0].sin()), (x, 3)), torch.autograd.gradcheck(Double.apply, x, raise_exception=False))
try: torch.autograd.gradcheck(Double.apply, x[0])
except RuntimeError as e: print(type(e), e)
torch.autograd.gradcheck(torch.Tensor.detach, x)
# %% saved-tensors-can-be-read
x = torch.ones(2, requires_grad=True)
y = x.exp()
print(x.pow(2).grad_fn._saved_self is x, y.grad_fn._saved_result.equal(y), y.grad_fn._saved_result is y)
# %% the-first-gradient-is-fitted-to-the-graph
x = torch.ones(3, requires_grad=True)
for data in torch.ones(2, 3), torch.ones(3).double(), torch.ones(4):
    y = x * 2
    y.data = data
    print(torch.autograd.grad(y, x, torch.ones_like(y)))
