#!/usr/bin/env python3
"""Runs the same work under PyTorch and under tensortutor, turn about, and prints PyTorch's cost over ours."""

import argparse
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

import commands
import statements
from rows import Row, line, summary


def parse_arguments() -> argparse.Namespace:
    groups = [*statements.GROUPS, *commands.GROUPS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="an optimised build of tensortutor")
    parser.add_argument("python", help="a Python that has PyTorch")
    parser.add_argument("-g", "--group", nargs="+", choices=groups, default=groups)
    parser.add_argument("-k", "--name", default="", help="only statements that match this regular expression")
    parser.add_argument("--seed", type=int, default=0, help="draws the sizes")
    parser.add_argument("--size", nargs="+", default=[], metavar="NAME=N", help="replaces a drawn size")
    parser.add_argument("--rounds", type=int, default=5, help="turns for each side; the median counts")
    parser.add_argument("--program", action="store_true", help="print the program instead, for profiling")
    return parser.parse_args()


def measure(group: str, arguments: argparse.Namespace) -> list[Row]:
    if group in commands.GROUPS:
        return commands.GROUPS[group](arguments.binary, arguments.python, arguments.rounds)
    cases = statements.read_cases(statements.GROUPS[group])
    cases = [case for case in cases if re.search(arguments.name, case.name)]
    sizes = statements.draw_sizes(group, arguments.seed)
    sizes |= {name: int(size) for name, size in (pair.split("=") for pair in arguments.size)}
    if arguments.program:
        print(statements.program(cases, sizes, seconds=1))
        sys.exit()
    print(f"{group}: {sizes}", flush=True)
    sides = [arguments.python], [arguments.binary, "run"]
    return statements.measure(group, cases, sizes, statements.GROUPS[group].seconds, sides, arguments.rounds)


def conditions(arguments: argparse.Namespace) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    query = "from importlib.metadata import version; print(version('torch'))"
    version = subprocess.check_output([arguments.python, "-c", query], text=True).strip()
    settings = [
        f"{name} {os.environ.get(name, 'unset')}" for name in ("OMP_NUM_THREADS", "OPENBLAS_CORETYPE")
    ]
    return (
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"load average {os.getloadavg()[1]:.1f}; PyTorch {version}; {', '.join(settings)}; "
        f"seed {arguments.seed}, rounds {arguments.rounds}."
    )


def main() -> int:
    arguments = parse_arguments()
    rows: list[Row] = []
    for group in arguments.group:
        measured = measure(group, arguments)
        print(*map(line, measured), sep="\n", flush=True)
        rows += measured
    print("", conditions(arguments), "", summary(rows), sep="\n")
    return any(row.problem for row in rows)


if __name__ == "__main__":
    sys.exit(main())
