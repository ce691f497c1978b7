"""The gallery of failures, and the heat map."""

import re
from dataclasses import replace

from playwright.sync_api import expect

from tests.browser.actions import click, close_dialog, downloaded, pick, settle, type_in

from ..handing_over import through_the_link
from ..model import Control, Step, has_rivals, on
from ..oracle import evaluated, is_rounded
from .tabs import SYSTEM, system_in_sight

_CARDS = """cards => cards.map(card => [
    card.dataset.query,
    [...card.querySelectorAll(".asked small, .whose")].map(small => small.textContent)
        .filter(text => text !== "Nothing was returned."),
])"""


def _has_a_matrix(held):
    return held.has_results and held.kind != "runs"


def _orders(held):
    return [*(["By class"] if held.kind == "features" else []), "As given", "By rank, worst first"]


def _open_list(page, label):
    page.get_by_role("combobox", name=label, exact=True).scroll_into_view_if_needed()
    settle(page)
    page.get_by_role("combobox", name=label, exact=True).click()
    expect(page.get_by_role("option").first).to_be_visible()
    return page.get_by_role("option")


def _values(walk, system, measure):
    question = walk.question
    result = evaluated(walk.held, question, system, question.rows[0], [measure])
    return result.per_query[measure].rename(str)


def _checked_cards(walk, finder=None):
    """Their queries, once each card's figures have been found to be the library's."""
    walk.check()
    systems = [system_in_sight(walk.held), *filter(None, [finder])]
    cards = walk.page.locator(".gallery .card").evaluate_all(_CARDS)
    for query, texts in cards:
        for system, text in zip(systems, texts[-len(systems) :], strict=True):
            measure, figure = text.split()[-2:]
            value = _values(walk, system, measure)[query]
            assert is_rounded(figure, value), f"{query}: {text} ≠ {value}"
    return [query for query, _ in cards]


def step_through_the_gallery(walk):
    walk.go("Queries")
    page, cards = walk.page, walk.page.locator(".gallery .card")
    expect(cards.first).to_be_visible()
    queries = _checked_cards(walk)
    cards.first.click()
    for key, query in ((None, queries[0]), ("ArrowRight", queries[1]), ("ArrowLeft", queries[0])):
        if key:
            page.keyboard.press(key)
        expect(page.get_by_role("dialog").locator(".query")).to_have_text(query)
        settle(page)
    close_dialog(page)


def see_what_another_system_finds(walk):
    walk.go("Queries")
    _open_list(walk.page, "Show").last.click()
    expect(walk.page.locator(".conclusion")).to_contain_text("the other way round")
    others = [name for name in walk.held.systems if name != system_in_sight(walk.held)]
    _checked_cards(walk, others[-1])
    _open_list(walk.page, "Show").first.click()
    expect(walk.page.locator(".conclusion")).not_to_contain_text("the other way round")


def page_or_search_the_gallery(walk):
    walk.go("Queries")
    if SLICE.applies(walk.held):
        walk.set(SLICE, "All queries")
    page, cards = walk.page, walk.page.locator(".gallery .card")
    expect(cards).to_have_count(6)
    worst = _checked_cards(walk)
    if walk.any_of(["page", "search"]) == "page":
        click(page, "Less bad")
        expect(cards.first).not_to_have_attribute("data-query", worst[0])
        assert not set(_checked_cards(walk)) & set(worst)
        click(page, "Worse")
    else:
        type_in(page, "Find a query", "no such query")
        expect(cards).to_have_count(0)
        type_in(page, "Find a query", "")
    expect(cards.first).to_have_attribute("data-query", worst[0])
    assert _checked_cards(walk) == worst


def filter_by_a_cause(walk):
    walk.go("Queries")
    walk.check()
    page, causes = walk.page, walk.page.locator(".causes button")
    if not causes.count():
        return
    button = causes.nth(walk.any_of(range(causes.count())))
    cause, count = button.get_attribute("data-cause"), int(button.inner_text().split()[0])
    button.click()
    expect(page.locator(".gallery .cause")).to_have_text([cause] * min(count, 6))
    expect(button).to_have_attribute("aria-pressed", "true")
    _checked_cards(walk)
    button.click()
    expect(button).to_have_attribute("aria-pressed", "false")


