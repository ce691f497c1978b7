import errno
import mmap
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import numpy as np
import pytest

from metrics import InputError
from metrics.inputs import description
from metrics.judging.listing import name_set
from metrics.storage import evaluations, named
from tests.released.promises import DATA

from .helpers import ME, QRELS, RUN, board_of, described, keep, save, stored

FILES = {"qrels.txt": QRELS, "bm25.run": RUN}
OTHER = RUN.replace(b" s\n", b" t\n")
DAY = 24 * 3600


def reopened(key):
    return evaluations.open_evaluation(key).inputs


def later(monkeypatch, seconds):
    then = time.time() + seconds
    monkeypatch.setattr(time, "time", lambda: then)


def test_each_content_is_kept_once_and_privately_under_ids_that_differ(home):
    first, second = keep(FILES), keep(FILES | {"copy.run": RUN})
    assert len({first, second, keep(FILES)}) == 3
    assert stored(home) == sorted([QRELS, RUN])
    assert board_of(reopened(first)).flat() == {"bm25/Recall@1": 0.5}
    assert {path.stat().st_mode & 0o077 for path in home.rglob("*")} == {0}
    assert named.saved_evaluations(ME) == []


def test_looking_stores_nothing(home):
    with pytest.raises(InputError, match="leads to no evaluation"):
        evaluations.open_evaluation("../x")
    assert named.saved_evaluations(ME, tidied=True) == []
    assert not home.exists()


def test_one_setting_keeps_evaluations_and_judgments_off_the_disk(home, monkeypatch):
    monkeypatch.setenv("RANKSCOPE_STORE", "off")
    for store in (lambda: keep(FILES), lambda: name_set("any", "a name")):
        with pytest.raises(InputError, match="RANKSCOPE_STORE is off"):
            store()
    assert not home.exists()
    monkeypatch.setenv("RANKSCOPE_STORE", "0")
    with pytest.raises(InputError, match="must be on or off"):
        keep(FILES)


def test_roles_outlast_a_change_in_the_guessing(monkeypatch):
    key, usual = keep(FILES), description.fit
    assert [one.role for one in reopened(key).given] == [None, None]

    def all_runs(kind, parts, chosen):
        return usual(kind, parts, dict.fromkeys(parts, "run") | chosen)

    monkeypatch.setattr(description, "fit", all_runs)
    assert list(reopened(key).roles.values()) == ["qrels", "run"]


def test_the_unnamed_expire_a_week_after_their_last_use(home, monkeypatch):
    entry, key = save("kept", FILES), keep({"other.run": OTHER})
    later(monkeypatch, 6 * DAY)
    assert evaluations.use(key)
    later(monkeypatch, 6 * DAY)
    evaluations.open_evaluation(key)
    later(monkeypatch, 7 * DAY + 1)
    with pytest.raises(InputError, match="not opened for 7 days"):
        evaluations.open_evaluation(key)
    assert stored(home) == sorted([QRELS, RUN])
    assert named.open_saved(entry).inputs.given


def test_a_saved_one_is_listed_renamed_and_deleted(home):
    one = save(" last\nweek ", FILES | {"none.run": b"q1 Q0 z 1 1 s\nq2 Q0 z 1 1 s\n"}, ks="1")
    assert (one.name, one.date[:10]) == ("last week", time.strftime("%Y-%m-%d"))
    assert one.headline == "Recall@1 0.5000 for bm25, the best of 2 systems"
    assert named.open_saved(one).choices == {"ks": "1"}
    with pytest.raises(InputError, match="a name"):
        named.rename(one, " ", "")
    named.rename(one, "secret name", "why")
    assert [(s.name, s.notes) for s in named.saved_evaluations(ME)] == [("secret name", "why")]
    named.delete_saved(one, ME)
    assert named.saved_evaluations(ME) == []
    assert b"secret name" not in (home / "evaluations.sqlite3").read_bytes()
    assert len(reopened(one.evaluation).given) == 3


def test_a_link_has_a_week_once_its_name_is_removed(monkeypatch):
    one = save("old", FILES)
    later(monkeypatch, 90 * DAY)
    named.delete_saved(one, ME)
    later(monkeypatch, 6 * DAY)
    assert reopened(one.evaluation).given


