# Paths that only large or oddly shaped tensors take, each compared with a plainer way to the same values.

# %% wide-triangles
for shape in [(5, 1001), (3, 2, 901), (1, 5000)]:
    x = torch.randn(shape)
    rows, columns = shape[-2:]
    lead = torch.arange(columns) - torch.arange(rows)[:, None]
    diagonals = [-10**9, -rows, -1, 0, 1, 400, columns - rows, columns - 2, columns, 10**9]
    print([torch.equal(x.tril(d), x * (lead <= d)) and torch.equal(x.triu(d), x * (lead >= d)) for d in diagonals])
w = torch.ones(1001, 5).t().requires_grad_()
kept = w.triu(2)
kept.sum().backward()
print(kept.stride(), type(kept.grad_fn).__name__, w.grad.sum())

# %% matrix-times-short-vector
torch.manual_seed(0)
for dtype in [torch.float32, torch.float64, torch.int64]:
    agree = []
    for depth in [7, 8, 13, 15, 16, 17, 31, 32, 33]:
        for rows in [5, 37, 1003]:
            matrix = torch.randint(-9, 9, (rows, depth + 2)).to(dtype)[:, 2:]
            pair, addend = torch.randint(-9, 9, (depth, 2)).to(dtype), torch.arange(rows).to(dtype)
            for vector in [pair[:, 0], pair[:, 1].contiguous()]:
                expected = (matrix * vector).sum(1)
                agree.append(torch.equal(matrix @ vector, expected))
                agree.append(torch.equal(torch.addmv(addend, matrix, vector), expected + addend))
    print(dtype, len(agree), all(agree))

# %% batches-of-dot-products
torch.manual_seed(0)
for dtype in [torch.float32, torch.float64, torch.int64]:
    agree = []
    for batch, depth in [(5003, 17), (37, 16), (37, 45), (1, 70001)]:
        a, b = torch.randint(-9, 9, (2, batch, 1, depth)).to(dtype)
        for other in [b, b[:1].expand_as(b), b.repeat_interleave(2, 2)[..., ::2]]:
            agree.append(torch.equal(a @ other.mT, (a * other).sum(2, keepdim=True)))
    print(dtype, len(agree), all(agree))

# %% low-ranks-of-long-rows
torch.manual_seed(0)
x = torch.randn(7, 601)
ordered = x.sort(1)
for k in [1, 2, 9, 32, 33]:
    found = x.kthvalue(k, 1)
    print(torch.equal(found.values, ordered.values[:, k - 1]), torch.equal(found.indices, ordered.indices[:, k - 1]))

# %% softmax-gradient
torch.manual_seed(0)
for shape, dim in [((301, 251), 1), ((301, 251), 0), ((9, 33, 251), -1), ((301, 251, 1), 1), ((15, 5001), 1)]:
    w, g = torch.randn(shape, requires_grad=True), torch.randn(shape)
    p = w.softmax(dim)
    p.backward(g)
    print(torch.allclose(w.grad, p * (g - (g * p).sum(dim, keepdim=True)), atol=1e-6))

# %% layer-norm-gradients
import torch.nn.functional as F
torch.manual_seed(0)
for shape, count in [((301, 251), 1), ((271, 5, 51), 2)]:
    dims, tail = list(range(-count, 0)), shape[-count:]
    x, g = torch.randn(shape, dtype=torch.float64, requires_grad=True), torch.randn(shape, dtype=torch.float64)
    weight = torch.randn(tail, dtype=torch.float64, requires_grad=True)
    fused = F.layer_norm(x, tail, weight)
    plain = (x - x.mean(dims, keepdim=True)) / (x.var(dims, correction=0, keepdim=True) + 1e-5).sqrt() * weight
    results = []
    for out in [fused, plain]:
        once = torch.autograd.grad(out, [x, weight], g, retain_graph=True)
        slope = torch.autograd.grad(out, x, g, create_graph=True)[0]
        results.append(once + torch.autograd.grad(slope.square().sum(), [x, weight]))
    print([torch.allclose(a, b) for a, b in zip(*results)])

