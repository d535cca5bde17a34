# %% exponent-form
print(np.array([1e-5, 1.5], "f4"), np.array([1e100, -1.25]), np.array([1e6, 2], "f4"), np.array([np.nan, 1e-9]))
print(repr(np.float32(1e7)), np.float16(2**-6), repr(np.array(1e20)), np.array(2.0), f"{np.float32(0.1)}")
# %% print-options
np.set_printoptions(precision=2, suppress=True, linewidth=30, threshold=10, edgeitems=2)
print(np.array([1e-7, 1.23456, 300]), repr(np.arange(60, dtype="i4").reshape(2, 5, 6)), sep="\n")
# %% promotion
u, h = np.ones(1, "uint8"), np.ones(1, "float32")
results = u + 1, u + 1.5, u + np.int16(1), u + h, h * np.float64(2), h + [1], u / u, np.sqrt(u), u > 300
print([str(r.dtype) for r in results], np.arange(3) // 0, np.array([-7, 7]) % 3, divmod(np.int64(7), 2))
# %% scalars-stand-for-numbers
n = np.arange(4)[2]
print([0] * n, "ab" * n, [5, 6, 7][n], {2: "two"}[n], round(np.float64(2.5)), isinstance(n / 4, float), torch.zeros(n))
# %% advanced-indexing
a = np.arange(24).reshape(2, 3, 4)
print(a[0, :, [1, 2]], a[:, [0, 2], [1, 3]], a[[[1], [0]], ::-2, 0], a[True].shape, a[..., []].shape, sep="\n")
a[a > 20] = 2.7
a[0, ::-1] = a[0]
print(a)
# %% views-and-bases
a = np.arange(6.0)
v = a.reshape(2, 3).T[::-1]
print(v.base is a, v.strides, v.flags.c_contiguous, np.shares_memory(a[::2], a[1::2]), np.flip(a).base is a)
print(v.flatten().base, torch.ones(1).numpy().flags.owndata, v.sum(1), v @ v.T, np.sort(v, 0), np.rot90(v))
# %% reductions
a = np.array([[3, 1, 2], [9, 9, 4]])
print(a.std(), a.var(1, ddof=1), a.prod((0, 1)), np.median(a, 0), np.percentile(a, [25, 90]), a.cumsum(), a.argmax(1))
print(np.unique(a, return_index=True, return_counts=True), np.unravel_index(a.argmin(), a.shape), np.where(a > 3))
print(np.array([0.1, 0.2, 0.3]).sum() == 0.6, np.nanmean([1, np.nan, 2]), np.average(a, 1, [1, 2, 3]))
# %% joining
a, b = np.arange(3), np.ones(3, "float32")
print(np.vstack([a, b]), np.column_stack([a, a]), np.append(a, 7), np.array_split(a, 2), np.delete(a, 1), np.tile(a, 2))
# %% linear-algebra
m = np.array([[2, 1], [1, 3]])
print(np.linalg.inv(m), np.linalg.det(m).round(6), np.linalg.solve(m, [1, 2]), np.linalg.norm(m, axis=0), m.dot([1, 2]))
# %% seeded-streams
np.random.seed(7)
r = np.random
print(r.permutation(6), r.choice(9, 3, replace=False), r.choice(4, 3, False, [0.7, 0.1, 0.1, 0.1]), r.normal([0, 9], 2))
items = list("abcd")
r.shuffle(items)
print(items, r.randint(0, 200, 5, np.uint8), r.randint(10**12), r.RandomState(1).rand(2))
# %% arrays-with-tensors
t, a = torch.ones(2), np.array([1.0, 2.0])
print(t - a, a / t, a == t, np.float64(2) * t, np.sqrt(t), np.isnan(t), np.reshape(t, (2, 1)), np.sort(t), np.array([t, t]))
# %% errors
a, w = np.arange(6).reshape(2, 3), torch.ones(3, requires_grad=True)
for attempt in (
    lambda: np.array([[1, 2], [3]]),
    lambda: np.array([300], dtype=np.uint8),
    lambda: np.zeros(2, 3),
    lambda: np.zeros(2, dtype=torch.float32),
    lambda: a.sum(2),
    lambda: a.sum(dim=0),
    lambda: a.reshape(4, -1),
    lambda: a[0, 5],
    lambda: a[0, 0, 0],
    lambda: a[[True, False, True]],
    lambda: a @ a,
    lambda: a.dot(a),
    lambda: bool(a),
    lambda: a**-1,
    lambda: np.add(a, 0.5, out=a),
    lambda: np.concatenate([a, a.T]),
    lambda: np.broadcast_to(a, (2, 2, 3)).fill(0),
    lambda: np.linalg.inv(np.zeros((2, 2))),
    lambda: a - w,
    lambda: w + a,
    lambda: np.sin(w),
):
    try:
        attempt()
    except Exception as error:
        print(type(error).__name__, error)
# %% error-axis
np.ones(3).mean(axis=1)
# %% error-in-place-cast
a = np.arange(3)
a /= 2
