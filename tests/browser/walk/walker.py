"""Take the features' steps at random, and check the page after each."""

import pkgutil
import random
import time
from importlib import import_module

from tests.browser.actions import open_view, settle

from . import features
from .datasets import DATASETS
from .handing_over import check_that_it_travels
from .model import Held, place_of
from .oracle import Question, check_summary
from .screen import SETTERS, read_controls, read_summary

_PATIENCE_SECONDS = 30
_STEPS_BETWEEN_HANDOVERS = 6
_FEATURES = [
    import_module(f"{features.__name__}.{module.name}")
    for module in pkgutil.iter_modules(features.__path__)
]
CONTROLS = [control for feature in _FEATURES for control in getattr(feature, "CONTROLS", ())]
STEPS = [step for feature in _FEATURES for step in getattr(feature, "STEPS", ())]


class Walk:
    def __init__(self, page, kind, seed):
        self.page, self.kind, self.home = page, kind, kind
        self.random = random.Random(f"{kind} {seed}")
        self.pages = {kind: Held(kind) for kind in DATASETS}
        self.overlay = None
        self.kept = {}  # whatever a step wants to have later
        self.trail = []

    @property
    def held(self):
        return self.pages[self.kind]

    @property
    def controls(self):
        held = self.held
        return [control for control in CONTROLS if held.has_results and control.applies(held)]

    @property
    def question(self):
        question = Question()
        for control in self.controls:
            if control.means:
                control.means(question, control.value(self.held))
        return question

    def run(self, length):
        settle(self.page)
        try:
            for number in range(1, length + 1):
                steps = [step for step in STEPS if step.applies(self.held)]
                (step,) = self.random.choices(steps, [step.weight for step in steps])
                self.trail.append(f"{self.kind}: {step.take.__name__}")
                step.take(self)
                self.check()
                if number % _STEPS_BETWEEN_HANDOVERS == 0 and self.held.has_results:
                    self.trail.append("hand it over")
                    check_that_it_travels(self)
            self.go("Summary" if self.held.has_results else None)
            self.check()
        finally:
            print("\n".join(self.trail))  # pytest shows it after a failure

    def any_of(self, options):
        choice = self.random.choice(list(options))
        self.trail[-1] += f" · {getattr(choice, 'label', choice)}"
        return choice

    def forget(self, kind=None):
        """The user expects the page to be empty."""
        self.pages[kind or self.kind] = Held(kind or self.kind)

    def go(self, tab=None, overlay=None):
        """Have this overlay open and no other, on this tab or view if one is named."""
        leaves_tab = tab not in (None, self.held.tab)
        if self.overlay and (leaves_tab or overlay != self.overlay):
            self.overlay.close(self.page)
            self.overlay = None
        if leaves_tab:
            open_view(self.page, *place_of(tab))
            self.held.tab = tab
        if overlay and not self.overlay:
            overlay.open(self.page)
            self.overlay = overlay

    def set(self, control, value):
        self.go(control.tab, control.overlay)
        self.check()
        if value != control.value(self.held):
            SETTERS[control.widget](self.page, control.label, value)
            control.choose(self.held, value)

    def check(self):
        """A busy machine may look at rest too early, so only a lasting difference fails."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            settle(self.page)
            try:
                return self._check_now()
            except AssertionError:
                if time.monotonic() > deadline:
                    raise

    def _check_now(self):
        held, page = self.held, self.page
        files = page.locator(".loaded").all_text_contents()
        assert sorted(files) == sorted(held.files), f"{files} are loaded, not {held.files}"
        errors = page.locator(".stException, [data-testid=stAlertContentError]").all_inner_texts()
        assert not errors, errors
        tabs = page.locator("[role=tab][aria-selected=true]").all_text_contents()
        assert tabs == ([place_of(held.tab)[0]] if held.has_results else []), tabs

        shown = read_controls(page)
        for control in self.controls:
            value = control.value(held)
            if control.tab in (None, held.tab) and control.overlay in (None, self.overlay):
                seen = shown.get(control.label)
                assert seen == value, f"{control.label} shows {seen!r}, not {value!r}"
        if tabs == ["Summary"]:
            check_summary(read_summary(page), held, self.question)
