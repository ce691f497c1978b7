"""The project's own promises: its layout, its settings and its docs."""

import doctest
import importlib
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import metrics
from metrics.conventions import PRESETS, SWITCHES
from metrics.io import limits
from metrics.measures.curves import CURVES
from metrics.measures.definitions import DEFINITIONS

ROOT = Path(__file__).resolve().parents[1]
LIBRARY = sorted((ROOT / "metrics").rglob("*.py"))
DOCS = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def text(path):
    return (ROOT / path).read_text(encoding="utf-8")


@pytest.fixture
def as_installed(monkeypatch):
    """Let examples say ``from rankscope import metrics``."""
    package = type(sys)("rankscope")
    package.metrics = metrics
    monkeypatch.setitem(sys.modules, "rankscope", package)


@pytest.mark.usefixtures("as_installed", "tutorial_folder")
@pytest.mark.parametrize(
    "path", [p for p in [*LIBRARY, *DOCS] if ">>> " in text(p)], ids=lambda p: p.name
)
def test_examples(path):
    if path.suffix == ".py":
        name = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        outcome = doctest.testmod(importlib.import_module(name))
    else:
        source = text(path).replace("\n```", "\n\n```")
        outcome = doctest.DocTestRunner().run(
            doctest.DocTestParser().get_doctest(source, {}, path.name, None, 0)
        )
    assert outcome.attempted > 0
    assert outcome.failed == 0


def test_requirements_hold_what_the_package_needs():
    needed = tomllib.loads(text("pyproject.toml"))["project"]["dependencies"]
    assert set(needed) <= set(text("requirements.txt").splitlines())


def test_the_dashboard_stays_on_this_machine():
    config = tomllib.loads(text(".streamlit/config.toml"))
    assert config["server"]["address"] == "127.0.0.1"
    assert config["browser"]["gatherUsageStats"] is False


def test_the_manual_names_every_measure_convention_and_limit():
    for name in [*DEFINITIONS, *SWITCHES, *PRESETS, *CURVES]:
        assert f"`{name}" in text("docs/measures.md"), name
    for limit in (value for value in vars(limits).values() if isinstance(value, limits.Limit)):
        assert f"{limit.default:,}{limit.unit} | `{limit.variable}`" in text("docs/formats.md")


@pytest.mark.parametrize("path", DOCS, ids=lambda p: p.name)
def test_links_lead_somewhere(path):
    for file, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)", re.sub("`.*?`", "", text(path))
    ):
        target = path.parent / file if file else path
        assert target.exists()
        if anchor:
            headings = re.findall("^#+ (.*)", text(target).lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", words).replace(" ", "-") for words in headings]


@pytest.mark.parametrize("module", ["app", "metrics.cli.dashboard"])
def test_a_server_starts_before_the_slow_libraries_are_loaded(module):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert module in loaded
    assert not {"pandas", "pyarrow", "scipy"} & set(loaded)
