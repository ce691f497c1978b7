"""One table or log may hold several systems, and their judgments too. Each becomes a part.

Which they are depends on its schema, so a part remembers the sheet that it was cut from, and is
cut again when the user gives a field another role.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from ..formatting import quoted
from . import doubts, limits
from .formats.base import NumbersByKey
from .logs import PAIRED_NUMBER, WIDEST, Log, flattened, log_in
from .parts import NO_FIELD, NUMBER, QRELS, RUN, Listing, Part, Roles, Schema
from .records import Records, plain_content
from .schema import ORDER_ROLES, grades_its_results, log_schema, table_schema
from .table import Column, Table, factorize, key_of, texts_of

_JUDGING = ("qrels", "judgments", "truth")  # the arguments that take a sheet's judgments
_RANKING_WORDS = (
    *("retriev", "rank", "result", "hits", "predict", "ctxs", "match", "returned", "topk"),
    *("sourcedocuments", "sourcenodes"),
)


def whole_of(part: Part) -> Part:
    """Return all of the table or log that a part is of."""
    if part.sheet is None:
        return part
    member = part.member.removesuffix(part.piece).removesuffix(":") if part.piece else part.member
    return replace(part, content=part.sheet, member=member, sheet=None, piece="", listing=None)


def understood(whole: Part) -> tuple[Any, Schema | None]:
    """Return a sheet as a log, a table or plain values; and the schema of a log."""
    log = log_in(whole)
    if log and (schema := log_schema(whole, log)):
        return log, schema
    if isinstance(whole.content, Records):
        return plain_content(whole.name, whole.content, as_table=bool(whole.chosen)), None
    return whole.content, None


def pieces_of(part: Part) -> list[Part]:
    """Return what the part's sheet holds under its read options.

    One that is not understood stays whole, and asks its question when it is read.
    """
    whole = whole_of(part)
    if not isinstance(whole.content, Table | Records):
        return [part]
    content = whole.content
    listings = {}
    with suppress(InputError):
        content, schema = understood(whole)
        if not isinstance(content, Table) or content.width < WIDEST or whole.chosen:
            listings = _listings(whole, content, schema)
    if len(listings) < 2:
        only = next(iter(listings.values()), None)
        return [replace(whole, content=content, sheet=whole.content, listing=only)]
    return [
        replace(
            whole,
            content=content if isinstance(content, Log) else listing.table,
            member=":".join(filter(None, [whole.member, piece])),
            sheet=whole.content,
            piece=piece,
            listing=listing,
        )
        for piece, listing in listings.items()
    ]


def corrected(parts: Iterable[Part], correct: Callable[[Part], Part]) -> list[Part]:
    """Return the parts with their corrections, each sheet cut again if its options have changed."""
    pairs = [(part, correct(part)) for part in parts]
    changed = {
        id(new.sheet): new
        for old, new in pairs
        if new.sheet is not None and new.read_options != old.read_options
    }
    waiting = dict(changed)
    result = []
    for _, part in pairs:
        if id(part.sheet) not in changed:
            result.append(part)
        elif id(part.sheet) in waiting:
            result += pieces_of(waiting.pop(id(part.sheet)))
    return result


def named(parts: list[Part], member: str, role: str = RUN) -> list[Part]:
    """Return the part of that name; else, of a sheet of that name, the first that suits a role."""
    if exact := [part for part in parts if part.member == member]:
        return exact
    sheet = member.removesuffix(RUN).removesuffix(":")
    return for_role([p for p in parts if p.piece and whole_of(p).member == sheet], role)[:1]


def for_role(parts: list[Part], role: str) -> list[Part]:
    """Of a file that holds both runs and judgments, return those that suit a role."""
    if len(parts) == 1 or role not in (RUN, *_JUDGING):
        return parts
    judges = [p.member.endswith(QRELS) or QRELS in p.name.rsplit("/", 1)[-1] for p in parts]
    if any(part.piece == QRELS for part in parts) and all(judges):
        judges = [part.piece == QRELS for part in parts]
    return [p for p, marked in zip(parts, judges, strict=True) if marked == (role != RUN)] or parts


def listing_of(part: Part, kind: str) -> Listing:
    """Return a part as a run or as qrels, or raise what kept its sheet from being understood."""
    if part.file.endswith((".yaml", ".yml")) and part.form != "JSON":
        raise InputError(f"{part.name} is YAML, which Rankscope does not read. Save it as JSON.")
    if part.listing:
        return part.listing
    content = part.content
    whole = whole_of(part)
    if isinstance(content, Mapping):
        return _mapping_listing(part, kind)
    schema = None
    if isinstance(whole.content, Table | Records):
        content, schema = understood(whole)
    if not isinstance(content, Table | Log):
        if (log := log_in(whole) if isinstance(whole.content, Records) else None) and log.lists:
            raise doubts.which_list(log, kind)
        content = _rows_as_table(part.name, content, kind)
    listings = _listings(whole, content, schema)
    return listings.get(kind) or next(iter(listings.values()))


def _rows_as_table(name: str, content: Any, kind: str) -> Table:
    is_text_array = isinstance(content, np.ndarray) and content.dtype.kind in "OU"
    rows = content.tolist() if is_text_array else content
    if isinstance(rows, list | tuple) and all(isinstance(row, list | tuple) for row in rows):
        widths = set(map(len, rows))
        if len(widths) == 1 and 2 <= min(widths) <= 6:
            return Table.of_values(zip(*rows, strict=True))
    raise InputError(
        f"{name} holds no query ids, so it is not {'a run' if kind == RUN else 'qrels'}. "
        "Give a table with query and document columns, or a mapping from query to documents."
    )


def _mapping_listing(part: Part, kind: str) -> Listing:
    """Return the listing of ``{query: [doc, …]}`` or ``{query: {doc: number}}``."""
    mapping = part.content
    is_large = isinstance(mapping, NumbersByKey)
    firsts = (docs[0] for docs in mapping.values() if isinstance(docs, list | tuple) and docs)
    if not is_large and isinstance(next(firsts, None), Mapping):
        rows = [{"query_id": query, "documents": docs} for query, docs in mapping.items()]
        return listing_of(replace(part, content=Records(rows), sheet=None), kind)
    places = [f"query {quoted(query)}" for query in mapping]
    lengths, docs, numbers = flattened(
        part.name, places, mapping if is_large else mapping.values(), kind
    )
    roles: Roles = {"doc": ("doc",)}
    table = Table([docs], ["doc"])
    if numbers is not None:
        is_distance = part.chosen.get("distance", NO_FIELD) != NO_FIELD
        roles["distance" if is_distance else "score"] = (PAIRED_NUMBER,)
        table = Table([docs, numbers], ["doc", PAIRED_NUMBER])
    if part.chosen.get("score") == NO_FIELD:
        roles.pop("score", None)
    queries, number = factorize(texts_of(list(mapping)))
    return Listing(
        Schema({}),
        table,
        roles,
        queries=queries,
        query=np.repeat(number.astype(np.int32), lengths),
        is_ordered=not is_large and not any(isinstance(docs, Mapping) for docs in mapping.values()),
    )


def _listings(whole: Part, content: Any, schema: Schema | None) -> dict[str, Listing]:
    """Return each system by its name, and the judgments as "qrels"."""
    if isinstance(content, Log) and schema:
        return _log_listings(whole, content, schema)
    return (
        _table_listings(whole, *table_schema(whole, content)) if isinstance(content, Table) else {}
    )


def _stages(title: str, listing: Listing) -> Iterator[tuple[str, Listing]]:
    """Each of several chosen scores makes a system of its own."""
    role = "distance" if "distance" in listing.roles and "score" not in listing.roles else "score"
    fields = listing.roles.get(role, ())
    if len(fields) < 2:
        yield title or RUN, listing
        return
    for name in fields:
        yield f"{title} {name}".lstrip(), replace(listing, roles=listing.roles | {role: (name,)})


def joined_fields(table: Table, fields: tuple[str, ...]) -> Column:
    """Several fields in one role, such as a file and a page, name a thing together."""
    if len(fields) == 1:
        return table.field(fields[0])
    return pc.binary_join_element_wise(*(table.field(n).cast(pa.string()) for n in fields), " ")


def _table_listings(whole: Part, schema: Schema, table: Table) -> dict[str, Listing]:
    roles = schema.roles
    has_order = bool(roles.keys() & set(ORDER_ROLES))
    says = _said_by(roles)
    judgments = {}
    if "query" in roles and has_order and grades_its_results(table, roles, whole.chosen):
        says = RUN
        judgments = {QRELS: Listing(schema, table, roles, QRELS, of_results=True)}
    systems = {"": table}
    if {"system", "query", "doc"} <= roles.keys():
        labels, label = factorize(joined_fields(table, roles["system"]))
        if 1 < len(labels) <= limits.MEMBERS.value:
            names = (name or "unnamed" for name in labels.to_pylist())
            systems = {name: table.rows(label == at) for at, name in enumerate(names)}
    runs = (_stages(name, Listing(schema, rows, roles, says)) for name, rows in systems.items())
    return {name: listing for stages in runs for name, listing in stages} | judgments


def _said_by(roles: Roles) -> str | None:
    """A score alone may be a grade, as in BEIR's qrels."""
    if "rank" in roles or "distance" in roles or len(roles.get("score", ())) > 1:
        return RUN
    return QRELS if "grade" in roles and not roles.keys() & {"score", NUMBER} else None


