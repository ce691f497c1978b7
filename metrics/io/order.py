"""Whether a run's numbers point the right way, and which of them it is ordered by."""

from typing import TYPE_CHECKING

from ..notes import Note, Remedy
from .entry_checks import spare_columns
from .entry_columns import choices_of, stages_of
from .headers import NO_FIELD
from .parts import Part
from .table import Table, is_number, key_of

if TYPE_CHECKING:
    from .entries import Entries

_SAMPLE = 5000
_FEWEST_STEPS = 3  # fewer may rise by chance


def is_later_stage(part: Part, entries: "Entries") -> bool:
    """True if a chosen score need not agree with a log's ranks, which may be another score's."""
    is_reranked = entries.rank is not None and "rerank" in key_of(choices_of(part).get("score", ""))
    return is_reranked or bool(stages_of(part)[1])


def is_worst_first(part: Part, entries: "Entries") -> bool:
    """True if every list of a file without ranks would be turned upside down."""
    if entries.value is None or entries.rank is not None or stages_of(part)[1] or not part.form:
        return False
    for rows in (slice(_SAMPLE), slice(None)):  # the first rows settle it for most runs
        query, value = entries.query[rows], entries.value[rows]
        follows = query[1:] == query[:-1]
        if (follows & (value[1:] < value[:-1])).any():
            return False
    return bool((follows & (value[1:] > value[:-1])).sum() >= _FEWEST_STEPS)


def worst_first(part: Part, entries: "Entries", table: Table | None) -> Note:
    said = "distances fall" if entries.are_distances else "scores rise"
    return Note.warning(
        f"{part.name}: its {said} along every list, so the last result of each was ranked first. ",
        other_way_round(part, entries, table),
    )


def other_way_round(part: Part, entries: "Entries", table: Table | None) -> Note:
    """The question whether the numbers mean the opposite, with the way to read them so."""
    role, other = ("distance", "score") if entries.are_distances else ("score", "distance")
    question = f"Are they {'similarities' if entries.are_distances else 'distances'}? If so, "
    at = dict(entries.roles).get(role)
    if table is None or at is None or not part.form:
        return Note(question, "put a minus sign before each.")
    columns = {role: NO_FIELD} if role in choices_of(part) else {}
    columns[other] = (table.names and table.names[at]) or str(at + 1)
    return Note(question, Remedy("columns", columns, part.name), ".")


def second_scores(part: Part, entries: "Entries", table: Table | None) -> tuple[Note, ...]:
    """A reranker's score that stands unused next to the first stage's."""
    roles = dict(entries.roles)
    if not (table and table.names and part.form) or "score" not in roles:
        return ()
    if "score" in choices_of(part):
        return ()
    first = table.names[roles["score"]]
    for name, at in spare_columns(table, roles).items():
        is_score = any(word in key_of(name) for word in ("score", "rerank"))
        if is_score and all(map(is_number, table.texts(at, 9).to_pylist())):
            note = Note.warning if "rerank" in key_of(name) else Note
            return (
                note(
                    f"{part.name} is ordered by {first}, and {name} is not used. To compare the "
                    "two as systems, ",
                    Remedy("columns", {"score": f"{first},{name}"}, part.name),
                    f". To go by {name} alone, ",
                    Remedy("columns", {"score": name}, part.name),
                    ".",
                ),
            )
    return ()
