import gc
import json
import os
import shutil

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_make_parametrize_id(val, argname):
    """A gzip or a zip holds the time, and the workers must agree on the names of the tests."""
    return argname if isinstance(val, bytes) else None


def pytest_collection_finish():
    """No collection of garbage needs to go through the libraries, or to come so often."""
    gc.set_threshold(100_000)
    gc.freeze()


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Write text, bytes, an array or JSON to a file in the test's own working folder."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, np.ndarray):
            with path.open("wb") as stream:
                np.save(stream, content)
        elif isinstance(content, bytes):
            path.write_bytes(content)
        else:
            path.write_bytes(
                (content if isinstance(content, str) else json.dumps(content)).encode()
            )
        return name

    return write


@pytest.fixture(autouse=True, scope="session")
def own_environment(tmp_path_factory):
    """No test touches the developer's judgments, or reaches their model."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("OPENAI_", "RANKSCOPE_"))]:
            patch.delenv(name)
        patch.setenv("RANKSCOPE_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture
def tutorial_folder(tmp_path, monkeypatch, pytestconfig):
    """Work where the tutorial's first step leaves its reader."""
    shutil.copytree(pytestconfig.rootpath / "metrics/examples/runs", tmp_path / "emoji")
    monkeypatch.chdir(tmp_path)
