"""Programs print what they print in real PyTorch; see tests/conformance/README.md."""

import subprocess
import sys
from pathlib import Path

import pytest

CORPUS = Path(__file__).resolve().parents[1] / "conformance"


@pytest.mark.parametrize("topic", sorted(path.stem for path in CORPUS.glob("*.py")))
def test_topic(binary, topic):
    command = [sys.executable, CORPUS / "conform", "check", binary, "-v", topic]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