def _picture_one_system(walk):
    page = walk.page
    of_all = downloaded(page, "Examples as SVG")
    pick(page, "Systems, one above another", walk.any_of(list(walk.held.systems)))
    page.keyboard.press("Escape")  # its list stays open
    settle(page)
    assert len(downloaded(page, "Examples as SVG")) < len(of_all)
    page.get_by_role("combobox", name="Systems, one above another").press("Backspace")
    page.keyboard.press("Escape")
    settle(page)


def pin_one_of_the_best(walk):
    walk.go("Queries")
    page, pin = walk.page, walk.page.locator(".pin").first
    worst = _checked_cards(walk)[0]
    click(page, "Best first", "radio")
    expect(page.locator(".gallery .card").first).not_to_have_attribute("data-query", worst)
    settle(page)
    pin.click()
    expect(pin).to_have_text("Pinned")
    settle(page)
    assert through_the_link(page, ".pin[aria-pressed=true]") == ["Pinned"]
    page.get_by_text("Show the figure").click()
    expect(page.get_by_role("img", name="The pinned queries")).to_be_visible()
    settle(page)
    if has_rivals(walk.held):
        _picture_one_system(walk)
    page.get_by_text("Show the figure").click()
    expect(page.get_by_role("img", name="The pinned queries")).to_have_count(0)
    settle(page)
    assert downloaded(page, "Examples as PDF").startswith(b"%PDF")
    click(page, "Unpin all")
    expect(pin).to_have_text("Pin")
    click(page, "Worst first", "radio")
    expect(page.locator(".gallery .card").first).to_have_attribute("data-query", worst)


def open_a_cell_of_the_matrix(walk):
    page, area = walk.page, walk.page.locator(".nsewdrag")
    walk.set(ORDER, "As given")
    walk.check()
    queries = _values(walk, system_in_sight(walk.held), "MRR").index
    area.scroll_into_view_if_needed()
    box, at = area.bounding_box(), walk.any_of(range(len(queries)))
    share = (at + 0.5) / len(queries)
    page.mouse.move(box["x"] + share * box["width"], box["y"] + share * box["height"], steps=3)
    expect(page.locator(".hovertext")).to_have_text(re.compile(rf"^[^#]*#{at}\D"))  # the row's name
    page.mouse.down()
    page.mouse.up()
    expect(page.get_by_role("dialog").locator(".query")).to_have_text(queries[at])
    settle(page)
    close_dialog(page)


def zoom_into_the_matrix(walk):
    walk.go("Matrix")
    page = walk.page
    page.locator(".nsewdrag").scroll_into_view_if_needed()
    box = page.locator(".nsewdrag").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 4, box["y"] + box["height"] / 4)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=5)
    page.mouse.up()
    expect(page.get_by_role("button", name="Whole matrix")).to_be_visible()
    settle(page)
    click(page, "Whole matrix")
    expect(page.get_by_role("button", name="Whole matrix")).to_have_count(0)


_has_scores = on("matrix", "features")

ORDER = Control("Order", "select", _orders, lambda h: _orders(h)[0], "Matrix", None, _has_scores)
SLICE = Control(
    "Slice", "select", ["All queries", "class: 1"], "All queries", "Queries", None, on("features")
)

CONTROLS = [
    ORDER,
    SLICE,
    replace(SYSTEM, tab="Matrix", applies=lambda held: _has_scores(held) and SYSTEM.applies(held)),
]
STEPS = [
    Step(step_through_the_gallery),
    Step(see_what_another_system_finds, has_rivals),
    Step(page_or_search_the_gallery),
    Step(filter_by_a_cause),
    Step(pin_one_of_the_best),
    Step(open_a_cell_of_the_matrix, _has_a_matrix),
    Step(zoom_into_the_matrix, _has_a_matrix),
]
