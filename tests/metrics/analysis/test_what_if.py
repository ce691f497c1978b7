import numpy as np
import pytest
from pytest import approx

from metrics import Features, InputError, Matrix, Run, Scoreboard, analysis, load
from metrics.analysis import registry
from metrics.analysis.definition import Focus
from tests.metrics.cli.running import document, run

ONE = {"q": {"a": 10.0, "b": 6.0, "c": 2.0}}
TWO = {"q": {"c": 0.9, "d": 0.5, "a": 0.4}}
QRELS = {"q": {"c": 1}}


def test_weighted_fusion_scales_each_query_and_counts_the_absent_as_zero():
    runs = {"one": Run(ONE, QRELS), "two": Run(TWO, QRELS)}
    fused = analysis.fuse(runs, weights=[0.25, 0.75]).set_index("doc_id")["score"]
    assert fused.to_dict() == approx({"c": 0.75, "a": 0.25, "d": 0.15, "b": 0.125})
    assert analysis.fuse(runs, constant=0)["score"].tolist() == approx([4 / 3, 4 / 3, 0.5, 0.5])
    with pytest.raises(InputError, match="1 in all"):
        analysis.fuse(runs, weights=[1, 1])


def noisy_runs(seed, signal):
    random = np.random.default_rng(seed)
    qrels = {f"q{n}": ["0"] for n in range(60)}

    def noisy():
        scores = random.normal(size=(60, 20)) + signal * (np.arange(20) == 0)
        return {
            query: dict(zip(map(str, range(20)), row, strict=True))
            for query, row in zip(qrels, scores, strict=True)
        }

    return Scoreboard({"one": Run(noisy(), qrels), "two": Run(noisy(), qrels)}, "RR")


def gain_of(board):
    return registry.all_tables(board, "weights", Focus())[0]["weights_gain"].iloc[0]


def test_tuning_on_noise_reports_no_gain_and_on_signal_one():
    gains = [gain_of(noisy_runs(seed, 0)) for seed in range(8)]
    assert not any(gain["helps"] for gain in gains)
    assert np.mean([gain["gain"] for gain in gains]) < 0
    assert gain_of(noisy_runs(0, 1.5))["helps"]


def test_the_ends_of_the_weights_are_the_runs_themselves():
    board = noisy_runs(1, 1)
    means = board.table("weights").set_index("weight")["mean"]
    assert [means[1], means[0]] == approx(list(board.flat().values()))


def test_weights_are_tried_on_the_queries_of_both_runs_and_say_if_they_fused_ranks():
    qrels = {f"q{n}": ["a"] for n in range(8)}
    whole = {query: ["a", "x"] if query < "q6" else ["x", "a"] for query in qrels}
    partial = {query: ["x", "a"] for query in qrels if query < "q6"}
    runs = {"whole": Run(whole, qrels), "partial": Run(partial, qrels)}
    finding = registry.find(Scoreboard(runs, "RR", missing="skip"), "weights", Focus())
    table = finding.tables[0]
    assert table.data["mean"].iloc[[0, -1]].tolist() == [0.5, 1]
    assert "the 6 queries that both runs have" in finding.detail
    assert table.caption.startswith("Each query's ranks are scaled")


def test_weights_give_the_same_whichever_run_is_the_baseline():
    qrels = {f"q{n}": ["a"] for n in range(6)}
    orders = {"one": ["a", "b"], "two": ["b", "a"]}  # which tie at equal weights
    board = Scoreboard({n: Run(dict.fromkeys(qrels, o), qrels) for n, o in orders.items()}, "RR")
    for baseline, means in (("one", [0.5] * 5 + [1] * 6), ("two", [1] * 6 + [0.5] * 5)):
        assert board.table("weights", baseline=baseline)["mean"].tolist() == means


def test_the_fused_run_is_written_with_the_weight_that_is_given(save):
    for name, content in (("one.json", ONE), ("two.json", TWO), ("qrels.json", QRELS)):
        save(name, {f"q{n}": content["q"] for n in range(5)})
    assert (
        run("runs qrels.json one.json two.json --analyse weights=0.25 --fused f.run").exit_code == 0
    )
    with open("f.run") as written:
        assert written.readline() == "q0 Q0 c 1 0.75 weighted\n"
    assert document("runs qrels.json one.json two.json --analyse depth=1")["depth"][0]["k"] == 3


def test_the_smallest_k_for_a_recall():
    ranking = {query: ["a", "b", "c", "d"] for query in "wxyz"}
    board = Scoreboard({"x": Run(ranking, {"w": ["a"], "x": ["b"], "y": ["d"], "z": ["e"]})})
    assert [board.table("depth", at=target)["k"][0] for target in (0.25, 0.5, 0.6)] == [1, 2, 4]
    assert board.table("depth")["k"].isna().all()
    assert "the most is 0.7500" in registry.find(board, "depth", Focus()).sentence


SCORES = np.array([[0.9, 0.6, 0.1], [0.7, 0.4, 0.2], [0.3, 0.2, 0.1]])


def as_run(scores):
    ranking = {str(q): dict(zip("012", row, strict=True)) for q, row in enumerate(scores)}
    return Run(ranking, {query: [query] for query in ranking})


@pytest.mark.parametrize(
    ("source", "at"),
    [(Matrix(SCORES), 0.4), (Matrix(1 - SCORES, distances=True), 0.6), (as_run(SCORES), 0.4)],
)
def test_what_a_threshold_keeps(source, at):
    table = Scoreboard({"x": source}).table("threshold", at=at).set_index("threshold")
    kept = table.loc[at, ["precision", "recall", "results", "empty"]]
    assert kept.tolist() == approx([2 / 4, 2 / 3, 4 / 3, 1 / 3])


