# %% large-float32-matrices
torch.manual_seed(0)
a = torch.rand(60, 40) - 0.5
spread = a.T @ a + torch.eye(40)
linalg = torch.linalg
for work, t in (
    (linalg.svdvals, a), (linalg.svdvals, a.T), (linalg.pinv, a), (linalg.eigvalsh, spread), (linalg.cholesky, spread),
    (lambda t: linalg.qr(t).Q, a), (lambda t: linalg.qr(t, "r").R, a.T), (linalg.matrix_exp, a[:40]),
    (linalg.matrix_exp, a[:40] / 500), (lambda t: linalg.lstsq(t, t.sin()).solution, a),
    (lambda t: linalg.solve_triangular(t, t.repeat(1, 5), upper=False), spread),
):
    single, double = work(t), work(t.double())
    print(single.stride(), f"{double.abs().sum().item():.7g}", torch.allclose(single.double(), double, atol=1e-4))
print(linalg.matrix_rank(a[:, :9] @ a[:9]), linalg.matrix_rank(torch.ones(50, 50)))
# %% qr-in-panels
torch.manual_seed(0)
for shape in (80, 80), (97, 97), (200, 33), (131, 64), (33, 200), (70, 129), (3, 90, 75):
    a = torch.rand(shape, dtype=torch.float64) - 0.5
    for mode in "reduced", "complete", "r":
        for t, single in zip(torch.linalg.qr(a, mode), torch.linalg.qr(a.float(), mode)):
            weights = torch.rand(t.shape)
            print(t.stride(), f"{(t * weights).sum().item():.7g}", torch.allclose(single.double(), t, atol=1e-3))
tall = torch.rand(300, 70, dtype=torch.float64)
print(f"{torch.linalg.lstsq(tall, tall.sin()).solution.abs().sum().item():.7g}")
print([torch.equal(t, torch.eye(100)) for t in torch.linalg.qr(torch.eye(100))])
print([t.abs().sum() for t in torch.linalg.qr(torch.zeros(100, 90))])
# %% long-batches-name-the-first-failure
torch.manual_seed(0)
blocks = torch.rand(3000, 4, 4, dtype=torch.float64)
spreads = blocks @ blocks.mT + torch.eye(4)
for t in torch.linalg.cholesky(spreads, upper=True), torch.linalg.eigvalsh(spreads), torch.linalg.qr(blocks).R:
    print(f"{(t * torch.rand(t.shape)).sum().item():.7g}")
spreads[[1234, 2900], [2, 0], [2, 0]] = -1
torch.linalg.cholesky(spreads)
# %% triangular-systems-of-every-form
a = (torch.arange(9.0).view(3, 3).sin() + 2).requires_grad_()
b = torch.arange(18.0).view(2, 3, 3).cos().requires_grad_()
for form in range(8):
    x = torch.linalg.solve_triangular(a, b, upper=form > 3, left=form % 2 == 0, unitriangular=form % 4 > 1)
    print(x.stride(), [f"{t.abs().sum().item():.4g}" for t in (x, *torch.autograd.grad(x.sum(), (a, b)))])
# %% least-squares-broadcast
a, b = torch.arange(8.0).view(1, 4, 2).sin(), torch.arange(24.0).view(2, 4, 3).cos()
found = torch.linalg.lstsq(a, b)
print(found.solution, found.solution.stride(), found.rank)
# %% chains-go-in-the-cheapest-order
tall = torch.ones(100000, 1)
print(torch.linalg.multi_dot([tall, tall.T, tall, tall.T, tall[:, 0]]).shape)
torch.linalg.multi_dot([tall.T, tall, tall])
# %% modes-and-medians-of-long-rows
import numpy as np
whole = torch.arange(400).view(2, 200) ** 2 % 23
print(whole.mode(1).values, np.median(whole.numpy(), axis=1), np.percentile(whole.numpy(), 100))
print(np.median(np.append(np.arange(99.0), np.nan)))
