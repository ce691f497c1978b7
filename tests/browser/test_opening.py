"""``rankscope open`` and ``Scoreboard.show``, each with a server of its own."""

import subprocess
import sys

import numpy as np
import psutil
import pytest
from playwright.sync_api import expect

from tests.browser.actions import click, expect_figures
from tests.browser.driver import serving

pytestmark = pytest.mark.browser

PROGRAM = """
import metrics
for name, scores in ("first", [[1, 0], [1, 0]]), ("second", [[1, 0], [0, 1]]):
    board = metrics.Scoreboard({name: metrics.Matrix(scores)}, ["MRR"])
    print(board.show(browser=False), flush=True)
input()
"""


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    yield page
    page.close()


@pytest.fixture
def temporary(tmp_path, monkeypatch, pytestconfig):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    return folder


@pytest.mark.usefixtures("temporary")
def test_open_shows_its_files_and_no_others(page, tmp_path):
    np.save(tmp_path / "mine.npy", np.array([[0.9, 0.1], [0.8, 0.2]]))
    np.save(tmp_path / "other.npy", np.eye(2))
    rankscope = [sys.executable, "-c", "from metrics.cli.main import main; main()"]
    words = ["--no-browser", "open", "mine.npy", "-m", "MRR", "--direction=rows", "--port"]
    with serving([*rankscope, *words], tmp_path) as address:
        for load in (lambda: page.goto(address), page.reload):
            load()
            expect_figures(page, {"MRR": "0.7500"})
            expect(page.locator(".loaded")).to_have_text(["mine.npy"])
        click(page, "More")
        page.get_by_text("Only these measures").click()
        expect_figures(page, {"Recall@1": "0.5000", "MRR": "0.7500"})
        page.goto(f"{address}/matrix?file=other.npy")
        expect(page.get_by_role("alert")).to_contain_text("shares no folder")


@pytest.mark.parametrize("killed", [False, True])
def test_show_serves_each_board_until_python_ends(page, temporary, killed):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", PROGRAM], **pipes) as program:
        first, second = (program.stdout.readline().strip() for _ in range(2))
        (server,) = psutil.Process(program.pid).children()
        listening = [c.laddr.ip for c in server.net_connections() if c.status == "LISTEN"]
        assert listening == ["127.0.0.1"]
        if killed:
            program.kill()
        else:
            page.goto(second)
            expect_figures(page, {"MRR": "1.0000"})
            for load in (lambda: page.goto(first), page.reload):
                load()
                expect_figures(page, {"MRR": "0.7500"})
            page.goto(f"{first}0")
            expect(page.get_by_role("alert")).to_contain_text("no longer here")
            program.communicate("\n")
    for _ in range(100):
        if not psutil.wait_procs([server], 0.2)[1] or server.status() == psutil.STATUS_ZOMBIE:
            break
    else:
        server.kill()
        pytest.fail("The server outlived its program.")
    assert not list(temporary.glob("rankscope-*"))
