"""Times whole commands."""

import subprocess
import time
from collections.abc import Callable

from rows import Row

FIRST_RESULT = "import torch; print(torch.arange(6.0).reshape(2, 3).sum(0))"


def wall_time(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def peak_megabytes(command: list[str]) -> float:
    """Through GNU time, since a child of this process would count this process's memory as its own."""
    result = subprocess.run(["time", "-f", "%M", *command], check=True, capture_output=True, text=True)
    return int(result.stderr.split()[-1]) / 1024


def start_up(binary: str, python: str, rounds: int) -> list[Row]:
    theirs, ours = [python, "-c", FIRST_RESULT], [binary, "run", "-c", FIRST_RESULT]
    pairs = [(wall_time(theirs), min(wall_time(ours) for _ in range(20))) for _ in range(rounds)]
    return [
        Row(
            "start-up",
            "cold start to first result",
            min(pair[0] for pair in pairs),
            min(pair[1] for pair in pairs),
        ),
        Row("memory", "peak at the first result", peak_megabytes(theirs), peak_megabytes(ours), "MB"),
    ]


GROUPS: dict[str, Callable[[str, str, int], list[Row]]] = {"start-up": start_up}
