import gc
import weakref

import numpy as np
import pytest
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager

from metrics import results
from metrics.measures.curves import CURVES
from tests import samples

KINDS = ["matrix", "runs", "features"]
FIRST_SYSTEMS = {"matrix": "dinov2-small", "runs": "bm25", "features": "16-bit"}
SIM = {"sim.npy": samples.SCORES}


@pytest.mark.parametrize("kind", KINDS)
def test_an_empty_page_says_what_to_drop_and_its_example_fills_every_tab(page, kind):
    board = page(kind)
    assert board.test.file_uploader[0].label.startswith("Drop")
    assert [len(sample.value.splitlines()) for sample in board.test.code] == [3, 3]
    board.click("Try an example")
    assert board.table()[1][0] == FIRST_SYSTEMS[kind]
    assert "unused" not in board.state.inputs.roles.values()
    assert any(name.startswith("Recall@") for name in board.table()[0])
    titles = [
        plot["layout"]["yaxis"]["title"]["text"] for plot in board.choose(tab="Curves").plots()
    ]
    assert titles == ["Precision@top-R", "Recall@K"]
    assert any(c.startswith("Rank") for c in board.choose(tab="Queries").test.dataframe[0].value)
    assert board.choose(tab="Compare").table("comparison")[1][0].count("against") == 1
    assert len(board.test.tabs) == 6
    for view in ("Slices", "Scores", "Intervals", "How many results"):
        assert board.choose(tab=view).control("tab").value == view
        assert board.plots()
        assert not board.errors
    assert board.choose(tab="Export").test.code[1].value.startswith("rankscope evaluate")
    assert board.choose(tab="Conventions").table("preset")[1][0] == "as set"
    assert not board.errors


@pytest.mark.parametrize(
    ("link", "view"),
    [
        ({"tab": "Breakdown"}, "Slices"),
        ({"tab": "Breakdown", "view": "Overlap"}, "Overlap"),
        ({"tab": "Queries", "view": "Overlap"}, "Queries"),
        ({"tab": "What if", "what_if": "Threshold"}, "Threshold"),
        ({"tab": "What if"}, "Rescoring"),
        ({"tab": "Matrix"}, "Matrix"),
        ({"tab": "Conventions"}, "Conventions"),
    ],
)
def test_a_stored_link_opens_its_view(page, link, view):
    assert page("matrix", example="1", **link).control("tab").value == view


@pytest.mark.parametrize("kind", KINDS)
def test_the_start_page_opens_each_example(page, kind):
    assert page("start").click(f"{kind}.open").table()[1][0] == FIRST_SYSTEMS[kind]


def test_every_curve_is_drawn(page):
    board = (
        page("features").click("Try an example").choose(tab="Curves").set("curves", list(CURVES))
    )
    assert [len(plot["data"]) for plot in board.plots()] == [3] * len(CURVES)
    assert [len(plot["data"]) for plot in board.set("bands", True).plots()] == [6] * len(CURVES)
    board.set("bands", False)
    assert len(board.set("curves", ["precision"]).set("tie_band", True).plots()[0]["data"]) == 6


def test_matrix_choices(page):
    board = page("matrix").drop(SIM)
    assert board.figures()["Recall@1"] == "0.5000"
    assert board.set("values", "distances").figures()["Recall@1"] == "0.2500"
    assert board.set("percent", True).figures()["Recall@1"] == "25.00"
    assert board.set("measures", "mrr, RBP(p=0.5)").figures()["mrr"] == "45.83"


def test_ranks_count_from_zero_or_one_and_can_be_searched(page):
    board = page("matrix").drop(SIM).choose(tab="Queries")
    assert board.test.dataframe[0].value["Rank (0 = top)"].tolist() == samples.RANKS
    board.set("from_one", True).set("search", "2")
    assert board.test.dataframe[0].value["Rank (1 = top)"].tolist() == [4]


def test_files_and_choices_survive_a_page_switch(page):
    board = page("matrix").drop(SIM).set("ks", "2").set("image-text.ties", "worst")
    board.go("runs").go("matrix")
    assert board.figures()["Recall@2"] == "0.7500"
    assert "ties=worst" in board.signature


def test_the_five_fold_mean_stands_beside_the_whole(page):
    scores = np.eye(10) + 2 * np.eye(10, k=5) + 2 * np.eye(10, k=-5)
    board = page("matrix").drop({"sim.npy": scores}).set("beside.folds", True)
    assert [board.figures(row)["Recall@1"] for row in (1, 3)] == ["0.0000", "1.0000"]


def test_runs_say_what_was_skipped_missing_and_repeated(page):
    run = b'{"q1": ["x", "x", "a"], "q2": ["a"]}'
    board = page("runs").drop({"run.json": run})
    assert "Now add the qrels" in board.test.info[0].value
    figures = board.drop({"qrels.txt": b"q1 0 a 1\nq3 0 a 1\n"}).figures()
    assert [figures[name] for name in ("Queries", "Skipped", "Missing", "Repeats", "MRR")] == [
        "2",
        "1",
        "1",
        "1",
        "0.2500",
    ]
    assert board.test.dataframe[0].value["query"].tolist() == ["q2", "q3"]
    assert board.click("Leave out the missing queries").figures()["MRR"] == "0.5000"


@pytest.mark.parametrize(("answer", "mean"), [("left out", "1.0000"), ("count as 0", "0.3333")])
def test_a_run_that_lacks_most_queries_is_asked_about_first(page, answer, mean):
    files = {"run.json": b'{"q1": ["a"]}', "qrels.txt": b"q1 0 a 1\nq2 0 a 1\nq3 0 a 1\n"}
    board = page("runs").drop(files)
    assert "lacks 2 of the 3 judged queries" in board.errors[0]
    assert not board.test.tabs
    (button,) = (one for one in board.test.button if answer in one.label)
    assert board.click(button.key).figures()["MRR"] == mean


