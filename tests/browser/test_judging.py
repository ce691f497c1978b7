import pytest
from playwright.sync_api import expect

from tests import samples
from tests.browser.actions import downloaded, drop, expect_figures, wait_until_idle
from tests.browser.driver import DASHBOARD, serving
from tests.model_server import model_server

pytestmark = pytest.mark.browser

TEXTS = {"b": "say 2", "c": "<b>say</b> 0", "d": "say 1", "e": "say nothing"}
FILES = {
    "qrels.txt": b"q 0 a 2\n",
    "old.json": samples.as_json({"q": ["a"]}),
    "new.json": samples.as_json({"q": list(TEXTS)}),
    "topics.tsv": b"q\twhat is the question\n",
    "corpus.jsonl": samples.lines([{"_id": key, "text": text} for key, text in TEXTS.items()]),
}


def start(page):
    drop(page, FILES)
    expect(page.get_by_text("new would pass old")).to_be_visible()
    page.get_by_role("link", name="Judge").click()
    page.get_by_role("button", name="Start judging").click()


def press(page, key, on):
    expect(page.locator(".document")).to_contain_text(on)
    wait_until_idle(page)
    page.keyboard.press(key)


def test_judgments_survive_a_killed_server(visit, pytestconfig):
    with serving(DASHBOARD, pytestconfig.rootpath) as address:
        page = visit(f"{address}/runs")
        start(page)
        press(page, "1", on=TEXTS["b"])
        press(page, "u", on=TEXTS["c"])
        press(page, "2", on=TEXTS["b"])
        press(page, "s", on=TEXTS["c"])
        press(page, "0", on=TEXTS["d"])
        expect(page.get_by_text("2 of 4 judged")).to_be_visible()
        link = page.url.removeprefix(address)
    # Leaving the block killed the server, with no chance to tidy up.
    with serving(DASHBOARD, pytestconfig.rootpath) as address:
        page = visit(address + link)
        expect(page.locator(".document")).to_contain_text(TEXTS["e"])
        merged = downloaded(page, "Merged qrels")
        assert merged == b"q 0 a 2\nq 0 b 2\nq 0 d 0\n"
        page.get_by_role("button", name="Delete").click()
        page.get_by_role("button", name="Delete this set").click()
        expect(page.get_by_role("button", name="Try an example")).to_be_visible()
        expect(visit(address + link).get_by_role("alert")).to_contain_text("no judging set")


def test_a_model_judges_is_audited_and_its_grades_load_back(visit, pytestconfig, monkeypatch):
    with model_server(monkeypatch) as model, serving(DASHBOARD, pytestconfig.rootpath) as address:
        page = visit(f"{address}/runs")
        start(page)
        page.get_by_role("tab", name="Ask a model").click()
        expect(page.get_by_text("4 pairs go to tiny")).to_contain_text(model.address)
        assert not model.requests
        page.get_by_role("button", name="Start", exact=True).click()
        expect(page.get_by_text("3 of 4 judged, 3 of them model-labelled")).to_be_visible()
        judged = downloaded(page, "New judgments")

        page.get_by_role("tab", name="Audit").click()
        expect(page.locator(".document")).to_be_visible()
        page.get_by_role("button", name="Partly relevant").click()
        expect(page.get_by_text("Cohen's kappa")).to_be_visible()
        expect(page.get_by_text("3 of 4 judged, 2 of them model-labelled")).to_be_visible()

        page.get_by_role("link", name="Runs and qrels").click()
        expect_figures(page, {"Recall@5": "0.0000"}, row=1)
        drop(page, {"rankscope-judged.csv": judged})
        expect_figures(page, {"Recall@5": "0.6667"}, row=1)
        expect(page.get_by_text("3 of its grades are model-labelled")).to_be_visible()
