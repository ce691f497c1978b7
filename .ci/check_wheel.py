"""Install the committed project as a user would, and use it from an empty folder."""

import json
import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from tests.browser.driver import open_browser, serving  # noqa: E402

SHIPPED = ("app.py", "metrics", "pages", ".streamlit")
USE = """
from importlib.util import find_spec
from rankscope import metrics
assert metrics.matrix.ranks([[1, 2], [1, 2]], [0, 1]) == [1, 0]
assert not any(map(find_spec, ["metrics", "pages", "app"]))
"""


def run(*words: object, cwd: Path = ROOT) -> str:
    done = subprocess.run([*map(str, words)], cwd=cwd, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{words} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def build_wheel(scratch: Path) -> Path:
    run("git", "clone", "--quiet", ROOT, scratch / "clone")
    run(sys.executable, "-m", "build", "--wheel", "--outdir", scratch, scratch / "clone")
    (wheel,) = scratch.glob("*.whl")
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    tracked = {
        f"rankscope/{name}"
        for name in run("git", "ls-files", *SHIPPED, cwd=scratch / "clone").split()
    }
    if packed != tracked:
        sys.exit(f"The wheel and git differ in {sorted(packed ^ tracked)}")
    return wheel


def use(programs: Path, folder: Path) -> None:
    folder.mkdir()
    run(programs / "python", "-c", USE, cwd=folder)
    (folder / "scores.csv").write_text("0.9,0.1\n0.8,0.2\n")
    # A user's own files must hide neither the package's modules nor Python's.
    for name in ("metrics.py", "secrets.py"):
        (folder / name).write_text("raise SystemExit('a file in the working folder was imported')")
    output = run(programs / "rankscope", "matrix", "scores.csv", "--format", "json", cwd=folder)
    assert json.loads(output)["results"][0]["means"]["Recall@1"] == 0.5

    command = [programs / "rankscope", "--no-browser", "--port"]
    with serving(command, folder) as address, open_browser() as browser:
        page = browser.new_page()
        page.goto(f"{address}/runs")
        page.get_by_role("button", name="Try an example").click()
        page.get_by_role("table", name="summary").wait_for()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        wheel = build_wheel(scratch)
        venv.create(scratch / "venv", with_pip=True)
        programs = scratch / "venv" / "bin"
        for name, package in (("wheel", wheel), ("git", f"git+{ROOT.as_uri()}")):
            run(programs / "pip", "install", "--quiet", package, cwd=scratch)
            use(programs, scratch / f"from-{name}")
            run(programs / "pip", "uninstall", "--quiet", "--yes", "rankscope", cwd=scratch)
            print(f"Installed from {name}: the library, the command line and the dashboard work.")


if __name__ == "__main__":
    main()
