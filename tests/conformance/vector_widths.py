# Sizes around the widths of vectors and of blocks, each compared with a plainer way to the same values.

# %% products-of-every-block
torch.manual_seed(0)
for dtype in [torch.float32, torch.float64, torch.int64]:
    agree = []
    for rows, depth in [(3, 9), (13, 17), (48, 11), (61, 300)]:
        for columns in [2, 7, 8, 9, 16, 17, 23, 24, 25, 48, 63, 64, 65, 100]:
            a, b = torch.randint(-9, 9, (rows, depth)).to(dtype), torch.randint(-9, 9, (depth, columns)).to(dtype)
            expected = (a[:, :, None] * b).sum(1)
            agree += [torch.equal(a @ b, expected), torch.equal(a.T.contiguous().T @ b.T.contiguous().T, expected),
                      torch.equal(torch.addmm(expected, a, b), 2 * expected)]
    print(dtype, len(agree), all(agree))

# %% channels-of-pixels
torch.manual_seed(0)
for dtype in [torch.uint8, torch.int16, torch.float32, torch.int64]:
    agree = []
    for width in [5, 32, 33, 37, 301]:
        for channels in [2, 3, 4]:
            picture = torch.randint(0, 100, (3, width, channels)).to(dtype)
            planes = picture.permute(2, 0, 1).contiguous()
            agree += [planes.tolist() == picture.permute(2, 0, 1).tolist(),
                      planes.permute(1, 2, 0).contiguous().tolist() == picture.tolist(),
                      picture.flip(1).tolist() == [row[::-1] for row in picture.tolist()]]
    print(dtype, len(agree), all(agree))

# %% rows-of-halves
torch.manual_seed(0)
for dtype in [torch.float16, torch.bfloat16]:
    agree = []
    for length in [1, 15, 16, 17, 33, 300, 2049, 4100]:
        x, y = torch.randn(2, 3, length + 1).to(dtype)[..., 1:]
        agree += [torch.equal(x * y, (x.float() * y.float()).to(dtype)),
                  torch.equal(x - y[:, :1], (x.float() - y[:, :1].float()).to(dtype)),
                  torch.equal((x.float() + y.float()).to(dtype), x.add_(y))]
    print(dtype, len(agree), all(agree))

# %% long-folds-of-halves
torch.manual_seed(0)
for dtype in [torch.float16, torch.bfloat16]:
    for length in [512, 777, 9001]:
        x = torch.randint(-3, 4, (4, length)).to(dtype)
        x[1, 8], x[2, -1], x[3, 300] = torch.nan, 99, -torch.inf
        print(x.sum(1).tolist(), x.amax(1).tolist(), x.amin(1).tolist(), (x[0].abs() * 2 - 1).sign().prod().item())

# %% bounds-of-many
torch.manual_seed(0)
for dtype in [torch.float32, torch.float64, torch.int32, torch.int64]:
    for low, high in [(0, 70000), (70000, 16384), (16383, 5)]:
        x = torch.randint(-9, 9, (70001,)).to(dtype)
        x[low], x[high] = -50, 60
        print([bound.item() for bound in x.aminmax()], end=" ")
    print()
for place in [0, 17, 70000]:
    x = torch.randn(70001)
    x[place] = torch.nan
    print([bound.item() for bound in x.aminmax()])