def test_feature_choices(page):
    files = {
        "query.csv": b"1.0,0.1\n",
        "gallery.csv": b"9.0,8.5\n1.0,0.2\n0.5,0.0\n",
        "truth.json": b"[0]",
    }
    board = page("features").drop(files).set("extras", ["MeanRank"])
    assert board.figures()["MeanRank"] == "3.000"
    assert board.set("distance", "dot").figures()["MeanRank"] == "1.000"
    assert board.set("max_rank", 2).plots()[0]["data"][0]["x"]["bdata"] == "AQI="  # the bytes 1, 2


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"empty.npy": b""}, "empty.npy is empty"),
        ({"nan.npy": [[0.5, np.nan, 0.1, 0.2]] * 4}, "nan.npy: the value at row 0, column 1"),
        ({"ragged.csv": b"0.1,0.2\n0.3\n0.4,0.5\n0.6,0.7\n"}, "ragged.csv, line 2 has 1 value"),
        ({"odd_sim.npy": np.full((2, 3), 0.5)}, "odd_sim.npy have no diagonal"),
    ],
)
def test_a_bad_file_gets_a_message_and_the_rest_stays(page, files, message):
    board = page("matrix").drop(SIM).drop(files)
    assert message in board.errors[0]
    assert board.figures()["Recall@1"] == "0.5000"


@pytest.mark.parametrize(
    ("key", "text", "message"),
    [("ks", "0", "K must be at least 1"), ("measures", "Bperf", "Did you mean Bpref")],
)
def test_a_bad_choice_gets_a_message_and_can_be_undone(page, key, text, message):
    board = page("matrix").drop(SIM).set(key, text)
    assert message in board.errors[0]
    assert board.set(key, "1" if key == "ks" else "").figures()["Recall@1"] == "0.5000"


def test_a_corrected_file_replaces_the_old_one_until_that_is_undone(page):
    shown = page("matrix").drop(SIM | {"truth.json": b"[1, 0, 3, 2]"})
    before = shown.figures()
    shown.drop({"truth.json": b"[0, 1, 2, 3]"})
    assert shown.figures()["Recall@1"] == "0.5000" != before["Recall@1"]
    assert shown.click("Undo").figures() == before


def test_two_files_of_one_name_can_both_stay_and_only_the_new_one_is_evaluated(page, monkeypatch):
    evaluated, evaluate = [], results.evaluate_job
    monkeypatch.setattr(
        results,
        "evaluate_job",
        lambda source, *rest: evaluated.append(source.name) or evaluate(source, *rest),
    )
    shown = page("matrix").drop(SIM).drop({"sim.npy": np.eye(4) * 0.5})
    assert shown.figures()["Recall@1"] == "1.0000"
    shown.click("Keep both").drop(SIM)
    assert [(shown.figures(row)["System"], shown.figures(row)["Recall@1"]) for row in (1, 3)] == [
        ("sim", "0.5000"),
        ("sim (2)", "1.0000"),
    ]
    before = len(evaluated)
    shown.drop({"other.npy": np.eye(4) * 0.25})
    assert evaluated[before:] == ["other.npy"] * 2


def test_your_files_replace_the_example(page):
    assert [row[0] for row in page("matrix").click("Try an example").drop(SIM).table()] == [
        "System",
        "sim",
        "columns → rows",
    ]


def test_a_role_and_a_column_can_be_corrected(page):
    board = page("runs").drop(
        {"qrels.txt": b"q 0 a 1\n", "run.csv": b"qid,docid,bm25\nq,a,1.5\nq,b,2.5\n"}
    )
    assert "numbers under bm25" in board.test.warning[0].value
    assert board.click("Set Score to bm25").click("Done").figures()["MRR"] == "0.5000"
    board.open("item.1.adjust", True).set("item.1.role", "Not used")
    assert "Now add a run" in board.test.info[0].value


def test_an_upload_is_released_and_removing_it_frees_its_array(page, monkeypatch):
    released, remove = [], MemoryUploadedFileManager.remove_file
    monkeypatch.setattr(
        MemoryUploadedFileManager, "remove_file", lambda *a: released.append(remove(*a))
    )
    board = page("matrix").drop(SIM)
    assert len(released) == 1
    array = weakref.ref(board.state.items[0].part.content)
    board.click("matrix.item.0.remove").run()
    assert board.test.file_uploader[0].label.startswith("Drop")
    gc.collect()  # as the server does after each run
    assert array() is None


def test_files_dropped_on_start_do_not_meet_those_of_before(page):
    board = page("matrix").drop(SIM | {"truth.txt": b"3\n2\n1\n0\n"}).set("ks", "2")
    board.go("start").drop({"other.npy": np.eye(4) / 2}).go("matrix")
    assert [item.part.name for item in board.state.items.values()] == ["other.npy"]
    assert board.figures()["Recall@1"] == "1.0000"


def test_the_examples_choices_go_with_it(page):
    board = page("matrix").click("Try an example").set("values", "distances").drop(SIM)
    assert board.figures()["Recall@1"] == "0.5000"


def test_choices_follow_a_system_that_a_namesake_renames(page):
    board = page("matrix").drop({"a.npy": np.eye(4) / 2, "b.npy": samples.SCORES})
    board.choose(baseline="b", pair="a against b", row="b, columns → rows")
    board.drop({"b.csv": b"1,0,0,0.5\n0,1,0,0\n0,0,1,0\n0,0,0,1\n"})
    assert board.state.choices == {
        "baseline": "b.npy",
        "pair": "a.npy against b.npy",
        "row": "b.npy, columns → rows",
    }
