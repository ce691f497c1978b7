import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import metrics
from metrics import Matrix, Run, Scoreboard
from metrics.analysis import registry
from metrics.analysis.answers import answer_to
from metrics.analysis.definition import FindingTable, Focus
from metrics.analysis.failures import failures
from metrics.engine.expectation import search
from metrics.report import expected, findings
from metrics.report.gallery import cards_of, gallery
from tests import samples

QUERIES = [f"q{n}" for n in range(8)]
QRELS = {query: ["a"] for query in QUERIES}
RANKS = {"old": [1, 1, 1, 1, 3, 4, 3, 2], "new": [2, 3, 4, 3, 1, 1, 1, 2]}
ANSWERS = {
    "old": [0.2, 0.4, 0.1, 0.5, 0.3, 0.2, 0.6, 0.1],
    "new": [0.5, 0.6, 0.5, 0.6, 0.7, 0.4, 0.6, 0.5],
}
PATTERN = Matrix([[8, 7, 6, 5, 4, 3, 2, 1]], {0: [0, 2, 5, 7]})  # + - + - - + - +


@pytest.fixture
def board(save):
    logs = [
        save(
            f"{name}.jsonl",
            samples.lines(
                {"query_id": q, "retrieved_ids": [*["<b>x", "y", "z"][: rank - 1], "a"]}
                | {"answer": f"{name} says {q}", "answer_score": score}
                | {"language": "en" if q < "q4" else "fr", "source": "web"}
                for q, rank, score in zip(QUERIES, ranks, ANSWERS[name], strict=True)
            ),
        )
        for name, ranks in RANKS.items()
    ]
    qrels = save("qrels.json", samples.as_json(QRELS))
    return metrics.load(*logs, qrels, measures=["RR", "Success@1"]).changed(ranks=True)


def test_slices_names_the_one_that_got_worse(board):
    finding = registry.find(board, "slices", Focus(measure="RR", by="language", baseline="old"))
    loss = 1 - (1 / 2 + 1 / 3 + 1 / 4 + 1 / 3) / 4
    assert finding.sentence == f"new got worse than old on “en”: −{loss:.4f} RR on 4 queries."


def test_only_what_splits_the_queries_is_offered(board):
    assert registry.worth_showing(board, registry.ANALYSES["slices"]) == {"rows": ["language"]}
    plain = Scoreboard({"x": Run(QRELS, QRELS)})
    assert "slices" not in [one.name for one in registry.applicable(plain)]
    assert len(plain.table("slices", measure="MRR")) == 1


def test_answers_leads_with_the_paired_test(board):
    finding = registry.find(board, "answers", Focus(baseline="old"))
    test = stats.ttest_rel(ANSWERS["new"], ANSWERS["old"])
    assert finding.sentence == (
        "new's answers are better than old's: +0.2500 in score on 8 queries (paired t-test, "
        f"p = {test.pvalue:.4f})."
    )
    assert finding.tables[1].data.iloc[0][["low", "high"]].tolist() == approx(
        test.confidence_interval()
    )
    assert answer_to(board, "new", "q4") == ("new says q4", 0.7)


def test_failures_come_worst_first_and_can_be_narrowed(board):
    rows = board.rows_in("rows")
    found = failures(board, rows["new"], "Success@1")
    assert found.queries == ["q2", "q1", "q3", "q0", "q7", "q4", "q5", "q6"]
    assert "for 5 of 8 queries" in found.sentence
    only = failures(board, rows["new"], "Success@1", rows["old"], pd.Index(QUERIES[1:]))
    assert only.queries == ["q2", "q1", "q3"]
    assert re.findall(r"For (\d+)", only.sentence) == ["3", "3"]


@pytest.mark.parametrize("place", ["12th", "16th", "21st", "22nd", "23rd", "113th", "1,001st"])
def test_a_card_gives_a_place_that_needs_no_note(place):
    ahead = int(place[:-2].replace(",", "")) - 1
    board = Scoreboard({"x": Run({"q": [*map(str, range(ahead)), "a"]}, {"q": ["a"]})}, "RR")
    assert f"<b>{place}</b>" in gallery(cards_of(board, board.rows, ["q"], "RR"))


def test_a_card_shows_where_the_missed_one_landed_and_keeps_text_as_text():
    run = Run({"<q>": ["<b>", *"bcdefghij", "a"]}, {"<q>": ["a", "c"]})
    board = Scoreboard({"x": run}, "RR")
    card = gallery(cards_of(board, board.rows, ["<q>"], "RR"))
    assert re.findall(r'class="result (\w+)', card) == ["wrong"] * 2 + ["right"] + ["wrong"] * 5 + [
        "missed"
    ]
    assert "ranked <br><b>11th</b>" in card
    assert 'data-query="&lt;q&gt;"' in card
    assert '<span class="words">&lt;b&gt;</span>' in card


def test_a_table_has_a_readers_headings(board):
    data = pd.DataFrame([{"difference": 0.1, "low": -0.2, "high": 0.4, "p_value": 1e-9}])
    cells = re.findall(
        r"<t[hd](?: [^>]*)?>([^<]*)", findings.finding_table(board, FindingTable("t", data))
    )
    assert cells == [
        "Difference",
        "95% interval",
        "p",
        "+0.1000",
        "−0.2000 to +0.4000",
        "&lt; 0.0001",
    ]


@pytest.mark.parametrize("rank", [1, 100, 101, 777, 3001])
def test_the_smallest_k_is_exact_at_any_depth(rank):
    source = Matrix([-np.arange(4000.0)], [rank - 1])
    assert Scoreboard({"x": source}).table("depth", at=1)["k"].tolist() == [rank]


def test_a_number_is_looked_for_in_every_measure_and_at_the_usual_cuts():
    on_screen = search({"": PATTERN}, ["AP", "P@7"], f"{3 / 7:.4f}")
    assert [match.changes for match in on_screen.matches] == [{"measure": "P@7"}]
    cut = metrics.expect(PATTERN, "mAP", f"{100 * (1 + 2 / 3) / 4:.2f}")
    assert [match.changes for match in cut.matches] == [{"cut": "5"}]
    uncut = search({"": PATTERN}, ["P@2", "AP@2"], f"{(1 + 2 / 3 + 3 / 6 + 4 / 8) / 4:.4f}")
    assert [match.changes for match in uncut.matches] == [{"measure": "AP@2", "cut": "none"}]


def test_a_match_is_said_in_words_and_can_be_applied():
    answer = search({"": PATTERN}, ["mAP"], "83.33")
    way = next(way for way in expected.ways(answer) if way.match.changes.get("ap") == "found")
    assert way.words.startswith("mAP@5 is 0.8333 with “")
    settings = Scoreboard({"x": PATTERN}, preset="rag").settings
    assert expected.choices_to_show(way, settings, ["mAP"], {"measures": "RR"}) == {
        "measure": "mAP@5",
        "measures": "RR, mAP@5",
        "rag.ap": "found",
    }
