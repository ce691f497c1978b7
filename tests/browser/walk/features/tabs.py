"""The controls inside the tabs, and a query's dialog."""

import re
from html import escape

from playwright.sync_api import expect

from tests.browser.actions import click, close_dialog, close_popover, downloaded, pick, settle

from ..model import Control, Overlay, Step, has_rivals
from .settings import CUTS, DIRECTION

_CORRECTIONS = ["Holm's correction", "no correction"]


def _open_a_query(page):
    page.locator(".stDataFrame").click(position={"x": 32, "y": 50})
    expect(page.get_by_role("dialog").locator(".query")).to_be_visible()
    settle(page)


def unfold_the_values_of_a_curve(walk):
    walk.go("Curves")
    fold, tables = (
        walk.page.locator("summary", has_text="Values"),
        walk.page.locator(".stDataFrame"),
    )
    for shown in (1, 0):
        walk.check()
        fold.first.click()
        expect(tables).to_have_count(shown)


def sort_the_queries(walk):
    walk.go("Queries")
    walk.check()
    before = walk.page.url
    walk.page.locator(".stDataFrame").click(position={"x": 76, "y": 15})
    walk.page.wait_for_url(lambda url: url != before and "queries.sort=query" in url)


def write_a_paragraph(walk):
    page, text = walk.page, f"Ship <b>{walk.any_of(range(100))}</b>."
    walk.go("Export")
    click(page, "paragraph")
    page.get_by_role("textbox", name="Your paragraph").fill(text)
    click(page, "Put it in the report")
    close_popover(page)
    system = walk.any_of(walk.held.systems)
    if has_rivals(walk.held):
        pick(page, "That page is about", system)
    first_page = downloaded(page, "Report").decode().partition("</section>")[0]
    assert escape(text) in first_page
    assert re.search(f"Why it fails</dt><dd>[^<]*{system} has", first_page)


def turn_the_direction_and_back(walk):
    walk.go("Queries")
    walk.check()
    picker = walk.page.get_by_role("combobox", name="Direction")
    first = picker.input_value()
    for arrow in (" → ".join(first.split(" → ")[::-1]), first):
        pick(walk.page, "Direction", arrow)
        expect(picker).to_have_value(arrow)


def _has_both_directions(held):
    return held.has_results and held.kind != "runs" and DIRECTION.value(held) == "Both"


def _systems(held):
    return list(held.systems)


def _first_system(held):
    return _systems(held)[0]


def _usual_top(held):
    return str(min(int(CUTS.value(held).split(",")[-1]), 10))


def _has_a_row_for_each_system(held):
    return has_rivals(held) and (held.kind == "runs" or DIRECTION.value(held) != "Both")


def system_in_sight(held):
    """On the tabs that show one at a time."""
    return SYSTEM.value(held) if SYSTEM.applies(held) else _first_system(held)


QUERY = Overlay(_open_a_query, close_dialog)
TEST = Overlay(lambda page: click(page, "Test"), close_popover)

SYSTEM = Control(
    "System", "select", _systems, _first_system, "Conventions", None, _has_a_row_for_each_system
)

CONTROLS = [
    Control("Log axis", "toggle", [True, False], True, "Curves"),
    Control("95% band", "toggle", [True, False], False, "Curves"),
    Control("Count ranks from 1", "toggle", [True, False], lambda h: h.kind == "runs", "Queries"),
    Control("Top", "number", ["4", "6"], _usual_top, "Queries", QUERY),
    Control("Baseline", "select", _systems, _first_system, "Compare", applies=has_rivals),
    Control(
        "For several pairs", "select", _CORRECTIONS, _CORRECTIONS[0], "Compare", TEST, has_rivals
    ),
    SYSTEM,
    Control("I expected", "text", ["", "0.5"], "", "Conventions"),
]
STEPS = [
    Step(unfold_the_values_of_a_curve),
    Step(sort_the_queries, weight=0.5),
    Step(write_a_paragraph, weight=0.5),
    Step(turn_the_direction_and_back, _has_both_directions),
]
