from dataclasses import replace

import numpy as np
import pytest

from metrics import evaluate
from tests import samples
from tests.samples import dropped

RANDOM = np.random.default_rng(0)
QUERY, GALLERY = RANDOM.normal(size=(6, 8)), RANDOM.normal(size=(30, 8))
QUERY_LABELS, GALLERY_LABELS = np.eye(4)[np.arange(6) % 4], np.eye(4)[np.arange(30) % 4]
FOUR = [QUERY, GALLERY, QUERY_LABELS, GALLERY_LABELS]
FOUR_ROLES = ["query", "gallery", "query_labels", "gallery_labels"]
SCORES = QUERY @ GALLERY.T
RUNS, QRELS = samples.run_forms(), samples.qrels_forms()


def roles(inputs, step=1):
    """In the order of the files, which are given forwards or backwards."""
    return list(replace(inputs, given=inputs.given[::step]).roles.values())[::step]


def bundle(names, arrays):
    contents = dict(zip(names.split(), arrays, strict=True))
    return {"all.npz": samples.written(lambda stream: np.savez(stream, **contents))}


def systems(kind, files, names=None):
    inputs = dropped(files, kind)
    given = (replace(one, system=(names or {}).get(one.part.name, "")) for one in inputs.given)
    inputs = replace(inputs, given=tuple(given))
    assert inputs.lacking is None
    return {
        name: {role: p.member or p.file for role, p in system.parts}
        for name, system in inputs.systems.items()
    }


@pytest.mark.parametrize(
    "names",
    [
        "qF rF qL rL",
        "qB rB query_L retrieval_L",
        "query_f gallery_f query_label gallery_label",
        "tst_binary trn_binary tst_label trn_label",
        "test_hash database_hash test_label database_label",
        "test_code database_code y_test y_train",
        "one two three four",
    ],
)
@pytest.mark.parametrize("bundled", [True, False])
@pytest.mark.parametrize("step", [1, -1])
def test_features_and_labels(names, bundled, step):
    inputs = dropped(
        bundle(names, FOUR) if bundled else dict(zip(names.split(), FOUR, strict=True))
    )
    assert (inputs.kind, roles(inputs, step)) == ("features", FOUR_ROLES)


@pytest.mark.parametrize(
    "names",
    [
        "q_img q_txt r_img r_txt q_l r_l",
        "Qi Qt Di Dt query_L retrieval_L",
        "I_te T_te I_tr T_tr L_te L_tr",
    ],
)
def test_two_modalities_search_each_other(names):
    found = systems("features", bundle(names, [QUERY, QUERY, GALLERY, GALLERY, *FOUR[2:]]))
    qi, qt, gi, gt, ql, gl = names.split()
    labels = {"query_labels": ql, "gallery_labels": gl}
    assert found == {
        "image→text": {"query": qi, "gallery": gt} | labels,
        "text→image": {"query": qt, "gallery": gi} | labels,
    }


def test_nearest_neighbour_benchmarks():
    neighbours = np.argsort(-SCORES)[:, :5]
    files = bundle(
        "train test neighbors distances", [GALLERY, QUERY, neighbours, np.sort(-SCORES)[:, :5]]
    )
    assert systems("features", files) == {
        "all": {"query": "test", "gallery": "train", "truth": "neighbors"}
    }


def test_code_lengths_pair_by_width_and_share_their_labels():
    files = {
        "db_8.npy": GALLERY,
        "q_4.npy": QUERY[:, :4],
        "q_8.npy": QUERY,
        "db_4.npy": GALLERY[:, :4],
    }
    found = systems(
        "features", files | {"q_labels.npy": QUERY_LABELS, "db_labels.npy": GALLERY_LABELS}
    )
    assert {
        name: (one["query"], one["gallery"], one["query_labels"]) for name, one in found.items()
    } == {
        "4": ("q_4.npy", "db_4.npy", "q_labels.npy"),
        "8": ("q_8.npy", "db_8.npy", "q_labels.npy"),
    }


