"""Times the statements of the files in programs/, by making one program of them that both sides run.

Such a file has givens, a line `# timed`, and then one piece of work on each line, under comments that name
its family. Each line is given fresh copies of the givens that it needs.
"""

import ast
import math
import random
import re
import signal
import tempfile
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE, Popen
from textwrap import indent

from rows import Row

PROGRAMS = Path(__file__).with_name("programs")
Sizes = dict[str, int]
Sides = tuple[list[str], list[str]]  # The commands that run a program: PyTorch's, and ours.


@dataclass
class Group:
    files: list[str]
    ranges: dict[str, tuple[int, int]]  # Where each size is drawn from.
    seconds: float  # Spent on each statement in each round.


@dataclass
class Case:
    number: int  # Also its seed, so it does not depend on the filters.
    name: str
    source: str  # Of a function `prepare`, as programs/timing.py takes it.


@dataclass
class Timing:
    seconds: float = math.nan
    fingerprint: float = math.nan
    failure: str = ""


GROUPS = {
    "tiny": Group(["operations", "small_operations"], {"R": (3, 7), "C": (3, 7)}, 0.005),
    "mid": Group(["operations", "variants", "further"], {"R": (61, 301), "C": (61, 301)}, 0.005),
    "large": Group(["operations", "variants", "further"], {"R": (1201, 2001), "C": (1201, 2001)}, 0.02),
    "matmul": Group(
        ["products"], {"M": (401, 701), "K": (401, 701), "N": (401, 701), "B": (33, 63), "S": (49, 99)}, 0.05
    ),
    "training-small": Group(
        ["training"], {"BATCH": (17, 33), "FEATURES": (3, 9), "HIDDEN": (9, 17), "CLASSES": (3, 5)}, 0.03
    ),
    "training-large": Group(
        ["training"],
        {"BATCH": (701, 1301), "FEATURES": (301, 801), "HIDDEN": (201, 501), "CLASSES": (9, 21)},
        0.1,
    ),
    "python": Group(["python"], {"N": (901, 1101)}, 0.01),
}


def draw_sizes(group: str, seed: int) -> Sizes:
    chance = random.Random(f"{group} {seed}")
    return {name: chance.randrange(low, high + 1, 2) for name, (low, high) in GROUPS[group].ranges.items()}


def names_in(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def name_defined_by(given: ast.stmt) -> str:
    if isinstance(given, ast.Import):
        return given.names[0].asname or given.names[0].name
    if isinstance(given, ast.FunctionDef | ast.ClassDef):
        return given.name
    assert isinstance(given, ast.Assign)
    return ast.unparse(given.targets[0])


def preparation(givens: list[ast.stmt], work: str) -> str:
    tree = ast.parse(work)
    wanted = names_in(tree)
    needed: list[str] = []
    for given in reversed(givens):
        if name_defined_by(given) in wanted:
            wanted |= names_in(given)
            needed.insert(0, ast.unparse(given))
    # The last repeat is written apart: keeping each result would hold two of them in memory at once.
    statements = [ast.unparse(statement) for statement in tree.body]
    last = ("return " if isinstance(tree.body[-1], ast.Expr) else "") + statements[-1]
    run = ["for _ in range(repeats - 1):", f"    {work}", *statements[:-1], last]
    body = [*needed, "def run(repeats):", indent("\n".join(run), "    "), "return run"]
    return "def prepare():\n" + indent("\n".join(body), "    ")


def read_cases(group: Group) -> list[Case]:
    cases: list[Case] = []
    for file in group.files:
        head, timed = (PROGRAMS / f"{file}.py").read_text().split("\n# timed\n")
        givens, family = ast.parse(head).body, ""
        for work in timed.splitlines():
            if work.startswith("# "):
                family = work[2:]
            else:
                shown = re.sub(r"^\w+\.grad = None; |; \w+\.grad$", "", work)
                cases.append(Case(len(cases), f"{family}: {shown}", preparation(givens, work)))
    return cases


def program(cases: list[Case], sizes: Sizes, seconds: float) -> str:
    parts = [(PROGRAMS / "timing.py").read_text(), *(f"{name} = {size}" for name, size in sizes.items())]
    parts += [f"{case.source}\nmeasure({case.number}, prepare, {seconds})" for case in cases]
    return "\n".join(parts) + "\n"


def take_turns(command: list[str], cases: list[Case], sizes: Sizes, seconds: float) -> Iterator[Timing]:
    """Times one case whenever it is asked to, and goes on after a case that ends the process."""
    waiting = deque(cases)
    while waiting:
        with tempfile.NamedTemporaryFile("w", suffix=".py") as file, tempfile.TemporaryFile("w+") as errors:
            file.write(program(list(waiting), sizes, seconds))
            file.flush()
            with Popen([*command, file.name], stdin=PIPE, stdout=PIPE, stderr=errors, text=True) as process:
                try:
                    while waiting:
                        waiting.popleft()
                        if not (line := one_turn(process)):
                            errors.seek(0)
                            yield Timing(failure=f"status {process.wait()}, {errors.read()[-100:]!r}")
                            break
                        yield read_timing(line)
                finally:
                    process.kill()


def one_turn(process: "Popen[str]") -> str:
    """Between its turns a side is stopped, since its idle threads would spin on the other's cores."""
    assert process.stdin and process.stdout
    process.send_signal(signal.SIGCONT)
    print(file=process.stdin, flush=True)
    line: str = process.stdout.readline()
    process.send_signal(signal.SIGSTOP)
    return line


def read_timing(line: str) -> Timing:
    seconds, outcome = line.strip().split(" ", 1)
    return Timing(failure=outcome) if seconds == "failed" else Timing(float(seconds), float(outcome))


def compare(group: str, case: Case, theirs: Timing, ours: Timing) -> Row:
    for label, timing in ("PyTorch", theirs), ("tensortutor", ours):
        if timing.failure:
            return Row(group, case.name, 0, 0, problem=f"{label} failed ({timing.failure})")
    results = theirs.fingerprint, ours.fingerprint
    problem = "" if math.isclose(*results, rel_tol=2e-3) else f"results differ {results}"
    return Row(group, case.name, theirs.seconds, ours.seconds, problem=problem)


def middle_round(rounds: Sequence[Row]) -> Row:
    """The round with the median ratio, unless one had a problem."""
    troubled = [row for row in rounds if row.problem]
    return troubled[0] if troubled else sorted(rounds, key=lambda row: row.ratio)[(len(rounds) - 1) // 2]


def measure(
    name: str, cases: list[Case], sizes: Sizes, seconds: float, sides: Sides, rounds: int
) -> list[Row]:
    """The sides alternate case by case, since a shared machine's speed changes from second to second."""

    def one_round() -> list[Row]:
        theirs, ours = (take_turns(command, cases, sizes, seconds) for command in sides)
        return [compare(name, *turn) for turn in zip(cases, theirs, ours, strict=True)]

    return [middle_round(rows) for rows in zip(*(one_round() for _ in range(rounds)), strict=True)]
