"""Files that are dragged in, text that is pasted, and pages on a narrow screen."""

import pytest
from playwright.sync_api import expect

from tests.browser.actions import click, expect_figures, open_view, paste, settle

pytestmark = pytest.mark.browser


def test_files_that_are_dragged_onto_start_open_on_their_page(visit, tmp_path):
    files = {"bm25.run": "q Q0 a 1 2.0 x\nq Q0 b 2 1.0 x", "qrels.txt": "q 0 b 1"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    page = visit("")
    zone = page.get_by_test_id("stFileUploaderDropzone")
    expect(zone).to_be_visible()
    settle(page)
    box = zone.bounding_box()
    place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
    data = {"items": [], "files": [str(tmp_path / n) for n in files], "dragOperationsMask": 1}
    browser = page.context.new_cdp_session(page)
    for event in ("dragEnter", "dragOver", "drop"):  # the browser's own, as from a file manager
        browser.send("Input.dispatchDragEvent", {"type": event, "data": data, **place})
    expect_figures(page, {"MRR": "0.5000"})


def test_the_first_screen_says_why_a_pasted_matrix_got_its_number(visit):
    page = visit("")
    page.set_viewport_size({"width": 1280, "height": 720})
    paste(page, "[[0.9 0.1 0.3]\n [0.2 0.5 0.7]\n [0.1 0.2 0.8]]")
    why = page.locator(".abreast .working").nth(1)
    expect(why).to_contain_text("is 2nd, outside the top 1")
    expect(why).to_be_in_viewport(ratio=1)
    settle(page)
    box = page.get_by_role("textbox", name="Edit the file")
    box.fill(box.input_value().replace("0.5", "0.75"))
    box.press("Control+Enter")
    expect(why).to_contain_text("is 1st, within the top 1")
    expect_figures(page, {"Recall@1": "1.0000"})


def test_bare_grades_are_one_ranking(visit):
    page = visit("")
    paste(page, "1 0 1 0 0")
    expect(page.locator(".working")).to_contain_text("1/log₂2 + 1/log₂4 = 1 + 0.5 = 1.5")


@pytest.mark.parametrize("width", [390, 900])
def test_the_gallery_and_the_comparison_fit_a_narrow_screen(visit, width):
    page = visit("features?example=1")
    page.set_viewport_size({"width": width, "height": 800})
    expect(page.locator(".headline")).to_be_visible()
    page.reload()  # so that the sidebar starts as it does at this width
    open_view(page, "Queries")
    assert page.locator(".gallery .result").first.bounding_box()["width"] > 45
    click(page, "Compare", "tab")
    table = page.locator(".verdicts")
    assert table.evaluate("table => table.scrollWidth <= table.clientWidth")
