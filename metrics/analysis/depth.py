"""How many results to send: where more add little, and how many it takes to reach a recall."""

import math
from contextlib import suppress

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..charts.theme import NEUTRAL, log_axis, new_figure, plot_text
from ..engine.blocks import Progress
from ..engine.rows import Row, best_rival
from ..engine.sensitivity import means_under
from ..errors import InputError
from ..formatting import pluralize, preview_list
from ..inputs.captions import find
from ..ragged import Array
from ..results import Results
from ..sources.base import Source
from ..sources.run import Run
from .answers import latencies
from .comparison import TIE_DECIMALS
from .definition import WHAT_IF, Analysis, Finding, FindingTable, Focus, Number

_CUTS_AT_ONCE = 32
_LITTLE = 0.01  # relevant items for each query, that one more result must bring to be worth it
_NEAR_THE_END = 0.9  # of a list, past which a few ranks may lack a hit by chance
_MOST_QUERIES_READ = 100
_MOST_TEXTS_READ = 5000
_HEADINGS = {
    "target": "Target recall",
    "k": "Smallest K",
    "enough": "More add little after",
    "recall_at_enough": "Recall there",
    "words": "Words at the smallest K",
    "words_at_enough": "Words there",
}


def _curve_of(row: Row) -> Array:
    """Return the Ks, and the recall at each."""
    return row.result.curves["recall"].to_numpy().T[:2]


def _smallest_k(board: Results, row: Row, target: float) -> int | None:
    """A curve has only some of the large Ks, so the gap before the first that does is searched."""
    ks, recalls = _curve_of(row)
    low = 0
    high = None
    while len(reaching := np.flatnonzero(recalls.round(TIE_DECIMALS) >= target)):
        at = reaching[0]
        low = int(ks[at - 1]) if at else low
        high = int(ks[at])
        if high - low == 1:
            break
        ks = np.unique(np.linspace(low + 1, high, _CUTS_AT_ONCE).round().astype(np.int64))
        trial = [f"Recall@{k}" for k in ks], row.conventions
        recalls = np.array([*means_under(row.source, [trial], None, board.cache)[0].values()])
    return high


def _enough(row: Row) -> tuple[int, float]:
    """Return the first K after which no number of further results is worth it, and its recall."""
    ks, recalls = _curve_of(row)
    relevant = row.result.detail.relevant
    needed = relevant[relevant > 0] if row.conventions.recall != "any" else ()
    price = _LITTLE * (np.mean(1 / np.asarray(needed)) if len(needed) else 1)
    at = np.argmax(np.nan_to_num(recalls - price * ks, nan=-np.inf).round(TIE_DECIMALS))
    return int(ks[at]), float(recalls[at])


