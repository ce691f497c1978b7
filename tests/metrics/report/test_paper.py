"""Tables and figures for a paper, on the example grid."""

import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import metrics
from metrics import InputError, Matrix, Run, Scoreboard
from metrics.analysis.layout import Layout
from metrics.examples import example_names, example_zip
from metrics.report import writers
from metrics.report.curve_figures import curve_figure
from metrics.report.document import html_document
from metrics.report.paper_figures import FigureOptions, chart_file, paper_chart
from metrics.report.report import Report, usual_comparison
from metrics.report.view import View
from metrics.results import results_of
from metrics.settings import Comparison, Settings
from tests.metrics.cli.running import run

GRID = Path(metrics.__file__).parent / "examples" / "grid"
AWKWARD = ["α≥0.5 ±→", "e\u0301ß_50%&#", "[x]*\\input{a}", "模型ą🙂", "_$a^{$", 'a\n"b"']
needs_tex = pytest.mark.skipif(
    not shutil.which("pdflatex") and os.environ.get("CI") != "true", reason="needs pdflatex"
)


def paper_figure(board, layout, options, form):
    return chart_file(paper_chart(board, layout, options), options.width, form)


@pytest.fixture(scope="module")
def grid():
    return metrics.load(GRID, measures="P@10")


def precision(method, bits, seed, depth=10):
    """From the definition, with ties in the gallery's order."""
    codes = np.load(GRID / method / f"{bits}bit_seed{seed}.npz")
    query, gallery = (
        pd.read_csv(GRID / f"{side}_labels.csv")["label"].to_numpy()
        for side in ("query", "gallery")
    )
    top = np.argsort(-(codes["query"].astype(int) @ codes["gallery"].T), kind="stable")[:, :depth]
    return np.mean(gallery[top] == query[:, None])


def over_seeds(method, bits, depth=10):
    return np.array([precision(method, bits, seed, depth) for seed in range(3)])


def assert_compiles(body, folder):
    preamble = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (folder / "paper.tex").write_text(f"{preamble}\n{body}\n\\end{{document}}\n", "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-draftmode", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, errors="replace", check=False)
    assert done.returncode == 0, re.findall(r"\n!.*\n.*", done.stdout)


def test_the_example_proposes_its_factors(save):
    board = metrics.load(save("grid.zip", example_zip("grid")), measures="P@10")
    assert board.pattern == "{method}/{bits}bit_seed{seed}"
    assert len(board.systems) == 18
    assert "LSH/64bit_seed2.npz" in example_names("grid")
    assert not any(note.is_warning for note in board.notes)


def test_the_table_has_methods_down_and_bits_across(grid):
    report = Report(grid, View(layout=Layout(baseline="LSH"), percent=True, digits=1))
    itq = 100 * over_seeds("ITQ", 16)
    mean, deviation = f"{itq.mean():.1f}", f"{itq.std(ddof=1):.1f}"
    latex, markdown = report.as_markup("latex"), report.as_markup("markdown")
    assert r"Method & 16 bits & 32 bits & 64 bits \\" in latex
    assert rf"ITQ & \textbf{{{mean}}}{{\scriptsize\,$\pm$\,{deviation}}}\rlap{{$^\up" in latex
    assert f"| ITQ | **{mean}** ± {deviation}▲ |" in markdown
    assert "sample is the seeds" in markdown


@pytest.fixture
def two_ways():
    # Recall@1 of "b": both images find their text, but the second text finds the first image.
    systems = {"a": Matrix(np.eye(2)), "b": Matrix([[3, 2], [0, 1]])}
    measures = ("Recall@1", "Recall@5", "rSum")
    return results_of(
        systems, Settings(measures=measures, direction="both", sides=("image", "text"))
    )


