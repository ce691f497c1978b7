"""A folder of experiments on a page: its factors, its leaderboard, and the selection."""

import mmap
import re
import shlex

import numpy as np
import pytest

from metrics import results
from metrics.inputs.naming import spelled
from metrics.inputs.workspace import write_workspace
from metrics.io.folder import Folder
from tests import studies
from tests.metrics.cli.running import document
from tests.studies import mrr


@pytest.fixture
def evaluated(monkeypatch):
    """The job of each evaluation."""
    jobs, evaluate = [], results.evaluate_job

    def counting(source, job, *more):
        jobs.append(job)
        return evaluate(source, job, *more)

    monkeypatch.setattr(results, "evaluate_job", counting)
    return jobs


@pytest.fixture
def study(page, evaluated):
    return page("runs").drop(studies.files()).set("measure", "MRR")


@pytest.fixture
def shared(tmp_path, monkeypatch):
    studies.written(tmp_path / "data")
    monkeypatch.setenv("RANKSCOPE_DATA", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path / "data")


def test_a_new_pivot_evaluates_nothing_and_only_a_selection_gets_curves(study, evaluated):
    assert len(evaluated) == 24
    assert not any(job.curves or job.ranks for job in evaluated)
    cell, seeds = study.leaderboard()["dense", "large / epoch 10"], mrr("large", "dense", 10)
    assert (cell["mean"], cell["std"]) == (f"{seeds.mean():.4f}", f"{seeds.std(ddof=1):.4f}")
    assert any("The best is dense at epoch 2" in text.value for text in study.test.markdown)

    study.set("rows", ["epoch"]).set("columns", ["method"]).set("only.seed", ["1"])
    cells = study.set("against", "epoch 1").choose(sort="dense").leaderboard()
    assert cells["epoch 2", "bm25"]["mean"] == f"{mrr(method='bm25', epoch=2, seed=1).mean():.4f}"
    assert next(iter(cells))[0] == "epoch 2"
    assert (cells["epoch 2", "dense"]["best"], cells["epoch 2", "dense"]["mark"]) == (True, "▲")
    assert len(evaluated) == 24

    study.choose(selected=spelled(cell["systems"]), tab="Selected")
    assert [row[0] for row in study.table()[1:]] == cell["systems"]
    assert [bool(job.curves) for job in evaluated[24:]] == [True] * 4  # then Success@K, of both
    assert len(study.click("Clear selection").table()[1:]) == 3


@pytest.mark.parametrize("tab", ["Curves", "Queries", "Compare", "Breakdown", "Conventions"])
def test_the_other_tabs_show_a_few_systems(study, tab):
    assert not study.choose(tab=tab).errors
    assert any("Showing 2 of 24 systems" in text.value for text in study.test.markdown)


def test_a_broken_file_is_named_and_leaves_a_gap(page):
    broken = {f"study/small/bm25_epoch1_seed{seed}.run": b"" for seed in studies.SEEDS}
    paperwork = {"study/.DS_Store": b"\0\1", "study/README.md": b""}
    board = page("runs").drop(studies.files() | broken | paperwork)
    assert all(
        name in board.test.warning[0].value.replace("` ", "").replace(" `", "") for name in broken
    )
    cells = board.leaderboard()
    assert not cells["bm25", "small / epoch 1"]["systems"]
    assert not cells["bm25", "Mean / epoch 1"]["mean"]
    assert cells["bm25", "large / epoch 1"]["mean"]


def test_a_factor_is_renamed_and_a_bad_pattern_loses_nothing(study):
    before = study.set("only.method", ["dense"]).set("rows", ["method"]).leaderboard()
    assert study.set("factor.2", "model").leaderboard() == before
    assert study.control("pattern").value == "{dataset}/{model}_epoch{epoch}_seed{seed}"
    assert "not closed" in study.set("pattern", "{dataset").errors[0]
    assert ("dense", "large") in study.leaderboard()


def test_choices_that_no_longer_apply_give_way(study):
    before = study.leaderboard()
    stale = {"rows": '["gone",[1]]', "only.seed": "{", "against": "x", "selected": "7", "sort": "y"}
    assert study.choose(**stale).leaderboard() == before


@pytest.mark.usefixtures("shared")
def test_the_link_the_workspace_and_the_command_hold_the_pivot(page):
    board = page("runs").set("pick.0", ["study/"]).click("Open files").set("measure", "MRR")
    board.set("factor.2", "model").set("columns", ["model"]).set("rows", ["epoch"])
    cells = board.set("only.dataset", ["large"]).leaderboard()
    assert page("runs", **board.test.query_params).leaderboard() == cells
    assert (
        page("runs")
        .drop({"w.zip": write_workspace(board.state.spec.with_roles_spelled_out())})
        .leaderboard()
        == cells
    )

    command = next(c.value for c in board.choose(tab="Export").test.code if c.language == "bash")
    printed = document(" ".join(shlex.split(command.replace("\\\n", ""))[1:]))["leaderboard"]
    assert {(f"epoch {c['epoch']}", c["model"]): f"{c['mean']:.4f}" for c in printed} == {
        place: cell["mean"] for place, cell in cells.items()
    }


