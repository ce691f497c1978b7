"""Settings that are handed to the dashboard as choices give the same numbers there."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from metrics import Features, Scoreboard
from metrics.inputs.choices import choices_for, settings_of
from metrics.results import results_of

RANDOM = np.random.default_rng(0)
QUERIES, GALLERY = RANDOM.normal(size=(2, 12, 4))
LABELS = np.arange(12) % 3


@settings(max_examples=25)
@given(
    st.fixed_dictionaries(
        {"ks": st.lists(st.integers(1, 12), min_size=1, max_size=3, unique=True).map(sorted)},
        optional={
            "measures": st.sampled_from([["MRR"], ["nDCG@3", "mAP"]]),
            "preset": st.sampled_from(["hashing", "metric-learning"]),
            "direction": st.sampled_from(["rows", "columns", "both"]),
            "variants": st.sampled_from([["center"], ["int8", "dims=2"]]),
            "ties": st.just("expected"),
        },
    )
)
def test_the_choices_for_a_board_give_its_table(options):
    sources = {"a": Features(QUERIES, GALLERY, LABELS, LABELS)}
    board = Scoreboard(sources, **options)
    again = results_of(sources, settings_of(choices_for(sources, board.settings), sources))
    assert [(row.system, row.direction) for row in again.rows] == [
        (row.system, row.direction) for row in board.rows
    ]
    assert [row.result.means for row in again.rows] == [row.result.means for row in board.rows]
