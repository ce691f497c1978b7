"""What a user does on a page, and reads off it."""

import re

import numpy as np
from playwright.sync_api import expect

from tests import samples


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


def downloaded(page, button):
    wait_until_idle(page)  # a button left from the last run has nothing to give
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value.path().read_bytes()
