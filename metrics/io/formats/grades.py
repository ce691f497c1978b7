"""A ranking as its grades alone, such as ``1 0 1 0 0``; or as documents with their grades.

Labels and ground truth look the same, so only a file's name can say that it is one.
"""

import re

from ...errors import InputError
from ..files import File
from ..table import Table, is_number
from .base import Format, Parsed
from .printed import PRINTED

SUFFIX = ".grades"
FORM = "ranking with its grades"
_GRADE = re.compile(r"-?\d{1,2}(\.0*)?|true|false", re.I)
_JOINTS = r",;:\[\](){}'\""
_LONGEST = 1 << 16  # bytes

Ranking = list[tuple[str, str]]  # each document with its grade


def _lines(file: File) -> list[list[str]]:
    text = str(file.data, "utf-8")
    if PRINTED.recognises(file):
        text = str(PRINTED.parse(file).value)
    word = re.compile(rf"[^\t{_JOINTS}]+" if "\t" in text else rf"[^\s{_JOINTS}]+")
    lines = re.sub(r"\]\s*,?\s*\[", "\n", text).splitlines()
    return [
        words for line in lines if (words := [*filter(None, map(str.strip, word.findall(line)))])
    ]


def _are_grades(words: list[str]) -> bool:
    return bool(words) and all(map(_GRADE.fullmatch, words))


def rankings_in(file: File) -> list[Ranking]:
    """Return a ranking for each line of bare grades, or one of named documents; or else none."""
    is_nested = re.search(rb"\{[^}]*[\[{]", file.data[:_LONGEST])  # by query, as a run or qrels are
    lines = [] if is_nested or len(file.data) > _LONGEST else _lines(file)
    words = [word for line in lines for word in line]
    if _are_grades(words):
        lines = [words] if len(lines) == len(words) else lines
        return [[(f"result {n}", grade) for n, grade in enumerate(line, 1)] for line in lines]
    if len(lines) > 1 and any(len(line) != 2 for line in lines):
        return []
    if len(lines) > 1 and not any(map(is_number, words[:2])):  # its headings
        words = words[2:]
    docs, grades = words[::2], words[1::2]
    has_scores = any(is_number(doc) and not doc.isdecimal() for doc in docs)
    is_ranking = len(docs) == len(grades) and _are_grades(grades) and not has_scores
    return [list(zip(docs, grades, strict=True))] if is_ranking else []


def _parse(file: File) -> Parsed:
    if not (rankings := rankings_in(file)):
        raise InputError(
            f"{file.name} must hold a ranking's grades as whole numbers, such as 1 0 1 0 0; or a "
            "document and its grade on each line, the first result first."
        )
    rows = [
        (f"q{query}", doc, str(rank), {"true": "1", "false": "0"}.get(grade.lower(), grade))
        for query, ranking in enumerate(rankings, 1)
        for rank, (doc, grade) in enumerate(ranking, 1)
    ]
    names = ["query_id", "doc_id", "rank", "grade"]
    return Parsed(FORM, Table.of_values(zip(*rows, strict=True), names=names, unit="result"))


GRADES = Format(lambda file: file.name.endswith(SUFFIX), _parse)
