"""Every format, read back by a reader that is not ours."""

import csv
import io
import json
import re
import resource
import signal
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import classroom
import pytest
from samples import FIRST_ONLY, RIGHT, WRONG

FORMATS = ("text", "json", "junit", "csv", "canvas", "gradescope", "github", "html")
NOT_GRADED = None


class Page(HTMLParser):
    """The text under each class name, and the tags and attributes that appear."""

    def __init__(self, text):
        super().__init__()
        self.texts, self.tags, self.attributes, self.open = {}, set(), set(), []
        self.feed(text)
        assert not self.open

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)
        if tag not in ("meta", "input"):
            self.open.append((tag, dict(attributes).get("class")))

    def handle_endtag(self, tag):
        assert self.open.pop()[0] == tag

    def handle_data(self, data):
        if self.open:
            self.texts.setdefault(self.open[-1][1], []).append(data)


def table(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"), newline=""), strict=True))


def number(text):
    return float(text) if text else NOT_GRADED


def text_scores(text):
    found = re.findall(r"^(\S.*): (?:([\d.]+)/[\d.]+(?:, \d+ to review)?|not graded)$", text, re.MULTILINE)
    return {name: number(score) for name, score in found}


def json_scores(text):
    return {
        row["name"]: NOT_GRADED if "problem" in row else row["score"]
        for row in json.loads(text)["submissions"]
    }


def junit_scores(text):
    scores = {}
    for suite in ElementTree.fromstring(text):
        cases = suite.findall("testcase")
        assert int(suite.get("tests")) == len(cases)
        assert int(suite.get("failures")) == len(suite.findall("testcase/failure"))
        score = suite.find("properties/property[@name='score']")
        scores[suite.get("name")] = NOT_GRADED if score is None else float(score.get("value"))
    return scores


def canvas_scores(text):
    possible, *rows = table(text)
    assert list(possible)[:5] == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    assert possible["Student"] == "Points Possible"
    return {row["Student"]: number(list(row.values())[5]) for row in rows}


def gradescope_scores(text):
    results = json.loads(text)
    assert results["score"] == pytest.approx(sum(test["score"] for test in results["tests"]))
    return text_scores(results["output"])


def html_scores(text):
    texts = Page(text).texts
    return {
        name: number(score.split("/")[0].strip("–"))
        for name, score in zip(texts["name"][1:], texts["score"][1:], strict=True)
    }


READERS = {
    "text": text_scores,
    "json": json_scores,
    "junit": junit_scores,
    "csv": lambda text: {row["name"]: number(row["score"]) for row in table(text)},
    "canvas": canvas_scores,
    "gradescope": gradescope_scores,
    "github": lambda text: text_scores(re.sub(r"^::.*\n", "", text, flags=re.MULTILINE)),
    "html": html_scores,
}


@pytest.fixture(scope="module")
def messy(binary, tmp_path_factory):
    """Runs the program beside a messy class of 500 and its three shards' reports."""
    folder = tmp_path_factory.mktemp("messy")
    files, expected = classroom.messy_class(500)
    classroom.write_files(
        folder, {"lesson.json": json.dumps(classroom.lesson()), "class.zip": classroom.zipped(files)}
    )

    def run(*arguments):
        command = [*arguments, "--lang", "en", "--fail-under", "0"]
        return subprocess.run(
            command,
            cwd=folder,
            capture_output=True,
            check=True,
            env={"PATH": "/usr/bin:/bin", "HOME": folder},
        ).stdout.decode()

    grading = [binary, "grade", "class.zip", "--lessons", "lesson.json"]
    shards = [*grading, "-j1", "--lang", "en", "--fail-under", "0", "--shard", "{}/3", "-o", "shard-{}.json"]
    subprocess.run(["parallel", "--will-cite", "-q", *shards, ":::", "1", "2", "3"], cwd=folder, check=True)
    run(*grading, "-j3", "-o", "whole.json", "--feedback", "feedback")
    return folder, expected, run, grading


def test_the_right_exercises_pass(messy):
    folder, expected, _, _ = messy
    rows = json.loads((folder / "whole.json").read_text())["submissions"]
    passed = {
        row["name"]: NOT_GRADED
        if "problem" in row
        else {mark["id"] for mark in row["exercises"] if mark["status"] == "pass"}
        for row in rows
    }
    assert passed == expected


@pytest.mark.parametrize("name", FORMATS)
def test_scores_agree_in_every_format(binary, messy, name):
    _, expected, run, _ = messy
    text = run(binary, "merge", "shard-3.json", "shard-1.json", "shard-2.json", "--format", name)
    assert READERS[name](text) == {
        student: NOT_GRADED if passed is None else len(passed) for student, passed in expected.items()
    }


def test_every_format_is_read_back(tensortutor):
    assert re.search(r"--format .* (\S+)", tensortutor("merge", "--help").stdout)[1] == "|".join(FORMATS)


def test_merged_shards_equal_one_run(binary, messy):
    folder, _, run, grading = messy
    merging = [binary, "merge", "shard-2.json", "shard-3.json", "shard-1.json"]
    assert run(*merging, "--format", "json") == (folder / "whole.json").read_text()
    assert run(*merging, "--format", "html") == run(*grading, "--format", "html")


def test_each_student_gets_feedback(messy):
    folder, expected, _, _ = messy
    assert {path.stem for path in (folder / "feedback").iterdir()} == set(expected)


@pytest.mark.parametrize(
    ("shards", "complaint"),
    [
        (["shard-1.json", "shard-3.json"], "shard 2/3 is missing"),
        (["shard-1.json", "shard-2.json", "shard-2.json"], "shard 2/3 was given twice"),
        (["shard-1.json", "whole.json"], "not shards of one run"),
        (["whole.json", "whole.json"], "is in two of the reports"),
        (["lesson.json"], "not a JSON report"),
    ],
)
def test_merge_refuses_a_wrong_set(tensortutor, messy, shards, complaint):
    done = tensortutor("merge", *(messy[0] / shard for shard in shards))
    assert (done.returncode, done.stdout) == (2, "")
    assert complaint in done.stderr


ATTACK = '<img src=x onerror=go()>]]>&amp; "q" \x1b[2J\u202e\n::error::forged\n##[error]forged | [a](b)'
HOSTILE_NAMES = ["=cmd|' calc'!A0", "::warning::forged", '<b>"&,', "a##[error]b", "_b___,", "x" * 240]


@pytest.fixture
def report(tensortutor, hand_in):
    def run(name, *arguments, env=None):
        done = tensortutor("grade", "c", "--lessons", "lesson.json", "--format", name, *arguments, env=env)
        assert done.returncode == 1, done.stderr
        return done.stdout

    return run


def test_students_text_stays_text(report, hand_in, tmp_path):
    answer = f"# %% double-it\nraise ValueError({ATTACK!r})\n# %% {ATTACK.splitlines()[0]}\n1"
    hand_in({f"c/{name}.py": answer for name in HOSTILE_NAMES})
    environment = {"GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md")}
    texts = {name: report(name, "--feedback", "out", env=environment) for name in FORMATS}

    for name, text in texts.items():
        assert not re.search("[\x00-\x08\x0b-\x1f\u202e]", text), name
        if name not in ("csv", "canvas", "github"):
            assert READERS[name](text) == dict.fromkeys(HOSTILE_NAMES, 0)
    assert (
        "'=cmd|' calc'!A0" in READERS["csv"](texts["csv"]).keys() & READERS["canvas"](texts["canvas"]).keys()
    )
    page = Page(texts["html"])
    assert not page.tags & {"img", "script", "link"}
    assert not page.attributes & {"onerror", "src"}
    assert "##[" not in texts["github"]
    commands = [line for line in texts["github"].splitlines() if line.lstrip().startswith("::")]
    assert commands and all(line.startswith("::error ") for line in commands)
    assert not re.search(r"<(?!br>)|\]\(", (tmp_path / "summary.md").read_text())
    assert len(list((tmp_path / "out").iterdir())) == len(HOSTILE_NAMES)


