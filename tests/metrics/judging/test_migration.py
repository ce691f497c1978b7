"""From the databases that were released, of formats 1 and 2."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from metrics import InputError
from metrics.judging.database import location
from metrics.judging.listing import named_sets
from metrics.judging.log import JudgmentLog
from metrics.judging.people import Judge
from metrics.judging.sets import USER, JudgingSet
from metrics.report import export
from tests.released.promises import DATA, released

from .conftest import job

JUDGING = released("judging")


@pytest.fixture(autouse=True)
def released_database(home):
    home.mkdir()
    shutil.copyfile(DATA / "judgments.sqlite3", location())


def sql(statement, *values):
    with closing(sqlite3.connect(location())) as database, database:
        return database.execute(statement, values).fetchall()


def test_every_stored_value_survives():
    tables = ("sets", "pool", "qrels", "tops", "captions", "judgments")
    before = {table: sql(f"SELECT * FROM {table}") for table in tables}
    assert sql("PRAGMA user_version") == [(1,)]
    log = JudgmentLog(JudgingSet.open(JUDGING["set"]))
    assert sql("PRAGMA user_version") == [(3,)]
    for table, rows in before.items():
        assert [row[: len(rows[0])] for row in sql(f"SELECT * FROM {table}")] == rows
    assert export.to_bare_csv(log.judgments()) == JUDGING["judgments"]
    assert (named_sets(), Judge(log, "newcomer").last(USER)) == ([], None)


def test_every_value_of_format_2_survives():
    shutil.copyfile(DATA / "53cd69b/home/judgments.sqlite3", location())
    tables = ("sets", "pool", "qrels", "tops", "captions", "judgments", "judges", "model_runs")
    before = {table: sql(f"SELECT * FROM {table}") for table in tables}
    assert [one.judged for one in named_sets()] == [8]
    assert sql("PRAGMA user_version") == [(3,)]
    for table, rows in before.items():
        assert [row[: len(rows[0])] for row in sql(f"SELECT * FROM {table}")] == rows


def test_a_migration_that_fails_changes_nothing():
    sql("ALTER TABLE sets ADD COLUMN owner TEXT")  # which the last format cannot then add
    before = location().read_bytes()
    with pytest.raises(InputError):
        JudgingSet.open(JUDGING["set"])
    assert location().read_bytes() == before


def test_grades_that_overwrote_each_other_show_as_a_disagreement():
    sql(
        "INSERT INTO judgments (set_id, place, grade, source) VALUES (?, 0, 2, 'user')",
        JUDGING["set"],
    )
    assert JudgmentLog(JudgingSet.open(JUDGING["set"])).disagreements()["grade"].tolist() == [0, 2]


@pytest.mark.parametrize(
    ("reply", "counts"),
    [
        ("1", True),
        ('{"grade": 1}', True),
        ("<think>2?</think>Grade: 1", True),
        ("It is on topic, so the grade is 1.", True),
        ("It is on topic. Grade: 1", True),
        ("Hmm, the grade is 1, but", False),
        ("[THINK]The grade is 1.[/THINK]It is perfect.", False),
        ("[{'type': 'thinking', 'thinking': 'The grade is 1.'}]", False),
    ],
)
def test_an_old_reply_that_may_be_cut_is_not_trusted(server, reply, counts):
    sql("UPDATE judgments SET reply = ? WHERE place = 6", reply)
    judging = JudgingSet.open(JUDGING["set"])
    assert (6 in JudgmentLog(judging).standing.index) == counts
    assert job(judging).to_send == (0 if counts else 1)
    sql("UPDATE judgments SET undone = 1 WHERE place = 6")  # as for another set with these texts
    assert job(judging).to_send == 1  # since it is not known which server gave the reply
