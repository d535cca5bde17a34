"""Programs print what they print in real PyTorch; see tests/conformance/README.md."""

import platform
import shlex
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


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86-64 has a choice of loops")
@pytest.mark.parametrize("processor", ["Nehalem", "Haswell"])
def test_the_loops_for_an_older_processor(binary, processor, tmp_path):
    """Each loop is compiled for several instruction sets, and a machine runs only its best."""
    if b"libasan" in Path(binary).read_bytes():
        pytest.skip("a sanitized build has one set of loops, and does not run under QEMU")
    emulated = tmp_path / "tensortutor"
    # A kernel that the environment chooses for OpenBLAS suits the real processor, not the emulated one.
    qemu = f"qemu-x86_64 -U OPENBLAS_CORETYPE -cpu {processor}"
    emulated.write_text(f'#!/bin/sh\nexec {qemu} {shlex.quote(binary)} "$@"\n')
    emulated.chmod(0o755)
    test_topic(emulated, "vector_widths")