def test_anothers_entry_only_leaves_the_list(monkeypatch):
    one = save("mine", FILES)
    named.delete_saved(one, "a colleague")
    later(monkeypatch, 90 * DAY)
    assert named.saved_evaluations("a colleague", tidied=True) == []
    (kept,) = named.saved_evaluations(ME)
    assert named.open_saved(kept).inputs.given
    named.list_again(kept)
    assert [(s.name, s.is_own) for s in named.saved_evaluations("a colleague")] == [("mine", False)]


def test_only_its_maker_deletes_a_link(home):
    key = keep(FILES)
    with pytest.raises(InputError, match="Only the browser that made a link"):
        evaluations.delete(key, "a colleague")
    theirs = keep({"qrels.txt": QRELS}, owner="a colleague")
    assert evaluations.delete(key, ME) == 1
    assert (evaluations.use(key), evaluations.use(theirs), stored(home)) == (False, True, [QRELS])


def test_a_new_database_removes_no_file_that_it_finds(home, monkeypatch):
    key, database = save("kept", FILES).evaluation, home / "evaluations.sqlite3"
    backup = database.read_bytes()
    database.write_bytes(b"")
    evaluations.delete(keep(FILES | {"other.run": OTHER}), ME)
    later(monkeypatch, 90 * DAY)
    assert named.saved_evaluations(ME, tidied=True) == []
    assert stored(home) == sorted([QRELS, RUN])
    database.write_bytes(backup)
    assert board_of(reopened(key)).flat() == {"bm25/Recall@1": 0.5}


def sql(home, statement, *values):
    with closing(sqlite3.connect(home / "evaluations.sqlite3")) as database, database:
        return database.execute(statement, values).fetchall()


@pytest.mark.parametrize("damage", ["'{cut'", "'[1]'", "7", "CAST(x'ff00fe' AS TEXT)", "x'ff'"])
def test_a_damaged_row_is_named_and_the_rest_go_on(home, damage):
    whole, entry, link = save("whole", FILES), save("hurt", FILES), keep(FILES)
    sql(home, f"UPDATE saved SET choices = {damage}, systems = {damage} WHERE id = ?", entry.id)
    sql(home, f"UPDATE evaluations SET files = {damage} WHERE id = ?", link)
    listed = named.saved_evaluations(ME, tidied=True)
    assert [(one.name, one.is_damaged) for one in listed] == [("hurt", True), ("whole", False)]
    assert named.open_saved(whole).inputs.given
    with pytest.raises(InputError, match=f"The row {link} .* is damaged"):
        evaluations.open_evaluation(link)


def test_format_1_keeps_every_row_and_file(home, monkeypatch):
    shutil.copytree(DATA / "53cd69b/home", home)
    tables = ("evaluations", "holds", "saved")
    before, files = {name: sql(home, f"SELECT * FROM {name}") for name in tables}, stored(home)
    monkeypatch.setattr(time, "time", lambda: before["evaluations"][0][4])
    (one,) = named.saved_evaluations(ME, tidied=True)
    assert sql(home, "PRAGMA user_version") == [(2,)]
    for name, rows in before.items():
        assert [row[: len(rows[0])] for row in sql(home, f"SELECT * FROM {name}")] == rows
    assert stored(home) == files
    assert named.open_saved(one).inputs.given
    named.delete_saved(one, ME)
    assert evaluations.deletable(one.evaluation, ME) == []  # as nobody knows who made it
    later(monkeypatch, 8 * DAY)
    assert (named.saved_evaluations(ME, tidied=True), stored(home)) == ([], [])


def test_deleting_takes_its_own_steps_along_but_not_later_work(home):
    steps = [{"wrong.run": b"q9 Q0 z 1 1 s\n"}, FILES, {"bm25.run": RUN}, {"new.run": OTHER}]
    keys = [keep(files, family="one tab") for files in steps]
    assert evaluations.delete(keys[1], ME) == 0
    assert [evaluations.use(key) for key in keys] == [False, False, False, True]
    assert stored(home) == [OTHER]


