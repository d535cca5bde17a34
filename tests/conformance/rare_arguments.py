# %% one-float16-element-may-be-infinite
def attempt(call):
    try:
        print(call())
    except Exception as error:
        print(type(error).__name__, error)
print(torch.full((1,), 1e10, dtype=torch.half), torch.scalar_tensor(1e5, dtype=torch.half))
attempt(lambda: torch.full((2,), 1e10, dtype=torch.half))
# %% a-range-of-one-step-is-filled
def attempt(call):
    try:
        print(call())
    except Exception as error:
        print(type(error).__name__, error)
print(torch.linspace(3, 300, 1, dtype=torch.int8), torch.linspace(3, 300, 0, dtype=torch.int8))
attempt(lambda: torch.logspace(3, 0.5, 1, dtype=torch.int8))
# %% addmv-takes-its-factors-in-float16
x = torch.ones(2, 2, dtype=torch.half)
print(torch.addmm(x, x, x, beta=1e10))
torch.addmv(x[0], x, x[0], beta=1e10)
# %% none-for-a-list
def attempt(call):
    try:
        print(call())
    except Exception as error:
        print(type(error).__name__, error)
print(torch.arange(4).view(2, 2).roll(1, None))
attempt(lambda: torch.ones(2).unflatten(0, None))
attempt(lambda: torch.linalg.vector_norm(torch.ones(2), None))
# %% a-failed-scatter-has-cleared-its-places
def attempt(call):
    try:
        print(call())
    except Exception as error:
        print(type(error).__name__, error)
x = torch.tensor([True, True])
attempt(lambda: x.scatter_reduce_(0, torch.tensor([1]), torch.tensor([True]), 'mean', include_self=False))
print(x)
# %% scatter-reduce-in-place-keeps-the-old-values
x, source = torch.tensor([2.0, 3.0], requires_grad=True), torch.tensor([4.0, 5.0], requires_grad=True)
for reduction in ('prod', 'amax', 'mean'):
    y = x.clone().scatter_reduce_(0, torch.tensor([1, 1]), source, reduction)
    print(y, torch.autograd.grad(y.sum(), [x, source]))
# %% numpy-takes-int-of-a-count
def attempt(call):
    try:
        print(call())
    except Exception as error:
        print(type(error).__name__, error)
a = np.arange(3)
print(a.repeat(1.5), np.roll(a, 1.5), a.take(1.5), np.split(a, 1.5), np.zeros(0).repeat(-1))
for call in (lambda: a.repeat(None), lambda: a.reshape(1.5), lambda: a.transpose('a'), lambda: np.delete(a, None),
             lambda: a.std(ddof=None), lambda: a.std(ddof=[1, 2]), lambda: np.unravel_index(-1, (2, 2)),
             lambda: np.matmul(-7, a.astype(np.uint8))):
    attempt(call)
# %% numpy-einsum-shows-how-it-lined-the-shapes-up
def attempt(call):
    try:
        print(call())
    except Exception as error:
        print(type(error).__name__, error)
a = np.ones((5, 3))
for subscripts in ('ik,kj', 'ik,kj->', 'ik,kj->ji'):
    attempt(lambda: np.einsum(subscripts, a, a))
# %% results-that-numpy-ends-with-a-view
a = np.arange(6).reshape(2, 3)
for result in (np.linspace(0, 1, 3), a.T.reshape(-1), np.roll(a, 1), np.roll(a, 1, 0), np.tile(a, 2), np.argwhere(a),
               a[:, [0, 1]], a[[0, 1]]):
    print(result.base is None, result.base is a)
print(np.tile(a.T, (1, 1)).strides)
# %% strides-of-empty-arrays
def attempt(call):
    try:
        print(call())
    except Exception as error:
        print(type(error).__name__, error)
print(torch.tensor(torch.zeros(0, 2).numpy()).stride(), np.ones((2, 3))[:0].strides)
attempt(lambda: torch.from_numpy(np.ones((2, 3))[:0, ::-1]))
# %% a-scalar-power-is-no-square-root
print(np.float32(-0.0) ** 0.5, np.array([-0.0]) ** 0.5)
# %% numpy-lays-joined-arrays-out-from-the-outside
a = np.arange(8.0).reshape(4, 1, 2).T
repeats = torch.arange(4.0).expand(3, 4).numpy()
for result in (np.append(a, a, axis=1), np.stack([a[:, 0], a[:, 0]], 1), np.vstack([repeats, repeats]),
               np.where(repeats, 1, 0), np.roll(repeats, 1, 0), np.nan_to_num(repeats), np.delete(a[:, 0], 0, 1),
               np.delete(np.ones((3, 4)), [0, 1], 1), np.tril(np.ones((4, 3, 2)).T), np.round(a[::-1, 0], 1),
               np.zeros((3, 0, 3)).T.sum(1, keepdims=True)[:, 0]):
    print(result.strides)
