"""What other ways of scoring would give: rescorings, and vectors that take fewer bytes."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import pandas as pd
import plotly.graph_objects as go

from ..charts.theme import NEUTRAL, new_figure, plot_text
from ..engine.blocks import Progress, share_of
from ..engine.result import Result
from ..inputs.varying import AS_GIVEN
from ..measures.names import parse_measure
from ..results import Results
from ..sources.features import Features
from ..sources.variants import VARIANTS, parse_variant
from .comparison import BETTER, WORSE, compare, p_equals, signed
from .definition import WHAT_IF, Analysis, Finding, FindingTable, Focus
from .outcomes import differences_figure, markers

_ITEMS_FOR_ONE_RESCORED = 10
_HEADINGS = {"bytes": "Bytes a vector"}
_CAPTION = "Each difference from the system as given has a 95% interval and a paired t-test."


def _results(
    board: Results, focus: Focus, names: Sequence[str], progress: Progress | None
) -> Iterator[tuple[str, Result]]:
    """Yield the system as given, and then each variant that suits it."""
    source = focus.row_of(board).source
    variants = {name: parse_variant(name) for name in names}
    suiting = [AS_GIVEN, *(name for name in names if source.why_not(variants[name]) is None)]
    least = {"measures": (focus.measure,), "more_measures": (), "beside": (), "curves": ()}
    for at, name in enumerate(suiting):
        one = {name: source.varied(variant=variants[name]) if at else source}
        share = share_of(progress, at, len(suiting))
        tried = board.changed(one, share, direction=focus.direction, ranks=False, **least)
        yield name, tried.rows[0].result


def _so_far(
    names_for: Callable[[Results, Focus], Sequence[str]],
    board: Results,
    focus: Focus,
    progress: Progress | None,
) -> Iterator[FindingTable]:
    """Only the means, since a corrected test depends on those that are still to come."""
    means = []
    for name, result in _results(board, focus, names_for(board, focus), progress):
        means.append({"variant": name, "mean": result.means[focus.measure]})
        yield FindingTable("So far", pd.DataFrame(means), headings={"mean": focus.measure})


def _tried(
    board: Results,
    focus: Focus,
    names: Sequence[str],
    correction: str,
    progress: Progress | None,
) -> pd.DataFrame:
    """Return the system as given, and how each variant that suits it differs."""
    results = dict(_results(board, focus, names, progress))
    table = pd.DataFrame(compare(results, AS_GIVEN, correction=correction))
    table["p_value"] = table["p_adjusted"]
    table = table.rename(columns={"system": "variant", "system_mean": "mean"})
    given = {"variant": AS_GIVEN, "mean": results[AS_GIVEN].means[focus.measure], "outcome": ""}
    columns = ["variant", "mean", "difference", "low", "high", "p_value", "outcome"]
    return pd.concat([pd.DataFrame([given]), table], ignore_index=True)[columns]


def _rescorings(board: Results, focus: Focus) -> list[str]:
    return [name for name, definition in VARIANTS.items() if definition.uses_all_queries]


def _find_rescoring(board: Results, focus: Focus, progress: Progress | None) -> Finding:
    table = _tried(board, focus, _rescorings(board, focus), "holm", progress)
    measure = parse_measure(focus.measure)
    best = table.iloc[1:].sort_values("mean", ascending=measure.sign < 0).iloc[0]
    before, after = measure.format(table["mean"][0]), measure.format(best["mean"])
    change = f"takes {focus.measure} from {before} to {after}"
    sentence = f"No rescoring helps by more than chance. The best, {best['variant']}, {change}."
    if (best["mean"] - table["mean"][0]) * measure.sign <= 0:
        sentence = f"No rescoring helps: none gives a better {focus.measure} than {before}."
    if best["outcome"] == BETTER:
        sentence = (
            f"Rescoring helps: {best['variant']} {change}, by more than chance "
            f"({p_equals(best['p_value'])})."
        )

    title = f"Change in {focus.measure} from the scores as given"
    caption = f"{_CAPTION} The p-values have Holm's correction."
    return Finding(
        sentence,
        [FindingTable("rescoring", table, caption, headings=_HEADINGS | {"mean": focus.measure})],
        {"rescoring": lambda: differences_figure(table.iloc[1:], "variant", title)},
        ["Each of these looks at all the test queries at once, which a live system cannot."],
        variants=table["variant"].tolist()[1:],
    )


def _rescoring_depths(k: int, items: int) -> list[int]:
    """Return a few times K, but only a small part of the gallery: all of it saves nothing."""
    most = items // _ITEMS_FOR_ONE_RESCORED
    depths = [depth for depth in (4 * k, 10 * k) if depth <= most] or [most]
    return depths if most > 1 else []


def _smaller_forms(board: Results, focus: Focus) -> list[str]:
    source = focus.row_of(board).source
    assert isinstance(source, Features)
    items, width = source.vectors[1].shape
    shorter = [f"dims={width // share}" for share in (2, 4, 8) if width // share]
    rescored = [f"binary={depth}" for depth in _rescoring_depths(max(board.settings.ks), items)]
    return [*shorter, "int8", "binary", *rescored]


def _find_compression(board: Results, focus: Focus, progress: Progress | None) -> Finding:
    source = focus.row_of(board).source
    assert isinstance(source, Features)
    # Uncorrected, since a correction would make it easier to pass as no worse.
    table = _tried(board, focus, _smaller_forms(board, focus), "none", progress)
    sizes = [
        source.bytes_a_vector(None if v == AS_GIVEN else parse_variant(v)) for v in table["variant"]
    ]
    table.insert(1, "bytes", sizes)
    measure = parse_measure(focus.measure)
    fit = table[table["outcome"] != WORSE].sort_values(
        ["bytes", "mean"], ascending=[True, measure.sign < 0]
    )
    least = fit.iloc[0]
    sentence = f"Every smaller form is significantly worse in {focus.measure}."
    detail = ""
    if least["bytes"] < sizes[0]:
        worst = least["low" if measure.sign > 0 else "high"]
        sentence = (
            f"{least['variant']} searches {least['bytes']:,} bytes a vector in place of "
            f"{sizes[0]:,}, and is the smallest that is not significantly worse."
        )
        if (form := parse_variant(least["variant"])).name == "binary" and form.number:
            some = f"{int(form.number):,} of {source.gallery_size:,}"
            sentence += f" It keeps the full vectors too, to rescore {some} items."
        detail = (
            f"{focus.measure} is {measure.format(least['mean'])} against "
            f"{measure.format(table['mean'][0])}, and the 95% interval of the difference reaches "
            f"{signed(worst)}."
        )

    def figure() -> go.Figure:
        drawn = new_figure("Bytes a vector to search", plot_text(focus.measure), showlegend=False)
        drawn.add_hline(table["mean"][0], line={"color": NEUTRAL, "dash": "dot", "width": 1})
        drawn.add_scatter(
            x=sizes,
            y=table["mean"].tolist(),
            text=table["variant"].tolist(),
            textposition=["top center" if at % 2 else "bottom center" for at in range(len(table))],
            mode="markers+text",
            marker=markers(table),
            cliponaxis=False,
            hovertemplate="%{text}: <b>%{y:.4f}</b> at %{x:,} bytes<extra></extra>",
        )
        return drawn.update_xaxes(type="log", tickvals=sorted(set(sizes)))

    key = (
        "A triangle marks a sure difference. dims=N keeps N dimensions; binary=N searches by bits, "
        "then reads the full vectors of the top N."
    )
    return Finding(
        sentence,
        [
            FindingTable(
                "compression", table, _CAPTION, headings=_HEADINGS | {"mean": focus.measure}
            )
        ],
        {"compression": figure},
        detail=f"{detail} {key}".strip(),
        variants=table["variant"].tolist()[1:],
    )


def _all_suit(board: Results, name: str) -> bool:
    variant = parse_variant(name)
    return bool(board.paired_measures) and not any(
        s.why_not(variant) for s in board.sources.values()
    )


RESCORING = Analysis(
    "rescoring",
    "Rescoring",
    "a matrix, or features",
    lambda board: _all_suit(board, "csls"),
    _find_rescoring,
    per=("system", "direction"),
    picks=("measure",),
    tab=WHAT_IF,
    so_far=partial(_so_far, _rescorings),
)
COMPRESSION = Analysis(
    "compression",
    "Smaller vectors",
    "features",
    lambda board: _all_suit(board, "dims=1"),
    _find_compression,
    per=("system", "direction"),
    picks=("measure",),
    tab=WHAT_IF,
    so_far=partial(_so_far, _smaller_forms),
)
