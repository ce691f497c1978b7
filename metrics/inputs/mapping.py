"""What a person needs to give the fields of a table or log their roles, and to see the effect."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ..errors import InputError
from ..formatting import shortened
from ..io.entries import Entries, read_qrels, read_run
from ..io.entry_columns import QRELS, RUN, UNNAMED, find_roles, has_grades
from ..io.entry_lists import Log, as_table
from ..io.grades import words_among
from ..io.headers import has_header
from ..io.log_fields import LogFields, log_fields
from ..io.parts import Part, once
from ..io.pieces import whole_of
from ..io.records import Records, as_text, fields_of, is_records
from ..io.table import Table, is_number
from ..notes import Note

_RECORDS, _RESULTS, _FIELDS, _WORDS, _LONGEST_CELL = 3, 10, 80, 12, 120


@dataclass
class FieldMap:
    name: str
    records: pd.DataFrame  # the first few, with a column for each field
    of_documents: list[str]  # the fields that describe one result
    signature: frozenset[str]  # equal for files with the same fields, whatever is chosen
    found: dict[str, str] = field(default_factory=dict)  # the field in each role, as things stand
    words: list[str] = field(default_factory=list)  # among the grades
    has_lists: bool = False
    header: bool | None = None  # whether the first row is taken as one, where that is open

    @property
    def of_records(self) -> list[str]:
        return list(self.records.columns)


@once
def field_map(part: Part) -> FieldMap:
    """Of the table or log that the part is of. Whatever is not understood is left open."""
    whole = whole_of(part)
    records = _first_records(whole)
    fields = FieldMap(whole.name, records, list(records.columns), _signature(whole, records))
    if isinstance(whole.content, Table) and whole.content.names is None:
        fields.header = has_header(whole, whole.content)
    with suppress(InputError):
        if found := log_fields(whole):
            _describe_log(fields, whole, found)
        elif isinstance(part.content, Table):
            table = part.content
            _describe(
                fields, part, table.with_header(part.name) if has_header(part, table) else table
            )
    return fields


def _signature(whole: Part, records: pd.DataFrame) -> frozenset[str]:
    if not isinstance(whole.content, Records):
        return frozenset(records.columns)
    first = whole.content.rows[0]
    inner = (one[0] for one in first.values() if is_records(one))
    return frozenset(map(str, chain(first, *inner)))


def _first_records(whole: Part) -> pd.DataFrame:
    sheet = whole.content
    if isinstance(sheet, Records):
        lists = [choice for _, choice in whole.read_options.columns]
        columns = {
            k: v[:_RECORDS] for k, v in fields_of(whole.name, sheet.rows[:200], lists).items()
        }
    else:
        if has_header(whole, sheet) and len(sheet) > 1:
            sheet = sheet.with_header(whole.name)
        columns = {
            (sheet.names and sheet.names[at]) or str(at + 1): sheet.texts(at, _RECORDS).to_pylist()
            for at in range(min(sheet.width, _FIELDS))
        }
    shown = list(columns.items())[:_FIELDS]
    return pd.DataFrame(
        {k: [shortened(as_text(one), _LONGEST_CELL) for one in v] for k, v in shown}
    )


def _describe_log(fields: FieldMap, whole: Part, found: LogFields) -> None:
    said = {"query": found.query, "system": found.system, "relevant": found.relevant}
    fields.has_lists, fields.of_documents = True, []
    for path in filter(None, [*found.results[:1], found.relevant]):
        log = Log({str(row): value for row, value in enumerate(found.values[path][:200])})
        log.path = path
        if table := as_table(whole.name, log):
            names = (table.names or [])[1:]
            log.chosen = {r: c for r, c in whole.read_options.columns if c in names}
            fields.of_documents += [name for name in names if name not in fields.of_documents]
            _describe(fields, Part(whole.name, log), table, graded=path == found.relevant)
    fields.of_documents += found.spare_lists
    fields.found.pop("query", None)
    fields.found |= {r: p for r, p in (said | {"results": ",".join(found.results)}).items() if p}


def _describe(fields: FieldMap, part: Part, table: Table, graded: bool = False) -> None:
    names = [(table.names and table.names[at]) or str(at + 1) for at in range(table.width)]
    roles: dict[str, int] = {}
    with suppress(InputError):
        roles = {} if graded else find_roles(part, table, RUN)
    with suppress(InputError):
        if not roles or has_grades(part, table):
            roles = find_roles(part, table, QRELS) | roles
    fields.found = {role: names[at] for role, at in roles.items() if role != UNNAMED} | fields.found
    if "grade" in roles and len(words := words_among(table, roles["grade"])) <= _WORDS:
        fields.words = words


def question_of(part: Part, role: str) -> Note | None:
    """Why a run or qrels cannot be read, if a choice about its fields could settle that."""
    if role not in (RUN, QRELS) or part.sheet is None:
        return None
    problem = _PROBLEM_AS[role](part)
    asks = problem and any(one.option in ("columns", "grades") for one in problem.remedies)
    return problem if asks or part.read_options.columns or _has_only_words(part) else None


def _has_only_words(part: Part) -> bool:
    """In its first row, which may then be a header of unknown names."""
    table = part.content
    if not isinstance(table, Table) or table.names or table.width < 2:
        return False
    return not any(map(is_number, table.head(1)[0])) and not has_header(part, table)


def _problem(reader: Callable[[Part], Entries], part: Part) -> Note | None:
    try:
        reader(part)
    except InputError as error:
        return error.note
    return None


# Kept with the part, since a page asks on every run.
_PROBLEM_AS = {RUN: once(partial(_problem, read_run)), QRELS: once(partial(_problem, read_qrels))}


def first_query(runs: Sequence[Part], qrels: Sequence[Part]) -> tuple[str, pd.DataFrame, list[str]]:
    """Its id; its top results in order, with their grades; and the relevant ones not among them.

    Without a run, its judged documents stand in for the results.
    """
    judged = read_qrels(qrels[0]) if qrels else None
    entries = read_run(runs[0]) if runs else judged
    assert entries is not None, "there is a run or qrels"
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
    keys = [one[rows] * sign for one, sign in ((entries.rank, 1), (score, -1)) if one is not None]
    rows = rows[np.lexsort(keys)] if keys else rows
    table = pd.DataFrame({"Document": entries.doc.take(rows).to_pylist()})
    table["Grade"] = [grades.get(doc, np.nan) for doc in table["Document"]]
    if score is not None:
        table["Distance" if entries.are_distances else "Score"] = score[rows] * (
            -1 if entries.are_distances else 1
        )
    if entries.text is not None:
        table["Text"] = entries.text.take(rows).to_pylist()
    table = table.drop_duplicates("Document").head(_RESULTS)
    table.insert(0, "Relevant", table["Grade"] > 0)
    if runs:
        table.insert(0, "Rank", range(1, len(table) + 1))
    missed = [doc for doc, grade in grades.items() if grade > 0 and doc not in {*table["Document"]}]
    return query, table, missed


def _rows_of(entries: Entries, query: str) -> np.ndarray:
    return np.flatnonzero(entries.query == pc.index(entries.queries, query).as_py())
