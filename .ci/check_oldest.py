"""Run a short part of the tests with the oldest version of each library that is allowed."""

import subprocess
import tempfile
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FOR_TESTS = ("hypothesis", "pytest", "pytest-xdist", "safetensors")
TESTS = (
    "tests/metrics/analysis/test_what_if.py",
    "tests/metrics/inputs/test_golden_sets.py",
    "tests/metrics/test_scoreboard.py",
    "tests/pages/test_pages.py",
    "tests/released/test_commands.py",
    "tests/released/test_library.py",
)


def main() -> None:
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    oldest = [requirement.partition(",")[0].replace(">=", "==") for requirement in needed]
    with tempfile.TemporaryDirectory() as folder:
        venv.create(folder, with_pip=True)
        python = [f"{folder}/bin/python", "-m"]
        subprocess.run([*python, "pip", "install", "--quiet", *oldest, *FOR_TESTS], check=True)
        subprocess.run([*python, "pytest", "-q", "-n", "auto", *TESTS], cwd=ROOT, check=True)


if __name__ == "__main__":
    main()
