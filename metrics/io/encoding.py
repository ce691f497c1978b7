"""Text in the encodings that people save, as UTF-8 with plain line ends."""

import codecs
import re

import numpy as np
import pyarrow as pa

from ..errors import InputError
from .files import Bytes, File, release_pages
from .stretches import has_mark, stretches_of

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SAMPLE = 1 << 16
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19\x1b-\x1f]")
# The header of the pools and judgments that we write. Such a file is text, whatever its ids hold.
_PAIRS = re.compile(rb'(\xef\xbb\xbf)?"?query_id\W+doc_id\W')


def as_utf8(file: File) -> tuple[Bytes, tuple[str, ...]]:
    """The text, and a note if its encoding had to be guessed."""
    data = file.data
    if wide := _wide_encoding(data):
        data = _recoded(file.name, data, wide)
    if not _PAIRS.match(data) and (control := _CONTROL.search(data, 0, _SAMPLE)):
        line = data[: control.start()].count(b"\n") + 1
        raise InputError(
            f"{file.name} is not text (line {line} holds the control character {control[0][0]}), "
            "nor a binary form that Rankscope reads. Save it as .npy, CSV or JSON."
        )
    notes: tuple[str, ...] = ()
    if not _is_plain(data):
        data, notes = _made_plain(file.name, data)
    if data[:3] == b"```" and (fenced := data[:].rstrip()).endswith(b"```"):  # from Markdown
        data = fenced[fenced.find(b"\n") : -3]
    return data[:-1] if data[-1:] == b"\x1a" else data, notes


def _is_plain(data: Bytes) -> bool:
    for span in stretches_of(data):
        is_marked = any(has_mark(data, mark, span) for mark in (codecs.BOM_UTF8, b"\r"))
        if is_marked or not _is_utf8(pa.py_buffer(data)[span]):
            return False
        release_pages(data, span.start, span.stop)
    return True


def _made_plain(name: str, data: Bytes) -> tuple[bytes, tuple[str, ...]]:
    notes: tuple[str, ...] = ()
    if not _is_utf8(data):
        encoding = "GB18030" if _looks_chinese(data[:]) else "Windows-1252"
        data = _recoded(name, data, encoding)
        notes = (f"{name} is not UTF-8, and was read as {encoding}.",)
    text = data[:].replace(codecs.BOM_UTF8, b"")  # also in the middle, where files were joined
    return text.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n"), notes


def as_one_text(data: Bytes | pa.Buffer) -> pa.Array:
    """An Arrow array whose only value is all of the data, which is not copied or checked."""
    bounds = pa.py_buffer(np.array([0, len(data)], dtype=np.int64))
    return pa.Array.from_buffers(pa.large_string(), 1, [None, bounds, pa.py_buffer(data)])


def _wide_encoding(data: Bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data[:4].startswith(mark):
            return encoding
    even, odd = data[:_SAMPLE:2], data[1:_SAMPLE:2]
    for text, zeros, encoding in ((even, odd, "utf-16-le"), (odd, even, "utf-16-be")):
        if zeros.count(0) > len(zeros) / 2 and text.count(0) <= len(text) / 50:
            return encoding
    return None


def _is_utf8(data: Bytes | pa.Buffer) -> bool:
    try:
        as_one_text(data).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def _looks_chinese(data: bytes) -> bool:
    """Common Chinese characters are two high bytes; Western accents mostly stand alone."""
    try:
        wide = re.sub(r"[\x00-\x7f]+", "", data.decode("gb18030"))[:_SAMPLE]
    except UnicodeDecodeError:
        return False
    common = len(wide.encode("gb2312", "ignore")) // 2
    four_bytes = len(wide.encode("gb18030")) > 2 * len(wide)
    in_a_word = re.search(rb"[a-z][\xdf-\xff]{2}[a-z]", data)  # as in "ação" or "Größe"
    return four_bytes or (common > len(wide) / 2 and not in_a_word)


def _recoded(name: str, data: Bytes, encoding: str) -> bytes:
    try:
        return str(data, encoding).encode()
    except UnicodeError as error:
        raise InputError(
            f"{name} is not valid {encoding} text, or is cut short. Save it as UTF-8."
        ) from error