def _searches(log: Log, schema: Schema) -> list[int]:
    """Return the numbers of the records, less an application's other events, such as its start."""
    if "query" not in schema.roles:
        return list(range(len(log)))
    ids = log.texts(*schema.roles["query"])
    columns = [log.values[path] for path in schema.lists]
    has_lists = [any(value is not None for value in row) for row in zip(*columns, strict=True)]
    taken = {"", *compress(ids, has_lists)}
    return [n for n, query in enumerate(ids) if has_lists[n] or query not in taken]


def _log_listings(whole: Part, log: Log, schema: Schema) -> dict[str, Listing]:
    doubts.check_log(whole, log, schema)
    results, relevant = (schema.roles.get(role, ()) for role in ("results", "relevant"))
    labels = log.texts(*schema.roles["system"]) if "system" in schema.roles else [""] * len(log)
    systems: dict[str, list[int]] = {}
    searches = _searches(log, schema)
    for record in searches:
        systems.setdefault(labels[record], []).append(record)
    limits.check_members(whole.name, len(systems))
    if "query" in schema.roles:
        ids = log.texts(*schema.roles["query"])
    else:  # each system's records are numbered
        numbers = {r: n for records in systems.values() for n, r in enumerate(records)}
        ids = [str(numbers[record]) for record in range(len(log))]
    for record in searches:
        if not ids[record]:
            raise InputError(f"{whole.name}, record {record + 1:,} has no id.")

    def listed(path: str, kind: str, records: list[int], may_repeat: bool = False) -> Listing:
        first: dict[str, int] = {}
        for record in records:
            earlier = first.setdefault(ids[record], record)
            if not may_repeat and log.values[path][earlier] != log.values[path][record]:
                raise doubts.repeated_query(log, schema, ids, records, record)
        number = {query: at for at, query in enumerate(first)}
        query = np.full(len(log), -1, np.int32)
        counted = records if may_repeat else first.values()
        for record in counted:
            query[record] = number[ids[record]]
        table = log.documents(path, kind, schema.beside[path])
        query = query[np.asarray(table.lines) - 1]
        return Listing(
            schema,
            table.rows(query >= 0),
            schema.lists[path],
            QRELS if kind == QRELS else _said_by_list(whole, log, schema, path),
            notes=(f"{whole.name}: {log.notes[path]}",) if path in log.notes else (),
            queries=texts_of(list(first)),
            query=query[query >= 0],
            path=path,
            records=np.array(list(first.values())),
            is_ordered=log.is_ordered(path),
        )

    listings: dict[str, Listing] = {}
    for label, records in systems.items():
        for path in results:
            title = " ".join(filter(None, [label, path if len(results) > 1 else ""]))
            listings.update(_stages(title, listed(path, RUN, records)))
    if relevant:
        has_row_for_each = not results and relevant[0] not in log.lists
        return listings | {QRELS: listed(relevant[0], QRELS, searches, has_row_for_each)}
    if "relevant" in whole.chosen:
        return listings
    for run in listings.values():
        if run.says == RUN and grades_its_results(run.table, run.roles, whole.chosen):
            flags = listed(run.path, RUN, searches, may_repeat=True)
            return listings | {QRELS: replace(flags, says=QRELS, of_results=True)}
    return listings


def _said_by_list(whole: Part, log: Log, schema: Schema, path: str) -> str | None:
    """A list with no telling name, whose documents have grades and no order, is of judgments."""
    is_named_so = any(word in key_of(path) for word in _RANKING_WORDS) or path == log.searched
    is_one_of_several = len(schema.lists) > 1 or "system" in schema.roles
    roles = schema.lists[path]
    if (
        is_named_so
        or is_one_of_several
        or "results" in whole.chosen
        or {"grade", "score"} <= roles.keys()
    ):
        return RUN
    return _said_by(roles)
