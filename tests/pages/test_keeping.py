import hashlib
import mmap
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from metrics import Matrix, Scoreboard, storage
from metrics.inputs.workspace import write_workspace
from metrics.serving import handover, launch
from metrics.storage import evaluations, named
from tests import samples
from tests.metrics.storage.helpers import QRELS, RUN, stored

EXAMPLES_FOLDER = Path(storage.__file__).parents[1] / "examples"
FILES = {"qrels.txt": QRELS, "bm25.run": RUN}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("RANKSCOPE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def words(board):
    return " ".join(one.value for one in (*board.test.caption, *board.test.warning))


def press(board, menu, button):
    board.test.session_state[f"{board.kind}.{menu}"] = True
    return board.click(button)


def save(board, name):
    menu = f"save.{board.state.saves}"
    board.open(menu, True).test.text_input(f"{board.kind}.{menu}.form.name").set_value(name)
    assert "Everyone on this server will see it" in words(board)
    return press(board, menu, "Save it")


def test_a_colleague_gets_the_view_and_cannot_change_it(page):
    owner = page("runs").drop(FILES).set("ks", "1")
    address = dict(owner.test.query_params)
    assert "7 days" in words(owner)
    colleague = page("runs", **address)
    assert colleague.figures()["Recall@1"] == "0.5000"
    assert colleague.test.query_params == address
    colleague.drop({"more.run": RUN}).click("runs.item.1.remove").set("ks", "2")
    assert colleague.test.query_params["id"] != address["id"]
    press(colleague.open("save.0", True), "save.0", "Yes, delete it")
    assert page("runs", **address).table() == owner.run().table()


def test_a_rerun_neither_hashes_nor_writes(page, monkeypatch):
    board, usual = page("runs").drop(FILES), hashlib.sha256

    def of_no_file(data=b"", **options):
        assert data is not board.state.items[1].file.data
        return usual(data, **options)

    monkeypatch.setattr(hashlib, "sha256", of_no_file)
    monkeypatch.delattr(evaluations, "keep")
    assert board.set("ks", "2").figures()["Recall@2"] == "1.0000"


def test_an_unknown_id_gets_a_plain_message(page):
    assert "leads to no evaluation" in page("runs", id="0" * 32, ks="3").errors[0]


def test_save_list_open_and_delete(page, home):
    owner = save(page("runs").drop(FILES).set("ks", "1"), "May")
    assert "Saved as May" in words(owner)
    start = page("start")
    assert [text.value for text in start.test.text] == ["May"]
    assert "nDCG@1 0.5000 for bm25" in words(start)
    assert start.click("Open the evaluation").table() == owner.table()
    assert not page("start").click("Delete this entry").test.text
    assert "only you see it" in words(owner.go("start"))
    assert not owner.click("Delete this entry").test.text
    assert "Kept for 7 days" in words(owner.go("runs"))
    press(owner.open("save.1", True), "save.1", "Yes, delete it")
    assert stored(home) == []


def test_a_colleague_is_not_offered_to_delete_the_link(page):
    colleague = page("runs", **page("runs").drop(FILES).test.query_params).open("save.0", True)
    labels = [button.label for button in colleague.test.button]
    assert ("Save it" in labels, "Yes, delete it" in labels) == (True, False)


def test_a_damaged_entry_is_named_on_start_and_breaks_no_link(page, home):
    owner = save(page("runs").drop(FILES), "May")
    with closing(sqlite3.connect(home / "evaluations.sqlite3")) as database, database:
        database.execute("UPDATE saved SET choices = '{cut'")
    start = page("start")
    assert ([text.value for text in start.test.text], "damaged" in words(start)) == (["May"], True)
    assert page("runs", **owner.test.query_params).table() == owner.table()


def test_once_saved_the_link_gives_the_saved_files_and_not_todays(page, tmp_path, monkeypatch):
    (shared := tmp_path / "shared").mkdir()
    monkeypatch.setenv("RANKSCOPE_DATA", str(shared))
    for name, data in FILES.items():
        (shared / name).write_bytes(data)
    link = dict(save(page("runs", file=[*FILES]), "May").test.query_params)
    (shared / "qrels.txt").write_bytes(b"q1 0 a 1\nq2 0 a 1\n")
    assert page("runs", **link).figures()["Recall@1"] == "0.5000"


def test_of_two_entries_with_one_name_the_picked_one_is_added_as_the_baseline(page):
    for run in (RUN.replace(b"q1 Q0 a", b"q1 Q0 z"), RUN.replace(b"q2 Q0 a", b"q2 Q0 b")):
        save(page("runs").drop(FILES | {"bm25.run": run}), "May")
    board = page("runs").drop(FILES)
    for at, (name, recall) in enumerate([("bm25 (May)", "0.0000"), ("bm25 (May) (2)", "1.0000")]):
        menu = f"join.{2 + at}"
        choice = board.open(menu, True).test.selectbox(f"runs.{menu}.from")
        assert len(set(choice.options)) == 2
        choice.set_value(named.saved_evaluations("")[1 - at].id)
        press(board.open(menu, True), menu, "Add this system")
        assert (board.figures(2 + at)["Recall@1"], board.state.choices["baseline"]) == (
            recall,
            name,
        )


def test_the_examples_grades_go_with_it(page):
    query, _, doc, *_ = (EXAMPLES_FOLDER / "runs/bm25.run").read_text().split()
    board = page("runs", example="1").drop(
        {"pool.csv": f"query_id,doc_id,grade\n{query},{doc},1".encode()}
    )
    assert "pool.csv" in board.state.by_file()
    assert list(board.drop(FILES).state.by_file()) == list(FILES)
    assert "pool.csv" in board.click("Undo").state.by_file()


def test_an_example_is_stored_only_when_it_is_saved(page, home):
    board = page("runs", example="1")
    assert not home.exists()
    assert list(save(board, "Emoji").test.query_params) == ["example"]
    assert page("start").click("Open the evaluation").table() == board.table()


def test_a_saved_system_keeps_its_judgments_through_a_renaming_and_a_reload(page):
    save(page("runs").drop(FILES | {"qrels.txt": b"q1 0 a 1\nq2 0 a 1\n"}), "May")
    board = page("runs").drop(FILES).set("ks", "1")
    press(board.open("join.2", True), "join.2", "Add this system")
    assert [row[0] for row in board.table()[1:]] == ["bm25", "bm25 (May)"]
    board.state.describe(3, system="old")
    again = page("runs", **board.run().test.query_params)
    assert [again.figures(row)["Recall@1"] for row in (1, 2)] == ["0.5000", "1.0000"]
    assert "different queries or judgments" in words(again)
    assert list(again.click("runs.item.3.remove").state.by_file()) == list(FILES)


def test_a_workspace_over_loaded_files_can_be_undone(page):
    workspace = write_workspace(
        page("matrix").drop({"other.npy": np.eye(4) / 2}).state.spec.with_roles_spelled_out()
    )
    board = page("matrix").drop({"sim.npy": samples.SCORES}).set("ks", "2")
    before = board.table(), dict(board.test.query_params)
    assert board.drop({"w.zip": workspace}).figures()["Recall@1"] == "1.0000"
    board.go("matrix").click("Undo")
    assert (board.table(), board.test.query_params) == before


def test_past_the_quota_it_goes_on_in_memory(page, monkeypatch):
    monkeypatch.setenv("RANKSCOPE_STORE_MB", "1")
    board = page("matrix").drop({"large.npy": np.eye(400) / 2})
    assert "RANKSCOPE_STORE_MB" in words(board)
    assert (board.figures()["Recall@1"], board.test.query_params) == ("1.0000", {})
    monkeypatch.setenv("RANKSCOPE_STORE_MB", "2")
    assert "id" in board.click("Try to store it again").test.query_params


def test_one_setting_turns_storing_off(page, home, monkeypatch):
    monkeypatch.setenv("RANKSCOPE_STORE", "off")
    board = page("runs").drop(FILES)
    assert (board.figures()["Recall@1"], board.test.query_params) == ("0.5000", {})
    assert "a reload loses these files" in words(board)
    assert not board.go("start").errors
    assert not home.exists()


def test_a_board_that_was_shown_is_not_stored(page, home, tmp_path, monkeypatch):
    folder = tmp_path / "rankscope-handover-test"
    folder.mkdir()
    monkeypatch.setenv(launch.VARIABLE, str(folder))
    shown = Scoreboard({"m": Matrix(samples.SCORES)})
    key = handover.hand_over(folder, shown.sources, shown.settings, None)
    board = page("matrix", board=key)
    assert board.figures()["Recall@1"] == "0.5000"
    assert list(board.test.query_params) == ["board"]
    assert not home.exists()


def test_a_large_upload_leaves_the_memory(page):
    board = page("matrix").drop({"large.npy": np.eye(1100) / 2})
    (one,) = board.state.items.values()
    assert isinstance(one.file.data, mmap.mmap)
    assert np.shares_memory(one.part.content, np.frombuffer(one.file.data, np.uint8))
    assert board.figures()["Recall@1"] == "1.0000"


def test_a_saved_system_keeps_its_grades_when_the_page_takes_newer_ones(page):
    files = FILES | {"qrels.txt": b"q1 0 z 1\nq2 0 z 1\n"}
    board = page("runs").drop(files).set("ks", "1").go("judge").click("Start judging")
    judging = board.test.session_state["judge.open"]
    places = judging.pool.index[judging.pool["doc_id"] == "a"]
    judging.record(int(places[0]), 1, "user")
    save(board.go("runs").click("Use the new grades"), "Graded")
    judging.record(int(places[1]), 1, "user")

    board.click("Remove all").drop(files).set("ks", "1")
    press(board.open("join.2", True), "join.2", "Add this system")
    assert any("lack 2 new grades" in text.value for text in board.test.markdown)
    board.click("Use the new grades")
    assert [board.figures(row)["nDCG@1"] for row in (1, 2)] == ["1.0000", "0.5000"]
