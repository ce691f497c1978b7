from itertools import permutations

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from metrics import Matrix, Run, Scoreboard, evaluate
from metrics.analysis.headline import chance_values, headlines
from metrics.analysis.unjudged import reversals
from metrics.engine.rows import unsure_of_ties

QRELS = {f"q{n}": ["a"] for n in range(8)}


def said(systems, *measures, **options):
    return [*map(str, headlines(Scoreboard(systems, measures or None, **options)))]


def run_with(ranks, qrels=QRELS):
    lists = {f"q{n}": [*"stuvwxyz"[: rank - 1], "a"] for n, rank in enumerate(ranks)}
    return Run(lists, qrels)


@pytest.mark.parametrize("relevant", [1, 2, 4, 6])
@pytest.mark.parametrize(
    "label",
    [
        *("Recall@2", "Recall(recall=any)@3", "Recall(recall=capped)@3", "Success@9", "P@2", "P@9"),
        *("AP", "AP@3", "AP(ap=capped)@3", "AP(ap=found)", "MeanRank"),
    ],
)
def test_chance_is_the_mean_over_every_order(label, relevant):
    orders = np.array(list(permutations(range(6))), dtype=float)
    source = Matrix(orders, [list(range(relevant))] * len(orders))
    (row,) = Scoreboard({"all": source}, [label], preset="rag").rows
    assert chance_values(row, label) == approx(evaluate(source, label, "rag").means[label])


def test_the_leader_is_tested_against_the_runner_up():
    ranks = {"poor": [4] * 8, "best": [1, 1, 1, 1, 1, 1, 2, 1], "next": [2, 2, 3, 2, 1, 2, 3, 2]}
    best, second = (1 / np.array(ranks[name]) for name in ("best", "next"))
    assert said({name: run_with(own) for name, own in ranks.items()}, "MRR") == [
        f"best leads on MRR, {(best - second).mean():.4f} ahead of next. That is more than chance "
        f"(p = {stats.ttest_rel(best, second).pvalue:.4f})."
    ]


def test_a_lower_rank_leads_and_a_small_lead_could_be_chance():
    systems = {"b": run_with([2] * 8), "a": run_with([1, 1, 3, 2, 2, 2, 2, 2])}
    (line,) = said(systems, "MeanRank")
    assert line.startswith("a leads on MeanRank, 0.125 ahead of b. That could be chance")
    assert said(systems, "Recall@5") == ["b and a are level on Recall@5, at 1.0000."]


def test_systems_that_do_not_compare_get_no_verdict():
    systems = {"whole": run_with([2] * 8), "lacking": run_with([1] * 7)}
    elsewhere = run_with([1] * 8, QRELS | {"q0": ["b"]})
    assert said(systems | {"lacking": elsewhere}, "MRR")[0].startswith(
        "No system is named the best"
    )
    (line,) = said(systems, "MRR", missing="skip")
    assert line.startswith(
        "On the 7 queries that every run has: lacking leads on MRR, 0.5000 ahead"
    )
    (line,) = said(systems | {"other": run_with([3] * 8)}, "MRR", missing="skip")
    assert line.startswith("On the 7 queries that every run has: lacking leads")
    (line,) = said({"whole": systems["whole"], "other": run_with([3] * 8), "odd": elsewhere}, "MRR")
    assert line.startswith("Of the 2 systems that compare: whole leads")


def test_the_first_sentence_gives_the_missing_queries_and_the_score_on_the_rest():
    aside = "lacks 3 of 8 queries, which count as 0, and scores 1.0000 on the other 5)."
    part = run_with([1] * 5)
    assert said({"part": part}, "MRR")[0].startswith(f"MRR is 0.6250 (it {aside}")
    (line,) = said({"part": part, "whole": run_with([2] * 8)}, "MRR")
    assert line.startswith(f"part leads on MRR, 0.1250 ahead of whole (part {aside}")


def test_constant_scores_beat_neither_chance_nor_a_rival():
    first = [[0]] * 40  # which the order of ties puts on top
    (line,) = said({"flat": Matrix(np.zeros((40, 10)), first)}, "Recall@1")
    assert line.endswith("orders of its ties it is 0.1000, which could be chance.")
    rival = np.tile(-np.arange(10.0), (40, 1))
    rival[20:, 0] = -99
    (line,) = said({"flat": Matrix(np.zeros((40, 10)), first), "b": Matrix(rival, first)})
    assert line.endswith("That could come from the order of tied items alone.")


def test_one_system_is_held_against_chance_in_each_direction():
    scores = np.eye(10) / 2
    scores[0, 1] = 1
    lines = said({"m": Matrix(scores)}, direction="both")
    assert [line.partition(": ")[0] for line in lines] == ["rows → columns", "columns → rows"]
    assert "is 0.9000, where a random order gives 0.1000. That is better" in lines[0]
    assert said({"m": Matrix(-scores)})[0].endswith("The difference could be chance.")
    assert said({"r": run_with([1] * 8)}) == ["nDCG@10 is 1.0000."]
    assert "random" not in said({"m": Matrix(scores)}, "Bpref")[0]


def test_every_form_opens_with_it_and_names_stay_text(tmp_path):
    board = Scoreboard({"<i>": run_with([1] * 8), "b": run_with([2] * 8)}, ["MRR"])
    assert repr(board).startswith("<i> leads on MRR, 0.5000 ahead of b.")
    for page in (board._repr_html_(), board.report(tmp_path / "r.html").read_text("utf-8")):
        assert "<b>&lt;i&gt; leads on MRR</b>" in page


def test_ties_are_marked_where_they_could_change_the_leader_and_noted_once():
    tied = {"a": 1, "x": 1}
    runs = {"lucky": [tied, {"a": 1}], "unlucky": [{"x": 1, "a": 1}, {"a": 1}], "poor": [["x"]] * 2}
    runs = {
        name: Run({f"q{n}": dict.fromkeys(one, 1) for n, one in enumerate(own)}, QRELS)
        for name, own in runs.items()
    }
    board = Scoreboard(runs, ["P@1"], missing="skip")
    assert [row in board.unsure["P@1"] for row in board.rows] == [True, False, False]
    clear = board.rows[::2]
    assert not unsure_of_ties(clear, "P@1")

    runs["both"] = Run({"q0": tied, "q1": tied}, QRELS)
    (note,) = (
        note for note in Scoreboard(runs, ["P@1"], missing="skip").notes if note.topic == "ties"
    )
    assert "3 figures" in note
    assert note.endswith("both, whose P@1 could be from 0.0000 to 1.0000.")


@pytest.mark.parametrize(
    ("irrelevant", "holes", "warned"),
    [(True, 3, True), (False, 3, False), (True, 2, True), (True, 1, False)],
)
def test_the_unjudged_warning_comes_once_and_only_for_a_real_gap(irrelevant, holes, warned):
    """The leader has one hit in its top 20; the others have none, and ``holes`` unjudged."""
    judged = [f"n{n}" for n in range(20)]
    qrels = {"q": {"a": 1} | (dict.fromkeys(judged, 0) if irrelevant else {})}
    runs = {"leader": [*judged[:19], "a"]}
    runs |= {f"new{n}": [*(f"u{n}.{h}" for h in range(holes)), *judged] for n in range(4)}
    board = Scoreboard({name: Run({"q": docs}, qrels) for name, docs in runs.items()}, ["nDCG@20"])
    warnings = reversals(board)
    assert len(warnings) == warned
    assert all(f"{1 - holes / 20:.0%} of new0's top 20 is judged" in one for one in warnings)
