"""Bring a run and its qrels together: take the reading under which their ids meet, or ask."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError, Question
from ..formatting import pluralize, preview_list, quoted
from ..notes import Remedy
from . import doubts
from .cells import is_prose
from .formats.text import LETOR_FORM
from .grid import numbers_in
from .logs import Log
from .near_ids import check_for_more_judgments, loosely, spelled_alike
from .parts import RUN, Listing, Part
from .pieces import joined_fields, listing_of, pieces_of, whole_of
from .runs import Entries, as_documents, at_best_grade, facts_of, read_qrels, read_run
from .table import Column, Table, factorize, is_number, joined, texts_of

_SAMPLE = 5000
_FEW_RESULTS = 100  # so few may all be wrong
_SHORTEST_PASSAGE = 30  # characters; a shorter text is inside others by chance
_NUMBERED = r".[\W_](?i:chunk|part|page|passage|[cp])?[\W_]?\d+$"


class NoCommonQueryError(InputError):
    pass


class NoCommonDocument(Question):
    pass


def matched(run: Part, qrels: Part) -> tuple[Entries, Entries]:
    """Return both, read so that they name their queries and documents alike."""
    if (key := (matched, qrels)) not in run.readings:
        run.readings[key] = _matched(run, qrels)
    pair: tuple[Entries, Entries] = run.readings[key]
    return pair


def _matched(run: Part, qrels: Part) -> tuple[Entries, Entries]:
    if by_row := _scores_by_row(run, qrels):
        return by_row, read_qrels(qrels)
    _check_not_its_own_judge(run, qrels)
    run, qrels = _with_common_queries(run, qrels)
    ranked, judged = _with_common_ids(run, qrels)
    return _with_facts(ranked, run, read_run(run)), _with_facts(judged, qrels, read_qrels(qrels))


def _with_facts(entries: Entries, part: Part, as_read: Entries) -> Entries:
    """Return them with what else their file says of the queries, under their matched ids."""
    if (facts := facts_of(part)) is None:
        return entries
    if not entries.queries.equals(as_read.queries):
        ids, *fields = facts.content.columns
        renamed = entries.queries.take(pc.index_in(ids, as_read.queries))
        table = replace(facts.content, columns=[pc.coalesce(renamed, ids), *fields])
        facts = Part(facts.name, table, read_options=facts.read_options)
    return replace(entries, facts=facts)


def _with_common_ids(run: Part, qrels: Part) -> tuple[Entries, Entries]:
    ranked, judged = _by_position(run, qrels)
    ranked = spelled_alike(run, ranked, judged)
    if not meet(ranked.queries, judged.queries):
        raise NoCommonQueryError(
            f"{ranked.name} and {judged.name} have no query id in common: the run has "
            f"{some(ranked.queries)}; the qrels have {some(judged.queries)}."
        )
    if not run.form or not len(ranked.doc) or not len(judged.doc):
        return ranked, judged
    check_for_more_judgments(qrels, ranked, judged)
    if _has_no_chunks(run, ranked, judged):
        return replace(ranked, doc=ranked.chunk, chunk=None, notes=ranked.notes[:-1]), judged
    if separator := run.read_options.chunk_separator:
        cut = as_documents(judged, separator)
        if cut.chunk is not None and _share(cut.doc, ranked.doc) > _share(judged.doc, ranked.doc):
            judged = at_best_grade(cut)
    if ranked.by_text and judged.by_text:
        return _as_references(ranked, judged), judged
    if "doc" in run.chosen:
        return ranked, judged
    if meet(ranked.doc[:_SAMPLE], judged.doc) or meet(ranked.doc, judged.doc):
        _check_for_chunks(run, ranked, judged)
        return ranked, judged
    return _by_another_field(run, ranked, judged), judged


def _has_no_chunks(run: Part, ranked: Entries, judged: Entries) -> bool:
    """One separator serves all runs, but a mark that joins the words of whole ids cuts nothing."""
    if run.read_options.chunk_separator not in ("-", "_", ".", " ") or ranked.chunk is None:
        return False
    known = ranked.chunk[:_SAMPLE].filter(pc.is_in(ranked.chunk[:_SAMPLE], judged.doc))
    return len(known) > 0 and not pc.all(pc.match_substring_regex(known, r"\d$")).as_py()


def some(ids: Column) -> str:
    return preview_list(pc.unique(ids[:1000])[:4].to_pylist(), 3)


def meet(ids: Column, known: Column) -> bool:
    return _share(ids, known) > 0


def _share(ids: Column, known: Column) -> float:
    """Return how much of the ids is among the known ones."""
    is_known = pc.is_in(ids.cast(pa.string()), pc.unique(known).cast(pa.string()))
    return float(pc.mean(is_known).as_py() or 0)


def has_hits(ranked: Entries, judged: Entries) -> bool:
    """True if any query lists a document that is judged for it."""
    first = replace(ranked, query=ranked.query[:_SAMPLE], doc=ranked.doc[:_SAMPLE])
    return any(_has_hits(entries, judged) for entries in (first, ranked))


def _has_hits(ranked: Entries, judged: Entries) -> bool:
    is_known = np.asarray(pc.is_in(ranked.doc, pc.unique(judged.doc).cast(pa.string())))
    at = np.flatnonzero(is_known)
    number = factorize(joined([ranked.queries, judged.queries]))[1]
    query = number[np.append(ranked.query[at], judged.query + len(ranked.queries))]
    docs, doc = factorize(joined([ranked.doc.take(at), judged.doc]))
    pairs = query * len(docs) + doc
    return bool(np.isin(pairs[: len(at)], pairs[len(at) :]).any())


def _check_not_its_own_judge(run: Part, qrels: Part) -> None:
    if run.form and (run.name, run.read_options) == (qrels.name, qrels.read_options):
        read_run(run)
        read_qrels(qrels)
        raise doubts.ask(
            run.name,
            f"{run.name} is both the run and the qrels, but a ranking cannot judge itself.",
            {"If it also holds the relevant documents": {"relevant": "…"}},
        )


def _read_with(part: Part, role: str, field: str) -> Part:
    if field in _listing(part).schema.roles.get(role, ()):
        return part
    pieces = pieces_of(part.with_options(columns=tuple((part.chosen | {role: field}).items())))
    return next((piece for piece in pieces if piece.piece == part.piece), pieces[0])


def _listing(part: Part) -> Listing:
    return part.listing or listing_of(part, RUN)


def _query_fields(part: Part) -> Iterator[tuple[str, set[str]]]:
    """Yield each field that could name the queries, with its values. The inferred one is first."""
    if not (listing := part.listing):
        return
    fields = [*listing.schema.roles.get("query", ())][:1]
    log = part.content if isinstance(part.content, Log) else None
    if part.form and "query" not in part.chosen:
        others = (
            doubts.could_name_queries(log, listing.schema) if log else doubts.spare_fields(listing)
        )
        fields += dict.fromkeys([*listing.schema.roles.get("question", ()), *others])
    for field in fields:
        yield (
            field,
            set(log.texts(field) if log else pc.unique(listing.table.field(field)).to_pylist()),
        )


def _has_no_query_field(part: Part) -> bool:
    return part.listing is not None and "query" not in part.listing.schema.roles


def _are_of_one_log(run: Part, qrels: Part) -> bool:
    return run.sheet is not None and whole_of(run).name == whole_of(qrels).name


def _with_common_queries(run: Part, qrels: Part) -> tuple[Part, Part]:
    """Of several fields that could be the query, the one that the other file shares is."""
    is_open = _has_no_query_field(run) or _has_no_query_field(qrels)
    if not is_open and meet(read_run(run).queries, read_qrels(qrels).queries):
        return run, qrels
    if _are_of_one_log(run, qrels):
        return run, qrels
    mine = dict(_query_fields(run)) if run.listing else {"": set(read_run(run).queries.to_pylist())}
    theirs = (
        dict(_query_fields(qrels))
        if qrels.listing
        else {"": set(read_qrels(qrels).queries.to_pylist())}
    )
    for (field, ids), (other, known) in product(mine.items(), theirs.items()):
        # Whole numbers meet by chance, as a row's number does an id that counts from 1.
        least = min(len(ids), len(known)) * (1 if all(map(str.isdecimal, ids)) else 0.5)
        if len(ids & known) >= least:
            with suppress(InputError):
                pair = (
                    _read_with(run, "query", field) if field else run,
                    _read_with(qrels, "query", other) if other else qrels,
                )
                # Whole questions do not meet by chance, even if the documents do not meet yet.
                are_questions = field == next(iter(mine)) and is_prose(sorted(ids)[:_FEW_RESULTS])
                if are_questions or has_hits(read_run(pair[0]), read_qrels(pair[1])):
                    return pair
    return run, qrels


def _by_position(run: Part, qrels: Part) -> tuple[Entries, Entries]:
    """Records with no ids go with the other file's queries in order."""
    ranked = read_run(run)
    judged = read_qrels(qrels)
    unnamed = [
        part for part in (run, qrels) if _has_no_query_field(part) and "query" not in part.chosen
    ]
    if not unnamed:
        return ranked, judged
    part = unnamed[0]
    free = doubts.could_name_queries(part.content, _listing(part).schema)
    fields = preview_list(part.content.values, 12)
    fact = f"{part.name} has no field that is known as the query: it has {fields}."
    answers = {f"If it is {field}": {"query": field} for field in free[:2]}
    if _are_of_one_log(run, qrels):  # each record is one query
        return ranked, judged
    if len(ranked.queries) == len(judged.queries):
        other = qrels if part is run else run
        note = f"{part.name} has no query ids, so it goes with those of {other.name} in order."
        if part is not run:
            judged = replace(judged, queries=ranked.queries)
        elif set(ranked.queries.to_pylist()) != set(judged.queries.to_pylist()):
            ranked = replace(ranked, queries=judged.queries)
        if has_hits(ranked, judged):
            return replace(ranked, notes=(*ranked.notes, note)), judged
    raise doubts.ask(part.name, fact, answers or {"Name one query_id, or else": {"query": "…"}})


