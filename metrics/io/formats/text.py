"""Bytes as text; and the text files that are no tables: sentences, topics and SVMlight's rows."""

import codecs
import html
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError
from ...limit import MEGABYTE
from .. import limits
from ..cells import is_prose, unquoted
from ..chunks import each_parsed, end_of_text, line_chunks, marks_in
from ..disk import Bytes, release_pages, with_long_texts_on_disk
from ..fields import field_for
from ..files import File
from ..table import Column, Table, as_one_text
from .base import Format, Parsed
from .delimited import cells_of

LETOR_FORM = "learning-to-rank"
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_LEGACY_ENCODINGS = {"cp1252": "Windows-1252", "gb18030": "GB18030"}
_DETECTED_BYTES = 16 * MEGABYTE
_SAMPLE_BYTES = 1 << 18
_SAMPLE_LINES = 60
_LETOR_OPENING = re.compile(rb"(?:\s*#[^\n]*\n)*\s*[+-]?[\d.]+[ \t]+(qid:|\d+:\d*\.\d+\s)")
_LETOR_ROW = r"^\s*(?P<grade>\S+)\s+qid:(?P<query>\S+)"
_LETOR_DOC = r"#\s*(?:doc_?id\s*[=:]\s*)?(?P<doc>\S+)"
_TOPICS_OPENING = re.compile(rb"\s*<(?:top|\?xml|webtrack)", re.I)
_TOPIC = re.compile(r"<top(?:ic)?\b(.*?)</top(?:ic)?>", re.S | re.I)
_TOPIC_ID = re.compile(r'<num>\s*(?:Number:)?\s*([^\s<]+)|number="([^"]+)"', re.I)
_TOPIC_TEXT = re.compile(r"<(?:title|query)>\s*(?:Topic:)?([^<]*)", re.I)


def as_utf8(file: File) -> tuple[Bytes, tuple[str, ...]]:
    """Return the text with plain line ends, and a note if its encoding was an old one."""
    import chardet

    name = file.name
    data = file.data[:-1] if file.data[-2:] == b"\n\x1a" else file.data  # the end mark of DOS
    head = data[:_DETECTED_BYTES]
    encoding = chardet.detect(
        head[:_SAMPLE_BYTES] if head.isascii() else head,  # more ASCII would tell it nothing
        max_bytes=_DETECTED_BYTES,
        include_encodings=[*_ENCODINGS, *_LEGACY_ENCODINGS, "ascii"],
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise InputError(
            f"{name} is not text, nor a binary form that Rankscope reads. Save it as .npy, CSV or "
            "JSON."
        )
    title = _LEGACY_ENCODINGS.get(encoding, encoding.upper().replace("ASCII", "UTF-8"))
    try:
        if not title.startswith("UTF-8"):
            data = str(data, encoding).encode()
        for chunk in line_chunks(data):
            as_one_text(pa.py_buffer(data)[chunk]).validate(full=True)
            release_pages(data, chunk.start, chunk.stop)
    except (UnicodeError, pa.ArrowInvalid) as error:
        raise InputError(
            f"{name} begins as {title} text, but does not go on so, or is cut short. Save it as "
            "UTF-8."
        ) from error
    if marks_in(data, (codecs.BOM_UTF8, b"\r")):  # the first also where files were joined
        data = data[:].replace(codecs.BOM_UTF8, b"")
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if data[:3] == b"```" and (fenced := data[:].rstrip()).endswith(b"```"):  # from Markdown
        data = fenced[fenced.find(b"\n") : -3]
    if encoding in _LEGACY_ENCODINGS:
        return data, (f"{name} is not UTF-8, and was read as {title}.",)
    return data, ()


def _lines_of(data: Bytes) -> Column:
    return pc.split_pattern(as_one_text(data), "\n").flatten()


def _first_lines(data: Bytes) -> list[str]:
    sample = data[:_SAMPLE_BYTES].decode(errors="ignore")
    return [line for line in sample.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES] if line.strip()]


def _is_prose(file: File) -> bool:
    """True if each line is a sentence, perhaps after an id. Its commas are then only commas."""
    lines = _first_lines(file.data)
    tabs = {line.count("\t") for line in lines}
    if tabs not in ({0}, {1}) or not is_prose([line.split("\t")[-1] for line in lines]):
        return False
    if tabs == {1}:
        return True
    has_open_quote = any(re.match(r'"[^"]*$', line) for line in lines)
    return not has_open_quote and not any(_divides(delimiter, lines) for delimiter in ",;|")


