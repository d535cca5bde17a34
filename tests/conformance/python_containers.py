# %% list-errors
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
show(lambda: [].pop(), lambda: [1].pop(5), lambda: [1].index(2), lambda: (1,).index(2), lambda: [1].remove(2))
show(lambda: [1]["0"], lambda: (1,)[1], lambda: [1][0, 0], lambda: [1][10 ** 30], lambda: [1] + (2,))
show(lambda: [1] * 1.5, lambda: [1] < (1,), lambda: list(1), lambda: [1].append(), lambda: [1].extend(1))
# %% list-slices
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
a = list(range(8))
show(lambda: a.__setitem__(slice(None, None, 2), [0]), lambda: a.__setitem__(slice(1, 2), 5))
show(lambda: a.__setitem__(9, 0))
del a[::-3]
a[1:1] = a
a[5:2] = "x"
a *= 2
a.extend(a[:2])
a.insert(-100, None)
show(lambda: a, lambda: a.index(2, 3), lambda: slice(-2, None, -1).indices(5))
show(lambda: slice(1, 2) == slice(1, 2))
# %% recursive-reprs
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
a = [1]; d = {"a": a}; t = (a,); a += [a, d, t]
show(lambda: a, lambda: d, lambda: t, lambda: a == a)
# %% deep-nesting
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
a = b = ()
for _ in range(20000): a, b = (a,), (b,)
show(lambda: a == b, lambda: len(repr(a)))
# %% sorting
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
nan = float("nan")
numbers = [n * 37 % 101 for n in range(300)]
show(lambda: sorted([3, nan, 1, 2, nan, 0]), lambda: sorted([1, "a"]))
show(lambda: sorted([(1, "b"), (1, "a"), (0, "z")]), lambda: sorted([2, 1.5, True, 2 ** 70]))
show(lambda: sorted("가a나B", reverse=True))
show(lambda: sorted(range(300), key=numbers.__getitem__)[::17])
show(lambda: sorted(range(300), key=numbers.__getitem__, reverse=True)[::17])
show(lambda: numbers.sort(key=lambda n: numbers.append(n) or n))
# %% comparison-that-empties-the-list
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
class Wiper:
    def __eq__(self, other):
        items.clear()
        return False
items = [Wiper(), Wiper(), 1]
show(lambda: 1 in items, lambda: items)
# %% min-and-max
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
show(lambda: min(3, 1.0, 2), lambda: max("a", "b"), lambda: max(1, 1.0), lambda: max([], default=None))
show(lambda: min([(1, 2), (1, 1)]), lambda: max([]), lambda: max(1), lambda: max(), lambda: max(1, "a"))
show(lambda: max(1, 2, default=0))
# %% dict-growth-and-removal
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
d = {n: n for n in range(1000)}
for n in range(990): del d[n]
for n in range(100): d[-1] = n; d.popitem()
d[0] = "back"
show(lambda: d, lambda: list(reversed(d))[:2], lambda: d == dict(reversed(d.items())), lambda: d.pop(5))
show(lambda: {}.popitem(), lambda: {[]: 1}, lambda: d[(1, 2)])
# %% dict-construction
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
show(lambda: dict([(1, 2), "ab"], c=3), lambda: dict.fromkeys("ab", 0), lambda: dict([1]))
show(lambda: dict([(1, 2, 3)]), lambda: dict(1), lambda: {1: 2} | [], lambda: {1: 2} < {})
# %% dict-views
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
d = {1: "a", 2: "b"}
keys = d.keys()
d[3] = "c"
show(lambda: keys, lambda: len(keys), lambda: keys & [1, 9], lambda: {0} | keys, lambda: keys == {1, 2, 3})
show(lambda: (1, "a") in d.items(), lambda: "c" in d.values(), lambda: keys[0], lambda: keys.isdisjoint([7]))
show(lambda: [d.pop(k) for k in d])
# %% set-order
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
a, b = set([100, 8, 16, 3, -1, 2 ** 40, 33]), set(range(0, 60, 4))
show(lambda: a, lambda: b, lambda: a | b, lambda: a & b, lambda: b - a, lambda: a ^ b, lambda: b.copy())
show(lambda: set([0.5, 2.0, 1e9]), lambda: set([(1, 2), (2, 1), (0, 0)]), lambda: [a.pop() for _ in range(3)])
show(lambda: a.union([7], [900]))
# %% set-methods
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
s = {1, 2}
show(lambda: s.issubset(range(3)), lambda: s >= {1}, lambda: s < s, lambda: s == frozenset(s))
show(lambda: s in {frozenset(s)}, lambda: frozenset(s) | {3}, lambda: frozenset(), lambda: s.update([3], [4]))
show(lambda: s.intersection_update([2, 3]), lambda: s)
show(lambda: s.remove(9), lambda: set().pop(), lambda: s | [1], lambda: s[0], lambda: s.add([]))
show(lambda: [s.add(n + 10) for n in s])
# %% ranges
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
show(lambda: range(0) == range(5, 2), lambda: range(10)[::-3], lambda: 7 in range(1, 10, 3))
show(lambda: -1 in range(5), lambda: 2.0 in range(3), lambda: range(10, 0, -2).index(4))
show(lambda: len(range(10 ** 18)), lambda: bool(range(0)))
show(lambda: range(1.0), lambda: range(1, 2, 0), lambda: range(), lambda: range(3)[3])
show(lambda: range(3).index(5), lambda: range(stop=3))
# %% iterators
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
show(lambda: list(zip([1], [2, 3], strict=True)), lambda: list(zip([1, 2], [2], strict=True)))
show(lambda: list(zip()), lambda: zip(1), lambda: next(iter([])), lambda: next([]), lambda: reversed({1}))
show(lambda: map(len), lambda: enumerate("a", 1.5))
show(lambda: list(iter([1, 2, 3].pop, 1)), lambda: list(enumerate("ab", 2 ** 63 - 1)), lambda: type(zip()))
show(lambda: type(iter({})), lambda: len(map(len, [])))
# %% attribute-builtins
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
class Box: pass
box = Box()
show(lambda: setattr(box, "a", 1), lambda: getattr(box, "a"), lambda: delattr(box, "a"))
show(lambda: hasattr(box, "a"), lambda: getattr(box, "a", 2), lambda: getattr(box, 1), lambda: callable(Box))
show(lambda: id(box) == id(box) != id(Box))
