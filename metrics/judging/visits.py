"""The sets that a browser has had open, so that a reload does not lose the way back to them."""

import time

from .database import exists, transaction
from .sets import JudgingSet

_MOST_RECALLED = 5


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
    """The ids of its last few, the newest last."""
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