def _as_references(ranked: Entries, judged: Entries) -> Entries:
    """A passage that holds a reference whole, or lies whole inside one, is that passage."""
    references: dict[str, list[str]] = {}
    for query, text in zip(
        judged.queries.take(judged.query).to_pylist(), judged.doc.to_pylist(), strict=True
    ):
        references.setdefault(query, []).append(text)

    def same_as(query: str, text: str) -> str:
        of_query = references.get(query, [])
        long = (r for r in of_query if min(len(r), len(text)) >= _SHORTEST_PASSAGE)
        return text if text in of_query else next((r for r in long if r in text or text in r), text)

    texts = ranked.doc.to_pylist()
    same = [*map(same_as, ranked.queries.take(ranked.query).to_pylist(), texts)]
    if same == texts:
        return ranked
    note = f"{ranked.name}: a passage that holds a reference, or lies inside one, counts as it."
    return replace(ranked, doc=texts_of(same), passage=ranked.doc, notes=(*ranked.notes, note))


def _keeping_its_ids(run: Part) -> Remedy:
    return Remedy("columns", {"doc": ",".join(_listing(run).roles.get("doc", ("none",)))}, run.name)


def _by_another_field(run: Part, ranked: Entries, judged: Entries) -> Entries:
    """Return the run under another field's ids, or ask, if it shares no document with the qrels."""
    listing = _listing(run)
    answers = {}
    spare = doubts.spare_fields(listing)
    paged = product(spare, (field for field in spare if field.endswith("page")))
    for fields in (*zip(spare), *paged):
        field = ",".join(fields)
        values = joined_fields(listing.table.first(_SAMPLE), fields)
        if not meet(loosely(values), loosely(judged.doc)):
            continue
        are_numbers = all(map(str.isdecimal, values.to_pylist()))  # which may meet by chance
        if meet(values, judged.doc) and not are_numbers:
            with suppress(InputError):
                other = read_run(_read_with(run, "doc", field))
                note = (
                    f"{run.name}: its documents go by {field}, which has the ids of {judged.name}."
                )
                return replace(
                    other, queries=ranked.queries, chunk=ranked.doc, notes=(*other.notes, note)
                )
        answers[f"If {quoted(field)} has their ids"] = Remedy("columns", {"doc": field}, run.name)
    ids = ranked.doc[:_SAMPLE].to_pylist()
    known = set(pc.unique(judged.doc).to_pylist())
    if separator := _separator(ids, known):
        answers["If the run lists chunks of those documents"] = Remedy(
            "chunk_separator", separator, run.name
        )
    fact = (
        f"{ranked.name} and {judged.name} have no document id in common: the run has "
        f"{some(ranked.doc)}; the qrels have {some(judged.doc)}."
    )
    if not answers and len(ranked.doc) < _FEW_RESULTS and _forms(ids) & _forms(list(known)):
        return ranked
    raise NoCommonDocument(fact, answers | {"If it really found nothing": _keeping_its_ids(run)})


