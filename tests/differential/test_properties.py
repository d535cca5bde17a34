"""Each law of properties.py holds for seeded random tensors."""

import re
from pathlib import Path

import pytest

LAWS = (Path(__file__).parent / "properties.py").read_text("utf-8")
SEEDS = 150


@pytest.mark.parametrize("law", re.findall(r"def (\w+)\(tensor: Any, dim: int\)", LAWS))
def test_law(tensortutor, law):
    done = tensortutor("run", "--cuda", "sim", "-", stdin=f"{LAWS}\ncheck({law}, {SEEDS})\n")
    assert done.stdout == f"{SEEDS} passed\n", done.stderr
