"""One ranking has one value, whether it comes as a matrix, a run or ranked indices."""

from dataclasses import replace

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

from metrics import Matrix, RankedIds, Run, evaluate
from metrics.conventions import SWITCHES
from metrics.engine.evaluation import job_for
from metrics.engine.sensitivity import is_allowed
from metrics.measures.definitions import DEFINITIONS, Cut
from metrics.measures.names import parse_measure

RANDOM = np.random.default_rng(1)
IDS = [f"item{n}" for n in range(9)]
SCORES = RANDOM.integers(6, size=(9, 9))
# Most items are relevant, so that the number of the others bears on Bpref.
GRADES = RANDOM.integers(1, 4, size=(9, 9)) * (RANDOM.random((9, 9)) < 0.65)
GRADES[0] = 0
GRADES[1, 1], GRADES[2, 2] = 0, 2

CUTS = {Cut.OPTIONAL: ["", "@4"], Cut.REQUIRED: ["@4"], Cut.RADIUS: []}
LABELS = [
    f"{name}{cut}"
    for name, definition in DEFINITIONS.items()
    if not definition.parts
    for cut in CUTS.get(definition.cut, [""])
]
CHANGES = [{"level": 2}, {"ap": "found", "nohit": "skip"}] + [
    {key: value}
    for key, switch in SWITCHES.items()
    for value in switch.meanings
    if key not in ("cameras", "average", "neighbours")  # a run has no labels or neighbours
]


def by_id(values):
    return {
        q: dict(zip(IDS, row.tolist(), strict=True)) for q, row in zip(IDS, values, strict=True)
    }


def assert_alike(source, other, changes):
    job = job_for(source, LABELS, "rag", changes)
    labels = [m for m in LABELS if is_allowed(source, replace(job, measures=(parse_measure(m),)))]
    one, two = (evaluate(s, labels, "rag", **changes).per_query for s in (source, other))
    assert_frame_equal(one, two, rtol=1e-12, check_index_type=False)


@pytest.mark.parametrize("identical", ["keep", "drop", "hide"])
@pytest.mark.parametrize("changes", CHANGES, ids=str)
def test_a_matrix_and_a_run(changes, identical):
    matrix = Matrix(SCORES, GRADES, query_ids=IDS, gallery_ids=IDS)
    assert_alike(matrix, Run(by_id(SCORES), by_id(GRADES)), {"identical": identical} | changes)


@pytest.mark.parametrize("identical", ["keep", "drop", "hide"])
def test_a_matrix_and_its_indices(identical):
    ranked = RankedIds(
        np.argsort(-SCORES, kind="stable"), truth=GRADES, query_ids=IDS, gallery_ids=IDS
    )
    matrix = Matrix(SCORES, GRADES, query_ids=IDS, gallery_ids=IDS)
    assert_alike(matrix, ranked, {"identical": identical})


def test_a_hidden_item_is_still_judged():
    # Two relevant items, each below one of the two others: 1 − 1/2 for both.
    source = Matrix([[9, 3, 2, 1]], [[2, 3]], query_ids=["a"], gallery_ids=[*"abcd"])
    assert evaluate(source, "Bpref", identical="hide").means == {"Bpref": 0.5}
    assert evaluate(source, "Bpref", identical="drop").means == {"Bpref": 0.0}
