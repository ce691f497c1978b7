"""What is said of runs that lack some of the judged queries."""

from metrics import Run, Scoreboard
from metrics.analysis import registry
from metrics.analysis.definition import Focus
from metrics.report import html
from metrics.statistics.intervals import Interval

QRELS = {f"q{n}": {"a": 1} for n in range(4)}


def run(*rankings):
    return Run({f"q{n}": list(docs) for n, docs in enumerate(rankings)}, QRELS)


def test_no_mean_is_bold_below_a_better_one_over_fewer_queries():
    runs = {"short": run("a", "a"), "good": run(*["xa"] * 4), "poor": run(*["xya"] * 4)}
    assert "<b>" not in html.summary_table(Scoreboard(runs, "MRR", missing="skip"), False)
    runs["short"] = run("xyza", "xyza")
    assert "<b>0.5000" in html.summary_table(Scoreboard(runs, "MRR", missing="skip"), False)


def test_rank_fusion_is_held_against_a_run_on_the_same_queries():
    runs = {"short": run("xa", "xa", "xa"), "whole": run("xya", "xya", "xya", "a")}
    finding = registry.find(Scoreboard(runs, "MRR", missing="skip"), "fusion", Focus())
    assert (
        "0.5000 for the fused run, against 0.5000 for the best single run, short"
        in finding.sentence
    )
    assert "the 3 queries that every run has" in finding.detail


def test_a_missing_query_has_no_unjudged_documents():
    board = Scoreboard({"short": run("ax", "ax")}, "P@2")
    assert registry.find(board, "unjudged", Focus()).sentence == "50% of short's top 2 is unjudged."


def test_an_interval_is_rounded_once():
    board = Scoreboard({"one": run("a", "xa", "xa", "xya")}, "MRR")
    board["one"].intervals["MRR"] = Interval(0.484501, 0.528508)
    assert "[.485, .529]" in html.summary_table(board, False)
