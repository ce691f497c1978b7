"""Pieces of the sentences in errors and notes."""

import difflib
import math
import re
from collections.abc import Iterable, Sequence
from itertools import islice

_LONGEST_QUOTE = 60
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def pluralize(number: int, noun: str) -> str:
    """``pluralize(2, "query")`` is "2 queries"."""
    if number == 1:
        return f"1 {noun}"
    if noun.endswith("y") and noun[-2] not in "aeou":
        return f"{number:,} {noun[:-1]}ies"
    return f"{number:,} {noun}{'es' if noun.endswith('s') else 's'}"


def shortened(value: object, longest: int = _LONGEST_QUOTE) -> str:
    text = str(value)
    return text if len(text) <= longest else text[: longest - 1] + "…"


def printable(text: str) -> str:
    """Escape whatever would break a line, command a terminal, or corrupt XML or UTF-8."""
    return _UNPRINTABLE.sub(lambda match: repr(match[0])[1:-1], text)


def quoted(value: object) -> str:
    return f'"{shortened(value)}"'


def preview_list(values: Iterable[object], most: int = 5) -> str:
    """Return the first values, with an ellipsis if there are more."""
    first = [shortened(value) for value in islice(values, most + 1)]
    return ", ".join([*first[:most], "…"] if len(first) > most else first) or "none"


def one_of(values: Sequence[str]) -> str:
    return " or ".join(filter(None, [", ".join(values[:-1]), values[-1]]))


def format_value(value: float, decimals: int = 4) -> str:
    return "n/a" if math.isnan(value) else f"{value:.{decimals}f}"


def shape_of(shape: Sequence[int]) -> str:
    return " × ".join(f"{side:,}" for side in shape)


def nearest(word: str, known: Iterable[str]) -> list[str]:
    """Return up to three known names that are spelled like ``word``, the closest first."""
    by_lower = {name.lower(): name for name in known}
    return [by_lower[name] for name in difflib.get_close_matches(word.lower(), by_lower, 3, 0.5)]


def ordinal(rank: int) -> str:
    """A place such as 16th reads the same whether a page counts its ranks from 0 or from 1."""
    ending = "th" if 11 <= rank % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(rank % 10, "th")
    return f"{rank:,}{ending}"
