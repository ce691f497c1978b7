"""Which column of a run or qrels table holds what."""

import re
from itertools import pairwise

import numpy as np

from .. import ragged
from ..errors import InputError
from ..formatting import a_few, counted
from ..notes import Note, Remedy
from ..ragged import Array
from .headers import choose_columns, chosen_column, column_for
from .headers import has_header as has_header
from .parts import Part
from .table import Table, is_number

RUN, QRELS = "run", "qrels"
UNNAMED = "rank or score"
FIELDS = {RUN: ("query", "doc", "rank", "score", "distance"), QRELS: ("query", "doc", "grade")}

_ITERATION = re.compile(r"[Qq]?0|\d+[.,]\d+")
_SWAPPED = "Are the run and the qrels swapped?"
_HIGHEST_USUAL_GRADE = 5


def is_ranking(table: Table) -> bool:
    """True for ColBERT's four columns: query, document, a rank that counts up, and score."""
    rows = table.head(50) if table.width == 4 else []
    if len(rows) < 2 or not all(row[2].isdecimal() and is_number(row[3]) for row in rows):
        return False
    steps = [int(b[2]) - int(a[2]) for a, b in pairwise(rows) if a[0] == b[0]]
    return rows[0][2] in ("0", "1") and set(steps) == {1} and not is_trec(table)


def is_trec(table: Table) -> bool:
    """True if the second column is TREC's filler, such as 0 or Q0."""
    second = table.texts(1, 50).to_pylist()
    return all(map(_ITERATION.fullmatch, second)) or len(set(second)) == 1 < len(second)


def columns_of(part: Part, table: Table, kind: str) -> tuple[Table, dict[str, int]]:
    """The table under its header, and the column of each field."""
    name = part.name
    if has_header(part, table):
        table = table.with_header(name)
    table.require_even(name)
    chosen = {
        role: chosen_column(name, table.names, table.width, choice)
        for role, choice in part.read_options.columns
        if role in FIELDS[kind]
    }
    names = table.names if table.names and not all(map(str.isdecimal, table.names)) else None
    if names:
        found = {role: column_for(role, names) for role in FIELDS[kind]}
        if kind == QRELS and found["grade"] is None:
            found["grade"] = column_for("score", names)  # as BEIR names it
        roles = {role: at for role, at in found.items() if at is not None}
    else:
        roles = {} if {"query", "doc"} <= set(chosen) else _by_position(name, table, kind)
    if "distance" in chosen:
        roles.pop("score", None)
    roles = {role: at for role, at in roles.items() if at not in chosen.values()} | chosen

    for role, noun in (("query", "query"), ("doc", "document")):
        if role not in roles:
            present = f"it has {a_few(names, 12)}. Name one {role}_id, or " if names else ""
            raise InputError(
                f"{name} has no column that is known as the {noun}: {present}",
                choose_columns(name, role),
                ".",
            )
    if names and not chosen:
        _check_nothing_is_overlooked(name, table, names, roles, kind)
    return table, roles


def _check_nothing_is_overlooked(
    name: str, table: Table, names: list[str], roles: dict[str, int], kind: str
) -> None:
    has_rank, has_grade = (column_for(role, names) is not None for role in ("rank", "grade"))
    if kind == QRELS and has_rank and not has_grade:
        raise InputError(f"{name} has a rank column, as a run has. {_SWAPPED}")
    if len(roles) > 2:
        return
    if kind == RUN and has_grade:
        raise InputError(f"{name} has grades but no scores, as qrels have. {_SWAPPED}")
    spare = [
        title
        for at, (title, cell) in enumerate(zip(names, table.head(1)[0], strict=True))
        if at not in roles.values()
        and is_number(cell)
        and title
        and column_for("id", [title]) is None
    ]
    if spare:
        raise InputError(
            f"{name} has numbers under {a_few(spare)}, but no column that is known as the "
            f"{UNNAMED if kind == RUN else 'grade'}. Rename it, or ",
            Remedy("columns", {"score" if kind == RUN else "grade": spare[0]}, name),
            ".",
        )


def _by_position(name: str, table: Table, kind: str) -> dict[str, int]:
    width, has = table.width, f"{name} has {counted(table.width, 'column')}"
    if width == 2:
        return {"query": 0, "doc": 1}
    if width == 3:
        return {"query": 0, "doc": 1, "grade" if kind == QRELS else UNNAMED: 2}
    trec = width > 3 and is_trec(table)
    if kind == QRELS and width == 4:
        return {"query": 0, "doc": 2, "grade": 3}
    if kind == RUN and width > 4 and (trec or width == 6):
        return {"query": 0, "doc": 2, "rank": 3, "score": 4}
    hint = (
        _SWAPPED
        if trec
        else Note("To say which is which, ", choose_columns(name, *FIELDS[kind][:2]), ".")
    )
    usual = "a run has 6: query, Q0, document, rank, score, name"
    if kind == QRELS:
        usual = "qrels have 4: query, 0, document, grade"
    if width == 1:
        raise InputError(f"{has}, but {usual}.")
    raise InputError(f"{has}, but {usual}. ", hint)


def rank_or_score(name: str, query: Array, numbers: Array) -> str:
    """MS MARCO's third column is a rank, lower first; others write a score there, higher first."""
    if (numbers != np.rint(numbers)).any() or numbers.min() < 0:
        return "score"
    steps = np.diff(numbers)[query[1:] == query[:-1]]
    falls = len(steps) > 0 and (steps <= 0).all()
    order = np.lexsort((numbers, query))
    starts = ragged.run_starts(query[order])
    distinct = len(ragged.run_starts(query[order], numbers[order])) == len(numbers)
    if distinct and not falls and np.median(numbers[order][starts]) <= 1:
        return "rank"
    longest = np.diff(starts, append=len(numbers)).max()
    if falls and numbers.max() > max(longest, _HIGHEST_USUAL_GRADE):
        return "score"
    grades = "" if distinct else " If these are grades, the run and the qrels are swapped."
    raise InputError(
        f"The third column of {name} ({a_few(f'{n:g}' for n in numbers[:6])}) could be a rank or "
        f"a score.{grades} To say which, add a header, or ",
        Remedy("columns", {"rank": "3"}, name),
        " for a rank, or ",
        Remedy("columns", {"score": "3"}, name),
        " for a score.",
    )
