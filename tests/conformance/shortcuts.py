# %% a-global-hides-a-builtin-midway
def size(items):
    return len(items)
for step in range(6):
    print(size("abc"))
    if step == 1:
        len = lambda items: "hidden"
    if step == 2:
        del len
    if step == 3:
        globals()["l" + "en"] = max
# %% one-place-reads-many-kinds-of-object
import math
class Plain:
    def __init__(self):
        self.shape = self.pi = "own"
class Computed:
    shape = pi = property(lambda self: "computed")
for _ in range(2):
    for thing in (torch.ones(2), torch.ones(3), Plain(), Plain(), Computed(), Computed(), np.ones(4), np.ones(5)):
        print(thing.shape)
    for thing in (math, math, Plain(), Plain(), torch, torch, Computed(), Computed(), np):
        print(thing.pi)
# %% a-property-is-replaced
class Box:
    @property
    def size(self):
        return "getter"
box = Box()
box.__dict__["size"] = "own"
for step in range(8):
    print(box.size)
    if step == 1:
        Box.size = property(lambda self, extra="default": extra)
    if step == 3:
        Box.size = 5
    if step == 5:
        Box.size = property(lambda self: (yield))
        break
print(type(box.size).__name__)
# %% accessors-raise-and-recurse
class Odd:
    @property
    def broken(self):
        return 1 // 0
    @property
    def endless(self):
        return self.endless
    def __getitem__(self, key):
        return key if key < 2 else self[key - 1] + self[key - 2]
class Wrong:
    def __getitem__(self):
        return 1
for _ in range(3):
    for read in (lambda: Odd().broken, lambda: Odd().endless, lambda: Odd()[10], lambda: Odd()[5000], lambda: Wrong()[0]):
        try:
            print(read())
        except Exception as error:
            print(type(error).__name__)
# %% numbers-at-the-edge-of-a-word
for a in (1, -1, 3, -(2 ** 63), 2 ** 62):
    print(-a, [(a << b, a >> b) for b in (0, 1, 62, 63, 64, 70)])
print([-x for x in (0.0, -0.0, True)])
import math
print([math.factorial(n) for n in (0, 1, 15, 16, 20, 21, 25)], math.perm(2 ** 31, 2), math.perm(2 ** 32 - 1, 2))
# %% strings-are-equal-by-their-text
texts = ["", "a", "ab", "a" + "b" * 1, "b" * 16, "b" * 15 + "c", "b" * 17, "".join(["b"] * 17), "é", "a\0"]
for a in texts:
    print([int(a == b) + 2 * int(a != b) for b in texts], a in {text + "": 1 for text in texts[::2]})
# %% sorting-beyond-the-first-word-of-a-key
nan, inf = float("nan"), float("inf")
for keys in (
    [0.0, -0.0, -inf, 1e-320, -1e-320, 0.0, inf, -2.5, -0.0],
    [3, -(2 ** 63), 2 ** 63 - 1, -1, 0],
    [2, 1.5, True, 2 ** 70, -1],
    [2.0, nan, 1.0, 0.5],
    ["prefixed-b", "prefixed-a", "prefixed", "é", "z", "", "a\0", "a"],
    [(1, "b"), (1, "a"), (0, "z"), (1,)],
    [(2, 1), (), (1.5, 0)],
):
    print(sorted(keys), sorted(keys, reverse=True))
    if nan not in keys:
        print(sorted(keys * 20)[::7])
# %% repeating-a-sequence-shares-its-items
row = [[], "a"] * 3
row[0].append(1)
print(row, (row[0],) * 0, [] * 5, (1, 2) * 2)
# %% tiny-copies-of-any-layout
for shape in ((3,), (1, 4), (4, 1), (3, 4)):
    source = torch.arange(torch.Size(shape).numel()).view(shape)
    for dtype in (torch.int64, torch.float16, torch.bool):
        target = torch.zeros(*shape, 2, dtype=dtype)
        target[..., 0].copy_(source)
        target[..., 1].copy_(source[-1:])
        print(target.tolist())
