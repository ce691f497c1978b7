"""Published figures: a table with a row for each method, and a column for each measure."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import accumulate
from typing import NamedTuple, TypeGuard
from unicodedata import normalize

from ..errors import InputError
from ..formatting import preview_list, quoted
from ..measures.names import Measure, parse_measure
from .fields import column_for
from .parts import Part, once
from .table import Table, is_number, key_of

MOST_ROWS = 500
_MOST_COLUMNS = 100
_LONGEST_HEADING = 80
_JOINTS = " _/:,("
# Papers add stars, daggers and deviations to a figure.
_FIGURE = re.compile(r"[*†‡]*(\d*)(?:[.,](\d+))?\s*(%?)[*†‡\s]*(?:(?:±|\+/?-).*)?")
_EXPONENT = re.compile(r"\d+(\.\d+)?e[-+]?\d\d?", re.I)
_NO_FIGURE = re.compile(r"[-–—]*|n/?a|nan", re.I)
_UNIT = re.compile(r"\(%\)|[%↑↓]|@all\b", re.I)
_THOUSANDS = re.compile(r"(?<=@)(\d+)k\b", re.I)
_BITS = re.compile(r"(?<![\d@])\d+[-_ ]?bits?\b", re.I)
_RETRIEVED = re.compile(r"\b(TR|IR)(?=@)")  # text retrieval and image retrieval


class Figure(NamedTuple):
    file: str
    name: str
    facts: dict[str, str]  # the cells of its row that are no figures, by their heading
    heading: str
    qualifier: str  # what the heading says besides the measure, such as i2t
    measure: Measure
    value: float  # on the measure's own scale


class _Written(NamedTuple):
    number: float
    decimals: int
    has_sign: bool  # of a percentage


def _measure_in(heading: str) -> tuple[Measure, str] | None:
    """Return the measure that a heading ends or starts with, and the rest of the heading."""
    if len(heading) > _LONGEST_HEADING or is_number(heading):
        return None
    text = _THOUSANDS.sub(r"\g<1>000", _UNIT.sub("", _RETRIEVED.sub(r"\1 R", heading)))
    bits = _BITS.findall(text)  # or "mAP 16 bits" would be mAP@16
    text = _BITS.sub("", text).replace("()", "").strip(_JOINTS)
    cuts = [0, *(joint.end() for joint in re.finditer(r"[\s_/:,(]+", text))]
    endings = ((text[at:], text[:at]) for at in cuts)
    starts = ((text[:at].rstrip(_JOINTS), text[at:]) for at in reversed(cuts[1:]))
    for label, rest in (*endings, *starts):
        with suppress(InputError):
            return parse_measure(label), " ".join([rest.strip(_JOINTS + ")"), *bits]).strip()
    return None


def _name_column(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> int | None:
    worded = [at for at in range(len(headings)) if not all(is_number(row[at]) for row in rows)]
    worded = [at for at in worded if _measure_in(headings[at]) is None]
    named = column_for("name", [headings[at] for at in worded])
    return next(iter(worded), None) if named is None else worded[named]


def _is_small(table: object) -> TypeGuard[Table]:
    return isinstance(table, Table) and len(table) <= MOST_ROWS and table.width <= _MOST_COLUMNS


def _own_or_spanning(before: str, heading: str) -> str:
    return heading.strip() or before


def _headed(table: Table) -> tuple[list[str], Table]:
    """Return the headings, and the rows under them.

    A paper's table has two lines of headings, in which a direction spans several measures.
    """
    headings = table.names or table.head(1)[0]
    body = table if table.names else table.after(1)
    lower = body.head(1)[0] if len(body) > 1 else []
    has_figures = any(_FIGURE.fullmatch(text) and re.search(r"\d", text) for text in lower)
    if has_figures or not any(_measure_in(text) or _BITS.search(text) for text in lower):
        return headings, body
    upper = accumulate(headings, _own_or_spanning)
    return [" ".join(filter(None, pair)) for pair in zip(upper, lower, strict=True)], body.after(1)


@once
def could_be_reported(part: Part) -> bool:
    """True for a small table of names and measures that says nothing of single queries."""
    if not _is_small(part.content) or not len(part.content):
        return False
    headings, body = _headed(part.content)
    is_of_queries = any(column_for(role, headings) is not None for role in ("query", "doc"))
    is_an_export = "signature" in headings
    has_figures = any(_measure_in(text) or _BITS.fullmatch(text) for text in headings)
    if is_of_queries or is_an_export or not has_figures:
        return False
    return _name_column(headings, body.head(MOST_ROWS)) is not None


def lists_methods(part: Part) -> bool:
    """True if its headings say so, where a training log's have a split or an epoch."""
    headings = _headed(part.content)[0]
    has_names = column_for("name", headings) is not None or not headings[0].strip()
    return has_names and not {"epoch", "step"} & set(map(key_of, headings))


