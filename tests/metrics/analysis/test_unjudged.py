import json
import math
from importlib import import_module
from random import Random

import pandas as pd
import pytest
from click.testing import CliRunner
from pytest import approx

from metrics import InputError, Matrix, Run, Scoreboard, analysis, evaluate
from metrics.cli.main import main
from metrics.engine.suiting import switch_values
from metrics.report.report import Report
from metrics.report.view import View
from tests.samples import dropped

QRELS = {"q1": {"a": 2, "b": 0}, "q2": {"a": 1}}
RUNS = {
    "old": {"q1": ["a", "b"], "q2": ["s", "a"], "q3": ["z"]},
    "new": {"q1": ["-x", "y", "a"], "q2": ["s", "a"], "q3": ["z"]},
}
SECOND = 1 / math.log2(3)


def sources(qrels=QRELS, **options):
    return {name: Run(run, qrels, **options) for name, run in RUNS.items()}


def test_of_many_runs_each_is_held_against_the_next_better_and_the_best():
    qrels = {"q": {f"d{n}": 1 for n in range(10)}}
    runs = {
        f"run{found}": Run(
            {"q": [f"d{n}" if n < found else f"{found}-{n}" for n in range(10)]}, qrels
        )
        for found in range(10)
    }
    table = analysis.unjudged(runs, "P@10")
    assert table["if_irrelevant"].tolist() == approx([found / 10 for found in range(10)])
    assert table["if_top_grade"].tolist() == [1] * 10
    passed = [
        line.split("would pass ")[1][:4] for line in table.attrs["warnings"] if "run3's" in line
    ]
    assert passed == ["run4", "run9"]


def test_the_scenarios_change_the_ideal_too():
    table = analysis.unjudged(sources(), "nDCG@2")
    assert table.set_index("system").to_dict("index") == {
        "old": approx(
            {"judged": 0.75, "judged_only": 1, "if_irrelevant": (1 + SECOND) / 2, "if_top_grade": 1}
        ),
        "new": approx(
            {"judged": 0.25, "judged_only": 1, "if_irrelevant": SECOND / 2, "if_top_grade": 1}
        ),
    }
    other = (1 / (1 + SECOND) + 1) / 2
    assert table.attrs["warnings"] == [
        f"If the 3 unjudged in new's top 2 had grade 2, new would pass old: nDCG@2 1.0000 against "
        f"{other:.4f}."
    ]


def test_unjudged_documents_that_both_share_reverse_nothing():
    runs = {"good": ["a", "s", "t"], "poor": ["b", "s", "t"]}
    table = analysis.unjudged({n: Run({"q1": run}, QRELS) for n, run in runs.items()}, "P@3")
    assert table["if_top_grade"][1] > table["if_irrelevant"][0]
    assert table.attrs["warnings"] == []


def test_counting_the_unjudged_again_is_a_scenario_when_they_are_dropped():
    runs = {"one": ["x", "y", "a"], "two": ["b", "a"]}
    runs = {name: Run({"q1": run}, QRELS) for name, run in runs.items()}
    first = analysis.unjudged(runs, "RR@3", unjudged="drop", missing="skip").attrs["warnings"][0]
    assert first.endswith("as irrelevant, two would pass one: RR@3 0.5000 against 0.3333.")


def test_an_empty_ranking_still_counts_as_zero():
    table = analysis.unjudged({"one": Run({"q1": ["a"], "q2": []}, QRELS)}, "P@1")
    assert table["if_irrelevant"].tolist() == [0.5]


def test_the_pool_puts_what_divides_the_systems_first():
    def pairs(*arguments, **options):
        return analysis.pool(sources(), *arguments, **options).to_numpy().tolist()

    assert pairs() == [["q1", "-x"], ["q1", "y"], ["q2", "s"]]
    assert pairs(1) == [["q1", "-x"], ["q2", "s"]]
    assert pairs(budget=1) == [["q1", "-x"]]
    assert pairs(all_queries=True)[-1] == ["q3", "z"]


def test_what_has_no_unjudged_top_is_refused():
    for call, message in (
        (lambda: analysis.unjudged(sources(), "AP"), "a measure with a cut"),
        (lambda: analysis.pool({"m": Matrix([[1]])}), "Only runs"),
        (lambda: analysis.pool(sources(), 0), "The depth"),
        (lambda: analysis.pool(sources() | {"x": Run(QRELS, {"q1": ["a"]})}), "different qrels"),
    ):
        with pytest.raises(InputError, match=message):
            call()


def test_a_pool_goes_out_and_comes_back(save):
    files = [save(f"{name}.json", data) for name, data in {"qrels": QRELS, **RUNS}.items()]

    def run(*words):
        return CliRunner().invoke(main, words, catch_exceptions=False)

    def outcome(*more):
        found = json.loads(run("runs", *files, "-m", "P@2", "--format=json", *more).stdout)
        warned = any("would pass" in note for note in found["notes"])
        return [result["means"]["P@2"] for result in found["results"]], warned

    assert outcome() == ([0.5, 0.25], True)
    assert run("pool", *files, "--depth=2").stdout == "query_id,doc_id\nq1,'-x\nq1,y\nq2,s\n"
    form = run("pool", *files, "--doc-texts", save("d.json", {"y": "=1+1,\nor two"})).stdout
    assert form.splitlines()[2].startswith("""q1,y,,,"'=1+1, or two",0 = Not relevant""")
    assert "no grades yet" in run("runs", *files, "--judgments", save("pool.csv", form)).stderr
    save("pool.csv", form.replace("-x,", "-x,1").replace("y,,", "y,0,"))
    assert outcome("--judgments=pool.csv") == ([0.5, 0.5], False)


