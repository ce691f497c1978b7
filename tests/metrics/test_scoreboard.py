import numpy as np
import pytest
from pytest import approx

import metrics
from metrics import Features, InputError, Matrix, Run, Scoreboard
from metrics.analysis.registry import ANALYSES

QRELS = {"q1": ["a"], "q2": ["b"]}
OLD, NEW = {"q1": ["x", "a"], "q2": ["x", "y", "z", "b"]}, {"q1": ["a"], "q2": ["x", "b"]}


@pytest.fixture
def board():
    return Scoreboard({"old": Run(OLD, QRELS), "<i>new": Run(NEW, QRELS)}, ["MRR", "Recall@1"])


def test_the_table_has_a_row_for_each_system(board):
    assert board.table().values.tolist() == [["old", 0.375, 0], ["<i>new", 0.75, 0.5]]
    assert list(board.table()) == ["system", "MRR", "Recall@1"]


def test_both_directions_are_rows_and_name_the_flat_keys():
    scores = [[0.9, 0.1], [0.8, 0.2]]
    both = Scoreboard({"clip": Matrix(scores)}, "Recall@1", direction="both")
    assert both.flat() == {"clip/rows/Recall@1": 0.5, "clip/columns/Recall@1": 1}
    own = Scoreboard({"clip": Matrix(scores, direction="columns")}, "Recall@1")
    assert own.table().values.tolist() == [["clip", "columns", 1]]


def test_cuts_presets_and_conventions_are_taken():
    systems = {"run": Run({"q": ["a", "b"]}, {"q": {"a": 1, "b": 3}})}
    assert Scoreboard(systems, ks=2).measures == ["Recall@2", "MRR", "nDCG@2"]
    for keywords in ({"preset": "trec_eval"}, {"gain": "linear"}):
        assert Scoreboard(systems, "nDCG", **keywords).flat() == {
            "run/nDCG": approx(0.7967, abs=5e-5)
        }


def test_a_comparison_prints_its_p_value(board):
    table = board.compare(baseline="old", measures="MRR")
    # The differences are 1/2 and 1/4, so t = 3 with one degree of freedom.
    assert table["p_value"].tolist() == approx([1 - 2 * np.arctan(3) / np.pi])
    assert "0.2048" in repr(table)
    assert "0.2048" in table._repr_html_()
    assert "<i>" not in table._repr_html_()


def test_a_board_prints_itself(board):
    assert repr(board).splitlines()[4].split() == ["old", "2", "0", "0.3750", "0.0000"]
    assert "<b>0.7500</b>" in board._repr_html_()
    assert "&lt;i&gt;new" in board._repr_html_()


def test_a_curve_and_an_analysis_are_plotted(board):
    assert board.plot("recall").data[0].y.tolist() == [0, 0.5, 0.5, 1]
    assert list(board.plot("intervals").data[1].y) == [0.75]


def test_every_analysis_gives_a_table_or_says_what_it_needs(board):
    codes = Features([[1, 1], [1, -1]], [[1, 1], [1, -1], [-1, 1]], [0, 1], [0, 0, 1])
    refused = []
    for one in (board, Scoreboard({"codes": codes})):
        for name in ANALYSES:
            try:
                assert len(one.table(name))
            except InputError as error:
                refused.append((name, f"{name} needs" in str(error)))
    assert [name for name, says_why in refused if not says_why] == ["weights"]  # too few queries
    assert {"hubs", "fusion", "answers"} <= dict(refused).keys()
    assert "slices" not in dict(refused)


def test_the_report_of_objects_holds_the_verdict(board, tmp_path):
    body = board.report(tmp_path / "r.html").read_text("utf-8").partition("<body>")[2]
    assert "+0.3750 MRR" in body
    assert "<i>" not in body


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda board: Scoreboard([Run(OLD, QRELS)]), "by name"),
        (lambda board: Scoreboard({"run": OLD}), "not a dict"),
        (lambda board: Scoreboard(board.sources, direction="up"), "direction must be"),
        (lambda board: Scoreboard(board.sources, gian="linear"), "Did you mean gain"),
        (lambda board: board.plot("presicion"), "no plot"),
        (lambda board: board.plot("recall", system="old"), "takes no system"),
        (lambda board: board.table("overlap", measure="MRR"), "takes no measure"),
        (lambda board: metrics.load(np.eye(2)), "load takes paths"),
        (lambda board: metrics.load(), "at least one file"),
    ],
)
def test_a_wrong_call_says_why(board, call, message):
    with pytest.raises(InputError, match=message):
        call(board)


def test_load_takes_a_folder_and_corrections(save):
    save("study/qrels.json", QRELS)
    save("study/new.json", NEW)
    assert metrics.load("study", measures="MRR").flat() == {"new/MRR": 0.75}
    save("sim.npy", np.array([[0.9, 0.1], [0.8, 0.2]]))
    turned = metrics.load(metrics.read("sim.npy", transpose=True), ks=1, direction="rows")
    assert turned.flat()["sim/Recall@1"] == 1
    with pytest.raises(InputError, match="distance applies to features"):
        metrics.load("study", distance="cosine")
    with pytest.raises(InputError, match="one of the inputs"):
        turned.report("sim.npy")
