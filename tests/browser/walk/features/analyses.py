"""The views of the analyses, and the numbers that they take."""

from playwright.sync_api import expect

from tests.browser.actions import click, pick, type_in, views_of

from ..model import Step, has_results
from ..screen import read_controls

_NO_ANALYSES = ("Heat map", "Another tool gives another number?")
# For a view: its field, what that holds at first, what to type, and how the answer repeats it.
_NUMBERS = {
    "How many results": ("Target recall", "0.9", ["0.25", "0.5"], "a recall of {}"),
    "Threshold": ("Threshold", "", ["0.25", "0.5"], " {} gives"),
    "Rank fusion": ("Constant", "60", ["5", "20"], "1 / ({} + rank)"),
    "Weighted fusion": ("Weight", "", ["0.25", "0.5"], "The weight {} for"),
}


def _check(walk, view):
    walk.check()
    shown, answer = read_controls(walk.page), walk.page.locator(".conclusion")
    assert shown["View"] == view
    expect(answer).to_be_visible()
    if view in _NUMBERS:
        label, usual, _, words = _NUMBERS[view]
        number = walk.held.chosen.get(label, usual)
        expect(walk.page.get_by_role("textbox", name=label, exact=True)).to_have_value(number)
        if number:
            expect(answer).to_contain_text(words.format(number))


def look_at_a_view(walk):
    tab = walk.any_of(["Queries", "Compare", "What if"])
    walk.go(tab)
    expect(views_of(walk.page).first).to_be_visible()
    _, *others = views_of(walk.page).all_text_contents()
    view = walk.any_of(title for title in others if title not in _NO_ANALYSES)
    walk.go((tab, view))
    walk.held.chosen["view"] = tab, view
    _check(walk, view)
    if view in _NUMBERS:
        label, _, numbers, _ = _NUMBERS[view]
        walk.held.chosen[label] = walk.any_of(numbers)
        type_in(walk.page, label, walk.held.chosen[label])
        _check(walk, view)


def keep_a_variant_for_a_moment(walk):
    page = walk.page
    walk.go("What if")
    pick(page, "Keep as rows", "csls")
    page.keyboard.press("Escape")  # its list stays open
    walk.go("Summary")
    expect(page.get_by_role("table", name="summary")).to_contain_text("+ csls")
    walk.go("What if")
    click(page, "Remove csls")
    walk.go("Summary")


STEPS = [
    Step(look_at_a_view, has_results, 2),
    Step(keep_a_variant_for_a_moment, lambda held: held.has_results and held.kind == "matrix"),
]