@pytest.mark.parametrize(
    "names",
    [
        "ViT-B-32_image.npy ViT-L-14_image.npy ViT-L-14_text.npy ViT-B-32_text.npy",
        "ViT-B_image.npy ViT-L_image.npy ViT-L_text.npy ViT-B_text.npy",
        "old/query.npy new/query.npy new/gallery.npy old/gallery.npy",
    ],
)
def test_checkpoints_of_one_width_pair_by_name(names):
    first, second, seconds, firsts = names.split()
    found = systems("features", dict.fromkeys(names.split(), QUERY))
    assert [(one["query"], one["gallery"]) for one in found.values()] == [
        (first, firsts),
        (second, seconds),
    ]


def test_a_name_given_by_the_user_pairs_files():
    files = {
        "query_1.npy": QUERY,
        "query_2.npy": QUERY,
        "gallery_1.npy": GALLERY,
        "gallery_2.npy": GALLERY,
    }
    found = systems("features", files, {"query_1.npy": "mine", "gallery_2.npy": "mine"})
    assert found["mine"] == {"query": "query_1.npy", "gallery": "gallery_2.npy"}


def test_one_set_with_labels_searches_itself():
    (source,) = (
        dropped({"embeddings.npy": GALLERY, "labels.npy": np.arange(30) % 4}).sources().values()
    )
    assert "identical=drop" in evaluate(source, "AP").signature


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a.npy": SCORES, "b.npy": SCORES, "c.npy": np.arange(6)}, "scores scores truth"),
        ({"a.npy": SCORES > 1, "b.npy": SCORES}, "truth scores"),
        ({"a.json": b"[[0], [1, 2]]", "b.csv": b"3,1,2,7\n2,5,4,1\n"}, "truth scores"),
        ({"i2t.npy": SCORES, "t2i.npy": SCORES.T}, "scores reverse"),
        (
            {"sim.npy": SCORES, "a.npy": GALLERY_LABELS, "b.npy": QUERY_LABELS},
            "scores gallery_labels query_labels",
        ),
        (
            {
                "sim.npy": SCORES,
                "test_ids.npy": np.arange(30),
                "image_ids.npy": np.arange(6),
                "a.json": b'{"1": [2]}',
            },
            "scores gallery_ids query_ids truth",
        ),
        (
            {"ViT-L-14.npy": SCORES, "gt.npy": np.arange(6), "gt2.npy": np.arange(6)},
            "scores truth unused",
        ),
    ],
)
def test_matrices(files, expected):
    inputs = dropped(files)
    assert (inputs.kind, roles(inputs)) == ("matrix", expected.split())


@pytest.mark.parametrize("run", ["trec", "ms marco", "csv", "json lists", "json scores", "rag log"])
@pytest.mark.parametrize("qrels", ["trec 0", "beir", "csv", "json grades", "json lists"])
@pytest.mark.parametrize("step", [1, -1])
def test_runs_and_qrels_whose_names_say_nothing(run, qrels, step):
    inputs = dropped({"one": RUNS[run], "two": QRELS[qrels]})
    assert (inputs.kind, roles(inputs, step)) == ("runs", ["run", "qrels"])


def test_each_log_brings_its_own_qrels():
    log = samples.lines([{"qid": 1, "retrieved": ["a"], "relevant": ["a"]}])
    assert systems("runs", {"a.jsonl": log, "b.jsonl": log}) == {
        name: {"run": "run", "qrels": "qrels"} for name in "ab"
    }


def test_a_chosen_role_stands_and_informs_the_rest():
    inputs = dropped({"one.npy": QUERY, "two.npy": QUERY}, "features")
    first, second = inputs.given
    chosen = replace(inputs, given=(replace(first, role="gallery"), second))
    assert roles(chosen) == ["gallery", "query"]


def test_what_is_still_lacking():
    files = {"query.npy": QUERY, "gallery.npy": GALLERY, "query_labels.npy": QUERY_LABELS}
    assert dropped(files).lacking == "the gallery labels"
    assert dropped({"a": RUNS["trec"]}).lacking == "the qrels"
