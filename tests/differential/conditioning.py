"""Shows that a step's result is sensitive to rounding, by nudging its inputs in real PyTorch."""

import math
import re
from itertools import product
from random import Random
from typing import Any

import numpy as np
import torch
from comparison import TOLERANCES, is_close, numbers
from evidence import Evidence
from program import Reference

TRIALS, MARGIN = 12, 4
SOLVERS = r"\b(inv|inverse|s?(log)?det|solve|matrix_power)\("


def floating_holders(reference: Reference) -> list[Any]:
    reference.names["observe"]([], False, [])
    return [holder for holder, _ in reference.names["holders"] if not isinstance(holder, np.generic)]


def nudge(reference: Reference, trial: int) -> None:
    """Moves each float by about a unit in its last place. Equal numbers stay equal, so ties survive."""
    planned = []
    for holder in floating_holders(reference):
        epsilon = (torch.finfo if isinstance(holder, torch.Tensor) else np.finfo)(holder.dtype).eps
        values = numbers(repr(holder.tolist()))
        moved = [
            value * (1 + Random(f"{value} {trial}").choice((-1, 0, 1)) * float(epsilon)) for value in values
        ]
        planned.append((holder, repr(moved)))
    for holder, text in planned:
        try:
            reference.names["resynchronise"](holder, text)
        except (RuntimeError, ValueError):  # It is read-only, and so is left as it is.
            continue


def places_to_nudge(evidence: Evidence) -> list[int]:
    """A solver's gradient comes from the factors that it saved, so its input must move before it runs."""
    steps = evidence.difference.program.steps[: evidence.difference.at]
    solves = [at for at, step in enumerate(steps) if evidence.is_backward and re.search(SOLVERS, step.source)]
    return solves or [len(steps)]


def is_ill_conditioned(evidence: Evidence) -> bool:
    """Whether every value that is out of tolerance lies within a few times what the nudges do to it."""
    difference, reference = evidence.difference, evidence.reference
    if difference.key not in TOLERANCES:
        return False
    wanted, found = numbers(difference.expected), numbers(difference.actual)
    if len(wanted) != len(found):
        return False
    pairs = enumerate(zip(wanted, found, strict=True))
    gaps = {at: distance(a, b) for at, (a, b) in pairs if a != b and not is_close(a, b, difference.key)}
    if not gaps:
        return False
    largest = max(abs(value) if math.isfinite(value) else 0 for value in wanted)
    ceiling = 10 * TOLERANCES[difference.key][0] * largest
    program = difference.program
    for start, trial in product(places_to_nudge(evidence), range(TRIALS)):
        reference.replay(program.seed, program.steps[:start])
        nudge(reference, trial)
        for step in program.steps[start : difference.at]:
            reference.run(step)
        key, _, values = "".join(reference.run(difference.step).fields[difference.position :][:1]).partition(
            ":"
        )
        if key != difference.key or len(moved := numbers(values)) != len(wanted):
            continue
        moves = list(map(distance, wanted, moved))
        overall = min(max(moves), ceiling)  # Rounding in one element of a product or solution spreads to all.
        gaps = {at: gap for at, gap in gaps.items() if gap > MARGIN * max(moves[at], overall)}
        if not gaps:
            return True
    return False


def is_within_condition_number(evidence: Evidence) -> bool:
    """What any stable solver may be off by. Nudges miss it where they move both sides of a system alike."""
    if evidence.key not in ("float32", "float64") or not evidence.step_has(r"\bsolve\("):
        return False
    wanted, found = numbers(evidence.expected), numbers(evidence.actual)
    epsilon = torch.finfo(getattr(torch, evidence.key)).eps
    slack = float(torch.linalg.cond(evidence.tensors[0]).max()) * epsilon * max(map(abs, wanted))
    return all(distance(a, b) <= slack for a, b in zip(wanted, found, strict=True))


def is_nearer_the_truth(evidence: Evidence) -> bool:
    """Ours agrees with what PyTorch gives for the step in float64, and with four digits of its float32."""
    difference, reference = evidence.difference, evidence.reference
    if difference.key != "float32" or evidence.is_backward:
        return False
    reference.replay(difference.program.seed, difference.program.steps[: difference.at])
    for name in reference.names["variables"]():
        if isinstance(value := reference.names[name], torch.Tensor) and value.dtype == torch.float32:
            reference.names[name] = value.double()
    key, _, values = "".join(reference.run(difference.step).fields[difference.position :][:1]).partition(":")
    return key == "float64" and all(
        is_close(a, b, "float32") or (is_close(truth, b, "float32") and math.isclose(a, b, rel_tol=1e-4))
        for a, b, truth in zip(*map(numbers, (difference.expected, difference.actual, values)), strict=True)
    )


def distance(a: float, b: float) -> float:
    if math.isfinite(a) and math.isfinite(b):
        return abs(a - b)
    return 0.0 if repr(a) == repr(b) else math.inf
