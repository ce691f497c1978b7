"""CSV, TSV and text in columns: find the separator, pass over titles and comments, and split."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from ... import ragged
from ...errors import InputError
from ...formatting import pluralize, quoted
from ...ragged import Array
from .. import limits
from ..cells import unquoted
from ..chunks import each_parsed, has_mark, line_chunks, marks_in
from ..disk import Bytes, with_long_texts_on_disk
from ..fields import field_for
from ..files import File
from ..table import Column, Table, as_one_text, blanks_in, id_of, is_number
from .base import Format, Parsed

SPACES = " "

_DELIMITERS = ("\t", ";", ",", "|")
_COMMENT = r"^\s*#([\s#]|$)"
_DECLARED = re.compile(r'"?sep=(.)"?')
_TREC_SECOND_COLUMN = re.compile(r"[Qq]?0|\d+\.\d+")
_TREC_RUN_WIDTH = 6
_LARGE_RUN_BYTES = 1 << 22  # from which its ranks and scores are never held as text
_RUN_TYPES = [pa.string(), pa.string(), pa.string(), pa.int32(), pa.float64(), pa.string()]
_SAMPLE_LINES = 60
_SAMPLE_BYTES = 1 << 20
_MOST_TITLE_LINES = 8
_CELL_BYTES = 4
_SPLIT_CELL_BYTES = 32
_BLANKS = (b" ", "\N{NO-BREAK SPACE}".encode())
_NARROW = 64  # columns; a wider table gets larger pieces, since each column of each has a cost
_FORMS = {",": "CSV", ";": "CSV", "\t": "TSV"}


def _parse(file: File) -> Parsed:
    limits.check_line_length(file.name, file.data)
    table, notes = _table(file.name, file.data)
    return Parsed(_FORMS.get(table.delimiter, "text"), table, notes)


def sheet_table(name: str, rows: Mapping[int, list[Any]]) -> tuple[Table, tuple[str, ...]]:
    """Return a workbook's rows, given by their numbers, as a text file's would be."""
    width = max(map(len, rows.values()))
    limits.check_unpacked(name, 2 * _SPLIT_CELL_BYTES * width * len(rows))
    cells = [[id_of(c).strip() for c in row] + [""] * (width - len(row)) for row in rows.values()]
    table = Table.of_values(zip(*cells, strict=True), lines=np.array(list(rows)))
    is_named = any(field_for("query", row) for row in cells[: _MOST_TITLE_LINES + 1])
    table = _without_blanks(name, _without_comments(table, is_named=is_named))
    head = table.head(_SAMPLE_LINES)
    titles = _title_rows(head)
    return _without_blanks(name, table.after(titles)), _title_notes(name, head[:titles])


def _table(name: str, data: Bytes) -> tuple[Table, tuple[str, ...]]:
    sample = _sample(data)
    comment = _COMMENT
    if not sample:
        raise InputError(f"{name} is empty: it holds only blank lines and comments.")
    plain = [line for line in sample if not line[2].lstrip().startswith("#")]
    is_trec = bool(plain) and all(_is_trec_row(line) for _, _, line in plain)
    if is_trec and not any(_is_trec_row(line[2]) for line in sample if line not in plain):
        sample, comment = plain, r"^\s*#"  # as trec_eval has it
    declared = _DECLARED.fullmatch(sample[0][2].strip())
    if declared and len(sample) > 1:
        delimiter, sample = declared[1], sample[1:]
    else:
        delimiter = _delimiter([line for _, _, line in sample])

    rows = [cells_of(line, delimiter) for _, _, line in sample]
    is_run = is_trec and delimiter == SPACES and all(row[1:2] in (["Q0"], ["q0"]) for row in rows)
    if is_run:  # trec_eval ignores whatever follows the tag
        rows = [row[:_TREC_RUN_WIDTH] for row in rows]
    limits.COLUMNS.check(max(map(len, rows)), f"{name} has {max(map(len, rows)):,} columns")
    titles = _title_rows(rows, spaced=delimiter == SPACES)
    first_line, offset, _ = sample[titles]
    marks = marks_in(data, (*_BLANKS, b"\t", b'"', b"#"), offset)
    width = len(rows[titles])
    is_named = (
        delimiter != SPACES and 1 < width < _NARROW and bool(field_for("query", rows[titles]))
    )
    by_arrow = partial(_by_arrow, name, data, offset, delimiter, first_line, marks)
    is_large_run = is_run and width == _TREC_RUN_WIDTH and len(data) >= _LARGE_RUN_BYTES
    table = (by_arrow(_RUN_TYPES) if is_large_run else None) or by_arrow([pa.string()] * width)
    if table is None:
        # Under a header, a row with all its cells is data, whatever it begins with.
        mark = f"\\x{ord(delimiter) % 128:02x}"
        short = rf"^\s*#([\s#][^{mark}]*({mark}[^{mark}]*){{0,{max(width - 2, 0)}}})?$"
        body = pa.py_buffer(data).slice(offset)
        table = _split(name, body, delimiter, first_line, short if is_named else comment)
        if is_run and table.widths is not None:
            widths = np.minimum(table.widths, _TREC_RUN_WIDTH)
            table = replace(table, columns=table.columns[:_TREC_RUN_WIDTH], widths=widths)
        table = replace(table, columns=_trimmed(table.columns, delimiter, marks))
    table = replace(table, unit="line", delimiter=delimiter)
    table = _without_comments(table, comment, is_named) if b"#" in marks else table
    return _without_blanks(name, table), _title_notes(name, rows[:titles])


def _trimmed(columns: list[Column], delimiter: str, marks: set[bytes]) -> list[Column]:
    is_padded = delimiter != SPACES and not marks.isdisjoint(_BLANKS)
    return [*map(pc.utf8_trim_whitespace, columns)] if is_padded else columns


def _is_trec_row(line: str) -> bool:
    words = line.split()
    return len(words) >= 4 and words[1] in ("0", "Q0", "q0")


def _without_comments(table: Table, comment: str = _COMMENT, is_named: bool = False) -> Table:
    marked = np.asarray(pc.match_substring_regex(table.texts(0), comment))
    if is_named and table.width > 1:
        marked = marked & (np.asarray(pc.binary_length(table.columns[1])) == 0)
    return table.rows(~marked)


def _title_rows(rows: list[list[str]], spaced: bool = False) -> int:
    """Return how many rows stand above the table: text that is narrower, or comes in words."""
    widths = [len(row) if spaced else sum(map(bool, row)) for row in rows]
    usual = _commonest(widths[len(rows) // 2 :])[0]
    if usual == 1 or _commonest(widths[len(rows) // 2 :])[1] < 0.9:
        return 0 if spaced else _above_a_header(rows)
    for number, (row, width) in enumerate(zip(rows[:_MOST_TITLE_LINES], widths, strict=False)):
        filled = [cell for cell in row if cell]
        header_of_ids = (
            width == usual - 1 and width > 1 and widths[number + 1 : number + 2] == [usual]
        )
        cut_short = any(map(is_number, filled[:1] if filled[0].endswith(":") else filled[:4]))
        corner = not row[0] and len(row) > 1 and all(row[1:])
        if width == usual or (width > usual and not spaced) or header_of_ids or corner:
            return number
        if cut_short and not _is_prose(filled):
            return number
    return 0


def _above_a_header(rows: list[list[str]]) -> int:
    """Where blank cells make the rows uneven, only a full row of names can end the titles."""
    for number, row in enumerate(rows[:_MOST_TITLE_LINES]):
        if any(map(is_number, row)):
            break
        if 2 * sum(map(bool, row)) > len(rows[-1]):
            return number if all(row) and field_for("query", row) else 0
    return 0


def _is_prose(cells: list[str]) -> bool:
    return sum(bool(re.search(r"[^\W\d]{3}", cell)) for cell in cells) > len(cells) / 2


def _title_notes(name: str, titles: list[list[str]]) -> tuple[str, ...]:
    if not titles:
        return ()
    first = quoted(" ".join(filter(None, titles[0])))
    return (
        f"{name}: {pluralize(len(titles), 'line')} above the table taken as a title ({first}).",
    )


def _without_blanks(name: str, table: Table) -> Table:
    """Return the table without blank rows, and the blank columns on either side."""
    if blanks_in(table.columns[0]):
        keep = np.zeros(len(table), dtype=bool)
        for column in table.columns:
            if keep.all():
                break
            keep |= np.asarray(pc.binary_length(column)) > 0
        table = table.rows(keep)
    if not len(table):
        raise InputError(f"{name} is empty: it holds no values.")

    def is_blank(index: int) -> bool:
        column = table.columns[index]
        return not column[0].as_py() and blanks_in(column) == len(column)

    first = next(index for index in range(table.width) if not is_blank(index))
    stop = next(index for index in range(table.width, 0, -1) if not is_blank(index - 1))
    widths = None if table.widths is None else np.minimum(table.widths, stop) - first
    return replace(table, columns=table.columns[first:stop], widths=widths)


def _sample(data: Bytes) -> list[tuple[int, int, str]]:
    """Return the number, offset and text of the first lines that hold something."""
    sample: list[tuple[int, int, str]] = []
    for number, raw in enumerate(re.finditer(rb"[^\n]*\n?", data), 1):
        line = raw[0].decode().rstrip("\n")
        if re.search(r'[^\s,;|"]', line) and not re.match(_COMMENT, line):
            sample.append((number, raw.start(), line))
        if len(sample) == _SAMPLE_LINES or (
            len(sample) > 3 and raw.end() - sample[0][1] > _SAMPLE_BYTES
        ):
            break
    return sample


def cells_of(line: str, delimiter: str, trimmed: bool = True) -> list[str]:
    if delimiter == SPACES:
        return line.split()
    cells = next(_csv_rows([line], delimiter, skipinitialspace=trimmed))
    return [cell.strip() for cell in cells] if trimmed else cells


def _csv_rows(lines: Iterable[str], delimiter: str, **dialect: Any) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), 1 << 30))  # a line has a limit of its own
    return csv.reader(lines, delimiter=delimiter, **dialect)


def _commonest(widths: list[int]) -> tuple[int, float]:
    width, times = max(Counter(widths).items(), key=lambda item: item[::-1])
    return width, times / len(widths)


def _delimiter(lines: list[str]) -> str:
    body = lines[min(len(lines) // 2, _MOST_TITLE_LINES) :]
    shapes = {
        d: _commonest([len(cells_of(line, d)) for line in body]) for d in (*_DELIMITERS, SPACES)
    }
    words = [line.split() for line in body]
    numeric = all(is_number(word) for row in words for word in row)
    trec = all(len(row) >= 4 and _TREC_SECOND_COLUMN.fullmatch(row[1]) for row in words)
    if (numeric and max(map(len, words)) > 1) or trec:
        # Columns that any run of spaces and tabs divides, unless a header shows otherwise.
        is_header = not any(map(is_number, lines[0].split()))
        widths = {d: len(cells_of(lines[0], d)) for d in _DELIMITERS if is_header}
        return next((d for d, n in widths.items() if n > 1 and shapes[d] == (n, 1)), SPACES)

    dividing = [d for d in _DELIMITERS if shapes[d][0] > 1]
    if dividing:
        # A semicolon that the header lacks only joins labels, as in "cat;dog".
        return max(
            dividing, key=lambda d: (shapes[d][1], len(cells_of(lines[0], d)) == shapes[d][0])
        )
    present = [d for d in _DELIMITERS if any(d in line for line in body)]
    if present:
        return present[0]
    even = len({len(row) for row in words}) == 1
    with_numbers = all(any(map(is_number, row)) for row in words)
    # Otherwise the spaces are inside the values of a single column, as in "polar bear".
    return SPACES if with_numbers or (even and len(lines[0].split()) > 1) else "\t"


def _by_arrow(
    name: str,
    data: Bytes,
    start: int,
    delimiter: str,
    line: int,
    marks: set[bytes],
    types: list[pa.DataType],
) -> Table | None:
    """Return a tidy file through Arrow's reader, or None if it is not tidy."""
    spaced, has_quotes, has_tabs = delimiter == SPACES, b'"' in marks, b"\t" in marks
    if spaced and ((has_tabs and b" " in marks) or has_quotes):
        return None
    separator = "\t" if spaced and has_tabs else delimiter
    names = [str(index) for index in range(len(types))]

    def parse(span: slice) -> list[Column]:
        if has_quotes and has_mark(data, separator.encode() + b' "', span):
            raise ValueError("a space before a quote")
        text = pa.py_buffer(data)[span]
        quotes_are_text = has_quotes and delimiter == "\t" and _has_quoted_words(text)
        table = arrow_csv.read_csv(
            pa.BufferReader(text),
            arrow_csv.ReadOptions(column_names=names, block_size=text.size + 1, use_threads=False),
            arrow_csv.ParseOptions(
                delimiter=separator,
                quote_char='"' if has_quotes and not quotes_are_text else False,
                ignore_empty_lines=False,
            ),
            arrow_csv.ConvertOptions(
                column_types=dict(zip(names, types, strict=True)), null_values=[], check_utf8=False
            ),
        )
        columns = [column.chunk(0) for column in table.combine_chunks().columns]
        if quotes_are_text:
            columns = [*map(unquoted, columns)]
        if has_quotes and (
            len(table) != data[span].count(b"\n", 0, -1) + 1 or "\n" in columns[-1][-1].as_py()
        ):
            raise ValueError("a quote runs over a line end")
        if spaced and len(set(map(blanks_in, columns))) > 1:
            raise ValueError("runs of spaces, not just blank lines")
        return _trimmed(columns, delimiter, marks)

    def pieces() -> Iterator[list[Column]]:
        spans = line_chunks(data, start, times=max(len(types) // _NARROW, 1))
        earlier = None
        for columns in each_parsed(data, parse, spans):
            earlier = [*map(_reusing, earlier, columns)] if earlier else columns
            yield earlier

    try:
        chunks = zip(*with_long_texts_on_disk(name, len(data), pieces()), strict=True)
    except InputError:
        raise
    except (pa.ArrowInvalid, ValueError):
        return None
    return Table([pa.chunked_array(column) for column in chunks], lines=line)


def _has_quoted_words(text: pa.Buffer) -> bool:
    """True if a value between tabs goes on after its closing quotation mark, as a sentence may."""
    pattern = r'(^|[\t\n])"([^"\t\n]|"")*"[^"\t\n]'
    return bool(pc.match_substring_regex(as_one_text(text), pattern)[0].as_py())


def _reusing(earlier: Column, column: Column) -> Column:
    """A column that never changes, such as Q0, needs no memory of its own."""
    same = earlier[: len(column)]
    return same if same.equals(column) else column


def _split(name: str, body: pa.Buffer, delimiter: str, first_line: int, comment: str) -> Table:
    """Return the table of a file whose rows are uneven, which Arrow's reader does not take."""
    text = body.to_pybytes()
    has_quotes = delimiter != SPACES and b'"' in text
    # Where every line has the same tabs, none is the rest of a quoted value.
    is_even = (
        has_quotes
        and delimiter == "\t"
        and len({line.count(b"\t") for line in text.split(b"\n") if line}) == 1
    )
    count = text.count(b"\n") + text.count(delimiter.encode())
    limits.check_items(name, count, limits.OBJECT_BYTES if has_quotes else _SPLIT_CELL_BYTES)
    if has_quotes and not is_even:
        cells, numbers = _by_quoting_rules(name, text.decode(), delimiter, first_line, comment)
    else:
        lines = pc.split_pattern(as_one_text(body), "\n").flatten()
        numbers = np.flatnonzero(~np.asarray(pc.match_substring_regex(lines, comment + r"|^\s*$")))
        lines = lines.take(numbers)
        if delimiter == SPACES:
            cells = pc.utf8_split_whitespace(pc.utf8_trim_whitespace(lines))
        else:
            cells = pc.split_pattern(lines, delimiter)
    widths = np.asarray(pc.list_value_length(cells), dtype=np.int64)
    flat = unquoted(cells.flatten()) if is_even else cells.flatten()
    if delimiter == SPACES and pc.any(pc.starts_with(flat, '"')).as_py():
        flat = pc.replace_substring_regex(flat, r'^"(.*)"$', r"\1")
    return Table(_columns(name, flat, widths), lines=numbers + first_line, widths=widths)


def _by_quoting_rules(
    name: str, text: str, delimiter: str, first_line: int, comment: str
) -> tuple[Column, Array]:
    lines = ("" if re.match(comment, line) else line for line in io.StringIO(text))
    reader = _csv_rows(lines, delimiter, skipinitialspace=True, strict=True)
    rows: list[list[str]] = []
    numbers = []
    try:
        for row in reader:
            if row:
                rows.append(row)
                numbers.append(reader.line_num - 1)
    except csv.Error as error:
        line = first_line + (numbers[-1] + 1 if numbers else 0)
        raise InputError(
            f"{name}, line {line:,} has a quotation mark that is not closed at the end of its "
            "value."
        ) from error
    return pa.array(rows, pa.large_list(pa.large_string())), np.array(numbers, dtype=np.int64)


def _columns(name: str, cells: Column, widths: Array) -> list[Column]:
    width = int(widths.max(initial=1))
    limits.COLUMNS.check(width, f"{name} has {width:,} columns")
    limits.check_unpacked(name, width * len(widths) * 2 * _CELL_BYTES)
    starts = ragged.offsets_of(widths)[:-1]
    return [
        cells.take(pa.array(starts + index, mask=widths <= index)).fill_null("")
        for index in range(width)
    ]


DELIMITED = Format(lambda file: True, _parse)  # any other text
