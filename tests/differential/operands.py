"""Source text for new tensors and arrays of a given shape and dtype, in every kind of layout."""

import math
from random import Random

FLOATS = ("float32", "float64", "float16", "bfloat16")
INTEGERS = ("int64", "int32", "int16", "int8", "uint8")
SPECIAL_FLOATS = (
    "math.nan",
    "math.inf",
    "-math.inf",
    "-0.0",
    "0.0",
    "1e-30",
    "1e30",
    "1e-4",
    "60000.0",
    "-100.0",
)
EXTREMES = {
    "uint8": (200, 255),
    "int8": (-128, 127),
    "int16": (-32768, 32767),
    "int32": (-(2**31), 2**31 - 1),
}
LONGEST_LITERAL = 40

Shape = tuple[int, ...]


def elements(chance: Random, count: int, dtype: str, bound: int | None, specials: float) -> list[str]:
    """With a bound, they are indices below it, or probabilities."""
    if dtype == "bool":
        return [chance.choice(("True", "False")) for _ in range(count)]
    if dtype in INTEGERS and bound is not None:
        return [str(chance.randrange(max(bound, 1) + (chance.random() < 0.005))) for _ in range(count)]
    if dtype in INTEGERS:
        least = 0 if dtype == "uint8" else chance.choice((-9, 0, 1))
        extremes = EXTREMES.get(dtype, (-(2**40), 2**53 + 1))
        return [
            str(chance.choice(extremes) if chance.random() < specials else chance.randint(least, 9))
            for _ in range(count)
        ]
    low, high = (0.0, 1.0) if bound else chance.choice(((-3.0, 3.0), (-3.0, 3.0), (0.1, 4.0), (-1.0, 1.0)))
    places = chance.choice((0, 1, 3, 3, 6))
    return [
        chance.choice(SPECIAL_FLOATS)
        if chance.random() < specials
        else str(round(chance.uniform(low, high), places))
        for _ in range(count)
    ]


def nested(items: list[str], shape: Shape) -> str:
    if not shape:
        return items[0]
    if len(shape) == 1:
        return f"[{', '.join(items)}]"
    width = len(items) // shape[0]
    return f"[{', '.join(nested(items[at : at + width], shape[1:]) for at in range(0, len(items), width))}]"


def dense(chance: Random, library: str, shape: Shape, dtype: str, bound: int | None, specials: float) -> str:
    count = math.prod(shape)
    if count == 0:
        return f"{library}.zeros({shape}, dtype={library}.{dtype})"
    if count <= LONGEST_LITERAL:
        data = nested(elements(chance, count, dtype, bound, specials), shape)
        return f"{library}.{'tensor' if library == 'torch' else 'array'}({data}, dtype={library}.{dtype})"
    if dtype in FLOATS:
        start = "torch.rand(" if bound else "torch.randn("
    else:
        start = f"torch.randint({2 if dtype == 'bool' else 50 if bound is None else max(bound, 1)}, "
    return f"{start}{shape}, dtype=torch.{dtype})" + ("" if library == "torch" else ".numpy()")


def layout(chance: Random, library: str, shape: Shape) -> tuple[Shape, str]:
    """The shape of a dense tensor, and what to append to it for a view of the wanted shape."""
    if not shape or chance.random() < 0.7:
        return shape, ""
    dim, kind = (
        chance.randrange(len(shape)),
        chance.choice(("permuted", "permuted", "step", "offset", "repeat")),
    )
    before = ":, " * dim

    def resized(size: int) -> Shape:
        return (*shape[:dim], size, *shape[dim + 1 :])

    if kind == "permuted":
        order = chance.sample(range(len(shape)), len(shape))
        base = tuple(shape[order.index(at)] for at in range(len(shape)))
        return base, f".{'permute' if library == 'torch' else 'transpose'}({order})"
    if kind == "step":
        return resized(2 * shape[dim]), f"[{before}::2]"
    if kind == "offset":
        return resized(shape[dim] + 1), f"[{before}1:]"
    return (resized(1), f".expand({shape})") if library == "torch" else (shape, f"[{before}::-1]")