def look_alike(ids: Column, known: Column) -> bool:
    """True if some ids have the form of the known ones, or are chunks of them."""
    ids, known = ids[:_SAMPLE].to_pylist(), known[:_SAMPLE].to_pylist()
    return bool(_forms(ids) & _forms(known) or _separator(ids, set(known)))


def _forms(ids: list[str]) -> set[str]:
    return {re.sub(r"\d+", "0", re.sub(r"[^\W\d_]+", "a", doc)) for doc in ids[:_SAMPLE]}


def _check_for_chunks(run: Part, ranked: Entries, judged: Entries) -> None:
    """Ask if a run names some documents as the qrels do, and others by their numbered chunks."""
    ids = ranked.doc[: _SAMPLE // 5]
    numbered = ids.filter(pc.match_substring_regex(ids, _NUMBERED)).to_pylist()
    if not numbered or run.read_options.chunk_separator:
        return
    known = set(judged.doc[:_SAMPLE].to_pylist())
    for doc in numbered:
        if doc in known or not (separator := _separator([doc], known)):
            continue
        if any(separator in whole for whole in known):  # then it marks no chunks
            return
        raise Question(
            f"{run.name} lists ids such as {quoted(doc)}, where the qrels have "
            f"{quoted(doc.rpartition(separator)[0])}.",
            {
                "If they are chunks of such documents": Remedy(
                    "chunk_separator", separator, run.name
                ),
                "If they are other documents": _keeping_its_ids(run),
            },
        )


def _separator(ids: list[str], known: set[str]) -> str | None:
    """Return what stands between a known document's id and the chunk's own name or number."""
    for doc in ids:
        for mark in reversed(list(re.finditer(r"[\W_]", doc))):
            if doc[: mark.start()] in known:
                rest = doc[mark.start() :]
                starts = (rest[:length] for length in range(1, len(rest) + 1))
                named = re.findall(r"^[\W_]+[a-z]+[\W_](?=\d+$)", rest)  # as in _chunk_3
                return next(s for s in (*named, *starts) if doc.rfind(s) == mark.start())
    return None


def _scores_by_row(run: Part, qrels: Part) -> Entries | None:
    """Return a ranker's scores, one for each row of a learning-to-rank file."""
    content = run.content
    if qrels.form != LETOR_FORM:
        return None
    if isinstance(content, Table) and content.width == 1:
        table = content if is_number(content.head(1)[0][0]) else content.with_header(run.name)
        scores = table.numbers(run.name, [0])[:, 0]
    elif isinstance(content, np.ndarray | list) and np.ndim(content[:1]) == 1:
        scores = numbers_in(run.name, content)
    else:
        return None
    rows = read_qrels(qrels)
    if len(scores) != len(rows.query) or np.isnan(scores).any():
        raise InputError(
            f"{run.name} has {pluralize(int((~np.isnan(scores)).sum()), 'score')}, but "
            f"{qrels.name} has {pluralize(len(rows.query), 'document')}. Give one score for each, "
            "in their order."
        )
    note = f"{run.name}: its scores were matched to the rows of {qrels.name} in order."
    return replace(rows, name=run.name, value=scores.astype(np.float64), notes=(*run.notes, note))
