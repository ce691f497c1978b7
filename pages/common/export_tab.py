"""Results that travel: a report, a workspace, tables, and the lines that reproduce them."""

from dataclasses import replace

import streamlit as st

from metrics.assembly.recipes import Recipe
from metrics.report import tables
from metrics.report.board import Board
from metrics.report.comparisons import comparable_measures
from metrics.report.findings import Findings
from metrics.report.unknowns import further_findings
from metrics.report.workbook import to_excel

from .compare_tab import contest_of
from .curves_tab import chosen_curves
from .desk import Desk
from .link import has_link
from .query_dialog import first_rank
from .widgets import controls, csv_button, download, footer

_MARKUP = {"latex": ("LaTeX", "tex"), "markdown": ("Markdown", "md")}


def show_export(desk: Desk, board: Board) -> None:
    choose = desk.choices
    compared = len(board.systems) > 1 and comparable_measures(board)
    contest = contest_of(desk, board) if compared else None
    findings = Findings(board, first_rank(desk), contest, choose.is_on("percent"))
    recipe = Recipe(desk.kind, desk.plans(), desk.scoring, board, contest)
    _show_files(desk, findings, recipe)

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


def _show_files(desk: Desk, findings: Findings, recipe: Recipe) -> None:
    board, workspace = findings.board, desk.workspace()
    request = replace(board.request, curves=tuple(chosen_curves(desk, board)))
    request = replace(request, bands=desk.choices.is_on("bands"))

    answers = desk.extras().answers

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
        link = " On this server, the page's address does the same." * has_link(desk)
        st.caption(f"The files and choices. Drop it on Rankscope to get this view back.{link}")
    with to_use:
        with st.container(horizontal=True):
            download("Excel", "rankscope.xlsx", workbook)
            download("JSON", "rankscope.json", findings.as_json)
            csv_button(board, "means", lambda: tables.intervals(board), "CSV")
        pictures = {"svg": "SVG", "png": "PNG"}
        desk.choices.segments("picture", "A plot's camera button saves", pictures)
