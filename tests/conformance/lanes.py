# %% every-layout-of-a-reduction
base = torch.arange(120).mul(37).remainder(101).view(2, 3, 4, 5)
for x in (base, base.permute(2, 0, 3, 1), base[:, ::2, :, 1::2], base[:, :1].expand(2, 3, 4, 5)):
    for dims in ((0,), (3,), (1, 2), (0, 2), (0, 1, 3)):
        r = x.sum(dims)
        print(r.stride(), r.flatten()[:4].tolist(), x.amax(dims).flatten()[-2:].tolist(), f"{x.double().var(dims).sum():.4f}")
    print(x.argmax(), x.argmin(1).flatten()[:6], x.cumsum(2).sum())
# %% lanes-longer-than-a-piece
def mark(t):
    return (t.flatten().double() * (torch.arange(t.numel()) % 7 + 1)).sum().item()
for shape in ((70001,), (9, 8200), (5001, 3), (700, 33), (300, 517), (5, 300, 7)):
    x = torch.arange(torch.Size(shape).numel()).pow(2).remainder(10007).view(shape)
    for t in (x.int(), x.double()):
        print([mark(r) for d in (0, -1) for r in (t.sum(d), *t.max(d), (t > 10005).any(d), t.count_nonzero(d), *t.cummin(d))])
    print([f"{x.float().std(d).mean():.0f} {x.float().norm(dim=d).mean():.3g}" for d in (0, -1)])
# %% long-rows-sort-and-select
order = torch.arange(5000).pow(2).remainder(4999)
for x in (order - 2500, (order - 2500) * 2**50 + order % 3, order.float().sin().round(decimals=2), 1 + order.double() * 1e-15 + order % 2, (order % 200 - 99).half()):
    for descending in (False, True):
        print((x.sort(stable=True, descending=descending).indices * order).sum().item())
    print(x.median(0).indices, x.topk(3).values, x.topk(100, largest=False).values[-1], x.kthvalue(777).values, len(x.unique()))
# %% short-sums-round-as-in-pytorch
torch.manual_seed(0)
for n in (3, 5, 7, 8, 31, 100, 1000, 4000):
    x = torch.rand(n)
    print((x - x.mean()).sum(), (x.double() - x.double().mean()).sum())
for shape in ((5, 3), (20, 6), (40, 9), (20, 35)):
    x = torch.rand(shape)
    print((x - x.mean(0)).sum(0)[-6:])
# %% ties-in-short-rows
x = torch.tensor([[2, 0, 2, 1, 0, 2, 1], [1, 1, 1, 1, 1, 1, 1]])
print(x.topk(3).indices, x.topk(2, largest=False).indices, x.median(1).indices, *x.mode(), x.cummax(1).indices, sep="\n")
# %% nan-in-ranks
x = torch.tensor([[1.0, float("nan"), 3.0, 2.0], [4.0, 1.0, 0.0, 9.0]])
print(*x.median(1), *x.nanmedian(1), x.median(), x.quantile(0.5, 1), x.nanquantile(0.25, 1), *x.cummax(1), x.topk(2).values, sep="\n")
# %% searching-and-counting
x = torch.tensor([[3, 1], [0, 2], [3, 1]])
print(*x.unique(dim=0, return_inverse=True, return_counts=True), *x.flatten().sort().values.unique_consecutive(return_counts=True), sep="\n")
print(torch.bucketize(x, torch.tensor([1, 3]), right=True), torch.searchsorted(torch.tensor([1.0, 2.0]), 1.5), torch.isin(x, torch.tensor([3, 0])), sep="\n")
print(x.float().histc(3), x[:, 0].bincount(torch.tensor([0.5, 1.0, 2.0]), 5))
# %% gradients-twice
def show(f, *values):
    x = torch.tensor(values, dtype=torch.float64).view(2, -1).requires_grad_()
    y = f(x)
    (first,) = torch.autograd.grad((y * y).sum(), x, create_graph=True)
    (second,) = torch.autograd.grad((first * x).sum(), x)
    print(type(y.grad_fn).__name__, *[f"{v + 0:.4f}" for v in torch.cat([first, second]).flatten().round(decimals=6).tolist()])