def _words(board: Results, row: Row, k: int | None) -> float:
    """Return the mean number of words in a run's top k, on its first queries, if it has texts."""
    run = row.source
    if not (isinstance(run, Run) and k and board.extras.captions.texts_of_items):
        return math.nan
    answered = int((~run.missing_queries).sum())
    count = min(answered, _MOST_QUERIES_READ, max(_MOST_TEXTS_READ // k, 1))
    (lists,) = run.lists(slice(0, count), row.conventions, k)
    returned = run.as_returned(lists.item)
    documents = run.item_ids(lists.item).to_pylist()
    ids = [chunk or doc for (chunk, _), doc in zip(returned, documents, strict=True)]
    captions = find(board.extras.captions.texts_of_items, ids)
    texts = [own or caption.text for (_, own), caption in zip(returned, captions, strict=True)]
    lengths = [len(text.split()) for text in texts if text]
    if len(lengths) <= 0.9 * len(texts):
        return math.nan
    return float(np.mean(lengths)) * len(texts) / count


def _as_sent(board: Results, progress: Progress | None) -> Results:
    """Return the results with a recall curve to its end, on which each chunk counts."""
    sources = {
        name: source.as_sent if isinstance(source, Run) else source
        for name, source in board.sources.items()
    }
    if board.settings.max_rank or sources != board.sources:
        least = {"measures": ("P@1",), "more_measures": (), "ranks": False}
        board = board.changed(sources, progress, max_rank=None, curves=("recall",), **least)
    return board.with_curves(["recall"], False, progress)


def _table(board: Results, rows: dict[str, Row], target: float) -> pd.DataFrame:
    records = []
    for name, row in rows.items():
        k = _smallest_k(board, row, target)
        enough, recall = _enough(row)
        records.append(
            {"system": name, "target": target, "k": k, "highest_recall": _curve_of(row)[1].max()}
            | {"words": _words(board, row, k), "enough": enough, "recall_at_enough": recall}
            | {"words_at_enough": _words(board, row, enough)}
        )
    table = pd.DataFrame(records).astype({"k": "Int64"})
    if table["words_at_enough"].isna().all():
        return table.drop(columns=["words", "words_at_enough"])
    return table


def _is_chunked(source: Source) -> bool:
    return isinstance(source, Run) and source.as_sent is not source


def on_chunks(board: Results) -> str:
    if not any(map(_is_chunked, board.sources.values())):
        return ""
    return "Every chunk counts here, whereas the measures and the ranks count each document once."


def advice_for(board: Results, table: pd.DataFrame, system: str) -> str:
    """Return what one system's row of the table comes to."""
    advice = table[table["system"] == system].iloc[0]
    source = board.sources[system]
    noun = "chunk" if _is_chunked(source) else "result"

    def amount(count: str, words: str) -> str:
        length = advice.get(words, math.nan)
        aside = "" if math.isnan(length) else f" (about {length:,.0f} words)"
        return pluralize(int(advice[count]), noun) + aside

    target = f"a recall of {advice['target']:g}"
    sentence = (
        f"With {amount('enough', 'words_at_enough')}, {system} has a recall of "
        f"{advice['recall_at_enough']:.4f}"
    )
    longest = (source.as_sent if isinstance(source, Run) else source).longest
    if advice["enough"] >= longest:
        sentence += ", and its lists end there."
    elif advice["enough"] > _NEAR_THE_END * longest:
        sentence += ", and its lists end too soon after that to tell what more would add."
    else:
        sentence += ", and more add little."
    if pd.isna(advice["k"]):
        most = f"{advice['highest_recall']:.4f}"
        return f"{sentence} Its lists of up to {longest:,} never give {target}: the most is {most}."
    if advice["k"] == advice["enough"]:
        return f"{sentence} That is also the fewest that reach {target}."
    return f"{sentence} To reach {target}, it needs {amount('k', 'words')}."


def _find(board: Results, focus: Focus, progress: Progress | None) -> Finding:
    target = DEPTH.number_in(focus) or 0
    if not 0 < target <= 1:
        raise InputError(f"A target recall is above 0 and at most 1, not {target:g}.")
    sent = _as_sent(board, progress)
    rows = sent.rows_in(focus.direction)
    texts = (corpus.serial for corpus in board.extras.captions.texts_of_items)
    key = _table, focus.direction, target, *texts
    table = board.cached(key, lambda: _table(sent, rows, target))
    with suppress(InputError):  # the Answers view says what is wrong with them
        table = table.join(latencies(board), "system")
    by_need = table.sort_values(["k", "highest_recall"], ascending=[True, False], kind="stable")
    label = board.leading_measure
    leader = best_rival(list(board.rows_in(focus.direction).values()), label).system
    others = [advice for _, advice in by_need.iterrows() if advice["system"] != leader]
    needs = [f"{row['system']} needs {row['k']:,}" for row in others if pd.notna(row["k"])]
    never = [row["system"] for row in others if pd.isna(row["k"])]
    detail = f"{preview_list(needs, 4)}. " if needs else ""
    if never:
        detail += f"No K gives that recall for {preview_list(never, 4)}. "
    if "median_latency" in table:
        timed = by_need.dropna(subset="median_latency")[["system", "median_latency"]].to_numpy()
        times = (f"{milliseconds(ms)} for {system}" for system, ms in timed)
        detail += f"The median latency is {preview_list(times, 4)}. "

    def figure() -> go.Figure:
        drawn = new_figure(
            "Chunks sent" if on_chunks(board) else "Results sent", "Recall", hovermode="x unified"
        )
        drawn.add_hline(target, line={"color": NEUTRAL, "dash": "dot", "width": 1})
        for name, row in rows.items():
            ks, recalls = _curve_of(row)
            line = {"color": board.styles[name].colour}
            drawn.add_scatter(
                x=ks,
                y=recalls,
                name=plot_text(name),
                mode="lines",
                line=line,
                hovertemplate="%{y:.4f}",
            )
        for system, k, recall in table[["system", "enough", "recall_at_enough"]].to_numpy():
            dot = {"color": board.styles[system].colour, "size": 10}
            drawn.add_scatter(x=[k], y=[recall], marker=dot, showlegend=False, hoverinfo="skip")
        return drawn.update_xaxes(**log_axis(max(_curve_of(row)[0].max() for row in rows.values())))

    caption = "More add little once each brings a relevant item for under 1 query in 100."
    formats = dict.fromkeys(("words", "words_at_enough"), "{:,.0f}".format)
    return Finding(
        advice_for(board, table, leader),
        [FindingTable("depth", table, caption, headings=_HEADINGS, formats=formats)],
        {"depth": figure},
        detail=f"{detail}Each dot marks where more add little. {on_chunks(board)}".strip(),
    )


def milliseconds(value: float) -> str:
    return f"{value:,.0f} ms" if value >= 10 else f"{value:.2g} ms"


DEPTH = Analysis(
    "depth",
    "How many results",
    "rankings",
    lambda board: True,
    _find,
    per=("direction",),
    number=Number("Target recall", 0.9, "From 0 to 1."),
    tab=WHAT_IF,
)
