# %% activations-twice-differentiated
import torch.nn as nn
layers = [nn.ReLU(), nn.ReLU6(), nn.LeakyReLU(0.2), nn.ELU(0.5), nn.CELU(2.0), nn.SELU(), nn.GELU(), nn.GELU("tanh"),
          nn.SiLU(), nn.Mish(), nn.Softplus(2, 5), nn.Softsign(), nn.Sigmoid(), nn.LogSigmoid(), nn.Tanh(), nn.Tanhshrink(),
          nn.Hardtanh(-2, 1), nn.Hardswish(), nn.Threshold(0.1, 3), nn.Softmax(0), nn.LogSoftmax(-1), nn.Softmin(0)]
for layer in layers:
    x = torch.tensor([-3.5, -0.7, 0.3, 1.9, 6.5], dtype=torch.float64, requires_grad=True)
    y = layer(x)
    (g,) = torch.autograd.grad((y * y).sum(), x, create_graph=True)
    print(layer, y, g.detach(), torch.autograd.grad(g @ x.detach(), x)[0], sep="\n")
# %% activations-in-place
import torch.nn as nn
for kind in nn.ReLU, nn.ReLU6, nn.LeakyReLU, nn.ELU, nn.CELU, nn.SELU, nn.SiLU, nn.Hardtanh, nn.Hardsigmoid:
    w = torch.tensor([-1.5, 0.5], requires_grad=True)
    x, layer = w * 1, kind(inplace=True)
    print(layer, layer(x) is x, x, torch.autograd.grad(x.sum(), w))
print(nn.Threshold(0, 2, True)(w * 1))
# %% pointwise-losses
import torch.nn as nn
torch.manual_seed(0)
w = torch.tensor([0.5, 2.0, 1.5], dtype=torch.float64)
for reduction in "mean", "sum", "none":
    for kind, options in [(nn.MSELoss, {}), (nn.L1Loss, {}), (nn.SmoothL1Loss, {"beta": 0.3}), (nn.SmoothL1Loss, {"beta": 0}),
                          (nn.HuberLoss, {"delta": 0.3}), (nn.BCELoss, {}), (nn.BCELoss, {"weight": w}), (nn.BCEWithLogitsLoss, {}),
                          (nn.BCEWithLogitsLoss, {"weight": w, "pos_weight": w + 1}), (nn.KLDivLoss, {}), (nn.KLDivLoss, {"log_target": True})]:
        x, t = (torch.rand(2, 3, dtype=torch.float64, requires_grad=True) for _ in "xt")
        loss = kind(reduction=reduction, **options)(x, t)
        first = torch.autograd.grad((loss ** 2).sum(), (x, t), create_graph=True)
        second = torch.autograd.grad(sum((g ** 2).sum() for g in first), (x, t))
        print(kind.__name__, loss, *[f"{(g * w).sum():.6g}" for g in first + second])
# %% weighted-and-broadcast-distances
import torch.nn.functional as F
x, t = torch.tensor([1.0, 4.0], requires_grad=True), torch.tensor([0.5, 1.0])
for f in F.mse_loss, F.l1_loss, F.huber_loss:
    print(f(x, t, weight=t), f(x, t, weight=t, reduction="none"), f(x, t[:, None]), f(x[:0], t[:0]), f(x[0], t[0]))
print(F.mse_loss(x, t, size_average=False), F.kl_div(x, t, reduction="batchmean"), F.mse_loss(x, t.long()), F.mse_loss(x, t.double()))
p = torch.tensor([0.0, 1.0, 0.0], requires_grad=True)
loss = F.binary_cross_entropy(p, torch.tensor([1.0, 1.0, 0.0]), reduction="none")
print(loss, torch.autograd.grad(loss.sum(), p))
# %% class-losses
import torch.nn.functional as F
torch.manual_seed(1)
w = torch.tensor([0.5, 2.0, 1.5], dtype=torch.float64)
for shape in (3,), (4, 3), (2, 3, 2), (2, 3, 1, 2):
    for reduction in "mean", "sum", "none":
        for options in {}, {"weight": w, "ignore_index": 1}, {"label_smoothing": 0.2, "ignore_index": 2}, {"weight": w, "label_smoothing": 0.1}:
            x = torch.rand(shape, dtype=torch.float64, requires_grad=True)
            targets = [torch.randint(3, shape[:1] + shape[2:] if len(shape) > 1 else ())]
            for t in targets + [torch.rand_like(x)] * ("ignore_index" not in options):
                loss = F.cross_entropy(x, t, reduction=reduction, **options)
                (g,) = torch.autograd.grad((loss ** 2).sum(), x, create_graph=True)
                (h,) = torch.autograd.grad((g ** 2).sum(), x)
                print(tuple(loss.shape), loss.grad_fn.name(), f"{loss.sum():.6f} {(g * x).sum():.6f} {(h * x).sum():.6f}")
