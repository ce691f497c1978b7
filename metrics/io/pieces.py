"""One table or log may hold several systems, and their judgments too. Each becomes a part.

Which they are depends on the roles of its fields, so a part remembers the sheet that it was cut
from, and is cut again when those change.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import InputError
from . import limits
from .entry_checks import tells_apart
from .entry_columns import QRELS, RUN, find_roles, has_grades, is_trec, stages_of
from .headers import has_header
from .log_fields import log_fields
from .logs import logs_in
from .parts import Part
from .records import Records, plain_content
from .table import Table, coded, is_constant

_WIDEST = 64
_TREC_TAG = 5
_JUDGING = ("qrels", "judgments", "truth")  # the arguments that take a sheet's judgments


def whole_of(part: Part) -> Part:
    """All of the table or log that a part is of."""
    if part.sheet is None:
        return part
    member = part.member.removesuffix(part.piece).removesuffix(":") if part.piece else part.member
    return replace(part, content=part.sheet, member=member, sheet=None, piece="", is_unread=False)


def pieces_of(part: Part) -> list[Part]:
    """What the part's sheet holds under its read options. One that is not understood stays whole,
    and asks its question when it is read."""
    whole = whole_of(part)
    if not isinstance(whole.content, Table | Records):
        return [part]
    try:
        contents = _contents(whole)
    except InputError as error:
        if (
            not isinstance(whole.content, Table)
            and not error.note.remedies
            and not whole.read_options.columns
        ):
            raise
        return [replace(whole, content=_unread(whole), sheet=whole.content, is_unread=True)]
    if len(contents) == 1:
        contents = {"": next(iter(contents.values()))}
    return [
        replace(
            whole,
            content=content,
            member=":".join(filter(None, [whole.member, piece])),
            sheet=whole.content,
            piece=piece,
        )
        for piece, content in contents.items()
    ]


def corrected(parts: Iterable[Part], correct: Callable[[Part], Part]) -> list[Part]:
    """The parts with their corrections, each sheet cut again if its options have changed."""
    pairs = [(part, correct(part)) for part in parts]
    changed = {
        id(new.sheet): new
        for old, new in pairs
        if new.sheet is not None and new.read_options != old.read_options
    }
    found, waiting = [], dict(changed)
    for _, part in pairs:
        if id(part.sheet) not in changed:
            found.append(part)
        elif id(part.sheet) in waiting:
            found += pieces_of(waiting.pop(id(part.sheet)))
    return found


def named(parts: list[Part], member: str, role: str = RUN) -> list[Part]:
    """The part of that name; else, of a sheet of that name, the first that suits the role."""
    if exact := [part for part in parts if part.member == member]:
        return exact
    sheet = member.removesuffix(RUN).removesuffix(":")
    return for_role([p for p in parts if p.piece and whole_of(p).member == sheet], role)[:1]


def for_role(parts: list[Part], role: str) -> list[Part]:
    """Of a file that holds both runs and judgments, those that suit a role."""
    if len(parts) == 1 or role not in (RUN, *_JUDGING):
        return parts
    judges = [p.member.endswith(QRELS) or QRELS in p.name.rsplit("/", 1)[-1] for p in parts]
    if any(part.piece == QRELS for part in parts) and all(judges):
        judges = [part.piece == QRELS for part in parts]
    return [p for p, marked in zip(parts, judges, strict=True) if marked == (role != RUN)] or parts


def check_understood(part: Part) -> None:
    """Raise the question that kept a log from being cut."""
    if part.is_unread:
        _contents(whole_of(part))


def _unread(whole: Part) -> Any:
    if isinstance(whole.content, Records):
        return plain_content(whole.name, whole.content, as_table=True)
    return whole.content


def _contents(whole: Part) -> dict[str, Any]:
    """Each of several chosen scores makes its own systems."""
    role, stages = stages_of(whole)
    if not stages:
        return _by_one_score(whole)
    contents = {}
    for stage in stages:
        columns = dict(whole.read_options.columns) | {role: stage}
        pieces = _by_one_score(whole.with_options(columns=tuple(columns.items())))
        for piece, content in pieces.items():
            title = stage if piece in ("", RUN) else f"{piece} {stage}"
            contents[QRELS if piece == QRELS else title] = content
    return contents


def _by_one_score(whole: Part) -> dict[str, Any]:
    if found := log_fields(whole):
        return dict(logs_in(whole, found))
    content = whole.content
    if isinstance(content, Records):
        content = plain_content(whole.name, content, as_table=bool(whole.read_options.columns))
    is_narrow = isinstance(content, Table) and (
        content.width < _WIDEST or whole.read_options.columns
    )
    if is_narrow and len(content) > 1:
        with suppress(InputError):  # whoever reads the table is told
            return _of_table(whole, content) or {"": content}
    return {"": content}


def _of_table(whole: Part, table: Table) -> dict[str, Table]:
    """Nothing, unless the table holds several systems, or a ranking with its grades."""
    if has_header(whole, table):
        table = table.with_header(whole.name)
    elif not whole.read_options.columns and not (table.width > _TREC_TAG and is_trec(table)):
        return {}
    roles = find_roles(whole, table, RUN)
    system = roles.get("system")
    is_tagged = table.names is None and table.width > _TREC_TAG and is_trec(table)
    if is_tagged and "system" not in dict(whole.read_options.columns):
        varies = not is_constant(table.texts(_TREC_TAG))
        system = _TREC_TAG if varies and tells_apart(table, roles, _TREC_TAG) else None
    pieces = {RUN: table}
    if system is not None and {"query", "doc"} <= set(roles):
        labels, codes = coded(table.texts(system))
        if 1 < len(labels) <= limits.MEMBERS.value:
            pieces = {
                label or "unnamed": table.rows(np.equal(codes, n))
                for n, label in enumerate(labels.to_pylist())
            }
    ranks = {"rank", "score", "distance"} & set(roles)
    if "query" in roles and ranks and has_grades(whole, table):
        pieces[QRELS] = table
    return pieces if len(pieces) > 1 else {}
