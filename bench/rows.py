"""Measurements, and how they are reported."""

import math
from dataclasses import dataclass
from itertools import groupby
from statistics import geometric_mean


@dataclass
class Row:
    """One piece of work on both sides. `theirs` is NaN where PyTorch has nothing like it."""

    group: str
    name: str
    theirs: float
    ours: float
    unit: str = "s"
    problem: str = ""

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours


def amount(value: float, unit: str) -> str:
    if math.isnan(value):
        return "-"
    if unit != "s":
        return f"{value:.1f} {unit}"
    scale, prefix = next(
        pair for pair in [(1, ""), (1e3, "m"), (1e6, "µ"), (1e9, "n")] if value * pair[0] >= 0.9995
    )
    return f"{value * scale:.3g} {prefix}s"


def line(row: Row) -> str:
    if row.problem:
        return f"{row.group:15} {row.problem}: {row.name}"
    theirs, ours = amount(row.theirs, row.unit), amount(row.ours, row.unit)
    ratio = "-" if math.isnan(row.theirs) else f"{row.ratio:.2f}x"
    return f"{row.group:15} {theirs:>10} {ours:>10} {ratio:>9}  {row.name}"


def cell(row: Row) -> str:
    name = row.name.replace("|", "\\|")
    return f"{row.ratio:.2f}x `{name}`"


def summary(rows: list[Row], worst: int = 3) -> str:
    """A Markdown table with a line for each group, then the rows that could not be compared."""
    lines = ["| group | rows | PyTorch | tensortutor | ratio | lowest ratios |", "|---|--:|--:|--:|--:|---|"]
    for group, members in groupby((row for row in rows if not row.problem), lambda row: row.group):
        ranked = sorted(members, key=lambda row: row.ratio)
        theirs = geometric_mean(row.theirs for row in ranked)
        ours = geometric_mean(row.ours for row in ranked)
        lowest = "<br>".join(map(cell, ranked[:worst])) if len(ranked) > 1 else ""
        amounts = " | ".join(amount(value, ranked[0].unit) for value in (theirs, ours))
        ratio = "-" if math.isnan(theirs) else f"**{theirs / ours:.1f}x**"
        lines.append(f"| {group} | {len(ranked)} | {amounts} | {ratio} | {lowest} |")
    problems = [f"- {row.group}, `{row.name}`: {row.problem}" for row in rows if row.problem]
    return "\n".join(lines + (["", "Not compared:", "", *problems] if problems else []))
