import numpy as np
import pytest
from pytest import approx

from metrics import Features, Matrix, Scoreboard
from metrics.analysis.definition import Focus
from metrics.analysis.heat_map import heat_map

SCORES = np.array([[0.9, 0.1, 0.3], [0.8, 0.2, 0.7], [0.6, 0.1, 0.5]])


def drawn(source, order="as given", window=None, **options):
    return heat_map(Scoreboard({"x": source}, "MRR", **options), Focus(by=order), window)


def test_a_small_matrix_is_drawn_as_it_is():
    picture = drawn(Matrix(SCORES))
    assert picture.blocks.best == approx(SCORES)
    assert picture.marked.tolist() == np.eye(3, dtype=bool).tolist()
    assert picture.sentence.startswith("For 1 of 3 queries")
    assert drawn(Matrix(SCORES, direction="columns")).blocks.best == approx(SCORES.T)


def test_by_rank_the_worst_is_first_and_the_diagonal_stays():
    picture = drawn(Matrix(SCORES), "rank")
    assert [picture.query_at(place) for place in range(3)] == ["1", "2", "0"]
    assert picture.blocks.best == approx(SCORES[np.ix_([1, 2, 0], [1, 2, 0])])
    assert picture.marked.tolist() == np.eye(3, dtype=bool).tolist()


@pytest.mark.parametrize("distances", [False, True])
def test_a_large_one_has_the_best_of_each_block_and_zooms_to_cells(distances):
    scores = np.random.default_rng(0).random((2500, 1000), np.float32)
    source = Matrix(scores, np.arange(2500) % 1000, distances=distances)
    picture = drawn(source)
    best = np.min if distances else np.max
    assert (picture.blocks.best == best(scores.reshape(250, 10, 500, 2), axis=(1, 3))).all()
    assert picture.query_at(0) is None
    assert picture.marked[100].nonzero()[0].tolist() == [0, 1, 2, 3, 4]
    window = picture.zoomed((204.2, 202.6), (9.6, 20.4))
    assert window == (2030, 2050, 20, 42)
    close = drawn(source, window=window)
    assert (close.blocks.best == scores[2030:2050, 20:42]).all()
    assert close.query_at(3) == "2033"


def test_features_give_a_seeded_sample_in_order_of_class():
    random = np.random.default_rng(1)
    query, gallery = random.normal(size=(300, 4)), random.normal(size=(900, 4))
    source = Features(query, gallery, np.arange(300) % 3, np.arange(900) % 3, distance="euclidean")
    picture = drawn(source, "class")
    rows, columns = picture.rows.numbers, picture.columns.numbers
    assert picture.blocks.best == approx(
        np.linalg.norm(query[rows, None] - gallery[columns], axis=2)
    )
    assert (picture.marked == (rows[:, None] % 3 == columns % 3)).all()
    assert (np.diff(rows % 3) >= 0).all()
    assert (np.diff(columns % 3) >= 0).all()
    assert "150 × 400 of 300 × 900" in picture.detail
    assert drawn(source, "class").rows.numbers.tolist() == rows.tolist()


def test_a_sample_of_pairs_holds_their_right_answers():
    vectors = np.random.default_rng(2).normal(size=(2, 600, 4))
    assert drawn(Features(*vectors)).marked.tolist() == np.eye(150, dtype=bool).tolist()


def test_it_is_a_plot_whose_names_stay_text_and_distinct():
    source = Matrix(SCORES, query_ids=["<b>", "b", "c"], truth=[0, 1, 2])
    figure = Scoreboard({"x": source}).plot("matrix")
    assert list(figure.data[0].y) == ["&lt;b&gt; (#0)", "b (#1)", "c (#2)"]
