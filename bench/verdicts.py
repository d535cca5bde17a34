"""The tutor's CPU time from Enter to the drawn verdict, for each answer in the course, and its peak memory.

Each answer is the first of a fresh visit to its exercise. Usage: python3 bench/verdicts.py [BINARY]
"""

import json
import os
import pty
import select
import statistics
import subprocess
import sys
import tempfile
import termios
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
CLEAR, REDRAW = "\x03", "\x0c"
ROUNDS = 3


class Tutor:
    def __init__(self, binary: str, folder: str, *arguments: str) -> None:
        self.terminal, line = pty.openpty()
        termios.tcsetwinsize(line, (24, 80))
        settings = {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8", "XDG_DATA_HOME": folder}
        command = [binary, "learn", "--cuda", "sim", *arguments]
        self.process = subprocess.Popen(
            command, stdin=line, stdout=line, env=settings, start_new_session=True
        )
        self.facts = Path("/proc", str(self.process.pid))
        os.read(self.terminal, 1)
        self.press(REDRAW)

    def milliseconds(self) -> float:
        return int((self.facts / "schedstat").read_text().split()[0]) / 1e6

    def is_waiting(self) -> bool:
        return (self.facts / "stat").read_text().split()[2] == "S"

    def press(self, keys: str) -> str:
        """Returns what is drawn until the tutor waits for keys again."""
        before, drawn = self.milliseconds(), b""
        os.write(self.terminal, keys.encode())
        while True:
            is_done = self.is_waiting() and self.milliseconds() > before
            if select.select([self.terminal], [], [], 0.001)[0]:
                drawn += os.read(self.terminal, 1 << 16)
            elif is_done:
                return drawn.decode(errors="replace")

    def answer(self, exercise: str, code: str) -> float:
        self.press(f"{CLEAR}:prev\r")
        self.press(f"{CLEAR}:go {exercise}\r")
        self.press(f"{CLEAR}\x1b[200~{code}\n\x1b[201~")
        before = self.milliseconds()
        self.press("\r")
        spent = self.milliseconds() - before
        assert "Enter grade" not in self.press(REDRAW), exercise
        return spent

    def peak_megabytes(self) -> float:
        return int((self.facts / "status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def text_of(code: Any) -> str:
    return "\n".join(code) if isinstance(code, list) else str(code)


def answers() -> Iterator[tuple[str, str]]:
    for path in sorted(ROOT.glob("lessons/*/*.json")):
        for step in json.loads(path.read_text())["steps"]:
            right = [step["solution"]] if "id" in step and step.get("kind") != "predict" else []
            wrong = [mistake["answer"] for mistake in step.get("mistakes", [])]
            for code in right + step.get("accept", []) + wrong:
                yield step["id"], text_of(code)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        tutor = Tutor(sys.argv[1] if len(sys.argv) > 1 else str(ROOT / "build/tensortutor"), folder)
        try:
            times = sorted((min(tutor.answer(*each) for _ in range(ROUNDS)), each) for each in answers())
            peak = tutor.peak_megabytes()
        finally:
            tutor.process.kill()
    for spent, (exercise, code) in times[-12:]:
        print(f"{spent:6.1f} ms  {exercise}: {code[-60:]!r}")
    median = statistics.median(spent for spent, _ in times)
    print(f"{len(times)} answers: median {median:.1f} ms, slowest {times[-1][0]:.1f} ms; peak {peak:.1f} MB")


if __name__ == "__main__":
    main()