def test_a_run_has_a_distribution_of_scores():
    table = analysis.score_distribution(as_run(SCORES))
    assert table["relevant"][table["low"] > 0.8].sum() == approx(1 / 3)


def test_the_smallest_vectors_that_are_no_worse():
    random = np.random.default_rng(4)
    gallery = random.normal(size=(400, 64)).astype(np.float32)
    query = gallery + random.normal(0, 1, gallery.shape).astype(np.float32)
    board = Scoreboard({"x": Features(query, gallery)}, "Recall@1")
    table = board.table("compression").set_index("variant")
    assert table["bytes"][["as given", "dims=8", "int8", "binary"]].tolist() == [256, 32, 64, 8]
    assert table["outcome"]["binary"] == "worse"
    sentence = registry.find(board, "compression", Focus()).sentence
    assert sentence.startswith("binary=")
    assert "8 bytes a vector in place of 256" in sentence
    assert sentence.endswith("It keeps the full vectors too, to rescore 40 of 400 items.")


@pytest.mark.parametrize(
    ("items", "k", "depths"), [(400, 100, [40]), (500, 10, [40]), (200, 2, [8, 20]), (15, 10, [])]
)
def test_at_most_a_tenth_of_the_gallery_is_rescored(items, k, depths):
    vectors = np.random.default_rng(0).normal(size=(2, items, 8))
    tried = Scoreboard({"x": Features(*vectors)}, ks=[k]).table("compression")["variant"]
    assert [name for name in tried if "binary=" in name] == [f"binary={n}" for n in depths]


@pytest.mark.parametrize("name", ["weights", "fusion"])
def test_fusion_warns_of_unjudged_documents(name):
    def warnings(judged):
        qrels = dict.fromkeys("vwxyz", judged)
        tops = {"old": ["a", "b"], "new": ["c", "d", "a"]}
        runs = {system: Run(dict.fromkeys(qrels, top), qrels) for system, top in tops.items()}
        return "".join(registry.find(Scoreboard(runs, "nDCG@10"), name, Focus()).notes)

    assert "Unjudged documents could change the order" in warnings({"a": 1, "b": 0})
    assert not warnings({"a": 1, "b": 0, "c": 0, "d": 0})


def test_the_axis_of_k_is_labelled_in_full():
    board = Scoreboard({"x": Run({"q": list(map(str, range(20)))}, {"q": ["19"]})})
    assert list(board.plot("depth").layout.xaxis.tickvals) == [1, 2, 5, 10, 20]


def test_a_file_of_a_run_has_thresholds_and_scores(save):
    save("m.qrels", "q1 0 a 1\nq2 0 b 1\n")
    save("m.run", "q1 Q0 a 1 0.9 r\nq1 Q0 b 2 0.2 r\nq2 Q0 a 1 0.8 r\nq2 Q0 b 2 0.3 r\n")
    rows = document("runs m.qrels m.run --analyse threshold=0.25")["threshold"]
    kept = next(row for row in rows if row["threshold"] == 0.25)
    assert [kept["precision"], kept["recall"]] == approx([2 / 3, 1])
    offered = {one.name for one in registry.applicable(load("m.qrels", "m.run"))}
    assert {"scores", "threshold"} <= offered


@pytest.mark.parametrize(
    ("distances", "tried"), [(False, ["dual-softmax", "csls"]), (True, ["csls"])]
)
def test_dual_softmax_is_not_tried_on_distances(distances, tried):
    source = Matrix(1 + np.random.default_rng(0).random((30, 30)), distances=distances)
    assert registry.find(Scoreboard({"m": source}, "MRR"), "rescoring", Focus()).variants == tried


def test_a_run_with_no_weight_lends_no_documents():
    runs = {name: Run({"q": docs}, {"q": ["b"]}) for name, docs in (("a", ["a"]), ("b", ["b"]))}
    assert analysis.fuse(runs, weights=[1, 0])["doc_id"].tolist() == ["a"]


def test_each_smaller_form_is_shown_as_it_arrives_and_ranked_once(monkeypatch):
    random = np.random.default_rng(0)
    vectors, labels = random.normal(size=(60, 8)), random.integers(3, size=60)
    board = Scoreboard({"one": Features(vectors[:20], vectors[20:], labels[:20], labels[20:])})
    tables = [table.data for table in registry.so_far(board, "compression", Focus(), None)]
    halved = Features(vectors[:20, :4], vectors[20:, :4], labels[:20], labels[20:])
    assert tables[1].to_numpy().tolist() == [
        ["as given", board["one"].means["mAP"]],
        ["dims=4", Scoreboard({"halved": halved})["halved"].means["mAP"]],
    ]
    monkeypatch.setattr(Features, "hits", None)
    whole = board.table("compression")
    assert [len(table) for table in tables] == [*range(1, len(whole) + 1)]
    assert tables[-1]["variant"].equals(whole["variant"])
    assert tables[-1]["mean"].tolist() == approx(whole["mean"].tolist())


def test_a_last_rank_without_a_hit_does_not_show_that_more_add_little():
    docs = [f"d{n}" for n in range(20)]
    board = Scoreboard({"x": Run({"q": docs}, {"q": [*docs[:19], "other"]})})
    sentence = registry.find(board, "depth", Focus()).sentence
    assert "With 19 results, x has a recall of 0.9500, and its lists end too soon" in sentence
