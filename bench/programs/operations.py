# Each statement after `# timed` is timed on tiny, mid and large tensors. R and C are the sizes.
# It gets those of the givens that it names.
import torch.nn.functional as F
N = R * C
x = torch.randn(R, C)
y = torch.randn(R, C)
positive = torch.rand(R, C) + 0.5
turned = torch.randn(C, R).t()
strided = torch.randn(R, 2 * C)[:, ::2]
row = torch.randn(C)
column = torch.randn(R, 1)
flat = torch.randn(N)
narrow = torch.randn(N // 3, 3)
cube = torch.randn(3, R, C // 3 + 1)
images = torch.rand(R // 32 + 1, 3, 11, C)
channel = torch.rand(3, 1, 1)
x64 = torch.randn(R, C, dtype=torch.float64)
y64 = torch.randn(R, C, dtype=torch.float64)
half = torch.randn(R, C).half()
other_half = torch.randn(R, C).half()
brain = torch.randn(R, C).bfloat16()
whole = torch.randint(0, 1000, (R, C))
whole32 = torch.randint(0, 1000, (R, C), dtype=torch.int32)
octets = torch.randint(0, 256, (R, C), dtype=torch.uint8)
mask = torch.rand(R, C) < 0.5
other_mask = torch.rand(R, C) < 0.5
row_mask = torch.rand(R) < 0.5
rows = torch.randint(0, R, (R,))
columns = torch.randint(0, C, (C,))
picks = torch.randint(0, C, (R, C))
places = torch.randint(0, N, (N,))
labels = torch.randint(0, C, (R,))
edges = torch.linspace(-3, 3, C)
w = torch.randn(R, C, requires_grad=True)
bias = torch.randn(C, requires_grad=True)
# timed
# creation
torch.zeros(R, C)
torch.ones(R, C, dtype=torch.int64)
torch.full((R, C), 2.5)
torch.arange(N)
torch.arange(0, N, 1.0)
torch.linspace(0, 1, N)
torch.eye(R, C)
torch.zeros_like(x)
torch.rand(R, C)
torch.randn(R, C)
torch.randn(R, C, dtype=torch.float64)
torch.randint(0, 10, (R, C))
torch.randperm(N)
torch.bernoulli(positive - 0.5)
torch.multinomial(positive, 1)
# arithmetic
x + y
x * y
x / positive
x * 2.5
1 - x
-x
x + row
x - column
column * row
x + turned
strided * y
narrow + narrow[0]
narrow / narrow[:, :1]
(images - channel) / channel
x[:, ::2] + 1
turned * turned
x.add_(y)
x.mul_(-1)
torch.add(x, y, alpha=2)
x * y + x
x64 + y64
x + x64
half * other_half
brain + brain
whole + whole
whole * 3
whole // 7
whole % 7
whole / 2
whole32 + whole32
octets + octets
x * mask
x ** 2
positive ** 1.5
positive ** y
x % 2
torch.maximum(x, y)
torch.lerp(x, y, 0.3)
torch.addcmul(x, x, y)
# functions
x.abs()
positive.sqrt()
positive.rsqrt()
x.exp()
x64.exp()
positive.log()
positive.log1p()
x.sin()
x.cos()
x.tanh()
x64.tanh()
x.sigmoid()
x.erf()
torch.atan2(x, y)
x64.abs().log()
x64.sigmoid()
x.reciprocal()
x ** 3
brain.exp()
x.floor()
x.round()
x.sign()
x.clamp(-1, 1)
x.relu()
F.gelu(x)
F.silu(x)
F.leaky_relu(x)
F.softplus(x)
F.dropout(x, 0.5)
x.softmax(1)
x.softmax(0)
narrow.softmax(1)
x.log_softmax(1)
F.normalize(x, dim=1)
F.layer_norm(x, (C,))
x64.softmax(1)
F.cosine_similarity(x, y)
F.binary_cross_entropy_with_logits(x, positive - 0.5)
F.mse_loss(x, y)
F.cross_entropy(x, labels)
F.one_hot(labels, C)
# logic
x > 0
x < y
whole == 3
mask & other_mask
~mask
x.isnan()
torch.where(mask, x, y)
torch.where(x > 0, x, 0.0)
x.masked_fill(mask, 0)
torch.isclose(x, y)
torch.allclose(x, x)
torch.equal(x, x.clone())
# copies
x.clone()
turned.contiguous()
strided.contiguous()
cube.permute(1, 2, 0).contiguous()
images.permute(0, 2, 3, 1).contiguous()
images.transpose(1, 2).reshape(-1)
octets.t().contiguous()
x64.t().contiguous()
x.copy_(y)
x.fill_(1)
x.double()
x.half()
half.float()
x.long()
whole.float()
octets.float() / 255
torch.cat([x, y])
torch.cat([x, y], 1)
torch.stack([x, y])
torch.stack([x, y], 2)
x.repeat(2, 1)
row.expand(R, C).contiguous()
x.repeat_interleave(2, 1)
x.flip(0)
x.flip(1)
x.roll(1, 0)
x.roll(1, 1)
x.tril()
F.pad(x, (1, 1, 1, 1))
# reductions
x.sum()
x.sum(0)
x.sum(1)
turned.sum(1)
strided.sum()
x[:, 1:].sum()
x[::2].sum(0)
x[:, 1:].mean(1)
narrow.sum(0)
narrow.sum(1)
cube.sum((0, 2))
images.mean((2, 3))
images.mean(1)
images.std((0, 2, 3))
x64.sum()
x64.std()
x64.cumsum(1)
whole32.sum(1)
octets.sum()
brain.mean(1)
whole.sum(0)
x.amin(0)
x.abs().sum()
torch.aminmax(x)
half.sum()
whole.sum()
mask.sum()
x.mean()
x.mean(0)
x.std()
x.var(1)
x.std(0)
x.prod(1)
x.max()
x.max(1)
x.min(0)
x.amax(1)
x.argmax()
x.argmax(1)
narrow.argmax(1)
whole.max()
x.norm()
x.norm(dim=1)
x.logsumexp(1)
mask.any(1)
mask.all()
x.count_nonzero()
flat.cumsum(0)
x.cumsum(0)
x.cumsum(1)
whole.cumsum(1)
x.cummax(1)
x.diff()
# ordering
flat.sort()
x.sort(1)
x.sort(0)
whole.argsort(dim=1, stable=True)
x.topk(3, 1)
flat.topk(3)
x.median()
x.median(1)
x.kthvalue(2, 1)
whole.unique()
whole.flatten().bincount()
x.histc(10)
torch.bucketize(x, edges)
# indexing
x[rows]
x[:, columns]
flat[places]
x[mask]
x[row_mask]
x[torch.arange(R), labels]
x.index_select(0, rows)
x.index_select(1, columns)
x.gather(1, picks)
x.take(places)
x.masked_select(mask)
mask.nonzero()
x[mask] = 0
x[rows] = 1
x[:, 1:] = y[:, 1:]
x.scatter(1, picks, 1.0)
x.scatter_add(1, picks, y)
x.index_add(0, rows, y)
x.index_add(1, columns, y)
F.embedding(rows, x)
# backward
w.grad = None; w.sum().backward(); w.grad
w.grad = None; (w * x).sum().backward(); w.grad
w.grad = None; (w ** 2).mean().backward(); w.grad
w.grad = None; (w / positive).sum().backward(); w.grad
bias.grad = None; (x + bias).relu().sum().backward(); bias.grad
w.grad = None; w.tanh().backward(y); w.grad
w.grad = None; w.sigmoid().backward(y); w.grad
w.grad = None; w.exp().backward(y); w.grad
w.grad = None; F.gelu(w).backward(y); w.grad
w.grad = None; w.softmax(1).backward(y); w.grad
w.grad = None; F.layer_norm(w, (C,)).backward(y); w.grad
w.grad = None; F.cross_entropy(w, labels).backward(); w.grad
w.grad = None; F.mse_loss(w, y).backward(); w.grad
w.grad = None; w.std().backward(); w.grad
w.grad = None; w.norm().backward(); w.grad
w.grad = None; w.max(1).values.sum().backward(); w.grad
w.grad = None; w.cumsum(1).backward(y); w.grad
w.grad = None; w[rows].backward(y); w.grad
w.grad = None; w[1:, 1:].sum().backward(); w.grad
w.grad = None; w.gather(1, picks).backward(y); w.grad
w.grad = None; torch.where(mask, w, y).sum().backward(); w.grad
w.grad = None; torch.cat([w, w]).t().sum().backward(); w.grad
