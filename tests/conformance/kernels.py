# %% products-at-the-edges-of-tiles
def grid(*sizes):
    return (torch.arange(torch.Size(sizes).numel()).pow(2) % 11 - 5).view(sizes)
def mark(t):
    return (t.flatten().long() * (torch.arange(t.numel()) % 7 + 1)).sum().item()
for m, k, n in ((7, 5, 17), (49, 257, 33), (1, 40, 50), (50, 40, 1), (385, 70, 65), (130, 600, 129), (13, 17001, 5), (1, 70001, 1), (9, 9001, 1), (1, 9001, 9), (60, 1, 2), (2, 2, 30)):
    for dtype in (torch.float32, torch.float64, torch.int64):
        a, b = grid(m, k).to(dtype), grid(k, n + 3).to(dtype)[:, 3:]
        print([mark(r) for r in (a @ b, a.T.contiguous().T @ b, a @ b.T.contiguous().T, torch.addmm(b[0], a, b))])
for batch, m, k, n in ((5001, 2, 2, 2), (5001, 5, 3, 3), (3001, 4, 4, 4), (3001, 4, 3, 1), (301, 9, 37, 1), (301, 1, 16, 1), (70, 17, 19, 49), (3, 60, 300, 70)):
    a, b = grid(batch, m, k).float(), grid(batch, n, k).float().mT
    print(mark(a @ b), mark(a @ b.contiguous()), mark(torch.baddbmm(b[:, :1], a, b)))
# %% broadcasts-along-long-rows
def mark(t):
    return (t.flatten().double().round() * (torch.arange(t.numel()) % 7 + 1)).sum().item()
for rows, columns in ((700, 9), (700, 17), (3, 63), (700, 64), (700, 65), (41, 257), (5, 8193), (2, 40001)):
    for dtype in (torch.uint8, torch.int16, torch.int64, torch.float16, torch.float32, torch.float64):
        x = (torch.arange(rows * columns).pow(2) % 13).view(rows, columns).to(dtype)
        column, row = x[:, 2:3] + 1, x[1]
        results = (x - column, column * row, column > x, x // column, x.clamp(row, column), torch.where(column > 4, 3, x), column.expand(-1, columns).neg(), torch.hypot(column.float(), x.float()), x.T.contiguous().T + column.long())
        print([mark(r) for r in results])
# %% reductions-of-slices
def mark(t):
    return (t.flatten().double() * (torch.arange(t.numel()) % 7 + 1)).sum().item()
for shape in ((301, 259), (3, 9001), (4, 5, 300)):
    base = torch.arange(torch.Size(shape).numel()).pow(2).remainder(101).view(shape)
    for x in (base.float(), base.short(), base > 99):
        for t in (x[..., 1:], x[::2], x[..., ::2], x[..., 1:].transpose(0, -1), x[:1].expand(shape), x.flatten()[::3]):
            print([mark(r) for d in (0, -1) for r in (t.sum(d), *t.max(d), t.count_nonzero(d))], t.sum(), t.max())
    print([f"{r.mean():.3f}" for t in (base.float(), base.float()[..., 1:]) for r in (t.std(), t.var(-1).sqrt(), t.std(0))])
# %% nan-anywhere-in-a-long-row
for length in (25, 64, 77, 4096, 4100):
    for dtype in (torch.float32, torch.float64):
        x = torch.arange(length, dtype=dtype).repeat(5, 1)
        x[0, 0] = x[1, length // 2] = x[2, -1] = float("nan")
        x[3, 3] = float("-inf")
        print(x.amax(1), x.amin(1), x.argmin(1), x.cummax(1).indices[:, -1], x.topk(2).indices[:, 0])
# %% short-rows-round-as-in-pytorch
torch.manual_seed(0)
for length in range(2, 10):
    x = torch.rand(40, length)
    print(int(x.sum(1).double().sum() * 2**24), x.double().sum(1)[:2].tolist())
# %% gelu-is-accurate
x = torch.linspace(-9, 9, 100001)
print(((torch.nn.functional.gelu(x) - torch.nn.functional.gelu(x.double())).abs() / x.abs().clamp(min=1e-3)).max() < 1e-6)
print(torch.nn.functional.gelu(torch.tensor([0, 1, -1, 20, -20, float("nan")])))
# %% rows-and-columns-by-index
def mark(t):
    return (t.flatten().double() * (torch.arange(t.numel()) % 7 + 1)).sum().item()
for rows, columns in ((900, 2), (900, 3), (900, 11), (9, 70), (301, 259), (5, 8195)):
    x = torch.arange(rows * columns).remainder(101).view(rows, columns).float()
    down, picks = torch.arange(2 * rows).pow(2) % rows, x.long() * 7 % columns
    filled = x.clone()
    filled[down - rows] = 2
    print([mark(r) for r in (x[down - rows], filled, x.gather(1, picks), x.scatter_add(1, picks, x), x.index_add(0, down[:rows], x), x[:, picks[1] - 2])])
# %% many-queries-in-one-sorted-row
for length in (0, 5, 300):
    for dtype in (torch.float32, torch.float64, torch.float16, torch.int16):
        edges, x = (torch.arange(length) // 2 - 1).to(dtype), (torch.arange(9001).pow(2) % 211 - 20).to(dtype)
        print([(torch.bucketize(x, edges, right=right) * torch.arange(9001)).sum().item() for right in (False, True)])
