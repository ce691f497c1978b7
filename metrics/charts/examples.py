"""Queries with what each system returned, as a figure for a paper."""

import math
from base64 import b64decode
from bisect import bisect_left
from collections.abc import Sequence
from io import BytesIO
from typing import TYPE_CHECKING, Any, NamedTuple

from .paper import INCHES, drawable_text, saved

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Item(NamedTuple):
    """A query, or one of its results."""

    name: str  # its id; with a word in front, where that is a mere number
    text: str
    picture: str  # a data URL
    classes: str  # as in "class 3"
    status: str = ""  # of a result: relevant, not relevant or unjudged
    is_right: bool = False
    place: str = ""  # as in "16th"; empty for a right answer that was not returned

    @property
    def source(self) -> str:
        """Its name, unless that is only its place in a gallery and it has a text to show."""
        return "" if self.text and self.name.startswith("item ") else self.name


class Strip(NamedTuple):
    system: str
    colour: str
    value: str  # as in "nDCG@10 0.6309"
    top: list[Item]
    missed: Item | None  # the next right answer

    def cut(self, length: int) -> "Strip":
        below = (item for item in self.top[length:] if item.is_right)
        return self._replace(top=self.top[:length], missed=next(below, self.missed))


class Card(NamedTuple):
    query: str
    asked: Item
    strips: list[Strip]
    as_list: bool  # texts are read down a list, where pictures are seen along a row


# All lengths are in inches.
_WIDTH = INCHES["two"]
_QUERY_WIDTH = 1.15
_SYSTEM_WIDTH = 0.95
_GAP = 0.08
_LINE = 0.125
_POINTS = 8
_SMALL_POINTS = 6.5
_LIST_SIZES = ((5, 2), (3, 2), (5, 1), (3, 1))  # results, and lines for each
_LINES_ON_A_PAGE = 50
_RIGHT = "#00543C"  # dark, so that it stays a frame in grey print
_FAINT = "0.35"


def printed_examples(cards: Sequence[Card], form: str) -> bytes:
    """Lists lose their last results or their second lines until they fit a page."""
    lists = sum(len(card.strips) for card in cards if card.as_list)
    fitting = (size for size in _LIST_SIZES if lists * math.prod(size) <= _LINES_ON_A_PAGE)
    results, lines = next(fitting, _LIST_SIZES[-1])
    cards = [
        card._replace(strips=[strip.cut(results) for strip in card.strips])
        if card.as_list
        else card
        for card in cards
    ]
    return saved(lambda: _Sheet(lines).drawn(cards), form)


def texts_in(cards: Sequence[Card]) -> list[str]:
    """Return all that the figure may write."""
    strips = [strip for card in cards for strip in card.strips]
    items = [*(card.asked for card in cards), *(item for strip in strips for item in strip.top)]
    return [*(s.system for s in strips), *(i.name + i.text + i.classes for i in items)]


