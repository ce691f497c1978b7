import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests import samples
from tests.browser.actions import (
    WATCH,
    click,
    close_popover,
    downloaded,
    drop,
    expect_figures,
    settle,
    type_in,
)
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


def files_with(texts):
    corpus = samples.lines([{"_id": key, "text": text} for key, text in texts.items()])
    return FILES | {"new.json": samples.as_json({"q": [*texts, "a"]}), "corpus.jsonl": corpus}


def start(page, files=FILES, depth=None):
    drop(page, files)
    expect(page.get_by_text("old leads on")).to_be_visible()
    page.get_by_role("link", name="Judge").click()
    if depth:
        page.get_by_role("spinbutton", name="Depth").fill(str(depth))
        page.keyboard.press("Enter")
        expect(page.get_by_text(f"from the top {depth}")).to_be_visible()
    page.get_by_role("button", name="Start judging").click()
    expect(page.locator(".document")).to_be_visible()
    settle(page)


def press(page, key, on):
    expect(page.locator(".document")).to_contain_text(on)
    # The buttons, which listen for the keys, may come after the text.
    expect(page.get_by_role("button", name=f"Shortcut {key}")).to_be_enabled()
    settle(page)
    page.keyboard.press(key)


def press_on_the_keypad(page, digit):
    """With Num Lock on, which Playwright's own keyboard has off."""
    key = {"key": digit, "code": f"Numpad{digit}", "windowsVirtualKeyCode": 96 + int(digit)}
    devtools = page.context.new_cdp_session(page)
    for event in ("keyDown", "keyUp"):
        devtools.send("Input.dispatchKeyEvent", key | {"type": event, "isKeypad": True})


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
        expect(page.get_by_role("button", name="Start judging")).to_be_visible()
        expect(visit(address + link).get_by_role("alert")).to_contain_text("no judging set")


def test_the_first_key_after_a_restart_counts(visit, pytestconfig):
    with serving(DASHBOARD, pytestconfig.rootpath) as address:
        page = visit(f"{address}/runs")
        start(page)
        page.evaluate(WATCH)
    with serving(DASHBOARD, pytestconfig.rootpath, urlsplit(address).port):
        page.wait_for_function("window.ranAgain")
        press(page, "1", on=TEXTS["b"])
        expect(page.get_by_text("1 of 4 judged")).to_be_visible()


def test_a_reload_loses_neither_the_runs_nor_the_set(visit):
    page = visit("runs")
    start(page)
    press_on_the_keypad(page, "2")
    expect(page.get_by_text("1 of 4 judged")).to_be_visible()
    assert re.search(r"/judge\?set=[\w-]+$", page.url)
    page.reload()
    click(page, "Runs and qrels", "link")
    expect(page.locator(".loaded")).to_have_count(len(FILES))
    page.reload()
    expect(page.get_by_text("The scores below lack 1 new grade")).to_be_visible()
    click(page, "Judge", "link")
    page.get_by_role("spinbutton", name="Depth").fill("2")
    page.keyboard.press("Enter")
    expect(page.get_by_text("2 unjudged pairs from the top 2")).to_be_visible()
    page.reload()
    expect(page.get_by_text("2 unjudged pairs from the top 2")).to_be_visible()
    click(page, "Back to the set of 4 pairs")
    expect(page.get_by_text("1 of 4 judged")).to_be_visible()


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


def test_two_browsers_grade_twenty_pairs_at_once(visit, colleague):
    page = visit("runs")
    start(page, files_with({f"d{n}": f"text {n}" for n in range(20)}), depth=20)
    colleague.goto(page.url)
    expect(colleague.locator(".document")).to_be_visible()
    type_in(colleague, "Your name", "Bo")
    colleague.get_by_role("heading", level=1).click()
    expected = {"q 0 a 2"}
    for _ in range(10):
        shown = {}
        for grade, one in enumerate([page, colleague], 1):
            settle(one)
            shown[one] = one.locator(".document small").inner_text()
            expected.add(f"q 0 {shown[one]} {grade}")
        for grade, one in enumerate(shown, 1):
            one.keyboard.press(str(grade))
        for one, doc in shown.items():
            expect(one.get_by_text(re.compile(f"Your last: .*text {doc[1:]}$"))).to_be_visible()
    assert set(downloaded(page, "Merged qrels").decode().splitlines()) == expected
    assert len(expected) == 21
    assert downloaded(page, "New judgments").decode().count(",1.0,user,Judge 1") == 10
    assert downloaded(page, "New judgments").decode().count(",2.0,user,Bo") == 10


def test_undo_is_ones_own_and_a_disagreement_is_shown(visit, colleague):
    page = visit("runs")
    start(page, files_with({"b": "first", "c": "second"}))
    page.get_by_role("button", name="Highly relevant").evaluate("b => { b.click(); b.click(); }")
    expect(page.locator(".document")).to_contain_text("second")
    colleague.goto(page.url)
    expect(colleague.get_by_text("Others are grading the last 1 pair")).to_be_visible()
    expect(colleague.get_by_role("button", name="Undo")).to_be_disabled()
    page.reload()
    press(page, "u", on="second")
    expect(page.get_by_text("0 of 2 judged")).to_be_visible()
    press(page, "2", on="first")
    expect(page.locator(".document")).to_contain_text("second")

    click(colleague, "Take one anyway")
    press(colleague, "0", on="second")
    expect(colleague.get_by_text("2 of 2 judged")).to_be_visible()
    press(page, "1", on="second")
    expect(page.get_by_text("People gave 1 pair different grades")).to_be_visible()
    click(page, "Disagreements", "tab")
    press(page, "2", on="second")
    expect(page.get_by_text("Every disagreement is settled")).to_be_visible()

    expect(colleague.get_by_role("button", name="Delete")).to_have_count(0)
    click(page, "Delete")
    click(page, "Delete this set")
    assert downloaded(colleague, "Merged qrels") == b"q 0 a 2\nq 0 b 2\nq 0 c 0\n"


