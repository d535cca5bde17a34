"""`tensortutor run` behaves as `python` does."""

import json
import os
import pty
import select
import signal
import subprocess

import pytest

PATIENCE = 60  # Seconds; only there to end a hang.


@pytest.fixture
def run(tensortutor):
    return lambda *arguments, **options: tensortutor("run", *arguments, **options)


def test_code_comes_from_a_file_an_option_or_a_pipe(run, tmp_path):
    script = tmp_path / "script.py"
    script.write_text("print(__name__)\n1 + 1\n")
    code = script.read_text()
    for result in (run(script), run("-c", code), run("-", stdin=code), run(stdin=code)):
        assert (result.returncode, result.stdout, result.stderr) == (0, "__main__\n", "")


def test_a_script_must_import_torch_itself(run):
    result = run("-c", "print(1)\ntorch.ones(1)")
    assert (result.returncode, result.stdout) == (1, "1\n")
    assert 'File "<string>", line 2' in result.stderr
    assert "NameError: name 'torch' is not defined" in result.stderr


def test_system_exit_gives_the_status(run):
    assert run("-c", "raise SystemExit").returncode == 0
    assert run("-c", "exit(3)").returncode == 3
    result = run("-c", "raise SystemExit('why')")
    assert (result.returncode, result.stderr) == (1, "why\n")


def test_a_file_that_cannot_be_run_says_why(run, tmp_path):
    missing = run(tmp_path / "missing.py")
    assert missing.returncode == 2
    assert "missing.py" in missing.stderr
    assert "null bytes" in run(stdin="print(1)\0print(2)").stderr


def test_a_warning_appears_once_for_each_place(run):
    code = "import torch\ny = torch.ones(1, requires_grad=True) * 2\nfor _ in range(3): y.grad\ny.grad"
    places = [line.split(": UserWarning: ")[0] for line in run("-c", code).stderr.splitlines()]
    assert places == ["<string>:3", "<string>:4"]


@pytest.mark.parametrize(
    ("code", "starts"),
    [
        ("np.arange(2) / 0", ["divide by zero encountered in divide", "invalid value encountered in divide"]),
        ("with np.errstate(all='ignore'): np.log(0)", []),
        ("np.mean([])", ["Mean of empty slice", "invalid value encountered in scalar divide"]),
        ("torch.ones(1).storage()\ntorch.ones(2).storage()", ["TypedStorage is deprecated"]),
        ("torch.tensor([np.ones(2)])\ntorch.tensor([np.ones(3)])", ["Creating a tensor from a list"]),
        ("torch.cov(torch.ones(2, 1))", ["cov(): degrees of freedom"]),
        ("torch.set_default_tensor_type(torch.FloatTensor)\n" * 2, ["torch.set_default_tensor_type()"]),
        ("torch.ones(3, out=torch.ones(2))", []),
        (r"'\d\w', r'\s', '\n\0'", [r"invalid escape sequence '\d'"]),
    ],
)
def test_warnings_come_as_often_as_in_the_libraries(run, code, starts):
    lines = run("-c", "import torch, numpy as np\n" + code).stderr.splitlines()
    assert len(lines) == len(starts)
    assert all(f"Warning: {start}" in line for start, line in zip(starts, lines, strict=True))


@pytest.mark.parametrize(
    ("call", "error"),
    [
        ("linspace(0, 1, axis=0)", "NotImplementedError"),
        ("trace([[1]], 0, 0, 1, float)", "NotImplementedError"),
        ("sum([1], order='C')", "TypeError"),
    ],
)
def test_only_an_argument_that_numpy_lacks_is_a_mistake(run, call, error):
    assert run("-c", "import numpy\nnumpy." + call).stderr.splitlines()[-1].startswith(error)


def test_a_notebook_echoes_values_and_stops_at_an_error(run, tmp_path):
    sources = [
        "%matplotlib inline\nx = 'a'\nx",
        "x; display(x, 1);",
        "!ls\nprint(x)",
        "x + 1",
        "print('unreached')",
    ]
    cells = [{"cell_type": "code", "source": source} for source in sources]
    notebook = tmp_path / "notes.ipynb"
    notebook.write_text(json.dumps({"nbformat": 4, "cells": cells}))
    result = run(notebook)
    assert (result.returncode, result.stdout) == (1, "'a'\n'a'\n1\na\n")
    assert 'notes.ipynb, cell 4", line 1' in result.stderr


