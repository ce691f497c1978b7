"""Text files whose lines are sentences, in which commas and quotation marks are only themselves."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..cells import is_prose, unquoted
from ..encoding import as_one_text
from ..files import Bytes, File
from ..headers import column_for
from ..long_texts import with_long_texts_on_disk
from ..parts import Part
from ..stretches import each_parsed, end_of_text, stretches_of
from ..table import Column, Table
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
    first = _first_lines(data)
    divide = None
    if "\t" in first[0]:
        divide = _at_the_tab
    elif len({n[0] for line in first if (n := re.match(_NUMBERED, line))}) == len(first) > 2:
        divide = _after_the_number

    def parse(span: slice) -> list[Column]:
        """Marks the lines that are kept; then their cells."""
        lines = pc.split_pattern(as_one_text(data[span].removesuffix(b"\n")), "\n").flatten()
        if divide is None:
            return [pa.repeat(True, len(lines)), unquoted(lines)]
        filled = pc.not_equal(pc.utf8_trim_whitespace(lines), "")
        return [filled, *map(unquoted, divide(lines.filter(filled)))]

    pieces = each_parsed(data, parse, stretches_of(data, stop=end_of_text(data)))
    kept, *columns = map(pa.chunked_array, zip(*with_long_texts_on_disk(pieces), strict=True))
    return Table(
        columns, lines=1 if pc.all(kept).as_py() else np.flatnonzero(kept) + 1, unit="line"
    )


def _at_the_tab(lines: Column) -> list[Column]:
    halves = pc.split_pattern(lines, "\t", max_splits=1)
    starts = np.asarray(halves.offsets)
    second = pa.array(starts[:-1] + 1, mask=np.diff(starts) < 2)
    return [halves.values.take(starts[:-1]), halves.values.take(second).fill_null("")]


def _after_the_number(lines: Column) -> list[Column]:
    return list(pc.extract_regex(lines, r"^(?P<id>\d*)[: ]?(?P<text>.*)$").flatten())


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
