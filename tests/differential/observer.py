"""Describes what a step left behind. Real PyTorch and tensortutor both run this text before the programs.

A description is a list of `key:value` fields. A field whose key names a floating dtype holds values, which
are compared within a tolerance; every other field must be equal.
"""

import collections  # noqa: F401
import copy  # noqa: F401
import functools  # noqa: F401
import itertools  # noqa: F401
import math  # noqa: F401
import operator  # noqa: F401
import random
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F  # noqa: F401
from torch import nn

fields: list[str] = []
holders: list[tuple[Any, str]] = []  # Each floating tensor or array just described, and its values.
wholes: list[
    tuple[Any, str, int]
] = []  # The others, with their dtypes and fields. One may view a float's bits.
owners: dict[Any, str] = {}  # The first variable that was seen with a storage, or with a tensor's id.


def variables() -> list[str]:
    return sorted(globals().keys() - PRELUDE)


def begin(seed: int) -> None:
    for name in variables():
        del globals()[name]
    torch.default_generator.manual_seed(seed)
    np.random.seed(seed % 2**32)
    random.seed(seed)
    torch.set_printoptions(profile="default")  # A program may end before it restores them.
    np.set_printoptions(precision=8, suppress=False, threshold=1000, edgeitems=3, linewidth=75)


def describe_values(holder: Any, dtype: str) -> None:
    try:
        values = repr(holder.tolist())
    except RuntimeError:  # PyTorch keeps some gradients of zeros without memory.
        values = repr(holder.detach().clone().tolist())
    if "float" in dtype:
        holders.append((holder, values))
    else:
        wholes.append((holder, dtype, len(fields)))
    fields.append(f"{dtype}:{values}")


def history(tensor: Any) -> str:
    try:
        node = tensor.grad_fn
    except RuntimeError:
        return "invalid"
    return type(node).__name__


def first_on_storage(tensor: Any, name: str) -> str:
    try:
        return owners.setdefault(tensor.untyped_storage().data_ptr(), name) if tensor.numel() else name
    except RuntimeError:
        return name


def describe_tensor(tensor: Any, name: str) -> None:
    grad_fn = history(tensor)
    fields.append(f"tensor:{name} {type(tensor).__name__} {tensor.dtype} {list(tensor.shape)}")
    fields.append(f"strides:{list(tensor.shape)} {list(tensor.stride())} {tensor.storage_offset()}")
    fields.append(f"same_as:{owners.setdefault(('id', id(tensor)), name)}")
    fields.append(f"shares:{first_on_storage(tensor, name)}")
    fields.append(f"requires_grad:{tensor.requires_grad}")
    fields.append(f"grad_fn:{grad_fn}")
    describe_values(tensor, str(tensor.dtype)[6:])
    if (grad_fn == "NoneType" or tensor.retains_grad) and tensor.grad is not None and name.count(".") < 3:
        describe_tensor(tensor.grad, name + ".grad")


def describe_array(array: Any, name: str) -> None:
    fields.append(f"array:{name} {type(array).__name__} {array.dtype} {list(array.shape)}")
    if isinstance(array, np.ndarray):
        fields.append(f"strides:{list(array.shape)} {list(array.strides)} 0")
    describe_values(array, str(array.dtype))


def holds_numbers(value: Any) -> bool:
    if isinstance(value, (tuple, list)):
        return any(isinstance(item, (torch.Tensor, np.ndarray, np.generic, tuple, list)) for item in value)
    return False


def describe(value: Any, name: str) -> None:
    if isinstance(value, torch.Tensor):
        describe_tensor(value, name)
    elif isinstance(value, (np.ndarray, np.generic)):
        describe_array(value, name)
    elif isinstance(value, nn.Module):
        fields.append(f"module:{name} {str(value)!r} {value.training}")
        for key, parameter in [*value.named_parameters(), *value.named_buffers()]:
            describe_tensor(parameter, f"{name}/{key}")
    elif holds_numbers(value) and name.count("[") < 3:
        fields.append(f"sequence:{name} {type(value).__name__} {len(value)}")
        for position, item in enumerate(value):
            describe(item, f"{name}[{position}]")
    else:
        fields.append(f"object:{name} {repr(value)!r}")


def resynchronise(holder: Any, values: str) -> None:
    """Takes over PyTorch's values, unknown to autograd, so that later steps amplify no last bit."""
    numbers = [float(word) for word in values.replace("[", " ").replace("]", " ").replace(",", " ").split()]
    target = holder.data if isinstance(holder, torch.Tensor) else holder
    if isinstance(target, np.generic):  # It cannot be written to.
        globals().update(
            {name: type(target)(numbers[0]) for name in variables() if globals()[name] is target}
        )
    elif len(numbers) == math.prod(target.shape):
        for position, number in zip(itertools.product(*map(range, target.shape)), numbers):  # noqa: B905
            target[position] = number


def is_found_again(holder: Any) -> bool:
    """The backward pass of an extreme looks for its value among the inputs, so no bit of it may change."""
    node: Any = holder.grad_fn if isinstance(holder, torch.Tensor) and history(holder) != "invalid" else None
    while type(node).__name__ in ("UnsqueezeBackward0", "PermuteBackward0"):
        node = node.next_functions[0][0]
    return type(node).__name__ in ("AmaxBackward0", "AminBackward0")


def observe(names: list[str], shows: bool, expected: list[str]) -> list[str]:
    """Describes the variables (all of them, given none), and then perhaps how the first one prints."""
    fields.clear()
    holders.clear()
    wholes.clear()
    owners.clear()
    everything = variables()
    for name in everything if names else ():
        if isinstance(globals()[name], torch.Tensor):
            owners.setdefault(("id", id(globals()[name])), name)
            first_on_storage(globals()[name], name)
    try:
        for name in names or everything:
            describe(globals()[name], name)
        for (holder, values), wanted in zip(holders, expected):  # noqa: B905
            if values != wanted and not is_found_again(holder):
                resynchronise(holder, wanted)
                for whole, dtype, position in wholes:
                    fields[position] = f"{dtype}:{whole.tolist()!r}"
        if shows:
            value = globals()[names[0]]
            fields.append(f"printed:{str(value) + ' ' + repr(value)!r}")
    except Exception as error:
        fields.append(f"observer:{error!r}")
    return fields


def observe_failure(error: Exception, names: list[str], expected: list[str]) -> list[str]:
    """A step that could write to any variable may have done so before it failed."""
    holders.clear()
    return [f"error:{type(error).__name__}: {str(error)!r}", *([] if names else observe([], False, expected))]


def report(description: list[str]) -> None:
    print("\t".join(description))


PRELUDE = {*globals(), "PRELUDE", "__warningregistry__", "__annotations__", "caught"}