def _divides(delimiter: str, lines: list[str]) -> bool:
    """True if it divides nearly every line alike, and not as a sentence's commas do."""
    names = lines[0].split(delimiter)
    if len(names) > 1 and field_for("query", names) and not is_prose(names):
        return True
    rows = [cells_of(line, delimiter, trimmed=False) for line in lines[len(lines) > 2 :]]
    after_an_id = sum(len(row) > 1 and " " not in row[0].strip() for row in rows)
    without_space = sum(len(row) > 1 and not row[1].startswith(" ") for row in rows)
    return max(after_an_id, without_space) > 0.7 * len(rows)


def _parse_prose(file: File) -> Parsed:
    data = file.data
    limits.check_line_length(file.name, data)
    has_ids = "\t" in _first_lines(data)[0]

    def parse(chunk: slice) -> list[Column]:
        """Return a mark on each line that is kept, and then the cells of those."""
        lines = _lines_of(data[chunk].removesuffix(b"\n"))
        if not has_ids:
            return [pa.repeat(True, len(lines)), unquoted(lines)]
        is_filled = pc.not_equal(pc.utf8_trim_whitespace(lines), "")
        halves = pc.split_pattern(lines.filter(is_filled), "\t", max_splits=1)
        starts = np.asarray(halves.offsets)
        seconds = pa.array(starts[:-1] + 1, mask=np.diff(starts) < 2)
        ids = halves.values.take(starts[:-1])
        texts = halves.values.take(seconds).fill_null("")
        return [is_filled, unquoted(ids), unquoted(texts)]

    chunks = each_parsed(data, parse, line_chunks(data, stop=end_of_text(data)))
    on_disk = with_long_texts_on_disk(file.name, len(data), chunks)
    is_kept, *columns = map(pa.chunked_array, zip(*on_disk, strict=True))
    lines = 1 if pc.all(is_kept).as_py() else np.flatnonzero(is_kept) + 1
    return Parsed("text", Table(columns, lines=lines, unit="line"))


def _topics(data: Bytes) -> list[tuple[str, str]]:
    topics = _TOPIC.findall(str(data, "utf-8")) if _TOPICS_OPENING.match(data) else []
    matches = ((_TOPIC_ID.search(topic), _TOPIC_TEXT.search(topic)) for topic in topics)
    return [
        (number[1] or number[2], html.unescape(" ".join(title[1].split())))
        for number, title in matches
        if number and title
    ]


def _parse_topics(file: File) -> Parsed:
    columns = zip(*_topics(file.data), strict=True)
    return Parsed("text", Table.of_values(columns, names=["id", "text"], unit="topic"))


def _parse_letor(file: File) -> Parsed:
    """Each row has a grade, qid:N, features, and perhaps its document's id in a comment."""
    lines = _lines_of(file.data)
    is_row = pc.invert(pc.match_substring_regex(lines, r"^\s*(#|$)"))
    numbers = np.flatnonzero(is_row) + 1
    lines = lines.filter(is_row)
    rows = pc.extract_regex(lines, _LETOR_ROW)
    if rows.null_count:
        line = numbers[pc.index(rows.is_null(), True).as_py()]
        raise InputError(
            f"{file.name} holds rows for learning to rank, but line {line:,} does not name its "
            "query. Write qid:N after each grade."
        )
    grades, queries = rows.flatten()
    (docs,) = pc.extract_regex(lines, _LETOR_DOC).flatten()
    pairs = pa.table({"query": queries, "doc": docs}).group_by(["query", "doc"]).aggregate([])
    if docs.null_count or len(pairs) < len(rows):  # the comments say something else
        docs = pa.array(np.arange(1, len(rows) + 1))
    columns = [column.cast(pa.string()) for column in (queries, docs, grades)]
    return Parsed(LETOR_FORM, Table(columns, ["query_id", "doc_id", "grade"], numbers, "line"))


PROSE = Format(_is_prose, _parse_prose)
TOPICS = Format(lambda file: bool(_topics(file.data)), _parse_topics)
LETOR = Format(lambda file: bool(_LETOR_OPENING.match(file.data)), _parse_letor)
