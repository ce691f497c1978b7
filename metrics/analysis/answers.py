"""Does better retrieval go with better answers? It is an association, never a cause."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..charts.plots import means_figure
from ..charts.theme import Style, new_figure, plot_text, whiskers
from ..engine.blocks import Progress
from ..engine.evaluation import evaluate, labels_for
from ..errors import InputError
from ..formatting import format_value, pluralize, preview_list, quoted
from ..ids import are_among
from ..io.answers import has_answers, has_latency, read_answers, read_latencies
from ..io.fields import fields_for
from ..io.opening import part_of
from ..io.texts import read_fields
from ..measures.names import checked_k, listed, parse_measure
from ..results import Results
from ..sources.base import Source
from ..statistics.intervals import ALPHA, correlation, mean_interval, t_interval
from ..statistics.paired import holm, p_value
from .comparison import BETTER, TIE_DECIMALS, UNCLEAR, WORSE, p_equals, signed, values_by_id
from .definition import Analysis, Finding, FindingTable, Focus
from .outcomes import differences_figure

CAVEAT = (
    "What ties retrieval to the answers is an association, not a cause: easy queries tend to be "
    "both retrieved and answered well."
)
_HEADINGS = {
    "answer": "Mean answer score",
    "evidence": "A relevant item is",
    "r": "Correlation (r)",
    "retrieval": "Retrieval got",
    "answers_better": "Better answers",
    "answers_worse": "Worse answers",
    "answer_change": "Change in answer score",
}


class Answer(NamedTuple):
    text: str
    score: float  # NaN if it has none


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
    return _joined(sources, table, k, measures, preset, baseline, conventions)[0]


def _joined(
    sources: Mapping[str, Source],
    table: Any,
    k: int,
    measures: str | Iterable[str] | None,
    preset: str | None,
    baseline: str | None,
    conventions: Mapping[str, Any],
) -> tuple[Downstream, pd.DataFrame]:
    """Join retrieval to the answers, with each system's paired difference from the baseline."""
    given = table if isinstance(table, list | tuple) else [table]
    logs = {name: log for name, source in sources.items() if (log := source.log)}
    tables = [part_of(data, "table") for data in given if data is not None]
    scores, notes = read_answers(tables, logs, list(sources))
    found_label = f"Success@{checked_k(k)}"
    labels = [
        m for m in labels_for(next(iter(sources.values())), measures) if parse_measure(m).is_paired
    ]
    joined = {}
    for name, of_system in scores.items():
        result = evaluate(sources[name], listed([*labels, found_label]), preset, **conventions)
        values = pd.DataFrame({label: values_by_id(result, label) for label in result.means})
        scored = of_system.dropna(subset="answer")
        if not (known := are_among(scored.index, sources[name].query_ids.astype(str))).any():
            raise InputError(f"None of the queries of {name} has an answer score.")
        # A question with nothing to retrieve has an answer too, and it counts like any other.
        joined[name] = scored.join(values)
        if lacking := len(values.index.difference(scored.index)):
            notes.append(f"{name}: {pluralize(lacking, 'query')} with no answer score, left out.")
        if unknown := np.count_nonzero(~known):
            notes.append(f"{name}: {pluralize(int(unknown), 'answer')} with no retrieval to go by.")
    base = baseline if baseline in joined else next(iter(joined))
    if baseline not in (None, base):
        notes.append(f"The baseline {quoted(baseline)} has no answers, so {base} stands in.")
    changes = {
        n: (values - joined[base]).round(TIE_DECIMALS) for n, values in joined.items() if n != base
    }
    downstream = Downstream(
        pd.DataFrame([{"system": name} | _quality(values) for name, values in joined.items()]),
        pd.DataFrame(
            {"system": name, "evidence": f"{word} the top {k}"} | _mean(values["answer"][chosen])
            for name, values in joined.items()
            for word, chosen in (
                ("in", values[found_label] >= 0.5),
                ("not in", values[found_label] < 0.5),
            )
        ),
        pd.DataFrame(
            {"system": name, "measure": label} | _correlation(values[label], values["answer"])
            for name, values in joined.items()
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
    return downstream, _differences({n: c["answer"].dropna() for n, c in changes.items()}, base)


def _differences(changes: Mapping[str, "pd.Series[float]"], baseline: str) -> pd.DataFrame:
    table = pd.DataFrame(
        {"system": name, "baseline": baseline, "queries": len(gains), "difference": gains.mean()}
        | t_interval(gains.to_numpy())._asdict()
        | {"answers_better": int((gains > 0).sum()), "answers_worse": int((gains < 0).sum())}
        | {"p_value": p_value(gains.to_numpy(), "t", 0)}
        for name, gains in changes.items()
        if len(gains)
    )
    if len(table):
        table["p_adjusted"] = holm(table["p_value"].to_numpy())
        sure = np.where(table["difference"] > 0, BETTER, WORSE)
        table["outcome"] = np.where(table["p_adjusted"] < ALPHA, sure, UNCLEAR)
    return table


def answer_to(board: Results, system: str, query: str) -> Answer | None:
    """Return what a system answered and what that scored, as far as its log or a table says."""
    log = board.sources[system].log
    text = ""
    score = np.nan
    try:
        if log and query in (fields := read_fields(log)).index:
            said = (fields.at[query, name] for name in fields_for("answer", map(str, fields)))
            text = next((text for text in said if isinstance(text, str)), "")
        if _any_answers(board):
            logs = {name: source.log for name, source in board.sources.items() if source.log}
            scores = read_answers(board.extras.answers, logs, board.systems)[0]
            score = scores[system]["answer"].get(query, np.nan) if system in scores else np.nan
    except InputError:  # the Answers view says what is wrong with them
        pass
    return Answer(text, float(score)) if text or not np.isnan(score) else None


def _mean(scores: "pd.Series[float]") -> dict[str, Any]:
    values = scores.to_numpy()
    is_share = ((values >= 0) & (values <= 1)).all()
    interval = mean_interval(values, True) if is_share else t_interval(values)
    return {"queries": len(values), "answer": scores.mean(), **interval._asdict()}


def _quality(values: pd.DataFrame) -> dict[str, Any]:
    return _mean(values["answer"]) | _spread(values["latency"])


def _spread(latency: "pd.Series[float]") -> dict[str, Any]:
    return {"median_latency": latency.quantile(0.5), "p95_latency": latency.quantile(0.95)}


def _correlation(first: "pd.Series[float]", other: "pd.Series[float]") -> dict[str, Any]:
    both = first.notna() & other.notna()
    r, interval = correlation(first[both].to_numpy(), other[both].to_numpy())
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


def _any_answers(board: Results) -> bool:
    logs = (source.log for source in board.sources.values())
    # A table that has neither is meant to hold answers, and reading it says what it lacks.
    tables = (
        has_answers(part, is_log=False) or not has_latency(part) for part in board.extras.answers
    )
    return any(tables) or any(log and has_answers(log) for log in logs)


def latencies(board: Results) -> pd.DataFrame:
    """Return the median and the 95th percentile in milliseconds, by system."""
    logs = {name: source.log for name, source in board.sources.items() if source.log}
    tables = board.extras.answers
    times = board.cached((latencies, *tables), lambda: read_latencies(tables, logs, board.systems))
    return pd.DataFrame.from_dict({name: _spread(ms) for name, ms in times.items()}, orient="index")


def _find(board: Results, focus: Focus, progress: Progress | None) -> Finding:
    k = max(board.settings.ks)
    tables = board.extras.answers
    baseline = focus.baseline or None
    conventions = board.rows[0].keywords
    preset = conventions.pop("preset")
    downstream, differences = board.cached(
        (answers, *tables, k, *board.measures, baseline),
        lambda: _joined(board.sources, tables, k, board.measures, preset, baseline, conventions),
    )
    points = downstream.evidence.rename(columns={"evidence": "group", "answer": "mean"})
    figures = {
        "evidence": partial(
            means_figure, points, board.styles, "A relevant item is", "Answer score"
        )
    }
    if downstream.quality["median_latency"].notna().any():
        figures["latency"] = partial(_latency_figure, downstream.quality, board.styles)
    sentence = _evidence_in_words(downstream, k)
    detail = ""
    if len(differences):
        title = f"Change in answer score from {differences['baseline'].iat[0]}"
        figures = {"answers": partial(differences_figure, differences, "system", title), **figures}
        sentence, detail = _verdict(differences), sentence
    measure = [m for m in (board.leading_measure, *board.measures) if parse_measure(m).is_paired][
        :1
    ]
    units = "A latency is taken to be in milliseconds, unless its name says seconds."
    method = "Paired t-tests, with Holm's correction."
    shown = [
        FindingTable("answer_quality", downstream.quality, units, "Quality and latency"),
        FindingTable("answer_differences", differences, method, "Against the baseline"),
        FindingTable("answer_evidence", downstream.evidence, "", "With and without the evidence"),
        FindingTable(
            "answer_correlations",
            downstream.correlations,
            "Pearson's r over the queries.",
            "Which measure goes with the answers?",
        ),
        FindingTable(
            "answer_gains",
            downstream.gains,
            "Against the baseline.",
            "Did the answers improve where retrieval did?",
            excerpt=lambda: downstream.gains[downstream.gains["measure"].isin(measure)],
        ),
    ]
    shown = [replace(table, headings=_HEADINGS) for table in shown if len(table.data)]
    return Finding(sentence, shown, figures, downstream.notes, detail=detail)


def _verdict(differences: pd.DataFrame) -> str:
    """Word the greatest sure gain among several systems; or else the worst sure loss."""
    rows = differences.sort_values("difference", ascending=False)
    gains, losses = (rows[rows["outcome"] == outcome] for outcome in (BETTER, WORSE))
    row = pd.concat([gains, losses[::-1], rows]).iloc[0]
    change = f"{signed(row['difference'])} in score on {pluralize(row['queries'], 'query')}"
    if not np.isnan(row["p_adjusted"]):
        change += f" (paired t-test, {p_equals(row['p_adjusted'])})"
    how = {BETTER: "better than", WORSE: "worse than", UNCLEAR: "not clearly different from"}
    sentence = f"{row['system']}'s answers are {how[row['outcome']]} {row['baseline']}'s: {change}."
    if len(gains) and len(losses):
        sentence += f" They got worse with {preview_list(losses['system'], 3)}."
    return sentence


def _evidence_in_words(downstream: Downstream, k: int) -> str:
    best = downstream.quality.sort_values("answer", ascending=False).iloc[0]
    having, lacking = downstream.evidence[downstream.evidence["system"] == best["system"]]["answer"]
    overall = f"{best['system']}'s answers score {format_value(best['answer'])} on average"
    if np.isnan(having) or np.isnan(lacking):
        return f"{overall}."
    return (
        f"{overall}: {format_value(having)} with a relevant item in the top {k}, and "
        f"{format_value(lacking)} without."
    )


def _latency_figure(quality: pd.DataFrame, styles: Mapping[str, Style]) -> go.Figure:
    figure = new_figure(
        "Latency in ms: the median ●, and the 95th percentile ▶", "Mean answer score"
    )
    for _, row in quality.iterrows():
        mean = pd.Series([row["answer"], np.nan])
        figure.add_scatter(
            x=[row["median_latency"], row["p95_latency"]],
            y=[row["answer"]] * 2,
            error_y=whiskers(mean, row["low"], row["high"]),
            name=plot_text(row["system"]),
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
    in_report=True,
    has_baseline=True,
)
