"""Usage: runaways.py BINARY [WORK [TEXT]]. Grades each line of runaways.txt alone, and lists what it cost.

WORK is the limit in millions of steps; TEXT picks the lines that hold it.
"""

import json
import os
import re
import sys
import tempfile
from pathlib import Path


def runaways() -> list[str]:
    lines = Path(__file__).with_suffix(".txt").read_text().splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def code_of(line: str, size: int = 3_000_000) -> str:
    def repeated(match: re.Match[str]) -> str:
        count = size // (len(match[1].encode()) + 4 * match[1].count("№"))
        return "".join(match[1].replace("№", str(number)) for number in range(count))

    return re.sub("⟦(.*?)⟧", repeated, line).replace("⏎", "\n").replace("∞", "while True:")


def write_class(folder: Path, answers: list[str], work: int, solution: str = "x * 2") -> list[str]:
    """Writes a lesson and a student for each answer, and returns the arguments that grade them in order."""
    exercise = {"id": "e", "prompt": "P", "setup": "x = torch.rand(3)", "solution": solution}
    lesson = {"format": 1, "id": "l", "title": "L", "steps": [exercise | {"limits": {"work": work}}]}
    (folder / "lesson.json").write_text(json.dumps(lesson))
    paths = [folder / f"s{number:04}.py" for number in range(len(answers))]
    for path, answer in zip(paths, answers, strict=True):
        path.write_text(answer if "# %% e" in answer else f"# %% e\n{answer}\n")
    lessons = str(folder / "lesson.json")
    return ["grade", *map(str, paths), "--lessons", lessons, "--format", "json", "--cuda", "sim", "-j", "1"]


def main(binary: str, work: str = "300", text: str = "") -> None:
    for line in (line for line in runaways() if text in line):
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as output:
            arguments = write_class(Path(folder), [code_of(line)], int(work))
            redirect = [(os.POSIX_SPAWN_DUP2, output.fileno(), 1)]
            _, _, usage = os.wait4(
                os.posix_spawn(binary, [binary, *arguments], os.environ, file_actions=redirect), 0
            )
            output.seek(0)
            mark = json.load(output)["submissions"][0]["exercises"][0]
        status = "CRASH" if mark.get("review") and mark["status"] == "limit" else mark["status"]
        seconds = usage.ru_utime + usage.ru_stime
        print(f"{seconds:6.2f} s {usage.ru_maxrss >> 10:4} MiB  {status:6} {line}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
