import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests import samples
from tests.browser.actions import WATCH, click, drop, expect_figures, settle, type_in
from tests.browser.driver import DASHBOARD, serving

pytestmark = pytest.mark.browser


def test_an_upload_outlasts_its_server_and_is_listed_only_once_saved(
    browser, tmp_path, monkeypatch, pytestconfig
):
    monkeypatch.setenv("RANKSCOPE_HOME", str(tmp_path))
    page, other = (browser.new_page(viewport={"width": 1440, "height": 900}) for _ in range(2))
    with serving(DASHBOARD, pytestconfig.rootpath) as address:  # which ends by killing it
        page.goto(address)
        drop(page, {"secret.npy": samples.SCORES})
        expect(page.locator(".loaded")).to_have_text(["secret.npy"], timeout=90_000)
        type_in(page, "K", "2")
        expect_figures(page, {"Recall@2": "0.7500"})
        link, table = page.url, page.get_by_role("table", name="summary").inner_text()
        settle(page)
        page.evaluate(WATCH)
    with serving(DASHBOARD, pytestconfig.rootpath, urlsplit(address).port):
        # The tab that was left open finds its way back, and so does a reload.
        expect(page.locator(".stApp")).to_have_attribute("data-test-connection-state", "CONNECTED")
        page.wait_for_function("window.ranAgain")
        settle(page)
        type_in(page, "K", "4")
        expect_figures(page, {"Recall@4": "1.0000"})
        page.go_back()
        page.reload()
        expect_figures(page, {"Recall@2": "0.7500"})
        assert (page.url, page.get_by_role("table", name="summary").inner_text()) == (link, table)

        other.goto(address)
        expect(other.get_by_role("button", name="Try an example")).to_have_count(3)
        settle(other)
        assert not re.search("secret|Saved evaluations|0.7500", other.inner_text("body"))

        click(page, "Save")
        page.get_by_role("textbox", name="Name of the evaluation").fill("![x](y) May")
        click(page, "Save it")
        expect(page.get_by_test_id("stSidebar")).to_contain_text("Saved as")
        other.reload()
        expect(other.get_by_text("![x](y) May")).to_be_visible()
        click(other, "Open the evaluation")
        expect_figures(other, {"Recall@2": "0.7500"})
        assert other.url == link
    page.close()
    other.close()


def test_each_change_is_one_step_back_and_the_link_is_copied(visit):
    page = visit("")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    expect(page.locator("input[type=file]")).to_be_attached()
    settle(page)
    drop(page, {"a.npy": samples.SCORES})
    expect_figures(page, {"Recall@1": "0.5000"})
    type_in(page, "K", "2")
    expect_figures(page, {"Recall@2": "0.7500"})
    click(page, "Copy link")
    assert page.evaluate("navigator.clipboard.readText()") == page.url
    drop(page, {"b.npy": samples.SCORES.T})
    expect(page.locator(".loaded")).to_have_count(2)
    settle(page)

    page.go_back()
    expect(page.locator(".loaded")).to_have_text(["a.npy"])
    expect_figures(page, {"Recall@2": "0.7500"})
    page.go_back()
    expect(page.get_by_role("textbox", name="K", exact=True)).to_have_value("1, 4")
    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_have_text("Rankscope")
    page.go_forward()
    expect_figures(page, {"Recall@1": "0.5000"})
    page.go_forward()
    expect_figures(page, {"Recall@2": "0.7500"})
    page.go_forward()
    expect(page.locator(".loaded")).to_have_count(2)


def save_as(page, name):
    page.get_by_role("button", name=re.compile(r"(^|\s)Save(\s|$)")).first.click()
    page.get_by_role("textbox", name="Name of the evaluation").fill(name)
    click(page, "Save it")
    expect(page.get_by_test_id("stSidebar")).to_contain_text(f"aved as {name}")


def test_a_colleague_takes_nothing_of_the_leads(
    visit, colleague, tmp_path, monkeypatch, pytestconfig
):
    monkeypatch.setenv("RANKSCOPE_HOME", str(tmp_path))
    with serving(DASHBOARD, pytestconfig.rootpath) as address:
        lead, links = visit(f"{address}/matrix"), []
        for count, name in enumerate(["first.npy", "second.npy"], 1):
            settle(lead)
            drop(lead, {name: samples.SCORES * count})
            expect(lead.locator(".loaded")).to_have_count(count)
            settle(lead)
            links.append(lead.url)
        colleague.goto(links[1])
        expect_figures(colleague, {"Recall@1": "0.5000"})
        save_as(colleague, "Theirs")
        save_as(lead, "Mine")  # on the first click, though the list has changed

        click(colleague, "Rankscope", "link")
        for left in (1, 0):
            click(colleague, "Delete")
            click(colleague, "Delete this entry")
            expect(colleague.get_by_role("button", name="Open the evaluation")).to_have_count(left)
        colleague.goto(links[0])
        click(colleague, "Save")
        expect(colleague.get_by_role("button", name="Save it")).to_be_visible()
        expect(colleague.get_by_text("Delete it from the server")).to_have_count(0)

        for count, link in enumerate(links, 1):
            expect(visit(link).locator(".loaded")).to_have_count(count)
        start = visit(address)
        click(start, "List it again")
        click(start, "Delete")
        click(start, "Delete this entry")
        lead.reload()
        click(lead, "Save")
        lead.get_by_text("Delete it from the server").click()
        expect(lead.get_by_text("This link, and 1 other")).to_be_visible()
        assert len(list((tmp_path / "uploads").iterdir())) == 2
        click(lead, "Yes, delete it")
        expect(lead.get_by_text("The evaluation and its files were deleted")).to_be_visible()
        assert not list((tmp_path / "uploads").iterdir())