# %% numpy-strides-of-dimensions-of-size-one
one, several = np.ones(1)[::-1], np.ones(3)[::-1]
for result in (one.reshape(1, 1, -1), one.reshape(1), one.ravel(), several.reshape(1, 3, 1), np.expand_dims(several, 1),
               np.atleast_2d(several)):
    print(result.strides)
print(torch.from_numpy(one.reshape(1, 1)))
# %% numpy-rare-operands
def attempt(call):
    try:
        print(call())
    except Exception as error:
        print(type(error).__name__, error)
a = np.arange(3)
def assign(key):
    a[key] = np.ones((1, 1), int)
    return a
for call in (lambda: np.full(2, 2.7, np.uint8), lambda: np.full(2, -2.3, np.uint8), lambda: np.full(2, 300, np.uint8),
             lambda: np.split(1.5, [1]), lambda: np.nanmean(np.array(4), -1), lambda: assign((a > 0, ...)),
             lambda: np.take_along_axis(np.array(1), np.array([0]), 0)):
    attempt(call)
# %% isclose-rounds-each-step-in-half-precision
for dtype in (torch.float16, torch.bfloat16):
    a = (torch.arange(4000) / 997).to(dtype)
    b = ((a.float() - 2) / 0.9).to(dtype)
    print(a.isclose(b, 0.1, 2.0).sum(), b.isclose(a, 0.1, 2.0).sum())
    odd = torch.tensor([float('inf'), float('nan'), 1], dtype=dtype)
    print(odd.isclose(odd, equal_nan=True), odd.isclose(odd.flip(0)))
# %% large-batches-of-unlike-matrices
for first, second in ((torch.float32, torch.float64), (torch.uint8, torch.int8), (torch.bool, torch.bfloat16)):
    a, b = torch.ones(2, 5, 9, dtype=first), torch.ones(2, 9, 9, dtype=second)
    for call in (lambda: a @ b, lambda: a.baddbmm(a, b), lambda: a[:, :1].expand(2, 5, 9).bmm(b)):
        try:
            call()
        except RuntimeError as error:
            print(error)
# %% a-vector-times-a-matrix-is-squeezed-in-place
y = torch.ones(2, requires_grad=True) @ torch.ones(2, 3)
y *= y
y.sum().backward()
# %% inner-of-a-number-is-a-product
print(torch.inner(torch.tensor(2.), torch.ones(2), out=torch.zeros(0, dtype=torch.float64)))
torch.inner(torch.tensor(2., requires_grad=True), torch.ones(2), out=torch.zeros(2))
# %% batch-norm-of-a-constant-channel
x = torch.tensor([[600.0, 100.1]]).expand(4, 2)
print(torch.nn.functional.batch_norm(x, None, None, training=True))
image = torch.arange(8.0).reshape(2, 1, 2, 2).permute(0, 3, 1, 2)
print(torch.nn.BatchNorm2d(2)(image).stride())
# %% numpy-refuses-what-it-does-not-convert
for call in (lambda: np.array(2.0).sum((0,)), lambda: np.array(2.0).max(0), lambda: np.split([1, 2], 2),
             lambda: np.hsplit([1, 2], [1]), lambda: np.array_split([1, 2], 2)):
    try:
        print(call())
    except Exception as error:
        print(type(error).__name__, error)
# %% the-first-stray-index-in-memory
index = torch.tensor([[0, 8], [7, 1]]).T
for key in (index, (index * 0, index)):
    try:
        torch.ones(4, 4)[key]
    except IndexError as error:
        print(error)
# %% rare-calls-of-normalisations
F, x = torch.nn.functional, torch.ones(2, 3)
for call in (lambda: F.normalize(x, 'fro'), lambda: F.normalize(x, 'a'), lambda: F.normalize(x, None),
             lambda: F.batch_norm(torch.ones(1, 0), None, None, training=True),
             lambda: F.layer_norm(x, [3], x[0], x.long())):
    try:
        print(call())
    except Exception as error:
        print(type(error).__name__, error)
