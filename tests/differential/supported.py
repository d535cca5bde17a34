"""Writes the lists of names in docs/supported.md from what the binary has: supported.py BINARY."""

import re
import subprocess
import sys
import textwrap
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "supported.md"
GENERATED = re.compile(r"(?<=<!-- names -->\n).*(?=<!-- end of names -->)", re.DOTALL)
CLASSES = ["torch.Tensor", "torch.nn.Module", "numpy.ndarray"]
STANDARD = [
    "bisect",
    "collections",
    "copy",
    "functools",
    "heapq",
    "itertools",
    "math",
    "operator",
    "os",
    "pathlib",
    "pprint",
    "random",
    "statistics",
    "string",
    "sys",
    "time",
    "timeit",
    "typing",
    "warnings",
]
LISTER = f"""
import builtins, numpy, torch, {", ".join(STANDARD)}
def show(path, owner):
    names = [name for name in dir(owner) if name[0] != "_"]
    print(path, *names)
    for name in names:
        member = getattr(owner, name, None)
        if type(member) is type(torch) and member.__name__.rpartition(".")[0] == path:
            show(member.__name__, member)
""" + "".join(f"show({path!r}, {path})\n" for path in ["torch", "numpy", *CLASSES, "builtins", *STANDARD])


def members(binary: str) -> dict[str, list[str]]:
    """The public names of each module and of the main classes."""
    done = subprocess.run(
        [binary, "run", "--cuda", "off", "-c", LISTER], capture_output=True, text=True, check=True
    )
    return {path: names for path, *names in map(str.split, done.stdout.splitlines())}


def supported_names(binary: str) -> list[str]:
    """Those of PyTorch and NumPy, with their dots."""
    owners = members(binary).items()
    return [
        f"{path}.{name}" for path, names in owners if path.startswith(("torch", "numpy")) for name in names
    ]


def listing(binary: str) -> str:
    owners = members(binary)
    order = sorted(
        owners, key=lambda path: (not path.startswith("torch"), not path.startswith("numpy"), path.lower())
    )
    paragraphs = (f"**{path}**: `{' '.join(owners[path])}`" for path in order)
    return "\n" + "".join(textwrap.fill(text, 120, break_on_hyphens=False) + "\n\n" for text in paragraphs)


def current_page(binary: str) -> str:
    names = listing(binary)
    return GENERATED.sub(lambda _: names, PAGE.read_text("utf-8"))


if __name__ == "__main__":
    PAGE.write_text(current_page(sys.argv[1]), "utf-8")
