"""The project's own promises: its layout, its settings and its docs."""

import ast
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
ARCHITECTURE = (ROOT / "docs/architecture.md").read_text("utf-8")
LAYERS = re.findall(r"^\| `(\w+)(?:/|\.py)` ", ARCHITECTURE, re.M)
ENTRY_POINTS = set(re.findall(r"^\| `(metrics[\w.]*)` ", ARCHITECTURE, re.M))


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


def imported(path):
    """(module, relative, only for types) of each import, also of ``from .. import a_module``."""
    package, tree = path.relative_to(ROOT).parts[:-1], ast.parse(text(path))
    guarded = (n for n in ast.walk(tree) if isinstance(n, ast.If))
    for_types = {i for n in guarded if ast.unparse(n.test) == "TYPE_CHECKING" for i in n.body}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((alias.name, False, node in for_types) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = package[: len(package) - node.level + 1] if node.level else ()
            home = [*start, *filter(None, (node.module or "").split("."))]
            for alias in node.names:
                inner, listing = (
                    ROOT.joinpath(*home, alias.name),
                    ROOT.joinpath(*home, "__init__.py"),
                )
                is_module = inner.is_dir() or inner.with_suffix(".py").exists()
                offered = len(home) > 1 and is_module and f'"{alias.name}"' in text(listing)
                name = ".".join([*home, alias.name] if is_module and not offered else home)
                yield name, bool(node.level), node in for_types


def level(module):
    """Its place in the manual's table. The root's helpers come first, and the public names last."""
    _, name, *_ = [*module.split("."), "__init__"]
    if name == "__init__":
        return LAYERS.index("cli") - 0.5
    return LAYERS.index(name) if name in LAYERS else -1


def test_the_library_imports_one_way_and_never_streamlit():
    assert {
        path.relative_to(ROOT).parts[1] for path in LIBRARY if path.parent.name != "metrics"
    } <= set(LAYERS)
    for path in LIBRARY:
        own = level(".".join(path.relative_to(ROOT).with_suffix("").parts))
        for module, relative, for_types in imported(path):
            top = module.partition(".")[0]
            assert relative or top not in ("streamlit", "metrics", "pages"), (path, module)
            if top == "metrics" and not (for_types and module == "metrics.scoreboard"):
                assert level(module) <= own, (path, module)


def test_the_pages_and_the_command_line_use_only_the_entry_points():
    paths = [ROOT / "app.py", *(ROOT / "pages").rglob("*.py"), *(ROOT / "metrics/cli").glob("*.py")]
    used = {module for path in paths for module, _, _ in imported(path)}
    library = {m for m in used if m.split(".")[0] == "metrics" and not m.startswith("metrics.cli")}
    assert library == ENTRY_POINTS
    assert len(ENTRY_POINTS) <= 15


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
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", re.sub("`.*?`", "", text(path)))
    assert [target for target in targets if not (path.parent / target).exists()] == []


@pytest.mark.parametrize("module", ["app", "metrics.cli.dashboard"])
def test_a_server_starts_before_the_slow_libraries_are_loaded(module):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert module in loaded
    assert not {"pandas", "pyarrow", "scipy"} & set(loaded)