# %% exp-of-every-16-bit-float
for dtype in [torch.float16, torch.bfloat16]:
    x = torch.arange(-32768, 32768).to(torch.int16).view(dtype)
    print(x.exp().dtype, torch.isclose(x.exp(), x.float().exp().to(dtype), 0, 0, equal_nan=True).all())

# %% rows-that-go-through-one-kernel
import torch.nn.functional as F
torch.manual_seed(0)
def agree(fused, plain, inputs, g):
    found, wanted = [(out, *torch.autograd.grad(out, inputs, g)) for out in (fused, plain)]
    return all(torch.allclose(a, b, rtol=1e-3, atol=1e-3) for a, b in zip(found, wanted))
for dtype in [torch.float32, torch.float64]:
    for rows, length in [(1, 16), (9, 17), (35, 32), (1001, 37), (19, 511), (3, 8192), (2, 8193)]:
        x = torch.randn(rows, length, dtype=dtype, requires_grad=True)
        w, b = (torch.randn(length, dtype=dtype, requires_grad=True) for _ in range(2))
        g = torch.randn(rows, length, dtype=dtype)
        standard = (x - x.mean(1, keepdim=True)) / (x.var(1, correction=0, keepdim=True) + 1e-5).sqrt()
        print(agree(x.softmax(1), x.exp() / x.exp().sum(1, keepdim=True), x, g),
              agree(x.log_softmax(1), x - x.exp().sum(1, keepdim=True).log(), x, g),
              agree(F.layer_norm(x, (length,), w, b), standard * w + b, (x, w, b), g))
odd = torch.zeros(5, 40)
odd[0, 39], odd[1, 3], odd[2, 20], odd[3], odd[4] = torch.nan, torch.inf, -torch.inf, -torch.inf, 0.1
print(odd.softmax(1)[:, [0, 20]], odd.log_softmax(1)[:, [0, 20]], F.layer_norm(odd, (40,))[:, [0, 20]], sep="\n")
half = torch.linspace(-2, 2, 400).half().view(10, 40).requires_grad_()
F.layer_norm(half, (40,)).softmax(1)[:, 0].sum().backward()
print(half.grad.dtype, round(half.grad.abs().sum().item(), 2))

# %% joins-by-bands
torch.manual_seed(0)
def pieces_return(parts, dim):
    joined = torch.cat(parts, dim)
    return all(torch.equal(a, b.to(a.dtype)) for a, b in zip(joined.split([p.size(dim) for p in parts], dim), parts))
for rows, columns in [(30001, 3), (2001, 53), (67, 1777)]:
    x, whole = torch.randn(rows, columns), torch.randint(9, (rows, columns + 2))
    print([pieces_return(parts, 1) for parts in ([x, x], [x[:, :1], whole[:, ::2], x[:, :0], x[0].expand_as(x)], [x, x.t().contiguous().t()])],
          pieces_return([x.view(rows, 1, -1), whole[:, None, 2:]], 1), torch.equal(x.roll(2, 1)[:, 2:], x[:, :-2]),
          [torch.equal(torch.stack([x, -x, whole[:, 2:]], dim).select(dim, 1), -x) for dim in range(3)])

# %% short-rows-of-a-slice
torch.manual_seed(0)
for columns in [3, 12, 33, 64, 100, 129]:
    part = torch.randint(-9, 9, (501, columns + 2)).float()[:, 1:-1]
    print([torch.equal(f(part), f(part.contiguous())) for f in (
        lambda t: t.sum(1), lambda t: t.amax(1), lambda t: t.argmin(1), lambda t: t.var(1), lambda t: t.norm(dim=1),
        lambda t: t[::2, ::2].sum(1), lambda t: t.sum(1, dtype=torch.float64), lambda t: t[:1].expand(7, -1).sum(1))])

# %% group-norm-of-many-samples
import torch.nn.functional as F
torch.manual_seed(0)
for dtype in [torch.float32, torch.float64]:
    for shape, groups in [((9, 6, 5, 7), 3), ((33, 4, 17), 4), ((8, 32), 1), ((11, 6, 300), 2)]:
        x, w, b = torch.randn(shape, dtype=dtype), *torch.randn(2, shape[1], dtype=dtype)
        plain, tracked = F.group_norm(x, groups, w, b), F.group_norm(x.clone().requires_grad_(), groups, w, b)
        print(torch.allclose(plain, tracked, atol=1e-5), plain.stride(), plain.requires_grad)

