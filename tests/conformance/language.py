# %% class-basics
class Point:
    """A point."""
    count = 0
    def __init__(self, x, y=0):
        self.x, self.y = x, y
        Point.count += 1
    def __repr__(self):
        return f"Point({self.x}, {self.y})"
p, q = Point(1), Point(2, y=3)
print(p, [q], str(p), Point.count, p.count, Point.__doc__, p.__doc__, Point.__name__, p.__class__, p.__dict__, vars(q))
p.count = 9
del p.x
print(p.count, Point.count, hasattr(p, "x"), getattr(p, "x", None), Point.__module__, Point.__bases__, Point.__init__.__qualname__)
# %% inheritance-and-super
class A:
    def __init__(self, n): self.n = n
    def who(self): return "A"
    @classmethod
    def make(cls): return cls(1)
    @staticmethod
    def twice(x): return 2 * x
class B(A):
    def __init__(self, n):
        super().__init__(n + 1)
    def who(self): return "B" + super(B, self).who() + "".join([super().who() for _ in range(1)])
    @classmethod
    def make(cls): return super().make()
class C(B): pass
c = C.make()
print(type(c), c.n, c.who(), A.who(c), c.twice(2), A.twice(3), isinstance(c, A), issubclass(A, C), C.__mro__)
print(isinstance(c, (int, (str, B))), isinstance(1, int | None), isinstance(A, type), isinstance(None, object))
# %% properties
class T:
    def __init__(self): self._v = 1
    @property
    def v(self): return self._v
    @v.setter
    def v(self, value): self._v = value * 2
    @v.deleter
    def v(self): print("deleted")
    @property
    def fixed(self): return 0
t = T()
t.v = 4
t.v += 1
del t.v
print(t.v, type(T.v))
t.fixed = 1
# %% operators
class V:
    def __init__(self, n): self.n = n
    def __repr__(self): return f"V({self.n})"
    def __add__(self, o): return V(self.n + o.n) if isinstance(o, V) else NotImplemented
    def __radd__(self, o): return V(self.n + o)
    def __imul__(self, k):
        self.n *= k
        return self
    def __matmul__(self, o): return "matmul"
    def __rpow__(self, o): return "rpow"
    def __neg__(self): return V(-self.n)
    def __abs__(self): return 7
    def __eq__(self, o): return isinstance(o, V) and self.n == o.n
    def __lt__(self, o): return self.n < o.n
    def __bool__(self): return self.n > 0
    def __float__(self): return 1.5
    def __index__(self): return self.n
v = w = V(1)
v *= 3
v += V(1)
print(v, w, 1 + v, sum([v, w]), v @ 1, 2 ** v, -v, abs(v), v == V(4), v != V(4), v > w, sorted([v, w]), bool(-v))
print(float(v), int(v), "abcdef"[v], list(range(w)))
for f in (lambda: v + 1, lambda: v <= w, lambda: hash(v), lambda: ~v, lambda: len(v), lambda: v[0], lambda: v(), lambda: f"{v:3}"):
    try: f()
    except TypeError as e: print(e)
# %% subclass-reflects-first
class A:
    def __add__(self, o): return "A.add"
    def __radd__(self, o): return "A.radd"
class B(A):
    def __radd__(self, o): return "B.radd"
class C(A): pass
print(A() + B(), A() + C(), B() + A(), [] + A(), A().__add__(1), (1).__add__(2), (1).__add__("a"), [1].__len__())
# %% container-protocol
class Squares:
    def __len__(self): return 3
    def __getitem__(self, i):
        if isinstance(i, int) and i >= 3: raise IndexError(i)
        return i * i if isinstance(i, int) else i
    def __setitem__(self, i, v): print("set", i, v)
    def __delitem__(self, i): print("del", i)
s = Squares()
s[1] += 1
del s[1:2]
print(list(s), 4 in s, 5 not in s, s[1:, ..., None], bool(s), [*s], list(reversed(s)))
# %% iterator-protocol
class Down:
    def __init__(self, n): self.n = n
    def __iter__(self): return self
    def __next__(self):
        if not self.n: raise StopIteration
        self.n -= 1
        return self.n