# %% integer-division-near-the-limit-of-doubles
edges = [sign * (2 ** power + step) for sign in (1, -1) for power in (0, 31, 50) for step in (0, 1, 7)]
for more in [[], [-2 ** 51, 2 ** 51 - 1], [2 ** 51, 2 ** 53 + 1, -2 ** 62]]:
    numbers = edges + more
    a = torch.tensor(numbers)
    print((a[:, None] // a).tolist() == [[x // y for y in numbers] for x in numbers],
          (a[:, None] % a).tolist() == [[x % y for y in numbers] for x in numbers])

# %% exp-at-the-ends-of-float32
print(torch.tensor([0, -0.0, torch.nan, torch.inf, -torch.inf, 88.7, 88.8, -87, -103.9, -104.1, 1e-30, 1]).exp().tolist())
x = torch.linspace(-87, 88, 20001)
print(((x.exp() / x.double().exp() - 1).abs() < 2 ** -23).all())

# %% long-ranges
for count in [511, 513, 1039, 140001]:
    steps = torch.arange(-1, -1 + (count - 0.5) / 10, 0.1)
    print(len(steps), steps[-20::7].tolist(), torch.arange(5, -3 * count, -3)[-2:], torch.arange(count, dtype=torch.int32).sum())

# %% extremes-of-narrow-integers
torch.manual_seed(0)
for dtype in [torch.uint8, torch.int8, torch.int16, torch.int32]:
    agree = []
    for shape in [(3, 5), (70, 7), (130, 61), (67, 65), (600, 3), (5, 9001), (301, 257)]:
        x = torch.randint(torch.iinfo(dtype).min, torch.iinfo(dtype).max + 1, shape).to(dtype)
        for part in [x, x.T, x[1:, ::2], x[:, 1:]]:
            for f in [lambda t: t.max(), lambda t: t.argmin(), lambda t: t.amax(0), lambda t: t.amin(1), lambda t: t.argmax(0),
                      lambda t: t.argmax(1), lambda t: t.min(1).indices, lambda t: (t // 64).count_nonzero(1), lambda t: t.sum(1)]:
                agree.append(torch.equal(f(part).long(), f(part.long())))
    print(dtype, len(agree), all(agree))

# %% long-columns-of-halves
torch.manual_seed(0)
for dtype in [torch.float16, torch.bfloat16]:
    for columns in [3, 8, 13, 64, 261]:
        x = torch.randint(-2, 3, (531, columns)).to(dtype)
        x[17, 1], x[530, -1], x[300, 0] = torch.nan, 9, -torch.inf
        print([f(x).float().nan_to_num(77).equal(f(x.float()).nan_to_num(77)) for f in (
            lambda t: t.sum(0), lambda t: t.amax(0), lambda t: t.amin(0), lambda t: t.argmax(0).float())])

# %% normalised-rows-of-halves
import torch.nn.functional as F
torch.manual_seed(0)
for dtype in [torch.float16, torch.bfloat16]:
    for shape in [(40, 16), (19, 129), (5, 2047), (2, 8192)]:
        x = torch.randn(shape).to(dtype).requires_grad_()
        for f in (lambda t: t.softmax(1), lambda t: t.log_softmax(1), lambda t: F.layer_norm(t, shape[1:])):
            y, wide = f(x), f(x.float())
            pulls = [torch.autograd.grad(result[:, 0].sum(), x)[0] for result in (y, wide)]
            print(y.dtype == dtype, torch.allclose(y.float(), wide, 0.02, 1e-3), torch.allclose(*pulls, 0.05, 0.02), end=" ")
        print()

# %% folds-of-whole-pieces
for dtype in [torch.float32, torch.float64, torch.int64]:
    for count in [64, 4096, 8197]:
        x = (torch.arange(count) % 1021).to(dtype)
        print(x.sum().item(), x.max().item(), x.flip(0).argmin().item())

# %% casts-between-int64-and-reals
for odd in [7, -2 ** 31, 2 ** 31 - 1, 2 ** 31, -2 ** 31 - 1, 2 ** 40 + 1, -2 ** 62]:
    whole = torch.arange(-400, 400) * 99991
    whole[300] = odd
    for dtype in [torch.float32, torch.float64]:
        reals = whole.to(dtype)
        print(int(reals[300]), sum(map(int, reals.tolist())), sum((reals + 0.75).long().tolist()), end=" ")
    print()

# %% sorting-keys-that-differ-only-far-down
torch.manual_seed(0)
for count in [65, 130, 700, 5000, 70000]:
    for dtype, gap in [(torch.float32, 2 ** -23), (torch.float64, 2 ** -19), (torch.float64, 2 ** -50)]:
        for kinds in [3, 40, count]:
            x = torch.randint(-2, 3, (count,)) * (1 + torch.randint(kinds, (count,)).to(dtype) * gap)
            order = x.sort(stable=True).indices
            print((order * torch.arange(count)).sum().item(), end=" ")
    print()

# %% logarithms-of-whole-powers
print(torch.log10(10.0 ** torch.arange(-20, 21)).tolist() == list(range(-20, 21)))
print(torch.log(torch.tensor([1, 2, 3, 10, 0.5, 0.1, 1e-40, 3e38])).view(torch.int32))
print(torch.log(torch.tensor([0, -0.0, -1, torch.inf, torch.nan])))

# %% columns-stacked-side-by-side
for count in range(2, 7):
    for dtype in [torch.uint8, torch.int16, torch.float32, torch.float64]:
        columns = [(torch.arange(300002) * (i + 3) % 101).to(dtype if i else torch.uint8)[::2 - i % 2][:150001] for i in range(count)]
        stacked = torch.stack(columns, 1)
        print(all(stacked[:, i].equal(column.to(dtype)) for i, column in enumerate(columns)), end=" ")

# %% few-queries-in-long-rows
torch.manual_seed(0)
for dtype in [torch.int16, torch.int64, torch.float16, torch.float32, torch.float64]:
    for shape, count in [((900,), 7), ((900,), 301), ((3, 77), 9), ((3, 77), 77)]:
        rows = torch.randint(-50, 50, shape).sort().values.to(dtype)
        queries = torch.randint(-55, 55, (*shape[:-1], count)).to(dtype)
        print([(torch.searchsorted(rows, queries, right=right) * torch.arange(count)).sum().item() for right in (False, True)])
