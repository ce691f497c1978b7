"""Add, swap, rename and remove files; examples, the Start page and workspaces."""

from copy import deepcopy

from playwright.sync_api import expect

from tests.browser.actions import (
    adjust,
    click,
    close_popover,
    downloaded,
    drop,
    remove,
    settle,
    type_in,
)

from ..model import Step, always
from .settings import cuts_label


def _absent(held):
    return [file for file in held.dataset.contents if file not in held.files]


def _drop(walk, files):
    drop(walk.page, walk.held.dataset.files(files))
    walk.held.files += files


def _drop_a_whole_set(walk):
    data = walk.held.dataset
    systems = walk.random.sample(list(data.systems), walk.any_of([1, 2, 2]))
    _drop(walk, [*systems, *data.needed])


def _remove(walk, file):
    walk.go()
    remove(walk.page, file)
    walk.held.files.remove(file)
    walk.held.names.pop(file, None)
    if not walk.held.files:
        walk.forget()


def fill_an_empty_page(walk):
    if walk.any_of(["at once", "after the example"]) == "after the example":
        click(walk.page, "Try an example")
        type_in(walk.page, cuts_label(walk.held), "4")
        settle(walk.page)
        if walk.any_of(["replaced", "removed"]) == "removed":
            click(walk.page, "Remove all")
            expect(walk.page.locator(".loaded")).to_have_count(0)  # the old uploader has gone
            settle(walk.page)
    _drop_a_whole_set(walk)


def add_a_file(walk):
    walk.go()
    _drop(walk, [walk.any_of(_absent(walk.held))])


def remove_a_file(walk):
    _remove(walk, walk.any_of(walk.held.files))


def swap_a_file(walk):
    file = walk.any_of(walk.held.files)
    _remove(walk, file)
    walk.check()
    others = [other for other in _absent(walk.held) if other in walk.held.dataset.systems]
    _drop(walk, [walk.any_of(others) if file in others else file])


def replace_a_file_and_think_again(walk):
    """Another system arrives under the name of one that is loaded."""
    held = walk.held
    file = walk.any_of([file for file in held.files if file in held.dataset.systems])
    other = walk.any_of([other for other in held.dataset.systems if other != file])
    walk.go()
    drop(walk.page, {file: held.dataset.files([other])[other]})
    expect(walk.page.get_by_text("Replaced by a new file of the same name")).to_be_visible()
    settle(walk.page)
    if walk.any_of(["Undo", "Keep both"]) == "Undo":
        click(walk.page, "Undo")
    else:
        click(walk.page, "Keep both")
        remove(walk.page, f"{file} (2)")


def remove_all(walk):
    walk.go()
    click(walk.page, "Remove all")
    walk.forget()


def drop_on_start(walk):
    walk.go()
    click(walk.page, "Rankscope", "link")
    walk.forget()
    _drop_a_whole_set(walk)


def rename_a_system(walk):
    held = walk.held
    old, new = walk.any_of(held.systems), f"system {len(walk.trail)}"
    file = held.systems[old]
    walk.go()
    adjust(walk.page, file)
    expect(walk.page.get_by_role("textbox", name="System name")).to_have_value(
        held.names.get(file, "")
    )
    type_in(walk.page, "System name", new)
    held.names[file] = new
    held.chosen = {key: new if value == old else value for key, value in held.chosen.items()}
    walk.check()
    close_popover(walk.page)


def look_into_adjust(walk):
    walk.go()
    adjust(walk.page, walk.any_of(walk.held.files))
    walk.check()
    close_popover(walk.page)


def match_ids_loosely(walk):
    """The ids are spelled alike already, so no number may change."""
    walk.go()
    adjust(walk.page, walk.any_of(list(walk.held.systems.values())))
    walk.page.get_by_text("Match ids loosely").click()
    walk.check()
    close_popover(walk.page)


def save_or_open_a_workspace(walk):
    if "workspace" not in walk.kept:
        walk.go("Export")
        walk.kept["workspace"] = downloaded(walk.page, "Workspace"), deepcopy(walk.held)
        return
    walk.go()
    packed, held = walk.kept.pop("workspace")
    drop(walk.page, {"workspace.zip": packed})
    walk.kind, walk.pages[held.kind], held.tab = held.kind, held, "Summary"


STEPS = [
    Step(replace_a_file_and_think_again, lambda held: held.has_results),
    Step(fill_an_empty_page, lambda held: not held.files, 30),
    Step(add_a_file, lambda held: held.files and _absent(held), 2),
    Step(add_a_file, lambda held: held.files and not held.has_results, 10),
    Step(remove_a_file, lambda held: held.files),
    Step(swap_a_file),
    Step(remove_all, lambda held: held.files, 0.5),
    Step(drop_on_start, always, 0.5),
    Step(rename_a_system),
    Step(look_into_adjust),
    Step(match_ids_loosely, lambda held: held.kind == "runs" and held.has_results),
    Step(save_or_open_a_workspace, weight=1.5),
]
