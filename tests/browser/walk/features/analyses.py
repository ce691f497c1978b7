"""The views of Breakdown and What if, and the numbers that they take."""

from playwright.sync_api import expect

from tests.browser.actions import click, pick, settle, type_in

from ..model import Step, has_results
from ..screen import SETTERS, read_controls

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


def _choose_a_view(walk, view):
    if view != read_controls(walk.page)["View"]:
        SETTERS["segments"](walk.page, "View", view)
        walk.held.chosen[f"view of {walk.held.tab}"] = view
        expect(walk.page.get_by_role("radio", name=view, exact=True)).to_be_checked()
    _check(walk, view)


def _views(walk, tab):
    """Those on offer, once the tab has been found on the view that it was left on."""
    walk.go(tab)
    radios = walk.page.get_by_role("tabpanel", name=tab).get_by_role("radio")
    expect(radios.first).to_be_visible()
    settle(walk.page)
    views, last = radios.all_text_contents(), walk.held.chosen.get(f"view of {tab}")
    _check(walk, last if last in views else views[0])
    return views


def look_at_a_view(walk):
    view = walk.any_of(_views(walk, walk.any_of(["Breakdown", "What if"])))
    _choose_a_view(walk, view)
    if view in _NUMBERS:
        label, _, numbers, _ = _NUMBERS[view]
        walk.held.chosen[label] = walk.any_of(numbers)
        type_in(walk.page, label, walk.held.chosen[label])
        _check(walk, view)


def keep_a_variant_for_a_moment(walk):
    page = walk.page
    _views(walk, "What if")
    _choose_a_view(walk, "Rescoring")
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
