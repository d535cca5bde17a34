import torch

# Drawn on the CPU, where both sides have the same random stream.
x = torch.randn(R, C).to(DEVICE)
y = torch.randn(R, C).to(DEVICE)
row = torch.randn(C).to(DEVICE)
half = torch.randn(R, C).to(DEVICE).half()
order = torch.randperm(R).to(DEVICE)
weight = torch.randn(C, C).to(DEVICE).requires_grad_()

# timed
# element-wise
x + y
x * 2
x + row
x.exp()
x > y
torch.where(x > 0, x, y)
half * half
x.T.contiguous()
torch.zeros(R, C, device=DEVICE)
# reductions
x.abs().sum()
x.sum(0)
x.mean(1)
x.argmax(1)
x.std()
x.softmax(1)
x.cumsum(1)
# indexing
x[order]
x[x > 0]
x.sort(1).values
# products
x @ y.T
half @ half.T
weight.grad = None; (x @ weight).relu().mean().backward(); weight.grad
