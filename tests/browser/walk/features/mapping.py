"""Open the mapping screen on a log of unknown fields, map it, and put the page back as it was."""

from playwright.sync_api import TimeoutError as Timeout
from playwright.sync_api import expect

from tests import samples
from tests.browser.actions import adjust, click, drop, remove, settle

from ..model import Step

_LOG = samples.lines(
    {"case": f"q{n}", "got": ["d1", "d2"], "also": ["d3"], "asked": "Why?", "eval": {"n": n}}
    for n in range(3)
)
_FOR_SHOWING = [("Question", "asked"), ("Answer score", "eval.n"), ("Latency", "eval.n")]


def _choose(page, label, field):
    box = page.get_by_role("combobox", name=label, exact=True)
    option = page.get_by_role("option", name=field, exact=True)
    for tries_left in (2, 1, 0):  # a scroll closes the list, and a fold that is opening scrolls
        box.scroll_into_view_if_needed()
        settle(page)
        box.click()
        settle(page)
        try:
            option.click(timeout=5000)
            break
        except Timeout:
            if not tries_left:
                raise
            page.keyboard.press("Escape")
    settle(page)
    page.keyboard.press("Escape")
    settle(page)


def map_a_log(walk):
    page = walk.page
    walk.go()
    drop(page, {"odd.jsonl": _LOG})
    expect(page.get_by_text("The fields of odd.jsonl")).to_be_visible()
    for label, field in walk.random.sample([("Query", "case"), ("Results", "got")], 2):
        _choose(page, label, field)
    page.get_by_text("Texts, answer scores and latency").click()
    settle(page)
    _choose(page, *walk.any_of(_FOR_SHOWING))
    expect(page.get_by_text("The first query, as it is read")).to_be_visible()
    if walk.any_of(["done", "once more"]) == "once more":
        click(page, "Done")
        adjust(page, "odd.jsonl")
        click(page, "Map fields")
        expect(page.get_by_text("The first query, as it is read")).to_be_visible()
    remove(page, "odd.jsonl")


STEPS = [Step(map_a_log, lambda held: held.kind == "runs" and held.has_results)]
