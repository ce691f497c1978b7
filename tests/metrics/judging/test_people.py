from concurrent.futures import ThreadPoolExecutor

from metrics.judging import people
from metrics.judging.log import JudgmentLog
from metrics.judging.people import Judge
from metrics.judging.sets import REVIEW, USER

from .conftest import grades


def look(judging, who):
    return Judge(JudgmentLog(judging), who)


def deal(judging, who, **options):
    judge = look(judging, who)
    return judge.deal(judge.log.waiting(), **options)


def test_people_get_different_pairs_and_keep_their_own(new_set):
    judging = new_set("a", "b")
    assert [deal(judging, who) for who in "ABABC"] == [0, 1, 0, 1, None]
    assert deal(judging, "C", shared=True) == deal(judging, "C") == deal(judging, "A") == 0


def test_an_abandoned_pair_is_handed_out_again(new_set, monkeypatch):
    judging = new_set("a", "b")
    with monkeypatch.context() as patch:
        patch.setattr(people, "HOLD_MINUTES", -1)
        assert deal(judging, "A") == 0
    assert [deal(judging, who) for who in "BA"] == [0, 1]


def test_a_pair_that_was_graded_a_moment_ago_is_not_dealt(new_set):
    judging = new_set("a", "b")
    slow = look(judging, "A")
    look(judging, "B").grade(0, 1, USER)
    assert slow.deal(slow.log.waiting()) == 1


def test_four_people_at_once_grade_each_pair_once(new_set):
    judging = new_set(*map(str, range(24)))

    def work(who):
        while (place := deal(judging, who)) is not None:
            look(judging, who).grade(place, 1, USER)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, "ABCD"))
    assert sorted(judging.history()["place"]) == list(range(24))


def test_undo_takes_back_only_ones_own_and_returns_its_pair(new_set):
    judging = new_set("a", "b", "c")
    look(judging, "A").grade(0, None, USER)
    look(judging, "A").grade(1, 2, USER)
    assert JudgmentLog(judging).waiting() == [2, 0]
    given = look(judging, "A").last(USER)
    assert (given.place, given.name, look(judging, "B").last(USER)) == (1, "Highly relevant", None)
    look(judging, "B").undo(given)
    assert grades(judging) == {"d1": 2}
    look(judging, "A").undo(given)
    assert (grades(judging), deal(judging, "B"), deal(judging, "A")) == ({}, 2, 1)
    assert look(judging, "A").last(USER).name is None


def test_a_double_press_stores_one_grade(new_set):
    judging = new_set("a", "b")
    hasty = look(judging, "A")
    for grade in (2, 2, 1, None):
        hasty.grade(0, grade, USER)
    assert judging.history()["grade"].tolist() == [2]


def test_both_grades_of_a_pair_are_kept_until_it_is_settled(new_set):
    judging = new_set("a", "b")
    first, second = look(judging, "A"), look(judging, "B")
    first.rename(" Ana ")
    for judge, given in ((first, [3, 1]), (second, [0, 1])):
        for place, grade in enumerate(given):
            judge.grade(place, grade, USER)
    log = JudgmentLog(judging)
    assert log.disagreements().to_numpy().tolist() == [
        ["q", "d0", "Ana", 3, False],
        ["q", "d0", "Judge 2", 0, True],
    ]
    assert log.to_settle() == [0]
    look(judging, "A").grade(0, 2, REVIEW)
    log = JudgmentLog(judging)
    assert (log.to_settle(), len(log.disagreements())) == ([], 3)
    assert log.signed_judgments()[["grade", "graded_by"]].to_numpy().tolist() == [
        [2, "Ana"],
        [1, "Judge 2"],
    ]
