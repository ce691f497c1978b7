"""The systems of a grid that the user has picked for a closer look."""

from collections.abc import Iterable, Mapping, Sequence

from metrics.report.view import names_in, spelled

from .choices import Choices

_SELECTED = "selected"


def selected(choices: Choices, systems: Iterable[str]) -> list[str]:
    return list(names_in(choices, _SELECTED, systems))


def clear(choices: Choices) -> None:
    choices.pop(_SELECTED, None)


def pick(
    choices: Choices, before: Sequence[str], systems: Sequence[str], direction: str, adding: bool
) -> None:
    """A cell's systems replace the selection, or join it. A second click takes them out again."""
    if set(systems) <= set(before) and (adding or len(before) == len(systems)):
        after = [name for name in before if name not in systems]
    else:
        after = list(dict.fromkeys([*(before if adding else ()), *systems]))
    choices.update({_SELECTED: spelled(after), "toward": direction})
    choices.pop("row", None)
    if not after:
        clear(choices)


def rename(choices: Choices, names: Mapping[str, str]) -> None:
    if old := selected(choices, names):
        choices[_SELECTED] = spelled(names[name] for name in old)
