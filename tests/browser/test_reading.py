import sys

import pytest
from playwright.sync_api import expect

from tests.browser.actions import click, drop, expect_figures, pick
from tests.browser.driver import DASHBOARD, serving

pytestmark = pytest.mark.browser

# A server that takes a tenth of a second for each line, so that a small file is a large one.
SLOW = """
import time
from metrics.io import chunks
from streamlit.web.cli import main

chunks._CHUNK_BYTES = 1
chunks.in_order = lambda work, spans: (time.sleep(0.1) or work(span) for span in spans)
main(prog_name="streamlit")
"""
LONG_RUN = "".join(f"q Q0 d{n} {n} {-n} long\n" for n in range(5000)).encode()


def test_reading_shows_a_bar_and_stopping_it_keeps_what_was_loaded(
    visit, pytestconfig, monkeypatch, tmp_path
):
    (tmp_path / "shared.run").write_bytes(LONG_RUN)
    monkeypatch.setenv("RANKSCOPE_DATA", str(tmp_path))
    with serving([sys.executable, "-c", SLOW, *DASHBOARD[3:]], pytestconfig.rootpath) as address:
        page = visit(f"{address}/runs")
        drop(page, {"qrels.txt": b"q 0 d1 1\n"})
        expect(page.locator(".loaded")).to_have_text(["qrels.txt"])

        def stop(name):
            expect(page.get_by_test_id("stProgress")).to_contain_text(name)
            click(page, "Stop reading")
            expect(page.get_by_role("progressbar")).to_have_count(0)
            expect(page.locator(".loaded")).to_have_text(["qrels.txt"])

        drop(page, {"long.run": LONG_RUN})
        stop("long.run")
        pick(page, "Or pick from the shared folder", "shared.run")
        page.keyboard.press("Escape")
        page.get_by_role("button", name="Open files").click()
        stop("shared.run")

        drop(page, {"short.run": b"q Q0 d0 1 2.5 short\nq Q0 d1 2 1.5 short\n"})
        expect_figures(page, {"MRR": "0.5000"})
