"""Text files whose lines are sentences, in which commas and quotation marks are only themselves."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from ..cells import is_prose, unquoted
from ..files import Bytes, File
from ..headers import column_for
from ..parts import Part
from ..table import Table
from .base import Format, split_into_parts
from .delimited import check_line_length, csv

_SAMPLE_BYTES, _SAMPLE_LINES = 1 << 18, 60
_NUMBERED = r"^\d+[: ]"


def _first_lines(data: Bytes) -> list[str]:
    sample = data[:_SAMPLE_BYTES].decode(errors="ignore")
    return [line for line in sample.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES] if line.strip()]


def _recognises(file: File) -> bool:
    lines = _first_lines(file.data)
    tabs = {line.count("\t") for line in lines}
    if tabs not in ({0}, {1}) or not is_prose([line.split("\t")[-1] for line in lines]):
        return False
    if tabs == {0} and _is_table(lines):
        return False
    # A quoted value may run over a line end, unless every line has its id.
    return tabs == {1} or not any(re.search(r'(^|\t)"[^"]*$', line) for line in lines)


def _read(file: File) -> list[Part]:
    check_line_length(file.name, file.data)
    return split_into_parts(file.name, "text", {"": _table(file.data)})


def _table(data: Bytes) -> Table:
    """Of an id and a text on each line, or of a text alone."""
    lines = _first_lines(data)
    cells = pc.split_pattern(pa.array([data[:].rstrip()], pa.large_string()), "\n").flatten()
    pattern = None
    if "\t" in lines[0]:
        pattern = r"^(?P<id>[^\t]*)\t?(?P<text>.*)$"
    elif len({n[0] for line in lines if (n := re.match(_NUMBERED, line))}) == len(lines) > 2:
        pattern = r"^(?P<id>\d*)[: ]?(?P<text>.*)$"
    if pattern is None:
        return Table([unquoted(cells)], unit="line")
    table = Table([*map(unquoted, pc.extract_regex(cells, pattern).flatten())], unit="line")
    return table.rows(pc.not_equal(pc.utf8_trim_whitespace(cells), "").to_numpy(False))


def _is_table(lines: list[str]) -> bool:
    """True if a separator divides nearly every line alike, and not as a sentence's commas do."""
    for delimiter in ",;|":
        names = lines[0].split(delimiter)
        if len(names) > 1 and column_for("query", names) is not None and not is_prose(names):
            return True
        rows = list(csv.reader(lines[len(lines) > 2 :], delimiter=delimiter))
        divided = [len(row) > 1 and " " not in row[0].strip() for row in rows]
        named = sum(len(row) > 1 and not row[1].startswith(" ") for row in rows)
        if max(sum(divided), named) > 0.7 * len(rows):
            return True
    return False


FORMAT = Format(_recognises, _read, is_text=True)
