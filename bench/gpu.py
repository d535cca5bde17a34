#!/usr/bin/env python3
"""Runs the same work on the GPU under PyTorch and under tensortutor, and prints PyTorch's time over ours."""

import argparse
import sys
from dataclasses import replace

import statements
from commands import wall_time
from rows import Row, line, summary

SIZES = {"small": {"R": 8, "C": 16}, "large": {"R": 8192, "C": 4096}}
SECONDS = 0.1  # For each statement in each round.

# Launches return at once, so the clock must wait for the GPU.
WAITING = """
def waiting(prepare):
    def prepare_to_wait():
        run = prepare()
        def run_and_wait(repeats):
            result = run(repeats)
            if DEVICE == "cuda":
                torch.cuda.synchronize()
            return result
        return run_and_wait
    return prepare_to_wait
prepare = waiting(prepare)"""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="an optimised build of tensortutor")
    parser.add_argument("python", help="a Python that has PyTorch")
    parser.add_argument("-g", "--group", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--rounds", type=int, default=3, help="turns for each side; the median counts")
    parser.add_argument(
        "--device", choices=("cuda", "cpu"), default="cuda", help="cpu rehearses without a GPU"
    )
    return parser.parse_args()


def cold_start(theirs: list[str], ours: list[str], arguments: argparse.Namespace) -> Row:
    code = f"import torch; print((torch.arange(6.0, device='{arguments.device}') * 2).sum())"
    best = [min(wall_time([*side, "-c", code]) for _ in range(arguments.rounds)) for side in (theirs, ours)]
    return Row("start-up", "cold start to first result", best[0], best[1])


def measure(group: str, theirs: list[str], ours: list[str], arguments: argparse.Namespace) -> list[Row]:
    cases = [
        replace(case, source=f"DEVICE = {arguments.device!r}\n{case.source}{WAITING}")
        for case in statements.read_cases(statements.Group(["gpu"], {}, SECONDS))
    ]
    return statements.measure(group, cases, SIZES[group], SECONDS, (theirs, ours), arguments.rounds)


def main() -> int:
    arguments = parse_arguments()
    theirs = [arguments.python]
    ours = [arguments.binary, "run", "--cuda", "real" if arguments.device == "cuda" else "off"]
    rows = [cold_start(theirs, ours, arguments)]
    for group in arguments.group:
        rows += measure(group, theirs, ours, arguments)
    print(*map(line, rows), "", summary(rows), sep="\n")
    return any(row.problem for row in rows)


if __name__ == "__main__":
    sys.exit(main())
