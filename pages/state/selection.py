"""The systems that are picked in a grid."""

from collections.abc import Iterable, Sequence

from metrics.inputs.naming import SELECTED, names_in, spelled

from .choices import Choices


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
