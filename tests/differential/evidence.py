"""What a rule may ask about a difference, including how things stood in PyTorch just before its step."""

import re
from functools import cached_property
from typing import Any

import numpy as np
import torch
from comparison import TOLERANCES, Difference
from program import Reference


class Evidence:
    def __init__(self, difference: Difference, reference: Reference, met: set[str]) -> None:
        self.met = met  # The rules that the program has needed so far.
        self.difference = difference
        self.reference = reference
        self.key, self.expected, self.actual = difference.key, difference.expected, difference.actual
        self.source = difference.step.source

    def step_has(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.source))

    def program_has(self, pattern: str) -> bool:
        """In this step or an earlier one."""
        return bool(
            re.search(
                pattern,
                "\n".join(step.source for step in self.difference.program.steps[: self.difference.at + 1]),
            )
        )

    def involves(self, pattern: str) -> bool:
        """In this step or, if it is a backward pass, in an earlier one."""
        return self.program_has(pattern) if self.is_backward else self.step_has(pattern)

    def pytorch_says(self, pattern: str) -> bool:
        return self.key == "error" and bool(re.search(pattern, self.expected))

    def we_say(self, pattern: str) -> bool:
        return self.key == "error" and bool(re.search(pattern, self.actual))

    @property
    def is_backward(self) -> bool:
        return self.step_has(r"backward\(|autograd\.grad\(")

    @property
    def is_of_gradient(self) -> bool:
        subject = self.difference.subject
        return subject.endswith(".grad") or (self.step_has(r"autograd\.grad\(") and "[" in subject)

    @property
    def is_of_reals(self) -> bool:
        return self.key in TOLERANCES

    @property
    def is_of_values(self) -> bool:
        return self.is_of_reals or bool(re.fullmatch(r"u?int\d+|bool", self.key))

    @property
    def both_raise(self) -> bool:
        return self.difference.step.failed and self.difference.all_actual[0].startswith("error:")

    @cached_property
    def variables(self) -> dict[str, Any]:
        """Each tensor and array before the step."""
        program, names = self.difference.program, self.reference.names
        self.reference.replay(program.seed, program.steps[: self.difference.at])
        return {
            name: names[name]
            for name in names["variables"]()
            if isinstance(names[name], torch.Tensor | np.ndarray)
        }

    @cached_property
    def operands(self) -> list[Any]:
        """Those that the step names, in order; all of them for a backward pass."""
        names = self.variables if self.is_backward else re.findall(r"\b(?:v\d+|w)\b", self.source)
        return [self.variables[name] for name in names if name in self.variables]

    @cached_property
    def tensors(self) -> list[Any]:
        """The operands' values, in float64."""
        copies = (
            t.detach().clone() if isinstance(t, torch.Tensor) else torch.tensor(t.copy())
            for t in self.operands
        )
        return [copy.double() for copy in copies]

    @cached_property
    def parameters(self) -> list[Any]:
        """The model's before the step, in float64."""
        program = self.difference.program
        self.reference.replay(program.seed, program.steps[: self.difference.at])
        return [t.detach().double() for t in self.reference.names["model"].parameters()]
