import shutil

import pytest

from tests.released.promises import DATA, INPUTS


@pytest.fixture(autouse=True)
def among_the_inputs(tmp_path, monkeypatch):
    """Work on copies, so that no test can change what the release wrote."""
    monkeypatch.chdir(shutil.copytree(INPUTS, tmp_path / "inputs"))
    (home := tmp_path / "home").mkdir()
    shutil.copy(DATA / "judgments.sqlite3", home)
    monkeypatch.setenv("RANKSCOPE_HOME", str(home))
