"""A ranking as its grades alone, such as ``1 0 1 0 0``; or as documents with their grades.

Labels and ground truth look the same, so only a file's name can say that it is one.
"""

import re

from ...errors import InputError
from ...formatting import ordinal, quoted
from ..fields import column_for
from ..files import File
from ..table import Table, is_number
from .base import Format, Parsed
from .printed import PRINTED

SUFFIX = ".grades"
FORM = "ranking with its grades"
_GRADE = re.compile(r"-?\d{1,2}(\.0*)?|true|false", re.I)
_WORD = re.compile(r"[^\s,;:\[\](){}'\"]+")
_BY_QUERY = re.compile(r"\{[^}]*[\[{]")  # as a run or its qrels are
_ROLES = ("doc", "grade", "relevant", "rank", "score", "distance")
_LONGEST = 1 << 16  # bytes

Ranking = list[dict[str, str]]  # each result's fields


def rankings_in(file: File) -> list[Ranking]:
    """Return a ranking for each line of bare grades, or one of named documents; or else none."""
    if len(file.data) > _LONGEST:
        return []
    text = str(PRINTED.parse(file).value) if PRINTED.recognises(file) else str(file.data, "utf-8")
    lines = [] if _BY_QUERY.search(text) else _lines(text)
    words = [word for line in lines for word in line]
    is_one_list = len(lines) in (1, len(words))
    if "{" not in text and (_are_grades(words) or (is_one_list and _have_a_typo(words))):
        lines = [words] if len(lines) == len(words) else lines
        return [[{"grade": grade} for grade in line] for line in lines]
    if len(lines) == 1 and ("{" in text or not any(map(is_number, words[::2]))):
        lines = [words[at : at + 2] for at in range(0, len(words), 2)]
    ranking = _results(lines) if lines else []
    grades = [result["grade"] for result in ranking]
    return [ranking] if _are_grades(grades) or _have_a_typo(grades) else []


def _lines(text: str) -> list[list[str]]:
    lines = filter(_WORD.search, re.sub(r"\]\s*,?\s*\[", "\n", text).splitlines())
    cells = (
        re.split("[\t;]", line) if re.search("[\t;]", line) else _WORD.findall(line)
        for line in lines
    )
    return [[cell.strip(' "') for cell in line] for line in cells if line]


def _are_grades(words: list[str]) -> bool:
    return bool(words) and all(map(_GRADE.fullmatch, words))


def _have_a_typo(words: list[str]) -> bool:
    """True if most are grades, and the rest no numbers. Reading them then names the first."""
    odd = [word for word in words if not _GRADE.fullmatch(word)]
    return 2 * len(odd) < len(words) and not any(map(is_number, odd))


def _results(lines: list[list[str]]) -> Ranking:
    """A line has a document and its grade, unless headings say what it has."""
    top = lines[0]
    if any(len(line) != len(top) for line in lines):
        return []
    places = {"doc": 0, "grade": 1} if len(top) == 2 else {}
    if not any(map(is_number, top)) and not _are_grades(top[1:]):
        lines = lines[1:]
        if column_for("query", top) is not None:
            return []
        places = _places(top) or places
    results = [{field: line[at] for field, at in places.items()} for line in lines if places]
    docs = (result.get("doc", "") for result in results)
    are_scores = any(is_number(doc) and not doc.isdecimal() for doc in docs)
    return [] if are_scores else results


def _places(headings: list[str]) -> dict[str, int]:
    """Return the column of each field, if one of them is the grade."""
    places = {role: at for role in _ROLES if (at := column_for(role, headings)) is not None}
    if "relevant" in places:
        places.setdefault("grade", places.pop("relevant"))
    if 0 not in places.values():
        places.setdefault("doc", 0)
    return places if "grade" in places else {}


def _check(name: str, place: int, result: dict[str, str]) -> None:
    which = f"{name}: the {ordinal(place)} result"
    if not _GRADE.fullmatch(grade := result["grade"]):
        problem = f"the grade {quoted(grade)}" if grade else "no grade"
        raise InputError(f"{which} has {problem}. Give it a whole number, such as 0 or 1.")
    if result.get("doc", "").lower() in ("total", "sum", "mean", "average"):
        raise InputError(f"{which}, {quoted(result['doc'])}, seems to sum up the rest. Remove it.")


def _parse(file: File) -> Parsed:
    if not (rankings := rankings_in(file)):
        raise InputError(
            f"{file.name} must hold a ranking's grades as whole numbers, such as 1 0 1 0 0; or a "
            "document and its grade on each line, the first result first."
        )
    rows = []
    for query, ranking in enumerate(rankings, 1):
        for place, result in enumerate(ranking, 1):
            _check(file.name, place, result)
            usual = {"query_id": f"q{query}", "doc": f"result {place}"}
            if result.keys().isdisjoint(("rank", "score", "distance")):
                usual["rank"] = str(place)
            grade = {"true": "1", "false": "0"}.get(result["grade"].lower(), result["grade"])
            rows.append(usual | result | {"grade": grade})
    columns = zip(*(row.values() for row in rows), strict=True)
    return Parsed(FORM, Table.of_values(columns, names=list(rows[0]), unit="result"))


GRADES = Format(lambda file: file.name.endswith(SUFFIX), _parse)