def test_later_judgments_win_and_say_so():
    more = pd.DataFrame({"query_id": ["q1", "q1"], "doc_id": ["b", "y"], "grade": [1, None]})
    result = evaluate(sources(judgments=[{"q3": ["z"]}, more])["old"], "P@2")
    assert result.per_query["P@2"].to_dict() == {"q1": 1, "q2": 0.5, "q3": 0.5}
    assert "judgments adds 0 judgments to qrels, and changes 1." in result.notes


@pytest.mark.parametrize(
    ("name", "text", "role"),
    [
        ("more.txt", "q1 0 x 1\n", "judgments"),
        ("pool.csv", "query_id,doc_id,grade\nq1,a,0\nq1,x,\nq9,x,1\nq9,y,1\n", "judgments"),
        ("train.txt", "q9 0 x 1\n", "unused"),
        ("other.txt", "q1 0 a 0\n", "unused"),
    ],
)
def test_a_second_file_of_judgments_is_added_only_if_it_fits(name, text, role):
    files = {"qrels.txt": "q1 0 a 2\nq2 0 a 1\n", name: text, "bm25.run": "q1 Q0 a 1 2.5 s\n"}
    assert list(dropped(files).roles.values()) == ["qrels", role, "run"]
    if role == "judgments":
        assert list(dropped(dict(reversed(files.items()))).roles.values()) == ["run", role, "qrels"]


def test_a_title_above_a_half_graded_pool(save):
    pool = save("pool.csv", "My pool,,\n,,\nquery_id,doc_id,grade\nq1,y,1\nq1,z,\nq2,s,\nq2,t,0\n")
    assert evaluate(sources(judgments=pool)["new"], "RR").per_query["RR"]["q1"] == 0.5


@pytest.mark.parametrize("seed", range(60))
def test_the_scenarios_agree_with_evaluate_under_any_conventions(seed):
    random = Random(seed)
    docs = [*"abcdefg", "q1", "q2"]

    def values(choices, queries):
        return {
            q: {d: random.choice(choices) for d in random.sample(docs, random.randint(1, 9))}
            for q in queries
        }

    qrels = values([-1, 0, 1, 1, 2], ["q1", "q2", "q3", "lost", "none"]) | {"bare": {}}
    fewer = {query: dict(list(grades.items())[::2]) for query, grades in qrels.items()}
    scores, queries = [1, 1 + 1e-9, 2, 3], ["q1", "q2", "q3", "bare", "new"]
    rankings = [values(scores, queries) | {"none": {}} for _ in range(2)]
    runs = {"one": Run(rankings[0], qrels), "two": Run(rankings[1], random.choice([qrels, fewer]))}
    settings = {key: random.choice(options) for key, options in switch_values(runs["one"]).items()}
    if settings["ties"] not in ("index", "id"):
        settings["nohit"] = "zero"
    label = random.choice(["nDCG@3", "AP@2", "AP@1", "AP(ap=first)@1", "RR@2", "R(rel=2)@3"])

    table = analysis.unjudged(runs, label, **settings).set_index("system")
    for name, run in runs.items():
        kept = evaluate(run, [label, f"Judged@{label[-1]}"], **settings | {"unjudged": "keep"})
        found = table.loc[name, ["if_irrelevant", "judged"]].tolist()
        assert found == approx(list(kept.means.values()), nan_ok=True), settings


def test_a_tie_across_the_cut_is_weighed_whole():
    run = Run({"q1": {"x": 1, "b": 1, "a": 1, "y": 1, "z": 0}}, QRELS)
    table = analysis.unjudged({"one": run}, "P@1", ties="expected", missing="skip")
    assert table.iloc[0, 1:].tolist() == approx([2 / 4, 1 / 2, 1 / 4, 3 / 4])


def test_ap_first_looks_past_the_cut():
    table = analysis.unjudged(
        {"one": Run({"q1": ["x", "b", "a"]}, QRELS)}, "AP@1", ap="first", missing="skip"
    )
    assert table["if_irrelevant"].tolist() == approx([1 / 3])


@pytest.mark.parametrize(
    ("most", "asked", "has_it"), [(15, (), True), (14, (), False), (14, ("unjudged",), True)]
)
def test_a_report_waits_to_be_asked_for_scenarios_that_take_long(monkeypatch, most, asked, has_it):
    # Three queries, of which the longest has two results in one run, and three in the other.
    monkeypatch.setattr(import_module("metrics.analysis.unjudged"), "_MOST_UNASKED", most)
    report = Report(Scoreboard(sources(), ks=1000), View(analyses=asked)).in_full()
    assert ("unjudged" in report.analysed) == has_it
    assert any("Unjudged is left out" in note for note in report.notes) != has_it
