"""Times whole commands."""

import json
import math
import os
import pty
import select
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import classroom
from rows import Row

FIRST_RESULT = "import torch; print(torch.arange(6.0).reshape(2, 3).sum(0))"
TORCH_GRADER = str(Path(__file__).with_name("torch_grader.py"))
STUDENTS = 500
# PyTorch has no simulated GPU.
TASKS = [task for task in classroom.TASKS if "gpu" not in task.id]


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


@contextmanager
def homework() -> Iterator[Path]:
    """A lesson file, in a temporary folder."""
    steps = [
        {
            "id": task.id,
            "prompt": f"Solve {task.id}.",
            "cases": classroom.CASES,
            "setup": task.setup or "pass",
            "solution": task.right[0],
            "accept": task.right[1:],
            "mistakes": [{"answer": answer, "say": "Not that."} for answer in task.wrong],
        }
        for task in TASKS
    ]
    with tempfile.TemporaryDirectory() as folder:
        lesson = Path(folder, "lesson.json")
        lesson.write_text(json.dumps({"format": 1, "id": "homework", "title": "Homework", "steps": steps}))
        yield lesson


def check(binary: str, python: str, rounds: int) -> list[Row]:
    with homework() as lesson:
        theirs, ours = [python, TORCH_GRADER, str(lesson)], [binary, "check", str(lesson)]
        times = [(wall_time(theirs), wall_time(ours)) for _ in range(rounds)]
    course = min(wall_time([binary, "check"]) for _ in range(rounds))
    return [
        Row("check", "one lesson, from a cold start", min(t[0] for t in times), min(t[1] for t in times)),
        Row("check-course", "the built-in course", math.nan, course),
    ]


def grade(binary: str, python: str, rounds: int) -> list[Row]:
    """PyTorch's time leaves out its start. Ours is the whole command, with diagnoses and a report."""
    theirs = ours = math.inf
    with homework() as lesson:
        folder, report = lesson.with_name("class"), lesson.with_name("report.json")
        for student in classroom.students(STUDENTS):
            script = classroom.script({task.id: student.answers[task.id] for task in TASKS})
            classroom.write_files(folder, {f"{student.name}.py": script})
        options = ["--lessons", str(lesson), "--format", "json", "-o", str(report), "--fail-under", "0"]
        for _ in range(rounds):
            seconds, their_points = subprocess.check_output([python, TORCH_GRADER, lesson, folder]).split()
            theirs = min(theirs, float(seconds))
            ours = min(ours, wall_time([binary, "grade", str(folder), *options]))
        points = sum(submission["score"] for submission in json.loads(report.read_text())["submissions"])
    problem = "" if points == int(their_points) else f"marks differ ({int(their_points)}, {points})"
    return [Row("grade", "each submission", theirs / STUDENTS, ours / STUDENTS, problem=problem)]


def seconds_until_shown(terminal: int, keys: bytes, text: bytes) -> float:
    """Then waits for the screen to settle."""
    start, shown = time.perf_counter(), b""
    os.write(terminal, keys)
    while text not in shown:
        if not select.select([terminal], [], [], 10)[0]:
            raise TimeoutError(f"the tutor never showed {text!r}")
        shown += os.read(terminal, 1 << 16)
    seconds = time.perf_counter() - start
    while select.select([terminal], [], [], 0.02)[0]:
        os.read(terminal, 1 << 16)
    return seconds


def answer_in_tutor(binary: str) -> tuple[float, float]:
    """The seconds from a key to its echo, and from Enter to the verdict."""
    terminal, line = pty.openpty()
    with homework() as lesson:
        settings = {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8", "XDG_DATA_HOME": str(lesson.parent)}
        command = [binary, "learn", "--cuda", "sim", "--lessons", str(lesson), "row-sums"]
        with subprocess.Popen(
            command, stdin=line, stdout=line, env=settings, start_new_session=True
        ) as child:
            try:
                seconds_until_shown(terminal, b"", b">>>")
                seconds_until_shown(terminal, b"x.sum(", b"(")
                echo = seconds_until_shown(terminal, b"1)", b"1")
                return echo, seconds_until_shown(terminal, b"\r", b"Correct")
            finally:
                child.kill()
                os.close(terminal)
                os.close(line)


def tutor(binary: str, python: str, rounds: int) -> list[Row]:
    times = [answer_in_tutor(binary) for _ in range(3 * rounds)]
    return [
        Row("tutor-key", "from a key to its echo", math.nan, min(t[0] for t in times)),
        Row("tutor-verdict", "from Enter to the verdict", math.nan, min(t[1] for t in times)),
    ]


GROUPS: dict[str, Callable[[str, str, int], list[Row]]] = {
    "start-up": start_up,
    "check": check,
    "grade": grade,
    "tutor": tutor,
}
