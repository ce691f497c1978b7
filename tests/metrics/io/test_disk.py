"""Files that change under us, and names that are not UTF-8."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from metrics import InputError, Matrix, evaluate, read
from metrics.io import disk
from metrics.io.files import open_path
from metrics.io.folder import Folder
from metrics.io.opening import parts_at
from tests import samples

ROOT = Path(__file__).resolve().parents[3]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="others refuse such names")

SAVED_OVER = """
import numpy as np
from pathlib import Path
from metrics import Matrix, evaluate
from metrics.io.folder import Folder
from metrics.io.opening import parts_of

np.save("scores.npy", np.eye(1100))  # 9 MB, so it is mapped
source = Matrix({opened})
np.save("scores.npy", np.zeros((2, 2)))
print(evaluate(source, "Recall@1").means["Recall@1"])
"""


@pytest.mark.parametrize(
    "opened", ['"scores.npy"', 'parts_of(Folder(Path.cwd()).open("scores.npy"))[0]']
)
def test_saving_over_an_open_file_changes_nothing(tmp_path, opened):
    done = subprocess.run(
        [sys.executable, "-c", SAVED_OVER.format(opened=opened)],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, done.stdout) == (0, "1.0\n"), done.stderr


@pytest.mark.parametrize("left", [b"", b"half"])
def test_a_change_during_the_copy_is_noticed(save, monkeypatch, left):
    name, copy = save("scores.npy", np.eye(4)), shutil.copyfileobj

    def interrupted(*arguments, **options):
        Path(name).write_bytes(left)
        copy(*arguments, **options)

    monkeypatch.setattr(disk, "MAPPED_FROM", 1)
    monkeypatch.setattr(shutil, "copyfileobj", interrupted)
    with pytest.raises(InputError, match="changed while it was being read"):
        read(name)


def test_a_full_disk_is_named(save, monkeypatch):
    def full(*_, **__):
        raise OSError(28, "No space left on device")

    name = save("scores.npy", np.eye(4))
    monkeypatch.setattr(disk, "MAPPED_FROM", 1)
    monkeypatch.setattr(shutil, "copyfileobj", full)
    with pytest.raises(InputError, match=r"No space left on device\. Set TMPDIR"):
        read(name)


@linux_only
def test_names_that_are_not_utf8_are_shown_and_opened(tmp_path):
    path = tmp_path / os.fsdecode(b"d\xfc/caf\xe9.npy")
    path.parent.mkdir()
    np.save(path, np.eye(3))
    shown, folder = r"d\xfc/caf\xe9.npy", Folder(tmp_path)
    assert folder.names() == [shown]
    assert folder.open(shown).name == shown
    assert folder.stamp(shown)[0] == path.stat().st_size
    for location in (tmp_path, path, tmp_path / shown):
        (part,) = parts_at(location)
        assert part.name == f"{tmp_path}/{shown}"
    assert open_path(Path(part.file))[0].data == path.read_bytes()
    assert evaluate(Matrix(path), "Recall@1").means == {"Recall@1": 1}


@pytest.mark.parametrize(("raw", "shown"), [("é".encode(), "é.csv"), (b"\x82\x82", "éé.csv")])
def test_names_in_a_zip_that_states_no_encoding(save, raw, shown):
    data = samples.zipped({"XX.csv": b"1,2\n3,4\n"}).replace(b"XX.csv", raw + b".csv")
    assert read(save("a.zip", data)).member == shown


def test_half_a_character_in_json_stays_an_escape(save):
    part = read(save("a.json", r'{"\ud800": ["\ud83d\ude00", "\\ud800"]}'))
    assert part.content == {r"\ud800": ["😀", r"\ud800"]}
