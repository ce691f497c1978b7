"""What a person needs to give the fields of a table or log their roles, and to see the effect."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ..errors import InputError
from ..formatting import shortened
from ..io.fields import has_header
from ..io.logs import SAMPLE, Log
from ..io.matching import matched
from ..io.parts import QRELS, RUN, Part, Roles, Schema, once
from ..io.pieces import understood, whole_of
from ..io.records import Records, as_text, fields_of, is_records
from ..io.runs import MOST_GRADE_WORDS, Entries, read_qrels, read_run, words_among
from ..io.schema import fields_in, table_schema
from ..io.table import Table, is_number
from ..notes import Note
from .description import Inputs

_RECORDS = 3
_RESULTS = 10
_FIELDS = 80
_LONGEST_CELL = 120


@dataclass
class FieldMap:
    """A file's schema as the mapping screen shows it."""

    name: str
    records: pd.DataFrame  # the first few, with a column for each field
    of_records: list[str]  # the fields that describe one query, at any depth
    of_documents: list[str]  # the fields that describe one result
    signature: frozenset[str]  # equal for files with the same fields, whatever is chosen
    found: Roles = field(default_factory=dict)  # the fields in each role, as things stand
    words: list[str] = field(default_factory=list)  # among the grades
    has_lists: bool = False
    header: bool | None = None  # whether the first row is taken as one, where that is open


@once
def field_map(part: Part) -> FieldMap:
    """Return the fields of the table or log that the part is of.

    Whatever is not understood is left open.
    """
    whole = whole_of(part)
    columns = _first_records(whole)
    shown = {
        name: [shortened(as_text(v), _LONGEST_CELL) for v in values]
        for name, values in columns.items()
    }
    records = pd.DataFrame(dict(list(shown.items())[:_FIELDS]))
    fields = FieldMap(whole.name, records, [*columns], [*columns], _signature(whole, records))
    if isinstance(whole.content, Table) and whole.content.names is None:
        fields.header = has_header(whole, whole.content)
    with suppress(InputError):
        content, schema = understood(whole)
        if isinstance(content, Log) and schema:
            _describe_log(fields, content, schema)
        elif isinstance(content, Table):
            schema, table = table_schema(whole, content)
            _describe(fields, table, schema.roles)
    return fields


def _signature(whole: Part, records: pd.DataFrame) -> frozenset[str]:
    if not isinstance(whole.content, Records):
        return frozenset(records.columns)
    first = whole.content.rows[0]
    inner = (value[0] for value in first.values() if is_records(value))
    return frozenset(map(str, chain(first, *inner)))


def _first_records(whole: Part) -> dict[str, list[object]]:
    sheet = whole.content
    if isinstance(sheet, Records):
        fields = fields_of(whole.name, sheet.rows[:SAMPLE], list(whole.chosen.values()))
        return {path: values[:_RECORDS] for path, values in fields.items()}
    if has_header(whole, sheet) and len(sheet) > 1:
        sheet = sheet.with_header(whole.name)
    return {
        name: sheet.texts(at, _RECORDS).to_pylist()
        for at, name in enumerate(sheet.fields[:_FIELDS])
    }


def _describe_log(fields: FieldMap, log: Log, schema: Schema) -> None:
    fields.has_lists = True
    fields.found = dict(schema.roles)
    fields.of_documents = []
    fields.of_records = list(dict.fromkeys([*fields.of_records, *log.lists, *log.plain]))
    for path, roles in schema.lists.items():
        kind = QRELS if path in schema.roles.get("relevant", ()) else RUN
        table = log.documents(path, kind, schema.beside[path])
        fields.of_documents += [name for name in table.fields if name not in fields.of_documents]
        _describe(fields, table, roles)
    taken = {*fields_in(schema.roles), *fields.of_documents}
    fields.of_documents += [path for path in log.lists if path not in taken]


def _describe(fields: FieldMap, table: Table, roles: Roles) -> None:
    fields.found = roles | fields.found
    if "grade" in roles:
        words = words_among(table.texts(table.fields.index(roles["grade"][0])))
        fields.words = words if len(words) <= MOST_GRADE_WORDS else []


def question_of(inputs: Inputs, part: Part) -> Note | None:
    """Return why a run or qrels cannot be read, if a choice about its fields could settle that."""
    if (fault := inputs.faults.get(part)) is None:
        return None
    asks = any(remedy.option in ("columns", "grades") for remedy in fault.note.remedies)
    if not (asks or part.chosen or _has_only_words(part)):
        return None
    # The first fault that is listed is this one, with the files that share it.
    return inputs.problems([fault])[0].note


def _has_only_words(part: Part) -> bool:
    """True if its first row has no number, and so may be a header of unknown names."""
    table = part.content
    if not isinstance(table, Table) or table.names or table.width < 2:
        return False
    return not any(map(is_number, table.head(1)[0])) and not has_header(part, table)


def first_query(runs: Sequence[Part], qrels: Sequence[Part]) -> tuple[str, pd.DataFrame, list[str]]:
    """Return its id, its top results with their grades, and the relevant ones not among them.

    Without a run, its judged documents stand in for the results.
    """
    judged = read_qrels(qrels[0]) if qrels else None
    entries = read_run(runs[0]) if runs else judged
    assert entries is not None, "there is a run or qrels"
    if runs and qrels:
        with suppress(InputError):  # then each shows its own ids
            entries, judged = matched(runs[0], qrels[0])
    if not len(entries.query):
        return "", pd.DataFrame(), []
    query = entries.queries[int(entries.query[0])].as_py()
    grades = {}
    if judged is not None:
        rows = _rows_of(judged, query)
        grades = dict(
            zip(judged.doc.take(rows).to_pylist(), np.asarray(judged.value)[rows], strict=True)
        )
    rows = _rows_of(entries, query)
    score = entries.value if runs else None
    keys = [
        column[rows] * sign
        for column, sign in ((entries.rank, 1), (score, -1))
        if column is not None
    ]
    rows = rows[np.lexsort(keys)] if keys else rows
    table = pd.DataFrame({"Document": entries.doc.take(rows).to_pylist()})
    table["Grade"] = [grades.get(doc, np.nan) for doc in table["Document"]]
    if score is not None:
        table["Distance" if entries.are_distances else "Score"] = score[rows] * (
            -1 if entries.are_distances else 1
        )
    if entries.passage is not None:
        table["Text"] = entries.passage.take(rows).to_pylist()
    table = table.drop_duplicates("Document").head(_RESULTS)
    table.insert(0, "Relevant", table["Grade"] > 0)
    if runs:
        table.insert(0, "Rank", range(1, len(table) + 1))
    missed = [doc for doc, grade in grades.items() if grade > 0 and doc not in {*table["Document"]}]
    return query, table, missed


def _rows_of(entries: Entries, query: str) -> np.ndarray:
    return np.flatnonzero(entries.query == pc.index(entries.queries, query).as_py())
