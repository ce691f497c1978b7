"""Learning-to-rank files in SVMlight's form: a grade, qid:N and features for each document."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError
from ..files import File
from ..parts import Part
from ..table import Table
from .base import Format, split_into_parts

FORM = "learning-to-rank"

_OPENING = re.compile(rb"(?:\s*#[^\n]*\n)*\s*[+-]?[\d.]+[ \t]+qid:")
_ROW = r"^\s*(?P<grade>\S+)\s+qid:(?P<query>\S+)"
_DOCUMENT = r"#\s*doc_?id\s*[=:]\s*(?P<doc>\S+)"


def _read(file: File) -> list[Part]:
    lines = pc.split_pattern(pa.array([file.data[:]], pa.large_string()), "\n").flatten()
    is_row = pc.invert(pc.match_substring_regex(lines, r"^\s*(#|$)"))
    numbers = pc.indices_nonzero(is_row).to_numpy().astype(int) + 1
    lines = lines.filter(is_row)
    rows, named = (pc.extract_regex(lines, pattern) for pattern in (_ROW, _DOCUMENT))
    if rows.null_count:
        line = numbers[pc.index(rows.is_null(), True).as_py()]
        raise InputError(f"{file.name}, line {line:,} does not begin with a grade and qid:.")
    grade, query = rows.flatten()
    doc = pa.array(range(1, len(rows) + 1)) if named.null_count else named.flatten()[0]
    columns = [column.cast(pa.string()) for column in (query, doc, grade)]
    table = Table(columns, ["query_id", "doc_id", "grade"], numbers, "line")
    return split_into_parts(file.name, FORM, {"": table})


FORMAT = Format(lambda file: bool(_OPENING.match(file.data)), _read, is_text=True)
