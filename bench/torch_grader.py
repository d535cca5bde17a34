"""What `tensortutor check` and `grade` are measured against: a lean grader on real PyTorch.

torch_grader.py LESSON          proves that the lesson's right answers pass and its mistakes fail
torch_grader.py LESSON FOLDER   grades the folder, and prints the seconds that took and the points given

It builds the variables and the expected results once, then forks for each submission, as many at a time as
there are cores. It has no sandbox, diagnosis or report.
"""

import ast
import json
import os
import re
import sys
import time
from pathlib import Path
from types import CodeType
from typing import Any

import torch

Variables = dict[str, Any]
Cases = list[tuple[Variables, Any]]


def compiled(answer: str) -> CodeType:
    """Code that leaves the answer in `_`."""
    tree = ast.parse(answer)
    body = tree.body
    while isinstance(body[-1], ast.With):
        body = body[-1].body
    assert isinstance(body[-1], ast.Expr | ast.Assign)
    body[-1] = ast.Assign([ast.Name("_", ast.Store())], body[-1].value)
    return compile(ast.fix_missing_locations(tree), "answer", "exec")


def result_of(code: CodeType, given: Variables) -> Any:
    variables = {
        name: value.detach().clone().requires_grad_(value.requires_grad) if torch.is_tensor(value) else value
        for name, value in given.items()
    }
    exec(code, variables)
    return variables["_"]


def cases_of(step: dict[str, Any]) -> Cases:
    cases = []
    for case in step["cases"]:
        given = {"torch": torch}
        exec(f"{case}\n{step['setup']}", given)
        cases.append((given, result_of(compiled(step["solution"]), given)))
    return cases


def agrees(result: Any, expected: Any) -> bool:
    facts = [(t.shape, t.dtype, t.requires_grad) for t in (result, expected)]
    return facts[0] == facts[1] and bool(torch.allclose(result, expected, atol=1e-5))


def passes(answer: str, cases: Cases) -> bool:
    try:
        code = compiled(answer)
        return all(agrees(result_of(code, given), expected) for given, expected in cases)
    except Exception:
        return False


def points_of(submission: Path, exercises: dict[str, Cases]) -> int:
    cells = re.split(r"^# %% (.*)\n", submission.read_text(), flags=re.MULTILINE)
    return sum(passes(answer, exercises[name]) for name, answer in zip(cells[1::2], cells[2::2], strict=True))


def grade(folder: Path, exercises: dict[str, Cases]) -> int:
    """A child reports its points as its exit status."""
    running = points = 0
    for submission in folder.iterdir():
        if running == len(os.sched_getaffinity(0)):
            points += os.waitstatus_to_exitcode(os.wait()[1])
            running -= 1
        if os.fork() == 0:
            os._exit(points_of(submission, exercises))
        running += 1
    return points + sum(os.waitstatus_to_exitcode(os.wait()[1]) for _ in range(running))


def main() -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    steps = json.loads(Path(sys.argv[1]).read_text())["steps"]
    exercises = {step["id"]: cases_of(step) for step in steps}
    for step in steps:
        assert all(passes(answer, exercises[step["id"]]) for answer in step["accept"])
        assert not any(passes(mistake["answer"], exercises[step["id"]]) for mistake in step["mistakes"])
    if len(sys.argv) > 2:
        start = time.perf_counter()
        points = grade(Path(sys.argv[2]), exercises)
        print(time.perf_counter() - start, points)


if __name__ == "__main__":
    main()
