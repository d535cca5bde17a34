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
# %% slices-of-a-0-d-tensor
x, first = torch.tensor(7.), torch.tensor([0])
print(x.index_fill(0, first, 2), x.index_fill(0, torch.tensor([0, 0, 0]), 3), x.index_add(0, first, x))
print(x.index_select(0, first), x.index_copy(0, first, torch.tensor(1.)))
# %% einsum-of-narrow-integer-arrays
a = np.array([[5, 200], [7, 100]], dtype=np.uint8)
print(repr(np.einsum('ik,kj->', a, a)), repr(np.einsum('ik,kj->j', a.astype(np.int32), a)))
# %% squaring-a-bool-array
a = np.array([True, False])
print((a ** 2).dtype, (a ** 3).dtype, np.power(a, 2).dtype, (np.True_ ** 2).dtype)
# %% an-unsigned-pos-weight-wraps
x = torch.tensor([-2.5], requires_grad=True)
loss = torch.nn.functional.binary_cross_entropy_with_logits(
    x, torch.tensor([0.5]), pos_weight=torch.tensor([0], dtype=torch.uint8))
loss.backward()
print(loss, x.grad)
# %% an-alpha-of-zero-reads-no-factor
nans = torch.full((2, 2), float('nan'))
print(torch.addmm(torch.ones(2), nans, nans, alpha=0), torch.addmv(torch.ones(2), nans, nans[0], beta=3, alpha=0))
# %% batch-norm-keeps-channels-last
torch.manual_seed(0)
x = torch.rand(2, 3, 5, 4, requires_grad=True)
y = torch.nn.BatchNorm2d(4)(x.permute(0, 3, 1, 2))
(y ** 3).sum().backward()
print(y.stride(), y._is_view(), y[0, 1, 2, :3], x.grad[0, 0, 0].round(decimals=2))
# %% a-sample-has-an-edge-for-each-tensor
x = torch.ones(2, requires_grad=True)
print([len(y.grad_fn.next_functions) for y in (torch.normal(x, 1.), torch.normal(1., x), torch.normal(x, x))])
# %% bernoulli-draws-until-a-bad-probability
torch.manual_seed(0)
try:
    torch.tensor([0.5, 0.2, 3.0, 0.1]).bernoulli()
except RuntimeError:
    print(torch.rand(2))
# %% no-differences-along-any-dimension
print(torch.diff(torch.ones(2), 0, dim=3))
# %% the-slope-of-logit-at-either-zero
x = torch.tensor([-0., 0., 0.5], requires_grad=True)
x.logit().sum().backward()
print(x.grad)
# %% the-union-of-a-set-with-itself
group = {1, 20, -2, 40, 5}
print(group | group, group.union(group))
# %% rare-refusals
flags, small = torch.ones(2, 2, dtype=torch.bool), torch.ones(2, dtype=torch.uint8)
for call in (
    lambda: flags.expand(2),
    lambda: flags.bfloat16().expand(2),
    lambda: flags.__setitem__(0, 'a'),
    lambda: torch.randperm(5, dtype=torch.bool),
    lambda: torch.tensor([np.float32(2)], dtype=torch.int64),
    lambda: small.index_add(0, torch.tensor([0, 1]), small, alpha=300),
    lambda: torch.nn.functional.binary_cross_entropy_with_logits(torch.ones(2), torch.ones(2), pos_weight=flags[0]),
    lambda: np.cross(np.ones(5), np.ones(3)),
    lambda: np.cross(1, np.ones(3)),
    lambda: np.ones((3, 1))[None, :, np.ones(4, dtype=bool)],
    lambda: torch.any(flags, out=torch.zeros(0)),
    lambda: torch.all(flags, out=small.new_zeros(0)),
    lambda: torch.isposinf(torch.ones(2), out=torch.zeros(2)),
    lambda: torch.masked_select(small, flags[0], out=torch.zeros(0)),
    lambda: torch.mean(torch.ones(2), 0, dtype=torch.float64, out=torch.zeros(0)),
):
    try:
        print(call())
    except Exception as error:
        print(type(error).__name__, error)
