"""A tensor that changes its shape or dtype between the two passes never leads a kernel outside its memory.

`scripts/test --sanitize` gives these tests their full force.
"""

import pytest

ROWS, IMAGES = (100, 40), (4, 8, 12, 12)
CALLS = {
    "F.layer_norm(a, (40,), b, c)": [ROWS, (40,), (40,)],
    "F.batch_norm(a, None, None, b, c, True)": [ROWS, (40,), (40,)],
    "F.group_norm(a, 2, b, c)": [IMAGES, (8,), (8,)],
    "a.softmax(1)": [ROWS],
    "a.log_softmax(1)": [ROWS],
    "F.conv2d(a, b, c)": [IMAGES, (8, 8, 3, 3), (8,)],
    "F.conv_transpose2d(a, b)": [IMAGES, (8, 8, 3, 3)],
    "F.max_pool2d(a, 2)": [IMAGES],
    "F.avg_pool2d(a, 2)": [IMAGES],
    "F.adaptive_avg_pool2d(a, 7)": [IMAGES],
    "torch.cdist(a, b)": [(20, 40), (20, 40)],
    "torch.pdist(a)": [(20, 40)],
    "F.linear(a, b, c)": [ROWS, (30, 40), (30,)],
    "torch.cross(a, b, 1)": [(100, 3), (100, 3)],
    "F.cross_entropy(a, b, reduction='none')": [ROWS, ROWS],
    "a * b": [ROWS, ROWS],
}

PROGRAM = """
import torch, torch.nn.functional as F

def attempt(victim, change):
    def replace_data(t):
        t.data = change(t.data)

    inputs = [torch.rand(shape, requires_grad=True) for shape in {shapes}]
    a, b, c = (inputs * 3)[:3]
    y = {call}
    if victim == "gradient":
        y.register_hook(replace_data)
    elif victim == "sibling's gradient":
        other = torch.rand(y.shape, requires_grad=True) * 2
        other.register_hook(replace_data)
        y = y + other
    elif victim == "result":
        replace_data(y)
    elif victim == "saved result":
        with torch.no_grad():
            replace_data(getattr(y.grad_fn, "_saved_result", torch.ones(1)))
    else:
        replace_data(inputs[victim])
    y.backward(torch.ones_like(y))

# The errors that are let pass below must not hide a call that never works.
attempt("result", torch.clone)
for victim in *range(len({shapes})), "gradient", "sibling's gradient", "result", "saved result":
    for change in (
        lambda t: torch.ones(5 * len(t), *t.shape[1:]),
        lambda t: torch.ones(*t.shape[:-1], 5 * t.shape[-1]),
        lambda t: t[:1].clone(),
        lambda t: t[..., :1].clone(),
        lambda t: t[:0].clone(),
        torch.sum,
        torch.Tensor.double,
        torch.Tensor.half,
    ):
        try:
            attempt(victim, change)
        except (RuntimeError, IndexError, ValueError):
            pass
print("survived")
"""


@pytest.mark.parametrize("call", CALLS)
def test_going_back_after_data_was_replaced(tensortutor, call):
    result = tensortutor("run", "-c", PROGRAM.format(call=call, shapes=CALLS[call]))
    assert (result.returncode, result.stdout) == (0, "survived\n"), result.stderr


def test_the_error_names_the_cause(tensortutor):
    code = """
import torch
x = torch.rand(1, 2, 8, 8, requires_grad=True)
y = torch.nn.functional.avg_pool2d(x, 2)
x.data = torch.rand(9, 2, 8, 8)
y.sum().backward()
"""
    assert "after an input got `data` of another shape" in tensortutor("run", "-c", code).stderr
