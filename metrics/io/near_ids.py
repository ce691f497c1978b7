"""Ids that only nearly meet: spelled otherwise, several in one cell, or in a field with no role."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import Question
from ..formatting import quoted
from ..notes import Remedy
from . import doubts
from .logs import SAMPLE, Log
from .parts import Part
from .runs import Entries
from .schema import distinct, fields_in
from .table import Column, factorize, is_number, joined, texts_of

_CHECKED_RESULTS = 20_000
# What a person leaves out or adds: the end of an address, a file's folders and its type.
_LOOSE_ENDS = (
    (r"^(https?://[^#]*)#.*$", r"\1"),
    (r"/+$", ""),
    (r"^[^:]*[/\\]([^/\\]+\.\w+)$", r"\1"),
    (r"(.)\.(pdf|docx?|pptx?|xlsx?|html?|mdx?|rst|txt)$", r"\1"),
    ("[‘’]", "'"),
    ("[“”]", '"'),
    (r"[\s\x{a0}]+", " "),
)
_OF_IRRELEVANT = re.compile("neg|irrelevant|wrong|distract|bad|exclu|candidate", re.I)


def loosely(ids: Column) -> Column:
    ids = pc.utf8_lower(ids.cast(pa.string()))
    for pattern, rest in _LOOSE_ENDS:
        ids = pc.replace_substring_regex(ids, pattern, rest)
    return ids


def spelled_alike(run: Part, ranked: Entries, judged: Entries) -> Entries:
    """Return the run with the qrels' spelling of its ids if the user says so, and else ask."""
    is_loose = run.read_options.loose_ids
    if is_loose is False or not run.form:
        return ranked
    queries = _respelled_queries(ranked.queries, judged.queries)
    docs = _respelled_docs(ranked, queries, judged, None if is_loose else _CHECKED_RESULTS)
    renamed = zip(ranked.queries.to_pylist(), queries, strict=True)
    changes = [(ranked.doc[row].as_py(), new) for row, new in docs.items()]
    changes += [(old, new) for old, new in renamed if old != new]
    if not changes:
        return ranked
    mine, theirs = map(quoted, changes[0])
    if not is_loose:
        same = Remedy("loose_ids", True, run.name)
        raise Question(
            f"{run.name} has ids such as {mine}, where {judged.name} has {theirs}.",
            {"If they are the same": same, "If they differ": replace(same, value=False)},
        )
    is_changed = np.zeros(len(ranked.doc), dtype=bool)
    is_changed[list(docs)] = True
    doc = pc.replace_with_mask(ranked.doc.cast(pa.string()), is_changed, texts_of([*docs.values()]))
    note = f"{run.name}: ids are matched loosely, so that {mine} is {theirs}."
    return replace(ranked, queries=texts_of(queries), doc=doc, notes=(*ranked.notes, note))


def _respelled_queries(queries: Column, known: Column) -> list[str]:
    free = known.filter(pc.invert(pc.is_in(known, queries)))
    spelling = dict(zip(loosely(free).to_pylist(), free.to_pylist(), strict=True))
    is_known = pc.is_in(queries, known).to_pylist()
    each = zip(queries.to_pylist(), loosely(queries).to_pylist(), is_known, strict=True)
    return [query if is_judged else spelling.pop(loose, query) for query, loose, is_judged in each]


def _respelled_docs(
    ranked: Entries, queries: list[str], judged: Entries, rows: int | None
) -> dict[int, str]:
    """Return the rows whose document is judged for their query in another spelling only."""
    listed, known = ranked.doc[:rows].cast(pa.string()), judged.doc.cast(pa.string())
    ids, number = factorize(joined([listed, known]))
    keys = loosely(ids)
    if len(pc.unique(keys)) == len(ids):  # no id has two spellings
        return {}
    loose, loose_known = map(keys.take, np.split(number, [len(listed)]))
    near = np.flatnonzero(pc.is_in(loose_known, loose))
    loose_near = loose_known.take(near)
    judgments = zip(
        judged.queries.take(judged.query[near]).to_pylist(),
        loose_near.to_pylist(),
        known.take(near).to_pylist(),
        strict=True,
    )
    spellings: dict[tuple[str, str], list[str]] = {}
    for query, key, doc in judgments:
        spellings.setdefault((query, key), []).append(doc)
    places = np.flatnonzero(pc.is_in(loose, loose_near))
    results = zip(
        places, loose.take(places).to_pylist(), listed.take(places).to_pylist(), strict=True
    )
    candidates = (
        (row, doc, spellings.get((queries[ranked.query[row]], key))) for row, key, doc in results
    )
    return {int(row): docs[0] for row, doc, docs in candidates if docs and doc not in docs}


def check_for_more_judgments(qrels: Part, ranked: Entries, judged: Entries) -> None:
    """Ask if a golden set names more of the run's documents than were read from it."""
    listing = qrels.listing
    if listing is None or qrels.piece or not qrels.form or "relevant" in qrels.chosen:
        return
    log = qrels.content if isinstance(qrels.content, Log) else None
    if not log and len(judged.queries) < len(judged.query):  # it has a row for each pair
        return
    listed = set(factorize(ranked.doc[:_CHECKED_RESULTS])[0].to_pylist())
    listed = {doc for doc in listed if not is_number(doc)}  # numbers meet by chance
    field = listing.path or ",".join(listing.roles.get("doc", ()))
    for cell in set(judged.doc[:SAMPLE].to_pylist()) - listed:
        pieces = re.split(r"\s*[|;,\n]\s*", cell)
        if not log and len(pieces) > 1 and listed.issuperset(pieces):
            fact = f"{qrels.name} has cells such as {quoted(cell)}, which lists several results."
            raise doubts.ask(qrels.name, fact, {"To read each as a list": {"relevant": field}})
    if log:
        spare = [path for path in log.values if path not in fields_in(listing.schema.roles)]
        values = {path: set().union(*log.ids_in(path)) for path in spare}
    else:
        values = {name: set(distinct(listing.table, name)) for name in doubts.spare_fields(listing)}
    for name, ids in values.items():
        is_copy = ids == set(judged.doc[: 10 * SAMPLE].to_pylist())
        if ids & listed and not is_copy and not _OF_IRRELEVANT.search(name):
            raise doubts.ask(
                qrels.name,
                f"{qrels.name} names documents of {ranked.name} under {quoted(name)} too.",
                {
                    "If they are relevant": {"relevant": f"{field},{name}"},
                    "If they are not": {"relevant": field},
                },
            )
