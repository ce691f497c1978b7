"""Runs and qrels: both are (query, document, number) entries, read from a listing."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import ragged
from ..errors import InputError, Question
from ..formatting import pluralize, preview_list, quoted
from ..notes import Remedy
from ..ragged import Array
from . import doubts, limits, order
from .cells import is_prose, unescaped
from .logs import SAMPLE, Log
from .parts import NO_FIELD, NUMBER, QRELS, RUN, Listing, Part, ReadOptions, once
from .pieces import joined_fields, listing_of
from .records import table_of
from .schema import ORDER_ROLES, fields_in, is_named
from .table import (
    Column,
    Table,
    blanks_in,
    check_padded,
    factorize,
    is_number,
    without_decimal_zeros,
)

_ENTRY_BYTES = 32
_LEVEL = re.compile(r"L(\d)")  # NTCIR's
MOST_GRADE_WORDS = 12
_NOTHING = (
    r"^(n/a|none|null|nan|tb[cd]|todo|unanswerable|[-–—?]+"
    r"|no (answer|doc|source)\w*|not (in \w+( \w+)?|found|available|applicable|covered))$"
)
_FLAGS = {"yes": 1, "y": 1, "no": 0, "n": 0}


@dataclass(frozen=True, eq=False)
class Entries:
    name: str
    queries: Column  # the distinct query ids, in order of appearance
    query: Array  # each entry's index among them
    doc: Column
    value: Array | None  # a run's score, higher first; the grade in qrels
    rank: Array | None = None
    notes: tuple[str, ...] = ()
    passage: Column | None = None  # the text of each entry, where its file has it
    chunk: Column | None = None  # each entry's own id, where it counts as its document
    are_distances: bool = False  # as the file has them; ``value`` is then their negative
    is_turned: bool = False  # a table's ranks showed that its scores are distances
    of_results: bool = False  # judgments that are flags or grades on a ranking
    is_graded: bool = True  # or else all the documents of some judgments are simply relevant
    by_text: bool = False  # its documents have no ids but their texts
    facts: Part | None = None  # what else its file says of each query, once its ids are matched


@once
def read_run(part: Part) -> Entries:
    if isinstance(part.content, Entries):
        return part.content
    listing = listing_of(part, RUN)
    if listing.path and listing.path in listing.schema.roles.get("relevant", ()):
        fact = f"{part.name} lists the relevant documents, but no field is known as the results."
        raise doubts.ask(part.name, fact, {"If one holds them": {"results": "…"}})
    run, listing = _ids(part, listing, RUN)
    numbers = {
        role: _numbers(part.name, listing, role)
        for role in ("rank", "score", "distance", NUMBER)
        if role in listing.roles and not (role == "distance" and "score" in listing.roles)
    }
    notes = (*run.notes, *order.second_scores(part, listing, run.query))
    if NUMBER in numbers:
        role = order.rank_or_score(part.name, run.query, numbers[NUMBER])
        numbers[role] = numbers.pop(NUMBER)
        listing = replace(listing, roles={**listing.roles, role: listing.roles[NUMBER]})
        notes += (f"{part.name}: the third column was read as a {role}.",)
    elif not numbers and listing.queries is None:
        notes += (
            f"{part.name} gives no score or rank, so its documents rank in the order listed.",
        )
    if run.by_text:
        notes += (f"{part.name}: passages are matched by their text.",)
    if "rank" in numbers and listing.queries is None and part.form and "rank" not in part.chosen:
        order.check_ranked_once(part, listing, run.query, numbers["rank"])
    are_distances = "distance" in numbers
    score = -numbers["distance"] if are_distances else numbers.get("score")
    run = replace(run, value=score, rank=numbers.get("rank"), are_distances=are_distances)
    if score is not None:
        sign, said = order.direction_of_scores(part, listing, run.query, score, run.rank)
        notes += said
        if sign == 0:
            run = replace(run, value=None, are_distances=False)
        elif sign < 0:
            is_turned = not listing.is_ordered and not are_distances
            run = replace(run, value=-score, are_distances=not are_distances, is_turned=is_turned)
    return as_documents(replace(run, notes=notes), part.read_options.chunk_separator)


@once
def read_qrels(part: Part) -> Entries:
    return judgments_in(part)


def judgments_in(part: Part, is_exported: bool = False) -> Entries:
    """Return each (query, document) pair once. ``is_exported`` if the table began as our CSV."""
    if isinstance(part.content, Entries):
        return part.content
    name = part.name
    listing = listing_of(part, QRELS)
    if listing.says == RUN and listing.path and "grade" not in listing.roles:
        raise doubts.ask(
            name,
            f"{name} holds what a system returned, and a ranking cannot judge itself. Give the "
            "qrels too.",
            {
                f"If {listing.path} does list the relevant documents": {
                    "relevant": listing.path,
                    "results": NO_FIELD,
                }
            },
        )
    qrels, listing = _ids(part, listing, QRELS, is_exported)
    roles, table = listing.roles, listing.table
    role = next((role for role in ("grade", NUMBER, "score") if role in roles), None)
    if role is None or part.chosen.get("grade") == NO_FIELD:
        note = f"{name} gives no grade, so all its documents are taken as relevant."
        notes = (*qrels.notes, note) if listing.queries is None else qrels.notes
        qrels = replace(qrels, value=np.ones(len(table)), notes=notes, is_graded=False)
    else:
        qrels, table = _graded(part, qrels, table, table.fields.index(roles[role][0]))
    if listing.of_results:
        notes = (*qrels.notes, f"{name}: only the listed results are judged.")
        qrels = replace(qrels, notes=notes, of_results=True)
        if part.read_options.chunk_separator or "doc" in part.chosen:
            return at_best_grade(as_documents(qrels, part.read_options.chunk_separator))
    return _without_repeats(qrels, table)


def _ids(
    part: Part, listing: Listing, kind: str, is_exported: bool = False
) -> tuple[Entries, Listing]:
    """Return the entries without their numbers, and the listing of just their rows."""
    name, table, roles = part.name, listing.table, listing.roles
    table.require_even(name)
    limits.check_items(name, len(table), _ENTRY_BYTES)
    if len(table):
        doubts.check_listing(part, listing, kind)
    queries, query = queries_of(part, listing)
    if part.form and len(roles.get("doc", ())) == 1 and is_named(table):
        is_doc = ~_stand_for_nothing(listing, query)
        table = table.rows(is_doc)
        query = query[is_doc]
    if "doc" not in roles:  # each row is a document
        doc = pa.array(np.arange(1, len(table) + 1)).cast(pa.string())
    elif len(roles["doc"]) == 1:
        doc = without_decimal_zeros(table.ids(name, table.fields.index(roles["doc"][0])))
    else:
        doc = joined_fields(table, roles["doc"])
    if is_exported or (part.form == "CSV" and {"query_id", "doc_id"} <= set(table.fields)):
        queries, number = factorize(unescaped(queries))
        query = number.astype(query.dtype)[query]
        doc = unescaped(doc)
    check_padded(name, len(queries), pc.max(pc.utf8_length(queries)).as_py() or 0)
    by_text = listing.path != "" and is_prose(doc[:SAMPLE].to_pylist())
    passage = joined_fields(table, roles["passage"]) if "passage" in roles else None
    notes = (*part.notes, *listing.notes, *doubts.account(part, listing))
    entries = Entries(name, queries, query, doc, None, None, notes, passage, by_text=by_text)
    return entries, replace(listing, table=table)


def _stand_for_nothing(listing: Listing, query: Array) -> Array:
    """Mark a query's only row if it says N/A or is all blank, as for a question with no answer."""
    is_alone: Array = (np.bincount(query) == 1)[query]
    if not is_alone.any():
        return is_alone
    rows = listing.table.rows(is_alone)
    fields = [names[0] for role, names in listing.roles.items() if role in (*ORDER_ROLES, "grade")]
    docs = pc.utf8_lower(rows.field(listing.roles["doc"][0]))
    is_blank = np.all([pc.equal(c, "") for c in (docs, *map(rows.field, fields))], axis=0)
    is_alone[is_alone] = is_blank | np.asarray(pc.match_substring_regex(docs, _NOTHING))
    return is_alone


