"""Does better retrieval go with better answers? It is an association, never a cause."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..charts.plots import means_figure
from ..charts.theme import Style, literal, new_figure, whiskers
from ..engine.blocks import Progress
from ..engine.evaluation import evaluate, labels_for
from ..errors import InputError
from ..formatting import counted, format_value, quoted
from ..io.answers import has_answers, read_answers
from ..io.opening import part_of
from ..measures.names import checked_k, listed, parse_measure
from ..sources.base import Source
from ..statistics.intervals import correlation, mean_interval, t_interval
from .comparison import TIE_DECIMALS, values_by_id
from .definition import Analysis, Finding, Focus, Table

if TYPE_CHECKING:
    from ..scoreboard import Scoreboard


CAVEAT = (
    "What ties retrieval to the answers is an association, not a cause: easy queries tend to be "
    "both retrieved and answered well."
)


class Downstream(NamedTuple):
    quality: pd.DataFrame
    """Each system's mean answer score, and its median and 95th percentile of latency."""
    evidence: pd.DataFrame
    """The mean answer score with and without a relevant item in the top K."""
    correlations: pd.DataFrame
    """Pearson's r between each measure and the answer score."""
    gains: pd.DataFrame
    """How the answers changed where retrieval got better than the baseline's, worse, or neither."""
    notes: list[str]


def answers(
    sources: Mapping[str, Source],
    table: Any = None,
    k: int = 10,
    measures: str | Iterable[str] | None = None,
    preset: str | None = None,
    *,
    baseline: str | None = None,
    **conventions: Any,
) -> Downstream:
    """Tie each query's retrieval to the score of its answer. ``low`` and ``high`` are 95% bounds.

    ``table`` has the columns ``query_id``, ``system``, ``answer_score`` and perhaps ``latency``;
    it may be a list of such. RAG logs that have those fields need none. ``baseline`` is by default
    the first system.

    >>> import pandas as pd
    >>> from rankscope import metrics
    >>> source = metrics.Run({"q1": ["a"], "q2": ["x"]}, {"q1": ["a"], "q2": ["a"]})
    >>> table = pd.DataFrame({"query_id": ["q1", "q2"], "answer_score": [0.9, 0.2]})
    >>> metrics.analysis.answers({"mine": source}, table).evidence["answer"].tolist()
    [0.9, 0.2]
    """
    given = table if isinstance(table, list | tuple) else [table]
    logs = {name: log for name, source in sources.items() if (log := source.log)}
    tables = [part_of(one, "table") for one in given if one is not None]
    scores, notes = read_answers(tables, logs, list(sources))
    found = f"Success@{checked_k(k)}"
    labels = [
        m for m in labels_for(next(iter(sources.values())), measures) if parse_measure(m).is_paired
    ]
    joined = {}
    for name, own in scores.items():
        result = evaluate(sources[name], listed([*labels, found]), preset, **conventions)
        values = pd.DataFrame({label: values_by_id(result, label) for label in result.means})
        joined[name] = values.join(own, how="inner").dropna(subset="answer")
        if joined[name].empty:
            raise InputError(f"None of the evaluated queries of {name} has an answer score.")
        if lacking := len(values) - len(joined[name]):
            notes.append(f"{name}: {counted(lacking, 'query')} with no answer score, left out.")
    base = baseline if baseline in joined else next(iter(joined))
    if baseline not in (None, base):
        notes.append(f"The baseline {quoted(baseline)} has no answers, so {base} stands in.")
    changes = {
        n: (own - joined[base]).round(TIE_DECIMALS) for n, own in joined.items() if n != base
    }
    return Downstream(
        pd.DataFrame([{"system": name} | _quality(own) for name, own in joined.items()]),
        pd.DataFrame(
            {"system": name, "evidence": f"{word} the top {k}"} | _mean(own["answer"][chosen])
            for name, own in joined.items()
            for word, chosen in (("in", own[found] >= 0.5), ("not in", own[found] < 0.5))
        ),
        pd.DataFrame(
            {"system": name, "measure": label} | _correlation(own[label], own["answer"])
            for name, own in joined.items()
            for label in labels
        ),
        pd.DataFrame(
            {"system": name, "baseline": base, "measure": label} | row
            for name, change in changes.items()
            for label in labels
            for row in _gains(change, label)
        ),
        [*notes, CAVEAT],
    )


