"""A real terminal for tests: a shell in a tmux server of its own."""

import os
import shlex
import subprocess
import termios
import time
from collections.abc import Callable
from pathlib import Path
from typing import cast

LESSON = Path(__file__).with_name("lesson.json")
PATIENCE = 20  # Seconds. Only a failing test waits so long.


def wait_until(condition: Callable[[], object], explain: Callable[[], str]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, explain()
        time.sleep(0.005)


class Terminal:
    def __init__(self, socket: Path, folder: Path, size: tuple[int, int]) -> None:
        self.socket = socket
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "XDG_DATA_HOME": str(folder / "data"),
            "LC_ALL": "C.UTF-8",
            "PS1": "$ ",
        } | {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}
        width, height = map(str, size)
        self.tmux("new-session", "-d", "-x", width, "-y", height, "-c", str(folder), "bash", "--norc")

    def tmux(self, *arguments: str, stdin: str = "") -> str:
        command = ["tmux", "-u", "-f", "/dev/null", "-S", str(self.socket), *arguments]
        return subprocess.run(
            command, env=self.environment, input=stdin, capture_output=True, encoding="utf-8", check=True
        ).stdout

    def run(self, *words: str) -> None:
        self.enter(shlex.join(words))

    def press(self, *keys: str) -> None:
        self.tmux("send-keys", *keys)

    def type(self, text: str) -> None:
        self.tmux("send-keys", "-H", *(f"{byte:02x}" for byte in text.encode()))

    def enter(self, *lines: str) -> None:
        self.type("".join(line + "\r" for line in lines))

    def paste(self, text: str) -> None:
        self.tmux("load-buffer", "-", stdin=text)
        self.tmux("paste-buffer", "-p")

    def resize(self, width: int, height: int) -> None:
        self.tmux("resize-window", "-x", str(width), "-y", str(height))

    def fact(self, name: str) -> str:
        return self.tmux("display-message", "-p", f"#{{{name}}}").strip()

    def screen(self, *options: str) -> str:
        return self.tmux("capture-pane", "-p", *options)

    def see(self, *texts: str, without: str = "\0") -> str:
        """Waits until the screen shows all the texts, and returns it."""
        screen = ""

        def is_shown() -> bool:
            nonlocal screen
            screen = self.screen()
            return all(text in screen for text in texts) and without not in screen

        wait_until(is_shown, lambda: f"never saw {texts} without {without!r} in:\n{screen}")
        return screen

    def child(self) -> int:
        """The process that the shell is running."""
        shell = self.fact("pane_pid")
        listed = subprocess.run(["pgrep", "-P", shell], capture_output=True, text=True, check=True)
        return int(listed.stdout)

    def modes(self) -> list[object]:
        descriptor = os.open(self.fact("pane_tty"), os.O_RDONLY | os.O_NOCTTY)
        try:
            return termios.tcgetattr(descriptor)
        finally:
            os.close(descriptor)

    def wait_for_running_code(self) -> None:
        """The tutor lets Ctrl-C be a signal only while it runs code."""
        wait_until(lambda: b"\x03" in cast(list[bytes], self.modes()[-1]), self.screen)
