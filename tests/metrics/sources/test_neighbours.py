"""The preset ann, against sets worked out query by query."""

import struct

import h5py
import numpy as np
import pytest
from pytest import approx

from metrics import Features, InputError, Matrix, RankedIds, Run, evaluate, load, read

RANDOM = np.random.default_rng(3)
QUERY, BASE = (RANDOM.normal(size=(n, 6)).astype("f4") + 1 for n in (7, 60))
APART = np.linalg.norm(QUERY[:, None] - BASE, axis=2)
EXACT = np.argsort(APART)[:, :12].astype("i4")
COARSE = np.take_along_axis(APART, EXACT, 1).round(1)  # so that some tie
NOISY = APART + RANDOM.normal(size=APART.shape) / 2
FOUND = np.argsort(NOISY)[:, :12]


def recall(found, k, distances=None):
    shares = []
    for query, (mine, exact) in enumerate(zip(found, EXACT, strict=True)):
        near = (
            exact[:k] if distances is None else exact[distances[query] <= distances[query, k - 1]]
        )
        shares.append(len(set(mine[:k]) & set(near)) / k)
    return np.mean(shares)


def vecs(values):
    return b"".join(struct.pack("<i", len(row)) + row.tobytes() for row in values)


def bin_of(*arrays):
    return struct.pack("<II", *arrays[0].shape) + b"".join(one.tobytes() for one in arrays)


@pytest.mark.parametrize("distances", [None, COARSE])
@pytest.mark.parametrize("form", [np.array, np.ndarray.tolist])
def test_each_cut_has_its_own_neighbours(form, distances):
    truth = form(EXACT) if distances is None else {"neighbors": form(EXACT), "distances": distances}
    wanted = [recall(FOUND, k, distances) for k in range(1, 13)]
    for source in (RankedIds(FOUND, truth=truth), Matrix(-NOISY, truth)):
        labels = [f"Recall@{k}" for k in range(1, 13)]
        result = evaluate(source, labels, "ann", curves=["recall", "precision"], max_rank=12)
        assert list(result.means.values()) == approx(wanted)
        assert result.curves["recall"]["Recall"].tolist() == approx(wanted)
        assert result.curves["precision"]["Precision"].tolist() == approx(wanted)


def test_an_item_as_near_as_the_last_counts():
    truth = {"neighbors": [[4, 5, 6, 7]], "distances": [[1, 2, 2, 3]]}
    means = evaluate(RankedIds([[4, 6, 9]], truth=truth), ["Recall@2", "nDCG@2", "Recall@3"]).means
    assert means == approx({"Recall@2": 1, "nDCG@2": 1, "Recall@3": 2 / 3})


def test_ties_in_the_ranking_have_their_range():
    result = evaluate(Matrix([[1, 1, 1, 1, 0]], [[3, 2, 0, 4]]), "Recall@2", "ann")
    assert result.ties["Recall@2"] == approx((0, 0.5, 1))


def test_a_cut_past_the_known_neighbours_warns():
    result = evaluate(RankedIds(FOUND, truth=EXACT[:, :4]), "Recall@10", "ann")
    assert any(note.is_warning and "only 4 neighbours" in note for note in result.notes)


@pytest.mark.parametrize(
    "source",
    [
        Run({"q": ["a"]}, {"q": ["a"]}),
        Matrix(-APART, APART < 2),
        Matrix(-APART, EXACT, direction="columns"),
    ],
)
def test_it_needs_ordered_lists_and_has_one_direction(source):
    with pytest.raises(InputError, match="neighbours"):
        evaluate(source, "Recall@1", "ann")


@pytest.mark.parametrize(
    ("files", "wanted"),
    [
        (
            {
                "a_base.fvecs": vecs(BASE),
                "a_learn.fvecs": vecs(BASE[:9]),
                "a_query.fvecs": vecs(QUERY),
                "a_groundtruth.ivecs": vecs(EXACT),
            },
            1,
        ),
        ({"base.fbin": bin_of(BASE), "query.fbin": bin_of(QUERY), "x.ibin": bin_of(EXACT)}, 1),
        (
            {"hnsw.ibin": bin_of(FOUND.astype("i4")), "gt100.bin": bin_of(EXACT, COARSE)},
            recall(FOUND, 10, COARSE),
        ),
        ({"hnsw.ivecs": vecs(FOUND.astype("i4")), "gt.ivecs": vecs(EXACT)}, recall(FOUND, 10)),
    ],
)
def test_a_benchmark_needs_no_help(tmp_path, files, wanted):
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    board = load([tmp_path / name for name in files], ks=10)
    assert list(board.flat().values()) == approx([wanted])


@pytest.mark.parametrize("truth", ["groundtruth.npy", "gt.json", "neighbours.csv"])
def test_exact_neighbours_in_any_format(save, truth):
    exact = EXACT + 1000  # as in a gallery of a real size
    as_text = "\n".join(",".join(map(str, row)) for row in exact)
    save(truth, {"npy": exact, "json": exact.tolist(), "csv": as_text}[truth.partition(".")[2]])
    board = load(save("hnsw.npy", FOUND + 1000), truth, ks=5)
    assert list(board.flat().values()) == approx([recall(FOUND, 5)])


def test_the_members_of_a_class_are_no_neighbours():
    result = evaluate(RankedIds(FOUND, truth=np.sort(EXACT)), "Recall@5")
    assert result.settings["preset"] == "image-text"


def test_ann_benchmarks_names_its_distance_and_the_user_wins(tmp_path):
    with h5py.File(path := tmp_path / "toy.hdf5", "w") as file:
        file.attrs["distance"] = "euclidean"
        file.update(train=BASE, test=QUERY, neighbors=EXACT, distances=np.sort(APART)[:, :12])
    assert load(path, ks=10).flat() == {"toy/Recall@10": 1}
    by_dot = load(path, ks=10, distance="dot")
    assert by_dot.flat() == approx({"toy/Recall@10": recall(np.argsort(-QUERY @ BASE.T), 10)})
    assert any("found by euclidean" in note for note in by_dot.notes)


@pytest.mark.parametrize("width", [1, 2, 4, 128])
@pytest.mark.parametrize(
    ("name", "kind", "write"),
    [("x.bvecs", "u1", vecs), ("x.u8bin", "u1", bin_of), ("x.i8bin", "i1", bin_of)],
)
def test_vectors_of_bytes(tmp_path, name, kind, write, width):
    values = np.random.default_rng(0).integers(256, size=(8, width)).astype(kind)
    (tmp_path / name).write_bytes(write(values))
    assert np.array_equal(read(tmp_path / name).content, values)


def test_a_file_that_is_cut_short(tmp_path):
    (tmp_path / "x.fbin").write_bytes(bin_of(BASE)[:-24])
    with pytest.raises(InputError, match="60 vectors of 6 values"):
        read(tmp_path / "x.fbin")


def test_indices_are_never_grades(tmp_path):
    np.save(path := tmp_path / "truth.npy", EXACT[:, :7])
    with pytest.raises(InputError, match="Is the gallery missing"):
        Features(QUERY, truth=path)
