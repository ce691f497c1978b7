"""Reload, go back and forward, copy the link, save under a name, and undo a replacement."""

import re

from playwright.sync_api import expect

from tests.browser.actions import click, close_popover, drop, remove, settle, type_in

from ..model import Step
from .settings import cuts_label


def _has_files(held):
    return held.files


def reload(walk):
    """A new session knows only the page that its address names."""
    walk.go()
    walk.page.reload()
    for kind in set(walk.pages) - {walk.kind}:
        walk.forget(kind)


def change_k_and_go_back(walk):
    walk.go()
    before = walk.page.url
    type_in(walk.page, cuts_label(walk.held), "13")
    walk.page.wait_for_url(lambda url: url != before)
    settle(walk.page)
    walk.page.go_back()


def remove_a_file_and_go_back(walk):
    walk.go()
    remove(walk.page, walk.any_of(walk.held.files))
    walk.page.go_back()


def replace_and_undo(walk):
    walk.go()
    click(walk.page, "Rankscope", "link")
    data = walk.held.dataset
    drop(walk.page, data.files([next(iter(data.systems)), *data.needed]))
    click(walk.page, "Undo")


def copy_the_link(walk):
    walk.go()
    walk.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    click(walk.page, "Copy link")
    assert walk.page.evaluate("navigator.clipboard.readText()") == walk.page.url


def save_add_its_system_and_go_back(walk):
    page, name = walk.page, f"{walk.kind} {len(walk.trail)}"
    walk.go()
    page.get_by_role("button", name=re.compile(r"(^|\s)Save(\s|$)")).first.click()
    page.get_by_role("textbox", name="Name of the evaluation").fill(name)
    click(page, "Save it")
    expect(page.get_by_test_id("stSidebar")).to_contain_text(f"Saved as {name}")
    walk.check()
    click(page, "Add a saved system")
    click(page, "Add this system")
    expect(page.locator(".loaded")).not_to_have_count(len(walk.held.files))
    settle(page)
    page.go_back()


def think_of_deleting(walk):
    """Only the answer to the question deletes. An evaluation that has a name is not asked about."""
    walk.go()
    walk.page.get_by_role("button", name=re.compile(r"(^|\s)Save(\s|$)")).first.click()
    expect(walk.page.get_by_role("button", name="Save it")).to_be_visible()
    settle(walk.page)
    if (offer := walk.page.get_by_text("Delete it from the server")).count():
        offer.click()
        expect(walk.page.get_by_role("button", name="Yes, delete it")).to_be_visible()
    close_popover(walk.page)
    reload(walk)


STEPS = [
    Step(think_of_deleting, weight=0.5),
    Step(reload, _has_files),
    Step(change_k_and_go_back),
    Step(remove_a_file_and_go_back, _has_files),
    Step(replace_and_undo, weight=0.5),
    Step(copy_the_link, weight=0.5),
    Step(save_add_its_system_and_go_back, weight=0.5),
]