# %% every-target-ignored
x = torch.ones(2, 3, requires_grad=True)
loss = torch.nn.NLLLoss()(x, torch.tensor([-100, -100]))
print(loss, torch.autograd.grad(loss, x), torch.nn.CrossEntropyLoss()(x[:0], torch.tensor([], dtype=torch.long)))
# %% normalisation
import torch.nn as nn
torch.manual_seed(2)
for layer, shape in [(nn.LayerNorm(3), (2, 3)), (nn.LayerNorm((2, 3), bias=False), (2, 2, 3)), (nn.BatchNorm1d(3), (4, 3)),
                     (nn.BatchNorm1d(2, momentum=None), (2, 2, 3)), (nn.BatchNorm2d(2, affine=False, track_running_stats=False), (2, 2, 1, 2))]:
    for p in layer.double().parameters():
        nn.init.uniform_(p)
    for training in True, True, False:
        x = torch.rand(shape, dtype=torch.float64, requires_grad=True)
        y, inputs = layer.train(training)(x), [x, *layer.parameters()]
        first = torch.autograd.grad((y ** 3).sum(), inputs, create_graph=True)
        second = torch.autograd.grad(sum((g ** 2).sum() for g in first), inputs)
        print(y.grad_fn.name(), *[f"{g.abs().sum():.6g}" for g in (y,) + first + second])
    print(layer, layer.state_dict())
# %% other-functions
import torch.nn.functional as F
torch.manual_seed(3)
x = torch.tensor([[3.0, 4.0], [0.0, 0.0]], requires_grad=True)
print(F.normalize(x), F.normalize(x, 1, 0), F.cosine_similarity(x, x[0]), F.pad(x, (1, 0), value=7), F.softmax(x), sep="\n")
print(F.dropout(x + 1, 0.3), F.dropout(torch.ones(3, 5).T), F.dropout(x, 1.0), F.dropout(x, training=False) is x, sep="\n")
print(F.one_hot(torch.tensor([[1], [2]])), F.one_hot(torch.tensor(1), 3), x.softmax(-1), torch.log_softmax(x, 0, torch.float64), sep="\n")
for input in x[0], x[None], x.expand(3, 2, 2):
    print(F.linear(input, x, x[0]).grad_fn.name(), F.linear(input, x).shape)
# %% refusals
import torch.nn as nn, torch.nn.functional as F
def z(*shape): return torch.zeros(shape, requires_grad=True)
def L(*shape): return torch.zeros(shape, dtype=torch.long)
def Z(*shape): return torch.zeros(shape)
ce, bce, logits = F.cross_entropy, F.binary_cross_entropy, F.binary_cross_entropy_with_logits
for attempt in [
    lambda: ce(z(2, 3), L(3)), lambda: ce(z(2, 3), Z(2)), lambda: ce(z(2, 3), L(2).int()), lambda: ce(z(2, 3), L(2, 1)),
    lambda: ce(z(2, 3), L(2, 3)), lambda: ce(z(1, 3), L()), lambda: ce(z(3), L(2)), lambda: ce(z(), Z()), lambda: F.nll_loss(z(), L()),
    lambda: ce(z(2, 3), L(2), Z(2)), lambda: ce(z(2, 3), L(2), Z(3).double()), lambda: ce(z(2, 3), L(2), z(3)),
    lambda: ce(z(2, 3), Z(2, 3), Z(2)), lambda: ce(z(2, 0), L(2)), lambda: ce(z(2, 3), Z(2, 3), ignore_index=1),
    lambda: ce(z(2, 3), L(2), label_smoothing=1.1), lambda: ce(z(2, 3), L(2), reduction="avg"), lambda: ce(z(2, 3, 4), L(2, 3)),
    lambda: ce(z(2, 3, 4, 5), L(2, 4)), lambda: ce(z(2, 3, 4, 5), L(2, 4, 4)), lambda: ce(z(2, 3), L(2) - 1), lambda: ce(z(2, 3), [0, 1]),
    lambda: F.nll_loss(L(2, 3), L(2)), lambda: F.mse_loss(z(2), [0, 1]), lambda: F.mse_loss(z(2), np.ones(2)), lambda: F.mse_loss(L(2), L(2)),
    lambda: F.mse_loss(z(2), Z(3)), lambda: F.mse_loss(z(2)), lambda: F.l1_loss(L(2), L(2)), lambda: F.smooth_l1_loss(z(2), Z(2), beta=-1),
    lambda: F.huber_loss(z(2), L(2)).backward(), lambda: bce(z(2), L(2)), lambda: bce(z(2) + 2, Z(2)), lambda: bce(z(2), Z(2) - 1),
    lambda: bce(z(2) / 0, Z(2)), lambda: bce(z(2, 1), Z(2)), lambda: logits(z(2, 1), Z(2)), lambda: logits(z(2), L(2)),
    lambda: logits(z(2), Z(2).bool()), lambda: F.kl_div(z(2), L(2)), lambda: F.linear(z(), z(2, 3)), lambda: F.linear(z(4), z(2, 3), z(2)),
    lambda: F.one_hot(Z(2)), lambda: F.one_hot(L(0)), lambda: F.one_hot(L(2) - 1), lambda: F.one_hot(L(2) + 3, 3), lambda: F.dropout(L(2)),
    lambda: F.dropout(z(2), 2), lambda: F.relu(z(2), True), lambda: F.gelu(z(2), approximate="x"), lambda: F.softmax(z(2), axis=0),
    lambda: torch.softmax(z(2)), lambda: F.softmax(L(2), 0), lambda: F.pad(z(2), (1,)), lambda: F.layer_norm(z(2, 3), (2,)),
    lambda: nn.LayerNorm(3)(z(2, 3).double()), lambda: nn.BatchNorm1d(3)(z(2, 4)), lambda: nn.BatchNorm1d(3)(z(1, 3)), lambda: nn.BatchNorm1d(3)(z(3)),
]:
    try:
        print("accepted", attempt())
    except Exception as error:
        print(type(error).__name__, error)
