"""Choices name systems, as links and workspaces do, so they must follow a change of name."""

from collections.abc import Mapping
from itertools import permutations

from . import selection
from .choices import Choices

_SYSTEMS = ("baseline", "query.left", "query.right", "finder", "weights.by")


def pair_title(system: str, baseline: str) -> str:
    return f"{system} against {baseline}"


def follow_renames(choices: Choices, names: Mapping[str, str]) -> None:
    """``names`` holds each system's new name under its old one."""
    pairs = {pair_title(a, b): pair_title(names[a], names[b]) for a, b in permutations(names, 2)}
    for choice, renamed in (*((choice, names) for choice in _SYSTEMS), ("pair", pairs)):
        if choices.get(choice) in renamed:
            choices[choice] = renamed[choices[choice]]
    selection.rename(choices, names)
    # A row is its system's name, with any details after a comma.
    row = choices.get("row", "")
    if old := max((name for name in names if f"{row}, ".startswith(f"{name}, ")), default=None):
        choices["row"] = names[old] + row.removeprefix(old)
