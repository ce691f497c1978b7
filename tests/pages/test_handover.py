"""What ``Scoreboard.show`` and ``rankscope open`` hand over gives the same table on a page."""

import shutil

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import metrics
from metrics import Features, InputError, Matrix, RankedIds, Run, Scoreboard
from metrics.cli import opening
from metrics.cli.main import main
from metrics.examples import EXAMPLES
from metrics.inputs.workspace import write_workspace
from metrics.results import results_of
from metrics.serving import handover, launch
from tests.pages.conftest import Dashboard

RANDOM = np.random.default_rng(0)
SCORES, OTHER = RANDOM.random((2, 10, 20))
QUERY, GALLERY = RANDOM.normal(size=(10, 8)), RANDOM.normal(size=(20, 8))
CLASSES = np.arange(10) % 3, np.arange(20) % 3
HOT = RANDOM.random((10, 4)) < 0.4, RANDOM.random((20, 4)) < 0.4
IDS = {"query_ids": [str(9 - n) for n in range(10)], "gallery_ids": [*range(19, -1, -1)]}
TOP = np.argsort(-SCORES)[:, :5]
QRELS = {"q1": {"a": 2, "b": 1, "z": -1}, "q2": {"c": 1}, "q3": {"a": 1}, "q4": {"a": 1}, "q5": {}}


class Tensor:
    def __init__(self, values):
        self.numpy, self.shape = lambda: values, values.shape
        self.detach = self.cpu = lambda: self


BOARDS = {
    "captions": lambda: Scoreboard({"a/b": Matrix(SCORES), "図": Matrix(OTHER)}, direction="both"),
    "tensors": lambda: Scoreboard(
        {"t": Matrix([Tensor(SCORES[:4]), Tensor(SCORES[4:])], Tensor(np.arange(10)))}, ["MRR"]
    ),
    "columns": lambda: Scoreboard({"m": Matrix(SCORES, None, "columns", True, reverse=OTHER.T)}),
    "folds": lambda: Scoreboard({"m": Matrix(SCORES)}, ["R@1", "RBP(p=0.9)"], folds=2),
    "ids": lambda: Scoreboard(
        {"m": Matrix(SCORES.round(1), {"9": {"3": 2, "gone": 1}, "2": {"0": 1}}, **IDS)},
        ["nDCG", "AP"],
        preset="trec_eval",
    ),
    "telling names": lambda: Scoreboard({"dist": Matrix(SCORES), "t2i text": Matrix(OTHER)}),
    "factors": lambda: Scoreboard(
        {f"itq_{n}bit": Features(QUERY[:, :n], GALLERY[:, :n]) for n in (4, 8)}
    ),
    "frame": lambda: Scoreboard({"m": Matrix(pd.DataFrame(SCORES[:2, :2], [*"ab"], [*"ba"]))}),
    "two truths": lambda: Scoreboard({"x": Matrix(SCORES), "y": Matrix(SCORES, [3] * 10)}),
    "classes": lambda: Scoreboard(
        {name: Features(q, GALLERY, *CLASSES) for name, q in (("z", QUERY), ("a", -QUERY))},
        ks=3,
        average="classes",
    ),
    "codes": lambda: Scoreboard({"h": Features(QUERY > 0, GALLERY > 0, *HOT)}, ties="expected"),
    "label lists": lambda: Scoreboard(
        {"f": Features(QUERY[:3], GALLERY[:3], [["a", "b"], [], ["c"]], [["b"], ["c"], ["a"]])}
    ),
    "numbered label lists": lambda: Scoreboard(
        {"f": Features(QUERY[:2], GALLERY[:3], [[0, 1], [2, 1]], [[1, 3], [2, 0], [3, 4]])}
    ),
    "two distances": lambda: Scoreboard(
        {name: Features(QUERY, GALLERY, distance=name) for name in ("dot", "euclidean")}
    ),
    "one set": lambda: Scoreboard({"f": Features(GALLERY, None, CLASSES[1], distance="dot")}),
    "cameras": lambda: Scoreboard(
        {
            "f": Features(
                QUERY, GALLERY, *CLASSES, query_cameras=[0, 1] * 5, gallery_cameras=[1, 0] * 10
            )
        }
    ),
    "index": lambda: Scoreboard(
        {"exact": Features(QUERY, GALLERY, *CLASSES), "index": RankedIds(TOP, *CLASSES)}, ["P@5"]
    ),
    "some with ids": lambda: Scoreboard({"a": Matrix(SCORES), "b": Matrix(SCORES, **IDS)}),
    "results by number": lambda: Scoreboard(
        {"r": Run({n: [n % 3, 7, 8] for n in range(9)}, {n: [7] for n in range(9)})}
    ),
    "padded": lambda: Scoreboard({"r": RankedIds([[2, 2, 0], [1, -1, -1]], truth=[0, 5])}),
    "runs": lambda: Scoreboard(
        {
            "lists": Run({"q1": ["b", "b", "a"], "q2": ["x", "c"], "q3": [], "q9": ["a"]}, QRELS),
            "scores": Run({"q1": {"x": 1.0, "a": 1 + 1e-12, "b": np.inf}, "q2": {"c": 0}}, QRELS),
        },
        ["nDCG@3", "MRR"],
        missing="zero",
        precision="single",
        level=1.5,
    ),
}


