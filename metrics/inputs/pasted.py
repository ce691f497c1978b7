"""Pasted text becomes a file like any other, and a small text file can be typed over."""

import re
from collections.abc import Collection
from contextlib import suppress
from itertools import count

from ..errors import InputError
from ..io.files import File
from ..io.formats import binary_format, grades
from ..io.formats.text import as_utf8
from ..io.table import is_number

_RUN_LINE = re.compile(r"\S+\s+Q?0\s+\S+\s+\d+\s+\S+\s+\S+\s*", re.I)
_QRELS_LINE = re.compile(r"\S+\s+Q?0\s+\S+\s+-?\d+\s*", re.I)


def pasted_files(text: str, taken: Collection[str] = (), kind: str = "") -> list[File]:
    """``taken`` are the names of the files on the page of that ``kind``, which it will join."""

    def named(stem: str, content: str, suffix: str = ".txt") -> File:
        stems = {name.partition(".")[0] for name in taken}
        names = (f"{stem}-{n}" if n > 1 else stem for n in count(1))
        return File(next(name for name in names if name not in stems) + suffix, content.encode())

    lines = [line for line in text.splitlines() if line.strip()]
    run, qrels = ([*filter(form.fullmatch, lines)] for form in (_RUN_LINE, _QRELS_LINE))
    if run and qrels and len(run) + len(qrels) == len(lines):
        return [named("pasted", "\n".join(run)), named("qrels", "\n".join(qrels))]
    has_judgment = any(not is_number(line.split()[2]) for line in qrels)  # and "1 0 1 0" is none
    if kind in ("", "runs") and not (taken or has_judgment) and _is_grades(text, kind):
        return [named("pasted", text, grades.SUFFIX)]
    rows = [re.split(r"[\s,;]+", line.strip()) for line in lines]
    is_square = all(len(row) == len(rows) and all(map(is_number, row)) for row in rows)
    # Whole numbers could be a run's ids, but a run would not come alone, nor be square.
    is_matrix = not kind and is_square and len(lines) not in (len(run), len(qrels))
    return [named("pasted-scores" if is_matrix else "pasted", text)]


def _is_grades(text: str, kind: str) -> bool:
    """Several lines of bare numbers could as well be a matrix, or a run of as many columns."""
    with suppress(InputError):  # which reading it will say
        rankings = grades.rankings_in(File("", text.encode()))
        lengths = {len(ranking) for ranking in rankings}
        return len(rankings) == 1 or bool(kind and lengths - {2, 3, 4, 6})
    return False


def text_of(file: File | None, longest: float = float("inf")) -> str | None:
    """Return a text file's text, unless it has more bytes than that."""
    if file and len(file.data) <= longest and not binary_format(file):
        with suppress(InputError):
            return str(as_utf8(file)[0], "utf-8")
    return None
