import inspect
import json
import math
from operator import attrgetter

import numpy as np
import pandas as pd
import pytest

import metrics
from tests.released.promises import assert_kept, keep_answers_with_evidence, released

SIGNATURES, ANSWERS = released("signatures"), released("library")
MEASURES = ["nDCG@5", "AP"]


def runs():
    return {name: metrics.Run(f"{name}.run", "qrels.txt") for name in ("bm25", "dense")}


def results():
    return {name: metrics.evaluate(run, MEASURES) for name, run in runs().items()}


def matrix():
    return metrics.Matrix("clip.npy", "truth.json")


def labelled():
    return "query_16.npy", "gallery_16.npy", "query_labels.txt", "gallery_labels.txt"


def fields(thing, names):
    return {name: getattr(thing, name) for name in names.split()}


def result(source, *arguments, **options):
    found = metrics.evaluate(source, *arguments, missing="skip", **options)
    names = "means ties queries skipped missing notes settings intervals per_query curves signature"
    return fields(found, names)


def expectation(value):
    found = metrics.expect(runs()["bm25"], "nDCG@5", value)
    return fields(found, "measure expected") | {
        "matches": [fields(match, "changes value") for match in found.matches],
        "nearest": fields(found.nearest, "changes value"),
        "has tried": found.tried > 0,
    }


def downstream():
    keep_answers_with_evidence()
    found = metrics.analysis.answers(runs(), "answers.csv", 3, ["AP"])
    quality, evidence, correlations, gains, notes = found
    by_name = fields(found, "quality evidence correlations gains notes")
    unpacked = (quality, evidence, correlations, gains, notes)
    assert all(one is other for one, other in zip(unpacked, by_name.values(), strict=True))
    return by_name


def explained():
    """By row, as a new preset or switch adds one."""
    return metrics.explain(runs()["bm25"], MEASURES, missing="skip").to_dict("index")


CALLS = {
    "Run": lambda: result(runs()["bm25"], MEASURES, curves="recall", max_rank=3, bands=True),
    "Run of mappings": lambda: result(metrics.Run({"q": ["a", "b"]}, {"q": {"a": 1, "b": 3}})),
    "Matrix": lambda: result(matrix()),
    "Features": lambda: result(metrics.Features(*labelled(), distance="hamming"), ties="expected"),
    "RankedIds": lambda: result(metrics.RankedIds("ranked.npy", *labelled()[2:]), ["P@3", "AP@5"]),
    "read": lambda: result(
        metrics.Matrix(metrics.read("turned.npy", transpose=True), "truth.json"), "RR"
    ),
    "compare": lambda: metrics.compare(results(), "bm25"),
    "explain": explained,
    "expect": lambda: expectation(f"{ANSWERS['linear nDCG']:.4f}"),
    "linear nDCG": lambda: metrics.evaluate(runs()["bm25"], "nDCG@5", gain="linear").means[
        "nDCG@5"
    ],
    "answers": downstream,
    "confusions": lambda: metrics.analysis.confusions(metrics.Features(*labelled()), 3),
    "fuse": lambda: metrics.analysis.fuse(runs()).head(12),
    "hubs": lambda: metrics.analysis.hubs(matrix(), 3),
    "overlap": lambda: metrics.analysis.overlap(runs(), 3),
    "pool": lambda: metrics.analysis.pool(runs(), 2),
    "ranking": lambda: metrics.analysis.ranking(runs()["dense"], "q2"),
    "score_distribution": lambda: metrics.analysis.score_distribution(matrix()),
    "slices": lambda: metrics.analysis.slices(
        results(), "AP", {f"q{n}": "ab"[n % 2] for n in range(1, 9)}, "bm25"
    ),
    "unjudged": lambda: metrics.analysis.unjudged(runs(), "nDCG@5"),
    "matrix.ranks": lambda: metrics.matrix.ranks("clip.npy", "truth.json"),
    "matrix.recall_at_k": lambda: metrics.matrix.recall_at_k("clip.npy", "truth.json", [1, 3]),
    "runs.evaluate": lambda: metrics.runs.evaluate("bm25.run", "qrels.txt", 5),
    "runs.mrr": lambda: metrics.runs.mrr(["a", "b"], {"b": 1}),
    "runs.ndcg_at_k": lambda: metrics.runs.ndcg_at_k(["a", "b"], {"a": 1, "b": 3}, 2),
    "runs.recall_at_k": lambda: metrics.runs.recall_at_k(["a", "b"], {"b": 1, "c": 1}, 2),
    "features.precision_at_top_r": lambda: metrics.features.precision_at_top_r(*labelled()),
}


def plain(value):
    """As JSON would hold it, with a table or a named tuple marked as one."""
    if isinstance(value, pd.DataFrame):
        return plain({"index": value.index.tolist(), "columns": value.to_dict("list")})
    if hasattr(value, "_asdict"):
        return plain({"in order": list(value), **value._asdict()})
    if isinstance(value, dict):
        return {key: plain(one) for key, one in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, list | tuple):
        return [plain(one) for one in value]
    return None if value is pd.NA or (isinstance(value, float) and math.isnan(value)) else value


def parameters(name):
    return [
        [one.name, one.kind.name, None if one.default is one.empty else repr(one.default)]
        for one in inspect.signature(attrgetter(name)(metrics)).parameters.values()
    ]


@pytest.mark.parametrize("name", SIGNATURES)
def test_a_released_call_still_fits(name):
    home, _, short = name.rpartition(".")
    assert short in (getattr(metrics, home) if home else metrics).__all__
    old, new = SIGNATURES[name], parameters(name)
    for at, parameter in enumerate(old):
        if name == "read" and parameter[0] in ("transpose", "from_one"):
            parameter = [*parameter[:2], "None"]  # which reads a file as False did
        size = 2 if parameter[2] is None else 3  # one that was required may gain a default
        fitting = new[at : at + 1] if "POSITIONAL" in parameter[1] else new
        assert parameter[:size] in [one[:size] for one in fitting]
    known = {one[0] for one in old}
    added = [one for one in new if one[0] not in known and not one[1].startswith("VAR_")]
    assert [word for word, _, default in added if default is None] == []


def test_the_other_released_names_are_public():
    names = {"InputError", "Result", "__version__", "analysis", "features", "matrix", "runs"}
    assert names <= set(metrics.__all__)
    assert isinstance(metrics.__version__, str)
    assert isinstance(metrics.evaluate(matrix()), metrics.Result)


@pytest.mark.parametrize("name", ANSWERS)
def test_a_released_call_gives_the_same(name):
    assert_kept(ANSWERS[name], plain(CALLS[name]()))


def test_notes_are_text_that_json_takes():
    notes = metrics.evaluate(runs()["bm25"]).notes
    assert notes
    assert json.loads(json.dumps(notes)) == notes == [str(note) for note in notes]


def test_bad_input_is_an_input_error_and_a_value_error():
    assert issubclass(metrics.InputError, ValueError)
    with pytest.raises(metrics.InputError):
        metrics.evaluate(matrix(), "no such measure")
