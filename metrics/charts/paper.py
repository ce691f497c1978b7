"""A chart at the size that it is printed in, as a file."""

import io
import math
import threading
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import InputError
from ..formatting import one_of, preview_list, printable, quoted, shortened
from .lines import MOST_MARKERS, Chart, Line
from .theme import PALETTE, code_point

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

INCHES = {"one": 3.3, "two": 6.9}  # the usual widths of a column and of a page of two
# With no date in them, the same numbers give the same bytes.
FORMS: dict[str, dict[str, Any]] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}

_FONTS = ("STIXGeneral", "DejaVu Sans")  # both come with Matplotlib; the first matches Times
_SETTINGS: Any = {
    "font.family": _FONTS,
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.titlepad": 4,
    "axes.labelpad": 3,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "xtick.major.size": 2.5,
    "ytick.major.size": 2.5,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "text.parse_math": False,
    "pdf.fonttype": 42,  # publishers refuse Type 3
    "svg.hashsalt": "rankscope",
}
_MARKERS = "os^DvPX*<>h"
_DASHES = ((), (4, 1.6), (1, 1.4), (5, 1.4, 1, 1.4), (8, 2), (3, 1.2, 1, 1.2, 1, 1.2))
_MARKER_GAP = 0.13  # of a panel's diagonal
_DRAWING = threading.Lock()  # Matplotlib's settings and fonts belong to the whole process


def printed(chart: Chart, width: str, form: str) -> bytes:
    return saved(lambda: _figure(chart, width), form)


def saved(draw: Callable[[], "Figure"], form: str) -> bytes:
    """Return a figure as a file. It is drawn here, under a paper's fonts and sizes."""
    import matplotlib.style

    if form not in FORMS:
        raise InputError(f"A figure is written as {one_of(list(FORMS))}, not {quoted(form)}.")
    stream = io.BytesIO()
    with _DRAWING, matplotlib.style.context(["default", _SETTINGS]):
        draw().savefig(stream, format=form, dpi=200, metadata=FORMS[form])
    return stream.getvalue()


def on_undrawable(texts: Iterable[str]) -> list[str]:
    """Return a note on the signs that the fonts lack, if there are any."""
    text = printable(" ".join(" ".join(texts).split()))
    with _DRAWING:
        signs = [sign for sign in dict.fromkeys(text) if ord(sign) not in _drawable()]
    if not signs:
        return []
    return [f"The figure's fonts lack {preview_list(signs)}, so it shows their code numbers."]


@cache
def _drawable() -> frozenset[int]:
    from matplotlib.font_manager import findfont, get_font

    return frozenset(code for name in _FONTS for code in get_font(findfont(name)).get_charmap())


def drawable_text(text: str) -> str:
    signs = printable(text)
    return "".join(sign if ord(sign) in _drawable() else code_point(sign) for sign in signs)


def _text(text: str) -> str:
    return drawable_text(shortened(text))


def _figure(chart: Chart, width: str) -> "Figure":
    from matplotlib.figure import Figure

    if width == "one":
        chart = replace(chart, across=2 if chart.across % 2 == 0 else 1)
    rows, columns = chart.shape
    inches = INCHES[width]
    height = rows * (min(0.72 * inches / columns, 2.6) + (0.35 if any(chart.panels) else 0))
    figure = Figure((inches, height), layout="constrained")
    places = figure.subplots(rows, columns, sharey="row", squeeze=False).ravel()
    names = chart.names
    handles = {}
    for at, (axes, (title, lines)) in enumerate(zip(places, chart.panels.items(), strict=False)):
        for line in lines:
            handles[line.name] = _draw(axes, chart, line, names.index(line.name), len(names))
        axes.set_title(_text(title))
        axes.set_xlabel(_text(chart.x_title) if at + columns >= len(chart.panels) else "")
        axes.set_ylabel("" if at % columns else _text(chart.y_title))
    for axes in places[: len(chart.panels)]:  # now that the panels of a row have all their lines
        _scale(axes, chart, inches / columns)
    for axes in places[len(chart.panels) :]:
        axes.remove()
    if len(names) > 1:
        _add_legend(figure, [handles[name] for name in names], names)
    return figure


def _draw(axes: "Axes", chart: Chart, line: Line, number: int, count: int) -> Any:
    """Each line has its own marker and dashes, since grey print takes the colours away."""
    colour = PALETTE[number % len(PALETTE)]
    kept = _within(chart, line)
    x, y = line.x[kept], line.y[kept]
    for band in line.bands:
        axes.fill_between(*band, color=colour, alpha=0.18, linewidth=0)
    if line.errors is not None:
        axes.errorbar(x, y, line.errors[kept], fmt="none", ecolor=colour, lw=0.7, capsize=1.8)
    staggered = (_MARKER_GAP * number / count, _MARKER_GAP)
    (handle,) = axes.plot(
        x,
        y,
        color=colour,
        linewidth=1.1,
        linestyle=(0, _DASHES[number % len(_DASHES)]),
        marker=_MARKERS[number % len(_MARKERS)],
        markersize=3.8,
        markeredgewidth=0.8,
        markerfacecolor="white" if number % 2 else colour,
        markevery=None if len(x) <= MOST_MARKERS or np.isnan(x + y).any() else staggered,
    )
    return handle


def _within(chart: Chart, line: Line) -> Any:
    """Return the points between the limits and their neighbours, so that the y axis suits them."""
    low, high = chart.x_limits
    inside = (line.x >= (-np.inf if low is None else low)) & (
        line.x <= (np.inf if high is None else high)
    )
    near = inside | np.append(inside[1:], False) | np.append(False, inside[:-1])
    return near if inside.any() else slice(None)


def _scale(axes: "Axes", chart: Chart, inches: float) -> None:
    from matplotlib import ticker

    if chart.log:
        axes.set_xscale("log")
        axes.minorticks_off()
    else:
        whole = all((line.x == np.rint(line.x)).all() for line in chart.lines)
        bins = max(3, round(2.2 * inches))
        axes.xaxis.set_major_locator(ticker.MaxNLocator(bins, steps=[1, 2, 5, 10], integer=whole))
    if chart.ticks is not None:
        axes.set_xticks(chart.ticks)
    axes.xaxis.set_major_formatter(ticker.FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axes.yaxis.set_major_locator(ticker.MaxNLocator(7, steps=[1, 2, 5, 10]))
    axes.ticklabel_format(axis="y", useOffset=False)
    axes.grid(color="0.9", linewidth=0.5)
    axes.set_axisbelow(True)
    axes.set_xlim(*chart.x_limits)
    axes.set_ylim(*chart.y_limits)


def _add_legend(figure: "Figure", handles: list[Any], names: list[str]) -> None:
    """Add the legend, in as few rows as fit.

    The figure grows by its height, so the panels keep theirs.
    """
    width, height = figure.get_size_inches()
    for columns in sorted({math.ceil(len(names) / n) for n in range(1, len(names) + 1)})[::-1]:
        legend = figure.legend(
            handles,
            ["-"] * len(names),
            loc="outside upper center",
            ncols=columns,
            frameon=False,
            borderpad=0,
            handlelength=3,
            columnspacing=1.4,
            labelspacing=0.3,
        )
        for text, name in zip(legend.get_texts(), names, strict=True):
            text.set_text(_text(name))  # given at the start, one that begins with _ is left out
        box = legend.get_window_extent()
        if box.width / figure.dpi <= width - 0.1 or columns == 1:
            figure.set_size_inches(width, height + box.height / figure.dpi + 0.1)
            return
        legend.remove()
