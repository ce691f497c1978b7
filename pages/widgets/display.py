"""Small pieces that several tabs use."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from html import escape
from pathlib import Path
from typing import Any, Literal

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from metrics import InputError
from metrics.engine.rows import Row
from metrics.formatting import printable
from metrics.inputs.naming import names_in, spelled
from metrics.report import export
from metrics.report.sheet import heading_of
from metrics.report.view import measure_of, row_of
from metrics.results import Results

from ..state.choices import Choices, sent
from ..state.page_state import PageState
from .messages import show_error

Height = int | Literal["stretch"]


def download(label: str, name: str, content: Callable[[], str | bytes], **options: Any) -> None:
    """The content is made only when the button is pressed."""
    usual: dict[str, Any] = {"type": "tertiary", "icon": ":material/download:"}
    st.download_button(
        label, content, name, key=f"download.{name}", on_click="ignore", **usual | options
    )


def csv_button(
    board: Results, name: str, table: Callable[[], pd.DataFrame], label: str = "Download CSV"
) -> None:
    download(label, f"rankscope-{name}.csv", lambda: export.to_csv(table(), board.signature))


def show_figure(
    state: PageState, figure: go.Figure, name: str, alt: str, height: Height = 350, **options: Any
) -> None:
    form = state.choices.one_of("picture", ["svg", "png"])
    saved = {"format": form, "filename": f"rankscope-{name}", "scale": 3 if form == "png" else 1}
    config = {
        "displaylogo": False,
        "modeBarButtonsToRemove": ["select2d", "lasso2d"],
        "toImageButtonOptions": saved,
    }
    height = figure.layout.height or height  # rows of panels need more
    st.plotly_chart(figure, height=height, config=config, alt=alt, **options)


def show_table(
    table: pd.DataFrame,
    alt: str,
    columns: Mapping[str, Any] | None = None,
    headings: Mapping[str, str] | None = None,
    **options: Any,
) -> None:
    """Show it with plain headings and four decimals, unless ``columns`` says otherwise."""
    config = {}
    for name, kind in table.dtypes.items():
        heading = (headings or {}).get(str(name), heading_of(name))
        config[str(name)] = st.column_config.Column(heading)
        if kind.kind in "iuf":
            digits = "%.4f" if kind.kind == "f" else "localized"
            config[str(name)] = st.column_config.NumberColumn(heading, format=digits)
    if "picture" in table:
        config["picture"] = st.column_config.ImageColumn("", width=60)
        options["row_height"] = 44
    config |= columns or {}
    st.dataframe(table, hide_index=True, column_config=config, placeholder="–", alt=alt, **options)


def show_tabs(
    choose: Choices, views: Mapping[str, Callable[..., None]], *arguments: Any, chosen: str = ""
) -> None:
    """Only the open tab's view is called, with the ``arguments``. Bad input ends in a message."""
    chosen = chosen or choose.one_of("tab", list(views))
    bound = sent(chosen, choose.bindings.bind("tabs", chosen, lambda tab: choose.update(tab=tab)))
    for tab, show in zip(st.tabs(list(views), **bound), views.values(), strict=True):
        if tab.open:
            with tab:
                try:
                    show(*arguments)
                except InputError as error:
                    show_error(error)


def small_print(text: str, is_warning: bool = False) -> None:
    """Show a caption full of a user's words and of signs, which Markdown would set as code."""
    kind = "small-print caution" if is_warning else "small-print"
    st.html(f'<div class="{kind}">{escape(printable(text))}</div>')


def controls() -> Any:
    return st.container(horizontal=True, vertical_alignment="bottom")


def footer() -> Any:
    return st.container(horizontal=True, vertical_alignment="center", wrap=False)


def choose_row(state: PageState, board: Results) -> Row:
    """The direction has a picker of its own, so that no long name can cut it off."""
    choose = state.choices
    row = row_of(choose, board)
    systems = {board.label(other): name for name, other in board.rows_in(row.direction).items()}
    if len(systems) > 1:
        choose.select("row", "System", systems, board.label(row), width=230)
    twins = {other.direction: other for other in board.main_rows if other.system == row.system}
    if len(twins) > 1:
        choices = {
            direction: {"row": board.label(twin), "toward": direction}
            for direction, twin in twins.items()
        }
        arrows = {direction: twin.arrow for direction, twin in twins.items()}
        bound = choose.bindings.bind(
            "row.toward",
            row.direction,
            lambda new: choose.update(choices[new]),
            [*systems, *arrows.values()],
        )
        at = list(arrows).index(row.direction)
        st.selectbox("Direction", list(arrows), at, arrows.__getitem__, width=170, **bound)
    return row


def choose_direction(state: PageState, board: Results) -> str:
    arrows = {row.direction: row.arrow for row in board.rows}
    if len(arrows) == 1:
        return board.directions[0]
    return state.choices.select("toward", "Direction", arrows, width=190)


def choose_names(state: PageState, name: str, label: str, names: Sequence[str], none: str) -> None:
    """Let the user pick any number of their own names.

    ``none`` says what it means to choose none.
    """
    chosen = list(names_in(state.choices, name, names))
    bound = state.choices.bound(name, chosen, spelled, names)
    st.multiselect(label, names, chosen, placeholder=none, **bound)


def choose_measure(
    state: PageState, board: Results, among: Sequence[str] | None = None, width: int = 160
) -> str:
    measures = board.paired_measures if among is None else among
    chosen = measure_of(state.choices, board, measures)
    return state.choices.select("measure", "Measure", measures, chosen, width=width)


@cache
def _source(name: str) -> str:
    return Path(__file__).with_name(f"{name}.js").read_text("utf-8")


def mount(name: str, **arguments: Any) -> None:
    # Declared on each use, since a declaration lasts only as long as the runtime that took it.
    st.components.v2.component(name, js=_source(name), isolate_styles=False)(**arguments)