def test_the_quota_and_a_full_disk_leave_nothing_behind(home, monkeypatch):
    monkeypatch.setenv("RANKSCOPE_STORE_MB", "1")
    with pytest.raises(InputError, match=r"past the limit of 1 MB.*RANKSCOPE_STORE_MB"):
        keep({"small.npy": np.eye(2), "large.npy": np.eye(400)}, "matrix")

    def full(handle):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        keep(FILES)
    assert stored(home) == []


def test_a_damaged_file_is_never_scored_and_a_new_upload_mends_it(home):
    key = keep(FILES)
    path = next(path for path in (home / "uploads").iterdir() if path.read_bytes() == QRELS)
    path.write_bytes(QRELS.replace(b"b", b"a"))
    with pytest.raises(InputError, match=r"qrels\.txt is missing or damaged"):
        evaluations.open_evaluation(key)
    keep(FILES)
    assert board_of(reopened(key)).flat() == {"bm25/Recall@1": 0.5}


def test_a_newer_format_is_left_alone(home):
    keep(FILES)
    with closing(sqlite3.connect(home / "evaluations.sqlite3")) as database:
        database.execute("PRAGMA user_version = 3")
    with pytest.raises(InputError, match="format 3"):
        keep({"other.run": OTHER})
    assert stored(home) == sorted([QRELS, RUN])


def test_a_large_array_is_read_from_the_stored_file():
    inputs = described("matrix", {"large.npy": np.eye(1100)})
    evaluations.keep(evaluations.Description.of(inputs), "family", ME)
    (one,) = evaluations.reopen_mapped("matrix", inputs.given)
    assert isinstance(one.file.data, mmap.mmap)
    assert np.shares_memory(one.part.content, np.frombuffer(one.file.data, np.uint8))
    assert np.array_equal(one.part.content, np.eye(1100))


def test_a_large_array_is_not_swapped_for_a_damaged_copy(home):
    inputs = described("matrix", {"large.npy": np.eye(1100)})
    evaluations.keep(evaluations.Description.of(inputs), "family", ME)
    (path,) = (home / "uploads").iterdir()
    path.write_bytes(path.read_bytes()[:-1] + b"\0")
    with pytest.raises(InputError, match="missing or damaged"):
        evaluations.reopen_mapped("matrix", inputs.given)


def started(code, root):
    lead = "import os\nfrom metrics import storage\nfrom tests.metrics.storage.helpers import *\n"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", lead + code], cwd=root, **pipes)


@pytest.mark.parametrize(
    "dying",
    [
        "os.fsync = lambda file: (os.ftruncate(file, 5), os.kill(os.getpid(), 9))",
        "storage.evaluations._insert = lambda *_: os.kill(os.getpid(), 9)",
    ],
    ids=["in a file", "before its row"],
)
def test_a_process_killed_in_mid_write_harms_nothing(home, monkeypatch, pytestconfig, dying):
    key = keep(FILES)
    with started(f"{dying}\nkeep({{'o.run': {OTHER}}})", pytestconfig.rootpath) as process:
        assert process.wait() == -9
    assert len(stored(home)) == 3
    later(monkeypatch, 2 * 3600)
    assert board_of(reopened(key)).flat() == {"bm25/Recall@1": 0.5}
    assert stored(home) == sorted([QRELS, RUN])
    assert reopened(keep({"o.run": OTHER})).given[0].file.data == OTHER


def test_two_processes_keep_and_delete_the_same_files(home, pytestconfig):
    code = f"""
print("ready", flush=True)
input()
for _ in range(40):
    key = keep({FILES})
    assert len(evaluations.open_evaluation(key).inputs.given) == 2
    evaluations.delete(key, ME)
print(keep({FILES}))
"""
    both = [started(code, pytestconfig.rootpath) for _ in range(2)]
    assert [process.stdout.readline() for process in both] == [b"ready\n"] * 2
    for process in both:
        os.write(process.stdin.fileno(), b"go\n")
    keys = [process.communicate()[0].decode().strip() for process in both]
    assert [process.returncode for process in both] == [0, 0]
    assert [len(reopened(key).given) for key in keys] == [2, 2]
    assert stored(home) == sorted([QRELS, RUN])
