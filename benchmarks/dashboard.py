"""The dashboard in Chromium, on the same data: ``python -m benchmarks.dashboard [WORKLOAD...]``."""

import re
import sys
import time
from collections.abc import Callable
from pathlib import Path

import psutil
from playwright.sync_api import Page, expect

from tests.browser.driver import DASHBOARD, open_browser, serving

from .timing import megabytes
from .workloads import ROOT, WORKLOADS

_IDLE = "[data-testid=stApp][data-test-script-state=notRunning]"
_PATIENCE_MS = 300_000


def _seconds(page: Page, action: Callable[[], object], sign: str) -> str:
    """From the action until ``sign`` is on the page, and nothing is left to come."""
    page.wait_for_selector(_IDLE)
    page.wait_for_timeout(1500)
    start = time.perf_counter()
    action()
    page.wait_for_function(
        "([sign, idle]) => document.body.innerText.includes(sign) && document.querySelector(idle)",
        arg=[sign, _IDLE],
    )
    return f"{time.perf_counter() - start:.2f} s"


def _steps(page: Page, folder: Path, server: int) -> dict[str, str]:
    def tab(name: str) -> Callable[[], None]:
        return page.get_by_role("tab", name=name).click

    def enter(label: str, text: str) -> None:
        page.get_by_role("textbox", name=re.compile(rf"^{label}\b")).fill(text)
        page.keyboard.press("Enter")

    def held() -> str:
        page.wait_for_timeout(3000)
        return f"{megabytes('VmRSS', server)} MB"

    files, table = sorted(folder.iterdir()), page.locator(".stDataFrame")
    found = {"the empty server": held()}
    for title, action, sign in (
        ("upload", lambda: page.locator("input[type=file]").set_input_files(files), "Signature"),
        ("a new K", lambda: enter("K", "3, 20"), "@20"),
        ("Curves", tab("Curves"), "Log axis"),
        ("Queries", tab("Queries"), "Click a row"),
        ("one query", lambda: table.click(position={"x": 30, "y": 85}), "Ranks count"),
        ("closing it", lambda: page.keyboard.press("Escape"), "Click a row"),
        ("Breakdown", tab("Breakdown"), "Low and high"),
        ("Conventions", tab("Conventions"), "I expected"),
        ("Export", tab("Export"), "Reproduce it"),
        ("Summary", tab("Summary"), "Intervals"),
    ):
        found[title] = _seconds(page, action, sign)
    found["peak"] = f"{megabytes('VmHWM', server)} MB"
    page.get_by_role("button", name="Remove all").click()
    expect(page.get_by_role("button", name="Try an example")).to_be_visible()
    return found | {"after removing": held()}


def run(name: str) -> None:
    workload = WORKLOADS[name]
    with serving(DASHBOARD, ROOT) as address, open_browser() as browser:
        (server,) = (p.pid for p in psutil.Process().children() if "streamlit" in p.cmdline())
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(_PATIENCE_MS)
        page.goto(f"{address}/{workload.command.split()[0]}")
        page.get_by_role("button", name="Try an example").wait_for()
        print(f"\n{name}")
        for title, figure in _steps(page, workload.folder(), server).items():
            print(f"{title:<18}{figure:>9}")


if __name__ == "__main__":
    for workload_name in sys.argv[1:] or WORKLOADS:
        run(workload_name)
