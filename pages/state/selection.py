"""The choices that name systems: those picked in a grid, and what follows a change of name."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import permutations

from metrics.report.view import SELECTED, names_in, spelled

from .choices import Choices

_SYSTEMS = ("baseline", "query.left", "query.right", "finder", "weights.by")


def selected(choices: Choices, systems: Iterable[str]) -> list[str]:
    return list(names_in(choices, SELECTED, systems))


def clear(choices: Choices) -> None:
    choices.pop(SELECTED, None)


def pick(
    choices: Choices, before: Sequence[str], systems: Sequence[str], direction: str, adding: bool
) -> None:
    """A cell's systems replace the selection, or join it. A second click takes them out again."""
    if set(systems) <= set(before) and (adding or len(before) == len(systems)):
        after = [name for name in before if name not in systems]
    else:
        after = list(dict.fromkeys([*(before if adding else ()), *systems]))
    choices.update({SELECTED: spelled(after), "toward": direction})
    choices.pop("row", None)
    if not after:
        clear(choices)


def rename(choices: Choices, names: Mapping[str, str]) -> None:
    if old := selected(choices, names):
        choices[SELECTED] = spelled(names[name] for name in old)


def pair_title(system: str, baseline: str) -> str:
    return f"{system} against {baseline}"


def follow_renames(choices: Choices, names: Mapping[str, str]) -> None:
    """``names`` holds each system's new name under its old one."""
    pairs = {pair_title(a, b): pair_title(names[a], names[b]) for a, b in permutations(names, 2)}
    for choice, renamed in (*((choice, names) for choice in _SYSTEMS), ("pair", pairs)):
        if choices.get(choice) in renamed:
            choices[choice] = renamed[choices[choice]]
    rename(choices, names)
    # A row is its system's name, with any details after a comma.
    row = choices.get("row", "")
    if old := max((name for name in names if f"{row}, ".startswith(f"{name}, ")), default=None):
        choices["row"] = names[old] + row.removeprefix(old)
