"""The names of judging sets. A set that has one is listed for everyone, and no other set is."""

from typing import NamedTuple

from ..errors import InputError
from .database import exists, transaction
from .sets import JudgingSet

_LISTED = """
    SELECT id, name, notes, date(created, 'localtime'),
        (SELECT count(DISTINCT place) FROM judgments
            WHERE set_id = sets.id AND grade IS NOT NULL AND fault IS NULL AND NOT undone),
        (SELECT count(*) FROM pool WHERE set_id = sets.id),
        owner
    FROM sets WHERE name != '' ORDER BY rowid DESC
"""


class NamedSet(NamedTuple):
    id: str
    name: str
    notes: str
    date: str
    judged: int
    pairs: int
    owner: str | None


def named_sets() -> list[NamedSet]:
    """The newest first."""
    if not exists():
        return []
    with transaction() as database:
        return [NamedSet(*row) for row in database.execute(_LISTED)]


def name_and_notes(judging: JudgingSet) -> tuple[str, str]:
    with judging.stored() as database:
        row = database.execute("SELECT name, notes FROM sets WHERE id = ?", [judging.id]).fetchone()
    return row[0], row[1]


def name_set(key: str, name: str, notes: str = "") -> None:
    """An empty name takes the set off the list."""
    lines = [" ".join(text.split()) for text in (name, notes)]
    with transaction() as database:
        query = "UPDATE sets SET name = ?, notes = ? WHERE id = ?"
        if not database.execute(query, [*lines, key]).rowcount:
            raise InputError("The set cannot be named, as it was deleted.")
