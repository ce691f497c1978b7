"""Results that travel: a report, a workspace, tables, and the lines that reproduce them."""

from dataclasses import replace
from functools import partial

import streamlit as st

from metrics.analysis import registry
from metrics.inputs.workspace import write_workspace
from metrics.report.document import html_document
from metrics.report.recipe import WORKSPACE, command_for, python_for, wording
from metrics.report.report import Report
from metrics.report.view import view_of
from metrics.results import Results

from ..state.link import has_link
from ..state.page_state import PageState
from ..widgets.display import csv_button, download
from .closer_look import selected_board
from .curves import chosen_curves
from .for_a_paper import show_markup, show_paper_figure
from .pinned import show_pinned

_LONGEST_NOTE = 1200  # characters, which must fit a link and a page


def show_export(state: PageState, board: Results) -> None:
    choose = state.choices
    report = Report(board, view_of(choose, board, as_grid=board.is_grid), wording=wording)
    layout = report.pivot.layout if report.pivot else None  # with nothing left open
    _show_files(state, report)

    st.subheader("The table, for a paper or a message", anchor=False)
    percent, digits = show_markup(state, report)
    st.subheader("The figure, for a paper", anchor=False)
    show_paper_figure(state, board, layout)
    if report.cards:
        show_pinned(state, selected_board(state, board) if layout else board, report.cards)

    if not board.is_of_files:
        return
    st.subheader("Reproduce it", anchor=False)
    ways = {"bash": "Command line", "python": "Python"}
    way = choose.segments("recipe", "With", ways, label_visibility="collapsed")
    view = replace(report.view, layout=layout, percent=percent, digits=digits)
    recipe = command_for(board, view) if way == "bash" else python_for(board, view)
    st.code(recipe, way, wrap_lines=True)
    if WORKSPACE in recipe:
        st.caption("Run it in the folder to which you download the workspace.")
    else:
        st.caption("Run it in a folder that holds the files, under the names in the sidebar.")


def _show_files(state: PageState, report: Report) -> None:
    board, choose = report.board, state.choices
    curves = tuple(chosen_curves(state, report.board))
    bands = state.choices.is_on("bands")

    def document() -> str:
        # The click that asks for it may also be what ends the typing.
        with_note = report.changed(note=choose.get("note", ""))
        return html_document(replace(with_note, board=board.changed(curves=curves, bands=bands)))

    def workbook() -> bytes:
        return replace(report, board=board.changed(curves=())).as_excel()

    note = choose.get("note", "")
    st.text_area(
        "Your own paragraph, for the report",
        note,
        68,
        _LONGEST_NOTE,
        placeholder="What you recommend, and why.",
        **choose.bound("note", note),
    )
    to_read, to_open, to_use = st.columns(3, border=True)
    with to_read:
        download("Report", "rankscope-report.html", document, type="primary")
        st.caption("One HTML file that opens offline. Its first page states the decision.")
    with to_open:
        _offer_workspace(state)
    with to_use:
        with st.container(horizontal=True):
            download("Excel", "rankscope.xlsx", workbook)
            download("JSON", "rankscope.json", report.as_json)
            csv_button(board, "means", lambda: registry.first_table(board, "intervals"), "CSV")
        pictures = {"svg": "SVG", "png": "PNG"}
        state.choices.segments("picture", "A plot's camera button saves", pictures)


def _offer_workspace(state: PageState) -> None:
    if state.shown:
        st.caption("A workspace holds files, and these systems came from Python without any.")
        return
    spec = state.spec.with_roles_spelled_out()
    download("Workspace", WORKSPACE, partial(write_workspace, spec), type="secondary")
    link = " On this server, the page's address does the same." if has_link(state) else ""
    st.caption(f"The files and choices. Drop it on Rankscope to get this view back.{link}")
