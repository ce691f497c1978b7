import json

import pytest

from metrics import InputError
from metrics.inputs.workspace import read_workspace, write_workspace
from metrics.io.files import File
from metrics.io.folder import Folder
from metrics.io.parts import ReadOptions
from tests import samples

# As format 1 is written. Later formats must still open it.
FORMAT_1 = {
    "format": 1,
    "written_by": "0.1.0",
    "page": "runs",
    "files": [
        {
            "name": "a/run.csv",
            "path": "files/1/run.csv",
            "parts": [
                {"role": "run", "system": "mine", "header": False, "columns": {"score": "3"}}
            ],
        }
    ],
    "choices": {"ks": "3", "rag.level": "2"},
}


def packed(**changes):
    manifest = json.dumps(FORMAT_1 | changes).encode()
    return File(
        "w.zip", samples.zipped({"rankscope-workspace.json": manifest, "files/1/run.csv": b"q,d,1"})
    )


def test_format_1_opens_and_saves_whole():
    first = read_workspace(packed())
    for workspace in (first, read_workspace(File("again", write_workspace(first)))):
        (one,) = workspace.inputs.given
        assert (workspace.kind, one.file.name, one.file.data) == ("runs", "a/run.csv", b"q,d,1")
        assert (one.role, one.system) == ("run", "mine")
        assert one.part.read_options == ReadOptions(header=False, columns=(("score", "3"),))
        assert workspace.choices == {"ks": "3", "rag.level": "2"}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 2}, "Open it with a newer one"),
        ({"page": "x"}, "not a readable workspace"),
        ({"files": FORMAT_1["files"] * 2}, "not a readable workspace"),
        ({"files": [FORMAT_1["files"][0] | {"path": "../run.csv"}]}, "not a readable workspace"),
        ({"files": [FORMAT_1["files"][0] | {"parts": [{"role": "x"}]}]}, "no role x"),
    ],
)
def test_a_bad_workspace_gets_a_message(changes, message):
    with pytest.raises(InputError, match=message):
        read_workspace(packed(**changes))


def test_the_shared_folder_gives_its_own_files_and_no_others(save, tmp_path):
    for name in ("data/b.txt", "data/sub/a.txt", "data/.hidden/c.txt", "private.txt"):
        save(name, name)
    (tmp_path / "data/link.txt").symlink_to(tmp_path / "private.txt")
    (tmp_path / "data/up").symlink_to(tmp_path)
    folder = Folder((tmp_path / "data").resolve())
    assert folder.names() == ["b.txt", "sub/a.txt"]
    assert folder.open("sub/a.txt").data == b"data/sub/a.txt"
    for name in (
        "../private.txt",
        "link.txt",
        "up/private.txt",
        ".hidden/c.txt",
        "sub",
        "a\0",
        str(tmp_path / "private.txt"),
    ):
        with pytest.raises(InputError, match="has no file"):
            folder.open(name)
