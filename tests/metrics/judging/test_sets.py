import math
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date

import pandas as pd
import pytest
from pytest import approx

from metrics import InputError, Run
from metrics.analysis.pooling import pooled_runs_for
from metrics.judging.database import location
from metrics.judging.listing import name_set, named_sets
from metrics.judging.log import JudgmentLog
from metrics.judging.scale import scale_to
from metrics.judging.sets import AUDIT, MODEL, USER, JudgingSet, delete_set


def test_a_set_opens_from_its_id_alone(new_set):
    made = new_set("first", "second")
    made.record(1, 3, USER)
    opened = JudgingSet.open(made.id)
    assert [caption.text for _, caption in opened.pair(1)] == ["why", "second"]
    (row,) = JudgmentLog(opened).scores("nDCG@2").table.to_dict("records")
    after = approx((1 / math.log2(3)) / (1 + 1 / math.log2(3)))
    assert row == {"system": "mine", "before": 0, "after": after, "judged": 0.5}
    assert len(made.id) >= 22
    assert new_set("first", "second").id != made.id


def test_before_and_after_average_the_same_queries():
    """The judged query stays at RR 1/2. The new one has RR 1, which is no gain of the system's."""
    runs = {"mine": Run({"old": ["x", "a"], "new": ["b"]}, {"old": ["a"]})}
    pooled_runs = pooled_runs_for(runs, 2, None, None, {})
    grades = pd.DataFrame({"query_id": ["new"], "doc_id": ["b"], "grade": [1.0]})
    table, joined = pooled_runs.change("RR@2", grades)
    assert (table.loc[0, ["before", "after", "after_all"]].tolist(), joined) == (
        [0.5, 0.5, 0.75],
        1,
    )


def test_a_stored_set_knows_its_runs_under_any_name(new_set):
    def rankings(*docs):
        runs = {"renamed": Run({"q": list(docs)}, {"q": {"known": 3}})}
        return pooled_runs_for(runs, 2, None, None, {}).rankings

    stored = new_set("a", "b").pooled_runs.rankings
    assert stored == rankings("d0", "d1") != rankings("d1", "d0")


def test_only_named_sets_are_listed(new_set):
    assert named_sets() == []
    assert not location().exists()
    named, _ = new_set("a", "b", "c"), new_set("secret")
    for grade in (1, 2):
        named.record(0, grade, USER)
    named.record(1, None, USER)
    name_set(named.id, " May\n pool ", "for the paper")
    assert named_sets() == [(named.id, "May pool", "for the paper", str(date.today()), 1, 3, None)]
    name_set(named.id, " ")
    assert named_sets() == []
    delete_set(named.id, "anyone")
    with pytest.raises(InputError, match="deleted"):
        name_set(named.id, "late")


def test_a_persons_grade_wins_whenever_it_was_given(new_set):
    judging = new_set("a", "b", "c")
    judging.record(0, 1, USER)
    for place in range(3):
        judging.record(place, 3, MODEL, model="tiny")
    judging.record(1, 2, AUDIT)
    assert JudgmentLog(judging).judgments()[["grade", "source"]].to_numpy().tolist() == [
        [1, "user"],
        [2, "user"],
        [3, "model-labelled: tiny"],
    ]
    assert JudgmentLog(judging).to_audit() == [2]


def test_kappa(new_set):
    """Agreement is 7/10, and by chance (5·6 + 5·4)/100, so kappa is (0.7 − 0.5)/(1 − 0.5)."""
    pairs = [(1, 1)] * 4 + [(1, 0)] + [(0, 1)] * 2 + [(0, 0)] * 3
    judging = new_set(*"abcdefghij")
    for place, (user, model) in enumerate(pairs):
        judging.record(place, model, MODEL, model="tiny")
        judging.record(place, user, AUDIT)
    agreement = JudgmentLog(judging).agreement()
    assert (agreement.pairs, agreement.share, agreement.kappa) == approx((10, 0.7, 0.4))
    assert agreement.confusion.to_numpy()[:2, :2].tolist() == [[3, 2], [1, 4]]


def test_many_judges_at_once_lose_nothing(new_set):
    judging = new_set(*map(str, range(40)))
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda place: judging.record(place, place % 4, USER), range(40)))
    assert JudgmentLog(judging).judgments()["grade"].tolist() == [0, 1, 2, 3] * 10


def test_deleting_leaves_no_trace_and_spares_the_others(new_set):
    doomed, other = new_set("a secret passage"), new_set("another")
    other.record(0, 1, USER)
    assert b"a secret passage" in location().read_bytes()
    delete_set(doomed.id, "anyone")
    assert b"a secret passage" not in location().read_bytes()
    assert JudgmentLog(other).waiting() == []
    for action in (lambda: JudgingSet.open(doomed.id), lambda: doomed.record(0, 1, USER)):
        with pytest.raises(InputError, match="no judging set"):
            action()


def test_only_its_maker_deletes_a_set(new_set):
    judging = new_set("a", owner="lead")
    with pytest.raises(InputError, match="Only the browser that made"):
        delete_set(judging.id, "colleague")
    assert len(JudgingSet.open(judging.id).pool) == 1
    delete_set(judging.id, "lead")


def test_a_newer_format_and_a_damaged_file_are_refused(new_set):
    key = new_set("a").id
    with closing(sqlite3.connect(location())) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (3,)
        database.execute("PRAGMA user_version = 4")
    with pytest.raises(InputError, match="format 4"):
        JudgingSet.open(key)
    location().write_bytes(b"not a database" * 100)
    with pytest.raises(InputError, match="RANKSCOPE_HOME"):
        JudgingSet.open(key)


@pytest.mark.parametrize(
    ("top", "grades"), [(1.0, [0, 1]), (4.0, [0, 1, 2, 3, 4]), (30.0, [0, 10, 20, 30])]
)
def test_the_scale_follows_the_qrels(top, grades):
    assert [step.grade for step in scale_to(top)] == grades