a, b = Down(2)
print(a, b, list(Down(3)), next(Down(0), "end"), 1 in Down(3))
next(Down(0))
# %% attribute-hooks
class Bag:
    def __getattr__(self, name):
        if name.startswith("x"): return name.upper()
        raise AttributeError(f"no {name}")
    def __setattr__(self, name, value):
        print("set", name)
        super().__setattr__(name, value + 1)
b = Bag()
b.a = 1
b.a = 2
object.__setattr__(b, "c", 0)
print(b.a, b.c, b.xy, hasattr(b, "q"), getattr(b, "q", 5))
b.q
# %% class-changes-are-seen
class A:
    def f(self): return 1
class B(A): pass
b = B()
def look(): return b.f()
print(look())
A.f = lambda self: 2
print(look())
B.f = lambda self: 3
print(look())
b.f = lambda: 4
print(look())
del b.f, B.f
A.__len__ = lambda self: 5
print(look(), len(b))
A.f = staticmethod(lambda: 6)
print(look())
def read(o): return o.v
b.v = 1
print(read(b), read(b))
A.v = property(lambda self: "property")
print(read(b))
# %% growing-strings
def grow():
    s, kept, seen = "가" * 2, [], {}
    for i in range(40):
        s += str(i)
        if i % 13 == 0: kept.append(s)
        seen[s + ""] = s in seen
        seen.clear()
        s += "é"
    s += s
    return s, len(s), kept, {s: 1}["".join(list(s))]
print(grow())
# %% class-scope
x = "global"
def make(n):
    class A:
        x = "class"
        y = x + str(n)
        z = [x for _ in range(1)]
        def f(self): return x, n, __class__.__name__
    return A
A = make(1)
print(A, A.y, A.z, A().f())
# %% private-names-and-new
class A:
    made = None
    def __new__(cls, *args):
        if cls.made is None: cls.made = super().__new__(cls)
        return cls.made
    def __init__(self, n): self.__n = n
    def n(self): return self.__n
print(A(1) is A(2), A(3).n(), A(4).__dict__, type("B", (A,), {"k": 1}).k)
A(5).__n
# %% bound-methods
class A:
    def __repr__(self): return "a"
    def f(self, x=1): "Doc."; return x
    def __call__(self, *a, **k): return a, k
a = A()
m = a.f
print(m, m(2), m == a.f, m.__self__, m.__name__, m.__doc__, type(m), a(1, k=2), callable(a), list(map(a.f, [1])), list.append, len)
# %% error-init-arguments
class A: pass
A(1)
# %% error-forgot-self
class A:
    def f(): pass
A().f()
# %% error-method-on-class
class A:
    def f(self): pass
A.f()
# %% error-wrong-self
str.upper(5)
# %% error-class-attribute
class A: pass
A.missing
# %% error-builtin-attributes
for code in (lambda: setattr([], "x", 1), lambda: setattr([], "append", 1), lambda: setattr(int, "x", 1), lambda: None.shape, lambda: setattr(object(), "x", 1)):
    try: code()
    except (AttributeError, TypeError) as e: print(repr(e))
# %% error-super-without-call
class A:
    def __init__(self): super.__init__()
try: A()
except TypeError: print("TypeError")
class B:
    def __init__(self): super().__init__(1)
B()
# %% argument-errors
def f(a, b=1, /, c=2, *, d, e=3): return a, b, c, d, e
def g(a, b, c): pass
calls = [lambda: f(1), lambda: f(1, 2, 3, 4), lambda: f(1, 2, 3, 4, d=1), lambda: f(a=1, d=1), lambda: f(1, 2, 3, c=1, d=1),
         lambda: f(1, d=1, z=2), lambda: g(), lambda: g(1), lambda: g(1, 2, 3, 4), lambda: g(*1), lambda: g(**1),
         lambda: g(a=1, **{"a": 2}), lambda: g(**{1: 2}), lambda: (lambda: 0)(1), lambda: 3(), lambda: [*3], lambda: {**3}]
for call in calls:
    try: call()
    except TypeError as e: print(e)
