"""How many results it takes to reach a recall."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..charts.theme import NEUTRAL, log_axis, new_figure, plot_text
from ..engine.blocks import Progress
from ..engine.rows import Row
from ..engine.sensitivity import means_under
from ..errors import InputError
from ..formatting import pluralize, preview_list
from ..results import Results
from .comparison import TIE_DECIMALS
from .definition import WHAT_IF, Analysis, Finding, FindingTable, Focus, Number

_CUTS_AT_ONCE = 32


def _smallest_k(board: Results, row: Row, target: float) -> int | None:
    """A curve has only some of the large Ks, so the gap before the first that does is searched."""
    ks, recalls = row.result.curves["recall"].to_numpy().T[:2]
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


def _find(board: Results, focus: Focus, progress: Progress | None) -> Finding:
    target = DEPTH.number_in(focus) or 0
    if not 0 < target <= 1:
        raise InputError(f"A target recall is above 0 and at most 1, not {target:g}.")
    whole = board.changed(max_rank=None) if board.settings.max_rank else board
    rows = whole.with_curves(["recall"], False, progress).rows_in(focus.direction)
    curves = {name: row.result.curves["recall"].to_numpy().T for name, row in rows.items()}
    smallest = board.cached(
        (_smallest_k, focus.direction, target),
        lambda: [_smallest_k(board, row, target) for row in rows.values()],
    )
    table = pd.DataFrame(
        {
            "system": list(curves),
            "target": target,
            "k": pd.array(smallest, "Int64"),
            "highest_recall": [curve[1].max() for curve in curves.values()],
        }
    )
    reached = table.dropna(subset="k").sort_values("k")
    never = table[table["k"].isna()]
    needs = [
        f"{system} needs {pluralize(k, 'result')}"
        for system, k in zip(reached["system"], reached["k"], strict=True)
    ]
    sentences = [f"To reach a recall of {target:g}, {needs[0]}."] if needs else []
    detail = f"{preview_list(needs[1:], 4)}." if needs[1:] else ""
    if len(never):
        most = never["highest_recall"].max()
        sentences.append(
            f"No K gives a recall of {target:g} for {preview_list(never['system'], 3)}: the most "
            f"is {most:.4f}."
        )

    def figure() -> go.Figure:
        drawn = new_figure("K (results retrieved)", "Recall@K", hovermode="x unified")
        drawn.add_hline(target, line={"color": NEUTRAL, "dash": "dot", "width": 1})
        for name, curve in curves.items():
            line = {"color": board.styles[name].colour}
            drawn.add_scatter(
                x=curve[0],
                y=curve[1],
                name=plot_text(name),
                mode="lines",
                line=line,
                hovertemplate="%{y:.4f}",
            )
        for system, k in zip(reached["system"], reached["k"], strict=True):
            dot = {"color": board.styles[system].colour, "size": 10}
            drawn.add_scatter(x=[k], y=[target], marker=dot, showlegend=False, hoverinfo="skip")
        reach = max(curve[0].max() for curve in curves.values())
        return drawn.update_xaxes(**log_axis(reach))

    headings = {"k": "Smallest K", "target": "Target recall"}
    return Finding(
        " ".join(sentences),
        [FindingTable("depth", table, headings=headings)],
        {"depth": figure},
        detail=detail,
    )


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
