"""Set any control, look into any popover, and change tabs and pages."""

from tests.browser.actions import click

from ..datasets import DATASETS
from ..model import Step, always

TABS = ("Curves", "Queries", "Compare", "What if", "Conventions", "Export")


def set_a_control(walk):
    control = walk.any_of(walk.controls)
    walk.set(control, walk.any_of(control.options(walk.held)))


def change_a_number(walk):
    control = walk.any_of(control for control in walk.controls if control.means)
    walk.go("Summary")
    walk.set(control, walk.any_of(control.options(walk.held)))


def look_and_touch_nothing(walk):
    control = walk.any_of(control for control in walk.controls if control.overlay)
    walk.go(control.tab, control.overlay)
    walk.check()
    walk.go()


def change_tab(walk):
    walk.go(walk.any_of(TABS) if walk.held.tab == "Summary" else "Summary")


def visit_another_page(walk):
    """Half of the time the walk stays there, until this step brings it home."""
    walk.go()
    title = walk.any_of(["Rankscope", "Judge", *(data.title for data in DATASETS.values())])
    click(walk.page, title, "link")
    kind = next((kind for kind, data in DATASETS.items() if data.title == title), None)
    stays = kind and walk.kind == walk.home and walk.any_of([True, False])
    walk.kind = kind if stays else walk.home
    click(walk.page, walk.held.dataset.title, "link")


STEPS = [
    Step(set_a_control, weight=4),
    Step(change_a_number, weight=4),
    Step(look_and_touch_nothing, weight=3),
    Step(change_tab, weight=4),
    Step(visit_another_page, always, 2),
]
