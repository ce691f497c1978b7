import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.actions import click, drop, expect_figures, settle
from tests.browser.driver import DASHBOARD, serving

pytestmark = pytest.mark.browser


def test_eight_browsers_at_once_each_get_their_own_numbers(browser, address):
    """Their files have one name and size, and a million cells, of which a few differ."""
    pages = [browser.new_page(viewport={"width": 1440, "height": 900}) for _ in range(8)]
    for page in pages:
        page.goto(f"{address}/matrix")
    for wrong, page in enumerate(pages):
        scores = np.eye(1000, dtype=np.float32)
        scores[500 : 500 + wrong, 333] = 2
        drop(page, {"scores.npy": scores})
    for wrong, page in enumerate(pages):
        expect_figures(page, {"Recall@1": f"{1 - wrong / 1000:.4f}"})
        expect(page.locator(".loaded")).to_have_text(["scores.npy"])
        page.close()


def test_an_upload_past_the_budget_is_refused_and_the_server_goes_on(
    browser, visit, pytestconfig, monkeypatch, tmp_path
):
    monkeypatch.setenv("RANKSCOPE_MEMORY_MB", "450")
    np.save(tmp_path / "large.npy", np.zeros((10_000, 10_000), dtype=np.float32))
    with serving(DASHBOARD, pytestconfig.rootpath) as address:
        page = visit(f"{address}/matrix")
        page.locator("input[type=file]").set_input_files(tmp_path / "large.npy")
        expect(page.get_by_role("alert")).to_contain_text("must be 225.0MB or smaller")
        drop(page, {"small.npy": np.eye(4)})
        expect_figures(page, {"Recall@1": "1.0000"})


# The usual dashboard, in which an open tab counts as idle at once.
_IMPATIENT = """import sys
from pages.state import idle
from streamlit.web.cli import main
idle.IDLE_SECONDS = 0
sys.argv[0] = "streamlit"
main()"""


@pytest.mark.parametrize("tabs", ["closed", "long closed", "left open"])
def test_idle_evaluations_make_room_before_anyone_is_refused(
    visit, pytestconfig, monkeypatch, tmp_path, tabs
):
    """Each visitor's matrix unpacks to 153 MB, and the budget has no room to work beside one."""
    monkeypatch.setenv("RANKSCOPE_MEMORY_MB", "800")
    command = [DASHBOARD[0], "-c", _IMPATIENT, *DASHBOARD[3:]] if tabs == "left open" else DASHBOARD
    if tabs == "long closed":
        monkeypatch.setenv("STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL", "1")
    pages, links = [], []
    with serving(command, pytestconfig.rootpath) as address:
        for wrong in range(3):
            scores = np.eye(1000, 40_000, dtype=np.float32)
            scores[:wrong, -1] = 2
            np.savez_compressed(tmp_path / "scores.npz", scores=scores, truth=np.arange(1000))
            pages.append(page := visit(f"{address}/matrix"))
            page.locator("input[type=file]").set_input_files(tmp_path / "scores.npz")
            expect_figures(page, {"Recall@1": f"{1 - wrong / 1000:.4f}"})
            settle(page)
            links.append(page.url)
            if tabs != "left open":
                page.close()
        if tabs != "left open":
            pages[0] = visit(links[0])
        else:
            click(pages[0], "Open it again")
        expect_figures(pages[0], {"Recall@1": "1.0000"})
        assert pages[0].url == links[0]