# %% the-gradient-of-a-product-of-one-zero
x = torch.zeros(1, requires_grad=True)
print(torch.autograd.grad(x.prod(0) ** 2, x, create_graph=True))
# %% numpy-sorts-and-pads-in-the-order-of-a-copy
print(np.sort(torch.arange(4.0).expand(3, 4).numpy()).strides, np.pad(np.ones((2, 3)).T, 1).strides)
print(np.einsum('ik,kj->', np.full((2, 2), np.nan), np.ones((2, 0))))
# %% cross-entropy-of-certainty-in-float16
x = torch.tensor([0., 0, -0., 1, 1], dtype=torch.float16, requires_grad=True)
torch.nn.functional.binary_cross_entropy(x, torch.tensor([0, .5, .5, 1, .5]).half()).backward()
print(x.grad)
# %% padding-forgets-an-ambiguous-layout
F = torch.nn.functional
print(F.conv1d(torch.ones(2, 4, 1).mT, torch.ones(3, 1, 2), padding='same').stride())
print(F.pad(torch.ones(2, 1, 1, 3).permute(0, 3, 1, 2), (1, 1, 1, 1), 'circular').stride())
# %% filling-no-elements-checks-the-index-on-the-way-back
value = torch.tensor(2., requires_grad=True)
torch.zeros(0, 0).index_fill(0, torch.tensor([0]), value).sum().backward()
# %% multinomial-draws-until-the-row-that-it-refuses
for rows in ([[1., 2], [0, 0], [-1, 1]], [[1., 2], [1, 2], [1, float('inf')]], [1., -1]):
    torch.manual_seed(0)
    try:
        torch.tensor(rows).multinomial(3, True)
    except RuntimeError as error:
        print(error, torch.rand(1))
# %% clipping-values-needs-a-gradient
torch.nn.utils.clip_grad_value_(torch.nn.Linear(1, 1).parameters(), 1)
# %% running-log-sums-in-bfloat16
print((torch.arange(300) % 7 / 3).bfloat16().logcumsumexp(0)[::20])
# %% addmm-in-place-expands-nothing
a, b = torch.ones(4, 3), torch.ones(3, 2)
print(torch.ones(4, 2).addmm_(a, b, alpha=2))
torch.ones(4).addmm_(a, b)
# %% logit-rounds-its-bounds
for dtype in (torch.bfloat16, torch.float16, torch.float32):
    x = torch.tensor([1., 0, .5], dtype=dtype, requires_grad=True)
    print(x.logit(1e-6).float().round(), torch.autograd.grad(x.logit(1e-6).sum(), x))
# %% a-midpoint-has-a-tensor-of-weights
print(torch.ones(3, requires_grad=True).quantile(0.3, interpolation='midpoint').grad_fn.next_functions[0][0].name())
# %% a-quantile-is-interpolated-in-place
x = torch.rand(3, 4, requires_grad=True)
for q in 0.5, torch.tensor([0.1, 0.9]):
    print([f(x, q, 0, interpolation=how)._version for f in (torch.quantile, torch.nanquantile) for how in ("linear", "midpoint", "lower")])
# %% which-fault-is-met-in-rare-products-and-draws
ones, F = torch.ones, torch.nn.functional
for call in (lambda: ones(1, 2, 2).long().baddbmm_(ones(1, 2, 2).long(), ones(1, 2, 2)),
             lambda: ones(1, 2, 2).baddbmm_(ones(1, 2, 2), ones(1, 2, 2), beta=2),
             lambda: torch.normal(float('inf'), ones(2).long()), lambda: F.linear(ones(5), ones(1, 5), ones(5, 1)),
             lambda: F.linear(ones(2, 1, 5), ones(1, 5, requires_grad=True), ones(1, 1))):
    try:
        print(call())
    except RuntimeError as error:
        print(error)
# %% isclose-of-integers-follows-their-layout
a, b = torch.ones(2, 3, 1, 4).long().expand(2, 3, 2, 4), torch.ones(4, 3, 2, 2).long().permute(2, 1, 3, 0)
print(a.isclose(b).stride())

# %% tracked-out-of-a-function-without-a-derivative
for f, operands in [(torch.floor_divide, (torch.tensor([3., 5]), 2)), (torch.bitwise_left_shift, (torch.tensor([3, 5]), 2))]:
    leaf = torch.ones(2, requires_grad=True)
    result = f(*operands, out=leaf * 1)
    print(result, result._version)
    for attempt in (lambda: result.sum().backward(), lambda: f(*operands, out=leaf)):
        try:
            attempt()
        except RuntimeError as error:
            print(error)

# %% unique-fails-without-a-gradient-too
x, y = torch.ones(2, requires_grad=True), torch.ones(1, requires_grad=True)
torch.autograd.grad((torch.linalg.norm(x.unique(), 0) + y).sum(), [x, y], allow_unused=True)

# %% asarray-copies-an-array-without-dimensions
a = np.array(0.5)
print(torch.asarray(a).add_(1), torch.asarray(a, copy=False).add_(1), torch.as_tensor(a).add_(1), a)

# %% order-of-a-cast-broadcast-array
v = torch.arange(5, dtype=torch.int32).expand(2, 5).numpy()
print(v.clip(1.5, 3.0).strides, np.where(True, v, 0.5).strides, np.where(v > 1, 0.5, v).strides, np.isclose(v, 1.5).strides)

# %% search-for-a-number-beyond-the-dtype
steps = torch.tensor([6, 7, 200], dtype=torch.uint8)
print([(torch.searchsorted(steps, n), torch.bucketize(n, steps)) for n in (100000, -3, 263, 7)], torch.searchsorted(steps.half(), 1e9))
