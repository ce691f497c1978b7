"""The dashboard in Chromium, on the same data: ``python -m benchmarks.dashboard [WORKLOAD...]``."""

import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil
from playwright.sync_api import Page, expect

from tests.browser.driver import DASHBOARD, open_browser, serving

from .timing import megabytes
from .workloads import ROOT, WORKLOADS

_PATIENCE_MS = 90_000
_REST_MS = 1500

# From the last key, click or chosen file to the page's last change, once it has come to rest.
_WATCH = """() => {
    const note = (name) => () => { window[name] = performance.now(); };
    for (const kind of ["keydown", "pointerdown", "change"])
        window.addEventListener(kind, (event) => {
            if (kind != "change" || event.target.type == "file") note("acted")();
        }, true);
    new MutationObserver(() => {
        note("changed")();
        if (!window.tabled && document.querySelector("table[aria-label=summary]")) note("tabled")();
    }).observe(document.body, {
        subtree: true, childList: true, characterData: true,
        attributeFilter: ["data-test-script-state"],
    });
}"""
_AT_REST = """([sign, rest]) => performance.now() - Math.max(changed, acted) > rest
    && document.querySelector(".stApp[data-test-script-state=notRunning]")
    && document.body.innerText.includes(sign)"""


def _seconds(page: Page, server: int, action: Callable[[], object], sign: str) -> str:
    """The wait, and the server's processor time. ``sign`` is text that shows it has worked."""
    process = psutil.Process(server)
    before = sum(process.cpu_times()[:2])
    action()
    page.wait_for_function(_AT_REST, arg=[sign, _REST_MS], polling=500)
    working = sum(process.cpu_times()[:2]) - before
    return f"{page.evaluate('changed - acted') / 1000:.2f} s, server {working:5.2f} s"


def _steps(page: Page, folder: Path, server: int) -> Iterator[tuple[str, str]]:
    def tab(name: str) -> Callable[[], None]:
        return page.get_by_role("tab", name=name).click

    def enter(text: str) -> None:
        page.get_by_role("textbox", name=re.compile(r"^K\b")).fill(text)
        page.keyboard.press("Enter")

    def held() -> str:
        page.wait_for_timeout(3000)
        return f"{megabytes('VmRSS', server)} MB"

    files, table = sorted(folder.iterdir()), page.locator(".stDataFrame")
    yield "the empty server", held()
    page.evaluate(_WATCH)
    for title, action, sign in (
        ("upload", lambda: page.locator("input[type=file]").set_input_files(files), "Signature"),
        ("a new K", lambda: enter("3, 20"), "@20"),
        ("Curves", tab("Curves"), "Log axis"),
        ("Queries", tab("Queries"), "Open one"),
        ("one query", lambda: table.click(position={"x": 30, "y": 85}), "the mean over"),
        ("closing it", lambda: page.keyboard.press("Escape"), "Open one"),
        ("Scores", page.get_by_role("radio", name="Scores").click, "The numbers"),
        ("Conventions", page.get_by_role("button", name="Another tool").click, "I expected"),
        ("Export", tab("Export"), "Reproduce it"),
        ("Summary", tab("Summary"), "Intervals"),
        ("Queries again", tab("Queries"), "Open one"),
    ):
        yield title, _seconds(page, server, action, sign)
        if title == "upload":
            yield "its first table", f"{page.evaluate('tabled - acted') / 1000:.2f} s"
    yield "peak", f"{megabytes('VmHWM', server)} MB"
    page.get_by_role("button", name="Remove all").click()
    expect(page.get_by_role("button", name="Try an example")).to_be_visible()
    yield "after removing", held()


def run(name: str) -> None:
    workload = WORKLOADS[name]
    with serving(DASHBOARD, ROOT) as address, open_browser() as browser:
        (server,) = (p.pid for p in psutil.Process().children() if "streamlit" in p.cmdline())
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(_PATIENCE_MS)
        page.goto(f"{address}/{workload.command.split()[0]}")
        page.get_by_role("button", name="Try an example").wait_for()
        print(f"\n{name}")
        for title, figure in _steps(page, workload.folder(), server):
            print(f"{title:<18}{figure:>24}", flush=True)


if __name__ == "__main__":
    for workload_name in sys.argv[1:] or WORKLOADS:
        with tempfile.TemporaryDirectory() as os.environ["RANKSCOPE_HOME"]:  # stores the uploads
            run(workload_name)
