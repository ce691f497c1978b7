import csv
import io

import numpy as np
import pandas as pd
import pytest

from metrics import Matrix, Run
from metrics.report import curve_figures, export, tables, writers
from metrics.report.html import summary_table
from metrics.report.sheet import frame_sheet
from metrics.results import results_of
from metrics.settings import Settings

AWKWARD = ["<b>x</b>", "![a](b)", "=1+1", "50%_a&b", "%{x}"]


@pytest.fixture
def board():
    source = Run({name: [name] for name in AWKWARD}, {name: [name] for name in AWKWARD})
    return results_of(
        dict.fromkeys(AWKWARD, source), Settings(ks=(1,), curves=("precision",), ranks=True)
    )


def test_csv_is_inert_in_a_spreadsheet_and_carries_the_signature(board):
    rows = list(
        csv.DictReader(io.StringIO(export.to_csv(tables.all_per_query(board, 0), board.signature)))
    )
    assert [row["query"] for row in rows[:5]] == ["<b>x</b>", "![a](b)", "'=1+1", "50%_a&b", "%{x}"]
    assert rows[10]["system"] == "'=1+1"
    assert rows[0]["signature"] == board.signature


def test_csv_leaves_numbers_and_numeric_ids_alone():
    table = pd.DataFrame({"query": ["-5", "-x", "@a", "007"], "value": [-0.1, 1 / 3, 1, 2]})
    assert export.to_csv(table, "s").split()[1:] == [
        "-5,-0.1,s",
        "'-x,0.3333333333333333,",
        "'@a,1.0,",
        "007,2.0,",
    ]


def test_latex_and_markdown_escape_names():
    table = pd.DataFrame({"system": AWKWARD[:4], "P_5": [0.5, 0.25, 0.1, np.nan]})
    sheet = frame_sheet(table)
    name, value = sheet.rows[0]
    sheet.rows[0] = name, value._replace(best=True)
    latex, markdown = writers.to_latex(sheet), writers.to_markdown(sheet)
    assert r"\textless{}b\textgreater{}x\textless{}/b\textgreater{} & \textbf{0.5000} \\" in latex
    assert r"50\%\_a\&b & n/a \\" in latex
    assert r"system & P\_5" in latex
    assert r"| \!\[a\](b) | 0.2500 |" in markdown


def test_html_and_plots_escape_names(board):
    assert "&lt;b&gt;x&lt;/b&gt;" in summary_table(board, percent=False)
    names = [trace.name for trace in curve_figures.curve_figure(board, "precision").data]
    assert names == ["&lt;b&gt;x&lt;/b&gt;", "![a](b)", "=1+1", "50%_a&amp;b", "%&#123;x}"]


def test_a_long_curve_is_drawn_with_few_points_but_exactly():
    source = Matrix([-np.arange(50_000)], [0])
    (trace,) = curve_figures.curve_figure(
        results_of({"s": source}, Settings(curves=("precision",))), "precision"
    ).data
    assert len(trace.x) < 2100
    assert trace.x[:1000].tolist() == list(range(1, 1001))
    assert trace.x[-1] == 50_000
    assert trace.y.tolist() == (1 / trace.x).tolist()


@pytest.mark.parametrize(
    ("first_rank", "bands"),
    [
        (0, ["0", "1", "2", "3", "4", "5–9", "10–19"]),
        (1, ["1", "2", "3", "4", "5", "6–10", "11–20"]),
    ],
)
def test_the_histogram_counts_every_query_once(first_rank, bands):
    positions = [1, 1, 5, 6, 10, 11, 99]
    source = Run(
        {q: list(range(1, 21)) for q in range(7)}, {q: [p] for q, p in enumerate(positions)}
    )
    counts = tables.rank_histogram(
        results_of({"s": source}, Settings(ranks=True)).rows, first_rank
    )[0]
    assert counts.to_dict() == dict(
        zip([*bands, "not found"], [2, 0, 0, 0, 1, 2, 1, 1], strict=True)
    )


def test_the_best_rank_is_the_lowest():
    board = results_of({"good": Matrix(np.eye(2)), "bad": Matrix(-np.eye(2))}, Settings(ks=(1, 2)))
    best = [[m for m in board.measures if row in board.best[m]] for row in board.rows]
    assert best == [["Recall@1", "MedianRank", "MeanRank"], []]


def test_systems_on_different_queries_get_a_warning():
    qrels = {"q1": ["a"], "q2": ["a"]}
    board = results_of(
        {"one": Run({"q1": ["a"]}, qrels), "two": Run({"q2": ["a"]}, qrels)},
        Settings(changes=(("missing", "skip"),)),
    )
    assert "different queries" in board.notes[0]
    assert board.notes[1].startswith("one: Left out: 1 query")