class _Sheet:
    """It is drawn on from the top down, and cut to its height at the end."""

    def __init__(self, lines_of_a_result: int) -> None:
        from matplotlib.figure import Figure

        self._lines_of_a_result = lines_of_a_result
        self._figure = Figure()
        self._axes = self._figure.add_axes((0, 0, 1, 1))
        self._axes.set_axis_off()

    def drawn(self, cards: Sequence[Card]) -> "Figure":
        top = _GAP / 2
        for at, card in enumerate(cards):
            if at:
                self._axes.axhline(top, color="0.6", linewidth=0.5)
                top += _GAP
            top = max(self._query(card.asked, top) + _GAP, self._strips(card, top))
        self._axes.set(xlim=(0, _WIDTH), ylim=(top, 0), aspect="auto")
        self._figure.set_size_inches(_WIDTH, top)
        return self._figure

    def _query(self, query: Item, top: float) -> float:
        """Draw it, and return where it ends. So do the other methods that return a number."""
        width = _QUERY_WIDTH - _GAP
        if query.picture:
            self._picture(query.picture, 0, top, 0.8)
            top += 0.8 + _GAP / 2
        top = self._write(query.text, 0, top, width, 3 if query.picture else 9, weight="bold")
        label = ", ".join(filter(None, [query.name, query.classes]))
        return self._write(label, 0, top, width, 2, _SMALL_POINTS, color=_FAINT)

    def _strips(self, card: Card, top: float) -> float:
        left = _QUERY_WIDTH + _SYSTEM_WIDTH
        most = max(len(strip.top) for strip in card.strips)
        for strip in card.strips:
            width = _SYSTEM_WIDTH - _GAP
            named = self._write(strip.system, _QUERY_WIDTH, top, width, 3, style="italic")
            if not any(item.is_right for item in strip.top) and strip.missed:
                where = f"right one: {strip.missed.place or 'not found'}"
                named = self._write(
                    where, _QUERY_WIDTH, named, width, 2, _SMALL_POINTS, color=_FAINT
                )
            if card.as_list:
                end = self._list(strip.top, left, top)
            else:
                end = self._row(strip.top, left, top, most)
            top = max(named, end) + _GAP
        return top

    def _list(self, items: Sequence[Item], left: float, top: float) -> float:
        for rank, item in enumerate(items, 1):
            mark = f"{rank} ✓" if item.is_right else str(rank)
            self._write(mark, left + 0.04, top, 0.3, 1, color=_RIGHT if item.is_right else _FAINT)
            words = (
                f"[{item.source}] {item.text}"
                if item.source and item.text
                else item.text or item.name
            )
            width = _WIDTH - left - 0.38
            end = self._write(words, left + 0.32, top, width, self._lines_of_a_result)
            if item.is_right:
                self._frame(left, top - 0.015, _WIDTH - left - 0.02, end - top + 0.015, 1.1)
            top = end + 0.03
        return top

    def _row(self, items: Sequence[Item], left: float, top: float, most: int) -> float:
        step = min((_WIDTH - left) / max(most, 1), 0.9)
        side = step - _GAP
        end = top + side
        for at, item in enumerate(items):
            x = left + at * step
            if item.picture:
                self._picture(item.picture, x + 0.02, top + 0.02, side - 0.04)
            else:
                self._write(item.name, x + 0.04, top + 0.04, side - 0.08, 3, _SMALL_POINTS)
            self._frame(x, top, side, side, 2.2 if item.is_right else 0)
            if item.classes:
                end = self._write(item.classes, x, top + side + 0.03, side, 1, _SMALL_POINTS)
        return end

    def _frame(self, left: float, top: float, width: float, height: float, points: float) -> None:
        """With no thickness, it is the hairline of a result that is not right."""
        from matplotlib.patches import Rectangle

        edge = _RIGHT if points else "0.85"
        frame = Rectangle((left, top), width, height, fill=False, ec=edge, lw=points or 0.4)
        self._axes.add_patch(frame)

    def _picture(self, url: str, left: float, top: float, side: float) -> None:
        from PIL import Image

        picture = Image.open(BytesIO(b64decode(url.partition(",")[2])))
        width, height = (side * length / max(picture.size) for length in picture.size)
        left, top = left + (side - width) / 2, top + (side - height) / 2
        extent = left, left + width, top + height, top
        self._axes.imshow(picture, extent=extent, interpolation="none")

    def _write(
        self,
        text: str,
        left: float,
        top: float,
        width: float,
        most: int,
        points: float = _POINTS,
        **font: Any,
    ) -> float:
        """Write at most so many lines of it."""
        line_height = _LINE * points / _POINTS
        for line in _lines(text, width, most, points, font.get("weight", "normal")):
            top += line_height
            self._axes.text(left, top - 0.25 * line_height, line, size=points, **font)
        return top


def _lines(text: str, inches: float, most: int, points: float, weight: str) -> list[str]:
    """Break a text where it has room, after a word if it can. An ellipsis ends what is cut."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    font = FontProperties(size=points, weight=weight)

    def is_too_wide(line: str) -> bool:
        return bool(text_to_path.get_text_width_height_descent(line, font, False)[0] > 72 * inches)

    rest = drawable_text(" ".join(text[:1000].split()))
    lines: list[str] = []
    while rest and len(lines) < most:
        ending = "…" if len(lines) == most - 1 else ""
        if not is_too_wide(rest[:300]):
            return [*lines, rest]
        fits = bisect_left(range(1, 300), True, key=lambda n: is_too_wide(rest[:n] + ending))
        joint = max(rest.rfind(mark, fits // 3, fits) for mark in " /_-")
        end = joint + 1 if joint > 0 else max(fits, 1)
        lines.append(rest[:end].rstrip() + ending)
        rest = rest[end:].lstrip()
    return lines
