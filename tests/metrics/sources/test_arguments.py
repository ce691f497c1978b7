"""What the constructors take: any container, arrays that change, and nothing that is ignored."""

import gc
import weakref

import numpy as np
import pandas as pd
import pytest

from metrics import Features, InputError, Matrix, RankedIds, Run, evaluate, explain
from metrics.engine.cache import Cache
from metrics.engine.evaluation import evaluate_job, job_for
from metrics.notes import Remedy

from .containers import CONTAINERS, Tensor

POINTS = np.array([[1.0, 0], [1, 0.1], [0, 1], [0.1, 1], [1, 0.8]])
LABELS = np.array([0, 0, 1, 1, 1])


def mean(source, measure, cache=None, **conventions):
    job = job_for(source, [measure], None, conventions)
    return evaluate_job(source, job, [measure], None, cache).means[measure]


def batches(values, form=Tensor):
    return [form(values[:3]), form(values[3:])]


@pytest.mark.parametrize("form", [Tensor, batches, lambda values: batches(values, np.array)])
def test_tensors_and_batches_work_in_every_constructor(form):
    # Each point's nearest other point is of its class, but for the last one's.
    unit = POINTS / np.linalg.norm(POINTS, axis=1, keepdims=True)
    scores, labels, ids = unit @ unit.T, form(LABELS), form(np.arange(10, 15))
    order = np.argsort(-scores)
    for source in (
        Features(form(POINTS), None, labels, query_ids=ids),
        Features(form(POINTS), form(POINTS), labels, labels),
        Matrix(form(scores), query_labels=labels),
        RankedIds(form(order), labels, labels, query_ids=ids, gallery_ids=ids),
    ):
        assert mean(source, "P@1", identical="drop") == 0.8
    assert mean(Matrix(form(scores), form(np.array([0, 1, 2, 3, 0]))), "P@1") == 0.8
    assert mean(Run({"q": Tensor([4, 2])}, {"q": {2: Tensor(1)}}), "RR") == 0.5


def test_batches_of_unequal_width_are_named():
    with pytest.raises(InputError, match="batch 0 is 2 × 3 and batch 1 is 2 × 4"):
        Matrix([np.ones((2, 3)), np.ones((2, 4))])


@pytest.mark.parametrize("form", ["list", "tuple", "array", "tensor", "tensors"])
def test_several_classes_an_item_in_any_container(form):
    labels = CONTAINERS[form]([[1, 2], [2, 3], [4, 5]])
    assert mean(Matrix(np.tri(3), query_labels=labels), "P@3") == pytest.approx(5 / 9)


@pytest.mark.parametrize("cached", [False, True])
@pytest.mark.parametrize("form", [np.asarray, Tensor, lambda v: np.broadcast_to(v, v.shape)])
@pytest.mark.parametrize("distance", [None, "cosine", "hamming", "euclidean"])
def test_an_evaluation_uses_what_the_arrays_hold_now(distance, form, cached):
    values, cache = np.eye(4), Cache() if cached else None
    source = (
        Features(np.eye(4), form(values), distance=distance) if distance else Matrix(form(values))
    )
    assert mean(source, "Recall@1", cache) == 1
    values[:2] = values[[1, 0]]
    assert [mean(source, label, cache) for label in ("Recall@1", "MeanRank")] == [0.5, 1.5]
    assert explain(source, "Recall@1").iloc[0, 0] == 0.5
    values[0, 0] = np.nan
    with pytest.raises(InputError, match="NaN"):
        mean(source, "Recall@1", cache)


def test_labels_and_indices_are_as_current_as_scores():
    ids, labels = np.array([[0], [1]]), np.array([0, 1])
    source = RankedIds(ids, labels, [0, 1, 2])
    before = evaluate(source, "P@1")
    labels[:] = [1, 0]
    after = evaluate(source, "P@1")
    assert (before.means["P@1"], after.means["P@1"]) == (1, 0)
    assert before.digest != after.digest
    ids[0] = 1
    assert mean(source, "P@1") == 0.5


def test_lists_and_frames_are_read_once():
    truth, frame = [[0], [1]], pd.DataFrame({"query": "q", "doc": ["a", "b"], "score": [2.0, 1]})
    matrix, run = Matrix(np.eye(2), truth), Run(frame, {"q": ["a"]})
    truth[0][0], frame.loc[1, "score"] = 1, 2.0
    assert mean(matrix, "P@1") == mean(run, "P@1", ties="worst") == 1


