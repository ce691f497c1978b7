from dataclasses import replace

import numpy as np
import pytest

from metrics import InputError
from metrics.storage import joining

from .helpers import QRELS, RUN, board_of, described, save

BOTH_A = b"q1 0 a 1\nq2 0 a 1\n"  # under which the run is perfect
UNLIKE = "have different queries or judgments"


def joined(kind, files, saved, system=None):
    present = described(kind, files)
    given = joining.with_saved_system(present, saved, system or saved.systems[0])
    return replace(present, given=tuple(given))


def warnings(board):
    return " ".join(note for note in board.notes if note.is_warning)


def test_equal_judgments_are_shared():
    saved = save("May", {"old-qrels.txt": QRELS, "bm25.run": RUN, "other.run": RUN})
    inputs = joined("runs", {"qrels.txt": QRELS, "bm25.run": RUN}, saved)
    assert [one.part.name for one in inputs.given] == ["qrels.txt", "bm25.run", "bm25.run (2)"]
    assert board_of(inputs).flat() == {"bm25/Recall@1": 0.5, "bm25 (May)/Recall@1": 0.5}
    assert not warnings(board_of(inputs))
    with pytest.raises(InputError, match="already here"):
        joining.with_saved_system(inputs, saved, "bm25")


@pytest.mark.parametrize("names", [["bm25"], ["dense"], ["dense", "bm25"], ["a_x", "a_y", "b_x"]])
def test_other_judgments_stay_with_their_system_and_are_warned_of(names):
    saved = save("May", {"qrels.txt": BOTH_A, "bm25.run": RUN})
    board = board_of(joined("runs", {"qrels.txt": QRELS} | {f"{n}.run": RUN for n in names}, saved))
    assert board.flat() == {f"{n}/Recall@1": 0.5 for n in names} | {"bm25 (May)/Recall@1": 1}
    assert UNLIKE in warnings(board)
    assert not board.is_grid


def test_its_folder_does_not_make_it_another_dataset():
    saved = save("May", {"may/qrels.txt": BOTH_A, "may/bm25.run": RUN})
    board = board_of(joined("runs", {"june/qrels.txt": QRELS, "june/bm25.run": RUN}, saved))
    assert UNLIKE in warnings(board)


def test_its_judgments_never_serve_the_others():
    saved = save("May", {"qrels.txt": BOTH_A, "bm25.run": RUN})
    inputs = joined("runs", {"qrels.txt": QRELS, "new.run": RUN}, saved)
    assert replace(inputs, given=inputs.given[1:]).lacking == "the qrels"


def test_a_matrix_keeps_its_truth_and_its_distances():
    scores = np.array([[0.1, 0.9], [0.8, 0.2]])
    saved = save("May", {"m.npy": scores, "truth.txt": b"1\n0\n"}, "matrix", values="distances")
    board = board_of(joined("matrix", {"m.npy": np.eye(2) / 2}, saved))
    assert board.flat() == {"m/Recall@1": 1, "m (May)/Recall@1": 0}
    assert UNLIKE in warnings(board)


def test_a_matrix_is_not_put_under_a_truth_that_it_never_had():
    saved = save("May", {"m.npy": np.eye(2) / 2}, "matrix")
    with pytest.raises(InputError, match="would not be judged here as it was"):
        joined("matrix", {"new.npy": np.eye(2) / 2, "truth.txt": b"1\n0\n"}, saved)


def test_features_bring_both_sides_and_their_labels():
    codes = np.array([[1.0, 0.2], [0.1, 1.0]])
    files = {"query.npy": codes, "gallery.npy": 2 * codes, "query_labels.txt": b"cat\ndog\n"}
    saved = save("May", files | {"gallery_labels.txt": b"dog\ncat\n"}, "features")
    board = board_of(joined("features", files | {"gallery_labels.txt": b"cat\ndog\n"}, saved))
    assert list(board.flat().values()) == [1, 0]
    assert UNLIKE in warnings(board)
