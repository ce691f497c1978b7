import pytest
from playwright.sync_api import expect

from tests import samples
from tests.browser.actions import drop, type_in

pytestmark = pytest.mark.browser

FILES = {
    "qrels.txt": b"q1 0 a 1\nq2 0 a 1\nq3 0 a 1\nq3 0 b 0\n",
    "old.json": samples.as_json({"q1": ["x", "a"], "q2": ["a"], "q3": ["a", "b"]}),
    "new.json": samples.as_json({"q3": ["b", "x", "a"], "q2": ["x", "a"], "q1": ["a"]}),
    "topics.tsv": b"q1\tthe first question\nq3\tis <b>this</b> the third question\n",
}


def test_from_two_runs_to_the_worst_regression_in_two_clicks(visit):
    page = visit("runs")
    drop(page, FILES)
    page.get_by_role("tab", name="Compare").click()
    page.get_by_role("button", name="Worst regression").click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("is <b>this</b> the third question")
    expect(dialog).to_contain_text("new · nDCG@10 0.5000")
    rows = dialog.get_by_role("table", name="new").locator("tbody tr")
    expect(rows).to_have_text(
        ["1st↑ 1b✗ not relevant", "2ndonly herex? unjudged", "3rd↓ 2a✓ relevant"]
    )


def test_a_point_a_row_and_a_search_open_their_query(visit):
    page = visit("runs")
    drop(page, FILES)

    def expect_open(text):
        expect(page.get_by_role("dialog").locator(".query")).to_contain_text(text)
        page.get_by_role("dialog").get_by_role("button", name="Close").click()
        expect(page.get_by_role("dialog")).to_have_count(0)

    page.get_by_role("tab", name="Compare").click()
    page.locator(".barlayer .point").last.click(force=True)
    expect_open("the first question")
    page.get_by_role("tab", name="Queries").click()
    page.locator(".stDataFrame").click(position={"x": 32, "y": 85})
    expect_open("q2")
    type_in(page, "Find a query", "third")
    expect(page.locator(".gallery .card")).to_have_count(1)
    page.locator(".gallery .card").click()
    expect_open("q3")


def test_a_drop_survives_reruns_while_it_is_read(visit):
    page = visit("runs")
    drop(page, FILES)
    for _ in range(15):
        page.keyboard.press("r")
        page.wait_for_timeout(40)
    expect(page.locator(".loaded")).to_have_text(
        ["old.json", "new.json", "qrels.txt", "topics.tsv"]
    )
