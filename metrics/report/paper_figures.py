"""The curve or the sweep that a user asks for, as a figure for a paper."""

from dataclasses import dataclass, replace

from ..analysis.layout import Layout, filtered, numeric
from ..analysis.sweep import sweep_chart, sweep_of
from ..charts.lines import Chart, Limits
from ..charts.paper import on_undrawable, printed
from ..engine.blocks import Progress
from ..errors import InputError
from ..formatting import one_of, quoted
from ..measures.curves import CURVES, curve_named
from ..results import Results
from .curve_figures import curve_chart

WIDTHS = {"one": "One column", "two": "Two columns"}
_LINEAR_PRECISION = 5000  # papers on hashing draw precision on a linear axis, up to about this R
_LINEAR_OTHERS = 100


@dataclass(frozen=True)
class FigureOptions:
    """What is left empty is chosen to suit the results."""

    plot: str = ""  # a curve, or "sweep"
    panels: tuple[str, ...] | None = None  # the factors whose values each get a panel
    width: str = ""
    x_limits: Limits = (None, None)
    y_limits: Limits = (None, None)
    log: bool | None = None
    by: str = ""  # the factor that is swept

    def __post_init__(self) -> None:
        if self.width not in ("", *WIDTHS):
            raise InputError(f"The width is {one_of(list(WIDTHS))}, not {quoted(self.width)}.")
        for axis, (low, high) in (("x", self.x_limits), ("y", self.y_limits)):
            if low is not None and high is not None and low >= high:
                raise InputError(f"The {axis} axis must start below its end: {low:g} to {high:g}.")


def usual_curve(board: Results) -> str:
    """Return precision where labels make many items relevant, and otherwise recall."""
    return "precision" if board.rows[0].source.default_preset == "hashing" else "recall"


def paper_chart(
    board: Results,
    layout: Layout | None,
    options: FigureOptions,
    progress: Progress | None = None,
) -> Chart:
    if options.plot == "sweep":
        chart = _sweep(board, layout or Layout(), options)
    else:
        name = curve_named(options.plot or usual_curve(board))
        holder = board.with_curves([name], board.settings.bands, progress)
        chart = curve_chart(holder, name, layout, options.panels)
        reach = options.x_limits[1] or max(line.x.max() for line in chart.lines)
        linear = _LINEAR_PRECISION if name == "precision" else _LINEAR_OTHERS
        chart = replace(chart, log=reach > linear and CURVES[name].axis in ("R", "K"))
    log = chart.log if options.log is None else options.log
    starts = [*(line.x.min() for line in chart.lines), *options.x_limits]
    if log and any(start is not None and start <= 0 for start in starts):
        if options.log:
            raise InputError("A log axis cannot show 0 or less. Choose a linear one.")
        log = False
    texts = [chart.x_title, chart.y_title, *chart.panels, *chart.names]
    notes = [*chart.notes, *on_undrawable(texts)]
    return replace(
        chart, log=log, x_limits=options.x_limits, y_limits=options.y_limits, notes=notes
    )


def _sweep(board: Results, layout: Layout, options: FigureOptions) -> Chart:
    factors = numeric(filtered(board, layout))
    if not factors:
        raise InputError("A sweep needs systems that differ in a number, such as the epoch.")
    if (factor := options.by or factors[0]) not in factors:
        raise InputError(f"There is no {quoted(factor)} to sweep by. Choose {one_of(factors)}.")
    return sweep_chart(sweep_of(board, factor, layout, options.panels or ()), options.panels)


def chart_file(chart: Chart, width: str, form: str) -> bytes:
    return printed(chart, width or ("two" if len(chart.panels) > 1 else "one"), form)
