"""The summary as a screen shows it: a few of the measures, in an order that the reader picks."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..measures.names import listed, parse_measure
from ..results import Results


class TableView(NamedTuple):
    measures: Sequence[str]
    main: str  # which the headline is about, and which has bars
    is_sorted: bool = False


def optional_measures(board: Results) -> list[str]:
    """Return all but the leading measure, Recall@K or Success@K, and those asked for by name."""
    settings = board.settings
    fixed = {board.leading_measure, *listed([*settings.measures, *settings.more_measures])}
    names = {label: parse_measure(label).name for label in board.measures}
    at_each_k = "Recall" if "Recall" in names.values() else "Success"
    return [label for label, name in names.items() if label not in fixed and name != at_each_k]


def usual_extras(board: Results) -> list[str]:
    """Return the optional measures that a paper would print."""
    k = max(board.settings.ks)
    usual = ["MRR", "AP", "rSum", f"mAP@{k}", f"P@{k}"]
    if board.rows[0].source.has_labels:
        usual.append("mAP")
    return [label for label in optional_measures(board) if label in usual]


def best_first(board: Results, label: str, span: int) -> list[int]:
    """Return the rows' places.

    Each ``span`` of them is one system's directions, which stay together.
    """
    sign = parse_measure(label).sign
    starts = range(0, len(board.rows), span)

    def loss(start: int) -> float:
        total = sum(row.result.means[label] for row in board.rows[start : start + span])
        return math.inf if math.isnan(total) else -sign * total

    return [start + step for start in sorted(starts, key=loss) for step in range(span)]
