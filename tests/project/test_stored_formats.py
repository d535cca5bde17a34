"""What format 1 wrote still opens. The samples are never edited."""

import json
import shutil
from pathlib import Path

import pytest

SAMPLES = Path(__file__).resolve().parents[1] / "data" / "format-1"


@pytest.mark.parametrize(("lesson", "score"), [("lesson.json", 7), ("handout.json", 6)])
@pytest.mark.parametrize("name", ["submission.py", "submission.ipynb"])
def test_a_submission_gets_full_marks(tensortutor, tmp_path, lesson, score, name):
    shutil.copy(SAMPLES / name, tmp_path / name)
    done = tensortutor("grade", name, "--lessons", SAMPLES / lesson, "--format", "json")
    (row,) = json.loads(done.stdout)["submissions"]
    assert (done.returncode, row["score"], row["max_score"]) == (0, score, score)


def test_a_report_is_read_whole(tensortutor):
    merged = tensortutor("merge", SAMPLES / "report.json", "--format", "json").stdout
    assert (
        json.loads(merged)["submissions"] == json.loads((SAMPLES / "report.json").read_text())["submissions"]
    )
