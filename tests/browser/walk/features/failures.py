"""The gallery of failures, and the heat map."""

from playwright.sync_api import expect

from tests.browser.actions import click, close_dialog, settle

from ..model import Control, Step, has_rivals, on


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


def step_through_the_gallery(walk):
    walk.go("Queries")
    page, cards = walk.page, walk.page.locator(".gallery .card")
    expect(cards.first).to_be_visible()
    queries = cards.evaluate_all("cards => cards.map(card => card.dataset.query)")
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
    settle(walk.page)
    _open_list(walk.page, "Show").first.click()
    expect(walk.page.locator(".conclusion")).not_to_contain_text("the other way round")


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


CONTROLS = [
    Control(
        "Order",
        "select",
        _orders,
        lambda h: _orders(h)[0],
        "Matrix",
        None,
        on("matrix", "features"),
    ),
    Control(
        "Slice",
        "select",
        ["All queries", "class: 1"],
        "All queries",
        "Queries",
        None,
        on("features"),
    ),
]
STEPS = [
    Step(step_through_the_gallery),
    Step(see_what_another_system_finds, has_rivals),
    Step(zoom_into_the_matrix, _has_a_matrix),
]
