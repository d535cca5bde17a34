"""Each folder uses only those below it."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BELOW = {
    "runtime": set(),
    "engine": {"runtime"},
    "interp": {"runtime"},
    "bindings": {"runtime", "engine", "interp"},
    "grader": {"runtime", "engine", "interp", "bindings"},
    "tui": {"runtime", "engine", "interp", "bindings", "grader"},
    "cli": {"runtime", "engine", "interp", "bindings", "grader", "tui"},
}


def sources(layer):
    return [path for path in (ROOT / layer).rglob("*") if path.suffix in {".c", ".h", ".def", ".cu", ".cuh"}]


@pytest.mark.parametrize("layer", BELOW)
def test_includes_point_down(layer):
    assert sources(layer)
    for path in sources(layer):
        used = set(re.findall(r'^#include "([^/"]+)/', path.read_text(), re.MULTILINE))
        assert used <= BELOW[layer] | {layer}, path


def test_cuda_stays_in_its_folder():
    for path in (path for layer in BELOW for path in sources(layer)):
        if ROOT / "engine" / "cuda" not in path.parents:
            assert path.suffix not in {".cu", ".cuh"}
            assert not re.search(r"#include <(cuda|cublas|cub/)", path.read_text()), path
