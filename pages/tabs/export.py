"""Results that travel: a report, a workspace, tables, and the lines that reproduce them."""

from dataclasses import replace
from functools import partial

import streamlit as st

from metrics.analysis import registry
from metrics.formatting import shortened
from metrics.inputs.workspace import write_workspace
from metrics.report.decision import DECIDED
from metrics.report.document import html_document
from metrics.report.recipe import WORKSPACE, command_for, python_for, wording
from metrics.report.report import Report
from metrics.report.view import view_of
from metrics.results import Results

from ..state.link import has_link
from ..state.page_state import PageState
from ..widgets.display import csv_button, download, small_print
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
    board = report.board
    curves = tuple(chosen_curves(state, report.board))
    bands = state.choices.is_on("bands")

    def document() -> str:
        return html_document(replace(report, board=board.changed(curves=curves, bands=bands)))

    def workbook() -> bytes:
        return replace(report, board=board.changed(curves=())).as_excel()

    to_read, to_open, to_use = st.columns(3, border=True)
    with to_read:
        download("Report", "rankscope-report.html", document, type="primary")
        st.caption("One HTML file that opens offline. Its first page states the decision.")
        if not report.pivot and len(board.systems) > 1:
            titles = {"": "The leader"} | {name: name for name in board.systems}
            state.choices.select(DECIDED, "That page is about", titles)
        _offer_a_note(state)
    with to_open:
        _offer_workspace(state)
    with to_use:
        with st.container(horizontal=True):
            download("Excel", "rankscope.xlsx", workbook)
            download("JSON", "rankscope.json", report.as_json)
            csv_button(board, "means", lambda: registry.first_table(board, "intervals"), "CSV")
        pictures = {"svg": "SVG", "png": "PNG"}
        state.choices.segments("picture", "A plot's camera button saves", pictures)


def _offer_a_note(state: PageState) -> None:
    """In a form, since a click on Report would start the download before the text arrives."""
    note = state.choices.get("note", "")
    key = state.key("note", note)

    def store() -> None:
        state.choices["note"] = st.session_state[key].strip()

    title = "Change your paragraph" if note else "Add your own paragraph"
    popover = st.popover(title, type="tertiary", icon=":material/edit:")
    with popover, st.form(state.key("note"), border=False, width=520):
        hint = "What you recommend, and why."
        st.text_area("Your paragraph", note, 150, _LONGEST_NOTE, key, placeholder=hint)
        st.form_submit_button("Put it in the report", on_click=store, type="primary")
    if note:
        small_print(f"“{shortened(' '.join(note.split()), 120)}”")


def _offer_workspace(state: PageState) -> None:
    if state.shown:
        st.caption("A workspace holds files, and these systems came from Python without any.")
        return
    spec = state.spec.with_roles_spelled_out()
    download("Workspace", WORKSPACE, partial(write_workspace, spec), type="secondary")
    link = " On this server, the page's address does the same." if has_link(state) else ""
    st.caption(f"The files and choices. Drop it on Rankscope to get this view back.{link}")
