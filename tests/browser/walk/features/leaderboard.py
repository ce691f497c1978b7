"""A visit to a grid: its controls at random, with the leaderboard checked after each."""

import re
from copy import deepcopy
from itertools import product

import numpy as np
from playwright.sync_api import expect

from tests import studies
from tests.browser.actions import click, close_popover, drop, pick, settle, type_in

from ..handing_over import handed_over, through_the_link
from ..model import Control, Overlay, Step, always
from ..screen import read_controls

_MOVES = 5
_USUAL_SIDES = {"Rows": ["method"], "Columns": ["dataset", "epoch"]}


class _Grid:
    """What the user has chosen, and the moves that change it."""

    def __init__(self, walk):
        self.walk, self.page = walk, walk.page
        self.table = self.page.get_by_role("table", name="leaderboard")
        self.pattern = self.page.get_by_role("textbox", name="Pattern", exact=True)
        self.sides, self.seeds, self.method = deepcopy(_USUAL_SIDES), studies.SEEDS, "method"
        self.baseline, self.sorted_by, self.picked, self.has_mean = "None", None, set(), True
        self.is_at_best = False

    def _places(self, side):
        datasets = ["large", "small", *(["Mean"] if self.has_mean else [])]
        values = {"dataset": datasets, "method": studies.METHODS, "epoch": studies.EPOCHS}
        names = self.sides[side]
        return [dict(zip(names, own, strict=True)) for own in product(*map(values.get, names))]

    def _systems(self, place):
        every = {"dataset": studies.SIZES, "method": studies.METHODS, "epoch": studies.EPOCHS}
        own = {name: [value] for name, value in place.items() if value != "Mean"}
        if self.is_at_best:
            epochs = {
                e: studies.mrr(method=place["method"], epoch=e, seed=self.seeds)
                for e in every["epoch"]
            }
            own["epoch"] = [max(epochs, key=lambda epoch: epochs[epoch].mean())]
        return set(product(*(every | own).values(), self.seeds))

    def _mean(self, place):
        return np.mean([studies.mrr(*system) for system in self._systems(place)])

    def _cells(self):
        rows, columns = self._places("Rows"), self._places("Columns")
        if self.sorted_by in columns:
            rows.sort(key=lambda row: -self._mean(row | self.sorted_by))
        return [row | column for row in rows for column in columns]

    def _baselines(self):
        return [
            " / ".join(
                f"epoch {value}" if name == "epoch" else value for name, value in row.items()
            )
            for row in self._places("Rows")
        ]

    def choose_a_baseline(self):
        baseline = self.walk.any_of(["None", *self._baselines()])
        if baseline != read_controls(self.page)["Baseline row"]:
            pick(self.page, "Baseline row", baseline)
            self.baseline = baseline

    def rename_a_factor(self):
        self.method = self.walk.any_of(["method", "model", "retriever"])
        type_in(self.page, "Name of factor 2", self.method)

    def type_a_pattern(self):
        old, self.method = self.method, f"name{len(self.walk.trail[-1])}"
        pattern = self.pattern.input_value().replace(f"{{{old}}}", f"{{{self.method}}}")
        type_in(self.page, "Pattern", pattern)
        self.sides = deepcopy(_USUAL_SIDES)
        if self.is_at_best:
            self._drop_the_epoch()

    def move_the_epoch(self):
        side = self.walk.any_of(side for side, held in self.sides.items() if "epoch" not in held)
        pick(self.page, side, "epoch")
        self.page.keyboard.press("Escape")  # its list stays open
        self._drop_the_epoch()
        self.sides[side].append("epoch")
        self.is_at_best = False

    def take_the_epoch_off(self):
        if self._drop_the_epoch():
            click(self.page, "Remove epoch")
            self.is_at_best = True

    def switch_the_best_epoch(self):
        self.page.get_by_text("Best epoch", exact=True).click()
        self._drop_the_epoch()
        self.is_at_best = not self.is_at_best
        if not self.is_at_best:
            self.sides["Columns"].append("epoch")

    def type_in_a_published_figure_for_a_moment(self):
        published = self.table.locator(".published")
        for lines, shown in (("\nPaper,large,12.5", 1), ("", 0)):
            click(self.page, "Published")
            self.page.get_by_role("textbox", name="Published figures").fill(
                f"name,dataset,MRR{lines}"
            )
            click(self.page, "Show as rows")
            close_popover(self.page)
            columns = sum(place["dataset"] == "large" for place in self._places("Columns"))
            expect(published).to_have_text(["0.1250"] * shown * columns)

    def _drop_the_epoch(self):
        before = self.sides
        self.sides = {side: [n for n in held if n != "epoch"] for side, held in before.items()}
        return self.sides != before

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
        first = self._places("Columns")[0]
        self.sorted_by = None if self.sorted_by == first else first

    def pick_a_cell(self):
        if self.picked:
            click(self.page, "Clear selection")
        else:
            self.table.locator("td button").first.click()
        self.picked = set() if self.picked else self._systems(self._cells()[0])

    def look_at_another_tab(self):
        click(self.page, self.walk.any_of(["Curves", "Compare", "Export"]), "tab")
        click(self.page, "Summary", "tab")

    def hand_it_over(self):
        means = self.table.locator(".mean").all_text_contents()
        assert through_the_link(self.page, "table[aria-label=leaderboard] .mean") == means
        click(self.page, "Export", "tab")
        for text in handed_over(self.page, {"study.zip": studies.zipped()}):
            assert all(mean in text for mean in means)
            assert (" Mean " in text.partition("bm25")[0]) == self.has_mean
        click(self.page, "Summary", "tab")

    def check(self):
        settle(self.page)
        cells = self._cells()
        expect(self.table.locator(".mean")).to_have_text([f"{self._mean(c):.4f}" for c in cells])
        picked = sum(self._systems(cell) <= self.picked for cell in cells)
        expect(self.table.locator("[aria-pressed=true]")).to_have_count(picked)
        named = {
            side: [self.method if name == "method" else name for name in held]
            for side, held in self.sides.items()
        }
        corner = [*map(str.title, named["Rows"]), *(["Epoch"] if self.is_at_best else [])]
        expect(self.table.locator("thead .words")).to_have_text(corner)
        for side, names in named.items():
            field = self.page.get_by_test_id("stMultiSelect").filter(has_text=side)
            expect(field).to_have_text(re.compile(rf"^{side}\W*" + r"\W*".join(names) + r"\W*$"))
        expect(self.pattern).to_have_value(re.compile(re.escape(f"{{{self.method}}}")))
        shown = read_controls(self.page)
        baseline = self.baseline if self.baseline in self._baselines() else "None"
        assert (shown["Measure"], shown["Baseline row"]) == ("MRR", baseline)


def visit_a_grid(walk, length=_MOVES):
    walk.go()
    click(walk.page, "Rankscope", "link")
    expect(walk.page.get_by_role("heading", level=1)).to_have_text("Rankscope")
    settle(walk.page)
    drop(walk.page, {"study.zip": studies.zipped()})
    grid = _Grid(walk)
    expect(grid.table).to_be_visible()
    pick(walk.page, "Measure", "MRR")
    moves = [name for name in vars(_Grid) if not name.startswith(("_", "check"))]
    for _ in range(length):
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
