# %% big-integers-at-the-edges-of-limbs
import math, random
random.seed(5)
def big():
    bits = random.choice([1, 30, 59, 60, 61, 63, 64, 65, 119, 120, 121, 180, 181, 300, 700])
    size = random.getrandbits(bits) if random.random() < 0.5 else (1 << bits) - random.randint(0, 2)
    return -size if random.random() < 0.3 else size
digests = [0] * 14
for turn in range(3000):
    a, b, count = big(), big() or 1, random.randint(0, 130)
    if turn % 4 == 0:
        a = a * b + random.choice([0, -1, 1, b - 1])
    results = [a + b, a - b, a * b, a // b, a % b, a & b, a | b, a ^ b, a << count, a >> count]
    results += [int(str(a)) + int(hex(b), 16), math.isqrt(abs(a)), int(float(b)), (a % 2**900 / b).as_integer_ratio()[0]]
    digests = [(digest * 31 + hash(result)) % 1000003 for digest, result in zip(digests, results)]
print(digests)
print(int("Zq1" * 9, 36), bin(-(2**64)), oct(2**61 + 5), hex(0), 10**54 // 10**18, 10**36 % 10**18)
# %% floats-to-so-many-digits
for size in (0.0, 0.5, 2.5, 0.125, 9.9999995, 999999.5, 1e-5 / 3, 1e-15, 9e-16, 123456.789, 1e15 - 1, 1e15, 1 / 3):
    specs = [".0f", ".2f", ".12f", ".22f", ".23f", ".0e", ".3e", ".15e", ".16e", "g", ".1g", ".12g", "#g", ".3", "#.3", ",.1%"]
    print([f"<{format(-size, spec)}>".replace(".", "_") for spec in specs])
# %% characters-of-wide-text-in-any-order
text = "a텐é서😀 b" * 9
print([text[i] for i in (0, 1, 2, 30, 31, 29, -1, -2, 5, 62, 3)], text[8:20], text[40:3:-7], text.find("서", 30))
for letter in "공부x":
    text += letter
    print(text[-1], text[33], text[34])
# %% cases-padding-and-translating
for text in ("", "it's a@b [x] 9z_Z", "-42", "+", "é 한x"):
    print([text.title(), text.capitalize(), text.swapcase(), text.casefold(), text.zfill(6), text.center(8, "한")])
    print(text * 0, text * 1, text * 3, text.count("a"), text.rfind(""), text.rfind("a@"), text.isascii())
print(repr("abab\0cc é\n\nab".translate({97: "b", 98: None, 32: "xy", 0: 65, 10: 0, 233: 101, 99: 233})))
# %% sorting-text-that-starts-alike
names = [f"layer_number_{end}" for end in ("10", "9", "", "\0", "9a", "é", "10.weight", "10.bias")]
print(ascii(sorted(names)), sorted([name[-1], -len(name)] for name in names[:3]), sorted(names + ["layer"])[0])
print(sorted([[2, 1], [], [1, 5], [1]]), sorted([(1, "b"), (1, "a"), (0, "z")]))
sorted([(1,), [1]])
# %% a-dict-as-a-queue
from collections import OrderedDict
queue = OrderedDict.fromkeys(range(6))
for step in range(14):
    if step % 5 < 4 and queue:
        queue.popitem(last=step % 5 == 3)
    else:
        queue[step] = queue[step + 20] = None
        queue.move_to_end(step + 20, last=False)
    print(list(queue), list(reversed(queue)))
# %% constants-that-are-folded
print(2**64 - 1, 1 << 70, 2**-1, (-2) ** 3, 3 * 4 + 5, {2**3, 2**4, 1}, 2 in [1, 2.0], 5 not in {1, 5}, 1 in [], {1} in {1})
def choices():
    return {1, 2, 3}
choices().add(4)
print(choices(), torch.tensor(2) in [1, 2], 1 in [1] in [[1]])
for bad in (lambda: 1 << -1, lambda: 0**-1, lambda: [] in {1, 2}):
    try:
        bad()
    except Exception as error:
        print(repr(error))
# %% fused-stores-and-tests
class Box:
    pass
class Empty:
    def __len__(self):
        return 0
def run(items, key, flag):
    box = Box()
    box.a = box.b = box.c = box.d = box.e = key
    box.a += 1
    items[key] += 2
    items[key] = items[key] * 2
    box.b, items[key], copy = items[key], box.a, flag
    del box.c
    return vars(box), items, "yes" if copy else "no", "abc"[key], "abc"[key:], list(items)[:key]
for _ in range(2):
    for items, flag in ([1, 2], None), ({1: 2}, []), ([1, 2], [0]), (torch.ones(2), Box()), ([1, 2], Empty()), ([0, 1], 0.0):
        print(run(items, 1, flag))
Box.__bool__ = lambda self: False
print(run([1, 2], -1, Box()), -7 // 2, -7 % 2, 7 // -2, (-(2**63)) // 3, (-(2**63)) % 3)
run((1, 2), 1, None)
# %% an-unset-local-in-a-fused-place
def store():
    box.x = 1
    box = None
def test():
    if flag:
        flag = None
def copy():
    other = value
    value = None
for function in store, test, copy:
    try:
        function()
    except UnboundLocalError as error:
        print(error)
# %% walking-a-list-backwards
import itertools
items = [1, 2, 3, 4]
backwards = reversed(items)
print(type(backwards).__name__, next(backwards), list(zip(reversed(items), "ab")), list(reversed([])))
del items[1:]
print(list(backwards), items.extend([5, 6, 7]), list(backwards), "".join(reversed("a텐c")))
print(list(itertools.permutations("abc", 2)), list(itertools.permutations("ab", 3)), list(itertools.islice(itertools.cycle("ab"), 5)))
# %% fields-of-named-tuples
from collections import namedtuple
Pair = namedtuple("Pair", "left right")
class Doubled(Pair):
    @property
    def left(self):
        return 2 * self[0]
print([pair.left for pair in [Pair(1, 2), Pair(3, 4), Doubled(5, 6), Doubled(7, 8), Pair(9, 0)]], Pair(1, 2) in [Pair(1, 3), (1, 2)])
print(max(1, 1.0), min(1.0, 1), max("b", "ab"), [1.5, float("nan"), 0.0].count(-0.0), dict({1: 2}, a=3), dict(source=1))
# %% one-instruction-meets-many-classes
class Plain:
    def __init__(self):
        self.size = 1
    def tell(self):
        return "plain"
class Wider(Plain):
    def __init__(self):
        self.first, self.size = 0, 2
class Computed(Plain):
    size = property(lambda self: 3, lambda self, size: print("setter", size))
class Watched(Plain):
    def __setattr__(self, name, value):
        super().__setattr__(name, 10 * value)
class Shared(Plain):
    size = 5
    tell = staticmethod(lambda: "static")
    def __init__(self):
        pass
hiding = Plain()
hiding.tell = lambda: "own"
things = [Plain(), Wider(), Computed(), Watched(), Shared(), hiding, Wider()]
def visit(thing):
    thing.size = thing.size + 1
    return thing.size, thing.tell(), getattr(thing, "size"), hasattr(thing, "first")
for turn in range(3):
    print([visit(thing) for thing in things])
    if turn == 1:
        Wider.size = property(lambda self: -1, lambda self, size: None)
        Plain.tell = lambda self: "changed"
# %% sets-that-outgrow-their-first-table
for count in 0, 3, 4, 5, 30:
    numbers = set(range(0, 8 * count, 8))
    kept = numbers.copy()
    kept &= {0, 8, 9}
    numbers &= set(range(200))
    print(numbers, kept, kept.add(1), kept, numbers.clear(), numbers.add(7), numbers)
print(sorted(set("mississippi")), set(""), sorted(set("a텐a")), set("aa") | set({"a": 1}))
# %% heaps-that-a-comparison-empties
import heapq
class Meddler:
    def __lt__(self, other):
        heap.clear()
        return True
heap = [Meddler()]
try:
    heapq.heappush(heap, Meddler())
except (IndexError, RuntimeError):
    print(heap)
# %% fields-without-options
print("{}{}|{}{{}}".format(1, "b", [2.5]), "%s%d%f%r|%05s|%05d" % (1, 2.9, 3, "d", "e", 6))
for attempt in lambda: "{0}{}".format(1), lambda: "{}{}".format(1), lambda: "{}".format_map({}), lambda: "%" % ():
    try:
        attempt()
    except (ValueError, IndexError) as error:
        print(error)
print(("ab" * 300 + "텐c" + "a" * 256).translate(str.maketrans("ab", "ba"))[590:610])
