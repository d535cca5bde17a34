import json
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "bench"))

import classroom  # noqa: E402

LESSON = {
    "format": 1,
    "id": "warm-up",
    "title": "Warm-up",
    "steps": [
        {
            "id": "double-it",
            "prompt": "Double x.",
            "cases": ["n = 2", "n = 731"],
            "setup": "x = torch.arange(n)",
            "solution": "2 * x",
            "points": 0.7,
        },
        {
            "id": "total",
            "prompt": "Add up x.",
            "setup": "x = torch.rand(3)",
            "starter": "x.mean()",
            "solution": "x.sum()",
            "points": 0.1,
            "limits": {"work": 1},
        },
    ],
}


@pytest.fixture
def hand_in(tmp_path):
    """Writes files into the test's folder, beside a lesson.json with the exercises double-it and total."""
    classroom.write_files(tmp_path, {"lesson.json": json.dumps(LESSON)})
    return lambda files: classroom.write_files(tmp_path, files)


@pytest.fixture
def grade(tensortutor, hand_in):
    """Writes the files, grades the paths, and returns the JSON report's rows by name."""

    def run(files, *arguments, env=None):
        hand_in(files)
        done = tensortutor("grade", "--lessons", "lesson.json", "--format", "json", *arguments, env=env)
        assert done.returncode in (0, 1), done.stderr
        rows = json.loads(done.stdout)["submissions"]
        by_name = {row["name"]: row for row in rows}
        assert len(by_name) == len(rows)
        return by_name

    return run