def queries_of(part: Part, listing: Listing) -> tuple[Column, Array]:
    if listing.query is not None:
        return listing.queries, listing.query
    table = listing.table
    fields = listing.roles["query"]
    if len(fields) > 1:
        return Table([joined_fields(table, fields)]).factorized_ids(part.name, 0)
    at = table.fields.index(fields[0])
    if part.form == "Excel" and blanks_in(ids := table.texts(at)):  # merged cells
        rows = np.where(pc.equal(ids, ""), 0, np.arange(len(ids)))
        filled = ids.take(np.maximum.accumulate(rows))
        table = replace(table, columns=[*table.columns[:at], filled, *table.columns[at + 1 :]])
    queries, query = table.factorized_ids(part.name, at)
    return without_decimal_zeros(queries), query


def _numbers(name: str, listing: Listing, role: str) -> Array:
    values = listing.table.numbers(name, [listing.table.fields.index(listing.roles[role][0])])[:, 0]
    if role == "rank" and values.dtype == np.int32:
        return values
    values = values.astype(np.float64, copy=False)
    if role == "rank" and np.abs(values).max(initial=0) < 1 << 24:
        narrow = values.astype(np.float32)  # half the memory, for a column that is only compared
        return narrow if (narrow == values).all() else values
    return values


def words_among(grades: Column) -> list[str]:
    """Return the distinct cells that say no number by themselves."""
    cells = pc.unique(grades).to_pylist()
    return [c for c in cells if c.strip() and not (is_number(c.strip()) or _LEVEL.fullmatch(c))]


