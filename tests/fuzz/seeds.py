"""Usage: seeds.py TARGET FOLDER DICTIONARY. Writes a target's first inputs, from the tests and the course."""

import hashlib
import io
import json
import re
import sys
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
SCRIPT = "import math, os\ndef f(x):\n    return x\n# %% given\nx = 1\n# %% add-one\nx + 1\n# %% guess\n3\n"
MARK = {"id": "e", "status": "fail", "score": 0, "max_score": 1, "failed": ["shape"], "message": "`<a>`"}


def programs() -> Iterator[str]:
    for path in sorted(ROOT.glob("tests/conformance/*.py")):
        yield from re.split(r"(?m)^# %% .*\n", path.read_text())


def steps() -> Iterator[dict[str, Any]]:
    for path in [*sorted(ROOT.glob("lessons/**/*.json")), ROOT / "tests/data/example-lesson.json"]:
        for step in json.loads(path.read_text()).get("steps", []):
            prose = {key: "Text." for key in ("prompt", "explain", "text") if key in step}
            yield {key: value for key, value in step.items() if key != "hints"} | prose


def lessons() -> Iterator[str]:
    for step in list(steps())[::4]:
        yield json.dumps({"format": 1, "id": "l", "title": "L", "steps": [step]}, ensure_ascii=False)


def answers() -> Iterator[str]:
    for step in steps():
        exercise = {key: value for key, value in step.items() if key not in ("accept", "mistakes")}
        for mistake in step.get("mistakes", [])[:1]:
            code = mistake["answer"]
            yield json.dumps(exercise) + "\n" + (code if isinstance(code, str) else "\n".join(code))
    for slip in json.loads((ROOT / "tests/data/mistakes.json").read_text()):
        exercise = {"id": "e", "prompt": "P", "setup": slip["setup"], "solution": slip["right"]}
        yield json.dumps(exercise) + "\n" + slip["wrong"]


def submissions() -> Iterator[str | bytes]:
    cells = [{"cell_type": "code", "source": cell.splitlines(True)} for cell in re.split("(?=# %%)", SCRIPT)]
    notebook = json.dumps(
        {"cells": [*cells, {"cell_type": "markdown", "source": "# %% guess"}], "nbformat": 4}
    )
    yield from (SCRIPT, notebook, "\ufeff%pip install x\r\n# %% [markdown]\r\n'''\n# %% ADD one\n'''")
    roster = "submission_1:\n  :submitters:\n  - :name: Ada\n    :sid: '7'\n"
    for files in (
        {"class/ada.py": SCRIPT, "class/김/hw.ipynb": notebook},
        {"ada_late_12_34_hw.py": SCRIPT, "Bob B_5_assignsubmission_file_/hw.py": SCRIPT},
        {"export/submission_metadata.yml": roster, "export/submission_1/hw.py": SCRIPT},
    ):
        zipped, tarred = io.BytesIO(), io.BytesIO()
        with zipfile.ZipFile(zipped, "w") as zip_file, tarfile.open(fileobj=tarred, mode="w") as tar_file:
            for name, text in files.items():
                zip_file.writestr(zipfile.ZipInfo(name), text)
                member = tarfile.TarInfo(name)
                member.size = len(text.encode())
                tar_file.addfile(member, io.BytesIO(text.encode()))
        yield from (zipped.getvalue(), tarred.getvalue()[:4096])


def reports() -> Iterator[str]:
    mark = MARK | {"cause": "c", "answer": "=x", "file": "a.py", "line": 4, "cell": 1, "review": True}
    row = {"name": "ada", "path": "a.py", "score": 0, "max_score": 1, "notes": ["n"], "exercises": [mark]}
    other = row | {"name": "bob", "lms": "canvas", "lms_id": "7", "problem": "p", "exercises": [MARK]}
    for rows in ([row], [row, other]):
        yield json.dumps(
            {"format": 1, "title": "T", "exercises": [{"id": "e", "points": 1}], "submissions": rows}
        )


def specs() -> list[str]:
    return [
        "*^+z#030,.5f",
        "_b",
        ".3%",
        "{0!r:>{1}} {a[a][0].real:e}",
        "%-+08.3d",
        "%(a)s %%",
        "%*c",
        "값=9n",
    ]


SEEDS: dict[str, Callable[[], Any]] = {
    "source": programs,
    "format": lambda: [value + spec for value in "0123456789" for spec in specs()],
    "lesson": lessons,
    "submission": submissions,
    "report": reports,
    "answer": answers,
    "program": programs,
    "calls": lambda: ["r = t + w"],
}


def main(target: str, folder: str, dictionary: str) -> None:
    seeds = [seed.encode() if isinstance(seed, str) else seed for seed in SEEDS[target]()]
    for seed in seeds:
        (Path(folder) / hashlib.sha256(seed).hexdigest()[:40]).write_bytes(seed)
    words = {word for seed in seeds for word in re.findall(rb'"\w{1,20}": ?|\.?[A-Za-z_]{2,20}', seed)}
    words |= {b"1e999", b"-1", b"2147483648", b"9223372036854775807", b"null", b"[]", b"{}", rb"\u0000"}
    Path(dictionary).write_text("".join('"\\x' + word.hex(" ").replace(" ", "\\x") + '"\n' for word in words))


if __name__ == "__main__":
    main(*sys.argv[1:])
