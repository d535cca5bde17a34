"""Workers are confined, and the batch outlives them."""

import json
import os
import pty
import signal
import subprocess
import time
from pathlib import Path

import pytest
from samples import RIGHT, statuses

FOREVER = "# %% double-it\nwhile True:\n    pass\n# %% total\nx.sum()\n"


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def process_fields(process):
    return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()


def workers_of(batch):
    processes = (int(path.name) for path in Path("/proc").glob("[0-9]*"))
    found = []
    for process in processes:
        try:
            found += [process] if int(process_fields(process)[1]) == batch.pid else []
        except OSError:
            continue
    return found


def spinning_worker(batch):
    ticks = os.sysconf("SC_CLK_TCK") * 0.3
    return wait_for(
        lambda: [worker for worker in workers_of(batch) if int(process_fields(worker)[11]) > ticks]
    )[0]


@pytest.fixture
def start(binary, hand_in, tmp_path):
    """Starts grading a class in which bob's first answer loops for `work` million steps."""
    batches = []

    def run(work=1_000_000, **streams):
        lesson = json.loads((tmp_path / "lesson.json").read_text())
        lesson["steps"][0]["limits"] = {"work": work}
        hand_in(
            {"lesson.json": json.dumps(lesson), "c/ada.py": RIGHT, "c/bob.py": FOREVER, "c/eve.py": RIGHT}
        )
        command = [
            binary,
            "grade",
            "c",
            "--lessons",
            "lesson.json",
            "--lang",
            "en",
            "-j1",
            "-o",
            "report.json",
        ]
        batches.append(subprocess.Popen(command, cwd=tmp_path, **streams))
        return batches[-1]

    yield run
    for batch in batches:
        batch.kill()
        batch.wait()


def test_a_dead_worker_costs_one_answer(start, tmp_path):
    batch = start()
    worker = spinning_worker(batch)
    assert "Seccomp:\t2" in Path(f"/proc/{worker}/status").read_text()
    assert {"2", "3"} == set(os.listdir(f"/proc/{worker}/fd"))
    os.kill(worker, signal.SIGSEGV)
    assert batch.wait(60) == 1

    ada, bob, eve = json.loads((tmp_path / "report.json").read_text())["submissions"]
    assert statuses(ada) == statuses(eve) == ["pass", "pass"]
    assert [(mark["status"], mark.get("review")) for mark in bob["exercises"]] == [
        ("limit", True),
        ("pass", None),
    ]


def test_a_stalled_worker_is_replaced(binary, hand_in, tmp_path):
    """The batch waits for its submission on standard input, so its worker can be stopped before any job."""
    command = [binary, "grade", "-", "--lessons", "lesson.json", "-j1"]
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as batch:
        os.kill(wait_for(lambda: workers_of(batch))[0], signal.SIGSTOP)
        assert b"0.8/0.8" in batch.communicate(RIGHT.encode(), 60)[0]


def test_an_endless_loop_is_a_limit(start, tmp_path):
    assert start(work=1).wait(60) == 1
    bob = json.loads((tmp_path / "report.json").read_text())["submissions"][1]
    assert (statuses(bob), bob["review"]) == (["limit", "pass"], False)


def test_ctrl_c_leaves_the_old_report_and_no_worker(start, hand_in, tmp_path):
    hand_in({"report.json": "old"})
    terminal, device = pty.openpty()
    batch = start(stderr=device)
    os.close(device)
    worker = spinning_worker(batch)
    with os.fdopen(terminal, "rb", buffering=0) as screen:
        assert b"Grading [" in screen.read(100)
        batch.send_signal(signal.SIGINT)
        assert batch.wait(60) == 2
    assert [path.read_text() for path in tmp_path.glob("report*")] == ["old"]
    assert not Path(f"/proc/{worker}").exists()


def test_workers_can_use_blas_threads_and_memory(grade):
    code = "torch.set_num_threads(4)\nm = torch.ones(300, 300)\nbig = torch.ones(10_000_000) + 1\n"
    answer = f"# %% double-it\n{code}x * ((m @ m)[0, 0] / 300 * big[0]).long()"
    assert statuses(grade({"ada.py": answer}, "ada.py")["ada"])[0] == "pass"
