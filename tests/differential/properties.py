"""Laws that hold for any tensor. tensortutor runs this text, followed by a call to `check`."""

import itertools
import math
import random
from typing import Any

import torch

DTYPES = [
    torch.uint8,
    torch.int8,
    torch.int32,
    torch.int64,
    torch.float16,
    torch.bfloat16,
    torch.float32,
    torch.float64,
]
OPERATIONS: list[Any] = [
    lambda t, dim: t * t + 1,
    lambda t, dim: t.sum(dim),
    lambda t, dim: t.cumsum(dim),
    lambda t, dim: t.max(dim).indices,
    lambda t, dim: t.sort(dim=dim, stable=True).indices,
    lambda t, dim: t.flip(dim),
    lambda t, dim: t.roll(1, dim),
    lambda t, dim: t[t > 2],
    lambda t, dim: t.nonzero(),
    lambda t, dim: t.gather(dim, t.argsort(dim=dim, stable=True)),
    lambda t, dim: torch.cat([t, t], dim),
    lambda t, dim: torch.where(t > 1, t, 7),
    lambda t, dim: t.double() @ t.double().transpose(-1, max(t.ndim - 2, 0)),
]


def random_tensor() -> Any:
    """Small whole numbers, with which every dtype computes exactly, in a random layout."""
    shape = [random.choice([1, 2, 3, 5, 17]) for _ in range(random.randint(1, 3))]
    tensor = torch.randint(4, [2 * size + 1 for size in shape]).to(random.choice(DTYPES))
    tensor = tensor[tuple(random.choice([slice(size), slice(1, None, 2)]) for size in shape)]
    tensor = tensor.permute(random.sample(range(len(shape)), len(shape)))
    return tensor[:1].expand(tensor.shape) if random.random() < 0.2 else tensor


def positions(tensor: Any) -> Any:
    return itertools.product(*map(range, tensor.shape))


def layout_changes_no_result(tensor: Any, dim: int) -> bool:
    return all(
        torch.equal(operation(tensor, dim), operation(tensor.contiguous(), dim)) for operation in OPERATIONS
    )


def the_gpu_agrees_with_the_cpu(tensor: Any, dim: int) -> bool:
    return all(
        torch.equal(operation(tensor, dim), operation(tensor.cuda(), dim).cpu()) for operation in OPERATIONS
    )


def strides_locate_each_element(tensor: Any, dim: int) -> bool:
    storage, strides = tensor.storage().tolist(), tensor.stride()
    places = [sum(at[d] * strides[d] for d in range(tensor.ndim)) for at in positions(tensor)]
    return bool([storage[tensor.storage_offset() + place] for place in places] == tensor.flatten().tolist())


def reductions_agree_with_python(tensor: Any, dim: int) -> bool:
    lanes = tensor.movedim(dim, -1).reshape(-1, tensor.shape[dim]).tolist()
    found = [
        tensor.sum(dim),
        tensor.amax(dim),
        tensor.argmin(dim),
        tensor.median(dim).values,
        tensor.double().prod(dim),
    ]
    wanted = [
        [sum(lane), max(lane), lane.index(min(lane)), sorted(lane)[(len(lane) - 1) // 2], math.prod(lane)]
        for lane in lanes
    ]
    return bool(torch.stack([result.flatten().double() for result in found], 1).tolist() == wanted)


def in_place_forms_agree(tensor: Any, dim: int) -> bool:
    other = tensor.narrow(dim, 0, 1) + 1
    names = ["add", "sub", "mul", "remainder", "floor_divide", "clamp_min", "pow"]
    return all(
        torch.equal(getattr(tensor.clone(), name + "_")(other), getattr(tensor, name)(other))
        for name in names
    )


def joining_undoes_splitting(tensor: Any, dim: int) -> bool:
    joined = [torch.cat(tensor.split(2, dim), dim), torch.stack(tensor.unbind(dim), dim)]
    return all(torch.equal(whole, tensor) for whole in joined)


def a_write_through_a_view_reaches_only_its_elements(tensor: Any, dim: int) -> bool:
    base, chosen = tensor.clone(), random.randrange(tensor.shape[dim])
    base.select(dim, chosen).fill_(9)
    return all(base[at].item() == (9 if at[dim] == chosen else tensor[at].item()) for at in positions(tensor))


def a_rearrangement_has_its_inverse_as_gradient(tensor: Any, dim: int) -> bool:
    leaf = tensor.double().clone().requires_grad_()
    moved = leaf.flip(dim).roll(2, dim).transpose(0, dim).flatten()[torch.randperm(leaf.numel())]
    moved.backward(moved.detach())
    return bool(torch.equal(leaf.grad, leaf))


def check(law: Any, seeds: int) -> None:
    for seed in range(seeds):
        random.seed(seed)
        torch.manual_seed(seed)
        tensor = random_tensor()
        assert law(tensor, random.randrange(tensor.ndim)), (
            f"seed {seed}: {tensor.shape} {tensor.stride()} {tensor.dtype}"
        )
    print(seeds, "passed")
