"""Several people save, link, edit and delete at random, while the days go by."""

import random
import time
from contextlib import suppress
from dataclasses import dataclass

import pytest

from metrics import InputError
from metrics.storage import evaluations, named

from .helpers import QRELS, RUN, board_of, described, keep, stored

DAY = 24 * 3600
PEOPLE = ("lead", "colleague", "guest")
RUNS = {f"{tag}.run": RUN.replace(b" s\n", f" {tag}\n".encode()) for tag in "abcd"}


@dataclass
class Link:
    owner: str
    tab: str
    files: dict
    used: float


class Team:
    """It holds what each person may count on, by the rules that the manual gives."""

    def __init__(self, seed):
        self.random, self.now = random.Random(seed), time.time()
        self.links, self.entries = {}, {}  # the entries as (owner, link), by name
        self.board = board_of(described("runs", {"qrels.txt": QRELS, "a.run": RUN}))

    def upload_or_edit(self, person):
        tab = f"{person} {self.random.randrange(2)}"
        files = {"qrels.txt": QRELS} | dict(self.random.sample(sorted(RUNS.items()), 2))
        self.links[keep(files, family=tab, owner=person)] = Link(person, tab, files, self.now)

    def open_a_link(self, person):
        for key in self._any_link():
            evaluations.open_evaluation(key)
            self.links[key].used = self.now

    def save(self, person):
        for key in self._any_link():
            name = str(self.random.random())
            named.save(key, name, "", self.board, {}, person)
            self.entries[name] = person, key

    def delete_an_entry(self, person):
        listed = named.saved_evaluations(person)
        for one in self.random.sample(listed, min(len(listed), 1)):
            named.delete_saved(one, person)
            if self.entries[one.name][0] == person:
                self.links[self.entries.pop(one.name)[1]].used = self.now

    def delete_a_link(self, person):
        for key in self._any_link():
            tab, told = self.links[key].tab, evaluations.deletable(key, person)
            with suppress(InputError):
                evaluations.delete(key, person)
            for gone in set(told) & set(self.links):
                link = self.links.pop(gone)
                assert (link.owner, link.tab, self._has_name(gone)) == (person, tab, False)
                assert not evaluations.use(gone)

    def let_days_pass(self, person):
        self.now += self.random.choice([1, 3, 5]) * DAY + 100
        self.links = {
            key: link
            for key, link in self.links.items()
            if self._has_name(key) or link.used > self.now - 7 * DAY
        }

    def _has_name(self, key):
        return any(key == held for _, held in self.entries.values())

    def _any_link(self):
        return self.random.sample(list(self.links), min(len(self.links), 1))


@pytest.mark.parametrize("seed", range(5))
def test_nobody_breaks_a_link_or_an_entry_that_its_owner_kept(seed, home, monkeypatch):
    team = Team(seed)
    monkeypatch.setattr(time, "time", lambda: team.now)
    steps = [step for name, step in vars(Team).items() if not name.startswith("_")]
    for _ in range(120):
        team.random.choice(steps)(team, team.random.choice(PEOPLE))
        for person in PEOPLE:
            own = {name for name, (owner, _) in team.entries.items() if owner == person}
            assert own == {s.name for s in named.saved_evaluations(person, True) if s.is_own}
        # Looking at a link would put off its expiry, so look at the files that it needs.
        assert {data for link in team.links.values() for data in link.files.values()} <= {
            *stored(home)
        }
    assert team.links
    for key, link in team.links.items():
        held = evaluations.open_evaluation(key).inputs.given
        assert {one.file.name: one.file.data for one in held} == link.files
