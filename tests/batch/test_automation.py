"""The Gradescope autograder, and the commands in the CI recipes."""

import json
import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import yaml
from samples import FIRST_ONLY, SECOND_ONLY, TEMPLATE, WRONG

ROOT = Path(__file__).resolve().parents[2]


def test_the_autograder_always_writes_results(tensortutor, hand_in, tmp_path):
    assert tensortutor("release", "lesson.json", "--gradescope", "-o", "out").returncode == 0
    root = tmp_path / "autograder"
    with zipfile.ZipFile(tmp_path / "out/autograder.zip") as archive:
        archive.extractall(root / "source")
    subprocess.run(["bash", root / "source/setup.sh"], check=True)

    def results():
        subprocess.run(
            ["bash", root / "source/run_autograder"], env=os.environ | {"AUTOGRADER_ROOT": root}, check=False
        )
        return json.loads((root / "results/results.json").read_text())

    assert "no file was handed in" in results()["output"]
    hand_in({"autograder/submission/one.py": FIRST_ONLY, "autograder/submission/two.py": SECOND_ONLY})
    hand_in({"autograder/submission/answers.py": TEMPLATE})
    assert [(test["name"], test["score"]) for test in results()["tests"]] == [
        ("double-it", 0.7),
        ("total", 0.1),
    ]
    (root / "source/tensortutor").unlink()
    assert "did not finish" in results()["output"]


def test_the_action_grades_with_the_instructors_lessons(binary, hand_in, tmp_path):
    hand_in({"repository/answers.py": WRONG, "repository/lessons/mine.json": "{}"})
    hand_in({"repository/.tensortutor-lessons/lessons/1.json": (tmp_path / "lesson.json").read_text()})
    (tmp_path / "tensortutor").mkdir()
    shutil.copy(binary, tmp_path / "tensortutor/tensortutor")

    action = yaml.safe_load((ROOT / "action.yml").read_text())
    inputs = {name: entry["default"] for name, entry in action["inputs"].items()}
    inputs |= {"student": "ada", "lessons-repository": "course/homework"}
    step = action["runs"]["steps"][-1]
    environment = {
        name: inputs[value.strip("${} ").removeprefix("inputs.")] for name, value in step["env"].items()
    }
    environment |= {"RUNNER_TEMP": tmp_path, "GITHUB_STEP_SUMMARY": tmp_path / "summary.md"}
    done = subprocess.run(
        ["bash", "-e", "-c", step["run"]],
        cwd=tmp_path / "repository",
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 1
    assert done.stdout.startswith("::error file=answers.py,line=2,title=ada%3A double-it (fail)::")
    assert "| ada | 0/0.8 |" in (tmp_path / "summary.md").read_text()
