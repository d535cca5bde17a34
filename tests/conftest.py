import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def binary():
    return str(Path(os.environ.get("TENSORTUTOR", ROOT / "build" / "tensortutor")).resolve())


@pytest.fixture
def tensortutor(binary, tmp_path):
    """Runs the program in an empty folder, in English and with no saved progress."""

    def run(*arguments, stdin="", env=None):
        settings = {"XDG_DATA_HOME": str(tmp_path / "data"), "LC_ALL": "C.UTF-8", "LANGUAGE": ""}
        return subprocess.run(
            [binary, *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            cwd=tmp_path,
            env=os.environ | settings | (env or {}),
            timeout=300,
            check=False,
        )

    return run
