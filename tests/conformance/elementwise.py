# %% unary-values-and-gradients
names = ("neg abs sign square sqrt rsqrt reciprocal floor ceil round trunc frac exp exp2 expm1 log log2 log10 "
         "log1p sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh sinc deg2rad rad2deg erf erfc "
         "erfinv sigmoid relu logit nan_to_num").split()
for name in names:
    x = torch.tensor([-1.5, -0.25, 0.0, 0.6, 2.5], dtype=torch.float64, requires_grad=True)
    y = getattr(torch, name)(x)
    (first,) = torch.autograd.grad(y.sum(), x, create_graph=True)
    second = torch.autograd.grad(first.sum(), x)[0] if first.requires_grad else None
    print(name, y, first.detach(), second)

# %% binary-values-and-gradients
names = ("add sub mul div remainder fmod pow maximum minimum fmax fmin atan2 hypot copysign logaddexp "
         "logaddexp2 xlogy clamp_min clamp_max").split()
for name in names:
    a = torch.tensor([-2.5, 0.0, 0.0, 2.0, 3.0], dtype=torch.float64, requires_grad=True)
    b = torch.tensor([2.0, 0.0, 1.5, 2.0, -0.75], dtype=torch.float64, requires_grad=True)
    y = getattr(torch, name)(a, b)
    y.sum().backward()
    print(name, y, a.grad, b.grad)

# %% three-operands
for f in (torch.lerp, torch.addcmul, torch.addcdiv, torch.clamp):
    xs = [torch.tensor(row, requires_grad=True) for row in ([0.0, 1, 5, 2], [1.0, 1, 2, 4], [2.0, 0.25, 3, 3])]
    y = f(*xs)
    y.sum().backward()
    print(y, [x.grad for x in xs])

# %% grad-fn-names-follow-the-form
x = torch.tensor([1.0, 2.0], requires_grad=True)
for y in (x ** 2, x ** x, 2 ** x, 2 - x, x - 2, 2 / x, x / 2, x % 2, x % x, 2 % x, x // 2, x.clamp(0, 1),
          x.clamp(min=x), x.clamp_min(0), x.lerp(x, 0.5), x.masked_fill(x > 1, 0), torch.where(x > 1, x, 0),
          x.div(2, rounding_mode="floor"), x.round(decimals=1), torch.xlogy(2, x), x.clone().lt_(1)):
    print(type(y.grad_fn).__name__, len(y.grad_fn.next_functions))

# %% only-what-a-gradient-needs-is-saved
def survives(f, spoil):
    x, c = torch.ones(2, requires_grad=True).clone(), torch.ones(2)
    y = f(x, c)
    loss = y.sum()
    with torch.no_grad():
        (x, c, y)[spoil].zero_()
    try:
        loss.backward()
    except RuntimeError:
        return False
    return True
for f in (torch.add, torch.mul, torch.div, torch.pow, lambda x, c: x.exp(), lambda x, c: x.sin(),
          lambda x, c: x.relu(), lambda x, c: c / x, lambda x, c: x.clone().mul_(c)):
    print([survives(f, spoil) for spoil in range(3)])

# %% promotion-by-rank
dtypes = [torch.bool, torch.uint8, torch.int8, torch.int64, torch.float16, torch.bfloat16, torch.float64]
for a in dtypes:
    x = torch.ones(2, dtype=a)
    print([(x * torch.ones(2, dtype=b)).dtype for b in dtypes])
    print([(x * torch.ones((), dtype=b)).dtype for b in dtypes], [(x * n).dtype for n in (True, 2, 2.5)])

# %% integer-arithmetic
for dtype in (torch.int8, torch.int32, torch.int64):
    a = torch.tensor([-7, 7, -7, 100, -128], dtype=dtype)
    b = torch.tensor([2, -2, -2, 3, 70], dtype=dtype)
    print(a // b, a % b, a.fmod(b), a.div(b, rounding_mode="trunc"), a * b, a ** b, a << b, a >> b, a.gcd(b))
big = torch.tensor([2 ** 62 + 1, -2 ** 62 - 1])
print(big // 3, big % 3, big.floor(), big == 2 ** 62)

# %% masks-stay-masks
m, n = torch.tensor([True, True, False]), torch.tensor([True, False, False])
print(m + n, (m + n).int(), m * n, ~m, m ^ n, m.square(), m ** False, torch.maximum(m, n))

# %% whole-results-print-as-whole
print(torch.log10(torch.tensor([10.0, 100, 1000])), torch.log2(torch.tensor([8.0, 1024])))
print(torch.tensor([1.0, 2, 3, 5, 10]).log().exp(), torch.tanh(torch.tensor([-10.0, 0, 10])))
print(torch.tensor([-2.0, 3]) ** 5, torch.tensor([-2.0, 3]) ** torch.tensor([3.0, 2]))

# %% special-values
x = torch.tensor([float("nan"), float("inf"), -float("inf"), -0.0, 1e-42, -3.0])
one = torch.ones(6)
print(x.exp(), x.log(), x.sign(), x.relu(), x.clamp(-1, 1), x.nan_to_num(), x ** (one / 2), x % 2, x // 0)
print(x.maximum(one), x.fmax(one), x.signbit(), x.isclose(x), x.isclose(x, equal_nan=True), x.logaddexp(x))

# %% strides-of-results
t, c = torch.ones(3, 2).t(), torch.ones(2, 3)
p = torch.ones(2, 3, 4).permute(2, 0, 1)
for y in (t + 1, t + c, c + t, torch.ones(3) + t, t[:, ::2].exp(), p * torch.ones(3), p > 0,
          t.masked_fill(t > 0, 0), torch.where(t > 0, t, c), torch.ones(3).expand(2, 3).neg()):
    print(y.stride())

# %% refusals
i, f, m = torch.tensor([1, 2]), torch.tensor([1.0, 2.0]), torch.tensor([True, False])
square = torch.ones(2, 2)
for attempt in (
    lambda: -m, lambda: m - m, lambda: 1 - m, lambda: m.abs(), lambda: m.floor(), lambda: f & f, lambda: ~f,
    lambda: i // 0, lambda: i % torch.tensor([1, 0]), lambda: i ** -1, lambda: i.add(i, alpha=0.5),
    lambda: i.div_(2), lambda: i.sqrt_(), lambda: i.clamp_(0.5), lambda: f.clamp(), lambda: f.add_(square),
    lambda: torch.where(i, f, f), lambda: f.masked_fill(i, 0), lambda: i.byte().masked_fill(m, 300),
    lambda: f.allclose(i), lambda: f.expand(2, 2).add_(1), lambda: square.add_(square.t()),
    lambda: f.lerp(i, 0.5), lambda: f.div(2, rounding_mode="up"), lambda: f + torch.ones(3),
):
    try:
        print(attempt())
    except Exception as error:
        print(type(error).__name__, error)

# %% older-and-rarer-overloads
x = torch.tensor([1.0, 2.0])
print(x.clone().add_(-0.5, x), torch.sub(x, 2, x), x.addcmul(2, x, x), torch.rsub(x, 1, 2))
print(torch.add(1, 2), torch.pow(2, x), torch.remainder(5, x), torch.divide(x, 2, rounding_mode="floor"))
try:
    torch.pow(2, 3)
except TypeError:
    print("pow needs a tensor")