@pytest.fixture
def folder(monkeypatch):
    folder = launch.new_folder()
    monkeypatch.setenv(launch.VARIABLE, str(folder))
    yield folder
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def examples(pytestconfig):
    return pytestconfig.rootpath / "metrics/examples"


def hand_over(folder, board):
    return handover.hand_over(folder, board.sources, board.settings, board.inputs)


def assert_shown(board):
    """A new session at the root address has this board. Returns what its page holds."""
    page = Dashboard(None)
    assert not page.test.exception
    assert not page.errors
    (state,) = (
        state
        for kind in EXAMPLES
        if f"{kind}.state" in page.test.session_state
        and not (state := page.test.session_state[f"{kind}.state"]).is_empty
    )
    shown = Scoreboard._of(results_of(state.sources()[0], state.settings, state.inputs))
    pd.testing.assert_frame_equal(shown.table(), board.table(), check_exact=True)
    assert f"`{board.signature}`" in [caption.value for caption in page.test.caption]
    return state


@pytest.mark.parametrize("name", BOARDS)
def test_sources_in_memory(folder, name):
    board = BOARDS[name]()
    hand_over(folder, board)
    assert_shown(board)


@pytest.mark.parametrize("kind", EXAMPLES)
def test_loaded_files_are_named_and_not_copied(folder, examples, kind):
    board = metrics.load(examples / kind, examples / "pictures.zip", measures=["P@3"], ties="worst")
    key = hand_over(folder, board)
    assert [path.name for path in (folder / key).iterdir()] == ["handover.json"]
    assert len(assert_shown(board).items) == len(board.inputs.given)


def test_a_pattern_names_the_same_factors(folder, examples):
    board = metrics.load(examples / "features", pattern="query_{length}-bit")
    hand_over(folder, board)
    assert assert_shown(board).settings.pattern == "query_{length}-bit"


def test_a_file_that_was_rewritten_is_shown_as_it_was_loaded(folder, tmp_path):
    np.save(tmp_path / "sim.npy", SCORES)
    board = metrics.load(tmp_path / "sim.npy")
    np.save(tmp_path / "sim.npy", np.eye(3))
    hand_over(folder, board)
    assert_shown(board)


def random_board(seed):
    """Of any kind, with the things that files do not carry well: junk, order and variants."""
    random = np.random.default_rng(seed)

    def pick(*options):
        return options[random.integers(len(options))]

    def lists(length):
        return np.array([random.permutation(20)[:length] for _ in range(10)])

    junk = [{"ok": [n], "junk": [n + 1, n + 2]} for n in range(10)]
    truth = pick({}, {"truth": lists(2)}, {"truth": junk}, {"truth": lists(10)})
    judged = pick(
        truth, dict(zip(("query_labels", "gallery_labels"), pick(CLASSES, HOT), strict=True))
    )
    qrels = {n: dict(zip(map(int, row), [2, 1, 0], strict=True)) for n, row in enumerate(lists(3))}
    make, variants = pick(
        (lambda: Matrix(random.random((10, 20)).round(1), **judged), ["csls", "dual-softmax"]),
        (lambda: Features(QUERY + random.normal(size=8), GALLERY, **judged), ["int8", "binary=4"]),
        (lambda: RankedIds(lists(12), **(judged or {"truth": lists(10)})), []),
        (lambda: Run(dict(enumerate(lists(5)[: pick(7, 10)].tolist())), qrels), []),
    )
    return Scoreboard(
        {name: make() for name in ("one", "two")[: pick(1, 2)]},
        variants=variants[: pick(0, 1, 2)],
        ks=pick(None, [2, 3]),
        **pick({}, {"ties": "expected"}, {"gain": "linear"}, {"empty": "zero"}),
    )


