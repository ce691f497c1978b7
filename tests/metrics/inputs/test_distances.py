"""Each system has its own distance."""

import shlex

import numpy as np
import pytest

import metrics
from metrics.report.recipe import command_for
from metrics.report.view import View
from tests.metrics.cli.running import document, run

RANDOM = np.random.default_rng(5)
GALLERY = RANDOM.normal(size=(200, 64))
QUERY = GALLERY + RANDOM.normal(size=(200, 64))
SCORES = QUERY @ GALLERY.T


def recall(scores):
    return np.mean(scores.argmax(axis=1) == np.arange(len(scores)))


@pytest.fixture
def mixed(save):
    for side, values in (("query", QUERY), ("gallery", GALLERY)):
        save(f"data/{side}_full.npy", values)
        save(f"data/{side}_small.npy", np.packbits(values >= 0, axis=1))
    return "evaluate data -m Recall@1 --direction rows"


def recalls(line):
    return {result["system"]: result["means"]["Recall@1"] for result in document(line)["results"]}


def test_packed_codes_next_to_features_are_ranked_by_their_bits(mixed):
    by_bits = recall(np.sign(QUERY) @ np.sign(GALLERY).T)
    by_cosine = recall(SCORES / np.linalg.norm(GALLERY, axis=1))
    assert recalls(mixed) == {"full": by_cosine, "small": by_bits}
    assert recalls(f"{mixed} --distance dot") == {"full": recall(SCORES), "small": by_bits}
    assert "hamming for small" in run(mixed).stderr
    assert recalls(f"{mixed} --ranked-by query_full.npy=hamming") == {
        "full": by_bits,
        "small": by_bits,
    }


def test_each_matrix_has_its_own_sense(save):
    files = [save("sim.npy", SCORES), save("distmat.npy", -SCORES), save("cost.npy", -SCORES)]
    line = f"evaluate {' '.join(files)} -m Recall@1 --direction rows"
    right = recall(SCORES)
    asked = run(line)
    assert (asked.exit_code, asked.stdout) == (2, "")
    assert "If so, add --ranked-by=cost.npy=distances." in asked.stderr
    assert set(recalls(f"{line} --ranked-by cost.npy=distances").values()) == {right}
    assert recalls(f"{line} --ranked-by cost.npy=similarities")["cost"] == recall(-SCORES)
    assert run(f"{line} --ranked-by cost.npy=cosine").exit_code == 2


@pytest.mark.parametrize("distances", [None, True, False])
def test_the_shown_command_keeps_them(save, distances):
    for files in (["distmat.npy"], ["distmat.npy", "sim.npy"]):
        paths = [save(name, SCORES[:3, :3]) for name in files]
        board = metrics.load(paths, measures="Recall@1", direction="rows", distances=distances)
        words = shlex.split(command_for(board, View()).replace("\\\n", ""))[1:]
        assert list(recalls(" ".join(words)).values()) == list(board.flat().values())
