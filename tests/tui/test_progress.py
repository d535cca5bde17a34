"""The progress file, `list` and `export`."""

import json
import os
import resource
import signal
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from terminal import LESSON


@pytest.fixture
def database(tmp_path):
    path = tmp_path / "data" / "tensortutor" / "progress.sqlite"
    path.parent.mkdir(parents=True)
    return path


@pytest.fixture
def solved(tensortutor):
    def ids(lessons=LESSON):
        course = ["--lessons", lessons] if lessons else []
        listing = json.loads(tensortutor("list", "--format", "json", *course).stdout)
        return [item["id"] for lesson in listing["lessons"] for item in lesson["exercises"] if item["done"]]

    return ids


def change(database, script):
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript(script)


def test_a_pass_and_a_draft_survive_kill_9(tutor, solved):
    screen = tutor("swap")
    screen.enter("x.T", ":go big")
    screen.type("cube * ")
    screen.see(">>> cube * ")
    os.kill(screen.child(), signal.SIGKILL)
    assert solved() == ["swap"]
    later = tutor()
    later.press("Enter")
    later.see("Double cube.", ">>> cube * ")


def test_two_tutors_lose_nothing(tutor, solved):
    first, second = tutor("swap"), tutor("swap")
    first.enter("x.T", ":go big")
    first.see("Double")
    second.enter("x + 1", ":go pick", "2")
    second.see("Correct:")
    first.press("F5")
    first.see("2 of 6 solved")
    first.press("C-d")
    first.see("saved")
    assert solved() == ["swap", "pick"]


def test_courses_with_the_same_ids_stay_apart_and_a_moved_one_is_known(plainly, solved, tmp_path):
    plainly("x.T", at="swap")
    other, moved = tmp_path / "other.json", tmp_path / "moved.json"
    other.write_text(LESSON.read_text().replace("A tour", "Homework"))
    moved.write_text(LESSON.read_text())
    assert solved(other) == []
    assert solved(moved) == ["swap"]


def test_a_folder_that_cannot_be_made(plainly, tmp_path):
    (tmp_path / "file").touch()
    output = plainly("x.T", at="swap", env={"XDG_DATA_HOME": str(tmp_path / "file")})
    assert output.count("Your progress cannot be saved") == 1
    assert "Correct:" in output
    assert "1 of 6 solved, but your progress could not be saved" in output


def test_what_could_not_be_saved_is_saved_when_there_is_room_again(tutor, solved):
    screen = tutor("swap")
    resource.prlimit(screen.child(), resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
    screen.enter("x.T")
    screen.see("Correct:", "cannot be saved", "not saved")
    resource.prlimit(screen.child(), resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    screen.press("Enter")
    screen.see("What comes out?", without="not saved")
    assert solved() == ["swap"]


def test_a_read_only_folder_is_still_read(binary, plainly, database):
    plainly("x.T", at="swap")
    database.chmod(0o444)
    database.parent.chmod(0o555)
    as_anyone = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    result = subprocess.run(
        [*as_anyone, binary, "learn", "pick", "--lang", "en", "--lessons", LESSON],
        input="2\n",
        env=os.environ | {"XDG_DATA_HOME": str(database.parents[1])},
        capture_output=True,
        text=True,
        check=False,
    )
    database.parent.chmod(0o755)
    if result.stderr.startswith("setpriv:"):
        pytest.skip("root cannot give up its right to write here")
    assert "cannot be saved" in result.stdout
    assert "2 of 6 solved, but" in result.stdout


@pytest.mark.parametrize("keeps_header", [False, True])
def test_a_damaged_file_is_set_aside(plainly, solved, tensortutor, database, keeps_header):
    plainly("2", at="pick")
    sound = database.read_bytes()
    damaged = (sound[:4096] if keeps_header else b"").ljust(len(sound), b"\x55")
    for number in (1, 2):
        database.write_bytes(damaged)
        assert tensortutor("export", "--lessons", LESSON).returncode == 2
        assert "was damaged" in plainly("x.T", at="swap")
        assert database.with_name(f"progress.sqlite.damaged-{number}").read_bytes() == damaged
        assert solved() == ["swap"]


@pytest.mark.parametrize("command", ["learn", "list", "export"])
def test_a_newer_format_is_refused_by_name(tensortutor, database, command):
    change(database, "CREATE TABLE future (x); PRAGMA user_version = 7")
    before = database.read_bytes()
    result = tensortutor(command)
    assert result.returncode == 2
    assert "format 7" in result.stderr
    assert database.read_bytes() == before


def test_format_1_is_still_read(plainly, solved, tensortutor, database):
    change(database, Path(__file__).with_name("progress-format-1.sql").read_text())
    assert solved() == ["swap"]
    assert "# %% big\ncube * 3\n" in tensortutor("export", "--lessons", LESSON).stdout
    output = plainly(":review")
    assert "go on with big" in output
    assert "review 1 of 1" in output


def test_history_stays_bounded(plainly, database):
    plainly(":play", *map(str, range(1200)))
    with closing(sqlite3.connect(database)) as connection:
        assert connection.execute("SELECT count(*) FROM history").fetchone() == (1000,)


def test_list(plainly, tensortutor, tmp_path):
    assert "0 of 6 solved" in tensortutor("list", "--lessons", LESSON).stdout
    assert not (tmp_path / "data").exists()
    plainly("x.T", at="swap")
    text = tensortutor("list", "--lessons", LESSON).stdout
    assert "1. A tour (tour)  1/6\n  ✓ swap   code     Rows into columns\n  · guess  predict\n" in text
    (lesson,) = json.loads(tensortutor("list", "--format", "json", "--lessons", LESSON).stdout)["lessons"]
    assert (lesson["id"], lesson["title"]) == ("tour", "A tour")
    assert lesson["exercises"][:2] == [
        {"id": "swap", "kind": "code", "done": True},
        {"id": "guess", "kind": "predict", "done": False},
    ]
    assert tensortutor("list", "--format", "csv").returncode == 2


@pytest.mark.parametrize("name", ["me.py", "me.ipynb"])
def test_an_export_grades_as_the_tutor_did(plainly, tensortutor, name):
    plainly("x.T", "x + 1", ":skip", "76", ":skip", "2", ":go big", "cube * 3", "cube.view(7)", at="swap")
    assert tensortutor("export", "--lessons", LESSON, "-o", name).returncode == 0
    report = json.loads(tensortutor("grade", name, "--lessons", LESSON, "--format", "json").stdout)
    statuses = {item["id"]: item["status"] for item in report["submissions"][0]["exercises"]}
    assert statuses == {
        "swap": "pass",
        "guess": "fail",
        "pick": "pass",
        "mend": "missing",
        "big": "error",
        "move": "missing",
    }