print(f(1, d=4), f(*(1, 2), *[3], **{"d": 0}, e=9), f.__defaults__)
# %% operator-errors
tries = [lambda: 1 + "a", lambda: [1] + (1,), lambda: (1,) + 1, lambda: "a" * 1.5, lambda: 1.5 * [1], lambda: None < 1, lambda: -"a",
         lambda: [1] @ [1], lambda: "a" ** 2, lambda: 1 in 2, lambda: None[0], lambda: len[0], lambda: int[0], lambda: {[]: 1}, lambda: [1] / 2]
for f in tries:
    try: f()
    except TypeError as e: print(e)
x = None
x += 1
# %% unpacking-errors
def tries():
    for value in ([1], 5, range(9), "ab", iter([1, 2, 3])):
        try:
            a, b = value
            print(a, b)
            a, *b, c, d = value
        except (TypeError, ValueError) as e: print(e)
tries()
[a, (b, *c)], *d, e = [1, (2,)], 3
print(a, b, c, d, e)
# %% generator-send-and-return
def inner():
    got = yield 1
    got = yield got * 2
    return got
def outer():
    result = yield from inner()
    yield from [result, "last"]
g = outer()
print(next(g), g.send(5), g.send("r"), next(g), next(g, None), type(g))
g = inner()
next(g); g.send(1)
try: g.send("value")
except StopIteration as stop: print(stop.value, stop.args)
inner().send(1)
# %% generator-throw-and-close
def guarded():
    try:
        while True:
            try: yield "ready"
            except KeyError as e: yield f"caught {e}"
    finally:
        print("closed")
def relay(): yield from guarded()
g = relay()
print(next(g), g.throw(KeyError("k")), next(g))
g.close()
print(list(g), guarded().close())
g.throw(ValueError("late"))
# %% generator-misuse
def again(): yield next(g)
g = again()
try: next(g)
except ValueError as e: print(e)
print(list(g))
def leaks(): yield next(iter([]))
list(leaks())
# %% generator-expression-scope
items = [1, 2]
g = (x * k for x in items for k in range(x))
items = [9]
print(list(g), [y := 1, y + 1], [last := n for n in range(3)], last, sum(z := n for n in range(4)), z)
def f():
    rows = [[lambda: (i, j) for j in range(2)] for i in range(2)]
    again = [[lambda: k for k in [n]][0] for n in range(2)]
    return [c() for row in rows for c in row], [c() for c in again]
print(f())
(x for x in 5)
# %% finally-and-jumps
def f():
    for i in range(4):
        try:
            try:
                if i == 0: continue
                if i == 2: break
            finally:
                print("inner", i)
        finally:
            print("outer", i)
    try: return "first"
    finally:
        for _ in range(2):
            try: return "second"
            finally: break
def g():
    for i in range(2):
        try: raise ValueError
        finally: continue
    try: 1 / 0
    finally: return "swallowed"
print(f(), g())
# %% handler-name-is-unbound
def f():
    for _ in range(2):
        try: raise KeyError
        except KeyError as e: break
    return e
try: f()
except UnboundLocalError as e: print(e)
print(e)
# %% exception-chains
def chain(how):
    try: 1 / 0
    except ZeroDivisionError as e:
        if how == "from": raise ValueError("v") from e
        if how == "none": raise ValueError("v") from None
        if how == "bare": raise
        [][0]
for how in ("from", "none", "bare", "implicit"):
    try: chain(how)
    except Exception as e: print(repr(e), repr(e.__cause__), repr(e.__context__), e.__suppress_context__)
try:
    try: raise KeyError(1)
    finally: raise IndexError(2)
except LookupError as e: print(repr(e.__context__))
raise
# %% exception-classes
class ShapeError(ValueError):
    def __init__(self, got, want=None):
        super().__init__(f"got {got}")
        self.want = want
class Quiet(Exception):
    def __str__(self): return "hush"
try: raise ShapeError((2, 3), want=1)
except ValueError as e: print(e, repr(e), e.args, e.want, type(e).__mro__)
print(Quiet(1, 2), repr(Quiet(1, 2)), Exception(), Exception(1, "a"), KeyError("k"), repr(KeyError()))
for bad in (lambda: (_ for _ in ()).throw(Quiet), lambda: exec_raise(5)):
    def exec_raise(x): raise x
    try: bad()
    except Exception as e: print(repr(e))
try:
    try: 1 / 0
    except 5: pass