# %% a-write-reads-what-it-has-written
def grid():
    return torch.arange(1., 10.).view(3, 3)
x = grid(); x -= x[:, :1]; print(x)
x = grid(); x[:, 1] /= x[0, 1]; print(x)
x = grid(); x[:, 1:] += x[:, :-1]; print(x)
x = grid(); x[:, 1:] = x[:, :-1]; print(x)
x = grid(); x[:, :-1] = x[:, 1:]; print(x)
x = grid().T; x *= x[:1]; print(x)
x = grid(); x.sub_(x.diagonal(), alpha=2); print(x)
x = grid(); x[:, 0] += x[:, 1]; print(x)
x = grid(); x.masked_fill_(x > 3, x[0, 1]); print(x)
a = grid().numpy(); a -= a[:, :1]; print(a)
a = grid().numpy(); a[:, 1:] = a[:, :-1]; print(a)
# %% a-saved-result-is-checked-even-if-unused
x = torch.tensor([0., 2.], requires_grad=True)
for y in (x.prod(), x.scatter_reduce(0, torch.tensor([1, 1]), x, 'mean')):
    y += 1
    try:
        y.sum().backward()
    except RuntimeError as error:
        print(str(error)[:100])
# %% joining-into-integers
torch.cat([torch.ones(2), torch.ones(2)], out=torch.zeros(4, dtype=torch.int64))
# %% logspace-hits-whole-powers
for start, end in (-2, 2), (-1, 5), (3, -3):
    print([torch.logspace(start, end, steps, dtype=torch.int64).sum().item() for steps in (11, 16, 21, 31)])
print(torch.logspace(0.1, 1.7, 7).view(torch.int32))
# %% a-scatter-checks-its-tensors-before-its-reduction
torch.ones(2).scatter_reduce(0, torch.tensor([0]), torch.ones(1).double(), "a")
# %% shuffling-a-read-only-array
np.random.shuffle(np.diag(np.eye(3)))


# %% legacy-constructors-share-a-storage
grid = torch.arange(4.0).view(2, 2)
for flat in (torch.Tensor(grid[1].storage()), torch.FloatTensor(grid.untyped_storage()), grid.new(grid.storage())):
    flat[0] += 10
print(grid, flat)
torch.LongTensor(grid.storage())

# %% factory-gives-its-out-requires-grad
target = torch.zeros(1)
print(torch.ones(2, out=target, requires_grad=True) is target, target)

