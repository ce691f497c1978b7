"""Which field of a run or qrels holds what: the one step for tables and for the lists of a log."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pyarrow.compute as pc

from .. import ragged
from ..errors import InputError
from ..formatting import a_few, counted
from ..notes import Note, Remedy
from ..ragged import Array
from .entry_lists import QRELS, RUN, Log, is_listed
from .headers import NO_FIELD, choose_columns, chosen_column, column_for, field_for, id_field
from .parts import Part
from .table import Table, is_number

__all__ = ["QRELS", "RUN"]

UNNAMED = "rank or score"
FIELDS = {RUN: ("query", "doc", "rank", "score", "distance"), QRELS: ("query", "doc", "grade")}
ENTRY_ROLES = (*FIELDS[RUN], "grade", "text")
SWAPPED = "Are the run and the qrels swapped?"

_ITERATION = re.compile(r"[Qq]?0|\d+[.,]\d+")
_HIGHEST_USUAL_GRADE = 5


def is_ranking(table: Table) -> bool:
    """True for ColBERT's four columns: query, document, a rank that counts up, and score."""
    rows = table.head(50) if table.width == 4 else []
    if len(rows) < 2 or not all(row[2].isdecimal() and is_number(row[3]) for row in rows):
        return False
    steps = [int(b[2]) - int(a[2]) for a, b in pairwise(rows) if a[0] == b[0]]
    scored = any(not row[3].lstrip("-").isdecimal() or int(row[3]) > 9 for row in rows)
    return rows[0][2] in ("0", "1") and set(steps) == {1} and scored and not is_trec(table)


def is_trec(table: Table) -> bool:
    """True if the second column is TREC's filler, such as 0 or Q0."""
    second = table.texts(1, 50).to_pylist()
    return all(map(_ITERATION.fullmatch, second)) or len(set(second)) == 1 < len(second)


def choices_of(part: Part) -> dict[str, str]:
    """The fields that the user chose. Each list of a log has its own share of them."""
    if isinstance(part.content, Log):
        return part.content.chosen
    chosen, (role, stages) = dict(part.read_options.columns), stages_of(part)
    own = [stage for stage in stages if f" {part.piece}".endswith(f" {stage}")]
    return chosen | {role: max(own or stages[:1], key=len)} if stages else chosen


def stages_of(part: Part) -> tuple[str, list[str]]:
    """The role and the fields of a choice such as ``score=first,second``. Each is a system."""
    sheet = part.content if part.sheet is None else part.sheet
    for role, choice in part.read_options.columns:
        if role in ("score", "distance") and "," in choice:
            names = (sheet.names or sheet.head(1)[0]) if isinstance(sheet, Table) else []
            if choice not in names:
                return role, list(dict.fromkeys(one.strip() for one in choice.split(",")))
    return "", []


def find_roles(part: Part, table: Table, kind: str) -> dict[str, int]:
    """The column in each role: as chosen, else by its name, else by its place.

    Any header is already taken off. A role that nothing plays is left out.
    """
    listed = is_listed(part.content)
    wanted = (*FIELDS[kind], "text" if listed else "system")
    said = {role: choice for role, choice in choices_of(part).items() if role in wanted}
    names = table.names if table.names and not all(map(str.isdecimal, table.names)) else None
    chosen = {
        role: chosen_column(part.name, table.names, table.width, choice)
        for role, choice in said.items()
        if choice != NO_FIELD or choice in (names or [])
    }
    if names:
        others = [
            c for role, c in choices_of(part).items() if role in ENTRY_ROLES and role not in wanted
        ]
        free = [
            "" if at in chosen.values() or (n in others and kind == RUN) else n
            for at, n in enumerate(names)
        ]
        roles = _in_a_list(part, free, kind) if listed else _by_name(free, wanted)
        numbers = _by_name(free, ["rank", "score"])
        if kind == QRELS and list(numbers) == ["score"]:
            roles.setdefault("grade", numbers["score"])  # as BEIR names it
    else:
        roles = {} if {"query", "doc"} <= set(said) else _by_position(part.name, table, kind)
    if "distance" in chosen:
        roles.pop("score", None)
    if {"rank", "score", "distance"} & set(said):
        roles.pop(UNNAMED, None)
    return {
        r: at for r, at in roles.items() if at not in chosen.values() and r not in said
    } | chosen


def _by_name(names: Sequence[str], roles: Sequence[str]) -> dict[str, int]:
    return {role: at for role in roles if (at := column_for(role, names)) is not None}


def _in_a_list(part: Part, names: list[str], kind: str) -> dict[str, int]:
    """The first column is the query. The lists that lie along the results have plural names."""
    log = part.content if isinstance(part.content, Log) else Log()
    own = ["" if at == 0 or name in log.beside else name for at, name in enumerate(names)]
    beside = [name if name in log.beside else "" for name in names]
    inner = [name.partition(".")[2] if name.count(".") == 1 else "" for name in own]
    roles = _by_name([name.removesuffix("s") for name in beside], FIELDS[kind][2:])
    for role, plural in (("score", "scores"), ("text", "texts")):
        if role in (*FIELDS[kind], "text") and (at := column_for(plural, beside)) is not None:
            roles[role] = at
    roles |= _by_name(own, FIELDS[kind][2:]) | {"query": 0}
    if log.path in own:  # bare ids
        roles["doc"] = own.index(log.path)
    for level in (own, inner):
        if "doc" not in roles and (key := id_field(level)):
            roles["doc"] = level.index(key)
        texts = ["" if at == roles.get("doc") else name for at, name in enumerate(level)]
        if "text" not in roles and (text := field_for("text", texts)):
            roles["text"] = level.index(text)
    if "text" in roles and (log.by_text or "doc" not in roles):
        roles["doc"] = roles["text"]
    return roles


def has_grades(part: Part, table: Table) -> bool:
    """True if a ranking also grades its results. Fractions under "relevance" are its scores."""
    if "grade" in choices_of(part):
        return choices_of(part)["grade"] != NO_FIELD
    if table.names is None:
        return False
    at = find_roles(part, table, QRELS).get("grade")
    if at is None or at in find_roles(part, table, RUN).values():
        return False
    cells = pc.unique(table.texts(at)).to_pylist()
    return any(cells) and not any(is_number(c) and re.search(r"[.,]\d*[1-9]", c) for c in cells)


def _by_position(name: str, table: Table, kind: str) -> dict[str, int]:
    width, has = table.width, f"{name} has {counted(table.width, 'column')}"
    if width == 2:
        return {"query": 0, "doc": 1}
    if width == 3:
        return {"query": 0, "doc": 1, "grade" if kind == QRELS else UNNAMED: 2}
    trec = width > 3 and is_trec(table)
    if kind == RUN and width == 4 and is_ranking(table):
        return {"query": 0, "doc": 1, "rank": 2, "score": 3}
    if kind == QRELS and width == 4 and not is_ranking(table):
        return {"query": 0, "doc": 2, "grade": 3}
    if kind == RUN and width > 4 and (trec or width == 6):
        return {"query": 0, "doc": 2, "rank": 3, "score": 4}
    hint = (
        SWAPPED
        if trec or is_ranking(table)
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