def test_scores_are_not_copied(tmp_path):
    np.save(tmp_path / "s.npy", np.eye(3))
    for scores in (np.eye(3), np.load(tmp_path / "s.npy", mmap_mode="r")):
        assert np.shares_memory(Matrix(scores).current().scorer.scores(slice(0, 3)), scores)


def test_a_cache_tells_twins_apart_and_lets_go():
    scores, cache = np.eye(2), Cache()
    source = Matrix(scores)
    assert cache.cached(source, "key", lambda: 1) == cache.cached(source, "key", lambda: 2) == 1
    assert cache.cached(source.reversed(), "key", lambda: 3) == 3
    assert cache.cached(source.reversed(), "key", lambda: 4) == 3
    scores[0, 1] = 2
    assert cache.cached(source, "key", lambda: 5) == 5
    finding = weakref.ref(cache.cached(source, "array", lambda: np.zeros(1)))
    assert finding() is not None
    del source
    gc.collect()
    assert finding() is None


@pytest.mark.parametrize("argument", ["gallery_labels", "gallery_ids", "gallery_cameras"])
def test_nothing_describes_a_gallery_that_is_not_there(argument):
    with pytest.raises(InputError, match=f"{argument} gives .* there is no gallery"):
        Features(POINTS, query_labels=LABELS, **{argument: [4, 3, 2, 1, 0]})


def test_the_same_labels_twice_are_no_mistake():
    assert mean(Features(POINTS, None, LABELS, LABELS.tolist()), "P@1") == 0.8


@pytest.mark.parametrize(
    "given",
    [
        {"truth": [[0], [5, 1]]},
        {"truth": [[1, 0, 0, 0, 0, 0, 0], [0, 1, 0, 0, 0, 1, 0]]},
        {
            "truth": {"y": ["f", "b"], "x": ["a"]},
            "query_ids": ["x", "y"],
            "gallery_ids": [*"abcdef"],
        },
    ],
)
def test_ranked_ids_against_ground_truth(given):
    source = RankedIds([[2, 0], [1, 3]], **given)
    assert evaluate(source, "Recall@2", "rag").per_query["Recall@2"].tolist() == [1, 0.5]
    assert source.digest == Matrix(np.ones((2, source.gallery_size)), **given).digest
    assert list(evaluate(source).means) == ["Recall@1", "Recall@5", "Recall@10"]
    with pytest.raises(InputError, match="folds=2"):
        evaluate(source, folds=2)


def test_ranked_ids_with_cameras():
    source = RankedIds([[0, 1, 2]], [7], [7, 8, 7], query_cameras=[1], gallery_cameras=[1, 1, 2])
    assert (mean(source, "RR"), mean(source, "RR", cameras="keep")) == (0.5, 1)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({}, "needs labels .* or ground truth"),
        ({"query_labels": [0]}, "gallery_labels is missing"),
        ({"query_labels": [0], "gallery_labels": [0, 1], "truth": [0]}, "not both"),
        ({"truth": [0], "query_cameras": [0], "gallery_cameras": [0, 1]}, "need labels"),
        ({"truth": [0], "gallery_ids": ["a"]}, "out of range"),
    ],
)
def test_ranked_ids_refuse_what_cannot_act(given, cause):
    with pytest.raises(InputError, match=cause):
        RankedIds([[0, 1]], **given)


def test_remedies_name_the_file_and_the_option(save):
    with pytest.raises(InputError) as refused:
        Matrix(np.ones((2, 4)), save("truth.npy", np.array([0, 0, 0, 0])))
    assert refused.value.note.remedies == [Remedy("transpose", True, "truth.npy")]


def test_sources_and_results_print_themselves():
    assert repr(Matrix(np.eye(2, 4))) == (
        "<Matrix 'scores': 2 queries, 4 items, 4 relevant pairs, values=similarities, "
        "direction=rows>"
    )
    source = Run({"q": ["a", "b"], "<script>": ["a"]}, {"q": ["b"]})
    assert repr(source) == "<Run 'run': 2 queries, 3 ranked documents, 1 judgment>"
    result = evaluate(source, "RR")
    assert repr(result).splitlines()[2].split()[:2] == ["RR", "0.5000"]
    assert "<td>0.5000</td>" in result._repr_html_()
    assert "(&lt;script&gt;)" in result._repr_html_()
