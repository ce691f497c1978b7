"""Tell runs from qrels."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice

import pyarrow.compute as pc

from ..errors import InputError
from ..io.entries import read_run
from ..io.entry_columns import QRELS, RUN, has_grades, is_trec
from ..io.entry_lists import Log, as_table
from ..io.headers import NO_FIELD, column_for, has_header
from ..io.judgments import clashes, read_judgments
from ..io.parts import Part
from ..io.pieces import whole_of
from ..io.table import Table, id_of, is_number
from .clues import Roles, clues_of, own_words

_SAMPLE = 200


def run_roles(parts: Sequence[Part], roles: Roles) -> Roles:
    # Scores in a file of judgments, such as a judge's confidence, are no system.
    parts = [part for part in parts if part.piece != RUN or not _is_named_as_qrels(part, parts)]
    guesses = {part: "qrels" if is_pool(part) else _role_of(part) for part in parts}
    unsure = [part for part, role in guesses.items() if role is None]
    qrels = [part for part, role in guesses.items() if role == "qrels"]
    chosen = [part for part, role in roles.items() if role == "qrels"]
    if not chosen and all(map(is_pool, qrels)) and unsure and len(guesses) + len(roles) > 1:
        qrels.append(min(unsure, key=_likeness_to_a_run))
    roles |= {part: "run" for part, role in guesses.items() if role != "qrels"}
    # All runs are held against one file of judgments; failing that, each log against its own.
    files = [part for part in qrels if QRELS not in (part.member, part.piece)]
    logs = [part for part in qrels if part not in files]
    whole = [part for part in files if not any(_adds_to(part, other) for other in qrels)]
    bases = chosen or whole[:1] or logs or files[:1]
    more = [part for part in files if any(_adds_to(part, base) for base in bases)]
    return roles | dict.fromkeys(more, "judgments") | dict.fromkeys(bases, "qrels")


def _is_named_as_qrels(part: Part, parts: Sequence[Part]) -> bool:
    whole = whole_of(part)
    named = clues_of(whole).kind == "truth" or bool(own_words(whole) & {"pool", "judged"})
    return named and isinstance(part.content, Table) and any(p.file != part.file for p in parts)


def is_pool(part: Part) -> bool:
    """By its name: pairs that were sent out for grading."""
    words = own_words(part)
    return bool(words & {"pool", "judged"}) and _role_of(part) != "run" and "run" not in words


def _adds_to(part: Part, qrels: Part) -> bool:
    """Another split's judgments have other queries, and another version has other grades."""
    if is_pool(part) != is_pool(qrels):
        return is_pool(part)
    try:
        fewer, more = read_judgments(part), read_judgments(qrels)
    except InputError:
        return False
    inside = (
        len(fewer.query) < len(more.query) and pc.all(pc.is_in(fewer.queries, more.queries)).as_py()
    )
    return bool(inside) and not clashes(fewer, more)


def _likeness_to_a_run(part: Part) -> int:
    """Whole numbers that are no ranks are grades; and judgments are the shorter lists."""
    try:
        entries = read_run(part)
    except InputError:
        return 0
    return len(entries.query) if entries.value is None else 0


def _role_of(part: Part) -> str | None:
    """By its columns, else its name, else whether its numbers could be grades."""
    content = part.content
    numbers: Iterable[str] = []
    if part.piece:
        return "qrels" if part.piece == QRELS else "run" if _ranks(part) else None
    if isinstance(content, Log) and (role := _role_of_log(part, content)):
        return role
    chosen = {role for role, field in part.read_options.columns if field != NO_FIELD}
    if chosen & {"rank", "distance", "grade"}:
        return "qrels" if "grade" in chosen else "run"
    if isinstance(content, Table):
        if has_header(part, content):
            names = content.names or content.head(1)[0]
            for column, role in (("rank", "run"), ("grade", "qrels")):
                if column_for(column, names) is not None:
                    return role
        elif content.width >= 4:
            return "qrels" if content.width == 4 and is_trec(content) else "run"
        if content.width > 2:
            numbers = [row[-1] for row in content.head(_SAMPLE) if is_number(row[-1])]
    elif isinstance(content, Mapping):
        entries = (e for e in islice(content.values(), _SAMPLE) if isinstance(e, Mapping))
        numbers = (id_of(number) for entry in entries for number in entry.values())
    if named := {"truth": "qrels", "scores": "run"}.get(clues_of(part).kind or ""):
        return named
    return "run" if any(len(number.removeprefix("-")) > 1 for number in numbers) else None


def _ranks(part: Part) -> bool:
    """A table of qrels, too, may be cut by a column such as "model"."""
    names = part.content.names if isinstance(part.content, Table) else None
    if not names or part.read_options.columns:
        return True
    return any(column_for(role, names) is not None for role in ("rank", "score", "distance"))


def _role_of_log(part: Part, log: Log) -> str | None:
    if "results" not in log.roles:
        return "qrels"
    if log.is_ranking or "results" in dict(part.read_options.columns):
        return "run"
    with suppress(InputError):
        table = as_table(part.name, log)
        if table and has_grades(part, table):
            return "qrels"
    return None