def test_hidden_cases_reach_only_the_staff(report, hand_in, tmp_path):
    hand_in({"c/eve.py": "# %% double-it\nif n > 2:\n    raise KeyError(n)\n2 * x"})
    for name in FORMATS:
        assert not re.search(r"731|KeyError", report(name)), name
    assert "731" in report("text", "--staff", "--feedback", "out")
    assert "731" not in (tmp_path / "out/eve.txt").read_text()
    assert "731" not in report("gradescope", "--staff")


def test_unsupported_code_is_marked_for_review_everywhere(report, hand_in):
    hand_in({"c/ada.py": FIRST_ONLY + "# %% total\ntorch.fft.fft(x)[0].real"})
    for name in FORMATS:
        assert re.search(r'to review|"review": true|,"total",,', report(name).split("</style>")[-1]), name


@pytest.mark.parametrize(
    ("answer", "named"),
    [
        ("import pandas\nx", "(pandas 모듈)"),
        ("torch.nn.LazyLinear(1)(x.float())", "(답안에서 지연 초기화 층 사용)"),
        ("class Both(list, dict): pass\nx", "(다중 상속)"),
        ("torch.fft.fft(x)", "(torch.fft)"),
    ],
)
def test_an_unsupported_feature_is_named_in_korean(report, hand_in, answer, named):
    hand_in({"c/ada.py": FIRST_ONLY + "# %% total\n" + answer})
    assert named in report("html", "--lang", "ko")


