"""Released links, workspaces and judgments, in a browser. Only the visible text is read."""

import os
import re
import shutil
import sys
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.browser.actions import downloaded, drop
from tests.browser.driver import find_chromium, open_browser, serving
from tests.released.promises import DATA, INPUTS, assert_kept, csv_columns, released

pytestmark = pytest.mark.browser

VIEWS, JUDGING = released("views"), released("judging")
START = [sys.executable, "-c", "from metrics.cli.main import main; main()"]
PATIENCE = 60_000


@contextmanager
def served_from(home, pytestconfig):
    """A browser's window on a server that keeps its data in ``home``."""
    if find_chromium() is None:
        reason = "no Chromium on PATH: install it, or set CHROMIUM to a browser's path"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    command = [*START, "--host", "127.0.0.1", "--no-browser", "--port"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RANKSCOPE_HOME", str(home))
        patch.setenv("RANKSCOPE_DATA", str(shutil.copytree(INPUTS, home / "shared")))
        with serving(command, pytestconfig.rootpath) as address, open_browser() as browser:
            yield browser.new_context(base_url=address, viewport={"width": 1440, "height": 900})


@pytest.fixture(scope="module")
def dashboard(tmp_path_factory, pytestconfig):
    home = tmp_path_factory.mktemp("released")
    shutil.copy(DATA / "judgments.sqlite3", home)
    with served_from(home, pytestconfig) as window:
        yield window


@pytest.fixture
def page(dashboard):
    with dashboard.new_page() as page:
        page.set_default_timeout(PATIENCE)
        yield page


def expect_view(page, view):
    main = page.get_by_test_id("stMain")
    if tab := view.get("tab"):
        chosen = page.get_by_role("tab", name=tab, exact=True)
        expect(chosen).to_have_attribute("aria-selected", "true", timeout=PATIENCE)
    for text in view["shows"]:
        # A figure may lose its leading zero, but not a digit.
        pattern = re.sub(r"^0(?=\\\.)", "0?", re.escape(text))
        expect(main).to_contain_text(re.compile(pattern), use_inner_text=True, timeout=PATIENCE)


@pytest.mark.parametrize("name", VIEWS["links"])
def test_a_released_link_opens_the_same_view(page, name):
    page.goto(VIEWS["links"][name]["address"])
    expect_view(page, VIEWS["links"][name])


@pytest.mark.parametrize("name", VIEWS["workspaces"])
def test_a_released_workspace_opens_the_same_view(page, name):
    page.goto("/")
    drop(page, {name: (DATA / name).read_bytes()})
    # Each was saved from the Export tab, as users' are, which is not what its reader came for.
    expect_view(page, {"tab": "Summary", "shows": []})
    expect_view(page, VIEWS["workspaces"][name])


def test_a_released_judging_set_opens_whole(page):
    """It holds grades by a user, a model and an audit, one that was undone, and a skip."""
    page.goto(f"/judge?set={JUDGING['set']}")
    expect_view(page, JUDGING)
    judgments = downloaded(page, "New judgments").decode()
    assert_kept(csv_columns(JUDGING["judgments"]), csv_columns(judgments))
    assert downloaded(page, "Merged qrels").decode() == JUDGING["merged"]
    page.get_by_role("tab", name="Audit").click()
    expect_view(page, {"shows": JUDGING["audit shows"]})
