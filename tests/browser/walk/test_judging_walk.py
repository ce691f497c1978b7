"""Two people use the Judge page at random. It has no summary, so the other walk does not fit it.

After each step, the page of whoever took it must show what a plain record of the steps says.
"""

import random
import re

import pytest
from playwright.sync_api import expect

from tests.browser.actions import click, close_popover, downloaded, drop, pick, settle, type_in
from tests.browser.test_judging import files_with, press_on_the_keypad, start

from .test_walk import SEED, STEPS

pytestmark = pytest.mark.browser

DOCS = {f"d{n}": f"text {n}" for n in range(STEPS + 3)}
GRADES = {"0": "Not relevant", "1": "Partly relevant", "2": "Highly relevant", "s": "Skipped"}


class Person:
    def __init__(self, page):
        self.page, self.given, self.name, self.measure = page, [], "", "nDCG@10"

    @property
    def doc(self):
        return self.page.locator(".document small").inner_text()


class JudgingWalk:
    def __init__(self, pages):
        self.people, self.random = [*map(Person, pages)], random.Random(SEED)
        self.from_files, self.title = {}, ""

    @property
    def grades(self):
        given = [one for person in self.people for one in person.given if one[1] != "s"]
        return dict(given) | self.from_files

    def grade(self, person):
        person.given.append((person.doc, self.random.choice(list(GRADES))))
        key = person.given[-1][1]
        if key.isdigit() and self.random.random() < 0.5:
            press_on_the_keypad(person.page, key)
        else:
            person.page.keyboard.press(key)

    def undo(self, person):
        person.page.keyboard.press("u")
        if person.given:
            doc, _ = person.given.pop()
            expect(person.page.locator(".document small")).to_have_text(doc)
        else:
            self.look_at_another_tab(person)

    def reload(self, person):
        person.page.reload()
        person.measure = "nDCG@10"

    def sign(self, person):
        person.name = f"*{self.random.random()}*"
        type_in(person.page, "Your name", person.name)
        self.look_at_another_tab(person)

    def choose_a_measure(self, person):
        person.measure = self.random.choice(["nDCG@10", "P@10", "RR@10"])
        pick(person.page, "Measure", person.measure)
        self.look_at_another_tab(person)

    def look_at_another_tab(self, person):
        click(person.page, self.random.choice(["Disagreements", "Ask a model", "Audit"]), "tab")
        click(person.page, re.compile("^Grade$"), "tab")

    def grade_elsewhere(self, person):
        shown = {one.doc for one in self.people}
        skipped = {doc for one in self.people for doc, _ in one.given}
        click(person.page, "Grade elsewhere", "tab")
        rows = downloaded(person.page, "Download the remaining pool").decode().splitlines()[1:]
        left = [row.split(",")[1] for row in rows]
        assert set(left) == set(DOCS) - set(self.grades)
        doc = [one for one in left if one not in shown | skipped][-1]
        drop(person.page, {"Book1.csv": f"query_id,doc_id,grade\nq,{doc},1\n".encode()})
        expect(person.page.get_by_text("adds 1 grade")).to_be_visible()
        self.from_files[doc] = "1"
        click(person.page, re.compile("^Grade$"), "tab")

    def name_the_set(self, person):
        page = person.page
        self.title = f"<b>set</b> {self.random.random()}"
        click(page, re.compile("Name this set|Rename"))
        expect(page.get_by_text("Everyone on this server will see")).to_be_visible()
        page.get_by_role("textbox", name="Name of the set").fill(self.title)
        click(page, "Save the name")
        close_popover(page)
        click(page, "Start another")
        expect(page.get_by_text(self.title, exact=True)).to_be_visible()
        expect(page.get_by_text(f"{len(self.grades)} of {len(DOCS)} judged")).to_be_visible()
        click(page, "Open the set")

    def check(self, person):
        page = person.page
        expect(page.get_by_text(f"{len(self.grades)} of {len(DOCS)} judged")).to_be_visible()
        last = page.get_by_text("Your last:")
        if person.given:
            doc, key = person.given[-1]
            expect(last).to_have_text(f"Your last: {GRADES[key]}, for {DOCS[doc]}")
        else:
            expect(last).to_have_count(0)
        expect(page.get_by_role("textbox", name="Your name")).to_have_value(person.name)
        expect(page.get_by_role("combobox", name="Measure")).to_have_value(person.measure)
        expect(page.get_by_text(f"{self.title} · From the top".lstrip(" ·"))).to_be_visible()
        settle(page)
        expect(page.locator(".stException, [data-testid=stAlertContentError]")).to_have_count(0)
        assert person.doc not in self.grades

    def run(self):
        steps = [self.grade] * 4 + [self.undo, self.undo, self.reload, self.sign]
        steps += [self.choose_a_measure, self.grade_elsewhere, self.name_the_set]
        for number in range(STEPS):
            if number % len(steps) == 0:
                self.random.shuffle(steps)
            person, step = self.random.choice(self.people), steps[number % len(steps)]
            print(self.people.index(person), step.__name__)  # pytest shows it after a failure
            step(person)
            self.check(person)
        merged = downloaded(self.people[0].page, "Merged qrels").decode().splitlines()
        assert dict(line.split()[2:] for line in merged) == {"a": "2"} | self.grades


def test_two_people_get_what_they_did(visit, colleague):
    page = visit("runs")
    start(page, files_with(DOCS), depth=len(DOCS))
    colleague.goto(page.url)
    expect(colleague.locator(".document")).to_be_visible()
    settle(colleague)
    (walk := JudgingWalk([page, colleague])).run()
    click(page, "Delete")
    click(page, "Delete this set")
    expect(page.get_by_text("Grade those that matter most")).to_be_visible()
    assert walk.title  # other tests' sets may be listed too
    expect(page.get_by_text(walk.title)).to_have_count(0)
