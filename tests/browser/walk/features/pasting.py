"""Paste and edit a matrix in another browser tab; and ask a query's dialog for another measure."""

from urllib.parse import urljoin

from playwright.sync_api import expect

from tests.browser.actions import click, paste, pick, settle

from ..model import Step, always
from .tabs import QUERY


def paste_and_edit_a_matrix(walk):
    def any_matrix():
        rows = [walk.random.sample(range(10, 99), 3) for _ in range(3)]
        hits = [int(max(row) == row[at]) for at, row in enumerate(rows)]
        text = "\n".join(" ".join(f"0.{score}" for score in row) for row in rows)
        return text, f"({' + '.join(map(str, hits))}) ÷ 3"

    with walk.page.context.new_page() as page:
        page.goto(urljoin(walk.page.url, walk.any_of(["/", "/matrix"])))
        text, mean = any_matrix()
        paste(page, text)
        expect(page.locator(".mean")).to_contain_text(mean)
        settle(page)
        text, mean = any_matrix()
        box = page.get_by_role("textbox", name="Edit the file")
        box.fill(text)
        box.press("Control+Enter")
        expect(page.locator(".mean")).to_contain_text(mean)
        pick(page, "Show the working for", "RR@3")
        expect(page.locator(".mean")).to_contain_text("RR@3 is the mean")


def try_the_worked_example(walk):
    with walk.page.context.new_page() as page:
        page.goto(urljoin(walk.page.url, f"/{walk.kind}"))
        click(page, "Try a worked example")
        expect(page.locator(".mean")).to_contain_text("is the mean over")


def work_out_another_measure(walk):
    walk.go("Queries", QUERY)
    dialog = walk.page.get_by_role("dialog")
    dialog.get_by_role("combobox", name="Measure").click()
    options = walk.page.get_by_role("option")
    expect(options.first).to_be_visible()
    label = walk.any_of(options.all_text_contents()[:5])
    walk.page.get_by_role("option", name=label, exact=True).click()
    expect(dialog.locator(".mean").first).to_contain_text(f"{label} is ")


STEPS = [
    Step(try_the_worked_example, always, 0.2),
    Step(paste_and_edit_a_matrix, always, 0.3),
    Step(work_out_another_measure, weight=0.5),
]
