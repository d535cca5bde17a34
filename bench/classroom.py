#!/usr/bin/env python3
"""Makes a synthetic class: a lesson of 20 exercises with 3 cases each, and hand-ins whose marks are known.

bench/classroom.py DIR --students 10000          DIR/lesson.json and DIR/class/, a clean .py file each
bench/classroom.py DIR --students 500 --messy    DIR/lesson.json and DIR/class.zip, as people send them
"""

from __future__ import annotations

import argparse
import io
import json
import random
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Task:
    """An exercise. Its first right answer is the solution. Its cases set `n` and `m`."""

    id: str
    setup: str
    right: tuple[str, ...]
    wrong: tuple[str, ...]


MATRIX = "x = torch.randn(n, m)"
PAIR = "x, y = torch.randn(n, m), torch.randn(n, m)"
WEIGHTS = "w = torch.randn(n, requires_grad=True)"
CASES = ("n, m = 3, 4", "n, m = 5, 2", "n, m = 2, 6")

TASKS = (
    Task(
        "zeros", "", ("torch.zeros(n, m)", "torch.zeros((n, m))"), ("torch.zeros(m, n)", "torch.zeros(3, 4)")
    ),
    Task(
        "count-up",
        "",
        ("torch.arange(1, n + 1)", "torch.arange(n) + 1"),
        ("torch.arange(n)", "torch.arange(1, n)"),
    ),
    Task(
        "sevens",
        "",
        ("torch.full((n, m), 7.0)", "7 * torch.ones(n, m)"),
        ("torch.full((n, m), 7)", "torch.full(n, m, 7.0)"),
    ),
    Task("to-double", MATRIX, ("x.double()", "x.to(torch.float64)"), ("x.float()", "x.double")),
    Task("flatten", MATRIX, ("x.reshape(-1)", "x.flatten()"), ("x.T.reshape(-1)", "x.view(1, -1)")),
    Task("transpose", MATRIX, ("x.T", "x.permute(1, 0)"), ("x.view(m, n)", "x.transpose()")),
    Task("add-batch", MATRIX, ("x.unsqueeze(0)", "x[None]"), ("x.unsqueeze(1)", "x.squeeze(0)")),
    Task("last-column", MATRIX, ("x[:, -1]", "x[:, m - 1]"), ("x[-1]", "x[:, -1:]", "x[:, m]")),
    Task("positives", MATRIX, ("x[x > 0]", "mask = x > 0\nx[mask]"), ("x > 0", "x * (x > 0)")),
    Task("row-sums", MATRIX, ("x.sum(1)", "torch.sum(x, dim=-1)"), ("x.sum(0)", "x.sum()")),
    Task(
        "centre-rows",
        MATRIX,
        ("x - x.mean(1, keepdim=True)", "x - x.mean(1)[:, None]"),
        ("x - x.mean(1)", "x - x.mean()"),
    ),
    Task("best-column", MATRIX, ("x.argmax(1)", "x.max(1).indices"), ("x.argmax(0)", "x.max(1)")),
    Task(
        "side-by-side",
        PAIR,
        ("torch.cat([x, y], 1)", "torch.hstack((x, y))"),
        ("torch.cat([x, y])", "torch.cat(x, y)"),
    ),
    Task(
        "pile-up",
        PAIR,
        ("torch.stack([x, y])", "torch.cat([x[None], y[None]])"),
        ("torch.cat([x, y])", "torch.stack([y, x])"),
    ),
    Task("products", PAIR, ("x @ y.T", "torch.matmul(x, y.t())"), ("x * y", "x @ y")),
    Task(
        "squared-error",
        PAIR,
        ("((x - y) ** 2).mean()", "d = x - y\n(d * d).mean()"),
        ("((x - y) ** 2).sum()", "(x - y).mean() ** 2"),
    ),
    Task("to-gpu", MATRIX, ("x.cuda()", "x.to('cuda')"), ("x.cuda()\nx", "x.to('gpu')")),
    Task(
        "from-gpu",
        "x = torch.randn(n, m).cuda()",
        ("x.cpu() + 1", "(x + 1).cpu()"),
        ("x + 1", "x + torch.ones(n, m)"),
    ),
    Task(
        "gradient",
        WEIGHTS,
        ("(w**2).sum().backward()\nw.grad", "w.dot(w).backward()\nw.grad"),
        ("(w**2).backward()\nw.grad", "(w**2).mean().backward()\nw.grad"),
    ),
    Task(
        "detach",
        WEIGHTS,
        ("(2 * w).detach()", "with torch.no_grad():\n    y = 2 * w"),
        ("2 * w", "w.detach()\n2 * w"),
    ),
)


def lesson() -> dict[str, object]:
    steps = [
        {
            "id": task.id,
            "prompt": f"Solve {task.id}.",
            "cases": CASES,
            "setup": task.setup or "pass",
            "solution": task.right[0],
        }
        for task in TASKS
    ]
    return {"format": 1, "id": "homework", "title": "Homework 1: tensors", "steps": steps}


@dataclass(frozen=True)
class Student:
    name: str
    answers: dict[str, str]
    passed: frozenset[str]


