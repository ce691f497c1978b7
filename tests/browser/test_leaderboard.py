"""A folder reaches the page with its paths, however it is given, and its cells can be picked."""

import pytest
from playwright.sync_api import expect

from tests import studies
from tests.browser.actions import click, drop, pick, settle
from tests.studies import mrr

pytestmark = pytest.mark.browser


def drag(page, folder):
    box = page.get_by_test_id("stFileUploaderDropzone").bounding_box()
    where = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
    data = {"items": [], "files": [str(folder)], "dragOperationsMask": 1}
    session = page.context.new_cdp_session(page)
    for event in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": event, "data": data, **where})


def choose(page, folder):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a folder").click()
    chooser.value.set_files(folder)


def as_zip(page, folder):
    drop(page, {"study.zip": studies.zipped()})


@pytest.mark.parametrize("give", [drag, choose, as_zip])
def test_a_folder_keeps_its_paths(visit, tmp_path, give):
    page = visit("")
    expect(page.get_by_role("button", name="Choose a folder")).to_be_visible()
    settle(page)
    give(page, studies.written(tmp_path))
    table = page.get_by_role("table", name="leaderboard")
    expect(table.locator(".group")).to_have_text(["large", "small", "Mean"])
    pick(page, "Measure", "MRR")
    expect(table.locator("tbody tr").last.locator(".mean")).to_have_text(
        [
            f"{mrr(dataset, 'dense', epoch).mean():.4f}"
            for dataset in ("large", "small", ("large", "small"))
            for epoch in studies.EPOCHS
        ]
    )
    expect(page.get_by_test_id("stSidebar").get_by_text("13 files")).to_have_count(2)


def test_a_factor_moves_to_the_other_side_or_is_averaged(visit):
    page = visit("runs")
    as_zip(page, None)
    table = page.get_by_role("table", name="leaderboard")
    pick(page, "Rows", "epoch")
    page.keyboard.press("Escape")
    expect(table.locator("thead th")).to_have_text(["Method", "Epoch", "large", "small", "Mean"])
    page.get_by_role("button", name="Remove dataset").click()
    expect(table.locator("thead th")).to_have_text(["Method", "Epoch", "nDCG@10"])


def test_cells_are_picked_and_headings_sort(visit):
    page = visit("runs")
    as_zip(page, None)
    table = page.get_by_role("table", name="leaderboard")
    expect(table.get_by_role("rowheader")).to_have_text(["bm25", "dense"])
    table.get_by_role("button", name="epoch 2").first.click()
    expect(table.get_by_role("rowheader")).to_have_text(["dense", "bm25"])

    cells = table.locator("td button")
    cells.first.click()
    expect(page.get_by_text("Selected, 2 of 24 systems")).to_be_visible()
    cells.nth(1).click(modifiers=["Shift"])
    expect(table.locator("[aria-pressed=true]")).to_have_count(2)
    click(page, "Selected systems", "radio")
    expect(page.get_by_role("table", name="summary").get_by_role("rowheader")).to_have_text(
        [f"large/dense_epoch{epoch}_seed{seed}" for epoch in (1, 2) for seed in studies.SEEDS]
    )
    click(page, "Clear selection")
    expect(page.get_by_text("Showing 2 of 24 systems")).to_be_visible()