@pytest.mark.usefixtures("shared")
def test_a_folder_of_the_shared_folder_stays_inside_it(tmp_path):
    (tmp_path / "private.txt").write_text("1")
    folder = Folder.shared()
    assert folder.folders(folder.names()) == ["study/", "study/large/", "study/small/"]
    assert len(folder.under("study/small/")) == 13
    assert [folder.under(name) for name in ("../", f"{tmp_path}/")] == [["../"], [f"{tmp_path}/"]]


def test_the_export_holds_the_sorted_pivot_and_a_figure(study):
    study.choose(sort="large / epoch 2", tab="Export", markup="markdown").set("digits", 2)
    rows = re.findall(r"^\| (bm25|dense) \| \**([\d.]+)", study.test.code[0].value, re.M)
    assert rows == [(name, f"{mrr('large', name, 1).mean():.2f}") for name in ("dense", "bm25")]
    assert not study.set("figure", True).set("figure.plot", "sweep.epoch").errors
    assert "Download PDF" in [button.label for button in study.test.get("download_button")]
    assert "ends at a number" in study.set("figure.y_to", "high").errors[0]


def test_the_grid_example_has_a_link(page):
    board = page("features").click("Try a grid")
    cells = board.leaderboard()
    assert len(cells) == 6
    assert all(len(cell["systems"]) == 3 for cell in cells.values())
    assert page("features", example="grid").leaderboard() == cells
    assert "grid" in board.test.query_params["example"]


def test_many_bundles_stay_on_disk_and_fold_to_one_line(page):
    files = {}
    for step in range(30):
        scores = np.eye(200) / 2 + 0.1
        scores[:step] = np.roll(scores[:step], 1, axis=1)  # so many queries go wrong
        files[f"sweep/step{step}.npy"] = scores
    board = page("matrix").drop(files).set("direction", "rows").set("measure", "Recall@1")
    means = [cell["mean"] for cell in board.leaderboard().values()]
    assert means == [f"{1 - step / 200:.4f}" for step in range(30)]
    assert all(isinstance(one.file.data, mmap.mmap) for one in board.state.items.values())
    assert not any('class="loaded"' in element.value for element in board.test.html)
    assert page("matrix").drop(
        {"w.zip": write_workspace(board.state.spec.with_roles_spelled_out())}
    ).leaderboard() == (board.leaderboard())


def test_a_checkpoint_that_is_taken_off_the_table_gives_way_to_the_best(study):
    best = f"{mrr('large', 'dense', 2).mean():.4f}"
    assert "large/dense_epoch2_seed0" in [row[0] for row in study.choose(tab="Selected").table()]
    study.choose(tab="Leaderboard").set("columns", ["dataset"])
    assert study.leaderboard()["dense", "large"]["mean"] == best
    assert study.control("best.epoch").value
    assert study.set("best.epoch", False).leaderboard()["dense", "large / epoch 2"]["mean"] == best


def test_typed_figures_become_rows_that_the_link_holds(study, page):
    study.test.text_area[0].set_value("name,dataset,MRR\nPaper,large,99.5")
    cell = study.click("Show as rows").leaderboard()["Paper (reported)", "large / epoch 2"]
    assert (cell["mean"], cell["best"]) == ("0.9950", True)
    assert page("runs", **study.test.query_params).leaderboard() == study.leaderboard()
    study.test.text_area[0].set_value("name,dataset,MRR")
    assert {row for row, _ in study.click("Show as rows").leaderboard()} == set(studies.METHODS)


def test_a_long_file_of_published_figures_is_edited_whole(study):
    lines = (f"A method of Müller and others {n:04},large,12.5" for n in range(500))
    text = "\n".join(["name,dataset,MRR", *lines])
    study.drop({"published-figures.csv": text.encode("cp1252")})
    assert study.test.text_area[0].value == text


def test_curves_name_the_cells_that_they_draw(study):
    cells = study.leaderboard()
    systems = [name for m in studies.METHODS for name in cells[m, "small / epoch 10"]["systems"]]
    (plot, *_) = study.choose(selected=spelled(systems), tab="Curves").plots()
    assert plot["layout"]["legend"]["title"]["text"] == "small, epoch 10, mean over seed"
