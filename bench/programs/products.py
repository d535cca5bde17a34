# M, K and N are sizes in the hundreds. B is a batch of a few dozen, and S a size under a hundred.
import torch.nn.functional as F
a = torch.randn(M, K)
b = torch.randn(K, N)
a_turned = torch.randn(K, M).t()
b_turned = torch.randn(N, K).t()
big_a = torch.randn(2 * M + 1, 2 * K + 1)
big_b = torch.randn(2 * K + 1, 2 * N + 1)
square = torch.randn(S, S)
mid = torch.randn(2 * S + 1, 2 * S + 1)
a64 = torch.randn(M, K, dtype=torch.float64)
b64 = torch.randn(K, N, dtype=torch.float64)
whole_a = torch.randint(0, 9, (M // 2, K // 2))
whole_b = torch.randint(0, 9, (K // 2, N // 2))
half = torch.randn(2 * S, 2 * S).half()
brain_a = torch.randn(M, K).bfloat16()
brain_b = torch.randn(K, N).bfloat16()
tall = torch.randn(200 * M, 13)
thin = torch.randn(13, 5)
wide = torch.randn(3 * M, 3 * K)
vector = torch.randn(3 * K)
left_vector = torch.randn(3 * M)
half_wide = wide.half()
half_vector = vector.half()
few_rows = torch.randn(7, 3 * M)
few_columns = torch.randn(3 * K, 10)
long = torch.randn(8 * M * K)
bias = torch.randn(N)
batch = torch.randn(B, S, S + 6)
other_batch = torch.randn(B, S + 6, S)
batch64 = torch.randn(B, S, S, dtype=torch.float64)
brain_batch = torch.randn(B, S, S).bfloat16()
big_batch = torch.randn(5, M // 2, K // 2)
small_batch = torch.randn(40 * B, 17, 17)
tiny_batch = torch.randn(1000 * B, 3, 3)
heads = torch.randn(B // 4, 4, 2 * S, 32)
vectors = torch.randn(40 * B, 17, 1)
round_sized = torch.randn(1024, 1024)
low_rank = torch.randn(3 * M, 4)
w = torch.randn(K, N, requires_grad=True)
system = torch.randn(M, M) + M * torch.eye(M)
# timed
# matmul
a @ b
a_turned @ b
a @ b_turned
big_a @ big_b
square @ square
mid @ mid
a64 @ b64
whole_a @ whole_b
half @ half
half_wide @ half_vector
brain_a @ brain_b
round_sized.T @ round_sized
low_rank @ low_rank.T
tall @ thin[:, 0]
tall @ thin
tall.T @ tall
wide @ vector
left_vector @ wide
few_rows @ wide
wide @ few_columns
long @ long
torch.addmm(bias, a, b)
F.linear(a, b_turned.T, bias)
w.grad = None; (a @ w).sum().backward(); w.grad
brain_a @ brain_a.T
brain_a @ brain_b[:, 0]
brain_a[:7] @ brain_b
a64.T @ a64
a64 @ b64[:, :3]
vector[:, None] @ left_vector[None]
a[:, ::2] @ b[::2]
# bmm
batch @ other_batch
batch @ batch.transpose(1, 2)
batch64 @ batch64
big_batch @ big_batch.mT
small_batch @ small_batch
small_batch @ vectors
vectors.mT @ small_batch
vectors.mT @ vectors
tiny_batch @ tiny_batch
other_batch @ square
heads @ heads.transpose(-1, -2)
torch.einsum("bij,bjk->bik", batch, other_batch)
brain_batch @ brain_batch
heads.transpose(1, 2) @ heads[0, 0].T
# solving
torch.linalg.inv(system)
torch.linalg.solve(system, a)
