# One step of each loop. The sizes are BATCH, FEATURES, HIDDEN and CLASSES.
import torch.nn as nn
import torch.nn.functional as F
x = torch.randn(BATCH, FEATURES)
target = torch.randn(BATCH, 1)
labels = torch.randint(0, CLASSES, (BATCH,))
w = torch.zeros(FEATURES, 1, requires_grad=True)
b = torch.zeros(1, requires_grad=True)
first = (torch.randn(FEATURES, HIDDEN) / FEATURES).requires_grad_()
second = (torch.randn(HIDDEN, CLASSES) / HIDDEN).requires_grad_()
model = nn.Sequential(nn.Linear(FEATURES, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, CLASSES))
sgd = torch.optim.SGD(model.parameters(), lr=1e-3, momentum=0.9)
adam = torch.optim.Adam(model.parameters(), lr=1e-4)

def descend(loss, parameters):
    loss.backward()
    with torch.no_grad():
        for parameter in parameters:
            parameter -= 1e-3 * parameter.grad
            parameter.grad.zero_()
    return loss.item()

def linear_regression():
    return descend(((x @ w + b - target) ** 2).mean(), [w, b])

def logistic_regression():
    chance, truth = torch.sigmoid(x @ w + b), (target > 0).float()
    return descend(-(truth * chance.log() + (1 - truth) * (1 - chance).log()).mean(), [w, b])

def two_layers_by_hand():
    scores = torch.tanh(x @ first) @ second
    return descend(-scores.log_softmax(1)[torch.arange(BATCH), labels].mean(), [first, second])

def module_step(optimiser):
    optimiser.zero_grad()
    loss = F.cross_entropy(model(x), labels)
    loss.backward()
    optimiser.step()
    return loss.item()

def k_means_step():
    nearest = ((x[:, None] - x[None, :CLASSES]) ** 2).sum(2).argmin(1)
    return torch.zeros(CLASSES, FEATURES).index_add(0, nearest, x)

def attention():
    return (x @ x.T / FEATURES ** 0.5).softmax(-1) @ x

# timed
# steps
linear_regression()
logistic_regression()
two_layers_by_hand()
module_step(sgd)
module_step(adam)
k_means_step()
attention()