@pytest.mark.parametrize("is_grid", [False, True])
def test_image_and_text_share_a_row_and_one_rsum(two_ways, is_grid):
    layout = Layout(measures=tuple(two_ways.measures)) if is_grid else None
    report = Report(two_ways, View(percent=True, digits=0, layout=layout))
    assert report.summary_markup("latex").splitlines()[2:8] == [
        r" & \multicolumn{2}{c}{Image$\rightarrow$Text} & "
        r"\multicolumn{2}{c}{Text$\rightarrow$Image} &  \\",
        r"\cmidrule(lr){2-3} \cmidrule(lr){4-5}",
        r"System & Recall@1 & Recall@5 & Recall@1 & Recall@5 & rSum \\",
        r"\midrule",
        r"a & 100 & 100 & \textbf{100} & 100 & \textbf{600} \\",
        r"b & 100 & 100 & 50 & 100 & 550 \\",
    ]
    assert report.summary_markup("markdown").startswith("|  | Image→Text |  | Text→Image |  |  |")


def test_a_baseline_leaves_marks_and_all_pairs_a_short_table(two_ways):
    assert Report(two_ways, View(Comparison("a"))).as_markup("latex").count("toprule") == 1
    pairs = Report(two_ways, View(Comparison(None))).as_markup("markdown")
    assert "| System | Baseline | Measure | Before | Now | Change | Queries | p |" in pairs


@pytest.fixture
def awkward():
    return Scoreboard(dict.fromkeys(AWKWARD, Run({"q": ["a", "b"]}, {"q": ["b"]})), "MRR")


@needs_tex
def test_tables_and_every_sign_compile(grid, two_ways, awkward, tmp_path):
    reports = [
        Report(grid, View(layout=Layout(baseline="LSH"))),
        Report(grid, View(layout=Layout(("method", "seed"), ("bits",), ("P@10", "AP")))),
        Report(two_ways, View(Comparison(None))),
        Report(awkward, View(Comparison(AWKWARD[3]))),
    ]
    signs = [writers.latex_text(f"a{chr(code)}b") for code in range(0x2C00)]
    known = "\n\n".join(text for text in signs if "U+" not in text)
    assert_compiles("\n\n".join([*(r.as_markup("latex") for r in reports), known]), tmp_path)


def test_signs_are_spelled_for_latex_or_named(awkward):
    latex = Report(awkward).summary_markup("latex")
    assert r"{\ensuremath{\alpha}}{\ensuremath{\geq}}0.5" in latex
    assert r"{\'e}{\ss}\_50\%\&\#" in latex
    assert "{[U+6A21]}" in latex
    assert "% pdflatex has no 模, 型" in latex


def test_a_grids_curves_are_means_over_seeds_in_a_panel_for_each_length(grid):
    chart = paper_chart(grid, None, FigureOptions())
    assert list(chart.panels) == ["16 bits", "32 bits", "64 bits"]
    assert chart.y_title == "Precision@top-R"
    for (at, method), bits in product(enumerate(("ITQ", "LSH")), (16, 64)):
        line = chart.panels[f"{bits} bits"][at]
        assert (line.name, line.x[99]) == (method, 100)
        assert line.y[99] == approx(over_seeds(method, bits, 100).mean())
    figure = curve_figure(grid.with_curves(["precision"]), "precision")
    assert [trace.y.tolist() for trace in figure.data] == [one.y.tolist() for one in chart.lines]
    assert [trace.name for trace in figure.data if trace.showlegend] == ["ITQ", "LSH"]


def test_other_panels_keep_every_factor_of_the_leaderboard_apart(grid):
    chart = paper_chart(grid, None, FigureOptions(panels=("method",)))
    assert (list(chart.panels), chart.names) == (["ITQ", "LSH"], ["16 bits", "32 bits", "64 bits"])
    assert len(paper_chart(grid, None, FigureOptions(panels=())).panels[""]) == 6


def test_a_mean_curve_weighs_datasets_equally_and_a_gap_has_none(save):
    for dataset in ("x", "y"):
        save(f"study/{dataset}/qrels.json", {"q": [dataset]})
    firsts = {"x/a_seed0": "x", "x/a_seed1": "x", "y/a_seed0": "other", "x/b_seed0": "x"}
    for name, first in firsts.items():
        save(f"study/{name}.json", {"q": [first]})
    chart = paper_chart(metrics.load("study"), Layout(("method",), ()), FigureOptions("precision"))
    assert [(line.name, line.y[0]) for line in chart.lines] == [("a", 0.5)]
    assert any("b lacks y" in note for note in chart.notes)