@once
def read_reported(part: Part) -> list[Figure]:
    whole = part.content
    if not _is_small(whole) or not len(whole):
        raise InputError(
            f"{part.name} is no table of published figures, with a row for each of at most "
            f"{MOST_ROWS} methods."
        )
    if whole.widths is not None and (is_wider := whole.widths > whole.widths[0]).any():
        raise InputError(
            f"{part.name}, {whole.where(int(is_wider.argmax()))} has more cells than there are "
            "headings. Put a name that has a comma in quotation marks."
        )
    headings, table = _headed(whole)
    rows = table.head(MOST_ROWS)
    measures = {at: found for at, text in enumerate(headings) if (found := _measure_in(text))}
    name_at = _name_column(headings, rows)
    if not measures or name_at is None:
        raise InputError(
            f"{part.name} needs a column of names, and one for each measure, as in "
            f"name,Recall@1,mAP 16 bits. Its headings are {preview_list(headings, 12)}."
        )
    written = dict(_written(part.name, table, [*measures]))
    shares = {place: cell for place, cell in written.items() if measures[place[1]][0].is_share}
    in_percent = _in_percent(part.name, table, shares)
    figures = []
    for (row, column), cell in written.items():
        if not (name := rows[row][name_at].strip(" †")):
            raise InputError(f"{part.name}, {table.where(row)} has figures, but no name.")
        facts = {
            heading: text.strip()
            for at, (heading, text) in enumerate(zip(headings, rows[row], strict=True))
            if at not in (name_at, *measures) and key_of(heading)
        }
        measure, qualifier = measures[column]
        is_percent = (row, column) in in_percent
        value = round(cell.number / 100, cell.decimals + 2) if is_percent else cell.number
        figures.append(Figure(part.name, name, facts, headings[column], qualifier, measure, value))
    return figures


def _written(
    name: str, table: Table, columns: Sequence[int]
) -> Iterator[tuple[tuple[int, int], _Written]]:
    """Yield each figure with its row and column."""
    for at, row in enumerate(table.head(MOST_ROWS)):
        for column in columns:
            text = normalize("NFKC", row[column]).strip()
            if _NO_FIGURE.fullmatch(text):
                continue
            if _EXPONENT.fullmatch(text):
                text = f"{Decimal(text).normalize():f}"
            match = _FIGURE.fullmatch(text)
            if match is None or not (match[1] or match[2]):
                place = table.where(at, column)
                raise InputError(f"{name}, {place} holds {quoted(text)} where a figure belongs.")
            digits = match[2] or ""
            number = float(f"{match[1] or 0}.{digits or 0}")
            yield (at, column), _Written(number, len(digits), bool(match[3]))


def _in_percent(
    name: str, table: Table, cells: dict[tuple[int, int], _Written]
) -> set[tuple[int, int]]:
    """Return the places of the percentages.

    Beside 58.4, 0.9 is one too, but 0.612 is a share if all its row or column is like it.
    """
    sure = {place for place, cell in cells.items() if cell.number > 1 or cell.has_sign}
    if not sure:
        return set()
    if too_large := [place for place in sure if cells[place].number > 100]:
        raise InputError(f"{name}, {table.where(*min(too_large))} holds more than 100%.")
    decimals = max(cells[place].decimals for place in sure)
    finer = {place for place, cell in cells.items() if cell.decimals > decimals}
    shares: set[tuple[int, int]] = set()
    for axis in (1, 0):
        lines = {place[axis] for place in finer - shares} - {place[axis] for place in sure}
        shares |= {place for place in cells if place[axis] in lines}
    if unclear := finer - shares:
        raise InputError(
            f"{name}, {table.where(*min(unclear))} could be a share or a percentage. Write all "
            "the figures in one way."
        )
    return set(cells) - shares
