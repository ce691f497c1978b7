"""A scoreboard's curves and ranks as figures."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..analysis.cells import weights
from ..analysis.layout import Layout, usual_layout
from ..analysis.pivot import Pivot, panel_columns, pivot_of
from ..charts.lines import Band, Chart, Line, plotly_figure
from ..charts.theme import Style, new_figure, plot_text, styles_of, with_legend_aside
from ..engine.job import Job
from ..engine.rows import Row
from ..engine.sensitivity import is_allowed
from ..errors import InputError
from ..inputs.factors import MEASURE
from ..measures.curves import CURVES
from ..measures.names import parse_measure
from ..ragged import Array
from ..results import Results
from ..settings import Settings
from ..sources.base import Source
from .tables import BAND_COLUMNS, rank_column, rank_histogram

# Worked out along with the means, so that they are there at once.
USUAL_CURVES = ("precision", "recall")
_CURVE_OF = {
    "P": "precision",
    **{name: name.lower() for name in ("Recall", "Success", "nDCG", "ACG", "WAP")},
}
_EXACT_POINTS = 1000
_SPACED_POINTS = 500
_AXIS_TITLES = {"R": "R (results retrieved)", "K": "K (results retrieved)"}


def possible_curves(board: Results) -> dict[str, str]:
    """Return the titles of the curves that have a meaning for every system."""
    return {
        name: curve.title
        for name, curve in CURVES.items()
        if all(
            is_allowed(row.source, Job((), "", row.conventions, (name,))) for row in board.main_rows
        )
    }


def curve_for(board: Results, label: str) -> str | None:
    """Return the curve of a measure, or else the nearest that there is."""
    usual = "precision" if board.rows[0].source.has_labels else "recall"
    wanted = (_CURVE_OF.get(parse_measure(label).uncut_label), usual)
    return next((name for name in wanted if name in possible_curves(board)), None)


def why_another_curve(name: str, label: str) -> str:
    measure = parse_measure(label)
    if _CURVE_OF.get(measure.uncut_label) == name:
        return ""
    if (measure.name, name) == ("AP", "precision"):
        return f"The plot shows precision, which {label} averages over the right answers."
    return f"The plot shows {CURVES[name].title}, as it cannot show {label} at each K."


def usual_curves(sources: Iterable[Source], settings: Settings) -> tuple[str, ...]:
    """Return no curves where the conventions rule them out, so that the means are still given."""
    preset = settings.preset
    changes = dict(settings.changes)
    jobs = ((s, Job((), *s.resolve_conventions(preset, changes), USUAL_CURVES)) for s in sources)
    return USUAL_CURVES if all(is_allowed(source, job) for source, job in jobs) else ()


def has_tie_band(board: Results) -> bool:
    curves = (
        row.result.curves["precision"] for row in board.rows if "precision" in row.result.curves
    )
    return any((curve["Best"] > curve["Worst"] + 5e-5).any() for curve in curves)


def curve_figure(
    board: Results,
    name: str,
    log_axis: bool = False,
    tie_band: bool = False,
    layout: Layout | None = None,
    by_system: bool = False,
) -> go.Figure:
    chart = curve_chart(board, name, layout, None, tie_band, by_system)
    by_rank = chart.x_title in _AXIS_TITLES.values()
    return plotly_figure(replace(chart, log=log_axis and by_rank))


def curve_chart(
    board: Results,
    name: str,
    layout: Layout | None = None,
    panels: Sequence[str] | None = None,
    tie_band: bool = False,
    by_system: bool = False,
) -> Chart:
    """Return a line for each row; in a grid, unless ``by_system``, for each of its cells."""
    table = board.main_rows[0].result.curves[name]
    along, *columns = (str(column) for column in table if column not in BAND_COLUMNS)
    x, y = columns if len(columns) == 2 else (along, columns[0])

    def line(title: str, style: Style, dash: int, rows: Sequence[Row]) -> Line:
        points, bands = _mean_curve(rows, name, x, y, tie_band)
        steps = points[along].to_numpy() if x != along else None
        return Line(
            title, style, dash, points[x].to_numpy(), points[y].to_numpy(), bands, along=steps
        )

    y_title = CURVES[name].title if "@" in CURVES[name].title else y
    chart = Chart(
        _AXIS_TITLES.get(x, x), y_title, {}, along=along if x != along else "", from_zero=True
    )
    layout = layout or usual_layout(board)
    if by_system or (layout is None and not panels):
        lines = [
            line(board.label(row), board.styles[row.system], _dash(board, row), [row])
            for row in board.main_rows
        ]
        return replace(chart, panels={"": lines})

    pivot = _in_panels(board, layout or Layout(), panels)
    styles = styles_of(pivot.row_titles)
    panels = pivot.layout.columns or ()
    drawn: dict[str, list[Line]] = {}
    for column in pivot.column_keys:
        panel = ", ".join(map(pivot.title, panels, column))
        for key, title in zip(pivot.row_keys, pivot.row_titles, strict=True):
            if (cell := pivot.cells.get((key, column))) and not cell.lacking:
                style = styles[title]
                label = y_title if pivot.layout.rows == (MEASURE,) else title
                drawn.setdefault(panel, []).append(line(label, style, style.round, cell.rows))
    if not drawn:
        raise InputError(
            "Each curve would lack results that others have. Give more factors a panel."
        )
    caption = f"mean over {' and '.join(pivot.averaged)}" if pivot.averaged else ""
    if caption and "Low" in table:
        caption += ", ± deviation"
    cells = [pivot.title(name, value) for name, value in board.shared_factors.items()]
    caption = ", ".join(filter(None, [*cells, caption]))
    across = panel_columns(pivot, panels)
    return replace(chart, panels=drawn, across=across, caption=caption, notes=pivot.notes)


def _in_panels(board: Results, layout: Layout, panels: Sequence[str] | None) -> Pivot:
    """Return the leaderboard with the panels across, and whatever else it shows down."""

    def without_measure(names: Sequence[str]) -> tuple[str, ...]:
        return tuple(name for name in names if name != MEASURE)

    if MEASURE in (panels or ()):
        raise InputError("A curve has one measure, so the measure cannot make its panels.")
    # Any measure but a sum over directions will do, as only the cells' rows are used.
    measure = next((m for m in board.measures if not parse_measure(m).parts), "P@1")
    plain = replace(layout, measures=(measure,), baseline=None, mean_over_datasets=False)
    shown = pivot_of(board, plain).layout
    across = without_measure(shown.columns or ()) if panels is None else tuple(panels)
    down = tuple(
        n for n in without_measure((*shown.rows, *(shown.columns or ()))) if n not in across
    )
    return pivot_of(board, replace(shown, rows=down or (MEASURE,), columns=across))


def _mean_curve(
    rows: Sequence[Row], name: str, x: str, y: str, tie_band: bool
) -> tuple[pd.DataFrame, list[Band]]:
    """Return the mean at the points that all rows have, weighted as in the leaderboard."""
    tables = [row.result.curves[name] for row in rows]
    shortest = min(tables, key=len)
    along = tables[0].columns[0]
    points = shortest.iloc[_drawn(len(shortest))]
    bands = []
    if len(rows) > 1:
        steps = points[along].to_numpy()
        columns = [column for column in points if all(column in table for table in tables)]
        at_steps = [
            t[columns].iloc[np.searchsorted(t[along], steps).clip(max=len(t) - 1)] for t in tables
        ]
        values = np.stack([table.to_numpy(float) for table in at_steps])
        values = values[:, (values[:, :, 0] == steps).all(axis=0)]
        points = pd.DataFrame(np.average(values, 0, weights(rows)), columns=columns)
        points[along] = values[0, :, 0]
        if "Low" in shortest:  # intervals over queries have no mean, so the rows' spread stands in
            spread = values[:, :, columns.index(y)].std(axis=0, ddof=1)
            middle = points[y].to_numpy()
            bands.append(Band(points[x].to_numpy(), middle - spread, middle + spread))
    elif "Low" in shortest:
        bands.append(Band(*shortest[[x, "Low", "High"]].dropna().to_numpy().T))
    if tie_band and "Worst" in points:
        bands.insert(0, Band(*points[[x, "Worst", "Best"]].to_numpy().T))
    return points, bands


def rank_figure(board: Results, rows: Sequence[Row], first_rank: int) -> go.Figure:
    counts = rank_histogram(rows, first_rank)
    title = f"{rank_column(first_rank)} of the first relevant item"
    figure = new_figure(title, "Queries", hovermode="x unified", barmode="group")
    for index, row in enumerate(rows):
        label = plot_text(row.system)
        figure.add_bar(
            x=counts.index.tolist(),
            y=counts[index].tolist(),
            name=label,
            meta=[label],
            marker_color=board.styles[row.system].colour,
            hovertemplate="%{meta[0]}: <b>%{y:,}</b><extra></extra>",
        )
    return with_legend_aside(figure.update_xaxes(type="category"))


def _dash(board: Results, row: Row) -> int:
    """Dashes tell the directions apart, and the systems once the colours run out."""
    round_of_colours = board.styles[row.system].round
    second_direction = row.direction != board.rows[0].direction
    return 2 * round_of_colours + second_direction


def _drawn(points: int) -> Array:
    """Return which points to draw: all the first, then enough for a linear or a log axis."""
    if points <= _EXACT_POINTS + 2 * _SPACED_POINTS:
        return np.arange(points)
    spaced = [space(_EXACT_POINTS, points, _SPACED_POINTS) for space in (np.linspace, np.geomspace)]
    round_numbers = np.outer(10 ** np.arange(3, 12), np.arange(1, 10)).ravel()
    ranks = np.concatenate([np.arange(1, _EXACT_POINTS), *map(np.rint, spaced), round_numbers])
    return np.unique(ranks[ranks <= points]).astype(np.int64) - 1
