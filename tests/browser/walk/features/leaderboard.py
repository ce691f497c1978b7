"""A visit to a grid: its controls at random, with the leaderboard checked after each."""

from playwright.sync_api import expect

from tests import studies
from tests.browser.actions import click, close_popover, drop, pick, settle, type_in

from ..model import Control, Overlay, Step, always
from ..screen import read_controls

_MOVES = 5


class _Grid:
    """What the user has chosen, and the moves that change it."""

    def __init__(self, walk):
        self.walk, self.page = walk, walk.page
        self.table = self.page.get_by_role("table", name="leaderboard")
        self.seeds, self.baseline, self.method, self.picked = studies.SEEDS, "None", "method", 0
        self.methods, self.has_mean = list(studies.METHODS), True

    def choose_a_baseline(self):
        self.baseline = self.walk.any_of(["None", *studies.METHODS])
        pick(self.page, "Baseline row", self.baseline)

    def rename_a_factor(self):
        self.method = self.walk.any_of(["method", "model", "retriever"])
        type_in(self.page, "Name of factor 2", self.method)

    def keep_one_seed(self):
        if self.seeds == studies.SEEDS:
            click(self.page, "Filter")
            pick(self.page, "Only this seed", "1")
            self.page.keyboard.press("Escape")  # its list stays open
            close_popover(self.page)
            self.seeds = (1,)

    def switch_the_mean(self):
        click(self.page, "Filter")
        self.page.get_by_text("Show the mean over datasets").click()
        close_popover(self.page)
        self.has_mean = not self.has_mean

    def sort(self):
        self.table.locator("thead button").first.click()
        self.methods.reverse()

    def pick_a_cell(self):
        if self.picked:
            click(self.page, "Clear selection")
        else:
            self.table.locator("td button").first.click()
        self.picked = int(not self.picked)

    def look_at_another_tab(self):
        click(self.page, self.walk.any_of(["Summary", "Compare", "Export"]), "tab")
        click(self.page, "Leaderboard", "tab")

    def check(self):
        settle(self.page)
        datasets = ["large", "small", *([("large", "small")] if self.has_mean else [])]
        expect(self.table.locator(".mean")).to_have_text(
            [
                f"{studies.mrr(dataset, method, epoch, self.seeds).mean():.4f}"
                for method in self.methods
                for dataset in datasets
                for epoch in studies.EPOCHS
            ]
        )
        expect(self.table.locator("[aria-pressed=true]")).to_have_count(self.picked)
        expect(self.table.locator("thead .words")).to_have_text(self.method.title())
        shown = read_controls(self.page)
        assert (shown["Measure"], shown["Baseline row"]) == ("MRR", self.baseline)


def visit_a_grid(walk):
    walk.go()
    click(walk.page, "Rankscope", "link")
    expect(walk.page.get_by_role("heading", level=1)).to_have_text("Rankscope")
    settle(walk.page)
    drop(walk.page, {"study.zip": studies.zipped()})
    grid = _Grid(walk)
    expect(grid.table).to_be_visible()
    pick(walk.page, "Measure", "MRR")
    moves = [name for name in vars(_Grid) if not name.startswith(("_", "check"))]
    for _ in range(_MOVES):
        getattr(grid, walk.any_of(moves))()
        grid.check()
    click(walk.page, "Remove all")
    walk.kind = "runs"
    walk.forget()


DIGITS = Overlay(lambda page: click(page, "Columns and digits"), close_popover)

CONTROLS = [
    Control("Decimals", "number", ["", "2"], "", "Export", DIGITS),
    Control("Draw a figure, to save as PDF or SVG", "toggle", [True, False], False, "Export"),
]
STEPS = [Step(visit_a_grid, always, 0.5)]
