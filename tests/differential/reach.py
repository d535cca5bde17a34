"""Which of the supported names the programs used, in steps that PyTorch carried out without an error."""

import json
import re
from pathlib import Path

from program import Step

SURFACE = Path(__file__).parents[1] / "data" / "surface.json"
PREFIXES = {"torch": "torch", "np": "numpy", "nn": "torch.nn", "F": "torch.nn.functional"}


def names_in(step: Step) -> set[str]:
    """Dotted names. A member counts for arrays in a template of NumPy's, and otherwise for torch's types."""
    names = set()
    for root, path in re.findall(r"\b(torch|np|nn|F)((?:\.\w+)+)", step.source):
        parts = path.split(".")
        names |= {PREFIXES[root] + ".".join(parts[:end]) for end in range(2, len(parts) + 1)}
    owner = "numpy" if re.search(r"^np/|\$[a-z]\[", step.label) else "torch"
    members = re.findall(r"\.(\w+)", re.sub(r"\b(torch|np|nn|F|math|random)(\.\w+)+", "", step.source))
    return names | {f"{owner}:{member}" for member in members}


def is_reached(name: str, reached: set[str]) -> bool:
    owner, _, member = name.rpartition(".")
    is_member = owner.endswith("ndarray") or owner.rpartition(".")[2][:1].isupper()
    return name in reached or (is_member and f"{name.split('.')[0]}:{member}" in reached)


def surface_names() -> list[str]:
    return [name for tier in json.loads(SURFACE.read_text("utf-8")).values() for name in tier]
