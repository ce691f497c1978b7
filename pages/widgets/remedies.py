"""A remedy in the page's own words, and the button that applies it."""

from collections.abc import Callable
from functools import partial

from metrics.conventions import SWITCHES, in_words, spell, value_in_words
from metrics.inputs.given import is_meant
from metrics.inputs.roles import ROLES, UNUSED
from metrics.notes import Remedy

from ..state.page_state import PageState

# What Adjust calls each read option.
READ_OPTIONS = {
    "transpose": "Transpose",
    "from_one": "Indices count from 1",
    "unpack_bits": "Unpack bits",
    "loose_ids": "Match ids loosely",
    "header": "Header row",
    "id_column": "Id column",
    "layout": "Layout",
    "columns": "Column",
    "chunk_separator": "Chunk separator",
    "ranked_by": "This system is ranked by",
}
_SWITCHES = ("transpose", "from_one", "unpack_bits", "loose_ids")
MAP_FIELDS = "Map fields"
# What the mapping screen calls each role.
FIELD_ROLES = {
    "query": "Query",
    "results": "Results",
    "relevant": "Relevant documents",
    "system": "System",
    "doc": "Document id",
    "rank": "Rank",
    "score": "Score",
    "distance": "Distance",
    "grade": "Grade",
    "question": "Question",
    "passage": "Passage",
    "answer_score": "Answer score",
    "latency": "Latency",
}
MERGE = "Merge all judgments"
# The controls that are no convention, each with its label and the name of its choice.
_CONTROLS = {
    "preset": ("Preset", "preset"),
    "distance": ("Distance", "distance"),
    "direction": ("Search from", "direction"),
    "distances": ("Values are", "values"),
}


def wording(remedy: Remedy) -> str:
    option = remedy.option
    if _maps_fields(remedy):
        if option == "columns" and "…" not in remedy.value.values():
            return f"set {_assignments(remedy)}"
        return f'use "{MAP_FIELDS}" under Adjust, next to {remedy.file}'
    if option == "chunk_separator":
        return f'set "{READ_OPTIONS[option]}" to {remedy.value}'
    if option == "role":
        return "leave it out" if remedy.value == UNUSED else "use it"
    if option == "ranked_by":
        return f"rank it by {remedy.value}"
    if remedy.file is not None and remedy.value is False and option in _SWITCHES:
        return "keep it as it is"
    if remedy.file is not None:
        return f'use "{READ_OPTIONS.get(option, option)}" under Adjust, next to {remedy.file}'
    if option == "merge_judgments":
        return f'turn on "{MERGE}" under More'
    if option in SWITCHES:
        control = f'"{SWITCHES[option].title}" under More'
        if remedy.value is None:
            return f"change {control}"
        return f'set {control} to "{value_in_words(option, spell(remedy.value))}"'
    control = f'"{_CONTROLS[option][0] if option in _CONTROLS else option.capitalize()}"'
    return f"change {control}" if remedy.value is None else f"set {control} to {_value(remedy)}"


def wording_on_screen(remedy: Remedy) -> str:
    """Word a remedy for the mapping screen, whose own controls are at hand."""
    if remedy.option == "grades":
        return "fill in the box of each word"
    if _maps_fields(remedy) and "…" in remedy.value.values():
        return f"choose a field for {' and '.join(FIELD_ROLES[role] for role in remedy.value)}"
    return wording(remedy)


def _maps_fields(remedy: Remedy) -> bool:
    of_roles = remedy.option == "columns" and set(remedy.value or [None]) <= set(FIELD_ROLES)
    return of_roles or remedy.option == "grades"


def _assignments(remedy: Remedy) -> str:
    return " and ".join(
        f"{FIELD_ROLES.get(role, role.title())} to {field}" for role, field in remedy.value.items()
    )


def _value(remedy: Remedy) -> str:
    if remedy.option == "distances":
        return "distances" if remedy.value else "similarities"
    return str(remedy.value)


def _label(state: PageState, remedy: Remedy) -> str:
    option, value = remedy.option, remedy.value
    files = remedy.file if len(remedy.files) == 1 else f"these {len(remedy.files)} files"
    if option == "columns":
        return f"Set {_assignments(remedy)}" if len(value) < 3 else "Read it that way"
    if option == "role":
        return (
            f"Leave {files} out"
            if value == UNUSED
            else f"Use {files} as {ROLES[state.kind][value].lower()}"
        )
    if option == "ranked_by":
        return f"Rank {files} by {value}"
    if option in _SWITCHES:
        return READ_OPTIONS[option] if value else f"Keep {files} as it is"
    if isinstance(value, bool):
        value = "yes" if value else "no"
    return f"{READ_OPTIONS[option]}: {value}"


def cure(state: PageState, remedy: Remedy) -> tuple[str, Callable[[], None]] | None:
    """Return a button's label and action, if the remedy leaves the user nothing to choose."""
    option, value = remedy.option, remedy.value
    if remedy.file is not None:
        numbers = [n for n, item in state.items.items() if is_meant(remedy, item.part)]
        if not numbers:
            return None
        if option == "chunk_separator":
            return "Count chunks as their documents", partial(state.cut_chunks, value)
        if remedy.is_complete and option != "grades":
            return _label(state, remedy), partial(state.apply, remedy)
        if not _maps_fields(remedy) or state.mapping.shown in numbers or state.kind != "runs":
            return None
        return MAP_FIELDS, partial(state.mapping.show, numbers[0])
    if option == "merge_judgments":
        return MERGE, partial(state.choices.update, {option: "1"})
    if value is None:
        return None
    if option in SWITCHES:
        change = {f"{state.settings.preset}.{option}": spell(value)}
        return in_words(option, spell(value)), partial(state.choices.update, change)
    change = {_CONTROLS[option][1]: _value(remedy)}
    return f"Switch to {_value(remedy)}", partial(state.choices.update, change)
