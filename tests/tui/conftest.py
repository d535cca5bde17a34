import tempfile
from pathlib import Path

import pytest
from terminal import LESSON, Terminal


@pytest.fixture
def tutor(binary, tmp_path):
    """Starts the tutor in a new terminal. All of a test's tutors share their progress."""
    terminals = []
    with tempfile.TemporaryDirectory() as sockets:  # A socket's path must be short.

        def start(*arguments, lessons=LESSON, size=(80, 24), env=()):
            terminal = Terminal(Path(sockets, str(len(terminals))), tmp_path, size)
            terminals.append(terminal)
            course = ["--lessons", str(lessons)] if lessons else []
            terminal.run("env", *env, binary, "learn", "--cuda", "sim", *course, *arguments)
            terminal.see(">>>")
            return terminal

        yield start
        for terminal in terminals:
            terminal.tmux("kill-server")


@pytest.fixture
def plainly(tensortutor):
    """Types the lines into --plain, and returns all that it wrote."""

    def converse(*lines, at=None, lessons=LESSON, env=None):
        place = [at] if at else []
        typed = "".join(line + "\n" for line in lines)
        result = tensortutor("learn", "--cuda", "sim", "--lessons", lessons, *place, stdin=typed, env=env)
        assert result.returncode == 0, result.stderr
        return result.stdout

    return converse