# %% applying-a-custom-grad-fn
class Triple(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return 3 * x

    @staticmethod
    def backward(ctx, grad):
        return 3 * grad

tripled = Triple.apply(torch.ones(2, requires_grad=True))
print(tripled.grad_fn.apply(torch.tensor([1.0, 2.0])))

# %% a-constant-exponent-of-a-short-tensor
print(torch.tensor([1000.0, 125.0, 64.0, 1e6]) ** (1 / 3), torch.tensor([32, 243, 100000]).pow(0.2))
print(torch.tensor([1e-30]) ** -0.9 == 1e27, torch.tensor([-1.0, 0.0, torch.inf, -torch.inf]) ** 0.1)
print(torch.tensor([-1.0]) ** 16777217)

# %% a-histogram-of-one-huge-number
for dtype in [torch.float32, torch.float64]:
    print([torch.histc(torch.tensor([x], dtype=dtype), 10).argmax().item() for x in [3, 2**24, 2**53, -1e30]])

# %% the-cross-product-of-a-vector-with-itself
a = torch.tensor([0.1, 0.7, 1.3])
print(torch.linalg.cross(a, a), np.cross(a.numpy(), a.numpy()))

# %% cross-entropy-of-nothing
target = torch.zeros(1, 0, requires_grad=True)
loss = torch.nn.functional.cross_entropy(torch.zeros(1, 0), target)
print(loss, torch.autograd.grad(loss**2, target, create_graph=True))

# %% a-loss-with-bad-shapes-and-a-bad-reduction
for loss in [torch.nn.functional.l1_loss, torch.nn.functional.binary_cross_entropy]:
    try:
        loss(torch.ones(4), torch.ones(3), reduction="all")
    except Exception as error:
        print(repr(error))

# %% a-write-to-a-shallow-copy
import copy
x = torch.ones(2, requires_grad=True)
view = x.permute(0)
with torch.no_grad():
    copy.copy(x).add_(1)
print(view)

# %% an-index-out-of-bounds-beside-an-empty-mask
print(np.ones((3, 3))[[3], False].shape, np.ones((3, 3))[[3], np.zeros(3, bool)].shape)

# %% the-name-of-a-lambda-in-a-generator-expression
print(next((lambda: 0) for _ in [1]).__qualname__)

# %% whole-results-of-cosines-and-logarithms
print(torch.cos(torch.arange(13) * torch.pi), torch.sin((torch.arange(13) + 0.5) * torch.pi))
print(torch.arange(1.0, 13).exp().log(), torch.tensor(torch.e).log())

# %% a-large-double-wraps-into-uint8
large = torch.full((20,), 4539264639.1, dtype=torch.float64)
print(large.byte(), large.numpy().astype(np.uint8))

# %% the-gradient-of-a-broadcast-assignment
grid, column = torch.zeros(3, 2), torch.ones(2, 1, requires_grad=True)
grid[1:] = column
print(torch.autograd.grad((grid * grid).sum(), column, create_graph=True))

# %% an-index-out-of-bounds-beside-a-position
np.ones((4, 1, 3))[[-4, 4], -1, 3:]

# %% a-numpy-scalar-is-read-as-a-number
for number in [np.float32(2), np.float64(2.5), np.int64(300), np.True_]:
    for make in [torch.tensor, torch.asarray]:
        for dtype in [None, torch.int8, torch.bool, torch.float16]:
            try:
                print(repr(make(number, dtype=dtype)))
            except (TypeError, RuntimeError) as error:
                print(repr(error))

# %% true-is-no-one-as-a-base-with-out
print(torch.pow(1, torch.tensor(-1.0), out=torch.zeros(0, dtype=torch.int64)))
torch.pow(True, torch.tensor(-1.0), out=torch.zeros(0, dtype=torch.int64))

# %% a-leaf-whose-base-gets-a-history
base = torch.ones(3)
leaf = base.permute(0).requires_grad_()
base.copy_(leaf).sum().backward()

# %% a-bad-index-comes-before-a-bad-value
np.zeros(3, dtype=int)[3] = np.inf

# %% deleting-along-an-axis-of-a-scalar
print(np.delete(7, 0), np.take(7, 0, 0))
np.delete(7, 0, -1)

# %% adding-to-sliding-windows
for step in [1, torch.tensor(1.0), torch.ones(2), torch.arange(6.0).view(3, 2)]:
    x = torch.zeros(4)
    x.unfold(0, 2, 1).add_(step)
    print(x)

# %% a-parameter-is-asked-first-in-a-comparison
print(torch.arange(3.0) < torch.nn.Parameter(torch.ones(3)), torch.arange(3.0) >= torch.nn.Parameter(torch.ones(3)))
torch.ones(4) < torch.nn.Parameter(torch.ones(2))

# %% an-empty-mask-suits-any-array
a = np.ones((3, 2))
a[np.zeros(0, bool)] = 2
print(a.sum(), a[np.zeros(0, bool)].shape, a[:, np.zeros(0, bool)].shape, a[np.zeros((0, 2), bool)].shape)

# %% the-base-of-linspace
print([np.linspace(0, 1, n, endpoint=end).base is None for n in range(3) for end in (True, False)])
print(np.linspace(0, 1, 3, dtype=int).base)

# %% a-histogram-of-one-large-half
print([torch.histc(torch.tensor(x, dtype=torch.bfloat16), 3).argmax().item() for x in (3, 300, 5000)])
