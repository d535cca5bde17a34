"""Finds where tensortutor's description of a step departs from PyTorch's."""

import itertools
import math
import re
from dataclasses import dataclass

from program import Program, Step

# The relative and absolute tolerances of torch.testing.assert_close.
TOLERANCES = {
    "float16": (1e-3, 1e-5),
    "bfloat16": (1.6e-2, 1e-5),
    "float32": (1.3e-6, 1e-5),
    "float64": (1e-7, 1e-7),
}
DTYPE = re.compile(
    r"\b(c10::|torch\.)?(b?float|double|half|(long|short)( int)?|u?int|((un)?signed )?char|byte|bool)"
    r"\d*(_t)?\b",
    re.IGNORECASE,
)
ADDRESS = re.compile(r"0x[0-9a-f]{6,}")


@dataclass
class Difference:
    program: Program
    at: int  # The step.
    position: int  # The field.
    key: str
    expected: str
    actual: str
    all_actual: list[str]

    @property
    def step(self) -> Step:
        return self.program.steps[self.at]

    @property
    def subject(self) -> str:
        """The tensor or array that the field describes: "v3", "v0.grad"."""
        heads = (
            f for f in reversed(self.step.fields[: self.position + 1]) if f.startswith(("tensor:", "array:"))
        )
        return next(heads, ":").split(":")[1].split(" ")[0]

    def kind(self) -> str:
        """The same for differences that probably have one cause."""
        words = (
            f"{skeleton(self.expected)} / {skeleton(self.actual)}" if self.key in ("error", "grad_fn") else ""
        )
        key = "values" if self.key in TOLERANCES else self.key
        return f"{'' if self.key == 'crash' else self.step.label}: {key} {words}"


def skeleton(message: str) -> str:
    """A message without its numbers and dtypes."""
    if not re.match(r"\w+: |\w+$", message):
        return "no error"
    return re.sub(r"[\[(][-\d, ]*[\])]|-?\d+", "N", DTYPE.sub("T", message))[:110]


def numbers(values: str) -> list[float]:
    return [float(word) for word in re.findall(r"[^\[\], ]+", values)]


def is_close(expected: float, actual: float, dtype: str) -> bool:
    if not (math.isfinite(expected) and math.isfinite(actual)) or expected == actual:
        return repr(expected) == repr(actual)
    relative, absolute = TOLERANCES[dtype]
    return abs(expected - actual) <= absolute + relative * abs(expected)


def agree(key: str, expected: str, actual: str) -> bool:
    if key not in TOLERANCES:
        return ADDRESS.sub("", expected) == ADDRESS.sub("", actual)
    wanted, found = numbers(expected), numbers(actual)
    return len(wanted) == len(found) and all(map(is_close, wanted, found, itertools.repeat(key)))


def differences(program: Program, at: int, actual: list[str]) -> list[Difference]:
    """Those of one step, up to the first after which its fields no longer line up."""
    found: list[Difference] = []
    pairs = itertools.zip_longest(program.steps[at].fields, actual, fillvalue="absent:")
    for position, (wanted, given) in enumerate(pairs):
        if wanted == given:
            continue
        (key, _, expected), (given_key, _, value) = wanted.partition(":"), given.partition(":")
        if key != given_key:
            key = given_key if given_key in ("error", "crash", "observer") else key
            expected, value = wanted.removeprefix(f"{key}:"), given.removeprefix(f"{key}:")
            return [
                *found,
                Difference(
                    program,
                    at,
                    position,
                    key if key in ("error", "crash") else "structure",
                    expected,
                    value,
                    actual,
                ),
            ]
        if not agree(key, expected, value):
            found.append(Difference(program, at, position, key, expected, value, actual))
    return found