def test_a_sweep_has_the_deviation_over_seeds(grid):
    itq, _ = paper_chart(grid, None, FigureOptions("sweep")).lines
    assert itq.x.tolist() == [16, 32, 64]
    assert (itq.y[1], itq.errors[1]) == approx(
        (over_seeds("ITQ", 32).mean(), over_seeds("ITQ", 32).std(ddof=1))
    )


@pytest.mark.parametrize(("width", "points"), [("one", 237.6), ("two", 496.8)])
def test_a_pdf_has_the_width_of_its_columns_and_holds_its_fonts(grid, width, points):
    pdf = paper_figure(grid, None, FigureOptions(width=width), "pdf")
    assert float(re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", pdf)[1]) == approx(points)
    assert b"/FontFile2" in pdf
    assert b"/Type3" not in pdf
    assert b"/Subtype /Image" not in pdf


@pytest.mark.filterwarnings("error")
def test_names_stay_text_and_threads_draw_alike(awkward):
    chart = paper_chart(awkward, None, FigureOptions())
    assert "模, 型" in chart.notes[0]
    with ThreadPoolExecutor(2) as pool:
        one, two = pool.map(lambda _: paper_figure(awkward, None, FigureOptions(), "svg"), "ab")
    assert one == two
    assert b"<!-- _$a^{$ -->" in one


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"y_limits": (1, 0)}, "must start below its end"),
        ({"log": True, "x_limits": (0, 9)}, "log axis cannot show 0"),
        ({"panels": ("model",)}, 'no factor "model"'),
        ({"plot": "sweep", "by": "method"}, 'no "method" to sweep by'),
        ({"width": "three"}, "one or two"),
    ],
)
def test_a_figure_that_cannot_be_says_why(grid, options, message):
    with pytest.raises(InputError, match=message):
        paper_figure(grid, None, FigureOptions(**options), "pdf")


def test_the_report_and_the_workbook_open_on_the_leaderboard(grid):
    report = Report(grid, View(usual_comparison(grid), Layout()))
    tables = re.findall(r'<table aria-label="(.*?)"', html_document(report))
    assert tables[:3] == ["leaderboard", "comparison", "slices"]
    sheets = pd.read_excel(BytesIO(report.as_excel()), sheet_name=None)
    assert next(iter(sheets)) == "leaderboard"
    itq, lsh = over_seeds("ITQ", 32), over_seeds("LSH", 32)
    first = sheets["leaderboard"].iloc[0]
    assert (first["32 bits"], first["± 32 bits"]) == approx((itq.mean(), itq.std(ddof=1)))
    against = sheets["against the baseline"].set_index("bits")
    assert against.at[32, "difference"] == approx(lsh.mean() - itq.mean())
    slices = sheets["slices"].query("method == 'ITQ' and bits == 32")
    assert np.average(slices["mean"], weights=slices["queries"]) == approx(itq.mean())


def test_one_command_gives_the_table_and_the_figure(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(GRID, "grid")
    outcome = run("evaluate grid -m P@10 --digits 3 --format latex --curve pr --figure f.pdf")
    assert f"{over_seeds('LSH', 64).mean():.3f}{{" in outcome.stdout
    assert outcome.stdout.count("toprule") == 1
    assert Path("f.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("more", "status", "message"),
    [
        ("--figure f.eps", 2, 'not "eps"'),
        ("--figure f.pdf --x-limits 1,nan", 2, "takes two numbers"),
        ("--figure f.pdf --curve pr --curve recall", 2, "holds one plot"),
        ("--figure f.pdf --sweep bits", 2, "differ in a number"),
        ("--figure scores.npy", 2, "one of the inputs"),
        ("--panels direction", 0, "Not used: --panels"),
    ],
)
def test_the_command_names_what_it_cannot_use(more, status, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("scores.npy", np.eye(3))
    outcome = run(f"matrix scores.npy {more}")
    assert (outcome.exit_code, message in outcome.stderr) == (status, True)
