"""Results that travel: a report, a workspace, tables, and the lines that reproduce them."""

from dataclasses import replace

import streamlit as st

from metrics.inputs.recipes import Recipe
from metrics.report import tables
from metrics.report.board import Board
from metrics.report.comparisons import comparable_measures
from metrics.report.findings import Findings
from metrics.report.unknowns import further_findings
from metrics.report.workbook import to_excel

from ..state.link import has_link
from ..state.page_state import PageState
from ..widgets.display import controls, csv_button, download, footer
from .compare import contest_of
from .curves import chosen_curves
from .query_dialog import first_rank

_MARKUP = {"latex": ("LaTeX", "tex"), "markdown": ("Markdown", "md")}


def show_export(state: PageState, board: Board) -> None:
    choose = state.choices
    compared = len(board.systems) > 1 and comparable_measures(board)
    contest = contest_of(state, board) if compared else None
    findings = Findings(board, first_rank(state), contest, choose.is_on("percent"))
    recipe = Recipe(state.kind, state.plans(), state.scoring, board, contest)
    _show_files(state, findings, recipe)

    st.subheader("The table, for a paper or a message", anchor=False)
    with controls():
        titles = {form: title for form, (title, _) in _MARKUP.items()}
        form = choose.segments("markup", "Form", titles, label_visibility="collapsed")
        percent = choose.toggle("markup.percent", "Percentages", findings.percent)
        marked = contest and choose.toggle("markup.marks", "Significance marks", True)
    shown = replace(findings, percent=percent, contest=contest if marked else None)
    text = shown.as_markup(form, counts=False)
    st.code(text, form)
    with footer():
        st.caption("It needs the booktabs package." if form == "latex" else "")
        download(f"Download {titles[form]}", f"rankscope-summary.{_MARKUP[form][1]}", lambda: text)

    st.subheader("Reproduce it", anchor=False)
    ways = {"bash": "Command line", "python": "Python"}
    way = choose.segments("recipe", "With", ways, label_visibility="collapsed")
    st.code(recipe.command() if way == "bash" else recipe.python(), way, wrap_lines=True)
    st.caption("Run it in a folder that holds the files, under the names in the sidebar.")


def _show_files(state: PageState, findings: Findings, recipe: Recipe) -> None:
    board, workspace = findings.board, state.workspace()
    request = replace(board.request, curves=tuple(chosen_curves(state, board)))
    request = replace(request, bands=state.choices.is_on("bands"))

    answers = state.extras().answers

    def with_more(found: Findings) -> Findings:
        tables, notes = further_findings(
            board, answers, found.contest.baseline if found.contest else None
        )
        return replace(found, more_tables=tables, more_notes=notes)

    def report() -> str:
        from metrics.report.html_report import html_report

        plotted = with_more(replace(findings, board=Board(board.sources, request)))
        return html_report(plotted, [file for file, _ in workspace.files], recipe.command())

    def workbook() -> bytes:
        bare = replace(findings, board=Board(board.sources, replace(request, curves=())))
        whole = with_more(bare)
        sheets = whole.tables() | {"intervals": tables.intervals(board)}
        return to_excel(sheets, board.signature, whole.notes)

    to_read, to_open, to_use = st.columns(3, border=True)
    with to_read:
        download("Report", "rankscope-report.html", report, type="primary")
        st.caption("One HTML file with the tables, plots and comparisons. It opens offline.")
    with to_open:
        download("Workspace", "rankscope-workspace.zip", workspace.packed, type="secondary")
        link = " On this server, the page's address does the same." * has_link(state)
        st.caption(f"The files and choices. Drop it on Rankscope to get this view back.{link}")
    with to_use:
        with st.container(horizontal=True):
            download("Excel", "rankscope.xlsx", workbook)
            download("JSON", "rankscope.json", findings.as_json)
            csv_button(board, "means", lambda: tables.intervals(board), "CSV")
        pictures = {"svg": "SVG", "png": "PNG"}
        state.choices.segments("picture", "A plot's camera button saves", pictures)
