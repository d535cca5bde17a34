"""Answers to the lesson in conftest.py."""

RIGHT = "# %% double-it\n2 * x\n# %% total\nx.sum()\n"
WRONG = "# %% double-it\n3 * x\n# %% total\nx.prod()\n"
FIRST_ONLY = "# %% double-it\n2 * x\n"
SECOND_ONLY = "# %% total\nx.sum()\n"
TEMPLATE = "import torch\n# %% double-it\n# Your answer goes here.\n# %% total\nx.mean()\n"


def statuses(row):
    return [mark["status"] for mark in row["exercises"]]


def scores(rows):
    return {name: None if "problem" in row else row["score"] for name, row in rows.items()}