def test_canvas_rows_carry_the_user_id(report, hand_in):
    hand_in({"c/kimada_4711_900_answers.py": WRONG})
    row = table(report("canvas", "--title", "HW 1"))[1]
    assert (row["Student"], row["ID"], row["HW 1"]) == ("kimada", "4711", "0")


@pytest.mark.parametrize(
    ("answers", "percent", "status"),
    [(RIGHT, 100, 0), (FIRST_ONLY, 87.5, 0), (FIRST_ONLY, 88, 1), ("", 1, 1)],
)
def test_fail_under(tensortutor, hand_in, answers, percent, status):
    hand_in({"ada.py": answers})
    assert (
        tensortutor("grade", "ada.py", "--lessons", "lesson.json", "--fail-under", percent).returncode
        == status
    )


def test_a_recorded_choice_counts_for_nothing(tensortutor, grade, hand_in):
    choice = {"id": "pick", "kind": "choice", "prompt": "Which?", "options": ["a", "b"], "solution": "2"}
    hand_in({"quiz.json": json.dumps({"format": 1, "id": "quiz", "title": "Quiz", "steps": [choice]})})
    assert tensortutor("release", "quiz.json", "-o", "handout").returncode == 0
    row = grade({"ada.py": "# %% pick\n1"}, "ada.py", "--lessons", "handout")["ada"]
    assert (row["exercises"][0]["status"], row["score"], row["max_score"]) == ("recorded", 0, 0)


def test_a_write_that_fails_midway_leaves_the_old_report(binary, hand_in, tmp_path):
    def allow_small_files_only():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    hand_in({f"class/student{number}.py": WRONG for number in range(50)} | {"report.json": "old"})
    command = [binary, "grade", "class", "--lessons", "lesson.json", "-o", "report.json"]
    done = subprocess.run(
        command, cwd=tmp_path, preexec_fn=allow_small_files_only, capture_output=True, check=False
    )
    complaint = done.stderr.partition(b"libgcov")[0]  # The limit stops the coverage counters too.
    assert (done.returncode, complaint) == (2, b"tensortutor: report.json: File too large\n")
    assert [path.read_text() for path in tmp_path.glob("report*")] == ["old"]


def test_a_private_report_stays_private(tensortutor, hand_in, tmp_path):
    hand_in({"ada.py": RIGHT, "marks.csv": "old"})
    (tmp_path / "marks.csv").chmod(0o600)
    tensortutor("grade", "ada.py", "--lessons", "lesson.json", "-o", "marks.csv")
    assert "ada" in (tmp_path / "marks.csv").read_text()
    assert (tmp_path / "marks.csv").stat().st_mode & 0o777 == 0o600
