import io
import zipfile

import numpy as np
import pytest

from metrics.examples import EXAMPLES, example_files, example_zip
from metrics.inputs.workspace import write_workspace
from tests import samples


@pytest.fixture
def folder(save, tmp_path, monkeypatch):
    save("data/run/sim.npy", samples.SCORES)
    save("data/truth.txt", "1\n2\n3\n4\n")
    save("private.npy", np.eye(4))
    monkeypatch.setenv("RANKSCOPE_DATA", str(tmp_path / "data"))


@pytest.mark.usefixtures("folder")
def test_the_address_holds_files_corrections_and_choices(page):
    board = page("matrix").set("pick.0", ["run/sim.npy", "truth.txt"]).click("Open files")
    board.open("item.1.adjust", True).set("item.1.from_one", True).set("ks", "2")
    assert page("matrix", **board.test.query_params).figures()["Recall@2"] == "0.7500"
    board.drop({"other.npy": np.eye(4) / 2})
    assert page("matrix", **board.test.query_params).table() == board.table()


@pytest.mark.usefixtures("folder")
def test_a_link_reaches_no_other_file_and_a_changed_file_is_read_again(page, save):
    assert "has no file" in page("matrix", file="../private.npy").errors[0]
    assert "link is damaged" in page("matrix", file="run/sim.npy", adjust='{"run').errors[0]
    board = page("matrix", file="run/sim.npy", preset="nonsense", max_rank="-1")
    assert board.figures()["Recall@1"] == "0.5000"
    save("data/run/sim.npy", np.eye(2) / 2)
    assert board.run().figures()["Recall@1"] == "1.0000"


def test_an_examples_link_remembers_what_was_removed(page):
    board = page("runs").click("Try an example").click("runs.item.1.remove")
    assert page("runs", **board.test.query_params).table() == board.table()


def test_a_workspace_restores_the_view_from_the_start_page(page):
    files = {"sim.npy": samples.SCORES, "truth.txt": b"1\n2\n3\n4\n"}
    board = page("matrix").drop(files).drop({"sim.npy": samples.SCORES.T})
    board.open("item.1.adjust", True).set("item.1.from_one", True)
    board.set("ks", "2").set("image-text.ties", "worst")
    again = page("start").drop(
        {"w.zip": write_workspace(board.state.spec.with_roles_spelled_out())}
    )
    assert again.table() == board.table()
    assert again.test.main.caption[-1].value == board.test.main.caption[-1].value


@pytest.mark.parametrize("kind", EXAMPLES)
def test_an_examples_files_work_as_a_download(page, kind):
    expected = page(kind).click("Try an example").table()
    assert page("start").drop({"example.zip": example_zip(kind)}).table()[1][1:] == expected[1][1:]
    assert "README.md" in zipfile.ZipFile(io.BytesIO(example_zip(kind))).namelist()


def test_the_examples_are_small():
    files = {(file.name, len(file.data)) for kind in EXAMPLES for file in example_files(kind)}
    assert sum(size for _, size in files) < 5_000_000
