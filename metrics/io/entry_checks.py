"""Account for every field of a run or qrels: ask where an unused one could change the number."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

import numpy as np
import pyarrow.compute as pc

from .. import ragged
from ..errors import InputError
from ..formatting import a_few, quoted
from ..notes import Note, Remedy
from . import cells, limits
from .entry_columns import QRELS, RUN, SWAPPED, UNNAMED, choices_of, find_roles, stages_of
from .entry_lists import Log, as_table, is_listed
from .headers import NO_FIELD, column_for, field_for
from .parts import COLUMN_ROLES, Part
from .table import Table, coded, id_of, is_constant, is_number, key_of

GUESSES = "guesses"  # the topic of notes that a list of the files makes needless

_SAMPLE = 2000
_MOST_GRADE_WORDS = 8
_TIMESTAMPS_FROM = 1e9
_NOUNS = {"doc": "document"}


def spare_columns(table: Table, roles: Mapping[str, int]) -> dict[str, int]:
    """Those with a name and no role. The index that pandas writes does not count."""
    return {
        name: at
        for at, name in enumerate(table.names or [])
        if at not in roles.values() and key_of(name) not in ("", "unnamed0", "indexlevel0")
    }


def check_roles(part: Part, table: Table, roles: Mapping[str, int], kind: str) -> None:
    name, chosen, spare = part.name, choices_of(part), spare_columns(table, roles)
    _check_ids(part, table, roles, spare)
    if not table.names or all(map(str.isdecimal, table.names)):
        return
    listed = is_listed(part.content)
    if not listed and "doc" in roles and "doc" not in chosen:
        _check_single_ids(name, table, roles, kind)
    if kind == QRELS and "grade" not in roles and "grade" not in chosen:
        if field_for("rank", spare):
            raise InputError(f"{name} has a rank column, as a run has. {SWAPPED}")
        if likely := [title for title, at in spare.items() if _could_grade(table, title, at)]:
            raise _unknown(name, likely, "grade", "grade", "To take all as relevant")
    if kind == RUN and not listed:
        if not {"rank", "score", "distance"} & {*roles, *chosen}:
            if field_for("grade", spare):
                raise InputError(f"{name} has grades but no scores, as qrels have. {SWAPPED}")
            if likely := [title for title, at in spare.items() if _could_order(table, title, at)]:
                role = _likely_order(table, roles, spare[likely[0]])
                raise _unknown(name, likely, role, UNNAMED, "To keep the order of the rows")
        if not {"system"} & {*roles, *chosen}:
            _check_one_system(name, table, roles, spare)


def _check_ids(
    part: Part, table: Table, roles: Mapping[str, int], spare: Mapping[str, int]
) -> None:
    missing = [role for role in ("query", "doc") if role not in roles]
    # In a table of scores and grades, each row is a document.
    by_rows = part.piece and all(field_for("grade", [n]) or field_for("score", [n]) for n in spare)
    by_rows = by_rows or choices_of(part).get("doc") == NO_FIELD
    if missing == ["doc"] and by_rows and not is_listed(part.content):
        return
    if missing:
        names = (table.names or [])[is_listed(part.content) :]
        present = f"it has {a_few(names, 12)}. Name one {missing[0]}_id, or " if names else ""
        raise InputError(
            f"{part.name} has no column that is known as the {_NOUNS.get(missing[0], missing[0])}: "
            f"{present}",
            Remedy("columns", _likely_ids(table, missing, spare), part.name),
            ".",
        )


def _likely_ids(table: Table, roles: list[str], spare: Mapping[str, int]) -> dict[str, str]:
    """By a word in the name; else the first columns that hold no fractions."""
    words = {"query": ("quer", "question", "topic"), "doc": ("doc", "passage", "chunk", "id")}
    free = [
        name
        for name, at in spare.items()
        if not any(is_number(cell) and "." in cell for cell in table.texts(at, 9).to_pylist())
    ]
    likely = {}
    for role in roles:
        named = [n for word in words[role] for n in free if word in n.lower() and key_of(n) != "id"]
        likely[role] = next(iter(named or free), "…")
        free = [name for name in free if name != likely[role]]
    return likely


def _check_single_ids(name: str, table: Table, roles: Mapping[str, int], kind: str) -> None:
    queries, docs = (table.texts(roles[role], _SAMPLE).to_pylist() for role in ("query", "doc"))
    mark = cells.separator_of(docs)
    if cells.is_bracketed(docs) or (mark and len(set(queries)) == len(queries)):
        title = (table.names or [])[roles["doc"]]
        raise InputError(
            f"{name} has cells such as {quoted(next(d for d in docs if (mark or d[:1]) in d))} "
            f"under {title}. If each is a list of ids, ",
            Remedy("columns", {"results" if kind == RUN else "relevant": title}, name),
            ". If each is one id, ",
            Remedy("columns", {"doc": title}, name),
            ".",
        )


def _distinct(table: Table, at: int) -> list[str]:
    return [cell for cell in pc.unique(table.texts(at, _SAMPLE)).to_pylist() if cell]


def _are_measures(values: list[str]) -> bool:
    def is_time(cell: str) -> bool:
        return cell.replace(".", "", 1).isdecimal() and float(cell) > _TIMESTAMPS_FROM

    return bool(values) and all(map(is_number, values)) and not all(map(is_time, values))


def _could_order(table: Table, title: str, at: int) -> bool:
    return column_for("id", [title]) is None and _are_measures(_distinct(table, at))


def _could_grade(table: Table, title: str, at: int) -> bool:
    """Numbers, flags or a few words. What is the same for all tells no document from another."""
    values = _distinct(table, at)
    leaf = title.rpartition(".")[2]
    if any(field_for(role, [leaf]) for role in ("query", "doc", "text", "source", "system")):
        return False
    if len(table) > 1 and is_constant(table.texts(at)):
        return False
    if field_for("id", [leaf]) and len(values) == min(len(table), _SAMPLE):
        return False
    in_words = all(len(cell.split()) < 4 and sum(map(str.isdigit, cell)) < 4 for cell in values)
    return _are_measures(values) or (0 < len(values) <= _MOST_GRADE_WORDS and in_words)


def _likely_order(table: Table, roles: Mapping[str, int], at: int) -> str:
    title, first = (table.names or [])[at].lower(), table.texts(at, 3).to_pylist()
    if "dist" in title:
        return "distance"
    return "rank" if "rank" in title or first[:2] in (["1", "2"], ["0", "1"]) else "score"


def _unknown(name: str, titles: list[str], role: str, noun: str, otherwise: str) -> InputError:
    held = "values" if role == "grade" else "numbers"
    return InputError(
        f"{name} has {held} under {a_few(titles)}, but no column that is known as the {noun}. "
        f"If {titles[0]} is the {role}, ",
        Remedy("columns", {role: titles[0]}, name),
        f". {otherwise}, ",
        Remedy("columns", {role: NO_FIELD}, name),
        ".",
    )


def _check_one_system(
    name: str, table: Table, roles: Mapping[str, int], spare: Mapping[str, int]
) -> None:
    for title, at in spare.items():
        if not field_for("grade", [title]) and tells_apart(table, roles, at):
            raise InputError(
                f"{name} repeats a query's documents or ranks, with other values under "
                f"{quoted(title)}. If those name systems, ",
                Remedy("columns", {"system": title}, name),
                ". To read it as one ranking, ",
                Remedy("columns", {"system": NO_FIELD}, name),
                ".",
            )


def tells_apart(table: Table, roles: Mapping[str, int], at: int) -> bool:
    """True if a column has a few values, and under each the first query has a list of its own."""
    if "query" not in roles:
        return False
    queries = table.texts(roles["query"])
    first = np.asarray(pc.is_in(queries, pc.unique(queries.slice(0, _SAMPLE))[:20]))
    some = table.rows(first)
    labels, label = coded(some.texts(at))
    if not 1 < len(labels) <= min(limits.MEMBERS.value, len(some) - 1):
        return False
    query = coded(some.texts(roles["query"]))[1]
    lists = query * len(labels) + label
    for role in ("doc", "rank"):
        if role in roles:
            item = coded(some.texts(roles[role]))[1]
            together, apart = (
                len(np.unique(ragged.first_of_equals(k, item))) for k in (query, lists)
            )
            if together < apart and apart - together > len(some) - apart:
                return True
    # Systems may have no document in common. Then each has all the queries, in one stretch of rows.
    whole = len(np.unique(lists)) == len(labels) * (query.max() + 1) < len(some)
    return bool(whole and query.max() > 0 and np.count_nonzero(np.diff(label)) < len(labels))


def account(part: Part, table: Table | None, roles: Mapping[str, int]) -> tuple[Note, ...]:
    """Which field plays which role, if there is any that plays none."""
    content, names = part.content, table.names if table and table.names else []
    used = {role: names[at] for role, at in roles.items() if names and role != "text"}
    unused = list(spare_columns(table, roles)) if table else []
    if isinstance(content, Log):
        used = content.roles | {r: n for r, n in used.items() if r != "query" and n != content.path}
        unused += content.unused
    if part.piece:  # the other half of the sheet takes its own
        taken = ("grade",) if part.piece != QRELS else ("rank", "score", "distance", "system")
        unused = [n for n in unused if not any(field_for(role, [n]) for role in taken)]
    chosen = [*dict(part.read_options.columns).values(), *stages_of(part)[1]]
    unused = [name for name in unused if name not in chosen]
    if not unused or not part.form or part.piece == QRELS:
        return ()
    played = ", ".join(f"{role} = {used[role]}" for role in COLUMN_ROLES if role in used)
    words = f"{part.name} is read with {played}. Not used for the score: {a_few(unused, 12)}."
    return (Note(words, topic=GUESSES),)


def where_judgments_may_be(run: Part) -> Note:
    """For a log that came with no qrels: the likeliest field to hold its own."""
    log = run.content
    if not isinstance(log, Log):
        return Note()
    table, listed = as_table(run.name, log), _ids_of(log.values())
    spare = spare_columns(table, find_roles(run, table, RUN)) if table else {}
    spare = {name: at for name, at in spare.items() if "page" not in key_of(name)}
    choices = [("grade", n) for n, at in spare.items() if table and _could_grade(table, n, at)]
    if table and (at := find_roles(run, table, RUN).get("doc")) is not None:
        listed = set(table.texts(at, _SAMPLE).to_pylist())
    facts = log.fields or Table([])
    met = [n for at, n in enumerate(facts.names or []) if at and listed & set(_distinct(facts, at))]
    choices = [*(("relevant", n) for n in met), *choices, *(("relevant", "…") for _ in log.unused)]
    if not choices:
        return Note()
    remedy = Remedy("columns", dict(choices[:1]), run.name)
    return Note(f" If a field of {run.name} says which are relevant, ", remedy, ".")


def _ids_of(lists: Iterable[Any]) -> set[str]:
    return {
        id_of(one) for listed in islice(lists, 200) if isinstance(listed, list) for one in listed
    }
