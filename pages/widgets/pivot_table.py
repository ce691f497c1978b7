"""A pivot as a table with grouped headings, whose headings sort and whose cells are picked."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import streamlit as st

from metrics.analysis.pivot import Pivot
from metrics.formatting import preview_list
from metrics.report.sheet import MARKS, heading_of
from metrics.report.view import column_titles

from ..state import selection
from ..state.page_state import PageState
from .display import mount


def show_pivot(state: PageState, pivot: Pivot, selected: Sequence[str]) -> None:
    choose = state.choices
    key = state.key("leaderboard")

    def sort() -> None:
        if (column := st.session_state[key].get("sort")) and choose.pop("sort", None) != column:
            choose["sort"] = str(column)

    def pick() -> None:
        if picked := st.session_state[key].get("pick"):
            selection.pick(choose, selected, **picked)

    table = {
        "corner": [heading_of(name) for name in (*pivot.layout.rows, *pivot.hidden_picks)],
        "head": _head(pivot),
        "body": _body(pivot, set(selected), choose.is_on("percent")),
        "sorted": choose.get("sort"),
        "marked": bool(pivot.test),
    }
    mount("pivot_table", key=key, data=table, on_sort_change=sort, on_pick_change=pick)


def _spans(headings: list[list[str]], level: int) -> dict[int, dict[str, Any]]:
    """Neighbours with the same headings up to this level share one. Each by where it starts."""
    runs = groupby(range(len(headings)), lambda at: headings[at][: level + 1])
    places = [list(run) for _, run in runs]
    return {run[0]: {"text": headings[run[0]][level], "span": len(run)} for run in places}


def _head(pivot: Pivot) -> list[list[dict[str, Any]]]:
    headings = pivot.headings(True)
    groups = [list(_spans(headings, level).values()) for level in range(len(headings[0]) - 1)]
    titles = zip(headings, column_titles(pivot), strict=True)
    return [
        *groups,
        [{"text": titles_down[-1], "span": 1, "column": title} for titles_down, title in titles],
    ]


def _body(pivot: Pivot, selected: set[str], percent: bool) -> list[dict[str, Any]]:
    headings = pivot.headings(False)
    levels = [_spans(headings, level) for level in range(len(headings[0]))]

    def cell_at(place: Any) -> dict[str, Any]:
        if (cell := pivot.cells.get(place)) is None:
            return {"systems": [], "tip": "No file gives this."}
        mean, std = cell.figures(percent)
        if not cell.rows:
            return {"systems": [], "mean": mean, "best": cell.best, "tip": "As published."}
        why = "" if mean else "No value, or none on some dataset. "
        return {
            "mean": mean,
            "std": std,
            "best": cell.best,
            "outcome": cell.outcome,
            "mark": MARKS.get(cell.outcome, ""),
            "systems": cell.systems,
            "direction": cell.rows[0].direction,
            "selected": selected.issuperset(cell.systems),
            "tip": why + preview_list(cell.systems),
        }

    return [
        {
            "headings": [level[at] for level in levels if at in level],
            "picks": pivot.picks_of(row),
            "starts": len(levels) > 1 and at in levels[0],
            "baseline": title == pivot.layout.baseline,
            "cells": [cell_at((row, column)) for column in pivot.column_keys],
        }
        for at, (row, title) in enumerate(zip(pivot.row_keys, pivot.row_titles, strict=True))
    ]