for f in (lambda x: x.prod(), lambda x: x.prod(1), lambda x: x.cumprod(1), lambda x: x.max(), lambda x: x.amin(0), lambda x: x.std(1),
          lambda x: x.norm(3), lambda x: x.logsumexp(0), lambda x: x.median(1).values, lambda x: x.cummax(1).values, lambda x: x.quantile(0.3),
          lambda x: x @ x.T, lambda x: x[0] @ x.T, lambda x: torch.linalg.cross(x[0], x[1]), lambda x: x[:, :2].inverse(),
          lambda x: x[:, 1:].det(), lambda x: torch.linalg.solve(x[:, :2], x[:, 2]), lambda x: torch.einsum("ij,kj,k->i", x, x, x[:, 0])):
    show(f, 1.5, -2, 0.5, 3, 4, -1)
    show(f, 2, 0, 2, -1, 0.5, 1)
# %% gradient-of-a-singular-determinant
x = torch.tensor([[1.0, 2.0], [2.0, 4.0]], requires_grad=True)
x.det().backward()
print(x.grad.abs(), torch.autograd.grad(x.det(), x, create_graph=True)[0].detach().round())
# %% names-of-matmul-steps
for p, q in (((2,), (2,)), ((2,), (2, 3)), ((3, 2), (2,)), ((4, 3, 2), (2,)), ((3, 2), (4, 2, 5)), ((1, 3, 2), (4, 2, 5)), ((4, 3, 2), (4, 2, 5))):
    print(type((torch.ones(p, requires_grad=True) @ torch.ones(q)).grad_fn).__name__)
# %% products-of-every-size
def grid(rows, columns):
    return torch.arange(rows * columns).pow(2).remainder(7).view(rows, columns) - 3
for rows, depth, columns in ((7, 5, 19), (13, 300, 17), (130, 70, 90), (1, 900, 300), (300, 900, 1), (1, 70000, 1), (801, 9, 70)):
    for dtype in (torch.float32, torch.float64, torch.int32):
        a, b, bias = grid(rows, depth).to(dtype), grid(columns, depth).to(dtype).T, grid(1, columns).to(dtype)
        results = (a @ b, a.T.contiguous().T @ b.contiguous(), torch.addmm(bias, a, b), torch.stack([a, -a, a]) @ torch.stack([b, b, b]))
        print([(r.long() * (grid(rows, columns) + 5)).sum().item() for r in results])
# %% inverses-of-every-size
for n in (1, 2, 5, 40, 150):
    a = torch.arange(n * n).pow(2).remainder(11).view(n, n).double() + 9 * torch.eye(n).flip(0)
    sign, logarithm = a.slogdet()
    print(torch.allclose(a @ a.inverse(), torch.eye(n).double(), atol=1e-6), sign.item(), f"{logarithm:.4f}")
print(torch.tensor([[1.0, 2.0], [3.0, 4.0]]).inverse(), torch.tensor([[1.0, 2.0], [3.0, 4.0]]).det())
# %% refusals
ones = torch.ones
for mistake in (lambda: ones(2, 2).sum((0, 0)), lambda: ones(2, 0).amax(-1), lambda: ones(0).argmax(), lambda: ones(2).long().norm(), lambda: ones(2).kthvalue(3),
                lambda: ones(2).quantile(2), lambda: ones(2).bincount(), lambda: torch.tensor([-1]).bincount(), lambda: ones(2, 2, 2).inverse(),
                lambda: ones(2, 3).det(), lambda: torch.linalg.solve(ones(2, 2), ones(3)), lambda: ones(2, 2) @ ones(2).long(),
                lambda: torch.addmm(ones(3), ones(2, 2), ones(2, 2)), lambda: torch.einsum("ij,jk", ones(2, 3), ones(2, 3)),
                lambda: torch.einsum("ij->k", ones(2, 3)), lambda: torch.einsum("i", ones(2, 3)), lambda: torch.linalg.norm(ones(2, 2), 3)):
    try:
        mistake()
    except Exception as error:
        print(type(error).__name__, error)