def _graded(part: Part, qrels: Entries, table: Table, column: int) -> tuple[Entries, Table]:
    """Return the entries that have a grade, with it; and their rows of the table."""
    name = part.name
    cells = table.columns[column]
    if (
        pa.types.is_floating(cells.type)
        and not cells.null_count
        and not pc.any(pc.is_nan(cells)).as_py()
    ):
        grade = np.asarray(cells, dtype=np.float64)
    else:
        cells = table.texts(column)
        if blank := blanks_in(cells):
            if blank == len(table):
                raise InputError(f"{name} has no grades yet. Fill in the column of grades.")
            is_filled = np.asarray(pc.not_equal(cells, ""))
            note = f"{name}: {pluralize(blank, 'pair')} with no grade, left unjudged."
            qrels = replace(_taken(qrels, np.flatnonzero(is_filled)), notes=(*qrels.notes, note))
            if part.listing is None or part.listing.queries is None:  # only a list names a query
                qrels = _without_empty_queries(qrels)
            table = table.rows(is_filled)
        grade = _grades_in_words(part, table, column)
    if len(odd := np.flatnonzero(np.isinf(grade))):
        raise InputError(f"{name}, {table.where(odd[0])} has an infinite grade.")
    return replace(qrels, value=grade), table


def _without_empty_queries(qrels: Entries) -> Entries:
    kept, query = np.unique(qrels.query, return_inverse=True)
    return replace(qrels, queries=qrels.queries.take(kept), query=query)


def _grades_in_words(part: Part, table: Table, column: int) -> Array:
    """Return grades as people write them: numbers, flags, levels, or words that they explain."""
    meanings = {word.casefold(): grade for word, grade in part.read_options.grades}
    distinct, number = factorize(table.texts(column))
    cells = distinct.to_pylist()
    words = words_among(distinct)
    if words and {cell.casefold() for cell in cells} <= _FLAGS.keys():
        meanings = meanings or dict(_FLAGS)
    if unknown := [word for word in words if word.casefold() not in meanings]:
        row = int(np.argmax(number == cells.index(unknown[0])))
        place = table.where(row, column)
        fact = f"{part.name}, {place} holds {quoted(unknown[0])} where a number belongs."
        if len(words) > MOST_GRADE_WORDS:
            raise InputError(fact)
        asked = Remedy(
            "grades", {word: meanings.get(word.casefold(), "…") for word in words}, part.name
        )
        lead = (
            f"To give a grade to {preview_list(unknown, MOST_GRADE_WORDS)}, with 0 for not relevant"
        )
        raise Question(fact, {lead: asked})
    if meanings and not any(cell.casefold() in meanings for cell in cells):
        raise InputError(
            f"{part.name} has none of the grades {preview_list(meanings)}: it has "
            f"{preview_list(cells)}."
        )
    plain = [str(meanings.get(c.casefold(), c[1] if _LEVEL.fullmatch(c) else c)) for c in cells]
    if plain != cells:
        columns = list(table.columns)
        columns[column] = pa.array(plain).take(number)
        table = replace(table, columns=columns)
    return table.numbers(part.name, [column])[:, 0].astype(np.float64, copy=False)