def _mean(scores: "pd.Series[float]") -> dict[str, Any]:
    values = scores.to_numpy()
    is_share = ((values >= 0) & (values <= 1)).all()
    interval = mean_interval(values, True) if is_share else t_interval(values)
    return {"queries": len(values), "answer": scores.mean(), **interval._asdict()}


def _quality(own: pd.DataFrame) -> dict[str, Any]:
    latency = own["latency"]
    spread = {"median_latency": latency.quantile(0.5), "p95_latency": latency.quantile(0.95)}
    return _mean(own["answer"]) | spread


def _correlation(one: "pd.Series[float]", other: "pd.Series[float]") -> dict[str, Any]:
    both = one.notna() & other.notna()
    r, interval = correlation(one[both].to_numpy(), other[both].to_numpy())
    return {"queries": int(both.sum()), "r": r, **interval._asdict()}


def _gains(changes: pd.DataFrame, label: str) -> Iterable[dict[str, Any]]:
    changes = changes.dropna(subset=[label, "answer"])
    direction = np.sign(changes[label] * parse_measure(label).sign)
    for word, sign in (("better", 1), ("the same", 0), ("worse", -1)):
        change = changes["answer"][direction == sign]
        yield {
            "retrieval": word,
            "queries": len(change),
            "answers_better": int((change > 0).sum()),
            "answers_worse": int((change < 0).sum()),
            "answer_change": change.mean(),
            **t_interval(change.to_numpy())._asdict(),
        }


def _any_answers(board: "Scoreboard") -> bool:
    logs = (source.log for source in board.sources.values())
    return bool(board.extras.answers) or any(log and has_answers(log) for log in logs)


def _find(board: "Scoreboard", focus: Focus, progress: Progress | None) -> Finding:
    k, tables, baseline = max(board.settings.ks), board.extras.answers, focus.baseline or None
    keywords = board.rows[0].keywords | {"baseline": baseline}
    found = board.cached(
        (answers, *tables, k, *board.measures, baseline),
        lambda: answers(board.sources, tables, k, board.measures, **keywords),
    )
    points = found.evidence.rename(columns={"evidence": "group", "answer": "mean"})
    figures = {
        "evidence": partial(
            means_figure, points, board.styles, "A relevant item is", "Answer score"
        )
    }
    if found.quality["median_latency"].notna().any():
        figures["latency"] = partial(_latency_figure, found.quality, board.styles)
    mean = "The mean answer score. Low and high bound a 95% interval."
    shown = [
        Table("answer_quality", found.quality, mean, "Quality and latency"),
        Table("answer_evidence", found.evidence, mean, "With and without the evidence"),
        Table(
            "answer_correlations",
            found.correlations,
            "Pearson's r over the queries, with its 95% interval.",
            "Which measure goes with the answers?",
        ),
        Table(
            "answer_gains",
            found.gains,
            "Against the baseline. Low and high bound a 95% interval.",
            "Did the answers improve where retrieval did?",
            excerpt=lambda: found.gains[found.gains["measure"] == focus.measure],
        ),
    ]
    best = found.quality.sort_values("answer", ascending=False).iloc[0]
    return Finding(
        f"{best['system']} has the highest mean answer score: {format_value(best['answer'])}.",
        [table for table in shown if len(table.data)],
        figures,
        found.notes,
    )


def _latency_figure(quality: pd.DataFrame, styles: Mapping[str, Style]) -> go.Figure:
    figure = new_figure("Latency: the median ●, and the 95th percentile ▶", "Mean answer score")
    for _, row in quality.iterrows():
        mean = pd.Series([row["answer"], np.nan])
        figure.add_scatter(
            x=[row["median_latency"], row["p95_latency"]],
            y=[row["answer"]] * 2,
            error_y=whiskers(mean, row["low"], row["high"]),
            name=literal(row["system"]),
            marker={"symbol": ["circle", "triangle-right"], "size": 11},
            line={"color": styles[row["system"]].colour, "width": 1},
            hovertemplate="<b>%{y:.4f}</b> at %{x:.4g}",
        )
    return figure.update_xaxes(rangemode="tozero")


ANSWERS = Analysis(
    "answers",
    "Answers",
    "answer scores: a table of them, or a log that has them",
    _any_answers,
    _find,
    picks=("measure",),
    in_report=True,
)