# %% scattering-far-and-wide
torch.manual_seed(0)
for dtype in [torch.uint8, torch.float32, torch.int64]:
    size, places = 5_000_003, torch.randint(-300, 300, (200_001,)) * 16_661
    values = (places % size % 9).to(dtype)
    for accumulate in [False, True]:
        whole, piecewise = torch.zeros(size, dtype=dtype), torch.zeros(size, dtype=dtype)
        whole.index_put_((places,), values, accumulate)
        for some_places, some_values in zip(places.split(1000), values.split(1000)):
            piecewise.index_put_((some_places,), some_values, accumulate)
        print(torch.equal(whole, piecewise), whole.sum().item())
places[-7] = size
whole.index_put_((places,), values, accumulate=True)

# %% halves-times-a-vector
torch.manual_seed(0)
for dtype in [torch.float16, torch.bfloat16]:
    agree = []
    for rows, depth in [(301, 299), (17, 9001), (9001, 17), (40001, 2), (19, 4099)]:
        whole = torch.randint(-1, 2, (rows + 3, 2 * depth + 1)).to(dtype)
        v, addend = torch.randint(-1, 2, (2 * depth,)).to(dtype)[::2], torch.ones(rows, dtype=dtype)
        for m in [whole[2:-1, 1:depth + 1], whole[:rows, 1::2], whole[:rows, :depth].T.contiguous().T]:
            expected = (m.float() * v.float()).sum(1).to(dtype)
            agree += [torch.equal(got, expected) for got in (
                m @ v, v @ m.T, (m @ v[:, None])[:, 0], torch.bmm(v[None, None], m.T[None])[0, 0],
                torch.addmv(addend, m, v) - 1)]
    print(dtype, len(agree), all(agree))

# %% halves-times-a-few-vectors
torch.manual_seed(0)
for dtype in [torch.float16, torch.bfloat16]:
    agree = []
    for batch, rows, depth, count in [(1, 301, 299, 3), (5, 67, 203, 1), (3, 131, 171, 4), (2, 17, 4099, 2), (2, 301, 130, 7), (2, 301, 3, 131), (900, 9, 2, 5)]:
        whole, few = torch.randint(-1, 2, (batch, rows, depth)).to(dtype), torch.randint(-1, 2, (batch, depth, count)).to(dtype)
        for m in [whole, whole.mT.contiguous().mT, whole[:1].expand(batch, -1, -1)]:
            for v in [few, few.mT.contiguous().mT, few[:1].expand(batch, -1, -1)]:
                expected = (m.float() @ v.float()).to(dtype)
                agree += [torch.equal(got, expected) for got in (
                    torch.bmm(m, v), torch.bmm(v.mT, m.mT).mT, torch.baddbmm(-expected, m, v) + expected)]
    print(dtype, len(agree), all(agree))
# %% batch-norm-gradients-by-channel
F = torch.nn.functional
torch.manual_seed(0)
for shape in (131, 17), (3001, 37), (5, 20001), (1, 3, 40001), (7, 5, 9, 13), (40, 33, 1, 2), (33, 31, 17, 5), (90, 40, 1, 1):
    x, pull, gains = torch.rand(shape) + 3, torch.rand(shape), torch.rand(2, shape[1]) + 0.5
    for tracked, is_turned in ((0,), False), ((0, 1, 2), True), ((1,), False), ((2,), False):
        found = []
        for dtype in torch.float32, torch.float64:
            inputs = [t.to(dtype).clone().requires_grad_(i in tracked) for i, t in enumerate((x, *gains))]
            y = F.batch_norm(inputs[0], None, None, *(inputs[1:] if tracked != (0,) else (None, None)), True)
            given = pull.mT.contiguous().mT if is_turned else pull
            found.append(torch.autograd.grad(y, [inputs[i] for i in tracked], given.to(dtype)))
        for single, double in zip(*found):
            error = (single - double).abs().max() / double.abs().max()
            print(single.dtype, single.stride(), f"{double.abs().sum().item():.6g}", error.item() < (1e-2 if single.ndim == 1 else 1e-4))
