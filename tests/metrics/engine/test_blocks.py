from dataclasses import replace

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

from metrics import Features, Matrix, Run, evaluate
from metrics.engine import passes
from metrics.engine.cache import Cache
from metrics.engine.evaluation import evaluate_job, job_for
from metrics.ranking import scoring
from metrics.sources import listing, run, scored

MEASURES = ["AP", "nDCG@7", "Recall@3", "Bpref", "ERR", "WAP@20", "MedianRank"]


def sources():
    random = np.random.default_rng(5)
    labels = random.random((260, 4)) < 0.3
    codes = random.integers(2, size=(260, 12))
    ranked = {
        q: dict(zip(random.permutation(50)[:30].tolist(), random.integers(9, size=30), strict=True))
        for q in range(60)
    }
    return [
        Matrix(random.integers(50, size=(60, 120))),
        Features(codes[:60], codes[60:], labels[:60], labels[60:], distance="hamming"),
        Run(ranked, {q: {d: d % 4 for d in range(q % 9, 50, 3)} for q in range(60)}),
    ]


@pytest.fixture
def tiny_blocks(monkeypatch):
    monkeypatch.setattr(scoring, "_MOST_TILE_ROWS", 7)
    monkeypatch.setattr(scoring, "_MOST_GIVEN_ROWS", 7)
    monkeypatch.setattr(listing, "_PIECE_ENTRIES", 50)
    monkeypatch.setattr(scored, "BLOCK_CELLS", 500)
    monkeypatch.setattr(run, "_TILE_ENTRIES", 100)


@pytest.mark.parametrize("threads", ["1", "3"])
def test_results_do_not_depend_on_blocks_or_threads(request, monkeypatch, threads):
    whole = [evaluate(source, MEASURES, curves=["precision", "map"]) for source in sources()]
    request.getfixturevalue("tiny_blocks")
    monkeypatch.setenv("RANKSCOPE_THREADS", threads)
    for source, expected in zip(sources(), whole, strict=True):
        assert len(source.tiles()) > 5
        result = evaluate(source, MEASURES, curves=["precision", "map"])
        assert_frame_equal(result.per_query, expected.per_query, check_exact=True)
        for name, curve in result.curves.items():
            assert_frame_equal(curve, expected.curves[name], rtol=1e-13)


def count_rankings(monkeypatch):
    calls, hits = [], Matrix.hits
    monkeypatch.setattr(Matrix, "hits", lambda *arguments: calls.append(1) or hits(*arguments))
    return calls


def through(cache, source, measure, **conventions):
    job = job_for(source, [measure], None, conventions)
    return evaluate_job(source, job, [measure], None, cache).means[measure]


def test_a_new_k_or_gain_needs_no_new_ranking_but_a_deeper_cut_does(monkeypatch):
    calls, source, cache = count_rankings(monkeypatch), Matrix(np.eye(9)), Cache()
    for measure, conventions, rankings in (
        ("P@5", {}, 1),
        ("nDCG@3", {"gain": "linear"}, 1),
        ("P@6", {}, 2),
    ):
        through(cache, source, measure, **conventions)
        assert len(calls) == rankings


def test_many_hits_are_not_kept(monkeypatch):
    monkeypatch.setattr(passes, "_MOST_KEPT_HITS", 8)
    calls, source, cache = count_rankings(monkeypatch), Matrix(np.eye(9)), Cache()
    assert through(cache, source, "AP") == through(cache, source, "RR") == 1
    assert len(calls) == 2


@pytest.mark.usefixtures("tiny_blocks")
@pytest.mark.parametrize("source", sources(), ids=["matrix", "codes", "run"])
def test_of_many_hits_the_top_and_the_whole_list_values_serve_any_new_k(monkeypatch, source):
    monkeypatch.setattr(passes, "_MOST_WHOLE_HITS", 0)
    monkeypatch.setattr(passes, "KEPT_TOP", 20)
    calls, hits, cache = [], type(source).hits, Cache()
    monkeypatch.setattr(type(source), "hits", lambda *given: calls.append(1) or hits(*given))

    def result(k, cache):
        labels = ["AP", "Bpref", *(f"{name}@{k}" for name in ("AP", "nDCG", "Recall", "WAP"))]
        job = replace(job_for(source, labels, None, {}, ["precision"]), ranks=True, bands=True)
        return evaluate_job(source, job, labels, None, cache)

    result(5, cache)
    for k, ranks_again in ((1, False), (20, False), (21, True), (7, False)):
        calls.clear()
        warm = result(k, cache)
        assert (len(calls) >= len(source.tiles())) == ranks_again  # fewer are the look at chance
        cold = result(k, None)
        assert_frame_equal(warm.per_query, cold.per_query, check_exact=True)
        assert_frame_equal(warm.curves["precision"], cold.curves["precision"], check_exact=True)
        assert (str(warm.ties), warm.notes) == (str(cold.ties), cold.notes)


@pytest.mark.usefixtures("tiny_blocks")
def test_progress_rises_to_one_and_can_stop_the_work(monkeypatch):
    monkeypatch.setenv("RANKSCOPE_THREADS", "2")
    shares = []
    evaluate(Matrix(np.eye(70)), "rSum", progress=shares.append)
    assert shares == pytest.approx(np.arange(1, 21) / 20)

    def stop(done):
        raise KeyboardInterrupt

    calls = count_rankings(monkeypatch)
    with pytest.raises(KeyboardInterrupt):
        evaluate(Matrix(np.eye(700)), "AP", progress=stop)
    assert len(calls) < 10


def test_the_signature_names_every_convention():
    signature = evaluate(Features([[1]], [[2]], [0], [0], distance="dot"), "AP", level=2).signature
    assert signature.endswith(
        " input=features distance=dot direction=rows preset=hashing ties=index gain=exponential "
        "recall=fraction ap=found empty=zero nohit=zero missing=zero level=2 unjudged=keep "
        "negative=judged precision=full identical=keep cameras=keep folds=1 average=queries "
        "neighbours=all"
    )