@pytest.mark.parametrize("seed", range(30))
def test_every_shown_board_is_its_original(folder, seed):
    board = random_board(seed)
    hand_over(folder, board)
    assert_shown(board)


def test_a_shown_board_can_be_ranked_another_way_and_exported(folder):
    hand_over(folder, Scoreboard({"f": Features(QUERY, GALLERY, *CLASSES)}, "mAP"))
    page = Dashboard(None)
    page.kind = "features"
    by_dot = metrics.evaluate(Features(QUERY, GALLERY, *CLASSES, distance="dot"), "mAP")
    assert page.set("distance", "dot").figures()["mAP"] == f"{by_dot.means['mAP']:.4f}"
    page.choose(tab="Export")
    assert "Reproduce it" not in [heading.value for heading in page.test.subheader]


def test_a_loaded_workspace_is_shown(folder, examples, tmp_path):
    board = metrics.load(examples / "matrix", measures="R@1", variants="csls", folds=2)
    hand_over(folder, board)
    (tmp_path / "w.zip").write_bytes(
        write_workspace(assert_shown(board).spec.with_roles_spelled_out())
    )
    hand_over(folder, metrics.load(tmp_path / "w.zip"))
    assert_shown(board)


@pytest.mark.parametrize(
    ("systems", "words"),
    [
        ([Matrix(SCORES), Features(QUERY, GALLERY)], "one kind of input"),
        ([Matrix(SCORES), Matrix(SCORES, direction="columns")], "same direction"),
    ],
)
def test_what_no_page_can_hold_is_refused(folder, systems, words):
    with pytest.raises(InputError, match=words):
        hand_over(folder, Scoreboard(dict(zip("ab", systems, strict=True)), ["P@1"]))
    assert not list(folder.iterdir())


def test_only_the_latest_boards_are_kept(folder):
    keys = [hand_over(folder, Scoreboard({f"epoch {n}": Matrix(SCORES)})) for n in range(12)]
    assert sorted(path.name for path in folder.iterdir()) == keys[2:]
    assert [*handover.Handover.received(None).sources] == ["epoch 11"]
    assert [*handover.Handover.received(keys[2]).sources] == ["epoch 2"]
    with pytest.raises(InputError, match="no longer here"):
        handover.Handover.received(keys[0])


@pytest.mark.usefixtures("folder")
def test_open_takes_options_before_and_after_its_name(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    np.save("one.npy", SCORES.T)
    board = Scoreboard({"mine": Matrix(SCORES, distances=True)}, ks=2, ties="best", variants="csls")
    served = []

    def serve(**options):
        served.append(options)
        assert_shown(board)

    monkeypatch.setattr(opening, "serve", serve)
    line = "--port 9 open one.npy --no-browser --transpose one.npy --distances --name mine -k 2"
    line += " --direction rows --set ties=best --variant csls"
    CliRunner().invoke(main, line, catch_exceptions=False)
    assert served == [{"host": None, "port": 9, "data": None, "no_browser": True}]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("", "Give at least one file"),
        ("absent.npy", "absent.npy cannot be opened"),
        ("runs/bm25.run", "Add the qrels"),
        ("runs -m nDGC", "nDGC"),
        ("runs --set gain=steep", "gain must be"),
        ("runs --direction both", "one direction only"),
        ("runs --baseline other", "There is no system"),
        ("runs --beside gain=linear", "cannot add rows with gain=linear"),
        ("runs --format json", "No such option"),
    ],
)
def test_open_refuses_bad_input_before_a_server_starts(monkeypatch, examples, line, words):
    monkeypatch.chdir(examples)
    monkeypatch.setattr(opening, "serve", lambda **_: pytest.fail("it started"))
    outcome = CliRunner().invoke(main, f"open {line}")
    assert outcome.exit_code == 2
    assert words in outcome.stderr
