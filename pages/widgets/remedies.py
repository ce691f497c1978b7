"""A remedy in the page's own words, and the button that applies it."""

from collections.abc import Callable
from functools import partial

from metrics.notes import Remedy

from ..state.page_state import PageState

# What Adjust calls each read option.
READ_OPTIONS = {
    "transpose": "Transpose",
    "from_one": "Indices count from 1",
    "unpack_bits": "Unpack bits",
    "header": "Header row",
    "id_column": "Id column",
    "layout": "Layout",
    "columns": "Columns",
    "ranked_by": "This system is ranked by",
}
MERGE = "Merge the logs' judgments"
# The controls that are no convention, each with its label and the name of its choice.
_CONTROLS = {
    "preset": ("Preset", "preset"),
    "distance": ("Distance", "distance"),
    "direction": ("Search from", "direction"),
    "distances": ("Values are", "values"),
}


def wording(remedy: Remedy) -> str:
    option = remedy.option
    if remedy.file is not None:
        return f'use "{READ_OPTIONS.get(option, option)}" under Adjust, next to {remedy.file}'
    if option == "merge_judgments":
        return f'turn on "{MERGE}" under More'
    control = f'"{_CONTROLS[option][0]}"' if option in _CONTROLS else f'"{option}" under More'
    return f"change {control}" if remedy.value is None else f"set {control} to {_value(remedy)}"


def _value(remedy: Remedy) -> str:
    if remedy.option == "distances":
        return "distances" if remedy.value else "similarities"
    return str(remedy.value)


def cure(state: PageState, remedy: Remedy) -> tuple[str, Callable[[], None]] | None:
    """A button's label and action, if the remedy leaves the user nothing to choose."""
    option, value = remedy.option, remedy.value
    if remedy.file is not None:
        numbers = [n for n, one in state.items.items() if one.part.name == remedy.file]
        if value is not True or option not in READ_OPTIONS or not numbers:
            return None
        return READ_OPTIONS[option], partial(state.correct, numbers[0], **{option: True})
    if option == "merge_judgments":
        return MERGE, partial(state.choices.update, {option: "1"})
    if value is None:
        return None
    name = _CONTROLS[option][1] if option in _CONTROLS else f"{state.settings.preset}.{option}"
    label = f"Switch to {_value(remedy)}" if option in _CONTROLS else f"Set {option} to {value}"
    return label, partial(state.choices.update, {name: _value(remedy)})
