"""What a user does on a page, and reads off it."""

import re

import numpy as np
from playwright.sync_api import expect

from tests import samples

_SETTLED = """() => new Promise((resolve, reject) => {
    const started = performance.now();
    let changed = started;
    const watch = new MutationObserver(() => { changed = performance.now(); });
    watch.observe(document.body, {subtree: true, childList: true, characterData: true});
    const timer = setInterval(() => {
        const now = performance.now();
        const idle = document.querySelector(".stApp[data-test-script-state=notRunning]");
        if (!idle || document.querySelector("[data-stale=true], .stSkeleton")) changed = now;
        if (now - changed < 200 && now - started < 60000) return;
        clearInterval(timer);
        watch.disconnect();
        now - changed < 200 ? reject(new Error("The page never came to rest.")) : resolve();
    }, 25);
})"""

# Notes when the page next runs.
WATCH = """() => new MutationObserver(() => {
    window.ranAgain ||= !!document.querySelector(".stApp[data-test-script-state=running]");
}).observe(document.body, {subtree: true, attributeFilter: ["data-test-script-state"]})"""


def drop(page, files):
    payloads = [
        {
            "name": name,
            "mimeType": "application/octet-stream",
            "buffer": data if isinstance(data, bytes) else samples.npy(np.array(data)),
        }
        for name, data in files.items()
    ]
    page.locator("input[type=file]").set_input_files(payloads)


def expect_figures(page, figures, row=0):
    """Some cells of one row of the summary, found by their headings."""
    table = page.get_by_role("table", name="summary")
    for heading, text in figures.items():
        expect(
            table.get_by_role("columnheader", name=re.compile(f"^{heading.replace('@', ' ?@')}$"))
        ).to_be_visible()
        column = table.locator("thead th").all_text_contents().index(heading)
        cell = table.locator("tbody tr").nth(row).locator("th, td").nth(column)
        expect(cell).to_have_text(re.compile(f"^{re.escape(text)}"))
    expect(table).to_be_in_viewport(ratio=1)


def type_in(page, label, text):
    field = page.get_by_role("textbox", name=label, exact=True)
    field.fill(text)
    field.press("Enter")


def wait_until_idle(page):
    expect(page.locator(".stApp")).to_have_attribute("data-test-script-state", "notRunning")


def settle(page):
    """Wait until the page has been idle, and has not changed, for a moment."""
    page.evaluate(_SETTLED)


def click(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()
    settle(page)


def views_of(page):
    return (
        page.get_by_test_id("stButtonGroup")
        .filter(has_text=re.compile("^View"))
        .get_by_role("radio")
    )


def open_view(page, tab, view=None):
    """With no view, the tab's first."""
    click(page, tab, "tab")
    wanted = views_of(page).filter(has_text=view) if view else views_of(page)
    if view or wanted.count():
        if not wanted.first.is_checked():
            wanted.first.click()
        expect(wanted.first).to_be_checked()
        settle(page)


def paste(page, text):
    page.get_by_role("textbox", name="Or paste it").fill(text)
    click(page, "Evaluate")


def pick(page, label, option):
    field = page.get_by_role("combobox", name=label)
    field.scroll_into_view_if_needed()
    settle(page)  # a late scroll would close the list
    field.click()
    page.get_by_role("option", name=option, exact=True).click()
    settle(page)


def close_popover(page):
    main = page.get_by_test_id("stMain")
    # The empty margin on the right: the sidebar's popovers cover the one on the left.
    main.click(position={"x": main.bounding_box()["width"] - 25, "y": 75})
    expect(page.get_by_test_id("stPopoverBody")).to_have_count(0)
    settle(page)


def close_dialog(page):
    settle(page)
    page.get_by_role("dialog").get_by_role("button", name="Close").click()
    settle(page)
    expect(page.get_by_role("dialog")).to_have_count(0)


def adjust(page, file):
    """Open the controls of a loaded file."""
    names = page.locator(".loaded").all_text_contents()
    page.get_by_role("button", name="Adjust").nth(names.index(file)).click()
    expect(page.get_by_role("combobox", name="Role")).to_be_visible()
    settle(page)


def remove(page, file):
    names = page.locator(".loaded").all_text_contents()
    page.locator("[class*=-remove] button:visible").nth(names.index(file)).click()
    expect(page.locator(".loaded")).to_have_count(len(names) - 1)
    settle(page)


def downloaded(page, button):
    wait_until_idle(page)  # a button left from the last run has nothing to give
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value.path().read_bytes()
