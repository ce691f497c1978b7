"""What a weighted fusion of two runs gives at each weight, and whether tuning it gains anything."""

import pandas as pd
import plotly.graph_objects as go

from ..charts.theme import NEUTRAL, PALETTE, new_figure, plot_text
from ..engine.blocks import Progress
from ..engine.evaluation import evaluate
from ..errors import InputError
from ..formatting import preview_list
from ..measures.names import parse_measure
from ..results import Results
from ..statistics.folds import FOLDS, folds_of, held_out
from ..statistics.intervals import ALPHA, t_interval
from ..statistics.paired import p_value
from .comparison import TIE_DECIMALS, p_equals, signed, values_by_id
from .definition import WHAT_IF, Analysis, Finding, FindingTable, Focus, Number
from .fusion import Fusion, as_source, has_runs_to_fuse
from .unjudged import reversals

_WEIGHTS = tuple(step / 10 for step in range(11))


def _find(board: Results, focus: Focus, progress: Progress | None) -> Finding:
    baseline = focus.baseline or board.systems[0]
    others = [name for name in board.systems if name != baseline]
    other = focus.by or others[0]
    label = focus.measure
    measure = parse_measure(focus.measure)
    given = WEIGHTS.number_in(focus)
    if given is not None and not 0 <= given <= 1:
        raise InputError(f"A weight is from 0 to 1, not {given:g}.")
    rows = board.rows_in("rows")
    weights = sorted({*_WEIGHTS, *([] if given is None else [given])})
    keywords = rows[baseline].keywords
    # In the order of the systems, so that ties fall alike whichever is the baseline.
    pair = {name: source for name, source in board.sources.items() if name in (baseline, other)}
    fusion = board.cached((Fusion, *pair), lambda: Fusion.of(pair, **keywords))

    def fused_at(weight: float) -> pd.DataFrame:
        rest = round(1 - weight, TIE_DECIMALS)
        return fusion.weighted([weight if name == baseline else rest for name in pair])

    def values_at(at: int, weight: float) -> "pd.Series[float]":
        def find() -> "pd.Series[float]":
            fused = as_source(fused_at(weight), pair[baseline])
            return values_by_id(evaluate(fused, [label], **keywords), label)

        if progress:
            progress(at / len(weights))
        return board.cached((WEIGHTS.name, baseline, other, label, weight), find)

    singles = pd.DataFrame({name: values_by_id(rows[name].result, label) for name in pair}).dropna()
    values = pd.DataFrame({weight: values_at(at, weight) for at, weight in enumerate(weights)})
    values = values.loc[values.index.intersection(singles.index)].dropna()
    singles = singles.loc[values.index]
    better = max(pair, key=lambda name: measure.sign * singles[name].mean())
    single = singles[better]
    # Where weights do equally well, the one nearest to the better run is taken.
    tuned = values[sorted(_WEIGHTS, reverse=better == baseline)] * measure.sign
    if len(tuned) < FOLDS:
        raise InputError(f"Tuning a weight needs at least {FOLDS} queries that both runs have.")
    best = float(tuned.columns[int(tuned.mean().round(TIE_DECIMALS).argmax())])
    outcome = held_out(tuned.to_numpy(), folds_of(tuned.index.to_numpy())) * measure.sign
    gains = (outcome - single.to_numpy()).round(TIE_DECIMALS)
    p = p_value(gains, "t", 0)
    low, high = t_interval(gains)
    helps = p < ALPHA and measure.sign * gains.mean() > 0
    verdict = "Fusing helps" if helps else "Fusing does not clearly help"
    sentence = (
        f"{verdict}: with the weight tuned on other queries, {label} is "
        f"{measure.format(outcome.mean())}, against {measure.format(single.mean())} for {better} "
        f"alone ({signed(gains.mean())}, {p_equals(p)})."
    )
    table = pd.DataFrame({"weight": weights, "mean": values.mean().to_numpy()})
    gain = {"system": baseline, "other": other, "measure": label, "best_weight": best}
    gain |= {"cross_validated": outcome.mean(), "better_run": single.mean(), "gain": gains.mean()}
    gain |= {"low": low, "high": high, "p_value": p, "helps": bool(helps)}

    def figure() -> go.Figure:
        drawn = new_figure(
            plot_text(f"Weight of {baseline}; the rest is {other}'s"),
            plot_text(label),
            showlegend=False,
        )
        drawn.add_hline(
            single.mean(),
            line={"color": NEUTRAL, "dash": "dot", "width": 1},
            annotation_text=plot_text(f"{better} alone"),
        )
        return drawn.add_scatter(
            x=weights,
            y=table["mean"].tolist(),
            mode="lines+markers",
            line={"color": PALETTE[0]},
            hovertemplate="%{x}: <b>%{y:.4f}</b><extra></extra>",
        )

    weight = best if given is None else given
    is_partial = any(rows[name].result.queries > len(values) for name in pair)
    queries = (
        f"the {len(values):,} queries that both runs have" if is_partial else "all the queries"
    )
    by_rank = [name for name, flag in zip(pair, fusion.by_rank, strict=True) if flag]
    scaled = "ranks" if len(by_rank) == len(pair) else "scores"
    stand_in = f" The ranks of {preview_list(by_rank)} stand in for scores." if by_rank else ""
    return Finding(
        sentence,
        [
            FindingTable(
                "weights",
                table,
                f"Each query's {scaled} are scaled to 0–1, and added with the weight of "
                f"{baseline}. The fused run has the weight {weight:g}.",
                headings={"mean": label, "weight": f"Weight of {baseline}"},
            ),
            FindingTable(
                "weights_gain",
                pd.DataFrame([gain]),
                f"By seeded {FOLDS}-fold cross-validation, with a 95% interval.",
                "The gain",
                {"cross_validated": "Fused, tuned on other queries", "helps": "Fusing helps"},
            ),
        ],
        {"weights": figure},
        reversals(board),
        runs={"weighted": lambda: fused_at(weight)},
        detail=f"The weight {weight:g} for {baseline} gives "
        f"{measure.format(values[weight].mean())} on {queries}"
        f"{', the best of those tried' if given is None else ''}.{stand_in}",
    )


def _has_enough_queries(board: Results, focus: Focus) -> bool:
    return focus.row_of(board).result.queries >= FOLDS


WEIGHTS = Analysis(
    "weights",
    "Weighted fusion",
    "two or more runs with the same judgments",
    lambda board: has_runs_to_fuse(board) and board.paired_measures,
    _find,
    picks=("by", "measure"),
    group_options=lambda board, focus: [
        n for n in board.systems if n != (focus.baseline or board.systems[0])
    ],
    by_title="Fuse the baseline with",
    number=Number("Weight", None, "Of the baseline, from 0 to 1. Left empty, it is the best one."),
    tab=WHAT_IF,
    shows=_has_enough_queries,
    has_baseline=True,
)
