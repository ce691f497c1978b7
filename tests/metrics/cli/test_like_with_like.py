"""Systems are marked and tested only against those with their queries, judgments and direction."""

import numpy as np
import pytest

import metrics
from tests import samples
from tests.metrics.cli.running import document, run

QUERIES = [f"q{n}" for n in range(12)]
RANDOM = np.random.default_rng(3)


def bold(line):
    """The systems with a bold figure."""
    rows = run(f"{line} --format markdown").stdout.splitlines()
    return [row.split("|")[1].strip() for row in rows if "**" in row]


@pytest.fixture
def logs(save):
    for name, relevant in (("one", "a"), ("two", "b")):
        records = [
            {"query_id": q, "retrieved_ids": ["a", "b"], "relevant_ids": [relevant]}
            for q in QUERIES
        ]
        save(f"{name}.jsonl", samples.lines(records))
    return "evaluate one.jsonl two.jsonl -m RR"


def test_logs_with_other_judgments_get_no_verdict_but_an_offer(logs):
    assert bold(logs) == []
    assert "add --merge-judgments" in run(logs).stderr
    refused = run(f"{logs} --baseline one")
    assert refused.exit_code == 2
    assert "different queries or judgments" in refused.stderr


def test_merged_judgments_make_logs_compare(logs):
    found = document(f"{logs} --baseline one --merge-judgments")
    assert [result["means"]["RR"] for result in found["results"]] == [1, 1]
    assert found["comparisons"][0]["ties"] == 12


def test_the_pairs_that_compare_are_tested_and_the_rest_named():
    qrels, other = ({query: [doc] for query in QUERIES} for doc in "ab")
    ranking = {query: ["a", "b"] for query in QUERIES}
    sources = {
        "x": metrics.Run(ranking, qrels),
        "y": metrics.Run(qrels, qrels),
        "z": metrics.Run(ranking, other),
    }
    board = metrics.Scoreboard(sources, "RR")
    table = board.compare()
    assert table[["system", "baseline"]].values.tolist() == [["y", "x"]]
    assert table.attrs["notes"][0].startswith("z and x are not compared")
    assert set(board.table("slices")["system"]) == {"x", "y"}


def codes(size):
    return RANDOM.choice([-1, 1], (size, 16))


def test_bundles_of_two_datasets_are_not_ranked(save):
    for name, classes in (("cifar.npz", 2), ("nus.npz", 5)):
        np.savez(
            save(name, b""),
            qB=codes(10),
            rB=codes(40),
            qL=np.arange(10) % classes,
            rL=np.arange(40) % classes,
        )
    assert bold("evaluate cifar.npz nus.npz") == []
    assert run("evaluate cifar.npz nus.npz --all-pairs").exit_code == 2


def test_the_two_directions_of_cross_modal_codes_are_not_ranked(save):
    labels = {"q_l": np.arange(10) % 2, "r_l": np.arange(40) % 2}
    np.savez(
        save("codes.npz", b""),
        q_img=codes(10),
        q_txt=codes(10),
        r_img=codes(40),
        r_txt=codes(40),
        **labels,
    )
    assert len(document("evaluate codes.npz")["results"]) == 2
    assert bold("evaluate codes.npz") == []
    assert "search in different directions" in run("evaluate codes.npz").stderr


def test_a_list_that_is_cut_short_competes_only_within_its_depth(save):
    # Whole, the ranking is + − − +, with AP 3/4. Cut after two, its AP over what it found is 1.
    save("q.csv", "1.0,0.0\n")
    save("g.csv", "1.0,0.1\n1.0,0.2\n1.0,0.3\n1.0,0.4\n")
    save("ids.npy", np.array([[0, 3]]))
    save("ql.txt", "cat\n")
    save("gl.txt", "cat\ndog\ndog\ncat\n")
    line = "features --query q.csv --gallery g.csv --ranked ids.npy"
    line += " --query-labels ql.txt --gallery-labels gl.txt"
    assert [r["means"]["mAP"] for r in document(f"{line} -m mAP")["results"]] == [1, 0.75]
    assert bold(f"{line} -m mAP") == []
    assert "lists only the top 2" in run(f"{line} -m mAP").stderr
    assert bold(f"{line} -m P@2") == ["ids"]


@pytest.mark.parametrize("missing", ["skip", "zero"])
def test_a_gate_fails_on_missing_queries(save, missing):
    qrels = {query: ["a"] for query in QUERIES}
    save("qrels.json", qrels)
    save("old.json", qrels)
    save("new.json", {query: ["a"] for query in QUERIES[:-1]})
    line = f"runs qrels.json old.json new.json --fail-if-worse --set missing={missing}"
    outcome = run(f"{line} --baseline old")
    assert outcome.exit_code == 1
    assert "Failed: new lacks 1 query of old: q11. [missing]" in outcome.stderr
    assert run(f"{line} --baseline new").exit_code == 0
