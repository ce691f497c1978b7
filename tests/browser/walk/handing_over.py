"""What the link, the report, the workspace and the shown command say of the screen."""

import os
import re
import shlex
from html import unescape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from playwright.sync_api import expect

from tests.browser.actions import downloaded, settle
from tests.metrics.cli.running import run

from .screen import read_controls, read_summary


class HandedOver(NamedTuple):
    """Each as plain text."""

    report: str
    workspace: str  # the report that the command line makes of it
    command: str  # what it prints


def plain(text):
    return " ".join(text.split())


def _text_of(report):
    body = re.sub(r"<(script|style).*?</\1>", "", report, flags=re.S)
    spaced = re.sub(r"</?(t[dh]|small)\b[^>]*>", " ", body)
    return plain(unescape(re.sub("<[^>]*>", "", spaced)))


def handed_over(page, files):
    """From the Export tab."""
    code = page.locator("code.language-bash")
    expect(code).to_be_visible()
    settle(page)
    _, *words = shlex.split(code.text_content().replace("\\\n", ""))
    report = downloaded(page, "Report").decode()
    files = files | {"rankscope-workspace.zip": downloaded(page, "Workspace")}
    before = os.getcwd()
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            for name, data in files.items():
                Path(name).write_bytes(data)
            printed = run(shlex.join(words))
            assert printed.exit_code == 0, (words, printed.stderr)
            assert run("evaluate rankscope-workspace.zip --report r.html").exit_code == 0
            again = Path("r.html").read_text("utf-8")
        finally:
            os.chdir(before)
    return HandedOver(_text_of(report), _text_of(again), plain(printed.stdout))


def through_the_link(page, selector):
    """The texts of some elements, in a new tab at the same address."""
    with page.context.new_page() as other:
        other.goto(page.url)
        expect(other.locator(selector).first).to_be_visible()
        settle(other)
        return [*map(plain, other.locator(selector).all_text_contents())]


def check_that_it_travels(walk):
    page, held = walk.page, walk.held
    picked = [held.chosen["view"]] if held.chosen.get("view") == held.tab else []
    tab = walk.any_of(["Summary", *picked])
    walk.go(tab)
    walk.check()
    selector = ".headline p" if tab == "Summary" else ".conclusion p"
    sentences = [*map(plain, page.locator(selector).all_text_contents())]
    assert sentences
    assert through_the_link(page, selector) == sentences
    rows = read_summary(page) if tab == "Summary" else []
    walk.go("Export")
    walk.check()
    has_other_digits = read_controls(page)["Percentages"] != walk.question.percent
    has_other_digits |= bool(held.chosen.get("Decimals"))
    for form, text in handed_over(page, held.dataset.files(held.files))._asdict().items():
        if form == "command" and has_other_digits:
            continue
        for said in (*sentences, *(figure for _, row in rows for figure in row.values())):
            assert said in text, f"The {form} lacks: {said}"
