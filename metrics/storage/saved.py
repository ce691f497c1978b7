"""Evaluations with a name. These are listed for everyone and never expire; no other is listed."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from ..errors import InputError
from ..formatting import counted, format_value
from ..inputs import Workspace
from ..measures.names import parse_measure
from ..scoreboard import Scoreboard
from .evaluations import delete, new_id, open_evaluation, tidy
from .schema import DATABASE

_LISTED = """
    SELECT saved.id, evaluation, page, name, notes, date(created, 'localtime'), headline,
        systems, choices
    FROM saved JOIN evaluations ON evaluations.id = evaluation ORDER BY saved.rowid DESC
"""


class Saved(NamedTuple):
    id: str
    evaluation: str  # the id of its files, which several may share
    kind: str
    name: str
    notes: str
    date: str
    headline: str
    systems: list[str]
    choices: dict[str, str]


def saved_evaluations(tidied: bool = False) -> list[Saved]:
    """The newest first. ``tidied`` also takes the chance to remove what has expired."""
    if not DATABASE.exists():
        return []
    if tidied:
        tidy()
    with DATABASE.transaction() as database:
        rows = database.execute(_LISTED).fetchall()
    return [Saved._make([*row[:-2], *map(json.loads, row[-2:])]) for row in rows]


def save(
    evaluation: str, name: str, notes: str, board: Scoreboard, choices: Mapping[str, str]
) -> None:
    """It never replaces an earlier one, which may be a colleague's."""
    shown = [_headline(board), json.dumps(board.given_systems), json.dumps(dict(choices))]
    with DATABASE.transaction() as database:
        added = database.execute(
            "INSERT INTO saved (id, evaluation, name, notes, headline, systems, choices)"
            " SELECT ?, id, ?, ?, ?, ?, ? FROM evaluations WHERE id = ?",
            [new_id(), *_lines(name, notes), *shown, evaluation],
        )
        if not added.rowcount:
            raise InputError("The evaluation cannot be saved, as it was deleted.")


def open_saved(saved: Saved) -> Workspace:
    return replace(open_evaluation(saved.evaluation), choices=saved.choices)


def rename(saved: Saved, name: str, notes: str) -> None:
    with DATABASE.transaction() as database:
        query = "UPDATE saved SET name = ?, notes = ? WHERE id = ?"
        if not database.execute(query, [*_lines(name, notes), saved.id]).rowcount:
            raise InputError("The evaluation cannot be renamed, as it was deleted.")


def delete_saved(saved: Saved) -> int:
    """Gives how many of its files stay, because other evaluations use them."""
    with DATABASE.transaction() as database:
        database.execute("DELETE FROM saved WHERE id = ?", [saved.id])
    return delete(saved.evaluation)


def _lines(name: str, notes: str) -> list[str]:
    if not name.strip():
        raise InputError("Give the evaluation a name.")
    return [" ".join(text.split()) for text in (name, notes)]


def _headline(board: Scoreboard) -> str:
    """The best system by the leading measure, where the systems can be ranked."""
    rows, label = list(board.rows_in(board.directions[0]).values()), board.leading_measure
    systems = counted(len(rows), "system")
    if len({(row.result.digest, row.evaluated) for row in rows}) > 1:
        return f"{systems} on different queries or judgments"
    pick = min if parse_measure(label).definition.lower_is_better else max
    best = pick(rows, key=lambda row: row.result.means[label])
    words = f"{label} {format_value(best.result.means[label])} for {board.label(best)}"
    return f"{words}, the best of {systems}" if len(rows) > 1 else words
