import os
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

from tests.browser.driver import DASHBOARD, find_chromium, open_browser, serving

_PATIENCE_MS = 60_000

expect.set_options(timeout=_PATIENCE_MS)


@pytest.fixture(scope="package")
def browser():
    if find_chromium() is None:
        reason = "no Chromium on PATH: install it, or set CHROMIUM to a browser's path"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    with open_browser() as browser:
        yield browser


@pytest.fixture(scope="package")
def address(browser, pytestconfig):
    with serving(DASHBOARD, pytestconfig.rootpath) as address:
        yield address


@pytest.fixture
def visit(browser, address):
    """Open a page. Any request that it makes to another host fails the test."""
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    context.set_default_timeout(_PATIENCE_MS)
    outside = []

    def refuse(route):
        outside.append(route.request.url)
        route.abort()

    context.route(lambda url: not url.startswith(("http://127.0.0.1:", "file:")), refuse)

    def open_page(path):
        page = context.new_page()
        page.goto(urljoin(address, path))
        return page

    yield open_page
    context.close()
    assert not outside


@pytest.fixture
def colleague(browser):
    """Another browser, with cookies of its own."""
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        yield context.new_page()