@pytest.mark.parametrize(
    ("use", "feature"),
    [
        ("plt.plot([1])", "the module matplotlib.pyplot"),
        ("xml.dom", "the module xml"),
        ("tqdm(range(2))", "the module tqdm.auto"),
        ("class Net(CTCLoss): pass", "torch.nn.CTCLoss"),
        ("from pylab import *", "the module pylab"),
    ],
)
def test_a_notebook_stops_at_the_use_of_an_unsupported_import(run, tmp_path, use, feature):
    imports = (
        "import matplotlib.pyplot as plt, xml.dom\nfrom tqdm.auto import tqdm\nfrom torch.nn import CTCLoss"
    )
    cells = [{"cell_type": "code", "source": source} for source in (imports, "1 + 1", use)]
    notebook = tmp_path / "notes.ipynb"
    notebook.write_text(json.dumps({"nbformat": 4, "cells": cells}))
    result = run(notebook)
    assert (result.returncode, result.stdout) == (1, "2\n")
    assert f"NotImplementedError: tensortutor does not support {feature}" in result.stderr


def test_a_notebook_takes_pasted_code_as_jupyter_does(run, tmp_path):
    sources = [
        "pip install torch",
        "  x = 1\n  if x:\n      x += 1\n  x",
        ">>> for i in 'a':\n...     x += 1\n>>> x",
    ]
    notebook = tmp_path / "notes.ipynb"
    notebook.write_text(
        json.dumps({"nbformat": 4, "cells": [{"cell_type": "code", "source": s} for s in sources]})
    )
    assert run(notebook).stdout == "2\n3\n"


def test_input_reads_lines_until_the_end(run):
    result = run("-c", "print(int(input('n? ')) + 1, input()); input()", stdin="41\n둘")
    assert result.stdout == "n? 42 둘\n"
    assert result.stderr.endswith("EOFError: EOF when reading a line\n")


@pytest.mark.parametrize(
    "statement", ["print('a', end='', flush=True)", "print(end='a'); sys.stdout.flush()"]
)
def test_flushed_output_shows_while_the_program_runs(binary, statement):
    command = [binary, "run", "-c", f"import sys\n{statement}\nwhile True: pass"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        ready, _, _ = select.select([process.stdout], [], [], PATIENCE)
        process.kill()
        assert ready
        assert process.stdout.read() == b"a"


def test_what_is_saved_stays_in_the_program(run, tmp_path):
    path = str(tmp_path / "folder" / "saved.pt")
    program = f"""
import os, torch
x = torch.ones(2, requires_grad=True)
os.makedirs(os.path.dirname({path!r}))
torch.save({{"double": x * 2, "x": x}}, {path!r})
x.data += 1
print(os.path.exists({path!r}), os.environ, *torch.load({path!r}).values())
"""
    result = run("-c", program)
    assert (
        result.stdout == "True {} tensor([2., 2.], requires_grad=True) tensor([1., 1.], requires_grad=True)\n"
    )
    assert "writes no files" in result.stderr
    assert not (tmp_path / "folder").exists()


def test_real_files_cannot_be_seen(run, tmp_path):
    path = tmp_path / "real.pt"
    path.write_text("data")
    result = run("-c", f"import os, torch; print(os.path.exists({str(path)!r})); torch.load({str(path)!r})")
    assert result.stdout == "False\n"
    assert "does not support loading a file that this program has not saved" in result.stderr


def read_until(terminal, wanted):
    seen = b""
    while wanted.encode() not in seen:
        assert select.select([terminal], [], [], PATIENCE)[0], seen
        seen += os.read(terminal, 4096)


def test_the_prompt_continues_blocks_and_survives_errors_and_ctrl_c(binary):
    terminal, other_end = pty.openpty()
    with subprocess.Popen([binary, "run"], stdin=other_end, stdout=other_end, stderr=other_end) as process:
        os.close(other_end)
        try:
            for typed, shown in [
                ("def f(n):\n", "... "),
                ("  return n * 2\n\nf(21)\n", "42\r\n>>> "),
                ("_ / 0\n", "ZeroDivisionError"),
                ("torch.ones(2)\n", "tensor([1., 1.])"),
                ("while True: print(f('on'))\n", "onon"),
            ]:
                os.write(terminal, typed.encode())
                read_until(terminal, shown)
            process.send_signal(signal.SIGINT)
            read_until(terminal, "KeyboardInterrupt")
            os.write(terminal, b"f(50)\n\x04")
            read_until(terminal, "100")
            assert process.wait(PATIENCE) == 0
        finally:
            process.kill()
            os.close(terminal)


@pytest.mark.parametrize(
    ("locale", "usage"), [("ko_KR.UTF-8", "사용법"), ("ko:en", "사용법"), ("kok_IN", "Usage")]
)
def test_the_language_follows_the_locale(tensortutor, locale, usage):
    assert tensortutor("--help", env={"LANGUAGE": locale}).stdout.startswith(usage)
