"""The Summary's own controls, the options of its plot, and the names of the sides."""

from itertools import pairwise

from playwright.sync_api import expect

from tests.browser.actions import click, close_popover, settle

from ..model import Control, Overlay, Step, has_results, has_rivals, on
from ..screen import read_summary
from .settings import MISSING, MORE

PLOT = Overlay(lambda page: click(page, "Plot"), close_popover)


def sort_and_back(walk):
    walk.go("Summary")
    table = walk.page.get_by_role("table", name="summary")
    heading = table.locator("thead button").first
    heading.click()
    expect(table.locator("[aria-sort]")).to_have_count(1)
    totals = {}
    for system, figures in read_summary(walk.page):
        totals[system] = totals.get(system, 0) + float(figures[heading.text_content()])
    means = list(totals.values())
    assert all(later <= first + 0.011 for first, later in pairwise(means))
    heading.click()
    expect(table.locator("[aria-sort]")).to_have_count(0)


def show_or_hide_a_measure(walk):
    walk.go("Summary")
    if not walk.page.get_by_role("button", name="Measures").count():
        return  # only typed measures are shown
    click(walk.page, "Measures")
    pills = walk.page.get_by_test_id("stPopoverBody").get_by_test_id("stButtonGroup")
    label = walk.any_of(pills.locator("button").all_inner_texts()).strip()
    headings = walk.page.locator(f"table[aria-label=summary] thead button[value='{label}']")
    before = headings.count()
    pills.get_by_text(label, exact=True).click()
    settle(walk.page)
    expect(headings).to_have_count(1 - before)
    close_popover(walk.page)


def leave_out_the_missing(walk):
    walk.go("Summary")
    click(walk.page, "Leave out the missing queries")
    MISSING.choose(walk.held, "left out")


def counts_missing_queries(held):
    return held.kind == "runs" and held.has_results and MISSING.value(held) != "left out"


CONTROLS = [
    Control("Intervals", "toggle", [True, False], False, "Summary"),
    Control("Curves end at", "number", ["", "4", "9"], "", "Summary", PLOT),
    Control("Curves end at", "number", ["", "4", "9"], "", "Curves"),
    Control("The rows are", "text", ["", "photo"], "", overlay=MORE, applies=on("matrix")),
    Control("The columns are", "text", ["", "*words*"], "", overlay=MORE, applies=on("matrix")),
]
STEPS = [
    Step(sort_and_back, has_rivals),
    Step(show_or_hide_a_measure, has_results),
    Step(leave_out_the_missing, counts_missing_queries),
]
