"""Answers to the lesson in conftest.py."""

from typing import Any

RIGHT = "# %% double-it\n2 * x\n# %% total\nx.sum()\n"
WRONG = "# %% double-it\n3 * x\n# %% total\nx.prod()\n"
FIRST_ONLY = "# %% double-it\n2 * x\n"
SECOND_ONLY = "# %% total\nx.sum()\n"
TEMPLATE = "import torch\n# %% double-it\n# Your answer goes here.\n# %% total\nx.mean()\n"


def statuses(row: dict[str, Any]) -> list[str]:
    return [mark["status"] for mark in row["exercises"]]


def scores(rows: dict[str, dict[str, Any]]) -> dict[str, float | None]:
    return {name: None if "problem" in row else row["score"] for name, row in rows.items()}
