"""Reads the templates in grammar/*.txt; README.md describes their notation."""

import itertools
import re
from dataclasses import dataclass
from pathlib import Path
from random import Random

FOLDER = Path(__file__).parent / "grammar"


@dataclass
class Symbol:
    templates: list[str]
    bounds: list[float]  # The running total of the templates' weights.

    def choose(self, chance: Random) -> str:
        return chance.choices(self.templates, cum_weights=self.bounds)[0]


def weighted(line: str) -> list[tuple[float, str]]:
    """The templates of one line: a row of calls gives one for each of its names."""
    match = re.match(r"([\d.]+)\* (.*)", line, re.DOTALL)
    weight, template = (float(match[1]), match[2]) if match else (1.0, line)
    if not re.match(r"@[\w./ ]+: ", template):
        return [(weight, template)]
    names, parameters = template[1:].split(": ", 1)
    prefix = names[: names.index("/") + 1] if "/" in names else ""
    return [(weight, f"@{prefix}{name}: {parameters}") for name in names.removeprefix(prefix).split()]


def read_lines() -> dict[str, list[str]]:
    lines: dict[str, list[str]] = {}
    for path in sorted(FOLDER.glob("*.txt")):
        current: list[str] = []
        for line in path.read_text("utf-8").splitlines():
            if match := re.fullmatch(r"(\w+) :=(.*)", line):
                current = lines.setdefault(match[1], [])
                current += match[2].strip().split(" | ") if match[2] else []
            elif line.startswith("  | "):
                current[-1] += "\n" + line[4:]
            elif line.startswith("  "):
                current.append(line[2:])
    return lines


def read_symbols() -> dict[str, Symbol]:
    symbols = {}
    for name, lines in read_lines().items():
        weights, templates = zip(*(row for line in lines for row in weighted(line)), strict=True)
        symbols[name] = Symbol(list(templates), list(itertools.accumulate(weights)))
    return symbols
