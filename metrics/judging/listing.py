"""The sets that a browser is shown: those that have a name, and those that it has had open."""

import time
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

_MOST_RECALLED = 5


class NamedSet(NamedTuple):
    id: str
    name: str
    notes: str
    date: str
    judged: int
    pairs: int
    owner: str | None


def named_sets() -> list[NamedSet]:
    """Return the sets that have a name, the newest first."""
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


def note_visit(judging: JudgingSet, browser: str, runs: str | None) -> None:
    """``runs`` is the link to what its Runs page holds, if that has one."""
    with judging.stored() as database:
        database.execute(
            "INSERT INTO judges (set_id, judge, seen, runs) VALUES (?, ?, ?, ?)"
            " ON CONFLICT (set_id, judge) DO UPDATE"
            " SET seen = excluded.seen, runs = coalesce(excluded.runs, runs)",
            [judging.id, browser, time.time(), runs],
        )


def visited_sets(browser: str) -> list[str]:
    """Return the ids of its last few, the newest last."""
    if not exists():
        return []
    query = "SELECT set_id FROM judges WHERE judge = ? ORDER BY seen DESC LIMIT ?"
    with transaction() as database:
        return [key for (key,) in database.execute(query, [browser, _MOST_RECALLED])][::-1]


def runs_beside(judging: JudgingSet, browser: str) -> str | None:
    query = "SELECT runs FROM judges WHERE set_id = ? AND judge = ?"
    with judging.stored() as database:
        (runs,) = database.execute(query, [judging.id, browser]).fetchone() or [None]
    return str(runs) if runs else None