def _taken(qrels: Entries, kept: Array) -> Entries:
    return replace(
        qrels,
        query=qrels.query[kept],
        doc=qrels.doc.take(kept),
        value=None if qrels.value is None else qrels.value[kept],
        passage=None if qrels.passage is None else qrels.passage.take(kept),
        chunk=None,
    )


def _without_repeats(qrels: Entries, table: Table) -> Entries:
    grade = np.asarray(qrels.value)
    first = ragged.first_of_equals(qrels.query, factorize(qrels.doc)[1])
    if len(clash := np.flatnonzero(grade != grade[first])):
        rows = int(first[clash[0]]), int(clash[0])
        earlier, other = (f"{grade[row]:g} ({table.where(row)})" for row in rows)
        raise InputError(
            f"{qrels.name} gives the query {quoted(qrels.queries[qrels.query[rows[0]]])} and the "
            f"document {quoted(qrels.doc[rows[0]])} two grades: {earlier} and {other}. Keep one."
        )
    kept = np.unique(first)
    notes = qrels.notes
    if (repeats := len(first) - len(kept)) and not qrels.of_results:
        notes += (f"{qrels.name}: {pluralize(repeats, 'repeated judgment')} counted once.",)
    return replace(_taken(qrels, kept), notes=notes)


def at_best_grade(qrels: Entries) -> Entries:
    """A document is as good as its best chunk."""
    first = ragged.first_of_equals(qrels.query, factorize(qrels.doc)[1])
    grade = np.array(qrels.value)
    np.maximum.at(grade, first, grade.copy())
    return _taken(replace(qrels, value=grade), np.unique(first))


def as_documents(entries: Entries, separator: str | None) -> Entries:
    """Return each chunk as its document: its id up to the last separator."""
    if separator is None:
        return entries
    if not pc.any(pc.match_substring(entries.doc, separator)).as_py():
        note = f"{entries.name}: no id holds the chunk separator {quoted(separator)}."
        return replace(entries, notes=(*entries.notes, note))
    halves = pc.split_pattern(entries.doc, separator, max_splits=1, reverse=True)
    note = f"{entries.name}: ids are cut at their last {quoted(separator)}."
    doc = pc.list_element(halves, 0)
    return replace(entries, doc=doc, chunk=entries.doc, notes=(*entries.notes, note))


@once
def facts_of(part: Part) -> Part | None:
    """Return what else a log or a golden set says of each query, as a table with a row for each."""
    listing = part.listing
    if listing is None or not ({"query"} <= listing.roles.keys() or listing.records is not None):
        return None
    roles = listing.schema.roles
    said = {
        role: roles[role][0] for role in ("question", "answer_score", "latency") if role in roles
    }
    if isinstance(log := part.content, Log) and listing.records is not None:
        taken = fields_in(roles) - set(said.values())
        fields = [path for path in log.plain if path not in taken]
        queries = listing.queries
        table = table_of({p: [log.values[p][r] for r in listing.records] for p in fields})
        columns = table.columns
    elif fields := [*said.values(), *doubts.spare_fields(listing)]:
        queries, query = queries_of(part, listing)
        fields = doubts.facts_about_queries(listing.table, query, fields)
        first = np.unique(query, return_index=True)[1]
        columns = [listing.table.field(field).take(first) for field in fields]
    if not fields:
        return None
    names = ["query_id", *(f"{field} (2)" if field == "query_id" else field for field in fields)]
    chosen = dict.fromkeys(("question", "answer_score", "latency"), NO_FIELD)
    chosen |= {role: field for role, field in said.items() if field in fields}
    options = ReadOptions(columns=tuple(chosen.items()))
    return Part(part.name, Table([queries, *columns], names, unit="record"), read_options=options)
