"""Evaluations with a name. These are listed for everyone and never expire; no other is listed."""

import json
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

import msgspec

from ..errors import InputError
from ..formatting import format_value, pluralize
from ..inputs.roles import ROLES
from ..inputs.spec import EvaluationSpec
from ..measures.names import parse_measure
from ..results import Results
from .evaluations import DATABASE, new_id, open_evaluation, tidy, used

_LISTED = """
    SELECT saved.id, evaluation, page, name, notes,
        coalesce(strftime('%Y-%m-%d %H:%M', created, 'localtime'), ''), headline, systems, choices,
        coalesce(saved.owner = :visitor, 1), listed
    FROM saved JOIN evaluations ON evaluations.id = evaluation
    WHERE listed OR saved.owner = :visitor ORDER BY saved.rowid DESC
"""


class NamedEvaluation(NamedTuple):
    id: str
    evaluation: str  # the id of its files, which several may share
    kind: str
    name: str
    notes: str
    date: str  # with the time
    headline: str
    systems: list[str]
    choices: dict[str, str]
    is_own: bool  # the visitor saved it, or it is not known who did
    is_listed: bool  # for everyone, and not for its owner alone
    is_damaged: bool


def saved_evaluations(visitor: str, tidied: bool = False) -> list[NamedEvaluation]:
    """Return the saved evaluations, the newest first.

    ``tidied`` also takes the chance to remove what has expired.
    """
    if not DATABASE.exists():
        return []
    if tidied:
        tidy()
    with DATABASE.transaction() as database:
        return [*map(_saved_of, database.execute(_LISTED, {"visitor": visitor}).fetchall())]


def _saved_of(row: tuple[Any, ...]) -> NamedEvaluation:
    *texts, systems, choices, is_own, is_listed = row
    try:
        systems = msgspec.json.decode(str(systems), type=list[str])
        choices = msgspec.json.decode(str(choices), type=dict[str, str])
        is_damaged = texts[2] not in ROLES
    except msgspec.DecodeError:
        systems = []
        choices = {}
        is_damaged = True
    flags = bool(is_own), bool(is_listed), is_damaged
    return NamedEvaluation._make([*map(str, texts), systems, choices, *flags])


def titles_of(entries: list[NamedEvaluation]) -> dict[str, str]:
    """Return titles by id that all differ, since a list to choose from goes by its words."""
    titles = {entry.id: f"{entry.name} · {entry.date}" for entry in entries}
    uses = Counter(titles.values())
    return {key: f"{text} · {key[:4]}" if uses[text] > 1 else text for key, text in titles.items()}


def save(
    evaluation: str,
    name: str,
    notes: str,
    board: Results,
    choices: Mapping[str, str],
    owner: str,
) -> None:
    """It never replaces an earlier one, which may be a colleague's."""
    shown = [_headline(board), json.dumps(board.given_systems), json.dumps(dict(choices))]
    with DATABASE.transaction() as database:
        added = database.execute(
            "INSERT INTO saved (id, evaluation, name, notes, headline, systems, choices, owner)"
            " SELECT ?, id, ?, ?, ?, ?, ?, ? FROM evaluations WHERE id = ?",
            [new_id(), *_lines(name, notes), *shown, owner, evaluation],
        )
        if not added.rowcount:
            raise InputError("The evaluation cannot be saved, as it was deleted.")


def open_saved(saved: NamedEvaluation) -> EvaluationSpec:
    return open_evaluation(saved.evaluation).with_choices(saved.choices)


def rename(saved: NamedEvaluation, name: str, notes: str) -> None:
    with DATABASE.transaction() as database:
        query = "UPDATE saved SET name = ?, notes = ? WHERE id = ?"
        if not database.execute(query, [*_lines(name, notes), saved.id]).rowcount:
            raise InputError("The evaluation cannot be renamed, as it was deleted.")


def delete_saved(saved: NamedEvaluation, visitor: str) -> None:
    """Remove the name alone. Another's only leaves the list, and stays for its owner."""
    with DATABASE.transaction() as database:
        query = "DELETE FROM saved WHERE id = ? AND coalesce(owner = ?, 1)"
        if not database.execute(query, [saved.id, visitor]).rowcount:
            database.execute("UPDATE saved SET listed = 0 WHERE id = ?", [saved.id])
        used(database, saved.evaluation)  # its link has a full week from now


def list_again(saved: NamedEvaluation) -> None:
    with DATABASE.transaction() as database:
        database.execute("UPDATE saved SET listed = 1 WHERE id = ?", [saved.id])


def _lines(name: str, notes: str) -> list[str]:
    if not name.strip():
        raise InputError("Give the evaluation a name.")
    return [" ".join(text.split()) for text in (name, notes)]


def _headline(board: Results) -> str:
    """Return the best system by the leading measure, where the systems can be ranked."""
    rows = list(board.rows_in(board.directions[0]).values())
    label = board.leading_measure
    systems = pluralize(len(rows), "system")
    if len({(row.result.digest, row.evaluated) for row in rows}) > 1:
        return f"{systems} on different queries or judgments"
    pick = min if parse_measure(label).definition.lower_is_better else max
    best = pick(rows, key=lambda row: row.result.means[label])
    words = f"{label} {format_value(best.result.means[label])} for {board.label(best)}"
    return f"{words}, the best of {systems}" if len(rows) > 1 else words