GIVEN_NAMES = ("Ada", "Alan", "Grace", "José", "Zoë", "Edsger", "Barbara", "민준", "서연", "지우")


def students(count: int, seed: int = 0, wrong_share: float = 1 / 3) -> Iterator[Student]:
    chance = random.Random(seed)
    for number in range(1, count + 1):
        risk = wrong_share * (chance.random() + chance.random())
        passed = frozenset(task.id for task in TASKS if chance.random() >= risk)
        answers = {task.id: chance.choice(task.right if task.id in passed else task.wrong) for task in TASKS}
        yield Student(f"{chance.choice(GIVEN_NAMES)} {number:06}", answers, passed)


def script(answers: Mapping[str, str]) -> str:
    return "import torch\n" + "".join(f"\n# %% {name}\n{code}\n" for name, code in answers.items())


def notebook_of(cells: Iterable[str]) -> str:
    listed = [
        {"cell_type": "code", "metadata": {}, "outputs": [], "source": cell.splitlines(True)}
        for cell in cells
    ]
    return json.dumps({"nbformat": 4, "nbformat_minor": 0, "metadata": {}, "cells": listed})


def notebook(answers: Mapping[str, str]) -> str:
    cells = [f"\n# %% {name}\n{code}" for name, code in reversed(list(answers.items()))]
    return notebook_of(["!pip install torch\n%matplotlib inline\nimport torch", *cells, "scratch = 1"])


Files = Mapping[str, str | bytes]


def zipped(files: Files) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)
    return buffer.getvalue()


def write_files(folder: Path, files: Files) -> None:
    for name, contents in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)


TEMPLATE = script({task.id: "# Your answer goes here." for task in TASKS})


def in_two_files(student: Student) -> Files:
    answers = list(student.answers.items())
    return {
        f"{student.name}/part1.py": script(dict(answers[:10])),
        f"{student.name}/part2.ipynb": notebook(dict(answers[10:])),
    }


# Ways to hand in that must all earn the marks of a clean file.
HABITS: tuple[Callable[[Student], Files], ...] = (
    lambda s: {f"{s.name}.py": script(s.answers)},
    lambda s: {f"{s.name}.ipynb": notebook(s.answers)},
    lambda s: {f"{s.name}.py": "\ufeff" + script(s.answers).replace("\n", "\r\n")},
    lambda s: {
        f"{s.name}.PY": script({name.upper(): code for name, code in s.answers.items()}).replace(
            "# %% ", "#%%  "
        )
    },
    lambda s: {f"{s.name}.py.txt": script(s.answers)},
    lambda s: {f"{s.name}.py": script({"zeros": "None"}) + script(s.answers).removeprefix("import torch\n")},
    lambda s: {
        unicodedata.normalize("NFD", f"{s.name}.py"): script(s.answers),
        f"__MACOSX/._{s.name}.py": b"\0\5\x16\7",
    },
    lambda s: {
        f"{s.name}/answers.py": TEMPLATE,
        f"{s.name}/answers.ipynb": notebook(s.answers),
        f"{s.name}/.ipynb_checkpoints/answers-checkpoint.ipynb": notebook({"zeros": "None"}),
    },
    lambda s: {f"{s.name}.zip": zipped({"hw1/mine.py": script(s.answers), "hw1/.DS_Store": b"\0"})},
    in_two_files,
)

# Hand-ins that cannot be graded.
MISHAPS: tuple[Callable[[Student], Files], ...] = (
    lambda s: {f"{s.name}.py": ("# 과제\n" + script(s.answers)).encode("cp949")},
    lambda s: {f"{s.name}.py": ""},
    lambda s: {f"{s.name}.py": script({"dijkstra": "pass"})},
    lambda s: {f"{s.name}.ipynb": notebook(s.answers)[:300]},
    lambda s: {f"{s.name}.pdf": b"%PDF-1.7"},
    lambda s: {f"{s.name}.zip": b"not a zip"},
)


def messy_class(count: int, seed: int = 0) -> tuple[Files, dict[str, frozenset[str] | None]]:
    """The files, and what each student passes: None for one who cannot be graded."""
    files: dict[str, str | bytes] = {}
    expected: dict[str, frozenset[str] | None] = {}
    for number, student in enumerate(students(count, seed), 1):
        has_mishap = number % 40 == 0
        send = MISHAPS[number // 40 % len(MISHAPS)] if has_mishap else HABITS[number % len(HABITS)]
        files |= {f"hand-ins/{name}": contents for name, contents in send(student).items()}
        expected[student.name] = None if has_mishap else student.passed
    return files, expected


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--students", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--messy", action="store_true")
    options = parser.parse_args()

    write_files(options.folder, {"lesson.json": json.dumps(lesson(), indent=1)})
    if options.messy:
        write_files(options.folder, {"class.zip": zipped(messy_class(options.students, options.seed)[0])})
        return
    for student in students(options.students, options.seed):
        write_files(options.folder, {f"class/{student.name}.py": script(student.answers)})


if __name__ == "__main__":
    main()