def test_the_next_document_opens_at_its_top(visit):
    page = visit("runs")
    start(page, files_with({"b": "first " * 2000, "c": "second " * 2000}))
    expect(page.get_by_text("address can judge too")).to_be_in_viewport()
    assert page.locator(".reading").evaluate("box => { box.scrollTop = 300; return box.scrollTop }")
    press(page, "1", on="first")
    expect(page.locator(".document")).to_contain_text("second")
    assert page.locator(".reading").evaluate("box => box.scrollTop") == 0


def test_runs_offers_the_new_grades_and_judges_the_runs_that_it_holds(visit):
    def judge_them():
        click(page, "Queries", "tab")
        page.get_by_text("Unjudged", exact=True).click()
        click(page, "Judge them")

    page = visit("runs")
    start(page)
    for graded, on, recall in ((1, "b", "0.5000"), (2, "c", "0.6667")):
        press(page, "2", on=TEXTS[on])
        expect(page.get_by_text(f"{graded} of 4 judged")).to_be_visible()
        click(page, "Runs and qrels", "link")
        expect(page.get_by_text("The scores below lack 1 new grade")).to_be_visible()
        click(page, "Use the new grades")
        click(page, "Summary", "tab")
        expect_figures(page, {"Recall@5": recall}, row=1)
        expect(page.get_by_role("button", name="Use the new grades")).to_have_count(0)
        expect(page.locator(".loaded", has_text="judged-")).to_have_count(1)
        judge_them()
    press(page, "u", on=TEXTS["d"])
    expect(page.get_by_text("1 of 4 judged")).to_be_visible()
    click(page, "Runs and qrels", "link")
    click(page, "Use the new grades")
    click(page, "Summary", "tab")
    expect_figures(page, {"Recall@5": "0.5000"}, row=1)
    click(page, "Remove all")
    drop(page, {"qrels.txt": FILES["qrels.txt"], "other.json": samples.as_json({"q": ["z"]})})
    judge_them()
    expect(page.get_by_text("from the top 10 of other")).to_be_visible()


def test_a_graded_file_of_any_name_adds_to_the_example(visit):
    page = visit("judge")
    click(page, "Try an example")
    page.get_by_role("spinbutton", name="Most pairs").fill("3")
    page.keyboard.press("Enter")
    expect(page.get_by_text("3 unjudged pairs from the top 10")).to_be_visible()
    head, row, *_ = downloaded(page, "Download the pool").splitlines()
    drop(page, {"Book1.csv": head + b"\n" + row.replace(b",,", b",11,", 1)})
    expect(page.get_by_role("alert")).to_contain_text("a grade of 11")
    settle(page)
    drop(page, {"Book1.csv": head + b"\n" + row.replace(b",,", b",1,", 1)})
    expect(page.get_by_text("Book1.csv adds 1 judgment to")).to_be_visible()
    expect(page.locator(".loaded", has_text="bm25.run")).to_be_visible()


def test_the_model_goes_on_whatever_the_page_does_until_it_is_stopped(
    visit, pytestconfig, monkeypatch
):
    monkeypatch.setenv("RANKSCOPE_JUDGE_CONCURRENCY", "1")
    with model_server(monkeypatch) as model, serving(DASHBOARD, pytestconfig.rootpath) as address:
        model.delay = 1
        page = visit(f"{address}/runs")
        start(page, files_with({f"d{n}": f"say{n} 1" for n in range(200)}), depth=200)
        click(page, "Ask a model", "tab")
        page.get_by_role("button", name="Start", exact=True).dblclick()
        expect(page.get_by_text("The model has been through")).to_be_visible()
        page.get_by_role("tab", name="Audit").click()
        link = page.url
        page.close()
        page = visit(link)
        later = len(model.requests) + 4
        page.wait_for_function(
            "least => document.body.innerText.match(/(\\d+) of 200 judged/)?.[1] >= least",
            arg=later,
        )
        page.get_by_test_id("stMain").get_by_role("button", name="Stop").click()
        page.get_by_role("tab", name="Ask a model").click()
        expect(page.get_by_text("Stopped, with")).to_be_visible()
        expect(page.get_by_text(f"{len(model.requests)} of 200 judged")).to_be_visible()
        assert set(model.seen.values()) == {1}


def test_keys_wait_for_a_question_and_runs_offers_the_grades_of_two_sets(visit):
    page = visit("runs")
    start(page)
    for question in ("Delete", "Name this set"):
        click(page, question)
        page.keyboard.press("1")
        settle(page)
        close_popover(page)
        expect(page.get_by_text("0 of 4 judged")).to_be_visible()
    click(page, "Name this set")
    type_in(page, "Name of the set", "First")
    expect(page.get_by_role("button", name="Rename")).to_be_visible()
    settle(page)
    for doc in "bcd":
        press(page, "2", on=TEXTS[doc])
    expect(page.get_by_text("3 of 4 judged")).to_be_visible()
    click(page, "Start another")
    click(page, "Start judging")
    press(page, "0", on=TEXTS["b"])
    expect(page.get_by_text("1 of 4 judged").first).to_be_visible()
    click(page, "Runs and qrels", "link")
    expect(page.get_by_text("lack 3 new grades").locator("..")).to_contain_text(
        'from the set "First" and the set of 4 pairs (top 10)'
    )
    click(page, "Use the new grades")
    expect(page.get_by_role("button", name="Use the new grades")).to_have_count(0)
    expect_figures(page, {"Recall@5": "0.6667"}, row=1)  # the later 0 for b counts