except TypeError as e: print(e)
raise ShapeError("x")
# %% context-managers
class Scope:
    def __init__(self, name, swallow=False): self.name, self.swallow = name, swallow
    def __enter__(self):
        print("enter", self.name)
        return self.name, 1
    def __exit__(self, kind, error, traceback):
        print("exit", self.name, kind, error)
        return self.swallow
def f():
    for i in range(3):
        with Scope("a") as (name, _), Scope("b"):
            if i == 0: continue
            return name
print(f())
with (Scope("c", True) as c, Scope("d"),):
    raise KeyError("k")
with 5: pass
# %% scopes
def outer():
    a = 1
    def middle():
        def inner():
            nonlocal a
            a += 1
            return a, b
        return inner
    f = middle()
    try: f()
    except NameError as e: print(e)
    b = "late"
    del a
    a = 10
    return f(), sorted(locals())
def sets():
    global made
    made = 1
print(outer(), sets(), made, "made" in globals(), __name__)
del made
del made
# %% builtin-shadowing
def size(): return len("abc")
print(size())
len = lambda x: "mine"
print(size())
del len
print(size())
# %% decorators
def tag(label):
    def decorate(f):
        def wrapper(*args, **kwargs):
            wrapper.calls += 1
            return f"{label}{f(*args, **kwargs)}"
        wrapper.calls, wrapper.__name__ = 0, f.__name__
        return wrapper
    return decorate
@tag("a")
@tag("b")
def f(x): return x
@(lambda cls: cls.__name__)
class K: pass
print(f(1), f(x=2), f.calls, f.__name__, K)
# %% evaluation-order
def t(x):
    print(x, end=" ")
    return x
d = {t(1): t(2), **{t(3): t(4)}}
d[t(5)] = t(6)
d[t(5)] += t(7)
a = d[t(8)] = t(9)
t(0) and t("no") or t(10) < t(11) < t(0) < t("no")
i = 0
i, d[i] = 1, "after"
print(d, not t(0), t(1) if t([]) else t(2))
# %% numbers-at-the-edges
big = 9223372036854775807
print(big + 1, -big - 2, big * 2, -(-big - 1), (-big - 1) // -1, big / 3, big + 0.5, big == 2.0 ** 63, 2 ** 53 + 1 > 2.0 ** 53)
nan = float("nan")
print(nan < 1, nan >= nan, nan != nan, 7 // 2.0, True + 1.5, 1 / 3, 0 / -5, 0x_ff, 1e3, 1_0.0_1, 0o7, 00, 1if big else 2)
# %% string-forms
w = 6
print("a\
b", r"\"", '\101\x41\u0041\U00000041', "\d", rf"\n{w}", f"{w:{'>'}{w}}", f"{{{w}}}", f"{w!r:^5}|", f"""{
w
}""", f"{(lambda: 1)()}" "x" f"", f"{w, w}", f"{'é'!a}", f"{w:=4}", u"u", len("\0"))
# %% type-hints
from math import sqrt as root
def f(a: list[int], b: dict[str, tuple[int, ...]] = None) -> int | None: return root(4)
x: "anything"
print(f(1), list[int], dict[str, list[float]], int | str | None, list[int]("ab"))
def g(x: Tensor): pass
# %% soft-keywords
match = type = 1
match += 1
print(match, type)
# %% import-errors
try: from math import sqroot
except ImportError as e: print(type(e).__name__, e.name is not None)
try: import torch.nothing_here
except ModuleNotFoundError as e: print(e)
try: from . import a
except ImportError as e: print(e)
import math
math.sqr
# %% recursion-of-every-kind
class Loop:
    def __getattr__(self, name): return self.other
    def __repr__(self): return repr(self)
    def __call__(self): return self()
    def __eq__(self, other): return self == other
def gen(): yield from gen()
def key(x): return sorted([x, x], key=key)
loop = Loop()
for f in (lambda: loop.x, lambda: repr(loop), loop, lambda: loop == 1, lambda: next(gen()), lambda: key(1)):
    try: f()
    except RecursionError: print("RecursionError")
def depth(n): return 0 if n == 0 else 1 + depth(n - 1)
print(depth(900))
# %% system-exit
try: raise SystemExit(2)
except Exception: print("not here")
except BaseException as e: print(e.code)
