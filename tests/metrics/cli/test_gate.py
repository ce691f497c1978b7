import json
from pathlib import Path

import pytest
from pytest import approx

from tests.metrics.cli.running import document, run

QUERIES = [f"q{n}" for n in range(20)]
GOOD = {query: ["a"] for query in QUERIES}
GATE = "evaluate qrels.json new_run.json --against saved.json"


@pytest.fixture(autouse=True)
def saved(save):
    save("qrels.json", GOOD)
    save("old_run.json", GOOD)
    save("new_run.json", GOOD | {"q3": ["x", "a"], "q7": ["x", "y", "z", "a"]})
    assert run("evaluate qrels.json old_run.json -m MRR -m P@1 --save saved.json").exit_code == 0
    Path("old_run.json").unlink()


@pytest.mark.parametrize(
    ("rule", "status"),
    [
        ("", 0),
        ("--max-drop MRR=0.0625", 0),  # the drop is (1/2 + 3/4) / 20
        ("--max-drop recip_rank=0.06", 1),
        ("--fail-under P@1=0.9", 0),
        ("--fail-under P@1=0.91", 1),
        ("--fail-under MeanRank=1.1", 1),
        ("--fail-if-worse", 0),
    ],
)
def test_each_rule(rule, status):
    assert run(f"{GATE} {rule}").exit_code == status


def test_a_failure_names_its_rule_and_the_queries_that_fell_most():
    outcome = run(f"{GATE} --max-drop MRR=0.01")
    assert "Fell most: q7 (1.0000 → 0.2500), q3 (1.0000 → 0.5000). [max-drop]" in outcome.stderr
    (failure,) = json.loads(run(f"{GATE} --max-drop MRR=0.01 --format json").stdout)["failures"]
    assert (failure["rule"], failure["queries"][0]["query"]) == ("max-drop", "q7")
    comment = run(f"{GATE} --max-drop MRR=0.01 --format markdown").stdout
    assert comment.startswith("### Retrieval check failed")
    assert "| 1.0000 | 0.9375 | −0.0625 ● |" in comment


@pytest.mark.parametrize("emptied", [{}, {query: [] for query in QUERIES[:3]}])
def test_emptied_queries_fail_and_are_named(save, emptied):
    save("new_run.json", {query: ["a"] for query in QUERIES[3:]} | emptied)
    outcome = run(f"{GATE} --max-drop MRR=0.01")
    assert outcome.exit_code == 1
    assert "fell by 0.1500" in outcome.stderr
    assert all(f"{query} (1.0000 → 0.0000)" in outcome.stderr for query in QUERIES[:3])


@pytest.mark.parametrize("missing", ["zero", "skip"])
@pytest.mark.parametrize("against", ["old_run.json --baseline old_run", "--against part.json"])
def test_queries_that_the_baseline_lacks_cannot_hide_a_drop(save, against, missing):
    save("old_run.json", {query: ["a"] for query in QUERIES[:10]})
    save("new_run.json", GOOD | {query: ["x"] for query in QUERIES[:4]})
    line = f"evaluate qrels.json -m MRR --set missing={missing}"
    assert run(f"{line} old_run.json --save part.json").exit_code == 0
    outcome = run(f"{line} new_run.json {against} --max-drop MRR=0.3 --format markdown")
    assert outcome.exit_code == 1
    assert "fell by 0.4000" in outcome.stderr
    assert "on the 10 queries that old_run" in outcome.stderr
    assert "| 1.0000 | 0.6000 | −0.4000 ▼ | 10 |" in outcome.stdout


def test_a_log_that_judges_itself_is_told_how_to_be_gated(save):
    for name, doc in (("old", "a"), ("new", "b")):
        results = [{"id": doc, "score": 1, "has_answer": name == "old"}]
        save(f"{name}.json", [{"question": "why?", "ctxs": results}])
    run("evaluate old.json --save base.json")
    assert "add --merge-judgments" in run("evaluate new.json --against base.json").stderr
    line = "evaluate old.json new.json --merge-judgments --baseline old --max-drop Success@5=0.01"
    assert "fell by 1.0000" in run(line).stderr


def test_the_conventions_are_the_saved_ones_unless_others_are_given(save):
    save("qrels.json", {"q": {"a": 1, "b": 3}})
    save("new_run.json", {"q": ["a", "b"]})
    run("evaluate qrels.json new_run.json -m nDCG --preset beir --set level=2 --save saved.json")
    signature = document(GATE)["signature"]
    assert all(word in signature for word in ("preset=beir", "gain=linear", "level=2"))
    assert "other conventions" in run(f"{GATE} --set gain=exponential").stderr


def test_the_comparison_is_that_of_the_run_itself(save):
    save("old_run.json", GOOD)
    direct = document("runs qrels.json old_run.json new_run.json --baseline old_run -m MRR -m P@1")
    for one, other in zip(document(GATE)["comparisons"], direct["comparisons"], strict=True):
        assert one == approx(other | {"baseline": "old_run (saved)"})


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"{GATE} --preset trec_eval", "other conventions"),
        ("runs other.json new_run.json --against saved.json", "other queries or judgments"),
        (f"{GATE} --max-drop AP=0.1", "has no AP"),
        (f"{GATE} --max-drop MRR=5", "not a percentage"),
        (f"{GATE} --max-drop MRR=little", "MEASURE=NUMBER"),
        (f"{GATE} --baseline nobody", "holds old_run"),
        (f"{GATE} --report saved.json", "one of the inputs"),
        ("runs qrels.json new_run.json --max-drop MRR=0.1", "needs a --baseline"),
        ("runs qrels.json new_run.json --against qrels.json", "no saved results"),
        ("runs qrels.json new_run.json --against newer.json", "a newer one"),
        ("runs qrels.json new_run.json --against cut.json", "damaged"),
    ],
)
def test_what_is_refused(save, line, message):
    save("other.json", GOOD | {"q0": ["b"]})
    save("newer.json", {"rankscope_results": 3})
    save("cut.json", Path("saved.json").read_bytes()[:-40])
    outcome = run(line)
    assert outcome.exit_code == 2
    assert message in outcome.stderr


def test_a_failed_gate_does_not_replace_its_baseline():
    before = Path("saved.json").read_bytes()
    assert run(f"{GATE} --max-drop MRR=0 --save saved.json").exit_code == 1
    assert Path("saved.json").read_bytes() == before
    assert run(f"{GATE} --max-drop MRR=0.1 --save saved.json").exit_code == 0
    assert run(f"{GATE} --max-drop MRR=0").exit_code == 0


def test_format_1_stays_readable(save):
    """The digest, too, is that of these judgments in every release."""
    save("qrels.json", {"q1": ["a"], "q2": ["b"]})
    save("new_run.json", {"q1": ["a"], "q2": ["x", "b"]})
    entry = {"system": "old", "direction": "rows", "settings": {"preset": "rag"}, "cut": None}
    entry |= {"digest": "1-c29d946923a2fe44854896bb", "classes": None}
    entry |= {"means": {"RR": 1}, "queries": ["q1", "q2"], "values": {"RR": [1, 1]}}
    entry |= {"relevant": [1, 1], "skipped": [], "missing": []}
    save("saved.json", {"rankscope_results": 1, "results": [entry]})
    assert document(GATE)["comparisons"][0]["difference"] == -0.25
